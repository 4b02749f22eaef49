/* Reads the manager's Configuration and a cluster's objects. */
#include "snapshot.h"

#include "client.h"
#include "gateway.h"
#include "output.h"
#include "resource.h"

#define CONFIG_MAP "sluice-manager-config"
#define CONFIG_KEY "configuration.yaml"

/* Leaves text empty where the defaults must do. */
static bool read_config_map(struct cli *cli, struct buffer *text)
{
    static const struct cli_resource config_maps = {"ConfigMap", "v1", "configmaps", true, NULL};
    struct reply reply = {.status = 404};
    const char *namespace;
    for (size_t guess = 0; reply.status == 404 && (namespace = cli_sluice_namespace(cli, guess));
         guess++)
        reply = cli_send(cli, "GET", cli_path(cli, &config_maps, namespace, CONFIG_MAP), NULL);
    const char *found = json_text(json_get(json_get(reply.body, "data"), CONFIG_KEY));
    if (found != NULL) {
        buffer_add(text, found);
    } else if (reply.status == 403 || reply.status == 404) {
        log_warning(&cli->logger,
                    "%s the manager's ConfigMap " CONFIG_MAP
                    ", so the default Configuration is assumed; --config gives another",
                    reply.status == 403 ? "you may not read" : "cannot find");
    } else if (!kube_succeeded(&reply)) {
        cli_fail_reply(cli, &reply, "cannot read the manager's Configuration");
        return false;
    }
    return true;
}

struct config *cli_load_config(struct cli *cli)
{
    const char *file = cli_flag(cli, "config");
    struct buffer text = {0};
    struct error error;
    struct config *config = NULL;
    if (file == NULL && (cli->command->shared & CLI_CLUSTER) && !read_config_map(cli, &text))
        return NULL;
    if (file == NULL && text.length == 0)
        config = config_default(NULL);
    else if (file == NULL || system_read_file(file, &text, &error))
        config = config_parse(file ? file : "ConfigMap " CONFIG_MAP, buffer_text(&text),
                              text.length, NULL, file ? &cli->logger : NULL, &error);
    buffer_release(&text);
    if (config == NULL)
        cli_fail(cli, CLI_FAILED, "%s", error.message);
    return config;
}

struct reading {
    cli_object_handler *visit;
    void *context;
    enum kind_id kind;
};

static void on_object(void *context, const struct json *object)
{
    const struct reading *reading = context;
    reading->visit(reading->context, reading->kind, object);
}

/* Started pods only tell when a job has stopped, and CRDs when to look again. */
static bool is_dispensable(enum kind_id id)
{
    return id == KIND_POD || id == KIND_CRD;
}

bool cli_read_cluster(struct cli *cli, const struct settings *settings, cli_object_handler *visit,
                      void *context)
{
    for (int id = 0; id < KIND_COUNT; id++) {
        struct reading reading = {visit, context, (enum kind_id)id};
        const struct kind *kind = kind_followed(settings, reading.kind);
        if (kind == NULL)
            continue;
        const struct cli_resource resource = {kind->name, kind->api_version, kind->plural,
                                              kind->namespaced, NULL};
        struct reply reply =
            cli_list(cli, &(struct cli_listing){.path = cli_path(cli, &resource, NULL, NULL),
                                                .label_selector = kind->label_selector,
                                                .field_selector = kind->field_selector,
                                                .metadata_only = kind->metadata_only,
                                                .item = on_object,
                                                .context = &reading});
        if (kube_succeeded(&reply) || (reply.status == 404 && kind->optional) ||
            (reply.status == 403 && is_dispensable(reading.kind)))
            continue;
        if (reply.status != 403 || !kind->optional) {
            cli_fail_reply(cli, &reply, "cannot list %s", kind->plural);
            return false;
        }
        log_warning(&cli->logger, "you may not list %s, so they are left out", kind->plural);
    }
    return true;
}

static void take_in(void *manager, enum kind_id kind, const struct json *object)
{
    manager_list_item(manager, kind, object);
}

struct manager *cli_load_core(struct cli *cli, const struct settings *settings)
{
    struct manager *manager = manager_new(settings, NULL);
    for (int id = 0; id < KIND_COUNT; id++)
        if (kind_followed(settings, (enum kind_id)id) != NULL)
            manager_list_begin(manager, (enum kind_id)id);
    if (!cli_read_cluster(cli, settings, take_in, manager)) {
        manager_free(manager);
        return NULL;
    }
    for (int id = 0; id < KIND_COUNT; id++)
        if (kind_followed(settings, (enum kind_id)id) != NULL)
            manager_list_end(manager, (enum kind_id)id, 0);
    int64_t now = system_now();
    while (manager_run(manager, now) <= now) {
    }
    return manager;
}
