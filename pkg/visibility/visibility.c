/* Opens the gateway, and holds what its routes share. */
#include "sluice/visibility.h"

#include "routes.h"
#include "sluice/kube.h"

bool visit_explainer(struct visit *visit, visit_handler *again, struct explainer *explainer)
{
    if (!manager_is_synced(visit->context)) {
        visit_refuse(visit, 503, "the manager has not read the cluster yet");
        return false;
    }
    if (!manager_apply_input(visit->context)) {
        visit_take_turn(visit, again);
        return false;
    }
    *explainer = manager_explainer(visit->context);
    return true;
}

struct listing listing_begin(const char *members)
{
    struct listing listing = {0};
    buffer_format(&listing.text, "{%s\"items\":[", members);
    return listing;
}

void listing_add(void *context, const struct json *value)
{
    struct listing *listing = context;
    buffer_add(&listing->text, listing->count++ > 0 ? "," : "");
    json_write(&listing->text, value);
}

void listing_send(struct listing *listing, struct visit *visit)
{
    buffer_add(&listing->text, "]}");
    exchange_reply(visit->exchange, 200, "application/json", &listing->text);
}

bool visibility_open(const struct config *config, struct kube *kube, struct manager *manager,
                     struct gateway **gateway, struct error *error)
{
    const struct config_address *address = &config->visibility;
    *gateway = NULL;
    if (!address->enabled)
        return true;
    *gateway = gateway_new(kube,
                           (struct server_options){.host = address->host,
                                                   .port = (int)address->port,
                                                   .tls13_only = config->tls13_only},
                           error);
    /* A Configuration that never asked for this port must not stop the manager over it. */
    if (*gateway == NULL && address->port == CONFIG_VISIBILITY_PORT && address->host[0] == '\0') {
        log_warning(kube_logger(kube), "not serving visibility: %s", error->message);
        return true;
    }
    if (*gateway == NULL)
        return error_prefix(error, "visibilityServer: ");
    questions_route(*gateway, manager);
    pending_route(*gateway, manager);
    log_info(kube_logger(kube), "serving visibility over HTTPS on port %d",
             server_port(gateway_server(*gateway)));
    return true;
}
