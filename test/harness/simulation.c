/* Carries out a simulation's steps. */
#include "simulation.h"

#include "action.h"
#include "configuration.h"
#include "tree.h"

/* Longer than any retry that the core puts off, and far shorter than its timeout for pods. */
#define QUIET_TIME (120 * SECOND)
/* A core that has written nothing for this long has written all that it put off. */
#define DEFERRAL (2 * SECOND)

enum { MAX_DEFERRALS = 100 };

static void notice(void *context, const struct version *change)
{
    struct simulation *simulation = context;
    oracle_notice(&simulation->oracle, change);
    group_oracle_notice(&simulation->groups, change);
}

static struct faults read_faults(const struct json *faults)
{
    return (struct faults){.refused = json_int(json_get(faults, "refused"), 0),
                           .dropped = json_int(json_get(faults, "dropped"), 0),
                           .lost = json_int(json_get(faults, "lost"), 0),
                           .late = json_int(json_get(faults, "late"), 0),
                           .expired = json_int(json_get(faults, "expired"), 0)};
}

struct simulation *simulation_new(const struct simulation_setting *setting,
                                  const struct json *scenario, uint64_t variation,
                                  struct error *error)
{
    const struct json *plan = json_get(scenario, "simulation");
    if (!tree_check_keys(plan, "refused dropped lost late expired audits schemas", error))
        return NULL;
    struct arena arena = {0};
    struct json *fields = tree_yaml(&arena, "{waitForPodsReady: {timeout: 1000h}}");
    JSON_FOR_EACH (field, json_get(scenario, "config"))
        json_put(fields, field->key, field);
    struct config *config = configuration_parse(fields, error);
    arena_release(&arena);
    if (config == NULL)
        return NULL;
    struct simulation *simulation = ALLOC(struct simulation);
    struct apiserver *server = apiserver_new(setting->schemas);
    simulation->world = (struct world){.server = server, .logger = setting->logger};
    simulation->tally = setting->tally;
    simulation->config = config;
    simulation->faults = read_faults(plan);
    simulation->variation = variation;
    simulation->driver =
        driver_new(server, (struct driver_options){.seed = 1 + variation,
                                                   .logger = setting->logger,
                                                   .audits_each_step =
                                                       json_bool(json_get(plan, "audits"), false)});
    struct fleet *fleet = driver_fleet(simulation->driver);
    fleet->on_start = group_oracle_notice_runner;
    fleet->context = &simulation->groups;
    simulation->oracle = (struct oracle){.store = &server->store, .tally = &setting->tally->quota};
    simulation->groups.store = &server->store;
    simulation->groups.fleet = fleet;
    simulation->groups.tally = &setting->tally->groups;
    server->trusts_status = !json_bool(json_get(plan, "schemas"), false);
    server->on_change = notice;
    server->context = simulation;
    world_prepare(&simulation->world);
    world_do(&simulation->world, "create", "{namespace: sluice-system}");
    return simulation;
}

void simulation_free(struct simulation *simulation)
{
    if (simulation == NULL)
        return;
    simulation->tally->writes += driver_writes(simulation->driver);
    simulation->tally->runner_jobs += driver_fleet(simulation->driver)->started.count;
    driver_free(simulation->driver);
    oracle_release(&simulation->oracle);
    buffer_release(&simulation->world.trace);
    apiserver_free(simulation->world.server);
    config_free(simulation->config);
    free(simulation);
}

bool simulation_is_sound(const struct simulation *simulation, struct error *error)
{
    const struct error *faults[] = {&simulation->world.fault, &simulation->oracle.fault,
                                    &simulation->groups.fault};
    for (size_t i = 0; i < ARRAY_LENGTH(faults); i++)
        if (faults[i]->message[0] != '\0')
            return error_set(error, "%s", faults[i]->message);
    return driver_is_sound(simulation->driver, error);
}

static void note_caught_up(struct simulation *simulation)
{
    oracle_caught_up(&simulation->oracle);
    group_oracle_caught_up(&simulation->groups);
}

void simulation_restart(struct simulation *simulation)
{
    driver_kill(simulation->driver);
    driver_start(simulation->driver, &simulation->config->settings);
}

static bool advance(struct simulation *simulation, int64_t duration, struct error *error)
{
    bool rested = driver_advance(simulation->driver, duration, error);
    return simulation_is_sound(simulation, error) && rested;
}

bool simulation_catch_up(struct simulation *simulation, struct error *error)
{
    return simulation_catch_up_for(simulation, QUIET_TIME + simulation->set_back, error);
}

bool simulation_catch_up_for(struct simulation *simulation, int64_t duration, struct error *error)
{
    struct driver *driver = simulation->driver;
    driver_set_faults(driver, (struct faults){0});
    driver_stall(driver, KIND_COUNT, false);
    for (size_t round = 0, writes = SIZE_MAX; round < 2 || writes != driver_writes(driver);
         round++) {
        writes = driver_writes(driver);
        if (round == MAX_DEFERRALS)
            return error_set(error, "writes never cease; the last was %s",
                             driver_last_write(driver));
        if (!advance(simulation, round == 0 ? duration : DEFERRAL, error))
            return false;
    }
    simulation->edit_unseen = false;
    simulation->set_back = 0;
    note_caught_up(simulation);
    return true;
}

/* Both take [AMOUNT, DIE]. */
static int64_t cast(struct simulation *simulation, const struct json *argument)
{
    uint64_t die = (uint64_t)json_int(argument->last, 0) + (simulation->variation << 32);
    driver_reseed(simulation->driver, die);
    simulation->world.dice.state = ~die;
    return json_int(argument->first, 0);
}

static bool step_turns(struct simulation *simulation, const struct json *argument,
                       struct error *error)
{
    (void)error;
    driver_set_faults(simulation->driver, simulation->faults);
    for (int64_t left = cast(simulation, argument); left > 0 && driver_step(simulation->driver);)
        left--;
    return true;
}

static bool step_controllers(struct simulation *simulation, const struct json *argument,
                             struct error *error)
{
    (void)error;
    world_run_controllers(&simulation->world, (unsigned)cast(simulation, argument));
    return true;
}

static bool step_time(struct simulation *simulation, const struct json *argument,
                      struct error *error)
{
    int64_t duration = 0;
    if (!duration_parse(json_text(argument) == NULL ? "" : argument->text, &duration, error))
        return false;
    if (text_equal(argument->key, "wait"))
        return advance(simulation, duration, error);
    if (text_equal(argument->key, "pause")) {
        driver_pause(simulation->driver, duration);
    } else {
        driver_shift_clock(simulation->driver, duration);
        simulation->set_back += MAX_OF(-duration, 0);
    }
    return true;
}

static bool step_stall(struct simulation *simulation, const struct json *argument,
                       struct error *error)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_followed(&simulation->config->settings, id);
        if (kind != NULL && text_equal(kind->name, json_text(argument)))
            driver_stall(simulation->driver, id, text_equal(argument->key, "stall"));
    }
    return type_of_kind(json_text(argument)) != TYPE_COUNT || error_set(error, "unknown kind");
}

static bool step_manager(struct simulation *simulation, const struct json *argument,
                         struct error *error)
{
    const char *order = json_text(argument);
    if (text_equal(order, "standby")) {
        driver_start_standby(simulation->driver, &simulation->config->settings);
        simulation->has_standby = true;
    } else if (text_equal(order, "fail-over") && simulation->has_standby) {
        driver_fail_over(simulation->driver);
        simulation->has_standby = false;
        simulation->tally->fail_overs++;
    } else if (text_equal(order, "fail-over") || text_equal(order, "restart")) {
        simulation_restart(simulation);
    } else {
        return error_set(error, "wanted restart, standby or fail-over");
    }
    return true;
}

static bool step_runners(struct simulation *simulation, const struct json *argument,
                         struct error *error)
{
    struct fleet *fleet = driver_fleet(simulation->driver);
    if (!tree_check_keys(argument, "stopping kill crash", error))
        return false;
    JSON_FOR_EACH (order, argument) {
        const struct fleet_job *job = fleet_running(fleet, order->text);
        if (text_equal(order->key, "stopping"))
            fleet->slow_to_stop = text_equal(order->text, "slow");
        else if (job != NULL)
            (text_equal(order->key, "kill") ? fleet_delete : fleet_crash)(fleet, job->pod);
    }
    return true;
}

/* The oracle allows for a core that lags behind one edit of the queues, not a mix of several. */
static bool step_action(struct simulation *simulation, const struct json *argument,
                        struct error *error)
{
    struct arena arena = {0};
    struct subject subject;
    bool known = shorthand_subject(&arena, argument, &subject, error);
    arena_release(&arena);
    if (!known)
        return false;
    if (oracle_shapes_queues(subject.type) && driver_manager(simulation->driver) != NULL) {
        if (simulation->edit_unseen && !simulation_catch_up(simulation, error))
            return false;
        simulation->edit_unseen = true;
    }
    struct fleet *fleet = driver_fleet(simulation->driver);
    struct fleet_job *job = fleet_running(fleet, argument->first->text);
    if (subject.type == TYPE_RUNNER_JOB && text_equal(argument->key, "end") && job != NULL)
        fleet_end(fleet, job, RUNNER_EXITED, json_bool(json_get(argument, "failed"), false));
    else
        world_perform(&simulation->world, argument->key, argument);
    return true;
}

static const struct step {
    const char *word;
    bool (*take)(struct simulation *simulation, const struct json *argument, struct error *error);
} steps[] = {
    {"turns", step_turns},       {"controllers", step_controllers},
    {"wait", step_time},         {"pause", step_time},
    {"clock", step_time},        {"stall", step_stall},
    {"resume", step_stall},      {"manager", step_manager},
    {"runners", step_runners},   {"check", simulation_check},
    {"probe", simulation_probe},
};

/* The manager starts with the first step that is not an action. */
static bool take(struct simulation *simulation, const struct json *argument, struct error *error)
{
    if (action_is_known(argument->key) || text_equal(argument->key, "end"))
        return step_action(simulation, argument, error);
    if (driver_manager(simulation->driver) == NULL) {
        note_caught_up(simulation);
        simulation->edit_unseen = true; /* until the queues have their finalizers */
        simulation_restart(simulation);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(steps); i++)
        if (text_equal(steps[i].word, argument->key))
            return steps[i].take(simulation, argument, error);
    return error_set(error, "unknown step \"%s\"", argument->key);
}

bool simulation_step(struct simulation *simulation, const struct json *step, struct error *error)
{
    if (!json_is(step, JSON_OBJECT) || step->length != 1)
        return error_set(error, "a step is a mapping with one key and its value");
    if (simulation->world.logger != NULL) {
        struct arena arena = {0};
        log_info(simulation->world.logger, "- %s: %s", step->first->key,
                 tree_show(&arena, step->first));
        arena_release(&arena);
    }
    simulation->tally->steps++;
    return take(simulation, step->first, error) && simulation_is_sound(simulation, error);
}

bool simulation_replay(const struct simulation_setting *setting, const struct json *scenario,
                       uint64_t variation, const struct json **step, struct error *error)
{
    struct simulation *simulation = simulation_new(setting, scenario, variation, error);
    *step = simulation == NULL ? NULL : json_first(json_get(scenario, "steps"));
    while (*step != NULL && simulation_step(simulation, *step, error))
        *step = (*step)->next;
    bool passed = simulation != NULL && *step == NULL;
    simulation_free(simulation);
    return passed;
}
