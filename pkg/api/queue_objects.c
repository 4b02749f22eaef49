/* Decoding ClusterQueues, LocalQueues, Cohorts, ResourceFlavors and AdmissionChecks. */
#include "sluice/api/decode.h"

#include <inttypes.h>

/* The most that a Workload's status can list. */
#define WORKLOAD_CHECKS_MAX 8

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The index of the value at path among choices, the first of which is the default. */
static int decode_choice(struct object *object, const struct json *json, const char *path,
                         const char *const *choices)
{
    const char *value = json_text(json_at(json, path));
    if (text_is_empty(value))
        return 0;
    struct buffer known = {0};
    int found = -1;
    for (int i = 0; choices[i] != NULL; i++) {
        if (strcmp(value, choices[i]) == 0)
            found = i;
        buffer_format(&known, "%s%s", i == 0 ? "" : ", ", choices[i]);
    }
    if (found < 0)
        problem_invalid(object, "%s: \"%s\" is not one of %s", path, value, buffer_text(&known));
    buffer_release(&known);
    return MAX_OF(found, 0);
}

static enum stop_policy decode_stop_policy(struct object *object, const struct json *json)
{
    return (enum stop_policy)decode_choice(object, json, "spec.stopPolicy",
                                           CHOICES("None", "Hold", "HoldAndDrain"));
}

static void decode_preemption(struct object *object, const struct json *json,
                              struct preemption_rules *rules)
{
    rules->within_queue = (enum preemption_policy)decode_choice(
        object, json, "spec.preemption.withinClusterQueue",
        CHOICES("Never", "LowerPriority", "LowerOrNewerEqualPriority"));
    static const enum preemption_policy reclaims[] = {PREEMPT_NEVER, PREEMPT_LOWER_PRIORITY,
                                                      PREEMPT_ANY};
    rules->reclaim = reclaims[decode_choice(object, json, "spec.preemption.reclaimWithinCohort",
                                            CHOICES("Never", "LowerPriority", "Any"))];
    rules->while_borrowing =
        decode_choice(object, json, "spec.preemption.borrowWithinCohort.policy",
                      CHOICES("Never", "LowerPriority"));
    rules->borrowing_threshold = decode_int32(
        json_at(json, "spec.preemption.borrowWithinCohort.maxPriorityThreshold"), INT32_MAX);
    if (rules->while_borrowing && rules->reclaim == PREEMPT_NEVER)
        problem_invalid(object, "spec.preemption.borrowWithinCohort.policy: needs a "
                                "reclaimWithinCohort other than Never");
}

static void decode_fungibility(struct object *object, const struct json *json,
                               struct fungibility *fungibility)
{
    fungibility->next_when_borrowing =
        decode_choice(object, json, "spec.flavorFungibility.whenCanBorrow",
                      CHOICES("MayStopSearch", "TryNextFlavor"));
    fungibility->next_when_preempting =
        !decode_choice(object, json, "spec.flavorFungibility.whenCanPreempt",
                       CHOICES("TryNextFlavor", "MayStopSearch"));
    fungibility->prefer_preemption =
        decode_choice(object, json, "spec.flavorFungibility.preference",
                      CHOICES("BorrowingOverPreemption", "PreemptionOverBorrowing"));
}

static void decode_check_rules(struct cluster_queue_object *queue, const struct json *json)
{
    const struct json *rules = json_at(json, "spec.admissionChecksStrategy.admissionChecks");
    queue->checks = ARENA_NEW(&queue->meta.arena, struct check_rule, json_count(rules));
    size_t index = 0;
    JSON_FOR_EACH (item, rules) {
        struct check_rule *rule = &queue->checks[queue->check_count];
        rule->name = decode_text(&queue->meta, item, "name");
        rule->flavors =
            decode_texts(&queue->meta, json_get(item, "onFlavors"), &rule->flavor_count);
        if (rule->name == NULL)
            problem_invalid(&queue->meta,
                            "spec.admissionChecksStrategy.admissionChecks[%zu].name: is required",
                            index);
        else
            queue->check_count++;
        index++;
    }
}

bool check_rule_covers(const struct check_rule *rule, const char *flavor)
{
    for (size_t i = 0; i < rule->flavor_count; i++) {
        if (strcmp(rule->flavors[i], flavor) == 0)
            return true;
    }
    return rule->flavor_count == 0;
}

static void limit_checks(struct cluster_queue_object *queue)
{
    for (size_t g = 0; queue->check_count > WORKLOAD_CHECKS_MAX && g < queue->quota.group_count;
         g++) {
        for (size_t f = 0; f < queue->quota.groups[g].flavor_count; f++) {
            const char *flavor = queue->quota.groups[g].flavors[f].flavor;
            size_t count = 0;
            for (size_t i = 0; i < queue->check_count; i++)
                count += check_rule_covers(&queue->checks[i], flavor);
            if (count > WORKLOAD_CHECKS_MAX)
                problem_invalid(
                    &queue->meta,
                    "spec.admissionChecksStrategy.admissionChecks: more than %d apply to flavor %s",
                    WORKLOAD_CHECKS_MAX, flavor);
        }
    }
}

static int64_t decode_duration(struct object *object, const struct json *json,
                               const char *annotation)
{
    const char *text = decode_annotation(json, annotation);
    int64_t duration = 0;
    struct error error;
    if (text != NULL && !duration_parse(text, &duration, &error))
        problem_invalid(object, "metadata.annotations[%s]: %s", annotation, error.message);
    else if (duration < 0)
        problem_invalid(object, "metadata.annotations[%s]: must not be negative", annotation);
    return MAX_OF(duration, 0);
}

static void decode_queue_annotations(struct cluster_queue_object *queue, const struct json *json)
{
    struct object *object = &queue->meta;
    queue->min_run_time = decode_duration(object, json, ANNOTATION_MIN_RUN_TIME);
    queue->starvation_timeout = decode_duration(object, json, ANNOTATION_STARVATION_TIMEOUT);
    const char *interruptible = decode_annotation(json, ANNOTATION_INTERRUPTIBLE);
    queue->interruptible = interruptible == NULL || text_equal(interruptible, "true");
    if (!queue->interruptible && !text_equal(interruptible, "false"))
        problem_invalid(object,
                        "metadata.annotations[" ANNOTATION_INTERRUPTIBLE
                        "]: \"%s\" is not one of true, false",
                        interruptible);
}

static uint64_t hash_terms(const struct cluster_queue_object *queue, const struct json *spec)
{
    struct buffer text = {0};
    JSON_FOR_EACH (field, json_is(spec, JSON_OBJECT) ? spec : NULL) {
        /* Which checks apply depends on the flavors. */
        if (queue->check_count > 0 || strcmp(field->key, "resourceGroups") != 0) {
            buffer_add(&text, field->key);
            json_write_sorted(&text, field);
        }
    }
    buffer_format(&text, "%" PRId64 " %" PRId64 " %d", queue->min_run_time,
                  queue->starvation_timeout, queue->interruptible);
    uint64_t hash = text_hash(text.data, text.length);
    buffer_release(&text);
    return hash;
}

void decode_cluster_queue(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct cluster_queue_object *queue = (struct cluster_queue_object *)object;
    const struct json *spec = json_get(json, "spec");
    decode_quota_spec(object, spec, "cohortName", &queue->quota);
    struct error error;
    if (!selector_decode(&object->arena, json_get(spec, "namespaceSelector"), &queue->namespaces,
                         &error))
        problem_invalid(object, "spec.namespaceSelector.%s", error.message);
    queue->strict_fifo = decode_choice(object, json, "spec.queueingStrategy",
                                       CHOICES("BestEffortFIFO", "StrictFIFO"));
    queue->stop = decode_stop_policy(object, json);
    decode_fungibility(object, json, &queue->fungibility);
    decode_preemption(object, json, &queue->preemption);
    decode_check_rules(queue, json);
    limit_checks(queue);
    decode_queue_annotations(queue, json);
    queue->terms = hash_terms(queue, spec);
    if (text_equal(json_text(json_at(spec, "admissionScope.admissionMode")),
                   "UsageBasedAdmissionFairSharing"))
        problem_unsupported(
            object, "spec.admissionScope.admissionMode: admission fair sharing is not supported");
    if (json_get(spec, "concurrentAdmissionPolicy") != NULL)
        problem_unsupported(
            object, "spec.concurrentAdmissionPolicy: concurrent admission is not supported");
    queue->status = json_copy(&object->arena, json_get(json, "status"));
}

void decode_cohort(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct cohort_object *cohort = (struct cohort_object *)object;
    decode_quota_spec(object, json_get(json, "spec"), "parentName", &cohort->quota);
    cohort->status = json_copy(&object->arena, json_get(json, "status"));
}

void decode_local_queue(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct local_queue_object *queue = (struct local_queue_object *)object;
    const char *cluster_queue = decode_text(object, json, "spec.clusterQueue");
    queue->cluster_queue = cluster_queue == NULL ? "" : cluster_queue;
    if (cluster_queue == NULL)
        problem_invalid(object, "spec.clusterQueue: is required");
    queue->stop = decode_stop_policy(object, json);
    /* The weight counts only under admission fair sharing, which freezes the ClusterQueue. */
    (void)decode_weight(object, json_get(json, "spec"));
    queue->status = json_copy(&object->arena, json_get(json, "status"));
}

void decode_flavor(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct flavor_object *flavor = (struct flavor_object *)object;
    struct arena *arena = &object->arena;
    const struct json *spec = json_get(json, "spec");
    struct error error;
    flavor->nodes.selector = labels_decode(arena, json_get(spec, "nodeLabels"));
    if (!labels_validate(&flavor->nodes.selector, &error))
        problem_invalid(object, "spec.nodeLabels: %s", error.message);
    if (!node_affinity_decode(arena, json_get(spec, "nodeAffinity"), &flavor->nodes, &error))
        problem_invalid(object, "spec.nodeAffinity%s", error.message);
    else if (!node_rules_allow(&(struct node_rules){0}, &flavor->nodes))
        problem_invalid(
            object,
            "spec.nodeAffinity: no node can match a required term and carry the nodeLabels");

    flavor->tolerations = tolerations_decode(arena, json_get(spec, "tolerations"));
    for (size_t i = 0; i < flavor->tolerations.count; i++) {
        const struct toleration *toleration = &flavor->tolerations.items[i];
        if ((!text_is_empty(toleration->key) && !label_key_is_valid(toleration->key)) ||
            !label_value_is_valid(toleration->value))
            problem_invalid(object,
                            "spec.tolerations[%zu]: key and value must be valid as a label's", i);
    }
    const struct json *taints = json_get(spec, "nodeTaints");
    flavor->taints = ARENA_NEW(arena, struct taint, json_count(taints));
    JSON_FOR_EACH (item, taints) {
        struct taint taint = taint_decode(arena, item);
        if (!label_key_is_valid(taint.key) || !label_value_is_valid(taint.value))
            problem_invalid(object,
                            "spec.nodeTaints[%zu]: key and value must be valid as a label's",
                            flavor->taint_count);
        flavor->taints[flavor->taint_count++] = taint;
    }
    if (!text_is_empty(json_text(json_get(spec, "topologyName"))))
        problem_unsupported(object,
                            "spec.topologyName: topology-aware scheduling is not supported");
}

void decode_check(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct check_object *check = (struct check_object *)object;
    check->controller = decode_text(object, json, "spec.controllerName");
    check->conditions = conditions_decode(&object->arena, json_at(json, "status.conditions"));
    if (text_equal(check->controller, KUEUE_GROUP "/provisioning-request") ||
        text_equal(check->controller, KUEUE_GROUP "/multikueue"))
        problem_unsupported(object,
                            "spec.controllerName: %s is part of Kueue, and is not supported",
                            check->controller);
}
