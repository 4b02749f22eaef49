/* A TrainJob's templates are its runtime's. It changes them only through runtimePatches. */
#include "site.h"

/* Admission writes to Kueue's entry, so that either manager can undo what the other did. */
#define ADMISSION_MANAGER "kueue.x-k8s.io/manager"
#define POLICY_MANAGER "sluice.dev/placement"
#define PATCHED_JOBS "trainingRuntimeSpec.template.spec.replicatedJobs"
#define STEP_LABEL "trainer.kubeflow.org/trainjob-ancestor-step"
#define POD "template.spec.template"
/* The name of the trainer's container, and of the workers' replicated job under MPI. */
#define NODE "node"

static const char *const merged_mappings[] = {"metadata.labels", "metadata.annotations",
                                              "spec.nodeSelector"};

struct runtime_object {
    struct object meta;
    const struct json *spec;
};

static void decode_runtime(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    ((struct runtime_object *)object)->spec = json_copy(&object->arena, json_get(json, "spec"));
}

#define RUNTIME(name, plural)                                                                      \
    name, "trainer.kubeflow.org/v1alpha1", plural, .custom = true, .optional = true,               \
                                                   .size = sizeof(struct runtime_object),          \
                                                   .decode = decode_runtime

const struct kind train_job_runtime_kinds[2] = {
    {RUNTIME("ClusterTrainingRuntime", "clustertrainingruntimes")},
    {RUNTIME("TrainingRuntime", "trainingruntimes"), .namespaced = true},
};

static const char *runtime_kind(const struct json *job)
{
    const char *kind = json_text(json_at(job, "spec.runtimeRef.kind"));
    return kind != NULL ? kind : "ClusterTrainingRuntime";
}

const struct json *train_job_runtime(const struct lookup *lookup, const struct json *job)
{
    const char *name = json_text(json_at(job, "spec.runtimeRef.name"));
    const char *namespace = json_text(json_at(job, "metadata.namespace"));
    if (lookup == NULL || name == NULL)
        return NULL;
    for (size_t i = 0; i < lookup->settings->described_kind_count; i++) {
        const struct kind *kind = &lookup->settings->described_kinds[i];
        if (kind->decode != decode_runtime || !text_equal(kind->name, runtime_kind(job)))
            continue;
        const struct object *runtime =
            lookup->find(lookup->cache, (enum kind_id)(KIND_DESCRIBED + i),
                         kind->namespaced ? namespace : NULL, name);
        return runtime == NULL ? NULL : ((const struct runtime_object *)runtime)->spec;
    }
    return NULL;
}

static const struct json *find_by(const struct json *list, const char *key, const char *value)
{
    JSON_FOR_EACH (item, list) {
        if (value != NULL && text_equal(json_text(json_get(item, key)), value))
            return item;
    }
    return NULL;
}

static void merge_at(struct json *target, const struct json *patch, const char *path)
{
    const struct json *own = json_at(target, path), *added = json_at(patch, path);
    if (!json_is(added, JSON_OBJECT))
        return;
    struct json *merged = json_is(own, JSON_OBJECT) ? json_copy(target->arena, own)
                                                    : json_new(target->arena, JSON_OBJECT);
    json_merge(merged, added);
    directive_put(target, path, merged);
}

static struct json *open_job_spec(struct json *replicated)
{
    return json_open_object(json_open_object(replicated, "template"), "spec");
}

/* Nothing else that a patch may hold bears on quota or nodes. */
static void apply_patches(struct json *replicated, const struct json *job, const char *left_out)
{
    const char *name = json_text(json_get(replicated, "name"));
    struct json *pod = json_open_object(open_job_spec(replicated), "template");
    JSON_FOR_EACH (entry, json_at(job, "spec.runtimePatches")) {
        if (left_out != NULL && text_equal(json_text(json_get(entry, "manager")), left_out))
            continue;
        const struct json *patch = find_by(json_at(entry, PATCHED_JOBS), "name", name);
        merge_at(replicated, patch, "template.metadata.labels");
        patch = json_at(patch, POD);
        for (size_t i = 0; i < ARRAY_LENGTH(merged_mappings); i++)
            merge_at(pod, patch, merged_mappings[i]);
        merge_at(pod, patch, "spec.affinity");
        if (json_count(json_at(patch, "spec.tolerations")) > 0)
            directive_put(pod, "spec.tolerations", json_at(patch, "spec.tolerations"));
    }
}

static int64_t pods_per_job(const struct json *replicated, const struct json *trainer,
                            const struct json *policy, bool trains)
{
    int64_t count = json_int(json_at(replicated, "template.spec.parallelism"), 1);
    if (trains && policy != NULL)
        count = json_int(json_get(policy, "numNodes"), 1);
    const struct json *asked = json_get(trainer, "numNodes");
    if (json_get(policy, "mpi") == NULL)
        return trains ? json_int(asked, count) : count;
    if (asked == NULL || !text_equal(json_text(json_get(replicated, "name")), NODE))
        return count;
    count = json_int(asked, count);
    return json_bool(json_at(policy, "mpi.runLauncherAsNode"), false) ? MAX_OF(count, 2) - 1
                                                                      : count;
}

/* Trainer 2.3 keeps the runtime's resources that the job does not name. 2.2 drops them. */
static void charge_resources(struct json *container, const struct json *own)
{
    static const char *const parts[] = {"requests", "limits"};
    struct json *resources = json_open_object(container, "resources");
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        JSON_FOR_EACH (amount, json_get(own, parts[i])) {
            for (size_t j = 0; amount->key != NULL && j < ARRAY_LENGTH(parts); j++)
                json_remove((struct json *)json_get(resources, parts[j]), amount->key);
        }
    }
    json_merge(resources, own);
}

static void apply_trainer(struct json *replicated, const struct json *trainer,
                          const struct json *policy)
{
    const char *step =
        json_text(json_get(json_at(replicated, "template.metadata.labels"), STEP_LABEL));
    bool trains = text_equal(step, "trainer");
    if (trains || text_equal(step, "dataset-initializer") || text_equal(step, "model-initializer"))
        json_put_int(replicated, "replicas", 1);
    int64_t count = pods_per_job(replicated, trainer, policy, trains);
    json_put_int(open_job_spec(replicated), "parallelism", count);
    json_put_int(open_job_spec(replicated), "completions", count);

    /* The list is part of the caller's copy. */
    struct json *container =
        (struct json *)find_by(json_at(replicated, POD ".spec.containers"), "name", NODE);
    if (container == NULL)
        return;
    if (trains && json_get(trainer, "image") != NULL)
        json_put(container, "image", json_get(trainer, "image"));
    const struct json *resources = json_get(trainer, "resourcesPerNode");
    bool is_node = json_bool(json_at(policy, "mpi.runLauncherAsNode"), false) &&
                   text_equal(json_text(json_get(replicated, "name")), NODE);
    if ((trains || is_node) && json_is(resources, JSON_OBJECT))
        charge_resources(container, resources);
}

static const struct json *runtime_jobs(const struct json *runtime)
{
    return json_at(runtime, "template.spec.replicatedJobs");
}

struct json *train_job_expand(struct arena *arena, const struct json *job,
                              const struct json *runtime, struct error *error)
{
    const char *name = json_text(json_at(job, "spec.runtimeRef.name"));
    if (name == NULL) {
        error_set(error, "spec.runtimeRef.name: is missing");
        return NULL;
    }
    if (json_count(runtime_jobs(runtime)) == 0) {
        error_set(error, "spec.runtimeRef: %s %s %s", runtime_kind(job), name,
                  runtime == NULL ? "doesn't exist" : "has no replicatedJobs");
        return NULL;
    }
    struct json *expanded = json_copy(arena, job);
    struct json *jobs =
        json_put(json_open_object(expanded, "spec"), "replicatedJobs", runtime_jobs(runtime));
    for (struct json *replicated = jobs->first; replicated != NULL; replicated = replicated->next) {
        if (replicated->type != JSON_OBJECT)
            continue;
        apply_patches(replicated, job, NULL);
        apply_trainer(replicated, json_at(job, "spec.trainer"), json_get(runtime, "mlPolicy"));
    }
    return expanded;
}

/* Patches apply in order, so the entry goes last. */
static void put_patch(struct json *job, const char *manager, const char *name,
                      const struct json *pod)
{
    struct arena *arena = job->arena;
    const struct json *entries = json_at(job, "spec.runtimePatches");
    const struct json *old = find_by(entries, "manager", manager);
    const struct json *old_patch = find_by(json_at(old, PATCHED_JOBS), "name", name);
    if (pod->length == 0 ? old_patch == NULL
                         : json_equal(json_at(old_patch, POD), pod) && old->next == NULL)
        return;
    struct json *patches = json_new(arena, JSON_ARRAY);
    JSON_FOR_EACH (patch, json_at(old, PATCHED_JOBS)) {
        if (patch != old_patch)
            json_put(patches, NULL, patch);
    }
    if (pod->length > 0) {
        struct json *patch = json_open_object(patches, NULL);
        json_put_text(patch, "name", name);
        directive_put(patch, POD, pod);
    }
    struct json *rewritten = json_new(arena, JSON_ARRAY);
    JSON_FOR_EACH (entry, entries) {
        if (entry != old)
            json_put(rewritten, NULL, entry);
    }
    /* The entry stays when it is empty: Kueue cannot start a TrainJob that lacks it. */
    struct json *entry = json_open_object(rewritten, NULL);
    json_put_text(entry, "manager", manager);
    directive_put(open_job_spec(json_open_object(entry, "trainingRuntimeSpec")), "replicatedJobs",
                  patches);
    directive_put(job, "spec.runtimePatches", rewritten);
}

void train_job_write(struct json *job, const struct json *runtime, const char *name,
                     const struct json *wanted, bool creating)
{
    struct arena *arena = job->arena;
    const char *manager = creating ? POLICY_MANAGER : ADMISSION_MANAGER;
    struct json *replicated = json_copy(arena, find_by(runtime_jobs(runtime), "name", name));
    if (replicated == NULL)
        return;
    apply_patches(replicated, job, manager);
    const struct json *own = json_at(replicated, POD);
    wanted = directives_defer(arena, own, wanted, !creating);

    struct json *pod = json_new(arena, JSON_OBJECT);
    for (size_t i = 0; i < ARRAY_LENGTH(merged_mappings); i++)
        directive_put(pod, merged_mappings[i],
                      directive_changes(arena, own, wanted, merged_mappings[i]));
    if (!json_equal(json_at(own, "spec.affinity"), json_at(wanted, "spec.affinity")))
        directive_put(pod, "spec.affinity", json_at(wanted, "spec.affinity"));
    if (tolerations_added(arena, own, wanted) != NULL)
        directive_put(pod, "spec.tolerations", json_at(wanted, "spec.tolerations"));
    put_patch(job, manager, name, pod);
}
