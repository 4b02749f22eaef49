/*
 * A refusal that the scheduler remembers is the one that a new plan would give. Random trees of
 * queues stay overloaded while work comes and goes, and the core's audit compares after each event.
 */
#include "harness/tree.h"
#include "sluice/api.h"
#include "sluice/config.h"
#include "sluice/manager.h"
#include "support/unit.h"
#include "support/yes_server.h"

enum { WORLDS = 24, QUEUES = 4, BACKLOG = 24, EVENTS = 60 };

struct world {
    uint64_t seed;
    struct manager *manager;
    struct yes_server server;
    size_t made;
};

#define PICK(world, ...)                                                                           \
    pick(world, (const char *const[]){__VA_ARGS__},                                                \
         ARRAY_LENGTH(((const char *const[]){__VA_ARGS__})))

static const char *pick(struct world *world, const char *const *choices, size_t count)
{
    return choices[unit_random(&world->seed, count)];
}

static void put(struct world *world, enum kind_id kind, struct json *object)
{
    manager_watch_event(world->manager, kind, false, yes_server_save(&world->server, object));
}

static void add(struct world *world, enum kind_id kind, struct buffer *yaml)
{
    put(world, kind, tree_yaml(&world->server.arena, "%s", buffer_text(yaml)));
    buffer_release(yaml);
}

static void write_flavor(struct world *world, struct buffer *out, const char *flavor)
{
    static const char *const resources[] = {"cpu", "memory"};
    buffer_format(out, "{name: %s, resources: [", flavor);
    for (size_t i = 0; i < ARRAY_LENGTH(resources); i++) {
        buffer_format(out, "{name: %s, nominalQuota: %s", resources[i], PICK(world, "2", "2", "4"));
        buffer_add(out, PICK(world, "}, ", "}, ", "}, ", ", borrowingLimit: 2}, ",
                             ", lendingLimit: 1}, "));
    }
    buffer_add(out, "]}, ");
}

static void add_queue(struct world *world, size_t number, bool nested)
{
    struct buffer yaml = {0};
    buffer_format(&yaml,
                  "{metadata: {name: q%zu, annotations: {%s}}, spec: {namespaceSelector: {}, ",
                  number, unit_random(&world->seed, 6) == 5 ? ANNOTATION_MIN_RUN_TIME ": 20s" : "");
    buffer_format(&yaml, "cohortName: %s, ", nested ? PICK(world, "root", "branch") : "root");
    buffer_format(&yaml, "fairSharing: {weight: %s}, ", PICK(world, "1", "1", "1", "2", "0"));
    buffer_format(&yaml, "queueingStrategy: %s, ",
                  PICK(world, "BestEffortFIFO", "BestEffortFIFO", "BestEffortFIFO", "StrictFIFO"));
    buffer_format(&yaml, "flavorFungibility: {whenCanBorrow: %s}, ",
                  PICK(world, "MayStopSearch", "TryNextFlavor"));
    buffer_format(&yaml, "preemption: {withinClusterQueue: %s, ",
                  PICK(world, "Never", "LowerPriority", "LowerOrNewerEqualPriority"));
    buffer_format(&yaml, "reclaimWithinCohort: %s}, ",
                  PICK(world, "Never", "LowerPriority", "Any", "Any",
                       "Any, borrowWithinCohort: {policy: LowerPriority}"));
    buffer_add(&yaml, "resourceGroups: [{coveredResources: [cpu, memory], flavors: [");
    write_flavor(world, &yaml, "red");
    if (unit_random(&world->seed, 2) == 0)
        write_flavor(world, &yaml, "blue");
    buffer_add(&yaml, "]}]}}");
    add(world, KIND_CLUSTER_QUEUE, &yaml);
    put(world, KIND_LOCAL_QUEUE,
        tree_yaml(&world->server.arena,
                  "{metadata: {name: l%zu, namespace: team}, spec: {clusterQueue: q%zu}}", number,
                  number));
}

static void add_workload(struct world *world)
{
    struct buffer yaml = {0};
    buffer_format(&yaml, "{metadata: {name: w%zu, namespace: team}, spec: {queueName: l%zu, ",
                  world->made++, unit_random(&world->seed, QUEUES));
    buffer_format(&yaml, "priority: %s, podSets: [", PICK(world, "1", "1", "2", "3"));
    for (size_t set = unit_random(&world->seed, 5) / 4 + 1; set > 0; set--) {
        buffer_format(&yaml, "{name: s%zu, count: %s, ", set, PICK(world, "1", "1", "1", "2", "3"));
        buffer_format(
            &yaml, "template: {spec: {containers: [{resources: {requests: {%s}}}]}}}, ",
            PICK(world, "cpu: 1", "cpu: 2", "memory: 1", "cpu: 1, memory: 1", "cpu: 1, memory: 2"));
    }
    buffer_add(&yaml, "]}}");
    add(world, KIND_WORKLOAD, &yaml);
}

/* The first that has quota, from a random one on. */
static void finish_one(struct world *world)
{
    size_t start = unit_random(&world->seed, world->made);
    for (size_t i = 0; i < world->made; i++) {
        struct arena *arena = &world->server.arena;
        struct json *workload =
            yes_server_load(&world->server, arena_format(arena, "w%zu", (start + i) % world->made));
        if (json_at(workload, "status.admission") == NULL)
            continue;
        json_put(workload, "status",
                 tree_yaml(arena, "{conditions: [{type: Finished, status: 'True'}]}"));
        put(world, KIND_WORKLOAD, workload);
        return;
    }
}

static void settle(struct world *world)
{
    int64_t now = world->server.now += 3 * SECOND;
    for (struct request *request; (request = manager_next_request(world->manager, now)) != NULL ||
                                  manager_next_wake(world->manager) <= now;) {
        if (request != NULL)
            manager_request_done(
                world->manager, request,
                &(struct reply){.status = 200, .body = yes_server_answer(&world->server, request)},
                now);
        arena_reset(&world->server.arena);
    }
}

static void populate(struct world *world, bool nested)
{
    struct arena *arena = &world->server.arena;
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        manager_list_begin(world->manager, kind);
        manager_list_end(world->manager, kind, 0);
    }
    put(world, KIND_NAMESPACE, tree_yaml(arena, "{metadata: {name: team}}"));
    put(world, KIND_RESOURCE_FLAVOR, tree_yaml(arena, "{metadata: {name: red}}"));
    put(world, KIND_RESOURCE_FLAVOR, tree_yaml(arena, "{metadata: {name: blue}}"));
    if (nested)
        put(world, KIND_COHORT,
            tree_yaml(arena, "{metadata: {name: branch}, spec: {parentName: root}}"));
    for (size_t i = 0; i < QUEUES; i++)
        add_queue(world, i, nested);
    manager_lead(world->manager);
    while (world->made < BACKLOG)
        add_workload(world);
}

START_TEST(a_remembered_refusal_is_what_a_new_plan_would_say)
{
    struct config *config = config_default(NULL);
    config->settings.fair_sharing = _i % 2 == 1;
    config->settings.fair_strategies[0] = FAIR_AT_MOST_FINAL_SHARE;
    config->settings.fair_strategies[1] = FAIR_BELOW_INITIAL_SHARE;
    config->settings.fair_strategy_count = 2;
    struct world world = {_i + 1, manager_new(&config->settings, NULL),
                          .server.now = 1800000000 * SECOND};
    populate(&world, _i % 6 >= 4);
    for (size_t event = 0; event < EVENTS; event++) {
        struct error error = {0};
        settle(&world);
        ck_assert_msg(manager_audit(world.manager, &error), "world %d, event %zu: %s", _i, event,
                      error.message);
        (event % 2 == 0 ? finish_one : add_workload)(&world);
    }
    manager_free(world.manager);
    config_free(config);
    yes_server_release(&world.server);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("verdicts");
    tcase_add_loop_test(unit_case(suite, "property"),
                        a_remembered_refusal_is_what_a_new_plan_would_say, 0, WORLDS);
    return suite;
}
