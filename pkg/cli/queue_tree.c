/* Puts the queues' stored usage into a ledger, and reads from it who borrows and who lends. */
#include "queue_tree.h"

#include "answers.h"
#include "sluice/cohort.h"

#define MEBIBYTE (QUANTITY_ONE << 20)

struct forest {
    struct ledger ledger;
    struct decoder decoder;
    struct vector queues;
    struct json *nodes;
};

static const struct json *active_condition(const struct json *queue)
{
    JSON_FOR_EACH (condition, json_at(queue, "status.conditions"))
        if (text_equal(cli_text(condition, "type"), CONDITION_ACTIVE))
            return condition;
    return NULL;
}

/* From the condition, since Kueue's CRD has no status.state. */
static const char *state_of(const struct json *queue)
{
    const struct json *active = active_condition(queue);
    if (active == NULL || text_equal(cli_text(active, "status"), "True"))
        return active == NULL ? "Unknown" : "Active";
    if (text_equal(cli_text(active, "reason"), "Stopped"))
        return "Suspended";
    return json_at(queue, "metadata.namespace") == NULL ? "Frozen" : "Inactive";
}

static quantity total_of(const struct json *resource)
{
    quantity total = 0;
    struct error ignored;
    return quantity_decode(json_get(resource, "total"), &total, &ignored) ? MAX_OF(total, 0) : 0;
}

static void add_queue(struct forest *forest, const struct json *json)
{
    struct object *object = object_decode(&forest->decoder, KIND_CLUSTER_QUEUE, json);
    struct cohort_node *node = ledger_add_queue(object->name, (void *)json);
    ledger_set_queue(&forest->ledger, node, &((struct cluster_queue_object *)object)->quota,
                     text_equal(state_of(json), "Frozen"), true);
    vector_push(&forest->queues, node);
    object_free(object);
}

/* The ledger only asks whether a node has a queue, so that holds the object here. */
static const struct json *object_of(const struct cohort_node *node)
{
    return (const void *)node->queue;
}

static void charge_usage(struct forest *forest, struct cohort_node *node)
{
    JSON_FOR_EACH (flavor, json_at(object_of(node), "status.flavorsReservation"))
        JSON_FOR_EACH (resource, json_get(flavor, "resources"))
            cell_charge(ledger_cell(&forest->ledger, node, cli_text(flavor, "name"),
                                    cli_text(resource, "name")),
                        total_of(resource), LAYER_ALL);
}

static quantity borrowed_by(const struct cell *cell)
{
    return cell->parent == NULL ? 0 : MAX_OF(cell_usage(cell, LAYER_NOW) - cell->subtree, 0);
}

static quantity spare_of(const struct cell *cell)
{
    return MAX_OF(cell->subtree - MAX_OF(cell_usage(cell, LAYER_NOW), cell->kept), 0);
}

/* A loan has no one lender. It counts against the cohort's own quota, then all spare quota alike.
 */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than COHORT_DEPTH_MAX.
static quantity lent_by(const struct cell *cell)
{
    const struct cell *cohort = cell->parent;
    if (cohort == NULL || spare_of(cell) == 0)
        return 0;
    quantity taken = lent_by(cohort) - borrowed_by(cohort) - cohort->nominal, spare = 0;
    LIST_FOR_EACH (struct cohort_node, child, &cohort->node->children, sibling) {
        const struct cell *sibling = cohort_find_cell(child, cell->flavor, cell->resource);
        taken += sibling == NULL ? 0 : borrowed_by(sibling);
        spare += sibling == NULL ? 0 : spare_of(sibling);
    }
    if (taken <= 0 || taken >= spare || spare == spare_of(cell))
        return MIN_OF(MAX_OF(taken, 0), spare_of(cell));
    quantity step = spare_of(cell) % MEBIBYTE == 0 ? MEBIBYTE : QUANTITY_ONE / 1000;
    long double share = (long double)taken * (long double)spare_of(cell) / (long double)spare;
    return (quantity)(share / (long double)step + 0.5L) * step;
}

static void put_amount(struct json *usage, const char *key, quantity amount, const char *resource)
{
    json_put_text(usage, key, quantity_format(amount, resource).text);
}

static int compare_cells(const void *first, const void *second)
{
    const struct cell *a = first, *b = second;
    return strcmp(a->flavor, b->flavor);
}

static void put_usage(const struct cohort_node *node, struct json *item)
{
    struct vector cells = {0};
    VECTOR_FOR_EACH (struct cell, cell, &node->cells)
        vector_push(&cells, cell);
    vector_sort(&cells, compare_cells);
    struct json *rows = json_open_array(item, "usage");
    VECTOR_FOR_EACH (const struct cell, cell, &cells) {
        quantity nominal = 0, used = 0;
        for (const struct cohort_node *at = node; at != NULL; at = cohort_next(node, at)) {
            const struct cell *below = cohort_find_cell(at, cell->flavor, cell->resource);
            nominal += below == NULL ? 0 : below->nominal;
            used += below == NULL || at->queue == NULL ? 0 : cell_usage(below, LAYER_NOW);
        }
        struct json *row = json_open_object(rows, NULL);
        json_put_text(row, "flavor", cell->flavor);
        json_put_text(row, "resource", cell->resource);
        put_amount(row, "nominal", nominal, cell->resource);
        put_amount(row, "used", used, cell->resource);
        put_amount(row, "borrowed", borrowed_by(cell), cell->resource);
        put_amount(row, "lent", lent_by(cell), cell->resource);
    }
    vector_release(&cells);
}

static void count_jobs(struct json *item, const struct json *queue)
{
    static const char *const counts[][2] = {{"pending", "status.pendingWorkloads"},
                                            {"admitted", "status.admittedWorkloads"}};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        json_put_int(item, counts[i][0],
                     json_int(json_get(item, counts[i][0]), 0) +
                         MIN_OF(json_int(json_at(queue, counts[i][1]), 0), INT32_MAX));
}

static struct json *add_node(struct json *nodes, const char *kind, const char *name,
                             const char *parent, int64_t depth)
{
    struct json *item = json_open_object(nodes, NULL);
    json_put_text(item, "kind", kind);
    json_put_text(item, "name", name);
    if (parent != NULL)
        json_put_text(item, "parent", parent);
    json_put_int(item, "depth", depth);
    return item;
}

static void put_state(struct json *item, const struct json *queue)
{
    json_put_text(item, "state", state_of(queue));
    if (!text_equal(state_of(queue), "Active") && active_condition(queue) != NULL)
        json_put_text(item, "message", cli_text(active_condition(queue), "message"));
}

static int compare_nodes(const void *first, const void *second)
{
    const struct cohort_node *a = first, *b = second;
    return (a->queue == NULL) != (b->queue == NULL) ? COMPARE(a->queue != NULL, b->queue != NULL)
                                                    : strcmp(a->name, b->name);
}

/* Releases siblings. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than COHORT_DEPTH_MAX.
static void put_nodes(struct forest *forest, struct vector *siblings, int64_t depth)
{
    vector_sort(siblings, compare_nodes);
    VECTOR_FOR_EACH (const struct cohort_node, node, siblings) {
        struct json *item = add_node(forest->nodes, node->queue ? "ClusterQueue" : "Cohort",
                                     node->name, node->parent ? node->parent->name : NULL, depth);
        if (node->queue != NULL)
            put_state(item, object_of(node));
        else if (node->in_cycle)
            json_put_text(item, "state", "Cycle");
        for (const struct cohort_node *at = node; at != NULL; at = cohort_next(node, at))
            count_jobs(item, object_of(at));
        put_usage(node, item);
        struct vector children = {0};
        LIST_FOR_EACH (struct cohort_node, child, &node->children, sibling)
            vector_push(&children, child);
        put_nodes(forest, &children, depth + 1);
    }
    vector_release(siblings);
}

struct json *queue_tree_of_cluster(struct arena *arena, const struct json *cluster_queues,
                                   const struct json *cohorts)
{
    static const struct settings settings;
    struct forest forest = {.decoder.settings = &settings, .nodes = json_new(arena, JSON_ARRAY)};
    JSON_FOR_EACH (json, cohorts) {
        struct object *object = object_decode(&forest.decoder, KIND_COHORT, json);
        ledger_set_cohort(&forest.ledger, object->name, &((struct cohort_object *)object)->quota);
        object_free(object);
    }
    JSON_FOR_EACH (json, cluster_queues)
        add_queue(&forest, json);
    ledger_settle(&forest.ledger);
    struct vector roots = {0};
    VECTOR_FOR_EACH (struct cohort_node, node, &forest.queues) {
        charge_usage(&forest, node);
        if (node->parent == NULL)
            vector_push(&roots, node);
    }
    MAP_FOR_EACH (struct cohort_node, node, &forest.ledger.cohorts)
        if (node->parent == NULL)
            vector_push(&roots, node);
    put_nodes(&forest, &roots, 0);
    VECTOR_FOR_EACH (struct cohort_node, node, &forest.queues)
        ledger_remove_queue(&forest.ledger, node);
    vector_release(&forest.queues);
    ledger_release(&forest.ledger);
    pod_shapes_release(&forest.decoder.shapes);
    return forest.nodes;
}

static int compare_local_queues(const void *a, const void *b)
{
    int order = strcmp(cli_text(a, "spec.clusterQueue"), cli_text(b, "spec.clusterQueue"));
    return order != 0 ? order : strcmp(cli_text(a, "metadata.name"), cli_text(b, "metadata.name"));
}

struct json *queue_tree_of_namespace(struct arena *arena, const struct json *local_queues)
{
    struct json *nodes = json_new(arena, JSON_ARRAY);
    struct vector queues = {0};
    JSON_FOR_EACH (queue, local_queues)
        vector_push(&queues, (void *)queue);
    vector_sort(&queues, compare_local_queues);
    const char *parent = NULL;
    VECTOR_FOR_EACH (const struct json, queue, &queues) {
        if (!text_equal(parent, cli_text(queue, "spec.clusterQueue")))
            add_node(nodes, "ClusterQueue", cli_text(queue, "spec.clusterQueue"), NULL, 0);
        parent = cli_text(queue, "spec.clusterQueue");
        struct json *item =
            add_node(nodes, "LocalQueue", cli_text(queue, "metadata.name"), parent, 1);
        put_state(item, queue);
        count_jobs(item, queue);
        JSON_FOR_EACH (flavor, json_at(queue, "status.flavorsReservation")) {
            JSON_FOR_EACH (resource, json_get(flavor, "resources")) {
                struct json *row = json_open_object(json_open_array(item, "usage"), NULL);
                json_put_text(row, "flavor", cli_text(flavor, "name"));
                json_put_text(row, "resource", cli_text(resource, "name"));
                put_amount(row, "used", total_of(resource), cli_text(resource, "name"));
            }
        }
    }
    vector_release(&queues);
    return nodes;
}
