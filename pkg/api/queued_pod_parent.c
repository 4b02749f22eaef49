/* Decoding StatefulSets and LeaderWorkerSets into the groups of pods that they make. */
#include "sluice/api/decode.h"
#include "sluice/api/queued_pod.h"

static void decode_terms(struct decoder *decoder, struct pod_parent *parent,
                         const struct json *json, const char *template_path)
{
    decode_pod_template(decoder, &parent->meta, json_at(json, template_path), template_path,
                        &parent->pod_set);
    parent->terms.pod_sets = &parent->pod_set;
    parent->terms.pod_set_count = 1;
    decode_job_terms(&parent->meta, json, &parent->terms);
    parent->copied_labels = decode_copied_labels(decoder->settings, &parent->meta, json);
}

void decode_stateful_set(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct pod_parent *parent = (struct pod_parent *)object;
    decode_terms(decoder, parent, json, "spec.template");
    parent->group_size = MAX_OF(decode_int32(json_at(json, "spec.replicas"), 1), 0);
    parent->groups = parent->group_size > 0;
}

void decode_leader_worker_set(struct decoder *decoder, struct object *object,
                              const struct json *json)
{
    struct pod_parent *parent = (struct pod_parent *)object;
    const struct json *group = json_at(json, "spec.leaderWorkerTemplate");
    decode_terms(decoder, parent, json, "spec.leaderWorkerTemplate.workerTemplate");
    parent->groups = decode_int32(json_at(json, "spec.replicas"), 1);
    parent->group_size = MAX_OF(decode_int32(json_get(group, "size"), 1), 1);
    parent->has_leader_template = json_get(group, "leaderTemplate") != NULL;
    if (text_equal(json_text(json_at(json, "spec.startupPolicy")), "LeaderReady") ||
        decode_annotation(json, "leaderworkerset.sigs.k8s.io/exclusive-topology") != NULL)
        parent->late_workers = json_copy(&object->arena, json_get(group, "workerTemplate"));
}

void release_pod_parent(struct object *object)
{
    pod_shape_release(((struct pod_parent *)object)->pod_set.shape);
}

const struct pod_parent *pod_parent_find(const struct lookup *lookup, const char *namespace,
                                         const struct pod_parent_name *name)
{
    const struct object *object =
        name->kind == KIND_COUNT ? NULL
                                 : lookup->find(lookup->cache, name->kind, namespace, name->name);
    bool same = object != NULL && (name->uid == NULL || text_equal(name->uid, object->uid));
    return same ? (const struct pod_parent *)object : NULL;
}
