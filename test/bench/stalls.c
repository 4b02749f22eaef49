/*
 * The longest call into the core or the metrics during long work, in CPU time. The Lease and the
 * webhooks share their thread, and wait for one such call at a time.
 *
 * Usage: stalls [JOBS]
 */
#include <stdio.h>

#include "sluice/api.h"
#include "sluice/manager.h"
#include "sluice/metrics.h"
#include "sluice/workload.h"
#include "support/rig.h"

enum { QUEUES = 2000, FLOOD = 10000, USUAL_JOBS = 100000 };

struct calls {
    struct stopwatch stopwatch;
    int64_t longest, total;
    size_t count;
};

static struct calls start_calls(void)
{
    return (struct calls){.stopwatch = stopwatch_start()};
}

static void end_call(struct calls *calls)
{
    int64_t lap = stopwatch_lap(&calls->stopwatch);
    calls->longest = MAX_OF(calls->longest, lap);
    calls->total += lap;
    calls->count++;
}

static void report(const char *work, const struct calls *calls)
{
    printf("%-44s longest %6.1f ms, of %7.1f ms in %zu calls\n", work, (double)calls->longest / 1e6,
           (double)calls->total / 1e6, calls->count);
}

/* It sends nothing, so all that follows from the input is done in one stretch. */
static void run_core(struct rig *rig, struct calls calls, const char *work)
{
    for (bool more = true; more; end_call(&calls))
        more = manager_run(rig->manager, rig->server.now) <= rig->server.now;
    report(work, &calls);
}

static void scrape(struct rig *rig, struct metrics *metrics)
{
    struct buffer piece = {0};
    struct calls calls = start_calls();
    struct metrics_scrape *scrape = metrics_scrape_manager(metrics, rig->manager);
    while (metrics_scrape_gather(scrape))
        end_call(&calls);
    for (end_call(&calls); metrics_scrape_next(scrape, &piece); end_call(&calls))
        buffer_clear(&piece);
    metrics_scrape_free(scrape);
    end_call(&calls);
    report("a scrape", &calls);
    buffer_release(&piece);
}

struct relist {
    struct rig *rig;
    struct arena arena;
    size_t left;
};

/* Leaves out the one that the sweep finds last. These fields show that an object is unchanged. */
static void list_again(void *context, const struct object *object)
{
    struct relist *relist = context;
    if (--relist->left == 0)
        return;
    struct json *json = json_new(&relist->arena, JSON_OBJECT);
    struct json *metadata = json_open_object(json, "metadata");
    json_put_text(metadata, "namespace", object->namespace);
    json_put_text(metadata, "name", object->name);
    json_put_text(metadata, "uid", object->uid);
    json_put_text(metadata, "resourceVersion",
                  arena_format(&relist->arena, "%ju", (uintmax_t)object->resource_version));
    manager_list_item(relist->rig->manager, object->kind, json);
    arena_reset(&relist->arena);
}

/* Its items are read in slices of a set time, so only its end and what follows can be long. */
static void relist(struct rig *rig, enum kind_id kind, bool all_gone, const char *work)
{
    struct relist relist = {.rig = rig,
                            .left = cache_objects(rig->workloads->core->cache, kind)->count};
    manager_list_begin(rig->manager, kind);
    if (!all_gone)
        manager_each(rig->manager, kind, list_again, &relist);
    arena_release(&relist.arena);
    struct calls calls = start_calls();
    manager_list_end(rig->manager, kind, (uint64_t)rig->server.version);
    end_call(&calls);
    run_core(rig, calls, work);
}

static void lose_all(enum kind_id kind, size_t jobs, const char *work)
{
    struct rig *rig = rig_new(QUEUES, true);
    rig_fill(rig, jobs);
    relist(rig, kind, true, work);
    rig_free(rig);
}

int main(int count, char **arguments)
{
    int64_t jobs = USUAL_JOBS;
    measure_require(count == 1 || (count == 2 && text_to_int64(arguments[1], &jobs) && jobs > 0),
                    "usage: stalls [JOBS]");
    printf("%d queues, %jd Jobs\n", QUEUES, (intmax_t)jobs);
    struct rig *rig = rig_new(QUEUES, true);
    rig->config->metrics.cluster_queue_resources = true;
    struct metrics *metrics = metrics_new(rig->config, "bench");
    manager_observe(rig->manager, metrics_observer(metrics));

    rig_add_waiting(rig, (size_t)jobs);
    run_core(rig, start_calls(), "the first cycle, which fills every queue");
    rig_play_busy(rig, 10 * SECOND);
    scrape(rig, metrics);
    for (int i = 0; i < FLOOD; i++)
        rig_submit(rig);
    run_core(rig, start_calls(), "10,000 new Jobs at once");
    relist(rig, KIND_JOB, false, "a relist finds one Job gone");
    rig_free(rig);
    metrics_free(metrics);
    lose_all(KIND_WORKLOAD_PRIORITY_CLASS, (size_t)jobs, "every priority class gone");
    lose_all(KIND_NAMESPACE, (size_t)jobs, "every namespace gone");
    lose_all(KIND_LOCAL_QUEUE, (size_t)jobs, "every LocalQueue gone");
    lose_all(KIND_CLUSTER_QUEUE, (size_t)jobs, "every ClusterQueue gone");
    lose_all(KIND_WORKLOAD, (size_t)jobs, "every Workload gone");
    lose_all(KIND_JOB, (size_t)jobs, "every Job gone");
    return EXIT_SUCCESS;
}
