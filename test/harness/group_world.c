/* Makes up policies and Jobs whose labels tell the oracle which groups they are in. */
#include "group_world.h"

#include "action.h"
#include "tree.h"

static const char *const priorities[] = {"low", "mid", "high"};
static const char *const run_policies[] = {"Enqueue",    "Enqueue", "Enqueue", "Enqueue", "Enqueue",
                                           "KeepLatest", "Replace", "Forbid",  "Allow"};

static unsigned roll(struct group_world *world, size_t sides)
{
    return dice_roll(&world->world.dice, sides);
}

static bool chance(struct group_world *world, unsigned percent)
{
    return dice_chance(&world->world.dice, percent);
}

static const struct store *store_of(const struct group_world *world)
{
    return &world->world.server->store;
}

static const char *policy_word(size_t policy)
{
    return group_policy_type(policy) == TYPE_CONCURRENCY_POLICY ? "policy" : "clusterPolicy";
}

/* The policy "wide" is never paused, as that would let the group "line" run out of order. */
static void write_policy(struct group_world *world, size_t policy)
{
    const char *name = group_policy_name(policy);
    const char *rule = DICE_PICK(&world->world.dice, run_policies);
    unsigned limit = policy != 1 && chance(world, 10) ? 0 : 1 + roll(world, 3);
    bool preempts =
        (text_equal(rule, "Enqueue") || text_equal(rule, "KeepLatest")) && chance(world, 65);
    const char *order = chance(world, 30) ? "Priority" : "Arrival";
    const char *queued = chance(world, 10) ? "2" : "null";
    world_act(&world->world, group_policy_get(store_of(world), policy) == NULL ? "create" : "patch",
              "{%s: %s, spec: {kinds: [Job], selector: {matchExpressions: [{key: %s, operator: "
              "Exists}]}, group: '%s-$(metadata.labels.%s)', policy: %s, limit: %u, order: %s, "
              "preemption: %s, maxQueued: %s}}",
              policy_word(policy), name, name, name, name, rule, limit, order,
              preempts ? "LowerPriority" : "Never", queued);
}

void group_world_populate(struct group_world *world)
{
    struct arena arena = {0};
    struct error error = {0};
    if (!action_create_basics(
            &(struct actor){.api = apiserver_api(world->world.server), .arena = &arena}, &error))
        abort();
    arena_release(&arena);
    const char *flavor = model_flavor_name(0);
    world_act(&world->world, "create", "{namespace: sluice-system}");
    world_act(&world->world, "create", "{flavor: %s, nodeLabels: {pool: %s}}", flavor, flavor);
    for (unsigned queue = 0; queue < 2; queue++)
        world_act(&world->world, "create",
                  "{queue: q%u, cohort: c, quota: {%s: {cpu: 2}}, within: LowerPriority, "
                  "reclaim: Any, strategy: %s}",
                  queue, flavor, chance(world, 30) ? "StrictFIFO" : "BestEffortFIFO");
    for (size_t policy = 0; policy < GROUP_POLICIES; policy++)
        write_policy(world, policy);
}

void group_world_edit_policy(struct group_world *world)
{
    size_t policy = roll(world, GROUP_POLICIES);
    if (group_policy_get(store_of(world), policy) != NULL && chance(world, 20))
        world_act(&world->world, "delete", "{%s: %s}", policy_word(policy),
                  group_policy_name(policy));
    else
        write_policy(world, policy);
}

/* Both are lists of members, each after a comma. held and arrival are as the webhook sets them. */
static void create_job(struct group_world *world, const char *labels, const char *fields)
{
    unsigned serial = ++world->serial;
    world_act(&world->world, "create",
              "{job: j%u, labels: &l {serial: '%u', epoch: '%zu'%s}, annotations: "
              "{sluice.dev/arrival: '%u', sluice.dev/held: 'true'}, spec: {completions: 9, "
              "parallelism: 1, template: {metadata: {labels: *l}}}%s}",
              serial, serial, world->oracle->epoch, labels, serial, fields);
}

static void add_annotations(struct group_world *world, struct buffer *labels, struct buffer *fields)
{
    unsigned group = roll(world, 2);
    unsigned limit = 1 + roll(world, 3);
    const char *rule = DICE_PICK(&world->world.dice, run_policies);
    buffer_format(labels, ", annotated: a%u", group);
    if (!text_equal(rule, "Allow"))
        buffer_format(labels, ", limit: '%u'", limit);
    buffer_format(fields, ", group: a%u, limit: '%u', policy: %s", group, limit, rule);
}

void group_world_submit_job(struct group_world *world)
{
    struct buffer labels = {0}, fields = {0};
    if (chance(world, 20)) {
        buffer_add(&labels, ", annotated: line, limit: '1'");
        buffer_add(&fields, ", group: line");
    } else {
        if (chance(world, 40))
            add_annotations(world, &labels, &fields);
        if (chance(world, 55))
            buffer_format(&labels, ", branch: b%u", roll(world, 2));
        if (chance(world, 25))
            buffer_add(&labels, ", global: all");
        if (chance(world, 5))
            buffer_add(&fields, ", suspend: false");
    }
    if (chance(world, 40))
        buffer_add(&labels, ", wide: all");
    if (chance(world, 65))
        buffer_format(&fields, ", queue: q%u", roll(world, 2));
    buffer_format(&fields, ", cpu: %u", 1 + roll(world, 2));
    buffer_format(&fields, ", priority: %s", DICE_PICK(&world->world.dice, priorities));
    create_job(world, buffer_text(&labels), buffer_text(&fields));
    buffer_release(&labels);
    buffer_release(&fields);
}

unsigned group_world_start_parent(struct group_world *world)
{
    struct arena arena = {0};
    unsigned run = ++world->serial;
    world_act(&world->world, "create", "{pipelineRun: r%u}", run);
    for (unsigned queue = 0; queue < 2; queue++)
        create_job(world, ", builder: 'yes'",
                   arena_format(&arena,
                                ", of: {pipelineRun: r%u}, queue: q%u, cpu: 2, priority: high", run,
                                queue));
    for (unsigned left = 1 + roll(world, 3); left > 0; left--)
        create_job(world, ", branch: b0", ", queue: q0, priority: mid");
    arena_release(&arena);
    return run;
}

void group_world_submit_children(struct group_world *world, unsigned parent)
{
    char *of = text_format(", of: {pipelineRun: r%u}", parent);
    create_job(world, ", branch: b0", of);
    if (chance(world, 50))
        create_job(world, ", wide: all, global: all", of);
    free(of);
}

void group_world_meddle(struct group_world *world)
{
    struct vector jobs = store_list(store_of(world), TYPE_JOB);
    const struct json *job = jobs.count == 0 ? NULL : jobs.items[roll(world, jobs.count)];
    vector_release(&jobs);
    if (job == NULL)
        return;
    const char *name = tree_text(job, "metadata.name");
    const struct json *workload = oracle_workload_of(store_of(world), job);
    unsigned choice = roll(world, 4);
    if (choice == 0 || workload == NULL || oracle_job_ended(job))
        world_act(&world->world, "delete", "{job: %s}", name);
    else if (choice == 1)
        world_act(&world->world, "delete", "{workloadOf: %s}", name);
    else if (choice == 2 || text_equal(tree_text(job, "metadata.labels.annotated"), "line"))
        world_act(&world->world, "patch", "{job: %s, priority: %s}", name,
                  DICE_PICK(&world->world.dice, priorities));
    else
        world_act(&world->world, "patch", "{workloadOf: %s, active: %s}", name,
                  json_bool(json_at(workload, "spec.active"), true) ? "false" : "true");
}

void group_world_resume(struct group_world *world)
{
    for (size_t i = 0; i < GROUP_POLICIES; i++) {
        if (json_int(json_at(group_policy_get(store_of(world), i), "spec.limit"), 1) == 0)
            world_act(&world->world, "patch", "{%s: %s, spec: {limit: 1}}", policy_word(i),
                      group_policy_name(i));
    }
    struct vector workloads = store_list(store_of(world), TYPE_WORKLOAD);
    VECTOR_FOR_EACH (const struct json, workload, &workloads) {
        if (!json_bool(json_at(workload, "spec.active"), true))
            world_act(&world->world, "patch", "{workload: %s, active: true}",
                      tree_text(workload, "metadata.name"));
    }
    vector_release(&workloads);
}

static const char *parent_of(const struct json *job)
{
    return tree_text(json_first(json_at(job, "metadata.ownerReferences")), "name");
}

static bool is_builder(const struct json *job)
{
    return json_at(job, "metadata.labels.builder") != NULL;
}

static bool has_unended_children(const struct store *store, const char *run, bool but_builders)
{
    MAP_FOR_EACH (const struct version, job, &store->current[TYPE_JOB]) {
        if (text_equal(parent_of(job->object), run) && !oracle_job_ended(job->object) &&
            !(but_builders && is_builder(job->object)))
            return true;
    }
    return false;
}

/* The Job controller ends a Job only once its pods have ended. */
static void finish_job(struct group_world *world, const struct json *job)
{
    struct vector pods = store_list(store_of(world), TYPE_POD);
    VECTOR_FOR_EACH (const struct json, pod, &pods) {
        if (oracle_owner(store_of(world), pod) == job)
            world_act(&world->world, "delete", "{pod: %s}", tree_text(pod, "metadata.name"));
    }
    vector_release(&pods);
    world_act(&world->world, "finish", "{job: %s}", tree_text(job, "metadata.name"));
}

bool group_world_end_jobs(struct group_world *world, unsigned percent)
{
    const struct store *store = store_of(world);
    bool could = false;
    struct vector jobs = store_list(store, TYPE_JOB), runs = store_list(store, TYPE_PIPELINE_RUN);
    VECTOR_FOR_EACH (const struct json, job, &jobs) {
        if (!oracle_job_runs(job) ||
            (is_builder(job) && has_unended_children(store, parent_of(job), true)))
            continue;
        could = true;
        if (chance(world, percent))
            finish_job(world, job);
    }
    VECTOR_FOR_EACH (const struct json, run, &runs) {
        const char *name = tree_text(run, "metadata.name");
        if (!has_unended_children(store, name, false))
            world_act(&world->world, "delete", "{pipelineRun: %s}", name);
    }
    vector_release(&jobs);
    vector_release(&runs);
    return could;
}
