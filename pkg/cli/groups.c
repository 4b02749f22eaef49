/* kubectl sluice groups. */
#include "answers.h"
#include "commands.h"
#include "gateway.h"
#include "job_table.h"
#include "release.h"
#include "sluice/api/names.h"

#define NAMES_SHOWN 3

static const struct cli_resource groups_resource = {"ConcurrencyGroup", SLUICE_API_VERSION,
                                                    "concurrencygroups", true, NULL};

static void complete(struct cli *cli)
{
    if (cli->arguments.count == 0)
        cli_offer(cli, "release", "Free the slots of a stuck job");
    if (text_equal(vector_at(&cli->arguments, 0), "release")) {
        vector_remove_at(&cli->arguments, 0);
        cli_offer_references(cli, (const char *const[]){"job", "pod", "workload", NULL});
    } else {
        cli_offer_references(cli, (const char *const[]){"cronjob", "pipeline", NULL});
    }
}

/* Each of jobs is an object, or for a parent's only a name. */
static void add_jobs(struct cli *cli, struct cli_table *table, const struct json *jobs,
                     int64_t count)
{
    int64_t most = cli->format == CLI_WIDE ? INT64_MAX : NAMES_SHOWN, shown = 0;
    cli_cell(table, CLI_PLAIN, "%s", json_count(jobs) == 0 ? "-" : "");
    for (const struct json *job = json_first(jobs); job != NULL && shown < most; job = job->next) {
        const char *state = cli_text(job, "state"), *namespace = cli_text(job, "namespace");
        cli_cell_add(table, CLI_PLAIN, "%s%s%s%s", shown++ > 0 ? "," : "", namespace,
                     namespace[0] != '\0' ? ":" : "",
                     job->text != NULL
                         ? job->text
                         : cli_label(cli, cli_text(job, "kind"), cli_text(job, "name")));
        if (state[0] != '\0' && !text_equal(state, "Running") && !text_equal(state, "Waiting"))
            cli_cell_add(table, cli_state_style(state), "(%s)", state);
    }
    if (count > shown && shown > 0)
        cli_cell_add(table, CLI_DIM, ",+%jd", (intmax_t)(count - shown));
}

static void print_groups(struct cli *cli, const struct json *groups, bool with_namespace)
{
    struct cli_table *table = cli_table_new(
        cli, arena_format(&cli->arena,
                          "%sGROUP\tPOLICY\tLIMIT\tACTIVE\tQUEUED\tHOLDING\tWAITING\t+SOURCE",
                          with_namespace ? "NAMESPACE\t" : ""));
    JSON_FOR_EACH (group, groups) {
        const struct json *status = json_get(group, "status");
        int64_t active = json_int(json_get(status, "activeCount"), 0);
        int64_t queued = json_int(json_get(status, "queuedCount"), 0);
        if (with_namespace)
            cli_cell_text(table, cli_text(group, "metadata.namespace"));
        cli_cell_text(table, cli_text(group, "spec.group"));
        cli_cell_text(table, cli_text(group, "spec.policy"));
        cli_cell_text(table, cli_text(group, "spec.limit"));
        cli_cell(table, CLI_PLAIN, "%jd", (intmax_t)active);
        cli_cell(table, CLI_PLAIN, "%jd", (intmax_t)queued);
        add_jobs(cli, table, json_get(status, "active"), active);
        add_jobs(cli, table, json_get(status, "queued"), queued);
        cli_cell_text(table, cli_text(group, "spec.source"));
    }
    cli_table_print(table);
}

/* Adds the groups that have jobs of the parent, each with that parent's part as its status. */
static void keep_of_parent(const struct json *groups, const struct cli_reference *parent,
                           struct json *kept)
{
    JSON_FOR_EACH (group, groups) {
        JSON_FOR_EACH (entry, json_at(group, "status.parents")) {
            const char *namespace = json_get(entry, "namespace") != NULL
                                        ? cli_text(entry, "namespace")
                                        : cli_text(group, "metadata.namespace");
            if (text_equal(cli_text(entry, "kind"), parent->resource.kind) &&
                text_equal(cli_text(entry, "name"), parent->name) &&
                text_equal(namespace, parent->namespace))
                json_put(json_put(kept, NULL, group), "status", entry);
        }
    }
}

static struct reply collect(struct cli *cli, const char *namespace, struct json **groups)
{
    return cli_collect(
        cli, (struct cli_listing){.path = cli_path(cli, &groups_resource, namespace, NULL)},
        groups);
}

static int show(struct cli *cli, const struct cli_reference *parent)
{
    const char *scope = parent != NULL ? parent->namespace : cli_scope(cli), *home;
    struct json *groups;
    struct reply reply = collect(cli, scope, &groups);
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot list concurrency groups");
    if (parent != NULL) {
        struct json *kept = json_new(&cli->arena, JSON_ARRAY);
        keep_of_parent(groups, parent, kept);
        /* The groups of cluster policies are there, for whoever may read them. */
        for (size_t guess = 0; (home = cli_sluice_namespace(cli, guess)) != NULL; guess++)
            if (!text_equal(home, scope) && collect(cli, home, &groups).status == 200)
                keep_of_parent(groups, parent, kept);
        groups = kept;
    }
    if (cli_print_document(cli, cli_as_list(cli, groups)))
        return CLI_OK;
    if (json_count(groups) > 0)
        print_groups(cli, groups, scope == NULL);
    else
        cli_note(cli, "No concurrency group has jobs%s%s.", parent != NULL ? " of " : "",
                 parent != NULL ? cli_label(cli, parent->resource.kind, parent->name) : "");
    return CLI_OK;
}

static int run(struct cli *cli)
{
    bool releases = text_equal(vector_at(&cli->arguments, 0), "release");
    if (releases)
        vector_remove_at(&cli->arguments, 0);
    if (cli->arguments.count == 0)
        return releases ? cli_fail(cli, CLI_USAGE, "release needs KIND/NAME") : show(cli, NULL);
    struct cli_reference *object;
    size_t count = cli_read_references(cli, NULL, &object);
    if (count != 1)
        return count == 0 ? cli->failure : cli_fail(cli, CLI_USAGE, "groups takes one object");
    return releases ? cli_release_slots(cli, object) : show(cli, object);
}

const struct cli_command cli_groups_command = {
    .name = "groups",
    .summary = "Show concurrency groups, who runs and who waits; or release a stuck job's slots",
    .usage = "[PARENT-KIND/NAME] | release KIND/NAME",
    .description =
        "With a parent, such as a CronJob, it shows only that parent's jobs. release frees the\n"
        "slots of a job that is stopping or stuck, though its pods may still run. It needs the\n"
        "right to patch Workloads, and leaves an Event that names who asked.",
    .examples = "kubectl sluice groups -A\n"
                "kubectl sluice groups cronjob/backup -n team-a\n"
                "kubectl sluice groups release job/backup-2931 -n team-a",
    .shared = CLI_CLUSTER | CLI_NAMESPACE | CLI_ALL_NAMESPACES | CLI_MANAGER | CLI_OUTPUT,
    .max_arguments = 3,
    .complete = complete,
    .run = run,
};
