/* The table of jobs. */
#include "job_table.h"

#include "answers.h"
#include "resource.h"

enum cli_style cli_state_style(const char *state)
{
    static const struct {
        const char *state;
        enum cli_style style;
    } styles[] = {{"Admitted", CLI_GOOD}, {"Active", CLI_GOOD},  {"Running", CLI_GOOD},
                  {"Frozen", CLI_BAD},    {"Invalid", CLI_BAD},  {"Stuck", CLI_BAD},
                  {"Finished", CLI_DIM},  {"Cancelled", CLI_DIM}};
    for (size_t i = 0; i < ARRAY_LENGTH(styles); i++)
        if (text_equal(state, styles[i].state))
            return styles[i].style;
    return CLI_WARN;
}

static struct time_text wait_of(const struct json *job)
{
    const char *state = cli_text(job, "state");
    if (json_get(job, "waitedSeconds") != NULL)
        return cli_age(MIN_OF(json_int(json_get(job, "waitedSeconds"), 0), INT32_MAX) * SECOND);
    return text_equal(state, "Pending") || text_equal(state, "Reserved") ? cli_age_of(job, "since")
                                                                         : (struct time_text){"-"};
}

void cli_print_jobs(struct cli *cli, const struct json *jobs, bool with_namespace, size_t most)
{
    struct cli_table *table = cli_table_new(
        cli, arena_format(&cli->arena,
                          "%sNAME\tQUEUE\t+CLUSTERQUEUE\t+PRIORITY\tSTATE\tPOSITION\tWAIT\t+AGE\t"
                          "REASON\t+WORKLOAD\t+MESSAGE",
                          with_namespace ? "NAMESPACE\t" : ""));
    for (const struct json *job = json_first(jobs); job != NULL && most-- > 0; job = job->next) {
        if (with_namespace)
            cli_cell_text(table, cli_text(job, "namespace"));
        cli_cell_text(table, cli_label(cli, cli_text(job, "kind"), cli_text(job, "name")));
        cli_cell_text(table,
                      cli_text(job, json_get(job, "runnerGroup") ? "runnerGroup" : "localQueue"));
        cli_cell_text(table, cli_text(job, "clusterQueue"));
        cli_cell_text(table, cli_text(job, "priority"));
        cli_cell(table, cli_state_style(cli_text(job, "state")), "%s", cli_text(job, "state"));
        cli_cell_text(table, cli_text(job, "position"));
        cli_cell_text(table, wait_of(job).text);
        cli_cell_text(table, cli_age_of(job, "createdAt").text);
        cli_cell_text(table, cli_text(job, "reason"));
        cli_cell_text(table, cli_text(job, "workload"));
        cli_cell_text(table, cli_text(job, "message"));
    }
    cli_table_print(table);
}
