/* A queue changes its cohort at an awkward moment. */
#include "harness/tree.h"
#include "sluice/manager.h"
#include "sluice/workload.h"
#include "support/rig.h"
#include "support/unit.h"

enum { LENDER, BORROWER, NOBODY };

static void add_workload(struct rig *rig, int queue, int cpus)
{
    struct json *workload = tree_yaml(
        &rig->server.arena,
        "{metadata: {name: w%d, namespace: team-%d}, spec: {queueName: batch-%d, podSets: "
        "[{name: main, count: 1, template: {spec: {containers: [{resources: {requests: "
        "{cpu: %d}}}]}}}]}}",
        queue, queue, queue, cpus);
    manager_watch_event(rig->manager, KIND_WORKLOAD, false,
                        yes_server_save(&rig->server, workload));
}

static void move_queue(struct rig *rig, int index, const char *cohort)
{
    struct json *queue =
        yes_server_load(&rig->server, arena_format(&rig->server.arena, "queue-%d", index));
    json_put_text(json_open_object(queue, "spec"), "cohortName", cohort);
    json_put_int(json_open_object(queue, "metadata"), "generation",
                 json_int(json_at(queue, "metadata.generation"), 0) + 1);
    manager_watch_event(rig->manager, KIND_CLUSTER_QUEUE, false,
                        yes_server_save(&rig->server, queue));
}

static void decide_without_writing(struct rig *rig)
{
    while (manager_run(rig->manager, rig->server.now) <= rig->server.now) {
    }
}

START_TEST(a_victim_is_spared_if_it_has_nothing_to_give_any_more)
{
    struct rig *rig = rig_new(2, true);
    add_workload(rig, BORROWER, 15);
    rig_play(rig, SECOND);
    add_workload(rig, LENDER, 8);
    decide_without_writing(rig);
    const struct workload *victim = map_get(&rig->workloads->by_key, "team-1/w1");
    ck_assert_pstr_eq(victim->holding->preemptor, "team-0/w0");

    if (_i != NOBODY)
        move_queue(rig, _i, "elsewhere");
    rig_play(rig, SECOND);
    struct costs costs = rig_take_costs(rig);
    ck_assert_uint_eq(costs.admitted, 2);
    ck_assert_uint_eq(costs.preempted, _i == NOBODY);
    ck_assert(_i == NOBODY || victim->holding->layers == LAYER_ALL);
    struct error error = {0};
    ck_assert_msg(manager_audit(rig->manager, &error), "%s", error.message);
    rig_free(rig);
}
END_TEST

static void count_queue(void *count, const struct cluster_queue_report *report)
{
    ck_assert_double_ge(report->weighted_share, 0);
    ++*(size_t *)count;
}

START_TEST(a_scrape_may_come_while_a_queue_over_its_quota_joins_a_cohort)
{
    struct rig *rig = rig_new(2, true);
    add_workload(rig, BORROWER, 15);
    rig_play(rig, SECOND);
    move_queue(rig, BORROWER, "");
    rig_play(rig, SECOND);
    move_queue(rig, BORROWER, "elsewhere");
    while (manager_run_tasks(rig->manager, rig->server.now, 1) <= rig->server.now) {
        size_t count = 0;
        manager_report(rig->manager,
                       &(struct report_visitor){.cluster_queue = count_queue, .context = &count});
        ck_assert_uint_eq(count, 2);
    }
    rig_free(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("parting");
    TCase *tcase = unit_case(suite, "parting");
    tcase_add_test(tcase, a_scrape_may_come_while_a_queue_over_its_quota_joins_a_cohort);
    tcase_add_loop_test(tcase, a_victim_is_spared_if_it_has_nothing_to_give_any_more, LENDER,
                        NOBODY + 1);
    return suite;
}
