/* What a gang tells its Workload: how far its pods are, and whether they still match it. */
#include "record.h"

static void tell_done_pods(struct gang *gang)
{
    const struct census *census = &gang->census;
    const struct workload_spec *spec = gang->owner.template_is_own ? &gang->wanted
                                       : gang_stored(gang) != NULL ? &gang_stored(gang)->spec
                                                                   : NULL;
    /* With nothing left to do it is about to finish, which frees all in one write. */
    if (spec == NULL || census->done == 0 || gang->owner.finish_reason != NULL)
        return;
    size_t stored_count = gang_stored(gang) == NULL ? 0 : gang_stored(gang)->spec.pod_set_count;
    int32_t *done = ARENA_NEW(&gang->arena, int32_t, MAX_OF(spec->pod_set_count, stored_count));
    for (size_t set = 0; set < spec->pod_set_count; set++) {
        for (size_t i = 0; i < census->role_count; i++) {
            if (strcmp(census->roles[i].name, spec->pod_sets[set].name) == 0)
                done[set] = census->roles[i].done;
        }
    }
    gang->owner.done_pods = done;
}

void progress_tell(struct gang *gang)
{
    const struct census *census = &gang->census;
    struct workload_owner *owner = &gang->owner;
    int64_t seats = 0, ready = 0;
    for (size_t i = 0; i < census->role_count; i++) {
        seats += census->roles[i].seats;
        ready += census->roles[i].ready + census->roles[i].done;
    }
    owner->needed_pods = INT32_MAX;
    /* A StatefulSet may have been scaled down since. */
    owner->pods_ready = ready > 0 && ready >= MIN_OF(seats, census->size);
    owner->has_pods = owner->running = census->live > 0;
    owner->lacks_pods = census->missing > 0;
    /* Nothing replaces a pod that stands alone, unless its controller makes a new job of it. */
    owner->single_use = !census->grouped && census->live > 0;
    tell_done_pods(gang);
}

static void finish(struct gang *gang, const char *reason, const char *message)
{
    gang->owner.finish_reason = reason;
    gang->owner.finish_message = arena_text(&gang->arena, message);
}

static void tell_end_of_pod(struct gang *gang)
{
    const struct queued_pod *pod = gang->census.first->pod;
    if (pod->outcome != JOB_UNFINISHED) {
        finish(gang, pod->outcome == JOB_SUCCEEDED ? "Succeeded" : "Failed",
               pod->outcome_message != NULL ? pod->outcome_message : "The Pod has finished");
        gang->owner.ran_to_end = true;
    } else if (pod->meta.deleting) {
        finish(gang, "OwnerNotFound", "The Pod was deleted");
    }
}

static void tell_end_of_group(struct gang *gang)
{
    const struct census *census = &gang->census;
    bool spent = census->unretriable && census->waiting + census->live == 0;
    if (!census->first->pod->serving &&
        (spent || (census->size > 0 && census->done >= census->size)))
        finish(gang, "Succeeded",
               arena_format(&gang->arena, "Pods succeeded: %d/%d.", census->done, census->size));
    else if (!census->kept)
        finish(gang, "OwnerNotFound", "The pods were deleted");
}

void progress_tell_end(struct gang *gang, const struct pod_parent *parent)
{
    const struct census *census = &gang->census;
    if (gang_has_parent(gang)) {
        /* It keeps its quota while its pods are being replaced, and a surge has pods past the end.
         */
        bool wanted =
            parent != NULL && !parent->meta.deleting && gang->parent_name.index < parent->groups;
        if (!wanted && census->waiting + census->live == 0)
            finish(gang, "OwnerNotFound", "Its owner was scaled down or deleted");
    } else if (census->first == NULL) {
        if (gang_unseen_owner(gang) == NULL)
            finish(gang, "OwnerNotFound", "Its pods were deleted");
    } else if (census->doom != NULL) {
        finish(gang, census->doom->outcome_reason,
               census->doom->outcome_message != NULL ? census->doom->outcome_message : "");
    } else if (census->grouped) {
        tell_end_of_group(gang);
    } else {
        tell_end_of_pod(gang);
    }
}

static bool has_new_terms(const struct gang *gang, const struct workload_spec *stored)
{
    const struct workload_spec *wanted = gang->owner.wanted;
    return wanted != NULL &&
           (wanted->gated_by != NULL || !text_equal(stored->queue_name, wanted->queue_name) ||
            wanted->max_execution_seconds != stored->max_execution_seconds ||
            (wanted->priority_source == PRIORITY_FROM_WORKLOAD_CLASS) !=
                (stored->priority_source == PRIORITY_FROM_WORKLOAD_CLASS));
}

static bool has_grown(const struct gang *gang)
{
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        if (record->standing == STANDING_RUNS && record->role != NULL &&
            !placing_is_covered(record))
            return true;
    }
    return false;
}

void progress_tell_mismatch(struct gang *gang, const struct pod_parent *parent)
{
    const struct census *census = &gang->census;
    const struct workload_object *stored = gang_stored(gang);
    const char **why = &gang->owner.out_of_sync;
    if (stored == NULL || !workload_is_reserving(stored) || census->first == NULL)
        return;
    int64_t seats = 0;
    for (size_t i = 0; i < census->role_count; i++)
        seats += census->roles[i].seats;
    /* Kueue charges a parent's pods by their template, whatever was injected into them. */
    if (!gang_has_parent(gang) && has_grown(gang))
        *why = "A pod requests more than was admitted";
    else if (census->under_way)
        return;
    else if (census->missing > 0 && !gang_has_parent(gang))
        *why = "The group lost a pod before it started";
    else if (has_new_terms(gang, &stored->spec) || census->first->pod->meta.problems != NULL ||
             (seats != census->size && (parent != NULL || gang->owner.wanted != NULL)))
        *why = "The pods no longer match their Workload";
}
