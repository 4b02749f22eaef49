/* Expands shorthands to the fields of Kubernetes objects. */
#include "shorthand.h"

#include "tree.h"

#define CONTAINERS "containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]"
#define POD_SPEC "{restartPolicy: Never, " CONTAINERS "}"

static const struct subject subjects[] = {
    {"namespace", TYPE_NAMESPACE, .starter = "{}"},
    {"limitRange", TYPE_LIMIT_RANGE, .starter = "{}"},
    {"runtimeClass", TYPE_RUNTIME_CLASS, .starter = "{handler: runc}"},
    {"podPriority", TYPE_PRIORITY_CLASS, .starter = "{}"},
    {"priority", TYPE_WORKLOAD_PRIORITY_CLASS, .starter = "{}"},
    {"flavor", TYPE_FLAVOR, .starter = "{spec: {}}"},
    {"check", TYPE_CHECK,
     .starter = "{spec: {controllerName: example.com/check}, status: {conditions: [{type: Active,"
                " status: 'True', reason: Active, message: '',"
                " lastTransitionTime: '2020-01-01T00:00:00Z'}]}}"},
    {"cohort", TYPE_COHORT, .starter = "{spec: {}}"},
    {"queue", TYPE_CLUSTER_QUEUE, .starter = "{spec: {namespaceSelector: {}}}"},
    {"clusterQueue", TYPE_CLUSTER_QUEUE, .starter = "{spec: {namespaceSelector: {}}}"},
    {"localQueue", TYPE_LOCAL_QUEUE, .starter = "{}"},
    {"workload", TYPE_WORKLOAD,
     .starter = "{spec: {podSets: [{name: main, count: 1, template: {spec: " POD_SPEC "}}]}}"},
    {"workloadOf", TYPE_WORKLOAD, .by_owner = true, .starter = "{}"},
    {"job", TYPE_JOB, .starter = "{spec: {suspend: true, template: {spec: " POD_SPEC "}}}"},
    {"pod", TYPE_POD, .starter = "{spec: " POD_SPEC "}"},
    {"deployment", TYPE_DEPLOYMENT, .starter = "{spec: {}}"},
    {"statefulSet", TYPE_STATEFUL_SET, .starter = "{spec: {}}"},
    {"policy", TYPE_CONCURRENCY_POLICY, .starter = "{spec: {}}"},
    {"clusterPolicy", TYPE_CLUSTER_CONCURRENCY_POLICY, .starter = "{spec: {}}"},
    {"group", TYPE_CONCURRENCY_GROUP, .starter = "{spec: {}}"},
    {"placement", TYPE_PLACEMENT_POLICY, .starter = "{spec: {}}"},
    {"runnerGroup", TYPE_RUNNER_GROUP,
     .starter =
         "{spec: {cluster: here, namespace: default, image: busybox,"
         " scaling: {manual: {desiredPods: 1}}, podTemplate: {spec: {containers: [{name: main,"
         " resources: {requests: {cpu: 1}}}]}}}}"},
    {"runnerJob", TYPE_RUNNER_JOB, .starter = "{spec: {runnerGroup: ci, script: 'true'}}"},
    {"pipeline", TYPE_PIPELINE, .starter = "{spec: {}}"},
    {"pipelineRun", TYPE_PIPELINE_RUN, .starter = "{spec: {}}"},
    {"taskRun", TYPE_TASK_RUN, .starter = "{spec: {}}"},
    {"jobSet", TYPE_JOB_SET, .starter = "{spec: {}}"},
    {"mpiJob", TYPE_MPI_JOB, .starter = "{spec: {}}"},
    {"pyTorchJob", TYPE_PYTORCH_JOB, .starter = "{spec: {}}"},
    {"tfJob", TYPE_TF_JOB, .starter = "{spec: {}}"},
    {"xgboostJob", TYPE_XGBOOST_JOB, .starter = "{spec: {}}"},
    {"paddleJob", TYPE_PADDLE_JOB, .starter = "{spec: {}}"},
    {"jaxJob", TYPE_JAX_JOB, .starter = "{spec: {}}"},
    {"rayJob", TYPE_RAY_JOB, .starter = "{spec: {}}"},
    {"rayCluster", TYPE_RAY_CLUSTER, .starter = "{spec: {}}"},
    {"rayService", TYPE_RAY_SERVICE, .starter = "{spec: {}}"},
    {"appWrapper", TYPE_APP_WRAPPER, .starter = "{spec: {}}"},
    {"trainJob", TYPE_TRAIN_JOB, .starter = "{spec: {}}"},
    {"trainingRuntime", TYPE_TRAINING_RUNTIME, .starter = "{spec: {}}"},
    {"clusterTrainingRuntime", TYPE_CLUSTER_TRAINING_RUNTIME, .starter = "{spec: {}}"},
    {"leaderWorkerSet", TYPE_LEADER_WORKER_SET, .starter = "{spec: {}}"},
    {"widget", TYPE_WIDGET, .starter = "{spec: {}}"},
};

#define ANY_TYPE TYPE_COUNT
#define ANY_JOB (TYPE_COUNT + 1) /* also pods, and what makes them */

/* A key that stands for one field. A key may have several rows. */
static const struct alias {
    unsigned type;
    const char *key, *parent, *member;
} aliases[] = {
    {ANY_TYPE, "metadata", NULL, "metadata"},
    {ANY_TYPE, "spec", NULL, "spec"},
    {ANY_TYPE, "status", NULL, "status"},
    {ANY_TYPE, "labels", "metadata", "labels"},
    {ANY_TYPE, "annotations", "metadata", "annotations"},
    {TYPE_RUNTIME_CLASS, "overhead", "overhead", "podFixed"},
    {TYPE_PRIORITY_CLASS, "value", NULL, "value"},
    {TYPE_PRIORITY_CLASS, "globalDefault", NULL, "globalDefault"},
    {TYPE_WORKLOAD_PRIORITY_CLASS, "value", NULL, "value"},
    {TYPE_FLAVOR, "nodeLabels", "spec", "nodeLabels"},
    {TYPE_COHORT, "parent", "spec", "parentName"},
    {TYPE_COHORT, "weight", "spec.fairSharing", "weight"},
    {TYPE_CLUSTER_QUEUE, "cohort", "spec", "cohortName"},
    {TYPE_CLUSTER_QUEUE, "weight", "spec.fairSharing", "weight"},
    {TYPE_CLUSTER_QUEUE, "strategy", "spec", "queueingStrategy"},
    {TYPE_CLUSTER_QUEUE, "stop", "spec", "stopPolicy"},
    {TYPE_CLUSTER_QUEUE, "fungibility", "spec", "flavorFungibility"},
    {TYPE_CLUSTER_QUEUE, "within", "spec.preemption", "withinClusterQueue"},
    {TYPE_CLUSTER_QUEUE, "reclaim", "spec.preemption", "reclaimWithinCohort"},
    {TYPE_CLUSTER_QUEUE, "borrowWithin", "spec.preemption", "borrowWithinCohort"},
    {TYPE_CLUSTER_QUEUE, "checks", "spec.admissionChecksStrategy", "admissionChecks"},
    {TYPE_LOCAL_QUEUE, "queue", "spec", "clusterQueue"},
    {TYPE_LOCAL_QUEUE, "stop", "spec", "stopPolicy"},
    {TYPE_WORKLOAD, "queue", "spec", "queueName"},
    {TYPE_WORKLOAD, "active", "spec", "active"},
    {ANY_JOB, "group", "metadata.annotations", "sluice.dev/concurrency-group"},
    {ANY_JOB, "policy", "metadata.annotations", "sluice.dev/concurrency-policy"},
    {ANY_JOB, "limit", "metadata.annotations", "sluice.dev/concurrency-limit"},
    {ANY_JOB, "queue", "metadata.labels", "kueue.x-k8s.io/queue-name"},
    {ANY_JOB, "priority", "metadata.labels", "kueue.x-k8s.io/priority-class"},
    {TYPE_JOB, "min", "metadata.annotations", "kueue.x-k8s.io/job-min-parallelism"},
    {TYPE_JOB, "pods", "spec", "parallelism"},
    {TYPE_JOB, "pods", "spec", "completions"},
    {TYPE_JOB, "suspend", "spec", "suspend"},
    {TYPE_JOB, "pod", "spec.template", "spec"},
    {TYPE_POD, "phase", "status", "phase"},
    {TYPE_RUNNER_GROUP, "pods", "spec.scaling.manual", "desiredPods"},
    {TYPE_RUNNER_GROUP, "queue", "spec", "queueName"},
    {TYPE_RUNNER_GROUP, "image", "spec", "image"},
    {TYPE_RUNNER_GROUP, "reuse", "spec", "reusePods"},
};

bool shorthand_subject(struct arena *arena, const struct json *shorthand, struct subject *subject,
                       struct error *error)
{
    const struct json *first = json_is(shorthand, JSON_OBJECT) ? shorthand->first : NULL;
    if (json_text(first) == NULL)
        return error_set(error, "wanted a mapping that starts with a kind and a name");
    for (size_t i = 0; i < ARRAY_LENGTH(subjects); i++) {
        if (!text_equal(subjects[i].word, first->key))
            continue;
        *subject = subjects[i];
        const char *slash = strchr(first->text, '/');
        subject->name = slash == NULL ? first->text : slash + 1;
        if (slash != NULL)
            subject->namespace = arena_bytes(arena, first->text, (size_t)(slash - first->text));
        else if (type_get(subject->type)->namespaced)
            subject->namespace = "default";
        return true;
    }
    return error_set(error, "unknown kind \"%s\"", first->key);
}

const char *shorthand_word(const struct json *object)
{
    const struct subject *subject = subjects;
    for (enum type_id type = type_of_kind(tree_text(object, "kind")); subject->type != type;)
        subject++;
    return subject->word;
}

/* From {FLAVOR: {RESOURCE: NOMINAL or {nominalQuota, borrowingLimit, lendingLimit}}}. */
static void add_resource_group(struct json *groups, const struct json *quotas)
{
    struct json *group = json_open_object(groups, NULL);
    JSON_FOR_EACH (resource, json_first(quotas))
        json_put_text(json_open_array(group, "coveredResources"), NULL, resource->key);
    JSON_FOR_EACH (quota, quotas) {
        struct json *flavor = json_open_object(json_open_array(group, "flavors"), NULL);
        json_put_text(flavor, "name", quota->key);
        JSON_FOR_EACH (amount, quota) {
            struct json *resource = json_open_object(json_open_array(flavor, "resources"), NULL);
            json_put_text(resource, "name", amount->key);
            if (json_is(amount, JSON_OBJECT))
                json_merge(resource, amount);
            else
                json_put(resource, "nominalQuota", amount);
        }
    }
}

static void put_requests(struct json *pod_spec, const struct json *requests)
{
    struct json *container = json_open_object(json_open_array(pod_spec, "containers"), NULL);
    tree_default(container, "{name: main, image: busybox}");
    json_put(tree_open(container, "resources"), "requests", requests);
    /* Kubernetes wants a limit for each extended resource. */
    JSON_FOR_EACH (request, requests)
        if (strchr(request->key, '/') != NULL)
            json_put(tree_open(container, "resources.limits"), request->key, request);
}

static bool expand_amounts(struct json *fields, enum type_id type, const struct json *member)
{
    bool holds_quota = type == TYPE_CLUSTER_QUEUE || type == TYPE_COHORT;
    const struct json *amounts = member;
    if (text_equal(member->key, "cpu")) {
        struct json *whole = json_new(fields->arena, JSON_OBJECT);
        json_put(holds_quota ? json_open_object(whole, "default") : whole, "cpu", member);
        amounts = whole;
    } else if (!text_equal(member->key, holds_quota ? "quota" : "requests")) {
        return false;
    }
    if (holds_quota) {
        TREE_FOR_EACH (quotas, amounts)
            add_resource_group(json_open_array(tree_open(fields, "spec"), "resourceGroups"),
                               quotas);
    } else if (type == TYPE_JOB) {
        put_requests(tree_open(fields, "spec.template.spec"), amounts);
    } else if (type == TYPE_POD) {
        put_requests(tree_open(fields, "spec"), amounts);
    } else if (type == TYPE_WORKLOAD) {
        struct json *set =
            json_open_object(json_open_array(tree_open(fields, "spec"), "podSets"), NULL);
        tree_default(set, "{name: main, count: 1, template: {spec: {restartPolicy: Never}}}");
        put_requests(tree_open(set, "template.spec"), amounts);
    } else {
        return false;
    }
    return true;
}

/* Unlike a merge patch it keeps nulls, as the result may be a patch itself. */
static void overlay(struct json *parent, const char *key, const struct json *value)
{
    if (!json_is(value, JSON_OBJECT)) {
        json_put(parent, key, value);
        return;
    }
    struct json *target = json_open_object(parent, key);
    JSON_FOR_EACH (member, value)
        overlay(target, member->key, member);
}

static bool applies_to(const struct alias *alias, enum type_id type)
{
    if (alias->type == ANY_JOB)
        return type_get(type)->is_job || type == TYPE_POD || type == TYPE_DEPLOYMENT ||
               type == TYPE_STATEFUL_SET || type == TYPE_LEADER_WORKER_SET ||
               type == TYPE_RUNNER_JOB;
    return alias->type == type || alias->type == ANY_TYPE;
}

/* As the webhook leaves a run that must wait. */
static bool expand_held(struct json *fields, enum type_id type, const struct json *member)
{
    if (!text_equal(member->key, "held") || (type != TYPE_PIPELINE_RUN && type != TYPE_TASK_RUN))
        return false;
    json_put_text(tree_open(fields, "metadata.annotations"), "sluice.dev/held", member->text);
    json_put_text(tree_open(fields, "spec"), "status",
                  arena_format(fields->arena, "%sPending", type_get(type)->kind));
    return true;
}

static bool expand_alias(struct json *fields, enum type_id type, const struct json *member)
{
    bool known = false;
    for (const struct alias *alias = aliases; alias < aliases + ARRAY_LENGTH(aliases); alias++) {
        if (!applies_to(alias, type) || !text_equal(alias->key, member->key))
            continue;
        known = true;
        overlay(alias->parent == NULL ? fields : tree_open(fields, alias->parent), alias->member,
                member);
    }
    return known;
}

static void fill_in_time(struct json *value, const char *now)
{
    if (text_equal(json_text(value), "$now")) {
        value->text = now;
        value->length = (uint32_t)strlen(now);
    }
    for (struct json *child = value->first; child != NULL; child = child->next)
        fill_in_time(child, now);
}

struct json *shorthand_fields(struct arena *arena, const struct json *shorthand, enum type_id type,
                              int64_t now, struct error *error)
{
    struct json *fields = json_new(arena, JSON_OBJECT);
    for (const struct json *member = shorthand->first->next; member != NULL;
         member = member->next) {
        if (!expand_alias(fields, type, member) && !expand_amounts(fields, type, member) &&
            !expand_held(fields, type, member)) {
            error_set(error, "unknown key \"%s\" for a %s", member->key, type_get(type)->kind);
            return NULL;
        }
    }
    fill_in_time(fields, arena_text(arena, time_format(now).text));
    return fields;
}
