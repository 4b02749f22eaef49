/*
 * The core, whole: it takes objects, replies and the time, and gives requests and its next wake-up
 * time. It does no I/O and reads no clock. Times are Unix nanoseconds.
 *
 * After any input, call manager_run, and then manager_next_request for as long as there is room to
 * send and it gives one, and then ask manager_next_wake. No function here may be called from inside
 * another.
 */
#ifndef SLUICE_MANAGER_H
#define SLUICE_MANAGER_H
#include "sluice/api/kinds.h"
#include "sluice/api/report.h"
#include "sluice/api/request.h"
#include "sluice/api/runner_link.h"
#include "sluice/api/settings.h"
#include "sluice/explain.h"

struct job_traits;
struct manager;
struct object;

/* Borrows both arguments. logger may be NULL. */
struct manager *manager_new(const struct settings *settings, const struct logger *logger);
/* Also frees the requests that have not been answered. Accepts NULL. */
void manager_free(struct manager *manager);

/*
 * A list of one kind. Call manager_list_begin before its first page is requested, and again to
 * start over. After its end, manager_run removes the objects that the list did not hold, before it
 * does anything else.
 */
void manager_list_begin(struct manager *manager, enum kind_id kind);
void manager_list_item(struct manager *manager, enum kind_id kind, const struct json *object);
void manager_list_end(struct manager *manager, enum kind_id kind, uint64_t resource_version);
/* A watch's ADDED or MODIFIED event, or its DELETED event. */
void manager_watch_event(struct manager *manager, enum kind_id kind, bool deleted,
                         const struct json *object);
/* Whether every kind that the settings follow has been listed once. */
bool manager_is_synced(const struct manager *manager);
/* Until this is called the core follows the objects, but decides and writes nothing. */
void manager_lead(struct manager *manager);
/*
 * The one exception. Call it when the Lease is held and every kind but Workloads has caught up. A
 * job that appears later was never seen by another leader, so its Workload is created at once.
 */
void manager_await_workloads(struct manager *manager);
/* For a simulation: while set, no Events are made, and conditions and tidying are put off. */
void manager_be_terse(struct manager *manager, bool terse);

/*
 * Does a bounded slice of work. Returns when to call it again if nothing else happens: now if work
 * is left, or TIME_NEVER.
 */
int64_t manager_run(struct manager *manager, int64_t now);
/* For a simulation: the same in a smaller slice, as if its few objects were many. */
int64_t manager_run_tasks(struct manager *manager, int64_t now, size_t most);
/* The same answer, as it stands after requests have been made. */
int64_t manager_next_wake(const struct manager *manager);
/* The most urgent request, made from the state as it is now, or NULL. The core owns it. */
struct request *manager_next_request(struct manager *manager, int64_t now);
/* Answers and frees a request. Every request gets exactly one answer; the core does the retries. */
void manager_request_done(struct manager *manager, struct request *request,
                          const struct reply *reply, int64_t now);
/* The number of objects and Events that wait for their turn to be written. */
size_t manager_backlog(const struct manager *manager);

/* Without a link no runner pod is made. News is an input like any other. */
void manager_link_runners(struct manager *manager, struct runner_link link);
void manager_runner_news(struct manager *manager, const struct runner_news *news);

/* Reading the core, for metrics and webhooks. These change nothing. */

void manager_observe(struct manager *manager, struct observer observer);
void manager_report(const struct manager *manager, const struct report_visitor *visitor);
/* Whether a group with the policy Forbid refuses a job that is being created; error says so. */
bool manager_forbids(const struct manager *manager, const struct object *job,
                     const struct job_traits *traits, const struct json *document,
                     struct error *error);
/* The cached object, or NULL. Valid until the next input. namespace is NULL if it has none. */
const struct object *manager_find(const struct manager *manager, enum kind_id kind,
                                  const char *namespace, const char *name);
/* Visits the cached objects of one kind, in no useful order. */
void manager_each(const struct manager *manager, enum kind_id kind,
                  void (*visit)(void *context, const struct object *object), void *context);

/* The same two, for the rules that take a lookup. It lasts as long as the manager. */
const struct lookup *manager_lookup(const struct manager *manager);
/* Grows whenever a policy, of concurrency or of placement, comes, changes its spec or goes. */
uint64_t manager_policy_changes(const struct manager *manager);

/* Applies a bounded slice of the input so far, and decides nothing. Returns whether that was all.
 */
bool manager_apply_input(struct manager *manager);
/* For sluice/explain.h. It first applies all the input so far, however long that takes. */
struct explainer manager_explainer(struct manager *manager);

/*
 * For an idle core: checks that the ledger equals one rebuilt from the objects, and that a full
 * pass over everything pending would admit or evict nothing.
 */
bool manager_audit(struct manager *manager, struct error *error);
#endif
