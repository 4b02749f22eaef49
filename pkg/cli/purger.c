/*
 * A job's Workload is first deactivated, on the condition that it is still the version that had no
 * admission. From then on no manager can admit it, and the job is deleted.
 *
 * Whoever may not patch Workloads instead deletes the job on the condition that it is the version
 * that was read before its Workload was seen to wait, and so has not been started.
 *
 * The line is taken from its end: with its head gone first, the jobs behind that would start.
 */
#include "purger.h"

#include <signal.h>

#include "answers.h"
#include "client.h"
#include "output.h"
#include "sluice/kube/timer.h"
#include "workloads.h"

#define AT_ONCE 8
#define MOST_TRIES 20

struct purger {
    struct cli *cli;
    struct kube *kube;
    struct vector left; /* of struct json */
    size_t under_way, done, total;
    struct map resources; /* of struct known_kind */
    ev_signal signals[2];
};

struct known_kind {
    struct cli_resource resource;
    bool served;
};

struct errand;
typedef void errand_step(struct errand *errand, const struct reply *reply);

/* The deletion of one job. */
struct errand {
    struct purger *purger;
    struct json *job;
    struct arena arena;
    const char *job_path, *workload_path;
    const char *version; /* of the job, where its deletion rests on that; or NULL */
    const struct json *workload;
    bool fenced, may_fence;
    int tries;
    struct kube_request request;
    errand_step *step;
    ev_timer pause;
};

static void begin(struct errand *errand);

static void conclude(struct errand *errand, const char *outcome)
{
    struct purger *purger = errand->purger;
    json_put_text(errand->job, "outcome", outcome);
    arena_release(&errand->arena);
    free(errand);
    purger->under_way--;
    cli_progress(purger->cli, "Purging: %zu of %zu", ++purger->done, purger->total);
}

static void on_pause(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct errand *errand = timer->data;
    kube_call(errand->purger->kube, &errand->request);
}

static void on_reply(void *context, const struct reply *reply)
{
    struct errand *errand = context;
    if (reply->status == 429 && ++errand->tries < MOST_TRIES)
        timer_arm(kube_loop(errand->purger->kube), &errand->pause,
                  MAX_OF(reply->retry_after, SECOND));
    else
        errand->step(errand, reply);
}

static void send_step(struct errand *errand, const char *method, const char *path,
                      const struct json *body, errand_step *step)
{
    struct buffer text = {0};
    if (body != NULL)
        json_write(&text, body);
    errand->step = step;
    errand->request = (struct kube_request){.method = method,
                                            .path = path,
                                            .resource = "jobs",
                                            .body = arena_text(&errand->arena, text.data),
                                            .done = on_reply,
                                            .context = errand};
    buffer_release(&text);
    kube_call(errand->purger->kube, &errand->request);
}

static const char *label_of(const struct errand *errand)
{
    return cli_label(errand->purger->cli, cli_text(errand->job, "kind"),
                     cli_text(errand->job, "name"));
}

static void on_unfenced(struct errand *errand, const struct reply *reply)
{
    if (!kube_succeeded(reply) && reply->status != 404)
        cli_fail_reply(errand->purger->cli, reply, "%s may be left stopped, until it is resumed",
                       label_of(errand));
    conclude(errand, "Failed");
}

static void fail(struct errand *errand, const struct reply *reply)
{
    cli_fail_reply(errand->purger->cli, reply, "cannot purge %s", label_of(errand));
    if (errand->fenced)
        send_step(errand, "PATCH", errand->workload_path,
                  activation_patch(&errand->arena, errand->workload, true, false), on_unfenced);
    else
        conclude(errand, "Failed");
}

static void on_deleted(struct errand *errand, const struct reply *reply)
{
    if (kube_succeeded(reply))
        conclude(errand, "Deleted");
    /* Without a version to rest on, a conflict says that the name has gone to another job. */
    else if (reply->status == 404 || (reply->status == 409 && errand->version == NULL))
        conclude(errand, "Gone");
    else if (reply->status == 409 && ++errand->tries < MOST_TRIES)
        begin(errand);
    else
        fail(errand, reply);
}

static void delete_job(struct errand *errand)
{
    struct json *options = json_new(&errand->arena, JSON_OBJECT);
    struct json *conditions = json_open_object(options, "preconditions");
    json_put_text(options, "propagationPolicy", "Background");
    json_put(conditions, "uid", json_get(errand->job, "uid"));
    json_put_text(conditions, "resourceVersion", errand->version);
    send_step(errand, "DELETE", errand->job_path, options, on_deleted);
}

static void on_fenced(struct errand *errand, const struct reply *reply)
{
    /* Where no answer came, it may have been done. */
    errand->fenced = kube_succeeded(reply) || reply->status == 0 || reply->status >= 500;
    errand->may_fence = reply->status != 403;
    if (kube_succeeded(reply))
        delete_job(errand);
    else if (reply->status >= 403 && reply->status <= 409 && ++errand->tries < MOST_TRIES)
        begin(errand);
    else
        fail(errand, reply);
}

static void on_workload(struct errand *errand, const struct reply *reply)
{
    bool is_the_job = text_equal(errand->job_path, errand->workload_path);
    const struct json *workload = errand->workload = json_copy(&errand->arena, reply->body);
    if (reply->status == 404 && (is_the_job || errand->may_fence)) {
        errand->may_fence = false;
        begin(errand);
    } else if (reply->status != 404 && !kube_succeeded(reply)) {
        fail(errand, reply);
    } else if (workload_is_admitted(workload) || workload_has_ended(workload) ||
               (reply->status != 404 && !text_equal(cli_text(workload, "spec.queueName"),
                                                    cli_text(errand->job, "localQueue")))) {
        conclude(errand, "Spared");
    } else if (is_the_job || !errand->may_fence ||
               !json_bool(json_at(workload, "spec.active"), true)) {
        if (is_the_job)
            errand->version = cli_text(workload, "metadata.resourceVersion");
        delete_job(errand);
    } else {
        send_step(errand, "PATCH", errand->workload_path,
                  activation_patch(&errand->arena, workload, false, true), on_fenced);
    }
}

static void on_job(struct errand *errand, const struct reply *reply)
{
    if (reply->status == 404 ||
        (kube_succeeded(reply) &&
         !text_equal(cli_text(reply->body, "metadata.uid"), cli_text(errand->job, "uid")))) {
        conclude(errand, "Gone");
    } else if (!kube_succeeded(reply)) {
        fail(errand, reply);
    } else {
        errand->version =
            arena_text(&errand->arena, cli_text(reply->body, "metadata.resourceVersion"));
        send_step(errand, "GET", errand->workload_path, NULL, on_workload);
    }
}

static void begin(struct errand *errand)
{
    if (errand->may_fence)
        send_step(errand, "GET", errand->workload_path, NULL, on_workload);
    else
        send_step(errand, "GET", errand->job_path, NULL, on_job);
}

static const struct known_kind *kind_of(struct purger *purger, const struct json *job)
{
    struct cli *cli = purger->cli;
    const char *key = cli_kind_of(cli, job);
    struct known_kind *known = map_get(&purger->resources, key);
    if (known == NULL) {
        known = ARENA_NEW(&cli->arena, struct known_kind, 1);
        known->served = cli_find_resource(cli, key, &known->resource);
        map_put(&purger->resources, key, known);
    }
    return known;
}

static void start_more(struct purger *purger)
{
    struct cli *cli = purger->cli;
    while (purger->left.count > 0 && purger->under_way < AT_ONCE) {
        /* The head may be all that holds back the others, so it waits for them. */
        if (purger->left.count == 1 && purger->under_way > 0)
            return;
        struct json *job = purger->left.items[--purger->left.count];
        const struct known_kind *kind = kind_of(purger, job);
        const char *namespace = cli_text(job, "namespace");
        if (!kind->served) {
            json_put_text(job, "outcome", "Failed");
            continue;
        }
        struct errand *errand = ALLOC(struct errand);
        *errand = (struct errand){
            .purger = purger,
            .job = job,
            .job_path = cli_path(cli, &kind->resource, namespace, cli_text(job, "name")),
            .workload_path =
                cli_path(cli, &cli_workload_resource, namespace, cli_text(job, "workload")),
            .may_fence = true};
        timer_prepare(&errand->pause, on_pause, errand);
        purger->under_way++;
        begin(errand);
    }
}

/* Those under way are seen through, so that none is left deactivated. */
static void on_interrupt(struct ev_loop *loop, ev_signal *signal, int events)
{
    (void)events;
    ((struct purger *)signal->data)->left.count = 0;
    ev_signal_stop(loop, signal);
}

static int compare_positions(const void *a, const void *b)
{
    return COMPARE(json_int(json_get(a, "position"), INT64_MAX),
                   json_int(json_get(b, "position"), INT64_MAX));
}

void cli_purge_jobs(struct cli *cli, struct json *jobs)
{
    struct purger purger = {.cli = cli, .kube = cli_kube(cli), .total = json_count(jobs)};
    for (struct json *job = jobs->first; job != NULL; job = job->next)
        vector_push(&purger.left, job);
    vector_sort(&purger.left, compare_positions);
    struct ev_loop *loop = kube_loop(purger.kube);
    ev_now_update(loop);
    for (size_t i = 0; i < ARRAY_LENGTH(purger.signals); i++) {
        ev_signal_init(&purger.signals[i], on_interrupt, i == 0 ? SIGINT : SIGTERM);
        purger.signals[i].data = &purger;
        ev_signal_start(loop, &purger.signals[i]);
    }
    for (start_more(&purger); purger.under_way > 0; start_more(&purger)) {
        cli_turn(cli);
        if (cli->failure == CLI_FORBIDDEN || cli->failure == CLI_UNREACHABLE)
            purger.left.count = 0;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(purger.signals); i++)
        ev_signal_stop(loop, &purger.signals[i]);
    map_release(&purger.resources);
    vector_release(&purger.left);
}
