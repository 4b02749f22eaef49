/*
 * How long the core takes to choose victims among 10,000 admitted Workloads: its CPU time from the
 * arrival of an urgent Job to the first request that evicts.
 */
#include <stdio.h>

#include "sluice/api.h"
#include "sluice/config.h"
#include "sluice/manager.h"
#include "support/measure.h"
#include "support/unit.h"
#include "support/yes_server.h"

#define ADMITTED 10000
#define QUEUES_PER_COHORT 5
#define TRIALS 9
#define TARGET (5 * MILLISECOND)
#define START (INT64_C(1800000000) * SECOND)
#define POD_SPEC "{containers: [{name: c, resources: {requests: {cpu: 1, memory: 1Gi}}}]}"

/* Every pod asks for the same cpu and memory, and all of both is in use. */
static const struct bench_case {
    const char *name;
    int queues; /* with more than one, the Job's queue has lent all it has to the others */
    bool fair_sharing;
    int victims;
} cases[] = {
    {"within one queue", 1, false, 2},
    {"within one queue", 1, false, 100},
    {"reclaim across 20 queues", 20, false, 2},
    {"reclaim across 20 queues", 20, false, 100},
    {"fair sharing across 20 queues", 20, true, 2},
    {"fair sharing across 20 queues", 20, true, 100},
};

/* The objects that each trial starts from. Names are unique across kinds. */
struct cluster {
    struct arena arena;
    struct vector objects[KIND_COUNT];
};

struct trial {
    struct manager *manager;
    struct yes_server server;
    struct map victims; /* by name */
    int64_t spent, spent_choosing;
};

static struct json *make(struct arena *arena, const char *yaml)
{
    struct error error = {0};
    struct json *documents = yaml_parse(arena, yaml, strlen(yaml), &error);
    measure_require(documents != NULL, error.message);
    return documents->first;
}

static void add(struct cluster *cluster, enum kind_id kind, const char *yaml)
{
    vector_push(&cluster->objects[kind], make(&cluster->arena, yaml));
}

static void add_queue(struct cluster *cluster, int queue, int nominal)
{
    struct arena *arena = &cluster->arena;
    int cohort = queue / QUEUES_PER_COHORT;
    if (queue % QUEUES_PER_COHORT == 0)
        add(cluster, KIND_COHORT,
            arena_format(arena, "{metadata: {name: cohort%d}, spec: {parentName: root}}", cohort));
    add(cluster, KIND_CLUSTER_QUEUE,
        arena_format(arena,
                     "{metadata: {name: cq%d}, spec: {cohortName: cohort%d, namespaceSelector: {},"
                     " preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any},"
                     " resourceGroups: [{coveredResources: [cpu, memory], flavors: [{name: plain,"
                     " resources: [{name: cpu, nominalQuota: %d},"
                     " {name: memory, nominalQuota: %dGi}]}]}]}}",
                     queue, cohort, nominal, nominal));
    add(cluster, KIND_LOCAL_QUEUE,
        arena_format(arena, "{metadata: {name: lq%d, namespace: team}, spec: {clusterQueue: cq%d}}",
                     queue, queue));
}

static void add_admitted(struct cluster *cluster, int index, int queue, uint64_t *seed)
{
    struct arena *arena = &cluster->arena;
    const char *holds =
        arena_format(arena, "status: 'True', reason: Held, lastTransitionTime: '%s'",
                     time_format(START - (int64_t)unit_random(seed, 3600) * SECOND).text);
    add(cluster, KIND_WORKLOAD,
        arena_format(arena,
                     "{metadata: {name: w%d, namespace: team}, spec: {queueName: lq%d,"
                     " priority: %zu, podSets: [{name: main, template: {spec: " POD_SPEC "}}]},"
                     " status: {admission: {clusterQueue: cq%d, podSetAssignments: [{name: main,"
                     " flavors: {cpu: plain, memory: plain},"
                     " resourceUsage: {cpu: 1, memory: 1Gi}}]}, conditions: ["
                     "{type: QuotaReserved, %s}, {type: Admitted, %s}, {type: PodsReady, %s}]}}",
                     index, queue, unit_random(seed, 10), queue, holds, holds, holds));
}

static void populate(struct cluster *cluster, int queues)
{
    add(cluster, KIND_NAMESPACE, "{metadata: {name: team}}");
    add(cluster, KIND_RESOURCE_FLAVOR, "{metadata: {name: plain}}");
    add(cluster, KIND_WORKLOAD_PRIORITY_CLASS, "{metadata: {name: urgent}, value: 1000}");
    for (int queue = 0; queue < queues; queue++)
        add_queue(cluster, queue, ADMITTED / queues);
    uint64_t seed = 1;
    for (int i = 0; i < ADMITTED; i++)
        add_admitted(cluster, i, queues == 1 ? 0 : 1 + i % (queues - 1), &seed);
}

/* A victim may go on to preempt others in its turn, and those do not count. */
static bool is_evicted_for_job(const struct json *workload)
{
    JSON_FOR_EACH (condition, json_at(workload, "status.conditions")) {
        if (text_equal(json_text(json_get(condition, "type")), CONDITION_PREEMPTED) &&
            text_equal(json_text(json_get(condition, "status")), "True") &&
            strstr(json_text(json_get(condition, "message")), "hurry") != NULL)
            return true;
    }
    return false;
}

static const struct json *answer(struct trial *trial, const struct request *request)
{
    struct json *object = yes_server_answer(&trial->server, request);
    if (is_evicted_for_job(object)) {
        if (trial->victims.count == 0)
            trial->spent_choosing = trial->spent;
        map_put(&trial->victims, json_text(json_at(object, "metadata.name")), object);
    }
    return object;
}

/* Until the core rests, or has evicted enough. Only time inside the core counts. */
static void play(struct trial *trial, int64_t now, int victims)
{
    while (trial->victims.count < (size_t)victims) {
        int64_t began = measure_cpu_time();
        struct request *request = manager_next_request(trial->manager, now);
        trial->spent += measure_cpu_time() - began;
        if (request != NULL) {
            const struct reply reply = {.status = 200, .body = answer(trial, request)};
            began = measure_cpu_time();
            manager_request_done(trial->manager, request, &reply, now);
            trial->spent += measure_cpu_time() - began;
        } else if (manager_next_wake(trial->manager) > now) {
            return;
        }
    }
}

static int64_t run_trial(const struct bench_case *c, const struct cluster *cluster)
{
    struct config *config = config_default(NULL);
    config->settings.batch_jobs = true;
    config->settings.fair_sharing = c->fair_sharing;
    config->settings.fair_strategies[0] = FAIR_AT_MOST_FINAL_SHARE;
    config->settings.fair_strategies[1] = FAIR_BELOW_INITIAL_SHARE;
    config->settings.fair_strategy_count = 2;
    struct trial trial = {manager_new(&config->settings, NULL),
                          .server.now = START - 3600 * SECOND};
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        manager_list_begin(trial.manager, kind);
        VECTOR_FOR_EACH (struct json, object, &cluster->objects[kind])
            manager_list_item(trial.manager, kind, yes_server_save(&trial.server, object));
        manager_list_end(trial.manager, kind, (uint64_t)trial.server.version);
    }
    manager_lead(trial.manager);
    play(&trial, START, 1);
    play(&trial, START + 5 * SECOND, 1);
    measure_require(trial.victims.count == 0, "Workloads were evicted before the Job came");

    struct json *job =
        make(&trial.server.arena,
             arena_format(&trial.server.arena,
                          "{metadata: {name: hurry, namespace: team, labels: {" LABEL_QUEUE_NAME
                          ": lq0, " LABEL_PRIORITY_CLASS ": urgent}}, spec: {suspend: true,"
                          " parallelism: %d, template: {spec: " POD_SPEC "}}}",
                          c->victims));
    yes_server_save(&trial.server, job);
    int64_t began = measure_cpu_time();
    manager_watch_event(trial.manager, KIND_JOB, false, job);
    trial.spent = measure_cpu_time() - began;
    play(&trial, START + 10 * SECOND, c->victims);
    measure_require(trial.victims.count == (size_t)c->victims,
                    arena_format(&trial.server.arena, "%s: %zu victims, not %d", c->name,
                                 trial.victims.count, c->victims));

    manager_free(trial.manager);
    config_free(config);
    map_release(&trial.victims);
    yes_server_release(&trial.server);
    return trial.spent_choosing;
}

/* Returns whether the median meets the target. */
static bool run_case(const struct bench_case *c)
{
    struct cluster cluster = {0};
    populate(&cluster, c->queues);
    int64_t times[TRIALS];
    for (size_t i = 0; i < TRIALS; i++)
        times[i] = run_trial(c, &cluster);
    int64_t median = measure_percentile(times, TRIALS, 50);
    printf("%-30s %7d %9.2f %9.2f%s\n", c->name, c->victims, (double)median / MILLISECOND,
           (double)measure_percentile(times, TRIALS, 100) / MILLISECOND,
           median < TARGET ? "" : "  over the target");
    (void)fflush(stdout);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        vector_release(&cluster.objects[kind]);
    arena_release(&cluster.arena);
    return median < TARGET;
}

int main(void)
{
    printf("Choosing victims among %d admitted Workloads, %d trials each; the target is %d ms\n",
           ADMITTED, TRIALS, (int)(TARGET / MILLISECOND));
    printf("%-30s %7s %9s %9s\n", "case", "victims", "median ms", "worst ms");
    bool met = true;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        met &= run_case(&cases[i]);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
