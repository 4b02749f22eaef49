/* Binary heaps whose nodes know their position, counted from 1. */
#include "sluice/base.h"

static struct heap_node *node_at(const struct heap *heap, size_t position)
{
    return heap->nodes.items[position - 1];
}

static void put(struct heap *heap, struct heap_node *node, size_t position)
{
    heap->nodes.items[position - 1] = node;
    node->position = (uint32_t)position;
}

static void settle(struct heap *heap, struct heap_node *node, size_t position, heap_before *before)
{
    for (; position > 1 && before(node, node_at(heap, position / 2)); position /= 2)
        put(heap, node_at(heap, position / 2), position);
    for (size_t child = 2 * position; child <= heap->nodes.count; child = 2 * position) {
        if (child < heap->nodes.count && before(node_at(heap, child + 1), node_at(heap, child)))
            child++;
        if (!before(node_at(heap, child), node))
            break;
        put(heap, node_at(heap, child), position);
        position = child;
    }
    put(heap, node, position);
}

void heap_place(struct heap *heap, struct heap_node *node, heap_before *before)
{
    if (node->position == 0) {
        vector_push(&heap->nodes, node);
        node->position = (uint32_t)heap->nodes.count;
    }
    assert(vector_at(&heap->nodes, node->position - 1) == node);
    settle(heap, node, node->position, before);
}

void heap_remove(struct heap *heap, struct heap_node *node, heap_before *before)
{
    if (node->position == 0)
        return;
    assert(vector_at(&heap->nodes, node->position - 1) == node);
    struct heap_node *last = node_at(heap, heap->nodes.count--);
    if (last != node)
        settle(heap, last, node->position, before);
    node->position = 0;
}

struct heap_node *heap_top(const struct heap *heap)
{
    return vector_at(&heap->nodes, 0);
}

void heap_release(struct heap *heap)
{
    vector_release(&heap->nodes);
}
