/* A Configuration's fields reach the config, and each fault or ignored field is named. */
#include "sluice/config.h"
#include "support/unit.h"

#define HEADER "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"

static struct config *config;
static struct buffer warnings;
static struct error error;

static void release(void)
{
    config_free(config);
    config = NULL;
    buffer_release(&warnings);
}

static void keep_warning(void *context, enum log_level level, const char *message)
{
    ck_assert_int_eq(level, LOG_LEVEL_WARNING);
    buffer_format(context, "%s\n", message);
}

static const struct logger logger = {LOG_LEVEL_DEBUG, keep_warning, &warnings};

static bool load(const char *text, const char *gates)
{
    config = config_parse("f.yaml", text, strlen(text), "pod-space", &logger, &error);
    return config != NULL && config_apply_gates(config, gates, &logger, &error);
}

static bool manages(const char *namespace, const char *team)
{
    struct label items[] = {{"kubernetes.io/metadata.name", namespace}, {"team", team}};
    return selector_matches(&config->settings.managed_namespaces, &(struct labels){items, 2});
}

START_TEST(the_defaults_are_kueues)
{
    if (_i == 0)
        config = config_default("pod-space");
    else
        ck_assert(load(HEADER "namespace: ''\nwebhook: {port: 0}\nfairSharing:\n"
                              "waitForPodsReady: {timeout: 0s}\nintegrations: {frameworks: []}",
                       NULL));
    const struct settings *settings = &config->settings;
    const struct pods_ready_settings *ready = &settings->pods_ready;
    ck_assert(settings->batch_jobs && settings->partial_admission && settings->reclaimable_pods);
    ck_assert(!settings->fair_sharing && !settings->manage_jobs_without_queue_name);
    ck_assert(settings->keep_finished == TIME_NEVER && settings->keep_deactivated == TIME_NEVER);
    ck_assert(ready->enabled && !ready->block_admission && ready->requeue_by_eviction_time);
    ck_assert(ready->timeout == 1800 * SECOND && ready->recovery_timeout == ready->timeout);
    ck_assert(ready->backoff_limit < 0 && ready->backoff_base == 60 * SECOND);
    ck_assert(manages("default", "") && !manages("kube-system", "") && !manages("pod-space", ""));
    ck_assert(config->health.address.port == 8081 && config->metrics.address.port == 8443);
    ck_assert(config->webhook.address.enabled && config->webhook.address.port == 9443);
    ck_assert(config->election.enabled && config->certificates.self_managed);
    ck_assert_str_eq(config->election.lease_name, "c1f6bfd2.kueue.x-k8s.io");
    ck_assert_str_eq(config->election.lease_namespace, "pod-space");
    ck_assert_str_eq(settings->namespace, "pod-space");
    ck_assert(config->client.qps == 300 && config->client.burst == 500);
    ck_assert_str_eq(buffer_text(&warnings), "");
}
END_TEST

START_TEST(the_edges_fields_are_read)
{
    bool ok = load(HEADER "namespace: queues\n"
                          "health: {healthProbeBindAddress: '[::1]:1', livenessEndpointName: up,\n"
                          "  readinessEndpointName: /go}\n"
                          "metrics: {bindAddress: '0', enableClusterQueueResources: yes,\n"
                          "  localQueueMetrics: {enable: false}}\n"
                          "webhook: {host: 127.0.0.1, port: 2, certDir: /certs}\n"
                          "internalCertManagement: {enable: false, webhookServiceName: s,\n"
                          "  webhookSecretName: a.b}\n"
                          "tls: {minVersion: VersionTLS13}\n"
                          "leaderElection: {resourceName: l, resourceLock: leases,\n"
                          "  leaseDuration: 3s, renewDeadline: 2s, retryPeriod: 500ms}\n"
                          "clientConnection: {qps: -1, burst: 0}\n",
                   "");
    ck_assert_msg(ok, "%s", error.message);
    ck_assert_str_eq(config->health.address.host, "::1");
    ck_assert(config->health.address.enabled && config->health.address.port == 1);
    ck_assert_str_eq(config->health.liveness_path, "/up");
    ck_assert_str_eq(config->health.readiness_path, "/go");
    ck_assert(!config->metrics.address.enabled && !config->metrics.local_queues);
    ck_assert(config->metrics.cluster_queue_resources && config->tls13_only);
    ck_assert_str_eq(config->webhook.address.host, "127.0.0.1");
    ck_assert_str_eq(config->webhook.certificate_folder, "/certs");
    ck_assert(config->webhook.address.port == 2 && !config->certificates.self_managed);
    ck_assert_str_eq(config->certificates.service_name, "s");
    ck_assert_str_eq(config->certificates.secret_name, "a.b");
    ck_assert_str_eq(config->election.lease_name, "l");
    ck_assert_str_eq(config->election.lease_namespace, "queues");
    ck_assert_int_eq(config->election.lease_duration, 3 * SECOND);
    ck_assert_int_eq(config->election.renew_deadline, 2 * SECOND);
    ck_assert_int_eq(config->election.retry_period, 500 * MILLISECOND);
    ck_assert(config->client.qps < 0 && !manages("queues", "") && manages("pod-space", ""));
    ck_assert_str_eq(buffer_text(&warnings), "");
}
END_TEST

START_TEST(the_cores_fields_are_read)
{
    bool ok =
        load(HEADER "manageJobsWithoutQueueName: true\n"
                    "managedJobsNamespaceSelector: {matchLabels: {team: a}}\n"
                    "integrations: {frameworks: [batch/job], labelKeysToCopy: [a, b]}\n"
                    "waitForPodsReady: {timeout: 5m, recoveryTimeout: 0s, blockAdmission: true,\n"
                    "  requeuingStrategy: {timestamp: Creation, backoffLimitCount: 0,\n"
                    "    backoffBaseSeconds: 2, backoffMaxSeconds: 3}}\n"
                    "fairSharing: {preemptionStrategies: [LessThanInitialShare]}\n"
                    "objectRetentionPolicies:\n"
                    "  workloads: {afterFinished: 0s, afterDeactivatedByKueue: 1m}\n"
                    "resources:\n"
                    "  excludeResourcePrefixes: [example.com/]\n"
                    "  transformations:\n"
                    "  - {input: slice, strategy: Replace, multiplyBy: gpu, outputs: {ram: 1Ki}}\n"
                    "  - {input: cpu, outputs: {credit: 0.5}}\n",
             NULL);
    ck_assert_msg(ok, "%s", error.message);
    const struct settings *settings = &config->settings;
    const struct pods_ready_settings *ready = &settings->pods_ready;
    ck_assert(settings->manage_jobs_without_queue_name && manages("x", "a") && !manages("x", "b"));
    ck_assert(settings->batch_jobs && settings->label_keys_to_copy_count == 2);
    ck_assert_str_eq(settings->label_keys_to_copy[1], "b");
    ck_assert(ready->timeout == 300 * SECOND && ready->recovery_timeout == 0);
    ck_assert(ready->block_admission && !ready->requeue_by_eviction_time);
    ck_assert(ready->backoff_limit == 0 && ready->backoff_base == 2 * SECOND);
    ck_assert_int_eq(ready->backoff_max, 3 * SECOND);
    ck_assert(settings->fair_sharing && settings->fair_strategy_count == 1);
    ck_assert_int_eq(settings->fair_strategies[0], FAIR_BELOW_INITIAL_SHARE);
    ck_assert(settings->keep_finished == 0 && settings->keep_deactivated == 60 * SECOND);
    ck_assert_uint_eq(settings->excluded_resource_prefix_count, 1);
    ck_assert_uint_eq(settings->transformation_count, 2);
    const struct resource_transformation *slice = settings->transformations, *cpu = slice + 1;
    ck_assert(slice->replace && text_equal(slice->multiply_by, "gpu"));
    ck_assert(resource_list_find(&slice->outputs, "ram")->amount == 1024 * QUANTITY_ONE);
    ck_assert(!cpu->replace && cpu->multiply_by == NULL && text_equal(cpu->input, "cpu"));
    ck_assert(resource_list_find(&cpu->outputs, "credit")->amount == QUANTITY_ONE / 2);
    ck_assert_str_eq(buffer_text(&warnings), "");
}
END_TEST

START_TEST(the_runners_fields_are_read)
{
    ck_assert_msg(load(HEADER
                       "runners:\n"
                       "  clusterName: east\n"
                       "  executorImage: example.com/executor\n"
                       "  output: {directory: /output, maxLogSize: 1Mi,\n"
                       "    s3: {endpoint: 'https://s3.example.com', bucket: b, prefix: ci/}}",
                       NULL),
                  "%s", error.message);
    const struct config_runners *runners = &config->runners;
    ck_assert_str_eq(runners->executor_image, "example.com/executor");
    ck_assert_str_eq(config->settings.cluster_name, "east");
    ck_assert_str_eq(runners->directory, "/output");
    ck_assert(text_equal(runners->s3.bucket, "b") && text_equal(runners->s3.prefix, "ci/"));
    ck_assert_str_eq(runners->s3.region, "us-east-1");
    ck_assert(runners->max_log_bytes == 1 << 20 && runners->max_artifact_bytes == (int64_t)2 << 30);
}
END_TEST

#define SWITCHED                                                                                   \
    "resources: {quotaCheckStrategy: IgnoreUndeclared}\ntls: {minVersion: VersionTLS13}"

static const struct gate_case {
    const char *name, *text, *flag;
    bool on;
} gate_cases[] = {
    {"at their defaults", HEADER SWITCHED, "PartialAdmission=true,DisableWaitForPodsReady=0,",
     true},
    {"from the flag", HEADER SWITCHED,
     "PartialAdmission=true, PartialAdmission = False,ReclaimablePods=f,LocalQueueMetrics=0,"
     "DisableWaitForPodsReady=true,MetricsForCohorts=false,QuotaCheckStrategy=false,"
     "TLSOptions=false",
     false},
    {"from the file, before the fields they override",
     HEADER "featureGates: {PartialAdmission: false, ReclaimablePods: false, TLSOptions: false,\n"
            "  LocalQueueMetrics: false, DisableWaitForPodsReady: true, MetricsForCohorts: false,\n"
            "  QuotaCheckStrategy: false}\n" SWITCHED,
     NULL, false},
};

START_TEST(gates_switch_features_off)
{
    const struct gate_case *c = &gate_cases[_i];
    ck_assert_msg(load(c->text, c->flag), "%s: %s", c->name, error.message);
    const struct settings *settings = &config->settings;
    const bool features[] = {settings->partial_admission,
                             settings->reclaimable_pods,
                             settings->pods_ready.enabled,
                             settings->ignore_undeclared_resources,
                             config->metrics.local_queues,
                             config->metrics.cohorts,
                             config->tls13_only};
    for (size_t i = 0; i < ARRAY_LENGTH(features); i++)
        ck_assert_msg(features[i] == c->on, "%s: feature %zu", c->name, i);
    ck_assert_str_eq(buffer_text(&warnings), "");
}
END_TEST

struct message_case {
    const char *text, *want, *flag;
};

static const struct message_case warning_cases[] = {
    {HEADER "controller:\n  groupKindConcurrency: {Pod: 5}",
     .want = "f.yaml: line 4: controller.groupKindConcurrency: has no effect"},
    {HEADER
     "integrations:\n  frameworks:\n  - batch/job\n  - sparkoperator.k8s.io/sparkapplication",
     .want = "line 6: integrations.frameworks[1]: sparkoperator.k8s.io/sparkapplication has no"},
    {HEADER "integrations: {frameworks: [pod]}", .want = "batch/job is not listed"},
    {HEADER "integrations: {externalFrameworks: [Widget.v1.example.com, Widget]}",
     .want = "externalFrameworks[1]: has no effect: write it as Kind.version.group"},
    {HEADER "multiKueue: {origin: a}", .want = "multiKueue.origin: has no effect"},
    {HEADER "metrics: {localQueueMetrics: {localQueueSelector: {matchLabels: {a: b}}}}",
     .want = "metrics.localQueueMetrics.localQueueSelector: has no effect"},
    {HEADER "featureGates: {MultiKueue: false}",
     .want = "line 3: featureGates.MultiKueue: has no effect"},
    {HEADER, "--feature-gates: PriorityBoost: has no effect", "PriorityBoost=true"},
};

START_TEST(what_is_ignored_is_named)
{
    const struct message_case *c = &warning_cases[_i];
    ck_assert_msg(load(c->text, c->flag), "%s", error.message);
    ck_assert_msg(strstr(buffer_text(&warnings), c->want) != NULL, "%s", buffer_text(&warnings));
}
END_TEST

#define SELECTOR HEADER "managedJobsNamespaceSelector: "
#define OUTPUT HEADER "runners:\n  output: "
#define TRANSFORMATIONS HEADER "resources:\n  transformations:\n"

static const struct message_case error_cases[] = {
    {"", .want = "f.yaml: line 1: the file holds no Configuration"},
    {"- a", .want = "f.yaml: line 1: expected a mapping, found a list"},
    {HEADER "a: b: c", .want = "f.yaml: line 3: mapping values are not allowed"},
    {HEADER "---\n" HEADER, .want = "line 4: a second document"},
    {"kind: Configuration", .want = "line 1: apiVersion: must be given"},
    {"data: {}\napiVersion: v1\nkind: ConfigMap",
     .want = "line 3: kind: expected Configuration, found \"ConfigMap\""},
    {"apiVersion: config.kueue.x-k8s.io/v1beta1\nkind: Configuration",
     .want = "line 1: apiVersion: expected config.kueue.x-k8s.io/v1beta2"},
    {HEADER "clientConnection:\n  QPS: 5",
     .want = "f.yaml: line 4: clientConnection.QPS: unknown field; did you mean qps?"},
    {HEADER "enableClusterQueueResources: true",
     .want = "did you mean metrics.enableClusterQueueResources?"},
    {HEADER "health: {namespace: a}", .want = "did you mean the top-level namespace?"},
    {HEADER "webhook: {colour: null}", .want = "the fields here are host, port, certDir"},
    {HEADER "multiKueue: {orign: a}", .want = "did you mean origin?"},
    {HEADER "manageJobsWithoutQueueName: 'true'",
     .want = "expected true or false, found the string \"true\""},
    {HEADER "namespace: 12", .want = "namespace: expected a string, found 12; put it in quotes"},
    {HEADER "namespace: a/b", .want = "namespace: \"a/b\" is not a valid name"},
    {HEADER "namespace: \"a\\0b\"", .want = "namespace: contains a NUL"},
    {HEADER "leaderElection: {resourceName: a..b}", .want = "is not a valid name"},
    {HEADER "webhook: {port: 65536}", .want = "65536 is not a whole number from -1 to 65535"},
    {HEADER "webhook: {port: 1.5}", .want = "webhook.port: 1.5 is not a whole number"},
    {HEADER "metrics: {bindAddress: 8443}", .want = "\"8443\" is not an address such as"},
    {HEADER "metrics: {bindAddress: '::1:80'}", .want = "is not an address"},
    {HEADER "metrics: {bindAddress: ':65536'}", .want = "is not an address"},
    {HEADER "clientConnection: {qps: 0}", .want = "qps: 0 would allow no requests"},
    {HEADER "clientConnection:\n  burst: 0", .want = "line 4: clientConnection.burst: must be"},
    {HEADER "waitForPodsReady: {timeout: 300}", .want = "timeout: \"300\" is not a duration"},
    {HEADER "waitForPodsReady: {timeout: -1s}", .want = "timeout: -1s is negative"},
    {HEADER "waitForPodsReady: {requeuingStrategy: {timestamp: eviction}}",
     .want = "expected Creation or Eviction, found \"eviction\""},
    {HEADER "leaderElection: {renewDeadline: 15s}",
     .want = "line 3: leaderElection.leaseDuration: 15s, in whole seconds, must be longer"},
    {HEADER "leaderElection: {leaseDuration: 10.9s}", .want = "leaseDuration: 10.9s, in whole"},
    {HEADER "leaderElection: {retryPeriod: 9s}", .want = "renewDeadline: 10s must be longer"},
    {HEADER "leaderElection: {resourceLock: endpoints}", .want = "expected leases"},
    {HEADER "integrations: {frameworks: [batch/jobs]}",
     .want = "frameworks[0]: unknown framework \"batch/jobs\"; did you mean batch/job?"},
    {HEADER "integrations: {frameworks: [pod, pod]}", .want = "[1]: pod is listed twice"},
    {HEADER "integrations: {frameworks: batch/job}", .want = "expected a list"},
    {HEADER "fairSharing: {}", .want = "fairSharing.preemptionStrategies: must be given"},
    {HEADER "fairSharing: {preemptionStrategies: []}", .want = "must be given"},
    {HEADER "fairSharing: {preemptionStrategies: [LessThanInitialShare, LessThanInitialShare]}",
     .want = "preemptionStrategies[1]: list each once"},
    {SELECTOR "{}", .want = "line 3: managedJobsNamespaceSelector: must not select the namespace "
                            "kube-system"},
    {SELECTOR "{matchLabels: {kubernetes.io/metadata.name: pod-space}}",
     .want = "must not select the namespace pod-space"},
    {SELECTOR "{matchLabel: {a: b}}", .want = "did you mean matchLabels?"},
    {SELECTOR "{matchLabels: {a: true}}", .want = "matchLabels.a: expected a string, found true"},
    {SELECTOR "{matchExpressions: [{key: a, operator: Is}]}",
     .want = "matchExpressions[0].operator: "},
    {HEADER "resources: {excludeResourcePrefixes: ['']}", .want = "[0]: must not be empty"},
    {HEADER "resources: {excludeResourcePrefixes: [a], quotaCheckStrategy: IgnoreUndeclared}",
     .want = "resources.quotaCheckStrategy: IgnoreUndeclared cannot be combined"},
    {HEADER "resources: {deviceClassMappings: [{name: gpu}]}",
     .want = "resources.deviceClassMappings: is not supported"},
    {TRANSFORMATIONS "  - outputs: {}", .want = "line 5: resources.transformations[0].input: must"},
    {TRANSFORMATIONS "  - input: a\n  - input: a", .want = "line 6: resources.transformations[1]"},
    {TRANSFORMATIONS "  - input: a\n    outputs:\n      b: 5GB",
     .want = "line 7: resources.transformations[0].outputs.b: "},
    {TRANSFORMATIONS "  - {input: a, outputs: {b: -1}}", .want = "outputs.b: -1 is negative"},
    {OUTPUT "{directory: logs}", .want = "runners.output.directory: \"logs\" is not an absolute"},
    {OUTPUT "{maxLogSize: 5Gi}", .want = "maxLogSize: 5Gi is not a size from 1Ki to 4Gi"},
    {OUTPUT "{s3: {endpoint: s3.example.com}}", .want = "s3.endpoint: must start with https://"},
    {OUTPUT "{s3: {bucket: a/b}}", .want = "s3.bucket: \"a/b\" may hold only letters"},
    {OUTPUT "{s3: {bucket: b}}", .want = "line 4: runners.output: s3 needs both endpoint and"},
    {OUTPUT "{s3: {bucket: b, endpoint: 'https://a'}}", .want = "s3 needs directory"},
    {HEADER "featureGates: {PartialAdmision: true}",
     .want = "line 3: featureGates.PartialAdmision: unknown feature gate; did you mean "
             "PartialAdmission?"},
    {HEADER "featureGates: {HierarchicalCohorts: false}", .want = "is locked to true"},
    {HEADER, "--feature-gates: Colour: unknown feature gate", "Colour=true"},
    {HEADER, "--feature-gates: MultiKueue: add =true or =false", "MultiKueue"},
    {HEADER, "--feature-gates: MultiKueue: expected true or false", "MultiKueue=maybe"},
    {HEADER "featureGates: {MultiKueue: false}", "give them in one place", "TLSOptions=true"},
};

START_TEST(a_fault_is_placed_and_explained)
{
    const struct message_case *c = &error_cases[_i];
    ck_assert_msg(!load(c->text, c->flag), "accepted; wanted %s", c->want);
    ck_assert_msg(strstr(error.message, c->want) != NULL, "%s", error.message);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("config");
    TCase *tcase = unit_case(suite, "config");
    tcase_add_checked_fixture(tcase, NULL, release);
    tcase_add_loop_test(tcase, the_defaults_are_kueues, 0, 2);
    tcase_add_test(tcase, the_edges_fields_are_read);
    tcase_add_test(tcase, the_cores_fields_are_read);
    tcase_add_test(tcase, the_runners_fields_are_read);
    UNIT_ADD_TABLE(tcase, gates_switch_features_off, gate_cases);
    UNIT_ADD_TABLE(tcase, what_is_ignored_is_named, warning_cases);
    UNIT_ADD_TABLE(tcase, a_fault_is_placed_and_explained, error_cases);
    return suite;
}
