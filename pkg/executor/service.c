/* The methods of executor.proto. */
#include <unistd.h>

#include "matches.h"
#include "state.h"

#define MAX_RECORDS 10000
#define MAX_ID_BYTES 128
#define READER_PATIENCE_SECONDS 3.

/* A call that outlasts its request. It is finished before the job's files go. */
struct reader {
    struct executor *executor;
    struct link link;
    struct grpc_call *call;
    uint64_t offset, end;
    Sluice__V1__FollowRequest__Until until;
    bool waits_for_log;
    struct shipment *shipment;
};

static void on_reader_gone(void *context)
{
    struct reader *reader = context;
    list_remove(&reader->link);
    shipment_free(reader->shipment);
    free(reader);
}

static struct reader *add_reader(struct executor *executor, struct grpc_call *call,
                                 void (*drained)(void *context))
{
    struct reader *reader = ALLOC(struct reader);
    *reader = (struct reader){.executor = executor, .call = call};
    list_append(&executor->readers, &reader->link);
    grpc_stream(call, (struct grpc_source){drained, on_reader_gone, reader});
    return reader;
}

void service_wake(struct executor *executor)
{
    LIST_FOR_EACH (struct reader, reader, &executor->readers, link)
        grpc_wake(reader->call);
}

static void send_status(struct executor *executor, struct grpc_call *call,
                        const struct record *record)
{
    Sluice__V1__JobStatus status = record->status;
    if (record == executor->job.record)
        status.log_note = executor->job.log_note.message;
    grpc_send(call, &status.base);
    grpc_finish(call, GRPC_OK, "");
}

static void forget(struct executor *executor, struct record *record)
{
    map_remove(&executor->records_by_id, record->status.job_id);
    list_remove(&record->link);
    free(record->status.job_id);
    free(record);
}

static struct record *remember(struct executor *executor, const char *id)
{
    struct record *oldest = LIST_ITEM(executor->records.first, struct record, link);
    if (executor->records.count >= MAX_RECORDS)
        forget(executor, oldest != executor->job.record
                             ? oldest
                             : LIST_ITEM(oldest->link.next, struct record, link));
    struct record *record = ALLOC(struct record);
    sluice__v1__job_status__init(&record->status);
    record->status.job_id = text_copy(id);
    record->status.exit_code = -1;
    list_append(&executor->records, &record->link);
    map_put(&executor->records_by_id, record->status.job_id, record);
    return record;
}

static bool check_id(const char *id, struct error *error)
{
    return (id[0] != '\0' && strlen(id) <= MAX_ID_BYTES) ||
           error_set(error, "job_id must have 1 to %d bytes", MAX_ID_BYTES);
}

static bool check_run(const Sluice__V1__RunRequest *request, struct error *error)
{
    if ((request->script[0] != '\0') == (request->n_command > 0))
        return error_set(error, "exactly one of script and command must be set");
    for (size_t i = 0; i < request->n_env; i++) {
        if (request->env[i]->name[0] == '\0' || strchr(request->env[i]->name, '=') != NULL)
            return error_set(error, "env[%zu].name must not be empty or hold =", i);
    }
    for (size_t i = 0; i < request->n_artifacts; i++) {
        if (!glob_check(request->artifacts[i], error))
            return error_prefix(error, "artifacts[%zu]: ", i);
    }
    return check_id(request->job_id, error);
}

static enum grpc_status start(struct executor *executor, const Sluice__V1__RunRequest *request,
                              struct error *error)
{
    if (!check_run(request, error))
        return GRPC_INVALID_ARGUMENT;
    if (executor->stopping || job_is_running(&executor->job)) {
        error_set(error, "%s",
                  executor->stopping ? "the pod is stopping" : "another job runs here");
        return GRPC_FAILED_PRECONDITION;
    }
    LIST_FOR_EACH (struct reader, reader, &executor->readers, link)
        grpc_finish(reader->call, GRPC_NOT_FOUND, "the next job has started");
    struct record *record = remember(executor, request->job_id);
    if (job_start(executor, record, request, error))
        return GRPC_OK;
    forget(executor, record);
    return GRPC_INTERNAL;
}

static void run(struct executor *executor, struct grpc_call *call, const void *message)
{
    const Sluice__V1__RunRequest *request = message;
    struct error error;
    enum grpc_status status = GRPC_OK;
    if (map_get(&executor->records_by_id, request->job_id) == NULL)
        status = start(executor, request, &error);
    if (status == GRPC_OK)
        send_status(executor, call, map_get(&executor->records_by_id, request->job_id));
    else
        grpc_finish(call, status, error.message);
}

static void cancel(struct executor *executor, struct grpc_call *call, const void *message)
{
    const Sluice__V1__CancelRequest *request = message;
    struct record *record = map_get(&executor->records_by_id, request->job_id);
    struct error error;
    if (!check_id(request->job_id, &error)) {
        grpc_finish(call, GRPC_INVALID_ARGUMENT, error.message);
        return;
    }
    if (record == NULL) {
        record = remember(executor, request->job_id);
        record->status.state = JOB_STATE(CANCELED);
    } else if (record == executor->job.record) {
        job_stop(executor, JOB_STATE(CANCELED));
    }
    send_status(executor, call, record);
}

static void on_readers_quiet(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    service_wake(timer->data);
}

static void await_end(void *context)
{
    const struct reader *reader = context;
    struct executor *executor = reader->executor;
    if (job_is_running(&executor->job))
        return;
    double wait = executor->last_asked + READER_PATIENCE_SECONDS - ev_now(executor->loop);
    if (reader->waits_for_log && !executor->job.log_was_read && wait > 0) {
        executor->readers_quiet.repeat = wait;
        ev_timer_again(executor->loop, &executor->readers_quiet);
        return;
    }
    ev_timer_stop(executor->loop, &executor->readers_quiet);
    send_status(executor, reader->call, executor->job.record);
}

static void status(struct executor *executor, struct grpc_call *call, const void *message)
{
    const Sluice__V1__StatusRequest *request = message;
    const struct record *record = request->job_id[0] == '\0'
                                      ? executor->job.record
                                      : map_get(&executor->records_by_id, request->job_id);
    if (record == NULL)
        grpc_finish(call, GRPC_NOT_FOUND, "no such job");
    else if (record != executor->job.record ||
             request->wait == SLUICE__V1__STATUS_REQUEST__WAIT__NO)
        send_status(executor, call, record);
    else
        add_reader(executor, call, await_end)->waits_for_log =
            request->wait == SLUICE__V1__STATUS_REQUEST__WAIT__UNTIL_READ;
}

/* Finishes the call if not. */
static bool has_files(const struct executor *executor, struct grpc_call *call, const char *id)
{
    const struct record *record = executor->job.record;
    if (record != NULL && text_equal(record->status.job_id, id))
        return true;
    grpc_finish(call, GRPC_NOT_FOUND, "this pod has no output of that job");
    return false;
}

static void send_log(void *context)
{
    struct reader *reader = context;
    struct job *job = &reader->executor->job;
    uint8_t bytes[PIECE_BYTES];
    size_t wanted =
        (size_t)MIN_OF(sizeof bytes, MIN_OF(job->log_bytes, reader->end) - reader->offset);
    if (pread(job->log, bytes, wanted, (off_t)reader->offset) != (ssize_t)wanted) {
        grpc_finish(reader->call, GRPC_INTERNAL, "cannot read the log");
        return;
    }
    Sluice__V1__Output output = SLUICE__V1__OUTPUT__INIT;
    output.offset = reader->offset;
    output.data = (ProtobufCBinaryData){wanted, bytes};
    reader->offset += wanted;
    bool caught_up = reader->offset == job->log_bytes;
    output.last = caught_up && !job_is_running(job);
    if (wanted > 0 || output.last) {
        reader->executor->last_asked = ev_now(reader->executor->loop);
        grpc_send(reader->call, &output.base);
    }
    bool enough = reader->until == SLUICE__V1__FOLLOW_REQUEST__UNTIL__CAUGHT_UP ||
                  (reader->until == SLUICE__V1__FOLLOW_REQUEST__UNTIL__NEWS && wanted > 0);
    if (output.last || reader->offset == reader->end || (caught_up && enough))
        grpc_finish(reader->call, GRPC_OK, "");
    if (output.last) {
        job->log_was_read = true;
        service_wake(reader->executor);
    }
}

static void follow(struct executor *executor, struct grpc_call *call, const void *message)
{
    const Sluice__V1__FollowRequest *request = message;
    if (!has_files(executor, call, request->job_id))
        return;
    if (request->offset > executor->job.log_bytes) {
        grpc_finish(call, GRPC_OUT_OF_RANGE, "offset is past the end of the log");
        return;
    }
    struct reader *reader = add_reader(executor, call, send_log);
    reader->offset = request->offset;
    reader->until = request->until;
    if (request->max_bytes == 0 ||
        __builtin_add_overflow(request->offset, request->max_bytes, &reader->end))
        reader->end = UINT64_MAX;
}

static void send_artifacts(void *context)
{
    const struct reader *reader = context;
    reader->executor->last_asked = ev_now(reader->executor->loop);
    if (!shipment_advance(reader->shipment, reader->call))
        reader->executor->job.artifacts_were_fetched = true;
}

static void fetch(struct executor *executor, struct grpc_call *call, const void *message)
{
    const Sluice__V1__FetchRequest *request = message;
    if (!has_files(executor, call, request->job_id))
        return;
    if (job_is_running(&executor->job))
        grpc_finish(call, GRPC_FAILED_PRECONDITION, "the job has not ended");
    else
        add_reader(executor, call, send_artifacts)->shipment =
            shipment_new(&executor->job, request->max_bytes);
}

void service_answer(struct executor *executor, struct grpc_call *call, const char *method,
                    const ProtobufCMessage *request)
{
    static const struct {
        const char *name;
        void (*answer)(struct executor *executor, struct grpc_call *call, const void *request);
    } methods[] = {{"Run", run},
                   {"Follow", follow},
                   {"Cancel", cancel},
                   {"Status", status},
                   {"FetchArtifacts", fetch}};
    for (size_t i = 0; i < ARRAY_LENGTH(methods); i++) {
        if (text_equal(methods[i].name, method))
            methods[i].answer(executor, call, request);
    }
}

void service_prepare(struct executor *executor)
{
    ev_init(&executor->readers_quiet, on_readers_quiet);
    executor->readers_quiet.data = executor;
}

void service_release(struct executor *executor)
{
    LIST_FOR_EACH (struct record, record, &executor->records, link)
        forget(executor, record);
    map_release(&executor->records_by_id);
}
