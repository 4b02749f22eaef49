/* Each seed has only some of the features and faults, so that those meet often in a small world. */
#include "story.h"

#include <inttypes.h>

#include "tree.h"

#define FAIR_SHARING                                                                               \
    ", fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}"

enum { LEAST_EVENTS = 20, MORE_EVENTS = 40, MAX_TURNS = 70, DIE_SIDES = 1000, PROBES = 2 };

struct story {
    struct world world; /* only makes up the steps */
    struct simulation *simulation;
    FILE *script;
    bool crashes, standby, stalls, jumps, storm;
    bool failed;
    struct error *error;
};

static void play(void *context, const char *step)
{
    struct story *story = context;
    if (story->failed)
        return;
    if (story->script != NULL) {
        (void)fprintf(story->script, "- %s\n", step);
        (void)fflush(story->script);
    }
    struct arena arena = {0};
    story->failed =
        !simulation_step(story->simulation, tree_yaml(&arena, "%s", step), story->error);
    arena_release(&arena);
}

static void choose_mix(struct world *world)
{
    struct world_mix *mix = &world->mix;
    unsigned percent = DICE_PICK(&world->dice, ((const unsigned[]){10, 25, 25, 50}));
    bool *features[] = {&mix->checks,  &mix->pods,   &mix->pod_groups,
                        &mix->serving, &mix->tekton, &mix->runners};
    for (size_t i = 0; i < ARRAY_LENGTH(features); i++)
        *features[i] = world_chance(world, percent);
    for (size_t i = 0; i < ARRAY_LENGTH(mix->described); i++)
        if (world_chance(world, percent))
            mix->described[i] = job_kind_at(1 + world_roll(world, job_kind_count() - 1));
    mix->groups = world_chance(world, mix->tekton ? 75 : 30);
    mix->fewer_queues = world_roll(world, WORLD_QUEUES - 1);
    world->preemption = world_chance(world, 70);
}

static void add_frameworks(const struct world_mix *mix, struct buffer *out)
{
    bool trains = false, has_job_sets = false;
    buffer_add(out, "batch/job");
    for (size_t i = 0; i < ARRAY_LENGTH(mix->described); i++) {
        const struct job_kind *kind = mix->described[i];
        if (kind == NULL || (i > 0 && kind == mix->described[0]))
            continue;
        buffer_format(out, ", %s", kind->framework);
        trains |= kind->type == TYPE_TRAIN_JOB;
        has_job_sets |= kind->type == TYPE_JOB_SET;
    }
    buffer_add(out, trains && !has_job_sets ? ", jobset.x-k8s.io/jobset" : "");
    buffer_add(out, mix->pods || mix->pod_groups || mix->tekton ? ", pod" : "");
    buffer_add(out, mix->serving ? ", deployment, statefulset, " LEADER_WORKER_FRAMEWORK : "");
    buffer_add(out, mix->groups || mix->tekton ? ", tekton.dev/pipelinerun" : "");
    buffer_add(out, mix->tekton ? ", tekton.dev/taskrun" : "");
}

static void write_head(struct story *story, uint64_t seed, struct buffer *out)
{
    static const char *const faults[] = {"refused", "dropped", "lost", "late", "expired"};
    struct world *world = &story->world;
    choose_mix(world);
    unsigned percent = world_chance(world, 15) ? 0 : 65;
    bool *troubles[] = {&story->crashes, &story->standby, &story->stalls, &story->jumps};
    for (size_t i = 0; i < ARRAY_LENGTH(troubles); i++)
        *troubles[i] = world_chance(world, percent * 2 / 3);
    buffer_format(out, "name: Seed %" PRIu64 "\nonly: memory\nsimulation: {", seed);
    /* Few writes are admissions, so only a storm leaves one in doubt while its quota is wanted. */
    story->storm = world_chance(world, percent / 3);
    if (story->storm) {
        buffer_add(out, "late: 25, ");
        world->preemption = true;
        world->mix.fewer_queues = WORLD_QUEUES - 2;
    }
    for (size_t i = 0; !story->storm && i < ARRAY_LENGTH(faults); i++)
        if (world_chance(world, percent))
            buffer_format(out, "%s: %u, ", faults[i], 1 + world_roll(world, i < 4 ? 8 : 2));
    buffer_format(out, "audits: %s, ", world_chance(world, 15) ? "true" : "false");
    buffer_format(out, "schemas: %s}\n", world_chance(world, 3) ? "true" : "false");
    buffer_add(out, "config: {integrations: {frameworks: [");
    add_frameworks(&world->mix, out);
    buffer_format(out, "]}%s}\nsteps:\n",
                  world->preemption && world_chance(world, 40) ? FAIR_SHARING : "");
}

static void populate(struct story *story)
{
    struct world *world = &story->world;
    world_write_queues(world);
    if (world->mix.groups)
        world_write_policies(world);
    if (world->mix.runners)
        world_write_runner_group(world);
    for (size_t i = 0; i < ARRAY_LENGTH(world->mix.described); i++)
        if (world->mix.described[i] != NULL && world->mix.described[i]->type == TYPE_TRAIN_JOB)
            world_act(world, "create",
                      "{clusterTrainingRuntime: torch, spec: {mlPolicy: {numNodes: 1}, template: "
                      "{spec: {replicatedJobs: [{name: node, template: {metadata: {labels: "
                      "{trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {template: "
                      "{spec: {containers: [{name: node}]}}}}}]}}}}");
    if (world_chance(world, 80))
        world_act(world, "check", "caught-up");
}

/* One of the kinds that has objects, and most often one that changes much. */
static void stall_watch(struct world *world)
{
    enum type_id type = world_chance(world, 50) ? TYPE_POD : TYPE_WORKLOAD;
    if (world_chance(world, 60)) {
        do
            type = world_roll(world, TYPE_COUNT);
        while (type < TYPE_FLAVOR || type == TYPE_EVENT ||
               (type != TYPE_JOB && world->server->store.current[type].count == 0));
    }
    world_act(world, "stall", "%s", type_get(type)->kind);
}

static void make_trouble(struct story *story)
{
    struct world *world = &story->world;
    unsigned choice = world_roll(world, 10);
    if (choice < 2 && story->crashes)
        world_act(world, "manager", "restart");
    else if (choice >= 2 && choice < 5 && story->standby)
        world_act(world, "manager", story->simulation->has_standby ? "fail-over" : "standby");
    else if (choice >= 5 && choice < 8 && story->stalls)
        stall_watch(world);
    else if (choice == 8 && story->jumps)
        world_act(world, "clock", "%s", WORLD_PICK(world, "-10m", "-3s", "-1s", "2s", "2m", "1h"));
    else if (choice == 9 && story->jumps)
        world_act(world, "pause", "%s", WORLD_PICK(world, "1s", "20s", "3m"));
}

static void inspect(struct world *world)
{
    /* The oracle of victims knows of no slots. */
    bool groups = world->mix.groups;
    world->mix.groups = false;
    for (int i = 0; world->preemption && !groups && i < PROBES; i++) {
        char *job = world_make_up_job(world);
        if (job != NULL)
            world_act(world, "probe", "%s", job);
        free(job);
    }
    world->mix.groups = groups;
    world_act(world, "check", "restart");
}

static void make_event(struct story *story)
{
    struct world *world = &story->world;
    const struct world_mix *mix = &world->mix;
    unsigned choice = world_roll(&story->world, 120);
    if (choice < 38)
        world_submit(world);
    else if (choice < 48)
        world_end_job(world);
    else if (choice < 57)
        world_meddle_with_job(world);
    else if (choice < 77)
        world_act(world, "controllers", "[60, %u]", world_roll(world, DIE_SIDES));
    else if (choice < 83)
        world_edit_queues(world);
    else if (choice < 101)
        make_trouble(story);
    else if (choice < 104 && mix->groups)
        world_edit_policy(world);
    else if (choice == 104 && mix->groups)
        world_start_family(world);
    else if (choice > 104 && choice < 111 && mix->runners)
        world_meddle_with_runners(world);
    else if (choice < 118)
        world_act(world, "wait", "%ums", world_roll(world, 2000));
    else
        world_act(world, "check", "rest");
}

static void tell(struct story *story)
{
    struct world *world = &story->world;
    populate(story);
    for (unsigned left = LEAST_EVENTS + world_roll(world, MORE_EVENTS); left > 0 && !story->failed;
         left--) {
        make_event(story);
        /* So that the core tries again before a late write has landed. */
        if (story->storm && world_chance(world, 40))
            world_act(world, "pause", "1s");
        unsigned turns = world_roll(world, MAX_TURNS);
        world_act(world, "turns", "[%u, %u]", turns, world_roll(world, DIE_SIDES));
    }
    inspect(world);
    if (world_chance(world, world->mix.groups ? 50 : 15))
        world_act(world, "check", "drain");
    if (world_chance(world, 30))
        world_act(world, "check", "clear");
}

bool story_play(const struct simulation_setting *setting, uint64_t seed, FILE *script,
                struct error *error)
{
    struct story story = {
        .world = {.dice = {~seed}, .play = play}, .script = script, .error = error};
    story.world.context = &story;
    struct buffer head = {0};
    struct arena arena = {0};
    write_head(&story, seed, &head);
    if (script != NULL)
        (void)fputs(head.data, script);
    story.simulation = simulation_new(setting, tree_yaml(&arena, "%s", head.data), 0, error);
    buffer_release(&head);
    arena_release(&arena);
    if (story.simulation == NULL)
        return false;
    story.world.server = story.simulation->world.server;
    tell(&story);
    simulation_free(story.simulation);
    return !story.failed;
}
