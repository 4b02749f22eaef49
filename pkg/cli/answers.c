/* Asks the manager, and falls back on a core of the plugin's own. */
#include "answers.h"

#include "gateway.h"
#include "output.h"
#include "sluice/api/names.h"
#include "snapshot.h"

struct own_core {
    struct config *config;
    struct manager *manager;
    struct explainer explainer;
};

const char *cli_text(const struct json *object, const char *path)
{
    const struct json *value = json_at(object, path);
    return value != NULL && value->text != NULL ? value->text : "";
}

struct time_text cli_age_of(const struct json *object, const char *key)
{
    int64_t time;
    return time_parse(cli_text(object, key), &time) ? cli_age(system_now() - time)
                                                    : (struct time_text){"-"};
}

struct json *cli_as_list(struct cli *cli, const struct json *items)
{
    struct json *list = json_new(&cli->arena, JSON_OBJECT);
    json_put(list, "items", items);
    return list;
}

static bool may_read_everything(struct cli *cli)
{
    struct reply reply =
        cli_send(cli, "GET", "/apis/" KUEUE_API_VERSION "/workloads?limit=1", NULL);
    return kube_succeeded(&reply);
}

/* refusal is how asking the manager failed, or NULL if it was not asked. */
static int open_own_core(struct cli *cli, const struct reply *refusal, struct own_core *core)
{
    if (refusal != NULL) {
        /* Someone who may read everything but write nothing cannot store a Pass. */
        bool hopeless =
            refusal->status != 503 && (refusal->status != 403 || cli_is_from_manager(refusal));
        if (hopeless || !may_read_everything(cli))
            return cli_fail_reply(cli, refusal, "cannot ask the manager");
        log_warning(&cli->logger, "%s; answering from the objects alone",
                    cli_text(refusal->body, "message"));
    }
    core->config = cli_load_config(cli);
    core->manager = core->config == NULL ? NULL : cli_load_core(cli, &core->config->settings);
    if (core->manager == NULL)
        return cli->failure;
    core->explainer = manager_explainer(core->manager);
    return CLI_OK;
}

static void close_own_core(struct own_core *core)
{
    manager_free(core->manager);
    config_free(core->config);
}

static void keep_job(void *jobs, const struct json *job)
{
    json_put(jobs, NULL, job);
}

static struct reply ask_for_jobs(struct cli *cli, const struct job_filter *filter,
                                 struct json *jobs)
{
    struct buffer path = {0};
    buffer_add(&path, "/v1/jobs");
    cli_add_query(&path, "namespace", filter->namespace);
    cli_add_query(&path, "localQueue", filter->local_queue);
    cli_add_query(&path, "clusterQueue", filter->cluster_queue);
    cli_add_query(&path, "labelSelector", cli_flag(cli, "selector"));
    cli_add_query(&path, "finished", filter->finished_too ? "true" : NULL);
    struct reply reply = cli_call_manager(
        cli, (struct kube_request){
                 .path = path.data, .item = keep_job, .mode = JSON_STREAM_LIST, .context = jobs});
    buffer_release(&path);
    return reply;
}

int cli_ask_for_jobs(struct cli *cli, struct job_filter filter, struct json **jobs)
{
    struct error error;
    if (!explain_parse_selector(&cli->arena, cli_flag(cli, "selector"), &filter.labels, &error))
        return cli_fail(cli, CLI_USAGE, "--selector: %s", error.message);
    bool asks = !cli_switch(cli, "from-objects");
    *jobs = json_new(&cli->arena, JSON_ARRAY);
    struct reply reply = asks ? ask_for_jobs(cli, &filter, *jobs) : (struct reply){0};
    if (kube_succeeded(&reply))
        return CLI_OK;
    struct own_core core = {0};
    int code = open_own_core(cli, asks ? &reply : NULL, &core);
    *jobs = json_new(&cli->arena, JSON_ARRAY);
    if (code == CLI_OK)
        explain_each_job(&core.explainer, &filter, keep_job, *jobs);
    close_own_core(&core);
    return code;
}

static struct reply ask_why(struct cli *cli, const struct question *question)
{
    struct buffer path = {0};
    buffer_add(&path, "/v1/explain");
    cli_add_query(&path, "kind", question->kind);
    cli_add_query(&path, "namespace", question->namespace);
    cli_add_query(&path, "name", question->name);
    struct reply reply = cli_call_manager(cli, (struct kube_request){.path = path.data});
    buffer_release(&path);
    return reply;
}

int cli_ask_why(struct cli *cli, const struct question *question, const struct json **answer)
{
    bool asks = !cli_switch(cli, "from-objects");
    struct reply reply = asks ? ask_why(cli, question) : (struct reply){0};
    *answer = kube_succeeded(&reply) ? reply.body : NULL;
    if (kube_succeeded(&reply) || (reply.status == 404 && cli_is_from_manager(&reply)))
        return CLI_OK;
    struct own_core core = {0};
    struct question all_seeing = *question;
    all_seeing.sees_all = true;
    int code = open_own_core(cli, asks ? &reply : NULL, &core);
    if (code == CLI_OK)
        *answer = explain_object(&core.explainer, &all_seeing, &cli->arena);
    close_own_core(&core);
    return code;
}
