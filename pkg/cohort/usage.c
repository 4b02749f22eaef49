/* Charging cells, and what is left. A node spends what it keeps before it draws on its parent. */
#include "sluice/cohort.h"

#include <math.h>

static size_t index_of(enum layer layer)
{
    return (size_t)__builtin_ctz(layer);
}

static quantity drawn(const struct cell *cell, size_t layer)
{
    return MAX_OF(cell->usage[layer] - cell->kept, 0);
}

void cell_charge(struct cell *cell, quantity amount, unsigned layers)
{
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        quantity change = (layers >> layer) & 1U ? amount : 0;
        for (struct cell *at = cell; at != NULL && change != 0; at = at->parent) {
            quantity before = drawn(at, layer);
            at->usage[layer] += change;
            change = drawn(at, layer) - before;
        }
    }
}

void charges_apply(const struct charges *charges, int sign, unsigned layers)
{
    for (size_t i = 0; i < charges->count; i++)
        cell_charge(charges->items[i].cell, sign * charges->items[i].amount, layers);
}

void charges_book(const struct charges *charges, int sign, unsigned layers)
{
    charges_apply(charges, sign, layers);
    for (size_t i = 0; layers != 0 && i < charges->count; i++)
        charges->items[i].cell->root->changes++;
}

void charges_add(struct arena *arena, struct charges *charges, struct cell *cell, quantity amount)
{
    for (size_t i = 0; i < charges->count; i++) {
        if (charges->items[i].cell == cell) {
            charges->items[i].amount += amount;
            return;
        }
    }
    /* The capacity is the count rounded up to a power of two. */
    if ((charges->count & (charges->count - 1)) == 0) {
        struct charge *items = ARENA_NEW(arena, struct charge, MAX_OF(2 * charges->count, 1));
        if (charges->count > 0)
            memcpy(items, charges->items, charges->count * sizeof(*items));
        charges->items = items;
    }
    charges->items[charges->count++] = (struct charge){amount, cell};
}

quantity charges_on(const struct charges *charges, const struct cell *cell)
{
    for (size_t i = 0; i < charges->count; i++) {
        if (charges->items[i].cell == cell)
            return charges->items[i].amount;
    }
    return 0;
}

bool charges_equal(const struct charges *a, const struct charges *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (charges_on(b, a->items[i].cell) != a->items[i].amount)
            return false;
    }
    return a->count == b->count;
}

bool charges_fit(const struct charges *charges, unsigned layers)
{
    for (size_t i = 0; i < charges->count; i++) {
        if (charges->items[i].amount > cell_available(charges->items[i].cell, layers))
            return false;
    }
    return true;
}

quantity cell_usage(const struct cell *cell, enum layer layer)
{
    return cell->usage[index_of(layer)];
}

/*
 * Each borrowing limit on the way up is a bound, and so is the root's quota. What the nodes below
 * a bound still keep for themselves comes on top of it. usage is an index, or LAYER_COUNT for none.
 */
static quantity room(const struct cell *cell, size_t usage, const struct cell **bound)
{
    quantity least = QUANTITY_HUGE;
    quantity unspent = 0;
    for (;; cell = cell->parent) {
        quantity used = usage == LAYER_COUNT ? 0 : cell->usage[usage];
        quantity own = unspent + cell->subtree - used;
        if (cell->parent == NULL) {
            *bound = least < own ? *bound : cell;
            return MAX_OF(MIN_OF(least, own), 0);
        }
        if (cell->borrowing_limit != QUOTA_UNLIMITED && own + cell->borrowing_limit < least) {
            least = own + cell->borrowing_limit;
            *bound = cell;
        }
        unspent += MAX_OF(cell->kept - used, 0);
    }
}

quantity cell_available(const struct cell *cell, unsigned layers)
{
    quantity least = QUANTITY_HUGE;
    const struct cell *bound = cell;
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        quantity left = (layers >> layer) & 1U ? room(cell, layer, &bound) : least;
        least = MIN_OF(least, left);
    }
    return least;
}

const struct cell *cell_bound(const struct cell *cell)
{
    quantity least = cell_available(cell, LAYER_ALL);
    const struct cell *bound = cell;
    for (size_t layer = 0; layer < LAYER_COUNT && room(cell, layer, &bound) > least; layer++) {
    }
    return bound;
}

quantity cell_capacity(const struct cell *cell)
{
    const struct cell *bound = cell;
    return room(cell, LAYER_COUNT, &bound);
}

bool cell_borrows(const struct cell *cell, quantity extra)
{
    return cell_usage(cell, LAYER_PLANNED) + extra > cell->subtree;
}

quantity cell_overflow(const struct cell *cell, quantity extra)
{
    quantity unspent = MAX_OF(cell->kept - cell_usage(cell, LAYER_PLANNED), 0);
    return MAX_OF(extra - unspent, 0);
}

const struct cell *cell_lender(const struct cell *cell, quantity extra)
{
    for (; cell != NULL && cell_borrows(cell, extra); cell = cell->parent)
        extra = cell_overflow(cell, extra);
    return cell;
}

uint16_t cell_standing(struct cell *cell, quantity amount)
{
    const struct cell *lender = cell_lender(cell, amount), *bound = cell;
    for (size_t layer = 0; cell->rooms_at != cell->root->changes && layer < LAYER_COUNT; layer++)
        cell->rooms[layer] = room(cell, layer, &bound);
    cell->rooms_at = cell->root->changes;
    unsigned standing = lender == NULL ? 0 : lender->node->height + 1;
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        standing = standing << 1 | (amount <= cell->rooms[layer]);
    return (uint16_t)standing;
}

static struct share share_with(const struct cohort_node *node, enum layer layer,
                               const struct cell *charged, quantity extra)
{
    struct share share = {.weight = node->weight};
    quantity borrowed = 0;
    for (size_t i = 0; node->parent != NULL && i < node->cells.count; i++) {
        const struct cell *cell = node->cells.items[i];
        borrowed +=
            MAX_OF(cell_usage(cell, layer) + (cell == charged ? extra : 0) - cell->subtree, 0);
        if (borrowed == 0 || !cell->last_of_resource)
            continue;
        /* A scrape can meet a queue that has joined a cohort before the ledger has settled. */
        if (cell->parent != NULL && cell->parent->lendable > 0)
            share.ratio =
                fmax(share.ratio, 1000 * quantity_to_double(borrowed) / cell->parent->lendable);
        share.borrows = true;
        borrowed = 0;
    }
    return share;
}

struct share cohort_share(const struct cohort_node *node, enum layer layer)
{
    return share_with(node, layer, NULL, 0);
}

struct share cohort_share_with(const struct cell *cell, quantity extra)
{
    return share_with(cell->node, LAYER_PLANNED, cell, extra);
}

double share_weighted(struct share share)
{
    if (share.ratio == 0)
        return 0;
    return share.weight == 0 ? INFINITY : share.ratio / share.weight;
}

int share_compare(struct share a, struct share b)
{
    double first = share_weighted(a);
    double second = share_weighted(b);
    if (isinf(first) && isinf(second)) {
        first = a.ratio;
        second = b.ratio;
    }
    /* Equal fractions may round differently, and must still tie. */
    if (fabs(first - second) <= 1e-12 * fmin(first, second))
        return 0;
    return COMPARE(first, second);
}

static bool audit_cell(const struct cell *cell, struct error *error)
{
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        quantity sum = 0;
        LIST_FOR_EACH (struct cohort_node, child, &cell->node->children, sibling) {
            const struct cell *below = cohort_find_cell(child, cell->flavor, cell->resource);
            sum += below == NULL ? 0 : drawn(below, layer);
        }
        if (sum != cell->usage[layer])
            return error_set(error, "cohort %s is charged %s of %s in %s, but its children draw %s",
                             cell->node->name, quantity_format(cell->usage[layer], NULL).text,
                             cell->resource, cell->flavor, quantity_format(sum, NULL).text);
    }
    return true;
}

bool ledger_audit(const struct ledger *ledger, struct error *error)
{
    MAP_FOR_EACH (const struct cohort_node, node, &ledger->cohorts) {
        VECTOR_FOR_EACH (const struct cell, cell, &node->cells) {
            if (!audit_cell(cell, error))
                return false;
        }
    }
    return true;
}
