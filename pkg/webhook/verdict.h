/* One review in the making: the object under it, and what has been found so far. */
#ifndef SLUICE_WEBHOOK_VERDICT_H
#define SLUICE_WEBHOOK_VERDICT_H
#include "sluice/api.h"
#include "sluice/webhook/review.h"

struct version {
    const struct json *json;
    struct object *object;
};

struct verdict {
    const struct webhook_view *view;
    struct arena *arena;
    struct version old, new; /* old is zeroed at creation */
    struct vector refusals, warnings;
    struct json *patch; /* of JSON Patch operations */
};

/* Adds a message, "field.path: cause", to a list such as the refusals. */
void verdict_note(struct verdict *verdict, struct vector *list, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define verdict_refuse(verdict, ...) verdict_note(verdict, &(verdict)->refusals, __VA_ARGS__)
#define verdict_warn(verdict, ...) verdict_note(verdict, &(verdict)->warnings, __VA_ARGS__)
/* Returns an "add" operation that still lacks its value. */
struct json *verdict_add(struct verdict *verdict, const char *pointer);
const struct object *verdict_find(const struct verdict *verdict, enum kind_id kind,
                                  const char *namespace, const char *name);

/* Notes what is wrong with a version although the core can work with it. */
typedef void verdict_lint(struct verdict *verdict, const struct version *version,
                          struct vector *faults);
/*
 * Refuses what decoding and lint find in the new version, but only warns of what is unsupported,
 * and of what excused has too. excused may be zeroed.
 */
void verdict_weigh(struct verdict *verdict, const struct version *excused, verdict_lint *lint);

void verdict_mutate_job(struct verdict *verdict);
void verdict_validate_job(struct verdict *verdict);
/* For ClusterQueues, Cohorts and ResourceFlavors. */
void verdict_mutate_quota(struct verdict *verdict);
void verdict_validate_quota(struct verdict *verdict);
#endif
