/* Decoding a managed pod: what it asks for, whom it belongs with, and how far it has got. */
#include "sluice/api/queued_pod.h"

#include "sluice/api/decode.h"

#define LEADER_WORKER(name) "leaderworkerset.sigs.k8s.io/" name
/* Kueue puts it on every pod. A pod that really asks for a topology is held for that. */
#define GATE_TOPOLOGY KUEUE_GROUP "/topology"

static const char *label_or_annotation(struct object *object, const struct json *json,
                                       const char *key)
{
    const char *text = decode_annotation(json, key);
    if (text_is_empty(text))
        text = decode_label(json, key);
    if (!text_is_empty(text) && !name_is_valid(text))
        problem_invalid(object, "metadata.%s[%s]: \"%s\" cannot be the name of a Workload",
                        text == decode_label(json, key) ? "labels" : "annotations", key, text);
    return text_is_empty(text) ? NULL : arena_text(&object->arena, text);
}

static bool is_last_applied(const char *key)
{
    return strcmp(key, "kubectl.kubernetes.io/last-applied-configuration") == 0;
}

static void decode_request(struct decoder *decoder, struct queued_pod *pod, const struct json *json)
{
    struct object *object = &pod->meta;
    decode_pod_template(decoder, object, json, "", &pod->pod_set);
    /* A pod is its own template, so its paths have nothing before the first dot. */
    for (struct problem *problem = object->problems; problem != NULL; problem = problem->next)
        problem->message += problem->message[0] == '.';
    pod->pod_set.name = DEFAULT_POD_SET;
    pod->pod_set.count = 1;
    pod->pod_set.labels = pod->pod_set.annotations = (struct labels){0};
    pod->wanted.pod_sets = &pod->pod_set;
    pod->wanted.pod_set_count = 1;
    decode_job_terms(object, json, &pod->wanted);
    decode_job_traits(object, json, &pod->traits);
    pod->annotations = labels_decode_except(&object->arena, json_at(json, "metadata.annotations"),
                                            is_last_applied);
    pod->copied_labels = decode_copied_labels(decoder->settings, object, json);
    pod->prebuilt = label_or_annotation(object, json, LABEL_PREBUILT_WORKLOAD);
    pod->labelled = !text_is_empty(decode_label(json, LABEL_QUEUE_NAME));
    const char *managed = decode_label(json, LABEL_MANAGED);
    pod->managed = text_equal(managed, "true");
    if (managed != NULL && !pod->managed)
        problem_invalid(object, "metadata.labels[" LABEL_MANAGED "]: can only be \"true\"");
}

static void decode_parent(const struct settings *settings, struct queued_pod *pod)
{
    static const struct label makers[] = {{FRAMEWORK_DEPLOYMENT, "Deployment"},
                                          {FRAMEWORK_STATEFUL_SET, "StatefulSet"},
                                          {FRAMEWORK_LEADER_WORKER_SET, "LeaderWorkerSet"}};
    const char *framework = labels_get(&pod->annotations, ANNOTATION_SUSPENDING_PARENT);
    const struct job_parent *controller = &pod->traits.parent;
    const char *set = labels_get(&pod->traits.labels, LEADER_WORKER("name"));
    int64_t index = 0;
    pod->has_suspending_parent = framework != NULL;
    pod->parent.kind = KIND_COUNT;
    for (size_t i = 0; i < ARRAY_LENGTH(makers); i++) {
        if (text_equal(framework, makers[i].key))
            pod->maker = makers[i].value;
    }
    if (!text_equal(controller->kind, "StatefulSet") || controller->name == NULL ||
        controller->uid == NULL)
        return;
    if (settings->stateful_sets && text_equal(framework, FRAMEWORK_STATEFUL_SET)) {
        pod->parent =
            (struct pod_parent_name){KIND_STATEFUL_SET, controller->name, controller->uid, 0};
    } else if (settings->leader_worker_sets && text_equal(framework, FRAMEWORK_LEADER_WORKER_SET) &&
               set != NULL &&
               text_to_int64(labels_get(&pod->traits.labels, LEADER_WORKER("group-index")),
                             &index) &&
               index >= 0 && index <= INT32_MAX) {
        pod->parent = (struct pod_parent_name){KIND_LEADER_WORKER_SET, set, NULL, (int32_t)index};
        pod->is_worker = labels_get(&pod->annotations, LEADER_WORKER("leader-name")) != NULL;
    }
}

static void decode_role(struct queued_pod *pod, const struct json *json)
{
    pod->role = labels_get(&pod->annotations, ANNOTATION_ROLE);
    if (pod->role != NULL &&
        (!name_is_valid(pod->role) || !label_value_is_valid(pod->role) || strchr(pod->role, '.')))
        problem_invalid(&pod->meta,
                        "metadata.annotations[" ANNOTATION_ROLE
                        "]: \"%s\" cannot be the name of a pod set",
                        pod->role);
    if (pod->role == NULL)
        pod->role = pod_role_hash(&pod->meta.arena, json_get(json, "spec"));
}

static void decode_group(struct queued_pod *pod, const struct json *json)
{
    struct object *object = &pod->meta;
    const char *size = decode_annotation(json, ANNOTATION_POD_GROUP_SIZE);
    pod->group = label_or_annotation(object, json, LABEL_POD_GROUP);
    pod->group_size =
        decode_positive(object, size, "metadata.annotations[" ANNOTATION_POD_GROUP_SIZE "]");
    if (pod->group == NULL) {
        if (size != NULL)
            problem_invalid(object, "metadata.labels[" LABEL_POD_GROUP "]: is required with the "
                                    "annotation " ANNOTATION_POD_GROUP_SIZE);
        return;
    }
    if (size == NULL)
        problem_invalid(object, "metadata.annotations[" ANNOTATION_POD_GROUP_SIZE
                                "]: is required with " LABEL_POD_GROUP);
    if (pod->prebuilt != NULL && !text_equal(pod->prebuilt, pod->group))
        problem_invalid(object,
                        "metadata.labels[" LABEL_PREBUILT_WORKLOAD
                        "]: must equal the name of the pod group, %s",
                        pod->group);
    decode_role(pod, json);
    pod->fast_admission = text_equal(decode_annotation(json, ANNOTATION_FAST_ADMISSION), "true");
    pod->serving = text_equal(decode_annotation(json, ANNOTATION_SERVING), "true");
    pod->unretriable = text_equal(decode_annotation(json, ANNOTATION_RETRIABLE), "false");
}

static void decode_progress(struct queued_pod *pod, const struct json *json)
{
    struct object *object = &pod->meta;
    const struct json *gates = json_at(json, "spec.schedulingGates");
    pod->other_gates = ARENA_NEW(&object->arena, const char *, json_count(gates));
    JSON_FOR_EACH (gate, gates) {
        const char *name = json_text(json_get(gate, "name"));
        if (text_equal(name, GATE_ADMISSION))
            pod->gated = true;
        else if (name != NULL && !text_equal(name, GATE_TOPOLOGY))
            pod->other_gates[pod->other_gate_count++] = arena_text(&object->arena, name);
    }
    pod->bound = !text_is_empty(json_text(json_at(json, "spec.nodeName")));
    pod->forced =
        object->deleting && json_int(json_at(json, "metadata.deletionGracePeriodSeconds"), 0) == 0;
    pod->deadline_seconds = json_int(json_at(json, "spec.activeDeadlineSeconds"), 0);
    pod->conditions = conditions_decode(&object->arena, json_at(json, "status.conditions"));
    pod->ready = conditions_true(&pod->conditions, "Ready") != NULL;
    const char *phase = json_text(json_at(json, "status.phase"));
    if (!text_equal(phase, "Succeeded") && !text_equal(phase, "Failed"))
        return;
    pod->outcome = text_equal(phase, "Succeeded") ? JOB_SUCCEEDED : JOB_FAILED;
    pod->outcome_reason = decode_text(object, json, "status.reason");
    pod->outcome_message = decode_text(object, json, "status.message");
}

void decode_queued_pod(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct queued_pod *pod = (struct queued_pod *)object;
    decode_request(decoder, pod, json);
    decode_parent(decoder->settings, pod);
    decode_group(pod, json);
    decode_progress(pod, json);
}

void release_queued_pod(struct object *object)
{
    pod_shape_release(((struct queued_pod *)object)->pod_set.shape);
}

bool queued_pod_needs_document(const struct settings *settings, const struct object *object)
{
    (void)settings;
    const struct queued_pod *pod = (const struct queued_pod *)object;
    return pod->gated && pod->outcome == JOB_UNFINISHED && !object->deleting;
}
