/* The rules for Deployments, StatefulSets and LeaderWorkerSets, which hand their terms to their
 * pods. */
#include "pod.h"
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"
#include "sluice/api/queued_pod.h"
#include "sluice/placement.h"

static const struct serving_kind {
    const char *name, *framework;
    const char *templates[2];
    const char *size; /* the number of pods that share a Workload; NULL where each has its own */
} serving_kinds[] = {
    {"Deployment", FRAMEWORK_DEPLOYMENT, {"spec.template"}, NULL},
    {"StatefulSet", FRAMEWORK_STATEFUL_SET, {"spec.template"}, "spec.replicas"},
    {"LeaderWorkerSet",
     FRAMEWORK_LEADER_WORKER_SET,
     {"spec.leaderWorkerTemplate.workerTemplate", "spec.leaderWorkerTemplate.leaderTemplate"},
     "spec.leaderWorkerTemplate.size"},
};

static const struct serving_kind *serving_kind_of(const struct verdict *verdict)
{
    for (size_t i = 0; i < ARRAY_LENGTH(serving_kinds); i++) {
        if (text_equal(serving_kinds[i].name, verdict->kind))
            return &serving_kinds[i];
    }
    return NULL;
}

static const char *framework_in(const struct serving_kind *kind, const struct json *object)
{
    return decode_annotation(json_at(object, kind->templates[0]), ANNOTATION_SUSPENDING_PARENT);
}

/* A LeaderWorkerSet hands its labels to its StatefulSets, and a queued job may hold any of these.
 */
static bool is_child(const struct verdict *verdict, const struct serving_kind *kind)
{
    const struct json *object = verdict->new.json, *controller = decode_controller(object);
    const struct job_parent parent = {
        json_text(json_get(controller, "apiVersion")), json_text(json_get(controller, "kind")),
        json_text(json_get(controller, "name")), json_text(json_get(controller, "uid"))};
    if (controller == NULL)
        return false;
    enum ancestry ancestry = job_ancestry(verdict->view->lookup, verdict->namespace, &parent);
    return text_equal(framework_in(kind, object), FRAMEWORK_LEADER_WORKER_SET)
               ? !text_equal(kind->framework, FRAMEWORK_LEADER_WORKER_SET)
               : ancestry == ANCESTRY_QUEUED ||
                     (ancestry == ANCESTRY_UNSEEN &&
                      decode_label(json_at(object, kind->templates[0]), LABEL_POD_SET) != NULL);
}

static bool is_labelled(const struct json *object)
{
    return !text_is_empty(decode_label(object, LABEL_QUEUE_NAME));
}

/* What the object never had, its template may have of its own. */
static void hand_down(const struct verdict *verdict, struct json *template, const char *part,
                      const char *key)
{
    const struct json *value = json_get(json_get(json_get(verdict->edited, "metadata"), part), key);
    if (value != NULL)
        json_put(json_open_object(json_open_object(template, "metadata"), part), key, value);
    else if (json_get(json_get(json_get(verdict->old.json, "metadata"), part), key) != NULL)
        json_remove((struct json *)json_get(json_get(template, "metadata"), part), key);
}

/* Kueue gives a StatefulSet's template no labels, and adding them would restart its pods. */
static bool keeps_template_labels(const struct verdict *verdict, const struct serving_kind *kind)
{
    return framework_in(kind, verdict->old.json) != NULL &&
           !is_labelled(json_at(verdict->old.json, kind->templates[0])) && kind->size != NULL;
}

static void mark_template(const struct verdict *verdict, const struct serving_kind *kind,
                          struct json *template)
{
    struct json *metadata = json_open_object(template, "metadata");
    struct json *annotations = json_open_object(metadata, "annotations");
    json_put_text(annotations, ANNOTATION_SUSPENDING_PARENT, kind->framework);
    if (text_equal(kind->framework, FRAMEWORK_LEADER_WORKER_SET))
        json_put_text(annotations, ANNOTATION_SERVING, "true");
    if (kind->size == NULL)
        json_put_text(json_open_object(metadata, "labels"), LABEL_MANAGED, "true");
    if (keeps_template_labels(verdict, kind))
        return;
    hand_down(verdict, template, "labels", LABEL_QUEUE_NAME);
    hand_down(verdict, template, "labels", LABEL_PRIORITY_CLASS);
}

void verdict_mutate_serving(struct verdict *verdict)
{
    static const char *const annotations[] = {ANNOTATION_GROUP, ANNOTATION_GROUP_POLICY,
                                              ANNOTATION_GROUP_LIMIT, ANNOTATION_AFFINITY};
    const struct serving_kind *kind = serving_kind_of(verdict);
    if (kind == NULL || is_child(verdict, kind))
        return;
    /* A change of the template restarts the pods, so only what is new is caught. */
    bool is_new = verdict->old.json == NULL;
    if (is_new && !is_labelled(verdict->edited) &&
        verdict_has_queue(verdict, DEFAULT_LOCAL_QUEUE) &&
        !is_labelled(json_at(verdict->edited, kind->templates[0])))
        verdict_mark(verdict, "labels", LABEL_QUEUE_NAME, DEFAULT_LOCAL_QUEUE);
    for (size_t i = 0; i < ARRAY_LENGTH(kind->templates) && kind->templates[i] != NULL; i++) {
        struct json *template = (struct json *)json_at(verdict->edited, kind->templates[i]);
        if (!json_is(template, JSON_OBJECT))
            continue;
        if (is_labelled(verdict->edited))
            mark_template(verdict, kind, template);
        for (size_t a = 0; a < ARRAY_LENGTH(annotations); a++)
            hand_down(verdict, template, "annotations", annotations[a]);
    }
}

/* Its pods would be refused for these one by one, where only its controller would hear. */
static void weigh_terms(struct verdict *verdict, const struct serving_kind *kind)
{
    struct decoder decoder = {.settings = verdict->settings};
    struct version *versions[] = {&verdict->old, &verdict->new};
    enum kind_id id = kind->templates[1] != NULL ? KIND_LEADER_WORKER_SET : KIND_STATEFUL_SET;
    for (size_t i = 0; i < ARRAY_LENGTH(versions); i++) {
        if (is_labelled(versions[i]->json))
            versions[i]->object = object_decode(&decoder, id, versions[i]->json);
    }
    verdict_weigh(verdict, &verdict->old, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(versions); i++) {
        object_free(versions[i]->object);
        versions[i]->object = NULL;
    }
    pod_shapes_release(&decoder.shapes);
}

static void weigh_annotations(struct verdict *verdict, const struct serving_kind *kind)
{
    const struct json *object = verdict->new.json;
    const struct job_traits traits = {.group = decode_annotation(object, ANNOTATION_GROUP),
                                      .policy = decode_annotation(object, ANNOTATION_GROUP_POLICY),
                                      .limit = decode_annotation(object, ANNOTATION_GROUP_LIMIT)};
    struct json *template = json_copy(verdict->arena, json_at(object, kind->templates[0]));
    struct error error;
    if (!concurrency_lint_annotations(&traits, &error) ||
        (json_is(template, JSON_OBJECT) && decode_annotation(object, ANNOTATION_AFFINITY) != NULL &&
         !placement_apply(&(struct vector){0}, &(struct labels){0}, template, template, &error)))
        verdict_refuse(verdict, "%s", error.message);
}

static void guard_queue(struct verdict *verdict)
{
    bool ready = json_int(json_at(verdict->old.json, "status.readyReplicas"), 0) > 0;
    if (is_labelled(verdict->old.json) && !is_labelled(verdict->new.json))
        verdict_refuse(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": cannot be removed");
    else if (ready && verdict_label_changed(verdict, LABEL_QUEUE_NAME))
        verdict_refuse(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": cannot be changed while a replica "
                                                             "is ready; scale to 0 first");
    if (ready && is_labelled(verdict->new.json) &&
        text_is_empty(decode_label(verdict->old.json, LABEL_PRIORITY_CLASS)) !=
            text_is_empty(decode_label(verdict->new.json, LABEL_PRIORITY_CLASS)))
        verdict_refuse(verdict, LABEL_PATH(LABEL_PRIORITY_CLASS) ": cannot be added or removed "
                                                                 "while a replica is ready");
}

/* A rolling update replaces pods under the one admission. */
static void guard_shape(struct verdict *verdict, const struct serving_kind *kind)
{
    int64_t before = json_int(json_at(verdict->old.json, kind->size), 1);
    int64_t after = json_int(json_at(verdict->new.json, kind->size), 1);
    if (before == 0)
        return;
    if (after != before && after != 0)
        verdict_refuse(verdict, "%s: cannot be changed from %d, as its pods share one admission%s",
                       kind->size, (int)before,
                       kind->templates[1] == NULL ? "; scale to 0 first" : "");
    for (size_t i = 0;
         after != 0 && i < ARRAY_LENGTH(kind->templates) && kind->templates[i] != NULL; i++) {
        const char *path = kind->templates[i];
        const struct json *changes = json_diff(
            verdict->arena,
            pod_role_fields(verdict->arena, json_get(json_at(verdict->old.json, path), "spec")),
            pod_role_fields(verdict->arena, json_get(json_at(verdict->new.json, path), "spec")));
        JSON_FOR_EACH (change, changes)
            verdict_refuse(verdict,
                           "%s.spec.%s: the requests, ports and placement of a queued %s cannot be "
                           "changed",
                           path, change->key, kind->name);
    }
}

void verdict_validate_serving(struct verdict *verdict)
{
    const struct serving_kind *kind = serving_kind_of(verdict);
    if (kind == NULL || is_child(verdict, kind))
        return;
    if (is_labelled(verdict->new.json))
        weigh_terms(verdict, kind);
    weigh_annotations(verdict, kind);
    if (verdict->old.json != NULL)
        guard_queue(verdict);
    if (kind->size != NULL && is_labelled(verdict->old.json))
        guard_shape(verdict, kind);
    const char *queue = decode_label(verdict->new.json, LABEL_QUEUE_NAME);
    if (!text_is_empty(queue) && !verdict_has_queue(verdict, queue) &&
        verdict_label_changed(verdict, LABEL_QUEUE_NAME))
        verdict_warn(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": LocalQueue %s doesn't exist", queue);
}
