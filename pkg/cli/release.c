/* Asks the manager, by an annotation on a job's Workload, to free its slots, and awaits the answer.
 */
#include "release.h"

#include "answers.h"
#include "gateway.h"
#include "output.h"
#include "sluice/api/names.h"
#include "workloads.h"

#define ANSWER_PATIENCE (20 * SECOND)
#define LOOK_PERIOD (100 * MILLISECOND)

static bool is_unanswered(const struct json *workload)
{
    return workload_condition(workload, CONDITION_SLOTS) != NULL &&
           json_get(json_at(workload, "metadata.annotations"), ANNOTATION_RELEASE_SLOTS) != NULL;
}

static struct reply ask_for_release(struct cli *cli, const struct json *workload)
{
    struct reply reply = cli_who_am_i(cli);
    if (!kube_succeeded(&reply))
        return reply;
    struct json *patch = json_new(&cli->arena, JSON_OBJECT);
    struct json *metadata = json_open_object(patch, "metadata");
    json_put(metadata, "uid", json_at(workload, "metadata.uid"));
    json_put_text(json_open_object(metadata, "annotations"), ANNOTATION_RELEASE_SLOTS,
                  arena_format(&cli->arena, "asked for by %s",
                               cli_text(reply.body, "status.userInfo.username")));
    return cli_send(cli, "PATCH", cli_workload_path(cli, workload), patch);
}

static int release(struct cli *cli, const char *label, const struct json *workload)
{
    struct reply reply = ask_for_release(cli, workload);
    int64_t deadline = system_uptime() + ANSWER_PATIENCE;
    while (kube_succeeded(&reply) && is_unanswered(reply.body)) {
        if (system_uptime() > deadline)
            return cli_fail(cli, CLI_UNREACHABLE,
                            "the manager has not answered yet; the request stays on Workload %s",
                            cli_text(workload, "metadata.name"));
        cli_progress(cli, "Waiting for the manager");
        cli_rest(cli, LOOK_PERIOD);
        reply = cli_send(cli, "GET", cli_workload_path(cli, workload), NULL);
    }
    /* The Workload of a job that is gone goes as soon as it has nothing left to hold. */
    if (!kube_succeeded(&reply) && reply.status != 404)
        return cli_fail_reply(cli, &reply, "cannot release %s", label);
    if (workload_condition(reply.body, CONDITION_SLOTS) != NULL && !workload_has_ended(reply.body))
        return cli_fail(cli, CLI_FAILED,
                        "%s keeps its slots: only a job that is stopping or stuck can be released",
                        label);
    cli_line(cli, "%s released; its pods may still be running", label);
    return CLI_OK;
}

int cli_release_slots(struct cli *cli, const struct cli_reference *job)
{
    const char *label = cli_label(cli, job->resource.kind, job->name);
    const struct json *workloads = cli_workloads_of(cli, job);
    if (workloads == NULL)
        return cli->failure;
    JSON_FOR_EACH (workload, workloads)
        if (workload_condition(workload, CONDITION_SLOTS) != NULL && !workload_has_ended(workload))
            return release(cli, label, workload);
    return cli_fail(cli, CLI_FAILED, "%s holds no slots", label);
}
