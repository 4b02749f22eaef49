/* Finds the rules for the object under review, and decodes it for them. */
#include "dispatch.h"

#include "pod.h"
#include "sluice/api/decode.h"
#include "target.h"

typedef void rule(struct verdict *verdict);

struct rules {
    enum kind_id kind; /* to decode it as, or KIND_COUNT */
    rule *mutate, *validate;
    bool mutates_updates;
};

static struct rules rules_of(const struct target *target)
{
    switch (target->family) {
    case FAMILY_JOB:
        return (struct rules){target->id, verdict_mutate_job, verdict_validate_job, true};
    case FAMILY_RUN:
        return (struct rules){target->id, verdict_mutate_run, verdict_validate_run, true};
    case FAMILY_RUNNER_JOB:
        return (struct rules){target->id, verdict_stamp, verdict_check_marks, false};
    case FAMILY_POD:
        return (struct rules){target->id, verdict_mutate_pod, verdict_validate_pod, false};
    default:
        return (struct rules){KIND_COUNT, verdict_mutate_serving, verdict_validate_serving, true};
    }
}

static struct rules rules_for(const struct verdict *verdict, const struct json *object)
{
    static const struct rules for_admins[] = {
        {KIND_CLUSTER_QUEUE, verdict_mutate_quota, verdict_validate_quota, false},
        {KIND_RESOURCE_FLAVOR, verdict_mutate_quota, verdict_validate_quota, false},
        {KIND_COHORT, NULL, verdict_validate_quota, false},
        {KIND_PLACEMENT_POLICY, NULL, verdict_validate_policy, false},
        {KIND_CONCURRENCY_POLICY, NULL, verdict_validate_policy, false},
        {KIND_CLUSTER_CONCURRENCY_POLICY, NULL, verdict_validate_policy, false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(for_admins); i++) {
        const struct kind *kind = kind_followed(verdict->settings, for_admins[i].kind);
        if (kind != NULL && kind_describes(kind, object))
            return for_admins[i];
    }
    if (!verdict_in_managed_namespace(verdict))
        return (struct rules){.kind = KIND_COUNT};
    struct targets targets;
    targets_list(verdict->settings, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        if (kind_describes(targets.items[i].kind, object))
            return rules_of(&targets.items[i]);
    }
    if (verdict->settings->batch_jobs && kind_describes(&cron_job_kind, object))
        return (struct rules){KIND_COUNT, NULL, verdict_validate_cron_job, false};
    rule *place = kind_describes(kind_get(KIND_POD), object) ? verdict_place_free_pod : NULL;
    return (struct rules){KIND_COUNT, place, verdict_warn_unmetered, false};
}

static const char *text_or_empty(const struct json *json, const char *path)
{
    const char *text = json_text(json_at(json, path));
    return text == NULL ? "" : text;
}

/* Whether a policy holds a job depends on which of the two came first. */
static void decode_versions(struct verdict *verdict, struct decoder *decoder, enum kind_id kind)
{
    struct object *new = verdict->new.object = object_decode(decoder, kind, verdict->new.json);
    if (verdict->old.json == NULL) {
        new->resource_version = 0; /* whatever it claims */
        return;
    }
    struct object *old = verdict->old.object = object_decode(decoder, kind, verdict->old.json);
    const struct object *cached = verdict_find(verdict, kind, old->namespace, old->name);
    bool known = cached != NULL && text_equal(cached->uid, old->uid);
    old->first_version = new->first_version = known ? cached->first_version : old->resource_version;
}

static void apply(struct verdict *verdict, enum kind_id kind, rule *decide)
{
    struct decoder decoder = {.settings = verdict->settings, .lookup = verdict->view->lookup};
    if (kind != KIND_COUNT)
        decode_versions(verdict, &decoder, kind);
    decide(verdict);
    object_free(verdict->old.object);
    object_free(verdict->new.object);
    verdict->old.object = verdict->new.object = NULL;
    pod_shapes_release(&decoder.shapes);
}

void dispatch_request(struct verdict *verdict, enum webhook_phase phase, const struct json *request)
{
    const char *operation = text_or_empty(request, "operation");
    const char *subresource = text_or_empty(request, "subResource");
    bool deletes = phase == WEBHOOK_VALIDATE_CHILD && text_equal(operation, "DELETE");
    const struct json *object = json_get(request, deletes ? "oldObject" : "object");
    bool updates = text_equal(operation, "UPDATE");
    verdict->user = text_or_empty(request, "userInfo.username");
    /* The manager knows more than this replica's cache may. */
    if (updates ? verdict_is_by_manager(verdict) : !deletes && !text_equal(operation, "CREATE"))
        return;
    if (text_equal(subresource, "resize"))
        verdict->subresource = subresource;
    else if (!text_is_empty(subresource))
        return;
    verdict->settings = verdict->view->lookup->settings;
    verdict->kind = text_or_empty(object, "kind");
    verdict->namespace = text_or_empty(object, "metadata.namespace");
    verdict->new.json = object;
    verdict->old.json = updates ? json_get(request, "oldObject") : NULL;
    struct rules rules = rules_for(verdict, object);
    if (phase == WEBHOOK_VALIDATE && rules.validate != NULL) {
        apply(verdict, rules.kind, rules.validate);
    } else if (phase == WEBHOOK_VALIDATE_CHILD && rules.kind != KIND_COUNT) {
        apply(verdict, rules.kind, deletes ? verdict_guard_orphaning : verdict_validate_child);
    } else if (phase == WEBHOOK_MUTATE && rules.mutate != NULL &&
               (!updates || rules.mutates_updates)) {
        verdict->edited = json_copy(verdict->arena, object);
        apply(verdict, rules.kind, rules.mutate);
    }
}
