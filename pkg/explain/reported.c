/* What a Workload's own status says, for a reader who has neither the manager nor the queues. */
#include "situation.h"
#include "sluice/api/decode.h"

static const struct json *job_of(const struct workload_object *stored, const struct json *json)
{
    if (stored->job_name != NULL)
        return decode_controller(json);
    JSON_FOR_EACH (owner, stored->owner_kind == KIND_QUEUED_POD ? stored->other_owners : NULL) {
        const char *kind = json_text(json_get(owner, "kind"));
        if (text_equal(kind, "StatefulSet") || text_equal(kind, "LeaderWorkerSet"))
            return owner;
    }
    return NULL;
}

static struct identity identify(const struct workload_object *stored, const struct json *json)
{
    const struct object *meta = &stored->meta;
    const struct json *job = job_of(stored, json);
    struct identity identity = {KUEUE_API_VERSION, "Workload", meta->namespace, meta->name,
                                meta->uid,         meta->name, meta->created_at};
    if (job != NULL) {
        identity.api_version = json_text(json_get(job, "apiVersion"));
        identity.kind = json_text(json_get(job, "kind"));
        identity.name = json_text(json_get(job, "name"));
        identity.uid = json_text(json_get(job, "uid"));
    }
    return identity;
}

static void quote_wait(const struct workload_object *stored, struct situation *situation)
{
    const struct conditions *conditions = &stored->status.conditions;
    const struct condition *slots = conditions_find(conditions, CONDITION_SLOTS);
    const struct condition *quota = conditions_find(conditions, CONDITION_QUOTA_RESERVED);
    if (slots != NULL && !workload_has_slots(stored)) {
        situation_block(situation, "Group", "waits for a slot", slots->message);
    } else if (quota == NULL) {
        situation_block(situation, "Held", "no word from the manager",
                        "The manager has not said why it waits");
    } else if (conditions_true(conditions, CONDITION_PREEMPTING) != NULL) {
        situation_block(situation, "Preemption", "waits for its victims to stop", quota->message);
    } else if (text_has_prefix(quota->message, "Waiting behind the head")) {
        situation_block(situation, BLOCKER_AHEAD, "behind the head of the line", quota->message);
    } else {
        situation_block(situation, BLOCKER_QUOTA, "waits for quota", quota->message);
        situation_sort_hold(situation);
        if (situation->brief == NULL)
            situation->brief = "its queue is not active";
    }
}

static struct json *describe(struct arena *arena, const struct workload_object *stored,
                             const struct json *json)
{
    const struct condition *evicted =
        conditions_true(&stored->status.conditions, CONDITION_EVICTED);
    int64_t waits_since = evicted != NULL ? evicted->changed_at : stored->meta.created_at;
    struct situation situation = situation_of_stored(arena, stored, waits_since);
    if (situation.state == STATE_PENDING)
        quote_wait(stored, &situation);
    else if (situation.state == STATE_DEACTIVATED)
        situation_block(&situation, "Deactivated", "deactivated", "The workload is deactivated");
    struct identity identity = identify(stored, json);
    struct json *answer = json_new(arena, JSON_OBJECT);
    identity_put(&identity, answer);
    json_put_text(answer, "workload", identity.workload);
    if (stored->spec.queue_name != NULL)
        json_put_text(answer, "localQueue", stored->spec.queue_name);
    if (stored->status.admission != NULL)
        json_put_text(answer, "clusterQueue", stored->status.admission->cluster_queue);
    json_put_int(answer, "priority", json_int(json_at(json, "spec.priority"), 0));
    situation_put_state(&identity, &situation, waits_since, answer);
    return answer;
}

struct json *explain_as_reported(const struct settings *settings, const struct json *workload,
                                 struct arena *arena)
{
    struct decoder decoder = {.settings = settings};
    struct object *object = object_decode(&decoder, KIND_WORKLOAD, workload);
    struct json *answer = describe(arena, (const struct workload_object *)object, workload);
    object_free(object);
    pod_shapes_release(&decoder.shapes);
    return answer;
}
