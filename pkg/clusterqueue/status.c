/* The status of ClusterQueues, LocalQueues and Cohorts, and a ClusterQueue's finalizer. */
#include "records.h"

#include <math.h>

/* Changes are gathered for a moment, so that a status never delays the start of a job. */
#define STATUS_DELAY (50 * MILLISECOND)
#define STATUS_INTERVAL (750 * MILLISECOND)

static int64_t next_due(const struct core *core, const struct status_writer *status)
{
    return agenda_pause_end(&core->agenda, status->written_at, STATUS_INTERVAL);
}

void status_touch(struct core *core, struct status_writer *status)
{
    if (status->slot.lane == NULL)
        agenda_wake_at(&core->agenda, &status->task,
                       MAX_OF(core->agenda.now + STATUS_DELAY, next_due(core, status)));
}

void status_drop(struct core *core, struct status_writer *status)
{
    writer_drop(core->writer, &status->slot);
    agenda_cancel(&core->agenda, &status->task);
    status->written_at = 0;
}

static void want_status(struct core *core, struct status_writer *status, const struct json *changes)
{
    int64_t due = next_due(core, status);
    /* A new condition is news; counts and usage only move. */
    bool urgent =
        changes != NULL && (due <= core->agenda.now || json_get(changes, "conditions") != NULL);
    if (changes != NULL && !urgent)
        agenda_wake_at(&core->agenda, &status->task, due);
    writer_want(core->writer, &status->slot, urgent ? RANK_QUEUE_STATUS : RANK_NONE, NULL);
}

static void send_status(struct core *core, struct status_writer *status, struct write *write,
                        const struct object *object, const struct json *changes)
{
    if (changes == NULL)
        return;
    status->written_at = core->agenda.now;
    write_status(write, object, changes);
}

static struct json *start_from(struct core *core, const struct json *stored)
{
    return json_is(stored, JSON_OBJECT) ? json_copy(&core->scratch, stored)
                                        : json_new(&core->scratch, JSON_OBJECT);
}

static void put_active(struct core *core, struct json *status, const struct object *object,
                       bool active, const char *reason, const char *message)
{
    struct conditions stored = conditions_decode(&core->scratch, json_get(status, "conditions"));
    struct conditions conditions = stored;
    conditions_set(&core->scratch, &conditions,
                   (struct condition){CONDITION_ACTIVE, active ? "True" : "False", reason, message,
                                      core->agenda.now, object->generation});
    if (conditions_equal(&conditions, &stored))
        return;
    json_remove(status, "conditions");
    conditions_encode(&conditions, json_open_array(status, "conditions"));
}

static struct json *resources_of(struct json *flavors, struct map *index, const char *name)
{
    struct json *resources = map_get(index, name);
    if (resources == NULL) {
        struct json *flavor = json_open_object(flavors, NULL);
        json_put_text(flavor, "name", name);
        resources = json_open_array(flavor, "resources");
        map_put(index, name, resources);
    }
    return resources;
}

/* Flavors in the spec's order, then any that are still in use though the spec has dropped them. */
static void put_usage(struct json *status, const char *field, const struct cluster_queue *queue,
                      const struct tally *tally, bool admitted)
{
    json_remove(status, field);
    struct json *flavors = json_open_array(status, field);
    struct map index = {0};
    for (size_t g = 0; g < queue->group_count; g++) {
        for (size_t f = 0; f < queue->groups[g].flavor_count; f++)
            resources_of(flavors, &index, queue->groups[g].flavors[f]->name);
    }
    VECTOR_FOR_EACH (const struct cell, cell, &queue->node->cells) {
        struct tally_line line = tally_line_of(tally, cell);
        if (!cell->declared && line.reserved == 0)
            continue;
        quantity total = admitted ? line.admitted : line.reserved;
        struct json *item = json_open_object(resources_of(flavors, &index, cell->flavor), NULL);
        json_put_text(item, "name", cell->resource);
        json_put_text(item, "total", quantity_format(total, cell->resource).text);
        quantity borrowed = queue->node->parent == NULL ? 0 : MAX_OF(total - cell->nominal, 0);
        if (tally == &queue->tally)
            json_put_text(item, "borrowed", quantity_format(borrowed, cell->resource).text);
    }
    map_release(&index);
    if (json_count(flavors) == 0)
        json_remove(status, field);
}

static void put_tally(struct json *status, const struct cluster_queue *queue,
                      const struct tally *tally, size_t pending)
{
    json_put_int(status, "pendingWorkloads", (int64_t)pending);
    json_put_int(status, "reservingWorkloads", (int64_t)tally->reserving);
    json_put_int(status, "admittedWorkloads", (int64_t)tally->admitted);
    put_usage(status, "flavorsReservation", queue, tally, false);
    put_usage(status, "flavorsUsage", queue, tally, true);
}

static void put_share(const struct core *core, struct json *status, const struct cohort_node *node)
{
    json_remove(status, "fairSharing");
    if (!core->settings->fair_sharing)
        return;
    double share = ceil(share_weighted(cohort_share(node, LAYER_NOW)));
    json_put_int(json_open_object(status, "fairSharing"), "weightedShare",
                 share < 9e18 ? (int64_t)share : INT64_MAX);
}

static struct json *cluster_queue_changes(const struct cluster_queue *queue)
{
    struct core *core = queue->all->core;
    const struct json *stored = queue->object->status;
    struct json *status = start_from(core, stored);
    bool active = queue->state == QUEUE_ACTIVE;
    put_active(core, status, &queue->object->meta, active, queue->reason,
               active
                   ? "Can admit new workloads"
                   : arena_format(&core->scratch, "Can't admit new workloads: %s.", queue->cause));
    struct workload_counts counts = cluster_queue_counts(queue);
    put_tally(status, queue, &queue->tally, counts.pending_active + counts.pending_inadmissible);
    put_share(core, status, queue->node);
    /* Kueue's CRD prunes the state, so its absence alone is no reason to write. */
    if (json_get(stored, "state") == NULL && json_equal(stored, status))
        return NULL;
    json_put_text(status, "state", queue_state_name(queue->state));
    return json_diff(&core->scratch, stored, status);
}

static bool finalizer_is_wrong(const struct cluster_queue *queue)
{
    const struct object *object = &queue->object->meta;
    return object_has_finalizer(object, FINALIZER_IN_USE)
               ? object->deleting && queue->holders.count == 0
               : !object->deleting;
}

static bool is_as_good_as_gone(const struct object *object)
{
    return object->deleting && object->finalizer_count == 0;
}

/* While a write is in flight there is nothing to decide: its reply wakes the task again. */
static void sync_cluster_queue(struct task *task)
{
    struct cluster_queue *queue = CONTAINER_OF(task, struct cluster_queue, status.task);
    struct core *core = queue->all->core;
    if (queue->object == NULL || is_as_good_as_gone(&queue->object->meta))
        want_status(core, &queue->status, NULL);
    else if (finalizer_is_wrong(queue))
        writer_want(core->writer, &queue->status.slot, RANK_FREE, NULL);
    else if (!writer_is_busy(&queue->status.slot))
        want_status(core, &queue->status, cluster_queue_changes(queue));
}

static void plan_cluster_queue(struct write_slot *slot, struct write *write)
{
    struct cluster_queue *queue = CONTAINER_OF(slot, struct cluster_queue, status.slot);
    const struct object *object = &queue->object->meta;
    if (finalizer_is_wrong(queue))
        write_finalizer(write, object, !object->deleting);
    else
        send_status(queue->all->core, &queue->status, write, object, cluster_queue_changes(queue));
}

static struct json *local_queue_changes(const struct local_queue *queue)
{
    if (queue->object == NULL)
        return NULL;
    struct core *core = queue->all->core;
    const struct object *object = &queue->object->meta;
    const struct cluster_queue *cluster_queue = queue->cluster_queue;
    struct json *status = start_from(core, queue->object->status);
    const char *refusal = "Can't submit new workloads to clusterQueue";
    if (object->problems != NULL)
        put_active(core, status, object, false, "InvalidSpec", object->problems->message);
    else if (queue->object->stop != STOP_NONE)
        put_active(core, status, object, false, "Stopped", "LocalQueue is stopped");
    else if (cluster_queue->state == QUEUE_MISSING)
        put_active(core, status, object, false, "ClusterQueueDoesNotExist",
                   arena_format(&core->scratch, "%s %s: it doesn't exist", refusal,
                                cluster_queue->node->name));
    else if (cluster_queue->state != QUEUE_ACTIVE)
        put_active(core, status, object, false, "ClusterQueueIsInactive",
                   arena_format(&core->scratch, "%s %s: it %s", refusal, cluster_queue->node->name,
                                cluster_queue->cause));
    else
        put_active(core, status, object, true, "Ready", "Can submit new workloads to localQueue");
    put_tally(status, cluster_queue, &queue->tally, queue->tally.pending);
    return json_diff(&core->scratch, queue->object->status, status);
}

static void sync_local_queue(struct task *task)
{
    struct local_queue *queue = CONTAINER_OF(task, struct local_queue, status.task);
    if (!writer_is_busy(&queue->status.slot))
        want_status(queue->all->core, &queue->status, local_queue_changes(queue));
}

static void plan_local_queue(struct write_slot *slot, struct write *write)
{
    struct local_queue *queue = CONTAINER_OF(slot, struct local_queue, status.slot);
    send_status(queue->all->core, &queue->status, write, &queue->object->meta,
                local_queue_changes(queue));
}

static struct json *cohort_changes(const struct cohort *cohort)
{
    struct core *core = cohort->all->core;
    struct json *status = start_from(core, cohort->object->status);
    put_share(core, status, map_get(&cohort->all->ledger.cohorts, cohort->object->meta.name));
    return json_diff(&core->scratch, cohort->object->status, status);
}

static void sync_cohort(struct task *task)
{
    struct cohort *cohort = CONTAINER_OF(task, struct cohort, status.task);
    if (!writer_is_busy(&cohort->status.slot))
        want_status(cohort->all->core, &cohort->status, cohort_changes(cohort));
}

static void plan_cohort(struct write_slot *slot, struct write *write)
{
    struct cohort *cohort = CONTAINER_OF(slot, struct cohort, status.slot);
    send_status(cohort->all->core, &cohort->status, write, &cohort->object->meta,
                cohort_changes(cohort));
}

static void init(struct status_writer *status, void (*run)(struct task *),
                 const struct write_methods *methods)
{
    status->task = (struct task){.run = run, .stage = STAGE_STATUS};
    status->slot = (struct write_slot){.methods = methods, .task = &status->task};
}

void cluster_queue_status_init(struct cluster_queue *queue)
{
    static const struct write_methods methods = {.plan = plan_cluster_queue};
    init(&queue->status, sync_cluster_queue, &methods);
}

void local_queue_status_init(struct local_queue *queue)
{
    static const struct write_methods methods = {.plan = plan_local_queue};
    init(&queue->status, sync_local_queue, &methods);
}

void cohort_status_init(struct cohort *cohort)
{
    static const struct write_methods methods = {.plan = plan_cohort};
    init(&cohort->status, sync_cohort, &methods);
}
