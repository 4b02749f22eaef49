/* Decoding a Workload's spec and owners, and the pod templates of Workloads and jobs. */
#include "sluice/api/decode.h"

#include <ctype.h>
#include <nettle/sha1.h>

#include "sluice/api/queued_pod.h"

#define NO_TOPOLOGY "topology-aware scheduling is not supported"

static const struct {
    const char *annotation, *field;
} topology_requests[] = {
    {KUEUE_GROUP "/podset-required-topology", "required"},
    {KUEUE_GROUP "/podset-preferred-topology", "preferred"},
    {KUEUE_GROUP "/podset-unconstrained-topology", "unconstrained"},
    {KUEUE_GROUP "/podset-slice-required-topology", "podSetSliceRequiredTopology"},
    {KUEUE_GROUP "/podset-slice-required-topology-constraints",
     "podsetSliceRequiredTopologyConstraints"},
    {KUEUE_GROUP "/podset-slice-size", "podSetSliceSize"},
    {KUEUE_GROUP "/podset-group-name", "podSetGroupName"},
};

/* A value that means "off" asks for nothing. */
static const struct {
    const char *annotation, *off, *feature;
} unsupported_annotations[] = {
    {ANNOTATION_ELASTIC, "false", "elastic jobs are"},
    {KUEUE_GROUP "/priority-boost", "0", "priority boosts are"},
    {KUEUE_GROUP "/workload-allowed-resource-flavors", "", "concurrent admission is"},
};

/* Whether the Job controller or an admission puts this label or annotation on a template. */
static bool is_added(const char *key)
{
    static const char *const keys[] = {
        "job-name",           "controller-uid",    "batch.kubernetes.io/job-name",
        LABEL_CONTROLLER_UID, LABEL_POD_SET,       LABEL_LOCAL_QUEUE,
        LABEL_CLUSTER_QUEUE,  ANNOTATION_WORKLOAD, LABEL_OWNER_UID};
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        if (strcmp(key, keys[i]) == 0)
            return true;
    }
    return false;
}

void decode_pod_template_in(struct arena *arena, struct decoder *decoder, struct object *object,
                            const struct json *template, const char *path, struct pod_set *pod_set)
{
    pod_set->shape = pod_shape_decode(&decoder->shapes, json_get(template, "spec"));
    if (pod_set->shape->problem != NULL)
        (pod_set->shape->problem_is_unsupported ? problem_unsupported : problem_invalid)(
            object, "%s.spec.%s", path, pod_set->shape->problem);
    const struct json *affinity = json_at(template, "spec.affinity");
    pod_set->has_pod_affinity =
        json_get(affinity, "podAffinity") != NULL || json_get(affinity, "podAntiAffinity") != NULL;
    pod_set->grace_seconds =
        decode_int32(json_at(template, "spec.terminationGracePeriodSeconds"), 30);
    pod_set->labels = labels_decode_except(arena, json_at(template, "metadata.labels"), is_added);
    pod_set->annotations =
        labels_decode_except(arena, json_at(template, "metadata.annotations"), is_added);
    for (size_t i = 0; i < ARRAY_LENGTH(topology_requests); i++) {
        const char *value = labels_get(&pod_set->annotations, topology_requests[i].annotation);
        if (value != NULL && !text_equal(value, "false"))
            problem_unsupported(object, "%s.metadata.annotations[%s]: " NO_TOPOLOGY, path,
                                topology_requests[i].annotation);
    }
}

void decode_pod_template(struct decoder *decoder, struct object *object,
                         const struct json *template, const char *path, struct pod_set *pod_set)
{
    decode_pod_template_in(&object->arena, decoder, object, template, path, pod_set);
}

void decode_workload_annotations(struct object *object, const struct json *json,
                                 struct workload_spec *spec)
{
    const struct json *annotations = json_at(json, "metadata.annotations");
    const char *gated_by = json_text(json_get(annotations, ANNOTATION_GATED_BY));
    spec->gated_by = text_is_empty(gated_by) ? NULL : arena_text(&object->arena, gated_by);
    for (size_t i = 0; i < ARRAY_LENGTH(unsupported_annotations); i++) {
        const char *value = json_text(json_get(annotations, unsupported_annotations[i].annotation));
        if (!text_is_empty(value) && !text_equal(value, unsupported_annotations[i].off))
            problem_unsupported(object, "metadata.annotations[%s]: %s not supported",
                                unsupported_annotations[i].annotation,
                                unsupported_annotations[i].feature);
    }
}

static void decode_pod_set(struct arena *scratch, struct decoder *decoder, struct object *object,
                           const struct json *json, size_t index, struct pod_set *pod_set)
{
    const char *name = json_text(json_get(json, "name"));
    pod_set->name = text_is_empty(name) ? DEFAULT_POD_SET : name;
    pod_set->count = decode_int32(json_get(json, "count"), 1);
    pod_set->min_count = decode_int32(json_get(json, "minCount"), 0);
    if (pod_set->count < 0 || pod_set->min_count < 0 || pod_set->min_count > pod_set->count)
        problem_invalid(
            object, "spec.podSets[%zu]: minCount must be from 1 to count, and count not negative",
            index);

    const char *path =
        arena_join(scratch, "spec.podSets[", text_of_int((int64_t)index).text, "].template");
    if (!json_is(json_at(json, "template.spec.containers"), JSON_ARRAY))
        problem_invalid(object, "%s.spec.containers: must be a list", path);
    decode_pod_template_in(scratch, decoder, object, json_get(json, "template"), path, pod_set);
    const struct json *topology = json_get(json, "topologyRequest");
    for (size_t i = 0; topology != NULL && i < ARRAY_LENGTH(topology_requests); i++) {
        const struct json *request = json_get(topology, topology_requests[i].field);
        if (request != NULL && json_bool(request, true))
            problem_unsupported(object, "spec.podSets[%zu].topologyRequest.%s: " NO_TOPOLOGY, index,
                                topology_requests[i].field);
    }
}

static const char *share_name(struct decoder *decoder, const struct json *json, const char *path)
{
    const char *text = json_text(json_at(json, path));
    return text_is_empty(text) ? NULL : pool_share_text(&decoder->shared, text);
}

static void decode_spec(struct decoder *decoder, struct workload_object *workload,
                        const struct json *json)
{
    struct object *object = &workload->meta;
    struct workload_spec *spec = &workload->spec;
    spec->queue_name = share_name(decoder, json, "queueName");
    spec->priority_class = share_name(decoder, json, "priorityClassRef.name");
    if (spec->priority_class != NULL)
        spec->priority_source =
            text_equal(json_text(json_at(json, "priorityClassRef.group")), KUEUE_GROUP)
                ? PRIORITY_FROM_WORKLOAD_CLASS
                : PRIORITY_FROM_POD_CLASS;
    spec->has_priority = json_get(json, "priority") != NULL;
    spec->priority = decode_int32(json_get(json, "priority"), 0);
    spec->inactive = !json_bool(json_get(json, "active"), true);
    spec->max_execution_seconds = decode_int32(json_get(json, "maximumExecutionTimeSeconds"), 0);
    if (json_count(json_get(json, "preemptionGates")) > 0)
        problem_unsupported(object, "spec.preemptionGates: preemption gates are not supported");

    const struct json *list = json_get(json, "podSets");
    struct arena scratch = {0};
    struct pod_set *pod_sets = ARENA_NEW(&scratch, struct pod_set, json_count(list));
    spec->pod_sets = pod_sets;
    JSON_FOR_EACH (item, list) {
        decode_pod_set(&scratch, decoder, object, item, spec->pod_set_count,
                       &pod_sets[spec->pod_set_count]);
        spec->pod_set_count++;
    }
    pod_sets_share(&decoder->shared, spec);
    arena_release(&scratch);
    if (spec->pod_set_count == 0)
        problem_invalid(object, "spec.podSets: needs at least one pod set");
}

/* Kueue gives the Workloads of these kinds owner references that are not controllers. */
static bool shares_workloads(const char *kind)
{
    return text_equal(kind, "Pod") || text_equal(kind, "StatefulSet") ||
           text_equal(kind, "LeaderWorkerSet");
}

static bool is_external(const struct settings *settings, const struct json *owner)
{
    const char *group = json_text(json_get(owner, "apiVersion"));
    const char *kind = json_text(json_get(owner, "kind"));
    const char *slash = group == NULL || kind == NULL ? NULL : strchr(group, '/');
    if (slash == NULL)
        return false;
    char *name = text_format("%s.%s.%.*s", kind, slash + 1, (int)(slash - group), group);
    bool listed = false;
    for (size_t i = 0; i < settings->external_kind_count; i++)
        listed |= strcmp(settings->external_kinds[i], name) == 0;
    free(name);
    return listed;
}

static void decode_owners(struct decoder *decoder, struct workload_object *workload,
                          const struct json *json)
{
    struct object *object = &workload->meta;
    const struct json *owners = json_at(json, "metadata.ownerReferences");
    const struct json *controller = decode_controller(json);
    workload->owner_kind = KIND_COUNT;
    if (controller != NULL) {
        workload->owner_uid = decode_text(object, controller, "uid");
        workload->owner_kind =
            kind_of_job(decoder->settings, json_text(json_get(controller, "apiVersion")),
                        json_text(json_get(controller, "kind")));
        if (workload->owner_kind != KIND_COUNT)
            workload->job_name = decode_text(object, controller, "name");
        else
            workload->foreign_owner = decode_text(object, controller, "kind");
        workload->external =
            workload->foreign_owner != NULL && is_external(decoder->settings, controller);
        return;
    }
    JSON_FOR_EACH (owner, owners) {
        if (!shares_workloads(json_text(json_get(owner, "kind"))))
            continue;
        if (kind_followed(decoder->settings, KIND_QUEUED_POD) != NULL)
            workload->owner_kind = KIND_QUEUED_POD;
        else
            workload->foreign_owner = decode_text(object, owner, "kind");
    }
    workload->other_owners = json_copy(&object->arena, owners);
    workload->of_pod_group = text_equal(decode_annotation(json, ANNOTATION_IS_GROUP), "true");
    int64_t index;
    if (text_to_int64(decode_annotation(json, ANNOTATION_GROUP_INDEX), &index) && index > 0)
        workload->group_index = (int32_t)MIN_OF(index, INT32_MAX);
    if (workload->of_pod_group && decoder->settings->pods) {
        /* One that has no owner and is not of our making was prebuilt, and stands alone so far. */
        if (decode_annotation(json, ANNOTATION_SEQUENCE) != NULL)
            workload->owner_kind = KIND_QUEUED_POD;
        return;
    }
    /* Deleting a job with orphaning strips the reference, and leaves only the label. */
    if (owners == NULL && decoder->settings->batch_jobs)
        workload->owner_uid = arena_text(&object->arena, decode_label(json, LABEL_JOB_UID));
    if (workload->owner_uid != NULL)
        workload->owner_kind = KIND_JOB;
}

void release_workload(struct object *object)
{
    const struct workload_object *workload = (struct workload_object *)object;
    pool_unshare(workload->spec.queue_name);
    pool_unshare(workload->spec.priority_class);
    pod_sets_unshare(&workload->spec);
    conditions_unshare(&workload->status.conditions);
}

void decode_workload(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct workload_object *workload = (struct workload_object *)object;
    decode_spec(decoder, workload, json_get(json, "spec"));
    decode_workload_annotations(object, json, &workload->spec);
    decode_owners(decoder, workload, json);
    decode_workload_status(decoder, workload, json_get(json, "status"));
    workload->groups = arena_text(&object->arena, decode_annotation(json, ANNOTATION_GROUPS));
    workload->release_by =
        arena_text(&object->arena, decode_annotation(json, ANNOTATION_RELEASE_SLOTS));
    workload->gated = decode_annotation(json, ANNOTATION_GATED) != NULL;
    int64_t sequence;
    if (text_to_int64(decode_annotation(json, ANNOTATION_SEQUENCE), &sequence) && sequence > 0)
        workload->sequence = (uint64_t)sequence;
}

bool workload_is_finished(const struct workload_object *workload)
{
    return conditions_true(&workload->status.conditions, CONDITION_FINISHED) != NULL;
}

bool workload_is_reserving(const struct workload_object *workload)
{
    return workload->status.admission != NULL && !workload_is_finished(workload);
}

bool workload_has_slots(const struct workload_object *workload)
{
    return conditions_true(&workload->status.conditions, CONDITION_SLOTS) != NULL &&
           !workload_is_finished(workload);
}

bool workload_is_holding(const struct workload_object *workload)
{
    return workload_is_reserving(workload) || workload_has_slots(workload);
}

const struct condition *workload_cancellation(const struct workload_object *workload)
{
    return conditions_true(&workload->status.conditions, CONDITION_CANCELLED);
}

bool workload_may_run(const struct workload_object *workload)
{
    const struct conditions *conditions = &workload->status.conditions;
    bool granted = workload_is_reserving(workload)
                       ? conditions_true(conditions, CONDITION_ADMITTED) != NULL
                       : workload->spec.queue_name == NULL && workload_has_slots(workload);
    return granted && !workload->meta.deleting && workload_cancellation(workload) == NULL &&
           conditions_true(conditions, CONDITION_EVICTED) == NULL;
}

const char *workload_name_for(struct arena *arena, const struct kind *kind, const char *name,
                              const char *uid)
{
    const char *slash = strchr(kind->api_version, '/');
    int group = slash == NULL ? 0 : (int)(slash - kind->api_version);
    const char *identity =
        arena_format(arena, "%s\n%.*s\n%s\n%s", kind->name, group, kind->api_version, name, uid);
    struct sha1_ctx hash;
    uint8_t digest[3];
    sha1_init(&hash);
    sha1_update(&hash, strlen(identity), (const uint8_t *)identity);
    sha1_digest(&hash, sizeof(digest), digest);
    char *prefix = arena_format(arena, "%s-%s", kind->name, name);
    for (size_t i = 0; kind->name[i] != '\0'; i++)
        prefix[i] = (char)tolower((unsigned char)prefix[i]);
    return arena_format(arena, "%.247s-%02x%02x%x", prefix, digest[0], digest[1], digest[2] >> 4U);
}

bool pod_set_equal(const struct pod_set *a, const struct pod_set *b)
{
    if (a == b)
        return true;
    return a->count == b->count && a->min_count == b->min_count && strcmp(a->name, b->name) == 0 &&
           pod_shape_equal(a->shape, b->shape) && labels_equal(&a->labels, &b->labels) &&
           labels_equal(&a->annotations, &b->annotations);
}
