/* The end of a relist is cut into slices, and nothing is decided between them. */
#include "harness/tree.h"
#include "sluice/manager.h"
#include "sluice/workload.h"
#include "support/rig.h"
#include "support/unit.h"

enum { QUEUES = 2, JOBS = 600, MOST_IN_A_SLICE = 200 };

static size_t count_of(const struct rig *rig, enum kind_id kind)
{
    return cache_objects(rig->workloads->core->cache, kind)->count;
}

static const enum kind_id swept_kinds[] = {KIND_JOB, KIND_WORKLOAD};

/* Plenty of Jobs fit, so there is always something to admit. */
START_TEST(nothing_is_decided_until_the_sweep_is_over)
{
    enum kind_id kind = swept_kinds[_i];
    struct rig *rig = rig_new(QUEUES, false);
    struct ledger *ledger = &rig->workloads->queues->ledger;
    rig_add_waiting(rig, JOBS);
    manager_list_begin(rig->manager, kind);
    manager_list_end(rig->manager, kind, (uint64_t)rig->server.version);
    ck_assert_uint_gt(count_of(rig, kind), JOBS);
    ck_assert(manager_is_synced(rig->manager));
    for (size_t before; (before = count_of(rig, kind)) > MOST_IN_A_SLICE;) {
        ck_assert_int_eq(manager_next_wake(rig->manager), rig->server.now);
        ck_assert_ptr_null(manager_next_request(rig->manager, rig->server.now));
        ck_assert_uint_lt(count_of(rig, kind), before);
        ck_assert_uint_le(before - count_of(rig, kind), MOST_IN_A_SLICE);
        ck_assert_uint_eq(ledger->heads_tried, 0);
    }
    while (manager_run(rig->manager, rig->server.now) <= rig->server.now) {
    }
    ck_assert_uint_eq(count_of(rig, kind), 0);
    struct error error = {0};
    ck_assert_msg(manager_audit(rig->manager, &error), "%s", error.message);
    rig_free(rig);
}
END_TEST

START_TEST(a_question_waits_for_the_sweep_slice_by_slice)
{
    struct rig *rig = rig_new(QUEUES, false);
    rig_add_waiting(rig, JOBS);
    manager_list_begin(rig->manager, KIND_JOB);
    manager_list_end(rig->manager, KIND_JOB, (uint64_t)rig->server.version);
    size_t slices = 1;
    while (!manager_apply_input(rig->manager))
        slices++;
    ck_assert_uint_ge(slices, JOBS / MOST_IN_A_SLICE);
    ck_assert_uint_eq(count_of(rig, KIND_JOB), 0);
    ck_assert_uint_eq(rig->workloads->queues->ledger.heads_tried, 0);
    rig_free(rig);
}
END_TEST

static const enum kind_id far_reaching_kinds[] = {KIND_PRIORITY_CLASS, KIND_WORKLOAD_PRIORITY_CLASS,
                                                  KIND_RUNTIME_CLASS, KIND_CLUSTER_QUEUE,
                                                  KIND_CONCURRENCY_POLICY};

START_TEST(a_slice_has_one_deletion_that_may_concern_all_work)
{
    enum kind_id kind = far_reaching_kinds[_i];
    struct rig *rig = rig_new(QUEUES, false);
    for (int i = 0; i < 3; i++) {
        struct json *object = tree_yaml(&rig->server.arena, "{metadata: {name: gone-%d%s}}", i,
                                        kind_get(kind)->namespaced ? ", namespace: team-0" : "");
        manager_watch_event(rig->manager, kind, false, yes_server_save(&rig->server, object));
    }
    ck_assert_uint_ge(count_of(rig, kind), 3);
    manager_list_begin(rig->manager, kind);
    manager_list_end(rig->manager, kind, (uint64_t)rig->server.version);
    for (size_t left = count_of(rig, kind); left-- > 0;) {
        ck_assert_int_eq(manager_run(rig->manager, rig->server.now), rig->server.now);
        ck_assert_uint_eq(count_of(rig, kind), left);
    }
    rig_free(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("relist");
    TCase *tcase = unit_case(suite, "relist");
    tcase_add_test(tcase, a_question_waits_for_the_sweep_slice_by_slice);
    UNIT_ADD_TABLE(tcase, nothing_is_decided_until_the_sweep_is_over, swept_kinds);
    UNIT_ADD_TABLE(tcase, a_slice_has_one_deletion_that_may_concern_all_work, far_reaching_kinds);
    return suite;
}
