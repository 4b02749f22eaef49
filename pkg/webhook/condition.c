/* Writes the match conditions of the webhooks that the leader keeps. */
#include "condition.h"

#include "sluice/api/names.h"
#include "sluice/api/placement.h"
#include "sluice/descriptor.h"
#include "tekton.h"

#define HAS(object, part, key) object ".metadata.?" part "[?'" key "'].hasValue()"
#define HAS_QUEUE(object) HAS(object, "labels", LABEL_QUEUE_NAME)
#define ASKS_FOR_QUOTA(object)                                                                     \
    "(" HAS_QUEUE(object) " || " HAS(object, "labels", LABEL_PREBUILT_WORKLOAD) " || " HAS(        \
        object, "annotations", LABEL_PREBUILT_WORKLOAD) ")"
#define IS_ANNOTATED(object)                                                                       \
    object ".metadata.?annotations.orValue({}).exists(key, key.startsWith('sluice.dev/'))"
#define IN_GROUP(name) "request.resource.group == '" name "'"
#define IS_POD "request.resource.resource == 'pods' && " IN_GROUP("")
#define IS_BATCH_JOB "request.resource.resource == 'jobs' && " IN_GROUP("batch")
#define HAS_LATE_PLACEMENT                                                                         \
    "object.metadata.?annotations[?'" ANNOTATION_LATE_PLACEMENT "'].orValue('{}') != '{}'"
#define OWNERS(object) object ".metadata.?ownerReferences.orValue([])"
#define OWNER_GROUP(owner) owner ".apiVersion.split('/')[0]"
#define OWNER_TYPE(owner) OWNER_GROUP(owner) " + '/' + " owner ".kind"
#define DIFFERS(field) "oldObject." field " != object." field

static void put_condition(struct json *webhook, const char *name, const char *expression)
{
    struct json *conditions = json_open_array(webhook, "matchConditions");
    struct json *condition = conditions->first;
    while (condition != NULL && !text_equal(json_text(json_get(condition, "name")), name))
        condition = condition->next;
    if (condition == NULL)
        condition = json_open_object(conditions, NULL);
    json_put_text(condition, "name", name);
    json_put_text(condition, "expression", expression);
}

/* CEL reads JSON's escapes. */
static const char *quote(struct arena *arena, const char *text)
{
    struct buffer out = {0};
    buffer_add_json_string(&out, text, strlen(text));
    const char *quoted = arena_text(arena, buffer_text(&out));
    buffer_release(&out);
    return quoted;
}

static const char *quote_all(struct arena *arena, const struct vector *texts)
{
    struct buffer out = {0};
    VECTOR_FOR_EACH (char, text, texts)
        buffer_format(&out, "%s%s", out.length == 0 ? "" : ", ", quote(arena, text));
    const char *list = arena_format(arena, "[%s]", buffer_text(&out));
    buffer_release(&out);
    return list;
}

void condition_not_the_manager(struct json *webhook, const char *user)
{
    if (user != NULL)
        put_condition(
            webhook, "not-the-manager",
            arena_format(webhook->arena,
                         "request.operation == 'CREATE' || request.userInfo.username != %s",
                         quote(webhook->arena, user)));
}

/* clang-format off */
void condition_not_a_started_pod(struct json *webhook, const char *user)
{
    put_condition(webhook, "not-a-started-pod", arena_format(webhook->arena,
        "!(" IS_POD " && (request.userInfo.username == %s && "
        HAS("object", "labels", "sluice.dev/runner-group") " || request.userInfo.username in "
        "['system:serviceaccount:kube-system:job-controller', 'system:kube-controller-manager'] && "
        HAS("object", "labels", LABEL_POD_SET) " && "
        "!(" HAS_LATE_PLACEMENT ") && "
        OWNERS("object") ".exists(owner, owner.kind == 'Job')))",
        quote(webhook->arena, user == NULL ? "" : user)));
}

void condition_marked_job(struct json *webhook)
{
    put_condition(webhook, "is-marked",
        ASKS_FOR_QUOTA("object") " ? !(" IS_BATCH_JOB ") : " IS_ANNOTATED("object"));
}

/* Not every annotation of Sluice's counts, since Tekton hands those of a run down to its pods. */
void condition_marked_pod(struct json *webhook, const struct settings *settings)
{
    put_condition(webhook, "is-marked", arena_format(webhook->arena,
        HAS_LATE_PLACEMENT " || ['labels', 'annotations'].exists(part, "
        "['" ANNOTATION_AFFINITY "'%s].exists(key, "
        "object.metadata[?part][?key].hasValue()))",
        !settings->pods ? "" :
        ", '" LABEL_QUEUE_NAME "', '" KUEUE_GROUP "/managed', '" LABEL_PREBUILT_WORKLOAD "', '"
        KUEUE_GROUP "/pod-suspending-parent', '" ANNOTATION_GROUP "', '" ANNOTATION_GROUP_POLICY
        "', '" ANNOTATION_GROUP_LIMIT "'"));
}

void condition_grouped_cron_job(struct json *webhook)
{
    put_condition(webhook, "is-marked",
        "[object, object.spec.jobTemplate].exists(part, part.?metadata.?annotations.orValue({})"
        ".exists(key, key.startsWith('sluice.dev/concurrency-')))");
}

void condition_no_pod_but_tektons(struct json *webhook)
{
    put_condition(webhook, "no-pod-but-tektons",
        "!(" IS_POD ") || " HAS("object", "labels", LABEL_TASK_RUN) " || "
        "object.metadata.?labels[?'" LABEL_COMPONENT "'].orValue('') == '" TEKTON_ASSISTANT "'");
}

void condition_no_pod_of(struct json *webhook, const struct vector *kinds)
{
    put_condition(webhook, "no-pod-of-a-job", arena_format(webhook->arena,
        "!(" IS_POD " && " OWNERS("object") ".exists(owner, "
        "owner.?controller.orValue(false) && owner.kind in %s))",
        quote_all(webhook->arena, kinds)));
}

/* Suspending a Job, cancelling a run and removing a finalizer go through with the manager down. */
void condition_guarded_update(struct json *webhook, const struct settings *settings,
                              const struct vector *keys, bool with_owners)
{
    put_condition(webhook, "is-marked", arena_format(webhook->arena,
        "[object, oldObject].exists(job, " ASKS_FOR_QUOTA("job") " || (" IS_POD " ? "
        HAS("job", "labels", KUEUE_GROUP "/managed") " : %s))",
        settings->manage_jobs_without_queue_name ? "true" : IS_ANNOTATED("job")));
    put_condition(webhook, "touches-what-is-guarded", arena_format(webhook->arena,
        "%s['labels', 'annotations'].exists(part, [oldObject, object].exists(job, "
        "job.metadata[?part].orValue({}).exists(key, (key.startsWith('" KUEUE_GROUP "/') || "
        "key.startsWith('sluice.dev/') || part == 'labels' && key in %s) && "
        DIFFERS("metadata[?part][?key]") "))) || ("
        IS_BATCH_JOB " ? "
            "oldObject.spec.?suspend.orValue(false) && !object.spec.?suspend.orValue(false) || "
            DIFFERS("spec.?parallelism") " || " DIFFERS("spec.?completions") " || "
            HAS("oldObject", "annotations", ANNOTATION_PLACEMENT) " && " DIFFERS("spec.template") " : "
        IS_POD " ? "
            "request.?subResource.orValue('') == 'resize' || " DIFFERS("spec.?schedulingGates") " : "
        IN_GROUP("tekton.dev") " ? "
            "oldObject.?spec.?status.orValue('') != '' && object.?spec.?status.orValue('') == '' : "
        "!(" IN_GROUP("sluice.dev") ") && " DIFFERS("?spec") ")",
        with_owners ? DIFFERS("metadata.?ownerReferences") " || " : "",
        quote_all(webhook->arena, keys)));
}

/* An expression may ask the authorizer only twice, so an earlier controller goes before a new one. */
void condition_not_by_controller(struct json *webhook, const struct json *plurals)
{
    struct buffer map = {0};
    json_write(&map, plurals);
    put_condition(webhook, "not-by-its-controller", arena_format(webhook->arena,
        "[%s].exists(plurals, [((oldObject == null ? [] : " OWNERS("oldObject") ") + "
        "(object == null ? [] : " OWNERS("object") ")).filter(owner, owner.?controller.orValue(false) && "
        OWNER_TYPE("owner") " in plurals)].exists(owners, size(owners) > 0 && "
        "!['update', 'patch'].exists(verb, authorizer.group(" OWNER_GROUP("owners[0]") ")"
        ".resource(plurals[" OWNER_TYPE("owners[0]") "]).subresource('status')"
        ".namespace(request.namespace).name(owners[0].name).check(verb).allowed())))",
        buffer_text(&map)));
    buffer_release(&map);
}

void condition_marked_child(struct json *webhook)
{
    put_condition(webhook, "is-marked", ASKS_FOR_QUOTA("object") " || " IS_ANNOTATED("object"));
}

/* Asked for no policy, the API server goes by a finalizer, and orphans a batch Job's pods. */
void condition_orphaning_deletion(struct json *webhook, const struct settings *settings)
{
    put_condition(webhook, "is-marked", settings->manage_jobs_without_queue_name
        ? "true" : ASKS_FOR_QUOTA("oldObject") " || " IS_ANNOTATED("oldObject"));
    put_condition(webhook, "orphans",
        "has(request.options.propagationPolicy) ? request.options.propagationPolicy == 'Orphan' : "
        "has(request.options.orphanDependents) ? request.options.orphanDependents == true : "
        IS_BATCH_JOB " || 'orphan' in oldObject.metadata.?finalizers.orValue([])");
}

void condition_labelled_stranger(struct json *webhook, const struct vector *resources)
{
    put_condition(webhook, "is-not-enabled", arena_format(webhook->arena,
        "!(request.resource.group + '/' + request.resource.resource in %s) && "
        "!(request.resource.group in ['" KUEUE_GROUP "', 'sluice.dev']) && "
        "(has(object.spec) || request.resource.group.contains('.')) && "
        "(oldObject == null || !" HAS_QUEUE("oldObject") ")",
        quote_all(webhook->arena, resources)));
}
/* clang-format on */
