/* What the files of this module share. */
#ifndef SLUICE_JOB_RECORD_H
#define SLUICE_JOB_RECORD_H
#include "sluice/job.h"

enum action {
    ACTION_NONE,
    ACTION_READ_JOB,
    ACTION_READ_WORKLOAD,
    ACTION_READ_ANCESTOR,
    ACTION_LOOK_FOR_PODS,
    ACTION_ENTER_DEFAULT_QUEUE,
    ACTION_SUSPEND,
    ACTION_CLEAR_START_TIME,
    ACTION_RESTORE,
    ACTION_START,
    ACTION_CANCEL,
};

/* What few jobs need. */
struct job_extras {
    struct job *job;
    struct list children; /* the jobs that it controls */
    struct link child_link;
    struct link seeking;
    char *notice;      /* what it was last told by an Event, or why it cannot start */
    int64_t next_look; /* for its pods */
};

/*
 * One for each UID that a Job has, or that a Workload or a pod names as its owner. Pods that know
 * only their Workload are counted in one that has the Workload's name for a UID.
 */
struct job {
    char *key; /* "namespace/uid" */
    const struct job_object *object;
    struct job_namespace *namespace;
    struct link sibling;
    struct job_extras *extras; /* NULL until they are needed */
    struct list workloads;
    struct workload *workload; /* the one of them that counts, or NULL */
    struct workload_owner owner;
    struct task task;
    struct write_slot slot;
    int64_t started_generation; /* what its last start made of it */
    uint32_t pods;              /* unfinished, in the cache */
    /* Where the UID is of another kind of job: its unfinished Workloads, and those with quota. */
    int32_t foreign_workloads, foreign_admissions;
    uint8_t action, sent;
    bool is_news : 1; /* changed since the first list, so no earlier manager has told it anything */
    bool stale : 1;   /* what its adapter looked up has changed, so it must be read again */
    bool ran_free : 1; /* seen running in no group, so an edit that selects it does not stop it */
    bool newer_than_lease : 1;
    bool looks_again : 1; /* no pod has its kind's label, so the next look is by another */
    /* A watch may lag, so each absence is confirmed by a deletion or a read. */
    bool gone : 1, workload_gone : 1, pods_gone : 1, ancestor_gone : 1;
    char key_text[];
};

struct job_namespace {
    char *name;
    struct jobs *all;
    struct list jobs;
};

struct jobs {
    struct core *core;
    struct workloads *workloads;
    struct map by_key, namespaces;

    struct list seeking; /* the extras of Jobs whose Workload is missing, or is someone else's */
};

static inline struct core *job_core(const struct job *job)
{
    return job->namespace->all->core;
}

static inline const struct job_adapter *job_adapter(const struct job *job)
{
    return job->object->meta.type->adapter;
}

static inline const struct workload_object *job_stored_workload(const struct job *job)
{
    return job->workload == NULL ? NULL : job->workload->stored;
}

static inline bool job_has_ended(const struct job *job)
{
    return job->object == NULL || job->object->meta.deleting ||
           job->object->outcome != JOB_UNFINISHED;
}

static inline bool job_has_quota(const struct job *job)
{
    return job_stored_workload(job) != NULL && workload_is_reserving(job->workload->stored);
}

/* jobs.c */
struct job *job_find(struct jobs *all, const char *namespace, const char *uid);
void job_free(struct job *job);
/* Makes them if it has none. */
struct job_extras *job_extras(struct job *job);
size_t job_child_count(const struct job *job);
/* Whether it is woken when a Workload of its namespace comes, goes or changes its owner. */
void job_set_seeking(struct job *job, bool seeking);
void job_link(struct job *job, struct workload *workload);
/* Whether the cache has an unfinished pod of it, also one that Kueue's admission started. */
bool job_has_pods(const struct job *job);

/* standing.c: what a job must have before it runs. */
struct standing {
    bool queued;     /* quota */
    bool grouped;    /* a Workload for its concurrency groups */
    bool gated;      /* slots, even if it runs already */
    bool unselected; /* no policy or annotation applies to it, though one could */
    enum ancestry ancestry;
};

struct standing job_standing(const struct job *job);
bool job_belongs_in_default_queue(const struct job *job, const struct standing *standing);
/* The record of its controlling owner, or NULL. */
const struct job *job_parent(const struct job *job);
/* The reference to a job above it that the cache lacks, or NULL. */
const struct job_parent *job_unseen_ancestor(const struct job *job);

/* telling.c: fills in job->owner. */
void job_tell(struct job *job, const struct standing *standing);
/* Hands the Workload the document, if it needs that. Returns false if it must be read first. */
bool job_tell_document(struct job *job);

/* sync.c */
void job_sync(struct task *task);

/* pairing.c */
void job_choose_workload(struct job *job, bool wants_one);
/* The name of the Workload that the Job asks for, or would be given. */
const char *job_wanted_workload(const struct job *job);
/* An Event on the Job, unless the last one said the same. */
void job_warn(struct job *job, const char *reason, const char *message);

/* Warns an unfinished Job if its Workload has finished. */
void job_warn_if_stranded(struct job *job, const struct workload_object *stored);

/* unplaced.c */
void job_warn_if_unplaced(const struct job *job);
/* The watch may show a policy after the jobs that followed it. */
void jobs_warn_if_unplaced(struct jobs *all, const struct object *policy);

/* action.c */
void action_plan(struct write_slot *slot, struct write *write);
void action_done(struct write_slot *slot, const struct reply *reply);

/* template.c: what admission changes on a job. */

/* Whether the job's own directives agree with those of its flavors and checks. */
enum placing template_check(const struct job *job, struct error *error);
/* Whether the two below need the job's document. */
bool template_needs_document(const struct job *job);
void template_patch_start(const struct job *job, struct json *patch);
void template_patch_restore(const struct job *job, struct json *patch);
/* A copy of the document in the scratch arena. */
struct json *job_document(const struct job *job);
/* Adds to patch what turns document into edited. */
void job_patch_towards(const struct json *document, const struct json *edited, struct json *patch);
#endif
