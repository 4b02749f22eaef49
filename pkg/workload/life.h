/* What the files of this module share. */
#ifndef SLUICE_WORKLOAD_LIFE_H
#define SLUICE_WORKLOAD_LIFE_H
#include "sluice/workload.h"

#define REASON_RAN_TOO_LONG "MaximumExecutionTimeExceeded"
#define REASON_SLOTS_RELEASED "SlotsReleased"

/* Reasons of the Slots condition. */
#define SLOTS_WAITING "Waiting"
#define SLOTS_INVALID "InvalidGroup"
#define SLOTS_PREEMPTED "Preempted" /* it still has them, until it has stopped */
#define SLOTS_CANCELLED "Cancelled"
#define SLOTS_RELEASED "Released"

/* A Workload as it stands at this moment. It lives in the scratch arena. */
struct view {
    struct workload *workload;
    struct core *core;
    const struct object *meta; /* the stored Workload's, or a draft's job's */
    struct workload_spec spec; /* as it should be stored */
    const char *missing_class; /* the kind of the priority class that it names in vain */
    bool finished, reserving;

    /* Only of one that is pending. */
    const char *hold;        /* why it is not in line, or NULL */
    const char *hold_reason; /* NULL if the hold is not worth telling */
    struct demand demand;

    struct workload_status status; /* as it should be stored */
    enum rank status_rank;
    int64_t next_change; /* when the passing of time alters any of this */
};

/* view.c */
struct view view_of(struct workload *workload);
/* Sets the hold, or else the demand. */
void view_judge_pending(struct view *view);
/* Sets the hold, if there is one that has nothing to do with queues or groups. */
bool view_holds_itself(struct view *view);
/* Whether the time has come; if not, the Workload is woken then. */
bool view_reached(struct view *view, int64_t time);
bool view_spec_differs(const struct view *view);
bool pod_sets_differ(const struct workload *workload);
int32_t reclaimable_pods(const struct view *view, const struct pod_set *pod_set);

/* limit_ranges.c */
void limit_ranges_changed(struct map *index, const struct object *old, const struct object *new);
/* Appends each struct limit_rule that applies in the namespace. */
void limit_ranges_collect(const struct map *index, const char *namespace, struct vector *rules);
void limit_ranges_release(struct map *index);

/* workload.c */
void workload_free(struct workload *workload);
void workload_leave_line(struct workload *workload);

/* holding.c */
uint64_t demand_hash(struct workloads *all, const struct demand *demand);
/* What a stored or assumed admission takes from queue, less the pods that are done. */
struct charges admission_charges(struct arena *arena, struct cluster_queue *queue,
                                 const struct admission *admission,
                                 const struct workload_object *stored);
/* Makes the holding match the stored admission. */
void holding_follow(struct workload *workload);
/* Sets what follows from the status that it is about to have. */
void holding_classify(struct view *view);
void holding_drop(struct workload *workload);
/* Takes it out of its queues' status until the next holding_follow. Accepts NULL. */
void holding_untally(struct holding *holding);
/* How long its pods may take to stop. */
int64_t time_to_stop(const struct workload_spec *spec);
void claim_begin(struct workload *workload, struct cluster_queue *queue, uint64_t hash);
void claim_free(struct workload *workload);
/* Wakes those that are marked for preemption by it. */
void wake_victims(const struct workload *preemptor);

/* ranking.c: call after its place in line or reservation time may have changed; true if one has. */
bool ranking_place(struct holding *holding);
void ranking_remove(struct holding *holding);

/* status.c, eviction.c and checks.c each change view->status. */
void status_advance(struct view *view);
void status_set(struct view *view, const char *type, bool value, const char *reason,
                const char *message);
/* Says why its quota is still charged. */
void status_await_stop(struct view *view);
/* Gives its quota back. */
void status_release(struct view *view, const char *reason, const char *message);
const struct condition *status_true(const struct view *view, const char *type);
/* Evicts, or marks for deactivation, a Workload that must give up its quota. Returns whether so. */
bool eviction_begin(struct view *view);
void eviction_for_deactivation(struct view *view);
void eviction_for_group(struct view *view, const char *reason, const char *message);
/* Marks for deactivation a Workload that a check has rejected. Returns whether so. */
bool eviction_for_rejection(struct view *view);
/* Whether victim is being evicted for preemptor. */
bool eviction_is_for(const struct holding *victim, const struct workload *preemptor);
/* Lists the checks that apply. admission is NULL for a Workload that has none. */
void checks_follow_queue(struct view *view, const struct cluster_queue *queue,
                         const struct admission *admission);
const struct check_state *checks_find(const struct workload_status *status,
                                      enum check_verdict verdict);
bool checks_all_ready(const struct workload_status *status);
void checks_reset(struct view *view);

/* slots.c */
/* Tells its concurrency groups where it stands. Call it before view_judge_pending. */
void slots_follow(struct view *view);
/* Whether it has its slots, or is assumed to. It must be in groups. */
bool slots_are_in_hand(const struct view *view);
/* Of the stored condition. */
bool slots_have_reason(const struct view *view, const char *reason);
bool slots_release_is_due(const struct view *view);
bool slots_annotations_differ(const struct view *view);
void slots_put_annotations(const struct view *view, struct json *metadata);
/* Call as view->status is sent. */
void slots_note_sent(const struct view *view);

/* slot_status.c */
/* Why its groups keep it out of line, or NULL. reason is set as hold_reason is. */
const char *slots_hold(const struct view *view, const char **reason);
/* Whether its groups have decided its fate, so that it must get no nearer to running. */
bool slots_halt_progress(const struct view *view);
/* The last change to view->status. */
void slots_advance(struct view *view);
void slots_notice(const struct workload *workload, const struct workload_object *old,
                  const struct workload_object *new);

/* step.c */
enum rank step_rank(struct view *view);
void step_write(struct view *view, struct write *write);

/* notice.c: Events and occurrences for what a stored change shows. */
void notice_change(struct workload *workload, const struct workload_object *old,
                   const struct workload_object *new);
#endif
