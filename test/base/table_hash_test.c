/* Names that were picked to collide do so no longer once the process has its secret. */
#include "sluice/base/table_hash.h"
#include "support/unit.h"

enum { NAMES = 64, BUCKETS = 1024 };

static uint32_t bucket_of(const char *name)
{
    return table_hash(name, strlen(name)) % BUCKETS;
}

static void set_secret(uint64_t seed)
{
    uint8_t secret[TABLE_SECRET_BYTES];
    for (size_t i = 0; i < sizeof(secret); i++)
        secret[i] = unit_random(&seed, 256);
    table_hash_set_secret(secret);
}

/* XXH3 has a path for each range of lengths. */
static const int widths[] = {6, 12, 60, 200, 300};

START_TEST(a_secret_scatters_names_that_collided)
{
    char *names[NAMES];
    set_secret(1);
    for (size_t found = 0, number = 0; found < NAMES; number++) {
        names[found] = text_format("%0*zu", widths[_i], number);
        if (bucket_of(names[found]) == 0)
            found++;
        else
            free(names[found]);
    }
    set_secret(2);
    size_t crowds[BUCKETS] = {0};
    for (size_t i = 0; i < NAMES; i++) {
        ck_assert_uint_le(++crowds[bucket_of(names[i])], 4);
        free(names[i]);
    }
}
END_TEST

static const char *order_in_a_map(struct arena *arena)
{
    struct map map = {0};
    for (size_t i = 0; i < NAMES; i++) {
        char *name = arena_format(arena, "team/job-%zu", i);
        map_put(&map, name, name);
    }
    const char *order = "";
    MAP_FOR_EACH (const char, name, &map) {
        ck_assert_ptr_eq(map_get(&map, name), name);
        order = arena_join(arena, order, " ", name);
    }
    map_release(&map);
    return order;
}

START_TEST(maps_place_their_keys_by_the_secret)
{
    struct arena arena = {0};
    set_secret(1);
    const char *first = order_in_a_map(&arena);
    set_secret(2);
    ck_assert_str_ne(order_in_a_map(&arena), first);
    set_secret(1);
    ck_assert_str_eq(order_in_a_map(&arena), first);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("table_hash");
    TCase *tcase = unit_case(suite, "secret");
    UNIT_ADD_TABLE(tcase, a_secret_scatters_names_that_collided, widths);
    tcase_add_test(tcase, maps_place_their_keys_by_the_secret);
    return suite;
}
