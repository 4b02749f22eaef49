/* The ledger: quota, usage, borrowing, lending and shares over the trees of cohorts and queues. */
#ifndef SLUICE_COHORT_H
#define SLUICE_COHORT_H
#include "sluice/api.h"

#define COHORT_DEPTH_MAX 64

/* Usage is kept three times over, because quota that is being given up is not yet free. */
enum layer {
    LAYER_NOW = 1,     /* everything that holds quota */
    LAYER_SOON = 2,    /* without work that is stopping, unless it is overdue */
    LAYER_PLANNED = 4, /* without any work that is stopping, and with the preemptors' claims */
    LAYER_ALL = 7,
};
#define LAYER_COUNT 3

/* One resource in one flavor, at one node. A queue's cells last as long as the queue. */
struct cell {
    quantity nominal, borrowing_limit, lending_limit;
    quantity subtree;            /* nominal, plus what the children lend */
    quantity kept;               /* the part of subtree that is not lent to the parent */
    quantity usage[LAYER_COUNT]; /* of a cohort: what its children use beyond what they keep */
    double lendable;             /* of a cohort: the most that it could have of the resource */
    struct cohort_node *node;
    struct cell *parent;
    struct cell *root; /* the same for all cells of a tree that stand for the same thing */
    char *flavor, *resource;
    uint32_t changes;      /* of a root: counts what is booked anywhere below it */
    bool declared;         /* by the node's own spec */
    bool last_of_resource; /* among its node's cells */
    /* What it had available in each layer, when its root's changes were rooms_at. */
    uint32_t rooms_at;
    quantity rooms[LAYER_COUNT];
};

/* A ClusterQueue or a cohort. */
struct cohort_node {
    char *name;
    struct cluster_queue *queue; /* NULL for a cohort */
    struct cohort_node *parent;  /* NULL at a root, and where the parents form a cycle */
    struct list children;
    struct vector cells; /* by resource, then flavor */
    double weight;
    unsigned height; /* the steps down to its furthest queue */
    bool frozen;     /* lends nothing */
    bool in_cycle;   /* or too deep */

    uint64_t era; /* of a root: changes when its tree gains quota other than by preemption */
    /* Of a root: work waits for quota kept for a head, which depends on who else is in each round.
     */
    bool contested;
    /* Of a root: every queue that has Workloads waiting, and perhaps others. */
    struct list busy;
    struct list departures; /* of a root */
    uint64_t recounts;      /* how often its tree's quota has been added up anew */
    void *mark;             /* for the length of one computation of the scheduler; otherwise NULL */

    struct cohort_node *named_parent;
    size_t named_by; /* nodes that name it as their parent */
    bool configured;
    struct link sibling, stale, woken, busy_link;
};

/* Work that is giving up its quota. It is listed at its queue's root, in whichever tree that is. */
struct departure {
    struct link link;
    struct cohort_node *from;
    struct task *task; /* woken when the tree changes */
};

/* A zeroed ledger is empty. */
struct ledger {
    struct map cohorts;
    struct list stale;
    struct list woken; /* roots of trees in which something may now fit */
    bool shape_changed;
    uint64_t revision; /* counts changes of quota */
    uint64_t eras;
    size_t heads_tried, plans_tried; /* against it, for benchmarks and their guards */
};

struct charge {
    quantity amount;
    struct cell *cell;
};

struct charges {
    struct charge *items;
    size_t count;
};

/* Structure. Changes take effect at ledger_settle, before which no usage may be asked for. */

struct cohort_node *ledger_add_queue(const char *name, struct cluster_queue *queue);
/* It must hold no usage. */
void ledger_remove_queue(struct ledger *ledger, struct cohort_node *node);
/* spec is NULL where the object is gone. Both copy what they keep. */
void ledger_set_queue(struct ledger *ledger, struct cohort_node *node,
                      const struct quota_spec *spec, bool frozen, bool may_borrow);
void ledger_set_cohort(struct ledger *ledger, const char *name, const struct quota_spec *spec);
void ledger_settle(struct ledger *ledger);
void ledger_release(struct ledger *ledger);
/* Puts a queue among the busy of its tree. */
void cohort_mark_busy(struct cohort_node *node);
/* Does that too, and puts the node's tree among the woken. */
void ledger_wake(struct ledger *ledger, struct cohort_node *node);

/* list_remove takes it off again. */
void cohort_list_departure(struct departure *departure);

void ledger_begin_era(struct ledger *ledger, struct cohort_node *node);

/* For trying a change out: follows an edit of declared cells, and wakes nothing. */
void cohort_recount(struct cohort_node *root);

struct cohort_node *cohort_root(struct cohort_node *node);
/* Walks a tree, parents first: start with the top as node. Returns NULL at the end. */
struct cohort_node *cohort_next(const struct cohort_node *top, const struct cohort_node *node);
/* NULL if the node has none. */
struct cell *cohort_find_cell(const struct cohort_node *node, const char *flavor,
                              const char *resource);
/* The same, for the flavor and resource of a cell in the same tree. */
struct cell *cohort_find_like(const struct cohort_node *node, const struct cell *model);
/* A queue's cell, made without quota if it has none. */
struct cell *ledger_cell(struct ledger *ledger, struct cohort_node *node, const char *flavor,
                         const char *resource);

/* Usage. layers is a set of enum layer. */

/* A negative amount takes a charge back. */
void cell_charge(struct cell *cell, quantity amount, unsigned layers);
/* For a trial, which is undone. */
void charges_apply(const struct charges *charges, int sign, unsigned layers);
/* The same, to last. */
void charges_book(const struct charges *charges, int sign, unsigned layers);
/* Adds to the charge on cell, or makes one. */
void charges_add(struct arena *arena, struct charges *charges, struct cell *cell, quantity amount);
quantity charges_on(const struct charges *charges, const struct cell *cell);
bool charges_equal(const struct charges *a, const struct charges *b);
bool charges_fit(const struct charges *charges, unsigned layers);
quantity cell_usage(const struct cell *cell, enum layer layer);
/* What more the node could use, in whichever of the layers has least. Never negative. */
quantity cell_available(const struct cell *cell, unsigned layers);
/* The cell, from this one up, whose borrowing limit sets that; or else the root's. */
const struct cell *cell_bound(const struct cell *cell);
/* What it could use if nothing ran anywhere. */
quantity cell_capacity(const struct cell *cell);
/* Whether the node would use more than its subtree's quota, as planned and with extra. */
bool cell_borrows(const struct cell *cell, quantity extra);
/* How much of a charge would pass on to the parent. */
quantity cell_overflow(const struct cell *cell, quantity extra);
/* The lowest cell, from this one up, whose subtree has quota for extra; NULL if none has. */
const struct cell *cell_lender(const struct cell *cell, quantity extra);

/*
 * In which layers the amount fits, and who would lend it. If two amounts stand alike in a cell, so
 * do all between them. The ledger must hold no trial charges.
 */
uint16_t cell_standing(struct cell *cell, quantity amount);

/* A node's dominant resource share: what it borrows, in thousandths of what it could borrow. */
struct share {
    double ratio, weight;
    bool borrows;
};

struct share cohort_share(const struct cohort_node *node, enum layer layer);
/* The planned share of the cell's node, if it used extra more. */
struct share cohort_share_with(const struct cell *cell, quantity extra);
/* Infinite for a node of weight 0 that borrows. */
double share_weighted(struct share share);
int share_compare(struct share a, struct share b);

/* Checks every cohort's usage against the sum over its children. */
bool ledger_audit(const struct ledger *ledger, struct error *error);
#endif
