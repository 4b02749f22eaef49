/* What the API server does to an object by its kind's schema: pruning, defaults and validation. */
#ifndef SLUICE_SCHEMA_H
#define SLUICE_SCHEMA_H
#include "sluice/json.h"

struct schema {
    const char *api_version, *kind;
    bool namespaced;
    bool has_status; /* as a subresource, so an ordinary write ignores it */
    bool custom;     /* from a CRD; otherwise Kubernetes' own, of which this covers the most used */
    const struct json *root;
    struct schemas *all;
};

/* Knows the CRDs that were in crds/ at build time, and the kinds in pkg/schema/kubernetes.yaml. */
struct schemas *schemas_new(void);
/* Accepts NULL. */
void schemas_free(struct schemas *schemas);
/* Copies each served version of a CustomResourceDefinition, in place of any of the same name. */
void schemas_add(struct schemas *schemas, const struct json *crd);
/* Of struct schema. */
const struct vector *schemas_list(const struct schemas *schemas);
const struct schema *schemas_find(const struct schemas *schemas, const char *api_version,
                                  const char *kind);
/* Fails if a schema has a keyword, format, pattern or CEL that this module cannot apply. */
bool schemas_audit(struct schemas *schemas, struct error *error);

struct schema_faults {
    /* message is "field.path: cause". line is the field's or its nearest parent's, or 0. */
    void (*report)(void *context, uint32_t line, const char *message);
    void *context;
    bool prune_quietly; /* an unknown field is no fault */
};

/*
 * Prunes, defaults and validates in place, reporting every fault. old is the stored object for an
 * update, or NULL. Returns whether there was none.
 */
bool schema_enforce(const struct schema *schema, struct json *object, const struct json *old,
                    const struct schema_faults *faults);
#endif
