/* kubectl sluice diff. */
#include "commands.h"
#include "files.h"
#include "output.h"
#include "resource.h"
#include "sluice/simulate/forecast.h"
#include "snapshot.h"

/* In the order of the output: what harms comes first. */
static const struct effect {
    const char *name, *phrase;
    enum cli_style style;
} effects[] = {
    {"cancel", "be cancelled", CLI_BAD},    {"evict", "be evicted", CLI_BAD},
    {"restart", "restart", CLI_BAD},        {"wait", "wait", CLI_WARN},
    {"move", "start elsewhere", CLI_PLAIN}, {"keep", "keep running", CLI_GOOD},
    {"reserve", "reserve quota", CLI_GOOD}, {"start", "start", CLI_GOOD},
};

struct copies {
    struct virtual_cluster *unchanged, *changed;
};

/* Without their pods, evicted jobs stop at once, and their preemptors can be seen to start. */
static void import(void *context, enum kind_id kind, const struct json *object)
{
    const struct copies *copies = context;
    if (kind == KIND_POD)
        return;
    virtual_cluster_import(copies->unchanged, kind, object);
    virtual_cluster_import(copies->changed, kind, object);
}

static const char *field(const struct json *entry, const char *name)
{
    return json_text(json_get(entry, name));
}

static void print_queues(struct cli *cli, const struct json *queues)
{
    struct cli_table *table = cli_table_new(cli, "CLUSTERQUEUE\tFROM\tTO\tREASON");
    JSON_FOR_EACH (queue, queues) {
        const char *state = field(queue, "to");
        cli_cell_text(table, field(queue, "name"));
        cli_cell_text(table, field(queue, "from"));
        cli_cell(table, text_equal(state, "Active") ? CLI_GOOD : CLI_BAD, "%s", state);
        cli_cell_text(table, field(queue, "reason"));
    }
    cli_table_print(table);
}

static void print_jobs(struct cli *cli, const struct json *jobs)
{
    struct cli_table *table =
        cli_table_new(cli, "NAMESPACE\tJOB\tWOULD\tCLUSTERQUEUE\tFLAVORS\tREASON");
    for (const struct effect *effect = effects; effect < effects + ARRAY_LENGTH(effects);
         effect++) {
        JSON_FOR_EACH (job, jobs) {
            if (!text_equal(field(job, "effect"), effect->name))
                continue;
            cli_cell_text(table, field(job, "namespace"));
            cli_cell_text(table, cli_label(cli, field(job, "kind"), field(job, "name")));
            cli_cell(table, effect->style, "%s", effect->phrase);
            cli_cell_text(table, field(job, "clusterQueue"));
            cli_cell_text(table, field(job, "flavors"));
            cli_cell_text(table, field(job, "reason"));
        }
    }
    cli_table_print(table);
}

static int print_forecast(struct cli *cli, const struct json *forecast)
{
    const struct json *queues = json_get(forecast, "clusterQueues");
    const struct json *jobs = json_get(forecast, "jobs");
    int code = json_count(queues) + json_count(jobs) > 0 ? CLI_FINDINGS : CLI_OK;
    if (cli_print_document(cli, forecast))
        return code;
    if (code == CLI_OK)
        cli_line(cli, "No job would start or stop, and no queue would change its state.");
    if (json_count(queues) > 0)
        print_queues(cli, queues);
    if (json_count(queues) > 0 && json_count(jobs) > 0)
        cli_newline(cli);
    if (json_count(jobs) > 0)
        print_jobs(cli, jobs);
    return code;
}

static int compare(struct cli *cli, struct cli_files *files)
{
    const struct settings *settings = &files->config->settings;
    struct copies copies = {.changed = files->validation.cluster};
    copies.unchanged = virtual_cluster_new(settings, copies.changed->now);
    bool was_read = cli_read_cluster(cli, settings, import, &copies);
    if (!was_read && cli->failure == CLI_FORBIDDEN)
        cli_note(cli,
                 "diff plays the whole cluster, so it must list the queues, Workloads and jobs "
                 "of every namespace. `kubectl sluice validate` and `simulate` need no rights.");
    int code = cli->failure;
    if (was_read) {
        virtual_cluster_open(copies.unchanged);
        code = cli_files_accept(cli, files)
                   ? print_forecast(cli,
                                    forecast_compare(copies.unchanged, copies.changed, &cli->arena))
                   : cli->failure;
    }
    virtual_cluster_free(copies.unchanged);
    return code;
}

static int run(struct cli *cli)
{
    struct cli_files files = {0};
    int code = cli_files_open(cli, &files, PURPOSE_DIFF) ? compare(cli, &files) : cli->failure;
    cli_files_close(&files);
    return code;
}

const struct cli_command cli_diff_command = {
    .name = "diff",
    .summary = "Show who would start, be evicted or freeze if files were applied",
    .usage = "-f FILES",
    .description =
        "Copies the cluster, plays it with and without the files, and shows the difference.\n"
        "It writes nothing. Exits with 3 if the files would make a difference.",
    .examples = "# Try a change of quota\n"
                "kubectl sluice diff -f queues/\n"
                "\n"
                "# See whom a job would preempt\n"
                "kubectl sluice diff -n team-a -f urgent-job.yaml",
    .flags = (const struct cli_flag[]){CLI_FILE_FLAGS, {0}},
    .shared = CLI_CLUSTER | CLI_NAMESPACE | CLI_OUTPUT | CLI_MANAGER | CLI_CONFIGURATION,
    .max_arguments = CLI_ANY_NUMBER,
    .run = run,
};
