/*
 * Quota arithmetic for the oracles, worked out afresh from the stored objects. It shares no
 * code with the core, and knows only their small world: three flavors, cpu and memory in whole
 * units, one AdmissionCheck, and one LocalQueue named after each ClusterQueue.
 */
#ifndef HARNESS_MODEL_H
#define HARNESS_MODEL_H
#include "store.h"

enum { MODEL_FLAVORS = 3, MODEL_RESOURCES = 2, MODEL_MAX_NODES = 12, MODEL_NONE = -1 };

/* An amount of each resource in each flavor. */
struct amounts {
    int64_t of[MODEL_FLAVORS][MODEL_RESOURCES];
};

struct model_quota {
    bool listed;
    size_t group;
    int64_t nominal, borrowing_limit, lending_limit; /* a limit may be MODEL_NONE */
};

/* A ClusterQueue or a cohort. */
struct model_node {
    const char *name;
    const struct json *object; /* NULL for a cohort that is only named */
    int parent;                /* an index, or MODEL_NONE */
    bool is_queue, frozen, stopped;
    bool checked;   /* it names the AdmissionCheck */
    bool reachable; /* its LocalQueue exists and is not stopped */
    struct model_quota quotas[MODEL_FLAVORS][MODEL_RESOURCES];
    struct amounts used; /* of a queue */
};

/* A value: copy it to ask what-if questions. */
struct model {
    struct model_node nodes[MODEL_MAX_NODES];
    int count;
};

enum fit {
    FIT_SURELY,     /* an overdrawn cohort counts against the queue's unlent quota */
    FIT_AT_BEST,    /* it does not */
    FIT_IN_NOMINAL, /* within the queue's nominal quota, whoever has borrowed that */
};

const char *model_flavor_name(size_t flavor);
const char *model_resource_name(size_t resource);

/* The queues and cohorts, with nothing charged. */
void model_read(struct model *model, const struct store *store);
/* MODEL_NONE if there is no such ClusterQueue. */
int model_queue(const struct model *model, const char *name);
int model_root(const struct model *model, int node);

/* Whether it has an admission and is not finished. Accepts NULL. */
bool model_holds_quota(const struct json *workload);
struct amounts model_admitted_amounts(const struct json *workload);
/* Adds a Workload's admission to its queue's usage; with a sign of -1, takes it off. */
void model_charge(struct model *model, const struct json *workload, int sign);
void model_charge_all(struct model *model, const struct store *store);
bool model_fits(const struct model *model, int queue, const struct amounts *amounts, enum fit fit);

/* What a pod with this spec asks for. */
int64_t model_pod_request(const struct json *spec, size_t resource);
/* Whether accept takes any of the flavors and pod counts with which the Workload could be admitted.
 */
bool model_any_assignment(const struct model *model, int queue, const struct json *workload,
                          bool (*accept)(void *context, const struct amounts *amounts),
                          void *context);
/* Whether one of those fits, whatever its first pod set is given: flavors are chosen set by set. */
bool model_must_admit(const struct model *model, int queue, const struct json *workload,
                      enum fit fit);
#endif
