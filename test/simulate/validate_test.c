/* What validation finds beyond the schemas, and on which line. */
#include "show.h"
#include "sluice/config.h"
#include "support/unit.h"

/* Lines 1 to 14. */
#define BASE FLAVOR QUEUE("main", CPU("4"))
#define TYPED(version, kind) "---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: a}\n"

static const struct {
    const char *objects, *trace;
    enum purpose purpose;
    const char *findings; /* the start of each, a line for each */
} cases[] = {
    {BASE JOB("name: a, " IN("main"), "4") TYPED("v1", "ConfigMap")
         TYPED("batch.volcano.sh/v1alpha1", "Job"),
     "queue,duration,cpu\nmain,1,4\n", PURPOSE_VALIDATE, ""},
    {BASE "---\napiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\n"
          "metadata: {name: a, " IN("main") "}\n",
     NULL, PURPOSE_VALIDATE,
     "f:18: error: SparkApplication a: metadata.labels[kueue.x-k8s.io/queue-name]: "
     "SparkApplications are not supported\n"},
    {TYPED("kueue.x-k8s.io/v1beta1", "ClusterQueue") LOCAL_QUEUE("a", "a"), NULL, PURPOSE_VALIDATE,
     "f:2: error: ClusterQueue a: apiVersion: kueue.x-k8s.io/v1beta1 is not served; use "
     "kueue.x-k8s.io/v1beta2\n"},
    {TYPED("kueue.k8s.io/v1beta2", "Cohort") TYPED("v1", "Job"), NULL, PURPOSE_VALIDATE,
     "f:2: error: Cohort a: apiVersion: \nf:6: error: Job a: apiVersion: v1 is not served; use "
     "batch/v1\n"},
    {TYPED(KUEUE_API_VERSION, "Clusterqueue") TYPED(KUEUE_API_VERSION, "Topology"), NULL,
     PURPOSE_VALIDATE,
     "f:3: error: Clusterqueue a: kind: unknown kind; did you mean ClusterQueue?\n"
     "f:7: error: Topology a: kind: Sluice has no such kind\n"},
    {QUEUE("q", CPU("1")) LOCAL_QUEUE("b", "absent"), NULL, PURPOSE_VALIDATE,
     "f:5: error: ClusterQueue q: spec.resourceGroups[0].flavors[0].name: ResourceFlavor f is not "
     "in the files\n"
     "f:15: error: LocalQueue b: spec.clusterQueue: ClusterQueue absent is not in the files\n"},
    {BASE JOB("name: a, " IN("mian"), "1"), NULL, PURPOSE_PARTIAL,
     "f:18: warning: Job a: metadata.labels[kueue.x-k8s.io/queue-name]: LocalQueue default/mian is "
     "not in the files; did you mean main?\n"},
    {BASE JOB("name: a, labels: {kueue.x-k8s.io/queuename: main}", "1"), NULL, PURPOSE_VALIDATE,
     "f:18: warning: Job a: metadata.labels[kueue.x-k8s.io/queuename]: means nothing to Sluice; "
     "did\n"},
    {BASE LOCAL_QUEUE("one, namespace: a", "main") LOCAL_QUEUE("two, namespace: a", "main")
         LOCAL_QUEUE("two, namespace: b", "main") CLUSTER_QUEUE("bare", ""),
     "queue,duration\none,1\ntwo,1\nbare,1\n", PURPOSE_VALIDATE,
     "t.csv:3: error: queue: LocalQueue default/two is not in the files; namespace a has one\n"
     "t.csv:4: error: queue: LocalQueue default/bare is not in the files; that is a "
     "ClusterQueue\n"},
    {BASE, "queue,duration,priority\nmain,1,7\nmain,1,top\nmain,1,top\n", PURPOSE_VALIDATE,
     "t.csv:3: error: priority: WorkloadPriorityClass top is not in the files\n"},
    {BASE JOB("name: a, " IN("main"), "5"), "queue,duration,cpu\nmain,1,4\nmain,1,6\nmain,2,6\n",
     PURPOSE_VALIDATE,
     "f:16: error: Job a: can never start, even in an empty cluster: \n"
     "t.csv:3: error: can never start, even in an empty cluster: \n"},
    {FLAVOR QUEUE("q", "stopPolicy: Hold, " CPU("4")) JOB("name: a, " IN("q"), "1"), NULL,
     PURPOSE_VALIDATE, ""},
    {FLAVOR KUEUE("ClusterQueue", "q") "spec: {" CPU("1") "}\n" LOCAL_QUEUE("q", "q"), NULL,
     PURPOSE_VALIDATE,
     "f:9: warning: ClusterQueue q: spec.resourceGroups[0].flavors[0]: the quota of f is "
     "unreachable: without a namespaceSelector\n"},
    {FLAVOR QUEUE("q", "cohortName: c, " CPU("0"))
         CLUSTER_QUEUE("lends", "cohortName: c, " CPU("1"))
             CLUSTER_QUEUE("keeps", "cohortName: c, " CPU("1, lendingLimit: 0"))
                 KUEUE("Cohort", "c") "spec: {" CPU("1") "}\n" KUEUE(
                     "Cohort", "other") "spec: {" CPU("1") "}\n",
     NULL, PURPOSE_VALIDATE,
     "f:24: warning: ClusterQueue keeps: spec.resourceGroups[0].flavors[0]: the quota of cpu in f "
     "is unreachable\n"
     "f:34: warning: Cohort other: spec.resourceGroups[0].flavors[0]: the quota of cpu in f is "
     "unreachable\n"},
    {KUEUE("ClusterQueue", "q") "spec: {namespaceSelector: {matchLabels: {a: b}}}\n" LOCAL_QUEUE(
         "q, namespace: a", "q") LOCAL_QUEUE("q, namespace: b", "q") TYPED("v1", "Namespace"),
     NULL, PURPOSE_VALIDATE,
     "f:10: error: LocalQueue a/q: spec.clusterQueue: the namespaceSelector of q does not select "
     "a\n"
     "f:15: warning: LocalQueue b/q: spec.clusterQueue: the namespaceSelector of q does not select "
     "b, unless\n"},
    {FLAVOR QUEUE("q", "cohortName: c, " CPU("1, lendingLimit: 2")), NULL, PURPOSE_VALIDATE,
     "f:9: error: ClusterQueue q: spec.resourceGroups[0].flavors[0].resources[0].lendingLimit: \n"},
    {QUEUE("q", "admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}"), NULL,
     PURPOSE_VALIDATE, "f:5: error: ClusterQueue q: spec.admissionScope\n"},
    {BASE JOB("name: a, " IN("main") ", annotations: {" ANNOTATION_GATED_BY ": 'a,b'}", "1"), NULL,
     PURPOSE_VALIDATE,
     "f:18: error: Job a: metadata.annotations[kueue.x-k8s.io/admission-gated-by]: \"a\" is not\n"
     "f:18: error: Job a: metadata.annotations[kueue.x-k8s.io/admission-gated-by]: \"b\" is not\n"},
    {BASE CLUSTER_QUEUE("b", "") LOCAL_QUEUE("main", "b"), NULL, PURPOSE_VALIDATE,
     "f:23: warning: LocalQueue main: metadata.name: is also given at f:11, which this replaces\n"
     "f:24: error: LocalQueue main: spec.clusterQueue: is immutable\n"},
    {JOB("name: a, annotations: {" SIMULATE_PREFIX "duraton: 1m, " ANNOTATION_SIMULATED_ARRIVAL
         ": soon}",
         "1"),
     NULL, PURPOSE_SIMULATE,
     "f:4: error: Job a: metadata.annotations[simulate.sluice.dev/duraton]: unknown annotation; "
     "did you mean simulate.sluice.dev/duration?\n"
     "f:4: error: Job a: metadata.annotations[simulate.sluice.dev/arrival]: \"soon\" is not a "
     "time\n"},
    {OURS("PlacementPolicy", "p") "spec: {namespaceSelector: {matchLabels: {a: b}}, tolerations: "
                                  "[{operator: Exists}]}\n" JOB("name: a, namespace: unseen", "1"),
     NULL, PURPOSE_VALIDATE, ""},
    {BASE "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a, " IN("main") "}\n", NULL,
     PURPOSE_SIMULATE, "f:17: warning: Deployment a: kind: is left out\n"},
};

START_TEST(findings_have_their_place_and_cause)
{
    struct config *config = config_default(NULL);
    struct show show = {0};
    struct buffer found = {0};
    show_open(&show, &config->settings, cases[_i].objects, cases[_i].trace, cases[_i].purpose);
    const char *wanted = cases[_i].findings;
    bool matches = true;
    VECTOR_FOR_EACH (const struct finding, finding, &show.manifests.findings.all) {
        size_t start = found.length, length = strcspn(wanted, "\n");
        finding_render(&found, finding);
        matches &= length > 0 && strncmp(found.data + start, wanted, length) == 0;
        buffer_add(&found, "\n");
        wanted += length + (length > 0);
    }
    ck_assert_msg(matches && *wanted == '\0', "found:\n%s", buffer_text(&found));
    buffer_release(&found);
    show_close(&show);
    config_free(config);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("validate");
    UNIT_ADD_TABLE(unit_case(suite, "validate"), findings_have_their_place_and_cause, cases);
    return suite;
}
