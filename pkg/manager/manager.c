/* Wires the cache, the controllers, the scheduler and the writer into one core. */
#include "sluice/manager.h"

#include "sluice/job.h"
#include "sluice/pod.h"
#include "sluice/runner.h"
#include "sluice/scheduler.h"

/* The most tasks in one call, so that the caller's loop keeps turning. */
#define SLICE_TASKS 2048

struct manager {
    struct core core;
    struct cluster_queues *queues;
    struct workloads *workloads;
    struct jobs *jobs;
    struct runners *runners;
    struct pods *pods;
    struct scheduler *scheduler;
    struct task sweep;
    uint64_t policy_changes;
    bool slice_is_spent;
};

/* Following a change to one of these can take a look at every job. */
static bool may_concern_all_work(const struct object *object)
{
    return !object->type->namespaced || kind_is_policy(object->kind) ||
           (object->kind >= KIND_DESCRIBED && object->type->adapter == NULL);
}

static void on_change(void *context, const struct object *old, const struct object *new)
{
    struct manager *manager = context;
    if (kind_is_policy((new != NULL ? new : old)->kind))
        manager->policy_changes += old == NULL || new == NULL || old->generation != new->generation;
    cluster_queues_changed(manager->queues, old, new);
    if (new != NULL)
        workloads_changed(manager->workloads, old, new);
    jobs_changed(manager->jobs, old, new);
    runners_changed(manager->runners, old, new);
    pods_changed(manager->pods, old, new);
    if (new == NULL) {
        workloads_changed(manager->workloads, old, new);
        manager->slice_is_spent |= may_concern_all_work(old);
    }
    arena_reset(&manager->core.scratch);
}

/* Its stage is the first, so nothing is decided or written until the sweep is over. */
static void sweep(struct task *task)
{
    struct core *core = &CONTAINER_OF(task, struct manager, sweep)->core;
    if (cache_sweep(core->cache))
        agenda_wake(&core->agenda, task);
}

struct manager *manager_new(const struct settings *settings, const struct logger *logger)
{
    struct manager *manager = ALLOC(struct manager);
    struct core *core = &manager->core;
    core->settings = settings;
    core->logger = logger;
    core->cache = cache_new(settings, on_change, manager);
    core->writer = writer_new(core);
    manager->queues = cluster_queues_new(core);
    manager->workloads = workloads_new(core, manager->queues);
    manager->jobs = jobs_new(core, manager->workloads);
    manager->runners = runners_new(core, manager->workloads);
    manager->pods = pods_new(core, manager->workloads);
    manager->scheduler = scheduler_new(core, manager->workloads);
    manager->sweep = (struct task){.run = sweep, .stage = STAGE_CACHE};
    return manager;
}

void manager_free(struct manager *manager)
{
    if (manager == NULL)
        return;
    struct core *core = &manager->core;
    runners_free(manager->runners);
    workloads_free(manager->workloads);
    jobs_free(manager->jobs);
    pods_free(manager->pods);
    cluster_queues_free(manager->queues);
    scheduler_free(manager->scheduler);
    writer_free(core->writer);
    cache_free(core->cache);
    agenda_release(&core->agenda);
    arena_release(&core->scratch);
    free(manager);
}

void manager_list_begin(struct manager *manager, enum kind_id kind)
{
    cache_list_begin(manager->core.cache, kind);
}

void manager_list_item(struct manager *manager, enum kind_id kind, const struct json *object)
{
    cache_list_item(manager->core.cache, kind, object);
}

void manager_list_end(struct manager *manager, enum kind_id kind, uint64_t resource_version)
{
    if (cache_list_end(manager->core.cache, kind, resource_version))
        agenda_wake(&manager->core.agenda, &manager->sweep);
}

void manager_watch_event(struct manager *manager, enum kind_id kind, bool deleted,
                         const struct json *object)
{
    cache_watch_event(manager->core.cache, kind, deleted, object);
}

bool manager_is_synced(const struct manager *manager)
{
    return cache_is_synced(manager->core.cache);
}

uint64_t manager_policy_changes(const struct manager *manager)
{
    return manager->policy_changes;
}

void manager_await_workloads(struct manager *manager)
{
    manager->core.jobs_are_current = true;
}

void manager_lead(struct manager *manager)
{
    manager->core.leading = true;
    agenda_wake(&manager->core.agenda, manager->queues->scheduler);
    concurrency_lead(manager->workloads->groups);
    jobs_lead(manager->jobs);
    runners_lead(manager->runners);
}

void manager_be_terse(struct manager *manager, bool terse)
{
    manager->core.terse = terse;
}

/* Some tasks can be as much work as many others. */
static size_t weight_of_next_task(const struct agenda *agenda)
{
    /* A deletion can concern a whole namespace, and a queue wakes all that waits in it. */
    if (!agenda_is_idle(agenda, STAGE_LEDGER))
        return SLICE_TASKS / 128;
    bool schedules =
        agenda_is_idle(agenda, STAGE_SCHEDULER) && !agenda_is_idle(agenda, STAGE_STATUS);
    return schedules ? SLICE_TASKS / 4 : 1;
}

/* Runs tasks of the stages before end. Returns whether that was all of them. */
static bool run_slice(struct manager *manager, enum stage end, size_t most)
{
    struct core *core = &manager->core;
    manager->slice_is_spent = false;
    for (size_t done = 0;
         done < most && !manager->slice_is_spent && !agenda_is_idle(&core->agenda, end);) {
        done += weight_of_next_task(&core->agenda);
        agenda_step(&core->agenda, end);
        arena_reset(&core->scratch);
    }
    return agenda_is_idle(&core->agenda, end);
}

int64_t manager_run(struct manager *manager, int64_t now)
{
    return manager_run_tasks(manager, now, SLICE_TASKS);
}

int64_t manager_run_tasks(struct manager *manager, int64_t now, size_t most)
{
    agenda_advance(&manager->core.agenda, now);
    if (manager_is_synced(manager))
        run_slice(manager, STAGE_COUNT, most);
    return manager_next_wake(manager);
}

int64_t manager_next_wake(const struct manager *manager)
{
    const struct agenda *agenda = &manager->core.agenda;
    if (!manager_is_synced(manager))
        return TIME_NEVER;
    return agenda_is_idle(agenda, STAGE_COUNT) ? agenda_next_alarm(agenda) : agenda->now;
}

struct request *manager_next_request(struct manager *manager, int64_t now)
{
    if (!manager_is_synced(manager))
        return NULL;
    if (!manager->core.leading)
        return writer_next_early(manager->core.writer);
    /* Making a request, or finding none to make, can leave tasks that come before the next. */
    struct request *request = NULL;
    while (request == NULL && manager_run(manager, now) > now) {
        request = writer_next(manager->core.writer);
        if (agenda_is_idle(&manager->core.agenda, STAGE_COUNT))
            break;
    }
    return request;
}

void manager_request_done(struct manager *manager, struct request *request,
                          const struct reply *reply, int64_t now)
{
    agenda_advance(&manager->core.agenda, now);
    writer_done(request, reply);
    arena_reset(&manager->core.scratch);
}

void manager_link_runners(struct manager *manager, struct runner_link link)
{
    runners_link(manager->runners, link);
}

void manager_runner_news(struct manager *manager, const struct runner_news *news)
{
    runners_hear(manager->runners, news);
    arena_reset(&manager->core.scratch);
}

size_t manager_backlog(const struct manager *manager)
{
    return manager->core.leading ? writer_backlog(manager->core.writer) : 0;
}

void manager_observe(struct manager *manager, struct observer observer)
{
    manager->core.observer = observer;
}

void manager_report(const struct manager *manager, const struct report_visitor *visitor)
{
    cluster_queues_report(manager->queues, visitor);
    concurrency_report(manager->workloads->groups, visitor);
}

bool manager_forbids(const struct manager *manager, const struct object *job,
                     const struct job_traits *traits, const struct json *document,
                     struct error *error)
{
    return concurrency_forbids(
        manager->workloads->groups,
        &(struct group_subject){manager_lookup(manager), job, traits, document}, error);
}

const struct object *manager_find(const struct manager *manager, enum kind_id kind,
                                  const char *namespace, const char *name)
{
    return cache_find(manager->core.cache, kind, namespace, name);
}

void manager_each(const struct manager *manager, enum kind_id kind,
                  void (*visit)(void *context, const struct object *object), void *context)
{
    MAP_FOR_EACH (const struct object, object, cache_objects(manager->core.cache, kind))
        visit(context, object);
}

const struct lookup *manager_lookup(const struct manager *manager)
{
    return cache_lookup(manager->core.cache);
}

bool manager_apply_input(struct manager *manager)
{
    assert(manager_is_synced(manager));
    return run_slice(manager, STAGE_SCHEDULER, SLICE_TASKS);
}

struct explainer manager_explainer(struct manager *manager)
{
    while (!manager_apply_input(manager)) {
    }
    return (struct explainer){.workloads = manager->workloads, .pods = manager->pods};
}

bool manager_audit(struct manager *manager, struct error *error)
{
    return workloads_audit(manager->workloads, error) && scheduler_audit(manager->scheduler, error);
}
