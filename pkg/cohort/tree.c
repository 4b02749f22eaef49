/* The shape of the ledger: nodes, their cells, and the totals that follow from the specs. */
#include "sluice/cohort.h"

/* Up to here, comparing every root is quicker than searching by name. */
#define FEW_CELLS 32

static int compare_cell(const struct cell *cell, const char *flavor, const char *resource)
{
    int order = strcmp(cell->resource, resource);
    return order != 0 ? order : strcmp(cell->flavor, flavor);
}

static size_t cell_position(const struct cohort_node *node, const char *flavor,
                            const char *resource)
{
    size_t low = 0;
    for (size_t high = node->cells.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_cell(node->cells.items[middle], flavor, resource) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct cell *cohort_find_cell(const struct cohort_node *node, const char *flavor,
                              const char *resource)
{
    struct cell *cell = vector_at(&node->cells, cell_position(node, flavor, resource));
    return cell != NULL && compare_cell(cell, flavor, resource) == 0 ? cell : NULL;
}

struct cell *cohort_find_like(const struct cohort_node *node, const struct cell *model)
{
    if (node->cells.count > FEW_CELLS)
        return cohort_find_cell(node, model->flavor, model->resource);
    VECTOR_FOR_EACH (struct cell, cell, &node->cells) {
        if (cell->root == model->root)
            return cell;
    }
    return NULL;
}

static void undeclare(struct cell *cell)
{
    cell->declared = false;
    cell->nominal = 0;
    cell->borrowing_limit = cell->lending_limit = QUOTA_UNLIMITED;
}

static struct cell *open_cell(struct cohort_node *node, const char *flavor, const char *resource)
{
    struct cell *cell = cohort_find_cell(node, flavor, resource);
    if (cell != NULL)
        return cell;
    cell = ALLOC(struct cell);
    cell->node = node;
    cell->root = cell;
    cell->flavor = text_copy(flavor);
    cell->resource = text_copy(resource);
    undeclare(cell);
    vector_insert(&node->cells, cell_position(node, flavor, resource), cell);
    return cell;
}

static void free_cell(struct cell *cell)
{
    free(cell->flavor);
    free(cell->resource);
    free(cell);
}

struct cell *ledger_cell(struct ledger *ledger, struct cohort_node *node, const char *flavor,
                         const char *resource)
{
    size_t before = node->cells.count;
    struct cell *cell = open_cell(node, flavor, resource);
    if (node->cells.count != before) {
        list_append(&ledger->stale, &node->stale);
        ledger_settle(ledger);
    }
    return cell;
}

static struct cohort_node *new_node(const char *name)
{
    struct cohort_node *node = ALLOC(struct cohort_node);
    node->name = text_copy(name);
    node->weight = 1;
    return node;
}

void cohort_list_departure(struct departure *departure)
{
    list_append(&cohort_root(departure->from)->departures, &departure->link);
}

static void pass_on_departures(struct cohort_node *former_root)
{
    LIST_FOR_EACH (struct departure, departure, &former_root->departures, link)
        cohort_list_departure(departure);
}

static void free_node(struct cohort_node *node)
{
    pass_on_departures(node);
    VECTOR_FOR_EACH (struct cell, cell, &node->cells)
        free_cell(cell);
    vector_release(&node->cells);
    list_remove(&node->stale);
    list_remove(&node->woken);
    list_remove(&node->busy_link);
    while (list_pop(&node->busy) != NULL) {
    }
    free(node->name);
    free(node);
}

static struct cohort_node *open_cohort(struct ledger *ledger, const char *name)
{
    struct cohort_node *node = map_get(&ledger->cohorts, name);
    if (node == NULL) {
        node = new_node(name);
        map_put(&ledger->cohorts, node->name, node);
    }
    return node;
}

static void attach(struct ledger *ledger, struct cohort_node *node, struct cohort_node *parent)
{
    if (node->parent == parent)
        return;
    if (node->parent != NULL)
        list_append(&ledger->stale, &node->parent->stale);
    list_append(&ledger->stale, &node->stale);
    list_remove(&node->sibling);
    node->parent = parent;
    if (parent != NULL)
        list_append(&parent->children, &node->sibling);
}

static void name_parent(struct ledger *ledger, struct cohort_node *node, const char *name)
{
    struct cohort_node *parent = name == NULL ? NULL : open_cohort(ledger, name);
    if (parent == node->named_parent)
        return;
    if (node->named_parent != NULL && --node->named_parent->named_by == 0)
        ledger->shape_changed = true;
    node->named_parent = parent;
    if (parent != NULL)
        parent->named_by++;
    /* A queue cannot close a cycle. A cohort waits until the settling has looked for one. */
    attach(ledger, node, node->queue != NULL ? parent : NULL);
    ledger->shape_changed |= node->queue == NULL;
}

static void configure(struct ledger *ledger, struct cohort_node *node,
                      const struct quota_spec *spec, bool may_borrow)
{
    static const struct quota_spec nothing = {.weight = 1};
    node->configured = spec != NULL;
    spec = spec == NULL ? &nothing : spec;
    node->weight = spec->weight;
    name_parent(ledger, node, spec->parent);
    VECTOR_FOR_EACH (struct cell, cell, &node->cells)
        undeclare(cell);
    for (const struct resource_group *group = spec->groups;
         group != NULL && group < spec->groups + spec->group_count; group++) {
        for (size_t i = 0; i < group->flavor_count * group->resource_count; i++) {
            const struct flavor_quotas *quotas = &group->flavors[i / group->resource_count];
            const struct resource_quota *quota = &quotas->resources[i % group->resource_count];
            struct cell *cell = open_cell(node, quotas->flavor, quota->resource);
            cell->declared = true;
            cell->nominal = quota->nominal;
            cell->borrowing_limit = may_borrow ? quota->borrowing_limit : 0;
            cell->lending_limit = quota->lending_limit;
        }
    }
    list_append(&ledger->stale, &node->stale);
    ledger->revision++;
}

struct cohort_node *ledger_add_queue(const char *name, struct cluster_queue *queue)
{
    struct cohort_node *node = new_node(name);
    node->queue = queue;
    return node;
}

void ledger_remove_queue(struct ledger *ledger, struct cohort_node *node)
{
    name_parent(ledger, node, NULL);
    free_node(node);
}

void ledger_set_queue(struct ledger *ledger, struct cohort_node *node,
                      const struct quota_spec *spec, bool frozen, bool may_borrow)
{
    node->frozen = frozen;
    configure(ledger, node, spec, may_borrow);
}

void ledger_set_cohort(struct ledger *ledger, const char *name, const struct quota_spec *spec)
{
    configure(ledger, open_cohort(ledger, name), spec, true);
    ledger->shape_changed = true;
}

struct cohort_node *cohort_root(struct cohort_node *node)
{
    while (node->parent != NULL)
        node = node->parent;
    return node;
}

struct cohort_node *cohort_next(const struct cohort_node *top, const struct cohort_node *node)
{
    if (node->children.first != NULL)
        return CONTAINER_OF(node->children.first, struct cohort_node, sibling);
    while (node != top && node->sibling.next == NULL)
        node = node->parent;
    return node == top ? NULL : CONTAINER_OF(node->sibling.next, struct cohort_node, sibling);
}

void cohort_mark_busy(struct cohort_node *node)
{
    if (node->queue != NULL)
        list_append(&cohort_root(node)->busy, &node->busy_link);
}

void ledger_wake(struct ledger *ledger, struct cohort_node *node)
{
    cohort_mark_busy(node);
    list_append(&ledger->woken, &cohort_root(node)->woken);
}

void ledger_begin_era(struct ledger *ledger, struct cohort_node *node)
{
    cohort_root(node)->era = ++ledger->eras;
}

static bool never_reaches_a_root(const struct cohort_node *node)
{
    for (unsigned depth = 0; node != NULL; node = node->named_parent) {
        if (++depth > COHORT_DEPTH_MAX)
            return true;
    }
    return false;
}

static void reshape(struct ledger *ledger)
{
    struct vector unused = {0};
    MAP_FOR_EACH (struct cohort_node, node, &ledger->cohorts) {
        node->in_cycle = never_reaches_a_root(node);
        attach(ledger, node, node->in_cycle ? NULL : node->named_parent);
        if (!node->configured && node->named_by == 0)
            vector_push(&unused, node);
    }
    VECTOR_FOR_EACH (struct cohort_node, node, &unused) {
        map_remove(&ledger->cohorts, node->name);
        free_node(node);
    }
    vector_release(&unused);
    ledger->shape_changed = false;
}

/* A cohort's cells start again from its own spec; its children then add theirs. */
static void clear_cohort(struct cohort_node *node)
{
    size_t kept = 0;
    for (size_t i = 0; i < node->cells.count; i++) {
        struct cell *cell = node->cells.items[i];
        memset(cell->usage, 0, sizeof(cell->usage));
        if (cell->declared)
            node->cells.items[kept++] = cell;
        else
            free_cell(cell);
    }
    node->cells.count = kept;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than COHORT_DEPTH_MAX.
static void add_up(struct cohort_node *node)
{
    if (node->queue == NULL)
        clear_cohort(node);
    VECTOR_FOR_EACH (struct cell, cell, &node->cells)
        cell->subtree = cell->nominal;
    node->height = 0;
    LIST_FOR_EACH (struct cohort_node, child, &node->children, sibling) {
        add_up(child);
        node->height = MAX_OF(node->height, child->height + 1);
    }
    VECTOR_FOR_EACH (struct cell, cell, &node->cells) {
        quantity lent = node->frozen ? 0 : cell->lending_limit;
        cell->kept = lent == QUOTA_UNLIMITED ? 0 : MAX_OF(cell->subtree - lent, 0);
        cell->parent =
            node->parent == NULL ? NULL : open_cell(node->parent, cell->flavor, cell->resource);
        if (cell->parent == NULL)
            continue;
        cell->parent->subtree += cell->subtree - cell->kept;
        for (size_t layer = 0; layer < LAYER_COUNT; layer++)
            cell->parent->usage[layer] += MAX_OF(cell->usage[layer] - cell->kept, 0);
    }
}

/* Over every flavor in the tree, including those that only other branches name. */
static double lendable_to_children(const struct cohort_node *node, const struct cohort_node *root,
                                   const char *resource)
{
    quantity total = 0;
    for (size_t i = cell_position(root, "", resource); i < root->cells.count; i++) {
        const struct cell *top = root->cells.items[i];
        if (strcmp(top->resource, resource) != 0)
            break;
        const struct cell *nearest = NULL;
        for (const struct cohort_node *at = node; nearest == NULL && at != NULL; at = at->parent)
            nearest = cohort_find_cell(at, top->flavor, resource);
        total += cell_capacity(nearest);
    }
    return quantity_to_double(total);
}

void cohort_recount(struct cohort_node *root)
{
    add_up(root);
    for (struct cohort_node *node = root; node != NULL; node = cohort_next(root, node)) {
        struct cell *previous = NULL;
        node->recounts++;
        VECTOR_FOR_EACH (struct cell, cell, &node->cells) {
            cell->root = cell->parent == NULL ? cell : cell->parent->root;
            cell->rooms_at = cell->root->changes - 1;
            cell->last_of_resource = true;
            if (previous != NULL && strcmp(previous->resource, cell->resource) == 0) {
                previous->last_of_resource = false;
                cell->lendable = previous->lendable;
            } else if (node->queue == NULL) {
                cell->lendable = lendable_to_children(node, root, cell->resource);
            }
            previous = cell;
        }
    }
}

static void rebuild(struct cohort_node *root)
{
    cohort_recount(root);
    for (struct cohort_node *node = root; node != NULL; node = cohort_next(root, node)) {
        list_remove(&node->stale);
        list_remove(&node->woken);
        cohort_mark_busy(node);
        pass_on_departures(node);
    }
}

void ledger_settle(struct ledger *ledger)
{
    if (ledger->shape_changed)
        reshape(ledger);
    for (struct cohort_node *node;
         (node = LIST_POP(&ledger->stale, struct cohort_node, stale)) != NULL;) {
        rebuild(cohort_root(node));
        ledger_begin_era(ledger, node);
        ledger_wake(ledger, node);
    }
}

void ledger_release(struct ledger *ledger)
{
    MAP_FOR_EACH (struct cohort_node, node, &ledger->cohorts)
        free_node(node);
    map_release(&ledger->cohorts);
}
