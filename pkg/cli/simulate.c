/* kubectl sluice simulate. */
#include <errno.h>
#include <stdio.h>

#include "commands.h"
#include "files.h"
#include "output.h"

#define MOST_STUCK_SHOWN 10

static double number_at(const struct json *entry, const char *path)
{
    return strtod(json_at(entry, path)->text, NULL);
}

static void add_time(struct cli_table *table, const struct json *entry, const char *path)
{
    if (json_at(entry, path) == NULL || json_int(json_get(entry, "jobs"), 1) == 0)
        cli_cell_text(table, NULL);
    else
        cli_cell_text(table, cli_age((int64_t)(number_at(entry, path) + 0.5) * SECOND).text);
}

static void add_field(struct cli_table *table, const struct json *entry, const char *field)
{
    const struct json *value = json_get(entry, field);
    cli_cell_text(table, value == NULL ? NULL : value->text);
}

static void add_queue(struct cli_table *table, const struct json *queue, const char *name)
{
    static const char *const counts[] = {"jobs", "finished", "waiting", "running", "dropped"};
    static const char *const waits[] = {"waitSeconds.mean", "waitSeconds.median", "waitSeconds.p95",
                                        "waitSeconds.max"};
    cli_cell_text(table, *name == '\0' ? "(none)" : name);
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        add_field(table, queue, counts[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(waits); i++)
        add_time(table, queue, waits[i]);
    add_field(table, queue, "preemptions");
    add_field(table, queue, "evictions");
    struct buffer shares = {0};
    JSON_FOR_EACH (resource, json_get(queue, "resources")) {
        if (json_get(resource, "utilisation") != NULL)
            buffer_format(&shares, "%s%s %.0f%%", shares.length == 0 ? "" : ", ",
                          json_text(json_get(resource, "name")),
                          100 * number_at(resource, "utilisation"));
    }
    cli_cell_text(table, shares.data);
    buffer_release(&shares);
}

static void print_queues(struct cli *cli, const struct json *report)
{
    struct cli_table *table = cli_table_new(
        cli, "CLUSTERQUEUE\tJOBS\tFINISHED\t+WAITING\t+RUNNING\t+DROPPED\tMEAN WAIT\t"
             "+MEDIAN WAIT\tP95 WAIT\tMAX WAIT\tPREEMPTIONS\t+EVICTIONS\tUTILISATION");
    JSON_FOR_EACH (queue, json_get(report, "clusterQueues"))
        add_queue(table, queue, json_text(json_get(queue, "name")));
    if (json_count(json_get(report, "clusterQueues")) > 1)
        add_queue(table, json_get(report, "total"), "(all)");
    cli_table_print(table);
}

static void print_jobs(struct cli *cli, const struct json *report)
{
    static const char *const names[] = {"namespace", "name", "clusterQueue", "state"};
    static const char *const times[] = {"arrivalSeconds", "startSeconds", "endSeconds",
                                        "waitSeconds"};
    struct cli_table *table = cli_table_new(
        cli, "NAMESPACE\tJOB\tCLUSTERQUEUE\tSTATE\tARRIVAL\tSTART\tEND\tWAIT\tPREEMPTIONS\tREASON");
    JSON_FOR_EACH (job, json_get(report, "jobs")) {
        for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
            add_field(table, job, names[i]);
        for (size_t i = 0; i < ARRAY_LENGTH(times); i++)
            add_time(table, job, times[i]);
        add_field(table, job, "preemptions");
        add_field(table, job, "reason");
    }
    cli_table_print(table);
}

static void print_summary(struct cli *cli, const struct json *report)
{
    static const char *const rests[][2] = {{"total.running", "still running"},
                                           {"total.waiting", "still waiting"},
                                           {"total.dropped", "dropped"},
                                           {"notArrived", "still to arrive"}};
    cli_newline(cli);
    cli_write(cli, CLI_PLAIN, "After %s: %s finished",
              cli_age((int64_t)(number_at(report, "durationSeconds") + 0.5) * SECOND).text,
              cli_counted(cli, (size_t)number_at(report, "total.finished"), "job"));
    for (size_t i = 0; i < ARRAY_LENGTH(rests); i++) {
        if (number_at(report, rests[i][0]) > 0)
            cli_write(cli, CLI_WARN, ", %s %s", json_at(report, rests[i][0])->text, rests[i][1]);
    }
    cli_line(cli, ".");
    size_t stuck = 0;
    JSON_FOR_EACH (job, cli_switch(cli, "jobs") ? NULL : json_get(report, "jobs")) {
        if (json_get(job, "reason") != NULL && stuck++ < MOST_STUCK_SHOWN)
            cli_line(cli, "  %s/%s: %s", json_text(json_get(job, "namespace")),
                     json_text(json_get(job, "name")), json_text(json_get(job, "reason")));
    }
    if (stuck > MOST_STUCK_SHOWN)
        cli_line(cli, "  and %zu more; --jobs lists them", stuck - MOST_STUCK_SHOWN);
}

static bool write_page(struct cli *cli, struct playback *playback, const char *path)
{
    struct buffer page = {0};
    playback_render_page(playback, &page);
    FILE *file = fopen(path, "we");
    bool written = file != NULL && fwrite(page.data, 1, page.length, file) == page.length;
    written = (file == NULL || fclose(file) == 0) && written;
    if (!written)
        cli_fail(cli, CLI_FAILED, "cannot write %s: %s", path, strerror(errno));
    buffer_release(&page);
    return written;
}

static void enter_all(struct cli *cli, struct playback *playback, const struct vector *cues,
                      int64_t usual_duration)
{
    size_t endless = 0, jobs = 0;
    VECTOR_FOR_EACH (struct cue, cue, cues) {
        if (cue->duration == TIME_NEVER)
            cue->duration = usual_duration;
        bool is_job = cue->kind == KIND_JOB || cue->kind == KIND_WORKLOAD;
        jobs += is_job;
        endless += is_job && cue->duration == TIME_NEVER;
        playback_add(playback, cue);
    }
    if (jobs == 0)
        log_warning(&cli->logger, "the files hold no Job, Workload or trace to play");
    if (endless > 0)
        log_warning(
            &cli->logger,
            "%s will never end; give --duration, or the annotation " ANNOTATION_SIMULATED_DURATION,
            cli_counted(cli, endless, "job"));
}

static int play(struct cli *cli, struct playback *playback, int64_t until)
{
    while (playback_step(playback, until)) {
        struct playback_progress progress = playback_progress(playback);
        cli_progress(cli, "%zu of %zu jobs have ended", progress.ended, progress.jobs);
    }
    if (playback_progress(playback).gave_up)
        log_warning(&cli->logger, "stopped early: jobs are evicted and admitted without end");
    bool every_job = cli_switch(cli, "jobs");
    const struct json *report = playback_report(playback, &cli->arena, every_job);
    if (!cli_print_document(cli, report)) {
        if (every_job)
            print_jobs(cli, report);
        else
            print_queues(cli, report);
        if (!cli_switch(cli, "no-headers"))
            print_summary(cli, report);
    }
    const char *page = cli_flag(cli, "html");
    return page == NULL || write_page(cli, playback, page) ? CLI_OK : cli->failure;
}

static int run(struct cli *cli)
{
    int64_t until = TIME_NEVER, duration = TIME_NEVER;
    if (!cli_flag_duration(cli, "until", &until) || !cli_flag_duration(cli, "duration", &duration))
        return cli->failure;
    struct cli_files files = {0};
    bool accepted = cli_files_open(cli, &files, PURPOSE_SIMULATE) && cli_files_accept(cli, &files);
    int code = cli->failure;
    if (accepted) {
        struct playback *playback = playback_new(&files.config->settings);
        enter_all(cli, playback, &files.validation.cues, duration);
        code = play(cli, playback, until);
        playback_free(playback);
    }
    cli_files_close(&files);
    return code;
}

const struct cli_command cli_simulate_command = {
    .name = "simulate",
    .summary = "Play queues and jobs in virtual time, with no cluster",
    .usage = "-f FILES",
    .description =
        "Runs Sluice's own scheduler on the files, and reports waits, utilisation and "
        "preemptions.\n"
        "They hold ResourceFlavors, ClusterQueues and LocalQueues, and the jobs. A Job or Workload "
        "is\n"
        "timed by the annotations " ANNOTATION_SIMULATED_ARRIVAL
        " and " ANNOTATION_SIMULATED_DURATION ".\n"
        "A CSV trace has one job to a row. It needs a LocalQueue and a duration, and may have a\n"
        "name, namespace, arrival, pods, priority, and each pod's cpu, memory and other "
        "resources:\n"
        "\n"
        "  name,queue,arrival,duration,cpu\n"
        "  train,main,0,1h30m,4\n"
        "  report,main,10m,90s,500m",
    .examples = "# Play last week's jobs against new quotas\n"
                "kubectl sluice simulate -f queues/ -f last-week.csv\n"
                "\n"
                "# Draw usage and waiting over time\n"
                "kubectl sluice simulate -f queues/ -f last-week.csv --html report.html\n"
                "\n"
                "# See when each job starts, if all take ten minutes\n"
                "kubectl sluice simulate -f queues/ -f jobs/ --duration 10m --jobs",
    .flags =
        (const struct cli_flag[]){
            CLI_FILE_FLAGS,
            {"duration", 0, "DURATION", "how long a job runs if it does not say", NULL},
            {"until", 0, "DURATION", "stop after this much virtual time", NULL},
            {"jobs", 0, NULL, "list every job", NULL},
            {"html", 0, "FILE", "also write a page with usage and waiting over time", NULL},
            {0},
        },
    .shared = CLI_OFFLINE | CLI_OUTPUT | CLI_CONFIGURATION,
    .max_arguments = CLI_ANY_NUMBER,
    .run = run,
};
