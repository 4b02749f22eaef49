/* What Jobs cost in writes, and how long one waits behind a flood of others, both by counts. */
#include "harness/configuration.h"
#include "harness/driver.h"
#include "harness/tree.h"
#include "harness/world.h"
#include "support/unit.h"

struct fixture {
    struct schemas *schemas;
    struct config *config;
    struct world world;
    struct driver *driver;
};

static void pass(struct fixture *fixture, int64_t duration)
{
    struct error error = {0};
    ck_assert_msg(driver_advance(fixture->driver, duration, &error), "%s", error.message);
}

/* The queue q has room for so many Jobs, and the queue spare for one. */
static void open_fixture(struct fixture *fixture, int slots)
{
    struct error error = {0};
    *fixture =
        (struct fixture){.schemas = schemas_new(), .config = configuration_parse(NULL, &error)};
    fixture->world.server = apiserver_new(fixture->schemas);
    fixture->driver = driver_new(fixture->world.server, (struct driver_options){0});
    world_act(&fixture->world, "create", "{flavor: default}");
    world_act(&fixture->world, "create", "{queue: q, cpu: %d}", slots);
    world_act(&fixture->world, "create", "{queue: spare, cpu: 1}");
    driver_start(fixture->driver, &fixture->config->settings);
    pass(fixture, 5 * SECOND);
}

static void close_fixture(struct fixture *fixture)
{
    driver_free(fixture->driver);
    apiserver_free(fixture->world.server);
    buffer_release(&fixture->world.trace);
    config_free(fixture->config);
    schemas_free(fixture->schemas);
}

static bool has_started(const struct fixture *fixture, const char *name)
{
    const struct json *job = store_get(&fixture->world.server->store, TYPE_JOB, "default", name);
    return !json_bool(json_at(job, "spec.suspend"), true);
}

enum { JOBS = 50 };

/* Six for each, and one more for each that waits. A few go to the status of the queues. */
static const struct cost_case {
    int slots;
    size_t writes;
} cost_cases[] = {{JOBS, 6 * JOBS}, {10, 7 * JOBS - 10}};

START_TEST(a_job_costs_six_writes_and_one_more_for_waiting)
{
    const struct cost_case *c = &cost_cases[_i];
    struct fixture fixture;
    open_fixture(&fixture, c->slots);
    size_t before = driver_writes(fixture.driver);
    for (int i = 0; i < JOBS; i++)
        world_act(&fixture.world, "create", "{job: j%d, queue: q}", i);
    for (int i = 0; i < JOBS; i++) {
        pass(&fixture, 10 * MILLISECOND);
        char *name = text_format("j%d", i);
        ck_assert_msg(has_started(&fixture, name), "%s has not started", name);
        world_act(&fixture.world, "finish", "{job: %s}", name);
        free(name);
    }
    pass(&fixture, 5 * SECOND);
    size_t writes = driver_writes(fixture.driver) - before;
    ck_assert_uint_ge(writes, c->writes);
    ck_assert_uint_le(writes, c->writes + 4);
    close_fixture(&fixture);
}
END_TEST

/* Far more than any of the limits below, which do not grow with it. */
enum { FLOOD = 600 };

static const struct flood_case {
    const char *name;
    int slots;
    const char *suspend;
    size_t most_writes; /* of all sorts, from its creation to its start */
} flood_cases[] = {
    {"the flood waits", 1, "true", 30},
    {"the flood fits", FLOOD, "true", 30},
    {"the flood must first be suspended", 1, "false", 170},
};

START_TEST(a_job_starts_within_a_few_writes_while_another_queue_is_flooded)
{
    const struct flood_case *c = &flood_cases[_i];
    struct fixture fixture;
    open_fixture(&fixture, c->slots);
    for (int i = 0; i < FLOOD; i++)
        world_act(&fixture.world, "create", "{job: j%d, queue: q, suspend: %s}", i, c->suspend);
    for (size_t before = driver_writes(fixture.driver);
         driver_writes(fixture.driver) < before + 20;)
        ck_assert(driver_step(fixture.driver));
    size_t before = driver_writes(fixture.driver);
    world_act(&fixture.world, "create", "{job: other, queue: spare}");
    while (!has_started(&fixture, "other"))
        ck_assert(driver_step(fixture.driver));
    size_t writes = driver_writes(fixture.driver) - before;
    ck_assert_msg(writes <= c->most_writes, "%s: %zu writes", c->name, writes);
    ck_assert_uint_gt(manager_backlog(driver_manager(fixture.driver)), FLOOD / 2);
    close_fixture(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("load");
    TCase *tcase = unit_case(suite, "load");
    UNIT_ADD_TABLE(tcase, a_job_costs_six_writes_and_one_more_for_waiting, cost_cases);
    UNIT_ADD_TABLE(tcase, a_job_starts_within_a_few_writes_while_another_queue_is_flooded,
                   flood_cases);
    return suite;
}
