/* Links the core to the channels and duties, and deletes the output of jobs that have gone. */
#include <sys/resource.h>

#include "sluice/api/object.h"
#include "sluice/kube/pump.h"
#include "sluice/manager.h"
#include "state.h"

#define SWEEP_PERIOD (600 * SECOND)
#define SWEEP_RETRY (30 * SECOND)
#define LEAD_CHECK SECOND

void relay_tell(struct relay *relay, struct runner_news news)
{
    if (news.message == NULL)
        news.message = "";
    manager_runner_news(relay->options.manager, &news);
    pump_wake(relay->options.pump);
}

static void prepare(void *context)
{
    struct relay *relay = context;
    /* A busy pod takes five descriptors, and some runtimes start a container with only 1,024. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    relay->authority.wanted = true;
    authority_follow(relay);
    relay_wake(relay, &relay->authority.step);
}

static void attach(void *context, const char *pod_uid, const struct executor_address *address)
{
    channel_attach(channel_get(context, pod_uid, address));
}

static void detach(void *context, const char *pod_uid)
{
    const struct relay *relay = context;
    channel_free(map_get(&relay->channels, pod_uid));
}

static void run(void *context, const char *pod_uid, const struct runner_task *task)
{
    duty_take(context, pod_uid, task);
}

static void forget(void *context, const char *job_uid)
{
    struct relay *relay = context;
    duty_forget(map_get(&relay->duties, job_uid));
    if (relay->store != NULL)
        store_remove(relay->store, job_uid);
}

static void spare(void *context, const struct object *job)
{
    map_remove(context, job->uid);
}

/* Only the leader stores, and only for jobs in its cache, which was current when it began to lead.
 */
static void on_listed(void *context, const struct store_result *result)
{
    struct relay *relay = context;
    relay->listing = NULL;
    timer_arm(relay->loop, &relay->sweep, result->status == STORE_OK ? SWEEP_PERIOD : SWEEP_RETRY);
    if (result->status != STORE_OK) {
        log_warning(relay->logger, "cannot look for the output of deleted RunnerJobs: %s",
                    result->message);
        return;
    }
    if (!kube_leads(relay->options.kube))
        return;
    struct map orphans = {0};
    VECTOR_FOR_EACH (char, uid, result->uids)
        map_put(&orphans, uid, uid);
    manager_each(relay->options.manager, KIND_RUNNER_JOB, spare, &orphans);
    if (orphans.count > 0)
        log_info(relay->logger, "deleting the output of %zu RunnerJobs that have gone",
                 orphans.count);
    MAP_FOR_EACH (const char, uid, &orphans)
        forget(relay, uid);
    map_release(&orphans);
}

static void on_sweep(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct relay *relay = timer->data;
    if (pump_is_leading(relay->options.pump))
        relay->listing = store_list(relay->store, on_listed, relay);
    else
        timer_arm(loop, timer, LEAD_CHECK);
}

static bool open_store(struct relay *relay, struct error *error)
{
    const struct config_runners *config = &relay->options.config->runners;
    const struct store_options options = {.loop = relay->loop,
                                          .logger = relay->logger,
                                          .directory = config->directory,
                                          .endpoint = config->s3.endpoint,
                                          .bucket = config->s3.bucket,
                                          .prefix = config->s3.prefix,
                                          .region = config->s3.region,
                                          .access_key = getenv("AWS_ACCESS_KEY_ID"),
                                          .secret_key = getenv("AWS_SECRET_ACCESS_KEY"),
                                          .session_token = getenv("AWS_SESSION_TOKEN"),
                                          .authorities_file = getenv("AWS_CA_BUNDLE")};
    if (!text_is_empty(options.endpoint) &&
        (text_is_empty(options.access_key) || text_is_empty(options.secret_key)))
        return error_set(error, "runners.output.s3 needs AWS_ACCESS_KEY_ID and "
                                "AWS_SECRET_ACCESS_KEY in the environment");
    if (!text_is_empty(options.directory)) {
        relay->store = store_new(&options);
        relay_wake(relay, &relay->sweep);
    }
    return true;
}

struct relay *relay_new(const struct relay_options *options, struct error *error)
{
    struct relay *relay = ALLOC(struct relay);
    relay->options = *options;
    relay->loop = kube_loop(options->kube);
    relay->logger = kube_logger(options->kube);
    timer_prepare(&relay->sweep, on_sweep, relay);
    authority_prepare(relay);
    if (!open_store(relay, error)) {
        relay_free(relay);
        return NULL;
    }
    manager_link_runners(options->manager, (struct runner_link){.prepare = prepare,
                                                                .attach = attach,
                                                                .detach = detach,
                                                                .run = run,
                                                                .forget = forget,
                                                                .context = relay});
    if (options->gateway != NULL)
        readings_route(relay);
    return relay;
}

void relay_free(struct relay *relay)
{
    if (relay == NULL)
        return;
    readings_break(relay);
    while (relay->duties.count > 0)
        duty_free(map_next(&relay->duties, &(size_t){0}));
    while (relay->channels.count > 0)
        channel_free(map_next(&relay->channels, &(size_t){0}));
    map_release(&relay->duties);
    map_release(&relay->channels);
    authority_release(relay);
    ev_timer_stop(relay->loop, &relay->sweep);
    store_free(relay->store);
    free(relay);
}
