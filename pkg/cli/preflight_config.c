/* Finds Kueue's Configuration and feature gates, and fits them to Sluice's manifests. */
#include "client.h"
#include "conversion.h"
#include "output.h"
#include "preflight.h"
#include "resource.h"
#include "sluice/config/gates.h"

#define SUBJECT PREFLIGHT_CONFIGURATION
#define KUEUE_CONFIG_KEY "controller_manager_config.yaml"
#define USUAL_LEASE "c1f6bfd2." KUEUE_GROUP
#define GATES_FLAG "-feature-gates"

static const char *kueue_namespace(const struct preflight *preflight)
{
    return json_text(json_at(preflight->kueue, "metadata.namespace"));
}

/* Leaves manifests empty where no volume of Kueue's Deployment holds the file. */
static bool read_config_map(struct preflight *preflight, struct manifests *manifests)
{
    static const struct cli_resource config_maps = {"ConfigMap", "v1", "configmaps", true, NULL};
    struct cli *cli = preflight->cli;
    JSON_FOR_EACH (volume, json_at(preflight->kueue, "spec.template.spec.volumes")) {
        const char *name = json_text(json_at(volume, "configMap.name"));
        if (name == NULL)
            continue;
        struct reply reply = cli_send(
            cli, "GET", cli_path(cli, &config_maps, kueue_namespace(preflight), name), NULL);
        if (reply.status != 404 && !kube_succeeded(&reply)) {
            cli_fail_reply(cli, &reply, "cannot read Kueue's ConfigMap %s", name);
            return false;
        }
        const char *text = json_text(json_get(json_get(reply.body, "data"), KUEUE_CONFIG_KEY));
        if (text != NULL)
            manifests_parse(manifests, KUEUE_CONFIG_KEY, text, strlen(text));
    }
    return true;
}

/* As Go reads a flag: with one dash or two, and the last one counts. */
static const char *last_gates_flag(const struct json *arguments, const char *found)
{
    JSON_FOR_EACH (argument, arguments) {
        const char *text = json_text(argument);
        if (text_has_prefix(text, "--"))
            text++;
        if (text_has_prefix(text, GATES_FLAG "="))
            found = text + strlen(GATES_FLAG "=");
        else if (text_equal(text, GATES_FLAG))
            found = json_text(argument->next);
    }
    return found;
}

static void add_gates_of_flags(struct preflight *preflight, struct json *configuration)
{
    const char *flag = NULL;
    JSON_FOR_EACH (container, json_at(preflight->kueue, "spec.template.spec.containers"))
        flag = last_gates_flag(json_get(container, "args"),
                               last_gates_flag(json_get(container, "command"), flag));
    struct error error;
    if (!text_is_empty(flag) &&
        !config_parse_gates(flag, json_open_object(configuration, "featureGates"), &error))
        preflight_find(preflight, PREFLIGHT_BLOCKER, SUBJECT, "%s", error.message);
}

/* Sluice's manifests run two replicas, and give them the right to one Lease alone. */
static void fit_election(struct preflight *preflight, struct json *configuration)
{
    struct json *election = json_open_object(configuration, "leaderElection");
    const char *name = json_text(json_get(election, "resourceName"));
    const char *namespace = json_text(json_get(election, "resourceNamespace"));
    if (!json_bool(json_get(election, "leaderElect"), true) ||
        (!text_is_empty(name) && !text_equal(name, USUAL_LEASE)) ||
        (!text_is_empty(namespace) && preflight->kueue != NULL &&
         !text_equal(namespace, kueue_namespace(preflight))))
        preflight_find(preflight, PREFLIGHT_WARNING, SUBJECT,
                       "leaderElection: Sluice takes the Lease " USUAL_LEASE " in its namespace, "
                       "which this Kueue does not, so nothing keeps both from leading at once");
    json_remove(election, "resourceName");
    json_remove(election, "resourceNamespace");
    json_put_bool(election, "leaderElect", true);
}

/* Sluice's Deployment and Services fix the ports and the certificate. */
static void fit_to_manifests(struct json *configuration)
{
    static const char *const fixed[] = {"health", "webhook", "visibilityServer",
                                        "internalCertManagement"};
    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++)
        json_remove(configuration, fixed[i]);
    if (json_at(configuration, "metrics.bindAddress") != NULL)
        json_put_text(json_open_object(configuration, "metrics"), "bindAddress", ":8443");
    struct json *certificates = json_open_object(configuration, "internalCertManagement");
    json_put_text(certificates, "webhookServiceName", "sluice-webhook-service");
    json_put_text(certificates, "webhookSecretName", "sluice-webhook-server-cert");
}

/* The text that was parsed is not the user's, so its line would mislead. */
static const char *without_place(const char *message)
{
    static const char place[] = SUBJECT ": line 1: ";
    return text_has_prefix(message, place) ? message + strlen(place) : message;
}

static void hear_warning(void *preflight, enum log_level level, const char *message)
{
    (void)level;
    preflight_find(preflight, PREFLIGHT_WARNING, SUBJECT, "%s", without_place(message));
}

static void adopt(struct preflight *preflight, const struct json *original)
{
    struct json *configuration = json_copy(&preflight->cli->arena, original);
    add_gates_of_flags(preflight, configuration);
    fit_election(preflight, configuration);
    fit_to_manifests(configuration);
    struct buffer text = {0};
    struct error error;
    json_write(&text, configuration);
    preflight->config =
        config_parse(SUBJECT, text.data, text.length, kueue_namespace(preflight),
                     &(struct logger){LOG_LEVEL_WARNING, hear_warning, preflight}, &error);
    buffer_release(&text);
    if (preflight->config != NULL)
        preflight->configuration = configuration;
    else
        preflight_find(preflight, PREFLIGHT_BLOCKER, SUBJECT,
                       "%s. Until this is mended, only batch Jobs are checked",
                       without_place(error.message));
}

static void examine(struct preflight *preflight, struct manifests *manifests)
{
    const struct manifest *manifest = vector_at(&manifests->objects, 0);
    if (manifest != NULL)
        cli_convert_manifest(manifest, &manifests->findings);
    VECTOR_FOR_EACH (const struct finding, finding, &manifests->findings.all) {
        const struct origin *origin = &finding->origin;
        if (finding->severity != SEVERITY_ERROR)
            preflight_find(preflight, PREFLIGHT_WARNING, SUBJECT, "%s", finding->message);
        else if (origin->line == 0)
            preflight_find(preflight, PREFLIGHT_BLOCKER, SUBJECT, "%s: %s", origin->file,
                           finding->message);
        else
            preflight_find(preflight, PREFLIGHT_BLOCKER, SUBJECT, "%s:%u: %s", origin->file,
                           origin->line, finding->message);
    }
    if (manifests->findings.errors > 0)
        return;
    if (manifest != NULL && manifests->objects.count == 1)
        adopt(preflight, manifest->json);
    else
        preflight_find(preflight, PREFLIGHT_BLOCKER, SUBJECT,
                       "found %zu of Kueue's, and needs one: name its file with --config",
                       manifests->objects.count);
}

bool preflight_read_configuration(struct preflight *preflight)
{
    const char *file = cli_flag(preflight->cli, "config");
    struct manifests manifests = {0};
    if (file != NULL)
        manifests_read(&manifests, file, false);
    bool read = file != NULL || read_config_map(preflight, &manifests);
    if (read)
        examine(preflight, &manifests);
    manifests_release(&manifests);
    if (preflight->config == NULL)
        preflight->config = config_default(kueue_namespace(preflight));
    return read;
}
