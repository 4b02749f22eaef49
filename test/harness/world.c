/* Makes up queues, Jobs and edits, as shorthands. */
#include "world.h"

#include <stdio.h>

#include "action.h"
#include "oracle.h"
#include "tree.h"

enum { QUEUES = 4, COHORTS = 3, JOB_NAMES = 32, MAX_NOMINAL = 7, MAX_PODS = 3 };

static const char *const priorities[] = {"low", "mid", "high"};
static const char *const stop_policies[] = {"None", "None", "None", "Hold", "HoldAndDrain"};

void world_note(struct world *world, const char *format, ...)
{
    size_t start = world->trace.length;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&world->trace, format, arguments);
    va_end(arguments);
    log_info(world->logger, "%s", world->trace.data + start);
    buffer_add(&world->trace, "\n");
}

void world_act(struct world *world, const char *verb, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    world_note(world, "- %s: %s", verb, text.data);
    struct arena arena = {0};
    struct actor actor = {.api = apiserver_api(world->server), .arena = &arena};
    struct error error = {0};
    if (!action_perform(&actor, verb, tree_yaml(&arena, "%s", text.data), &error)) {
        (void)fprintf(stderr, "the world cannot %s %s: %s\n", verb, text.data, error.message);
        abort();
    }
    arena_release(&arena);
    buffer_release(&text);
}

static unsigned roll(struct world *world, size_t sides)
{
    return dice_roll(&world->dice, sides);
}

static bool chance(struct world *world, unsigned percent)
{
    return dice_chance(&world->dice, percent);
}

/* In every function here, one statement rolls at most once: C leaves the order of arguments open.
 */
static void add_choice(struct world *world, struct buffer *out, const char *key,
                       const char *const choices[], size_t count)
{
    buffer_format(out, ", %s: %s", key, choices[roll(world, count)]);
}
#define ADD_CHOICE(world, out, key, ...)                                                           \
    add_choice(world, out, key, (const char *const[]){__VA_ARGS__},                                \
               ARRAY_LENGTH(((const char *const[]){__VA_ARGS__})))

static void add_quota(struct world *world, struct buffer *out, const char *resource,
                      bool has_parent)
{
    unsigned nominal = roll(world, MAX_NOMINAL + 1);
    buffer_format(out, "%s: {nominalQuota: %u", resource, nominal);
    if (has_parent && chance(world, 25))
        buffer_format(out, ", borrowingLimit: %u", roll(world, MAX_NOMINAL));
    if (has_parent && chance(world, 25))
        buffer_format(out, ", lendingLimit: %u", roll(world, nominal + 1));
    buffer_add(out, "}");
}

static void add_quotas(struct world *world, struct buffer *out, bool has_parent)
{
    bool one_group = chance(world, 50);
    unsigned first = chance(world, 25);
    unsigned count = 1 + roll(world, 2);
    buffer_add(out, ", quota: [{");
    for (unsigned i = 0; i < count; i++) {
        buffer_format(out, "%s%s: {", i == 0 ? "" : ", ", model_flavor_name((first + i) % 2));
        add_quota(world, out, "cpu", has_parent);
        if (one_group) {
            buffer_add(out, ", ");
            add_quota(world, out, "memory", has_parent);
        }
        buffer_add(out, "}");
    }
    if (!one_group) {
        buffer_add(out, "}, {roomy: {");
        add_quota(world, out, "memory", has_parent);
        buffer_add(out, "}");
    }
    buffer_add(out, "}]");
}

static void add_policies(struct world *world, struct buffer *out)
{
    ADD_CHOICE(world, out, "strategy", "BestEffortFIFO", "BestEffortFIFO", "StrictFIFO");
    ADD_CHOICE(world, out, "fungibility", "{whenCanBorrow: MayStopSearch}",
               "{whenCanBorrow: TryNextFlavor}", "{whenCanPreempt: MayStopSearch}");
    if (!world->preemption)
        return;
    ADD_CHOICE(world, out, "weight", "1", "1", "2", "0");
    ADD_CHOICE(world, out, "within", "Never", "LowerPriority", "LowerPriority",
               "LowerOrNewerEqualPriority");
    if (chance(world, 20)) {
        buffer_add(out, ", reclaim: Never, borrowWithin: {policy: Never}");
        return;
    }
    ADD_CHOICE(world, out, "reclaim", "LowerPriority", "Any", "Any");
    ADD_CHOICE(world, out, "borrowWithin", "{policy: Never}", "{policy: LowerPriority}",
               "{policy: LowerPriority, maxPriorityThreshold: 10}");
}

static const struct json *get(const struct world *world, enum type_id type, const char *prefix,
                              unsigned number)
{
    char name[32];
    (void)snprintf(name, sizeof(name), "%s%u", prefix, number);
    return store_get(&world->server->store, type, type_get(type)->namespaced ? "default" : NULL,
                     name);
}

static void write_queue(struct world *world, unsigned number)
{
    struct buffer fields = {0};
    bool has_parent = chance(world, 90);
    if (has_parent)
        ADD_CHOICE(world, &fields, "cohort", "c0", "c0", "c1", "c1", "c2");
    else
        buffer_add(&fields, ", cohort: null");
    add_quotas(world, &fields, has_parent);
    add_policies(world, &fields);
    world_act(world, get(world, TYPE_CLUSTER_QUEUE, "q", number) == NULL ? "create" : "patch",
              "{clusterQueue: q%u%s}", number, fields.data);
    buffer_release(&fields);
}

static void write_cohort(struct world *world, unsigned number)
{
    struct buffer fields = {0};
    /* Parents have lower numbers, but for a rare cycle. */
    bool has_parent = chance(world, number == 0 ? 3 : 85);
    if (has_parent)
        buffer_format(&fields, ", parent: c%u", number == 0 ? 1 : roll(world, number));
    else
        buffer_add(&fields, ", parent: null");
    if (chance(world, 50))
        add_quotas(world, &fields, has_parent);
    else
        buffer_add(&fields, ", spec: {resourceGroups: null}");
    if (world->preemption)
        ADD_CHOICE(world, &fields, "weight", "1", "1", "3", "0");
    world_act(world, get(world, TYPE_COHORT, "c", number) == NULL ? "create" : "patch",
              "{cohort: c%u%s}", number, fields.data);
    buffer_release(&fields);
}

static void toggle_flavor(struct world *world, size_t flavor)
{
    const char *name = model_flavor_name(flavor);
    if (store_get(&world->server->store, TYPE_FLAVOR, NULL, name) != NULL)
        world_act(world, "delete", "{flavor: %s}", name);
    else
        world_act(world, "create", "{flavor: %s, nodeLabels: {%s: %s}}", name,
                  text_equal(name, "roomy") ? "size" : "pool", name);
}

void world_populate(struct world *world)
{
    struct arena arena = {0};
    struct error error = {0};
    if (!action_create_basics(&(struct actor){.api = apiserver_api(world->server), .arena = &arena},
                              &error))
        abort();
    arena_release(&arena);
    for (size_t flavor = 0; flavor < MODEL_FLAVORS; flavor++)
        if (flavor == 0 || chance(world, 97))
            toggle_flavor(world, flavor);
    for (unsigned cohort = 0; cohort < COHORTS; cohort++)
        if (chance(world, 75))
            write_cohort(world, cohort);
    for (unsigned queue = 0; queue < QUEUES; queue++) {
        write_queue(world, queue);
        world_act(world, "create", "{localQueue: q%u, queue: q%u}", queue, queue);
    }
}

static void edit_local_queue(struct world *world, unsigned number)
{
    if (get(world, TYPE_LOCAL_QUEUE, "q", number) == NULL)
        world_act(world, "create", "{localQueue: q%u, queue: q%u}", number, number);
    else if (chance(world, 20))
        world_act(world, "delete", "{localQueue: q%u}", number);
    else
        world_act(world, "patch", "{localQueue: q%u, stop: %s}", number,
                  DICE_PICK(&world->dice, stop_policies));
}

void world_edit_queues(struct world *world)
{
    unsigned queue = roll(world, QUEUES);
    unsigned cohort = roll(world, COHORTS);
    unsigned choice = roll(world, 12);
    if (choice < 4 || get(world, TYPE_CLUSTER_QUEUE, "q", queue) == NULL)
        write_queue(world, queue);
    else if (choice < 6)
        world_act(world, "patch", "{clusterQueue: q%u, stop: %s}", queue,
                  DICE_PICK(&world->dice, stop_policies));
    else if (choice == 6)
        world_act(world, "delete", "{clusterQueue: q%u}", queue);
    else if (choice == 7)
        edit_local_queue(world, queue);
    else if (choice == 8)
        toggle_flavor(world, roll(world, MODEL_FLAVORS));
    else if (choice == 9 && get(world, TYPE_COHORT, "c", cohort) != NULL)
        world_act(world, "delete", "{cohort: c%u}", cohort);
    else
        write_cohort(world, cohort);
}

void world_submit_job(struct world *world)
{
    unsigned number = roll(world, JOB_NAMES);
    const struct json *namesake = get(world, TYPE_JOB, "j", number);
    while (oracle_job_runs(namesake)) {
        if (++number == JOB_NAMES)
            return;
        namesake = get(world, TYPE_JOB, "j", number);
    }
    if (namesake != NULL)
        world_act(world, "delete", "{job: j%u}", number);
    struct buffer fields = {0};
    buffer_format(&fields, ", queue: q%u", roll(world, QUEUES));
    add_choice(world, &fields, "priority", priorities, ARRAY_LENGTH(priorities));
    ADD_CHOICE(world, &fields, "requests", "{cpu: 1}", "{cpu: 2}", "{cpu: 3}",
               "{cpu: 1, memory: 1}", "{cpu: 1, memory: 2}");
    unsigned pods = chance(world, 50) ? 1 : 1 + roll(world, MAX_PODS);
    buffer_format(&fields, ", spec: {completions: 9, parallelism: %u}", pods);
    if (chance(world, 15))
        buffer_add(&fields, ", min: '1'");
    if (chance(world, 5))
        buffer_add(&fields, ", suspend: false");
    if (chance(world, 15)) {
        /* The label tells the oracle what the Job's own selector was. */
        const char *pool = model_flavor_name(roll(world, 2));
        buffer_format(&fields, ", labels: {pool: %s}, pod: {nodeSelector: {pool: %s}}", pool, pool);
    }
    world_act(world, "create", "{job: j%u%s}", number, fields.data);
    buffer_release(&fields);
}

/* NULL if every Job has ended. */
static const struct json *pick_job(struct world *world)
{
    unsigned first = roll(world, JOB_NAMES);
    for (unsigned i = 0; i < JOB_NAMES; i++) {
        const struct json *job = get(world, TYPE_JOB, "j", (first + i) % JOB_NAMES);
        if (job != NULL && !oracle_job_ended(job))
            return job;
    }
    return NULL;
}

void world_end_job(struct world *world)
{
    const struct json *job = pick_job(world);
    if (job == NULL)
        return;
    const char *name = tree_text(job, "metadata.name");
    if (chance(world, 30)) {
        world_act(world, "delete", "{job: %s}", name);
        return;
    }
    /* The Job controller ends a Job only once its pods have ended. */
    struct vector pods = store_list(&world->server->store, TYPE_POD);
    VECTOR_FOR_EACH (const struct json, pod, &pods)
        if (oracle_owner(&world->server->store, pod) == job)
            world_act(world, "patch", "{pod: %s, phase: Failed}", tree_text(pod, "metadata.name"));
    vector_release(&pods);
    world_act(world, chance(world, 70) ? "finish" : "fail", "{job: %s}", name);
}

void world_meddle_with_job(struct world *world)
{
    const struct json *job = pick_job(world);
    if (job == NULL)
        return;
    const char *name = tree_text(job, "metadata.name");
    const struct json *workload = oracle_workload_of(&world->server->store, job);
    unsigned choice = roll(world, 5);
    if (choice == 0)
        world_act(world, "patch", "{job: %s, priority: %s}", name,
                  DICE_PICK(&world->dice, priorities));
    else if (choice == 1 && !oracle_job_runs(job))
        world_act(world, "patch", "{job: %s, queue: q%u}", name, roll(world, QUEUES));
    else if (choice == 2 && workload != NULL)
        world_act(world, "patch", "{workloadOf: %s, active: %s}", name,
                  json_bool(json_at(workload, "spec.active"), true) ? "false" : "true");
    else if (choice == 3 && workload != NULL)
        world_act(world, "delete", "{workloadOf: %s}", name);
    else
        world_act(world, "patch", "{job: %s, spec: {parallelism: %u}}", name,
                  1 + roll(world, MAX_PODS));
}

static bool has_pods(const struct store *store, const struct json *job)
{
    MAP_FOR_EACH (const struct version, pod, &store->current[TYPE_POD])
        if (oracle_owner(store, pod->object) == job)
            return true;
    return false;
}

/* One pod stands for all of a Job's. */
static bool control_job(struct world *world, const struct json *job, bool now)
{
    const char *name = tree_text(job, "metadata.name");
    bool active = json_int(json_at(job, "status.active"), 0) > 0;
    if (!active && tree_is_true(job, "FailureTarget") && !oracle_job_ended(job) &&
        !has_pods(&world->server->store, job)) {
        if (now)
            world_act(world, "fail", "{job: %s}", name);
        return true;
    }
    if (active == oracle_job_runs(job))
        return false;
    if (now && active) {
        world_act(world, "patch", "{job: %s, status: {active: 0}}", name);
    } else if (now) {
        world_act(world, "create", "{pod: %s-%u, of: %s}", name, world->pods_made++, name);
        world_act(world, "patch", "{job: %s, status: {active: 1%s}}", name,
                  json_at(job, "status.startTime") == NULL ? ", startTime: $now" : "");
    }
    return true;
}

static bool control_pod(struct world *world, const struct json *pod, bool now)
{
    const char *name = tree_text(pod, "metadata.name");
    bool failed = text_equal(tree_text(pod, "status.phase"), "Failed");
    if (!failed && oracle_job_runs(oracle_owner(&world->server->store, pod)))
        return false;
    if (now && !failed && chance(world, 50))
        world_act(world, "patch", "{pod: %s, phase: Failed}", name);
    else if (now)
        world_act(world, "delete", "{pod: %s}", name);
    return true;
}

/* Never due: the manager must do without a garbage collector. */
static bool collect_workload(struct world *world, const struct json *workload, bool now)
{
    if (now && oracle_owner(&world->server->store, workload) == NULL && chance(world, 30))
        world_act(world, "delete", "{workload: %s}", tree_text(workload, "metadata.name"));
    return false;
}

bool world_run_controllers(struct world *world, unsigned percent)
{
    static const struct {
        enum type_id type;
        bool (*control)(struct world *world, const struct json *object, bool now);
    } controllers[] = {
        {TYPE_JOB, control_job}, {TYPE_POD, control_pod}, {TYPE_WORKLOAD, collect_workload}};
    bool due = false;
    for (size_t i = 0; i < ARRAY_LENGTH(controllers); i++) {
        struct vector objects = store_list(&world->server->store, controllers[i].type);
        VECTOR_FOR_EACH (const struct json, object, &objects)
            due = controllers[i].control(world, object, chance(world, percent)) || due;
        vector_release(&objects);
    }
    return due;
}
