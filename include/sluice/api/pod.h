/* What scheduling needs to know of a pod template, and what such a pod requests. */
#ifndef SLUICE_API_POD_H
#define SLUICE_API_POD_H
#include "sluice/api/nodes.h"
#include "sluice/api/settings.h"

#define POD_CONTAINERS_MAX 512

enum container_role { CONTAINER_MAIN, CONTAINER_INIT, CONTAINER_SIDECAR };

struct container {
    struct resource_list requests, limits;
    enum container_role role;
};

/* Equal pod specs share one shape, so a backlog of like jobs holds it once. */
struct pod_shape {
    uint64_t id;
    struct container *containers; /* init containers first, in their order */
    size_t container_count;
    struct container whole_pod; /* pod-level resources */
    struct resource_list overhead;
    const char *runtime_class, *priority_class; /* or NULL */
    struct node_rules nodes;
    struct tolerations tolerations;
    const char *problem; /* a path below the pod spec and what is wrong there, or NULL */
    bool problem_is_unsupported;

    struct pod_shapes *pool;
    const char *key;
    size_t references;
    struct arena arena;
};

/* A zeroed pool is empty. It must outlive its shapes. */
struct pod_shapes {
    struct map by_key;
    struct buffer key;
    uint64_t made;
};

/* Both give a reference, which pod_shape_release gives back. */
struct pod_shape *pod_shape_decode(struct pod_shapes *pool, const struct json *pod_spec);
struct pod_shape *pod_shape_retain(struct pod_shape *shape);
void pod_shape_release(struct pod_shape *shape);
void pod_shapes_release(struct pod_shapes *pool);
/* Whether pods of both shapes take the same quota. */
bool pod_shape_same_resources(const struct pod_shape *a, const struct pod_shape *b);
/* Whether they also go to the same nodes, however each was spelled. */
bool pod_shape_equal(const struct pod_shape *a, const struct pod_shape *b);

/* One item of a LimitRange. */
struct limit_rule {
    bool whole_pod;
    struct resource_list default_request, default_limit, min, max;
};

/* What the cluster adds to a pod as it is created. */
struct pod_surroundings {
    struct vector limit_rules;            /* of struct limit_rule; the first default wins */
    const struct resource_list *overhead; /* of its RuntimeClass, or NULL */
};

/*
 * The quota that one pod takes. Fails for a pod that the API server would refuse. The result
 * borrows its names from the arguments.
 */
bool pod_request(struct arena *arena, const struct pod_shape *shape,
                 const struct pod_surroundings *surroundings, const struct settings *settings,
                 struct resource_list *request, struct error *error);
#endif
