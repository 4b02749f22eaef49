/* The spec that a Workload should have, what it demands, and what keeps it out of line. */
#include "life.h"

static const struct priority_class_object *default_class(const struct cache *cache)
{
    const struct priority_class_object *lowest = NULL;
    MAP_FOR_EACH (const struct priority_class_object, class,
                  cache_objects(cache, KIND_PRIORITY_CLASS)) {
        if (class->global_default &&
            (lowest == NULL || class->value < lowest->value ||
             (class->value == lowest->value && strcmp(class->meta.name, lowest->meta.name) < 0)))
            lowest = class;
    }
    return lowest;
}

static const struct priority_class_object *named_class(const struct cache *cache,
                                                       const struct workload_spec *spec)
{
    enum kind_id kind = spec->priority_source == PRIORITY_FROM_WORKLOAD_CLASS
                            ? KIND_WORKLOAD_PRIORITY_CLASS
                            : KIND_PRIORITY_CLASS;
    return (const struct priority_class_object *)cache_get(cache, kind, spec->priority_class);
}

/* A stored priority may have been edited by hand, and stands until the job names another class. */
static bool keeps_priority(const struct workload_spec *stored, const struct workload_spec *wanted,
                           bool reserving)
{
    bool same_source = stored->priority_source == wanted->priority_source;
    if (reserving && (!same_source || stored->priority_source != PRIORITY_FROM_WORKLOAD_CLASS))
        return true;
    if (wanted->priority_source == PRIORITY_UNNAMED)
        return stored->has_priority && stored->priority_source != PRIORITY_FROM_WORKLOAD_CLASS;
    return same_source && text_equal(stored->priority_class, wanted->priority_class);
}

static void follow_job_priority(struct view *view, const struct workload_spec *wanted)
{
    struct workload_spec *spec = &view->spec;
    if (view->workload->stored != NULL && keeps_priority(spec, wanted, view->reserving))
        return;
    bool named = wanted->priority_source != PRIORITY_UNNAMED;
    const struct priority_class_object *class =
        named ? named_class(view->core->cache, wanted) : default_class(view->core->cache);
    if (named && class == NULL) {
        view->missing_class = wanted->priority_source == PRIORITY_FROM_WORKLOAD_CLASS
                                  ? "WorkloadPriorityClass"
                                  : "PriorityClass";
        return;
    }
    spec->has_priority = true;
    spec->priority = class == NULL ? 0 : class->value;
    spec->priority_class = class == NULL ? NULL : class->meta.name;
    spec->priority_source =
        named || class == NULL ? wanted->priority_source : PRIORITY_FROM_POD_CLASS;
}

/* A class newer than the Workload's last write may have changed while no manager ran. */
static void follow_class_value(struct view *view)
{
    struct workload *workload = view->workload;
    const struct priority_class_object *class =
        view->spec.priority_source == PRIORITY_FROM_WORKLOAD_CLASS
            ? named_class(view->core->cache, &view->spec)
            : NULL;
    if (class == NULL || workload->stored == NULL)
        return;
    workload->follows_class =
        class->value != workload->stored->spec.priority &&
        (workload->follows_class || class->meta.resource_version > view->meta->resource_version);
    if (workload->follows_class)
        view->spec.priority = class->value;
}

struct view view_of(struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    const struct workload_owner *owner = workload->owner;
    struct view view = {
        .workload = workload, .core = workload->all->core, .next_change = TIME_NEVER};
    if (stored == NULL) {
        view.meta = owner->object;
    } else {
        view.meta = &stored->meta;
        view.spec = stored->spec;
        view.status = stored->status;
        view.finished = workload_is_finished(stored);
        view.reserving = workload_is_reserving(stored);
    }
    if (view.finished)
        return view;
    const struct workload_spec *wanted = owner == NULL ? NULL : owner->wanted;
    if (owner != NULL && !view.reserving && (wanted != NULL || owner->queue_name != NULL))
        view.spec.queue_name = owner->queue_name;
    if (wanted != NULL && !view.reserving) {
        view.spec.gated_by = wanted->gated_by;
        view.spec.max_execution_seconds = wanted->max_execution_seconds;
        if (stored == NULL || owner->template_is_own) {
            view.spec.pod_sets = wanted->pod_sets;
            view.spec.pod_set_count = wanted->pod_set_count;
        }
    }
    if (wanted != NULL)
        follow_job_priority(&view, wanted);
    follow_class_value(&view);
    return view;
}

bool pod_sets_differ(const struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    const struct workload_owner *owner = workload->owner;
    if (owner == NULL || owner->wanted == NULL || !owner->template_is_own ||
        stored->status.admission != NULL || workload_is_finished(stored))
        return false;
    if (stored->spec.pod_set_count != owner->wanted->pod_set_count)
        return true;
    for (size_t i = 0; i < stored->spec.pod_set_count; i++) {
        if (!pod_set_equal(&stored->spec.pod_sets[i], &owner->wanted->pod_sets[i]))
            return true;
    }
    return false;
}

bool view_spec_differs(const struct view *view)
{
    const struct workload_spec *stored = &view->workload->stored->spec;
    const struct workload_spec *spec = &view->spec;
    return !text_equal(stored->queue_name, spec->queue_name) ||
           !text_equal(stored->gated_by, spec->gated_by) ||
           stored->max_execution_seconds != spec->max_execution_seconds ||
           stored->priority != spec->priority || stored->priority_source != spec->priority_source ||
           !text_equal(stored->priority_class, spec->priority_class) ||
           pod_sets_differ(view->workload);
}

bool view_reached(struct view *view, int64_t time)
{
    if (time > view->core->agenda.now)
        view->next_change = MIN_OF(view->next_change, time);
    return time <= view->core->agenda.now;
}

PRINTF_LIKE(3, 4)
static bool hold(struct view *view, const char *reason, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    view->hold_reason = reason;
    view->hold = arena_text(&view->core->scratch, buffer_text(&text));
    buffer_release(&text);
    return true;
}

bool view_holds_itself(struct view *view)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    const struct workload_object *stored = workload->stored;
    if (view->meta->deleting)
        return hold(view, "Inadmissible", "The Workload is being deleted");
    if (stored != NULL && stored->foreign_owner != NULL && !stored->external)
        return hold(view, "Inadmissible",
                    "The Workload belongs to a %s; this job kind is not supported",
                    stored->foreign_owner);
    if (owner != NULL && owner->object != NULL && owner->object->problems != NULL)
        return hold(view, "Inadmissible", "%s %s: %s", owner->object->type->name,
                    owner->object->name, owner->object->problems->message);
    if (view->meta->problems != NULL)
        return hold(view, "Inadmissible", "%s", view->meta->problems->message);
    if (view->spec.inactive || status_true(view, CONDITION_DEACTIVATION_TARGET) != NULL)
        return hold(view, "Inadmissible", "The workload is deactivated");
    if (owner != NULL && owner->hold != NULL)
        return hold(view, "Pending", "%s", owner->hold);
    if (view->spec.gated_by != NULL)
        return hold(view, "AdmissionGated", "Admission is gated by: %s", view->spec.gated_by);
    if (view->missing_class != NULL && owner != NULL)
        return hold(view, "Inadmissible", "%s %s doesn't exist", view->missing_class,
                    owner->wanted->priority_class);
    if (!view_reached(view, view->status.requeue_at))
        return hold(view, "Pending", "The workload is in backoff until %s",
                    time_format(view->status.requeue_at).text);
    if (checks_find(&view->status, CHECK_RETRY) != NULL ||
        checks_find(&view->status, CHECK_REJECTED) != NULL)
        return hold(view, "Pending", "The workload has failed admission checks");
    if (workload->refusal != NULL && workload->slot.failed_rank <= RANK_CREATE &&
        !view_reached(view, workload->slot.not_before))
        return hold(view, "Inadmissible", "The API server refused a change: %s", workload->refusal);
    return false;
}

static bool held_by_queues(struct view *view)
{
    const struct local_queue *local = view->workload->local_queue;
    const char *name = view->spec.queue_name;
    if (local == NULL)
        return hold(
            view, "Inadmissible",
            "The Workload names no LocalQueue; a Job does so with the label " LABEL_QUEUE_NAME);
    if (local->object == NULL)
        return hold(view, "Inadmissible", "LocalQueue %s doesn't exist", name);
    if (local->object->meta.problems != NULL)
        return hold(view, "Inadmissible", "LocalQueue %s is inactive: %s", name,
                    local->object->meta.problems->message);
    if (local->object->stop != STOP_NONE)
        return hold(view, "Inadmissible", "LocalQueue %s is inactive: it is stopped", name);
    const struct cluster_queue *queue = local->cluster_queue;
    if (queue->state == QUEUE_MISSING)
        return hold(view, "Inadmissible", "ClusterQueue %s doesn't exist", queue->node->name);
    if (queue->state != QUEUE_ACTIVE)
        return hold(view, "Inadmissible", "ClusterQueue %s is inactive: it %s", queue->node->name,
                    queue->cause);
    const struct namespace_object *namespace = (const struct namespace_object *)cache_get(
        view->core->cache, KIND_NAMESPACE, view->meta->namespace);
    if (namespace == NULL)
        return hold(view, "Pending", "Namespace %s has not been seen yet", view->meta->namespace);
    if (!selector_matches(&queue->object->namespaces, &namespace->labels))
        return hold(
            view, "Pending",
            "workload namespace doesn't match ClusterQueue selector (the namespaceSelector of %s)",
            queue->node->name);
    return false;
}

static bool held_by_pod_set(struct view *view, const struct pod_set *pod_set,
                            struct pod_surroundings *surroundings, struct demand_set *set)
{
    const char *class_name = pod_set->shape->runtime_class;
    const struct runtime_class_object *class = (const struct runtime_class_object *)cache_get(
        view->core->cache, KIND_RUNTIME_CLASS, class_name);
    if (class_name != NULL && class == NULL)
        return hold(view, "Inadmissible", "RuntimeClass %s doesn't exist", class_name);
    surroundings->overhead = class == NULL || class->overhead.count == 0 ? NULL : &class->overhead;
    *set =
        (struct demand_set){.name = pod_set->name,
                            .shape = pod_set->shape,
                            .count = MAX_OF(pod_set->count - reclaimable_pods(view, pod_set), 0)};
    set->min_count = pod_set->min_count == 0 || !view->core->settings->partial_admission
                         ? set->count
                         : MIN_OF(pod_set->min_count, set->count);
    struct error error;
    if (!pod_request(&view->core->scratch, pod_set->shape, surroundings, view->core->settings,
                     &set->request, &error))
        return hold(view, "Pending", "pod set %s is not valid: %s", pod_set->name, error.message);
    return false;
}

int32_t reclaimable_pods(const struct view *view, const struct pod_set *pod_set)
{
    const struct workload_owner *owner = view->workload->owner;
    if (!view->core->settings->reclaimable_pods)
        return 0;
    int32_t stored = workload_status_reclaimable(&view->status, pod_set->name);
    if (owner == NULL || owner->needed_pods < 0)
        return stored;
    int32_t done = owner->done_pods != NULL
                       ? MIN_OF(owner->done_pods[pod_set - view->spec.pod_sets], pod_set->count)
                       : MAX_OF(pod_set->count - owner->needed_pods, 0);
    /* Quota that was given back may be someone else's by now. */
    return view->reserving ? MAX_OF(done, stored) : done;
}

void view_judge_pending(struct view *view)
{
    if (view->finished || view->reserving || view_holds_itself(view))
        return;
    view->hold = slots_hold(view, &view->hold_reason);
    if (view->hold != NULL || held_by_queues(view))
        return;
    struct pod_surroundings surroundings = {0};
    limit_ranges_collect(&view->workload->all->limit_ranges, view->meta->namespace,
                         &surroundings.limit_rules);
    struct demand *demand = &view->demand;
    demand->priority = view->spec.priority;
    demand->sets = ARENA_NEW(&view->core->scratch, struct demand_set, view->spec.pod_set_count);
    while (demand->set_count < view->spec.pod_set_count &&
           !held_by_pod_set(view, &view->spec.pod_sets[demand->set_count], &surroundings,
                            &demand->sets[demand->set_count]))
        demand->set_count++;
    vector_release(&surroundings.limit_rules);
}
