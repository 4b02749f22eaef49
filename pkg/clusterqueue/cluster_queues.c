/* The collection: routing changes, and settling the ledger after them. */
#include "records.h"

/* Every queue below a changed Cohort may have frozen or thawed. */
static void reshape(struct task *task)
{
    struct cluster_queues *all = CONTAINER_OF(task, struct cluster_queues, reshape);
    ledger_settle(&all->ledger);
    MAP_FOR_EACH (struct cluster_queue, queue, &all->by_name) {
        if (queue->node->parent != NULL)
            agenda_wake(&all->core->agenda, &queue->task);
    }
    agenda_wake(&all->core->agenda, &all->settle);
}

static void settle(struct task *task)
{
    struct cluster_queues *all = CONTAINER_OF(task, struct cluster_queues, settle);
    ledger_settle(&all->ledger);
    agenda_wake(&all->core->agenda, all->scheduler);
    /* A victim and its preemptor may have parted. */
    LIST_FOR_EACH (struct cohort_node, root, &all->ledger.woken, woken) {
        LIST_FOR_EACH (struct departure, departure, &root->departures, link)
            agenda_wake(&all->core->agenda, departure->task);
    }
    if (!all->core->settings->fair_sharing)
        return;
    /* A share is relative to the quota of the whole tree. */
    MAP_FOR_EACH (struct cluster_queue, queue, &all->by_name) {
        if (cohort_root(queue->node)->woken.list != NULL)
            cluster_queue_touch(queue);
    }
    MAP_FOR_EACH (struct cohort, cohort, &all->cohorts)
        status_touch(all->core, &cohort->status);
}

struct cluster_queues *cluster_queues_new(struct core *core)
{
    struct cluster_queues *all = ALLOC(struct cluster_queues);
    all->core = all->flavors.core = all->checks.core = core;
    all->lines.agenda = &core->agenda;
    all->reshape = (struct task){.run = reshape, .stage = STAGE_QUEUES};
    all->settle = (struct task){.run = settle, .stage = STAGE_LEDGER};
    return all;
}

void cluster_queues_free(struct cluster_queues *all)
{
    MAP_FOR_EACH (struct local_queue, queue, &all->local_queues)
        local_queue_free(queue);
    MAP_FOR_EACH (struct cluster_queue, queue, &all->by_name)
        cluster_queue_free(queue);
    MAP_FOR_EACH (struct cohort, cohort, &all->cohorts)
        cohort_free(cohort);
    map_release(&all->local_queues);
    map_release(&all->by_name);
    map_release(&all->cohorts);
    referents_release(&all->flavors);
    referents_release(&all->checks);
    ledger_release(&all->ledger);
    agenda_cancel(&all->core->agenda, &all->reshape);
    agenda_cancel(&all->core->agenda, &all->settle);
    free(all);
}

static void wake_namespace(struct cluster_queues *all, const char *namespace)
{
    size_t length = strlen(namespace);
    MAP_FOR_EACH (struct local_queue, queue, &all->local_queues) {
        if (strncmp(queue->key, namespace, length) == 0 && queue->key[length] == '/')
            local_queue_wake_members(queue);
    }
}

void cluster_queues_changed(struct cluster_queues *all, const struct object *old,
                            const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    switch (object->kind) {
    case KIND_RESOURCE_FLAVOR:
        referents_changed(&all->flavors, old, new);
        break;
    case KIND_ADMISSION_CHECK:
        referents_changed(&all->checks, old, new);
        break;
    case KIND_COHORT:
        cohort_changed(all, old, new);
        break;
    case KIND_CLUSTER_QUEUE:
        cluster_queue_changed(all, old, new);
        break;
    case KIND_LOCAL_QUEUE:
        local_queue_changed(all, old, new);
        break;
    case KIND_NAMESPACE:
        if (namespace_labels_changed(old, new) && cache_is_synced(all->core->cache))
            wake_namespace(all, object->name);
        break;
    case KIND_LIMIT_RANGE:
        if (cache_is_synced(all->core->cache))
            wake_namespace(all, object->namespace);
        break;
    default:
        break;
    }
}

void let_go_of_all(struct vector *references, struct task *watcher)
{
    VECTOR_FOR_EACH (struct referent, referent, references)
        referent_let_go(referent, watcher);
    vector_release(references);
}
