/*
 * Registers the webhooks, and learns when they are in effect. For that it adds a probe: a webhook
 * with a path that the manager lacks. Its calls fail with a 404 only once the manager has given it
 * a caBundle, and the API server has loaded that version.
 */
#include "webhooks.h"

#include "harness/tree.h"
#include "sluice/kube/system.h"

#define MANIFEST "config/components/webhook/configurations.yaml"
#define COLLECTION "/apis/admissionregistration.k8s.io/v1/%swebhookconfigurations"
#define CONFIGURATION COLLECTION "/sluice-%s-webhook-configuration"
#define PROBE "probe.sluice.dev"
#define PATIENCE (30 * SECOND)

static const char *const phases[] = {"mutating", "validating"};

static const char *url_of(const struct webhooks *webhooks, struct arena *arena, const char *path)
{
    return arena_format(arena, "https://127.0.0.1:%d%s", webhooks->process->webhook_port, path);
}

bool webhooks_register(struct webhooks *webhooks, struct actor *actor, struct error *error)
{
    const struct json *configurations = tree_read_yaml(actor->arena, MANIFEST, error);
    size_t phase = 0;
    webhooks->registered = true;
    JSON_FOR_EACH (configuration, configurations) {
        JSON_FOR_EACH (webhook, json_get(configuration, "webhooks")) {
            struct json *client = tree_open((struct json *)webhook, "clientConfig");
            json_put_text(client, "url",
                          url_of(webhooks, actor->arena, tree_text(client, "service.path")));
            json_remove(client, "service");
        }
        assert(phase < ARRAY_LENGTH(phases));
        const char *path = arena_format(actor->arena, COLLECTION, phases[phase++]);
        if (action_send(actor, METHOD_POST, path, configuration, error) == NULL)
            return false;
    }
    return configurations != NULL;
}

static bool plant_probe(struct webhooks *webhooks, struct actor *actor, const char *phase,
                        struct error *error)
{
    const char *path = arena_format(actor->arena, CONFIGURATION, phase, phase);
    do {
        const struct json *stored = action_send(actor, METHOD_GET, path, NULL, error);
        if (stored == NULL)
            return false;
        struct json *patch = tree_yaml(
            actor->arena,
            "{metadata: {resourceVersion: '%s'}, webhooks: [{name: " PROBE ", sideEffects: None,"
            " admissionReviewVersions: [v1], clientConfig: {url: '%s'},"
            " objectSelector: {matchLabels: {probe: %s-%u}}, rules: [{apiGroups: [''],"
            " apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}]}",
            tree_text(stored, "metadata.resourceVersion"), url_of(webhooks, actor->arena, "/probe"),
            phase, webhooks->round);
        JSON_FOR_EACH (webhook, json_get(stored, "webhooks"))
            if (!text_equal(tree_text(webhook, "name"), PROBE))
                json_put(json_open_array(patch, "webhooks"), NULL, webhook);
        if (action_send(actor, METHOD_PATCH, path, patch, error) != NULL)
            return true;
    } while (actor->refusal == HTTP_CONFLICT);
    return false;
}

static bool await_probe(struct webhooks *webhooks, struct actor *actor, const char *phase,
                        bool present, struct error *error)
{
    const struct json *bait = tree_yaml(
        actor->arena, "{metadata: {name: probe, labels: {probe: %s-%u}}}", phase, webhooks->round);
    for (int64_t deadline = system_uptime() + PATIENCE; system_uptime() < deadline;) {
        struct reply reply =
            actor->api.send(actor->api.context, actor->arena, METHOD_POST,
                            "/api/v1/namespaces/default/configmaps?dryRun=All", bait);
        const char *message = tree_text(reply.body, "message");
        if (present ? message != NULL && strstr(message, "could not find the requested") != NULL
                    : api_succeeded(reply))
            return true;
        if (!process_watch(webhooks->process, POLL_INTERVAL, error))
            return false;
        error_set(error, "the %s webhooks are %s in effect: %s", phase, present ? "not" : "still",
                  message == NULL ? "" : message);
    }
    return false;
}

bool webhooks_await(struct webhooks *webhooks, struct actor *actor, struct error *error)
{
    webhooks->round++;
    for (size_t i = 0; i < ARRAY_LENGTH(phases); i++)
        if (!plant_probe(webhooks, actor, phases[i], error))
            return false;
    for (size_t i = 0; i < ARRAY_LENGTH(phases); i++)
        if (!await_probe(webhooks, actor, phases[i], true, error))
            return false;
    return true;
}

bool webhooks_remove(struct webhooks *webhooks, struct actor *actor, struct error *error)
{
    for (size_t i = 0; webhooks->registered && i < ARRAY_LENGTH(phases); i++) {
        const char *path = arena_format(actor->arena, CONFIGURATION, phases[i], phases[i]);
        if ((action_send(actor, METHOD_DELETE, path, NULL, error) == NULL &&
             actor->refusal != HTTP_NOT_FOUND) ||
            !await_probe(webhooks, actor, phases[i], false, error))
            return false;
    }
    webhooks->registered = false;
    return true;
}

bool webhooks_depend_on(const char *path)
{
    const char *rest = text_has_prefix(path, "/api/v1/namespaces") ? path + strlen("/api/v1/") : "";
    bool namespace = rest[0] != '\0' && strchr(rest, '/') == strrchr(rest, '/');
    return namespace || strstr(path, "policies") != NULL || strstr(path, "/localqueues") != NULL;
}
