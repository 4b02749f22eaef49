/* Scrapes of the core, which sample its queues a part at a time. */
#include "sluice/config.h"
#include "sluice/manager.h"
#include "sluice/metrics.h"
#include "support/rig.h"
#include "support/unit.h"

enum { QUEUES = 100 };

static size_t count_series(const struct buffer *page, const char *start)
{
    size_t count = 0;
    for (const char *at = buffer_text(page); (at = strstr(at, start)) != NULL; at++)
        count++;
    return count;
}

static void check_page(struct metrics_scrape *scrape)
{
    struct buffer page = {0};
    while (metrics_scrape_next(scrape, &page)) {
    }
    metrics_scrape_free(scrape);
    ck_assert_uint_eq(count_series(&page, "\nkueue_admitted_active_workloads{"), QUEUES);
    ck_assert_uint_eq(count_series(&page, "\nkueue_admitted_workloads_total{"), QUEUES);
    buffer_release(&page);
}

START_TEST(scrapes_that_overlap_each_show_every_queue_once_and_keep_its_counters)
{
    struct rig *rig = rig_new(QUEUES, false);
    struct metrics *metrics = metrics_new(rig->config, "test");
    struct observer observer = metrics_observer(metrics);
    for (int i = 0; i < QUEUES; i++) {
        char *name = text_format("queue-%d", i);
        observer.notice(observer.context, &(struct occurrence){OCCURRENCE_ADMITTED, name, "", "",
                                                               "", "", "", "", .stage_wait = -1});
        free(name);
    }
    struct metrics_scrape *first = metrics_scrape_manager(metrics, rig->manager);
    for (int i = 0; i < 10; i++)
        ck_assert(metrics_scrape_gather(first));
    struct metrics_scrape *second = metrics_scrape_manager(metrics, rig->manager);
    ck_assert(metrics_scrape_gather(second));
    check_page(first);
    check_page(second);
    check_page(metrics_scrape_manager(metrics, rig->manager));
    metrics_free(metrics);
    rig_free(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scrape parts");
    tcase_add_test(unit_case(suite, "parts"),
                   scrapes_that_overlap_each_show_every_queue_once_and_keep_its_counters);
    return suite;
}
