/* Finds the objects that the next manager could not carry on with. */
#include "client.h"
#include "files.h"
#include "preflight.h"
#include "sluice/api/queued_pod.h"
#include "snapshot.h"

struct survey {
    struct preflight *preflight;
    struct virtual_cluster *cluster;
    struct map workloads_by_owner;
};

static const char *title(const struct survey *survey, const struct object *object)
{
    return arena_format(&survey->preflight->cli->arena, "%s %s", object->type->name, object->key);
}

static const struct job_object *as_job(const struct object *object)
{
    return object->type->adapter != NULL ? (const struct job_object *)object : NULL;
}

static const struct workload_object *as_workload(const struct object *object)
{
    return object->kind == KIND_WORKLOAD ? (const struct workload_object *)object : NULL;
}

static const struct queued_pod *as_pod(const struct object *object)
{
    return object->kind == KIND_QUEUED_POD ? (const struct queued_pod *)object : NULL;
}

static bool has_ended(const struct object *object)
{
    return (as_job(object) != NULL && as_job(object)->outcome != JOB_UNFINISHED) ||
           (as_pod(object) != NULL && as_pod(object)->outcome != JOB_UNFINISHED) ||
           (as_workload(object) != NULL && workload_is_finished(as_workload(object)));
}

static bool is_running(const struct object *object)
{
    const struct workload_object *workload = as_workload(object);
    if (object->deleting || has_ended(object))
        return false;
    if (workload != NULL)
        return workload_is_reserving(workload) &&
               conditions_true(&workload->status.conditions, CONDITION_EVICTED) == NULL;
    if (as_pod(object) != NULL)
        return !as_pod(object)->gated &&
               conditions_true(&as_pod(object)->conditions, CONDITION_TERMINATION_TARGET) == NULL;
    return as_job(object) != NULL && !as_job(object)->suspended;
}

static bool lacks_queue(const struct survey *survey, const struct queued_pod *pod)
{
    const struct lookup *lookup = manager_lookup(survey->cluster->manager);
    if (pod->wanted.queue_name == NULL)
        return false;
    const struct local_queue_object *local = (const struct local_queue_object *)lookup->find(
        lookup->cache, KIND_LOCAL_QUEUE, pod->meta.namespace, pod->wanted.queue_name);
    return local == NULL ||
           lookup->find(lookup->cache, KIND_CLUSTER_QUEUE, NULL, local->cluster_queue) == NULL;
}

/* What the rehearsal cannot show, as it comes only with time. */
static const char *later_surprise(const struct survey *survey, const struct stored *stored,
                                  const struct object *object)
{
    if (as_pod(object) != NULL && as_pod(object)->gated && lacks_queue(survey, as_pod(object)))
        return "its LocalQueue or ClusterQueue is missing, and Sluice ends such a pod after 5 "
               "minutes";
    if (is_running(object) && text_has_prefix(object->type->api_version, "kubeflow.org/") &&
        !text_equal(json_text(json_at(stored->json, "spec.runPolicy.cleanPodPolicy")), "Running") &&
        !text_equal(json_text(json_at(stored->json, "spec.runPolicy.cleanPodPolicy")), "All"))
        return "spec.runPolicy.cleanPodPolicy: set it to Running, or pods that outlive the job "
               "will hold its quota";
    return NULL;
}

static void check_for_sluice(struct survey *survey, struct stored *stored,
                             const struct object *object)
{
    const struct workload_object *workload = as_workload(object);
    stored->data = is_running(object) ? survey : NULL;
    if (as_job(object) != NULL && !job_asks_for_quota(survey->cluster->settings, as_job(object)))
        return;
    const char *surprise = later_surprise(survey, stored, object);
    if (surprise != NULL)
        preflight_find(survey->preflight, PREFLIGHT_WARNING, title(survey, object), "%s", surprise);
    for (const struct problem *problem = object->problems; problem != NULL; problem = problem->next)
        preflight_find(survey->preflight, PREFLIGHT_BLOCKER, title(survey, object), "%s",
                       problem->message);
    if (workload != NULL && workload->foreign_owner != NULL && !workload->external)
        preflight_find(survey->preflight, PREFLIGHT_BLOCKER, title(survey, object),
                       "its owner is a %s, which Sluice would not start or stop",
                       workload->foreign_owner);
}

/* Hears each write of the rehearsal, in which data marks what was running. */
static void note_stop(void *context, struct stored *stored)
{
    struct survey *survey = context;
    const struct object *object =
        stored->data == NULL ? NULL : virtual_cluster_decoded(survey->cluster, stored);
    if (stored->data == NULL || (object != NULL && is_running(object)))
        return;
    const struct workload_object *workload = object == NULL ? NULL : as_workload(object);
    const struct condition *evicted =
        workload == NULL ? NULL : conditions_true(&workload->status.conditions, CONDITION_EVICTED);
    stored->data = NULL;
    /* A Workload that ends unevicted only follows its job, which is reported if it is stopped. */
    if (stored->kind == KIND_WORKLOAD && evicted == NULL)
        return;
    const char *name =
        arena_format(&survey->preflight->cli->arena, "%s %s",
                     kind_followed(survey->cluster->settings, stored->kind)->name, stored->key);
    if (evicted != NULL)
        preflight_find(survey->preflight, PREFLIGHT_BLOCKER, name, "Sluice would evict it: %s",
                       evicted->message);
    else
        preflight_find(survey->preflight, PREFLIGHT_BLOCKER, name,
                       "runs, and Sluice would stop it");
}

/* Kueue restores selectors, tolerations, labels and annotations, but not affinity. */
static bool has_added_affinity(struct arena *arena, const struct job_object *job,
                               const struct workload_object *workload)
{
    size_t count = MIN_OF(job->wanted.pod_set_count, workload->spec.pod_set_count);
    for (size_t i = 0; job->placed && i < count; i++) {
        if (!json_equal(node_affinity_encode(arena, &job->wanted.pod_sets[i].shape->nodes),
                        node_affinity_encode(arena, &workload->spec.pod_sets[i].shape->nodes)))
            return true;
    }
    return false;
}

static const char *loss_under_kueue(struct survey *survey, const struct stored *stored,
                                    const struct object *object)
{
    const struct job_object *job = as_job(object);
    const struct workload_object *workload = map_get(&survey->workloads_by_owner, object->uid);
    if (job != NULL && workload != NULL &&
        has_added_affinity(&survey->preflight->cli->arena, job, workload))
        return "has node affinity from its flavor, which Kueue cannot take off again; let it "
               "finish, or evict it while Sluice runs";
    if ((job != NULL && job->traits.held && job->suspended) ||
        (as_pod(object) != NULL && as_pod(object)->gated &&
         !queued_pod_asks_for_quota(manager_lookup(survey->cluster->manager), as_pod(object))))
        return "waits for a concurrency group, and Kueue would never start it";
    if (as_workload(object) != NULL && as_workload(object)->gated)
        return "is in a concurrency group, whose limit Kueue would not keep";
    if (object->kind == KIND_RESOURCE_FLAVOR && json_at(stored->json, "spec.nodeAffinity") != NULL)
        return "spec.nodeAffinity: Kueue would place pods without it";
    if (text_equal(object->type->api_version, SLUICE_API_VERSION) &&
        object->kind != KIND_CONCURRENCY_GROUP && object->kind != KIND_RUNNER_JOB)
        return "Kueue does not act on this kind; delete it while Sluice runs";
    return NULL;
}

static void check_for_kueue(struct survey *survey, struct stored *stored,
                            const struct object *object)
{
    static const char *const annotations[] = {ANNOTATION_MIN_RUN_TIME, ANNOTATION_INTERRUPTIBLE,
                                              ANNOTATION_STARVATION_TIMEOUT};
    const char *loss = loss_under_kueue(survey, stored, object);
    if (loss != NULL)
        preflight_find(survey->preflight, PREFLIGHT_BLOCKER, title(survey, object), "%s", loss);
    for (size_t i = 0; i < ARRAY_LENGTH(annotations); i++) {
        if (json_get(json_at(stored->json, "metadata.annotations"), annotations[i]) != NULL)
            preflight_find(survey->preflight, PREFLIGHT_WARNING, title(survey, object),
                           "metadata.annotations[%s]: Kueue ignores it", annotations[i]);
    }
}

static void index_workload(struct survey *survey, struct stored *stored,
                           const struct object *object)
{
    (void)stored;
    const struct workload_object *workload = as_workload(object);
    if (workload != NULL && workload->owner_uid != NULL)
        map_put(&survey->workloads_by_owner, workload->owner_uid, (void *)workload);
}

static void visit_unfinished(struct survey *survey,
                             void (*visit)(struct survey *, struct stored *, const struct object *))
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        MAP_FOR_EACH (struct stored, stored, &survey->cluster->objects[kind]) {
            const struct object *object = virtual_cluster_decoded(survey->cluster, stored);
            if (object != NULL && !has_ended(object))
                visit(survey, stored, object);
        }
    }
}

static bool check_unused_kinds(struct preflight *preflight)
{
    static const struct {
        const char *kind, *plural;
    } kinds[] = {{"MultiKueueCluster", "multikueueclusters"},
                 {"MultiKueueConfig", "multikueueconfigs"},
                 {"ProvisioningRequestConfig", "provisioningrequestconfigs"},
                 {"Topology", "topologies"}};
    struct arena *arena = &preflight->cli->arena;
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        const struct json *items = preflight_list(
            preflight, arena_format(arena, "/apis/" KUEUE_API_VERSION "/%s", kinds[i].plural),
            NULL);
        if (items == NULL)
            return false;
        JSON_FOR_EACH (item, items)
            preflight_find(preflight, PREFLIGHT_WARNING,
                           arena_format(arena, "%s %s", kinds[i].kind,
                                        json_text(json_at(item, "metadata.name"))),
                           "Sluice does not act on this kind, and removes no finalizer from it");
    }
    return true;
}

static void import(void *cluster, enum kind_id kind, const struct json *object)
{
    virtual_cluster_import(cluster, kind, object);
}

bool preflight_check_objects(struct preflight *preflight)
{
    const struct settings *settings = &preflight->config->settings;
    struct survey survey = {preflight, virtual_cluster_new(settings, system_now()), {0}};
    bool read = cli_read_cluster(preflight->cli, settings, import, survey.cluster);
    if (read)
        virtual_cluster_open(survey.cluster);
    if (read && preflight->to_kueue) {
        visit_unfinished(&survey, index_workload);
        visit_unfinished(&survey, check_for_kueue);
    } else if (read) {
        visit_unfinished(&survey, check_for_sluice);
        survey.cluster->written = note_stop;
        survey.cluster->context = &survey;
        virtual_cluster_settle(survey.cluster);
        read = check_unused_kinds(preflight);
    }
    map_release(&survey.workloads_by_owner);
    virtual_cluster_free(survey.cluster);
    return read;
}
