/* kubectl sluice stop, and its opposite, resume. */
#include "answers.h"
#include "client.h"
#include "commands.h"
#include "output.h"
#include "resource.h"
#include "sluice/api/names.h"
#include "workloads.h"

#define MOST_TRIES 10

static void complete(struct cli *cli)
{
    cli_offer_references(
        cli, (const char *const[]){"clusterqueue", "localqueue", "job", "workload", NULL});
}

static int switch_queue(struct cli *cli, const struct cli_reference *queue, bool stop)
{
    const char *label = cli_label(cli, queue->resource.kind, queue->name);
    const char *held = cli_switch(cli, "drain") ? "HoldAndDrain" : "Hold";
    struct json *patch = json_new(&cli->arena, JSON_OBJECT);
    json_put_text(json_open_object(patch, "spec"), "stopPolicy", stop ? held : "None");
    struct reply reply = cli_send(
        cli, "PATCH", cli_path(cli, &queue->resource, queue->namespace, queue->name), patch);
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot %s %s", cli->command->name, label);
    if (!stop)
        cli_line(cli, "%s resumed", label);
    else
        cli_line(cli, "%s stopped; the jobs that it has admitted %s", label,
                 cli_switch(cli, "drain") ? "are being evicted" : "run on");
    return CLI_OK;
}

static int switch_workload(struct cli *cli, const char *label, const struct json *workload,
                           bool stop)
{
    const char *path = cli_workload_path(cli, workload);
    for (int tries = 1;; tries++) {
        if (stop && workload_has_ended(workload))
            return cli_fail(cli, CLI_FAILED, "cannot stop %s: it has ended", label);
        bool guarded = stop && !cli_switch(cli, "drain");
        if (guarded && workload_is_admitted(workload))
            return cli_fail(cli, CLI_FAILED, "%s is admitted; --drain evicts it", label);
        struct reply reply =
            cli_send(cli, "PATCH", path, activation_patch(&cli->arena, workload, !stop, guarded));
        if (kube_succeeded(&reply))
            return CLI_OK;
        if (reply.status == 409 && tries < MOST_TRIES)
            reply = cli_send(cli, "GET", path, NULL);
        if (!kube_succeeded(&reply))
            return cli_fail_reply(cli, &reply, "cannot %s %s", cli->command->name, label);
        workload = reply.body;
    }
}

static int switch_job(struct cli *cli, const struct cli_reference *job, bool stop)
{
    const char *label = cli_label(cli, job->resource.kind, job->name);
    const struct json *workloads = cli_workloads_of(cli, job);
    if (workloads == NULL)
        return cli->failure;
    JSON_FOR_EACH (workload, workloads) {
        int code = switch_workload(cli, label, workload, stop);
        if (code != CLI_OK)
            return code;
    }
    cli_line(cli, "%s %s", label, stop ? "stopped" : "resumed");
    return CLI_OK;
}

static int run(struct cli *cli)
{
    struct cli_reference *references;
    size_t count = cli_read_references(cli, NULL, &references);
    bool stop = cli->command == &cli_stop_command;
    for (size_t i = 0; i < count; i++) {
        const char *kind = references[i].resource.kind;
        if (text_equal(kind, "ClusterQueue") || text_equal(kind, "LocalQueue"))
            switch_queue(cli, &references[i], stop);
        else if (references[i].resource.namespaced)
            switch_job(cli, &references[i], stop);
        else
            cli_fail(cli, CLI_USAGE, "a %s is neither a queue nor a job", kind);
    }
    return cli->failure;
}

const struct cli_command cli_stop_command = {
    .name = "stop",
    .summary = "Stop a queue from admitting, or take a job out of line",
    .usage = "KIND/NAME...",
    .description =
        "What is already admitted runs on, unless --drain is given. Nothing is deleted:\n"
        "an evicted job waits until it, or its queue, is resumed.",
    .examples = "kubectl sluice stop clusterqueue/team-a\n"
                "kubectl sluice stop localqueue/main -n team-a --drain\n"
                "kubectl sluice stop job/train-7 -n team-a",
    .flags =
        (const struct cli_flag[]){{"drain", 0, NULL, "also evict what is admitted", NULL}, {0}},
    .shared = CLI_CLUSTER | CLI_NAMESPACE,
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .complete = complete,
    .run = run,
};

const struct cli_command cli_resume_command = {
    .name = "resume",
    .summary = "Let a stopped queue admit again, or put a stopped job back in line",
    .usage = "KIND/NAME...",
    .examples = "kubectl sluice resume clusterqueue/team-a\n"
                "kubectl sluice resume job/train-7 -n team-a",
    .shared = CLI_CLUSTER | CLI_NAMESPACE,
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .complete = complete,
    .run = run,
};
