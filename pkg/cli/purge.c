/* kubectl sluice purge. */
#include "answers.h"
#include "client.h"
#include "commands.h"
#include "job_table.h"
#include "purger.h"
#include "resource.h"

#define SHOWN_BEFORE_ASKING 30

static void complete(struct cli *cli)
{
    cli_offer_references(cli, (const char *const[]){"localqueue", "clusterqueue", NULL});
}

/* These own Workloads for pods that come and go, and may have others that run. */
static bool is_standing(const struct json *job)
{
    const char *kind = cli_text(job, "kind");
    return text_equal(kind, "JobRunnerGroup") || text_equal(kind, "StatefulSet") ||
           text_equal(kind, "LeaderWorkerSet");
}

static struct json *choose(struct cli *cli, const struct json *jobs, int64_t least_age)
{
    struct json *chosen = json_new(&cli->arena, JSON_ARRAY);
    int64_t now = system_now();
    JSON_FOR_EACH (job, jobs) {
        int64_t created_at;
        if (text_equal(cli_text(job, "state"), "Pending") && !is_standing(job) &&
            time_parse(cli_text(job, "createdAt"), &created_at) &&
            (least_age == 0 || now - created_at >= least_age))
            json_put(chosen, NULL, job);
    }
    return chosen;
}

static int find_jobs(struct cli *cli, const struct cli_reference *queue, struct json **jobs)
{
    struct job_filter filter = {.namespace = queue->namespace};
    int64_t least_age = 0;
    if (!cli_flag_duration(cli, "older-than", &least_age))
        return cli->failure;
    if (text_equal(queue->resource.kind, "LocalQueue")) {
        filter.local_queue = queue->name;
    } else if (text_equal(queue->resource.kind, "ClusterQueue")) {
        filter.cluster_queue = queue->name;
        filter.namespace = text_is_empty(cli_flag(cli, "namespace")) ? NULL : cli_namespace(cli);
    } else {
        return cli_fail(cli, CLI_USAGE, "purge takes a LocalQueue or a ClusterQueue, not a %s",
                        queue->resource.kind);
    }
    int code = cli_ask_for_jobs(cli, filter, jobs);
    if (code != CLI_OK)
        return code;
    /* Jobs may wait for a queue that does not exist; only without any is the name a slip. */
    if (json_count(*jobs) == 0) {
        struct reply reply = cli_send(
            cli, "GET", cli_path(cli, &queue->resource, queue->namespace, queue->name), NULL);
        if (reply.status == 404)
            return cli_fail_reply(cli, &reply, "cannot purge");
    }
    *jobs = choose(cli, *jobs, least_age);
    return CLI_OK;
}

static size_t count_outcome(const struct json *jobs, const char *outcome)
{
    size_t count = 0;
    JSON_FOR_EACH (job, jobs)
        count += text_equal(cli_text(job, "outcome"), outcome);
    return count;
}

static int report(struct cli *cli, const struct json *jobs)
{
    static const char *const others[][2] = {{"Spared", "admitted or moved meanwhile, and kept"},
                                            {"Gone", "already gone"},
                                            {"Failed", "failed"},
                                            {"", "not reached"}};
    if (!cli_print_document(cli, cli_as_list(cli, jobs))) {
        cli_write(cli, CLI_PLAIN, "%zu deleted", count_outcome(jobs, "Deleted"));
        for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
            if (count_outcome(jobs, others[i][0]) > 0)
                cli_write(cli, CLI_PLAIN, "; %zu %s", count_outcome(jobs, others[i][0]),
                          others[i][1]);
        cli_newline(cli);
    }
    return cli->failure == CLI_OK && count_outcome(jobs, "") > 0 ? CLI_FAILED : cli->failure;
}

static int run(struct cli *cli)
{
    struct cli_reference *queue;
    struct json *jobs = NULL;
    bool as_document = cli->format > CLI_WIDE, dry_run = cli_switch(cli, "dry-run");
    if (as_document && !dry_run && !cli_switch(cli, "yes"))
        return cli_fail(cli, CLI_USAGE, "with -o json or yaml, give --yes or --dry-run");
    size_t count = cli_read_references(cli, NULL, &queue);
    if (count != 1)
        return count == 0 ? cli->failure : cli_fail(cli, CLI_USAGE, "purge takes one queue");
    int code = find_jobs(cli, queue, &jobs);
    if (code != CLI_OK || (dry_run && cli_print_document(cli, cli_as_list(cli, jobs))))
        return code;
    const char *label = cli_label(cli, queue->resource.kind, queue->name);
    count = json_count(jobs);
    if (count == 0 && !as_document) {
        cli_note(cli, "No pending jobs to purge in %s.", label);
        return CLI_OK;
    }
    if (!as_document)
        cli_print_jobs(cli, jobs, queue->namespace == NULL, dry_run ? count : SHOWN_BEFORE_ASKING);
    if (!as_document && !dry_run && count > SHOWN_BEFORE_ASKING)
        cli_line(cli, "and %zu more; --dry-run shows them all", count - SHOWN_BEFORE_ASKING);
    const char *what =
        arena_format(&cli->arena, "%zu pending job%s of %s", count, count == 1 ? "" : "s", label);
    if (dry_run) {
        cli_note(cli, "Would delete %s (dry run).", what);
        return CLI_OK;
    }
    if (!cli_switch(cli, "yes") && !cli_confirm(cli, "Delete %s?", what))
        return cli_fail(cli, CLI_FAILED, "nothing was deleted; --yes skips the question");
    cli_purge_jobs(cli, jobs);
    return report(cli, jobs);
}

const struct cli_command cli_purge_command = {
    .name = "purge",
    .summary = "Delete the pending jobs of a queue, after showing them and asking",
    .usage = "localqueue/NAME | clusterqueue/NAME",
    .description =
        "Only the jobs that were shown are deleted, and none that is admitted meanwhile.\n"
        "For a ClusterQueue it takes those of every namespace, unless -n names one.",
    .examples = "kubectl sluice purge localqueue/main -n team-a --dry-run\n"
                "kubectl sluice purge clusterqueue/team-a --older-than 2d -l sweep=17 --yes",
    .flags =
        (const struct cli_flag[]){
            {"yes", 'y', NULL, "do not ask", NULL},
            {"dry-run", 0, NULL, "only show what would be deleted", NULL},
            {"older-than", 0, "DURATION", "only jobs created at least this long ago", NULL},
            FLAG_FROM_OBJECTS,
            {0},
        },
    .shared = CLI_ASKS | CLI_SELECTOR | CLI_OUTPUT,
    .min_arguments = 1,
    .max_arguments = 2,
    .complete = complete,
    .run = run,
};
