/* Kueue's Configuration (v1beta2) and feature gates, read from text. */
#ifndef SLUICE_CONFIG_H
#define SLUICE_CONFIG_H
#include "sluice/api/settings.h"

#define CONFIG_VISIBILITY_PORT 8082

/* Where to listen. */
struct config_address {
    bool enabled;     /* false for "0" */
    const char *host; /* "" for every interface; an IPv6 address has no brackets */
    int64_t port;     /* 0: any free port */
};

struct config_health {
    struct config_address address;
    const char *liveness_path, *readiness_path; /* each starts with a slash */
};

struct config_metrics {
    struct config_address address;
    bool cluster_queue_resources, local_queues, cohorts;
};

struct config_webhook {
    struct config_address address; /* a port of -1 in the file disables it */
    const char *certificate_folder;
};

struct config_certificates {
    bool self_managed;
    const char *service_name, *secret_name;
};

struct config_election {
    bool enabled;
    const char *lease_name, *lease_namespace;
    int64_t lease_duration, renew_deadline, retry_period;
};

struct config_client {
    double qps; /* negative: no limit; never 0 */
    int64_t burst;
};

/* A string that was not given is "". */
struct config_runners {
    const char *executor_image; /* "": the manager's own */
    const char *directory;      /* for output; with s3, until it is uploaded */
    struct {
        const char *endpoint, *bucket, *prefix, *region;
    } s3;
    int64_t max_log_bytes, max_artifact_bytes;
};

/* Strings are never NULL and live as long as the config. Durations are nanoseconds. */
struct config {
    struct arena arena;
    struct settings settings;
    const char *namespace;
    struct config_health health;
    struct config_metrics metrics;
    struct config_webhook webhook;
    struct config_address visibility;
    struct config_certificates certificates;
    struct config_election election;
    struct config_client client;
    struct config_runners runners;
    bool tls13_only;        /* for the servers; otherwise TLS 1.2 too */
    bool has_feature_gates; /* the file has featureGates, so the flag may not be used */
};

/*
 * own_namespace is the pod's, or NULL outside a cluster. It stands in where the file gives no
 * namespace. The caller frees the result with config_free.
 */
struct config *config_default(const char *own_namespace);
/*
 * Warns by name of each field, framework and gate that Sluice does not act on. file only labels
 * messages, which have the form "FILE: line N: FIELD: CAUSE". Returns NULL on an error.
 */
struct config *config_parse(const char *file, const char *text, size_t length,
                            const char *own_namespace, const struct logger *logger,
                            struct error *error);
/* Applies the value of --feature-gates, such as "A=true,B=false", once. NULL and "" do nothing. */
bool config_apply_gates(struct config *config, const char *gates_flag, const struct logger *logger,
                        struct error *error);
/* Accepts NULL. */
void config_free(struct config *config);
#endif
