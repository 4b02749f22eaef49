/*
 * Copies a job's log, and then its artifacts, into a draft, and commits it. The pod runs the user's
 * code, so the limits that it was given are held here again.
 */
#include "index.h"
#include "state.h"

/* For the line that says that the log was cut. */
#define LOG_SLACK 256
#define MAX_NOTES 3

enum stage { STAGE_LOG, STAGE_ARTIFACTS, STAGE_FETCHED, STAGE_STORING, STAGE_OVER };

struct capture {
    struct relay *relay;
    struct channel_user *user;
    const char *uid;
    enum stage stage;
    struct store_draft *draft;
    struct grpc_call *call;
    struct store_task *task;
    int64_t log_bytes;
    bool log_is_whole;
    struct index index;
    struct buffer notes;
    size_t note_count;
    struct error fault;   /* the first */
    bool pod_has_nothing; /* so an earlier leader's commit may be all that there is */
    struct arena arena;
    struct runner_news news;
};

struct capture *capture_new(struct relay *relay, const char *job_uid, struct channel_user *user)
{
    struct capture *capture = ALLOC(struct capture);
    capture->relay = relay;
    capture->uid = job_uid;
    capture->user = user;
    return capture;
}

static void wake(const struct capture *capture)
{
    relay_wake(capture->relay, &capture->user->step);
}

static void give_up(struct capture *capture, const char *fault)
{
    if (capture->fault.message[0] == '\0')
        error_set(&capture->fault, "%s", fault);
    grpc_cancel(capture->call);
    capture->call = NULL;
    capture->stage = STAGE_FETCHED;
    wake(capture);
}

static bool open_draft(struct capture *capture)
{
    struct error error;
    if (capture->draft == NULL)
        capture->draft = store_draft_open(capture->relay->store, capture->uid, &error);
    if (capture->draft == NULL)
        give_up(capture, error.message);
    return capture->draft != NULL;
}

/* It starts from 0 after a change of leader, writing the same bytes over those that are there. */
static void on_output(void *context, const ProtobufCMessage *reply)
{
    struct capture *capture = context;
    const Sluice__V1__Output *output = (const Sluice__V1__Output *)reply;
    int64_t end = capture->log_bytes + (int64_t)output->data.len;
    struct error error;
    if (end > capture->relay->options.config->runners.max_log_bytes + LOG_SLACK) {
        give_up(capture, "the log is longer than runners.output.maxLogSize");
    } else if (!store_draft_write(capture->draft, STORE_LOG, capture->log_bytes, output->data.data,
                                  output->data.len, &error)) {
        give_up(capture, error.message);
    } else {
        capture->log_bytes = end;
        capture->log_is_whole = output->last;
    }
}

static bool take_piece(struct capture *capture, const Sluice__V1__ArtifactPiece *piece,
                       struct error *error)
{
    struct index *index = &capture->index;
    if (piece->note[0] != '\0' && capture->note_count++ < MAX_NOTES)
        buffer_format(&capture->notes, "; %.*s", (int)text_prefix_length(piece->note, 300),
                      piece->note);
    if (piece->name[0] != '\0' && !index_open_file(index, piece->name, piece->executable, error))
        return false;
    if (piece->data.len == 0)
        return true;
    int64_t offset = index->bytes + index->open_bytes;
    if (index->name == NULL)
        return error_set(error, "the pod sent an artifact with no name");
    if (offset + (int64_t)piece->data.len >
        capture->relay->options.config->runners.max_artifact_bytes)
        return error_set(error, "the artifacts are larger than runners.output.maxArtifactsSize");
    index_add_bytes(index, piece->data.data, piece->data.len);
    return store_draft_write(capture->draft, STORE_ARTIFACTS, offset, piece->data.data,
                             piece->data.len, error);
}

static void on_piece(void *context, const ProtobufCMessage *reply)
{
    struct error error;
    if (!take_piece(context, (const Sluice__V1__ArtifactPiece *)reply, &error))
        give_up(context, error.message);
}

static void on_fetched(void *context, enum grpc_status status, const char *message)
{
    struct capture *capture = context;
    capture->call = NULL;
    wake(capture);
    if (status == GRPC_UNAVAILABLE)
        return;
    if (status != GRPC_OK || !capture->log_is_whole) {
        capture->pod_has_nothing = status == GRPC_NOT_FOUND;
        give_up(capture, arena_format(&capture->arena, "cannot fetch the %s: %s",
                                      capture->stage == STAGE_LOG ? "log" : "artifacts", message));
        return;
    }
    index_close_file(&capture->index);
    capture->stage++;
}

static bool may_call(struct capture *capture)
{
    const struct channel *channel = capture->user->channel;
    return capture->call == NULL && channel != NULL && channel->open && open_draft(capture);
}

void capture_follow(struct capture *capture)
{
    if (capture->stage != STAGE_LOG || !may_call(capture))
        return;
    Sluice__V1__FollowRequest request = SLUICE__V1__FOLLOW_REQUEST__INIT;
    request.job_id = (char *)capture->uid;
    request.offset = (uint64_t)capture->log_bytes;
    capture->call = grpc_start(capture->user->channel->connection, "Follow", &request.base,
                               (struct grpc_listener){on_output, on_fetched, capture});
}

static void fetch_artifacts(struct capture *capture)
{
    if (!may_call(capture))
        return;
    store_draft_clear(capture->draft, STORE_INDEX);
    store_draft_clear(capture->draft, STORE_ARTIFACTS);
    index_release(&capture->index);
    buffer_clear(&capture->notes);
    capture->note_count = 0;
    Sluice__V1__FetchRequest request = SLUICE__V1__FETCH_REQUEST__INIT;
    request.job_id = (char *)capture->uid;
    request.max_bytes = (uint64_t)capture->relay->options.config->runners.max_artifact_bytes;
    capture->call = grpc_start(capture->user->channel->connection, "FetchArtifacts", &request.base,
                               (struct grpc_listener){on_piece, on_fetched, capture});
}

static void conclude(struct capture *capture)
{
    capture->task = NULL;
    capture->stage = STAGE_OVER;
    wake(capture);
}

static void conclude_with_nothing(struct capture *capture, const char *fault)
{
    log_warning(capture->relay->logger, "cannot store the output of %s: %s", capture->uid, fault);
    capture->news = (struct runner_news){.output = RUNNER_OUTPUT_FAILED,
                                         .message = arena_text(&capture->arena, fault)};
    conclude(capture);
}

static void on_committed(void *context, const struct store_result *result)
{
    if (result->status == STORE_OK)
        conclude(context);
    else
        conclude_with_nothing(context, result->message);
}

static void summarize(struct capture *capture)
{
    if (capture->note_count > MAX_NOTES)
        buffer_format(&capture->notes, "; and %zu more", capture->note_count - MAX_NOTES);
    bool failed = capture->fault.message[0] != '\0';
    const char *notes = buffer_text(&capture->notes);
    capture->news = (struct runner_news){
        .output = failed ? RUNNER_OUTPUT_FAILED : RUNNER_OUTPUT_STORED,
        .message = arena_format(&capture->arena, "%s%s", capture->fault.message,
                                notes + (failed ? 0 : strspn(notes, "; "))),
        .log_bytes = store_draft_size(capture->draft, STORE_LOG),
        .artifact_bytes = capture->index.bytes,
        .artifact_count = capture->index.count};
}

/* After a fault too, since half a log says more than none. */
static void commit(struct capture *capture)
{
    if (!open_draft(capture)) {
        conclude_with_nothing(capture, capture->fault.message);
        return;
    }
    struct buffer text = {0};
    struct error error;
    summarize(capture);
    index_write(&capture->index, &capture->news, &text);
    store_draft_clear(capture->draft, STORE_INDEX);
    if (store_draft_write(capture->draft, STORE_INDEX, 0, text.data, text.length, &error)) {
        capture->task = store_commit(capture->draft, on_committed, capture);
        capture->draft = NULL;
    } else {
        conclude_with_nothing(capture, error.message);
    }
    buffer_release(&text);
}

static void on_earlier_index(void *context, const struct store_result *result)
{
    struct capture *capture = context;
    capture->task = NULL;
    if (result->status == STORE_OK &&
        index_read(&capture->arena, result->bytes, result->length, &capture->news))
        conclude(capture);
    else if (result->status == STORE_FAILED)
        conclude_with_nothing(capture, result->message);
    else
        commit(capture);
}

bool capture_finish(struct capture *capture, bool has_artifacts, const char *nothing_more,
                    struct runner_news *news)
{
    if (capture->stage == STAGE_LOG && capture->log_is_whole && capture->call == NULL)
        capture->stage = STAGE_ARTIFACTS;
    if (capture->stage == STAGE_ARTIFACTS && !has_artifacts)
        capture->stage = STAGE_FETCHED;
    if (capture->stage < STAGE_FETCHED && nothing_more != NULL) {
        capture->pod_has_nothing = true;
        give_up(capture, nothing_more[0] == '\0'
                             ? ""
                             : arena_format(&capture->arena, "%s: %s",
                                            capture->log_is_whole
                                                ? "the artifacts were not all fetched"
                                                : "the log is kept only as far as it was fetched",
                                            nothing_more));
    }
    if (capture->stage == STAGE_LOG) {
        capture_follow(capture);
    } else if (capture->stage == STAGE_ARTIFACTS) {
        fetch_artifacts(capture);
    } else if (capture->stage == STAGE_FETCHED) {
        capture->stage = STAGE_STORING;
        if (capture->pod_has_nothing)
            capture->task = store_read(capture->relay->store, capture->uid, STORE_INDEX, 0,
                                       JSON_MAX_BYTES, on_earlier_index, capture);
        else
            commit(capture);
    }
    *news = capture->news;
    return capture->stage == STAGE_OVER;
}

void capture_free(struct capture *capture)
{
    if (capture == NULL)
        return;
    grpc_cancel(capture->call);
    store_cancel(capture->task);
    store_draft_close(capture->draft);
    index_release(&capture->index);
    buffer_release(&capture->notes);
    arena_release(&capture->arena);
    free(capture);
}
