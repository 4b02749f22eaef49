/* Traces: one job to a row of a CSV file, with the time of its arrival and how long it runs. */
#ifndef SLUICE_MANIFEST_TRACE_H
#define SLUICE_MANIFEST_TRACE_H
#include "sluice/api/quantity.h"
#include "sluice/manifest.h"

#define TRACE_LONGEST_YEARS 50
#define TRACE_LONGEST (SECOND * 3600 * 24 * 365 * TRACE_LONGEST_YEARS)

struct moment {
    int64_t time;
    bool is_date; /* otherwise it counts from the start */
};

/* Both take 90, 1h30m, 1:30:00 or 2-01:30:00; a moment also a date, or Unix seconds. */
bool trace_parse_duration(const char *text, int64_t *duration, struct error *error);
bool trace_parse_moment(const char *text, struct moment *moment, struct error *error);

struct trace_row {
    struct origin origin;
    const char *name;                 /* any text, or NULL */
    const char *namespace, *priority; /* each may be NULL; a priority is a class or a number */
    const char *queue;
    struct moment arrival;
    int64_t duration;
    int32_t pods;
    struct resource_list requests; /* of each pod */
};

/*
 * Appends the good rows, which live in the arena of manifests, and adds findings for the others.
 * A column may be named after one of resources, a vector of names.
 */
void trace_read(struct manifests *manifests, const struct manifest_table *table,
                const struct vector *resources, struct vector *rows);
/* Go's syntax, perhaps after days, as in "2d12h". */
bool duration_parse_with_days(const char *text, int64_t *duration);
#endif
