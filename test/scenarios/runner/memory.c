/*
 * The stage in memory. Seed 0 plays everything in order. Under other seeds watches lag and steps
 * overtake the core, and under odd ones each expectation comes late, as on a slow machine.
 */
#include <stdio.h>

#include "fleet_step.h"
#include "harness/configuration.h"
#include "harness/dice.h"
#include "harness/driver.h"
#include "harness/simulation.h"
#include "sluice/metrics.h"
#include "stage.h"

#define PATIENCE (10 * SECOND)
#define SLOW_MACHINE_DELAY (1100 * MILLISECOND)
/* A core with no wake-up this near has written all that it put off. */
#define QUIET_TIME (2 * SECOND)

enum { MAX_STEPS_PER_YIELD = 40, MAX_QUIET_ROUNDS = 30 };

struct memory {
    struct schemas *schemas;
    struct logger logger;
    bool verbose;
    uint64_t seed;
    struct dice dice;
    struct apiserver *server;
    struct driver *driver;
    struct config *config;
    struct metrics *metrics;
    struct observer observer;
};

static void print_line(void *context, enum log_level level, const char *message)
{
    const struct memory *memory = context;
    struct buffer line = {0};
    log_render(&line, LOG_FORMAT_TEXT, memory->server->now, level, message);
    (void)fputs(buffer_text(&line), stderr);
    buffer_release(&line);
}

static struct reply send_request(void *context, struct arena *arena, enum method method,
                                 const char *path, const struct json *body)
{
    struct memory *memory = context;
    if (memory->verbose && method != METHOD_GET)
        log_debug(&memory->logger, "the scenario sends %s %s", method_name(method), path);
    return apiserver_handle(memory->server, arena, method, path, body);
}

static int64_t now(void *context)
{
    return ((struct memory *)context)->server->now;
}

static void open_stage(void *context, uint64_t seed)
{
    struct memory *memory = context;
    memory->seed = seed;
    memory->dice.state = ~seed;
    memory->server = apiserver_new(memory->schemas);
    memory->driver = driver_new(
        memory->server, (struct driver_options){.seed = seed,
                                                .logger = memory->verbose ? &memory->logger : NULL,
                                                .observer = &memory->observer});
}

static bool kill_manager(void *context, struct error *error)
{
    (void)error;
    struct memory *memory = context;
    driver_kill(memory->driver);
    metrics_free(memory->metrics);
    memory->metrics = NULL;
    return true;
}

static bool start_manager(void *context, const struct json *configuration, struct error *error)
{
    struct memory *memory = context;
    if (memory->config == NULL)
        memory->config = configuration_parse(configuration, error);
    if (memory->config == NULL)
        return false;
    memory->metrics = metrics_new(memory->config, "test");
    memory->observer = metrics_observer(memory->metrics);
    driver_start(memory->driver, &memory->config->settings);
    /* As the real stage waits for /readyz. */
    while (!manager_is_synced(driver_manager(memory->driver)))
        if (!driver_step(memory->driver))
            return error_set(error, "the core has every list, and is not synced");
    return true;
}

static void yield(void *context)
{
    struct memory *memory = context;
    unsigned steps = memory->seed == 0 ? UINT16_MAX : dice_roll(&memory->dice, MAX_STEPS_PER_YIELD);
    while (steps > 0 && driver_step(memory->driver))
        steps--;
}

static bool pass_time(void *context, int64_t duration, struct error *error)
{
    return driver_advance(((struct memory *)context)->driver, duration, error);
}

static bool react(void *context, struct error *error)
{
    return pass_time(context, ((struct memory *)context)->seed % 2 == 1 ? SLOW_MACHINE_DELAY : 0,
                     error);
}

static bool pause_until_wake(void *context, struct error *error)
{
    struct memory *memory = context;
    return pass_time(memory, MIN_OF(driver_next_wake(memory->driver) - now(memory), PATIENCE),
                     error);
}

static bool come_to_rest(struct memory *memory, struct error *error)
{
    for (int round = 0; round < MAX_QUIET_ROUNDS; round++) {
        if (!pass_time(memory, QUIET_TIME, error))
            return false;
        if (driver_next_wake(memory->driver) > now(memory) + QUIET_TIME)
            return true;
    }
    return error_set(error, "the core keeps waking; it last wrote %s",
                     driver_last_write(memory->driver));
}

static bool settle(void *context, struct json *writes, struct error *error)
{
    struct memory *memory = context;
    if (!come_to_rest(memory, error))
        return false;
    json_put_int(writes, "writes", (int64_t)driver_writes(memory->driver));
    json_put_text(writes, "last", driver_last_write(memory->driver));
    return true;
}

/* It is cheap here, so every scenario ends with it. */
static bool restart_writes_nothing(struct memory *memory, struct error *error)
{
    if (!come_to_rest(memory, error))
        return false;
    size_t writes = driver_writes(memory->driver);
    return kill_manager(memory, error) && start_manager(memory, NULL, error) &&
           pass_time(memory, QUIET_TIME, error) &&
           (driver_writes(memory->driver) == writes ||
            error_set(error, "a restart after the last step wrote %s",
                      driver_last_write(memory->driver)));
}

static bool close_stage(void *context, bool passed, struct error *error)
{
    struct memory *memory = context;
    bool ok =
        !passed || driver_manager(memory->driver) == NULL || restart_writes_nothing(memory, error);
    kill_manager(memory, error);
    driver_free(memory->driver);
    apiserver_free(memory->server);
    config_free(memory->config);
    memory->config = NULL;
    return ok;
}

static bool scrape(void *context, struct buffer *page, struct error *error)
{
    struct memory *memory = context;
    if (memory->metrics == NULL)
        return error_set(error, "the manager is not running");
    metrics_render(memory->metrics, driver_manager(memory->driver), page);
    return true;
}

static bool stall(void *context, const char *name, bool stalled, struct error *error)
{
    struct driver *driver = ((struct memory *)context)->driver;
    const struct manager *manager = driver_manager(driver);
    bool known = false;
    for (enum kind_id kind = 0; kind < (manager == NULL ? KIND_DESCRIBED : KIND_COUNT); kind++) {
        const struct kind *type = kind < KIND_DESCRIBED
                                      ? kind_get(kind)
                                      : kind_followed(manager_lookup(manager)->settings, kind);
        if (type != NULL && text_equal(type->name, name)) {
            driver_stall(driver, kind, stalled);
            known = true;
        }
    }
    return known || error_set(error, "the core watches no such kind");
}

static bool play_runners(void *context, const struct json *step, struct error *error)
{
    return fleet_step_play(driver_fleet(((struct memory *)context)->driver), step, error);
}

static void free_stage(void *context)
{
    struct memory *memory = context;
    schemas_free(memory->schemas);
    free(memory);
}

static void print_bare_line(void *context, enum log_level level, const char *message)
{
    (void)context;
    (void)level;
    (void)fprintf(stderr, "%s\n", message);
}

bool stage_simulate(const struct stage *stage, const struct json *scenario, uint64_t seed,
                    const struct json **step, struct error *error)
{
    const struct memory *memory = stage->api.context;
    const struct logger logger = {LOG_LEVEL_DEBUG, print_bare_line, NULL};
    struct simulation_tally tally = {0};
    return simulation_replay(
        &(struct simulation_setting){memory->schemas, memory->verbose ? &logger : NULL, &tally},
        scenario, seed, step, error);
}

void stage_in_memory(struct stage *stage, bool verbose)
{
    struct memory *memory = ALLOC(struct memory);
    memory->verbose = verbose;
    memory->logger = (struct logger){LOG_LEVEL_DEBUG, print_line, memory};
    memory->schemas = schemas_new();
    *stage = (struct stage){.api = {send_request, now, memory},
                            .name = "memory",
                            .open = open_stage,
                            .close = close_stage,
                            .start = start_manager,
                            .kill = kill_manager,
                            .yield = yield,
                            .react = react,
                            .pause = pause_until_wake,
                            .wait = pass_time,
                            .settle = settle,
                            .scrape = scrape,
                            .stall = stall,
                            .runners = play_runners,
                            .free = free_stage,
                            .patience = PATIENCE};
}
