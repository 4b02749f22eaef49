/* Sees one job through: starts or finds it, waits for its end, has its output kept, and tells. */
#include "state.h"

#define LOST_AFTER (300 * SECOND)
#define NOT_KEPT "no store is configured (runners.output), so the log and artifacts are not kept"

struct duty {
    struct relay *relay;
    struct channel_user user;
    struct arena arena;
    const char *pod_uid;
    Sluice__V1__RunRequest request;
    bool cancel, followed;
    struct grpc_call *call;
    bool cancel_sent, reader_awaited;
    bool accepted;             /* the executor has answered for it */
    struct runner_news result; /* as far as it is known */
    bool ended, told_started, told_ended;
    const char *log_note;
    struct capture *capture;
};

static void end(struct duty *duty, enum runner_outcome outcome, const char *message)
{
    duty->ended = true;
    duty->result.outcome = outcome;
    duty->result.message = arena_text(&duty->arena, message);
    if (duty->result.finished_at == 0)
        duty->result.finished_at = system_now();
}

static void on_status(void *context, const ProtobufCMessage *reply)
{
    struct duty *duty = context;
    const Sluice__V1__JobStatus *status = (const Sluice__V1__JobStatus *)reply;
    if (duty->ended)
        return;
    duty->accepted = true;
    duty->result.started_at = status->started_at;
    duty->result.finished_at = status->finished_at;
    duty->result.exit_code = status->exit_code;
    if (status->state == SLUICE__V1__JOB_STATUS__STATE__RUNNING)
        return;
    duty->log_note = arena_format(&duty->arena, "%.200s", status->log_note);
    if (status->state == SLUICE__V1__JOB_STATUS__STATE__EXITED)
        end(duty, RUNNER_EXITED, "");
    else if (status->state == SLUICE__V1__JOB_STATUS__STATE__TIMED_OUT)
        end(duty, RUNNER_TIMED_OUT, "");
    else if (status->state == SLUICE__V1__JOB_STATUS__STATE__CANCELED)
        end(duty, RUNNER_CANCELED, "");
    else
        end(duty, RUNNER_LOST, "the pod was told to stop");
}

static void on_done(void *context, enum grpc_status status, const char *message)
{
    struct duty *duty = context;
    duty->call = NULL;
    if (status == GRPC_UNAVAILABLE)
        duty->cancel_sent = false;
    else if (!duty->ended && (status != GRPC_OK || !duty->accepted))
        end(duty, duty->accepted ? RUNNER_LOST : RUNNER_REFUSED, message);
    relay_wake(duty->relay, &duty->user.step);
}

static void call(struct duty *duty, const char *method, const ProtobufCMessage *request)
{
    grpc_cancel(duty->call);
    duty->call = grpc_start(duty->user.channel->connection, method, request,
                            (struct grpc_listener){on_status, on_done, duty});
}

static void wait_until(struct duty *duty, Sluice__V1__StatusRequest__Wait wait)
{
    Sluice__V1__StatusRequest request = SLUICE__V1__STATUS_REQUEST__INIT;
    request.job_id = duty->request.job_id;
    request.wait = wait;
    call(duty, "Status", &request.base);
}

static void drive(struct duty *duty)
{
    if (duty->cancel && !duty->cancel_sent) {
        Sluice__V1__CancelRequest request = SLUICE__V1__CANCEL_REQUEST__INIT;
        request.job_id = duty->request.job_id;
        duty->cancel_sent = true;
        call(duty, "Cancel", &request.base);
    } else if (duty->call == NULL && !duty->accepted) {
        call(duty, "Run", &duty->request.base);
    } else if (duty->call == NULL) {
        wait_until(duty, SLUICE__V1__STATUS_REQUEST__WAIT__UNTIL_ENDED);
    }
}

/* Why the pod will not be heard from again, or NULL. */
static const char *why_lost(struct duty *duty)
{
    const struct channel *channel = duty->user.channel;
    if (channel == NULL)
        return "the pod has gone";
    if (channel->open)
        return NULL;
    int64_t left = channel->down_since + LOST_AFTER - system_uptime();
    if (left <= 0)
        return channel->trouble.message;
    timer_arm(duty->relay->loop, &duty->user.step, left);
    return NULL;
}

static void tell(struct duty *duty, enum runner_news_kind kind, struct runner_news news)
{
    news.kind = kind;
    news.pod_uid = duty->pod_uid;
    news.job_uid = duty->request.job_id;
    relay_tell(duty->relay, news);
}

static bool is_connected(const struct duty *duty)
{
    return duty->user.channel != NULL && duty->user.channel->open;
}

/* With no store, the pod holds the only copy of the log. */
static bool has_let_reader_finish(struct duty *duty)
{
    if (duty->followed && !duty->reader_awaited && duty->accepted && is_connected(duty)) {
        duty->reader_awaited = true;
        wait_until(duty, SLUICE__V1__STATUS_REQUEST__WAIT__UNTIL_READ);
    }
    return !duty->reader_awaited || duty->call == NULL;
}

static void settle_output(struct duty *duty)
{
    struct runner_news news = {.output = RUNNER_OUTPUT_NOT_KEPT, .message = NOT_KEPT};
    if (duty->capture == NULL && !has_let_reader_finish(duty))
        return;
    if (duty->capture != NULL) {
        bool never_ran = duty->result.outcome == RUNNER_REFUSED ||
                         (duty->accepted && duty->result.started_at == 0);
        if (!capture_finish(duty->capture, duty->request.n_artifacts > 0,
                            never_ran ? "" : why_lost(duty), &news))
            return;
        if (!text_is_empty(duty->log_note))
            news.message = arena_format(&duty->arena, "%s%s%s", duty->log_note,
                                        text_is_empty(news.message) ? "" : "; ", news.message);
    }
    /* First, so that the core may give the same job again from inside the news. */
    map_remove(&duty->relay->duties, duty->request.job_id);
    tell(duty, RUNNER_NEWS_OUTPUT, news);
    duty_free(duty);
}

static void on_step(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct duty *duty = timer->data;
    const char *lost = duty->ended ? NULL : why_lost(duty);
    if (lost != NULL)
        end(duty, RUNNER_LOST, lost);
    if (!duty->ended && is_connected(duty))
        drive(duty);
    if (duty->result.started_at != 0 && !duty->told_started) {
        duty->told_started = true;
        tell(duty, RUNNER_NEWS_STARTED, duty->result);
    }
    if (duty->ended && !duty->told_ended) {
        duty->told_ended = true;
        tell(duty, RUNNER_NEWS_ENDED, duty->result);
    }
    if (duty->ended)
        settle_output(duty);
    else if (duty->told_started && duty->capture != NULL)
        capture_follow(duty->capture);
}

static char **copy_texts(struct arena *arena, const char *const *texts, size_t count)
{
    char **copies = ARENA_NEW(arena, char *, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = arena_text(arena, texts[i]);
    return copies;
}

static void add_variable(struct duty *duty, const char *name, const char *value)
{
    Sluice__V1__Variable *variable = ARENA_NEW(&duty->arena, Sluice__V1__Variable, 1);
    sluice__v1__variable__init(variable);
    variable->name = arena_text(&duty->arena, name);
    variable->value = arena_text(&duty->arena, value != NULL ? value : "");
    duty->request.env[duty->request.n_env++] = variable;
}

static void write_request(struct duty *duty, const struct runner_task *task)
{
    Sluice__V1__RunRequest *request = &duty->request;
    sluice__v1__run_request__init(request);
    request->job_id = arena_text(&duty->arena, task->uid);
    request->script = arena_text(&duty->arena, task->script != NULL ? task->script : "");
    request->n_command = task->command_count;
    request->command = copy_texts(&duty->arena, task->command, task->command_count);
    request->n_artifacts = duty->relay->store != NULL ? task->artifact_count : 0;
    request->artifacts = copy_texts(&duty->arena, task->artifacts, request->n_artifacts);
    request->env = ARENA_NEW(&duty->arena, Sluice__V1__Variable *, task->env_count + 2);
    add_variable(duty, "SLUICE_JOB_NAME", task->name);
    add_variable(duty, "SLUICE_JOB_NAMESPACE", task->namespace);
    for (size_t i = 0; i < task->env_count; i++)
        add_variable(duty, task->env[i].name, task->env[i].value);
    request->timeout_ms = (uint64_t)(task->timeout / MILLISECOND);
    request->max_log_bytes = (uint64_t)duty->relay->options.config->runners.max_log_bytes;
}

void duty_take(struct relay *relay, const char *pod_uid, const struct runner_task *task)
{
    struct duty *duty = map_get(&relay->duties, task->uid);
    if (duty == NULL) {
        duty = ALLOC(struct duty);
        duty->relay = relay;
        duty->pod_uid = arena_text(&duty->arena, pod_uid);
        duty->result.exit_code = -1;
        write_request(duty, task);
        timer_prepare(&duty->user.step, on_step, duty);
        struct channel *channel = map_get(&relay->channels, pod_uid);
        if (channel != NULL && channel->attached)
            channel_join(channel, &duty->user);
        if (relay->store != NULL)
            duty->capture = capture_new(relay, duty->request.job_id, &duty->user);
        map_put(&relay->duties, duty->request.job_id, duty);
    }
    duty->cancel |= task->cancel;
    duty->followed |= task->followed;
    relay_wake(relay, &duty->user.step);
}

void duty_forget(struct duty *duty)
{
    if (duty == NULL)
        return;
    duty->cancel = true;
    duty->followed = false;
    capture_free(duty->capture);
    duty->capture = NULL;
    relay_wake(duty->relay, &duty->user.step);
}

void duty_free(struct duty *duty)
{
    if (duty == NULL)
        return;
    if (map_get(&duty->relay->duties, duty->request.job_id) == duty)
        map_remove(&duty->relay->duties, duty->request.job_id);
    grpc_cancel(duty->call);
    capture_free(duty->capture);
    channel_leave(&duty->user);
    ev_timer_stop(duty->relay->loop, &duty->user.step);
    arena_release(&duty->arena);
    free(duty);
}
