/* An answer of explain, as text. */
#include "explanation.h"

#include "answers.h"
#include "job_table.h"
#include "resource.h"

static const char *plural(const struct json *object, const char *key)
{
    return json_int(json_get(object, key), 0) == 1 ? "" : "s";
}

static const char *label_of(struct cli *cli, const struct json *job, const struct json *answer)
{
    const char *label = cli_label(cli, cli_text(job, "kind"), cli_text(job, "name"));
    const char *namespace = cli_text(job, "namespace");
    return text_equal(namespace, cli_text(answer, "namespace"))
               ? label
               : arena_format(&cli->arena, "%s in %s", label, namespace);
}

static void print_headline(struct cli *cli, const struct json *answer)
{
    const char *state = cli_text(answer, "state");
    cli_write(cli, CLI_BOLD, "%s", label_of(cli, answer, answer));
    cli_write(cli, CLI_PLAIN, " is ");
    cli_write(cli, cli_state_style(state), "%s", state);
    if (json_get(answer, "since") != NULL)
        cli_write(cli, CLI_PLAIN, " for %s", cli_age_of(answer, "since").text);
    if (json_get(answer, "position") != NULL)
        cli_write(cli, CLI_PLAIN, ", number %s of %s in the line of ClusterQueue %s",
                  cli_text(answer, "position"), cli_text(answer, "lineLength"),
                  cli_text(answer, "clusterQueue"));
    else if (json_get(answer, "clusterQueue") != NULL)
        cli_write(cli, CLI_PLAIN, ", in ClusterQueue %s", cli_text(answer, "clusterQueue"));
    if (json_get(answer, "pending") != NULL)
        cli_write(cli, CLI_PLAIN, ", with %s job%s pending and %s holding quota",
                  cli_text(answer, "pending"), plural(answer, "pending"),
                  cli_text(answer, "holding"));
    cli_line(cli, ".");
}

static void print_blocker(struct cli *cli, const struct json *answer)
{
    const char *blocker = cli_text(answer, "blocker");
    /* The table of flavors says the same at length. */
    bool brief = text_equal(blocker, "Quota") && json_count(json_get(answer, "flavors")) > 0;
    if (blocker[0] != '\0') {
        cli_write(cli, CLI_BAD, "Blocked by %s", blocker);
        cli_write(cli, CLI_PLAIN, ": ");
    }
    if (json_get(answer, "message") != NULL)
        cli_line(cli, "%s",
                 cli_text(answer, brief && cli->format != CLI_WIDE ? "reason" : "message"));
}

static const char *limit_text(struct cli *cli, const struct json *limit)
{
    if (limit == NULL)
        return NULL;
    const char *field = cli_text(limit, "field");
    const char *text =
        text_equal(field, "sharedQuota")
            ? arena_format(&cli->arena, "cohort %s shares %s", cli_text(limit, "name"),
                           cli_text(limit, "value"))
            : arena_format(&cli->arena, "%s %s of %s %s", field, cli_text(limit, "value"),
                           cli_text(limit, "kind"), cli_text(limit, "name"));
    if (json_get(limit, "keptByLendingLimits") != NULL)
        text = arena_format(&cli->arena, "%s; lendingLimits keep %s idle", text,
                            cli_text(limit, "keptByLendingLimits"));
    if (json_get(limit, "keptByFrozenQueues") != NULL)
        text = arena_format(&cli->arena, "%s; Frozen queues keep %s idle", text,
                            cli_text(limit, "keptByFrozenQueues"));
    return text;
}

static bool has_several_pod_sets(const struct json *rows)
{
    return !text_equal(cli_text(rows->first, "podSet"), cli_text(rows->last, "podSet"));
}

static void print_flavors(struct cli *cli, const struct json *rows)
{
    bool sets = has_several_pod_sets(rows);
    struct cli_table *table = cli_table_new(
        cli, arena_format(&cli->arena, "%sPOD SET\tFLAVOR\tRESOURCE\tNEEDS\tFREE\tAT MOST\tLIMIT",
                          sets ? "" : "+"));
    JSON_FOR_EACH (row, rows) {
        cli_cell_text(table, cli_text(row, "podSet"));
        cli_cell_text(table, cli_text(row, "flavor"));
        cli_cell_text(table, cli_text(row, "resource"));
        cli_cell_text(table, cli_text(row, "needs"));
        cli_cell(table, json_bool(json_get(row, "fits"), false) ? CLI_GOOD : CLI_BAD, "%s",
                 cli_text(row, "free"));
        cli_cell_text(table, cli_text(row, "most"));
        cli_cell_text(table, json_get(row, "unsuitable") != NULL
                                 ? cli_text(row, "unsuitable")
                                 : limit_text(cli, json_get(row, "limit")));
    }
    cli_newline(cli);
    cli_table_print(table);
}

static void print_holders(struct cli *cli, const struct json *row, const struct json *answer)
{
    static const char *const others[][2] = {{"othersInQueue", "this ClusterQueue"},
                                            {"othersInCohort", "other queues"}};
    const char *separator = " ";
    cli_write(cli, CLI_PLAIN, "%s in %s is held by", cli_text(row, "resource"),
              cli_text(row, "flavor"));
    JSON_FOR_EACH (holder, json_get(row, "holders")) {
        cli_write(cli, CLI_PLAIN, "%s%s (%s)", separator, label_of(cli, holder, answer),
                  cli_text(holder, "amount"));
        separator = ", ";
    }
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
        const struct json *rest = json_get(row, others[i][0]);
        if (rest == NULL)
            continue;
        cli_write(cli, CLI_PLAIN, "%s%s other job%s in %s (%s)", separator, cli_text(rest, "count"),
                  plural(rest, "count"), others[i][1], cli_text(rest, "amount"));
        separator = ", ";
    }
    cli_line(cli, "%s.", separator[0] == ' ' ? " no job yet: it is kept for a preemptor" : "");
    if (json_get(row, "cannotPreempt") != NULL)
        cli_line(cli, "  It cannot preempt: %s.", cli_text(row, "cannotPreempt"));
}

static void print_shortages(struct cli *cli, const struct json *answer)
{
    bool any = false;
    JSON_FOR_EACH (row, json_get(answer, "flavors")) {
        if (json_get(row, "holders") == NULL)
            continue;
        if (!any)
            cli_newline(cli);
        any = true;
        print_holders(cli, row, answer);
    }
}

static void print_remedies(struct cli *cli, const struct json *answer)
{
    const struct json *remedies = json_get(answer, "remedies");
    if (json_get(answer, "firstStep") != NULL)
        cli_line(cli, "To lift that: %s", cli_text(answer, "firstStep"));
    if (remedies == NULL)
        return;
    cli_newline(cli);
    bool cut_short = json_bool(json_get(answer, "searchCutShort"), false);
    if (json_count(remedies) == 0 && !cut_short)
        cli_line(cli, "No change of quota, size, priority or policy was found that admits it now.");
    if (json_count(remedies) > 0) {
        cli_write(cli, CLI_BOLD, "%s would admit it now:",
                  json_count(remedies) == 1 ? "This change" : "Any one of these changes");
        cli_newline(cli);
    }
    JSON_FOR_EACH (remedy, remedies) {
        cli_write(cli, CLI_PLAIN, "  - %s", cli_text(remedy, "message"));
        if (json_get(remedy, "preempts") != NULL)
            cli_write(cli, CLI_WARN, ", preempting %s job%s", cli_text(remedy, "preempts"),
                      plural(remedy, "preempts"));
        cli_newline(cli);
    }
    if (cut_short)
        cli_line(cli, "So many jobs wait that not every change was tried.");
}

/* keys are as many as the headings, and end with NULL. */
static void print_rows(struct cli *cli, const struct json *rows, const char *headings,
                       const char *const *keys)
{
    if (json_count(rows) == 0)
        return;
    struct cli_table *table = cli_table_new(cli, headings);
    JSON_FOR_EACH (row, rows)
        for (const char *const *key = keys; *key != NULL; key++)
            cli_cell_text(table, cli_text(row, *key));
    cli_newline(cli);
    cli_table_print(table);
}

static void print_names(struct cli *cli, const char *opening, const struct json *names)
{
    if (json_count(names) == 0)
        return;
    cli_write(cli, CLI_PLAIN, "%s", opening);
    JSON_FOR_EACH (name, names)
        cli_write(cli, CLI_PLAIN, "%s %s", name == names->first ? "" : ",",
                  name->text != NULL ? name->text : "");
    cli_line(cli, ".");
}

/* Names those in jobs, of count in all. */
static void print_jobs(struct cli *cli, const struct json *jobs, int64_t count,
                       const struct json *answer)
{
    JSON_FOR_EACH (job, jobs)
        cli_write(cli, CLI_PLAIN, "%s %s", job == jobs->first ? ":" : ",",
                  label_of(cli, job, answer));
    if (json_count(jobs) > 0 && count > (int64_t)json_count(jobs))
        cli_write(cli, CLI_PLAIN, " and others");
    cli_line(cli, ".");
}

static void print_deletion(struct cli *cli, const struct json *answer)
{
    const struct json *deletion = json_get(answer, "deletion");
    int64_t count = json_int(json_get(deletion, "jobCount"), 0);
    print_names(cli,
                deletion ? "Its finalizer waits until it is dropped from ClusterQueue"
                         : "It is named by ClusterQueue",
                json_get(answer, "clusterQueues"));
    print_names(cli,
                deletion ? "Its finalizer waits until it is dropped from Cohort"
                         : "It is named by Cohort",
                json_get(answer, "cohorts"));
    if (count > 0) {
        cli_write(cli, CLI_PLAIN, "Its finalizer waits for %jd job%s to give back quota",
                  (intmax_t)count, plural(deletion, "jobCount"));
        print_jobs(cli, json_get(deletion, "jobs"), count, answer);
    }
    if (count > 0 && text_equal(cli_text(answer, "kind"), "ClusterQueue"))
        cli_line(cli, "To hurry that: kubectl sluice stop clusterqueue/%s --drain",
                 cli_text(answer, "name"));
    print_names(cli, "Its deletion also waits for the finalizer",
                json_get(deletion, "otherFinalizers"));
}

static void print_groups(struct cli *cli, const struct json *answer)
{
    JSON_FOR_EACH (group, json_get(answer, "groups")) {
        cli_newline(cli);
        cli_write(cli, json_bool(json_get(group, "blocks"), false) ? CLI_BAD : CLI_PLAIN,
                  "Group %s", cli_text(group, "name"));
        cli_write(cli, CLI_PLAIN, " (from %s) has %s of %s slot%s taken", cli_text(group, "source"),
                  cli_text(group, "active"), cli_text(group, "limit"), plural(group, "limit"));
        print_jobs(cli, json_get(group, "holders"), json_int(json_get(group, "active"), 0), answer);
        int64_t ahead = json_int(json_get(group, "ahead"), 0);
        if (ahead == 0)
            continue;
        cli_write(cli, CLI_PLAIN, "  Ahead of it, %jd wait%s", (intmax_t)ahead,
                  ahead == 1 ? "s" : "");
        print_jobs(cli, json_get(group, "waitersAhead"), ahead, answer);
    }
}

void cli_print_explanation(struct cli *cli, const struct json *answer)
{
    print_headline(cli, answer);
    print_blocker(cli, answer);
    print_deletion(cli, answer);
    print_groups(cli, answer);
    if (json_count(json_get(answer, "flavors")) > 0)
        print_flavors(cli, json_get(answer, "flavors"));
    print_shortages(cli, answer);
    print_remedies(cli, answer);
    print_rows(cli, json_get(answer, "holds"), "POD SET\tPODS\tFLAVOR\tRESOURCE\tHOLDS",
               (const char *const[]){"podSet", "pods", "flavor", "resource", "amount", NULL});
    print_rows(cli, json_get(answer, "quotas"), "FLAVOR\tRESOURCE\tNOMINAL\tUSED\tFREE",
               (const char *const[]){"flavor", "resource", "nominal", "used", "free", NULL});
}
