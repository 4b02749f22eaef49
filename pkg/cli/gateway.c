/* Stores a Pass, and shows its secret to the manager through the API server's service proxy. */
#include "gateway.h"

#include "resource.h"
#include "sluice/kube/pass.h"

#define SELF_REVIEWS "/apis/authentication.k8s.io/v1/selfsubjectreviews"

const char *cli_sluice_namespace(const struct cli *cli, size_t guess)
{
    static const char *const usual[] = {"sluice-system", "kueue-system"};
    const char *given = cli_flag(cli, "sluice-namespace");
    if (text_is_empty(given))
        given = getenv("SLUICE_NAMESPACE");
    if (!text_is_empty(given))
        return guess == 0 ? given : NULL;
    return guess < ARRAY_LENGTH(usual) ? usual[guess] : NULL;
}

bool cli_is_from_manager(const struct reply *reply)
{
    return text_equal(json_text(json_at(reply->body, "details.kind")), GATEWAY_STATUS_KIND);
}

static struct reply out_of_reach(struct cli *cli, const char *cause)
{
    struct json *status = json_new(&cli->arena, JSON_OBJECT);
    json_put_text(status, "message",
                  arena_format(&cli->arena, "the manager does not answer: %s", cause));
    return (struct reply){.status = 503, .body = status};
}

struct reply cli_who_am_i(struct cli *cli)
{
    return cli_send(cli, "POST", SELF_REVIEWS, json_new(&cli->arena, JSON_OBJECT));
}

static struct reply store_pass(struct cli *cli, const char *name)
{
    struct reply reply = cli_who_am_i(cli);
    if (!kube_succeeded(&reply))
        return reply;
    reply = cli_send(cli, "POST", pass_path(&cli->arena, cli_namespace(cli), NULL),
                     pass_new(&cli->arena, name, json_at(reply.body, "status.userInfo")));
    if (reply.status == 404 && json_at(reply.body, "details.name") == NULL)
        return out_of_reach(cli, "the CRD " PASS_PLURAL ".sluice.dev is not installed");
    return reply;
}

/* The proxy refuses or misses the Service where Sluice is in another namespace. */
static bool missed(const struct reply *reply)
{
    return (reply->status == 403 || reply->status == 404) && !cli_is_from_manager(reply);
}

static struct reply call_proxy(struct cli *cli, struct kube_request request)
{
    static const struct cli_resource services = {"Service", "v1", "services", true, NULL};
    const char *path = request.path, *namespace;
    struct reply first = {0};
    for (size_t guess = 0; (namespace = cli_sluice_namespace(cli, guess)) != NULL; guess++) {
        request.path = arena_format(&cli->arena, "%s/https:" GATEWAY_SERVICE ":https/proxy%s",
                                    cli_path(cli, &services, namespace, NULL), path);
        struct reply reply = cli_call(cli, request);
        if (!missed(&reply))
            return reply;
        first = guess == 0 ? reply : first;
    }
    return first;
}

struct reply cli_call_manager(struct cli *cli, struct kube_request request)
{
    struct arena *arena = &cli->arena;
    const char *secret = pass_new_secret(arena), *name = pass_name(arena, secret);
    struct reply reply = store_pass(cli, name);
    if (!kube_succeeded(&reply))
        return reply;
    request.header = arena_format(arena, PASS_HEADER ": %s/%s", cli_namespace(cli), secret);
    reply = call_proxy(cli, request);
    if (kube_succeeded(&reply))
        return reply;
    /* The manager deletes the Passes that it accepts. */
    cli_send(cli, "DELETE", pass_path(arena, cli_namespace(cli), name), NULL);
    if (cli_is_from_manager(&reply))
        return reply;
    struct error cause;
    const char *message = json_text(json_get(reply.body, "message"));
    kube_explain(&reply, &cause);
    return out_of_reach(cli, message != NULL ? message : cause.message);
}
