/* The rules for pods: which get the gate, and what their users may change. */
#include "pod.h"

#include "sluice/api/decode.h"
#include "sluice/api/queued_pod.h"
#include "tekton.h"

#define ONCE_STARTED ": cannot be changed once the Pod has started"

static const struct queued_pod *pod_of(const struct version *version)
{
    return (const struct queued_pod *)version->object;
}

/* A mirror pod only shows what a kubelet already runs. */
static bool is_exempt(const struct verdict *verdict)
{
    const struct queued_pod *pod = pod_of(&verdict->new);
    return labels_get(&pod->annotations, "kubernetes.io/config.mirror") != NULL ||
           queued_pod_is_child(verdict->view->lookup, pod);
}

/* The pods of a job go where their job went, also if that is older than the queue. */
static bool belongs_in_default_queue(const struct verdict *verdict)
{
    const struct queued_pod *pod = pod_of(&verdict->new);
    return !verdict->settings->pods_implied && !pod->labelled && pod->prebuilt == NULL &&
           !pod->has_suspending_parent && verdict_has_queue(verdict, DEFAULT_LOCAL_QUEUE) &&
           job_queued_ancestor(verdict->view->lookup, verdict->namespace, &pod->traits.parent) ==
               ANCESTRY_NONE;
}

static bool must_wait(const struct verdict *verdict, const struct queued_pod *pod)
{
    /* A LeaderWorkerSet's own webhook may not have said yet which group the pod is in. */
    return queued_pod_asks_for_quota(verdict->view->lookup, pod) || pod->has_suspending_parent ||
           queued_pod_scope(verdict->view->lookup, pod) == CONCURRENCY_GATED;
}

static void close_gate(struct verdict *verdict)
{
    const struct queued_pod *pod = pod_of(&verdict->new);
    struct json *spec = json_open_object(verdict->edited, "spec");
    if (pod->bound)
        verdict_refuse(verdict,
                       "spec.nodeName: a Pod that waits for its turn cannot name its node; "
                       "use a node selector or affinity");
    if (!pod->gated)
        json_put_text(json_open_object(json_open_array(spec, "schedulingGates"), NULL), "name",
                      GATE_ADMISSION);
    if (!pod->has_suspending_parent && !object_has_finalizer(&pod->meta, FINALIZER_MANAGED))
        json_put_text(json_open_array(json_open_object(verdict->edited, "metadata"), "finalizers"),
                      NULL, FINALIZER_MANAGED);
    if (labels_get(&pod->annotations, ANNOTATION_ROLE) == NULL)
        verdict_mark(verdict, "annotations", ANNOTATION_ROLE, verdict_role(verdict));
}

void verdict_mutate_pod(struct verdict *verdict)
{
    const struct lookup *lookup = verdict->view->lookup;
    const struct queued_pod *pod = pod_of(&verdict->new);
    bool exempt = is_exempt(verdict);
    bool caught = !exempt && belongs_in_default_queue(verdict);
    bool waits = caught || (!exempt && must_wait(verdict, pod));
    if (!waits && (exempt || queued_pod_scope(lookup, pod) == CONCURRENCY_NONE)) {
        /* A copy of a managed pod would be watched, and wait for nothing. */
        if (pod->managed && !pod->gated)
            verdict_mark(verdict, "labels", LABEL_MANAGED, NULL);
        verdict_place_free_pod(verdict);
        return;
    }
    if (caught)
        verdict_mark(verdict, "labels", LABEL_QUEUE_NAME, DEFAULT_LOCAL_QUEUE);
    verdict_mark(verdict, "labels", LABEL_MANAGED, "true");
    verdict_stamp(verdict);
    if (waits)
        close_gate(verdict);
    if (text_equal(decode_label(verdict->new.json, LABEL_COMPONENT), TEKTON_ASSISTANT))
        verdict_place_free_pod(verdict);
    else
        verdict_place(verdict, verdict->edited);
}

static void lint_pod(struct verdict *verdict, const struct version *version, struct vector *faults)
{
    verdict_lint_gates(verdict, pod_of(version)->wanted.gated_by, faults);
}

static void guard_annotation(struct verdict *verdict, const char *key, const char *cause)
{
    if (!text_equal(decode_annotation(verdict->old.json, key),
                    decode_annotation(verdict->new.json, key)))
        verdict_refuse(verdict, ANNOTATION_PATH("%s") "%s", key, cause);
}

/* Whom it belongs with. */
static void guard_membership(struct verdict *verdict)
{
    const struct queued_pod *old = pod_of(&verdict->old), *new = pod_of(&verdict->new);
    if (!text_equal(old->group, new->group) && (old->group != NULL || !old->gated))
        verdict_refuse(verdict, LABEL_PATH(LABEL_POD_GROUP) ": cannot be changed");
    if (old->unretriable && !new->unretriable)
        verdict_refuse(verdict,
                       ANNOTATION_PATH(ANNOTATION_RETRIABLE) ": a pod group that is not retriable "
                                                             "cannot be made so again");
    guard_annotation(verdict, ANNOTATION_SUSPENDING_PARENT, ": cannot be changed");
}

/* What its admission rests on. */
static void guard_started(struct verdict *verdict)
{
    static const char *const labels[] = {LABEL_QUEUE_NAME, LABEL_MAX_EXECUTION_TIME,
                                         LABEL_PREBUILT_WORKLOAD};
    static const char *const annotations[] = {LABEL_PREBUILT_WORKLOAD, ANNOTATION_POD_GROUP_SIZE,
                                              ANNOTATION_ROLE, ANNOTATION_SERVING,
                                              ANNOTATION_FAST_ADMISSION};
    const struct queued_pod *old = pod_of(&verdict->old), *new = pod_of(&verdict->new);
    for (size_t i = 0; i < ARRAY_LENGTH(labels); i++) {
        if (verdict_label_changed(verdict, labels[i]))
            verdict_refuse(verdict, LABEL_PATH("%s") ONCE_STARTED, labels[i]);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(annotations); i++)
        guard_annotation(verdict, annotations[i], ONCE_STARTED);
    if ((old->wanted.priority_source == PRIORITY_FROM_WORKLOAD_CLASS) !=
        (new->wanted.priority_source == PRIORITY_FROM_WORKLOAD_CLASS))
        verdict_refuse(
            verdict,
            LABEL_PATH(
                LABEL_PRIORITY_CLASS) ": cannot be added or removed once the Pod has started");
}

static void guard_resize(struct verdict *verdict)
{
    const struct pod_surroundings none = {0};
    struct resource_list before = {0}, after = {0};
    struct error error;
    if (!pod_request(verdict->arena, pod_of(&verdict->old)->pod_set.shape, &none, verdict->settings,
                     &before, &error) ||
        !pod_request(verdict->arena, pod_of(&verdict->new)->pod_set.shape, &none, verdict->settings,
                     &after, &error))
        return;
    for (size_t i = 0; i < after.count; i++) {
        const struct resource_amount *had = resource_list_find(&before, after.items[i].name);
        if (after.items[i].amount > (had == NULL ? 0 : had->amount))
            verdict_refuse(verdict, "spec.containers: the %s of a Pod that has quota cannot grow",
                           after.items[i].name);
    }
}

static void guard_update(struct verdict *verdict)
{
    const struct queued_pod *old = pod_of(&verdict->old), *new = pod_of(&verdict->new);
    if (old->outcome != JOB_UNFINISHED && !object_has_finalizer(&new->meta, FINALIZER_MANAGED))
        return;
    if (!new->managed)
        verdict_refuse(verdict, LABEL_PATH(LABEL_MANAGED) ": cannot be removed while Sluice "
                                                          "manages the Pod");
    if (old->gated && !new->gated)
        verdict_refuse(verdict, "spec.schedulingGates: Sluice removes " GATE_ADMISSION
                                " once the Pod is admitted");
    if (old->gated && old->labelled &&
        !new->labelled &&verdict_has_queue(verdict, DEFAULT_LOCAL_QUEUE))
        verdict_refuse(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": cannot be removed in a namespace "
                                                             "that has a default LocalQueue");
    guard_membership(verdict);
    verdict_guard_gates(verdict, old->wanted.gated_by, new->wanted.gated_by);
    verdict_guard_placement(verdict);
    if (!old->gated)
        guard_started(verdict);
    if (!old->gated && queued_pod_asks_for_quota(verdict->view->lookup, old))
        guard_resize(verdict);
}

void verdict_validate_pod(struct verdict *verdict)
{
    const struct queued_pod *old = pod_of(&verdict->old), *new = pod_of(&verdict->new);
    bool plain = verdict->settings->pods_implied && !new->has_suspending_parent;
    if (plain)
        verdict_warn_unmetered(verdict);
    if (old != NULL && !old->managed) {
        if (!is_exempt(verdict) && new->outcome == JOB_UNFINISHED &&
            (new->managed || (new->labelled && !old->labelled && !plain)))
            verdict_refuse(verdict, LABEL_PATH("%s") ": a Pod can be queued only as it is created",
                           new->managed ? LABEL_MANAGED : LABEL_QUEUE_NAME);
        return;
    }
    if (old == NULL && (is_exempt(verdict) || (!new->managed && !must_wait(verdict, new))))
        return;
    verdict_weigh(verdict, &verdict->old, lint_pod);
    if (queued_pod_takes_slots(verdict->view->lookup, new))
        verdict_check_marks(verdict);
    if (old != NULL)
        guard_update(verdict);
    else if (must_wait(verdict, new) && !(new->gated &&new->managed))
        /* Another webhook queued it after ours had run. */
        verdict_refuse(verdict, "spec.schedulingGates: must hold " GATE_ADMISSION
                                " when a queued Pod is created");
    const char *queue = new->wanted.queue_name;
    if (queue != NULL && !verdict_has_queue(verdict, queue) &&
        (old == NULL || verdict_label_changed(verdict, LABEL_QUEUE_NAME)))
        verdict_warn(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": LocalQueue %s doesn't exist", queue);
}
