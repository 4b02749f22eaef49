/* Guards the core's speed by counts: plans, allocations and requests, whatever the backlog. */
#include "harness/tree.h"
#include "sluice/manager.h"
#include "support/allocations.h"
#include "support/rig.h"
#include "support/unit.h"

enum { QUEUES = 8, FINISHES = 40, SHORT_LINE = 60, LONG_LINE = 240 };

/* For one event. */
struct counts {
    double plans, heads, allocations, requests;
};

/*
 * The limits are about a quarter above what it takes. In a short line some work of a low priority
 * runs, so there is more to preempt and to try.
 */
static const struct cost_case {
    const char *name;
    bool preempting;
    size_t line;
    struct counts futile_finish, admission;
} cost_cases[] = {
    {"short lines", false, SHORT_LINE, {0, 0, 180, 4}, {18, 90, 350, 7}},
    {"long lines", false, LONG_LINE, {0, 0, 180, 4}, {18, 90, 350, 7}},
    {"short lines, fair sharing", true, SHORT_LINE, {25, 118, 260, 4}, {58, 280, 670, 11}},
    {"long lines, fair sharing", true, LONG_LINE, {0, 0, 180, 4}, {7, 85, 360, 8}},
};

static struct counts for_each(const struct costs *costs, size_t events)
{
    ck_assert_uint_gt(events, 0);
    double count = (double)events;
    return (struct counts){(double)costs->plans / count, (double)costs->heads / count,
                           (double)costs->allocations / count, (double)costs->requests / count};
}

static void count(const struct cost_case *c, struct counts *finish, struct counts *admission)
{
    struct rig *rig = rig_new(QUEUES, c->preempting);
    rig->allocations = &allocations_watch()->made;
    rig_fill(rig, c->line * QUEUES);
    rig_take_costs(rig);
    for (size_t queue = 0; queue < QUEUES; queue++) {
        rig_finish_tiny(rig, queue);
        rig_play(rig, 2 * SECOND);
    }
    struct costs costs = rig_take_costs(rig);
    ck_assert_uint_eq(costs.admitted, 0);
    *finish = for_each(&costs, costs.finished);
    for (size_t i = 0; i < FINISHES; i++) {
        rig_finish_any(rig);
        rig_submit(rig);
        rig_play(rig, MILLISECOND);
    }
    costs = rig_take_costs(rig);
    *admission = for_each(&costs, costs.admitted);
    struct error error = {0};
    ck_assert_msg(manager_audit(rig->manager, &error), "%s", error.message);
    rig_free(rig);
}

static void check_within(const char *name, const char *what, struct counts got, struct counts limit)
{
    ck_assert_msg(
        got.plans <= limit.plans && got.heads <= limit.heads &&
            got.allocations <= limit.allocations && got.requests <= limit.requests,
        "%s: %s takes %.1f plans, %.1f heads, %.1f allocations and %.1f requests; the limits "
        "are %.1f, %.1f, %.1f and %.1f",
        name, what, got.plans, got.heads, got.allocations, got.requests, limit.plans, limit.heads,
        limit.allocations, limit.requests);
}

START_TEST(an_event_costs_no_more_in_a_longer_line)
{
    const struct cost_case *c = &cost_cases[_i];
    struct counts finish, admission;
    count(c, &finish, &admission);
    ck_assert(finish.allocations > 0 && admission.plans >= 1);
    check_within(c->name, "a finish that lets nothing fit", finish, c->futile_finish);
    check_within(c->name, "an admission", admission, c->admission);
}
END_TEST

static void add_workload(struct rig *rig, size_t millicpus)
{
    struct json *workload =
        tree_yaml(&rig->server.arena,
                  "{metadata: {name: w%zu, namespace: team-0}, spec: {queueName: batch-0, podSets: "
                  "[{name: main, count: 1, template: {spec: {containers: [{resources: {requests: "
                  "{cpu: %zum}}}]}}}]}}",
                  millicpus, millicpus);
    manager_watch_event(rig->manager, KIND_WORKLOAD, false,
                        yes_server_save(&rig->server, workload));
    arena_reset(&rig->server.arena);
}

START_TEST(a_cycle_of_many_slices_tries_each_class_a_few_times)
{
    enum { CLASSES = 1200, OVER_HALF_THE_QUOTA = 5000 };
    struct rig *rig = rig_new(1, false);
    for (size_t i = 0; i < CLASSES; i++)
        add_workload(rig, OVER_HALF_THE_QUOTA + i);
    rig_play_busy(rig, SECOND);
    struct costs costs = rig_take_costs(rig);
    ck_assert_uint_eq(costs.admitted, 1);
    ck_assert_uint_le(costs.heads, 8 * CLASSES);
    rig_free(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("costs");
    TCase *tcase = unit_case(suite, "counts");
    UNIT_ADD_TABLE(tcase, an_event_costs_no_more_in_a_longer_line, cost_cases);
    tcase_add_test(tcase, a_cycle_of_many_slices_tries_each_class_a_few_times);
    return suite;
}
