/* The fields that differ between v1beta1 and v1beta2, kind by kind. */
#include "conversion.h"

#include "sluice/api/names.h"

#define CONFIG_GROUP "config." KUEUE_GROUP

struct conversion {
    const struct manifest *manifest;
    struct findings *findings;
};

static void report(const struct conversion *conversion, enum severity severity, const char *path,
                   const char *cause)
{
    const struct manifest *manifest = conversion->manifest;
    struct arena *arena = manifest->json->arena;
    const char *message = arena_format(arena, "%s: %s", path, cause);
    findings_add(conversion->findings, severity, manifest_locate(manifest, message),
                 manifest_title(arena, manifest), "%s", message);
}

static struct json *member(struct json *object, const char *key)
{
    struct json *child = json_is(object, JSON_OBJECT) ? object->first : NULL;
    while (child != NULL && !(text_equal(child->key, key) && child->type != JSON_NULL))
        child = child->next;
    return child;
}

/* Unlike a copy under the new key, this keeps the field where its author put it. */
static struct json *rename_member(struct json *object, const char *from, const char *to)
{
    struct json *child = member(object, from);
    if (child == NULL) {
        json_remove(object, from);
        return NULL;
    }
    json_remove(object, to);
    child->key = to;
    return child;
}

static void drop(const struct conversion *conversion, struct json *object, const char *path,
                 const char *cause)
{
    const char *dot = strrchr(path, '.');
    const char *key = dot == NULL ? path : dot + 1;
    if (member(object, key) != NULL)
        report(conversion, SEVERITY_WARNING, path, cause);
    json_remove(object, key);
}

static void convert_checks(const struct conversion *conversion, struct json *spec)
{
    const struct json *names = member(spec, "admissionChecks");
    if (names != NULL && !json_is(names, JSON_ARRAY)) {
        report(conversion, SEVERITY_ERROR, "spec.admissionChecks", "must be a list");
    } else if (json_count(names) > 0 && member(spec, "admissionChecksStrategy") != NULL) {
        report(conversion, SEVERITY_ERROR, "spec.admissionChecks",
               "cannot be combined with admissionChecksStrategy");
    } else if (json_count(names) > 0) {
        struct json *rules =
            json_open_array(json_open_object(spec, "admissionChecksStrategy"), "admissionChecks");
        JSON_FOR_EACH (name, names)
            json_put(json_open_object(rules, NULL), "name", name);
    }
    json_remove(spec, "admissionChecks");
}

static void convert_cohort(const struct conversion *conversion, struct json *object)
{
    (void)conversion;
    json_remove(member(member(object, "status"), "fairSharing"), "admissionFairSharingStatus");
}

static void convert_cluster_queue(const struct conversion *conversion, struct json *object)
{
    struct json *spec = member(object, "spec");
    struct json *fungibility = member(spec, "flavorFungibility");
    if (text_equal(json_text(rename_member(spec, "cohort", "cohortName")), ""))
        json_remove(spec, "cohortName");
    convert_checks(conversion, spec);
    if (text_equal(json_text(json_get(fungibility, "whenCanBorrow")), "Borrow"))
        json_put_text(fungibility, "whenCanBorrow", "MayStopSearch");
    if (text_equal(json_text(json_get(fungibility, "whenCanPreempt")), "Preempt"))
        json_put_text(fungibility, "whenCanPreempt", "MayStopSearch");
    json_remove(member(object, "status"), "pendingWorkloadsStatus");
    convert_cohort(conversion, object);
}

static void convert_local_queue(const struct conversion *conversion, struct json *object)
{
    (void)conversion;
    rename_member(member(object, "status"), "flavorUsage", "flavorsUsage");
    json_remove(member(object, "status"), "flavors");
}

static void convert_priority_class(const struct conversion *conversion, struct json *spec)
{
    const char *source = json_text(json_get(spec, "priorityClassSource"));
    const struct json *name = json_get(spec, "priorityClassName");
    bool of_workloads = text_equal(source, KUEUE_GROUP "/workloadpriorityclass");
    if (of_workloads || text_equal(source, "scheduling.k8s.io/priorityclass")) {
        struct json *reference = json_open_object(spec, "priorityClassRef");
        json_put_text(reference, "group", of_workloads ? KUEUE_GROUP : "scheduling.k8s.io");
        json_put_text(reference, "kind", of_workloads ? "WorkloadPriorityClass" : "PriorityClass");
        json_put(reference, "name", name);
    } else if (!text_is_empty(source)) {
        report(conversion, SEVERITY_ERROR, "spec.priorityClassSource",
               "must be " KUEUE_GROUP "/workloadpriorityclass or scheduling.k8s.io/priorityclass");
    } else if (!text_is_empty(json_text(name))) {
        report(conversion, SEVERITY_WARNING, "spec.priorityClassName",
               "left out, as no priorityClassSource says which kind of class it is");
    }
    json_remove(spec, "priorityClassName");
    json_remove(spec, "priorityClassSource");
}

static void convert_workload(const struct conversion *conversion, struct json *object)
{
    convert_priority_class(conversion, member(object, "spec"));
    rename_member(member(object, "status"), "accumulatedPastExexcutionTimeSeconds",
                  "accumulatedPastExecutionTimeSeconds");
    JSON_FOR_EACH (assignment, json_at(object, "status.admission.podSetAssignments")) {
        if (json_get(assignment, "topologyAssignment") != NULL)
            report(conversion, SEVERITY_ERROR, "status.admission.podSetAssignments",
                   "a topologyAssignment cannot be converted; remove the status");
    }
}

static void convert_admission_check(const struct conversion *conversion, struct json *object)
{
    drop(conversion, member(object, "spec"), "spec.retryDelayMinutes",
         "left out, as v1beta2 lacks it");
}

static void convert_remote_cluster(const struct conversion *conversion, struct json *object)
{
    static const char *const sources[] = {"kubeConfig", "clusterProfileRef"};
    (void)conversion;
    struct json *spec = member(object, "spec");
    for (size_t i = 0; i < ARRAY_LENGTH(sources); i++) {
        if (member(spec, sources[i]) != NULL)
            json_put(json_open_object(spec, "clusterSource"), sources[i], member(spec, sources[i]));
        json_remove(spec, sources[i]);
    }
}

/* v1beta2 has no switch in a section. Returns the section if it stays. */
static struct json *keep_if_enabled(const struct conversion *conversion, struct json *object,
                                    const char *key)
{
    struct json *section = member(object, key);
    if (member(section, "enable") != NULL && !json_is(member(section, "enable"), JSON_BOOL))
        report(conversion, SEVERITY_ERROR, arena_format(object->arena, "%s.enable", key),
               "must be true or false");
    if (!json_bool(json_get(section, "enable"), false)) {
        json_remove(object, key);
        return NULL;
    }
    json_remove(section, "enable");
    return section;
}

/* v1beta2 has other defaults, and waits even with no section. */
static void convert_wait_for_pods(const struct conversion *conversion, struct json *object)
{
    struct json *wait = keep_if_enabled(conversion, object, "waitForPodsReady");
    if (wait == NULL) {
        json_put_bool(json_open_object(object, "featureGates"), "DisableWaitForPodsReady", true);
        report(conversion, SEVERITY_WARNING, "waitForPodsReady",
               "is off, which in v1beta2 takes featureGates.DisableWaitForPodsReady; "
               "the flag --feature-gates cannot be used beside that");
        return;
    }
    if (member(wait, "timeout") == NULL)
        json_put_text(wait, "timeout", "5m");
    if (member(wait, "blockAdmission") == NULL)
        json_put_bool(wait, "blockAdmission", true);
}

static void convert_configuration(const struct conversion *conversion, struct json *object)
{
    drop(conversion, object, "queueVisibility", "left out, as v1beta2 lacks it");
    drop(conversion, member(object, "integrations"), "integrations.podOptions",
         "left out, as v1beta2 lacks it; managedJobsNamespaceSelector picks the namespaces");
    struct json *fair = keep_if_enabled(conversion, object, "fairSharing");
    if (fair != NULL && json_count(json_get(fair, "preemptionStrategies")) == 0) {
        struct json *strategies = json_open_array(fair, "preemptionStrategies");
        json_put_text(strategies, NULL, "LessThanOrEqualToFinalShare");
        json_put_text(strategies, NULL, "LessThanInitialShare");
    }
    convert_wait_for_pods(conversion, object);
}

static const struct {
    const char *group, *kind;
    void (*convert)(const struct conversion *conversion, struct json *object); /* or NULL */
} kinds[] = {
    {KUEUE_GROUP, "AdmissionCheck", convert_admission_check},
    {KUEUE_GROUP, "ClusterQueue", convert_cluster_queue},
    {KUEUE_GROUP, "Cohort", convert_cohort},
    {KUEUE_GROUP, "LocalQueue", convert_local_queue},
    {KUEUE_GROUP, "MultiKueueCluster", convert_remote_cluster},
    {KUEUE_GROUP, "MultiKueueConfig", NULL},
    {KUEUE_GROUP, "ProvisioningRequestConfig", NULL},
    {KUEUE_GROUP, "ResourceFlavor", NULL},
    {KUEUE_GROUP, "Topology", NULL},
    {KUEUE_GROUP, "Workload", convert_workload},
    {KUEUE_GROUP, "WorkloadPriorityClass", NULL},
    {CONFIG_GROUP, "Configuration", convert_configuration},
};

bool cli_convert_manifest(const struct manifest *manifest, struct findings *findings)
{
    const struct conversion conversion = {manifest, findings};
    struct json *object = manifest->json;
    const char *api_version = json_text(json_get(object, "apiVersion"));
    const char *group = text_has_prefix(api_version, KUEUE_GROUP "/")    ? KUEUE_GROUP
                        : text_has_prefix(api_version, CONFIG_GROUP "/") ? CONFIG_GROUP
                                                                         : NULL;
    const char *version = group == NULL ? NULL : api_version + strlen(group) + 1;
    if (version == NULL || text_equal(version, "v1beta2"))
        return false;
    if (!text_equal(version, "v1beta1")) {
        report(&conversion, SEVERITY_ERROR, "apiVersion", "only v1beta1 can be converted");
        return false;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        if (!text_equal(kinds[i].group, group) ||
            !text_equal(kinds[i].kind, json_text(json_get(object, "kind"))))
            continue;
        if (kinds[i].convert != NULL)
            kinds[i].convert(&conversion, object);
        json_put_text(object, "apiVersion", arena_format(object->arena, "%s/v1beta2", group));
        return true;
    }
    report(&conversion, SEVERITY_ERROR, "kind", "v1beta1 has no such kind");
    return false;
}
