/* Reading a job through a descriptor's paths and formulas. */
#ifndef SLUICE_DESCRIPTOR_FORMULA_H
#define SLUICE_DESCRIPTOR_FORMULA_H
#include "sluice/descriptor.h"

/* What paths start from, and where that is in the job: "" or "spec.workers[1]". */
struct scope {
    struct arena *arena;
    const struct json *value;
    const char *where;
};

/* NULL where the path misses, or was not given. */
const struct json *path_find(const struct descriptor_path *path, const struct json *from);
struct scope scope_enter(struct scope scope, const struct descriptor_path *path);
/* Of a member of a mapping, or of the element of a list at index. */
struct scope scope_item(struct scope parent, const struct json *item, size_t index);

/* False for NULL. What is absent reads as 0, as in a status that is not yet written. */
bool formula_holds(const struct formula *formula, struct scope scope);
/* Fails where a path with no default misses, or a number is not from 0 to INT32_MAX. */
bool formula_count(const struct formula *formula, struct scope scope, int32_t *count,
                   struct error *error);
/* The message of the first true condition that the formula names, or NULL. */
const char *formula_message(const struct formula *formula, const struct json *document);
#endif
