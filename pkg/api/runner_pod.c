/* Decoding a runner pod: whose it is, how far it has got, and what is wrong with it. */
#include "sluice/api/decode.h"
#include "sluice/api/runner.h"

#define TROUBLE_MAX 512

static const struct json *find_item(const struct json *list, const char *key, const char *value)
{
    JSON_FOR_EACH (item, list) {
        if (value != NULL && text_equal(json_text(json_get(item, key)), value))
            return item;
    }
    return NULL;
}

const struct json *runner_main_container(const struct json *pod_spec)
{
    const struct json *containers = json_get(pod_spec, "containers");
    const struct json *named = find_item(containers, "name", "main");
    return named != NULL ? named : json_first(containers);
}

/* A webhook may have put a container of its own first. */
static const struct json *executor_container(const struct json *pod_spec)
{
    JSON_FOR_EACH (container, json_get(pod_spec, "containers")) {
        if (find_item(json_get(container, "ports"), "name", EXECUTOR_PORT_NAME) != NULL)
            return container;
    }
    return runner_main_container(pod_spec);
}

/* state has a reason, and perhaps a message. */
static const char *describe(struct arena *arena, const char *subject, const struct json *state)
{
    const char *reason = json_text(json_get(state, "reason"));
    const char *message = json_text(json_get(state, "message"));
    if (text_is_empty(reason))
        reason = "Unknown";
    if (text_is_empty(message))
        return arena_format(arena, "%s%s", subject, reason);
    return arena_format(arena, "%s%s: %.*s", subject, reason,
                        (int)text_prefix_length(message, TROUBLE_MAX), message);
}

static const char *container_trouble(struct arena *arena, const struct json *container,
                                     bool must_last)
{
    const char *name = json_text(json_get(container, "name"));
    const struct json *end = json_at(container, "state.terminated");
    int32_t code = decode_int32(json_get(end, "exitCode"), 0);
    const char *reason = json_text(json_at(container, "state.waiting.reason"));
    if (name == NULL)
        return NULL;
    if (end != NULL && (code != 0 || must_last))
        return describe(arena, arena_format(arena, "container %s exited with %d: ", name, code),
                        end);
    if (text_is_empty(reason) || text_equal(reason, "ContainerCreating") ||
        text_equal(reason, "PodInitializing"))
        return NULL;
    return describe(arena, arena_format(arena, "container %s: ", name),
                    json_at(container, "state.waiting"));
}

static const struct json *find_condition(const struct json *status, const char *type,
                                         const char *value)
{
    const struct json *condition = find_item(json_get(status, "conditions"), "type", type);
    return text_equal(json_text(json_get(condition, "status")), value) ? condition : NULL;
}

static const char *find_trouble(struct arena *arena, const struct json *status,
                                const struct json *main_status)
{
    const struct json *disruption = find_condition(status, "DisruptionTarget", "True");
    if (disruption != NULL || json_get(status, "reason") != NULL)
        return describe(arena, "", disruption != NULL ? disruption : status);
    const char *trouble = NULL;
    JSON_FOR_EACH (container, json_get(status, "initContainerStatuses")) {
        if (trouble == NULL)
            trouble = container_trouble(arena, container, false);
    }
    if (trouble == NULL)
        trouble = container_trouble(arena, main_status, true);
    const struct json *unscheduled = find_condition(status, "PodScheduled", "False");
    return trouble != NULL || unscheduled == NULL ? trouble : describe(arena, "", unscheduled);
}

void decode_runner_pod(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct runner_pod_object *pod = (struct runner_pod_object *)object;
    struct arena *arena = &object->arena;
    const struct json *owner = decode_controller(json);
    if (decode_label(json, LABEL_RUNNER_GROUP) == NULL ||
        !text_equal(json_text(json_get(owner, "kind")), kind_get(KIND_RUNNER_GROUP)->name) ||
        !text_equal(json_text(json_get(owner, "apiVersion")), SLUICE_API_VERSION))
        return;
    pod->group_name = decode_text(object, owner, "name");
    pod->group_uid = pod->group_name == NULL ? NULL : decode_text(object, owner, "uid");
    pod->revision = arena_text(arena, decode_annotation(json, ANNOTATION_RUNNER_REVISION));
    pod->last_failure = arena_text(arena, decode_annotation(json, ANNOTATION_RUNNER_LAST_FAILURE));
    int64_t failures = 0;
    if (text_to_int64(decode_annotation(json, ANNOTATION_RUNNER_FAILURES), &failures))
        pod->failures = (int32_t)MIN_OF(MAX_OF(failures, 0), INT32_MAX - 1);
    pod->queued = decode_annotation(json, ANNOTATION_WORKLOAD) != NULL;
    pod->has_address = executor_address_decode(json, &pod->address);

    const struct json *status = json_get(json, "status");
    const struct json *main_status =
        find_item(json_get(status, "containerStatuses"), "name",
                  json_text(json_get(executor_container(json_get(json, "spec")), "name")));
    const char *phase = json_text(json_get(status, "phase"));
    pod->stopped = text_equal(phase, "Succeeded") || text_equal(phase, "Failed");
    pod->ended = pod->stopped || json_at(main_status, "state.terminated") != NULL;
    pod->running = json_at(main_status, "state.running") != NULL;
    pod->preempted = text_equal(
        json_text(json_get(find_condition(status, "DisruptionTarget", "True"), "reason")),
        "PreemptionByScheduler");
    pod->trouble = find_trouble(arena, status, main_status);
    if (pod->trouble == NULL && pod->ended)
        pod->trouble = arena_format(arena, "its phase is %s", phase);
}
