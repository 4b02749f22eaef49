/*
 * Concurrency groups keep their promises in random worlds with quota and preemption. SEEDS=N plays
 * more of them; SEED=N starts at that one; VERBOSE=1 shows every request.
 */
#include <inttypes.h>
#include <stdio.h>

#include "harness/configuration.h"
#include "harness/driver.h"
#include "harness/group_world.h"
#include "harness/tree.h"
#include "support/unit.h"

#define QUIET_TIME (70 * SECOND)

enum { QUICK_SEEDS = 15, EVENTS = 70, MAX_STEPS_PER_EVENT = 120, MAX_ROUNDS = 60, ALWAYS = 100 };

struct game {
    struct group_world world;
    struct group_oracle oracle;
    struct driver *driver;
    const struct settings *settings;
    bool faults;
};

static bool is_sound(const struct game *game, struct error *error)
{
    const struct error *fault = &game->oracle.quota.fault;
    return fault->message[0] == '\0' || error_set(error, "%s", fault->message);
}

static void restart(struct game *game)
{
    world_note(&game->world.world, "- manager: restart");
    driver_kill(game->driver);
    driver_start(game->driver, game->settings);
}

static bool catch_up(struct game *game, struct error *error)
{
    world_note(&game->world.world, "- wait: %s", duration_format(QUIET_TIME).text);
    driver_set_faults(game->driver, (struct faults){0});
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        driver_stall(game->driver, kind, false);
    bool rested = driver_advance(game->driver, QUIET_TIME, error);
    group_oracle_caught_up(&game->oracle);
    return is_sound(game, error) && rested;
}

static bool come_to_rest(struct game *game, struct error *error)
{
    struct world *world = &game->world.world;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        if (!catch_up(game, error))
            return false;
        size_t changes = world->server->store.history.count;
        if (!world_run_controllers(world, ALWAYS) && world->server->store.history.count == changes)
            return group_oracle_check_rest(&game->oracle, error);
    }
    return error_set(error, "jobs are stopped and started with no new input; the last write was %s",
                     driver_last_write(game->driver));
}

static bool inspect(struct game *game, struct error *error)
{
    if (!come_to_rest(game, error))
        return false;
    size_t writes = driver_writes(game->driver);
    restart(game);
    return catch_up(game, error) &&
           (driver_writes(game->driver) == writes ||
            error_set(error, "a restart at rest wrote %s", driver_last_write(game->driver)));
}

/* Lets each job end once it runs. Whatever is left then is in a deadlock. */
static bool drain(struct game *game, struct error *error)
{
    const struct store *store = game->oracle.quota.store;
    group_world_resume(&game->world);
    do {
        if (!come_to_rest(game, error))
            return false;
    } while (group_world_end_jobs(&game->world, ALWAYS));
    MAP_FOR_EACH (const struct version, job, &store->current[TYPE_JOB]) {
        const struct json *workload = oracle_workload_of(store, job->object);
        const char *why = tree_text(tree_condition(workload, "QuotaReserved"), "message");
        if (!oracle_job_ended(job->object))
            return error_set(error, "%s never ends: %s", job->key, why == NULL ? "no reason" : why);
    }
    return store->current[TYPE_CONCURRENCY_GROUP].count == 0 ||
           error_set(error, "a ConcurrencyGroup outlives its jobs");
}

static void stall_watch(struct game *game)
{
    static const enum kind_id kinds[] = {KIND_POD,          KIND_WORKLOAD,
                                         KIND_JOB,          KIND_CONCURRENCY_POLICY,
                                         KIND_PIPELINE_RUN, KIND_CONCURRENCY_GROUP};
    enum kind_id kind = DICE_PICK(&game->world.world.dice, kinds);
    world_note(&game->world.world, "- stall: %s", kind_get(kind)->name);
    driver_stall(game->driver, kind, true);
}

static bool play_family(struct game *game, struct error *error)
{
    unsigned parent = group_world_start_parent(&game->world);
    if (!catch_up(game, error))
        return false;
    group_world_submit_children(&game->world, parent);
    return true;
}

static bool play_event(struct game *game, struct error *error)
{
    struct group_world *world = &game->world;
    unsigned choice = dice_roll(&world->world.dice, 100);
    if (choice < 38)
        group_world_submit_job(world);
    else if (choice < 41)
        return play_family(game, error);
    else if (choice < 48)
        group_world_end_jobs(world, 40);
    else if (choice < 56)
        group_world_meddle(world);
    else if (choice < 80)
        world_run_controllers(&world->world, 50);
    else if (choice < 84)
        group_world_edit_policy(world);
    else if (choice < 89 && game->faults)
        restart(game);
    else if (choice < 93 && game->faults)
        stall_watch(game);
    else
        return choice < 98 ? catch_up(game, error) : inspect(game, error);
    return true;
}

static bool play(struct game *game, struct error *error)
{
    static const struct faults faults = {
        .refused = 4, .dropped = 3, .lost = 5, .late = 3, .expired = 1};
    group_world_populate(&game->world);
    driver_start(game->driver, game->settings);
    if (!catch_up(game, error))
        return false;
    for (unsigned event = 0; event < EVENTS; event++) {
        if (!play_event(game, error))
            return false;
        driver_set_faults(game->driver, game->faults ? faults : (struct faults){0});
        unsigned steps = dice_roll(&game->world.world.dice, MAX_STEPS_PER_EVENT);
        while (steps > 0 && driver_step(game->driver))
            steps--;
        if (!is_sound(game, error))
            return false;
    }
    return inspect(game, error) && drain(game, error);
}

static int64_t setting(const char *name, int64_t fallback)
{
    int64_t value = 0;
    return text_to_int64(getenv(name), &value) ? value : fallback;
}

static void print_line(void *context, enum log_level level, const char *message)
{
    (void)context;
    (void)level;
    (void)fprintf(stderr, "%s\n", message);
}

static const char *const case_names[] = {"groups", "groups under faults"};

static bool play_seed(const struct schemas *schemas, const struct settings *settings, bool faults,
                      int64_t seed, struct group_tally *tally)
{
    static const struct logger verbose = {LOG_LEVEL_DEBUG, print_line, NULL};
    const struct logger *logger = setting("VERBOSE", 0) != 0 ? &verbose : NULL;
    struct apiserver *server = apiserver_new(schemas);
    struct oracle_tally quota_tally = {0};
    struct game *game = ALLOC(struct game);
    game->world = (struct group_world){
        .world = {.server = server, .dice = {~(uint64_t)seed}, .logger = logger},
        .oracle = &game->oracle};
    game->oracle.quota = (struct oracle){.store = &server->store, .tally = &quota_tally};
    game->oracle.tally = tally;
    game->driver = driver_new(server, (struct driver_options){.seed = seed, .logger = logger});
    game->settings = settings;
    game->faults = faults;
    server->on_change = group_oracle_notice;
    server->context = &game->oracle;
    struct error error = {0};
    bool passed = play(game, &error);
    if (!passed)
        (void)fprintf(stderr, "%sCK_RUN_CASE='%s' SEED=%" PRId64 ": %s\n",
                      buffer_text(&game->world.world.trace), case_names[faults], seed,
                      error.message);
    driver_free(game->driver);
    oracle_release(&game->oracle.quota);
    buffer_release(&game->world.world.trace);
    apiserver_free(server);
    free(game);
    return passed;
}

START_TEST(groups_keep_their_promises)
{
    struct schemas *schemas = schemas_new();
    struct arena arena = {0};
    struct error error = {0};
    /* Pods here never become ready. */
    struct config *config =
        configuration_parse(tree_yaml(&arena, "{waitForPodsReady: {timeout: 1000h}, integrations: "
                                              "{frameworks: [batch/job, tekton.dev/pipelinerun]}}"),
                            &error);
    ck_assert_msg(config != NULL, "%s", error.message);
    int64_t first = setting("SEED", 1);
    int64_t count = setting("SEEDS", getenv("SEED") != NULL ? 1 : QUICK_SEEDS);
    struct group_tally tally = {0};
    int failures = 0;
    for (int64_t seed = first; seed < first + count; seed++)
        failures += !play_seed(schemas, &config->settings, _i == 1, seed, &tally);
    config_free(config);
    schemas_free(schemas);
    arena_release(&arena);
    ck_assert_msg(failures == 0, "%s: %d seeds failed", case_names[_i], failures);
    printf("%s: %" PRId64
           " seeds; judged %zu starts, %zu of them for order, and %zu cancellations; "
           "saw %zu requeues and %zu yields\n",
           case_names[_i], count, tally.starts, tally.starts_in_order, tally.cancellations,
           tally.requeues, tally.yields);
    ck_assert_msg(count < QUICK_SEEDS || (tally.starts_in_order > 0 && tally.cancellations > 0 &&
                                          tally.requeues > 0 && tally.yields > 0),
                  "%s: a check had nothing to judge", case_names[_i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("group properties");
    for (int i = 0; i < (int)ARRAY_LENGTH(case_names); i++) {
        TCase *tcase = unit_case(suite, case_names[i]);
        if (getenv("SEEDS") != NULL)
            tcase_set_timeout(tcase, 0);
        tcase_add_loop_test(tcase, groups_keep_their_promises, i, i + 1);
    }
    return suite;
}
