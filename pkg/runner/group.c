/* A JobRunnerGroup: whether it runs here, which seats it keeps, and which job each is given. */
#include "record.h"

#include <inttypes.h>
#include <stdio.h>

/* Counts change with every job, so they are written no more often than this. */
#define STATUS_INTERVAL (500 * MILLISECOND)

enum group_step {
    GROUP_NOTHING,
    GROUP_READ,
    GROUP_ADD_FINALIZER,
    GROUP_DROP_FINALIZER,
    GROUP_STATUS
};

static bool is_ours(const struct runner_group *group)
{
    const char *here = group->all->core->settings->cluster_name;
    return here == NULL || text_equal(here, group->object->cluster);
}

static struct cause find_hold(const struct runner_group *group)
{
    struct core *core = group->all->core;
    const struct runner_group_object *object = group->object;
    if (object == NULL || object->meta.deleting)
        return (struct cause){"Terminating",
                              "It is being deleted, once its running jobs have ended"};
    if (!is_ours(group))
        return (struct cause){"OtherCluster",
                              arena_format(&core->scratch,
                                           "It is for the cluster \"%s\", and this is \"%s\"",
                                           object->cluster, core->settings->cluster_name)};
    const struct object *namespace = cache_get(core->cache, KIND_NAMESPACE, object->namespace);
    const char *refusal = group->all->default_namespace.refusal;
    if (namespace == NULL && refusal != NULL &&
        text_equal(object->namespace, DEFAULT_RUNNER_NAMESPACE))
        return (struct cause){REASON_NO_NAMESPACE,
                              arena_format(&core->scratch,
                                           "Namespace %s doesn't exist, and cannot be created: %s",
                                           object->namespace, refusal)};
    if (namespace == NULL || namespace->deleting)
        return (struct cause){
            REASON_NO_NAMESPACE,
            arena_format(&core->scratch, "Namespace %s %s", object->namespace,
                         namespace == NULL ? "doesn't exist" : "is being deleted")};
    return (struct cause){group->blueprint.fault == NULL ? NULL : "Invalid",
                          group->blueprint.fault};
}

bool runner_group_is_decided(const struct runner_group *group)
{
    if (group->object == NULL)
        return group->gone;
    return group->hold.reason != NULL || group->blueprint.template != NULL;
}

/* Without quota, a new pod need not wait for the old to go. Failures stay with their seat. */
static bool is_vacating(const struct seat *seat)
{
    return seat->pod != NULL && seat->pod->meta.deleting && !seat->pod->queued &&
           seat->failures == 0;
}

static int merit(const struct seat *seat)
{
    if (seat_is_busy(seat))
        return 5;
    if (seat_is_usable(seat))
        return 4;
    if (seat->pod != NULL ? !seat->pod->meta.deleting && !seat->pod->ended
                          : writer_is_busy(&seat->slot))
        return 3;
    const struct workload_object *stored = tie_stored(&seat->tie);
    return stored == NULL ? 1 : stored->meta.deleting ? 0 : 1 + workload_is_reserving(stored);
}

static int compare_seats(const void *first, const void *second)
{
    const struct seat *a = first;
    const struct seat *b = second;
    return merit(a) != merit(b) ? COMPARE(merit(b), merit(a)) : COMPARE(a->number, b->number);
}

static void set_wanted(struct seat *seat, bool wanted)
{
    if (seat->wanted != wanted)
        seat_wake(seat);
    seat->wanted = wanted;
}

static void open_seats(struct runner_group *group, size_t count)
{
    struct arena *scratch = &group->all->core->scratch;
    const char *namespace = group->object->namespace;
    for (int32_t number = 0; count > 0; number++) {
        const char *key = arena_format(scratch, "%s/%s%d", namespace, group->prefix, number);
        if (map_get(&group->seats, key) != NULL)
            continue;
        seat_open(group, namespace, key + strlen(namespace) + 1)->wanted = true;
        count--;
    }
}

static void choose_seats(struct runner_group *group)
{
    const struct runner_group_object *object = group->object;
    size_t desired =
        object == NULL || group->hold.reason != NULL ? 0 : (size_t)object->desired_pods;
    struct vector candidates = {0};
    MAP_FOR_EACH (struct seat, seat, &group->seats) {
        if (desired > 0 && seat->number >= 0 && text_equal(seat->namespace, object->namespace) &&
            !is_vacating(seat))
            vector_push(&candidates, seat);
        else
            set_wanted(seat, false);
    }
    if (candidates.count > desired)
        vector_sort(&candidates, compare_seats);
    for (size_t i = 0; i < candidates.count; i++)
        set_wanted(candidates.items[i], i < desired);
    if (candidates.count < desired && object_has_finalizer(&object->meta, FINALIZER_IN_USE))
        open_seats(group, desired - candidates.count);
    vector_release(&candidates);
}

/* Runs before the Workloads, which borrow from the blueprint, and wait in line for the seats. */
static void review(struct task *task)
{
    struct runner_group *group = CONTAINER_OF(task, struct runner_group, review);
    blueprint_draw(group);
    struct cause hold = find_hold(group);
    if (!text_equal(hold.message, group->hold.message))
        backlog_wake(group->all, group->name);
    char *message = text_copy(hold.message);
    free((char *)group->hold.message);
    group->hold = (struct cause){hold.reason, message};
    struct runners *all = group->all;
    agenda_wake(&all->core->agenda, &all->default_namespace.task);
    if (hold.reason == NULL && all->authority == NULL && runners_may_act(all))
        all->link.prepare(all->link.context);
    if (runner_group_is_decided(group))
        choose_seats(group);
    MAP_FOR_EACH (struct seat, seat, &group->seats)
        seat_wake(seat);
    runner_group_wake(group);
}

static void hand_out_jobs(struct runner_group *group)
{
    struct runners *all = group->all;
    MAP_FOR_EACH (struct seat, seat, &group->seats) {
        if (!seat->wanted || seat_is_busy(seat) || !seat_is_usable(seat))
            continue;
        const struct workload *workload = seat->tie.workload;
        /* It was chosen as a victim for being idle. Should it be spared, no object would change. */
        if (workload != NULL && workload->holding != NULL && workload->holding->preemptor != NULL) {
            agenda_wake_at(&all->core->agenda, &group->task, all->core->agenda.now + LOOK_INTERVAL);
            continue;
        }
        struct runner_job *job = backlog_take(all, group->name);
        if (job == NULL)
            return;
        runner_job_set_seat(job, seat, true);
        runner_job_wake(job);
    }
}

static enum group_step next_step(struct runner_group *group)
{
    const struct runner_group_object *object = group->object;
    if (object == NULL)
        return group->gone ? GROUP_NOTHING : GROUP_READ;
    bool needed = group->seats.count > 0 || (!object->meta.deleting && is_ours(group));
    bool present = object_has_finalizer(&object->meta, FINALIZER_IN_USE);
    if (present && !needed)
        return GROUP_DROP_FINALIZER;
    if (!present && needed && !object->meta.deleting)
        return GROUP_ADD_FINALIZER;
    if (object->meta.deleting && !present)
        return GROUP_NOTHING;
    return runners_reached(group->all, &group->task, group->next_status_at) &&
                   runner_group_status_changes(group) != NULL
               ? GROUP_STATUS
               : GROUP_NOTHING;
}

/* Runs last, so that it sees every job that has arrived, and the scheduler's victims. */
static void sync_group(struct task *task)
{
    static const enum rank ranks[] = {[GROUP_READ] = RANK_FREE,
                                      [GROUP_ADD_FINALIZER] = RANK_FREE,
                                      [GROUP_DROP_FINALIZER] = RANK_FREE,
                                      [GROUP_STATUS] = RANK_QUEUE_STATUS};
    struct runner_group *group = CONTAINER_OF(task, struct runner_group, task);
    if (group->object == NULL && group->seats.count == 0) {
        runner_group_free(group);
        return;
    }
    if (runner_group_is_decided(group))
        choose_seats(group);
    if (group->hold.reason == NULL)
        hand_out_jobs(group);
    group->step = (uint8_t)next_step(group);
    writer_want(group->all->core->writer, &group->slot, ranks[group->step], NULL);
}

static void plan(struct write_slot *slot, struct write *write)
{
    struct runner_group *group = CONTAINER_OF(slot, struct runner_group, slot);
    const struct json *changes =
        group->step == GROUP_STATUS ? runner_group_status_changes(group) : NULL;
    if (group->step == GROUP_READ) {
        write_read(write, KIND_RUNNER_GROUP, NULL, group->name);
    } else if (group->step == GROUP_ADD_FINALIZER || group->step == GROUP_DROP_FINALIZER) {
        write_finalizer(write, &group->object->meta, group->step == GROUP_ADD_FINALIZER);
    } else if (changes != NULL) {
        write_status(write, &group->object->meta, changes);
        group->next_status_at = group->all->core->agenda.now + STATUS_INTERVAL;
    }
}

static void done(struct write_slot *slot, const struct reply *reply)
{
    struct runner_group *group = CONTAINER_OF(slot, struct runner_group, slot);
    if (group->object != NULL || !reply_shows_absence(reply, group->uid))
        return;
    group->gone = true;
    agenda_wake(&group->all->core->agenda, &group->review);
}

struct runner_group *runner_group_open(struct runners *all, const char *uid, const char *name)
{
    static const struct write_methods methods = {.plan = plan, .done = done};
    struct runner_group *group = map_get(&all->groups, uid);
    if (group == NULL) {
        group = ALLOC(struct runner_group);
        group->all = all;
        group->uid = text_copy(uid);
        group->review = (struct task){.run = review, .stage = STAGE_QUEUES};
        group->task = (struct task){.run = sync_group, .stage = STAGE_STATUS};
        group->slot = (struct write_slot){.methods = &methods, .task = &group->task};
        map_put(&all->groups, group->uid, group);
        agenda_wake(&all->core->agenda, &group->review);
    }
    /* A reference may give a true UID with a false name, and be seen before the group. */
    if (group->object == NULL && text_replace(&group->name, name))
        (void)snprintf(group->prefix, sizeof(group->prefix), "%.30s-%05" PRIx64 "-", name,
                       text_hash(uid, strlen(uid)) & 0xFFFFFU);
    runner_group_wake(group);
    return group;
}

struct runner_group *runner_group_named(struct runners *all, const char *name)
{
    const struct object *object = cache_get(all->core->cache, KIND_RUNNER_GROUP, name);
    return object == NULL ? NULL : map_get(&all->groups, object->uid);
}

void runner_group_wake(struct runner_group *group)
{
    agenda_wake(&group->all->core->agenda, &group->task);
}

void runner_group_free(struct runner_group *group)
{
    struct core *core = group->all->core;
    struct vector seats = {0};
    MAP_FOR_EACH (struct seat, seat, &group->seats)
        vector_push(&seats, seat);
    VECTOR_FOR_EACH (struct seat, seat, &seats)
        seat_free(seat);
    vector_release(&seats);
    map_release(&group->seats);
    map_remove(&group->all->groups, group->uid);
    blueprint_release(&group->blueprint);
    writer_drop(core->writer, &group->slot);
    agenda_cancel(&core->agenda, &group->review);
    agenda_cancel(&core->agenda, &group->task);
    free((char *)group->hold.message);
    free(group->name);
    free(group->uid);
    free(group);
}
