/* The routes behind kubectl sluice list and explain. */
#include "routes.h"

/* NULL for one that is empty too. */
static const char *parameter(const struct visit *visit, const char *name)
{
    const char *value = exchange_query(visit->exchange, name);
    return text_is_empty(value) ? NULL : value;
}

static struct access listing_workloads(const char *namespace)
{
    return (struct access){"list", KUEUE_GROUP, "workloads", .namespace = namespace};
}

static void answer_list(struct visit *visit)
{
    struct job_filter filter = {.namespace = parameter(visit, "namespace"),
                                .local_queue = parameter(visit, "localQueue"),
                                .cluster_queue = parameter(visit, "clusterQueue"),
                                .finished_too = text_equal(parameter(visit, "finished"), "true")};
    struct explainer explainer;
    struct error error;
    if (!explain_parse_selector(&visit->arena, parameter(visit, "labelSelector"), &filter.labels,
                                &error)) {
        visit_refuse(visit, 400, "%s", error.message);
    } else if (visit_explainer(visit, answer_list, &explainer)) {
        struct listing listing = listing_begin("");
        explain_each_job(&explainer, &filter, listing_add, &listing);
        listing_send(&listing, visit);
    }
}

static void await_list(struct visit *visit)
{
    visit_take_turn(visit, answer_list);
}

static void serve_list(struct visit *visit)
{
    struct access access = listing_workloads(parameter(visit, "namespace"));
    visit_require(visit, &access, await_list);
}

static void answer_question(struct visit *visit)
{
    const struct question question = {parameter(visit, "kind"), parameter(visit, "namespace"),
                                      parameter(visit, "name"), .sees_all = visit->allowed};
    struct explainer explainer;
    if (!visit_explainer(visit, answer_question, &explainer))
        return;
    const struct json *answer = explain_object(&explainer, &question, &visit->arena);
    if (answer != NULL)
        visit_reply(visit, answer);
    else
        visit_refuse(visit, 404, "Sluice knows no %s \"%s\"", question.kind, question.name);
}

static void await_answer(struct visit *visit)
{
    visit_take_turn(visit, answer_question);
}

static void find_reach(struct visit *visit)
{
    struct access access = listing_workloads(NULL);
    visit_ask(visit, &access, await_answer);
}

static void serve_explain(struct visit *visit)
{
    static const struct {
        const char *kind, *resource;
        bool namespaced;
    } queues[] = {{"ClusterQueue", "clusterqueues", false},
                  {"ResourceFlavor", "resourceflavors", false},
                  {"LocalQueue", "localqueues", true}};
    const char *kind = parameter(visit, "kind"), *name = parameter(visit, "name");
    const char *namespace = parameter(visit, "namespace");
    struct access access = listing_workloads(namespace);
    for (size_t i = 0; i < ARRAY_LENGTH(queues); i++)
        if (text_equal(kind, queues[i].kind))
            access = (struct access){"get", KUEUE_GROUP, queues[i].resource, .name = name,
                                     .namespace = queues[i].namespaced ? namespace : NULL};
    if (kind == NULL || name == NULL)
        visit_refuse(visit, 400, "kind and name are required");
    else
        visit_require(visit, &access, find_reach);
}

void questions_route(struct gateway *gateway, struct manager *manager)
{
    gateway_route(gateway, "/v1/jobs", serve_list, manager);
    gateway_route(gateway, "/v1/explain", serve_explain, manager);
}
