/* Finding a job's Workloads on the API server, and reading them there. */
#include "workloads.h"

#include "answers.h"
#include "client.h"
#include "output.h"
#include "sluice/api/names.h"

const struct cli_resource cli_workload_resource = {"Workload", KUEUE_API_VERSION, "workloads", true,
                                                   NULL};

const char *cli_workload_path(struct cli *cli, const struct json *workload)
{
    return cli_path(cli, &cli_workload_resource, cli_text(workload, "metadata.namespace"),
                    cli_text(workload, "metadata.name"));
}

const struct json *workload_condition(const struct json *workload, const char *type)
{
    JSON_FOR_EACH (condition, json_at(workload, "status.conditions"))
        if (text_equal(cli_text(condition, "type"), type) &&
            text_equal(cli_text(condition, "status"), "True"))
            return condition;
    return NULL;
}

bool workload_is_admitted(const struct json *workload)
{
    return json_at(workload, "status.admission") != NULL ||
           (json_at(workload, "spec.queueName") == NULL &&
            workload_condition(workload, CONDITION_SLOTS) != NULL);
}

bool workload_has_ended(const struct json *workload)
{
    return workload_condition(workload, CONDITION_FINISHED) != NULL;
}

struct json *activation_patch(struct arena *arena, const struct json *workload, bool active,
                              bool guarded)
{
    struct json *patch = json_new(arena, JSON_OBJECT);
    const char *guard = guarded ? "resourceVersion" : "uid";
    json_put(json_open_object(patch, "metadata"), guard,
             json_get(json_get(workload, "metadata"), guard));
    json_put_bool(json_open_object(patch, "spec"), "active", active);
    return patch;
}

struct search {
    const char *uid;
    struct json *found;
};

static void keep_if_owned(void *context, const struct json *workload)
{
    const struct search *search = context;
    JSON_FOR_EACH (owner, json_at(workload, "metadata.ownerReferences")) {
        if (text_equal(cli_text(owner, "uid"), search->uid)) {
            json_put(search->found, NULL, workload);
            return;
        }
    }
}

const struct json *cli_workloads_of(struct cli *cli, const struct cli_reference *job)
{
    const char *label = cli_label(cli, job->resource.kind, job->name);
    struct reply reply =
        cli_send(cli, "GET", cli_path(cli, &job->resource, job->namespace, job->name), NULL);
    struct search search = {cli_text(reply.body, "metadata.uid"),
                            json_new(&cli->arena, JSON_ARRAY)};
    if (kube_succeeded(&reply) && text_equal(job->resource.kind, "Workload"))
        json_put(search.found, NULL, reply.body);
    /* Not every Workload has the label: one that a group of pods shares does not. */
    const char *selectors[] = {arena_format(&cli->arena, LABEL_JOB_UID "=%s", search.uid), NULL};
    for (size_t i = 0; i < 2 && kube_succeeded(&reply) && json_count(search.found) == 0; i++)
        reply = cli_list(cli, &(struct cli_listing){.path = cli_path(cli, &cli_workload_resource,
                                                                     job->namespace, NULL),
                                                    .label_selector = selectors[i],
                                                    .item = keep_if_owned,
                                                    .context = &search});
    if (!kube_succeeded(&reply))
        cli_fail_reply(cli, &reply, "cannot find the Workload of %s", label);
    else if (json_count(search.found) == 0)
        cli_fail(cli, CLI_NOT_FOUND, "%s has no Workload; kubectl sluice explain says why", label);
    else
        return search.found;
    return NULL;
}
