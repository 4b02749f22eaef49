/* What every typed object has, and the small kinds that only inform scheduling. */
#ifndef SLUICE_API_OBJECT_H
#define SLUICE_API_OBJECT_H
#include "sluice/api/kinds.h"
#include "sluice/api/pod.h"

/* Decoding never fails: what is wrong with an object is listed on it. */
struct problem {
    const char *message; /* "field.path: cause" */
    bool unsupported;    /* valid for Kueue, but asks for something that Sluice does not do */
    struct problem *next;
};

/* One version of an object. It is the first member of each kind's struct, and never changes. */
struct object {
    const char *key;       /* "namespace/name", or the name */
    const char *namespace; /* or NULL */
    const char *name, *uid;
    uint64_t resource_version;
    int64_t generation, created_at;
    const char *const *finalizers;
    const struct kind *type;
    struct problem *problems;
    struct arena arena; /* holds the object itself too */
    uint32_t finalizer_count;
    enum kind_id kind;
    bool deleting;
    bool truncated; /* parts of its JSON were past a limit */

    /* Kept by the cache. */
    uint32_t list_number;
    uint64_t first_version; /* the resourceVersion at which this UID was first seen */
    char *document;         /* the object as JSON, or NULL: see needs_document */
};

struct decoder {
    const struct settings *settings;
    const struct lookup *lookup; /* for adapters that read other objects; may be NULL */
    struct pod_shapes shapes;    /* release it after the last object */
    struct byte_pool shared;     /* what like objects have in common */
    /* What the last object took, of each kind and with that many conditions. */
    uint16_t sizes[KIND_COUNT][4];
};

/* The result has the struct of its kind. A missing name or UID becomes "". */
struct object *object_decode(struct decoder *decoder, enum kind_id kind, const struct json *json);
void object_free(struct object *object);
bool object_has_finalizer(const struct object *object, const char *finalizer);
/* 0 if it is absent. */
uint64_t object_version_of(const struct json *json);

struct condition {
    const char *type, *status, *reason, *message; /* never NULL */
    int64_t changed_at, observed_generation;
};

struct conditions {
    struct condition *items;
    size_t count;
};

struct conditions conditions_decode(struct arena *arena, const struct json *json);
/* The same, with the messages in a pool. */
struct conditions conditions_share(struct byte_pool *pool, struct arena *arena,
                                   const struct json *json);
void conditions_unshare(const struct conditions *conditions);
void conditions_encode(const struct conditions *conditions, struct json *array);
bool conditions_equal(const struct conditions *a, const struct conditions *b);
const struct condition *conditions_find(const struct conditions *conditions, const char *type);
/* The condition, if its status is True. */
const struct condition *conditions_true(const struct conditions *conditions, const char *type);
/*
 * Both leave the old items as they are, for whoever shares them. A condition keeps its time while
 * its status stays the same.
 */
void conditions_set(struct arena *arena, struct conditions *conditions, struct condition condition);
void conditions_remove(struct arena *arena, struct conditions *conditions, const char *type);

struct namespace_object {
    struct object meta;
    struct labels labels;
};

struct crd_object {
    struct object meta;
    struct labels labels;
};

/* Either may be NULL, for a Namespace that comes or goes. */
bool namespace_labels_changed(const struct object *old, const struct object *new);

struct limit_range_object {
    struct object meta;
    struct limit_rule *rules;
    size_t rule_count;
};

struct runtime_class_object {
    struct object meta;
    struct resource_list overhead;
};

/* A PriorityClass or a WorkloadPriorityClass. */
struct priority_class_object {
    struct object meta;
    int32_t value;
    bool global_default;
};

struct pod_object {
    struct object meta;
    /* Its controller, and the job further up that was admitted. NULL once it has finished. */
    const char *job_uid, *admitted_uid;
    /* In place of admitted_uid, which Kueue does not add: the name of that job's Workload. */
    const char *workload_name;
};
#endif
