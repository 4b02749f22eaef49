/* What follows each reply: finish, repeat the request, or read the object to learn who won. */
#include "exchange.h"

#define LOG_INTERVAL (10 * SECOND)
#define EVENT_ATTEMPTS 3
/* After this many failures in a row the server is taken to be down, and all requests slow. */
#define OUTAGE_FAILURES 8
/* The API server gives a request up after a minute, unless its admin has allowed more. */
#define LONGEST_WRITE (120 * SECOND)

static void become_due(struct task *task)
{
    struct exchange *exchange = CONTAINER_OF(task, struct exchange, retry);
    list_append(&exchange->writer->due_again, &exchange->link);
}

struct exchange *exchange_new(struct writer *writer)
{
    struct exchange *exchange = ALLOC(struct exchange);
    exchange->writer = writer;
    exchange->retry = (struct task){.run = become_due, .stage = STAGE_STATUS};
    return exchange;
}

void exchange_free(struct exchange *exchange)
{
    list_remove(&exchange->link);
    agenda_cancel(&exchange->writer->core->agenda, &exchange->retry);
    buffer_release(&exchange->request.path);
    buffer_release(&exchange->request.body);
    free(exchange->namespace);
    free(exchange->name);
    free(exchange);
}

bool exchange_is_overtaken(const struct exchange *exchange)
{
    if (exchange->guard == 0)
        return false;
    const struct object *cached = cache_find(exchange->writer->core->cache, exchange->kind,
                                             exchange->namespace, exchange->name);
    return cached == NULL || cached->resource_version != exchange->guard;
}

void exchange_finish(struct exchange *exchange, const struct reply *reply, int64_t delay)
{
    struct agenda *agenda = &exchange->writer->core->agenda;
    struct write_slot *slot = exchange->slot;
    exchange_free(exchange);
    if (slot == NULL)
        return;
    slot->exchange = NULL;
    slot->failures = delay == 0 ? 0 : (uint8_t)MIN_OF(slot->failures + 1, UINT8_MAX);
    slot->failed_rank = slot->rank;
    slot->not_before = agenda->now + delay;
    agenda_wake(agenda, slot->task);
    if (slot->methods->done != NULL)
        slot->methods->done(slot, reply);
}

static int64_t backoff(unsigned failures, int64_t first, int64_t most)
{
    return MIN_OF(first << MIN_OF(failures, 16U), most);
}

static void give_up(struct exchange *exchange, const struct reply *reply)
{
    unsigned failures = exchange->slot == NULL ? 0 : exchange->slot->failures;
    int64_t delay = writer_was_refused(reply) ? backoff(failures, 500 * MILLISECOND, 30 * SECOND)
                                              : backoff(failures, 50 * MILLISECOND, 5 * SECOND);
    exchange_finish(exchange, reply, MAX_OF(delay, reply->retry_after));
}

static void repeat_later(struct exchange *exchange, const struct reply *reply)
{
    struct writer *writer = exchange->writer;
    int64_t delay =
        MAX_OF(backoff(exchange->attempts, 50 * MILLISECOND, 5 * SECOND), reply->retry_after);
    exchange->attempts = (uint8_t)MIN_OF(exchange->attempts + 1, UINT8_MAX);
    list_append(&writer->resting, &exchange->link);
    agenda_wake_at(&writer->core->agenda, &exchange->retry, writer->core->agenda.now + delay);
}

bool writer_was_refused(const struct reply *reply)
{
    int status = reply->status;
    return status >= 400 && status < 500 && status != 401 && status != 404 && status != 408 &&
           status != 409 && status != 429;
}

const char *writer_failure_text(const struct reply *reply)
{
    const char *text =
        reply->status == 0 ? reply->failure : json_text(json_get(reply->body, "message"));
    return text == NULL ? "no reason was given" : text;
}

static bool outcome_is_unknown(const struct reply *reply)
{
    return reply->status < 400 || reply->status == 408 || reply->status >= 500;
}

int64_t writer_doubt_lasts(const struct reply *reply)
{
    bool succeeded = reply->status >= 200 && reply->status < 300;
    return !succeeded && outcome_is_unknown(reply) ? LONGEST_WRITE : 0;
}

static void note_failure(struct exchange *exchange, const struct reply *reply)
{
    struct writer *writer = exchange->writer;
    int64_t now = writer->core->agenda.now;
    if (reply->status == 0 || reply->status == 401 || reply->status == 503) {
        if (++writer->failures_in_a_row >= OUTAGE_FAILURES)
            writer->paused_until =
                now + backoff((writer->failures_in_a_row - OUTAGE_FAILURES) / OUTAGE_FAILURES,
                              100 * MILLISECOND, SECOND);
        agenda_wake(&writer->core->agenda, &writer->resume);
    }
    int64_t *quiet_until = &writer->quiet_until[exchange->is_event ? KIND_COUNT : exchange->kind];
    bool routine = reply->status == 404 || reply->status == 409 || now < *quiet_until;
    if (!routine)
        *quiet_until = now + LOG_INTERVAL;
    log_write(writer->core->logger, routine ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARNING,
              "%s %s failed (HTTP %d): %s", method_name(exchange->request.method),
              buffer_text(&exchange->request.path), reply->status, writer_failure_text(reply));
}

static void after_success(struct exchange *exchange, const struct reply *reply)
{
    struct writer *writer = exchange->writer;
    enum method method = exchange->request.method;
    writer->failures_in_a_row = 0;
    if (!exchange->is_event && !exchange->is_probe && method != METHOD_DELETE)
        cache_reply(writer->core->cache, exchange->kind, reply->body,
                    method == METHOD_GET && !exchange->conflicted);

    /* If the cache has not moved, the owner would only ask for the same again. */
    bool stuck = method == METHOD_DELETE || method == METHOD_POST ||
                 (exchange->guard != 0 && !exchange_is_overtaken(exchange));
    if (method == METHOD_POST && !exchange->is_event)
        stuck = cache_find(writer->core->cache, exchange->kind, exchange->namespace,
                           exchange->name) == NULL;
    const struct reply conflict = {.status = 409};
    const struct reply *outcome = exchange->conflicted ? &conflict : reply;
    if (stuck)
        exchange_finish(exchange, outcome,
                        backoff(exchange->slot == NULL ? 0 : exchange->slot->failures,
                                250 * MILLISECOND, 60 * SECOND));
    else
        exchange_finish(exchange, outcome, 0);
}

static void after_conflict(struct exchange *exchange, const struct reply *reply)
{
    if (exchange->request.method == METHOD_DELETE) {
        give_up(exchange, reply);
        return;
    }
    exchange->conflicted = true;
    buffer_clear(&exchange->request.body);
    exchange_aim(exchange, METHOD_GET, NULL);
    list_append(&exchange->writer->due_again, &exchange->link);
}

void writer_done(struct request *request, const struct reply *reply)
{
    struct exchange *exchange = CONTAINER_OF(request, struct exchange, request);
    bool needs_body = !exchange->is_event && request->method != METHOD_DELETE;
    if (reply->status >= 200 && reply->status < 300 &&
        (!needs_body || json_get(reply->body, "metadata") != NULL)) {
        after_success(exchange, reply);
        return;
    }
    note_failure(exchange, reply);
    int64_t now = exchange->writer->core->agenda.now;
    if (request->method == METHOD_PATCH && outcome_is_unknown(reply)) {
        exchange->in_doubt = true;
        exchange->doubt_ends = now + LONGEST_WRITE;
    }
    /* A repeat that is refused never settles the doubt. A read does, once nothing can land. */
    bool only_a_read_tells = request->method == METHOD_PATCH && exchange->in_doubt &&
                             writer_was_refused(reply) && now >= exchange->doubt_ends;
    bool event_may_pass = exchange->is_event &&
                          (outcome_is_unknown(reply) || reply->status == 429) &&
                          exchange->attempts + 1 < EVENT_ATTEMPTS;
    if (exchange->slot == NULL && !event_may_pass)
        exchange_free(exchange);
    else if (exchange_is_overtaken(exchange))
        exchange_finish(exchange, &(struct reply){.status = 409}, 0);
    else if (reply->status == 409 || only_a_read_tells)
        after_conflict(exchange, reply);
    else if (event_may_pass || (exchange->in_doubt && reply->status != 404))
        repeat_later(exchange, reply);
    else
        give_up(exchange, reply);
}
