/* Classes of equal demands, each a heap, in a heap by their heads. */
#include "sluice/queue.h"

/* A new reason costs a write for each member, so a large class is told less often. */
#define ITEMS_TOLD_PER_SECOND 200

bool queue_item_before(const struct queue_item *a, const struct queue_item *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->since != b->since)
        return a->since < b->since;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence;
    return strcmp(a->key, b->key) < 0;
}

static bool item_before(const struct heap_node *a, const struct heap_node *b)
{
    return queue_item_before(CONTAINER_OF(a, const struct queue_item, node),
                             CONTAINER_OF(b, const struct queue_item, node));
}

static struct queue_class *class_at(const struct heap_node *node)
{
    return node == NULL ? NULL : CONTAINER_OF(node, struct queue_class, node);
}

bool queue_class_before(const struct queue_class *a, const struct queue_class *b)
{
    if (a->head_priority != b->head_priority)
        return a->head_priority > b->head_priority;
    if (a->head_since != b->head_since)
        return a->head_since < b->head_since;
    return queue_item_before(a->head, b->head);
}

static bool class_before(const struct heap_node *a, const struct heap_node *b)
{
    return queue_class_before(CONTAINER_OF(a, const struct queue_class, node),
                              CONTAINER_OF(b, const struct queue_class, node));
}

static void announce(struct task *task)
{
    struct queue_class *class = CONTAINER_OF(task, struct queue_class, announcement);
    struct agenda *agenda = class->queue->commons->agenda;
    class->announced_at = agenda->now;
    VECTOR_FOR_EACH (struct heap_node, node, &class->items.nodes)
        agenda_wake(agenda, CONTAINER_OF(node, struct queue_item, node)->task);
}

static struct queue_class *new_class(struct queue *queue, const struct demand *demand,
                                     const char *key)
{
    struct queue_class *class = ALLOC(struct queue_class);
    class->queue = queue;
    class->demand = demand_share(&queue->commons->demands, demand, key);
    class->announcement = (struct task){.run = announce, .stage = STAGE_STATUS};
    map_put(&queue->classes, class->demand->key, class);
    return class;
}

static void free_class(struct queue_class *class)
{
    map_remove(&class->queue->classes, class->demand->key);
    queue_set_verdict(class, NULL);
    agenda_cancel(class->queue->commons->agenda, &class->announcement);
    demand_unshare(class->demand);
    heap_release(&class->items);
    pool_unshare(class->message);
    free(class);
}

/* Also for a class that stays on its side, after its head has changed. */
static void move_to(struct queue_class *class, bool side)
{
    struct heap *sides = class->queue->sides;
    if (class->side != side)
        heap_remove(&sides[class->side], &class->node, class_before);
    class->side = side;
    heap_place(&sides[side], &class->node, class_before);
}

static void take_new_head(struct queue_class *class, bool side)
{
    class->head = CONTAINER_OF(heap_top(&class->items), struct queue_item, node);
    class->head_priority = class->head->priority;
    class->head_since = class->head->since;
    move_to(class, side);
}

bool queue_push(struct queue *queue, struct queue_item *item, const struct demand *demand,
                const char *key)
{
    item->class = map_get(&queue->classes, key);
    if (item->class == NULL)
        item->class = new_class(queue, demand, key);
    heap_place(&item->class->items, &item->node, item_before);
    /* An older head may preempt what the old one could not. */
    bool leads = heap_top(&item->class->items) == &item->node;
    if (leads)
        take_new_head(item->class, !queue->parked_side);
    return leads;
}

bool queue_remove(struct queue_item *item)
{
    struct queue_class *class = item->class;
    struct queue *queue = class->queue;
    bool led = class->head == item;
    if (queue->blocker == item)
        queue->blocker = NULL;
    if (class->items.nodes.count == 1)
        heap_remove(&queue->sides[class->side], &class->node, class_before);
    heap_remove(&class->items, &item->node, item_before);
    item->class = NULL;
    if (class->items.nodes.count == 0)
        free_class(class);
    else if (led)
        take_new_head(class, class->side);
    return led;
}

struct queue_class *queue_first(const struct queue *queue)
{
    return class_at(heap_top(&queue->sides[!queue->parked_side]));
}

static bool set_reason(struct queue_class *class, const char *reason, const char *message)
{
    if (reason == NULL ||
        (text_equal(class->reason, reason) && text_equal(class->message, message)))
        return false;
    const char *former = class->message;
    class->reason = reason;
    class->message = pool_share_text(&class->queue->commons->messages, message);
    pool_unshare(former);
    return true;
}

void queue_explain(struct queue_class *class, const char *reason, const char *message)
{
    if (!set_reason(class, reason, message))
        return;
    struct agenda *agenda = class->queue->commons->agenda;
    int64_t pause = (int64_t)(class->items.nodes.count / ITEMS_TOLD_PER_SECOND) * SECOND;
    agenda_wake_at(agenda, &class->announcement,
                   agenda_pause_end(agenda, class->announced_at, pause));
}

void queue_park(struct queue_class *class, const char *reason, const char *message)
{
    move_to(class, class->queue->parked_side);
    queue_unblock(class->queue);
    queue_explain(class, reason, message);
}

void queue_block(struct queue_class *class, const char *reason, const char *message)
{
    struct queue *queue = class->queue;
    if (!set_reason(class, reason, message) && queue->blocker == class->head)
        return;
    queue_unblock(queue);
    queue->blocker = class->head;
    agenda_wake(queue->commons->agenda, class->head->task);
}

void queue_unblock(struct queue *queue)
{
    if (queue->blocker != NULL)
        agenda_wake(queue->commons->agenda, queue->blocker->task);
    queue->blocker = NULL;
}

/* Moves the fewer classes to the more, and returns the side that has them all. */
static bool unite(struct queue *queue)
{
    bool larger = queue->sides[1].nodes.count > queue->sides[0].nodes.count;
    const struct vector *fewer = &queue->sides[!larger].nodes;
    while (fewer->count > 0)
        move_to(class_at(fewer->items[fewer->count - 1]), larger);
    return larger;
}

bool queue_park_all(struct queue *queue)
{
    if (queue->sides[!queue->parked_side].nodes.count == 0)
        return false;
    queue->parked_side = unite(queue);
    queue_unblock(queue);
    return true;
}

void queue_unpark(struct queue *queue)
{
    queue->parked_side = !unite(queue);
}

struct queue_class *queue_parked_at(const struct queue *queue, size_t index)
{
    return class_at(vector_at(&queue->sides[queue->parked_side].nodes, index));
}

void queue_set_verdict(struct queue_class *class, struct verdict *verdict)
{
    class->queue->verdict_count -= class->verdict != NULL;
    class->queue->verdict_count += verdict != NULL;
    free(class->verdict);
    class->verdict = verdict;
}

static int compare_items(const void *a, const void *b)
{
    return a == b ? 0 : queue_item_before(a, b) ? -1 : 1;
}

void queue_class_list(const struct queue_class *class, struct vector *items)
{
    VECTOR_FOR_EACH (struct heap_node, node, &class->items.nodes)
        vector_push(items, CONTAINER_OF(node, struct queue_item, node));
    vector_sort(items, compare_items);
}

size_t queue_active_count(const struct queue *queue)
{
    size_t count = 0;
    VECTOR_FOR_EACH (struct heap_node, node, &queue->sides[!queue->parked_side].nodes)
        count += class_at(node)->items.nodes.count;
    return count;
}

void queue_release(struct queue *queue)
{
    assert(queue->classes.count == 0);
    map_release(&queue->classes);
    heap_release(&queue->sides[0]);
    heap_release(&queue->sides[1]);
    free(queue->premises);
}
