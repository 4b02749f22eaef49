/* The steps that end all faults, and then ask the oracles. */
#include "shorthand.h"
#include "simulation.h"
#include "sluice/api/runner.h"
#include "tree.h"

#define BRIEF_REST (20 * SECOND)

enum { MAX_ROUNDS = 60, ALWAYS = 100 };

static const struct store *store_of(const struct simulation *simulation)
{
    return &simulation->world.server->store;
}

/* Such a pod is deleted every five minutes, and made again, so any rest is brief. */
static bool has_replica_without_queue(const struct store *store)
{
    MAP_FOR_EACH (const struct version, pod, &store->current[TYPE_POD]) {
        const char *queue = fact_label(pod->object, QUEUE_LABEL);
        if (fact_annotation(pod->object, "kueue.x-k8s.io/pod-suspending-parent") != NULL &&
            fact_pod_is_gated(pod->object) &&
            (store_get(store, TYPE_LOCAL_QUEUE, "default", queue) == NULL ||
             store_get(store, TYPE_CLUSTER_QUEUE, NULL, queue) == NULL))
            return true;
    }
    return false;
}

static bool settle(struct simulation *simulation, struct error *error)
{
    driver_fleet(simulation->driver)->slow_to_stop = false;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool briefly = round >= MAX_ROUNDS / 2 && has_replica_without_queue(store_of(simulation));
        if (!(briefly ? simulation_catch_up_for(simulation, BRIEF_REST, error)
                      : simulation_catch_up(simulation, error)))
            return false;
        size_t changes = store_of(simulation)->history.count;
        while (world_run_controllers(&simulation->world, ALWAYS))
            if (!simulation_is_sound(simulation, error))
                return false;
        if (store_of(simulation)->history.count == changes)
            return true;
    }
    return error_set(error, "work is stopped and started with no new input; the last write was %s",
                     driver_last_write(simulation->driver));
}

static bool come_to_rest(struct simulation *simulation, struct error *error)
{
    return settle(simulation, error) && oracle_check_rest(&simulation->oracle, error) &&
           group_oracle_check_rest(&simulation->groups, error);
}

static bool restart_writes_nothing(struct simulation *simulation, struct error *error)
{
    if (!come_to_rest(simulation, error))
        return false;
    size_t writes = driver_writes(simulation->driver);
    /* What falls due meanwhile, such as a RunnerJob's timeout, is no doing of the restart's. */
    int64_t quiet = driver_next_wake(simulation->driver) - simulation->world.server->now - 1;
    simulation_restart(simulation);
    return driver_advance(simulation->driver, MIN_OF(quiet, 60 * SECOND), error) &&
           (driver_writes(simulation->driver) == writes ||
            error_set(error, "a restart at rest wrote; the last write was %s",
                      driver_last_write(simulation->driver)));
}

/* From rest, one new Job is all that can have caused a preemption. */
bool simulation_probe(struct simulation *simulation, const struct json *job, struct error *error)
{
    if (!come_to_rest(simulation, error))
        return false;
    int64_t next_deadline = driver_next_wake(simulation->driver);
    world_perform(&simulation->world, "create", job);
    if (!simulation_catch_up(simulation, error))
        return false;
    const struct json *created = world_get(&simulation->world, TYPE_JOB, tree_text(job, "job"));
    const struct json *newcomer =
        created == NULL ? NULL : fact_workload_of(store_of(simulation), created);
    return next_deadline <= simulation->world.server->now ||
           oracle_check_victims(&simulation->oracle, newcomer, error);
}

static void delete_all(struct simulation *simulation, enum type_id type)
{
    struct vector objects = store_list(store_of(simulation), type);
    VECTOR_FOR_EACH (const struct json, object, &objects)
        if (!fact_is_deleted(object))
            world_do(&simulation->world, "delete", "{%s: %s}",
                     type == TYPE_CLUSTER_QUEUE ? "clusterQueue" : shorthand_word(object),
                     fact_name(object));
    vector_release(&objects);
}

static bool is_users_job(const struct json *object, enum type_id type)
{
    return type_get(type)->is_job || type == TYPE_RUNNER_JOB ||
           (type == TYPE_POD && fact_pod_is_queued(object));
}

/* Returns whether there was any. A pod group that lacks pods is ended as the manual says. */
static bool end_running_jobs(struct simulation *simulation)
{
    const struct store *store = store_of(simulation);
    struct fleet *fleet = driver_fleet(simulation->driver);
    bool any = false;
    VECTOR_FOR_EACH (struct fleet_job, job, &fleet->started) {
        any |= !job->ended;
        fleet_end(fleet, job, RUNNER_EXITED, 0);
    }
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        struct vector objects = type == TYPE_EVENT ? (struct vector){0} : store_list(store, type);
        VECTOR_FOR_EACH (const struct json, object, &objects) {
            if (is_users_job(object, type) && fact_job_runs(object)) {
                any |= world_end(&simulation->world, object, true);
            } else if (type == TYPE_WORKLOAD && !tree_is_true(object, "Finished") &&
                       oracle_lacks_pods(store, object)) {
                world_do(&simulation->world, "delete", "{workload: %s}", fact_name(object));
                any = true;
            }
        }
        vector_release(&objects);
    }
    return any;
}

static bool run_dry(struct simulation *simulation, struct error *error)
{
    do {
        world_resume(&simulation->world);
        if (!come_to_rest(simulation, error))
            return false;
    } while (end_running_jobs(simulation));
    return true;
}

/* A described kind that is cancelled stays suspended, and a pod group may never be whole. */
static const struct json *find_unended(const struct store *store, bool only_running)
{
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        MAP_FOR_EACH (const struct version, version, &store->current[type]) {
            const struct json *job = version->object, *workload;
            if (!is_users_job(job, type) || fact_job_ended(job) ||
                (only_running && !(type == TYPE_JOB && fact_job_runs(job))))
                continue;
            workload = fact_workload_of(store, job);
            if (!tree_is_true(workload, CANCELLED) &&
                (fact_label(job, POD_GROUP_LABEL) == NULL ||
                 (workload != NULL && !tree_is_true(workload, "Finished"))))
                return job;
        }
    }
    return NULL;
}

static bool nothing_is_left(const struct simulation *simulation, bool only_running,
                            struct error *error)
{
    const struct json *job = find_unended(store_of(simulation), only_running);
    return job == NULL || error_set(error, "%s %s %s", tree_text(job, "kind"), fact_name(job),
                                    only_running ? "is in a deadlock" : "never ends");
}

/* Lets each job end once it runs, first in the queues as they are, and then with room for all. */
static bool drain(struct simulation *simulation, struct error *error)
{
    struct world *world = &simulation->world;
    delete_all(simulation, TYPE_DEPLOYMENT);
    delete_all(simulation, TYPE_LEADER_WORKER_SET);
    delete_all(simulation, TYPE_STATEFUL_SET);
    if (store_of(simulation)->current[TYPE_RUNNER_JOB].count == 0)
        delete_all(simulation, TYPE_RUNNER_GROUP);
    for (int pass = 0; pass < 2; pass++) {
        if (store_of(simulation)->current[TYPE_RUNNER_JOB].count > 0)
            world_do(world, world_get(world, TYPE_RUNNER_GROUP, "ci") == NULL ? "create" : "patch",
                     "{runnerGroup: ci, pods: 2, queue: null}");
        if (!run_dry(simulation, error))
            return false;
    }
    if (!nothing_is_left(simulation, true, error))
        return false;
    if (find_unended(store_of(simulation), false) == NULL)
        return true;
    driver_kill(simulation->driver);
    world_mend_queues(world);
    simulation_restart(simulation);
    return run_dry(simulation, error) && nothing_is_left(simulation, false, error);
}

/* As the deletion of a namespace does, and then an uninstall. */
static bool clear(struct simulation *simulation, struct error *error)
{
    const struct store *store = store_of(simulation);
    struct fleet *fleet = driver_fleet(simulation->driver);
    if (!simulation_catch_up(simulation, error))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (enum type_id type = TYPE_COUNT - 1; type >= TYPE_FLAVOR; type--)
            if (type != TYPE_EVENT && type != TYPE_CONCURRENCY_GROUP &&
                (pass == 1 || !oracle_shapes_queues(type)))
                delete_all(simulation, type);
        VECTOR_FOR_EACH (struct fleet_job, job, &fleet->started)
            fleet_end(fleet, job, RUNNER_LOST, -1);
        if (!settle(simulation, error))
            return false;
    }
    for (enum type_id type = TYPE_FLAVOR; type < TYPE_COUNT; type++)
        MAP_FOR_EACH (const struct version, left, &store->current[type])
            if (type != TYPE_EVENT)
                return error_set(error, "%s %s cannot be deleted", type_get(type)->kind, left->key);
    return true;
}

bool simulation_check(struct simulation *simulation, const struct json *argument,
                      struct error *error)
{
    static const struct {
        const char *word;
        bool (*passes)(struct simulation *simulation, struct error *error);
    } checks[] = {{"caught-up", simulation_catch_up},
                  {"rest", come_to_rest},
                  {"restart", restart_writes_nothing},
                  {"drain", drain},
                  {"clear", clear}};
    for (size_t i = 0; i < ARRAY_LENGTH(checks); i++)
        if (text_equal(checks[i].word, json_text(argument)))
            return checks[i].passes(simulation, error);
    return error_set(error, "wanted caught-up, rest, restart, drain or clear");
}
