/* Following a LocalQueue to its ClusterQueue. */
#include "records.h"

void local_queue_free(struct local_queue *queue)
{
    list_remove(&queue->sibling);
    agenda_cancel(&queue->all->core->agenda, &queue->task);
    status_drop(queue->all->core, &queue->status);
    free(queue->tally.lines);
    free(queue->key);
    free(queue);
}

void local_queue_wake_members(struct local_queue *queue)
{
    LIST_FOR_EACH (struct member, member, &queue->members, link)
        agenda_wake(&queue->all->core->agenda, member->task);
}

static void sync_queue(struct task *task)
{
    struct local_queue *queue = CONTAINER_OF(task, struct local_queue, task);
    struct cluster_queue *old = queue->cluster_queue;
    list_remove(&queue->sibling);
    queue->cluster_queue =
        queue->object == NULL ? NULL : cluster_queue_open(queue->all, queue->object->cluster_queue);
    if (queue->cluster_queue != NULL)
        list_append(&queue->cluster_queue->local_queues, &queue->sibling);
    if (old != NULL)
        cluster_queue_touch(old);
    if (queue->object == NULL && queue->members.count == 0) {
        map_remove(&queue->all->local_queues, queue->key);
        local_queue_free(queue);
        return;
    }
    local_queue_wake_members(queue);
    local_queue_touch(queue);
}

struct local_queue *local_queue_open(struct cluster_queues *all, const char *namespace,
                                     const char *name)
{
    const char *key = arena_format(&all->core->scratch, "%s/%s", namespace, name);
    struct local_queue *queue = map_get(&all->local_queues, key);
    if (queue != NULL)
        return queue;
    queue = ALLOC(struct local_queue);
    queue->all = all;
    queue->key = text_copy(key);
    queue->task = (struct task){.run = sync_queue, .stage = STAGE_QUEUES};
    local_queue_status_init(queue);
    map_put(&all->local_queues, queue->key, queue);
    return queue;
}

void local_queue_changed(struct cluster_queues *all, const struct object *old,
                         const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    struct local_queue *queue = local_queue_open(all, object->namespace, object->name);
    queue->object = (const struct local_queue_object *)new;
    if (new == NULL) {
        status_drop(all->core, &queue->status);
        core_notice(all->core, (struct occurrence){.type = OCCURRENCE_LOCAL_QUEUE_DELETED,
                                                   .namespace = old->namespace,
                                                   .local_queue = old->name});
    }
    bool changed = old == NULL || new == NULL || old->generation != new->generation;
    agenda_wake(&all->core->agenda, changed ? &queue->task : &queue->status.task);
}

void local_queue_touch(struct local_queue *queue)
{
    if (queue->object == NULL && queue->members.count == 0)
        agenda_wake(&queue->all->core->agenda, &queue->task);
    else
        status_touch(queue->all->core, &queue->status);
    if (queue->cluster_queue != NULL)
        cluster_queue_touch(queue->cluster_queue);
}

bool local_queue_is_active(const struct local_queue *queue)
{
    return queue->object != NULL && queue->object->stop == STOP_NONE &&
           queue->object->meta.problems == NULL && queue->cluster_queue != NULL &&
           queue->cluster_queue->state == QUEUE_ACTIVE;
}
