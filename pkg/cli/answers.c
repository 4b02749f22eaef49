/* Asks the manager, and falls back on a core of the plugin's own. */
#include "answers.h"

#include "gateway.h"
#include "output.h"
#include "reports.h"
#include "snapshot.h"
#include "workloads.h"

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

const char *cli_kind_of(struct cli *cli, const struct json *object)
{
    const char *kind = cli_text(object, "kind"), *version = cli_text(object, "apiVersion");
    return strchr(version, '/') == NULL
               ? kind
               : arena_format(&cli->arena, "%s.%.*s", kind, (int)strcspn(version, "/"), version);
}

struct json *cli_as_list(struct cli *cli, const struct json *items)
{
    struct json *list = json_new(&cli->arena, JSON_OBJECT);
    json_put(list, "items", items);
    return list;
}

static struct reply try_listing(struct cli *cli, const char *namespace)
{
    const char *path = cli_path(cli, &cli_workload_resource, namespace, NULL);
    return cli_send(cli, "GET", arena_format(&cli->arena, "%s?limit=1", path), NULL);
}

/* A reader may have no right to store a Pass, or no namespace to store it in. */
static bool never_got_through(const struct reply *refusal)
{
    return refusal->status == 503 ||
           ((refusal->status == 403 || refusal->status == 404) && !cli_is_from_manager(refusal));
}

enum source { SOURCE_NONE, SOURCE_OWN_CORE, SOURCE_REPORTS };

/*
 * refusal is how asking the manager failed, or NULL if it was not asked. of_workloads says that
 * those in namespace could answer. Prints why where there is no source.
 */
static enum source choose_source(struct cli *cli, const struct reply *refusal, bool of_workloads,
                                 const char *namespace)
{
    if (refusal != NULL && !never_got_through(refusal)) {
        cli_fail_reply(cli, refusal, "cannot ask the manager");
        return SOURCE_NONE;
    }
    struct reply reply = try_listing(cli, NULL);
    bool confined = reply.status == 403 && of_workloads && namespace != NULL;
    if (confined)
        reply = try_listing(cli, namespace);
    if (!kube_succeeded(&reply)) {
        if (refusal != NULL && !of_workloads)
            cli_fail_reply(cli, refusal, "cannot ask the manager");
        else
            cli_fail_reply(cli, &reply, "cannot list workloads");
        return SOURCE_NONE;
    }
    if (refusal != NULL)
        log_warning(&cli->logger, "%s; answering from %s", cli_text(refusal->body, "message"),
                    confined ? "what it last wrote into the Workloads" : "the objects alone");
    return confined ? SOURCE_REPORTS : SOURCE_OWN_CORE;
}

static int open_own_core(struct cli *cli, struct own_core *core)
{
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
    *jobs = json_new(&cli->arena, JSON_ARRAY);
    enum source source = choose_source(cli, asks ? &reply : NULL, true, filter.namespace);
    if (source != SOURCE_OWN_CORE)
        return source == SOURCE_NONE ? cli->failure : cli_report_jobs(cli, &filter, *jobs);
    struct own_core core = {0};
    int code = open_own_core(cli, &core);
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
    bool has_workload = question->namespace != NULL && !text_equal(question->kind, "LocalQueue") &&
                        !text_equal(question->kind, "RunnerJob");
    enum source source =
        choose_source(cli, asks ? &reply : NULL, has_workload, question->namespace);
    if (source != SOURCE_OWN_CORE)
        return source == SOURCE_NONE ? cli->failure : cli_report_why(cli, question, answer);
    struct own_core core = {0};
    struct question all_seeing = *question;
    all_seeing.sees_all = true;
    int code = open_own_core(cli, &core);
    if (code == CLI_OK)
        *answer = explain_object(&core.explainer, &all_seeing, &cli->arena);
    close_own_core(&core);
    return code;
}
