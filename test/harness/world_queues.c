/* Makes up queues, cohorts and flavors, and what admins do to them. */
#include <stdio.h>

#include "action.h"
#include "model.h"
#include "world.h"

#define FLAVOR "{flavor: %s, nodeLabels: {%s: %s}}"

enum { COHORTS = 3, MAX_NOMINAL = 7 };

static const char *const stop_policies[] = {"None", "None", "None", "Hold", "HoldAndDrain"};

#define ADD_CHOICE(world, out, key, ...)                                                           \
    buffer_format(out, ", %s: %s", key, WORLD_PICK(world, __VA_ARGS__))

static void add_quota(struct world *world, struct buffer *out, const char *resource,
                      bool has_parent)
{
    unsigned nominal = world_roll(world, MAX_NOMINAL + 1);
    buffer_format(out, "%s: {nominalQuota: %u", resource, nominal);
    if (has_parent && world_chance(world, 25))
        buffer_format(out, ", borrowingLimit: %u", world_roll(world, MAX_NOMINAL));
    if (has_parent && world_chance(world, 25))
        buffer_format(out, ", lendingLimit: %u", world_roll(world, nominal + 1));
    buffer_add(out, "}");
}

static void add_quotas(struct world *world, struct buffer *out, bool has_parent)
{
    bool one_group = world_chance(world, 50);
    unsigned first = world_chance(world, 25);
    unsigned count = 1 + world_roll(world, 2);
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
    if (world_chance(world, 20)) {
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
    return world_get(world, type, name);
}

static void write_queue(struct world *world, unsigned number)
{
    struct buffer fields = {0};
    bool has_parent = world_chance(world, 90);
    if (has_parent)
        ADD_CHOICE(world, &fields, "cohort", "c0", "c0", "c1", "c1", "c2");
    else
        buffer_add(&fields, ", cohort: null");
    add_quotas(world, &fields, has_parent);
    add_policies(world, &fields);
    if (world->mix.checks && world_chance(world, 60))
        buffer_add(&fields, ", checks: [{name: budget}]");
    else
        buffer_add(&fields, ", spec: {admissionChecksStrategy: null}");
    world_act(world, get(world, TYPE_CLUSTER_QUEUE, "q", number) == NULL ? "create" : "patch",
              "{clusterQueue: q%u%s}", number, fields.data);
    buffer_release(&fields);
}

static void write_cohort(struct world *world, unsigned number)
{
    struct buffer fields = {0};
    /* Parents have lower numbers, but for a rare cycle. */
    bool has_parent = world_chance(world, number == 0 ? 3 : 85);
    if (has_parent)
        buffer_format(&fields, ", parent: c%u", number == 0 ? 1 : world_roll(world, number));
    else
        buffer_add(&fields, ", parent: null");
    if (world_chance(world, 50))
        add_quotas(world, &fields, has_parent);
    else
        buffer_add(&fields, ", spec: {resourceGroups: null}");
    if (world->preemption)
        ADD_CHOICE(world, &fields, "weight", "1", "1", "3", "0");
    world_act(world, get(world, TYPE_COHORT, "c", number) == NULL ? "create" : "patch",
              "{cohort: c%u%s}", number, fields.data);
    buffer_release(&fields);
}

static const char *flavor_label(size_t flavor)
{
    return text_equal(model_flavor_name(flavor), "roomy") ? "size" : "pool";
}

static void toggle_flavor(struct world *world, size_t flavor)
{
    const char *name = model_flavor_name(flavor);
    if (store_get(&world->server->store, TYPE_FLAVOR, NULL, name) != NULL)
        world_act(world, "delete", "{flavor: %s}", name);
    else
        world_act(world, "create", FLAVOR, name, flavor_label(flavor), name);
}

void world_prepare(struct world *world)
{
    struct arena arena = {0};
    struct error error = {0};
    if (!action_create_basics(&(struct actor){.api = apiserver_api(world->server), .arena = &arena},
                              &error))
        abort();
    arena_release(&arena);
}

void world_write_queues(struct world *world)
{
    for (size_t flavor = 0; flavor < MODEL_FLAVORS; flavor++)
        if (flavor == 0 || world_chance(world, 97))
            toggle_flavor(world, flavor);
    if (world->mix.checks)
        world_act(world, "create", "{check: budget}");
    for (unsigned cohort = 0; cohort < COHORTS; cohort++)
        if (world_chance(world, 75))
            write_cohort(world, cohort);
    for (unsigned queue = 0; queue < WORLD_QUEUES - world->mix.fewer_queues; queue++) {
        write_queue(world, queue);
        world_act(world, "create", "{localQueue: q%u, queue: q%u}", queue, queue);
    }
}

void world_populate(struct world *world)
{
    world_prepare(world);
    world_write_queues(world);
}

static void edit_local_queue(struct world *world, unsigned number)
{
    if (get(world, TYPE_LOCAL_QUEUE, "q", number) == NULL)
        world_act(world, "create", "{localQueue: q%u, queue: q%u}", number, number);
    else if (world_chance(world, 20))
        world_act(world, "delete", "{localQueue: q%u}", number);
    else
        world_act(world, "patch", "{localQueue: q%u, stop: %s}", number,
                  DICE_PICK(&world->dice, stop_policies));
}

void world_edit_queues(struct world *world)
{
    unsigned queue = world_pick_queue(world);
    unsigned cohort = world_roll(world, COHORTS);
    unsigned choice = world_roll(world, 12 + world->mix.checks);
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
        toggle_flavor(world, world_roll(world, MODEL_FLAVORS));
    else if (choice == 9 && get(world, TYPE_COHORT, "c", cohort) != NULL)
        world_act(world, "delete", "{cohort: c%u}", cohort);
    else if (choice == 12)
        world_act(world, world_get(world, TYPE_CHECK, "budget") == NULL ? "create" : "delete",
                  "{check: budget}");
    else
        write_cohort(world, cohort);
}

void world_mend_queues(struct world *world)
{
    for (size_t flavor = 0; flavor < MODEL_FLAVORS; flavor++)
        world_do(world, "create", FLAVOR, model_flavor_name(flavor), flavor_label(flavor),
                 model_flavor_name(flavor));
    for (unsigned queue = 0; queue < WORLD_QUEUES; queue++) {
        world_do(world, get(world, TYPE_CLUSTER_QUEUE, "q", queue) == NULL ? "create" : "patch",
                 "{clusterQueue: q%u, cohort: null, stop: None, spec: {admissionChecksStrategy: "
                 "null}, quota: {fast: &ample {cpu: 99, memory: 99}, slow: *ample}}",
                 queue);
        world_do(world, get(world, TYPE_LOCAL_QUEUE, "q", queue) == NULL ? "create" : "patch",
                 "{localQueue: q%u, queue: q%u, stop: None}", queue, queue);
    }
}
