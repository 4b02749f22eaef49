/* A pool holds equal bytes once, for as long as they are referred to. */
#include "support/unit.h"

#define TEXTS 200
#define STEPS 5000

START_TEST(a_pool_agrees_with_counts_in_an_array)
{
    uint64_t seed = (uint64_t)_i;
    struct byte_pool pool = {0};
    const char *copies[TEXTS];
    size_t references[TEXTS] = {0}, held = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t at = unit_random(&seed, TEXTS);
        struct int_text text = text_of_int((int64_t)at);
        if (references[at] > 0 && unit_random(&seed, 3) > 0) {
            ck_assert_str_eq(copies[at], text.text);
            pool_unshare(copies[at]);
            held -= --references[at] == 0;
        } else {
            const char *copy = pool_share_text(&pool, text.text);
            ck_assert(references[at] == 0 || copy == copies[at]);
            copies[at] = copy;
            held += references[at]++ == 0;
        }
        ck_assert_uint_eq(pool.count, held);
    }
    for (size_t at = 0; at < TEXTS; at++) {
        while (references[at]-- > 0)
            pool_unshare(copies[at]);
    }
    ck_assert_ptr_null(pool.buckets);
}
END_TEST

START_TEST(all_bytes_count)
{
    struct byte_pool pool = {0};
    const void *copies[] = {pool_share(&pool, "a\0b", 3), pool_share(&pool, "a\0c", 3),
                            pool_share(&pool, "a\0b", 2), pool_share(&pool, "", 0)};
    ck_assert_uint_eq(pool.count, ARRAY_LENGTH(copies));
    for (size_t i = 0; i < ARRAY_LENGTH(copies); i++)
        pool_unshare(copies[i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pool");
    TCase *tcase = unit_case(suite, "pool");
    tcase_add_loop_test(tcase, a_pool_agrees_with_counts_in_an_array, 0, 3);
    tcase_add_test(tcase, all_bytes_count);
    return suite;
}
