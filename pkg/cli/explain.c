/* kubectl sluice explain. */
#include "answers.h"
#include "client.h"
#include "commands.h"
#include "explanation.h"
#include "output.h"
#include "resource.h"
#include "sluice/api/names.h"

/* As long as the longest chain of owners: AppWrapper, TrainJob, JobSet, Job, Pod. */
#define MOST_OWNERS 5

static void complete(struct cli *cli)
{
    cli_offer_references(cli, (const char *const[]){"job", "pod", "workload", "localqueue",
                                                    "clusterqueue", "resourceflavor", NULL});
}

static const struct json *controller_of(const struct json *object)
{
    JSON_FOR_EACH (owner, json_at(object, "metadata.ownerReferences"))
        if (json_bool(json_get(owner, "controller"), false))
            return owner;
    return NULL;
}

static const struct json *unqueued(struct cli *cli, const struct cli_reference *reference,
                                   const struct json *object)
{
    struct json *answer = json_new(&cli->arena, JSON_OBJECT);
    bool labelled = json_get(json_at(object, "metadata.labels"), LABEL_QUEUE_NAME) != NULL;
    json_put_text(answer, "apiVersion", reference->resource.api_version);
    json_put_text(answer, "kind", reference->resource.kind);
    json_put_text(answer, "namespace", reference->namespace);
    json_put_text(answer, "name", reference->name);
    json_put_text(answer, "state", "Unqueued");
    json_put_text(answer, "message",
                  labelled
                      ? "It names a queue, but has no Workload: it has ended, its pods or jobs are "
                        "queued one by one, the Configuration leaves out its kind or its "
                        "namespace, or no manager runs"
                      : "Sluice does not hold it: it has no label " LABEL_QUEUE_NAME
                        ", and is in no concurrency group");
    return answer;
}

/* A pod or a child job waits for whatever the queued job above it waits for. */
static int ask_owners(struct cli *cli, const char *namespace, const struct json *object,
                      const struct json **answer)
{
    for (int depth = 0; depth < MOST_OWNERS && controller_of(object) != NULL; depth++) {
        const struct json *owner = controller_of(object);
        const char *kind = cli_text(owner, "kind"), *name = cli_text(owner, "name");
        int code = cli_ask_why(cli, &(struct question){kind, namespace, name, false}, answer);
        if (code != CLI_OK || *answer != NULL)
            return code;
        struct cli_resource resource;
        if (!cli_find_resource(cli, cli_kind_of(cli, owner), &resource))
            return cli->failure;
        object = cli_send(cli, "GET", cli_path(cli, &resource, namespace, name), NULL).body;
    }
    return CLI_OK;
}

static int look_further(struct cli *cli, const struct cli_reference *reference,
                        const struct json **answer)
{
    const char *label = cli_label(cli, reference->resource.kind, reference->name);
    struct reply reply =
        cli_send(cli, "GET",
                 cli_path(cli, &reference->resource, reference->namespace, reference->name), NULL);
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot explain %s", label);
    if (!reference->resource.namespaced)
        return cli_fail(
            cli, CLI_FAILED,
            "cannot explain %s: it is no job, queue or flavor that the manager has seen", label);
    int code = ask_owners(cli, reference->namespace, reply.body, answer);
    if (*answer != NULL)
        cli_note(cli, "%s is a part of %s.", label,
                 cli_label(cli, cli_text(*answer, "kind"), cli_text(*answer, "name")));
    else
        *answer = unqueued(cli, reference, reply.body);
    return code;
}

static int run(struct cli *cli)
{
    struct cli_reference *reference;
    size_t count = cli_read_references(cli, "job", &reference);
    if (count != 1)
        return count == 0 ? cli->failure : cli_fail(cli, CLI_USAGE, "explain takes one object");
    if (text_equal(reference->resource.kind, "Cohort"))
        return cli_fail(
            cli, CLI_USAGE,
            "explain takes a job, a queue or a flavor; kubectl sluice tree %s shows a cohort",
            reference->name);
    const struct question question = {reference->resource.kind, reference->namespace,
                                      reference->name, false};
    const struct json *answer;
    int code = cli_ask_why(cli, &question, &answer);
    if (code == CLI_OK && answer == NULL)
        code = look_further(cli, reference, &answer);
    if (code != CLI_OK)
        return code;
    if (!cli_print_document(cli, answer))
        cli_print_explanation(cli, answer);
    return json_get(answer, "blocker") != NULL || json_get(answer, "deletion") != NULL
               ? CLI_FINDINGS
               : CLI_OK;
}

const struct cli_command cli_explain_command = {
    .name = "explain",
    .summary = "Say why a job waits, and what would admit it",
    .usage = "KIND/NAME",
    .description =
        "It gives the first thing that blocks a job; for each flavor what it needs, what is free,\n"
        "which limit binds and who holds the rest; and the changes that the scheduler would admit\n"
        "it after. For a queue or a flavor, it says why it is inactive and what its finalizer\n"
        "waits for. It exits with 3 if something is blocked. A bare NAME is a Job.",
    .examples = "kubectl sluice explain job/train-7 -n team-a\n"
                "kubectl sluice explain pipelinerun/deploy-42 -o json\n"
                "kubectl sluice explain clusterqueue/team-b",
    .flags = (const struct cli_flag[]){FLAG_FROM_OBJECTS, {0}},
    .shared = CLI_ASKS | CLI_OUTPUT,
    .min_arguments = 1,
    .max_arguments = 2,
    .complete = complete,
    .run = run,
};
