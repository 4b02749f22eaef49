/* Frameworks and descriptors turn kinds on, and each fault in a descriptor is placed. */
#include "sluice/config.h"
#include "support/unit.h"

#define HEADER "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nintegrations:\n"

static struct config *config;
static struct error error;

static void release(void)
{
    config_free(config);
}

static void ignore(void *context, enum log_level level, const char *message)
{
    (void)context, (void)level, (void)message;
}

static bool load(const char *text)
{
    const struct logger logger = {LOG_LEVEL_DEBUG, ignore, NULL};
    config = config_parse("f.yaml", text, strlen(text), NULL, &logger, &error);
    return config != NULL;
}

#define NAMES                                                                                      \
    "  descriptors:\n  - apiVersion: example.com/v1\n    kind: Widget\n    plural: widgets\n"
#define WIDGET NAMES "    suspend: spec.paused\n"
#define POD_SET(fields) WIDGET "    podSets: [{" fields "}]\n"
#define VALID POD_SET("name: main, template: spec.template")

static const struct enabling_case {
    const char *text, *want;
} enabling_cases[] = {
    {HEADER, "Job PipelineRun TaskRun"},
    {HEADER "  frameworks: []", "Job PipelineRun TaskRun"},
    {HEADER "  frameworks: [batch/job]", "Job"},
    {HEADER "  frameworks: [pod, tekton.dev/taskrun]", "Pod TaskRun"},
    {HEADER "  frameworks: [deployment]", "Pod Deployment"},
    {HEADER "  frameworks: [statefulset]", "Pod StatefulSet"},
    {HEADER "  frameworks: [leaderworkerset.x-k8s.io/leaderworkerset]", "Pod LeaderWorkerSet"},
    {HEADER "  frameworks: [ray.io/rayjob, trainer.kubeflow.org/trainjob]",
     "RayJob ClusterTrainingRuntime TrainingRuntime TrainJob"},
    {HEADER VALID, "Job PipelineRun TaskRun Widget"},
    {HEADER VALID "  frameworks: [kubeflow.org/tfjob]", "Widget TFJob"},
};

START_TEST(the_listed_kinds_are_on_and_no_others)
{
    const struct enabling_case *c = &enabling_cases[_i];
    ck_assert_msg(load(c->text), "%s", error.message);
    const struct settings *settings = &config->settings;
    struct buffer on = {0};
    buffer_format(
        &on, "%s%s%s%s%s%s%s", settings->batch_jobs ? " Job" : "", settings->pods ? " Pod" : "",
        settings->deployments ? " Deployment" : "", settings->stateful_sets ? " StatefulSet" : "",
        settings->leader_worker_sets ? " LeaderWorkerSet" : "",
        settings->pipeline_runs ? " PipelineRun" : "", settings->task_runs ? " TaskRun" : "");
    for (size_t i = 0; i < settings->described_kind_count; i++)
        buffer_format(&on, " %s", settings->described_kinds[i].name);
    ck_assert_str_eq(buffer_text(&on) + 1, c->want);
    buffer_release(&on);
}
END_TEST

#define OTHER(version, kind, plural)                                                               \
    "  descriptors:\n  - {apiVersion: " version ", kind: " kind ", plural: " plural                \
    ", suspend: spec.suspend, podSets: [{name: main, template: spec.template}]}\n"

static const struct enabling_case error_cases[] = {
    {HEADER "  frameworks: [ray.io/rayjobs]", "did you mean ray.io/rayjob?"},
    {HEADER "  descriptors: {kind: Widget}", "line 4: integrations.descriptors: expected a list"},
    {HEADER WIDGET, "line 5: integrations.descriptors[0].podSets: must be given"},
    {HEADER VALID "    succeded: a",
     "line 10: integrations.descriptors[0].succeded: unknown field; did you mean succeeded?"},
    {HEADER VALID "    layout: TrainJob", "layout: unknown field"},
    {HEADER NAMES "    suspend: spec.list[0].paused",
     "line 8: integrations.descriptors[0].suspend: must be keys joined by dots"},
    {HEADER NAMES "    suspend: status.paused", "suspend: must be below spec"},
    {HEADER POD_SET("name: a, template: 'spec.[a'"),
     "line 9: integrations.descriptors[0].podSets[0].template: \"spec.[a\" is not a path"},
    {HEADER POD_SET("name: a, template: spec template"), "is not a path"},
    {HEADER POD_SET("template: a"), "podSets[0]: give name for one pod set, or each"},
    {HEADER POD_SET("name: a, each: b, template: a"), "give name for one pod set, or each"},
    {HEADER POD_SET("name: a, nameFrom: b, template: a"), "go with each, not with name"},
    {HEADER POD_SET("name: Main, template: a"), "name: \"Main\" is not a valid name"},
    {HEADER POD_SET("name: a, template: a, count: -1"), "count: -1 is not a whole number from 0"},
    {HEADER POD_SET("name: a, template: a, count: {times: [a]}"),
     "count: expected a number, a path, or a mapping with one of path, exists"},
    {HEADER POD_SET("name: a, template: a, count: {min: []}"), "count.min: must be given"},
    {HEADER POD_SET("name: a, template: a, count: {min: [a], max: [b]}"),
     "count.max: unknown field"},
    {HEADER POD_SET("name: a, template: a, count: {product: [1, {path: a, defualt: 1}]}"),
     "count.product[1].defualt: unknown field; did you mean default?"},
    {HEADER POD_SET("name: a, template: a, defaultTemplate: {spec: {}}"),
     "defaultTemplate: must be a pod template"},
    {HEADER POD_SET(
         "name: a, template: a, defaultTemplate: {spec: {containers: [{image: {$path: 3}}]}}"),
     "containers[0].image.$path: expected a string"},
    {HEADER POD_SET("name: a, template: a, charge: [{atLeast: {cpu: lots}}]"),
     "charge[0].atLeast.cpu: "},
    {HEADER VALID "    ready: {atLeast: [a]}", "ready.atLeast: must list two numbers"},
    {HEADER VALID "    ready: {path: a, in: Running}", "ready.in: expected a list"},
    {HEADER VALID "    ready: {path: a, in: [b], default: 1}", "ready: give in or default"},
    {HEADER VALID "    refuse: [{field: spec.a}]", "refuse[0].because: must be given"},
    {HEADER OTHER("v1", "Widget", "widgets"), "\"v1\" is not a group and version"},
    {HEADER OTHER("a.b/v1", "Wid/get", "widgets"), "\"Wid/get\" is not a kind"},
    {HEADER OTHER("a.b/v1", "Widget", "../secrets"), "plural: \"../secrets\" is not a valid name"},
    {HEADER OTHER("batch/v1", "Job", "jobs"), "Job is built into Sluice"},
    {HEADER OTHER("ray.io/v2", "RayJob", "rayjobs") "  frameworks: [ray.io/rayjob]",
     "line 6: integrations.frameworks[0]: RayJob is enabled twice"},
};

START_TEST(a_fault_is_placed_and_explained)
{
    const struct enabling_case *c = &error_cases[_i];
    ck_assert_msg(!load(c->text), "accepted; wanted %s", c->want);
    ck_assert_msg(strstr(error.message, c->want) != NULL, "%s", error.message);
}
END_TEST

START_TEST(the_number_of_kinds_is_limited)
{
    struct buffer text = {0};
    buffer_add(&text, HEADER "  descriptors:\n");
    for (int i = 0; i < DESCRIBED_KINDS_MAX + _i; i++)
        buffer_format(&text,
                      "  - {apiVersion: g%d/v1, kind: A, plural: as, suspend: spec.a, podSets: "
                      "[{name: a, template: a}]}\n",
                      i);
    ck_assert(load(buffer_text(&text)) == (_i == 0));
    ck_assert(_i == 0 || strstr(error.message, "descriptors[64]: at most 64 kinds") != NULL);
    buffer_release(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("integrations");
    TCase *tcase = unit_case(suite, "integrations");
    tcase_add_checked_fixture(tcase, NULL, release);
    UNIT_ADD_TABLE(tcase, the_listed_kinds_are_on_and_no_others, enabling_cases);
    UNIT_ADD_TABLE(tcase, a_fault_is_placed_and_explained, error_cases);
    tcase_add_loop_test(tcase, the_number_of_kinds_is_limited, 0, 2);
    return suite;
}
