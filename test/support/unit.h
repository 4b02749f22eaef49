/* What every Check program shares: its entry point, table registration and seeded randomness. */
#ifndef SLUICE_TEST_UNIT_H
#define SLUICE_TEST_UNIT_H
#include <check.h>

#include "sluice/base.h"

/* Each test program defines this; unit_main.c runs it. */
Suite *test_suite(void);

/* Adds a test case to suite. It has a timeout that only a hang should reach. */
TCase *unit_case(Suite *suite, const char *name);
/* Runs test once for each row of the array cases, with the row's index in _i. */
#define UNIT_ADD_TABLE(tcase, test, cases)                                                         \
    tcase_add_loop_test(tcase, test, 0, (int)ARRAY_LENGTH(cases))

/* A number below bound. The sequence depends only on the first value of *seed. */
static inline size_t unit_random(uint64_t *seed, size_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(*seed >> 33) % bound;
}
#endif
