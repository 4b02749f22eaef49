/* Sluice's metrics in Prometheus' text format, under Kueue's names where Kueue has the metric. */
#ifndef SLUICE_METRICS_H
#define SLUICE_METRICS_H
#include "sluice/api/report.h"
#include "sluice/config.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct manager;
struct metrics;

/* Copies what it needs. The replica starts as a follower if config enables leader election. */
struct metrics *metrics_new(const struct config *config, const char *version);
/* Accepts NULL. */
void metrics_free(struct metrics *metrics);
/* For manager_observe. */
struct observer metrics_observer(struct metrics *metrics);

/*
 * What the edge records. Each accepts NULL for metrics. Durations are nanoseconds. Every new text
 * makes a series that stays, so pass only text from a small, fixed set.
 */

/* After each manager_run: how long it took. */
void metrics_record_run(struct metrics *metrics, int64_t duration);
/*
 * A request to the API server that has ended. resource is like "workloads/status". code is the
 * HTTP status, or 0 if none came. Codes 0, 401, 403, 429 and 5xx also count as errors. duration is
 * negative for a watch.
 */
void metrics_record_request(struct metrics *metrics, const char *method, const char *resource,
                            int code, int64_t duration);
/* reason is one word, such as "closed", "expired" or "error". */
void metrics_record_watch_restart(struct metrics *metrics, const char *resource,
                                  const char *reason);
/* webhook is the path that was served, and code the HTTP status. */
void metrics_record_webhook(struct metrics *metrics, const char *webhook, int code,
                            int64_t duration);
/* Does nothing without leader election. */
void metrics_set_leader(struct metrics *metrics, bool leading);

/* One scrape, written in pieces so that the event loop can turn between them. */
struct metrics_scrape;

/* Reads the manager's queues and backlog, and the process's figures from /proc. */
struct metrics_scrape *metrics_scrape_manager(struct metrics *metrics,
                                              const struct manager *manager);
/* The same from another source of reports, which is visited in one part. */
struct metrics_scrape *metrics_scrape_new(struct metrics *metrics,
                                          void (*report)(const void *source,
                                                         const struct report_visitor *visitor),
                                          const void *source, size_t backlog);
/* Samples some of the queues. Returns whether any are left; the first piece would take them all. */
bool metrics_scrape_gather(struct metrics_scrape *scrape);
/* Appends the next piece, which is never empty. Returns false when none was left. */
bool metrics_scrape_next(struct metrics_scrape *scrape, struct buffer *out);
/* Accepts NULL. Free a scrape before its metrics. */
void metrics_scrape_free(struct metrics_scrape *scrape);
/* Appends a whole scrape at once. */
void metrics_render(struct metrics *metrics, const struct manager *manager, struct buffer *out);
#endif
