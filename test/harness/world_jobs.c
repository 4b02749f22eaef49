/* Makes up jobs of every kind, and what their users do to them. */
#include <stdio.h>

#include "facts.h"
#include "model.h"
#include "shorthand.h"
#include "tree.h"
#include "world.h"

#define CONTAINERS "containers: [{name: main, image: busybox, resources: {requests: {cpu: %u}}}]"

enum { JOB_NAMES = 24, OTHER_NAMES = 6, MAX_PODS = 3, NAME_BYTES = 32 };

static const char *pick_priority(struct world *world)
{
    return WORLD_PICK(world, "low", "mid", "high");
}

/* Takes a name that no running job has, deleting one that waits or has ended. */
static bool take_name(struct world *world, enum type_id type, const char *prefix, unsigned names,
                      char name[static NAME_BYTES])
{
    for (unsigned number = world_roll(world, names); number < names; number++) {
        (void)snprintf(name, NAME_BYTES, "%s%u", prefix, number);
        const struct json *namesake = world_get(world, type, name);
        if (fact_job_runs(namesake))
            continue;
        if (namesake != NULL)
            world_act(world, "delete", "{%s: %s}", shorthand_word(namesake), name);
        return true;
    }
    return false;
}

/* Its priority, queue and groups. labels are members, each after a comma. */
static void add_terms(struct world *world, struct buffer *fields, enum type_id type,
                      const char *labels)
{
    struct buffer all = {0};
    buffer_format(&all, "serial: '%u'%s", ++world->serial, labels);
    buffer_format(fields, ", priority: %s", pick_priority(world));
    if (type != TYPE_RUNNER_JOB && (!world->mix.groups || world_chance(world, 70)))
        buffer_format(fields, ", queue: q%u", world_pick_queue(world));
    if (world->mix.groups)
        world_add_groups(world, &all, fields, type == TYPE_JOB);
    /* As the webhook leaves it. */
    if (world->mix.groups && type != TYPE_RUNNER_JOB)
        buffer_format(fields, ", annotations: {sluice.dev/arrival: '%u'%s}", world->serial,
                      type == TYPE_POD ? "" : ", sluice.dev/held: 'true'");
    buffer_format(fields, ", labels: {%s}", all.data);
    buffer_release(&all);
}

char *world_make_up_job(struct world *world)
{
    char name[NAME_BYTES], labels[NAME_BYTES] = "";
    if (!take_name(world, TYPE_JOB, "j", JOB_NAMES, name))
        return NULL;
    struct buffer fields = {0};
    buffer_format(&fields, "{job: %s, requests: %s", name,
                  WORLD_PICK(world, "{cpu: 1}", "{cpu: 2}", "{cpu: 3}", "{cpu: 1, memory: 1}",
                             "{cpu: 1, memory: 2}"));
    unsigned pods = world_chance(world, 50) ? 1 : 1 + world_roll(world, MAX_PODS);
    buffer_format(&fields, ", spec: {completions: 9, parallelism: %u}", pods);
    if (world_chance(world, 15))
        buffer_add(&fields, ", min: '1'");
    if (world_chance(world, 15)) {
        /* The label tells the oracle what the Job's own selector was. */
        const char *pool = model_flavor_name(world_roll(world, 2));
        (void)snprintf(labels, sizeof(labels), ", pool: %s", pool);
        buffer_format(&fields, ", pod: {nodeSelector: {pool: %s}}", pool);
    }
    add_terms(world, &fields, TYPE_JOB, labels);
    if (world_chance(world, 5) && strstr(fields.data, "group: line") == NULL)
        buffer_add(&fields, ", suspend: false");
    buffer_add(&fields, "}");
    return buffer_take(&fields);
}

void world_submit_job(struct world *world)
{
    char *job = world_make_up_job(world);
    if (job != NULL)
        world_act(world, "create", "%s", job);
    free(job);
}

static void add_spec(struct buffer *out, const char *spec, unsigned pods, unsigned cpu)
{
    for (const char *mark; (mark = strchr(spec, '$')) != NULL;
         spec = mark + strspn(mark, "$ACDLNOPU")) {
        buffer_append(out, spec, (size_t)(mark - spec));
        if (text_has_prefix(mark, "$POD"))
            buffer_format(out, "{spec: {" CONTAINERS "}}", cpu);
        else
            buffer_format(out, "%u", mark[1] == 'C' ? cpu : pods - (mark[1] == 'N'));
    }
    buffer_add(out, spec);
}

/* The label "cpus" tells the oracle what all its pods ask for. */
static void submit_described(struct world *world, size_t which)
{
    const struct job_kind *kind = world->mix.described[which];
    char name[NAME_BYTES], labels[NAME_BYTES];
    if (!take_name(world, kind->type, which == 0 ? "a" : "b", OTHER_NAMES, name))
        return;
    struct buffer fields = {0};
    unsigned pods = 2 + world_roll(world, 2);
    unsigned cpu = 1 + world_chance(world, 25);
    add_spec(&fields, kind->spec, pods, cpu);
    (void)snprintf(labels, sizeof(labels), ", cpus: '%u'", pods * cpu);
    add_terms(world, &fields, kind->type, labels);
    world_act(world, "create", "{%s: %s, spec: %s}", kind->word, name, fields.data);
    buffer_release(&fields);
}

static void submit_plain(struct world *world, enum type_id type, const char *word,
                         const char *prefix, const char *rest)
{
    char name[NAME_BYTES];
    if (!take_name(world, type, prefix, OTHER_NAMES, name))
        return;
    struct buffer fields = {0};
    add_terms(world, &fields, type, "");
    world_act(world, "create", "{%s: %s%s%s}", word, name, rest, fields.data);
    buffer_release(&fields);
}

static void submit_to_pod_group(struct world *world, unsigned group)
{
    char *shared = world->pod_groups[group];
    if (shared[0] == '\0') {
        struct buffer fields = {0};
        buffer_format(&fields, ", podGroup: [g%u, %u]", group, 2 + world_chance(world, 25));
        add_terms(world, &fields, TYPE_POD, "");
        (void)snprintf(shared, sizeof(world->pod_groups[group]), "%s", fields.data);
        buffer_release(&fields);
    }
    for (unsigned left = 1 + world_roll(world, 2); left > 0; left--)
        world_act(world, "create", "{pod: g%u-%u, gated: true%s}", group, ++world->serial, shared);
}

static void submit_serving(struct world *world)
{
    bool stateful = world_chance(world, 50);
    const char *word = stateful ? "statefulSet" : "deployment", *name = stateful ? "db" : "web";
    const struct json *set = world_get(world, stateful ? TYPE_STATEFUL_SET : TYPE_DEPLOYMENT, name);
    if (set != NULL && world_chance(world, 30)) {
        world_act(world, "delete", "{%s: %s}", word, name);
    } else if (set != NULL) {
        /* A StatefulSet scales only to 0 and from 0. */
        world_act(world, "patch", "{%s: %s, spec: {replicas: %u}}", word, name,
                  stateful ? 2 * world_roll(world, 2) : world_roll(world, MAX_PODS + 1));
    } else {
        unsigned queue = world_pick_queue(world);
        const char *priority = pick_priority(world);
        world_act(
            world, "create",
            "{%s: %s, queue: q%u, priority: %s, spec: {replicas: 2, template: {metadata: "
            "{labels: {" QUEUE_LABEL ": q%u, kueue.x-k8s.io/priority-class: %s}, annotations: "
            "{kueue.x-k8s.io/pod-suspending-parent: %s}}, spec: {restartPolicy: Always}}}}",
            word, name, queue, priority, queue, priority, stateful ? "statefulset" : "deployment");
    }
}

static void submit_leader_worker_set(struct world *world)
{
    if (world_get(world, TYPE_LEADER_WORKER_SET, "llm") != NULL) {
        if (world_chance(world, 30))
            world_act(world, "delete", "{leaderWorkerSet: llm}");
        else
            world_act(world, "patch", "{leaderWorkerSet: llm, spec: {replicas: %u}}",
                      world_roll(world, 3));
        return;
    }
    unsigned queue = world_pick_queue(world);
    const char *priority = pick_priority(world);
    world_act(world, "create",
              "{leaderWorkerSet: llm, queue: q%u, priority: %s, spec: {replicas: 2, "
              "leaderWorkerTemplate: {size: 2, workerTemplate: &pod {spec: {" CONTAINERS "}}%s}}}",
              queue, priority, 1U, world_chance(world, 50) ? ", leaderTemplate: *pod" : "");
}

void world_submit(struct world *world)
{
    const struct world_mix *mix = &world->mix;
    for (;;) {
        unsigned choice = world_roll(world, 10);
        if (choice < 2)
            world_submit_job(world);
        else if (choice < 4 && mix->described[choice - 2] != NULL)
            submit_described(world, choice - 2);
        else if (choice == 4 && mix->pods)
            submit_plain(world, TYPE_POD, "pod", "p",
                         WORLD_PICK(world, ", gated: true", ", gated: true, cpu: 2"));
        else if (choice == 5 && mix->pod_groups)
            submit_to_pod_group(world, world_roll(world, WORLD_POD_GROUPS));
        else if (choice == 6 && mix->serving && world_chance(world, 35))
            submit_leader_worker_set(world);
        else if (choice == 6 && mix->serving)
            submit_serving(world);
        else if (choice == 7 && mix->tekton && world_chance(world, 50))
            submit_plain(world, TYPE_PIPELINE_RUN, "pipelineRun", "r", ", held: true");
        else if (choice == 7 && mix->tekton)
            submit_plain(world, TYPE_TASK_RUN, "taskRun", "t", ", held: true");
        else if (choice > 7 && mix->runners)
            submit_plain(world, TYPE_RUNNER_JOB, "runnerJob", "x", "");
        else
            continue;
        return;
    }
}

/* One that a user can name, and that has not ended; or NULL. */
static const struct json *pick_job(struct world *world)
{
    struct vector jobs = {0};
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        if (!type_get(type)->is_job && type != TYPE_POD && type != TYPE_RUNNER_JOB)
            continue;
        struct vector all = store_list(&world->server->store, type);
        VECTOR_FOR_EACH (struct json, job, &all)
            if (!fact_job_ended(job) && fact_label(job, "family") == NULL &&
                (type != TYPE_POD || fact_pod_is_queued(job)))
                vector_push(&jobs, job);
        vector_release(&all);
    }
    const struct json *job = vector_at(&jobs, world_roll(world, MAX_OF(jobs.count, 1)));
    vector_release(&jobs);
    return job;
}

void world_end_job(struct world *world)
{
    const struct json *job = pick_job(world);
    if (job == NULL)
        return;
    const char *group = fact_label(job, POD_GROUP_LABEL);
    if (world_chance(world, group == NULL ? 30 : 60))
        world_act(world, "delete", "{%s: %s}", shorthand_word(job), fact_name(job));
    else
        world_act(world, "end", "{%s: %s%s}", shorthand_word(job), fact_name(job),
                  world_chance(world, 30) ? ", failed: true" : "");
    if (group != NULL && world_chance(world, 60))
        submit_to_pod_group(world, (unsigned)(group[1] - '0'));
}

void world_meddle_with_job(struct world *world)
{
    const struct json *job = pick_job(world);
    if (job == NULL)
        return;
    const char *word = shorthand_word(job), *name = fact_name(job);
    const struct json *workload = fact_workload_of(&world->server->store, job);
    bool is_own = job_kind_of(job) != NULL || (name[0] == 'p' && fact_pod_is_gated(job));
    bool is_queued = fact_label(job, QUEUE_LABEL) != NULL;
    unsigned choice = world_roll(world, world->mix.checks ? 7 : 5);
    if (choice == 0 && job_kind_of(job) != NULL)
        world_act(world, "patch", "{%s: %s, priority: %s}", word, name, pick_priority(world));
    else if (choice == 1 && is_own && is_queued)
        world_act(world, "patch", "{%s: %s, queue: q%u}", word, name, world_pick_queue(world));
    else if (choice == 2 && workload != NULL)
        world_act(world, "patch", "{workloadOf: %s, active: %s}", name,
                  json_bool(json_at(workload, "spec.active"), true) ? "false" : "true");
    else if (choice == 3 && workload != NULL)
        world_act(world, "delete", "{workloadOf: %s}", name);
    else if (choice > 4 && workload != NULL)
        world_act(world, "answer", "{workloadOf: %s, check: budget, state: %s}", name,
                  WORLD_PICK(world, "Retry", "Retry", "Retry, requeueAfterSeconds: 5", "Rejected"));
    else if (fact_is(job, TYPE_JOB))
        world_act(world, "patch", "{job: %s, spec: {parallelism: %u}}", name,
                  1 + world_roll(world, MAX_PODS));
    else if (fact_is(job, TYPE_RUNNER_JOB))
        world_act(world, "patch", "{runnerJob: %s, spec: {cancel: true}}", name);
}

void world_write_runner_group(struct world *world)
{
    unsigned queue = world_pick_queue(world);
    const char *priority = pick_priority(world);
    world_act(world, "create",
              "{runnerGroup: ci, pods: 2, queue: q%u, labels: {kueue.x-k8s.io/priority-class: %s},"
              " reuse: %s}",
              queue, priority, WORLD_PICK(world, "true", "false"));
}

void world_meddle_with_runners(struct world *world)
{
    unsigned choice = world_roll(world, 12);
    if (world_get(world, TYPE_RUNNER_GROUP, "ci") == NULL)
        world_write_runner_group(world);
    else if (choice < 3)
        world_act(world, "patch", "{runnerGroup: ci, pods: %u}", world_roll(world, MAX_PODS + 1));
    else if (choice == 3)
        world_act(world, "patch", "{runnerGroup: ci, image: v%u}", world_roll(world, 3));
    else if (choice == 4)
        world_act(world, "patch", "{runnerGroup: ci, queue: q%u}", world_pick_queue(world));
    else if (choice == 5)
        world_act(world, "patch", "{runnerGroup: ci, queue: null}");
    else if (choice == 6)
        world_act(world, "delete", "{runnerGroup: ci}");
    else if (choice < 9)
        world_act(world, "runners", "{stopping: %s}", WORLD_PICK(world, "slow", "prompt"));
    else
        world_act(world, "runners", "{%s: x%u}", choice == 9 ? "crash" : "kill",
                  world_roll(world, OTHER_NAMES));
}
