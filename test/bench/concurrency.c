/*
 * How long the core takes to hand a slot on among 100,000 Jobs in 10,000 groups: its own time from
 * the news that a holder has ended to the request that gives the next Job the slot.
 */
#include <stdio.h>
#include <time.h>

#include "sluice/api.h"
#include "sluice/config.h"
#include "sluice/manager.h"

#define JOBS 100000
#define GROUPS 10000
#define TARGET INT64_C(50000)
#define START (INT64_C(1800000000) * SECOND)

/* Names are unique across kinds. */
struct stored {
    char *name, *text;
};

struct cluster {
    struct manager *manager;
    struct map objects;
    struct arena arena;
    int64_t now, version;
    const char *successor; /* the UID of the Job whose turn is next */
    int64_t spent, until_slot, until_start;
};

static void require(bool holds, const char *complaint)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
}

/* Reading the CPU clock would itself take a good part of what is measured. */
static int64_t clock_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static struct json *parse(struct cluster *cluster, const char *text)
{
    struct error error = {0};
    struct json *json = json_parse(&cluster->arena, text, strlen(text), &error);
    require(json != NULL, error.message);
    return json;
}

static struct json *load(struct cluster *cluster, const char *name)
{
    const struct stored *stored = map_get(&cluster->objects, name);
    return stored == NULL ? NULL : parse(cluster, stored->text);
}

static const struct json *save(struct cluster *cluster, struct json *object)
{
    struct json *metadata = json_open_object(object, "metadata");
    const char *name = json_text(json_get(metadata, "name"));
    json_put_text(metadata, "uid", name);
    json_put_text(metadata, "creationTimestamp", time_format(START).text);
    json_put_text(metadata, "resourceVersion",
                  arena_format(&cluster->arena, "%ld", (long)++cluster->version));
    struct stored *stored = map_get(&cluster->objects, name);
    if (stored == NULL) {
        stored = ALLOC(struct stored);
        stored->name = text_copy(name);
        map_put(&cluster->objects, stored->name, stored);
    }
    struct buffer text = {0};
    json_write(&text, object);
    text_replace(&stored->text, buffer_text(&text));
    buffer_release(&text);
    return object;
}

static const char *name_in_path(struct arena *arena, const struct request *request)
{
    const char *path = buffer_text(&request->path);
    char *object = arena_bytes(arena, path, strcspn(path, "?"));
    if (strchr(request->resource, '/') != NULL)
        *strrchr(object, '/') = '\0';
    return strrchr(object, '/') + 1;
}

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

/* An API server that accepts every write. */
static const struct json *answer(struct cluster *cluster, const struct request *request)
{
    struct json *object = load(cluster, name_in_path(&cluster->arena, request));
    if (request->method == METHOD_GET || text_equal(request->resource, "events"))
        return object;
    require(request->method != METHOD_DELETE, "the core deleted an object");
    struct json *body = parse(cluster, buffer_text(&request->body));
    if (object != NULL)
        json_merge(object, body);
    watch_successor(cluster, object);
    return save(cluster, object != NULL ? object : body);
}

/* Until the core rests. Only time inside the core counts. */
static void play(struct cluster *cluster)
{
    for (;;) {
        int64_t began = clock_time();
        struct request *request = manager_next_request(cluster->manager, cluster->now);
        cluster->spent += clock_time() - began;
        if (request != NULL) {
            const struct reply reply = {.status = 200, .body = answer(cluster, request)};
            began = clock_time();
            manager_request_done(cluster->manager, request, &reply, cluster->now);
            cluster->spent += clock_time() - began;
            arena_reset(&cluster->arena);
        } else if (manager_next_wake(cluster->manager) > cluster->now) {
            return;
        }
    }
}

static void list(struct cluster *cluster, enum kind_id kind, const char *text)
{
    manager_list_item(cluster->manager, kind, save(cluster, parse(cluster, text)));
    arena_reset(&cluster->arena);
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
             arena_format(&cluster->arena,
                          "{\"metadata\": {\"name\": \"j%d\", \"namespace\": \"team\", \"labels\":"
                          " {\"key\": \"k%d\"}}, \"spec\": {\"suspend\": true, \"template\":"
                          " {\"spec\": {\"containers\": [{\"name\": \"c\", \"image\": \"i\"}]}}}}",
                          i, i % GROUPS));
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_end(cluster->manager, kind, (uint64_t)cluster->version);
    manager_lead(cluster->manager);
    for (int second = 0; second < 5; second++, cluster->now += SECOND)
        play(cluster);
}

static void hand_on(struct cluster *cluster, int holder)
{
    char name[16], successor[16];
    (void)snprintf(name, sizeof(name), "j%d", holder);
    (void)snprintf(successor, sizeof(successor), "j%d", holder + GROUPS);
    struct json *job = load(cluster, name);
    require(!json_bool(json_at(job, "spec.suspend"), true), "the first of a group did not start");
    json_put(job, "status",
             parse(cluster, "{\"conditions\": [{\"type\": \"Complete\", \"status\": \"True\"}]}"));
    save(cluster, job);
    cluster->successor = successor;
    cluster->until_slot = cluster->until_start = 0;
    int64_t began = clock_time();
    manager_watch_event(cluster->manager, KIND_JOB, false, job);
    cluster->spent = clock_time() - began;
    play(cluster);
    cluster->successor = NULL;
    cluster->now += SECOND;
    play(cluster);
    require(cluster->until_slot > 0 && cluster->until_start > 0, "the next Job did not start");
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t show(const char *what, int64_t *times)
{
    qsort(times, GROUPS, sizeof(*times), compare_times);
    int64_t median = times[GROUPS / 2], slow = times[GROUPS - GROUPS / 100];
    printf("%-44s %9.1f %9.1f\n", what, (double)median / 1000, (double)slow / 1000);
    free(times);
    return median;
}

int main(void)
{
    struct config *config = config_default(NULL);
    config->settings.batch_jobs = true;
    struct cluster cluster = {manager_new(&config->settings, NULL), .now = START};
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
    MAP_FOR_EACH (struct stored, stored, &cluster.objects) {
        free(stored->name);
        free(stored->text);
        free(stored);
    }
    map_release(&cluster.objects);
    arena_release(&cluster.arena);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
