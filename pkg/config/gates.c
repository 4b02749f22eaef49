/* Kueue v0.19's feature gates, from the Configuration or from the command line. */
#include <strings.h>

#include "reader.h"
#include "sluice/config/gates.h"

#define CLEARS(member) .clears = offsetof(struct config, member)

static const struct gate {
    const char *name;
    size_t clears; /* the bool in the config that goes false when the gate leaves its default */
    bool by_default;
    bool locked;  /* Kueue refuses the other value */
    bool lacking; /* it governs a feature that Sluice does not have */
} gates[] = {
    {"AllAlpha", .by_default = false},
    {"AllBeta", .by_default = true},
    {"AdmissionFairSharing", .by_default = true, .lacking = true},
    {"AdmissionGatedBy", .by_default = true},
    {"AssignQueueLabelsForPods", .by_default = true},
    {"CleanupProvisioningRequestsOnEviction", .by_default = true, .lacking = true},
    {"ConcurrentAdmission", .by_default = false, .lacking = true},
    {"CustomMetricLabels", .by_default = false, .lacking = true},
    {"DeferRayServiceFinalizationForRedisCleanup", .by_default = true, .lacking = true},
    {"DisableWaitForPodsReady", .by_default = false, CLEARS(settings.pods_ready.enabled)},
    {"ElasticJobsViaWorkloadSlices", .by_default = true, .lacking = true},
    {"ElasticJobsViaWorkloadSlicesWithTAS", .by_default = false, .lacking = true},
    {"FailureRecoveryPolicy", .by_default = false},
    {"FairSharingPreemptWithinNominal", .by_default = true},
    {"FairSharingPrioritizeNonBorrowing", .by_default = true},
    {"FastQuotaReleaseInPodIntegration", .by_default = false, .lacking = true},
    {"FinishOrphanedWorkloads", .by_default = true},
    {"FlavorFungibility", .by_default = true},
    {"FlavorFungibilityPreserveScanProgress", .by_default = true},
    {"HierarchicalCohorts", .by_default = true, .locked = true},
    {"KueueDRAIntegration", .by_default = true, .lacking = true},
    {"KueueDRAIntegrationConsumableCapacity", .by_default = false, .lacking = true},
    {"KueueDRAIntegrationExtendedResource", .by_default = true, .lacking = true},
    {"KueueDRAIntegrationPartitionableDevices", .by_default = true, .lacking = true},
    {"KueueDRARejectWorkloadsWhenDRADisabled", .by_default = true, .lacking = true},
    {"LocalQueueMetrics", .by_default = true, CLEARS(metrics.local_queues)},
    {"LWSImmutableGroupSize", .by_default = true},
    {"ManagedJobsNamespaceSelectorAlwaysRespected", .by_default = true, .locked = true},
    {"MetricForWorkloadCreationLatency", .by_default = true, .lacking = true},
    {"MetricsForCohorts", .by_default = true, CLEARS(metrics.cohorts)},
    {"MultiKueue", .by_default = true, .lacking = true},
    {"MultiKueueAdaptersForCustomJobs", .by_default = true, .lacking = true},
    {"MultiKueueAllowInsecureKubeconfigs", .by_default = true, .locked = true, .lacking = true},
    {"MultiKueueClusterProfile", .by_default = false, .lacking = true},
    {"MultiKueueIncrementalDispatcherConfig", .by_default = true, .lacking = true},
    {"MultiKueueIncrementalDispatcherRespectConfigOrder", .by_default = true, .lacking = true},
    {"MultiKueueKubeConfigPathValidation", .by_default = false, .lacking = true},
    {"MultiKueueManagerQuotaAutomation", .by_default = false, .lacking = true},
    {"MultiKueueOrchestratedPreemption", .by_default = false, .lacking = true},
    {"MultiKueueRedoAdmissionOnEvictionInWorker", .by_default = true, .locked = true,
     .lacking = true},
    {"MultiKueueRemoteSpecSync", .by_default = true, .lacking = true},
    {"MultiKueueWaitForWorkloadAdmitted", .by_default = true, .locked = true, .lacking = true},
    {"ObjectRetentionPolicies", .by_default = true, .locked = true},
    {"PartialAdmission", .by_default = true, CLEARS(settings.partial_admission)},
    {"PodIntegrationValidateGroupOwner", .by_default = true},
    {"PrioritizePreemptorWorkloads", .by_default = false},
    {"PriorityBoost", .by_default = false},
    {"PrioritySortingWithinCohort", .by_default = true},
    {"PropagateBatchJobLabelsToWorkload", .by_default = true, .locked = true},
    {"QuotaCheckStrategy", .by_default = true, CLEARS(settings.ignore_undeclared_resources)},
    {"ReclaimablePods", .by_default = true, CLEARS(settings.reclaimable_pods)},
    {"RecomputeAssignmentUponPreemptionTargetsOverlap", .by_default = false},
    {"RejectUpdatesToCQWithInvalidOnFlavors", .by_default = false},
    {"RemoveFinalizersWithStrictPatch", .by_default = true},
    {"SchedulerLibraryIntegration", .by_default = false},
    {"SchedulerLongRequeueInterval", .by_default = false},
    {"SchedulerTimestampPreemptionBuffer", .by_default = false},
    {"SchedulingEquivalenceHashing", .by_default = true},
    {"ShortWorkloadNames", .by_default = false},
    {"SkipAncestorCheckForDeletedWorkloads", .by_default = true},
    {"SkipFinalizersForPodsSuspendedByParent", .by_default = true, .locked = true},
    {"SkipReassignmentForPodOwnedWorkloads", .by_default = true, .lacking = true},
    {"SparkApplicationIntegration", .by_default = false, .lacking = true},
    {"TASAssignmentsEncodingByHostnamePrefix", .by_default = true, .lacking = true},
    {"TASBalancedPlacement", .by_default = false, .lacking = true},
    {"TASCacheNodeMatchResults", .by_default = true, .lacking = true},
    {"TASCacheTopologyTree", .by_default = false, .lacking = true},
    {"TASCachingRemainingResources", .by_default = true, .lacking = true},
    {"TASFailedNodeReplacement", .by_default = true, .lacking = true},
    {"TASFailedNodeReplacementFailFast", .by_default = true, .lacking = true},
    {"TASHandleOverlappingFlavors", .by_default = true, .lacking = true},
    {"TASMultiLayerTopology", .by_default = true, .lacking = true},
    {"TASProfileMixed", .by_default = true, .lacking = true},
    {"TASRecomputeAssignmentWithinSchedulingCycle", .by_default = true, .lacking = true},
    {"TASReplaceNodeDueToNotReadyOverFixedTime", .by_default = false, .lacking = true},
    {"TASReplaceNodeOnNodeTaints", .by_default = true, .lacking = true},
    {"TASReplaceNodeOnPodTermination", .by_default = true, .lacking = true},
    {"TASRespectNodeAffinityPreferred", .by_default = false, .lacking = true},
    {"TASValidateWorkloadSliceSize", .by_default = true, .lacking = true},
    {"TLSOptions", .by_default = true, CLEARS(tls13_only)},
    {"TopologyAwareScheduling", .by_default = true, .lacking = true},
    {"UnadmittedWorkloadsExplicitStatus", .by_default = false},
    {"UnadmittedWorkloadsObservability", .by_default = false},
    {"ValidateRayAndSparkJobUpdates", .by_default = true, .lacking = true},
    {"VectorizedResourceRequests", .by_default = true},
    {"VisibilityOnDemand", .by_default = true, CLEARS(visibility.enabled)},
    {"WorkloadIdentifierAnnotations", .by_default = true},
    {"WorkloadPriorityClassDefaulting", .by_default = false},
    {"WorkloadRequestUseMergePatch", .by_default = false},
    {"WorkloadValidateResourcesAreNonNegative", .by_default = true},
    {"WorkloadValidationForPodSetMetadata", .by_default = true},
};

static bool apply_gate(struct reader *reader, const struct gate *gate, const struct json *value)
{
    const char *usual = gate->by_default ? "true" : "false";
    bool changed = json_bool(value, false) != gate->by_default;
    if (gate->locked && changed)
        return reader_fail(reader, value, "is locked to %s", usual);
    if (gate->lacking)
        reader_warn(reader, value, "has no effect: Sluice does not have this feature");
    else if (gate->clears == 0)
        reader_warn(reader, value, "has no effect: Sluice does not have this switch");
    else if (changed)
        *(bool *)((char *)reader->config + gate->clears) = false;
    return true;
}

static bool read_gate(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    (void)field, (void)target;
    struct spelling spelling = {.word = value->key};
    for (size_t i = 0; i < ARRAY_LENGTH(gates); i++) {
        if (strcmp(gates[i].name, value->key) == 0)
            return reader_expect(reader, value, JSON_BOOL) && apply_gate(reader, &gates[i], value);
        spelling_offer(&spelling, gates[i].name);
    }
    return reader_fail_unknown(reader, value, "feature gate", &spelling);
}

bool config_note_gates(struct reader *reader, const struct field *field, const struct json *value,
                       void *target)
{
    (void)field;
    *(bool *)target = json_count(value) > 0;
    return reader_expect(reader, value, JSON_OBJECT);
}

bool config_read_gates(struct reader *reader, const char *path, const struct json *values)
{
    buffer_add(&reader->path, path);
    bool ok = reader_each(reader, NULL, values, read_gate, NULL);
    buffer_clear(&reader->path);
    return ok;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t", text[length - 1]) != NULL)
        text[--length] = '\0';
    return text;
}

/* Takes the spellings that Go takes. Any other stays a string, which read_gate refuses. */
static void put_setting(struct json *values, const char *name, const char *text)
{
    static const char *const spellings[] = {"false", "true", "f", "t", "0", "1"};
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        if (strcasecmp(text, spellings[i]) == 0) {
            json_put_bool(values, name, i % 2 == 1);
            return;
        }
    }
    json_put_text(values, name, text);
}

bool config_parse_gates(const char *flag, struct json *values, struct error *error)
{
    for (char *rest = arena_text(values->arena, flag); rest != NULL;) {
        char *setting = trim(strsep(&rest, ","));
        if (*setting == '\0')
            continue;
        const char *name = trim(strsep(&setting, "="));
        if (setting == NULL)
            return error_set(error, "--feature-gates: %s: add =true or =false", name);
        put_setting(values, name, trim(setting));
    }
    return true;
}

bool config_apply_gates(struct config *config, const char *gates_flag, const struct logger *logger,
                        struct error *error)
{
    struct json *values = json_new(&config->arena, JSON_OBJECT);
    if (!config_parse_gates(gates_flag, values, error))
        return false;
    if (values->length > 0 && config->has_feature_gates) {
        return error_set(error, "--feature-gates: the Configuration has featureGates too; "
                                "give them in one place");
    }
    struct reader reader = {.config = config, .logger = logger, .error = error};
    bool ok = config_read_gates(&reader, "", values);
    buffer_release(&reader.path);
    return ok;
}
