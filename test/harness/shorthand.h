/* Terse ways to write objects, such as {job: a, queue: q, cpu: 2}. docs/testing.md lists them. */
#ifndef HARNESS_SHORTHAND_H
#define HARNESS_SHORTHAND_H
#include "types.h"

/* What a shorthand's first member names. */
struct subject {
    const char *word;
    enum type_id type;
    const char *namespace; /* NULL for a cluster-scoped type */
    const char *name;
    bool by_owner;       /* name is the Job's, and the subject is its Workload */
    const char *starter; /* YAML: what a new one has unless it says otherwise */
};

bool shorthand_subject(struct arena *arena, const struct json *shorthand, struct subject *subject,
                       struct error *error);
/* The word for an object's kind. */
const char *shorthand_word(const struct json *object);
/* The fields that the other members stand for. The string "$now" becomes that time. */
struct json *shorthand_fields(struct arena *arena, const struct json *shorthand, enum type_id type,
                              int64_t now, struct error *error);
#endif
