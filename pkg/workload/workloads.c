/* The collection: which Workloads each change concerns, and the audit. */
#include "life.h"

struct workloads *workloads_new(struct core *core, struct cluster_queues *queues)
{
    struct workloads *all = ALLOC(struct workloads);
    all->core = core;
    all->queues = queues;
    all->groups = concurrency_new(core);
    return all;
}

void workloads_free(struct workloads *all)
{
    struct vector records = {0};
    MAP_FOR_EACH (struct workload, workload, &all->by_key)
        vector_push(&records, workload);
    VECTOR_FOR_EACH (struct workload, workload, &records)
        workload_free(workload);
    vector_release(&records);
    concurrency_free(all->groups);
    map_release(&all->by_key);
    limit_ranges_release(&all->limit_ranges);
    buffer_release(&all->text);
    free(all);
}

static void workload_changed(struct workloads *all, const struct workload_object *old,
                             const struct workload_object *new)
{
    const char *key = (new != NULL ? new : old)->meta.key;
    struct workload *workload = map_get(&all->by_key, key);
    if (new == NULL) {
        workload_free(workload);
        return;
    }
    if (workload == NULL)
        workload = workload_draft(all, key);
    workload->stored = new;
    workload_wake(workload);
    if (old != NULL && all->core->leading)
        notice_change(workload, old, new);
    /* Its victims are evicted once its claim is stored. */
    if (workload->claim != NULL)
        wake_victims(workload);
}

static bool takes_priority_from(const struct workload_object *stored, const struct object *class)
{
    return stored != NULL && class != NULL && class->kind == KIND_WORKLOAD_PRIORITY_CLASS &&
           stored->spec.priority_source == PRIORITY_FROM_WORKLOAD_CLASS &&
           text_equal(stored->spec.priority_class, class->name);
}

/* Like Kueue, a WorkloadPriorityClass hands a new value on to its Workloads. */
static void class_changed(struct workloads *all, const struct object *old, const struct object *new)
{
    const struct priority_class_object *before = (const struct priority_class_object *)old;
    const struct priority_class_object *after = (const struct priority_class_object *)new;
    if (before != NULL && after != NULL && after->meta.kind != KIND_RUNTIME_CLASS &&
        before->value == after->value && before->global_default == after->global_default)
        return;
    MAP_FOR_EACH (struct workload, workload, &all->by_key) {
        const struct workload_object *stored = workload->stored;
        if (stored != NULL && workload_is_finished(stored))
            continue;
        if (takes_priority_from(stored, new))
            workload->follows_class = true;
        workload_wake(workload);
    }
}

void workloads_changed(struct workloads *all, const struct object *old, const struct object *new)
{
    enum kind_id kind = (new != NULL ? new : old)->kind;
    concurrency_changed(all->groups, old, new);
    if (kind == KIND_WORKLOAD)
        workload_changed(all, (const struct workload_object *)old,
                         (const struct workload_object *)new);
    else if (kind == KIND_LIMIT_RANGE)
        limit_ranges_changed(&all->limit_ranges, old, new);
    else if ((kind == KIND_PRIORITY_CLASS || kind == KIND_WORKLOAD_PRIORITY_CLASS ||
              kind == KIND_RUNTIME_CLASS) &&
             cache_is_synced(all->core->cache))
        class_changed(all, old, new);
}

bool workloads_review_assumptions(struct workloads *all)
{
    if (all->ledger_revision == all->queues->ledger.revision)
        return false;
    all->ledger_revision = all->queues->ledger.revision;
    LIST_FOR_EACH (struct holding, holding, &all->assumed, assumed_link)
        workload_wake(holding->workload);
    return all->assumed.count > 0;
}

/* Takes out of the ledger, or puts back, all that the objects and the claims account for. */
static void apply_all(struct workloads *all, int sign)
{
    MAP_FOR_EACH (const struct workload, workload, &all->by_key) {
        const struct holding *holding = workload->holding;
        const struct workload_object *stored = workload->stored;
        if (stored != NULL && workload_is_reserving(stored)) {
            struct cluster_queue *queue =
                cluster_queue_open(all->queues, stored->status.admission->cluster_queue);
            struct charges charges =
                admission_charges(&all->core->scratch, queue, stored->status.admission, stored);
            charges_apply(&charges, sign,
                          holding == NULL ? LAYER_ALL : holding->layers | LAYER_NOW);
        } else if (holding != NULL && holding->assumed != NULL) {
            charges_apply(&holding->charges, sign, holding->layers);
        }
        if (workload->claim != NULL)
            charges_apply(&workload->claim->charges, sign, LAYER_PLANNED);
    }
}

static bool nothing_is_charged(const struct workloads *all, struct error *error)
{
    MAP_FOR_EACH (const struct cluster_queue, queue, &all->queues->by_name) {
        VECTOR_FOR_EACH (const struct cell, cell, &queue->node->cells) {
            for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
                if (cell->usage[layer] != 0)
                    return error_set(
                        error,
                        "ClusterQueue %s is charged %s more of %s in %s than its Workloads hold",
                        queue->node->name, quantity_format(cell->usage[layer], NULL).text,
                        cell->resource, cell->flavor);
            }
        }
    }
    return true;
}

bool workloads_audit(struct workloads *all, struct error *error)
{
    if (!ledger_audit(&all->queues->ledger, error) || !concurrency_audit(all->groups, error))
        return false;
    apply_all(all, -1);
    bool balanced = nothing_is_charged(all, error);
    apply_all(all, 1);
    return balanced;
}
