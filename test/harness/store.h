/* What etcd is to the API server: the current objects, and every change in order. */
#ifndef HARNESS_STORE_H
#define HARNESS_STORE_H
#include "types.h"

/* One change. It never alters, and lives as long as its store. */
struct version {
    struct arena arena;
    enum type_id type;
    const char *key;
    const struct json *object; /* of a deletion: the last state, with the deletion's revision */
    const struct version *previous;
    bool deleted;
};

/* A zeroed store is empty. */
struct store {
    struct map current[TYPE_COUNT];
    struct vector history; /* revision n is at n - 1 */
};

/* namespace is NULL for a cluster-scoped type. */
const struct json *store_get(const struct store *store, enum type_id type, const char *namespace,
                             const char *name);
/* Stores a copy, or its deletion, under the next revision, and returns the copy. */
const struct json *store_commit(struct store *store, enum type_id type, const struct json *object,
                                bool deleted);
/* The current objects by namespace and name. The caller releases the vector. */
struct vector store_list(const struct store *store, enum type_id type);
/* Either selector may be NULL. They hold terms such as "key", "key=value" and "key!=value". */
bool store_selects(const struct json *object, const char *label_selector,
                   const char *field_selector);
void store_release(struct store *store);
#endif
