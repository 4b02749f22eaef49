/* The answer for each sort of wait, from the core on the API server in memory. */
#include "harness/action.h"
#include "harness/configuration.h"
#include "harness/driver.h"
#include "harness/tree.h"
#include "support/unit.h"

#define HOLDER "{job: a, queue: q}, "
#define PODS "{integrations: {frameworks: [batch/job, pod]}}"
#define OF_TWO "gated: true, podGroup: [g, 2]"
#define LENDER "{queue: other, cpu: 4, cohort: c}, "

/* Each explains j, to a user of its namespace. The objects are created one by one. */
static const struct answer_case {
    const char *name, *objects;
    const char *blocker, *reason;
    const char *says[3]; /* parts of the answer as JSON */
    const char *configuration;
    const char *kind; /* of j, if it is no Job */
} answer_cases[] = {
    {"no LocalQueue", "{job: j, queue: q}", "LocalQueue", "no such LocalQueue",
     .says = {"create LocalQueue q"}},
    {"no ClusterQueue", "{localQueue: q, queue: gone}, {job: j, queue: q}", "ClusterQueue",
     "no such ClusterQueue", .says = {"create ClusterQueue gone"}},
    {"a stopped ClusterQueue", "{queue: q, cpu: 1, stop: Hold}, {job: j, queue: q}", "ClusterQueue",
     "ClusterQueue is stopped", .says = {"resume clusterqueue/q", "\"position\":1"}},
    {"a namespace that is not selected",
     "{queue: q, cpu: 1, spec: {namespaceSelector: {matchLabels: {a: b}}}}, {job: j, queue: q}",
     "Namespace", "namespace not selected", .says = {"namespaceSelector"}},
    {"no priority class", "{queue: q, cpu: 1}, {job: j, queue: q, priority: top}", "Invalid",
     "no such priority class", .says = {"WorkloadPriorityClass top"}},
    {"no RuntimeClass", "{queue: q, cpu: 1}, {job: j, queue: q, pod: {runtimeClassName: r}}",
     "Invalid", "no such RuntimeClass", .says = {"RuntimeClass r"}},
    {"a gate",
     "{queue: q, cpu: 1}, "
     "{job: j, queue: q, annotations: {kueue.x-k8s.io/admission-gated-by: example.com/g}}",
     "Gated", "gated", .says = {"example.com/g"}},
    {"an admission check",
     "{check: k}, {queue: q, cpu: 1, checks: [{name: k}]}, {job: j, queue: q}", "AdmissionCheck",
     "check k", .says = {"\"state\":\"Reserved\""}},
    {"others' pods", "{queue: q, cpu: 2}, " HOLDER "{job: j, queue: q}", "PodsReady",
     "others' pods are not ready", .says = {"blockAdmission"},
     .configuration = "{waitForPodsReady: {timeout: 1h, blockAdmission: true}}"},
    {"victims that have not stopped",
     "{queue: q, cpu: 1, within: LowerPriority}, " HOLDER
     "{pod: p, of: a}, {job: j, queue: q, priority: high}",
     "Preemption", "waits for its victims to stop", .says = {"job-a-"}},
    {"a resource that is not covered",
     "{queue: q, cpu: 1}, {job: j, queue: q, requests: {x/gpu: 1}}", "NeverFits", "can never fit",
     .says = {"x/gpu unavailable", "\"remedies\":[]"}},
    {"a taint",
     "{flavor: t, spec: {nodeTaints: [{key: k, effect: NoSchedule}]}}, "
     "{queue: q, quota: {t: {cpu: 1}}}, {job: j, queue: q}",
     "NeverFits", "can never fit", .says = {"\"unsuitable\":\"untolerated taint k"}},
    {"too many pods", "{queue: q, cpu: 5}, {job: j, queue: q, pods: 8}", "NeverFits",
     "can never fit", .says = {"from 5 to 8", "parallelism from 8 to 5"}},
    {"the flavor that lacks least",
     "{flavor: big}, {queue: q, quota: {default: {cpu: 1}, big: {cpu: 3}}}, "
     "{job: j, queue: q, cpu: 4}",
     "NeverFits", "can never fit", .says = {"in flavor big from 3 to 4"}},
    {"a borrowing limit",
     LENDER
     "{queue: q, cohort: c, quota: {default: {cpu: {nominalQuota: 0, borrowingLimit: 1}}}}, " HOLDER
     "{job: j, queue: q}",
     "Quota", "not enough cpu",
     .says = {"\"field\":\"borrowingLimit\",\"value\":\"1\"",
              "borrowingLimit of ClusterQueue q for cpu in flavor default from 1 to 2"}},
    {"a lending limit",
     "{queue: other, cohort: c, quota: {default: {cpu: {nominalQuota: 4, lendingLimit: 1}}}}, "
     "{queue: q, cohort: c, cpu: 0}, " HOLDER "{job: j, queue: q}",
     "Quota", "not enough cpu", .says = {"\"keptByLendingLimits\":\"3\""}},
    {"holders of the same priority",
     "{queue: q, cpu: 1, within: LowerPriority}, " HOLDER "{job: j, queue: q}", "Quota",
     "not enough cpu",
     .says = {"holders have no lower priority", "priority-class=low", "\"preempts\":1"}},
    {"holders within their own quota",
     LENDER "{queue: q, cohort: c, cpu: 0, reclaim: Any}, {job: a, queue: other, cpu: 4}, "
            "{job: j, queue: q}",
     "Quota", "not enough cpu", .says = {"other queues are within their own quota"}},
    {"a protected holder",
     "{queue: q, cpu: 1, within: LowerPriority, annotations: {sluice.dev/min-run-time: "
     "1h}}, " HOLDER "{job: j, queue: q, priority: high}",
     "Quota", "not enough cpu", .says = {"may not be interrupted now"}},
    {"jobs ahead that would take a small raise",
     "{queue: q, cpu: 1}, " HOLDER "{job: b, queue: q}, {job: c, queue: q}, {job: j, queue: q}",
     "Quota", "not enough cpu", .says = {"from 1 to 4", "\"position\":3"}},
    {"the head of a strict line",
     "{queue: q, cpu: 2, strategy: StrictFIFO}, " HOLDER
     "{job: b, queue: q, cpu: 2}, {job: j, queue: q}",
     "JobAhead", "behind the head of the line", .says = {"job/b is first", "to BestEffortFIFO"}},
    {"a full group", "{job: a, group: g, policy: Enqueue}, {job: j, group: g, policy: Enqueue}",
     "Group", "waits for a slot", .says = {"\"name\":\"a\",\"state\":\"Running\""}},
    {"a pod", "{queue: q, cpu: 1}, " HOLDER "{pod: j, queue: q, gated: true}", "Quota",
     "not enough cpu", .says = {"from 1 to 2"}, .configuration = PODS, .kind = "Pod"},
    {"a group of pods",
     "{queue: q, cpu: 1}, {pod: j, queue: q, " OF_TWO "}, {pod: k, queue: q, " OF_TWO "}",
     "NeverFits", "can never fit",
     .says = {"\"kind\":\"Workload\",\"namespace\":\"default\",\"name\":\"g\""},
     .configuration = PODS, .kind = "Pod"},
    {"a group that lacks a pod", "{queue: q, cpu: 2}, {pod: j, queue: q, " OF_TWO "}", "Held",
     "cannot ask for quota yet", .configuration = PODS, .kind = "Pod"},
    {"a RunnerJob", "{runnerJob: j, spec: {runnerGroup: none, script: x}}", "Runner",
     "waits for a runner pod", .says = {"\"runnerGroup\":\"none\""}, .kind = "RunnerJob"},
    {"a Tekton run",
     "{job: a, group: g, policy: Enqueue}, {pipelineRun: j, group: g, policy: Enqueue, held: true}",
     "Group", "waits for a slot",
     .configuration = "{integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}",
     .kind = "PipelineRun"},
    {"no wait", "{queue: q, cpu: 1}, {job: j, queue: q}", NULL, NULL,
     .says = {"\"state\":\"Admitted\""}},
};

static void keep_job(void *jobs, const struct json *job)
{
    json_put(jobs, NULL, job);
}

START_TEST(each_wait_has_its_answer)
{
    const struct answer_case *c = &answer_cases[_i];
    struct schemas *schemas = schemas_new();
    struct error error = {0};
    struct arena arena = {0};
    struct config *config = configuration_parse(
        tree_yaml(&arena, "%s", c->configuration != NULL ? c->configuration : "{}"), &error);
    struct apiserver *server = apiserver_new(schemas);
    struct driver *driver = driver_new(server, (struct driver_options){0});
    struct actor actor = {.api = apiserver_api(server), .arena = &arena};
    bool ok = config != NULL && action_create_basics(&actor, &error);
    ck_assert_msg(ok, "%s: %s", c->name, error.message);
    driver_start(driver, &config->settings);
    JSON_FOR_EACH (object, tree_yaml(&arena, "[%s]", c->objects))
        ok = ok && action_perform(&actor, "create", object, &error) &&
             driver_run_until_idle(driver, &error);
    ck_assert_msg(ok, "%s: %s", c->name, error.message);

    struct explainer explainer = manager_explainer(driver_manager(driver));
    const struct json *answer = explain_object(
        &explainer, &(struct question){c->kind ? c->kind : "Job", "default", "j", false}, &arena);
    const char *text = tree_show(&arena, answer);
    ok = text_equal(json_text(json_get(answer, "blocker")), c->blocker) &&
         text_equal(json_text(json_get(answer, "reason")), c->reason);
    for (size_t i = 0; i < ARRAY_LENGTH(c->says) && c->says[i] != NULL; i++)
        ok = ok && strstr(text, c->says[i]) != NULL;
    ck_assert_msg(ok, "%s: %.2000s", c->name, text);
    struct json *listed = json_new(&arena, JSON_ARRAY);
    explain_each_job(&explainer, &(struct job_filter){.namespace = "default"}, keep_job, listed);
    size_t rows = 0;
    JSON_FOR_EACH (job, listed)
        rows += json_equal(json_get(job, "name"), json_get(answer, "name")) &&
                json_equal(json_get(job, "reason"), json_get(answer, "reason"));
    ck_assert_msg(rows == 1, "%s: list has %.2000s", c->name, tree_show(&arena, listed));
    driver_free(driver);
    apiserver_free(server);
    config_free(config);
    arena_release(&arena);
    schemas_free(schemas);
}
END_TEST

/* Against the labels a=1 and b=x. */
static const struct selector_case {
    const char *text;
    int matches; /* -1: it cannot be read */
} selector_cases[] = {
    {"a=1", 1},        {" a == 1 , b ", 1}, {"a!=1", 0},    {"c!=1", 1},    {"b in (y, x)", 1},
    {"b notin(x)", 0}, {"!c", 1},           {"! a", 0},     {"a>0", 1},     {"a<1", 0},
    {"b=", 0},         {"a in (1", -1},     {"a=1,", -1},   {"=1", -1},     {"a b", -1},
    {"a>x", -1},       {"!a=1", -1},        {"a in 1", -1}, {"a=\033", -1},
};

START_TEST(selectors_read_as_kubectl_reads_them)
{
    const struct selector_case *c = &selector_cases[_i];
    const struct labels labels = {(struct label[]){{"a", "1"}, {"b", "x"}}, 2};
    struct arena arena = {0};
    struct selector selector;
    struct error error;
    int matches = explain_parse_selector(&arena, c->text, &selector, &error)
                      ? selector_matches(&selector, &labels)
                      : -1;
    ck_assert_msg(matches == c->matches, "%s: got %d", c->text, matches);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("answers");
    TCase *tcase = unit_case(suite, "answers");
    tcase_add_loop_test(tcase, each_wait_has_its_answer, 0, ARRAY_LENGTH(answer_cases));
    tcase_add_loop_test(tcase, selectors_read_as_kubectl_reads_them, 0,
                        ARRAY_LENGTH(selector_cases));
    return suite;
}
