/* kubectl sluice logs. */
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "log_text.h"
#include "output.h"
#include "runner_job.h"

struct printer {
    bool terminal;
    struct log_text text;
    struct buffer safe;
};

static void print(const char *bytes, size_t length)
{
    /* Nobody reads on, as after `| head`, and the job may write for hours. */
    if (fwrite(bytes, 1, length, stdout) != length || fflush(stdout) != 0) {
        perror("error: cannot write the log");
        _exit(CLI_FAILED);
    }
}

static void on_bytes(void *context, const char *bytes, size_t length)
{
    struct printer *printer = context;
    if (!printer->terminal) {
        print(bytes, length);
        return;
    }
    log_text_add(&printer->text, bytes, length, &printer->safe);
    print(buffer_text(&printer->safe), printer->safe.length);
    buffer_clear(&printer->safe);
}

struct reply runner_job_print_log(struct cli *cli, const struct json *job, bool follow)
{
    struct printer printer = {.terminal = isatty(STDOUT_FILENO), .text.colour = cli->colour};
    cli_progress_end(cli);
    struct reply reply = runner_job_fetch(
        cli,
        (struct runner_fetch){
            .job = job, .part = "log", .follow = follow, .bytes = on_bytes, .context = &printer});
    log_text_end(&printer.text, &printer.safe);
    print(buffer_text(&printer.safe), printer.safe.length);
    buffer_release(&printer.safe);
    return reply;
}

static int run(struct cli *cli)
{
    const struct json *job = runner_job_get(cli, vector_at(&cli->arguments, 0));
    if (job == NULL)
        return cli->failure;
    struct reply reply = runner_job_print_log(cli, job, cli_switch(cli, "follow"));
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot read the log of runnerjob/%s",
                              json_text(json_at(job, "metadata.name")));
    runner_job_note_output(cli, job);
    return CLI_OK;
}

const struct cli_command cli_logs_command = {
    .name = "logs",
    .summary = "Print the output of a RunnerJob",
    .usage = "NAME",
    .description =
        "It comes from the pod while the job runs, and from the manager's store afterwards.\n"
        "A pipe or file gets the exact bytes. A terminal gets text and colours, with every\n"
        "other control spelt out.",
    .examples = "kubectl sluice logs -n ci test-x7k2p\n"
                "kubectl sluice logs -n ci test-x7k2p --follow",
    .flags =
        (const struct cli_flag[]){
            {"follow", 'f', NULL, "Wait for the job to start, and print until it ends", NULL}, {0}},
    .shared = CLI_CLUSTER | CLI_NAMESPACE | CLI_MANAGER,
    .min_arguments = 1,
    .max_arguments = 1,
    .complete = runner_job_complete,
    .run = run,
};
