/* Finds RunnerJobs, and fetches their output from the manager. */
#include "runner_job.h"

#include <inttypes.h>

#include "gateway.h"
#include "output.h"
#include "resource.h"
#include "sluice/kube/timer.h"

/* A job may be silent for long. A connection that is cut meanwhile is made again. */
#define FOLLOW_PATIENCE (600 * SECOND)
/* To find a replica that answers: at first, and once one has. */
#define FIRST_RETRIES (3 * SECOND)
#define LATER_RETRIES (60 * SECOND)
/* A call that lasts this long was being answered. */
#define LONG_CALL (15 * SECOND)

static const struct cli_resource runner_jobs = {"RunnerJob", "sluice.dev/v1alpha1", "runnerjobs",
                                                true, "rj"};

const char *runner_job_path(struct cli *cli, const char *name)
{
    return cli_path(cli, &runner_jobs, cli_namespace(cli), name);
}

static const char *read_name(struct cli *cli, const char *word)
{
    struct cli_reference reference;
    if (!cli_read_reference(cli, word, "RunnerJob", &reference))
        return NULL;
    if (text_equal(reference.resource.kind, "RunnerJob"))
        return reference.name;
    cli_fail(cli, CLI_USAGE, "%s is not a RunnerJob", word);
    return NULL;
}

const struct json *runner_job_get(struct cli *cli, const char *word)
{
    const char *name = read_name(cli, word);
    if (name == NULL)
        return NULL;
    struct reply reply = cli_send(cli, "GET", runner_job_path(cli, name), NULL);
    if (kube_succeeded(&reply))
        return reply.body;
    cli_fail_reply(cli, &reply, "cannot read runnerjob/%s", name);
    return NULL;
}

bool runner_job_has_ended(const struct json *job)
{
    const char *phase = json_text(json_at(job, "status.phase"));
    return phase != NULL && !text_equal(phase, "Queued") && !text_equal(phase, "Running");
}

void runner_job_complete(struct cli *cli)
{
    cli_offer_names(cli, "RunnerJob", "");
}

bool runner_job_note_output(struct cli *cli, const struct json *job)
{
    const char *state = json_text(json_at(job, "status.output.state"));
    const char *message = json_text(json_at(job, "status.output.message"));
    if (!text_is_empty(message) && !text_equal(state, "NotKept"))
        cli_note(cli, "warning: %s", message);
    return !text_equal(state, "Failed");
}

static void on_pause_over(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)timer, (void)events;
}

void runner_job_pause(struct cli *cli, int64_t duration)
{
    ev_timer timer;
    timer_prepare(&timer, on_pause_over, NULL);
    timer_arm(kube_loop(cli_kube(cli)), &timer, duration);
    while (ev_is_active(&timer))
        cli_turn(cli);
}

static void on_bytes(void *context, const char *bytes, size_t length)
{
    struct runner_fetch *fetch = context;
    fetch->offset += (int64_t)length;
    fetch->bytes(fetch->context, bytes, length);
}

static struct reply fetch_once(struct cli *cli, struct runner_fetch *fetch, int64_t end)
{
    struct buffer path = {0};
    buffer_add(&path, "/v1/namespaces/");
    buffer_add_url_escaped(&path, cli_namespace(cli));
    buffer_add(&path, "/runnerjobs/");
    buffer_add_url_escaped(&path, json_text(json_at(fetch->job, "metadata.name")));
    buffer_format(&path, "/%s?offset=%" PRId64, fetch->part, fetch->offset);
    if (fetch->length > 0)
        buffer_format(&path, "&length=%" PRId64, end - fetch->offset);
    cli_add_query(&path, "uid", json_text(json_at(fetch->job, "metadata.uid")));
    cli_add_query(&path, "follow", fetch->follow ? "true" : NULL);
    struct reply reply =
        cli_call_manager(cli, (struct kube_request){.path = path.data,
                                                    .patience = fetch->follow ? FOLLOW_PATIENCE : 0,
                                                    .bytes = on_bytes,
                                                    .context = fetch});
    buffer_release(&path);
    return reply;
}

struct reply runner_job_fetch(struct cli *cli, struct runner_fetch fetch)
{
    int64_t end = fetch.offset + fetch.length;
    int64_t give_up = system_uptime() + (fetch.follow ? LATER_RETRIES / 4 : FIRST_RETRIES);
    for (;;) {
        int64_t from = fetch.offset, began = system_uptime();
        struct reply reply = fetch_once(cli, &fetch, end);
        if (fetch.length > 0 && fetch.offset >= end)
            return (struct reply){.status = 200};
        int64_t now = system_uptime();
        if (fetch.offset > from || (fetch.follow && now - began > LONG_CALL))
            give_up = now + LATER_RETRIES;
        if ((reply.status != 0 && reply.status != 503) || now > give_up)
            return reply;
        runner_job_pause(cli, 250 * MILLISECOND);
    }
}
