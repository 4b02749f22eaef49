/* kubectl sluice list. */
#include "answers.h"
#include "client.h"
#include "commands.h"
#include "job_table.h"
#include "resource.h"

static void complete_local_queue(struct cli *cli)
{
    cli_offer_names(cli, "localqueues", "");
}

static void complete_cluster_queue(struct cli *cli)
{
    cli_offer_names(cli, "clusterqueues", "");
}

static int run(struct cli *cli)
{
    const struct job_filter filter = {.namespace = cli_scope(cli),
                                      .local_queue = cli_flag(cli, "queue"),
                                      .cluster_queue = cli_flag(cli, "cluster-queue"),
                                      .finished_too = cli_switch(cli, "finished")};
    struct json *jobs;
    int code = cli_ask_for_jobs(cli, filter, &jobs);
    if (code != CLI_OK ||
        (cli->format > CLI_WIDE && cli_print_document(cli, cli_as_list(cli, jobs))))
        return code;
    if (json_count(jobs) > 0)
        cli_print_jobs(cli, jobs, filter.namespace == NULL, SIZE_MAX);
    else if (filter.namespace != NULL)
        cli_note(cli, "No jobs found in %s namespace.", filter.namespace);
    else
        cli_note(cli, "No jobs found.");
    return CLI_OK;
}

const struct cli_command cli_list_command = {
    .name = "list",
    .summary = "List jobs of every kind, with their place in line and why they wait",
    .usage = "",
    .description =
        "POSITION counts in the ClusterQueue's line, across namespaces. WAIT is how long\n"
        "a job has waited so far, or waited before it was admitted.",
    .examples = "# The jobs of one namespace\n"
                "kubectl sluice list -n team-a\n\n"
                "# All that are in one ClusterQueue, with priorities and whole messages\n"
                "kubectl sluice list -A --cluster-queue team-a -o wide",
    .flags =
        (const struct cli_flag[]){
            {"queue", 'q', "NAME", "only the jobs of this LocalQueue", complete_local_queue},
            {"cluster-queue", 0, "NAME", "only the jobs of this ClusterQueue",
             complete_cluster_queue},
            {"finished", 0, NULL, "also the jobs that have ended", NULL},
            FLAG_FROM_OBJECTS,
            {0},
        },
    .shared = CLI_ASKS | CLI_ALL_NAMESPACES | CLI_SELECTOR | CLI_OUTPUT,
    .run = run,
};
