/* Every field of the Configuration, and what becomes of it. */
#include "reader.h"

#define AT(member) .offset = offsetof(struct config, member)
#define MAPPING(fields) config_read_mapping, .members = (fields)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define IGNORED(why) config_ignore, .note = (why)

static const struct field health[] = {
    {"healthProbeBindAddress", config_read_address, AT(health.address)},
    {"readinessEndpointName", config_read_url_path, AT(health.readiness_path)},
    {"livenessEndpointName", config_read_url_path, AT(health.liveness_path)},
    {0},
};

static const struct field local_queue_metrics[] = {
    {"enable", config_read_bool, AT(metrics.local_queues)},
    {"localQueueSelector", IGNORED("Sluice reports every LocalQueue or none")},
    {0},
};

static const struct field metrics[] = {
    {"bindAddress", config_read_address, AT(metrics.address)},
    {"enableClusterQueueResources", config_read_bool, AT(metrics.cluster_queue_resources)},
    {"localQueueMetrics", MAPPING(local_queue_metrics)},
    {"customLabels", IGNORED("Sluice adds no custom labels to metrics")},
    {0},
};

static const struct field webhook[] = {
    {"host", config_read_text, AT(webhook.address.host)},
    {"port", config_read_integer, AT(webhook.address.port), .least = -1, .most = UINT16_MAX},
    {"certDir", config_read_text, AT(webhook.certificate_folder)},
    {0},
};

static const struct field certificates[] = {
    {"enable", config_read_bool, AT(certificates.self_managed)},
    {"webhookServiceName", config_read_label, AT(certificates.service_name)},
    {"webhookSecretName", config_read_subdomain, AT(certificates.secret_name)},
    {0},
};

#define GNUTLS_CHOOSES "Sluice uses GnuTLS's defaults"
static const struct field tls[] = {
    {"minVersion", config_read_either, AT(tls13_only), CHOICES("VersionTLS12", "VersionTLS13")},
    {"cipherSuites", IGNORED(GNUTLS_CHOOSES)},
    {"curvePreferences", IGNORED(GNUTLS_CHOOSES)},
    {0},
};

static const struct field election[] = {
    {"leaderElect", config_read_bool, AT(election.enabled)},
    {"leaseDuration", config_read_timeout, AT(election.lease_duration)},
    {"renewDeadline", config_read_timeout, AT(election.renew_deadline)},
    {"retryPeriod", config_read_timeout, AT(election.retry_period)},
    {"resourceLock", config_read_constant, CHOICES("leases")},
    {"resourceName", config_read_subdomain, AT(election.lease_name)},
    {"resourceNamespace", config_read_label, AT(election.lease_namespace)},
    {0},
};

static const struct field client[] = {
    {"qps", config_read_rate, AT(client.qps)},
    {"burst", config_read_integer, AT(client.burst), .least = INT32_MIN, .most = INT32_MAX},
    {0},
};

static const struct field controller[] = {
    {"groupKindConcurrency", IGNORED("Sluice decides on one thread")},
    {"cacheSyncTimeout", IGNORED("Sluice keeps trying until its caches have synced")},
    {0},
};

static const struct field requeuing[] = {
    {"timestamp", config_read_either, AT(settings.pods_ready.requeue_by_eviction_time),
     CHOICES("Creation", "Eviction")},
    {"backoffLimitCount", config_read_integer, AT(settings.pods_ready.backoff_limit),
     .most = INT32_MAX},
    {"backoffBaseSeconds", config_read_seconds, AT(settings.pods_ready.backoff_base),
     .most = INT32_MAX},
    {"backoffMaxSeconds", config_read_seconds, AT(settings.pods_ready.backoff_max),
     .most = INT32_MAX},
    {0},
};

static const struct field pods_ready[] = {
    {"timeout", config_read_timeout, AT(settings.pods_ready.timeout)},
    {"recoveryTimeout", config_read_duration, AT(settings.pods_ready.recovery_timeout)},
    {"blockAdmission", config_read_bool, AT(settings.pods_ready.block_admission)},
    {"requeuingStrategy", MAPPING(requeuing)},
    {0},
};

static const struct field integrations[] = {
    {"frameworks", config_read_frameworks, AT(settings)},
    {"descriptors", .read = config_read_descriptors},
    {"labelKeysToCopy", config_read_label_keys, AT(settings)},
    {"externalFrameworks", config_read_external_kinds, AT(settings)},
    {0},
};

static const struct field fair_sharing[] = {
    {"preemptionStrategies", config_read_fair_strategies, AT(settings), .required = true},
    {0},
};

static const struct field resources[] = {
    {"quotaCheckStrategy", config_read_either, AT(settings.ignore_undeclared_resources),
     CHOICES("BlockUndeclared", "IgnoreUndeclared")},
    {"excludeResourcePrefixes", config_read_excluded_prefixes, AT(settings)},
    {"transformations", config_read_transformations, AT(settings)},
    {"deviceClassMappings", config_refuse,
     .note = "Sluice does not count dynamically allocated devices, so their quota would not hold"},
    {0},
};

static const struct field workload_retention[] = {
    {"afterFinished", config_read_duration, AT(settings.keep_finished)},
    {"afterDeactivatedByKueue", config_read_duration, AT(settings.keep_deactivated)},
    {0},
};

static const struct field retention[] = {
    {"workloads", MAPPING(workload_retention)},
    {0},
};

#define NO_USAGE_HISTORY "Sluice has no admission fair sharing"
static const struct field admission_fair_sharing[] = {
    {"usageHalfLifeTime", IGNORED(NO_USAGE_HISTORY)},
    {"usageSamplingInterval", IGNORED(NO_USAGE_HISTORY)},
    {"resourceWeights", IGNORED(NO_USAGE_HISTORY)},
    {0},
};

#define ONE_CLUSTER "Sluice has no MultiKueue"
static const struct field multi_kueue[] = {
    {"gcInterval", IGNORED(ONE_CLUSTER)},
    {"origin", IGNORED(ONE_CLUSTER)},
    {"workerLostTimeout", IGNORED(ONE_CLUSTER)},
    {"dispatcherName", IGNORED(ONE_CLUSTER)},
    {"externalFrameworks", IGNORED(ONE_CLUSTER)},
    {"clusterProfile", IGNORED(ONE_CLUSTER)},
    {"incrementalDispatcherConfig", IGNORED(ONE_CLUSTER)},
    {0},
};

static const struct field visibility[] = {
    {"bindAddress", config_read_text, AT(visibility.host)},
    {"bindPort", config_read_integer, AT(visibility.port), .most = UINT16_MAX},
    {0},
};

static const struct field top_level[] = {
    {"apiVersion", config_read_constant, CHOICES("config.kueue.x-k8s.io/v1beta2"),
     .required = true},
    {"kind", config_read_constant, CHOICES("Configuration"), .required = true},
    {"namespace", config_read_label, AT(namespace)},
    {"health", MAPPING(health)},
    {"metrics", MAPPING(metrics)},
    {"webhook", MAPPING(webhook)},
    {"internalCertManagement", MAPPING(certificates)},
    {"tls", MAPPING(tls)},
    {"leaderElection", MAPPING(election)},
    {"clientConnection", MAPPING(client)},
    {"controller", MAPPING(controller)},
    {"pprofBindAddress", IGNORED("Sluice has no Go profiler")},
    {"manageJobsWithoutQueueName", config_read_bool, AT(settings.manage_jobs_without_queue_name)},
    {"managedJobsNamespaceSelector", config_read_selector, AT(settings.managed_namespaces)},
    {"waitForPodsReady", MAPPING(pods_ready)},
    {"integrations", MAPPING(integrations)},
    {"fairSharing", MAPPING(fair_sharing)},
    {"resources", MAPPING(resources)},
    {"objectRetentionPolicies", MAPPING(retention)},
    {"runners", MAPPING(config_runner_fields)},
    {"featureGates", config_note_gates, AT(has_feature_gates)},
    {"admissionFairSharing", MAPPING(admission_fair_sharing)},
    {"multiKueue", MAPPING(multi_kueue)},
    {"visibilityServer", MAPPING(visibility)},
    {0},
};

const struct field config_document = {"Configuration", MAPPING(top_level)};
