/* Each effect that a diff can foretell. */
#include "sluice/simulate/forecast.h"

#include "harness/tree.h"
#include "show.h"
#include "sluice/config.h"
#include "support/unit.h"

#define TWO_FLAVORS(first, second)                                                                 \
    "resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, "      \
    "nominalQuota: " first "}]}, {name: g, resources: [{name: cpu, nominalQuota: " second "}]}]}]"
#define FLAVORS FLAVOR KUEUE("ResourceFlavor", "g")
#define JOB_IN_Q(name) JOB("name: " name ", " IN("q"), "1")
#define REPLACING(name)                                                                            \
    JOB("name: " name ", annotations: {sluice.dev/concurrency-group: g, "                          \
        "sluice.dev/concurrency-policy: Replace}",                                                 \
        "1")

/* The manager has acted on what is settled, and not yet on what is fresh. */
static const struct {
    const char *settled, *fresh, *change, *forecast;
} cases[] = {
    {FLAVOR QUEUE("q", CPU("1")) JOB_IN_Q("a"), "", CLUSTER_QUEUE("q", CPU("0")), ""},
    {FLAVOR QUEUE("q", CPU("1")) JOB_IN_Q("a"),
     CLUSTER_QUEUE("q", "stopPolicy: HoldAndDrain, " CPU("1")),
     CLUSTER_QUEUE("q", "stopPolicy: Hold"), "a:keep "},
    {FLAVORS QUEUE("q", TWO_FLAVORS("1", "1")), JOB_IN_Q("a"),
     CLUSTER_QUEUE("q", TWO_FLAVORS("0", "1")), "a:move "},
    {FLAVORS KUEUE("WorkloadPriorityClass", "top") "value: 9\n" QUEUE(
         "q", "preemption: {withinClusterQueue: LowerPriority}, " TWO_FLAVORS("2", "0"))
         JOB_IN_Q("a"),
     "",
     CLUSTER_QUEUE("q", TWO_FLAVORS("2", "1"))
         JOB("name: b, labels: {" LABEL_QUEUE_NAME ": q, " LABEL_PRIORITY_CLASS ": top}", "2"),
     "a:restart b:start "},
    {FLAVOR KUEUE("AdmissionCheck", "k") "spec: {controllerName: example.com/k}\n" QUEUE(
         "q", "admissionChecksStrategy: {admissionChecks: [{name: k}]}, " CPU("1")),
     "", JOB_IN_Q("a") JOB_IN_Q("b"), "a:reserve b:wait "},
    {REPLACING("a"), "", REPLACING("b"), "a:cancel b:start "},
    {FLAVOR QUEUE("q", "cohortName: c, " CPU("1")) KUEUE("Cohort", "c"), "",
     KUEUE("Cohort", "c") "spec: {parentName: d}\n" KUEUE("Cohort", "d") "spec: {parentName: c}\n",
     "q:Frozen "},
};

static void apply(struct virtual_cluster *cluster, const char *text)
{
    struct manifests manifests = {0};
    manifests_parse(&manifests, "f", text, strlen(text));
    struct validation validation = {&manifests, cluster, "default", PURPOSE_DIFF, .objects = 0};
    validation_run(&validation);
    ck_assert_uint_eq(manifests.findings.errors, 0);
    vector_release(&validation.cues);
    manifests_release(&manifests);
}

static struct virtual_cluster *copy_of(const struct virtual_cluster *live)
{
    struct virtual_cluster *copy = virtual_cluster_new(live->settings, live->now + 60 * SECOND);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        MAP_FOR_EACH (const struct stored, stored, &live->objects[kind])
            virtual_cluster_import(copy, kind, stored->json);
    virtual_cluster_open(copy);
    return copy;
}

START_TEST(a_forecast_names_only_what_the_change_does)
{
    struct config *config = config_default(NULL);
    struct virtual_cluster *live = virtual_cluster_new(&config->settings, VIRTUAL_EPOCH);
    virtual_cluster_open(live);
    apply(live, cases[_i].settled);
    MAP_FOR_EACH (struct stored, check, &live->objects[KIND_ADMISSION_CHECK])
        virtual_cluster_assert(live, check, CONDITION_ACTIVE, "Ready");
    virtual_cluster_publish(live);
    apply(live, cases[_i].fresh);

    struct virtual_cluster *unchanged = copy_of(live), *changed = copy_of(live);
    apply(changed, cases[_i].change);
    struct arena arena = {0};
    struct buffer text = {0};
    const struct json *forecast = forecast_compare(unchanged, changed, &arena);
    JSON_FOR_EACH (queue, json_get(forecast, "clusterQueues"))
        buffer_format(&text, "%s:%s ", tree_text(queue, "name"), tree_text(queue, "to"));
    JSON_FOR_EACH (job, json_get(forecast, "jobs"))
        buffer_format(&text, "%s:%s ", tree_text(job, "name"), tree_text(job, "effect"));
    ck_assert_str_eq(buffer_text(&text), cases[_i].forecast);
    buffer_release(&text);
    arena_release(&arena);
    virtual_cluster_free(changed);
    virtual_cluster_free(unchanged);
    virtual_cluster_free(live);
    config_free(config);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("forecast");
    UNIT_ADD_TABLE(unit_case(suite, "forecast"), a_forecast_names_only_what_the_change_does, cases);
    return suite;
}
