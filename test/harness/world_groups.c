/* Makes up concurrency policies, and the labels that tell the oracle which groups a job is in. */
#include "facts.h"
#include "group_oracle.h"
#include "tree.h"
#include "world.h"

static const char *const run_policies[] = {"Enqueue",    "Enqueue", "Enqueue", "Enqueue", "Enqueue",
                                           "KeepLatest", "Replace", "Forbid",  "Allow"};

static const char *policy_word(size_t policy)
{
    return group_policy_type(policy) == TYPE_CONCURRENCY_POLICY ? "policy" : "clusterPolicy";
}

static const struct json *get_policy(const struct world *world, size_t policy)
{
    return group_policy_get(&world->server->store, policy);
}

/* The policy "wide" is never paused, as that would let the group "line" run out of order. */
static void write_policy(struct world *world, size_t policy)
{
    const char *name = group_policy_name(policy);
    const char *rule = DICE_PICK(&world->dice, run_policies);
    unsigned limit = policy != 1 && world_chance(world, 10) ? 0 : 1 + world_roll(world, 3);
    bool preempts =
        (text_equal(rule, "Enqueue") || text_equal(rule, "KeepLatest")) && world_chance(world, 65);
    const char *order = world_chance(world, 30) ? "Priority" : "Arrival";
    const char *queued = world_chance(world, 10) ? "2" : "null";
    world_act(world, get_policy(world, policy) == NULL ? "create" : "patch",
              "{%s: %s, spec: {selector: {matchExpressions: [{key: %s, operator: Exists}]}, group: "
              "'%s-$(metadata.labels.%s)', policy: %s, limit: %u, order: %s, preemption: %s, "
              "maxQueued: %s}}",
              policy_word(policy), name, name, name, name, rule, limit, order,
              preempts ? "LowerPriority" : "Never", queued);
}

void world_write_policies(struct world *world)
{
    for (size_t policy = 0; policy < GROUP_POLICIES; policy++)
        write_policy(world, policy);
}

void world_edit_policy(struct world *world)
{
    size_t policy = world_roll(world, GROUP_POLICIES);
    if (get_policy(world, policy) != NULL && world_chance(world, 20))
        world_act(world, "delete", "{%s: %s}", policy_word(policy), group_policy_name(policy));
    else
        write_policy(world, policy);
}

static void add_annotations(struct world *world, struct buffer *labels, struct buffer *fields)
{
    unsigned group = world_roll(world, 2);
    unsigned limit = 1 + world_roll(world, 3);
    const char *rule = DICE_PICK(&world->dice, run_policies);
    buffer_format(labels, ", annotated: a%u", group);
    if (!text_equal(rule, "Allow"))
        buffer_format(labels, ", limit: '%u'", limit);
    buffer_format(fields, ", group: a%u, limit: '%u', policy: %s", group, limit, rule);
}

void world_add_groups(struct world *world, struct buffer *labels, struct buffer *fields,
                      bool may_line_up)
{
    if (may_line_up && world_chance(world, 25)) {
        buffer_add(labels, ", annotated: line, limit: '1'");
        buffer_add(fields, ", group: line");
    } else {
        if (world_chance(world, 40))
            add_annotations(world, labels, fields);
        if (world_chance(world, 55))
            buffer_format(labels, ", branch: b%u", world_roll(world, 2));
        if (world_chance(world, 25))
            buffer_add(labels, ", global: all");
    }
    if (world_chance(world, 40))
        buffer_add(labels, ", wide: all");
}

/* Both are lists of members, each after a comma. */
static void create_job(struct world *world, const char *labels, const char *fields)
{
    unsigned serial = ++world->serial;
    world_act(world, "create",
              "{job: f%u, labels: {serial: '%u'%s}, annotations: {sluice.dev/arrival: '%u', "
              "sluice.dev/held: 'true'}%s}",
              serial, serial, labels, serial, fields);
}

void world_start_family(struct world *world)
{
    struct arena arena = {0};
    unsigned run = ++world->serial;
    const char *of = arena_format(&arena, ", of: {pipelineRun: f%u}", run);
    const char *queue = arena_format(&arena, ", queue: q%u", world_pick_queue(world));
    world_act(world, "create", "{pipelineRun: f%u, labels: {family: 'yes'}}", run);
    for (unsigned left = 2; left > 0; left--)
        create_job(world, ", family: null, builder: 'yes'",
                   arena_format(&arena, "%s%s, cpu: 3, priority: high", of, queue));
    for (unsigned left = 1 + world_roll(world, 2); left > 0; left--)
        create_job(world, ", branch: b0", arena_format(&arena, "%s, cpu: 3, priority: mid", queue));
    world_act(world, "check", "caught-up");
    create_job(world, ", family: null, branch: b0", of);
    if (world_chance(world, 50))
        create_job(world, ", family: null, wide: all, global: all", of);
    arena_release(&arena);
}

void world_resume(struct world *world)
{
    for (size_t i = 0; i < GROUP_POLICIES; i++)
        if (json_int(json_at(get_policy(world, i), "spec.limit"), 1) == 0)
            world_do(world, "patch", "{%s: %s, spec: {limit: 1}}", policy_word(i),
                     group_policy_name(i));
    struct vector workloads = store_list(&world->server->store, TYPE_WORKLOAD);
    VECTOR_FOR_EACH (const struct json, workload, &workloads)
        if (!json_bool(json_at(workload, "spec.active"), true))
            world_do(world, "patch", "{workload: %s, active: true}", fact_name(workload));
    vector_release(&workloads);
}
