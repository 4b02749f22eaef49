/* Each container agrees with a plain array under seeded random changes. */
#include <stdio.h>

#include "support/unit.h"

#define ITEMS 120
#define STEPS 3000
#define SEEDS 5

struct item {
    const char *name; /* first, for a map of records */
    struct link link;
    struct heap_node node;
    char key[16];
    size_t rank, stamp;
    bool present;
};

START_TEST(map_agrees_with_an_array)
{
    uint64_t seed = (uint64_t)_i;
    struct item items[ITEMS] = {0};
    struct map map = {0};
    for (int i = 0; i < ITEMS; i++) {
        snprintf(items[i].key, sizeof(items[i].key), "%d/%d", _i, i);
        items[i].name = _i % 2 == 0 ? NULL : items[i].key;
    }
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[unit_random(&seed, ITEMS)];
        bool put = unit_random(&seed, 5) < 3;
        if (put && item->name != NULL)
            map_put_record(&map, item);
        else if (put)
            map_put(&map, item->key, item);
        else
            ck_assert(map_remove(&map, item->key) == (item->present ? item : NULL));
        item->present = put;
        size_t present = 0, wrong = 0, visited = 0;
        for (item = items; item < items + ITEMS; item++) {
            present += item->present;
            wrong += map_get(&map, item->key) != (item->present ? item : NULL);
        }
        MAP_FOR_EACH (struct item, each, &map)
            visited += each->present ? 1 : ITEMS;
        ck_assert_msg(wrong == 0 && visited == present && map.count == present, "step %d", step);
    }
    ck_assert_ptr_null(map_get(&map, NULL));
    map_release(&map);
}
END_TEST

START_TEST(map_put_lets_go_of_the_old_key)
{
    struct map map = {0};
    char *old = text_copy("key"), new[] = "key";
    map_put(&map, old, old);
    map_put(&map, new, new);
    free(old);
    ck_assert_ptr_eq(map_get(&map, "key"), new);
    ck_assert_uint_eq(map.count, 1);
    map_release(&map);
}
END_TEST

static bool ranks_before(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct item, node)->rank < CONTAINER_OF(b, struct item, node)->rank;
}

START_TEST(heap_top_is_the_least)
{
    uint64_t seed = (uint64_t)_i;
    struct item items[ITEMS] = {0};
    struct heap heap = {0};
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[unit_random(&seed, ITEMS)];
        if (heap_top(&heap) != NULL && unit_random(&seed, 5) == 0)
            item = CONTAINER_OF(heap_top(&heap), struct item, node);
        item->present = unit_random(&seed, 3) > 0;
        if (item->present) {
            item->rank = unit_random(&seed, 500);
            heap_place(&heap, &item->node, ranks_before);
        } else {
            heap_remove(&heap, &item->node, ranks_before);
        }
        size_t least = SIZE_MAX, wrong = 0;
        for (item = items; item < items + ITEMS; item++) {
            least = item->present ? MIN_OF(least, item->rank) : least;
            wrong += item->present != (item->node.position != 0);
        }
        const struct heap_node *top = heap_top(&heap);
        size_t found = top == NULL ? SIZE_MAX : CONTAINER_OF(top, struct item, node)->rank;
        ck_assert_msg(wrong == 0 && found == least, "step %d", step);
    }
    heap_release(&heap);
}
END_TEST

static bool list_is_in_order_of_arrival(const struct list *list)
{
    size_t count = 0, stamp = 0;
    const struct link *previous = NULL;
    LIST_FOR_EACH (struct item, item, list, link) {
        if (item->stamp <= stamp || item->link.previous != previous || item->link.list != list)
            return false;
        stamp = item->stamp;
        previous = &item->link;
        count++;
    }
    return count == list->count && list->last == previous;
}

START_TEST(lists_keep_the_order_of_arrival)
{
    uint64_t seed = (uint64_t)_i;
    struct item items[10] = {0};
    struct list lists[2] = {0};
    for (size_t step = 1; step < STEPS; step++) {
        struct item *item = &items[unit_random(&seed, ARRAY_LENGTH(items))];
        struct list *list = &lists[unit_random(&seed, 2)];
        size_t action = unit_random(&seed, 4);
        if (action == 0) {
            list_remove(&item->link);
            ck_assert_ptr_null(item->link.list);
        } else if (action == 1) {
            const struct link *first = list->first;
            ck_assert(list_pop(list) == first && (first == NULL || first->list == NULL));
        } else {
            item->stamp = item->link.list == list ? item->stamp : step;
            list_append(list, &item->link);
            ck_assert_ptr_eq(item->link.list, list);
        }
        ck_assert(list_is_in_order_of_arrival(&lists[0]) && list_is_in_order_of_arrival(&lists[1]));
    }
}
END_TEST

static int compare_ranks(const void *a, const void *b)
{
    return COMPARE(((const struct item *)a)->rank, ((const struct item *)b)->rank);
}

START_TEST(vector_sort_is_stable_and_removal_keeps_order)
{
    uint64_t seed = (uint64_t)_i;
    struct item items[ITEMS] = {0};
    for (size_t count = 0; count < ITEMS; count++) {
        struct vector vector = {0};
        for (size_t i = 0; i <= count; i++) {
            items[i].rank = unit_random(&seed, 10);
            vector_push(&vector, &items[i]);
        }
        vector_sort(&vector, compare_ranks);
        struct item *removed = &items[unit_random(&seed, count + 1)];
        ck_assert(vector_contains(&vector, removed) && vector_remove(&vector, removed));
        ck_assert(!vector_contains(&vector, removed) && !vector_remove(&vector, removed));
        size_t in_order = 0;
        const struct item *last = NULL;
        VECTOR_FOR_EACH (const struct item, item, &vector) {
            in_order += last == NULL || last->rank < item->rank ||
                        (last->rank == item->rank && last < item);
            last = item;
        }
        ck_assert_uint_eq(in_order, count);
        vector_release(&vector);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("containers");
    TCase *tcase = unit_case(suite, "containers");
    tcase_add_loop_test(tcase, map_agrees_with_an_array, 0, SEEDS);
    tcase_add_test(tcase, map_put_lets_go_of_the_old_key);
    tcase_add_loop_test(tcase, heap_top_is_the_least, 0, SEEDS);
    tcase_add_loop_test(tcase, lists_keep_the_order_of_arrival, 0, SEEDS);
    tcase_add_loop_test(tcase, vector_sort_is_stable_and_removal_keeps_order, 0, SEEDS);
    return suite;
}
