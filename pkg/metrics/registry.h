/* The counters and histograms that last from one scrape to the next. */
#ifndef SLUICE_METRICS_REGISTRY_H
#define SLUICE_METRICS_REGISTRY_H
#include "families.h"

/* A zeroed registry is empty. */
struct registry {
    struct family_series {
        struct map by_labels;
        struct list in_order;
    } families[METRIC_COUNT];
    struct map owners;
    struct list owner_list, cursors;
    uint64_t round;
    struct buffer labels; /* scratch */
};

/* A place among a family's series, which stays good while they come and go. */
struct registry_cursor {
    struct link link;  /* to be removed before the cursor is freed */
    struct link *next; /* NULL at the end */
};

/*
 * Adds value to a counter, or observes it in a histogram. owner names the object that a new series
 * goes away with, or is NULL.
 */
void registry_record(struct registry *registry, enum metric_id metric,
                     const struct label_values *labels, const char *owner, double value);
void registry_forget(struct registry *registry, const char *owner);
/* A sweep forgets each owner that has been neither made nor kept since its round began. */
uint64_t registry_begin_round(struct registry *registry);
void registry_keep(struct registry *registry, const char *owner);
void registry_sweep(struct registry *registry, uint64_t round);
/* To the family's oldest series. */
void registry_seek(struct registry *registry, struct registry_cursor *cursor,
                   enum metric_id metric);
/* Appends one series, with no header. */
void registry_write_next(struct registry_cursor *cursor, const struct family *family,
                         struct buffer *out);
void registry_release(struct registry *registry);
#endif
