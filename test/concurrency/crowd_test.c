/* Groups with more jobs than a scenario can list. */
#include "harness/configuration.h"
#include "harness/driver.h"
#include "harness/oracle.h"
#include "harness/tree.h"
#include "harness/world.h"
#include "sluice/cache.h"
#include "support/unit.h"

struct fixture {
    struct schemas *schemas;
    struct arena arena;
    struct config *config;
    struct world world;
    struct driver *driver;
    const struct store *store;
};

static void open_fixture(struct fixture *fixture, uint64_t seed)
{
    struct error error = {0};
    *fixture = (struct fixture){.config = configuration_parse(NULL, &error)};
    fixture->schemas = schemas_new();
    fixture->world.server = apiserver_new(fixture->schemas);
    fixture->store = &fixture->world.server->store;
    fixture->driver = driver_new(fixture->world.server, (struct driver_options){.seed = seed});
}

static void run(struct fixture *fixture)
{
    struct error error = {0};
    if (driver_manager(fixture->driver) == NULL)
        driver_start(fixture->driver, &fixture->config->settings);
    ck_assert_msg(driver_advance(fixture->driver, 5 * SECOND, &error), "%s", error.message);
}

static void close_fixture(struct fixture *fixture)
{
    driver_free(fixture->driver);
    apiserver_free(fixture->world.server);
    buffer_release(&fixture->world.trace);
    config_free(fixture->config);
    schemas_free(fixture->schemas);
    arena_release(&fixture->arena);
}

static const struct json *only_group(const struct fixture *fixture)
{
    size_t cursor = 0;
    const struct map *groups = &fixture->store->current[TYPE_CONCURRENCY_GROUP];
    ck_assert_uint_eq(groups->count, 1);
    return ((const struct version *)map_next(groups, &cursor))->object;
}

/* Each of 25 parents has a job, and the first has all the rest. */
static void submit(struct fixture *fixture, int count)
{
    for (int i = 0; i < count; i++)
        world_act(&fixture->world, "create",
                  "{job: j%d, group: g, metadata: {ownerReferences: [{apiVersion: batch/v1, kind: "
                  "CronJob, name: p%d, uid: u%d, controller: true}]}}",
                  i, i < 25 ? i : 0, i < 25 ? i : 0);
}

START_TEST(lists_are_capped_and_counts_are_true)
{
    struct fixture fixture;
    open_fixture(&fixture, 0);
    submit(&fixture, 130);
    run(&fixture);
    const struct json *status = json_get(only_group(&fixture), "status");
    ck_assert_int_eq(json_int(json_get(status, "queuedCount"), 0), 129);
    ck_assert_uint_eq(json_count(json_get(status, "queued")), 100);
    ck_assert_str_eq(tree_text(json_get(status, "queued")->last, "name"), "j100");
    ck_assert_int_eq(json_int(json_get(status, "parentCount"), 0), 25);
    ck_assert_uint_eq(json_count(json_get(status, "parents")), 20);
    const struct json *parent = json_first(json_get(status, "parents"));
    ck_assert_int_eq(json_int(json_get(parent, "queuedCount"), 0), 105);
    ck_assert_uint_eq(json_count(json_get(parent, "queued")), 10);
    close_fixture(&fixture);
}
END_TEST

static size_t writes_to_hand_on(int jobs)
{
    struct fixture fixture;
    open_fixture(&fixture, 0);
    submit(&fixture, jobs);
    run(&fixture);
    size_t before = driver_writes(fixture.driver);
    world_act(&fixture.world, "finish", "{job: j0}");
    run(&fixture);
    ck_assert(oracle_job_runs(store_get(fixture.store, TYPE_JOB, "default", "j1")));
    size_t writes = driver_writes(fixture.driver) - before;
    close_fixture(&fixture);
    return writes;
}

START_TEST(handing_on_costs_the_same_writes_in_a_long_line)
{
    ck_assert_uint_eq(writes_to_hand_on(60), writes_to_hand_on(2));
}
END_TEST

/* The list goes by name, so the cache keeps the documents of the latest arrivals alone. */
START_TEST(a_job_that_must_be_read_again_is_not_overtaken)
{
    enum { BULK = 200000, JOBS = CACHE_DOCUMENT_BYTES / BULK + 5 };
    struct fixture fixture;
    open_fixture(&fixture, _i);
    world_act(&fixture.world, "create", "{policy: p, spec: {group: $(metadata.labels.key)}}");
    for (int i = JOBS; i > 0; i--)
        world_act(&fixture.world, "create",
                  "{job: j%03d, labels: {key: k}, annotations: {bulk: x%0*d}}", i, BULK, 0);
    run(&fixture);
    const struct json *status = json_get(only_group(&fixture), "status");
    ck_assert_str_eq(tree_text(json_first(json_get(status, "active")), "name"),
                     arena_format(&fixture.arena, "j%03d", JOBS));
    ck_assert_int_eq(json_int(json_get(status, "queuedCount"), 0), JOBS - 1);
    close_fixture(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("crowded groups");
    TCase *tcase = unit_case(suite, "crowds");
    tcase_add_test(tcase, lists_are_capped_and_counts_are_true);
    tcase_add_test(tcase, handing_on_costs_the_same_writes_in_a_long_line);
    tcase_add_loop_test(tcase, a_job_that_must_be_read_again_is_not_overtaken, 0, 2);
    return suite;
}
