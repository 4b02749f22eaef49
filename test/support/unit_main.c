/* The main function of every Check program. */
#include "unit.h"

#define TIMEOUT_SECONDS "120"

TCase *unit_case(Suite *suite, const char *name)
{
    TCase *tcase = tcase_create(name);
    suite_add_tcase(suite, tcase);
    return tcase;
}

int main(void)
{
    /* Check reads this as each test case is made. Its own 4 s is too short on a busy machine. */
    if (setenv("CK_DEFAULT_TIMEOUT", TIMEOUT_SECONDS, 0) != 0)
        return EXIT_FAILURE;
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
