/* The order in which tasks run, and alarms. */
#include "sluice/agenda.h"
#include "support/unit.h"

struct diary {
    struct agenda agenda;
    char runs[16];
};

struct entry {
    struct task task;
    struct diary *diary;
    char letter;
    struct entry *wakes;
};

static void note(struct task *task)
{
    struct entry *entry = CONTAINER_OF(task, struct entry, task);
    entry->diary->runs[strlen(entry->diary->runs)] = entry->letter;
    if (entry->wakes != NULL)
        agenda_wake(&entry->diary->agenda, &entry->wakes->task);
}

static struct entry entry_of(struct diary *diary, char letter, enum stage stage)
{
    return (struct entry){.task = {.run = note, .stage = stage}, .diary = diary, .letter = letter};
}

/* The letters of all tasks that have run so far. */
static const char *run_at(struct diary *diary, int64_t now, enum stage end)
{
    agenda_advance(&diary->agenda, now);
    while (agenda_step(&diary->agenda, end))
        ;
    return diary->runs;
}

START_TEST(earlier_stages_go_first_and_each_task_runs_once)
{
    struct diary diary = {0};
    struct entry a = entry_of(&diary, 'a', STAGE_STATUS);
    struct entry b = entry_of(&diary, 'b', STAGE_JOBS);
    struct entry c = entry_of(&diary, 'c', STAGE_JOBS);
    struct entry d = entry_of(&diary, 'd', STAGE_QUEUES);
    b.wakes = &d;
    agenda_wake(&diary.agenda, &a.task);
    agenda_wake(&diary.agenda, &b.task);
    agenda_wake(&diary.agenda, &c.task);
    agenda_wake(&diary.agenda, &b.task);
    ck_assert_str_eq(run_at(&diary, 0, STAGE_STATUS), "bdc");
    ck_assert(agenda_is_idle(&diary.agenda, STAGE_STATUS));
    ck_assert(!agenda_is_idle(&diary.agenda, STAGE_COUNT));
    ck_assert_str_eq(run_at(&diary, 0, STAGE_COUNT), "bdca");
    agenda_release(&diary.agenda);
}
END_TEST

START_TEST(the_earliest_alarm_wins_and_rings_once)
{
    struct diary diary = {0};
    struct entry a = entry_of(&diary, 'a', STAGE_JOBS);
    struct entry b = entry_of(&diary, 'b', STAGE_JOBS);
    agenda_wake_at(&diary.agenda, &a.task, TIME_NEVER);
    ck_assert_int_eq(agenda_next_alarm(&diary.agenda), TIME_NEVER);
    agenda_wake_at(&diary.agenda, &a.task, 30);
    agenda_wake_at(&diary.agenda, &b.task, 20);
    agenda_wake_at(&diary.agenda, &a.task, 10);
    agenda_wake_at(&diary.agenda, &a.task, 40);
    ck_assert_int_eq(agenda_next_alarm(&diary.agenda), 10);
    ck_assert_str_eq(run_at(&diary, 9, STAGE_COUNT), "");
    ck_assert_str_eq(run_at(&diary, 10, STAGE_COUNT), "a");
    ck_assert_str_eq(run_at(&diary, 99, STAGE_COUNT), "ab");
    agenda_wake_at(&diary.agenda, &a.task, 99);
    ck_assert(!agenda_is_idle(&diary.agenda, STAGE_COUNT));
    agenda_release(&diary.agenda);
}
END_TEST

START_TEST(running_or_cancelling_clears_an_alarm)
{
    struct diary diary = {0};
    struct entry a = entry_of(&diary, 'a', STAGE_JOBS);
    struct entry b = entry_of(&diary, 'b', STAGE_JOBS);
    agenda_wake_at(&diary.agenda, &a.task, 10);
    agenda_wake(&diary.agenda, &a.task);
    agenda_wake_at(&diary.agenda, &b.task, 10);
    agenda_wake(&diary.agenda, &b.task);
    agenda_cancel(&diary.agenda, &b.task);
    ck_assert_str_eq(run_at(&diary, 0, STAGE_COUNT), "a");
    ck_assert_int_eq(agenda_next_alarm(&diary.agenda), TIME_NEVER);
    agenda_release(&diary.agenda);
}
END_TEST

START_TEST(setting_the_clock_back_does_not_prolong_a_pause)
{
    struct agenda agenda = {.now = 100};
    ck_assert_int_eq(agenda_pause_end(&agenda, 100, 5), 105);
    agenda_advance(&agenda, 40);
    ck_assert_int_eq(agenda_pause_end(&agenda, 100, 5), 40);
}
END_TEST

static void free_itself(struct task *task)
{
    free(task);
}

START_TEST(a_task_may_free_itself)
{
    struct agenda agenda = {0};
    struct task *task = ALLOC(struct task);
    task->run = free_itself;
    agenda_wake_at(&agenda, task, 10);
    agenda_wake(&agenda, task);
    ck_assert(agenda_step(&agenda, STAGE_COUNT));
    agenda_advance(&agenda, 10);
    ck_assert(!agenda_step(&agenda, STAGE_COUNT));
    agenda_release(&agenda);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("agenda");
    TCase *tcase = unit_case(suite, "agenda");
    tcase_add_test(tcase, earlier_stages_go_first_and_each_task_runs_once);
    tcase_add_test(tcase, the_earliest_alarm_wins_and_rings_once);
    tcase_add_test(tcase, running_or_cancelling_clears_an_alarm);
    tcase_add_test(tcase, setting_the_clock_back_does_not_prolong_a_pause);
    tcase_add_test(tcase, a_task_may_free_itself);
    return suite;
}
