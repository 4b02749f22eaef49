/* What a seat tells its Workload, and what that allows the seat. */
#include "record.h"

const struct condition *seat_workload_eviction(const struct workload_object *workload)
{
    const struct conditions *conditions = &workload->status.conditions;
    const struct condition *evicted = conditions_true(conditions, CONDITION_EVICTED);
    return evicted != NULL ? evicted : conditions_true(conditions, CONDITION_FINISHED);
}

const struct condition *seat_eviction(const struct seat *seat)
{
    static const struct condition lost = {.reason = "NoReservation",
                                          .message = "The pod's Workload has no quota"};
    const struct workload_object *stored = tie_stored(&seat->tie);
    if (stored == NULL || seat->pod == NULL || !seat->pod->queued || workload_may_run(stored))
        return NULL;
    /* A deletion is about to be followed by an eviction, which says more. */
    if (seat_workload_eviction(stored) != NULL || workload_is_reserving(stored))
        return seat_workload_eviction(stored);
    return &lost;
}

/* Labels and images may differ: they cost no quota, and do not decide the flavor. */
static bool covers_next_pod(const struct workload_object *stored, const struct blueprint *blueprint)
{
    const struct admission *admission = stored->status.admission;
    return text_equal(stored->spec.queue_name, blueprint->wanted.queue_name) &&
           stored->spec.pod_set_count == 1 && admission->pod_set_count == 1 &&
           admission->pod_sets[0].count >= 1 && stored->status.reclaimable_count == 0 &&
           pod_shape_equal(stored->spec.pod_sets[0].shape, blueprint->pod_set.shape);
}

bool seat_is_admitted(const struct seat *seat)
{
    const struct workload_object *stored = tie_stored(&seat->tie);
    if (seat->group->blueprint.wanted.queue_name == NULL)
        return seat->tie.workload == NULL;
    return stored != NULL && workload_is_reserving(stored) && workload_may_run(stored) &&
           !stored->spec.inactive && seat->tie.owner.out_of_sync == NULL &&
           !seat->tie.owner.discard;
}

static struct json *list_templates(const struct workload_owner *owner, struct arena *arena)
{
    const struct seat *seat = CONTAINER_OF(owner, struct seat, tie.owner);
    struct json *templates = json_new(arena, JSON_ARRAY);
    json_put(templates, NULL, seat->group->blueprint.template);
    return templates;
}

/* A seat that was opened today does not wait in line as if since the group was created. */
static const struct object *stand_in_for_group(struct seat *seat)
{
    const struct runner_group *group = seat->group;
    const struct workload_object *stored = tie_stored(&seat->tie);
    if (group->object == NULL)
        return NULL;
    int64_t now = group->all->core->agenda.now;
    if (seat->stand_in.uid == NULL)
        seat->stand_in = (struct object){.key = seat->key,
                                         .namespace = seat->namespace,
                                         .uid = group->uid,
                                         .created_at = now - now % SECOND,
                                         .kind = KIND_RUNNER_GROUP,
                                         .type = group->object->meta.type,
                                         .first_version = group->object->meta.resource_version};
    seat->stand_in.name = group->name;
    if (stored != NULL)
        seat->stand_in.created_at = stored->meta.created_at;
    return &seat->stand_in;
}

static void tell_needs(struct seat *seat)
{
    const struct blueprint *blueprint = &seat->group->blueprint;
    const struct workload_object *stored = tie_stored(&seat->tie);
    struct workload_owner *owner = &seat->tie.owner;
    owner->wanted = &blueprint->wanted;
    owner->queue_name = blueprint->wanted.queue_name;
    owner->labels = &blueprint->workload_labels;
    owner->templates = list_templates;
    owner->template_is_own = true;
    if (stored == NULL || !workload_is_reserving(stored) || seat->pod != NULL)
        return;
    struct error error;
    if (!covers_next_pod(stored, blueprint)) {
        owner->out_of_sync = "The JobRunnerGroup no longer matches its Workload";
    } else if (workload_may_run(stored) && blueprint_pod(seat, &error) == NULL) {
        text_replace(&seat->obstacle, error.message);
        owner->out_of_sync = seat->obstacle;
    }
}

/* A pod carries the failures before it for life, and a new leader has yet to reach it. */
static bool is_failing(const struct seat *seat)
{
    const struct runner_pod_object *pod = seat->pod;
    return seat->failures > 0 &&
           (pod == NULL || !pod->running || pod->meta.deleting || seat_failure(seat) != NULL);
}

/* A replacement is not a pod that has failed, and must not start the clock for recovery. */
static bool counts_as_ready(const struct seat *seat, const struct workload_object *stored)
{
    if (seat->tenant.contact == CONTACT_MADE)
        return true;
    return stored != NULL &&
           conditions_true(&stored->status.conditions, CONDITION_PODS_READY) != NULL &&
           seat->obstacle == NULL && !is_failing(seat) &&
           (seat->pod == NULL || seat->pod->meta.deleting || seat->pod->trouble == NULL);
}

bool seat_follow_quota(struct seat *seat)
{
    struct runner_group *group = seat->group;
    const struct runner_pod_object *pod = seat->pod;
    struct tie *tie = &seat->tie;
    bool needed = seat->wanted && group->hold.reason == NULL && group->blueprint.template != NULL &&
                  group->blueprint.wanted.queue_name != NULL;
    if (!needed && tie_stored(tie) == NULL)
        tie_cut(group->all, tie);
    /* For a pod whose Workload is missing, the reply to creating it is the live read. */
    if (!tie_make(group->all, tie, seat->key, needed && (pod == NULL || pod->queued)) && needed) {
        text_replace(&seat->obstacle, "a Workload of this name exists, and is not the group's");
        agenda_wake_at(&group->all->core->agenda, &seat->task,
                       group->all->core->agenda.now + LOOK_INTERVAL);
    }
    if (tie->workload == NULL)
        return false;

    const struct workload_object *stored = tie_stored(tie);
    bool reserving = stored != NULL && workload_is_reserving(stored);
    /* A create that timed out may leave a Workload beside a pod that needs none. */
    bool has_pod = pod != NULL && !pod->stopped && (pod->queued || needed || reserving);
    bool in_doubt = reserving && !runners_reached(group->all, &seat->task, seat->doubt_ends);
    bool creating = in_doubt || (pod == NULL && writer_is_busy(&seat->slot));
    seat->pod_absent &= !in_doubt;
    tie->owner = (struct workload_owner){.task = &seat->task,
                                         .object = stand_in_for_group(seat),
                                         .needed_pods = INT32_MAX,
                                         .pods_ready = counts_as_ready(seat, stored),
                                         .has_pods = has_pod,
                                         .stopped = !has_pod && !creating &&
                                                    (pod != NULL || seat->pod_absent || !reserving),
                                         .idle = !seat_is_busy(seat),
                                         .outlives_workload = true};
    if (needed)
        tell_needs(seat);
    bool unwanted = runner_group_is_decided(group) &&
                    (!needed || (stored != NULL && workload_is_finished(stored)));
    if (unwanted || has_pod)
        tie->owner.hold = has_pod ? "Its runner pod has not stopped yet" : "Its pod is not needed";
    tie->owner.discard = unwanted && tie->owner.stopped;
    workload_wake(tie->workload);
    return pod == NULL && reserving && !in_doubt && !tie->owner.stopped &&
           (unwanted || tie->owner.out_of_sync != NULL || stored->meta.deleting ||
            seat_workload_eviction(stored) != NULL);
}
