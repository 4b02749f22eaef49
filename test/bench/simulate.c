/*
 * How long `kubectl sluice simulate` takes over 100,000 jobs and 1,000 queues: from the text of the
 * files to the report. An argument picks the cases whose name contains it.
 */
#include <stdio.h>
#include <sys/resource.h>

#include "sluice/config.h"
#include "sluice/validate.h"
#include "support/measure.h"
#include "support/unit.h"

#define JOBS 100000
#define QUEUES 1000
#define NOMINAL_CPUS 16
#define TARGET_SECONDS 10.0
/* A job has 1 to 2 pods of 1 to 4 cpus, and runs for 1 to 60 minutes. */
#define MEAN_CPU_SECONDS (1.5 * 2.5 * 1830)

static const struct bench_case {
    const char *name;
    int queues_per_cohort;
    double load; /* what arrives, as a share of all quota */
    bool preempts;
    bool is_slow; /* known to miss the target, so it runs only when it is named */
} cases[] = {
    {"cohorts of 10, 80% load", 10, 0.8, false, false},
    {"cohorts of 10, 80% load, preemption", 10, 0.8, true, true},
    {"cohorts of 10, 120% load", 10, 1.2, false, true},
    {"cohorts of 10, 120% load, preemption", 10, 1.2, true, true},
    {"one cohort, 80% load", QUEUES, 0.8, false, true},
};

static void write_queues(struct buffer *out, const struct bench_case *c)
{
    buffer_add(out,
               "{apiVersion: " KUEUE_API_VERSION ", kind: ResourceFlavor, metadata: {name: f}}\n");
    for (int i = 0; i < QUEUES; i++)
        buffer_format(out,
                      "---\n{apiVersion: " KUEUE_API_VERSION ", kind: ClusterQueue,"
                      " metadata: {name: q%d}, spec: {cohortName: c%d, namespaceSelector: {},"
                      " preemption: {%s}, resourceGroups: [{coveredResources: [cpu, memory],"
                      " flavors: [{name: f, resources: [{name: cpu, nominalQuota: %d},"
                      " {name: memory, nominalQuota: 64Gi}]}]}]}}\n"
                      "---\n{apiVersion: " KUEUE_API_VERSION ", kind: LocalQueue,"
                      " metadata: {name: main, namespace: team%d}, spec: {clusterQueue: q%d}}\n",
                      i, i / c->queues_per_cohort,
                      c->preempts ? "withinClusterQueue: LowerPriority, reclaimWithinCohort: Any"
                                  : "",
                      NOMINAL_CPUS, i, i);
}

static void write_trace(struct buffer *out, const struct bench_case *c)
{
    uint64_t seed = 1;
    double span = JOBS * MEAN_CPU_SECONDS / (QUEUES * NOMINAL_CPUS * c->load);
    buffer_add(out, "namespace,queue,arrival,duration,pods,cpu,memory,priority\n");
    for (int i = 0; i < JOBS; i++) {
        size_t team = unit_random(&seed, QUEUES), seconds = 60 + unit_random(&seed, 3540);
        size_t pods = 1 + unit_random(&seed, 2), cpus = 1 + unit_random(&seed, 4);
        buffer_format(out, "team%zu,main,%.3f,%zu,%zu,%zu,%zuGi,%zu\n", team, span * i / JOBS,
                      seconds, pods, cpus, 2 * cpus, unit_random(&seed, 3));
    }
}

/* In a process of its own, for its peak memory. Returns whether it meets the target. */
static bool run_case(const void *bench_case)
{
    const struct bench_case *c = bench_case;
    struct buffer queues = {0}, trace = {0};
    write_queues(&queues, c);
    write_trace(&trace, c);
    int64_t began = measure_wall_time(), cpu_began = measure_cpu_time();
    struct config *config = config_default(NULL);
    struct manifests manifests = {0};
    manifests_parse(&manifests, "queues.yaml", queues.data, queues.length);
    manifests_parse(&manifests, "trace.csv", trace.data, trace.length);
    struct validation validation = {.manifests = &manifests,
                                    .cluster =
                                        virtual_cluster_new(&config->settings, VIRTUAL_EPOCH),
                                    .namespace = "default",
                                    .purpose = PURPOSE_SIMULATE};
    virtual_cluster_open(validation.cluster);
    validation_run(&validation);
    struct playback *playback = playback_new(&config->settings);
    VECTOR_FOR_EACH (const struct cue, cue, &validation.cues)
        playback_add(playback, cue);
    while (playback_step(playback, TIME_NEVER)) {
    }
    const struct json *total =
        json_get(playback_report(playback, &manifests.arena, false), "total");
    double seconds = (double)(measure_wall_time() - began) / SECOND;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    bool complete = json_int(json_get(total, "finished"), 0) == JOBS;
    printf("%-38s %7.2f %7.2f %8ld %11s %11s%s\n", c->name, seconds,
           (double)(measure_cpu_time() - cpu_began) / SECOND, usage.ru_maxrss >> 10,
           json_at(total, "waitSeconds.mean")->text, json_get(total, "preemptions")->text,
           !complete                   ? "  not every job finished"
           : seconds >= TARGET_SECONDS ? "  over the target"
                                       : "");
    return complete && seconds < TARGET_SECONDS;
}

int main(int count, char **arguments)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    printf("Simulating %d jobs over %d queues; the target is %.0f s\n", JOBS, QUEUES,
           TARGET_SECONDS);
    printf("%-38s %7s %7s %8s %11s %11s\n", "case", "wall s", "cpu s", "peak MiB", "mean wait s",
           "preemptions");
    bool met = true;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        if (count > 1 ? strstr(cases[i].name, arguments[1]) == NULL : cases[i].is_slow)
            continue;
        met &= measure_apart(run_case, &cases[i]);
    }
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
