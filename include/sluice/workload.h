/* A Workload's life: held, in line, holding quota, giving it back, finished. */
#ifndef SLUICE_WORKLOAD_H
#define SLUICE_WORKLOAD_H
#include "sluice/clusterqueue.h"
#include "sluice/concurrency.h"

/* Reasons of the Preempted condition. */
#define PREEMPTED_IN_QUEUE "InClusterQueue"
#define PREEMPTED_BY_RECLAIM "InCohortReclamation"
#define PREEMPTED_BY_FAIR_SHARING "InCohortFairSharing"
#define PREEMPTED_WHILE_BORROWING "InCohortReclaimWhileBorrowing"

/* What a job tells its Workload. Its task keeps this true, and runs before the Workload's. */
struct workload_owner {
    struct task *task;
    const struct object *object;        /* NULL once the job is gone */
    const struct workload_spec *wanted; /* NULL if the Workload's own spec counts */
    const char *queue_name;             /* also for a Workload whose own spec counts, or NULL */
    const struct labels *labels;
    const struct job_traits *traits; /* NULL for what can be in no concurrency group */
    /* Both are set while workload_needs_document, once the job has been read. */
    const char *document; /* the job, as JSON */
    /* Gives an array with the template of each wanted pod set. */
    struct json *(*templates)(const struct workload_owner *owner, struct arena *arena);

    const char *hold;        /* why it may not get quota now */
    const char *out_of_sync; /* why it may not keep its quota */

    const char *finish_reason, *finish_message;
    const int32_t *done_pods; /* for each pod set, those done; if set, it overrides needed_pods */

    /* Only of a pod group, whose Workload has owners but no controller. */
    const struct json *references;
    const struct labels *annotations; /* for a new Workload */

    int32_t needed_pods;      /* the most that it will run from now on; negative: unknown */
    bool template_is_own : 1; /* it carries nothing from an admission */
    bool pods_ready : 1;
    bool has_pods : 1;
    bool lacks_pods : 1; /* of a pod group */
    bool ran_to_end : 1;
    bool stopped : 1; /* nothing of it runs, or will without a new admission */
    bool discard : 1; /* the Workload is to be deleted */
    bool idle : 1;    /* preempting it would lose no work, so it goes first among its priority */
    bool newer_than_lease : 1;  /* so no other leader has made a Workload for it or an ancestor */
    bool outlives_workload : 1; /* where a job would be deleted for expiry, only the Workload is */

    bool without_quota : 1; /* it needs only the slots of its groups, of which it may have none */
    bool running : 1; /* it has started, or a start is being sent, and has not been stopped since */
    bool adopted : 1; /* it runs, and goes on whether or not it has slots */
    bool ending : 1;  /* it has been told to end, by anyone */
    bool single_use : 1; /* once started it cannot go back in line, but only be cancelled */
};

/* What decides who is preempted first: the lowest priority, then the idle, then the newest. */
struct seniority {
    int32_t priority;
    int64_t reserved_second, since;
    uint64_t sequence;
    const char *key; /* NULL until it has been ranked */
    bool idle;
};

/* Negative if a is to be preempted before b. */
int seniority_compare(const struct seniority *a, const struct seniority *b);

/* Quota that a Workload has, or is assumed to have while its admission is being written. */
struct holding {
    struct workload *workload;
    struct cluster_queue *queue;
    struct member member;
    struct charges charges;
    unsigned layers; /* of the ledger, in which it is charged */
    struct seniority seniority;
    int64_t reserved_at;
    int64_t protected_until; /* TIME_NEVER: it cannot be preempted */

    const struct admission *assumed; /* NULL once stored */
    uint64_t demand_hash, ledger_revision;
    bool sent;

    char *preemptor; /* the key of the Workload that it is to be evicted for, or NULL */
    const char *preemption_reason;
    int64_t preempted_at, leaving_since;
    bool evicted;              /* that is stored */
    bool about_to_leave;       /* a fresh victim without pods: only writes are left to do */
    struct referent **flavors; /* one for each charge */
    struct local_queue *tallied_in;
    bool tallied, admitted, unready;
    struct link assumed_link;
    struct departure departure;
    struct arena arena;
};

/* Each holding that is being given up in the tree of a queue's or a cohort's node. */
#define LEAVING_FOR_EACH(item, node)                                                               \
    LIST_FOR_EACH (struct holding, item, &cohort_root(node)->departures, departure.link)

/* Quota kept for a preemptor while its victims stop. */
struct claim {
    struct workload *workload;
    struct cluster_queue *queue;
    struct member member;
    struct charges charges;
    uint64_t demand_hash;
    struct arena arena;
};

struct workload {
    char *key;
    /* NULL for a draft: a job's Workload takes its place in line before it has been created. */
    const struct workload_object *stored;
    const struct workload_owner *owner;
    struct link owner_link; /* for the owner's use */
    struct queue_item place;
    struct holding *holding;
    struct claim *claim;
    struct entrant *entrant; /* NULL unless it is in concurrency groups */

    struct workloads *all;
    struct local_queue *local_queue;
    struct member member;
    struct task task;
    struct write_slot slot;
    char *refusal; /* the API server's reason for refusing the last write */
    uint64_t preemption_era;
    uint8_t preemptions; /* how often it has preempted others in that era of its tree */
    uint8_t counted_as;
    bool claim_is_ours;          /* until then it follows the stored condition */
    bool follows_class;          /* its priority class has a new value */
    bool slots_sent, start_sent; /* by the write under way */
    char key_text[];
};

struct workloads {
    struct core *core;
    struct cluster_queues *queues;
    struct concurrency *groups;
    struct map by_key;
    struct list assumed; /* of struct holding */
    size_t unready;      /* admitted without PodsReady; counted only where that blocks admission */
    struct map limit_ranges;
    uint64_t ledger_revision;
    struct buffer text;
};

struct workloads *workloads_new(struct core *core, struct cluster_queues *queues);
void workloads_free(struct workloads *all);
/* For every change in the cache. A deleted Workload's record is freed. */
void workloads_changed(struct workloads *all, const struct object *old, const struct object *new);
/* Checks the ledger and the tallies against the stored admissions. */
bool workloads_audit(struct workloads *all, struct error *error);

/* For owners. */

struct workload *workload_draft(struct workloads *all, const char *key);
void workload_drop_draft(struct workload *workload);
void workload_set_owner(struct workload *workload, const struct workload_owner *owner);
void workload_wake(struct workload *workload);
/* Whether it needs its job's document, to be created or to follow a change. */
bool workload_needs_document(const struct workload *workload);

/* For the scheduler. */

/* Takes back unsent admissions that a change of quota has overtaken. Returns whether there were
 * any. */
bool workloads_review_assumptions(struct workloads *all);
/* Of a claimant, in the scratch arena; one in line has its class's. */
struct demand workload_demand(struct workload *workload);
bool workload_awaits_overdue_victim(const struct workload *preemptor);
/* Both take it out of line. */
void workload_assume(struct workload *workload, struct cluster_queue *queue,
                     const struct admission *admission);
void workload_claim(struct workload *workload, struct cluster_queue *queue,
                    const struct charges *charges);
/* Puts it back in line. */
void workload_drop_claim(struct workload *workload);
void workload_preempt(struct workload *victim, struct workload *preemptor, const char *reason);
#endif
