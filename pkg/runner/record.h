/*
 * What the files of this module share. A group has a seat for each pod that it keeps. A seat has a
 * fixed name, which its pods bear one after another, and a Workload that outlives them. So the API
 * server itself sees to it that a seat's quota is never used by two pods.
 */
#ifndef SLUICE_RUNNER_RECORD_H
#define SLUICE_RUNNER_RECORD_H
#include "sluice/runner.h"

/* For what no watch will report. */
#define LOOK_INTERVAL (2 * SECOND)

#define REASON_LOST "RunnerLost"
#define REASON_PREEMPTED "Preempted"
#define REASON_NO_NAMESPACE "NamespaceNotFound"

/* A reason and its message; none where the reason is NULL. */
struct cause {
    const char *reason, *message;
};

/* What joins a seat or a job to its Workload. */
struct tie {
    struct workload *workload; /* or NULL */
    struct workload_owner owner;
    char *key; /* of the Workload, while there is one */
    const char *owner_uid;
};

/* What a group's pods are made from, as things stand. */
struct blueprint {
    struct arena arena;
    struct json *template; /* NULL if none can be made */
    const char *revision;
    const char *fault; /* why not, unless only the setup is missing */
    struct pod_set pod_set;
    struct labels workload_labels;
    struct workload_spec wanted;
};

/* One for each UID that a JobRunnerGroup has, or that a pod or a Workload names as its owner. */
struct runner_group {
    struct runners *all;
    char *uid, *name;
    char prefix[48]; /* of the names of its seats */
    const struct runner_group_object *object;
    struct blueprint blueprint;
    struct map seats;  /* by key */
    struct cause hold; /* why it keeps no pods; the message is owned */
    struct task review, task;
    struct write_slot slot;
    int64_t next_status_at;
    uint8_t step;
    bool gone; /* confirmed, by a deletion or a read */
};

enum contact { CONTACT_NONE, CONTACT_SOUGHT, CONTACT_MADE, CONTACT_LOST };

/* What is known of a pod beyond its object. */
struct tenant {
    struct executor_address address; /* that is attached */
    enum contact contact;
    int64_t silent_since; /* while it runs and is not reached, or 0 */
    char *silence;        /* the relay's last word on why, or NULL */
    char *unowned_job;    /* the UID of a job that runs on it, and that nobody has assigned */
    bool used, spoiled;
    bool deleted; /* by us, though the watch may not have shown it */
};

struct seat {
    struct runner_group *group;
    char *key, *namespace;
    const char *name;
    int32_t number; /* negative for a pod or a Workload that only claims to be the group's */
    const struct runner_pod_object *pod;
    struct tenant tenant;
    struct list jobs; /* that were given its pod, and must know when that goes */
    struct tie tie;
    struct object
        stand_in;     /* the group as the Workload sees it: in a namespace, as old as the seat */
    int32_t failures; /* of its pods, in a row */
    char *last_failure;
    char *obstacle; /* why it has no pod, or no Workload */
    struct task task;
    struct write_slot slot;
    int64_t next_look;
    int64_t doubt_ends; /* until then, a create that went unanswered may still make a pod */
    uint8_t step, sent;
    bool wanted;
    bool pod_absent; /* a read has shown it, and none was created since */
};

/* The jobs that name one group and have no pod yet. */
struct backlog {
    char *name;
    struct list jobs;
    struct heap line; /* those that wait only for a pod */
    size_t queued;    /* those that count in the group's status */
};

/* What the relay has told of a job. */
struct report {
    struct arena arena;
    struct runner_news end;
    struct runner_job_output output;
    int64_t ended_at; /* by our clock, or 0 */
    bool ended;
};

/* One for each UID that a RunnerJob has, or that a Workload names as its owner. */
struct runner_job {
    struct runners *all;
    char *key, *namespace, *name; /* the key is "namespace/uid" */
    const char *uid;
    const struct runner_job_object *object;

    struct backlog *backlog;
    struct link backlog_link;
    struct heap_node place;
    int32_t priority;
    int64_t created_at;
    uint64_t sequence;
    int64_t rests_until; /* after the API server has refused its assignment, others go first */

    struct seat *seat; /* whose present pod it has, or is about to be given */
    struct link seat_link;
    char *loss;       /* what became of that pod */
    char *preemption; /* why it is preempted */
    struct report report;

    struct tie tie;
    struct workload_spec wanted;
    struct task task;
    struct write_slot slot;
    uint8_t step, sent;
    bool occupies;          /* its seat is busy with it */
    bool grouped;           /* it needs the slots of a concurrency group */
    bool counted;           /* in backlog->queued */
    bool handed, cancelled; /* to the relay */
    bool seen;              /* this manager has had its object */
    /* A watch may lag, so each of these is confirmed by a deletion or a read. */
    bool gone, pod_gone, group_read;
};

struct default_namespace {
    struct task task;
    struct write_slot slot;
    char *refusal; /* of the last attempt to create it */
};

struct runners {
    struct core *core;
    struct workloads *workloads;
    struct runner_link link;
    char *executor_image, *authority; /* NULL until the setup is known */
    struct map groups;                /* by UID */
    struct map seats;                 /* by the UID of their pod */
    struct map backlogs, jobs;
    struct map handed;      /* jobs, by UID */
    struct map ties;        /* by key */
    struct pod_set no_pods; /* of a RunnerJob's Workload */
    struct default_namespace default_namespace;
    int64_t led_since;
};

static inline bool runners_may_act(const struct runners *all)
{
    return all->core->leading && all->link.run != NULL;
}

/* Whether the time has come; if not, the task is woken then. */
static inline bool runners_reached(struct runners *all, struct task *task, int64_t time)
{
    if (time > all->core->agenda.now)
        agenda_wake_at(&all->core->agenda, task, time);
    return time <= all->core->agenda.now;
}

/* Whether a read has shown that no object of its name has this UID. */
static inline bool reply_shows_absence(const struct reply *reply, const char *uid)
{
    return reply->status == 404 ||
           (reply->status == 200 &&
            !text_equal(json_text(json_at(reply->body, "metadata.uid")), uid));
}

/* runners.c: namespace is NULL for all. */
void runners_review_groups(struct runners *all, const char *namespace);

/* default_namespace.c */
void default_namespace_prepare(struct runners *all);
void default_namespace_release(struct runners *all);

/* tie.c */
/* Finds the owner's Workload, or drafts it if asked. False if the key is someone else's. */
bool tie_make(struct runners *all, struct tie *tie, const char *key, bool draft);
/* Also drops a draft. */
void tie_cut(struct runners *all, struct tie *tie);
void ties_changed(struct runners *all, const struct workload_object *workload, bool deleted);
/* NULL for a draft, or none. */
const struct workload_object *tie_stored(const struct tie *tie);

/* blueprint.c */
void blueprint_draw(struct runner_group *group);
void blueprint_release(struct blueprint *blueprint);
/* The seat's next pod, in the scratch arena. NULL if its admission cannot be applied. */
struct json *blueprint_pod(const struct seat *seat, struct error *error);

/* group.c: runner_group_open finds or makes the record, and wakes it. */
struct runner_group *runner_group_open(struct runners *all, const char *uid, const char *name);
/* The one whose object has this name, or NULL. */
struct runner_group *runner_group_named(struct runners *all, const char *name);
void runner_group_wake(struct runner_group *group);
void runner_group_free(struct runner_group *group);
/* Whether enough is known to say which pods it should have. */
bool runner_group_is_decided(const struct runner_group *group);

/* group_status.c: the merge patch that is due, or NULL. */
struct json *runner_group_status_changes(struct runner_group *group);

/* seat.c: seat_open finds or makes the record, and wakes it. */
struct seat *seat_open(struct runner_group *group, const char *namespace, const char *name);
void seat_wake(struct seat *seat);
void seat_free(struct seat *seat);
void seat_set_pod(struct seat *seat, const struct runner_pod_object *pod);
bool seat_is_busy(const struct seat *seat);
/* Whether its pod could be given a job, if it has none. */
bool seat_is_usable(const struct seat *seat);
/* Why its pod runs and has been out of reach for more than a moment, or NULL. */
const char *seat_silence(const struct seat *seat);
/* Why its pod is dead, or NULL. */
const char *seat_failure(const struct seat *seat);

/* seat_quota.c */
/* Keeps the tie and the owner true. Returns whether a read must confirm that there is no pod. */
bool seat_follow_quota(struct seat *seat);
/* Whether it has all the quota that a new pod needs. */
bool seat_is_admitted(const struct seat *seat);
/* Why its pod has lost its quota, or NULL. */
const struct condition *seat_eviction(const struct seat *seat);
const struct condition *seat_workload_eviction(const struct workload_object *workload);

/* backlog.c */
/* Keeps its place among those that wait; with neither flag it only hears of its group's changes. */
void backlog_join(struct runner_job *job, bool counted, bool in_line);
void backlog_leave(struct runner_job *job);
void backlog_wake(struct runners *all, const char *group_name);
/* Takes the next job out of line, or gives NULL. */
struct runner_job *backlog_take(struct runners *all, const char *group_name);

/* job.c: runner_job_open finds or makes the record, and wakes it. */
struct runner_job *runner_job_open(struct runners *all, const char *namespace, const char *uid,
                                   const char *name);
struct runner_job *runner_job_find(struct runners *all, const char *namespace, const char *uid);
void runner_job_wake(struct runner_job *job);
void runner_job_free(struct runner_job *job);
/* seat may be NULL. */
void runner_job_set_seat(struct runner_job *job, struct seat *seat, bool occupies);

/* job_slots.c */
/* Finds its Workload, or drafts one if it is in a concurrency group. */
void runner_job_find_workload(struct runner_job *job);
/* Keeps the owner true. Returns whether the job must be read for its document. */
bool runner_job_follow_slots(struct runner_job *job);
/* Why a concurrency group keeps it waiting, or has cancelled it. */
struct cause runner_job_wait_for_slots(const struct runner_job *job);
struct cause runner_job_cancellation(const struct runner_job *job);

/* job_status.c */
/* Whether its group is in another namespace. */
bool runner_job_is_misplaced(const struct runner_job *job);
/* Why it is not in line, for one that has no pod. Sets its priority. */
struct cause runner_job_hold(struct runner_job *job);
/* Why one that has no pod will never have one. */
struct cause runner_job_refusal(const struct runner_job *job);
struct runner_job_status runner_job_next_status(struct runner_job *job);
#endif
