/* Stores a Pass, and shows its secret to the manager through the API server's service proxy. */
#include "gateway.h"

#include "resource.h"
#include "sluice/kube/pass.h"

#define USUAL_NAMESPACE "sluice-system"
#define SELF_REVIEWS "/apis/authentication.k8s.io/v1/selfsubjectreviews"

const char *cli_sluice_namespace(const struct cli *cli)
{
    const char *namespace = cli_flag(cli, "sluice-namespace");
    if (text_is_empty(namespace))
    namespace = getenv("SLUICE_NAMESPACE");
    return text_is_empty(namespace) ? USUAL_NAMESPACE : namespace;
}

static struct reply out_of_reach(struct cli *cli, const char *cause)
{
    struct json *status = json_new(&cli->arena, JSON_OBJECT);
    json_put_text(status, "message",
                  arena_format(&cli->arena, "the manager in namespace %s does not answer: %s",
                               cli_sluice_namespace(cli), cause));
    return (struct reply){.status = 503, .body = status};
}

static struct reply store_pass(struct cli *cli, const char *name)
{
    struct reply reply = cli_send(cli, "POST", SELF_REVIEWS, json_new(&cli->arena, JSON_OBJECT));
    if (!kube_succeeded(&reply))
        return reply;
    reply = cli_send(cli, "POST", pass_path(&cli->arena, cli_namespace(cli), NULL),
                     pass_new(&cli->arena, name, json_at(reply.body, "status.userInfo")));
    if (reply.status == 404 && json_at(reply.body, "details.name") == NULL)
        return out_of_reach(cli, "the CRD " PASS_PLURAL ".sluice.dev is not installed");
    return reply;
}

struct reply cli_call_manager(struct cli *cli, struct kube_request request)
{
    static const struct cli_resource services = {"Service", "v1", "services", true, NULL};
    struct arena *arena = &cli->arena;
    const char *secret = pass_new_secret(arena), *name = pass_name(arena, secret);
    struct reply reply = store_pass(cli, name);
    if (!kube_succeeded(&reply))
        return reply;
    request.header = arena_format(arena, PASS_HEADER ": %s/%s", cli_namespace(cli), secret);
    request.path =
        arena_format(arena, "%s/https:" GATEWAY_SERVICE ":https/proxy%s",
                     cli_path(cli, &services, cli_sluice_namespace(cli), NULL), request.path);
    reply = cli_call(cli, request);
    if (kube_succeeded(&reply))
        return reply;
    /* The manager deletes the Passes that it accepts. */
    cli_send(cli, "DELETE", pass_path(arena, cli_namespace(cli), name), NULL);
    if (text_equal(json_text(json_at(reply.body, "details.kind")), GATEWAY_STATUS_KIND))
        return reply;
    struct error cause;
    const char *message = json_text(json_get(reply.body, "message"));
    kube_explain(&reply, &cause);
    return out_of_reach(cli, message != NULL ? message : cause.message);
}
