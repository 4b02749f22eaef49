/* The ledger, against a model that works everything out afresh from the specs and the charges. */
#include <math.h>

#include "sluice/cohort.h"
#include "support/unit.h"

enum { COHORTS = 4, NODES = 10, CELLS = 3, NONE = -1, MOST = 200 };
static const char *const names[NODES] = {"c0", "c1", "c2", "c3", "q4",
                                         "q5", "q6", "q7", "q8", "q9"};
static const char *const flavors[CELLS] = {"spot", "plain", "large"};
static const char *const resources[CELLS] = {"cpu", "cpu", "memory"};

/* Amounts are in whole units. The first nodes are cohorts, and the rest are queues. */
struct model_node {
    int parent;
    bool frozen;
    double weight;
    struct model_cell {
        bool declared;
        int nominal, borrowing_limit, lending_limit;
        int charged[LAYER_COUNT];
    } cells[CELLS];
};

struct world {
    struct model_node model[NODES];
    struct ledger ledger;
    struct cohort_node *queues[NODES];
    struct departure departures[NODES]; /* one from each queue */
    uint64_t seed;
};

/* A cohort whose parents never reach a root stands alone. */
static int parent_of(const struct world *world, int node)
{
    int at = node;
    for (int steps = 0; at != NONE && steps <= NODES; steps++)
        at = world->model[at].parent;
    return at == NONE || node >= COHORTS ? world->model[node].parent : NONE;
}

struct totals {
    int quota, kept, used;
};

/* A layer of NONE has no usage. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than NODES.
static struct totals totals_of(const struct world *world, int node, int cell, int layer)
{
    const struct model_cell *own = &world->model[node].cells[cell];
    struct totals totals = {own->nominal, 0, layer == NONE ? 0 : own->charged[layer]};
    for (int child = 0; node < COHORTS && child < NODES; child++) {
        if (world->model[child].parent != node || parent_of(world, child) != node)
            continue;
        struct totals below = totals_of(world, child, cell, layer);
        totals.quota += below.quota - below.kept;
        totals.used += MAX_OF(below.used - below.kept, 0);
    }
    if (world->model[node].frozen)
        totals.kept = totals.quota;
    else if (own->lending_limit != NONE)
        totals.kept = MAX_OF(totals.quota - own->lending_limit, 0);
    return totals;
}

/* The most that can be added without breaking a limit on the way up. NONE if one is broken. */
static int room_of(const struct world *world, int node, int cell, int layer)
{
    int room = MOST;
    int absorbed = 0;
    for (int at = node; at != NONE; at = parent_of(world, at)) {
        struct totals totals = totals_of(world, at, cell, layer);
        int limit = parent_of(world, at) == NONE ? 0 : world->model[at].cells[cell].borrowing_limit;
        while (limit != NONE && room != NONE &&
               totals.used + MAX_OF(room - absorbed, 0) > totals.quota + limit)
            room--;
        absorbed += MAX_OF(totals.kept - totals.used, 0);
    }
    return room;
}

static double share_of(const struct world *world, int node, int layer)
{
    int parent = parent_of(world, node);
    double ratio = 0;
    for (int named = 0; parent != NONE && named < CELLS; named++) {
        int borrowed = 0;
        int lendable = 0;
        for (int cell = 0; cell < CELLS; cell++) {
            if (!text_equal(resources[cell], resources[named]))
                continue;
            struct totals totals = totals_of(world, node, cell, layer);
            borrowed += MAX_OF(totals.used - totals.quota, 0);
            lendable += room_of(world, parent, cell, NONE);
        }
        if (lendable > 0)
            ratio = fmax(ratio, 1000.0 * borrowed / lendable);
    }
    return ratio;
}

static quantity limit_of(int units)
{
    return units == NONE ? QUOTA_UNLIMITED : units * QUANTITY_ONE;
}

static void publish(struct world *world, int node)
{
    const struct model_node *model = &world->model[node];
    struct resource_quota quotas[CELLS];
    struct flavor_quotas flavor_quotas[CELLS];
    struct resource_group groups[CELLS];
    struct quota_spec spec = {model->parent == NONE ? NULL : names[model->parent], groups, 0,
                              model->weight};
    for (int i = 0; i < CELLS; i++) {
        const struct model_cell *cell = &model->cells[i];
        quotas[i] =
            (struct resource_quota){limit_of(cell->nominal), limit_of(cell->borrowing_limit),
                                    limit_of(cell->lending_limit), resources[i]};
        flavor_quotas[i] = (struct flavor_quotas){flavors[i], &quotas[i]};
        if (cell->declared)
            groups[spec.group_count++] =
                (struct resource_group){&quotas[i].resource, 1, &flavor_quotas[i], 1};
    }
    if (node < COHORTS)
        ledger_set_cohort(&world->ledger, names[node], &spec);
    else
        ledger_set_queue(&world->ledger, world->queues[node], &spec, model->frozen, true);
}

static int roll(struct world *world, int bound)
{
    return (int)unit_random(&world->seed, (size_t)bound);
}

static void respecify(struct world *world, int node, bool deleted)
{
    struct model_node *model = &world->model[node];
    model->parent = deleted ? NONE : roll(world, COHORTS + 1) - 1;
    model->frozen = node >= COHORTS && !deleted && roll(world, 6) == 0;
    model->weight = deleted ? 1 : roll(world, 4) / 2.0;
    for (struct model_cell *cell = model->cells; cell < model->cells + CELLS; cell++) {
        cell->declared = !deleted && roll(world, 3) > 0;
        cell->nominal = cell->declared ? roll(world, 10) : 0;
        cell->borrowing_limit = cell->declared && roll(world, 3) == 0 ? roll(world, 6) : NONE;
        cell->lending_limit = cell->declared && roll(world, 3) == 0 ? roll(world, 6) : NONE;
    }
    if (!deleted)
        publish(world, node);
    else if (node < COHORTS)
        ledger_set_cohort(&world->ledger, names[node], NULL);
    else
        ledger_set_queue(&world->ledger, world->queues[node], NULL, false, true);
}

static struct world *world_new(uint64_t seed)
{
    struct world *world = ALLOC(struct world);
    world->seed = seed;
    for (int node = 0; node < NODES; node++) {
        /* The ledger never looks inside a queue. */
        if (node >= COHORTS) {
            world->queues[node] = ledger_add_queue(names[node], (struct cluster_queue *)world);
            world->departures[node].from = world->queues[node];
            cohort_list_departure(&world->departures[node]);
        }
        respecify(world, node, true);
    }
    ledger_settle(&world->ledger);
    return world;
}

static void charge(struct world *world, int node, int cell, int layer, int units)
{
    world->model[node].cells[cell].charged[layer] += units;
    struct charge charge = {units * QUANTITY_ONE, ledger_cell(&world->ledger, world->queues[node],
                                                              flavors[cell], resources[cell])};
    charges_book(&(struct charges){&charge, 1}, 1, 1U << layer);
}

static void world_free(struct world *world)
{
    for (int node = COHORTS; node < NODES; node++) {
        for (int i = 0; i < CELLS * LAYER_COUNT; i++)
            charge(world, node, i % CELLS, i / CELLS,
                   -world->model[node].cells[i % CELLS].charged[i / CELLS]);
        list_remove(&world->departures[node].link);
        ledger_remove_queue(&world->ledger, world->queues[node]);
        ledger_settle(&world->ledger);
    }
    for (int node = 0; node < COHORTS; node++)
        ledger_set_cohort(&world->ledger, names[node], NULL);
    ledger_settle(&world->ledger);
    ck_assert_uint_eq(world->ledger.cohorts.count, 0);
    ledger_release(&world->ledger);
    free(world);
}

static bool reaches_root(struct cell *cell, quantity amount, enum layer layer)
{
    quantity before = cell_usage(cell->root, layer);
    cell_charge(cell, amount, layer);
    quantity after = cell_usage(cell->root, layer);
    cell_charge(cell, -amount, layer);
    return after != before;
}

/* What the ledger has wrong about a node, or NULL. */
static const char *disagreement(const struct world *world, int index, int layer)
{
    const struct cohort_node *node =
        index < COHORTS ? map_get(&world->ledger.cohorts, names[index]) : world->queues[index];
    if (node == NULL)
        return NULL;
    int parent = parent_of(world, index);
    if (!text_equal(node->parent ? node->parent->name : NULL,
                    parent == NONE ? NULL : names[parent]))
        return "parent";
    if (node->in_cycle != (parent != world->model[index].parent))
        return "cycle";
    if (index >= COHORTS &&
        world->departures[index].link.list != &cohort_root(world->queues[index])->departures)
        return "departure";
    for (int i = 0; i < CELLS; i++) {
        struct cell *cell = cohort_find_cell(node, flavors[i], resources[i]);
        struct totals totals = totals_of(world, index, i, layer);
        if (cell == NULL && (totals.quota != 0 || totals.used != 0))
            return "cells";
        if (cell == NULL)
            continue;
        if (cell->subtree != totals.quota * QUANTITY_ONE ||
            cell_usage(cell, 1U << layer) != totals.used * QUANTITY_ONE)
            return "totals";
        if (cell_capacity(cell) != room_of(world, index, i, NONE) * QUANTITY_ONE)
            return "capacity";
        /* Past a broken limit, what is handed out must be kept below it, and not reach the root. */
        int room = room_of(world, index, i, layer);
        quantity available = cell_available(cell, 1U << layer);
        if (room != NONE ? available != room * QUANTITY_ONE
                         : available < 0 || reaches_root(cell, available, 1U << layer))
            return "available quota";
        if (cell_standing(cell, available) == cell_standing(cell, available + 1))
            return "standing";
    }
    struct share share = cohort_share(node, 1U << layer);
    if (fabs(share.ratio - share_of(world, index, layer)) > 1e-6 ||
        share.weight != world->model[index].weight)
        return "share";
    return NULL;
}

START_TEST(the_ledger_agrees_with_the_model)
{
    struct world *world = world_new((uint64_t)_i + 1);
    for (int step = 0; step < 500; step++) {
        for (int changes = roll(world, 4) == 0 ? 1 + roll(world, 3) : 0; changes > 0; changes--) {
            int node = roll(world, NODES);
            respecify(world, node, roll(world, 5) == 0);
        }
        ledger_settle(&world->ledger);
        int queue = COHORTS + roll(world, NODES - COHORTS);
        int cell = roll(world, CELLS);
        int layer = roll(world, LAYER_COUNT);
        int room = room_of(world, queue, cell, layer);
        int held = world->model[queue].cells[cell].charged[layer];
        charge(world, queue, cell, layer, room > 0 ? 1 + roll(world, room) : -held);

        struct error error;
        if (!ledger_audit(&world->ledger, &error))
            ck_abort_msg("step %d: %s", step, error.message);
        for (int node = 0; node < NODES; node++) {
            const char *wrong = disagreement(world, node, layer);
            if (wrong != NULL)
                ck_abort_msg("step %d: the %s of %s", step, wrong, names[node]);
        }
    }
    world_free(world);
}
END_TEST

static struct cell *place(struct world *world, int node, int parent, int nominal, int lending_limit)
{
    world->model[node].parent = parent;
    world->model[node].cells[0] = (struct model_cell){true, nominal, NONE, lending_limit, {0}};
    publish(world, node);
    ledger_settle(&world->ledger);
    return node < COHORTS ? NULL : cohort_find_cell(world->queues[node], flavors[0], resources[0]);
}

START_TEST(quota_is_drawn_from_the_nearest_node_that_has_it)
{
    struct world *world = world_new(1);
    place(world, 0, NONE, 10, NONE);
    place(world, 1, 0, 3, NONE);
    struct cell *cell = place(world, 4, 1, 4, 1);
    ck_assert(cell_capacity(cell) == 17 * QUANTITY_ONE);
    ck_assert(cell_overflow(cell, 5 * QUANTITY_ONE) == 2 * QUANTITY_ONE);
    ck_assert_ptr_eq(cell_lender(cell, 4 * QUANTITY_ONE), cell);
    ck_assert_ptr_eq(cell_lender(cell, 7 * QUANTITY_ONE), cell->parent);
    ck_assert_ptr_eq(cell_lender(cell, 7 * QUANTITY_ONE + 1), cell->root);
    ck_assert_ptr_null(cell_lender(cell, 17 * QUANTITY_ONE + 1));
    ck_assert_uint_eq(cell->root->node->height, 2);

    struct arena arena = {0};
    struct charges charges = {0};
    charges_add(&arena, &charges, cell, 4 * QUANTITY_ONE);
    charges_add(&arena, &charges, cell, 5 * QUANTITY_ONE);
    charges_apply(&charges, 1, LAYER_NOW);
    ck_assert(charges_fit(&charges, LAYER_SOON | LAYER_PLANNED) &&
              !charges_fit(&charges, LAYER_ALL));
    charges_apply(&charges, -1, LAYER_NOW);
    arena_release(&arena);
    world_free(world);
}
END_TEST

START_TEST(a_frozen_queue_lends_nothing_and_a_thaw_wakes_its_tree)
{
    struct world *world = world_new(1);
    struct cell *borrower = place(world, 4, 0, 1, NONE);
    world->model[5].frozen = true;
    place(world, 5, 0, 8, NONE);
    ck_assert(cell_available(borrower, LAYER_ALL) == QUANTITY_ONE);
    while (list_pop(&world->ledger.woken) != NULL)
        ;
    world->model[5].frozen = false;
    place(world, 5, 0, 8, NONE);
    ck_assert(cell_available(borrower, LAYER_ALL) == 9 * QUANTITY_ONE);
    ck_assert_ptr_eq(list_pop(&world->ledger.woken), &borrower->root->node->woken);
    ck_assert_ptr_null(list_pop(&world->ledger.woken));
    world_free(world);
}
END_TEST

START_TEST(a_chain_is_cut_where_it_gets_too_deep)
{
    struct arena arena = {0};
    struct ledger ledger = {0};
    for (int depth = 2; depth <= COHORT_DEPTH_MAX + 1; depth++)
        ledger_set_cohort(&ledger, arena_format(&arena, "%d", depth),
                          &(struct quota_spec){.parent = arena_format(&arena, "%d", depth - 1)});
    ledger_settle(&ledger);
    MAP_FOR_EACH (struct cohort_node, node, &ledger.cohorts) {
        bool too_deep = strtol(node->name, NULL, 10) > COHORT_DEPTH_MAX;
        ck_assert(node->in_cycle == too_deep);
        ck_assert_str_eq(cohort_root(node)->name, too_deep ? node->name : "1");
    }
    ledger_release(&ledger);
    arena_release(&arena);
}
END_TEST

static const struct share_case {
    const char *name;
    struct share a, b;
    int want;
} share_cases[] = {
    {"weight divides", {300, 3, true}, {200, 1, true}, -1},
    {"equal fractions tie", {0.1 + 0.2, 3, true}, {0.1, 1, true}, 0},
    {"weight 0 is last once it borrows", {1, 0, true}, {1000, 1e-8, true}, 1},
    {"weight 0 is first while it does not", {0, 0, false}, {1, 1000, true}, -1},
    {"two of weight 0 compare by what they borrow", {1, 0, true}, {2, 0, true}, -1},
    {"two that borrow nothing tie", {0, 0, false}, {0, 5, false}, 0},
};

START_TEST(shares_compare)
{
    const struct share_case *c = &share_cases[_i];
    ck_assert_msg(share_compare(c->a, c->b) == c->want && share_compare(c->b, c->a) == -c->want,
                  "%s", c->name);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("ledger");
    TCase *tcase = unit_case(suite, "ledger");
    tcase_add_loop_test(tcase, the_ledger_agrees_with_the_model, 0, 10);
    tcase_add_test(tcase, quota_is_drawn_from_the_nearest_node_that_has_it);
    tcase_add_test(tcase, a_frozen_queue_lends_nothing_and_a_thaw_wakes_its_tree);
    tcase_add_test(tcase, a_chain_is_cut_where_it_gets_too_deep);
    UNIT_ADD_TABLE(tcase, shares_compare, share_cases);
    return suite;
}
