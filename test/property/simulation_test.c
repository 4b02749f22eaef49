/* The quick set: the first seeds of the simulation. `make planted` shows what they catch. */
#include <stdio.h>

#include "harness/soak.h"
#include "harness/story.h"
#include "harness/tree.h"
#include "support/unit.h"

enum { QUICK_SEEDS = 500, REPLAYED_SEEDS = 5 };

START_TEST(the_core_keeps_its_promises)
{
    const struct soak_plan plan = {.first = 1,
                                   .count = QUICK_SEEDS,
                                   .jobs = 1,
                                   .shrinks = 1,
                                   .folder = "build/soak",
                                   .stops_at_failure = true};
    struct simulation_tally tally = {0};
    struct buffer judged = {0};
    ck_assert_msg(soak_play(&plan, &tally), "a seed failed");
    ck_assert_msg(simulation_tally_describe(&tally, &judged), "a check had nothing to judge: %s",
                  judged.data);
    buffer_release(&judged);
}
END_TEST

/* Shrinking rests on this. */
START_TEST(a_script_plays_as_its_seed_did)
{
    struct schemas *schemas = schemas_new();
    struct simulation_tally told = {0}, replayed = {0};
    struct arena arena = {0};
    struct error error = {0};
    const struct json *step;
    char *text = NULL;
    size_t size = 0;
    FILE *script = open_memstream(&text, &size);
    ck_assert_msg(
        story_play(&(struct simulation_setting){schemas, NULL, &told}, _i, script, &error), "%s",
        error.message);
    ck_assert_int_eq(fclose(script), 0);
    ck_assert_msg(simulation_replay(&(struct simulation_setting){schemas, NULL, &replayed},
                                    tree_yaml(&arena, "%s", text), 0, &step, &error),
                  "%s", error.message);
    ck_assert_mem_eq(&told, &replayed, sizeof(told));
    free(text);
    arena_release(&arena);
    schemas_free(schemas);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("simulation");
    TCase *quick = unit_case(suite, "quick");
    tcase_set_timeout(quick, 0); /* Each seed has a limit on its CPU time. */
    tcase_add_test(quick, the_core_keeps_its_promises);
    tcase_add_loop_test(unit_case(suite, "replay"), a_script_plays_as_its_seed_did, 1,
                        1 + REPLAYED_SEEDS);
    return suite;
}
