/* Telling demands apart, and keeping one copy of those that are equal. */
#include "sluice/queue.h"

struct shared_demand {
    struct demand demand;
    struct map *pool;
    size_t references;
    struct arena arena;
};

/* Nobody reads a key, so digits come in the order that is cheapest. */
static void add_number(struct buffer *out, uint64_t number)
{
    char digits[17];
    size_t count = 0;
    for (; number != 0; number >>= 4)
        digits[count++] = (char)('a' + (number & 15));
    digits[count++] = ' ';
    buffer_append(out, digits, count);
}

static void add_name(struct buffer *out, const char *name)
{
    add_number(out, strlen(name));
    buffer_add(out, name);
}

void demand_key(struct buffer *out, const struct demand *demand)
{
    add_number(out, (uint32_t)demand->priority);
    for (size_t i = 0; i < demand->set_count; i++) {
        const struct demand_set *set = &demand->sets[i];
        add_name(out, set->name);
        add_number(out, set->shape->id);
        add_number(out, (uint32_t)set->count);
        add_number(out, (uint32_t)set->min_count);
        add_number(out, set->request.count);
        for (size_t r = 0; r < set->request.count; r++) {
            const struct resource_amount *amount = &set->request.items[r];
            add_name(out, amount->name);
            add_number(out, (uint64_t)(amount->amount >> 64));
            add_number(out, (uint64_t)amount->amount);
        }
    }
}

static struct demand copy_of(struct arena *arena, const struct demand *demand, const char *key)
{
    struct demand copy = *demand;
    copy.sets = ARENA_NEW(arena, struct demand_set, demand->set_count);
    for (size_t i = 0; i < demand->set_count; i++) {
        const struct demand_set *from = &demand->sets[i];
        struct demand_set *set = &copy.sets[i];
        *set = (struct demand_set){arena_text(arena, from->name),
                                   pod_shape_retain(from->shape),
                                   {0},
                                   from->count,
                                   from->min_count};
        for (size_t r = 0; r < from->request.count; r++)
            *resource_list_slot(arena, &set->request,
                                arena_text(arena, from->request.items[r].name)) =
                from->request.items[r].amount;
    }
    copy.key = arena_text(arena, key);
    return copy;
}

const struct demand *demand_share(struct map *pool, const struct demand *demand, const char *key)
{
    struct shared_demand *shared = map_get(pool, key);
    if (shared == NULL) {
        shared = ALLOC(struct shared_demand);
        shared->demand = copy_of(&shared->arena, demand, key);
        shared->pool = pool;
        map_put(pool, shared->demand.key, shared);
    }
    shared->references++;
    return &shared->demand;
}

void demand_unshare(const struct demand *demand)
{
    struct shared_demand *shared = CONTAINER_OF(demand, struct shared_demand, demand);
    if (--shared->references > 0)
        return;
    map_remove(shared->pool, demand->key);
    if (shared->pool->count == 0)
        map_release(shared->pool);
    for (size_t i = 0; i < demand->set_count; i++)
        pod_shape_release(demand->sets[i].shape);
    arena_release(&shared->arena);
    free(shared);
}
