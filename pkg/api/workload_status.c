/* A Workload's status, from JSON and back as a patch. */
#include "sluice/api/decode.h"

static const char *const verdict_names[] = {
    [CHECK_PENDING] = "Pending",
    [CHECK_READY] = "Ready",
    [CHECK_RETRY] = "Retry",
    [CHECK_REJECTED] = "Rejected",
};

static const char *text_or_empty(struct object *object, const struct json *json, const char *path)
{
    const char *text = decode_text(object, json, path);
    return text == NULL ? "" : text;
}

static void decode_assignment(struct workload_object *workload, const struct json *json,
                              size_t index, struct pod_set_assignment *assignment)
{
    struct object *object = &workload->meta;
    const char *name = decode_text(object, json, "name");
    assignment->name = name == NULL ? DEFAULT_POD_SET : name;
    int32_t whole = index < workload->spec.pod_set_count ? workload->spec.pod_sets[index].count : 0;
    assignment->count = decode_int32(json_get(json, "count"), whole);
    const struct json *flavors = json_get(json, "flavors");
    if (!json_is(flavors, JSON_OBJECT))
        return;
    assignment->resources =
        ARENA_NEW(&object->arena, struct assigned_resource, json_count(flavors));
    JSON_FOR_EACH (flavor, flavors) {
        if (flavor->type != JSON_STRING)
            continue;
        struct assigned_resource *resource = &assignment->resources[assignment->resource_count++];
        resource->resource = arena_text(&object->arena, flavor->key);
        resource->flavor = arena_text(&object->arena, flavor->text);
        const struct json *usage = json_get(json_get(json, "resourceUsage"), flavor->key);
        struct error error;
        if (usage != NULL && !quantity_decode(usage, &resource->amount, &error))
            problem_invalid(object, "status.admission.podSetAssignments[%zu].resourceUsage: %s: %s",
                            index, flavor->key, error.message);
        resource->amount = MAX_OF(resource->amount, 0);
    }
}

static const struct admission *decode_admission(struct workload_object *workload,
                                                const struct json *json)
{
    if (json == NULL)
        return NULL;
    struct arena *arena = &workload->meta.arena;
    struct admission *admission = ARENA_NEW(arena, struct admission, 1);
    admission->cluster_queue = text_or_empty(&workload->meta, json, "clusterQueue");
    const struct json *list = json_get(json, "podSetAssignments");
    admission->pod_sets = ARENA_NEW(arena, struct pod_set_assignment, json_count(list));
    JSON_FOR_EACH (item, list) {
        decode_assignment(workload, item, admission->pod_set_count,
                          &admission->pod_sets[admission->pod_set_count]);
        admission->pod_set_count++;
    }
    return admission;
}

static struct check_state decode_check_state(struct object *object, const struct json *json)
{
    struct check_state check = {
        .name = text_or_empty(object, json, "name"),
        .message = text_or_empty(object, json, "message"),
        .requeue_after_seconds = decode_int32(json_get(json, "requeueAfterSeconds"), -1),
        .retry_count = decode_int32(json_get(json, "retryCount"), -1),
        .pod_set_updates = json_copy(&object->arena, json_get(json, "podSetUpdates")),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(verdict_names); i++) {
        if (text_equal(json_text(json_get(json, "state")), verdict_names[i]))
            check.verdict = (enum check_verdict)i;
    }
    (void)time_parse(json_text(json_get(json, "lastTransitionTime")), &check.changed_at);
    return check;
}

void decode_workload_status(struct decoder *decoder, struct workload_object *workload,
                            const struct json *json)
{
    if (json == NULL)
        return;
    struct object *object = &workload->meta;
    struct arena *arena = &object->arena;
    struct workload_status *status = &workload->status;
    status->conditions = conditions_share(&decoder->shared, arena, json_get(json, "conditions"));
    status->admission = decode_admission(workload, json_get(json, "admission"));
    status->requeue_count = decode_int32(json_at(json, "requeueState.count"), 0);
    (void)time_parse(json_text(json_at(json, "requeueState.requeueAt")), &status->requeue_at);
    status->past_execution_seconds =
        decode_int32(json_get(json, "accumulatedPastExecutionTimeSeconds"), 0);

    const struct json *list = json_get(json, "admissionChecks");
    struct check_state *checks = ARENA_NEW(arena, struct check_state, json_count(list));
    JSON_FOR_EACH (item, list)
        checks[status->check_count++] = decode_check_state(object, item);
    status->checks = checks;

    list = json_get(json, "reclaimablePods");
    struct pod_count *reclaimable = ARENA_NEW(arena, struct pod_count, json_count(list));
    JSON_FOR_EACH (item, list)
        reclaimable[status->reclaimable_count++] = (struct pod_count){
            text_or_empty(object, item, "name"), decode_int32(json_get(item, "count"), 0)};
    status->reclaimable = reclaimable;

    list = json_at(json, "schedulingStats.evictions");
    struct eviction_count *evictions = ARENA_NEW(arena, struct eviction_count, json_count(list));
    JSON_FOR_EACH (item, list)
        evictions[status->eviction_count++] = (struct eviction_count){
            text_or_empty(object, item, "reason"), text_or_empty(object, item, "underlyingCause"),
            decode_int32(json_get(item, "count"), 0)};
    status->evictions = evictions;
}

struct admission *admission_copy(struct arena *arena, const struct admission *admission)
{
    struct admission *copy = ARENA_NEW(arena, struct admission, 1);
    copy->cluster_queue = arena_text(arena, admission->cluster_queue);
    copy->pod_set_count = admission->pod_set_count;
    copy->pod_sets = ARENA_NEW(arena, struct pod_set_assignment, copy->pod_set_count);
    for (size_t i = 0; i < copy->pod_set_count; i++) {
        const struct pod_set_assignment *from = &admission->pod_sets[i];
        struct assigned_resource *resources =
            ARENA_NEW(arena, struct assigned_resource, from->resource_count);
        for (size_t r = 0; r < from->resource_count; r++)
            resources[r] = (struct assigned_resource){
                from->resources[r].amount, arena_text(arena, from->resources[r].resource),
                arena_text(arena, from->resources[r].flavor)};
        copy->pod_sets[i] = (struct pod_set_assignment){arena_text(arena, from->name), from->count,
                                                        resources, from->resource_count};
    }
    return copy;
}

int32_t workload_status_reclaimable(const struct workload_status *status, const char *pod_set)
{
    for (size_t i = 0; i < status->reclaimable_count; i++) {
        if (strcmp(status->reclaimable[i].pod_set, pod_set) == 0)
            return MAX_OF(status->reclaimable[i].count, 0);
    }
    return 0;
}

static void encode_admission(const struct admission *admission, struct json *json)
{
    json_put_text(json, "clusterQueue", admission->cluster_queue);
    struct json *list = json_open_array(json, "podSetAssignments");
    for (size_t i = 0; i < admission->pod_set_count; i++) {
        const struct pod_set_assignment *assignment = &admission->pod_sets[i];
        struct json *item = json_open_object(list, NULL);
        json_put_text(item, "name", assignment->name);
        json_put_int(item, "count", assignment->count);
        for (size_t r = 0; r < assignment->resource_count; r++) {
            const struct assigned_resource *resource = &assignment->resources[r];
            json_put_text(json_open_object(item, "flavors"), resource->resource, resource->flavor);
            json_put_text(json_open_object(item, "resourceUsage"), resource->resource,
                          quantity_format(resource->amount, resource->resource).text);
        }
    }
}

static void encode_check(const struct check_state *check, struct json *json)
{
    json_put_text(json, "name", check->name);
    json_put_text(json, "state", verdict_names[check->verdict]);
    json_put_text(json, "message", check->message);
    json_put_text(json, "lastTransitionTime", time_format(check->changed_at).text);
    if (check->requeue_after_seconds >= 0)
        json_put_int(json, "requeueAfterSeconds", check->requeue_after_seconds);
    if (check->retry_count >= 0)
        json_put_int(json, "retryCount", check->retry_count);
    if (check->pod_set_updates != NULL)
        json_put(json, "podSetUpdates", check->pod_set_updates);
}

static struct json *encode_status(struct arena *arena, const struct workload_status *status)
{
    struct json *json = json_new(arena, JSON_OBJECT);
    if (status->conditions.count > 0)
        conditions_encode(&status->conditions, json_open_array(json, "conditions"));
    if (status->admission != NULL)
        encode_admission(status->admission, json_open_object(json, "admission"));
    for (size_t i = 0; i < status->check_count; i++)
        encode_check(&status->checks[i],
                     json_open_object(json_open_array(json, "admissionChecks"), NULL));
    for (size_t i = 0; i < status->reclaimable_count; i++) {
        struct json *item = json_open_object(json_open_array(json, "reclaimablePods"), NULL);
        json_put_text(item, "name", status->reclaimable[i].pod_set);
        json_put_int(item, "count", status->reclaimable[i].count);
    }
    for (size_t i = 0; i < status->eviction_count; i++) {
        struct json *item = json_open_object(
            json_open_array(json_open_object(json, "schedulingStats"), "evictions"), NULL);
        json_put_text(item, "reason", status->evictions[i].reason);
        json_put_text(item, "underlyingCause", status->evictions[i].cause);
        json_put_int(item, "count", status->evictions[i].count);
    }
    if (status->requeue_count != 0)
        json_put_int(json_open_object(json, "requeueState"), "count", status->requeue_count);
    if (status->requeue_at != 0)
        json_put_text(json_open_object(json, "requeueState"), "requeueAt",
                      time_format(status->requeue_at).text);
    if (status->past_execution_seconds != 0)
        json_put_int(json, "accumulatedPastExecutionTimeSeconds",
                     MIN_OF(status->past_execution_seconds, INT32_MAX));
    return json;
}

bool workload_status_equal(const struct workload_status *a, const struct workload_status *b)
{
    return a->admission == b->admission && a->checks == b->checks &&
           a->reclaimable == b->reclaimable && a->evictions == b->evictions &&
           a->requeue_count == b->requeue_count && a->requeue_at == b->requeue_at &&
           a->past_execution_seconds == b->past_execution_seconds &&
           conditions_equal(&a->conditions, &b->conditions);
}

struct json *workload_status_diff(struct arena *arena, const struct workload_status *from,
                                  const struct workload_status *to)
{
    return json_diff(arena, encode_status(arena, from), encode_status(arena, to));
}
