/* A batch Job. */
#ifndef SLUICE_API_JOB_H
#define SLUICE_API_JOB_H
#include "sluice/api/workload.h"

enum job_outcome { JOB_UNFINISHED, JOB_SUCCEEDED, JOB_FAILED };

struct job_object {
    struct object meta;
    struct workload_spec wanted; /* the Workload that it asks for; the priority is only named */
    struct pod_set pod_set;
    struct labels copied_labels; /* for its Workload */
    const char *prebuilt;        /* the name of a Workload made for it beforehand, or NULL */
    const char *parent_uid;      /* of its controlling owner, or NULL */
    /* What its Workload does not keep of how it was before its start, or NULL. */
    const struct json *original;
    int32_t parallelism;
    int32_t completions; /* negative: absent */
    bool completions_follow_parallelism;
    bool labelled; /* with a queue name, valid or not */
    bool has_pod_affinity;
    bool suspended;
    bool placed; /* its template carries the label that admission adds */

    bool has_start_time;
    bool pods_ready;
    int32_t live_pods;      /* active or terminating */
    int32_t remaining_pods; /* the most that it may still run at once */
    enum job_outcome outcome;
    const char *outcome_message;

    /* Kept by the cache, while it has room: the whole pod template as JSON, or NULL. */
    char *template_text;
};

/* The name that Kueue gives the same Job's Workload. */
const char *job_workload_name(struct arena *arena, const char *job_name, const char *job_uid);
/* The Job's template as its Workload holds it, without what admission or the Job controller add. */
struct json *job_workload_template(struct arena *arena, const char *template_text);
#endif
