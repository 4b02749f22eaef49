/* Decoding each kind: what is read, the field that each problem names, and mangled input. */
#include "harness/configuration.h"
#include "harness/tree.h"
#include "sluice/api.h"
#include "support/unit.h"

#define METADATA "name: one, namespace: team, uid: u1, resourceVersion: '7', finalizers: [f]"
#define AFFINITY                                                                                   \
    "nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:"           \
    " [{matchExpressions: [{key: cores, operator: Gt, values: ['4']}]}]}}"
#define TEMPLATE                                                                                   \
    "template: {metadata: {labels: {app: a, job-name: one}}, spec: {nodeSelector: {zone: a},"      \
    " affinity: {" AFFINITY "}, tolerations: [{key: gpu}], initContainers: [{restartPolicy:"       \
    " Always}], containers: [{resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]}}"
#define GROUP(covered, flavors) "{coveredResources: [" covered "], flavors: [" flavors "]}"
#define FLAVOR(resources) "{name: f, resources: [" resources "]}"
#define GROUPS(groups) "spec: {resourceGroups: [" groups "]}"
#define QUOTA                                                                                      \
    "fairSharing: {weight: 500m}, resourceGroups: [" GROUP(                                        \
        "cpu, memory",                                                                             \
        FLAVOR("{name: memory, nominalQuota: 1Gi},"                                                \
               "{name: cpu, nominalQuota: 4, borrowingLimit: 0, lendingLimit: 1}")) "]"
#define HOLDS "status: 'True', reason: R, message: m, lastTransitionTime: '2026-01-01T00:00:00Z'"
#define OWNED                                                                                      \
    "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, uid: u2, controller: true}]"
#define ANNOTATED(annotation, value) "metadata: {annotations: {" annotation ": '" value "'}}"
#define LABELLED(label, value) "metadata: {labels: {" label ": '" value "'}}"
#define POD(fields) "spec: {template: {spec: {" fields "}}}"
#define POD_SET(fields) "spec: {podSets: [{template: {spec: {containers: []}}}, {" fields "}]}"
#define IN_FLAVOR "spec.resourceGroups[0].flavors[0]"

static const char *const samples[KIND_POD + 1] = {
    [KIND_NAMESPACE] = "metadata: {labels: {team: a}}",
    [KIND_LIMIT_RANGE] = "spec: {limits: [{type: Pod, max: {cpu: 2}}]}",
    [KIND_RUNTIME_CLASS] = "overhead: {podFixed: {cpu: 1}}",
    [KIND_PRIORITY_CLASS] = "value: -5, globalDefault: true",
    [KIND_WORKLOAD_PRIORITY_CLASS] = "value: 5",
    [KIND_RESOURCE_FLAVOR] = "spec: {nodeLabels: {zone: a}, tolerations: [{key: gpu}],"
                             " nodeTaints: [{key: gpu, effect: NoSchedule}], " AFFINITY "}",
    [KIND_ADMISSION_CHECK] =
        "spec: {controllerName: example.com/c}, status: {conditions: [{type: Active, " HOLDS "}]}",
    [KIND_COHORT] = "spec: {parentName: top, " QUOTA "}",
    [KIND_CLUSTER_QUEUE] =
        "metadata: {annotations: {sluice.dev/min-run-time: 10m}}, spec: {cohortName: top, " QUOTA
        ", namespaceSelector: {matchLabels: {team: a}}, queueingStrategy: StrictFIFO, stopPolicy:"
        " Hold, preemption: {withinClusterQueue: LowerOrNewerEqualPriority, reclaimWithinCohort:"
        " Any, borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 3}},"
        " admissionChecksStrategy: {admissionChecks: [{name: c, onFlavors: [f]}]}}",
    [KIND_LOCAL_QUEUE] = "spec: {clusterQueue: cq, stopPolicy: HoldAndDrain}",
    [KIND_WORKLOAD] =
        "metadata: {" OWNED "}, spec: {queueName: lq, priority: 3, podSets: [{name: main, count: 4,"
        " minCount: 2, " TEMPLATE "}]}, status: {conditions: [{type: Admitted, " HOLDS "}],"
        " admission: {clusterQueue: cq, podSetAssignments: [{name: main, count: 3, flavors:"
        " {cpu: f}, resourceUsage: {cpu: '3'}}]}, reclaimablePods: [{name: main, count: 1}],"
        " admissionChecks: [{name: c, state: Retry, message: m, retryCount: 0, podSetUpdates:"
        " [{name: main}], lastTransitionTime: '2026-01-01T00:00:00Z'}], requeueState: {count: 2,"
        " requeueAt: '2026-01-01T00:00:00Z'}, accumulatedPastExecutionTimeSeconds: 9,"
        " schedulingStats: {evictions: [{reason: R, underlyingCause: '', count: 1}]}}",
    [KIND_JOB] = "metadata: {labels: {kueue.x-k8s.io/queue-name: lq}, annotations:"
                 " {kueue.x-k8s.io/job-min-parallelism: '2'}}, spec: {parallelism: 4, completions:"
                 " 6, completionMode: Indexed, " TEMPLATE "}, status: {active: 1, terminating: 1,"
                 " completedIndexes: '0,2-3', conditions: [{type: Failed, status: 'False'}]}",
    [KIND_POD] = "metadata: {" OWNED "}, status: {phase: Running}",
};

struct desk {
    struct arena arena;
    struct config *config;
    struct decoder decoder;
    struct vector objects;
};

static void open_desk(struct desk *desk)
{
    struct error error;
    *desk = (struct desk){.config = configuration_parse(NULL, &error)};
    desk->decoder.settings = &desk->config->settings;
}

static void close_desk(struct desk *desk)
{
    VECTOR_FOR_EACH (struct object, object, &desk->objects)
        object_free(object);
    vector_release(&desk->objects);
    pod_shapes_release(&desk->decoder.shapes);
    config_free(desk->config);
    arena_release(&desk->arena);
}

static struct json *sample(struct desk *desk, enum kind_id kind, const char *changes)
{
    struct json *json = tree_yaml(&desk->arena, "{metadata: {" METADATA "}}");
    json_merge(json, tree_yaml(&desk->arena, "{%s}", samples[kind]));
    json_merge(json, tree_yaml(&desk->arena, "{%s}", changes));
    return json;
}

static const void *decode(struct desk *desk, enum kind_id kind, const char *changes)
{
    struct object *object = object_decode(&desk->decoder, kind, sample(desk, kind, changes));
    vector_push(&desk->objects, object);
    return object;
}

START_TEST(a_sound_object_has_no_problems)
{
    struct desk desk;
    open_desk(&desk);
    const struct object *object = decode(&desk, _i, "");
    ck_assert_msg(object->problems == NULL, "%s", object->problems->message);
    ck_assert_str_eq(object->key, kind_get(_i)->namespaced ? "team/one" : "one");
    ck_assert_str_eq(object->name, "one");
    ck_assert_uint_eq(object->resource_version, 7);
    ck_assert(object_has_finalizer(object, "f") && !object->deleting);
    close_desk(&desk);
}
END_TEST

START_TEST(a_cluster_queue_is_read)
{
    struct desk desk;
    open_desk(&desk);
    const struct cluster_queue_object *queue = decode(&desk, KIND_CLUSTER_QUEUE, "");
    const struct resource_quota *quotas = queue->quota.groups[0].flavors[0].resources;
    ck_assert(quotas[0].nominal == 4 * QUANTITY_ONE && quotas[0].borrowing_limit == 0);
    ck_assert(quotas[1].nominal == QUANTITY_ONE << 30 &&
              quotas[1].lending_limit == QUOTA_UNLIMITED);
    ck_assert(queue->quota.weight == 0.5 && queue->strict_fifo && queue->stop == STOP_HOLD);
    ck_assert(queue->preemption.within_queue == PREEMPT_LOWER_OR_NEWER_EQUAL);
    ck_assert(queue->preemption.reclaim == PREEMPT_ANY && queue->preemption.while_borrowing);
    ck_assert(queue->preemption.borrowing_threshold == 3 && queue->min_run_time == 600 * SECOND);

    const struct cluster_queue_object *bare = decode(&desk, KIND_CLUSTER_QUEUE, "spec: null");
    ck_assert(bare->quota.weight == 1 && !bare->namespaces.present && bare->interruptible);
    ck_assert(!bare->fungibility.next_when_borrowing && bare->fungibility.next_when_preempting);
    ck_assert(bare->preemption.within_queue == PREEMPT_NEVER && bare->terms != queue->terms);
    close_desk(&desk);
}
END_TEST

START_TEST(a_workloads_status_is_written_as_it_was_read)
{
    struct desk desk;
    open_desk(&desk);
    const struct workload_object *workload = decode(&desk, KIND_WORKLOAD, "");
    ck_assert_str_eq(workload->job_name, "j");
    ck_assert(workload_may_run(workload));
    ck_assert(json_equal(
        workload_status_diff(&desk.arena, &(struct workload_status){0}, &workload->status),
        json_get(sample(&desk, KIND_WORKLOAD, ""), "status")));

    struct workload_status changed = workload->status;
    struct condition condition = changed.conditions.items[0];
    condition.changed_at += 60 * SECOND;
    conditions_set(&desk.arena, &changed.conditions, condition);
    ck_assert(workload_status_equal(&changed, &workload->status));
    condition.status = "False";
    conditions_set(&desk.arena, &changed.conditions, condition);
    ck_assert_int_eq(changed.conditions.items[0].changed_at, condition.changed_at);
    ck_assert(workload_may_run(workload));
    conditions_remove(&desk.arena, &changed.conditions, CONDITION_ADMITTED);
    changed.admission = NULL;
    const struct json *patch = workload_status_diff(&desk.arena, &workload->status, &changed);
    ck_assert_str_eq(tree_show(&desk.arena, patch), "{\"conditions\":null,\"admission\":null}");
    close_desk(&desk);
}
END_TEST

static const struct job_case {
    const char *name, *changes;
    int32_t count, remaining;
    enum job_outcome outcome;
} job_cases[] = {
    {"finished indexes", "", 4, 3, JOB_UNFINISHED},
    {"failed indexes are done too", "status: {failedIndexes: '4-5'}", 4, 1, JOB_UNFINISHED},
    {"indexes past a lowered count", "status: {completedIndexes: '5-9,11'}", 4, 4, JOB_UNFINISHED},
    {"fewer completions", "spec: {completions: 3, completionMode: null}", 3, 3, JOB_UNFINISHED},
    {"a work queue", "spec: {completions: null, completionMode: null}, status: {succeeded: 1}", 4,
     3, JOB_UNFINISHED},
    {"complete", "status: {conditions: [{type: Complete, status: 'True'}]}", 4, 3, JOB_SUCCEEDED},
    {"failed", "status: {conditions: [{type: Failed, status: 'True'}]}", 4, 3, JOB_FAILED},
    {"about to fail", "status: {conditions: [{type: FailureTarget, status: 'True'}]}", 4, 3,
     JOB_UNFINISHED},
};

START_TEST(a_jobs_pods_are_counted)
{
    const struct job_case *c = &job_cases[_i];
    struct desk desk;
    open_desk(&desk);
    const struct job_object *job = decode(&desk, KIND_JOB, c->changes);
    ck_assert_msg(
        job->wanted.pod_sets[0].count == c->count && job->remaining_pods == c->remaining &&
            job->outcome == c->outcome && job->live_pods == 2,
        "%s: %d pods, %d remaining", c->name, job->wanted.pod_sets[0].count, job->remaining_pods);
    close_desk(&desk);
}
END_TEST

/* The first is a name that Kueue gives. A long one is cut to 253 bytes, but hashed whole. */
START_TEST(a_jobs_workload_has_kueues_name)
{
    struct arena arena = {0};
    ck_assert_str_eq(workload_name_for(&arena, kind_get(KIND_JOB), "name", "uid"),
                     "job-name-ef3a1");
    const char *name =
        workload_name_for(&arena, kind_get(KIND_JOB), arena_format(&arena, "%0250d", 0), "uid");
    ck_assert_str_eq(name, arena_format(&arena, "job-%0243d-8c13a", 0));
    arena_release(&arena);
}
END_TEST

static const struct problem_case {
    enum kind_id kind;
    const char *changes, *want_path;
    bool unsupported;
} problem_cases[] = {
    {KIND_LIMIT_RANGE, "spec: {limits: [{}, {type: Pod, max: {cpu: a}}]}", "spec.limits[1].max",
     false},
    {KIND_RUNTIME_CLASS, "overhead: {podFixed: {cpu: a}}", "overhead.podFixed", false},
    {KIND_RESOURCE_FLAVOR, "spec: {nodeLabels: {'a b': c}}", "spec.nodeLabels", false},
    {KIND_RESOURCE_FLAVOR, "spec: {nodeLabels: {cores: '2'}}", "spec.nodeAffinity", false},
    {KIND_RESOURCE_FLAVOR, "spec: {tolerations: [{}, {key: '!'}]}", "spec.tolerations[1]", false},
    {KIND_RESOURCE_FLAVOR, "spec: {nodeTaints: [{key: a}, {}]}", "spec.nodeTaints[1]", false},
    {KIND_RESOURCE_FLAVOR, "spec: {topologyName: t}", "spec.topologyName", true},
    {KIND_ADMISSION_CHECK, "spec: {controllerName: kueue.x-k8s.io/multikueue}",
     "spec.controllerName", true},
    {KIND_COHORT, "spec: {fairSharing: {weight: -1}}", "spec.fairSharing.weight", false},
    {KIND_COHORT, "spec: {fairSharing: {weight: 1n}}", "spec.fairSharing.weight", false},
    {KIND_COHORT, GROUPS(GROUP("cpu", "") "," GROUP("a, cpu", "")),
     "spec.resourceGroups[1].coveredResources[1]", false},
    {KIND_COHORT, GROUPS(GROUP("'a b'", "")), "spec.resourceGroups[0].coveredResources[0]", false},
    {KIND_COHORT, GROUPS(GROUP("", "{}")), IN_FLAVOR ".name", false},
    {KIND_COHORT, GROUPS(GROUP("", FLAVOR("") "," FLAVOR(""))),
     "spec.resourceGroups[0].flavors[1].name", false},
    {KIND_COHORT, GROUPS(GROUP("cpu", FLAVOR(""))), IN_FLAVOR ".resources", false},
    {KIND_COHORT, GROUPS(GROUP("", FLAVOR("{name: cpu}"))), IN_FLAVOR ".resources[0].name", false},
    {KIND_COHORT, GROUPS(GROUP("a", FLAVOR("{name: a}, {name: a}"))),
     IN_FLAVOR ".resources[1].name", false},
    {KIND_COHORT, GROUPS(GROUP("a", FLAVOR("{name: a, nominalQuota: lots}"))),
     IN_FLAVOR ".resources[0].nominalQuota", false},
    {KIND_COHORT, GROUPS(GROUP("a", FLAVOR("{name: a, borrowingLimit: -1n}"))),
     IN_FLAVOR ".resources[0].borrowingLimit", false},
    {KIND_CLUSTER_QUEUE, GROUPS(GROUP("a", FLAVOR("{name: a, lendingLimit: 1}"))),
     IN_FLAVOR ".resources[0].lendingLimit", false},
    {KIND_CLUSTER_QUEUE, "spec: {namespaceSelector: {matchLabels: {a: '!'}}}",
     "spec.namespaceSelector.matchLabels", false},
    {KIND_CLUSTER_QUEUE, "spec: {queueingStrategy: LIFO}", "spec.queueingStrategy", false},
    {KIND_CLUSTER_QUEUE, "spec: {preemption: {withinClusterQueue: Any}}",
     "spec.preemption.withinClusterQueue", false},
    {KIND_CLUSTER_QUEUE, "spec: {preemption: {reclaimWithinCohort: Never}}",
     "spec.preemption.borrowWithinCohort.policy", false},
    {KIND_CLUSTER_QUEUE, "spec: {flavorFungibility: {whenCanBorrow: a}}",
     "spec.flavorFungibility.whenCanBorrow", false},
    {KIND_CLUSTER_QUEUE, "spec: {admissionChecksStrategy: {admissionChecks: [{}, {}]}}",
     "spec.admissionChecksStrategy.admissionChecks[1].name", false},
    {KIND_CLUSTER_QUEUE, ANNOTATED(ANNOTATION_MIN_RUN_TIME, "10"),
     "metadata.annotations[" ANNOTATION_MIN_RUN_TIME "]", false},
    {KIND_CLUSTER_QUEUE, ANNOTATED(ANNOTATION_STARVATION_TIMEOUT, "-1h"),
     "metadata.annotations[" ANNOTATION_STARVATION_TIMEOUT "]", false},
    {KIND_CLUSTER_QUEUE, ANNOTATED(ANNOTATION_INTERRUPTIBLE, "no"),
     "metadata.annotations[" ANNOTATION_INTERRUPTIBLE "]", false},
    {KIND_CLUSTER_QUEUE, "spec: {admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}}",
     "spec.admissionScope.admissionMode", true},
    {KIND_CLUSTER_QUEUE, "spec: {concurrentAdmissionPolicy: {}}", "spec.concurrentAdmissionPolicy",
     true},
    {KIND_LOCAL_QUEUE, "spec: {clusterQueue: ''}", "spec.clusterQueue", false},
    {KIND_LOCAL_QUEUE, "spec: {stopPolicy: Drain}", "spec.stopPolicy", false},
    {KIND_WORKLOAD, "spec: {podSets: []}", "spec.podSets", false},
    {KIND_WORKLOAD, POD_SET("count: -1"), "spec.podSets[1]", false},
    {KIND_WORKLOAD, POD_SET("count: 1, minCount: 2"), "spec.podSets[1]", false},
    {KIND_WORKLOAD, POD_SET(""), "spec.podSets[1].template.spec.containers", false},
    {KIND_WORKLOAD, POD_SET("topologyRequest: {required: rack}"),
     "spec.podSets[1].topologyRequest.required", true},
    {KIND_WORKLOAD, "spec: {preemptionGates: [{name: a}]}", "spec.preemptionGates", true},
    {KIND_WORKLOAD,
     "status: {admission: {podSetAssignments: [{flavors: {a: f}, resourceUsage: {a: b}}]}}",
     "status.admission.podSetAssignments[0].resourceUsage", false},
    {KIND_JOB, LABELLED(LABEL_QUEUE_NAME, "My_Queue"), "metadata.labels[" LABEL_QUEUE_NAME "]",
     false},
    {KIND_JOB, LABELLED(LABEL_MAX_EXECUTION_TIME, "1h"),
     "metadata.labels[" LABEL_MAX_EXECUTION_TIME "]", false},
    {KIND_JOB, ANNOTATED(ANNOTATION_MIN_PARALLELISM, "5"),
     "metadata.annotations[" ANNOTATION_MIN_PARALLELISM "]", false},
    {KIND_JOB, ANNOTATED(ANNOTATION_COMPLETIONS_FOLLOW, "true"),
     "metadata.annotations[" ANNOTATION_COMPLETIONS_FOLLOW "]", false},
    {KIND_JOB, ANNOTATED(ANNOTATION_ELASTIC, "true"),
     "metadata.annotations[" ANNOTATION_ELASTIC "]", true},
    {KIND_JOB, "spec: {managedBy: kueue.x-k8s.io/multikueue}", "spec.managedBy", true},
    {KIND_JOB,
     "spec: {template: {" ANNOTATED("kueue.x-k8s.io/podset-required-topology", "rack") "}}",
     "spec.template.metadata.annotations[kueue.x-k8s.io/podset-required-topology]", true},
    {KIND_JOB, POD("containers: [{}, {resources: {limits: {cpu: -1}}}]"),
     "spec.template.spec.containers[1].resources.limits", false},
    {KIND_JOB, POD("initContainers: [{resources: {requests: {pods: 1}}}]"),
     "spec.template.spec.initContainers[0].resources.requests", false},
    {KIND_JOB, POD("initContainers: {}"), "spec.template.spec.initContainers", false},
    {KIND_JOB, POD("resources: 1"), "spec.template.spec.resources", false},
    {KIND_JOB, POD("overhead: {cpu: a}"), "spec.template.spec.overhead", false},
    {KIND_JOB, POD("nodeSelector: {a: 1}"), "spec.template.spec.nodeSelector", false},
    {KIND_JOB,
     POD("affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: 1}}"),
     "spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution",
     false},
    {KIND_JOB, POD("resourceClaims: [{name: a}]"), "spec.template.spec.resourceClaims", true},
};

START_TEST(a_problem_names_its_field)
{
    const struct problem_case *c = &problem_cases[_i];
    struct desk desk;
    open_desk(&desk);
    const struct object *object = decode(&desk, c->kind, c->changes);
    const char *start = arena_format(&desk.arena, "%s: ", c->want_path);
    const struct problem *problem = object->problems;
    while (problem != NULL && !text_has_prefix(problem->message, start))
        problem = problem->next;
    ck_assert_msg(problem != NULL, "no problem at %s; the first is '%s'", c->want_path,
                  object->problems == NULL ? "" : object->problems->message);
    ck_assert_msg(problem->unsupported == c->unsupported, "%s", problem->message);
    close_desk(&desk);
}
END_TEST

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the samples.
static void collect_values(struct json *json, struct vector *values)
{
    for (struct json *child = json->first; child != NULL; child = child->next) {
        vector_push(values, child);
        collect_values(child, values);
    }
}

static void overwrite(struct json *value, const struct json *with)
{
    struct json copy = *with;
    copy.key = value->key;
    copy.next = value->next;
    *value = copy;
}

/* Uses the object as the core would, which may be before anyone has looked at its problems. */
static void decode_and_use(struct desk *desk, enum kind_id kind, const struct json *json)
{
    struct object *object = object_decode(&desk->decoder, kind, json);
    struct arena arena = {0};
    const struct workload_spec *spec =
        kind == KIND_JOB ? &((struct job_object *)object)->wanted : NULL;
    if (kind == KIND_WORKLOAD) {
        const struct workload_object *workload = (struct workload_object *)object;
        spec = &workload->spec;
        workload_status_diff(&arena, &(struct workload_status){0}, &workload->status);
    }
    for (size_t i = 0; spec != NULL && i < spec->pod_set_count; i++) {
        const struct pod_shape *shape = spec->pod_sets[i].shape;
        struct resource_list request = {0};
        pod_request(&arena, shape, &(struct pod_surroundings){0}, desk->decoder.settings, &request,
                    &(struct error){0});
        for (size_t r = 0; shape->problem == NULL && r < request.count; r++)
            ck_assert(request.items[r].amount >= 0);
        node_rules_allow(&shape->nodes, &shape->nodes);
        node_affinity_encode(&arena, &shape->nodes);
    }
    ck_assert(object->key != NULL && object->name != NULL && object->uid != NULL);
    for (const struct problem *problem = object->problems; problem != NULL; problem = problem->next)
        ck_assert_msg(strstr(problem->message, ": ") != NULL, "no field in '%s'", problem->message);
    arena_release(&arena);
    object_free(object);
}

START_TEST(any_value_in_any_place_is_survived)
{
    struct desk desk;
    open_desk(&desk);
    struct json *strangers = tree_yaml(
        &desk.arena, "[null, true, '', '-', '0-9223372036854775807', -1, 0.5, 2147483647,"
                     " -2147483648, 9223372036854775807, 1.0e+99, '9Ei', [], [null, 1, [], {}], {},"
                     " {a: null, name: 1, b: {}}]");
    struct json *many = json_open_array(strangers, NULL);
    for (int i = 0; i <= NODE_TERMS_MAX; i++)
        json_open_object(many, NULL);
    struct vector values = {0};
    struct json *json = sample(&desk, _i, "");
    collect_values(json, &values);
    uint64_t seed = 1;
    VECTOR_FOR_EACH (struct json, value, &values) {
        JSON_FOR_EACH (stranger, strangers) {
            const struct json original = *value;
            overwrite(value, stranger);
            decode_and_use(&desk, _i, json);
            struct json *second = values.items[unit_random(&seed, values.count)];
            const struct json second_original = *second;
            overwrite(second, stranger);
            decode_and_use(&desk, _i, json);
            *second = second_original;
            *value = original;
        }
    }
    decode_and_use(&desk, _i, NULL);
    vector_release(&values);
    close_desk(&desk);
}
END_TEST

START_TEST(paths_escape_names)
{
    struct buffer path = {0};
    kind_path(&path, kind_get(KIND_JOB), "a/b", "../c?d");
    ck_assert_str_eq(buffer_text(&path), "/apis/batch/v1/namespaces/a%2Fb/jobs/..%2Fc%3Fd");
    buffer_clear(&path);
    kind_path(&path, kind_get(KIND_POD), NULL, NULL);
    ck_assert_str_eq(buffer_text(&path), "/api/v1/pods");
    buffer_release(&path);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("decode");
    TCase *tcase = unit_case(suite, "decode");
    UNIT_ADD_TABLE(tcase, a_sound_object_has_no_problems, samples);
    tcase_add_test(tcase, a_cluster_queue_is_read);
    tcase_add_test(tcase, a_workloads_status_is_written_as_it_was_read);
    UNIT_ADD_TABLE(tcase, a_jobs_pods_are_counted, job_cases);
    tcase_add_test(tcase, a_jobs_workload_has_kueues_name);
    UNIT_ADD_TABLE(tcase, a_problem_names_its_field, problem_cases);
    UNIT_ADD_TABLE(tcase, any_value_in_any_place_is_survived, samples);
    tcase_add_test(tcase, paths_escape_names);
    return suite;
}
