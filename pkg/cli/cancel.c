/* kubectl sluice cancel. */
#include "commands.h"
#include "output.h"
#include "runner_job.h"

static int cancel(struct cli *cli, const char *word)
{
    const struct json *job = runner_job_get(cli, word);
    if (job == NULL)
        return cli->failure;
    const char *name = json_text(json_at(job, "metadata.name"));
    if (runner_job_has_ended(job)) {
        cli_line(cli, "runnerjob/%s has already ended (%s)", name,
                 json_text(json_at(job, "status.phase")));
        return CLI_OK;
    }
    struct json *patch = json_new(&cli->arena, JSON_OBJECT);
    json_put(json_open_object(patch, "metadata"), "uid", json_at(job, "metadata.uid"));
    json_put_bool(json_open_object(patch, "spec"), "cancel", true);
    struct reply reply = cli_send(cli, "PATCH", runner_job_path(cli, name), patch);
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot cancel runnerjob/%s", name);
    cli_line(cli, "runnerjob/%s is being cancelled", name);
    return CLI_OK;
}

static int run(struct cli *cli)
{
    int code = CLI_OK;
    VECTOR_FOR_EACH (const char, word, &cli->arguments) {
        int result = cancel(cli, word);
        code = code != CLI_OK ? code : result;
    }
    return code;
}

const struct cli_command cli_cancel_command = {
    .name = "cancel",
    .summary = "Cancel RunnerJobs",
    .usage = "NAME...",
    .description =
        "A queued job never starts. A running one gets SIGTERM, and SIGKILL ten seconds\n"
        "later. Its log and artifacts are kept.",
    .examples = "kubectl sluice cancel -n ci test-x7k2p",
    .shared = CLI_CLUSTER | CLI_NAMESPACE,
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .complete = runner_job_complete,
    .run = run,
};
