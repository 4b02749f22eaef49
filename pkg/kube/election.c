/* Reads, claims, renews and frees the Lease, with one call at a time. */
#include "sluice/kube/election.h"

#include <unistd.h>

#include "sluice/kube/timer.h"

/* A standby looks this often in each retry period, which bounds the handover after a release. */
#define LOOKS_PER_RETRY_PERIOD 4

struct election {
    struct kube *kube;
    struct election_options options;
    struct lease lease;
    char *identity, *collection_path, *path, *action;
    struct kube_call *call;
    ev_timer next_step, deadline;
    struct kube_trouble trouble;
    int64_t sent_at;
    bool current; /* the Lease is as last seen, for all we know */
    bool claimed, won, resigning, over;
};

static void finish(struct election *election)
{
    election->over = true;
    kube_lead_until(election->kube, 0);
    kube_cancel(election->call);
    election->call = NULL;
    ev_timer_stop(kube_loop(election->kube), &election->next_step);
    ev_timer_stop(kube_loop(election->kube), &election->deadline);
}

static void lose(struct election *election, const char *cause)
{
    finish(election);
    election->options.lost(election->options.context, cause);
}

static void on_deadline(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct election *election = timer->data;
    struct error cause;
    error_set(&cause, "it was not renewed for %s",
              duration_format(election->lease.settings.renew_deadline).text);
    lose(election, cause.message);
}

/* Ends a call. Returns false if the time to renew has run out meanwhile. */
static bool still_in_time(struct election *election)
{
    election->call = NULL;
    if (!election->won || election->resigning || kube_leads(election->kube))
        return true;
    on_deadline(NULL, &election->deadline, 0);
    return false;
}

static void step_after(struct election *election, int64_t wait)
{
    timer_arm(kube_loop(election->kube), &election->next_step, wait);
}

static void retry(struct election *election, const struct reply *reply)
{
    /* A conflict only means that another replica was quicker. */
    int64_t wait = reply->status == 409 ? 0
                                        : kube_trouble_note(election->kube, &election->trouble,
                                                            election->action, reply);
    election->current = false;
    step_after(election, MIN_OF(wait, election->lease.settings.retry_period));
}

static bool holds_lease(const struct reply *reply)
{
    return kube_succeeded(reply) && json_get(reply->body, "spec") != NULL;
}

static void on_written(void *context, const struct reply *reply)
{
    struct election *election = context;
    const struct lease_settings *settings = &election->lease.settings;
    if (!still_in_time(election))
        return;
    if (!holds_lease(reply)) {
        retry(election, reply);
        return;
    }
    int64_t now = system_uptime();
    kube_trouble_clear(&election->trouble);
    lease_observe(&election->lease, reply->body, now);
    step_after(election,
               election->resigning ? 0 : election->sent_at + settings->retry_period - now);
    if (election->resigning)
        return;
    /* The others count from when they saw the write, which cannot be before it was sent. */
    int64_t until = time_add(election->sent_at, settings->renew_deadline);
    kube_lead_until(election->kube, until);
    timer_arm(kube_loop(election->kube), &election->deadline, until - now);
    if (election->won)
        return;
    election->won = true;
    log_info(kube_logger(election->kube), "won the Lease %s/%s as %s", settings->namespace,
             settings->name, settings->identity);
    election->options.won(election->options.context);
}

static void on_read(void *context, const struct reply *reply)
{
    struct election *election = context;
    struct lease *lease = &election->lease;
    if (!still_in_time(election))
        return;
    if (!holds_lease(reply) && reply->status != 404) {
        retry(election, reply);
        return;
    }
    char *before = text_copy(lease_holder(lease));
    lease_observe(lease, reply->status == 404 ? NULL : reply->body, system_uptime());
    const char *holder = lease_holder(lease);
    if (holder != NULL && !lease_is_ours(lease) && !text_equal(holder, before))
        log_info(kube_logger(election->kube), "standing by: %s holds the Lease", holder);
    free(before);
    election->current = true;
    if (election->won && !election->resigning && !lease_is_ours(lease))
        lose(election, "its holder was changed");
    else
        step_after(election, 0);
}

static void ask(struct election *election, struct kube_request request)
{
    request.resource = "leases";
    request.lane = KUBE_LANE_LEASE;
    /* Leaves time for another connection if this one has gone silent. */
    request.patience = election->lease.settings.renew_deadline / 2;
    request.context = election;
    election->sent_at = system_uptime();
    election->call = kube_call(election->kube, &request);
}

static void write_lease(struct election *election)
{
    bool exists = election->lease.exists;
    struct buffer body = {0};
    if (election->resigning)
        lease_write_surrender(&election->lease, system_now(), &body);
    else
        lease_write_claim(&election->lease, system_now(), &body);
    election->claimed = true;
    ask(election, (struct kube_request){.method = exists ? "PUT" : "POST",
                                        .path = exists ? election->path : election->collection_path,
                                        .body = body.data,
                                        .done = on_written});
    buffer_release(&body);
}

static void step(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct election *election = timer->data;
    const struct lease *lease = &election->lease;
    if (!still_in_time(election))
        return;
    int64_t wait = lease_free_at(lease) - system_uptime();
    if (!election->current) {
        ask(election, (struct kube_request){.path = election->path, .done = on_read});
    } else if (election->resigning && !(lease->exists && lease_is_ours(lease))) {
        finish(election);
    } else if (wait <= 0) {
        write_lease(election);
    } else {
        election->current = false;
        kube_trouble_clear(&election->trouble);
        step_after(election, MIN_OF(wait, lease->settings.retry_period / LOOKS_PER_RETRY_PERIOD));
    }
}

static char *make_identity(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return text_format("%s_%016jx", host, (uintmax_t)system_random(INT64_MAX));
}

struct election *election_new(struct kube *kube, const struct election_options *options)
{
    struct election *election = ALLOC(struct election);
    struct lease_settings *settings = &election->lease.settings;
    election->kube = kube;
    election->options = *options;
    *settings = options->lease;
    kube_set_lease_margin(kube, settings->duration - settings->renew_deadline);
    if (settings->identity == NULL)
        settings->identity = election->identity = make_identity();
    struct buffer path = {0};
    buffer_add(&path, "/apis/coordination.k8s.io/v1/namespaces/");
    buffer_add_url_escaped(&path, settings->namespace);
    buffer_add(&path, "/leases");
    election->collection_path = text_copy(path.data);
    buffer_add(&path, "/");
    buffer_add_url_escaped(&path, settings->name);
    election->path = buffer_take(&path);
    election->action = text_format("use the Lease %s/%s", settings->namespace, settings->name);
    timer_prepare(&election->next_step, step, election);
    timer_prepare(&election->deadline, on_deadline, election);
    step_after(election, 0);
    return election;
}

void election_free(struct election *election)
{
    if (election == NULL)
        return;
    finish(election);
    lease_release(&election->lease);
    free(election->identity);
    free(election->collection_path);
    free(election->path);
    free(election->action);
    free(election);
}

void election_resign(struct election *election)
{
    election->resigning = true;
    kube_lead_until(election->kube, 0);
    ev_timer_stop(kube_loop(election->kube), &election->deadline);
    if (!election->claimed)
        finish(election);
    else if (election->call == NULL && !election->over)
        step_after(election, 0);
}

bool election_is_over(const struct election *election)
{
    return election->over;
}
