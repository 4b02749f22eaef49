/* Following a ClusterQueue into the ledger, and telling its Workloads when its terms change. */
#include "records.h"

static bool is_unused(const struct cluster_queue *queue)
{
    return queue->object == NULL && queue->local_queues.count == 0 && queue->holders.count == 0 &&
           queue->claimants.count == 0 && queue->line.classes.count == 0;
}

void cluster_queue_free(struct cluster_queue *queue)
{
    struct cluster_queues *all = queue->all;
    let_go_of_all(&queue->references, &queue->task);
    list_remove(&queue->frozen);
    list_remove(&queue->contending);
    agenda_cancel(&all->core->agenda, &queue->task);
    status_drop(all->core, &queue->status);
    ledger_remove_queue(&all->ledger, queue->node);
    queue_release(&queue->line);
    vector_release(&queue->ranking);
    arena_release(&queue->resolved);
    free(queue->tally.lines);
    free(queue->cause);
    free(queue);
}

static struct referent *refer_to(struct cluster_queue *queue, struct referents *kind,
                                 const char *name)
{
    struct referent *referent = referent_hold(kind, name, &queue->task);
    vector_push(&queue->references, referent);
    return referent;
}

static void resolve_names(struct cluster_queue *queue)
{
    const struct cluster_queue_object *object = queue->object;
    let_go_of_all(&queue->references, &queue->task);
    arena_release(&queue->resolved);
    queue->group_count = object == NULL ? 0 : object->quota.group_count;
    queue->groups = ARENA_NEW(&queue->resolved, struct quota_group, queue->group_count);
    for (size_t g = 0; g < queue->group_count; g++) {
        const struct resource_group *spec = &object->quota.groups[g];
        struct quota_group *group = &queue->groups[g];
        group->resource_count = spec->resource_count;
        group->flavor_count = spec->flavor_count;
        group->flavors = ARENA_NEW(&queue->resolved, struct referent *, spec->flavor_count);
        for (size_t f = 0; f < spec->flavor_count; f++)
            group->flavors[f] = refer_to(queue, &queue->all->flavors, spec->flavors[f].flavor);
    }
    for (size_t i = 0; object != NULL && i < object->check_count; i++)
        refer_to(queue, &queue->all->checks, object->checks[i].name);
}

static void resolve_cells(struct cluster_queue *queue)
{
    for (size_t g = 0; g < queue->group_count; g++) {
        struct quota_group *group = &queue->groups[g];
        size_t width = group->resource_count;
        group->cells = ARENA_NEW(&queue->resolved, struct cell *, group->flavor_count * width);
        for (size_t i = 0; i < group->flavor_count * width; i++)
            group->cells[i] = cohort_find_cell(queue->node, group->flavors[i / width]->name,
                                               queue->object->quota.groups[g].resources[i % width]);
    }
}

static void wake_members(struct cluster_queue *queue)
{
    LIST_FOR_EACH (struct member, holder, &queue->holders, link)
        agenda_wake(&queue->all->core->agenda, holder->task);
    LIST_FOR_EACH (struct local_queue, local, &queue->local_queues, sibling)
        local_queue_wake_members(local);
}

static void sync_queue(struct task *task)
{
    struct cluster_queue *queue = CONTAINER_OF(task, struct cluster_queue, task);
    struct cluster_queues *all = queue->all;
    const struct cluster_queue_object *object = queue->object;
    agenda_wake(&all->core->agenda, &all->settle);
    if (is_unused(queue)) {
        map_remove(&all->by_name, queue->node->name);
        cluster_queue_free(queue);
        return;
    }
    enum queue_state old_state = queue->state;
    const char *old_cause = arena_text(&all->core->scratch, queue->cause);
    resolve_names(queue);
    cluster_queue_judge(queue);
    bool frozen = queue->state == QUEUE_FROZEN;
    ledger_set_queue(&all->ledger, queue->node, object == NULL ? NULL : &object->quota, frozen,
                     object == NULL || object->interruptible);
    resolve_cells(queue);
    if (frozen)
        list_append(&all->frozen, &queue->frozen);
    else
        list_remove(&queue->frozen);

    bool state_changed = queue->state != old_state || !text_equal(queue->cause, old_cause);
    if (state_changed && object != NULL)
        log_write(all->core->logger, frozen ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
                  "ClusterQueue %s is %s%s%s", object->meta.name, queue_state_name(queue->state),
                  queue->state == QUEUE_ACTIVE ? "" : ": it ", queue->cause);
    uint64_t terms = object == NULL ? 0 : object->terms;
    if (state_changed || terms != queue->terms)
        wake_members(queue);
    queue->terms = terms;
    agenda_wake(&all->core->agenda, &queue->status.task);
    LIST_FOR_EACH (struct local_queue, local, &queue->local_queues, sibling)
        agenda_wake(&all->core->agenda, &local->status.task);
}

struct cluster_queue *cluster_queue_open(struct cluster_queues *all, const char *name)
{
    struct cluster_queue *queue = map_get(&all->by_name, name);
    if (queue != NULL)
        return queue;
    queue = ALLOC(struct cluster_queue);
    queue->all = all;
    queue->node = ledger_add_queue(name, queue);
    queue->line.commons = &all->lines;
    queue->task = (struct task){.run = sync_queue, .stage = STAGE_QUEUES};
    cluster_queue_status_init(queue);
    map_put(&all->by_name, queue->node->name, queue);
    return queue;
}

static bool same_spec(const struct cluster_queue_object *a, const struct cluster_queue_object *b)
{
    const struct problem *first = a->meta.problems;
    const struct problem *second = b->meta.problems;
    for (; first != NULL && second != NULL && text_equal(first->message, second->message);
         second = second->next)
        first = first->next;
    return a->meta.generation == b->meta.generation && a->terms == b->terms &&
           a->meta.deleting == b->meta.deleting && first == NULL && second == NULL;
}

void cluster_queue_changed(struct cluster_queues *all, const struct object *old,
                           const struct object *new)
{
    struct cluster_queue *queue = cluster_queue_open(all, (new != NULL ? new : old)->name);
    queue->object = (const struct cluster_queue_object *)new;
    if (new == NULL) {
        status_drop(all->core, &queue->status);
        core_notice(all->core, (struct occurrence){.type = OCCURRENCE_CLUSTER_QUEUE_DELETED,
                                                   .cluster_queue = old->name});
    }
    if (old == NULL || new == NULL ||
        !same_spec((const struct cluster_queue_object *)old, queue->object))
        agenda_wake(&all->core->agenda, &queue->task);
    else
        agenda_wake(&all->core->agenda, &queue->status.task);
}

void cluster_queue_touch(struct cluster_queue *queue)
{
    struct core *core = queue->all->core;
    if (is_unused(queue))
        agenda_wake(&core->agenda, &queue->task);
    else if (queue->object != NULL && queue->object->meta.deleting)
        agenda_wake(&core->agenda, &queue->status.task);
    else
        status_touch(core, &queue->status);
    for (const struct cohort_node *node = queue->node->parent;
         core->settings->fair_sharing && node != NULL; node = node->parent) {
        struct cohort *cohort = map_get(&queue->all->cohorts, node->name);
        if (cohort != NULL)
            status_touch(core, &cohort->status);
    }
}

void cluster_queue_contend(struct cluster_queue *queue)
{
    cohort_mark_busy(queue->node);
    list_append(&queue->all->contending, &queue->contending);
    agenda_wake(&queue->all->core->agenda, queue->all->scheduler);
}

void cluster_queue_wake_tree(struct cluster_queue *queue)
{
    ledger_wake(&queue->all->ledger, queue->node);
    agenda_wake(&queue->all->core->agenda, queue->all->scheduler);
}
