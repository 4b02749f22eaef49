/*
 * The relay's state, shared by its files. Callbacks only note what has happened and wake a step,
 * which runs from the loop; so nothing is freed, and the core is never told, under its own caller.
 */
#ifndef SLUICE_RELAY_STATE_H
#define SLUICE_RELAY_STATE_H
#include <executor.pb-c.h>

#include "sluice/api/runner_link.h"
#include "sluice/grpc.h"
#include "sluice/kube.h"
#include "sluice/kube/timer.h"
#include "sluice/relay.h"
#include "sluice/store.h"
#include "sluice/x509.h"

struct authority {
    struct reflector *reflector;
    struct kube_call *call;
    struct kube_trouble trouble;
    ev_timer step;
    bool listed, seen_in_list;
    bool wanted;             /* by the core, so this replica leads */
    char *resource_version;  /* NULL if the Secret is absent */
    struct x509_pair pair;   /* zeroed unless it is usable */
    char *image, *announced; /* the certificate that the core was last told of */
};

struct relay {
    struct relay_options options;
    struct ev_loop *loop;
    const struct logger *logger;
    struct store *store; /* NULL if output is not kept */
    struct authority authority;
    struct map channels, duties; /* by the pod's UID, and by the job's */
    struct list readings;
    ev_timer sweep;
    struct store_task *listing;
};

/* The connection to one pod, made again for as long as the core or a reader wants it. */
struct channel {
    struct relay *relay;
    char *pod_uid;
    struct executor_address address;
    struct x509_pair credential;
    int64_t credential_expires;
    struct grpc_connection *connection;
    bool open, attached;
    bool owes_greeting; /* POD_READY has not been told of this connection */
    bool told_unreachable, warned;
    int64_t down_since, retry_at, last_used; /* of system_uptime */
    struct error trouble;
    struct list users;
    ev_timer step;
};

/* Its step is woken whenever the channel opens, closes or is detached. */
struct channel_user {
    struct channel *channel; /* NULL once it is detached */
    struct link link;
    ev_timer step;
};

static inline void relay_wake(const struct relay *relay, ev_timer *step)
{
    timer_arm(relay->loop, step, 0);
}

/* relay.c */
void relay_tell(struct relay *relay, struct runner_news news);

/* authority.c */
void authority_prepare(struct relay *relay);
/* Begins to follow the Secret. */
void authority_follow(struct relay *relay);
void authority_release(struct relay *relay);

/* channel.c */
struct channel *channel_get(struct relay *relay, const char *pod_uid,
                            const struct executor_address *address);
void channel_attach(struct channel *channel);
void channel_join(struct channel *channel, struct channel_user *user);
void channel_leave(struct channel_user *user);
/* Its calls end, and its users are left without it. Accepts NULL. */
void channel_free(struct channel *channel);

/* duty.c: one job, from its start until its output is stored. */
struct duty;
void duty_take(struct relay *relay, const char *pod_uid, const struct runner_task *task);
/* Both accept NULL. */
void duty_forget(struct duty *duty);
void duty_free(struct duty *duty);

/* capture.c: copies one job's output from its pod into the store. */
struct capture;
/* Borrows all. Wakes the user's step as it gets on. */
struct capture *capture_new(struct relay *relay, const char *job_uid, struct channel_user *user);
/* While the job runs. */
void capture_follow(struct capture *capture);
/*
 * Once it has ended. With nothing_more, the pod is not asked again, and that is the reason; empty
 * if nothing is missing. Returns whether news has been filled in.
 */
bool capture_finish(struct capture *capture, bool has_artifacts, const char *nothing_more,
                    struct runner_news *news);
void capture_free(struct capture *capture);

/* reading.c: serves output. */
void readings_route(struct relay *relay);
void readings_break(struct relay *relay);
#endif
