/*
 * Runner groups keep their promises under random edits, lost pods, failed requests and killed
 * leaders. The fleet checks each start; this checks quota after each change, and the state at rest.
 * SEEDS=N plays more worlds; SEED=N starts at that one; VERBOSE=1 shows every request.
 */
#include <inttypes.h>
#include <stdio.h>

#include "harness/action.h"
#include "harness/configuration.h"
#include "harness/dice.h"
#include "harness/driver.h"
#include "harness/tree.h"
#include "sluice/api/runner.h"
#include "support/unit.h"

enum { QUICK_SEEDS = 12, EVENTS = 80, QUOTA = 3, STEPS_MAX = 60, DRAIN_ROUNDS = 200 };

struct world {
    struct apiserver *server;
    struct driver *driver;
    struct fleet *fleet;
    struct config *config;
    struct actor actor;
    struct dice dice;
    unsigned jobs, desired;
    bool grouped, verbose;
    struct error error;
};

static int64_t setting(const char *name, int64_t fallback)
{
    int64_t value = 0;
    return text_to_int64(getenv(name), &value) ? value : fallback;
}

/* What it names may be gone, so a refusal is no fault. */
static void attempt(struct world *world, const char *verb, const struct json *shorthand)
{
    struct error error;
    if (world->verbose)
        (void)fprintf(stderr, "- %s: %s\n", verb, tree_show(world->actor.arena, shorthand));
    (void)action_perform(&world->actor, verb, shorthand, &error);
}
#define ATTEMPT(world, verb, ...) attempt(world, verb, tree_yaml((world)->actor.arena, __VA_ARGS__))

static void check_change(void *context, const struct version *change)
{
    struct world *world = context;
    const struct json *was = change->previous == NULL ? NULL : change->previous->object;
    const char *name = tree_text(change->object, "metadata.name");
    const struct json *pod = store_get(&world->server->store, TYPE_POD, "default", name);
    bool frees = change->type == TYPE_WORKLOAD && json_at(was, "status.admission") != NULL &&
                 (change->deleted || json_at(change->object, "status.admission") == NULL);
    if (frees && pod != NULL && !text_equal(tree_text(pod, "status.phase"), "Failed"))
        error_set(&world->error, "the quota of %s was freed while its pod lived", name);
    if (change->type != TYPE_RUNNER_JOB)
        return;
    static const char *const set_once[] = {"status.podUID", "status.finishedAt"};
    for (size_t i = 0; i < ARRAY_LENGTH(set_once); i++) {
        if (json_at(was, set_once[i]) != NULL &&
            !json_equal(json_at(was, set_once[i]), json_at(change->object, set_once[i])))
            error_set(&world->error, "%s of %s changed", set_once[i], name);
    }
}

static void check_starts(struct world *world, size_t *checked)
{
    const struct vector *started = &world->fleet->started;
    size_t running = 0;
    VECTOR_FOR_EACH (const struct fleet_job, job, started)
        running += !job->ended;
    if (world->grouped && running > 1 && *checked < started->count)
        error_set(&world->error, "%zu jobs of a group with limit 1 run at once", running);
    *checked = started->count;
}

static void act_on_fleet(struct world *world, unsigned roll)
{
    struct fleet *fleet = world->fleet;
    VECTOR_FOR_EACH (struct fleet_job, job, &fleet->started) {
        if (job->ended || dice_chance(&world->dice, 40))
            continue;
        if (world->verbose)
            (void)fprintf(stderr, "- runners: %u on %s\n", roll, job->name);
        if (roll < 2)
            (roll == 0 ? fleet_delete : fleet_crash)(fleet, job->pod);
        else
            fleet_end(fleet, job, RUNNER_EXITED, (int)(roll % 2));
        return;
    }
}

static void happen(struct world *world)
{
    struct dice *dice = &world->dice;
    unsigned roll = dice_roll(dice, 26);
    unsigned some = world->jobs - dice_roll(dice, MIN_OF(world->jobs, 5) + 1);
    if (roll < 7)
        act_on_fleet(world, roll);
    else if (roll < 15)
        ATTEMPT(world, "create", "{runnerJob: j%u%s}", ++world->jobs,
                world->grouped ? ", group: one" : "");
    else if (roll == 15)
        ATTEMPT(world, "patch", "{runnerJob: j%u, spec: {cancel: true}}", some);
    else if (roll == 16)
        ATTEMPT(world, "delete", "{runnerJob: j%u}", some);
    else if (roll < 19)
        ATTEMPT(world, "patch", "{runnerGroup: ci, pods: %u}",
                world->desired = 1 + dice_roll(dice, QUOTA));
    else if (roll == 19)
        ATTEMPT(world, "patch", "{runnerGroup: ci, image: v%u}", dice_roll(dice, 3));
    else if (roll == 20)
        ATTEMPT(world, "patch", "{runnerGroup: ci, queue: %s}",
                dice_chance(dice, 70) ? "q" : "null");
    else if (roll == 21)
        ATTEMPT(world, "create", "{job: rival, queue: q, priority: high, cpu: 2}");
    else if (roll == 22)
        ATTEMPT(world, "delete", "{job: rival}");
    else if (roll == 23)
        world->fleet->slow_to_stop = !world->fleet->slow_to_stop;
    else if (roll == 24)
        world->server->now += (1 + dice_roll(dice, 10)) * SECOND;
    else {
        if (world->verbose)
            (void)fputs("- manager: restart\n", stderr);
        driver_kill(world->driver);
        driver_start(world->driver, &world->config->settings);
    }
}

static const char *unfinished_job(const struct world *world)
{
    MAP_FOR_EACH (const struct version, job, &world->server->store.current[TYPE_RUNNER_JOB]) {
        if (json_at(job->object, "status.finishedAt") == NULL)
            return job->key;
    }
    return NULL;
}

static bool come_to_rest(struct world *world)
{
    struct error *error = &world->error;
    driver_set_faults(world->driver, (struct faults){0});
    world->fleet->slow_to_stop = false;
    ATTEMPT(world, "delete", "{job: rival}");
    for (int round = 0; round < DRAIN_ROUNDS && unfinished_job(world) != NULL; round++) {
        if (!driver_advance(world->driver, 5 * SECOND, error))
            return false;
        VECTOR_FOR_EACH (struct fleet_job, job, &world->fleet->started)
            fleet_end(world->fleet, job, RUNNER_EXITED, 0);
    }
    if (unfinished_job(world) != NULL)
        return error_set(error, "%s never finishes", unfinished_job(world));
    if (!driver_advance(world->driver, 600 * SECOND, error))
        return false;
    const struct store *store = &world->server->store;
    const struct json *group = store_get(store, TYPE_RUNNER_GROUP, NULL, "ci");
    if (store->current[TYPE_POD].count != world->desired ||
        json_int(json_at(group, "status.readyPods"), 0) != world->desired)
        return error_set(error, "wanted %u ready pods, found %zu and %s", world->desired,
                         store->current[TYPE_POD].count,
                         tree_show(world->actor.arena, json_get(group, "status")));
    size_t writes = driver_writes(world->driver);
    driver_kill(world->driver);
    driver_start(world->driver, &world->config->settings);
    return driver_advance(world->driver, 60 * SECOND, error) &&
           (driver_writes(world->driver) == writes ||
            error_set(error, "a restart wrote %s", driver_last_write(world->driver)));
}

static bool play(struct world *world, uint64_t seed)
{
    if (!action_create_basics(&world->actor, &world->error))
        return false;
    ATTEMPT(world, "create", "{queue: q, cpu: %d, within: LowerPriority}", QUOTA);
    ATTEMPT(world, "create", "{runnerGroup: ci, pods: %u, queue: q, reuse: %s}", world->desired = 2,
            seed % 2 == 0 ? "true" : "false");
    world->grouped = seed % 3 == 0;
    driver_set_faults(
        world->driver,
        (struct faults){.refused = 3, .dropped = 3, .lost = 3, .late = 3, .expired = 2});
    driver_start(world->driver, &world->config->settings);
    size_t checked = 0;
    for (int event = 0; event < EVENTS; event++) {
        happen(world);
        world->server->now += 100 * MILLISECOND;
        for (unsigned steps = dice_roll(&world->dice, STEPS_MAX);
             steps > 0 && driver_step(world->driver); steps--)
            check_starts(world, &checked);
    }
    return come_to_rest(world) && world->error.message[0] == '\0';
}

static void print_line(void *context, enum log_level level, const char *message)
{
    (void)context;
    (void)level;
    (void)fprintf(stderr, "%s\n", message);
}

START_TEST(runners_keep_their_promises)
{
    struct schemas *schemas = schemas_new();
    struct error error;
    const struct logger logger = {LOG_LEVEL_DEBUG, print_line, NULL};
    size_t started = 0;
    int64_t first = setting("SEED", 1);
    for (int64_t seed = first; seed < first + setting("SEEDS", QUICK_SEEDS); seed++) {
        struct arena arena = {0};
        struct world world = {.server = apiserver_new(schemas),
                              .config = configuration_parse(NULL, &error),
                              .dice.state = ~(uint64_t)seed,
                              .verbose = setting("VERBOSE", 0) != 0};
        world.server->on_change = check_change;
        world.server->context = &world;
        world.actor = (struct actor){.api = apiserver_api(world.server), .arena = &arena};
        world.driver = driver_new(
            world.server, (struct driver_options){seed, .logger = world.verbose ? &logger : NULL});
        world.fleet = driver_fleet(world.driver);
        ck_assert_msg(play(&world, seed), "SEED=%" PRId64 ": %s", seed, world.error.message);
        started += world.fleet->started.count;
        driver_free(world.driver);
        apiserver_free(world.server);
        config_free(world.config);
        arena_release(&arena);
    }
    ck_assert_uint_gt(started, 0);
    schemas_free(schemas);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("runner");
    tcase_add_test(unit_case(suite, "random worlds"), runners_keep_their_promises);
    return suite;
}
