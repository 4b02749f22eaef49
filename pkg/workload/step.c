/* The one request that a Workload needs next, and its body. */
#include "life.h"

#include <inttypes.h>

#include "sluice/api/queued_pod.h"

enum step_type {
    STEP_NONE,
    STEP_CREATE,
    STEP_UPDATE,
    STEP_STATUS,
    STEP_DEACTIVATE,
    STEP_DROP_FINALIZER,
    STEP_DELETE,
    STEP_DELETE_JOB
};

struct step {
    enum step_type type;
    enum rank rank;
};

static const struct step no_step = {STEP_NONE, RANK_NONE};

static bool has_template(const struct workload_owner *owner)
{
    return owner != NULL && owner->templates != NULL;
}

static bool names_owner(const struct workload *workload)
{
    const struct json *references = workload->owner->references;
    return references == NULL ? workload->stored->job_name != NULL
                              : workload_has_references(workload->stored, references);
}

static bool lacks_owner(const struct view *view)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    return owner != NULL && owner->object != NULL && owner->finish_reason == NULL &&
           !view->meta->deleting &&
           (!names_owner(workload) || !object_has_finalizer(view->meta, FINALIZER_IN_USE));
}

static struct step step_when_finished(struct view *view)
{
    const struct workload_owner *owner = view->workload->owner;
    /* Someone else finished it, and its job must still be restored from it. */
    if (owner != NULL && owner->object != NULL && owner->finish_reason == NULL && !owner->stopped)
        return no_step;
    if (object_has_finalizer(view->meta, FINALIZER_IN_USE))
        return (struct step){STEP_DROP_FINALIZER, view->meta->deleting ? RANK_CREATE : RANK_STATUS};
    int64_t expiry = time_add(status_true(view, CONDITION_FINISHED)->changed_at,
                              view->core->settings->keep_finished);
    bool unwanted = (owner != NULL && owner->discard) || view_reached(view, expiry);
    return unwanted && !view->meta->deleting ? (struct step){STEP_DELETE, RANK_STATUS} : no_step;
}

/* Only what Sluice itself deactivated expires. */
static bool deactivation_expired(struct view *view)
{
    const struct condition *evicted = status_true(view, CONDITION_EVICTED);
    return view->spec.inactive && !view->reserving && evicted != NULL &&
           text_has_prefix(evicted->reason, "DeactivatedDueTo") &&
           view->workload->stored->foreign_owner == NULL &&
           view_reached(view,
                        time_add(evicted->changed_at, view->core->settings->keep_deactivated));
}

/* A job that is ending gets no new Workload to keep its slots until its pods have stopped. */
static bool is_adopted_again(const struct workload_owner *owner)
{
    return owner->adopted && !owner->ending && owner->finish_reason == NULL;
}

static struct step next_step(struct view *view)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    const struct object *meta = view->meta;
    enum rank spec_rank = workload->holding != NULL || workload->claim != NULL ||
                                  (workload->entrant != NULL && workload->entrant->granted)
                              ? RANK_ADMIT
                              : RANK_CREATE;
    if (workload->stored == NULL)
        return !has_template(owner) ? no_step : (struct step){STEP_CREATE, spec_rank};
    if (meta->deleting && meta->finalizer_count == 0)
        return no_step;
    if (view->finished)
        return step_when_finished(view);
    /* Under someone else's finalizer it would linger, and stay charged, so it is evicted first. */
    if (meta->deleting && object_has_finalizer(meta, FINALIZER_IN_USE) &&
        (owner == NULL || (is_adopted_again(owner) && !view->reserving) ||
         (owner->stopped && (!view->reserving || meta->finalizer_count == 1))))
        return (struct step){STEP_DROP_FINALIZER, RANK_FREE};

    struct step status = workload_status_equal(&workload->stored->status, &view->status)
                             ? no_step
                             : (struct step){STEP_STATUS, view->status_rank};
    if (status.rank == RANK_FREE && (view->reserving || workload->entrant != NULL))
        return status;
    if (owner != NULL && owner->discard && !meta->deleting)
        return (struct step){STEP_DELETE, RANK_CREATE};
    if (!view->spec.inactive && conditions_true(&workload->stored->status.conditions,
                                                CONDITION_DEACTIVATION_TARGET) != NULL)
        return (struct step){STEP_DEACTIVATE, RANK_FREE};
    if (lacks_owner(view) ||
        (!meta->deleting && (view_spec_differs(view) || slots_annotations_differ(view))))
        return pod_sets_differ(workload) && !has_template(owner)
                   ? no_step
                   : (struct step){STEP_UPDATE, spec_rank};
    if (status.type == STEP_NONE && !meta->deleting && deactivation_expired(view) &&
        (owner == NULL || (owner->object != NULL && owner->finish_reason == NULL)))
        return (struct step){owner == NULL || owner->references != NULL || owner->outlives_workload
                                 ? STEP_DELETE
                                 : STEP_DELETE_JOB,
                             RANK_STATUS};
    return status;
}

enum rank step_rank(struct view *view)
{
    return next_step(view).rank;
}

static void put_owner(const struct view *view, struct json *metadata)
{
    const struct workload *workload = view->workload;
    const struct object *job = workload->owner->object;
    struct json *owners = json_open_array(metadata, "ownerReferences");
    JSON_FOR_EACH (other, workload->stored == NULL ? NULL : workload->stored->other_owners) {
        bool replaced = workload->owner->references != NULL &&
                        text_equal(json_text(json_get(other, "kind")), "Pod");
        if (!replaced && !text_equal(json_text(json_get(other, "uid")), job->uid))
            json_put(owners, NULL, other);
    }
    JSON_FOR_EACH (reference, workload->owner->references)
        json_put(owners, NULL, reference);
    if (workload->owner->references != NULL)
        return;
    struct json *reference = json_open_object(owners, NULL);
    json_put_text(reference, "apiVersion", job->type->api_version);
    json_put_text(reference, "kind", job->type->name);
    json_put_text(reference, "name", job->name);
    json_put_text(reference, "uid", job->uid);
    json_put_bool(reference, "controller", true);
    json_put_bool(reference, "blockOwnerDeletion", true);
    json_put_text(json_open_object(metadata, "labels"), LABEL_JOB_UID, job->uid);
}

/* The fields that follow a job, but for the pod sets. */
static struct json *encode_spec(struct arena *arena, const struct workload_spec *spec)
{
    struct json *object = json_new(arena, JSON_OBJECT);
    struct json *annotations =
        json_open_object(json_open_object(object, "metadata"), "annotations");
    if (spec->gated_by != NULL)
        json_put_text(annotations, ANNOTATION_GATED_BY, spec->gated_by);
    struct json *json = json_open_object(object, "spec");
    if (spec->queue_name != NULL)
        json_put_text(json, "queueName", spec->queue_name);
    if (spec->has_priority)
        json_put_int(json, "priority", spec->priority);
    if (spec->max_execution_seconds > 0)
        json_put_int(json, "maximumExecutionTimeSeconds", spec->max_execution_seconds);
    if (spec->priority_class != NULL) {
        bool ours = spec->priority_source == PRIORITY_FROM_WORKLOAD_CLASS;
        struct json *class = json_open_object(json, "priorityClassRef");
        json_put_text(class, "group", ours ? KUEUE_GROUP : "scheduling.k8s.io");
        json_put_text(class, "kind", ours ? "WorkloadPriorityClass" : "PriorityClass");
        json_put_text(class, "name", spec->priority_class);
    }
    return object;
}

static void put_pod_sets(const struct view *view, struct json *body)
{
    const struct workload_owner *owner = view->workload->owner;
    struct json *list = json_open_array(json_open_object(body, "spec"), "podSets");
    const struct json *template = json_first(owner->templates(owner, &view->core->scratch));
    for (size_t i = 0; template != NULL && i < view->spec.pod_set_count;
         i++, template = template->next) {
        const struct pod_set *pod_set = &view->spec.pod_sets[i];
        struct json *item = json_open_object(list, NULL);
        json_put_text(item, "name", pod_set->name);
        json_put_int(item, "count", pod_set->count);
        if (pod_set->min_count > 0)
            json_put_int(item, "minCount", pod_set->min_count);
        json_put(item, "template", job_workload_template(&view->core->scratch, template));
    }
}

static void write_new(const struct view *view, struct write *write)
{
    const struct workload *workload = view->workload;
    struct json *body = write_create(write, KIND_WORKLOAD, view->meta->namespace,
                                     workload->key + strlen(view->meta->namespace) + 1);
    json_merge(body, encode_spec(body->arena, &view->spec));
    struct json *metadata = json_open_object(body, "metadata");
    labels_encode(workload->owner->labels, json_open_object(metadata, "labels"));
    if (workload->owner->annotations != NULL)
        labels_encode(workload->owner->annotations, json_open_object(metadata, "annotations"));
    put_owner(view, metadata);
    json_put_text(json_open_array(metadata, "finalizers"), NULL, FINALIZER_IN_USE);
    json_put_text(json_open_object(metadata, "annotations"), ANNOTATION_SEQUENCE,
                  arena_format(body->arena, "%" PRIu64, view->meta->first_version));
    slots_put_annotations(view, metadata);
    put_pod_sets(view, body);
}

static void write_update(const struct view *view, struct write *write)
{
    const struct workload_object *stored = view->workload->stored;
    struct json *body = lacks_owner(view) ? write_finalizer(write, view->meta, true)
                                          : write_patch(write, view->meta);
    const struct json *changes = json_diff(body->arena, encode_spec(body->arena, &stored->spec),
                                           encode_spec(body->arena, &view->spec));
    struct json *metadata = json_open_object(body, "metadata");
    if (json_at(changes, "metadata.annotations") != NULL)
        json_put(metadata, "annotations", json_at(changes, "metadata.annotations"));
    slots_put_annotations(view, metadata);
    if (json_get(changes, "spec") != NULL)
        json_put(body, "spec", json_get(changes, "spec"));
    if (lacks_owner(view) && !names_owner(view->workload))
        put_owner(view, metadata);
    if (pod_sets_differ(view->workload))
        put_pod_sets(view, body);
}

/* What a waiting Workload would be charged, for those who read its status. */
static void put_requests(const struct demand *demand, struct json *status)
{
    for (size_t i = 0; i < demand->set_count; i++) {
        const struct demand_set *set = &demand->sets[i];
        struct json *item = json_open_object(json_open_array(status, "resourceRequests"), NULL);
        json_put_text(item, "name", set->name);
        for (size_t r = 0; r < set->request.count; r++) {
            const struct resource_amount *request = &set->request.items[r];
            json_put_text(
                json_open_object(item, "resources"), request->name,
                quantity_format(quantity_times(request->amount, set->count), request->name).text);
        }
    }
}

static void write_next_status(const struct view *view, struct write *write)
{
    struct holding *holding = view->workload->holding;
    const struct json *changes =
        workload_status_diff(&view->core->scratch, &view->workload->stored->status, &view->status);
    struct json *status = write_status(
        write, view->meta, changes != NULL ? changes : json_new(&view->core->scratch, JSON_OBJECT));
    if (holding == NULL)
        put_requests(&view->demand, status);
    else if (holding->assumed != NULL)
        holding->sent = true;
    slots_note_sent(view);
}

void step_write(struct view *view, struct write *write)
{
    switch (next_step(view).type) {
    case STEP_NONE:
        break;
    case STEP_CREATE:
        write_new(view, write);
        break;
    case STEP_UPDATE:
        write_update(view, write);
        break;
    case STEP_STATUS:
        write_next_status(view, write);
        break;
    case STEP_DEACTIVATE:
        json_put_bool(json_open_object(write_patch(write, view->meta), "spec"), "active", false);
        break;
    case STEP_DROP_FINALIZER:
        write_finalizer(write, view->meta, false);
        break;
    case STEP_DELETE:
        write_delete(write, view->meta);
        break;
    case STEP_DELETE_JOB:
        write_delete(write, view->workload->owner->object);
        break;
    }
}
