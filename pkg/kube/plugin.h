/* Runs a kubeconfig's exec plugin once, without blocking the loop. */
#ifndef SLUICE_KUBE_PLUGIN_H
#define SLUICE_KUBE_PLUGIN_H
#include "sluice/kube/kubeconfig.h"

struct ev_loop;
struct plugin_run;

/* Either failure, or a token, a certificate with its key, or both. */
struct plugin_result {
    const char *failure;
    const char *token, *certificate, *key;
    int64_t expires_at; /* Unix nanoseconds, or TIME_NEVER */
};

/* Ends the run. result lasts until it returns. */
typedef void plugin_handler(void *context, const struct plugin_result *result);

struct plugin_run *plugin_start(struct ev_loop *loop, const struct kubeconfig_plugin *plugin,
                                plugin_handler *done, void *context);
/* Kills the plugin. Accepts NULL. */
void plugin_cancel(struct plugin_run *run);
#endif
