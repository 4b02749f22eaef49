/* The state of queues and cohorts, for readers outside the core. */
#include "records.h"

struct reporting {
    const struct cluster_queues *all;
    const struct report_visitor *visitor;
    struct arena arena;
};

static double limit_of(quantity limit)
{
    return limit == QUOTA_UNLIMITED ? -1 : quantity_to_double(limit);
}

static struct quota_report report_cell(const struct cell *cell, struct tally_line line)
{
    return (struct quota_report){
        .flavor = cell->flavor,
        .resource = cell->resource,
        .nominal = quantity_to_double(cell->nominal),
        .borrowing_limit = limit_of(cell->borrowing_limit),
        .lending_limit = limit_of(cell->lending_limit),
        .reserved = quantity_to_double(line.reserved),
        .admitted = quantity_to_double(line.admitted),
        .subtree_quota = quantity_to_double(cell->subtree),
    };
}

static void report_quotas(struct arena *arena, const struct cohort_node *node,
                          const struct tally *tally, struct usage_report *usage)
{
    struct quota_report *quotas = ARENA_NEW(arena, struct quota_report, node->cells.count);
    VECTOR_FOR_EACH (const struct cell, cell, &node->cells) {
        struct tally_line line = tally_line_of(tally, cell);
        if (cell->declared || line.reserved > 0)
            quotas[usage->quota_count++] = report_cell(cell, line);
    }
    usage->quotas = quotas;
}

static double share_of(const struct cluster_queues *all, const struct cohort_node *node)
{
    return all->core->settings->fair_sharing ? share_weighted(cohort_share(node, LAYER_NOW)) : -1;
}

/* Resources that only a tenant names are left out, or each would add a series. */
static struct resource_list pending_requests(struct arena *arena, const struct cluster_queue *queue)
{
    struct resource_list total = {0};
    VECTOR_FOR_EACH (const struct cell, cell, &queue->node->cells) {
        if (cell->declared)
            resource_list_slot(arena, &total, cell->resource);
    }
    MAP_FOR_EACH (const struct queue_class, class, &queue->line.classes) {
        for (size_t i = 0; i < class->demand->set_count * total.count; i++) {
            const struct demand_set *set = &class->demand->sets[i / total.count];
            struct resource_amount *sum = &total.items[i % total.count];
            const struct resource_amount *request = resource_list_find(&set->request, sum->name);
            if (request != NULL)
                sum->amount += quantity_times(request->amount,
                                              set->count * (int64_t) class->items.nodes.count);
        }
    }
    return total;
}

static void report_cluster_queue(struct reporting *reporting, const struct cluster_queue *queue)
{
    const struct cohort_node *parent = queue->node->parent;
    struct cluster_queue_report report = {
        .usage = {.name = queue->node->name, .counts = cluster_queue_counts(queue)},
        .pending = pending_requests(&reporting->arena, queue),
        .cohort = parent == NULL ? "" : parent->name,
        .root_cohort = parent == NULL ? "" : cohort_root(queue->node)->name,
        .state = queue_state_name(queue->state),
        .reason = queue->reason,
        .terminating = queue->object->meta.deleting,
        .weighted_share = share_of(reporting->all, queue->node),
    };
    report_quotas(&reporting->arena, queue->node, &queue->tally, &report.usage);
    reporting->visitor->cluster_queue(reporting->visitor->context, &report);
}

static void report_local_queue(struct reporting *reporting, const struct local_queue *queue)
{
    const struct tally *tally = &queue->tally;
    struct local_queue_report report = {
        .usage = {.name = queue->object->meta.name,
                  .counts = {.reserving = tally->reserving,
                             .admitted = tally->admitted,
                             .finished = tally->finished}},
        .namespace = queue->object->meta.namespace,
        .active = local_queue_is_active(queue),
    };
    /* Once the scheduler is idle, only a StrictFIFO queue has Workloads that are not parked. */
    bool in_line = report.active && queue->cluster_queue->object != NULL &&
                   queue->cluster_queue->object->strict_fifo;
    *(in_line ? &report.usage.counts.pending_active : &report.usage.counts.pending_inadmissible) =
        tally->pending;
    report_quotas(&reporting->arena, queue->cluster_queue->node, tally, &report.usage);
    reporting->visitor->local_queue(reporting->visitor->context, &report);
}

static void add_queue_to_cohort(const struct cluster_queue *queue, struct workload_counts *sum,
                                struct quota_report *quotas, const struct cohort_node *cohort)
{
    struct workload_counts counts = cluster_queue_counts(queue);
    sum->pending_active += counts.pending_active;
    sum->pending_inadmissible += counts.pending_inadmissible;
    sum->reserving += counts.reserving;
    sum->admitted += counts.admitted;
    sum->finished += counts.finished;
    for (size_t i = 0; i < cohort->cells.count; i++) {
        struct tally_line line = tally_line_of(
            &queue->tally, cohort_find_cell(queue->node, quotas[i].flavor, quotas[i].resource));
        quotas[i].reserved += quantity_to_double(line.reserved);
        quotas[i].admitted += quantity_to_double(line.admitted);
    }
}

static void report_cohort(struct reporting *reporting, struct cohort_node *cohort)
{
    struct quota_report *quotas =
        ARENA_NEW(&reporting->arena, struct quota_report, cohort->cells.count);
    struct cohort_report report = {
        .usage = {.name = cohort->name, .quotas = quotas, .quota_count = cohort->cells.count},
        .parent = cohort->parent == NULL ? "" : cohort->parent->name,
        .root = cohort_root(cohort)->name,
        .weighted_share = share_of(reporting->all, cohort),
    };
    for (size_t i = 0; i < cohort->cells.count; i++)
        quotas[i] = report_cell(cohort->cells.items[i], (struct tally_line){0});
    for (const struct cohort_node *node = cohort; node != NULL; node = cohort_next(cohort, node)) {
        if (node->queue != NULL)
            add_queue_to_cohort(node->queue, &report.usage.counts, quotas, cohort);
    }
    reporting->visitor->cohort(reporting->visitor->context, &report);
}

static bool is_in_part(const struct report_visitor *visitor, const char *name)
{
    return visitor->parts == 0 || text_hash(name, strlen(name)) % visitor->parts == visitor->part;
}

void cluster_queues_report(const struct cluster_queues *all, const struct report_visitor *visitor)
{
    struct reporting reporting = {.all = all, .visitor = visitor};
    MAP_FOR_EACH (const struct cluster_queue, queue, &all->by_name) {
        if (visitor->cluster_queue != NULL && queue->object != NULL &&
            queue->state != QUEUE_MISSING && is_in_part(visitor, queue->node->name))
            report_cluster_queue(&reporting, queue);
        arena_reset(&reporting.arena);
    }
    MAP_FOR_EACH (const struct local_queue, queue, &all->local_queues) {
        if (visitor->local_queue != NULL && queue->object != NULL && queue->cluster_queue != NULL &&
            is_in_part(visitor, queue->object->meta.key))
            report_local_queue(&reporting, queue);
        arena_reset(&reporting.arena);
    }
    MAP_FOR_EACH (struct cohort_node, cohort, &all->ledger.cohorts) {
        if (visitor->cohort != NULL && is_in_part(visitor, cohort->name))
            report_cohort(&reporting, cohort);
        arena_reset(&reporting.arena);
    }
    arena_release(&reporting.arena);
}
