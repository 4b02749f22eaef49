/* Changes that would admit a job. Each is given only once a rehearsal has shown that it does. */
#include "situation.h"

/* In heads tried: for the search for quota, and for all the rest. The manager waits meanwhile. */
#define QUOTA_BUDGET 45000
#define OTHER_BUDGET 15000

static struct json *add_remedy(const struct trials *trials, struct json *answer, const char *type,
                               const char *message)
{
    struct json *remedy = json_open_object(json_open_array(answer, "remedies"), NULL);
    json_put_text(remedy, "type", type);
    json_put_text(remedy, "message", message);
    if (trials->last.prospect == PROSPECT_PREEMPTS)
        json_put_int(remedy, "preempts", (int64_t)trials->last.victims);
    return remedy;
}

static void put_raise(const struct trials *trials, struct json *answer, const char *field,
                      struct charges raise)
{
    if (raise.count == 0)
        return;
    struct arena *arena = answer->arena;
    bool nominal = text_equal(field, "nominalQuota");
    struct json *changes = json_new(arena, JSON_ARRAY);
    const char *message = arena_format(arena, "raise the %s of", field);
    for (size_t i = 0; i < raise.count; i++) {
        const struct cell *cell = raise.items[i].cell;
        const char *kind = cell->node->queue != NULL ? "ClusterQueue" : "Cohort";
        quantity from = nominal ? cell->nominal : cell->borrowing_limit;
        struct json *change = json_open_object(changes, NULL);
        json_put_text(change, "kind", kind);
        json_put_text(change, "name", cell->node->name);
        json_put_text(change, "flavor", cell->flavor);
        json_put_text(change, "resource", cell->resource);
        put_quantity(change, "from", from, cell->resource);
        put_quantity(change, "to", from + raise.items[i].amount, cell->resource);
        bool same_node = i > 0 && raise.items[i - 1].cell->node == cell->node;
        message = arena_format(
            arena, "%s%s%s for %s in flavor %s from %s to %s", message, i > 0 ? ", and" : "",
            same_node ? "" : arena_format(arena, " %s %s", kind, cell->node->name), cell->resource,
            cell->flavor, json_text(json_get(change, "from")), json_text(json_get(change, "to")));
    }
    json_put(add_remedy(trials, answer, field, message), "changes", changes);
}

static bool try_pods(struct trials *trials, int32_t count)
{
    struct demand demand = *trials->appraisal.demand;
    struct demand_set set = demand.sets[0];
    set.count = set.min_count = count;
    demand.sets = &set;
    return trials_succeed(trials, (struct variation){.demand = &demand});
}

static void suggest_fewer_pods(struct trials *trials, struct json *answer)
{
    const struct demand *demand = trials->appraisal.demand;
    if (demand->set_count != 1 || demand->sets[0].min_count <= 1 || !try_pods(trials, 1))
        return;
    int32_t fits = 1;
    for (int32_t too_many = demand->sets[0].min_count; too_many - fits > 1;) {
        int32_t guess = fits + (too_many - fits) / 2;
        *(try_pods(trials, guess) ? &fits : &too_many) = guess;
    }
    const char *message = arena_format(answer->arena, "lower its parallelism from %d to %d",
                                       demand->sets[0].count, fits);
    json_put_int(add_remedy(trials, answer, "parallelism", message), "value", fits);
}

static int compare_classes(const void *first, const void *second)
{
    const struct priority_class_object *a = first, *b = second;
    return a->value != b->value ? COMPARE(a->value, b->value) : strcmp(a->meta.name, b->meta.name);
}

static void suggest_priority(struct trials *trials, struct json *answer)
{
    struct demand demand = *trials->appraisal.demand;
    struct vector classes = {0};
    MAP_FOR_EACH (struct priority_class_object, class,
                  cache_objects(trials->appraisal.core->cache, KIND_WORKLOAD_PRIORITY_CLASS))
        if (class->value > demand.priority)
            vector_push(&classes, class);
    vector_sort(&classes, compare_classes);
    VECTOR_FOR_EACH (const struct priority_class_object, class, &classes) {
        demand.priority = class->value;
        if (!trials_succeed(trials, (struct variation){.demand = &demand}))
            continue;
        const char *message = arena_format(answer->arena, "label it %s=%s (priority %d)",
                                           LABEL_PRIORITY_CLASS, class->meta.name, class->value);
        json_put_text(add_remedy(trials, answer, "priorityClass", message), "value",
                      class->meta.name);
        break;
    }
    vector_release(&classes);
}

static void suggest_setting(struct trials *trials, struct json *answer,
                            const struct cluster_queue_object *edited, const char *field,
                            const char *value)
{
    struct cluster_queue *queue = trials->appraisal.queue;
    const struct cluster_queue_object *real = queue->object;
    queue->object = edited;
    bool admitted = trials_succeed(trials, (struct variation){.queues_edited = true});
    queue->object = real;
    if (!admitted)
        return;
    const char *message = arena_format(answer->arena, "set %s of ClusterQueue %s to %s", field,
                                       queue->node->name, value);
    json_put_text(add_remedy(trials, answer, field, message), "value", value);
}

static void suggest_settings(struct trials *trials, struct json *answer)
{
    const struct cluster_queue_object *real = trials->appraisal.queue->object;
    struct cluster_queue_object edited = *real;
    edited.strict_fifo = false;
    if (real->strict_fifo)
        suggest_setting(trials, answer, &edited, "queueingStrategy", "BestEffortFIFO");
    edited = *real;
    edited.preemption.reclaim = PREEMPT_ANY;
    if (real->preemption.reclaim != PREEMPT_ANY && real->quota.parent != NULL)
        suggest_setting(trials, answer, &edited, "preemption.reclaimWithinCohort", "Any");
    edited = *real;
    edited.preemption.within_queue = PREEMPT_LOWER_PRIORITY;
    if (real->preemption.within_queue == PREEMPT_NEVER)
        suggest_setting(trials, answer, &edited, "preemption.withinClusterQueue", "LowerPriority");
}

void remedies_put(struct inquiry *inquiry, const struct workload *workload, struct json *answer)
{
    struct trials trials = {.appraisal = appraisal_of(inquiry, workload),
                            .rehearsal = rehearsal_new(workload->all, queue_of(workload)),
                            .subject = workload,
                            .budget = OTHER_BUDGET};
    json_open_array(answer, "remedies");
    struct charges limits = limit_search(&trials);
    put_raise(&trials, answer, "borrowingLimit", limits);
    size_t left = trials.budget;
    trials.budget = QUOTA_BUDGET;
    struct charges quota = quota_search(&trials);
    bool cut_short = trials.budget == 0;
    put_raise(&trials, answer, "nominalQuota", quota);
    trials.budget = left;
    const char *kind = identity_of(inquiry->arena, workload).kind;
    if (text_equal(kind, "Job"))
        suggest_fewer_pods(&trials, answer);
    if (!text_equal(kind, "Workload"))
        suggest_priority(&trials, answer);
    suggest_settings(&trials, answer);
    if (cut_short || trials.budget == 0)
        json_put_bool(answer, "searchCutShort", true);
    rehearsal_free(trials.rehearsal);
}
