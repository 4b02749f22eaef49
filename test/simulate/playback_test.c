/* The figures of a simulation, against ones worked out by hand. */
#include "harness/tree.h"
#include "show.h"
#include "sluice/config.h"
#include "support/unit.h"

static struct config *config;
static struct show show, twin;

static void set_up(void)
{
    config = config_default(NULL);
}

static void tear_down(void)
{
    show_close(&show);
    show_close(&twin);
    config_free(config);
}

static const struct json *play(struct show *which, const char *objects, const char *trace,
                               int64_t until)
{
    show_open(which, &config->settings, objects, trace, PURPOSE_SIMULATE);
    const struct finding *finding = vector_at(&which->manifests.findings.all, 0);
    ck_assert_msg(which->playback != NULL, "%s", finding == NULL ? "" : finding->message);
    return show_play(which, until);
}

/* Lists match item by item, and objects by the fields that are wanted. */
static void expect(const struct json *wanted, const struct json *found, const char *path)
{
    struct arena *arena = &show.manifests.arena;
    ck_assert_msg(wanted->type == JSON_OBJECT  ? json_is(found, JSON_OBJECT)
                  : wanted->type == JSON_ARRAY ? json_count(wanted) == json_count(found)
                                               : json_equal(wanted, found),
                  "%s: wanted %s, found %.900s", path, tree_show(arena, wanted),
                  tree_show(arena, found));
    const struct json *item = json_first(found);
    JSON_FOR_EACH (member, wanted) {
        expect(member, member->key == NULL ? item : json_get(found, member->key),
               arena_format(arena, "%s.%s", path, member->key == NULL ? "[]" : member->key));
        item = item == NULL ? NULL : item->next;
    }
}

#define HEADER "queue,arrival,duration,cpu,priority\n"
#define RUN(start, end) "{startSeconds: " #start ", endSeconds: " #end "}"

static const struct {
    const char *name, *objects, *trace;
    int64_t until;
    const char *report;
} cases[] = {
    {"jobs take turns", FLAVOR QUEUE("q", CPU("4")), HEADER "q,0,100,3,\nq,10,100,2,\nq,20,30,1,\n",
     0,
     "{durationSeconds: 200, jobs: [" RUN(0, 100) "," RUN(100, 200) "," RUN(
         20, 50) "],"
                 " clusterQueues: [{name: q, finished: 3, waitSeconds: {mean: 30, median: 0, p95: "
                 "90, max: 90},"
                 " resources: [{peakUsage: '4', meanUsage: 2.65, utilisation: 0.6625, flavors: "
                 "[{name: f}]}]}]}"},
    {"a victim starts over, and waits twice",
     FLAVOR QUEUE("q", "preemption: {withinClusterQueue: LowerPriority}, " CPU("1")),
     HEADER "q,0,10,1,5\nq,0,100,1,-1\nq,50,20,1,0\n", 0,
     "{total: {preemptions: 1, evictions: 1}, jobs: [" RUN(
         0, 10) ", {startSeconds: 10,"
                " endSeconds: 170, waitSeconds: 30, preemptions: 1}, " RUN(50, 70) "]}"},
    {"borrowing passes the queue's quota, and a Cohort's counts in the total",
     FLAVOR QUEUE("q", "cohortName: c, " CPU("1")) KUEUE("Cohort", "c") "spec: {" CPU("3") "}\n",
     HEADER "q,0,10,2,\n", 0,
     "{clusterQueues: [{resources: [{utilisation: 2}]}], total: {resources: [{utilisation: "
     "0.5}]}}"},
    {"a later version of a queue is a change",
     FLAVOR QUEUE("q", CPU("1"))
         CLUSTER_QUEUE("q, annotations: {" ANNOTATION_SIMULATED_ARRIVAL ": 50s}", CPU("3")),
     HEADER "q,0,50,2,\n", 0,
     "{jobs: [" RUN(50, 100) "], total: {resources: [{nominalQuota: '3', utilisation: 0.5}]}}"},
    {"dates count from the earliest", FLAVOR QUEUE("q", CPU("9")),
     HEADER "q,2025-03-01 00:01,5,1,\nq,2025-02-28 23:59,5,1,\n", 0,
     "{jobs: [" RUN(0, 5) "," RUN(120, 125) "]}"},
    {"what can never start is left waiting, with its reason", FLAVOR QUEUE("q", CPU("1")),
     HEADER "q,0,60,1,\nnowhere,10,1,1,\n", 0,
     "{durationSeconds: 60, clusterQueues: [{name: '', waiting: 1}, {name: q}], jobs: [{}, {name:"
     " line-3, state: waiting, waitSeconds: 50, reason: LocalQueue nowhere doesn't exist}]}"},
    {"it stops when told", FLAVOR QUEUE("q", CPU("1")), HEADER "q,0,60,1,\nq,0,60,1,\nq,99,1,1,\n",
     30 * SECOND,
     "{durationSeconds: 30, notArrived: 1, total: {running: 1, waiting: 1, waitSeconds: {max: "
     "30}}}"},
    {"Jobs are suspended by the webhook, and one without a queue just runs",
     FLAVOR QUEUE("q", CPU("1")) JOB("generateName: a-, " IN("q") ", " TIMED("0", "1m"), "1")
         JOB("generateName: a-, " IN("q") ", " TIMED("5s", "1m"), "1")
             JOB("name: free, " TIMED("7", "1"), "9"),
     NULL, 0, "{jobs: [" RUN(0, 60) "," RUN(60, 120) "," RUN(7, 8) "]}"},
    {"a time limit drops a job, and frees its quota",
     FLAVOR QUEUE("q", CPU("1"))
         JOB("name: a, labels: {" LABEL_QUEUE_NAME ": q, " LABEL_MAX_EXECUTION_TIME ": '30'}", "1"),
     HEADER "q,1,10,1,\n", 0,
     "{total: {preemptions: 0, dropped: 1}, jobs: [{state: dropped, endSeconds: 30}, " RUN(
         30, 40) "]}"},
    {"admission checks pass at once",
     FLAVOR KUEUE("AdmissionCheck", "k") "spec: {controllerName: example.com/k}\n" QUEUE(
         "q", "admissionChecksStrategy: {admissionChecks: [{name: k}]}, " CPU("1"))
         JOB("name: a, " IN("q") ", " TIMED("0", "5"), "1"),
     HEADER "q,1,10,1,\n", 0, "{jobs: [" RUN(0, 5) "," RUN(5, 15) "]}"},
    {"a job's annotation says whose it is",
     OURS("ConcurrencyPolicy", "p") "spec: {group: '$(user.name)'}\n" JOB(
         "name: a, annotations: {sluice.dev/user: x}", "1")
         JOB("name: b, annotations: {sluice.dev/user: z}", "1")
             JOB("name: c, annotations: {sluice.dev/user: x}", "1"),
     NULL, 0, "{jobs: [{state: running}, {state: running}, {state: waiting}]}"},
    {"a concurrency policy holds rows back",
     FLAVOR QUEUE("q", CPU("9"))
         OURS("ConcurrencyPolicy", "p") "spec: {group: all, limit: 1, policy: Enqueue}\n",
     HEADER "q,1,10,1,\nq,2,10,1,\n", 0, "{jobs: [" RUN(1, 11) "," RUN(11, 21) "]}"},
};

START_TEST(the_report_has_the_figures)
{
    const struct json *report = play(&show, cases[_i].objects, cases[_i].trace,
                                     cases[_i].until ? cases[_i].until : TIME_NEVER);
    expect(tree_yaml(&show.manifests.arena, "%s", cases[_i].report), report, cases[_i].name);
}
END_TEST

#define PREEMPTS                                                                                   \
    "cohortName: c, preemption: {withinClusterQueue: LowerOrNewerEqualPriority, "                  \
    "reclaimWithinCohort: Any}, "
#define WORLD                                                                                      \
    FLAVOR QUEUE("q0", PREEMPTS CPU("4")) QUEUE("q1", PREEMPTS CPU("2"))                           \
        QUEUE("q2", "cohortName: c, queueingStrategy: StrictFIFO, " CPU("3"))

/*
 * A PlacementPolicy that selects nothing makes the rows take the long way, as Jobs. No two end at
 * once, for then the order of the writes would decide, as it does on a real server.
 */
START_TEST(rows_fare_the_same_as_workloads_and_as_jobs)
{
    uint64_t seed = _i + 1;
    struct buffer trace = {0};
    buffer_add(&trace, HEADER);
    for (int i = 0; i < 40; i++) {
        size_t queue = unit_random(&seed, 3), arrival = unit_random(&seed, 100000);
        size_t duration = 1 + unit_random(&seed, 30000), cpus = 1 + unit_random(&seed, 3);
        buffer_format(&trace, "q%zu,%zums,%zums,%zu,%zu\n", queue, arrival, duration, cpus,
                      unit_random(&seed, 3));
    }
    config->settings.pods_ready.block_admission = _i % 3 == 2;
    const struct json *as_jobs =
        play(&twin,
             WORLD OURS("PlacementPolicy",
                        "p") "spec: {queues: [none], tolerations: [{operator: Exists}]}\n",
             trace.data, TIME_NEVER);
    const struct json *report = play(&show, WORLD, trace.data, TIME_NEVER);
    ck_assert_int_gt(json_int(json_at(report, "total.preemptions"), 0), 0);
    ck_assert_int_eq(json_int(json_at(report, "total.finished"), 0), 40);
    ck_assert_int_gt(playback_cluster(twin.playback)->version,
                     playback_cluster(show.playback)->version);
    expect(as_jobs, report, "");
    buffer_release(&trace);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("playback");
    TCase *tests = unit_case(suite, "playback");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    UNIT_ADD_TABLE(tests, the_report_has_the_figures, cases);
    tcase_add_loop_test(tests, rows_fare_the_same_as_workloads_and_as_jobs, 0, 6);
    return suite;
}
