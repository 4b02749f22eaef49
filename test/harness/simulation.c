/* Interleaves the world's events with the core's steps, and stops now and then to check. */
#include "simulation.h"

#include "configuration.h"
#include "driver.h"
#include "tree.h"
#include "world.h"

/* Longer than any retry that the core puts off, and far shorter than its timeout for pods. */
#define QUIET_TIME (120 * SECOND)

enum { MAX_STEPS_PER_EVENT = 60, MAX_ROUNDS_TO_REST = 60, ALWAYS = 100 };

struct simulation {
    const struct simulation_plan *plan;
    struct world world;
    struct oracle oracle;
    struct driver *driver;
    struct config *config;
    bool edit_unseen; /* the core may not have caught up with the last edit of the queues */
};

static void set_faults(struct simulation *simulation, bool on)
{
    static const struct faults faults = {
        .refused = 4, .dropped = 3, .lost = 5, .late = 3, .expired = 1};
    driver_set_faults(simulation->driver,
                      on && simulation->plan->faults ? faults : (struct faults){0});
}

static void restart(struct simulation *simulation)
{
    world_note(&simulation->world, "- manager: restart");
    driver_kill(simulation->driver);
    driver_start(simulation->driver, &simulation->config->settings);
}

static bool is_sound(const struct simulation *simulation, struct error *error)
{
    const struct error *fault = &simulation->oracle.fault;
    return fault->message[0] == '\0' || error_set(error, "%s", fault->message);
}

static bool advance(struct simulation *simulation, int64_t duration, struct error *error)
{
    world_note(&simulation->world, "- wait: %s", duration_format(duration).text);
    bool rested = driver_advance(simulation->driver, duration, error);
    return is_sound(simulation, error) && rested;
}

static bool catch_up(struct simulation *simulation, struct error *error)
{
    set_faults(simulation, false);
    simulation->edit_unseen = false;
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        driver_stall(simulation->driver, kind, false);
    if (!advance(simulation, QUIET_TIME, error))
        return false;
    oracle_caught_up(&simulation->oracle);
    return true;
}

static bool come_to_rest(struct simulation *simulation, struct error *error)
{
    for (int round = 0; round < MAX_ROUNDS_TO_REST; round++) {
        if (!catch_up(simulation, error))
            return false;
        size_t changes = simulation->world.server->store.history.count;
        if (!world_run_controllers(&simulation->world, ALWAYS) &&
            simulation->world.server->store.history.count == changes)
            return oracle_check_rest(&simulation->oracle, error);
    }
    return error_set(error, "evictions go on with no new input; the last write was %s",
                     driver_last_write(simulation->driver));
}

static bool restart_writes_nothing(struct simulation *simulation, struct error *error)
{
    size_t writes = driver_writes(simulation->driver);
    restart(simulation);
    return catch_up(simulation, error) &&
           (driver_writes(simulation->driver) == writes ||
            error_set(error, "a restart at rest wrote %s", driver_last_write(simulation->driver)));
}

/* From rest, one new Job is all that can have caused a preemption. */
static bool try_one_job(struct simulation *simulation, struct error *error)
{
    world_submit_job(&simulation->world);
    return catch_up(simulation, error) && oracle_check_victims(&simulation->oracle, error) &&
           come_to_rest(simulation, error);
}

static bool inspect(struct simulation *simulation, struct error *error)
{
    enum { TRIES = 3 };
    bool sound = come_to_rest(simulation, error);
    for (int i = 0; sound && simulation->plan->preemption && i < TRIES; i++)
        sound = try_one_job(simulation, error);
    return sound && restart_writes_nothing(simulation, error);
}

/* The oracle allows for a core that lags behind one edit, not behind a mix of several. */
static bool edit_queues(struct simulation *simulation, struct error *error)
{
    if (simulation->edit_unseen && !catch_up(simulation, error))
        return false;
    world_edit_queues(&simulation->world);
    simulation->edit_unseen = true;
    return true;
}

static void stall_watch(struct simulation *simulation)
{
    static const enum kind_id kinds[] = {KIND_POD, KIND_POD,           KIND_POD,    KIND_WORKLOAD,
                                         KIND_JOB, KIND_CLUSTER_QUEUE, KIND_COHORT, KIND_WORKLOAD};
    enum kind_id kind = DICE_PICK(&simulation->world.dice, kinds);
    world_note(&simulation->world, "- stall: %s", kind_get(kind)->name);
    driver_stall(simulation->driver, kind, true);
}

static bool play_event(struct simulation *simulation, struct error *error)
{
    struct world *world = &simulation->world;
    unsigned choice = dice_roll(&world->dice, 100);
    if (choice < 38)
        world_submit_job(world);
    else if (choice < 48)
        world_end_job(world);
    else if (choice < 56)
        world_meddle_with_job(world);
    else if (choice < 76)
        world_run_controllers(world, 50);
    else if (choice < 85)
        return edit_queues(simulation, error);
    else if (choice < 88 && simulation->plan->faults)
        restart(simulation);
    else if (choice < 93 && simulation->plan->faults)
        stall_watch(simulation);
    else if (choice < 97)
        return advance(simulation, dice_roll(&world->dice, 2000) * MILLISECOND, error);
    else
        return inspect(simulation, error);
    return true;
}

static bool play(struct simulation *simulation, struct error *error)
{
    world_populate(&simulation->world);
    oracle_caught_up(&simulation->oracle);
    simulation->edit_unseen = true; /* until the queues have their finalizers */
    driver_start(simulation->driver, &simulation->config->settings);
    for (unsigned event = 0; event < simulation->plan->events; event++) {
        if (!play_event(simulation, error))
            return false;
        set_faults(simulation, true);
        unsigned steps = dice_roll(&simulation->world.dice, MAX_STEPS_PER_EVENT);
        while (steps > 0 && driver_step(simulation->driver))
            steps--;
        if (!is_sound(simulation, error))
            return false;
    }
    return inspect(simulation, error);
}

static void describe_workloads(const struct store *store, struct buffer *out)
{
    struct arena arena = {0};
    struct vector workloads = store_list(store, TYPE_WORKLOAD);
    VECTOR_FOR_EACH (const struct json, workload, &workloads) {
        const struct json *admitted =
            json_first(json_at(workload, "status.admission.podSetAssignments"));
        const struct json *asked = json_first(json_at(workload, "spec.podSets"));
        const char *why = tree_text(tree_condition(workload, "QuotaReserved"), "message");
        if (tree_is_true(workload, "Finished"))
            continue;
        buffer_format(out, "# %s in %s, priority %d, %d pods of %d cpu and %d memory: %s\n",
                      tree_text(workload, "metadata.name"), tree_text(workload, "spec.queueName"),
                      (int)json_int(json_at(workload, "spec.priority"), 0),
                      (int)json_int(json_get(admitted != NULL ? admitted : asked, "count"), 0),
                      (int)model_pod_request(workload, 0), (int)model_pod_request(workload, 1),
                      admitted != NULL || why == NULL
                          ? tree_show(&arena, json_get(admitted, "flavors"))
                          : why);
    }
    vector_release(&workloads);
    arena_release(&arena);
}

bool simulation_run(const struct schemas *schemas, const struct simulation_plan *plan,
                    uint64_t seed, const struct logger *logger, struct oracle_tally *tally,
                    struct buffer *trace, struct error *error)
{
    struct arena arena = {0};
    struct json *fields = tree_yaml(&arena, "%s", plan->configuration);
    /* Pods here never become ready. */
    tree_default(fields, "{waitForPodsReady: {timeout: 1000h}}");
    struct config *config = configuration_parse(fields, error);
    arena_release(&arena);
    if (config == NULL)
        return false;
    struct apiserver *server = apiserver_new(schemas);
    struct simulation simulation = {
        .plan = plan,
        .world = {.server = server, .dice = {~seed}, plan->preemption, .logger = logger},
        .oracle = {.store = &server->store, .tally = tally},
        .driver = driver_new(server, (struct driver_options){.seed = seed, .logger = logger}),
        .config = config};
    server->on_change = oracle_notice;
    server->context = &simulation.oracle;
    bool passed = play(&simulation, error);
    if (!passed) {
        buffer_add(trace, buffer_text(&simulation.world.trace));
        describe_workloads(&server->store, trace);
    }
    driver_free(simulation.driver);
    oracle_release(&simulation.oracle);
    buffer_release(&simulation.world.trace);
    apiserver_free(server);
    config_free(config);
    return passed;
}
