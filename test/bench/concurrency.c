/*
 * How long the core takes to hand a slot on among 100,000 Jobs in 10,000 groups: its own time from
 * the news that a holder has ended to the request that gives the next Job the slot.
 */
#include <stdio.h>

#include "sluice/api.h"
#include "sluice/config.h"
#include "sluice/manager.h"
#include "support/measure.h"
#include "support/yes_server.h"

#define JOBS 100000
#define GROUPS 10000
#define TARGET INT64_C(50000)
#define START (INT64_C(1800000000) * SECOND)

/* Times are the wall clock's: reading the CPU clock would take a good part of what is measured. */
struct cluster {
    struct manager *manager;
    struct yes_server server;
    const char *successor; /* the UID of the Job whose turn is next */
    int64_t spent, until_slot, until_start;
};

static bool has_slots(const struct json *workload)
{
    JSON_FOR_EACH (condition, json_at(workload, "status.conditions")) {
        if (text_equal(json_text(json_get(condition, "type")), CONDITION_SLOTS))
            return text_equal(json_text(json_get(condition, "status")), "True");
    }
    return false;
}

static void watch_successor(struct cluster *cluster, const struct json *object)
{
    const struct json *owner = json_first(json_at(object, "metadata.ownerReferences"));
    if (cluster->successor == NULL)
        return;
    if (text_equal(json_text(json_get(owner, "uid")), cluster->successor) && has_slots(object))
        cluster->until_slot = cluster->spent;
    if (text_equal(json_text(json_at(object, "metadata.uid")), cluster->successor) &&
        !json_bool(json_at(object, "spec.suspend"), true))
        cluster->until_start = cluster->spent;
}

/* Until the core rests. Only time inside the core counts. */
static void play(struct cluster *cluster)
{
    for (;;) {
        int64_t began = measure_wall_time();
        struct request *request = manager_next_request(cluster->manager, cluster->server.now);
        cluster->spent += measure_wall_time() - began;
        if (request != NULL) {
            const struct reply reply = {.status = 200,
                                        .body = yes_server_answer(&cluster->server, request)};
            if (request->method == METHOD_PATCH)
                watch_successor(cluster, reply.body);
            began = measure_wall_time();
            manager_request_done(cluster->manager, request, &reply, cluster->server.now);
            cluster->spent += measure_wall_time() - began;
            arena_reset(&cluster->server.arena);
        } else if (manager_next_wake(cluster->manager) > cluster->server.now) {
            return;
        }
    }
}

static void list(struct cluster *cluster, enum kind_id kind, const char *text)
{
    manager_list_item(cluster->manager, kind,
                      yes_server_save(&cluster->server, yes_server_parse(&cluster->server, text)));
    arena_reset(&cluster->server.arena);
}

static void populate(struct cluster *cluster)
{
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_begin(cluster->manager, kind);
    list(cluster, KIND_NAMESPACE, "{\"metadata\": {\"name\": \"team\"}}");
    list(cluster, KIND_CONCURRENCY_POLICY,
         "{\"metadata\": {\"name\": \"per-key\", \"namespace\": \"team\"},"
         " \"spec\": {\"group\": \"$(metadata.labels.key)\"}}");
    for (int i = 0; i < JOBS; i++)
        list(cluster, KIND_JOB,
             arena_format(&cluster->server.arena,
                          "{\"metadata\": {\"name\": \"j%d\", \"namespace\": \"team\", \"labels\":"
                          " {\"key\": \"k%d\"}}, \"spec\": {\"suspend\": true, \"template\":"
                          " {\"spec\": {\"containers\": [{\"name\": \"c\", \"image\": \"i\"}]}}}}",
                          i, i % GROUPS));
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_end(cluster->manager, kind, (uint64_t)cluster->server.version);
    manager_lead(cluster->manager);
    for (int second = 0; second < 5; second++, cluster->server.now += SECOND)
        play(cluster);
}

static void hand_on(struct cluster *cluster, int holder)
{
    char name[16], successor[16];
    (void)snprintf(name, sizeof(name), "j%d", holder);
    (void)snprintf(successor, sizeof(successor), "j%d", holder + GROUPS);
    struct json *job = yes_server_load(&cluster->server, name);
    measure_require(!json_bool(json_at(job, "spec.suspend"), true),
                    "the first of a group did not start");
    json_put(
        job, "status",
        yes_server_parse(&cluster->server,
                         "{\"conditions\": [{\"type\": \"Complete\", \"status\": \"True\"}]}"));
    yes_server_save(&cluster->server, job);
    cluster->successor = successor;
    cluster->until_slot = cluster->until_start = 0;
    int64_t began = measure_wall_time();
    manager_watch_event(cluster->manager, KIND_JOB, false, job);
    cluster->spent = measure_wall_time() - began;
    play(cluster);
    cluster->successor = NULL;
    cluster->server.now += SECOND;
    play(cluster);
    measure_require(cluster->until_slot > 0 && cluster->until_start > 0,
                    "the next Job did not start");
}

static int64_t show(const char *what, int64_t *times)
{
    int64_t median = measure_percentile(times, GROUPS, 50),
            slow = measure_percentile(times, GROUPS, 99);
    printf("%-44s %9.1f %9.1f\n", what, (double)median / 1000, (double)slow / 1000);
    free(times);
    return median;
}

int main(void)
{
    struct config *config = config_default(NULL);
    config->settings.batch_jobs = true;
    struct cluster cluster = {manager_new(&config->settings, NULL), .server.now = START};
    populate(&cluster);
    int64_t *slots = alloc_zeroed(GROUPS, sizeof(int64_t));
    int64_t *starts = alloc_zeroed(GROUPS, sizeof(int64_t));
    int64_t *totals = alloc_zeroed(GROUPS, sizeof(int64_t));
    for (int i = 0; i < GROUPS; i++) {
        /* A prime stride visits each group once, and not in the order of their memory. */
        hand_on(&cluster, i * 7919 % GROUPS);
        slots[i] = cluster.until_slot;
        starts[i] = cluster.until_start;
        totals[i] = cluster.spent;
    }
    printf("Handing a slot on among %d Jobs in %d groups, once in each; the target is %d us\n",
           JOBS, GROUPS, (int)(TARGET / 1000));
    printf("%-44s %9s %9s\n", "from the holder's end", "median us", "99% us");
    bool met = show("to the write of the next Job's slot", slots) < TARGET;
    show("to the write that starts that Job", starts);
    show("to the last write, of the ConcurrencyGroup", totals);

    manager_free(cluster.manager);
    config_free(config);
    yes_server_release(&cluster.server);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
