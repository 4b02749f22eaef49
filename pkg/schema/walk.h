/* One pass over an object, beside its schema. */
#ifndef SLUICE_SCHEMA_WALK_H
#define SLUICE_SCHEMA_WALK_H
#include "cel.h"
#include "sluice/schema.h"

struct schemas {
    struct arena arena, scratch;
    struct vector list;
    struct patterns patterns;
    struct map rules;
    const struct json *metadata; /* the schema of every object's metadata */
};

struct rule {
    const struct cel *tree; /* NULL if it cannot be evaluated */
    bool uses_old;
    const char *fault;
};

const struct rule *schemas_rule(struct schemas *schemas, const char *text);

struct walk {
    const struct schema *schema;
    const struct schema_faults *faults;
    struct buffer path;
    uint32_t line;
    size_t fault_count;
    size_t blocking_count; /* faults after which a rule could not trust its input */
};

struct walk_position {
    size_t path_length;
    uint32_t line;
};

/* Step down to a field, a map's key or an item. value may be NULL. Each returns the way back. */
struct walk_position walk_field(struct walk *walk, const char *name, const struct json *value);
struct walk_position walk_key(struct walk *walk, const char *key, const struct json *value);
struct walk_position walk_item(struct walk *walk, size_t index, const struct json *value);
void walk_back(struct walk *walk, struct walk_position position);
/* Reports a fault where the walk stands. */
void walk_fault(struct walk *walk, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for a field below it. */
void walk_fault_in(struct walk *walk, const char *name, const struct json *value,
                   const char *format, ...) PRINTF_LIKE(4, 5);

/* The keywords that look at one value alone. Returns false if it has the wrong type. */
bool walk_check_value(struct walk *walk, const struct json *schema, const struct json *value);
/* What Kubernetes asks of all metadata, and of pods, beyond what a schema can say. */
void walk_check_kubernetes(struct walk *walk, const struct json *object);
#endif
