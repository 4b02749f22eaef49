/* Lists and explains jobs by their Workloads' status. */
#include "reports.h"

#include "answers.h"
#include "client.h"
#include "sluice/config.h"
#include "workloads.h"

struct reading {
    struct cli *cli;
    const struct settings *settings;
    const struct question *question; /* NULL for all */
    struct vector jobs;
};

static bool is_about(const struct question *question, const struct json *workload)
{
    if (text_equal(question->kind, "Workload"))
        return text_equal(question->name, cli_text(workload, "metadata.name"));
    JSON_FOR_EACH (owner, json_at(workload, "metadata.ownerReferences"))
        if (text_equal(question->kind, cli_text(owner, "kind")) &&
            text_equal(question->name, cli_text(owner, "name")))
            return true;
    return false;
}

static void on_workload(void *context, const struct json *workload)
{
    struct reading *reading = context;
    if (reading->question == NULL || is_about(reading->question, workload))
        vector_push(&reading->jobs,
                    explain_as_reported(reading->settings, workload, &reading->cli->arena));
}

static bool has_ended(const struct json *job)
{
    const char *state = cli_text(job, "state");
    return text_equal(state, "Finished") || text_equal(state, "Cancelled");
}

static int compare_jobs(const void *a, const void *b)
{
    static const char *const keys[] = {"namespace", "localQueue", "state", "createdAt", "name"};
    int order = COMPARE(has_ended(a), has_ended(b));
    for (size_t i = 0; order == 0 && i < ARRAY_LENGTH(keys); i++)
        order = strcmp(cli_text(a, keys[i]), cli_text(b, keys[i]));
    return order;
}

static int read_jobs(struct reading *reading, const char *namespace)
{
    struct cli *cli = reading->cli;
    struct config *config = config_default(NULL);
    reading->settings = &config->settings;
    struct reply reply = cli_list(
        cli, &(struct cli_listing){.path = cli_path(cli, &cli_workload_resource, namespace, NULL),
                                   .item = on_workload,
                                   .context = reading});
    config_free(config);
    vector_sort(&reading->jobs, compare_jobs);
    return kube_succeeded(&reply) ? CLI_OK : cli_fail_reply(cli, &reply, "cannot list workloads");
}

/* Indexes the objects of a kind by the text at a path. */
static int index_kind(struct cli *cli, const char *kind, const char *namespace,
                      const char *selector, const char *path, struct map *index)
{
    struct cli_resource resource;
    struct json *items;
    if (!cli_find_resource(cli, kind, &resource))
        return cli->failure;
    struct reply reply =
        cli_collect(cli,
                    (struct cli_listing){.path = cli_path(cli, &resource, namespace, NULL),
                                         .label_selector = selector},
                    &items);
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot list %s", resource.plural);
    JSON_FOR_EACH (item, items)
        map_put(index, cli_text(item, path), (void *)item);
    return CLI_OK;
}

/* A Workload does not have its job's labels, so the server selects among the jobs of each kind. */
static int index_selected(struct cli *cli, const struct vector *jobs, const char *namespace,
                          struct map *by_uid)
{
    struct map kinds = {0};
    int code = CLI_OK;
    VECTOR_FOR_EACH (const struct json, job, jobs) {
        const char *kind = cli_kind_of(cli, job);
        if (code == CLI_OK && map_get(&kinds, kind) == NULL)
            code =
                index_kind(cli, kind, namespace, cli_flag(cli, "selector"), "metadata.uid", by_uid);
        map_put(&kinds, kind, &kinds);
    }
    map_release(&kinds);
    return code;
}

static bool is_wanted(const struct job_filter *filter, const struct json *job,
                      const struct map *local_queues, const struct map *selected)
{
    const char *local = cli_text(job, "localQueue");
    const char *queue = json_get(job, "clusterQueue") != NULL
                            ? cli_text(job, "clusterQueue")
                            : cli_text(map_get(local_queues, local), "spec.clusterQueue");
    return (filter->finished_too || !has_ended(job)) &&
           (filter->local_queue == NULL || text_equal(filter->local_queue, local)) &&
           (filter->cluster_queue == NULL || text_equal(filter->cluster_queue, queue)) &&
           (!filter->labels.present || map_get(selected, cli_text(job, "uid")) != NULL);
}

int cli_report_jobs(struct cli *cli, const struct job_filter *filter, struct json *jobs)
{
    struct reading reading = {.cli = cli};
    struct map local_queues = {0}, selected = {0};
    int code = read_jobs(&reading, filter->namespace);
    if (code == CLI_OK && filter->cluster_queue != NULL)
        code =
            index_kind(cli, "localqueues", filter->namespace, NULL, "metadata.name", &local_queues);
    if (code == CLI_OK && filter->labels.present)
        code = index_selected(cli, &reading.jobs, filter->namespace, &selected);
    VECTOR_FOR_EACH (const struct json, job, &reading.jobs)
        if (is_wanted(filter, job, &local_queues, &selected))
            json_put(jobs, NULL, job);
    map_release(&selected);
    map_release(&local_queues);
    vector_release(&reading.jobs);
    return code;
}

int cli_report_why(struct cli *cli, const struct question *question, const struct json **answer)
{
    struct reading reading = {.cli = cli, .question = question};
    int code = read_jobs(&reading, question->namespace);
    *answer = vector_at(&reading.jobs, 0);
    VECTOR_FOR_EACH (const struct json, job, &reading.jobs)
        if (json_get(job, "blocker") != NULL)
            *answer = job;
    vector_release(&reading.jobs);
    return code;
}
