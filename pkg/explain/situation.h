/* What the files of this module share. */
#ifndef SLUICE_EXPLAIN_SITUATION_H
#define SLUICE_EXPLAIN_SITUATION_H
#include "sluice/explain.h"
#include "sluice/scheduler/forecast.h"

/* The most jobs that one list in an answer names. */
#define NAMED_MAX 10

/* One answer in the making. Set the first three members. */
struct inquiry {
    const struct explainer *explainer;
    struct arena *arena;
    const char *only_namespace; /* the one whose names may be given; NULL for all */
    struct map rehearsals;      /* that have been run, by the name of each queue in them */
    struct vector owned_rehearsals;
    struct map fits; /* by queue and class */
    size_t group_looks;
};

void inquiry_release(struct inquiry *inquiry);
bool inquiry_may_name(const struct inquiry *inquiry, const char *namespace);

/* The job that people know a Workload by: its owner, or else itself. */
struct identity {
    const char *api_version, *kind, *namespace, *name, *uid;
    const char *workload;
    int64_t created_at;
};

struct identity identity_of(struct arena *arena, const struct workload *workload);
void identity_put(const struct identity *identity, struct json *object);
/* "job/a", with its namespace in front if that is not home. */
const char *identity_label(struct arena *arena, const struct identity *identity, const char *home);

enum job_state {
    STATE_STOPPING,
    STATE_ADMITTED,
    STATE_RESERVED,
    STATE_PENDING,
    STATE_DEACTIVATED,
    STATE_CANCELLED,
    STATE_FINISHED,
};

struct situation {
    enum job_state state;
    const char *blocker;        /* its type, or NULL if nothing is known to block it */
    const char *brief, *reason; /* in a few words, and in full; or NULL */
    int64_t since;              /* when this state began */
    const char *first_step;     /* what would lift the blocker, where it is not quota; or NULL */
};

/* Of a Workload in line that is not about to get quota. */
#define BLOCKER_AHEAD "JobAhead"
#define BLOCKER_QUOTA "Quota"
#define BLOCKER_NEVER "NeverFits"

/* situation.c */
enum job_state state_of(const struct workload *workload);
void situation_block(struct situation *situation, const char *type, const char *brief,
                     const char *reason);
/* As far as the status tells, which leaves out why it is Pending or Deactivated. */
struct situation situation_of_stored(struct arena *arena, const struct workload_object *stored,
                                     int64_t waits_since);
/* ahead is the first of its line, if that is another. */
struct situation situation_of(struct inquiry *inquiry, struct workload *workload,
                              const struct workload *ahead);
/* What list and explain both say of a job. position counts from 1, and is 0 for none. */
void situation_put(const struct workload *workload, const struct situation *situation,
                   size_t position, struct json *object);
/* The part of that which needs no Workload. */
void situation_put_state(const struct identity *identity, const struct situation *situation,
                         int64_t waits_since, struct json *object);
struct appraisal appraisal_of(const struct inquiry *inquiry, const struct workload *workload);
/* The ClusterQueue that it has quota in, or asks; or NULL. */
struct cluster_queue *queue_of(const struct workload *workload);

/* holds.c: for a pending Workload that is not in line. */
void situation_from_hold(struct inquiry *inquiry, struct workload *workload,
                         struct situation *situation);
/* Sets blocker and brief if reason is a hold's message. A queue's hold leaves brief NULL. */
void situation_sort_hold(struct situation *situation);

/* groups.c, for a Workload in concurrency groups. The first is for one that lacks its slots. */
void situation_from_groups(struct inquiry *inquiry, const struct workload *workload,
                           struct situation *situation);
void groups_put(const struct inquiry *inquiry, const struct workload *workload,
                struct json *answer);

/* outsiders.c, for RunnerJobs and queued pods. */

/* For a job of any kind, or NULL. */
const struct labels *labels_of_job(const struct object *job);
struct workload *workload_of_outsider(const struct inquiry *inquiry, const struct object *job);
/* False if its Workload tells more, or it does not wait. */
bool situation_of_outsider(const struct inquiry *inquiry, const struct object *job,
                           struct situation *situation);
void outsider_put(const struct object *job, const struct situation *situation, struct json *object);

/* line.c: the Workloads in a queue's line, in order. A closed queue's are those that would be. */
void line_list(const struct cluster_queue *queue, struct vector *workloads);

/* flavors.c and remedies.c, for a Workload in line. */
void flavors_put(struct inquiry *inquiry, const struct workload *workload, struct json *answer);
void remedies_put(struct inquiry *inquiry, const struct workload *workload, struct json *answer);

/* quota_search.c */

/* The runs of a rehearsal that one answer may take. */
struct trials {
    struct appraisal appraisal;
    struct rehearsal *rehearsal;
    const struct workload *subject;
    size_t budget;
    struct forecast last; /* of the last run that succeeded */
};

/* Whether the subject would get quota. subject and budget are filled in. */
bool trials_succeed(struct trials *trials, struct variation variation);
/* The least more nominal quota, on cells of its queue, that was found to admit it; or none. */
struct charges quota_search(struct trials *trials);
/* The same for the borrowing limits that bind, on cells of its queue or above. */
struct charges limit_search(struct trials *trials);

/* queues.c. Each gives NULL if there is no such object. */
struct json *explain_cluster_queue(struct inquiry *inquiry, const char *name);
struct json *explain_local_queue(struct inquiry *inquiry, const char *namespace, const char *name);
struct json *explain_flavor(struct inquiry *inquiry, const char *name);

void put_quantity(struct json *object, const char *key, quantity amount, const char *resource);
#endif
