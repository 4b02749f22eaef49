/* Feeds the core, answers it, and books each lap of the stopwatch to the core or to nobody. */
#include "rig.h"

#include <inttypes.h>

#include "sluice/config.h"
#include "sluice/manager.h"
#include "sluice/workload.h"
#include "unit.h"

#define BUSY_REQUESTS 64
#define FILL_BATCH 20000

/* Returns the lap. A NULL account is the server's. */
static int64_t book(struct rig *rig, int64_t *account)
{
    int64_t lap = stopwatch_lap(&rig->stopwatch);
    size_t allocations = rig->allocations == NULL ? 0 : *rig->allocations;
    if (account != NULL) {
        *account += lap;
        rig->costs.allocations += allocations - rig->allocations_booked;
    }
    rig->allocations_booked = allocations;
    return lap;
}

static void on_event(void *context, const struct json *event)
{
    struct rig *rig = context;
    manager_watch_event(rig->manager, rig->watched_kind, false, json_get(event, "object"));
}

static void on_reply(void *context, const struct json *body)
{
    struct rig *rig = context;
    manager_request_done(rig->manager, rig->request, &(struct reply){.status = 200, .body = body},
                         rig->server.now);
}

/* This and work_for_requests are all of the core's work. hack/instructions.sh finds them by name.
 */
__attribute__((noinline)) static void feed(struct rig *rig, struct json_stream *stream)
{
    struct error error;
    error.message[0] = '\0';
    measure_require(json_stream_feed(stream, rig->wire.data, rig->wire.length, &error),
                    error.message);
    rig->costs.bytes += rig->wire.length;
}

/* Both send rig->object. */
static void send_event(struct rig *rig, enum kind_id kind)
{
    buffer_clear(&rig->wire);
    buffer_add(&rig->wire, "{\"type\":\"MODIFIED\",\"object\":");
    crowd_write_served(&rig->wire, kind, buffer_text(&rig->object));
    buffer_add(&rig->wire, "}\n");
    rig->watched_kind = kind;
    rig->costs.events++;
    book(rig, NULL);
    feed(rig, rig->watch);
    book(rig, &rig->costs.decoding);
}

static void send_reply(struct rig *rig, enum kind_id kind, struct request *request)
{
    buffer_clear(&rig->wire);
    crowd_write_served(&rig->wire, kind, buffer_text(&rig->object));
    rig->request = request;
    book(rig, NULL);
    struct error error;
    struct json_stream *stream = json_stream_new(JSON_STREAM_OBJECT, on_reply, rig);
    feed(rig, stream);
    measure_require(json_stream_finish(stream, &error), "a reply was cut short");
    json_stream_free(stream);
    book(rig, &rig->costs.decoding);
}

static void take_object(struct rig *rig, const struct json *object)
{
    buffer_clear(&rig->object);
    json_write(&rig->object, object);
    arena_reset(&rig->server.arena);
}

/* KIND_COUNT for what no watch brings back. */
static enum kind_id kind_asked_for(const struct request *request)
{
    size_t length = strcspn(request->resource, "/");
    for (enum kind_id kind = 0; kind < KIND_DESCRIBED && !text_equal(request->resource, "pods");
         kind++) {
        const char *plural = kind_get(kind)->plural;
        if (strlen(plural) == length && strncmp(plural, request->resource, length) == 0)
            return kind;
    }
    return KIND_COUNT;
}

static void note_start(struct rig *rig, const struct request *request, const struct json *job)
{
    const char *name = json_text(json_at(job, "metadata.name"));
    if (strstr(buffer_text(&request->body), "\"suspend\":false") == NULL)
        return;
    const char *start = arena_format(
        &rig->server.arena, "%s %s %" PRId64, name,
        json_text(json_at(job, "spec.template.spec.nodeSelector.pool")), rig->server.now);
    rig->digest += text_hash(start, strlen(start));
    if (name[strlen(name) - 1] != 't')
        vector_push(&rig->running, text_copy(name));
}

static void answer(struct rig *rig, struct request *request)
{
    enum kind_id kind = kind_asked_for(request);
    bool echoed = kind != KIND_COUNT && request->method != METHOD_GET;
    const struct json *object = yes_server_answer(&rig->server, request);
    if (kind == KIND_JOB)
        note_start(rig, request, object);
    take_object(rig, object);
    rig->costs.requests++;
    send_reply(rig, kind, request);
    if (echoed)
        send_event(rig, kind);
}

/* What manager_run does, but with the scheduler's time apart. */
static void run_tasks(struct rig *rig)
{
    struct core *core = rig->workloads->core;
    agenda_advance(&core->agenda, rig->server.now);
    while (!agenda_is_idle(&core->agenda, STAGE_COUNT)) {
        bool schedules = agenda_is_idle(&core->agenda, STAGE_SCHEDULER) &&
                         !agenda_is_idle(&core->agenda, STAGE_STATUS);
        if (schedules)
            book(rig, &rig->costs.other);
        agenda_step(&core->agenda, STAGE_COUNT);
        arena_reset(&core->scratch);
        if (schedules) {
            int64_t slice = book(rig, &rig->costs.scheduling);
            rig->costs.longest_slice = MAX_OF(rig->costs.longest_slice, slice);
        }
    }
}

__attribute__((noinline)) static size_t work_for_requests(struct rig *rig,
                                                          struct request **requests, size_t most)
{
    run_tasks(rig);
    size_t count = 0;
    for (; count < most; count++, run_tasks(rig)) {
        requests[count] = writer_next(rig->workloads->core->writer);
        if (requests[count] == NULL)
            break;
    }
    return count;
}

static void play(struct rig *rig, int64_t duration, size_t most_in_flight)
{
    struct request *requests[BUSY_REQUESTS];
    rig->server.now += duration;
    size_t count;
    do {
        book(rig, NULL);
        count = work_for_requests(rig, requests, most_in_flight);
        book(rig, &rig->costs.other);
        for (size_t i = 0; i < count; i++)
            answer(rig, requests[i]);
    } while (count > 0 || manager_next_wake(rig->manager) <= rig->server.now);
}

void rig_play(struct rig *rig, int64_t duration)
{
    play(rig, duration, 1);
}

void rig_play_busy(struct rig *rig, int64_t duration)
{
    play(rig, duration, BUSY_REQUESTS);
}

static void send_new(struct rig *rig, enum kind_id kind, struct crowd_job job)
{
    buffer_clear(&rig->object);
    (kind == KIND_JOB ? crowd_write_job : crowd_write_workload)(&rig->object, job);
    send_event(rig, kind);
}

static struct crowd_job next_job(struct rig *rig)
{
    rig->pending++;
    return (struct crowd_job){rig->jobs_made++, unit_random(&rig->seed, rig->queues), false};
}

void rig_add_waiting(struct rig *rig, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct crowd_job job = next_job(rig);
        send_new(rig, KIND_WORKLOAD, job);
        send_new(rig, KIND_JOB, job);
    }
}

void rig_submit(struct rig *rig)
{
    send_new(rig, KIND_JOB, next_job(rig));
}

/* Returns false if the Job has been stopped or has ended. */
static bool finish(struct rig *rig, const char *name)
{
    struct json *job = yes_server_load(&rig->server, name);
    if (json_bool(json_at(job, "spec.suspend"), true) || json_at(job, "status.succeeded") != NULL)
        return false;
    json_put(job, "status",
             yes_server_parse(&rig->server,
                              "{\"conditions\": [{\"type\": \"Complete\", \"status\": \"True\","
                              " \"reason\": \"CompletionsReached\", \"message\": \"Reached expected"
                              " number of succeeded pods\"}], \"succeeded\": 1, \"ready\": 0}"));
    take_object(rig, yes_server_save(&rig->server, job));
    send_event(rig, KIND_JOB);
    return true;
}

void rig_finish_any(struct rig *rig)
{
    struct vector *running = &rig->running;
    for (bool finished = false; !finished;) {
        measure_require(running->count > 0, "no Job runs");
        size_t at = unit_random(&rig->seed, running->count);
        finished = finish(rig, running->items[at]);
        free(running->items[at]);
        running->items[at] = running->items[--running->count];
    }
}

void rig_finish_tiny(struct rig *rig, size_t queue)
{
    buffer_clear(&rig->object);
    crowd_write_job(&rig->object, (struct crowd_job){queue, queue, true});
    const struct json *job = yes_server_parse(&rig->server, buffer_text(&rig->object));
    measure_require(finish(rig, json_text(json_at(job, "metadata.name"))),
                    "a tiny Job was not running");
}

void rig_set_quota(struct rig *rig, size_t queue, const char *cpus)
{
    struct json *object =
        yes_server_load(&rig->server, arena_format(&rig->server.arena, "queue-%zu", queue));
    struct json *group = json_open_array(json_open_object(object, "spec"), "resourceGroups")->first;
    struct json *plain = json_open_array(group, "flavors")->first;
    json_put_text(json_open_array(plain, "resources")->first, "nominalQuota", cpus);
    json_put_int(json_open_object(object, "metadata"), "generation",
                 json_int(json_at(object, "metadata.generation"), 0) + 1);
    take_object(rig, yes_server_save(&rig->server, object));
    send_event(rig, KIND_CLUSTER_QUEUE);
}

void rig_fill(struct rig *rig, size_t pending)
{
    while (rig->pending < pending) {
        rig_add_waiting(rig, MIN_OF(pending - rig->pending, FILL_BATCH));
        rig_play_busy(rig, 0);
    }
    rig_play_busy(rig, 10 * SECOND);
}

static void notice(void *context, const struct occurrence *occurrence)
{
    struct rig *rig = context;
    rig->costs.admitted += occurrence->type == OCCURRENCE_ADMITTED;
    rig->costs.preempted += occurrence->type == OCCURRENCE_EVICTED;
    rig->costs.finished += occurrence->type == OCCURRENCE_FINISHED;
    rig->pending += occurrence->type == OCCURRENCE_EVICTED;
    rig->pending -= occurrence->type == OCCURRENCE_ADMITTED;
}

static void list_fixture(void *context, enum kind_id kind, const char *text)
{
    struct rig *rig = context;
    manager_list_item(rig->manager, kind,
                      yes_server_save(&rig->server, yes_server_parse(&rig->server, text)));
    arena_reset(&rig->server.arena);
}

struct rig *rig_new(size_t queues, bool preempting)
{
    struct rig *rig = ALLOC(struct rig);
    rig->queues = queues;
    rig->server = (struct yes_server){CROWD_EPOCH, CROWD_VERSIONS, .original = crowd_original};
    rig->config = config_default(NULL);
    struct settings *settings = &rig->config->settings;
    settings->batch_jobs = true;
    settings->fair_sharing = preempting;
    settings->fair_strategies[0] = FAIR_AT_MOST_FINAL_SHARE;
    settings->fair_strategies[1] = FAIR_BELOW_INITIAL_SHARE;
    settings->fair_strategy_count = 2;
    rig->manager = manager_new(settings, NULL);
    manager_observe(rig->manager, (struct observer){notice, rig});
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_begin(rig->manager, kind);
    crowd_each_fixture(queues, preempting, list_fixture, rig);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_end(rig->manager, kind, (uint64_t)rig->server.version);
    manager_lead(rig->manager);
    rig->workloads = manager_explainer(rig->manager).workloads;
    rig->watch = json_stream_new(JSON_STREAM_WATCH, on_event, rig);
    rig->stopwatch = stopwatch_start();
    for (; rig->jobs_made < queues; rig->jobs_made++, rig->pending++)
        send_new(rig, KIND_JOB, (struct crowd_job){rig->jobs_made, rig->jobs_made, true});
    rig_play_busy(rig, 0);
    rig_take_costs(rig);
    return rig;
}

void rig_free(struct rig *rig)
{
    manager_free(rig->manager);
    config_free(rig->config);
    yes_server_release(&rig->server);
    json_stream_free(rig->watch);
    buffer_release(&rig->object);
    buffer_release(&rig->wire);
    VECTOR_FOR_EACH (char, name, &rig->running)
        free(name);
    vector_release(&rig->running);
    free(rig);
}

struct costs rig_take_costs(struct rig *rig)
{
    struct costs costs = rig->costs;
    struct ledger *ledger = &rig->workloads->queues->ledger;
    costs.plans = ledger->plans_tried;
    costs.heads = ledger->heads_tried;
    ledger->plans_tried = ledger->heads_tried = 0;
    rig->costs = (struct costs){0};
    return costs;
}

size_t rig_core_heap(const struct rig *rig)
{
    return measure_heap() - rig->server.heap_bytes;
}
