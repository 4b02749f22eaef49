/* How long the core takes to explain the last of 10,000 pending Workloads, and to list them all. */
#include <stdio.h>

#include "harness/configuration.h"
#include "harness/tree.h"
#include "sluice/kube/system.h"
#include "sluice/manager.h"
#include "support/measure.h"

enum { PENDING = 10000, ADMITTED = 1000, REPEATS = 9 };

static const struct shape {
    const char *name;
    int queues, sizes, priorities;
    const char *preemption;
} shapes[] = {
    {"one queue, like jobs", 1, 1, 1, "{}"},
    {"one queue, 400 sorts of job", 1, 8, 50, "{withinClusterQueue: LowerPriority}"},
    {"one queue, no two alike", 1, 1, PENDING, "{}"},
    {"100 queues in a cohort", 100, 4, 3,
     "{withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}"},
};

struct cluster {
    struct manager *core;
    int version;
};

/* fields are those beside metadata, as YAML. */
static void add(struct cluster *cluster, enum kind_id kind, const char *name, const char *fields)
{
    struct arena arena = {0};
    cluster->version++;
    manager_list_item(cluster->core, kind,
                      tree_yaml(&arena,
                                "{metadata: {name: %s, namespace: %s, uid: u%d, resourceVersion: "
                                "'%d', creationTimestamp: '2026-01-01T00:00:00Z'}, %s}",
                                name, kind_get(kind)->namespaced ? "default" : "null",
                                cluster->version, cluster->version, fields));
    arena_release(&arena);
}

static void add_workload(struct cluster *cluster, const struct shape *shape, int number)
{
    struct arena arena = {0};
    bool admitted = number < ADMITTED;
    int queue = number % shape->queues, turn = number / shape->queues;
    const char *status = arena_format(
        &arena,
        "{conditions: [{type: QuotaReserved, status: 'True'}, {type: Admitted, status: 'True'}], "
        "admission: {clusterQueue: q%d, podSetAssignments: [{name: main, count: 1, "
        "flavors: {cpu: f}, resourceUsage: {cpu: 1}}]}}",
        queue);
    int priority = number == ADMITTED + PENDING - 1 ? -1 : turn / shape->sizes % shape->priorities;
    add(cluster, KIND_WORKLOAD, arena_format(&arena, "w%d", number),
        arena_format(
            &arena,
            "spec: {queueName: q%d, priority: %d, podSets: [{name: main, count: 1, template: "
            "{spec: {containers: [{resources: {requests: {cpu: %d}}}]}}}]}, status: %s",
            queue, admitted ? PENDING : priority, admitted ? 1 : 1 + turn % shape->sizes,
            admitted ? status : "{}"));
    arena_release(&arena);
}

static struct manager *load(const struct shape *shape, const struct settings *settings)
{
    struct cluster cluster = {.core = manager_new(settings, NULL)};
    struct arena arena = {0};
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        if (kind_followed(settings, kind) != NULL)
            manager_list_begin(cluster.core, kind);
    add(&cluster, KIND_NAMESPACE, "default", "spec: {}");
    add(&cluster, KIND_RESOURCE_FLAVOR, "f", "spec: {}");
    for (int queue = 0; queue < shape->queues; queue++) {
        const char *name = arena_format(&arena, "q%d", queue);
        add(&cluster, KIND_CLUSTER_QUEUE, name,
            arena_format(
                &arena,
                "spec: {cohortName: c, namespaceSelector: {}, preemption: %s, resourceGroups: "
                "[{coveredResources: [cpu], flavors: [{name: f, resources: "
                "[{name: cpu, nominalQuota: %d}]}]}]}",
                shape->preemption, ADMITTED / shape->queues));
        add(&cluster, KIND_LOCAL_QUEUE, name,
            arena_format(&arena, "spec: {clusterQueue: %s}", name));
    }
    for (int number = 0; number < ADMITTED + PENDING; number++)
        add_workload(&cluster, shape, number);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        if (kind_followed(settings, kind) != NULL)
            manager_list_end(cluster.core, kind, cluster.version);
    int64_t now = system_now();
    while (manager_run(cluster.core, now) <= now) {
    }
    arena_release(&arena);
    return cluster.core;
}

static void write_job(void *text, const struct json *job)
{
    json_write(text, job);
}

static double median_milliseconds(int64_t *times)
{
    return (double)measure_percentile(times, REPEATS, 50) / (double)MILLISECOND;
}

static void measure(const struct shape *shape, const struct settings *settings)
{
    struct manager *core = load(shape, settings);
    struct explainer explainer = manager_explainer(core);
    struct arena arena = {0};
    const struct question last = {"Workload", "default",
                                  arena_format(&arena, "w%d", ADMITTED + PENDING - 1), true};
    const struct json *answer = NULL;
    int64_t explaining[REPEATS], listing[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        struct buffer text = {0};
        int64_t began = system_uptime();
        answer = explain_object(&explainer, &last, &arena);
        explaining[i] = system_uptime() - began;
        explain_each_job(&explainer, &(struct job_filter){0}, write_job, &text);
        listing[i] = system_uptime() - began - explaining[i];
        buffer_release(&text);
    }
    const char *remedy = json_text(json_get(json_first(json_get(answer, "remedies")), "message"));
    printf("%-28s explain %6.1f ms, list %6.1f ms; %s at position %s: %s%s\n", shape->name,
           median_milliseconds(explaining), median_milliseconds(listing),
           json_text(json_get(answer, "blocker")), json_get(answer, "position")->text,
           remedy != NULL ? remedy : "no remedy",
           json_get(answer, "searchCutShort") != NULL ? " (search cut short)" : "");
    arena_release(&arena);
    manager_free(core);
}

int main(void)
{
    struct error error = {0};
    struct config *config = configuration_parse(NULL, &error);
    measure_require(config != NULL, error.message);
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++)
        measure(&shapes[i], &config->settings);
    config_free(config);
    return EXIT_SUCCESS;
}
