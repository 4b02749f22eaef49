/*
 * The core keeps its promises in random worlds. SEEDS=N plays more of them; SEED=N starts at that
 * one; VERBOSE=1 shows every request.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "harness/simulation.h"
#include "support/unit.h"

enum { QUICK_SEEDS = 25, EVENTS = 100, MAX_FAILURES = 8, HANG_CPU_SECONDS = 20 };

#define FAIR_SHARING                                                                               \
    "{fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}"

static const struct world_case {
    const char *name;
    struct simulation_plan plan;
} world_cases[] = {
    {"admission", {"{}", .events = EVENTS}},
    {"admission under faults", {"{}", .faults = true, .events = EVENTS}},
    {"preemption", {"{}", .preemption = true, .events = EVENTS}},
    {"preemption under faults", {"{}", .preemption = true, .faults = true, .events = EVENTS}},
    {"fair sharing", {FAIR_SHARING, .preemption = true, .events = EVENTS}},
    {"fair sharing under faults",
     {FAIR_SHARING, .preemption = true, .faults = true, .events = EVENTS}},
};

static int64_t setting(const char *name, int64_t fallback)
{
    int64_t value = 0;
    return text_to_int64(getenv(name), &value) ? value : fallback;
}

static void print_line(void *context, enum log_level level, const char *message)
{
    (void)context;
    (void)level;
    (void)fprintf(stderr, "%s\n", message);
}

static void report_hang(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)context;
    const char *label = info->si_value.sival_ptr;
    static const char verdict[] = ": the core does not return\n";
    if (write(STDERR_FILENO, label, strlen(label)) > 0 &&
        write(STDERR_FILENO, verdict, strlen(verdict)) > 0)
        _exit(EXIT_FAILURE);
    abort();
}

/* Check's own timeout would not say which seed hangs. Borrows label. */
static timer_t watch_for_hang(char *label)
{
    timer_t timer;
    struct sigaction action = {.sa_sigaction = report_hang, .sa_flags = SA_SIGINFO};
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM, .sigev_value.sival_ptr = label};
    const struct itimerspec limit = {.it_value.tv_sec = HANG_CPU_SECONDS};
    ck_assert(sigaction(SIGVTALRM, &action, NULL) == 0 &&
              timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
              timer_settime(timer, 0, &limit, NULL) == 0);
    return timer;
}

START_TEST(core_keeps_its_promises)
{
    const struct world_case *c = &world_cases[_i];
    const struct logger verbose = {LOG_LEVEL_DEBUG, print_line, NULL};
    struct schemas *schemas = schemas_new();
    struct oracle_tally tally = {0};
    struct error error = {0};
    int64_t first = setting("SEED", 1);
    int64_t count = setting("SEEDS", getenv("SEED") != NULL ? 1 : QUICK_SEEDS);
    int failures = 0;
    for (int64_t seed = first; seed < first + count && failures < MAX_FAILURES; seed++) {
        struct buffer trace = {0};
        char *label = text_format("CK_RUN_CASE='%s' SEED=%" PRId64, c->name, seed);
        timer_t watchdog = watch_for_hang(label);
        if (!simulation_run(schemas, &c->plan, (uint64_t)seed,
                            setting("VERBOSE", 0) != 0 ? &verbose : NULL, &tally, &trace, &error))
            (void)fprintf(stderr, "%s%s: %s\n", failures++ == 0 ? buffer_text(&trace) : "", label,
                          error.message);
        timer_delete(watchdog);
        free(label);
        buffer_release(&trace);
    }
    schemas_free(schemas);
    ck_assert_msg(failures == 0, "%s: %d seeds failed", c->name, failures);
    printf("%s: %" PRId64
           " seeds; judged %zu admissions, %zu releases, %zu waits, %zu preemptions\n",
           c->name, count, tally.admissions, tally.releases, tally.waiters, tally.preemptions);
    ck_assert_msg(count < QUICK_SEEDS ||
                      (tally.admissions > 0 && tally.releases > 0 && tally.waiters > 0 &&
                       (tally.preemptions > 0) == c->plan.preemption),
                  "%s: a check had nothing to judge", c->name);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("core properties");
    for (int i = 0; i < (int)ARRAY_LENGTH(world_cases); i++) {
        TCase *tcase = unit_case(suite, world_cases[i].name);
        if (getenv("SEEDS") != NULL)
            tcase_set_timeout(tcase, 0);
        tcase_add_loop_test(tcase, core_keeps_its_promises, i, i + 1);
    }
    return suite;
}
