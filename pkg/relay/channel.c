/* Keeps a connection to one pod's executor, and tells the core when it comes and goes. */
#include <errno.h>

#include "state.h"

#define HOUR (3600 * SECOND)
/* Either side of now, for a node whose clock is wrong. Its key never leaves this process. */
#define CREDENTIAL_MARGIN (24 * HOUR)
#define MIN_PAUSE (20 * MILLISECOND)
#define MAX_PAUSE SECOND
#define UNREACHABLE_AFTER (10 * SECOND)
/* Of a channel that only readers have used. */
#define IDLE_LIFE (30 * SECOND)

static void wake_users(const struct channel *channel)
{
    LIST_FOR_EACH (struct channel_user, user, &channel->users, link)
        relay_wake(channel->relay, &user->step);
}

/* A pod that is starting is tried often, and one that has been down for long, seldom. */
static void pause_before_retry(struct channel *channel)
{
    int64_t now = system_uptime(), pause = (now - channel->down_since) / 20;
    channel->retry_at = now + MIN_OF(MAX_OF(pause, MIN_PAUSE), MAX_PAUSE);
    timer_arm(channel->relay->loop, &channel->step, channel->retry_at - now);
}

static void tell_unreachable(struct channel *channel)
{
    if (!channel->attached || channel->told_unreachable)
        return;
    channel->told_unreachable = true;
    relay_tell(channel->relay, (struct runner_news){.kind = RUNNER_NEWS_POD_UNREACHABLE,
                                                    .pod_uid = channel->pod_uid,
                                                    .message = channel->trouble.message});
}

static void note_trouble(struct channel *channel, const char *cause)
{
    struct error before = channel->trouble;
    error_set(&channel->trouble, "cannot reach the executor at %s port %d: %s", channel->address.ip,
              channel->address.port, cause);
    channel->told_unreachable &= text_equal(before.message, channel->trouble.message);
}

static void on_closed(void *context, const char *cause)
{
    struct channel *channel = context;
    bool was_open = channel->open;
    channel->connection = NULL;
    channel->open = false;
    note_trouble(channel, cause);
    /* Pods end and start all the time, so only one that listens and will not do is worth a line. */
    bool is_routine = was_open || text_equal(cause, strerror(ECONNREFUSED));
    if (!is_routine && !channel->warned) {
        channel->warned = true;
        log_warning(channel->relay->logger, "runner pod %s: %s", channel->pod_uid,
                    channel->trouble.message);
    }
    if (was_open) {
        channel->down_since = system_uptime();
        wake_users(channel);
    }
    pause_before_retry(channel);
    if (was_open || !is_routine)
        tell_unreachable(channel);
}

static void on_opened(void *context)
{
    struct channel *channel = context;
    channel->open = channel->owes_greeting = true;
    wake_users(channel);
    relay_wake(channel->relay, &channel->step);
}

static bool renew_credential(struct channel *channel, struct error *error)
{
    const struct x509_pair *authority = &channel->relay->authority.pair;
    int64_t now = system_now();
    if (authority->certificate == NULL)
        return error_set(error, "the runners' authority has not been read");
    if (now < channel->credential_expires)
        return true;
    x509_pair_release(&channel->credential);
    const struct x509_profile profile = {.common_name = channel->pod_uid,
                                         .not_before = now - CREDENTIAL_MARGIN,
                                         .not_after = now + CREDENTIAL_MARGIN,
                                         .client = true};
    if (!x509_issue(&profile, authority, &channel->credential, error))
        return false;
    channel->credential_expires = now + HOUR;
    return true;
}

static void connect_now(struct channel *channel)
{
    struct error error;
    struct grpc_wire *wire = NULL;
    if (renew_credential(channel, &error))
        wire = grpc_dial(&(struct grpc_dial){.ip = channel->address.ip,
                                             .port = channel->address.port,
                                             .fingerprint = channel->address.fingerprint,
                                             .certificate = channel->credential.certificate,
                                             .key = channel->credential.key},
                         &error);
    if (wire == NULL) {
        note_trouble(channel, error.message);
        pause_before_retry(channel);
        return;
    }
    channel->connection =
        grpc_connection_new(&(struct grpc_options){.loop = channel->relay->loop,
                                                   .wire = wire,
                                                   .service = &sluice__v1__executor__descriptor,
                                                   .opened = on_opened,
                                                   .closed = on_closed,
                                                   .context = channel});
}

static void tell_ready(struct channel *channel, const Sluice__V1__JobStatus *last)
{
    channel->told_unreachable = false;
    relay_tell(channel->relay, (struct runner_news){.kind = RUNNER_NEWS_POD_READY,
                                                    .pod_uid = channel->pod_uid,
                                                    .job_uid = last ? last->job_id : NULL,
                                                    .started_at = last ? last->started_at : 0,
                                                    .finished_at = last ? last->finished_at : 0});
}

static void on_last_job(void *context, const ProtobufCMessage *reply)
{
    tell_ready(context, (const Sluice__V1__JobStatus *)reply);
}

static void on_greeted(void *context, enum grpc_status status, const char *message)
{
    (void)message;
    if (status == GRPC_NOT_FOUND)
        tell_ready(context, NULL);
}

static void on_step(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct channel *channel = timer->data;
    int64_t now = system_uptime();
    bool unused = !channel->attached && channel->users.count == 0;
    if (unused && (!channel->open || now - channel->last_used >= IDLE_LIFE)) {
        channel_free(channel);
    } else if (unused) {
        timer_arm(loop, timer, channel->last_used + IDLE_LIFE - now);
    } else if (channel->open && channel->attached && channel->owes_greeting) {
        const Sluice__V1__StatusRequest request = SLUICE__V1__STATUS_REQUEST__INIT;
        channel->owes_greeting = false;
        grpc_start(channel->connection, "Status", &request.base,
                   (struct grpc_listener){on_last_job, on_greeted, channel});
    } else if (channel->connection == NULL && now < channel->retry_at) {
        timer_arm(loop, timer, channel->retry_at - now);
    } else if (channel->connection == NULL) {
        connect_now(channel);
        if (now - channel->down_since >= UNREACHABLE_AFTER)
            tell_unreachable(channel);
    }
}

struct channel *channel_get(struct relay *relay, const char *pod_uid,
                            const struct executor_address *address)
{
    struct channel *channel = map_get(&relay->channels, pod_uid);
    if (channel == NULL) {
        channel = ALLOC(struct channel);
        channel->relay = relay;
        channel->pod_uid = text_copy(pod_uid);
        channel->down_since = system_uptime();
        timer_prepare(&channel->step, on_step, channel);
        map_put(&relay->channels, channel->pod_uid, channel);
        authority_follow(relay);
    }
    channel->address = *address;
    relay_wake(relay, &channel->step);
    return channel;
}

void channel_attach(struct channel *channel)
{
    channel->attached = true;
    relay_wake(channel->relay, &channel->step);
}

void channel_join(struct channel *channel, struct channel_user *user)
{
    user->channel = channel;
    list_append(&channel->users, &user->link);
}

void channel_leave(struct channel_user *user)
{
    struct channel *channel = user->channel;
    if (channel == NULL)
        return;
    list_remove(&user->link);
    user->channel = NULL;
    channel->last_used = system_uptime();
    relay_wake(channel->relay, &channel->step);
}

void channel_free(struct channel *channel)
{
    if (channel == NULL)
        return;
    grpc_connection_free(channel->connection);
    wake_users(channel);
    LIST_FOR_EACH (struct channel_user, user, &channel->users, link)
        channel_leave(user);
    ev_timer_stop(channel->relay->loop, &channel->step);
    map_remove(&channel->relay->channels, channel->pod_uid);
    x509_pair_release(&channel->credential);
    free(channel->pod_uid);
    free(channel);
}
