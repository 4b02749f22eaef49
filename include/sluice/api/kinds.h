/* The kinds of object that the core follows, and where the API server keeps them. */
#ifndef SLUICE_API_KINDS_H
#define SLUICE_API_KINDS_H
#include "sluice/json.h"

/* The most kinds that the Configuration can add: job kinds, and what their adapters look up. */
#define DESCRIBED_KINDS_MAX 64

enum kind_id {
    KIND_NAMESPACE,
    KIND_LIMIT_RANGE,
    KIND_RUNTIME_CLASS,
    KIND_PRIORITY_CLASS,
    KIND_WORKLOAD_PRIORITY_CLASS,
    KIND_RESOURCE_FLAVOR,
    KIND_ADMISSION_CHECK,
    KIND_COHORT,
    KIND_CLUSTER_QUEUE,
    KIND_LOCAL_QUEUE,
    KIND_WORKLOAD,
    KIND_JOB,
    KIND_POD, /* unfinished, and started by an admission */
    KIND_CRD,
    KIND_CONCURRENCY_POLICY,
    KIND_CLUSTER_CONCURRENCY_POLICY,
    KIND_CONCURRENCY_GROUP,
    KIND_PLACEMENT_POLICY,
    KIND_RUNNER_GROUP,
    KIND_RUNNER_JOB,
    KIND_RUNNER_POD,
    KIND_QUEUED_POD,
    KIND_STATEFUL_SET,
    KIND_LEADER_WORKER_SET,
    KIND_PIPELINE,
    KIND_PIPELINE_RUN,
    KIND_TASK_RUN,
    KIND_DESCRIBED, /* the first of the settings' described_kinds */
    KIND_COUNT = KIND_DESCRIBED + DESCRIBED_KINDS_MAX
};

struct decoder;
struct job_adapter;
struct object;
struct settings;

typedef void kind_decoder(struct decoder *decoder, struct object *object, const struct json *json);

struct kind {
    const char *name;        /* "ClusterQueue" */
    const char *api_version; /* "kueue.x-k8s.io/v1beta2", "v1" */
    const char *plural;
    const char *status_resource; /* "clusterqueues/status", where the core writes that */
    bool namespaced;
    bool custom;   /* served by a CRD */
    bool optional; /* while it is not served, or may not be listed, it has no objects */
    bool metadata_only;
    bool owns_workloads;
    /* Sent with every list and watch, where not NULL. */
    const char *label_selector, *field_selector;

    size_t size; /* of its struct */
    kind_decoder *decode;
    void (*release)(struct object *object); /* optional: gives back what is not in its arena */
    /* Optional: whether the cache should keep this version's document, while it has room. */
    bool (*needs_document)(const struct settings *settings, const struct object *object);
    const struct job_adapter *adapter; /* of a kind whose struct is job_object */
    const void *data;                  /* for the adapter */
};

static inline bool kind_is_policy(enum kind_id id)
{
    return id == KIND_CONCURRENCY_POLICY || id == KIND_CLUSTER_CONCURRENCY_POLICY ||
           id == KIND_PLACEMENT_POLICY;
}

/* Not for described kinds. */
const struct kind *kind_get(enum kind_id id);
/* NULL for a kind that is turned off. */
const struct kind *kind_followed(const struct settings *settings, enum kind_id id);
/* Either of the two: also a kind that is turned off, and a described one. */
const struct kind *kind_known(const struct settings *settings, enum kind_id id);
/* The enabled kind of job that an owner reference names, in any version, or KIND_COUNT. */
enum kind_id kind_of_job(const struct settings *settings, const char *api_version,
                         const char *name);
/* Appends the URL path, escaped. namespace and name may each be NULL, for a collection. */
void kind_path(struct buffer *out, const struct kind *kind, const char *namespace,
               const char *name);

/* Reads a cache, for rules that the core and the webhooks share. */
struct lookup {
    const struct settings *settings;
    /* namespace is NULL for a kind without one. */
    const struct object *(*find)(const void *cache, enum kind_id kind, const char *namespace,
                                 const char *name);
    /* Visits the objects of one kind, in no useful order. */
    void (*each)(const void *cache, enum kind_id kind,
                 void (*visit)(void *context, const struct object *object), void *context);
    const void *cache;
};
#endif
