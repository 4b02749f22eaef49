/* The CRDs' schemas, applied as the API server applies them, but for CEL rules and patterns. */
#ifndef HARNESS_SCHEMA_H
#define HARNESS_SCHEMA_H
#include "types.h"

struct schemas {
    struct arena arena;
    const struct json *of[TYPE_COUNT];
};

/* Fills a zeroed struct from a folder's CRDs. The caller releases the arena, also on failure. */
bool schemas_load(struct schemas *schemas, const char *folder, struct error *error);
/* Prunes, defaults and validates an object in place. If strict, it fails instead of pruning. */
bool schema_apply(const struct json *schema, struct json *object, bool strict, struct error *error);
#endif
