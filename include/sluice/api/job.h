/* A job of any kind that can be held back by a switch, and the adapter that knows its kind. */
#ifndef SLUICE_API_JOB_H
#define SLUICE_API_JOB_H
#include "sluice/api/workload.h"

/* As in the Workload CRD. */
#define JOB_POD_SETS_MAX 18
/* Longer chains of jobs that control jobs are taken to be circles. */
#define JOB_ANCESTORS_MAX 10

/* All NULL where there is none. */
struct job_parent {
    const char *api_version, *kind, *name;
    const char *uid; /* NULL for a PipelineRun's Pipeline, which is only named */
};

/* What policies ask of any job, also of a pod or a RunnerJob. Strings may be NULL. */
struct job_traits {
    struct labels labels;
    struct job_parent parent;           /* its controlling owner, or a PipelineRun's Pipeline */
    const char *user;                   /* its creator, as the webhook stamped it */
    const char *group, *policy, *limit; /* the concurrency annotations, as written */
    const char *placement;              /* the policies that the webhook recorded, or NULL */
    uint64_t arrival;                   /* as the webhook stamped it, or 0 */
    bool has_affinity;                  /* in an annotation */
    bool held; /* Sluice holds it back for a concurrency group, and is to start it */
};

enum job_outcome { JOB_UNFINISHED, JOB_SUCCEEDED, JOB_FAILED };

struct job_object {
    struct object meta;
    struct workload_spec wanted; /* the Workload that it asks for; the priority is only named */
    struct job_traits traits;
    struct labels copied_labels; /* for its Workload */
    const char *prebuilt;        /* the name of a Workload made for it beforehand, or NULL */
    /* What its Workload does not keep of how it was before its start, or NULL. */
    const struct json *original;
    const struct label *shared_labels; /* the reference that traits.labels was decoded with */

    /* Set by the adapter. */
    const char *outcome_message;
    const int32_t *done_pods; /* for each pod set, those that will not run again; or NULL */
    int32_t live_pods;        /* active or terminating; 1 where only "some" is known */
    enum job_outcome outcome;
    bool suspended : 1;
    bool exempt : 1; /* it has no pods of its own, and is never queued */
    bool ending : 1; /* it has been told to end, or is about to */
    bool pods_ready : 1;

    bool labelled : 1;         /* with a queue name, valid or not */
    bool placed : 1;           /* its templates carry the label that admission adds */
    bool has_bare_pod_set : 1; /* one of them does not */

    /* Only of a batch Job. */
    bool has_start_time : 1; /* also of a run */
    bool completions_follow_parallelism : 1;
    bool manual_selector : 1; /* so Kubernetes does not label its pods with its UID */
    int32_t parallelism;
    int32_t completions;    /* negative: absent */
    int32_t remaining_pods; /* the most that it may still run at once */
};

struct job_pod_set {
    const char *name;
    const char *path;            /* names the template in messages */
    const struct json *template; /* a PodTemplateSpec, as its pods will be made */
    int32_t count;
    int32_t done; /* of those, the ones that will not run again */
};

struct job_pod_sets {
    struct job_pod_set items[JOB_POD_SETS_MAX];
    size_t count;
};

/* How one kind of job is read and changed. A document is the whole object. */
struct job_adapter {
    /*
     * In a fixed order. The results may borrow from document and arena. lookup may be NULL. A
     * message starts with the field's path.
     */
    bool (*pod_sets)(const struct kind *kind, const struct lookup *lookup, struct arena *arena,
                     const struct json *document, struct job_pod_sets *sets, struct error *error);
    /* Sets the switch and the progress, and adds problems. The pod sets have been decoded. */
    void (*decode)(const struct settings *settings, struct job_object *job,
                   const struct json *document);
    /* Makes pod_sets give that template with a merge patch applied. See job_template_merge. */
    void (*edit_template)(const struct kind *kind, const struct lookup *lookup,
                          struct json *document, size_t pod_set, const struct json *change);
    /* document may also be an empty merge patch. */
    void (*set_suspended)(const struct kind *kind, struct json *document, bool suspended);
    /*
     * Makes the job end as failed or cancelled, by a change of its status alone or of the rest.
     * Where it is NULL, a cancelled job is left suspended.
     */
    void (*cancel)(struct json *document, const struct condition *why, int64_t now);
    /* The label under which its pods carry its UID. If NULL, admission adds LABEL_OWNER_UID. */
    const char *pod_label;
    /* Where some pods lack that label: a selector for them, which the job's name completes. */
    const char *unlabelled_pods;
    /* Its one template is spec.template, so that a patch of it needs no document. */
    bool has_plain_template;
    bool has_manual_selector; /* a job of its kind can do without pod_label */
    bool has_parallelism;     /* it sets the counts that only a batch Job has */
    bool ends_after_its_pods; /* its controller marks it finished only once they have stopped */
    bool looks_up; /* its pod sets depend on objects of described kinds that have no adapter */
    bool is_run;   /* a Tekton run: it takes no quota, and cannot be held once it has started */
};

/* Asks the adapter, and checks its answer. On failure there is one pod set, of no pods. */
bool job_list_pod_sets(const struct kind *kind, const struct lookup *lookup, struct arena *arena,
                       const struct json *document, struct job_pod_sets *sets, struct error *error);
/* For a Workload that must have a pod set, where its job has none to show. */
struct job_pod_set job_placeholder_pod_set(struct arena *arena);
/* Applies a merge patch to a pod template, and removes the maps that this leaves empty. */
void job_template_merge(struct json *template, const struct json *change);
/* A copy of a template as its Workload holds it, without what admission or a controller add. */
struct json *job_workload_template(struct arena *arena, const struct json *template);
/* Whether it must have quota, wherever Sluice manages it. */
bool job_asks_for_quota(const struct settings *settings, const struct job_object *job);

enum ancestry {
    ANCESTRY_NONE,   /* no job of an enabled kind controls it; a Tekton run does not count */
    ANCESTRY_UNSEEN, /* one is named, but is not in the cache */
    ANCESTRY_FREE,   /* one does, and none above it is queued */
    ANCESTRY_QUEUED, /* it runs on the quota of a job above it */
};

/* For anything but a pod. A batch Job makes only pods, so naming one as owner excuses nothing. */
enum ancestry job_ancestry(const struct lookup *lookup, const char *namespace,
                           const struct job_parent *parent);
/* For a pod. */
enum ancestry job_queued_ancestor(const struct lookup *lookup, const char *namespace,
                                  const struct job_parent *parent);

enum concurrency_scope {
    CONCURRENCY_NONE,
    CONCURRENCY_COUNTED, /* it is in a group, but if it runs already it may go on */
    CONCURRENCY_GATED,   /* it may not run without its slots */
};

enum concurrency_scope concurrency_scope_of(const struct lookup *lookup,
                                            const struct object *object,
                                            const struct job_traits *traits);
#endif
