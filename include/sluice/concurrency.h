/*
 * Concurrency groups: which groups a job is in, whose turn it is, and who must make way. The
 * module is told where each job stands and answers with grants and verdicts; storing those is the
 * caller's task.
 */
#ifndef SLUICE_CONCURRENCY_H
#define SLUICE_CONCURRENCY_H
#include "sluice/api/concurrency.h"
#include "sluice/writer.h"

/* Reasons for a cancellation. */
#define CANCELLED_FORBIDDEN "AdmissionError"
#define CANCELLED_REPLACED "Replaced"
#define CANCELLED_SUPERSEDED "Superseded"
#define CANCELLED_PREEMPTED "Preempted"
#define CANCELLED_QUEUE_FULL "QueueFull"
#define CANCELLED_WAITED_TOO_LONG "MaxWaitExceeded"
#define CANCELLED_RAN_TOO_LONG "MaxRunTimeExceeded"

enum entrant_phase {
    ENTRANT_ASIDE, /* it neither holds slots nor asks for them */
    ENTRANT_WAITING,
    ENTRANT_HOLDING,
    ENTRANT_INTRUDING, /* it runs without slots, and takes up room until it has been stopped */
};

struct entrant_facts {
    enum entrant_phase phase;
    int32_t priority;
    int64_t created_at;
    uint64_t stamp;    /* the webhook's, or 0; it orders arrivals within one second */
    uint64_t sequence; /* orders those without */
    bool accepted;     /* it has been told to wait, so it is no longer a new arrival */
    bool needs_quota;
    bool started; /* at any time */
    bool running; /* or it may be, at any moment */
    bool stopping, stuck;
    bool ended;      /* or its cancellation is stored: no verdict matters any more */
    bool over;       /* it has ended and stopped, and only the write that says so is left */
    bool adopted;    /* it runs whether or not it has slots */
    bool single_use; /* once started it cannot go back in line */
};

enum entrant_verdict { VERDICT_NONE, VERDICT_CANCEL, VERDICT_GIVE_BACK };

/* One job that is, or should be, in groups. */
struct entrant {
    char *record;  /* its groups, to be stored, so that their names stay fixed */
    char *problem; /* why it cannot be given its groups, or NULL */
    bool unnamed;  /* a name awaits the job's document */
    bool granted;  /* it has been given all its slots, and that is not stored yet */
    /* It stands until the facts show it carried out. */
    enum entrant_verdict verdict;
    const char *reason;
    char *message;
    const struct seat *cause; /* in the group that the verdict came from, or NULL */
    struct entrant_facts facts;
    int64_t leaving_since; /* for the caller's use; TIME_NEVER at first */

    struct concurrency *all;
    struct task *task;
    const char *key;
    const char *namespace, *kind, *name, *parent_kind, *parent_name;
    struct seat *seats;
    const struct seat *obstacle;
    struct family *family;
    struct descent *descents;
    struct naming *namings;
    struct link link;
    uint64_t inputs; /* a digest of all that its groups were worked out from */
    uint32_t seat_count;
    uint8_t descent_count, tier;
    bool has_running_ancestor, unnamed_here, unnamed_in_cluster, gained, unplaced;
    struct arena arena;
};

/* What is known of a job that may have gone. */
struct entrant_job {
    const char *namespace, *uid, *kind, *name;
    const struct object *object;     /* or NULL */
    const struct job_traits *traits; /* NULL without the object */
    const char *document;            /* or NULL */
    const char *record;              /* as it is stored, or NULL */
    bool ended;
};

struct concurrency;

struct concurrency *concurrency_new(struct core *core);
/* Free the entrants first. */
void concurrency_free(struct concurrency *all);
/* For every change in the cache. It wakes the entrants that the change concerns. */
void concurrency_changed(struct concurrency *all, const struct object *old,
                         const struct object *new);
/* Makes the decisions that a manager which did not lead could not. */
void concurrency_lead(struct concurrency *all);
void concurrency_report(const struct concurrency *all, const struct report_visitor *visitor);
/* For an idle core: checks each group's books, and that nobody waits who could have its slots. */
bool concurrency_audit(const struct concurrency *all, struct error *error);
/* Whether Forbid refuses a job that is about to be created; the error then says so. */
bool concurrency_forbids(struct concurrency *all, const struct group_subject *subject,
                         struct error *error);

/* Borrows key, which orders equal arrivals, and task, which is woken at each decision. */
struct entrant *entrant_new(struct concurrency *all, const char *key, struct task *task);
/* Accepts NULL. */
void entrant_free(struct entrant *entrant);
/* Call these two in this order, on every run of the task. */
void entrant_join(struct entrant *entrant, const struct entrant_job *job, bool running);
void entrant_tell(struct entrant *entrant, const struct entrant_facts *facts);
/* Whether each of its groups has let it join the line. */
bool entrant_is_accepted(const struct entrant *entrant);
/* Gives the verdict if it has waited or held its slots too long. Returns when it will have. */
int64_t entrant_watch_clock(struct entrant *entrant, int64_t since);
/* When the oldest of its pods that were told to stop was seen so, or TIME_NEVER. */
int64_t entrant_terminating_since(const struct entrant *entrant);

/* These name no job of another namespace. */
const char *entrant_describe_wait(struct arena *arena, const struct entrant *entrant);
const char *entrant_describe_groups(struct arena *arena, const struct entrant *entrant);
/* Tells the observer once for each of its policies, or of the verdict's alone. */
void entrant_notice(const struct entrant *entrant, struct occurrence occurrence);

/* For those who explain. */

#define STANDING_NAMED_MAX 10

struct group_standing {
    const char *group;  /* its name */
    const char *object; /* the key of its ConcurrencyGroup */
    const char
        *source; /* "ConcurrencyPolicy/NAME", "ClusterConcurrencyPolicy/NAME", "annotations" */
    struct group_terms terms;
    size_t active, queued;
    size_t ahead; /* of an entrant that waits */
    bool blocks;  /* it waits, and this group has no room for it */
    /* The first of each. They may be of any namespace. */
    const struct entrant *holders[STANDING_NAMED_MAX], *waiters_ahead[STANDING_NAMED_MAX];
};

/* One for each of its groups. Costs as much as those groups are long. */
struct group_standing *entrant_standings(struct arena *arena, const struct entrant *entrant,
                                         size_t *count);
/* "Waiting", "WaitingForQuota", "Running", "Stopping" or "Stuck". */
const char *entrant_state(const struct entrant *entrant);
#endif
