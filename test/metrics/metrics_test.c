/* What a scrape holds after given occurrences and reports. */
#include <math.h>
#include <time.h>

#include "sluice/metrics.h"
#include "support/unit.h"

#define ROLE "replica_role=\"standalone\""

static struct metrics *metrics;
static struct buffer page;

struct world {
    struct cluster_queue_report queue;
    struct local_queue_report local;
    struct cohort_report cohorts[2];
};

static const struct quota_report quota = {.flavor = "f",
                                          .resource = "cpu",
                                          .nominal = 4,
                                          .borrowing_limit = -1,
                                          .lending_limit = 0,
                                          .reserved = 2.5,
                                          .admitted = 0.1,
                                          .subtree_quota = 0x1p40};

#define USAGE(name)                                                                                \
    {                                                                                              \
        name, {1, 2, 4, 3, 5}, &quota, 1                                                           \
    }
static const struct world usual = {
    .queue = {USAGE("q"), {0}, "c", "top", "Frozen", "FlavorNotFound", false, INFINITY},
    .local = {USAGE("l"), "ns", true},
    .cohorts = {{USAGE("c"), "top", "top", 250}, {USAGE("top"), "", "top", -1}},
};

static void report(const void *source, const struct report_visitor *visitor)
{
    const struct world *world = source;
    if (world == NULL)
        return;
    visitor->cluster_queue(visitor->context, &world->queue);
    if (visitor->local_queue != NULL)
        visitor->local_queue(visitor->context, &world->local);
    for (size_t i = 0; i < ARRAY_LENGTH(world->cohorts); i++)
        visitor->cohort(visitor->context, &world->cohorts[i]);
}

static void scrape(const struct world *world)
{
    buffer_clear(&page);
    struct metrics_scrape *pieces = metrics_scrape_new(metrics, report, world, 7);
    for (size_t before = 0; metrics_scrape_next(pieces, &page); before = page.length)
        ck_assert_uint_gt(page.length, before);
    metrics_scrape_free(pieces);
}

static bool shows(const char *text)
{
    return strstr(buffer_text(&page), text) != NULL;
}

static void check_line(const char *line)
{
    char *whole = text_format("\n%s\n", line);
    ck_assert_msg(shows(whole), "no line %s", line);
    free(whole);
}

static void notice(struct occurrence occurrence)
{
    const char **texts[] = {&occurrence.cluster_queue, &occurrence.namespace,
                            &occurrence.local_queue,   &occurrence.priority_class,
                            &occurrence.reason,        &occurrence.cause};
    const char *fallbacks[] = {"q", "ns", "l", "", "", ""};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        *texts[i] = *texts[i] == NULL ? fallbacks[i] : *texts[i];
    struct observer observer = metrics_observer(metrics);
    observer.notice(observer.context, &occurrence);
}

static void start_with(bool everything, bool election)
{
    struct config *config = config_default(NULL);
    config->metrics.cluster_queue_resources = everything;
    config->metrics.local_queues = config->metrics.cohorts = everything;
    config->election.enabled = election;
    metrics_free(metrics);
    metrics = metrics_new(config, "v1.2.3");
    config_free(config);
}

static void start(void)
{
    start_with(true, false);
}

static void stop(void)
{
    metrics_free(metrics);
    metrics = NULL;
    buffer_release(&page);
}

static void live_a_life(void)
{
    notice((struct occurrence){OCCURRENCE_ADMISSION_ATTEMPT, .reason = "success"});
    notice((struct occurrence){OCCURRENCE_ADMISSION_ATTEMPT, .reason = "inadmissible"});
    metrics_record_run(metrics, 4 * MILLISECOND);
    notice((struct occurrence){OCCURRENCE_QUOTA_RESERVED, .wait = -5 * SECOND});
    notice((struct occurrence){OCCURRENCE_ADMITTED, .wait = 2500 * MILLISECOND, .stage_wait = -1});
    notice((struct occurrence){OCCURRENCE_ADMITTED, .wait = 50000 * SECOND, .stage_wait = SECOND});
    notice((struct occurrence){OCCURRENCE_PODS_READY, .wait = 9 * SECOND, .stage_wait = SECOND});
    notice((struct occurrence){OCCURRENCE_EVICTED, .reason = "R", .cause = "C", .first = true});
    notice((struct occurrence){OCCURRENCE_EVICTED, .reason = "R", .cause = "C", .stage_wait = -1});
    notice((struct occurrence){OCCURRENCE_PREEMPTED, .reason = "InClusterQueue"});
    notice((struct occurrence){OCCURRENCE_FINISHED, .priority_class = "a\"\\\n\xff\u00e9"});
    metrics_record_request(metrics, "PATCH", "jobs", 409, SECOND);
    metrics_record_request(metrics, "PATCH", "jobs", 503, SECOND);
    metrics_record_request(metrics, "PATCH", "jobs", 0, -1);
    metrics_record_watch_restart(metrics, "pods", "expired");
    metrics_record_webhook(metrics, "/job", 200, 2 * MILLISECOND);
}

#define QUEUE "{cluster_queue=\"q\"," ROLE
#define CLASS "{cluster_queue=\"q\",priority_class=\"\"," ROLE
#define EVICTION "priority_class=\"\",reason=\"R\"," ROLE ",underlying_cause=\"C\"}"
#define QUOTA "flavor=\"f\"," ROLE ",resource=\"cpu\"}"
#define QUEUE_QUOTA "{cluster_queue=\"q\",cohort=\"c\"," QUOTA
#define LOCAL "name=\"l\",namespace=\"ns\","

static const char *const lines[] = {
    "# TYPE kueue_admitted_workloads_total counter",
    "# TYPE kueue_admission_wait_time_seconds histogram",
    "# TYPE kueue_pending_workloads gauge",
    "kueue_admission_attempts_total{" ROLE ",result=\"success\"} 1",
    "kueue_admission_attempt_duration_seconds_sum{" ROLE ",result=\"inadmissible\"} 0.002",
    "kueue_quota_reserved_wait_time_seconds_sum" CLASS "} 0",
    "kueue_admitted_workloads_total" CLASS "} 2",
    "kueue_admission_wait_time_seconds_bucket" CLASS ",le=\"1\"} 0",
    "kueue_admission_wait_time_seconds_bucket" CLASS ",le=\"2.5\"} 1",
    "kueue_admission_wait_time_seconds_bucket" CLASS ",le=\"40960\"} 1",
    "kueue_admission_wait_time_seconds_bucket" CLASS ",le=\"+Inf\"} 2",
    "kueue_admission_wait_time_seconds_sum" CLASS "} 50002.5",
    "kueue_admission_checks_wait_time_seconds_count" CLASS "} 1",
    "kueue_ready_wait_time_seconds_sum" CLASS "} 9",
    "kueue_admitted_until_ready_wait_time_seconds_sum" CLASS "} 1",
    "kueue_evicted_workloads_total{cluster_queue=\"q\"," EVICTION " 2",
    "kueue_evicted_workloads_once_total{cluster_queue=\"q\"," EVICTION " 1",
    "kueue_local_queue_evicted_workloads_total{" LOCAL EVICTION " 2",
    "kueue_preempted_workloads_total{preempting_cluster_queue=\"q\",reason=\"InClusterQueue\"," ROLE
    "} 1",
    "kueue_finished_workloads_total{cluster_queue=\"q\","
    "priority_class=\"a\\\"\\\\\\n\ufffd\u00e9\"," ROLE "} 1",
    "kueue_pending_workloads" QUEUE ",status=\"active\"} 1",
    "kueue_pending_workloads" QUEUE ",status=\"inadmissible\"} 2",
    "kueue_admitted_active_workloads" QUEUE "} 3",
    "kueue_reserving_active_workloads" QUEUE "} 4",
    "kueue_finished_workloads" QUEUE "} 5",
    "kueue_cluster_queue_status" QUEUE ",status=\"pending\"} 1",
    "kueue_cluster_queue_status" QUEUE ",status=\"active\"} 0",
    "sluice_cluster_queue_state" QUEUE ",state=\"Frozen\"} 1",
    "sluice_cluster_queue_state" QUEUE ",state=\"Suspended\"} 0",
    "kueue_cluster_queue_info{cluster_queue=\"q\",parent_cohort=\"c\"," ROLE
    ",root_cohort=\"top\"} 1",
    "kueue_cluster_queue_nominal_quota" QUEUE_QUOTA " 4",
    "kueue_cluster_queue_borrowing_limit" QUEUE_QUOTA " +Inf",
    "kueue_cluster_queue_lending_limit" QUEUE_QUOTA " 0",
    "kueue_cluster_queue_resource_reservation" QUEUE_QUOTA " 2.5",
    "kueue_cluster_queue_resource_usage" QUEUE_QUOTA " 0.1",
    "kueue_cluster_queue_weighted_share{cluster_queue=\"q\",cohort=\"c\"," ROLE "} NaN",
    "kueue_local_queue_status{active=\"True\"," LOCAL ROLE "} 1",
    "kueue_local_queue_resource_usage{flavor=\"f\"," LOCAL ROLE ",resource=\"cpu\"} 0.1",
    "kueue_cohort_weighted_share{cohort=\"c\"," ROLE "} 250",
    "kueue_cohort_subtree_quota{cohort=\"c\"," QUOTA " 1099511627776",
    "kueue_cohort_subtree_resource_reservations{cohort=\"c\"," QUOTA " 2.5",
    "kueue_cohort_subtree_admitted_workloads_total{cohort=\"top\",priority_class=\"\"," ROLE "} 2",
    "sluice_leader 1",
    "sluice_write_backlog 7",
    "sluice_client_requests_total{code=\"409\",method=\"PATCH\",resource=\"jobs\"} 1",
    "sluice_client_errors_total{method=\"PATCH\",resource=\"jobs\"} 2",
    "sluice_client_request_duration_seconds_count{method=\"PATCH\",resource=\"jobs\"} 2",
    "sluice_watch_restarts_total{reason=\"expired\",resource=\"pods\"} 1",
    "sluice_webhook_requests_total{code=\"200\",webhook=\"/job\"} 1",
    "sluice_webhook_duration_seconds_bucket{webhook=\"/job\",le=\"0.002\"} 1",
};

START_TEST(scrapes_show_what_happened_and_change_nothing)
{
    live_a_life();
    for (int round = 0; round < 2; round++) {
        scrape(&usual);
        for (size_t i = 0; i < ARRAY_LENGTH(lines); i++)
            check_line(lines[i]);
    }
    ck_assert(shows("git_version=\"v1.2.3\"") && !shows("weighted_share{cohort=\"top\""));
}
END_TEST

START_TEST(a_recreated_queue_counts_from_zero)
{
    live_a_life();
    notice((struct occurrence){.type = OCCURRENCE_CLUSTER_QUEUE_DELETED});
    scrape(&usual);
    ck_assert(!shows("kueue_admitted_workloads_total") && !shows("kueue_preempted"));
    ck_assert(shows("kueue_local_queue_admitted_workloads_total"));
    notice((struct occurrence){.type = OCCURRENCE_LOCAL_QUEUE_DELETED});
    scrape(&usual);
    ck_assert(!shows("kueue_local_queue_admitted_workloads_total"));
}
END_TEST

START_TEST(no_series_outlives_its_object)
{
    live_a_life();
    scrape(&usual);
    notice((struct occurrence){.type = OCCURRENCE_CLUSTER_QUEUE_DELETED});
    notice((struct occurrence){.type = OCCURRENCE_FINISHED});
    scrape(NULL);
    ck_assert(!shows("cluster_queue") && !shows("local_queue") && !shows("cohort"));
    ck_assert(shows("kueue_admission_attempts_total{") && shows("sluice_client_requests_total{"));
}
END_TEST

START_TEST(a_cycle_of_cohorts_counts_an_admission_once)
{
    struct world world = usual;
    world.cohorts[1].parent = "c";
    world.queue.terminating = true;
    notice((struct occurrence){.type = OCCURRENCE_ADMITTED});
    scrape(&world);
    check_line(
        "kueue_cohort_subtree_admitted_workloads_total{cohort=\"c\",priority_class=\"\"," ROLE
        "} 1");
    check_line("kueue_cluster_queue_status" QUEUE ",status=\"terminating\"} 1");
}
END_TEST

enum { MANY = 1000 };

static void report_many(const void *source, const struct report_visitor *visitor)
{
    (void)source;
    for (int i = 0; i < MANY; i++) {
        struct cluster_queue_report queue = usual.queue;
        char *name = text_format("q%d", i);
        queue.usage.name = name;
        visitor->cluster_queue(visitor->context, &queue);
        free(name);
    }
}

static void notice_of_many(enum occurrence_type type)
{
    struct observer observer = metrics_observer(metrics);
    for (int i = 0; i < MANY; i++) {
        char *name = text_format("q%d", i);
        observer.notice(observer.context,
                        &(struct occurrence){type, name, "", "", "", "", "", "", .stage_wait = -1});
        free(name);
    }
}

START_TEST(a_large_scrape_comes_in_small_pieces_and_survives_deletions)
{
    const char *first = "\nkueue_admitted_workloads_total{cluster_queue=\"q0\"";
    notice_of_many(OCCURRENCE_ADMITTED);
    buffer_clear(&page);
    struct metrics_scrape *pieces = metrics_scrape_new(metrics, report_many, NULL, 0);
    for (size_t before = 0; metrics_scrape_next(pieces, &page); before = page.length) {
        ck_assert_uint_lt(page.length - before, 400000);
        if (strstr(page.data + before, first) != NULL)
            notice_of_many(OCCURRENCE_CLUSTER_QUEUE_DELETED);
    }
    metrics_scrape_free(pieces);
    ck_assert(shows(first) && !shows("\nkueue_admitted_workloads_total{cluster_queue=\"q999\""));
    ck_assert(shows("\nkueue_admitted_active_workloads{cluster_queue=\"q999\""));
}
END_TEST

START_TEST(the_configuration_leaves_metrics_out)
{
    start_with(false, false);
    live_a_life();
    scrape(&usual);
    ck_assert(!shows("local_queue") && !shows("flavor=") && !shows("cohort_subtree"));
    ck_assert(!shows("root_cohort") && !shows("leader_election") && shows("kueue_pending"));
}
END_TEST

START_TEST(the_role_follows_the_election)
{
    start_with(true, true);
    scrape(&usual);
    check_line("sluice_leader 0");
    ck_assert(shows("replica_role=\"follower\""));
    metrics_set_leader(metrics, true);
    scrape(&usual);
    check_line("leader_election_master_status{name=\"c1f6bfd2.kueue.x-k8s.io\"} 1");
    ck_assert(shows("replica_role=\"leader\"") && !shows("follower"));
}
END_TEST

static double value_of(const char *start)
{
    const char *line = strstr(buffer_text(&page), start);
    ck_assert_msg(line != NULL, "no line %s", start);
    return strtod(line + strlen(start), NULL);
}

START_TEST(the_process_describes_itself)
{
    scrape(NULL);
    double started = value_of("\nprocess_start_time_seconds ");
    ck_assert(started > 1e9 && started < (double)time(NULL) + 2);
    ck_assert(value_of("\nprocess_resident_memory_bytes ") > 1 << 20);
    ck_assert(value_of("\nprocess_open_fds ") < value_of("\nprocess_max_fds "));
    scrape(NULL);
    ck_assert(value_of("\nprocess_start_time_seconds ") == started);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("metrics");
    TCase *tcase = unit_case(suite, "metrics");
    tcase_add_checked_fixture(tcase, start, stop);
    tcase_add_test(tcase, scrapes_show_what_happened_and_change_nothing);
    tcase_add_test(tcase, a_recreated_queue_counts_from_zero);
    tcase_add_test(tcase, no_series_outlives_its_object);
    tcase_add_test(tcase, a_cycle_of_cohorts_counts_an_admission_once);
    tcase_add_test(tcase, a_large_scrape_comes_in_small_pieces_and_survives_deletions);
    tcase_add_test(tcase, the_configuration_leaves_metrics_out);
    tcase_add_test(tcase, the_role_follows_the_election);
    tcase_add_test(tcase, the_process_describes_itself);
    return suite;
}
