/* Where the API server is and how to prove who we are, from a kubeconfig or from the pod. */
#ifndef SLUICE_KUBE_KUBECONFIG_H
#define SLUICE_KUBE_KUBECONFIG_H
#include "sluice/json.h"

/* PEM text or a token. Where there is a file, text is what it held when it was loaded. */
struct kubeconfig_secret {
    const char *text, *file;
};

struct kubeconfig_plugin {
    const char *api_version, *install_hint;
    const char **arguments;   /* the command first; ends with NULL */
    const char **environment; /* NAME=value, on top of the process's own; ends with NULL */
};

/* What is absent is NULL. */
struct kubeconfig {
    struct arena arena;
    const char *server; /* a URL with no slash at its end */
    const char *tls_server_name, *proxy_url;
    const char *namespace; /* of the context */
    bool insecure;
    struct kubeconfig_secret authority, certificate, key, token;
    const struct kubeconfig_plugin *plugin;
    const char **headers; /* for impersonation; ends with NULL */
};

/* The places to look, in this order. Each may be NULL. */
struct kubeconfig_sources {
    const char *flag;
    const char *path_list; /* $KUBECONFIG */
    const char *service_host, *service_port, *service_account_folder;
    const char *home;
    const char *context; /* in place of the files' current-context */
};

/* The sources that this process's environment gives. */
struct kubeconfig_sources kubeconfig_sources_of_process(const char *flag);
/* Warns of fields that it does not know. A message names the file, line, field and cause. */
struct kubeconfig *kubeconfig_load(const struct kubeconfig_sources *sources,
                                   const struct logger *logger, struct error *error);
/* Accepts NULL. */
void kubeconfig_free(struct kubeconfig *config);
/* The namespace of the pod that this process runs in, or NULL. The caller frees it. */
char *kubeconfig_own_namespace(void);
#endif
