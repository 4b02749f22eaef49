/*
 * The pending Workloads of one ClusterQueue, in the order the scheduler tries them. Those that ask
 * for the same form a class, which is tried, refused and woken as one.
 */
#ifndef SLUICE_QUEUE_H
#define SLUICE_QUEUE_H
#include "sluice/agenda.h"
#include "sluice/api.h"

struct demand_set {
    const char *name;
    struct pod_shape *shape;
    struct resource_list request; /* of one pod */
    int32_t count, min_count;
};

/* All that the scheduler looks at in a Workload, but for its age. */
struct demand {
    struct demand_set *sets;
    size_t set_count;
    int32_t priority;
    const char *key; /* set only in a shared one */
};

/* Equal demands, and only those, give equal keys. */
void demand_key(struct buffer *out, const struct demand *demand);
/* Gives a reference to the pool's copy of the demand. An empty pool holds no memory. */
const struct demand *demand_share(struct map *pool, const struct demand *demand, const char *key);
void demand_unshare(const struct demand *demand);

/* A place in line. Leave the queue before changing it. */
struct queue_item {
    int32_t priority;
    struct heap_node node; /* in its class */
    int64_t since;
    uint64_t sequence;
    const char *key;
    int64_t waits_since; /* no part of the order */
    struct task *task;   /* woken when the reason for its wait changes */

    struct queue_class *class;
};

struct queue_class {
    struct heap_node node;
    /* A copy of what mostly decides its order, so that classes compare without their items. */
    int32_t head_priority;
    int64_t head_since;
    struct queue_item *head;
    struct queue *queue;
    const struct demand *demand;
    bool side; /* which of the queue's heaps it is in */

    struct verdict *verdict; /* the scheduler's memory of why its head was last refused, or NULL */
    /* The same, as a condition has it. NULL until it has been tried. */
    const char *reason, *message;

    struct heap items;
    struct task announcement;
    int64_t announced_at;
};

/*
 * What queues share. Most of them hold the same few demands and messages, so one copy of each stays
 * in the processor's cache. Set agenda, and zero the rest.
 */
struct queue_commons {
    struct agenda *agenda;
    struct map demands;
    struct byte_pool messages;
};

/* Set commons, and zero the rest. */
struct queue {
    struct queue_commons *commons;
    struct map classes;
    /* One holds the active classes and one the parked, so they can change places at no cost. */
    struct heap sides[2];
    bool parked_side;
    struct queue_item *blocker; /* the refused head of a StrictFIFO queue */
    struct premises *premises;  /* the scheduler's summary of the verdicts; freed with the queue */
    size_t verdict_count;
};

bool queue_item_before(const struct queue_item *a, const struct queue_item *b);
/* The same for their heads. */
bool queue_class_before(const struct queue_class *a, const struct queue_class *b);
/* Copies what it keeps of demand, whose key is given. Returns whether the item leads its class. */
bool queue_push(struct queue *queue, struct queue_item *item, const struct demand *demand,
                const char *key);
/* Returns whether the item led its class. */
bool queue_remove(struct queue_item *item);
/* The first class that is not parked, or NULL. */
struct queue_class *queue_first(const struct queue *queue);

/* Records why the class waits, and has its members told if that is news. */
void queue_explain(struct queue_class *class, const char *reason, const char *message);
/*
 * Both record why the head does not fit; with a NULL reason, the class keeps the one it has.
 * Parking lets the next class be tried.
 */
void queue_park(struct queue_class *class, const char *reason, const char *message);
void queue_block(struct queue_class *class, const char *reason, const char *message);
void queue_unblock(struct queue *queue);
/* Returns whether any class was active. */
bool queue_park_all(struct queue *queue);
void queue_unpark(struct queue *queue);
/* The parked classes, in no useful order. NULL past the last. */
struct queue_class *queue_parked_at(const struct queue *queue, size_t index);
/* Takes verdict, which may be NULL, and frees the one before. */
void queue_set_verdict(struct queue_class *class, struct verdict *verdict);
/* Adds to items, and sorts it in the order of the line. */
void queue_class_list(const struct queue_class *class, struct vector *items);
size_t queue_active_count(const struct queue *queue);
/* It must be empty. */
void queue_release(struct queue *queue);
#endif
