/* The token bucket, on a made-up clock. */
#include "sluice/kube/limiter.h"
#include "support/unit.h"

#define MOST 100000

static int take_all(struct limiter *limiter, int64_t now)
{
    int count = 0;
    for (; count < MOST && limiter_wait(limiter, now) == 0; count++)
        limiter_take(limiter, now);
    return count;
}

static const struct rate_case {
    double per_second;
    int64_t burst;
    int at_first, a_second_later, an_hour_later;
} rate_cases[] = {
    {300, 500, 500, 300, 500},   {10, 2, 2, 2, 2},
    {0.5, 3, 3, 0, 3},           {5, 0, 1, 1, 1},
    {-1, 0, MOST, MOST, MOST},   {1e-30, 1, 1, 0, 0},
    {1e30, 1, MOST, MOST, MOST}, {1, INT64_MAX, MOST, MOST, MOST},
};

START_TEST(the_bucket_refills_at_its_rate_up_to_its_burst)
{
    const struct rate_case *c = &rate_cases[_i];
    struct limiter limiter = limiter_make(c->per_second, c->burst);
    ck_assert_int_eq(take_all(&limiter, SECOND), c->at_first);
    ck_assert_int_eq(take_all(&limiter, 2 * SECOND), c->a_second_later);
    ck_assert_int_eq(take_all(&limiter, 3600 * SECOND), c->an_hour_later);
}
END_TEST

START_TEST(the_wait_is_until_the_next_token)
{
    struct limiter limiter = limiter_make(4, 1);
    limiter_take(&limiter, SECOND);
    ck_assert_int_eq(limiter_wait(&limiter, 1100 * MILLISECOND), 150 * MILLISECOND);
}
END_TEST

START_TEST(the_longest_pause_holds_even_with_no_limit)
{
    struct limiter limiter = limiter_make(-1, 0);
    limiter_pause(&limiter, 5 * SECOND);
    limiter_pause(&limiter, 2 * SECOND);
    ck_assert_int_eq(limiter_wait(&limiter, SECOND), 4 * SECOND);
    ck_assert_int_eq(limiter_wait(&limiter, 5 * SECOND), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limiter");
    TCase *tcase = unit_case(suite, "tokens");
    UNIT_ADD_TABLE(tcase, the_bucket_refills_at_its_rate_up_to_its_burst, rate_cases);
    tcase_add_test(tcase, the_wait_is_until_the_next_token);
    tcase_add_test(tcase, the_longest_pause_holds_even_with_no_limit);
    return suite;
}
