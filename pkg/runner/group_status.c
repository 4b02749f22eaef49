/* A group's counts, and why it lacks pods. */
#include "record.h"

/* How long a new leader keeps the stored status while it has yet to hear from the pods. */
#define GREETING_TIME (10 * SECOND)

/* The worst comes last. */
enum want { WANT_NOTHING, WANT_TIME, WANT_QUOTA, WANT_REPAIR };

struct census {
    struct runner_group_status status;
    struct seat *worst;
    enum want want;
    const char *message;
    bool awaits_greeting;
};

static const char *pod_trouble(const struct seat *seat, struct arena *scratch)
{
    const struct runner_pod_object *pod = seat->pod;
    const char *trouble = seat_failure(seat);
    if (trouble == NULL && pod != NULL && !pod->meta.deleting)
        trouble = pod->trouble;
    if (trouble == NULL)
        trouble = seat_silence(seat);
    if (trouble == NULL)
        trouble = seat->obstacle;
    if (trouble != NULL)
        return arena_format(scratch, "Pod %s: %s", seat->name, trouble);
    return seat->failures == 0 || seat->last_failure == NULL
               ? NULL
               : arena_format(scratch, "Pod %s: %s", seat->name, seat->last_failure);
}

static enum want find_want(const struct seat *seat, const char **message)
{
    struct arena *scratch = &seat->group->all->core->scratch;
    const struct workload_object *stored = tie_stored(&seat->tie);
    const struct condition *reserved =
        stored == NULL ? NULL
                       : conditions_find(&stored->status.conditions, CONDITION_QUOTA_RESERVED);
    if (seat->pod == NULL && reserved != NULL && !workload_may_run(stored)) {
        bool is_checked = workload_is_reserving(stored) && seat_workload_eviction(stored) == NULL;
        *message =
            arena_format(scratch, "Workload %s: %s", seat->name,
                         is_checked ? "it waits for its admission checks" : reserved->message);
        return WANT_QUOTA;
    }
    *message = pod_trouble(seat, scratch);
    return *message != NULL ? WANT_REPAIR : WANT_TIME;
}

static void count_seat(struct census *census, struct seat *seat)
{
    bool busy = seat_is_busy(seat);
    bool ready = !busy && seat->wanted && seat_is_usable(seat);
    census->status.pods += seat->pod != NULL;
    census->status.busy += busy;
    census->status.ready += ready;
    census->awaits_greeting |= seat->tenant.contact == CONTACT_SOUGHT;
    if (busy || ready || !seat->wanted)
        return;
    const char *message = NULL;
    enum want want = find_want(seat, &message);
    if (census->worst == NULL || want > census->want ||
        (want == census->want && seat->number < census->worst->number)) {
        census->worst = seat;
        census->want = want;
        census->message = message;
    }
}

static struct cause explain(const struct runner_group *group, const struct census *census)
{
    if (group->hold.reason != NULL)
        return group->hold;
    if (group->blueprint.template == NULL)
        return (struct cause){"ExecutorUnknown",
                              "The manager has no executor image or no certificate authority for "
                              "runners yet; its log says why"};
    if (census->want >= WANT_QUOTA)
        return (struct cause){census->want == WANT_QUOTA ? "WaitingForQuota" : "PodsFailing",
                              census->message};
    if (census->status.ready + census->status.busy < group->object->desired_pods)
        return (struct cause){"PodsStarting", "Some of its pods are starting"};
    return (struct cause){"Ready", "It has all of its pods"};
}

struct json *runner_group_status_changes(struct runner_group *group)
{
    struct runners *all = group->all;
    struct core *core = all->core;
    const struct runner_group_object *object = group->object;
    const struct backlog *backlog = map_get(&all->backlogs, group->name);
    struct census census = {.status = {.queued = backlog == NULL ? 0 : (int64_t)backlog->queued,
                                       .conditions = object->status.conditions}};
    MAP_FOR_EACH (struct seat, seat, &group->seats)
        count_seat(&census, seat);
    if (all->led_since == 0)
        all->led_since = core->agenda.now;
    if ((census.awaits_greeting || !runner_group_is_decided(group)) &&
        !runners_reached(all, &group->task, all->led_since + GREETING_TIME))
        return NULL;
    struct cause cause = explain(group, &census);
    conditions_set(&core->scratch, &census.status.conditions,
                   (struct condition){"Ready", text_equal(cause.reason, "Ready") ? "True" : "False",
                                      cause.reason, cause.message, core->agenda.now,
                                      object->meta.generation});
    return runner_group_status_diff(&core->scratch, &object->status, &census.status);
}
