/* Scrapes whose source is the core. */
#include "sluice/manager.h"
#include "state.h"

#define PARTS 32

static void report(const void *manager, const struct report_visitor *visitor)
{
    manager_report(manager, visitor);
}

struct metrics_scrape *metrics_scrape_manager(struct metrics *metrics,
                                              const struct manager *manager)
{
    struct metrics_scrape *scrape =
        metrics_scrape_new(metrics, report, manager, manager_backlog(manager));
    scrape->parts = PARTS;
    return scrape;
}

void metrics_render(struct metrics *metrics, const struct manager *manager, struct buffer *out)
{
    struct metrics_scrape *scrape = metrics_scrape_manager(metrics, manager);
    while (metrics_scrape_next(scrape, out)) {
    }
    metrics_scrape_free(scrape);
}
