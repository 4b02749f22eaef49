/* Starts the webhooks' server, says when it is ready, and has the leader keep their registration.
 */
#include "sluice/api/names.h"
#include "sluice/manager.h"
#include "sluice/server.h"
#include "sluice/webhook/registration.h"
#include "state.h"

#define BUSY_TICK SECOND
#define IDLE_TICK (60 * SECOND)
/* Once the core has synced, how long to wait for what the manager may have no right to read. */
#define READ_PATIENCE (3 * SECOND)
/* A leader that does not manage certificates keeps its Lease until its successor is ready. */
#define TRUST_PATIENCE (30 * SECOND)

static const struct {
    const char *resource, *name;
} configuration_names[PHASE_COUNT] = {
    [WEBHOOK_MUTATE] = {"mutatingwebhookconfigurations", "sluice-mutating-webhook-configuration"},
    [WEBHOOK_VALIDATE] = {"validatingwebhookconfigurations",
                          "sluice-validating-webhook-configuration"},
};

static bool has_waited(const struct webhook *webhook, int64_t patience)
{
    return webhook->synced_at != 0 && system_uptime() - webhook->synced_at >= patience;
}

static bool knows_configurations(const struct webhook *webhook)
{
    return (mirror_is_listed(webhook->configurations[WEBHOOK_MUTATE]) &&
            mirror_is_listed(webhook->configurations[WEBHOOK_VALIDATE])) ||
           has_waited(webhook, READ_PATIENCE);
}

static bool knows_itself(const struct webhook *webhook)
{
    return webhook->identity.user != NULL || has_waited(webhook, READ_PATIENCE);
}

static bool can_decide(const void *context)
{
    const struct webhook *webhook = context;
    return manager_is_synced(webhook->manager) && knows_itself(webhook);
}

static const char *why_unready(const struct webhook *webhook)
{
    if (!knows_configurations(webhook) || !knows_itself(webhook))
        return "the webhooks are starting";
    if (mirror_object(webhook->configurations[WEBHOOK_MUTATE]) == NULL &&
        mirror_object(webhook->configurations[WEBHOOK_VALIDATE]) == NULL) {
        log_warning(kube_logger(webhook->kube),
                    "found no webhook configurations: create Jobs with suspend: true, or their "
                    "pods may start before admission");
        return NULL;
    }
    if (!server_has_certificate(webhook->server))
        return "the webhooks have no certificate yet";
    if (webhook->rotation.served == NULL || rotation_is_trusted(webhook, webhook->rotation.served))
        return NULL;
    if (!has_waited(webhook, TRUST_PATIENCE))
        return "the webhook configurations do not trust the certificate yet";
    log_warning(kube_logger(webhook->kube),
                "the leader has not put the certificate's authority in the webhook configurations");
    return NULL;
}

static void keep_registered(struct webhook *webhook)
{
    struct arena arena = {0};
    struct registration wanted = {.lookup = manager_lookup(webhook->manager),
                                  .authorities = webhook->rotation.authorities,
                                  .manager_user = webhook->identity.user};
    mirror_namespaces(webhook->default_queues, &wanted.namespaces);
    for (enum webhook_phase phase = 0; phase < PHASE_COUNT; phase++) {
        struct mirror *mirror = webhook->configurations[phase];
        if (mirror_object(mirror) == NULL || !mirror_can_write(mirror))
            continue;
        const struct json *patch =
            registration_patch(&arena, &wanted, phase, mirror_object(mirror));
        if (patch != NULL)
            mirror_write(mirror, patch);
    }
    vector_release(&wanted.namespaces);
    arena_release(&arena);
}

static void on_tick(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct webhook *webhook = timer->data;
    if (webhook->synced_at == 0 && manager_is_synced(webhook->manager))
        webhook->synced_at = system_uptime();
    if (knows_configurations(webhook))
        rotation_step(webhook);
    if (mirror_is_listed(webhook->default_queues) && manager_is_synced(webhook->manager))
        keep_registered(webhook);
    if (webhook->unready != NULL)
        webhook->unready = why_unready(webhook);
    bool busy = webhook->unready != NULL || webhook->rotation.successor != NULL;
    timer_arm(loop, timer, busy ? BUSY_TICK : IDLE_TICK);
}

void webhook_wake(void *context)
{
    struct webhook *webhook = context;
    timer_arm(kube_loop(webhook->kube), &webhook->tick, 0);
}

/* Before the loop sleeps, the core has taken in all that has arrived. */
static void notice_policies(struct ev_loop *loop, ev_prepare *watcher, int events)
{
    (void)loop, (void)events;
    struct webhook *webhook = watcher->data;
    uint64_t changes = manager_policy_changes(webhook->manager);
    if (changes != webhook->policy_changes)
        webhook_wake(webhook);
    webhook->policy_changes = changes;
}

static void follow_configurations(struct webhook *webhook)
{
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        char *path = text_format("/apis/admissionregistration.k8s.io/v1/%s",
                                 configuration_names[i].resource);
        const struct mirror_options options = {.path = path,
                                               .name = configuration_names[i].name,
                                               .resource = configuration_names[i].resource,
                                               .needs_lease = true,
                                               .changed = webhook_wake,
                                               .context = webhook};
        webhook->configurations[i] = mirror_new(webhook->kube, &options);
        free(path);
    }
}

static void follow_certificate_files(struct webhook *webhook)
{
    char *chain_file = text_format("%s/tls.crt", webhook->config->webhook.certificate_folder);
    char *key_file = text_format("%s/tls.key", webhook->config->webhook.certificate_folder);
    struct error error;
    if (!server_follow_certificate(webhook->server, chain_file, key_file, &error))
        log_warning(kube_logger(webhook->kube), "webhook.certDir: %s; waiting for a certificate",
                    error.message);
    free(chain_file);
    free(key_file);
}

struct webhook *webhook_new(const struct config *config, struct kube *kube,
                            const struct manager *manager, struct error *error)
{
    struct webhook *webhook = ALLOC(struct webhook);
    *webhook = (struct webhook){.config = config, .kube = kube, .manager = manager};
    if (!config->webhook.address.enabled)
        return webhook;
    webhook->server = server_new(&(struct server_options){.loop = kube_loop(kube),
                                                          .logger = kube_logger(kube),
                                                          .host = config->webhook.address.host,
                                                          .port = (int)config->webhook.address.port,
                                                          .tls = true,
                                                          .tls13_only = config->tls13_only,
                                                          .max_body = WEBHOOK_MAX_BODY},
                                 error);
    if (webhook->server == NULL) {
        error_prefix(error, "webhook.port: ");
        free(webhook);
        return NULL;
    }
    log_info(kube_logger(kube), "serving webhooks over HTTPS on port %d",
             server_port(webhook->server));
    webhook->routes = (struct webhook_routes){.view = {.lookup = manager_lookup(manager),
                                                       .manager = manager,
                                                       .logger = kube_logger(kube)},
                                              .metrics = kube_metrics(kube),
                                              .can_decide = can_decide,
                                              .context = webhook};
    webhook_routes_add(&webhook->routes, webhook->server);
    timer_prepare(&webhook->tick, on_tick, webhook);
    identity_start(webhook);
    follow_configurations(webhook);
    if (config->certificates.self_managed)
        rotation_start(webhook);
    else
        follow_certificate_files(webhook);
    webhook->unready = why_unready(webhook);
    webhook_wake(webhook);
    return webhook;
}

void webhook_free(struct webhook *webhook)
{
    if (webhook != NULL && webhook->server != NULL) {
        ev_timer_stop(kube_loop(webhook->kube), &webhook->tick);
        ev_prepare_stop(kube_loop(webhook->kube), &webhook->policy_watch);
        mirror_free(webhook->default_queues);
        for (size_t i = 0; i < PHASE_COUNT; i++)
            mirror_free(webhook->configurations[i]);
        rotation_stop(webhook);
        identity_stop(webhook);
        server_free(webhook->server);
    }
    free(webhook);
}

const char *webhook_unready(const struct webhook *webhook)
{
    return webhook->unready;
}

bool webhook_wind_down(struct webhook *webhook)
{
    return webhook->server == NULL || server_wind_down(webhook->server);
}

void webhook_lead(struct webhook *webhook)
{
    if (webhook->server == NULL || webhook->default_queues != NULL)
        return;
    ev_prepare_init(&webhook->policy_watch, notice_policies);
    webhook->policy_watch.data = webhook;
    ev_prepare_start(kube_loop(webhook->kube), &webhook->policy_watch);
    /* A watch of its own tells of a new default queue at once, with no walk over the cache. */
    struct buffer path = {0};
    kind_path(&path, kind_get(KIND_LOCAL_QUEUE), NULL, NULL);
    const struct mirror_options options = {.path = buffer_text(&path),
                                           .name = DEFAULT_LOCAL_QUEUE,
                                           .resource = kind_get(KIND_LOCAL_QUEUE)->plural,
                                           .presence_only = true,
                                           .changed = webhook_wake,
                                           .context = webhook};
    webhook->default_queues = mirror_new(webhook->kube, &options);
    buffer_release(&path);
}
