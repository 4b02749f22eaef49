/* A Configuration's defaults, and the rules that span several of its fields. */
#include "reader.h"

#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"
#define SYSTEM_NAMESPACE "kube-system"
#define DEFAULT_WEBHOOK_PORT 9443

/* What depends on other fields is filled in by complete. */
static const struct config defaults = {
    .settings = {.batch_jobs = true,
                 .pipeline_runs = true,
                 .task_runs = true,
                 .partial_admission = true,
                 .reclaimable_pods = true,
                 .pods_ready = {.enabled = true,
                                .requeue_by_eviction_time = true,
                                .timeout = 1800 * SECOND,
                                .recovery_timeout = -1,
                                .backoff_limit = -1,
                                .backoff_base = 60 * SECOND,
                                .backoff_max = 3600 * SECOND},
                 .keep_finished = TIME_NEVER,
                 .keep_deactivated = TIME_NEVER},
    .namespace = "kueue-system",
    .health = {.address = {true, "", 8081},
               .liveness_path = "/healthz",
               .readiness_path = "/readyz"},
    .metrics = {.address = {true, "", 8443}, .local_queues = true, .cohorts = true},
    .webhook = {.address.host = "", .certificate_folder = "/tmp/k8s-webhook-server/serving-certs"},
    .visibility = {true, "", CONFIG_VISIBILITY_PORT},
    .certificates = {.self_managed = true,
                     .service_name = "kueue-webhook-service",
                     .secret_name = "kueue-webhook-server-cert"},
    .election = {.enabled = true,
                 .lease_name = "c1f6bfd2.kueue.x-k8s.io",
                 .lease_duration = 15 * SECOND,
                 .renew_deadline = 10 * SECOND,
                 .retry_period = 2 * SECOND},
    .client = {.qps = 300, .burst = 500},
    .runners = {.executor_image = "",
                .directory = "",
                .s3 = {"", "", "", "us-east-1"},
                .max_log_bytes = (int64_t)256 << 20,
                .max_artifact_bytes = (int64_t)2 << 30},
};

static struct config *new_config(const char *own_namespace)
{
    struct config *config = ALLOC(struct config);
    *config = defaults;
    if (!text_is_empty(own_namespace))
        config->namespace = arena_text(&config->arena, own_namespace);
    return config;
}

static struct selector all_but_system_namespaces(struct config *config)
{
    const char **names = ARENA_NEW(&config->arena, const char *, 2);
    names[0] = SYSTEM_NAMESPACE;
    names[1] = config->namespace;
    struct requirement *requirement = ARENA_NEW(&config->arena, struct requirement, 1);
    *requirement = (struct requirement){
        .key = NAMESPACE_NAME_LABEL, .test = OPERATOR_NOT_IN, .values = names, .value_count = 2};
    return (struct selector){.present = true, .expressions = {requirement, 1}};
}

static void complete(struct config *config)
{
    struct settings *settings = &config->settings;
    settings->namespace = config->namespace;
    if (!settings->managed_namespaces.present)
        settings->managed_namespaces = all_but_system_namespaces(config);
    if (settings->pods_ready.recovery_timeout < 0)
        settings->pods_ready.recovery_timeout = settings->pods_ready.timeout;
    if (config->election.lease_namespace == NULL)
        config->election.lease_namespace = config->namespace;
    struct config_address *webhook = &config->webhook.address;
    webhook->enabled = webhook->port >= 0;
    if (webhook->port <= 0)
        webhook->port = DEFAULT_WEBHOOK_PORT;
}

struct config *config_default(const char *own_namespace)
{
    struct config *config = new_config(own_namespace);
    complete(config);
    return config;
}

/* Sets the reader's path. Returns the field, or the section that leaves it at its default. */
static const struct json *point_at(struct reader *reader, const struct json *document,
                                   const char *section, const char *name)
{
    buffer_clear(&reader->path);
    buffer_format(&reader->path, "%s.%s", section, name);
    const struct json *field = json_at(document, buffer_text(&reader->path));
    return field != NULL ? field : json_get(document, section);
}

static bool check_managed_namespaces(struct reader *reader, const struct json *document)
{
    const char *names[] = {SYSTEM_NAMESPACE, reader->config->namespace};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        struct labels labels = {&(struct label){NAMESPACE_NAME_LABEL, names[i]}, 1};
        if (selector_matches(&reader->config->settings.managed_namespaces, &labels)) {
            return reader_fail(reader, json_get(document, "managedJobsNamespaceSelector"),
                               "managedJobsNamespaceSelector: must not select the namespace %s",
                               names[i]);
        }
    }
    return true;
}

static bool check_election(struct reader *reader, const struct json *document)
{
    const struct config_election *election = &reader->config->election;
    if (!election->enabled)
        return true;
    /* A Lease stores whole seconds, and others take over when those have passed. */
    if (election->lease_duration / SECOND * SECOND <= election->renew_deadline) {
        return reader_fail(reader, point_at(reader, document, "leaderElection", "leaseDuration"),
                           "%s, in whole seconds, must be longer than renewDeadline (%s)",
                           duration_format(election->lease_duration).text,
                           duration_format(election->renew_deadline).text);
    }
    if (election->renew_deadline <= time_add(election->retry_period, election->retry_period / 5)) {
        return reader_fail(reader, point_at(reader, document, "leaderElection", "renewDeadline"),
                           "%s must be longer than 1.2 times retryPeriod (%s)",
                           duration_format(election->renew_deadline).text,
                           duration_format(election->retry_period).text);
    }
    return true;
}

static bool check_combinations(struct reader *reader, const struct json *document)
{
    const struct config *config = reader->config;
    if (config->client.qps > 0 && config->client.burst < 1) {
        return reader_fail(reader, point_at(reader, document, "clientConnection", "burst"),
                           "must be at least 1, unless qps is -1");
    }
    if (config->settings.ignore_undeclared_resources &&
        config->settings.excluded_resource_prefix_count > 0) {
        return reader_fail(reader, point_at(reader, document, "resources", "quotaCheckStrategy"),
                           "IgnoreUndeclared cannot be combined with excludeResourcePrefixes");
    }
    return check_managed_namespaces(reader, document) && check_election(reader, document);
}

/* These come first, because they explain the faults of every other field. */
static bool check_identity(struct reader *reader, const struct json *document)
{
    struct json *identity = json_new(&reader->config->arena, JSON_OBJECT);
    identity->line = document->line;
    const struct json *kind = json_get(document, "kind");
    const struct json *version = json_get(document, "apiVersion");
    if (kind == NULL || version == NULL)
        return true;
    json_put(identity, "kind", kind);
    json_put(identity, "apiVersion", version);
    return config_read_mapping(reader, reader->root, identity, reader->config);
}

static bool read_documents(struct reader *reader, const struct json *documents)
{
    if (documents == NULL)
        return error_prefix(reader->error, "%s: ", reader->file);
    const struct json *document = documents->first;
    if (document == NULL)
        return error_set(reader->error, "%s: line 1: the file holds no Configuration",
                         reader->file);
    if (!check_identity(reader, document))
        return false;
    if (document->next != NULL)
        return reader_fail(reader, document->next, "a second document; the file must hold one");
    if (!config_read_mapping(reader, reader->root, document, reader->config))
        return false;
    complete(reader->config);
    return config_read_gates(reader, "featureGates", json_get(document, "featureGates")) &&
           check_combinations(reader, document);
}

struct config *config_parse(const char *file, const char *text, size_t length,
                            const char *own_namespace, const struct logger *logger,
                            struct error *error)
{
    struct config *config = new_config(own_namespace);
    struct reader reader = {
        .config = config, .file = file, .root = &config_document, .logger = logger, .error = error};
    bool ok = read_documents(&reader, yaml_parse(&config->arena, text, length, error));
    buffer_release(&reader.path);
    if (ok)
        return config;
    config_free(config);
    return NULL;
}

void config_free(struct config *config)
{
    if (config == NULL)
        return;
    arena_release(&config->arena);
    free(config);
}
