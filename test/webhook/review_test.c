/* The webhooks' decisions, on reviews and cached objects written as YAML. */
#include "sluice/api.h"
#include "sluice/config.h"
#include "sluice/webhook/review.h"
#include "sluice/x509.h"
#include "support/unit.h"

#define K KUEUE_GROUP "/"
#define QUEUED "labels: {" K "queue-name: q}"
#define STAMPS ANNOTATION_USER ": alice, " ANNOTATION_ARRIVAL ": '7'"
#define SUSPENDED "spec: {suspend: true}"
#define SUSPEND "{\"op\":\"add\",\"path\":\"/spec/suspend\",\"value\":true}"
#define LOCAL_QUEUE(name) "{kind: LocalQueue, metadata: {name: " name "}}"
/* The Workload of the Job under review. */
#define WORKLOAD(owner, status)                                                                    \
    "{kind: Workload, metadata: {name: w, ownerReferences: [{controller: true, " owner "}]}, "     \
    "status: {" status "}}"
#define OWN "apiVersion: batch/v1, kind: Job, name: x, uid: u"
#define JOB_SET "apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, name: s, uid: set"
#define RESERVED(conditions)                                                                       \
    "admission: {clusterQueue: c}, conditions: [{type: QuotaReserved, status: "                    \
    "'True'}, " conditions "]"
#define ADMITTED "{type: Admitted, status: 'True'}"
#define GROUP(resource)                                                                            \
    "resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: "           \
    "cpu, " resource "}]}]}]"

struct review_case {
    const char *name;
    const char *kind;     /* NULL is Job */
    const char *settings; /* fields of the Configuration */
    const char *cache;    /* objects besides the namespace "team" and its LocalQueue "q" */
    const char *old;      /* the object, or NULL at creation */
    const char *new;      /* merged over old */
    const char *user;
    const char *patch;
    const char *refusals[4], *warnings[3]; /* a part of each */
};

#define WAITING "metadata: {" QUEUED "}, " SUSPENDED
#define RUNNING "metadata: {" QUEUED "}, spec: {suspend: false, parallelism: 4}"
#define START "spec: {suspend: false}"
#define PARTIAL "metadata: {" QUEUED ", annotations: {" K "job-min-parallelism: '2'}}"
#define RAY "integrations: {frameworks: [batch/job, ray.io/rayjob, ray.io/raycluster]}"
#define PODS "template: {spec: {containers: [{name: main}]}}"
#define CLUSTER "headGroupSpec: {" PODS "}"
#define RAY_JOB(metadata, spec)                                                                    \
    "apiVersion: ray.io/v1, kind: RayJob, metadata: {" metadata "}, spec: {" spec "}"
#define GUEST RAY_JOB("annotations: {" STAMPS "}", "clusterSelector: {a: b}")

static const struct review_case mutations[] = {
    {"queued", .new = "metadata: {" QUEUED "}", .patch = "[" SUSPEND "]"},
    {"already suspended", .new = "metadata: {" QUEUED "}, " SUSPENDED},
    {"not queued", .new = ""},
    {"prebuilt", .cache = LOCAL_QUEUE("default"),
     .new = "metadata: {annotations: {" K "prebuilt-workload-name: w}}", .patch = "[" SUSPEND "]"},
    {"default queue, no labels", .cache = LOCAL_QUEUE("default"), .new = "",
     .patch = "[{\"op\":\"add\",\"path\":\"/metadata/labels\",\"value\":{\"" K
              "queue-name\":\"default\"}}," SUSPEND "]"},
    {"default queue, empty label", .cache = LOCAL_QUEUE("default"),
     .new = "metadata: {labels: {" K "queue-name: ''}}, " SUSPENDED,
     .patch = "[{\"op\":\"add\",\"path\":\"/metadata/labels/"
              "kueue.x-k8s.io~1queue-name\",\"value\":\"default\"}]"},
    {"default queue of another namespace", .new = "",
     .cache = "{kind: LocalQueue, metadata: {name: default, namespace: other}}"},
    {"every Job is managed", .settings = "manageJobsWithoutQueueName: true", .new = "",
     .patch = "[" SUSPEND "]"},
    {"namespace not selected", .settings = "managedJobsNamespaceSelector: {matchLabels: {a: b}}",
     .cache = LOCAL_QUEUE("default"), .new = "metadata: {" QUEUED "}"},
    {"namespace newer than the cache",
     .settings = "managedJobsNamespaceSelector: {matchLabels: {a: b}}",
     .new = "metadata: {namespace: new, " QUEUED "}", .patch = "[" SUSPEND "]"},
    {"Jobs are not a framework", .settings = "integrations: {frameworks: [pod]}",
     .new = "metadata: {" QUEUED "}"},
    {"its parent holds quota", .cache = WORKLOAD(JOB_SET, RESERVED(ADMITTED)),
     .new = "metadata: {" QUEUED ", ownerReferences: [{controller: true, " JOB_SET "}]}"},
    {"its parent holds none", .cache = WORKLOAD(JOB_SET, ""),
     .new = "metadata: {" QUEUED ", ownerReferences: [{controller: true, " JOB_SET "}]}",
     .patch = "[" SUSPEND "]"},
    {"a namespace that a policy needs is newer than the cache",
     .cache = "{kind: PlacementPolicy, spec: {namespaceSelector: {matchLabels: {a: b}}}}",
     .new = "metadata: {namespace: new}", .refusals = {"has not seen the namespace new yet"}},
    {"first finalizer", "ClusterQueue", .new = "",
     .patch = "[{\"op\":\"add\",\"path\":\"/metadata/finalizers\",\"value\":[\"" FINALIZER_IN_USE
              "\"]}]"},
    {"second finalizer", "ResourceFlavor", .new = "metadata: {finalizers: [a/b]}",
     .patch =
         "[{\"op\":\"add\",\"path\":\"/metadata/finalizers\",\"value\":[\"a/b\",\"" FINALIZER_IN_USE
         "\"]}]"},
    {"has the finalizer", "ResourceFlavor",
     .new = "metadata: {finalizers: [" FINALIZER_IN_USE "]}"},
    {"no finalizer on update", "ClusterQueue", .old = "", .new = ""},
    {"no finalizer for a Cohort", "Cohort", .new = ""},
    {"another kind", "LocalQueue", .new = ""},

    {"more pods", .old = RUNNING, .new = "spec: {parallelism: 5}", .patch = "[" SUSPEND "]",
     .warnings = {"its new size"}},
    {"fewer pods", .old = RUNNING, .new = "spec: {parallelism: 3}"},
    {"other requests", .old = RUNNING, .patch = "[" SUSPEND "]", .warnings = {"its new size"},
     .new =
         "spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}"},
    {"applied again without its placement", .old = RUNNING,
     .new = "spec: {template: {spec: {nodeSelector: {a: b}}}}"},
    {"more pods in no queue", .old = "spec: {parallelism: 4}", .new = "spec: {parallelism: 5}"},
    {"a parallelism that validation refuses", .old = PARTIAL ", spec: {parallelism: 4}",
     .new = "spec: {parallelism: 5}"},
    {"more completions under partial admission", .new = "spec: {completions: 50}",
     .old = PARTIAL ", spec: {completionMode: Indexed, parallelism: 50, completions: 2}",
     .patch = "[" SUSPEND "]", .warnings = {"its new size"}},
    {"started by its user once admitted", .old = WAITING, .new = START, .patch = "[" SUSPEND "]",
     .cache = WORKLOAD(OWN, RESERVED(ADMITTED)), .warnings = {"until Sluice starts it"}},
};

#define BAD_TIME                                                                                   \
    "metadata: {labels: {" K "queue-name: q, " K "max-exec-time-seconds: soon}}, " SUSPENDED
#define GATES(list)                                                                                \
    "metadata: {" QUEUED ", annotations: {" K "admission-gated-by: '" list "'}}, " SUSPENDED

#define BAD_GROUP QUEUED ", annotations: {" ANNOTATION_GROUP ": 'x$(kind'}"
#define CRON_JOB(metadata)                                                                         \
    "apiVersion: batch/v1, kind: CronJob, metadata: {" QUEUED                                      \
    "}, spec: {jobTemplate: {metadata: {" metadata                                                 \
    "}, spec: {template: {spec: {containers: []}}}}}"

static const struct review_case validations[] = {
    {"valid", .new = WAITING},
    {"created running", .new = RUNNING, .refusals = {"spec.suspend: must be true"}},
    {"all problems at once",
     .new = "metadata: {labels: {" K "queue-name: Q_1, " K "max-exec-time-seconds: '0', " K
            "prebuilt-workload-name: W}, annotations: {" K "job-min-parallelism: '9'}}, " SUSPENDED,
     .refusals = {"labels[" K "queue-name]: ", "labels[" K "max-exec-time-seconds]: ",
                  "labels[" K "prebuilt-workload-name]: ",
                  "annotations[" K "job-min-parallelism]: "}},
    {"control characters",
     .new =
         "metadata: {" QUEUED ", annotations: {" K "job-min-parallelism: \"\\e[2J\"}}, " SUSPENDED,
     .refusals = {"[2J\" is not a whole number"}},
    {"not ours to check", .new = "metadata: {labels: {" K "max-exec-time-seconds: soon}}"},
    {"missing queue", .new = "metadata: {labels: {" K "queue-name: z}}, " SUSPENDED,
     .warnings = {"LocalQueue z doesn't exist"}},
    {"unsupported",
     .new = "metadata: {" QUEUED ", annotations: {" K "elastic-job: 'true'}}, " SUSPENDED,
     .warnings = {"elastic-job]: "}},
    {"an old problem", .old = BAD_TIME, .new = "spec: {parallelism: 2}", .warnings = {"soon"}},
    {"a new problem", .old = WAITING, .new = BAD_TIME, .refusals = {"soon"}},
    {"a problem that now matters",
     .old = "metadata: {labels: {" K "max-exec-time-seconds: soon}}, " SUSPENDED, .new = WAITING,
     .refusals = {"soon"}},

    {"start with no Workload", .old = WAITING, .new = START,
     .refusals = {"spec.suspend: Sluice starts this Job once its Workload job-x-"}},
    {"start while pending", .old = WAITING, .new = START, .refusals = {"is admitted: no cpu"},
     .cache =
         WORKLOAD(OWN, "conditions: [{type: QuotaReserved, status: 'False', message: no cpu}]")},
    {"start before the checks", .old = WAITING, .new = START, .cache = WORKLOAD(OWN, RESERVED("")),
     .refusals = {"admission checks"}},
    {"start when evicted", .old = WAITING, .new = START, .refusals = {"preempted"},
     .cache =
         WORKLOAD(OWN, RESERVED(ADMITTED ", {type: Evicted, status: 'True', message: preempted}"))},
    {"start when admitted", .old = WAITING, .new = START, .refusals = {"the start will follow"},
     .cache = WORKLOAD(OWN, RESERVED(ADMITTED))},
    {"start on another's Workload", .new = START, .refusals = {"does not belong to this Job"},
     .old = "metadata: {labels: {" K "prebuilt-workload-name: w}}, " SUSPENDED,
     .cache = WORKLOAD("apiVersion: batch/v1, kind: Job, name: z, uid: z", RESERVED(ADMITTED))},
    {"start by the manager", .old = WAITING, .new = START, .user = "manager"},
    {"start of an unlabelled Job", .old = SUSPENDED, .new = START},
    {"the same where all are managed", .settings = "manageJobsWithoutQueueName: true",
     .old = SUSPENDED, .new = START, .refusals = {"spec.suspend"}},
    {"start and leave the queue", .old = WAITING, .new = "metadata: {labels: null}, " START,
     .refusals = {"queue-name]: cannot", "spec.suspend"}},
    {"suspend", .old = RUNNING, .new = SUSPENDED},

    {"move while waiting", .old = WAITING, .cache = LOCAL_QUEUE("r"),
     .new = "metadata: {labels: {" K "queue-name: r}}"},
    {"move while running", .old = RUNNING, .cache = LOCAL_QUEUE("r"),
     .new = "metadata: {labels: {" K "queue-name: r}}",
     .refusals = {"queue-name]: cannot be changed while the Job runs"}},
    {"leave while running", .old = RUNNING, .new = "metadata: {labels: null}",
     .refusals = {"queue-name]: cannot be changed"}},
    {"suspend and leave", .old = RUNNING, .new = "metadata: {labels: null}, " SUSPENDED},
    {"suspend and move", .old = RUNNING, .cache = LOCAL_QUEUE("r"),
     .new = "metadata: {labels: {" K "queue-name: r}}, " SUSPENDED},
    {"join while running", .old = "", .new = "metadata: {" QUEUED "}",
     .refusals = {"queue-name]: cannot be changed"}},
    {"leave while waiting", .old = WAITING, .new = "metadata: {labels: null}"},
    {"leave beside a default queue", .cache = LOCAL_QUEUE("default"), .old = WAITING,
     .new = "metadata: {labels: null}", .refusals = {"default LocalQueue"}},
    {"leave when finished",
     .old = RUNNING ", status: {conditions: [{type: Complete, status: 'True'}]}",
     .new = "metadata: {labels: null}"},
    {"other terms while running", .old = RUNNING,
     .new = "metadata: {labels: {" K "priority-class: p, " K "max-exec-time-seconds: '5', " K
            "prebuilt-workload-name: w}}",
     .refusals = {"priority-class]: cannot", "max-exec-time-seconds]: cannot",
                  "prebuilt-workload-name]: cannot"}},
    {"another priority while running",
     .old = "metadata: {labels: {" K "queue-name: q, " K "priority-class: a}}",
     .new = "metadata: {labels: {" K "priority-class: b}}"},
    {"completions follow while running",
     .old = "metadata: {" QUEUED "}, spec: {completionMode: Indexed, completions: 1}",
     .new = "metadata: {annotations: {" K "job-completions-equal-parallelism: 'true'}}",
     .refusals = {"equal-parallelism]: cannot"}},
    {"resize", .old = RUNNING, .new = "spec: {parallelism: 5}"},
    {"resize under partial admission", .new = "spec: {parallelism: 5}",
     .refusals = {"spec.parallelism: cannot"},
     .old = "metadata: {" QUEUED ", annotations: {" K
            "job-min-parallelism: '2'}}, spec: {parallelism: 4}"},
    {"a cluster of its own beside a default queue", .settings = RAY,
     .cache = LOCAL_QUEUE("default"), .old = GUEST,
     .refusals = {"has pods of its own cannot be changed"},
     .new =
         "spec: {clusterSelector: null, shutdownAfterJobFinishes: true, rayClusterSpec: {" CLUSTER
         "}}"},
    {"dropping the stamps that bring that change here", .settings = RAY,
     .cache = LOCAL_QUEUE("default"), .old = GUEST, .new = "metadata: {annotations: null}",
     .refusals = {ANNOTATION_USER "]: cannot"}},
    {"the same with no default queue", .settings = RAY, .old = GUEST,
     .new = "metadata: {annotations: null}"},
    {"gates", .new = GATES("a.io/x, b.io/y")},
    {"bad gates", .new = GATES("a.io/x,,plain,a.io/x"),
     .refusals = {"\"\" is not", "\"plain\" is not", "a.io/x is listed twice"}},
    {"remove a gate", .old = GATES("a.io/x, b.io/y"), .new = GATES("b.io/y")},
    {"add a gate", .old = GATES("a.io/x"), .new = GATES("a.io/x,b.io/y"),
     .refusals = {"b.io/y cannot be added"}},

    {"a pod that is not queued", "Pod", .settings = "integrations: {frameworks: [batch/job]}",
     .new = "metadata: {" QUEUED "}, spec: {containers: []}",
     .warnings = {"Pod team/x is not queued"}},
    {"a CronJob with the label in the wrong place", "Pod",
     .warnings = {"put the label in spec.jobTemplate"}, .new = CRON_JOB("")},
    {"a CronJob whose Jobs are queued", "Pod", .new = CRON_JOB(QUEUED)},
    {"a CronJob with a bad group", "Pod", .new = CRON_JOB(BAD_GROUP),
     .refusals = {"spec.jobTemplate.metadata.annotations[" ANNOTATION_GROUP "]: at character 2"}},
    {"a CronJob that had it before", "Pod", .old = CRON_JOB(BAD_GROUP), .new = CRON_JOB(BAD_GROUP)},
    {"a CronJob with its group in the wrong place", "Pod",
     .new =
         "apiVersion: batch/v1, kind: CronJob, metadata: {annotations: {" ANNOTATION_GROUP ": g}}",
     .warnings = {"put them in spec.jobTemplate.metadata.annotations"}},
    {"a kind that another controller queues", "Pod",
     .settings =
         "integrations: {frameworks: [batch/job], externalFrameworks: [Gadget.v1.example.com]}",
     .new = "apiVersion: example.com/v1, kind: Gadget, metadata: {" QUEUED
            "}, spec: {containers: []}"},

    {"valid queue", "ClusterQueue", .cache = "{kind: ResourceFlavor, metadata: {name: f}}",
     .new = "spec: {" GROUP("nominalQuota: 1") "}"},
    {"all of a queue's problems", "ClusterQueue",
     .new = "spec: {" GROUP(
         "nominalQuota: 1, lendingLimit: 2") ", flavorFungibility: {preference: "
                                             "PreemptionOverBorrowing}, "
                                             "admissionChecksStrategy: {admissionChecks: [{name: "
                                             "c, onFlavors: [f, g]}]}, concurrentAdmissionPolicy: "
                                             "{}}",
     .refusals = {"spec.resourceGroups[0].flavors[0].resources[0].lendingLimit: ",
                  "spec.flavorFungibility.preference: ", "admissionChecks[0].onFlavors[1]: g"},
     .warnings = {"spec.resourceGroups[0].flavors[0].name: ResourceFlavor f doesn't exist",
                  "AdmissionCheck c doesn't exist", "spec.concurrentAdmissionPolicy: "}},
    {"finalizer of an invalid flavor", "ResourceFlavor", .new = "metadata: {finalizers: null}",
     .warnings = {"spec.nodeLabels: "},
     .old = "metadata: {finalizers: [" FINALIZER_IN_USE "]}, spec: {nodeLabels: {a: 'b c'}}"},
    {"invalid flavor", "ResourceFlavor", .new = "spec: {nodeLabels: {a: 'b c'}}",
     .refusals = {"spec.nodeLabels: "}},
    {"limit on a root", "Cohort", .new = "spec: {" GROUP("nominalQuota: 1, borrowingLimit: 1") "}",
     .refusals = {"resources[0].borrowingLimit: needs a parentName"},
     .warnings = {"ResourceFlavor f"}},
    {"cycle", "Cohort", .cache = "{kind: Cohort, metadata: {name: p}, spec: {parentName: x}}",
     .new = "spec: {parentName: p}", .warnings = {"cycle"}},
    {"below a cycle", "Cohort",
     .cache = "{kind: Cohort, metadata: {name: p}, spec: {parentName: p}}",
     .new = "spec: {parentName: p}"},
};

static const struct object *find(const void *cache, enum kind_id kind, const char *namespace,
                                 const char *name)
{
    struct arena arena = {0};
    if (kind == KIND_WORKLOAD &&
        text_equal(name, workload_name_for(&arena, kind_get(KIND_JOB), "x", "u")))
        name = "w";
    arena_release(&arena);
    VECTOR_FOR_EACH (struct object, object, cache) {
        if (object->kind == kind && text_equal(object->namespace, namespace) &&
            text_equal(object->name, name))
            return object;
    }
    return NULL;
}

static void each(const void *cache, enum kind_id kind,
                 void (*visit)(void *context, const struct object *object), void *context)
{
    VECTOR_FOR_EACH (struct object, object, cache) {
        if (object->kind == kind)
            visit(context, object);
    }
}

static struct json *parse(struct arena *arena, const char *yaml)
{
    struct error error;
    struct json *documents = yaml_parse(arena, yaml, strlen(yaml), &error);
    ck_assert_msg(documents != NULL, "%s: %s", yaml, error.message);
    return documents->first;
}

static enum kind_id kind_named(const char *name)
{
    enum kind_id kind = 0;
    while (!text_equal(kind_get(kind)->name, name))
        kind++;
    return kind;
}

static struct vector fill_cache(struct arena *arena, struct decoder *decoder, const char *more)
{
    struct vector cache = {0};
    JSON_FOR_EACH (
        item,
        parse(arena,
              arena_format(arena,
                           "[{kind: Namespace, metadata: {name: team}}, " LOCAL_QUEUE("q") ", %s]",
                           more == NULL ? "" : more))) {
        struct json *json = parse(arena, "metadata: {namespace: team}");
        json_merge(json, item);
        const char *name = json_text(json_get(json, "kind"));
        enum kind_id kind =
            kind_of_job(decoder->settings, json_text(json_get(json, "apiVersion")), name);
        vector_push(&cache,
                    object_decode(decoder, kind != KIND_COUNT ? kind : kind_named(name), json));
    }
    return cache;
}

static void write_request(struct arena *arena, const struct review_case *c, struct buffer *out)
{
    const struct kind *kind = kind_get(kind_named(c->kind == NULL ? "Job" : c->kind));
    struct json *review = parse(
        arena, "{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {uid: r1}}");
    struct json *request = json_open_object(review, "request");
    struct json *object = parse(arena, "{metadata: {name: x, namespace: team, uid: u}, spec: {}}");
    if (c->kind == NULL) /* So that the stamps change nothing. */
        json_merge(object, parse(arena, "metadata: {annotations: {" STAMPS "}}"));
    json_put_text(object, "kind", kind->name);
    json_put_text(object, "apiVersion", kind->api_version);
    if (c->kind == NULL)
        json_merge(object, parse(arena, "spec: {template: {spec: {containers: [{name: main}]}}}"));
    json_put_text(request, "operation", c->old == NULL ? "CREATE" : "UPDATE");
    json_put_text(json_open_object(request, "userInfo"), "username",
                  c->user == NULL ? "alice" : c->user);
    if (c->old != NULL) {
        json_merge(object, parse(arena, arena_format(arena, "{%s}", c->old)));
        json_put(request, "oldObject", object);
    }
    json_merge(object, parse(arena, arena_format(arena, "{%s}", c->new)));
    json_put(request, "object", object);
    json_write(out, review);
}

/* Returns how many parts there are. */
static size_t assert_holds(const struct review_case *c, const char *text, const char *const *parts,
                           size_t limit)
{
    size_t count = 0;
    for (; count < limit && parts[count] != NULL; count++)
        ck_assert_msg(strstr(text, parts[count]) != NULL, "%s: '%s' is not in '%s'", c->name,
                      parts[count], text);
    return count;
}

static void check_response(const struct review_case *c, const struct json *response,
                           const char *whole)
{
    ck_assert_str_eq(json_text(json_get(response, "uid")), "r1");
    ck_assert_msg(json_bool(json_get(response, "allowed"), false) == (c->refusals[0] == NULL),
                  "%s: %s", c->name, whole);
    const char *message = json_text(json_at(response, "status.message"));
    assert_holds(c, message == NULL ? "" : message, c->refusals, ARRAY_LENGTH(c->refusals));
    ck_assert(message == NULL || strchr(message, '\x1b') == NULL);
    ck_assert((message != NULL && strstr(message, "try again") != NULL) ==
              (json_at(response, "status.details.retryAfterSeconds") != NULL));
    struct buffer warnings = {0};
    json_write(&warnings, json_get(response, "warnings"));
    ck_assert_msg(assert_holds(c, buffer_text(&warnings), c->warnings, ARRAY_LENGTH(c->warnings)) ==
                      json_count(json_get(response, "warnings")),
                  "%s: %s", c->name, whole);
    buffer_release(&warnings);
    char *patch = x509_base64_decode(json_text(json_get(response, "patch")));
    ck_assert_msg(text_equal(patch, c->patch), "%s: %s", c->name,
                  patch == NULL ? "no patch" : patch);
    free(patch);
}

static void play(const struct review_case *c, enum webhook_phase phase)
{
    struct arena arena = {0};
    struct error error;
    const char *text =
        arena_format(&arena, "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, %s}",
                     c->settings == NULL ? "" : c->settings);
    struct config *config = config_parse("config", text, strlen(text), NULL, NULL, &error);
    ck_assert_msg(config != NULL, "%s", error.message);
    struct decoder decoder = {.settings = &config->settings};
    struct vector cache = fill_cache(&arena, &decoder, c->cache);
    const struct lookup lookup = {&config->settings, find, each, &cache};
    const struct webhook_view view = {.lookup = &lookup, .manager_user = "manager", .arrival = 7};
    struct buffer in = {0}, out = {0};
    write_request(&arena, c, &in);
    ck_assert_msg(webhook_review(&view, phase, in.data, in.length, &out, &error), "%s",
                  error.message);
    check_response(c, json_get(json_parse(&arena, out.data, out.length, &error), "response"),
                   out.data);

    VECTOR_FOR_EACH (struct object, object, &cache)
        object_free(object);
    vector_release(&cache);
    pod_shapes_release(&decoder.shapes);
    buffer_release(&in);
    buffer_release(&out);
    config_free(config);
    arena_release(&arena);
}

#define PARENT(labels) "{" RAY_JOB("name: p, uid: p, " labels, "rayClusterSpec: {" CLUSTER "}") "}"
#define CONTROLLED                                                                                 \
    "ownerReferences: [{controller: true, apiVersion: ray.io/v1, kind: RayJob, name: p, uid: p}]"
#define CHILD                                                                                      \
    "apiVersion: ray.io/v1, kind: RayCluster, metadata: {" CONTROLLED "}, spec: {" CLUSTER "}"
#define WORKERS(count) "spec: {workerGroupSpecs: [{groupName: w, replicas: " count ", " PODS "}]}"

static const struct review_case children[] = {
    {"made by a user", .settings = RAY, .cache = PARENT(QUEUED), .new = CHILD,
     .refusals = {"can name it"}},
    {"of a parent that is not there", .settings = RAY, .new = CHILD, .refusals = {"can name it"}},
    {"of a Job, in no group",
     .new = "metadata: {" QUEUED ", ownerReferences: [{controller: true, " OWN "}]}"},
    {"disowned", .settings = RAY, .cache = PARENT(QUEUED), .old = CHILD,
     .new = "metadata: {ownerReferences: null}", .refusals = {"can remove it"}},
    {"grown", .settings = RAY, .cache = PARENT(QUEUED), .old = CHILD, .new = WORKERS("1"),
     .refusals = {"runs on the quota of RayJob p"}},
    {"grown by the autoscaler of a parent in no queue", .settings = RAY, .cache = PARENT(""),
     .old = CHILD, .new = WORKERS("1")},
    {"grown in a way that cannot be counted", .settings = RAY, .cache = PARENT(QUEUED),
     .old = CHILD, .new = WORKERS("2147483647, numOfHosts: 2"), .refusals = {"workerGroupSpecs"}},
    {"given an autoscaler", .settings = RAY, .cache = PARENT(QUEUED), .old = CHILD,
     .new = "spec: {enableInTreeAutoscaling: true}", .refusals = {"enableInTreeAutoscaling"}},
    {"suspended", .settings = RAY, .cache = PARENT(QUEUED), .old = CHILD, .new = SUSPENDED},
    {"unstamped", .settings = RAY, .cache = PARENT(QUEUED), .old = CHILD,
     .new = "metadata: {annotations: null}", .refusals = {ANNOTATION_USER "]: cannot"}},
};

START_TEST(guards_children)
{
    play(&children[_i], WEBHOOK_VALIDATE_CHILD);
}
END_TEST

START_TEST(mutates)
{
    play(&mutations[_i], WEBHOOK_MUTATE);
}
END_TEST

START_TEST(validates)
{
    play(&validations[_i], WEBHOOK_VALIDATE);
}
END_TEST

#define REQUEST(fields)                                                                            \
    "{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\",\"request\":{" fields "}}"

static const struct {
    const char *text, *cause;
} malformed[] = {
    {"", ""},
    {"{\"kind\":", ""},
    {"[]", "not an AdmissionReview"},
    {"{\"apiVersion\":\"admission.k8s.io/v1beta1\",\"kind\":\"AdmissionReview\"}",
     "admission.k8s.io/v1"},
    {REQUEST("\"uid\":7"), "request.uid: "},
    {REQUEST("\"uid\":\"r\""), "request.operation: "},
    {REQUEST("\"uid\":\"r\",\"operation\":\"CREATE\",\"object\":[]"), "request.object: "},
    {REQUEST("\"uid\":\"r\",\"operation\":\"UPDATE\",\"object\":{}"), "request.oldObject: "},
};

START_TEST(names_what_is_wrong_with_a_request)
{
    struct buffer out = {0};
    struct error error = {0};
    const char *text = malformed[_i].text;
    ck_assert(!webhook_review(&(struct webhook_view){0}, WEBHOOK_VALIDATE, text, strlen(text), &out,
                              &error));
    ck_assert_msg(error.message[0] != '\0' && strstr(error.message, malformed[_i].cause) != NULL,
                  "%s", error.message);
    ck_assert_uint_eq(out.length, 0);
}
END_TEST

static const struct {
    const char *field, *item;
    size_t count;
    const char *cause;
} long_lists[] = {
    {"resourceGroups", "{}", 64, NULL},
    {"resourceGroups", "{}", 65, "request.object.spec.resourceGroups: "},
    {"other", "\"\\\",[{,\"", WEBHOOK_MAX_VALUES - 20, NULL},
    {"other", "\"\\\\\"", WEBHOOK_MAX_VALUES, "more than 200000 values"},
};

START_TEST(limits_what_a_request_may_cost)
{
    const struct lookup lookup = {&(struct settings){0}, find, each, &(struct vector){0}};
    const struct webhook_view view = {.lookup = &lookup};
    struct buffer list = {0}, in = {0}, out = {0};
    struct error error = {0};
    for (size_t i = 0; i < long_lists[_i].count; i++)
        buffer_format(&list, "%s%s", i == 0 ? "" : ",", long_lists[_i].item);
    buffer_format(
        &in, REQUEST("\"uid\":\"r\",\"operation\":\"CREATE\",\"object\":{\"spec\":{\"%s\":[%s]}}"),
        long_lists[_i].field, list.data);
    bool ok = webhook_review(&view, WEBHOOK_MUTATE, in.data, in.length, &out, &error);
    const char *cause = long_lists[_i].cause;
    ck_assert_msg(cause == NULL ? ok : !ok && strstr(error.message, cause) != NULL, "%s",
                  error.message);
    buffer_release(&list);
    buffer_release(&in);
    buffer_release(&out);
}
END_TEST

static void collect_nodes(struct json *node, struct vector *nodes)
{
    vector_push(nodes, node);
    for (struct json *child = node->first; child != NULL; child = child->next)
        collect_nodes(child, nodes);
}

/* Each value of each case's request in turn becomes one of another type. */
START_TEST(answers_whatever_the_types_are)
{
    static const char *const strangers[] = {"null", "7", "\"\"", "[[]]", "{\"a\":{}}"};
    struct arena arena = {0};
    struct error error;
    struct config *config = config_default(NULL);
    struct vector cache = {0}, nodes = {0};
    const struct lookup lookup = {&config->settings, find, each, &cache};
    const struct webhook_view view = {.lookup = &lookup};
    struct buffer in = {0}, out = {0};
    uint64_t seed = _i;
    write_request(&arena, &validations[_i], &in);
    struct json *review = json_parse(&arena, in.data, in.length, &error);
    collect_nodes(review, &nodes);
    VECTOR_FOR_EACH (struct json, node, &nodes) {
        const char *text = strangers[unit_random(&seed, ARRAY_LENGTH(strangers))];
        struct json saved = *node;
        *node = *json_parse(&arena, text, strlen(text), &error);
        node->key = saved.key;
        node->next = saved.next;
        buffer_clear(&in);
        json_write(&in, review);
        *node = saved;
        for (enum webhook_phase phase = WEBHOOK_MUTATE; phase <= WEBHOOK_VALIDATE_CHILD; phase++) {
            buffer_clear(&out);
            if (webhook_review(&view, phase, in.data, in.length, &out, &error))
                ck_assert(json_is(
                    json_at(json_parse(&arena, out.data, out.length, &error), "response.allowed"),
                    JSON_BOOL));
        }
    }
    vector_release(&nodes);
    buffer_release(&in);
    buffer_release(&out);
    config_free(config);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("webhook review");
    TCase *tests = unit_case(suite, "review");
    UNIT_ADD_TABLE(tests, mutates, mutations);
    UNIT_ADD_TABLE(tests, validates, validations);
    UNIT_ADD_TABLE(tests, guards_children, children);
    UNIT_ADD_TABLE(tests, names_what_is_wrong_with_a_request, malformed);
    UNIT_ADD_TABLE(tests, limits_what_a_request_may_cost, long_lists);
    UNIT_ADD_TABLE(tests, answers_whatever_the_types_are, validations);
    return suite;
}
