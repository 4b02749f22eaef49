/* What the files of this module share. */
#ifndef SLUICE_POD_RECORD_H
#define SLUICE_POD_RECORD_H
#include "sluice/api/queued_pod.h"
#include "sluice/pod.h"

/* With these Sluice fails a pod that never passed its gate. */
#define REASON_FAILED_TO_START "FailedToStart"
#define REASON_NO_QUEUE "QueueNotFound"
#define CONDITION_HELD_BACK "sluice.dev/HeldBack"

enum pod_action {
    POD_NOTHING,
    POD_READ,
    POD_START,
    POD_LET_GO, /* it is not Sluice's to hold */
    POD_MARK,   /* says why it is about to be stopped */
    POD_DELETE,
    POD_DELETE_SURPLUS,
    POD_FAIL,
    POD_EXPIRE, /* has the kubelet stop it and keep it */
    POD_DROP_FINALIZER,
    POD_TELL, /* its notice has changed */
};

enum pod_standing {
    STANDING_WAITS,
    STANDING_RUNS,   /* or its start is being sent */
    STANDING_LEAVES, /* it is being stopped, and still uses its quota */
    STANDING_DONE,
    STANDING_LOST, /* it ended in another way, and another may take its place */
    STANDING_PAST, /* it has ended, and no longer counts for anything */
};

enum pod_seat {
    SEAT_TAKEN,
    SEAT_SOON, /* once the pod that it replaces has stopped */
    SEAT_SURPLUS,
    SEAT_REFUSED, /* for the reason in its notice */
};

/* One for each managed pod. */
struct pod_record {
    const struct queued_pod *pod;
    char *key;
    struct gang *gang;
    struct link link;
    struct write_slot slot;
    char *notice; /* why it waits, where its Workload does not say */
    int64_t noticed_at;
    uint64_t placed_against; /* the version of the Workload whose admission it is known to suit */
    uint8_t action, sent;

    /* Of the last census. */
    struct role *role;
    uint8_t standing, seat;
    bool replaced;
};

/* The pods of one pod set. */
struct role {
    const char *name;
    struct pod_record *exemplar; /* whose spec stands for all; one that waits, if any does */
    int32_t seats;
    int32_t seated; /* those that wait and have a seat */
    int32_t running, leaving, done, lost, ready;
};

struct census {
    struct role *roles;
    size_t role_count;
    struct pod_record *first;      /* speaks for the gang; NULL if none of its pods counts */
    const struct queued_pod *doom; /* one that Sluice failed at its gate, or NULL */
    int32_t size;
    int32_t waiting, live, done;
    int32_t missing; /* the pods that must still come before any may start */
    bool grouped;
    bool frozen; /* its roles are those of the stored Workload */
    /* One of its pods runs, or ran under this admission and may be replaced. */
    bool under_way;
    bool kept; /* one of its pods has not been deleted, or was evicted and is not replaced yet */
    bool unretriable, too_many_roles;
};

/* The pods that share one Workload: a group, or a pod alone. */
struct gang {
    char *key; /* the Workload's */
    struct pod_namespace *namespace;
    struct link sibling;
    struct list pods;
    struct workload *workload; /* NULL if there is none, or it is someone else's */
    struct workload_owner owner;
    struct task task;
    struct write_slot slot;

    /* Made anew by each run of the task. */
    struct arena arena;
    struct census census;
    struct pod_parent_name parent_name;
    struct workload_spec wanted;
    const struct json *late_template;
    struct pod_shape *late_shape;
    const char *stop_reason, *stop_message;

    bool may_be_finishing;       /* a write that finishes its Workload may be under way */
    int64_t queue_missing_since; /* 0 while it is there */
    char *queue_seen;            /* the LocalQueue that was last there for it, or NULL */
    /* A watch may lag, so each absence is confirmed by a deletion or a read. */
    uint32_t owners_read;
    bool had_pods, workload_gone, reads_workload;
};

struct pod_namespace {
    char *name;
    struct pods *all;
    struct list gangs;
};

struct pods {
    struct core *core;
    struct workloads *workloads;
    struct map records, gangs, namespaces;
};

static inline struct core *gang_core(const struct gang *gang)
{
    return gang->namespace->all->core;
}

static inline const char *gang_name(const struct gang *gang)
{
    return gang->key + strlen(gang->namespace->name) + 1;
}

static inline const struct workload_object *gang_stored(const struct gang *gang)
{
    return gang->workload == NULL ? NULL : gang->workload->stored;
}

static inline bool gang_has_parent(const struct gang *gang)
{
    return gang->parent_name.kind != KIND_COUNT;
}

static inline bool pod_is_starting(const struct pod_record *record)
{
    return writer_is_busy(&record->slot) && record->sent == POD_START;
}

/* pods.c */
void pod_join_gang(struct pods *all, struct pod_record *record);
void gang_free(struct gang *gang);

/* census.c */
/* Puts its pods in order, and tells how each stands. */
void census_open(struct gang *gang);
/* Shares out the seats. Call it once the Workload is known. */
void census_seat(struct gang *gang, const struct pod_parent *parent);
void census_refuse(struct pod_record *record, const char *format, ...) PRINTF_LIKE(2, 3);

/* compose.c: the Workload that a gang asks for. */
/* Why no Workload can be made of its pods as they are, or NULL. */
const char *compose_obstacle(struct gang *gang, const struct pod_parent *parent);
void compose_terms(struct gang *gang, const struct pod_parent *parent);
void compose_pod_sets(struct gang *gang, const struct pod_parent *parent);
/* Offers the templates, or has the pods read that they come from. */
void compose_offer_documents(struct gang *gang);
/* Whether the stored Workload names its present pods, so that it will outlive the earlier ones. */
bool compose_references_are_stored(const struct gang *gang);

/* placing.c: what admission changes on a pod. */
/* Whether the pod takes no more than the admission charges for it. */
bool placing_is_covered(const struct pod_record *record);
/* Why the pod cannot start under the admission, or NULL. */
const char *placing_obstacle(struct pod_record *record, enum placing *placing);
/* patch may be NULL, to only find out. */
enum placing placing_apply(const struct pod_record *record, struct json *patch,
                           struct error *error);

/* orders.c: what is to be done to each pod. */
enum fate {
    FATE_WAIT,
    FATE_RUN,
    FATE_FREE,   /* its pods are not Sluice's to hold */
    FATE_EVICT,  /* those that run are deleted */
    FATE_DELETE, /* so are those that wait */
    FATE_FAIL,   /* all of them are made to fail */
};

/* Returns whether any pod has something coming that the Workload must outlast. */
bool orders_give(struct gang *gang, enum fate fate);
void orders_send(struct gang *gang);

/* progress.c: what a gang tells its Workload. */
void progress_tell(struct gang *gang);
/* Sets the reason to finish, if its pods have ended or are no longer wanted. */
void progress_tell_end(struct gang *gang, const struct pod_parent *parent);
void progress_tell_mismatch(struct gang *gang, const struct pod_parent *parent);

/* sync.c */
void gang_sync(struct task *task);

/* requests.c */
void pod_request_plan(struct write_slot *slot, struct write *write);
void pod_request_done(struct write_slot *slot, const struct reply *reply);
/* The next pod that the Workload names and that has never been seen, or NULL. */
const char *gang_unseen_owner(const struct gang *gang);
void gang_request_plan(struct write_slot *slot, struct write *write);
void gang_request_done(struct write_slot *slot, const struct reply *reply);
#endif
