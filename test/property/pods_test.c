/* Pods and pod groups in random worlds, with faults: none runs unmetered, and none is left stuck.
 */
#include <inttypes.h>
#include <stdio.h>

#include "harness/action.h"
#include "harness/configuration.h"
#include "harness/dice.h"
#include "harness/driver.h"
#include "harness/tree.h"
#include "support/unit.h"

enum { QUICK_SEEDS = 12, EVENTS = 80, QUOTA = 4, GROUP_SIZE = 2, GROUPS = 3 };
enum { SEED_OF_A_POD_THAT_MEETS_THE_FINISH = 339 };

struct pod_world {
    struct apiserver *server;
    struct driver *driver;
    struct config *config;
    struct arena arena;
    struct actor actor;
    struct dice dice;
    struct buffer trace;
    struct error broken; /* the first promise that a stored change broke */
    unsigned made, starts;
};

static bool has_ended(const struct json *pod)
{
    const char *phase = tree_text(pod, "status.phase");
    return text_equal(phase, "Succeeded") || text_equal(phase, "Failed") ||
           json_int(json_at(pod, "metadata.deletionGracePeriodSeconds"), 1) == 0;
}

static bool is_gated(const struct json *pod)
{
    return json_at(pod, "spec.schedulingGates") != NULL;
}

static const struct json *workload_of(const struct pod_world *world, const struct json *pod)
{
    const char *name =
        json_text(json_get(json_at(pod, "metadata.annotations"), "kueue.x-k8s.io/workload"));
    return name == NULL ? NULL : store_get(&world->server->store, TYPE_WORKLOAD, "default", name);
}

/* Every pod asks for one cpu. */
static void judge_change(void *context, const struct version *change)
{
    struct pod_world *world = context;
    if (world->broken.message[0] != '\0')
        return;
    world->starts += change->type == TYPE_POD && change->previous != NULL &&
                     is_gated(change->previous->object) && !is_gated(change->object);
    int running = 0;
    struct vector pods = store_list(&world->server->store, TYPE_POD);
    VECTOR_FOR_EACH (const struct json, pod, &pods) {
        const struct json *workload = workload_of(world, pod);
        if (is_gated(pod) || has_ended(pod))
            continue;
        if (++running > QUOTA)
            error_set(&world->broken, "more pods run than there is quota");
        if (json_at(workload, "status.admission") == NULL || tree_is_true(workload, "Finished"))
            error_set(&world->broken, "%s runs without quota", tree_text(pod, "metadata.name"));
    }
    vector_release(&pods);
}

/* Many of these are refused, as the pod is not in a state for them. */
static void act(struct pod_world *world, const char *verb, const struct json *shorthand)
{
    struct error error;
    if (action_perform(&world->actor, verb, shorthand, &error))
        buffer_format(&world->trace, "- %s: %s\n", verb, tree_show(&world->arena, shorthand));
}

static const struct json *pick(struct pod_world *world, enum type_id type)
{
    struct vector objects = store_list(&world->server->store, type);
    const struct json *object = vector_at(&objects, dice_roll(&world->dice, objects.count + 1));
    vector_release(&objects);
    return object;
}

static void act_on(struct pod_world *world, const char *verb, const struct json *object)
{
    if (object != NULL)
        act(world, verb,
            tree_yaml(&world->arena, "{%s: %s}",
                      text_equal(tree_text(object, "kind"), "Pod") ? "pod" : "workload",
                      tree_text(object, "metadata.name")));
}

static void collect_garbage(struct pod_world *world)
{
    struct vector workloads = store_list(&world->server->store, TYPE_WORKLOAD);
    VECTOR_FOR_EACH (const struct json, workload, &workloads) {
        bool owned = json_at(workload, "metadata.deletionTimestamp") != NULL;
        JSON_FOR_EACH (owner, json_at(workload, "metadata.ownerReferences"))
            owned |= store_get(&world->server->store, TYPE_POD, "default",
                               tree_text(owner, "name")) != NULL;
        if (!owned)
            act_on(world, "delete", workload);
    }
    vector_release(&workloads);
}

static void make_pod(struct pod_world *world)
{
    static const char *const priorities[] = {"low", "mid", "high"};
    unsigned group = dice_roll(&world->dice, GROUPS + 1);
    const char *terms =
        group == GROUPS
            ? arena_format(&world->arena, "priority: %s", DICE_PICK(&world->dice, priorities))
            : arena_format(&world->arena, "priority: %s, podGroup: [g%u, %d]", priorities[group],
                           group, GROUP_SIZE);
    act(world, "create",
        tree_yaml(&world->arena, "{pod: p%u, queue: q, gated: true, %s}", world->made++, terms));
}

static void happen(struct pod_world *world)
{
    static const char *const verbs[] = {"run", "run", "finish", "finish", "fail", "delete"};
    unsigned roll = dice_roll(&world->dice, 100);
    const struct json *pod = pick(world, TYPE_POD);
    const char *verb = DICE_PICK(&world->dice, verbs);
    if (roll < 35) {
        make_pod(world);
    } else if (roll < 88) {
        if (pod != NULL && (text_equal(verb, "delete") || !(is_gated(pod) || has_ended(pod))))
            act_on(world, verb, pod);
    } else if (roll < 91) {
        act_on(world, "delete", pick(world, TYPE_WORKLOAD));
    } else if (roll < 97) {
        collect_garbage(world);
    } else {
        buffer_add(&world->trace, "- manager: restart\n");
        driver_kill(world->driver);
        driver_start(world->driver, &world->config->settings);
    }
}

/* Lets each pod that has started succeed, until none starts any more. */
static bool drain(struct pod_world *world, struct error *error)
{
    for (bool moved = true; moved;) {
        if (!driver_advance(world->driver, 120 * SECOND, error))
            return false;
        moved = false;
        struct vector pods = store_list(&world->server->store, TYPE_POD);
        VECTOR_FOR_EACH (const struct json, pod, &pods) {
            if (is_gated(pod) || has_ended(pod))
                continue;
            act_on(world, "finish", pod);
            moved = true;
        }
        vector_release(&pods);
    }
    return true;
}

/* Only a group that lacks a pod may wait now, or one whose quota is kept for such a group. */
static bool nothing_waits_in_vain(struct pod_world *world, struct error *error)
{
    bool quota_kept = false, alone_waits = false;
    struct vector objects = store_list(&world->server->store, TYPE_WORKLOAD);
    VECTOR_FOR_EACH (const struct json, workload, &objects) {
        if (json_at(workload, "status.admission") == NULL || tree_is_true(workload, "Finished"))
            continue;
        quota_kept = true;
        if (!tree_is_true(workload, "WaitingForReplacementPods"))
            error_set(error, "%s keeps quota for nothing", tree_text(workload, "metadata.name"));
    }
    vector_release(&objects);
    struct map waiting = {0};
    objects = store_list(&world->server->store, TYPE_POD);
    VECTOR_FOR_EACH (const struct json, pod, &objects) {
        const char *group =
            json_text(json_get(json_at(pod, "metadata.labels"), "kueue.x-k8s.io/pod-group-name"));
        if (!is_gated(pod) || has_ended(pod))
            continue;
        alone_waits |= group == NULL || map_get(&waiting, group) != NULL;
        if (group != NULL)
            map_put(&waiting, group, (void *)pod);
    }
    vector_release(&objects);
    map_release(&waiting);
    if (alone_waits && !quota_kept)
        error_set(error, "a pod or a whole group waits while the queue is empty");
    return error->message[0] == '\0';
}

static bool restart_writes_nothing(struct pod_world *world, struct error *error)
{
    size_t writes = driver_writes(world->driver);
    driver_kill(world->driver);
    driver_start(world->driver, &world->config->settings);
    return driver_advance(world->driver, 10 * SECOND, error) &&
           (driver_writes(world->driver) == writes ||
            error_set(error, "a restart wrote %s", driver_last_write(world->driver)));
}

/* As the deletion of a namespace does. */
static bool everything_can_go(struct pod_world *world, struct error *error)
{
    const enum type_id types[] = {TYPE_POD, TYPE_WORKLOAD};
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        struct vector objects = store_list(&world->server->store, types[i]);
        VECTOR_FOR_EACH (const struct json, object, &objects)
            act_on(world, "delete", object);
        vector_release(&objects);
    }
    const struct map *current = world->server->store.current;
    return drain(world, error) &&
           (current[TYPE_POD].count + current[TYPE_WORKLOAD].count == 0 ||
            error_set(error, "%zu pods and %zu Workloads are stuck", current[TYPE_POD].count,
                      current[TYPE_WORKLOAD].count));
}

static bool play(struct pod_world *world, uint64_t seed, struct error *error)
{
    ck_assert(action_create_basics(&world->actor, error));
    act(world, "create",
        tree_yaml(&world->arena, "{queue: q, cpu: %d, within: LowerPriority}", QUOTA));
    if (seed % 2 == 1)
        driver_set_faults(world->driver, (struct faults){5, 5, 5, 5, 2});
    driver_start(world->driver, &world->config->settings);
    for (int event = 0; event < EVENTS; event++) {
        happen(world);
        for (unsigned steps = dice_roll(&world->dice, 60); steps > 0; steps--)
            driver_step(world->driver);
        if (dice_chance(&world->dice, 25) && !driver_advance(world->driver, SECOND, error))
            return false;
    }
    driver_set_faults(world->driver, (struct faults){0});
    return drain(world, error) && nothing_waits_in_vain(world, error) &&
           restart_writes_nothing(world, error) && everything_can_go(world, error);
}

static void print_line(void *trace, enum log_level level, const char *message)
{
    (void)level;
    buffer_format(trace, "  # %s\n", message);
}

/* Returns how many pods started. */
static unsigned run_world(const struct schemas *schemas, int64_t seed)
{
    struct error error = {0};
    struct pod_world world = {.server = apiserver_new(schemas), .dice = {(uint64_t)seed}};
    const struct logger verbose = {LOG_LEVEL_DEBUG, print_line, &world.trace};
    world.actor = (struct actor){.api = apiserver_api(world.server), .arena = &world.arena};
    world.config = configuration_parse(
        tree_yaml(&world.arena,
                  "{integrations: {frameworks: [pod]}, waitForPodsReady: {timeout: 100h}}"),
        &error);
    ck_assert_msg(world.config != NULL, "%s", error.message);
    world.driver = driver_new(
        world.server,
        (struct driver_options){(uint64_t)seed, getenv("VERBOSE") != NULL ? &verbose : NULL, NULL});
    world.server->on_change = judge_change;
    world.server->context = &world;
    bool kept = play(&world, (uint64_t)seed, &error) && world.broken.message[0] == '\0';
    if (!kept)
        (void)fputs(buffer_text(&world.trace), stderr);
    ck_assert_msg(kept, "SEED=%" PRId64 ": %s %s", seed, world.broken.message, error.message);
    driver_free(world.driver);
    apiserver_free(world.server);
    config_free(world.config);
    buffer_release(&world.trace);
    arena_release(&world.arena);
    return world.starts;
}

START_TEST(pods_run_only_on_quota_and_never_stick)
{
    struct schemas *schemas = schemas_new();
    int64_t first = 1;
    int64_t count = text_to_int64(getenv("SEED"), &first) ? 1 : QUICK_SEEDS;
    (void)text_to_int64(getenv("SEEDS"), &count);
    unsigned starts = 0;
    for (int64_t seed = first; seed < first + count; seed++)
        starts += run_world(schemas, seed);
    if (count == QUICK_SEEDS)
        starts += run_world(schemas, SEED_OF_A_POD_THAT_MEETS_THE_FINISH);
    schemas_free(schemas);
    ck_assert_uint_gt(starts, 0);
    printf("pods: %" PRId64 " seeds; judged %u starts\n", count, starts);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pod properties");
    TCase *tcase = unit_case(suite, "pods");
    if (getenv("SEEDS") != NULL)
        tcase_set_timeout(tcase, 0);
    tcase_add_test(tcase, pods_run_only_on_quota_and_never_stick);
    return suite;
}
