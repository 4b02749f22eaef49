/* Placing a Job's pods as its admission says, and putting its own template back. */
#include "record.h"

static struct directives directives_of(const struct pod_set *pod_set)
{
    return (struct directives){pod_set->labels, pod_set->annotations, pod_set->shape->nodes,
                               pod_set->shape->tolerations};
}

/* The Workload keeps the original. A prebuilt one need not have the Job's labels. */
static struct directives original_directives(const struct job *job)
{
    const struct workload_spec *spec = &job->workload->stored->spec;
    const struct pod_set *own = &job->object->pod_set;
    struct directives directives =
        directives_of(job->object->placed && spec->pod_set_count == 1 ? &spec->pod_sets[0] : own);
    const struct json *saved = job->object->placed ? job->object->original : NULL;
    if (json_get(saved, "labels") != NULL) {
        directives.labels = labels_decode(&job_core(job)->scratch, json_get(saved, "labels"));
        directives.annotations =
            labels_decode(&job_core(job)->scratch, json_get(saved, "annotations"));
    } else if (job->object->prebuilt != NULL) {
        directives.labels = own->labels;
        directives.annotations = own->annotations;
    }
    return directives;
}

static bool used_earlier(const struct pod_set_assignment *assignment, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(assignment->resources[i].flavor, assignment->resources[index].flavor) == 0)
            return true;
    }
    return false;
}

static bool add_flavors(struct core *core, const struct pod_set_assignment *assignment,
                        struct directives *directives, struct error *error)
{
    for (size_t i = 0; i < assignment->resource_count; i++) {
        const char *name = assignment->resources[i].flavor;
        const struct flavor_object *flavor =
            (const struct flavor_object *)cache_get(core->cache, KIND_RESOURCE_FLAVOR, name);
        if (used_earlier(assignment, i))
            continue;
        if (flavor == NULL || flavor->meta.problems != NULL)
            return error_set(error, "ResourceFlavor %s is missing or invalid", name);
        if (!node_rules_narrow(&core->scratch, &directives->nodes, &flavor->nodes, error))
            return error_prefix(error, "ResourceFlavor %s no longer suits the Job: ", name);
        tolerations_merge(&core->scratch, &directives->tolerations, &flavor->tolerations);
    }
    return true;
}

static bool add_update(struct arena *arena, const char *pod_set, const struct json *update,
                       struct directives *directives, struct error *error)
{
    if (!text_equal(json_text(json_get(update, "name")), pod_set))
        return error_set(error, "the Workload has only the pod set %s", pod_set);
    const struct {
        const char *field;
        struct labels *into;
    } maps[] = {{"labels", &directives->labels},
                {"annotations", &directives->annotations},
                {"nodeSelector", &directives->nodes.selector}};
    for (size_t i = 0; i < ARRAY_LENGTH(maps); i++) {
        struct labels added = labels_decode(arena, json_get(update, maps[i].field));
        const char *disputed = labels_merge(arena, maps[i].into, &added);
        if (disputed != NULL)
            return error_set(error, "%s[%s] conflicts with the value that the pods already have",
                             maps[i].field, disputed);
    }
    struct tolerations added = tolerations_decode(arena, json_get(update, "tolerations"));
    tolerations_merge(arena, &directives->tolerations, &added);
    return true;
}

enum placing template_place(const struct job *job, struct directives *directives,
                            struct error *error)
{
    struct core *core = job_core(job);
    const struct workload_status *status = &job->workload->stored->status;
    const struct pod_set_assignment *assignment = &status->admission->pod_sets[0];
    *directives = original_directives(job);
    if (!add_flavors(core, assignment, directives, error))
        return PLACING_OUTDATED;
    for (size_t i = 0; i < status->check_count; i++) {
        JSON_FOR_EACH (update, status->checks[i].pod_set_updates) {
            if (!add_update(&core->scratch, assignment->name, update, directives, error)) {
                error_prefix(error,
                             "the podSetUpdates of admission check %s: ", status->checks[i].name);
                return PLACING_IMPOSSIBLE;
            }
        }
    }
    return PLACED;
}

static struct json *encode(const struct job *job, const struct directives *directives)
{
    struct arena *arena = &job_core(job)->scratch;
    struct json *template = json_new(arena, JSON_OBJECT);
    struct json *metadata = json_open_object(template, "metadata");
    struct json *spec = json_open_object(template, "spec");
    /* An object that is on both sides is never removed whole, with what else it holds. */
    labels_encode(&directives->labels, json_open_object(metadata, "labels"));
    if (job->object->has_pod_affinity)
        json_open_object(spec, "affinity");

    if (directives->annotations.count > 0)
        labels_encode(&directives->annotations, json_open_object(metadata, "annotations"));
    if (directives->nodes.selector.count > 0)
        labels_encode(&directives->nodes.selector, json_open_object(spec, "nodeSelector"));
    if (directives->tolerations.count > 0)
        json_put(spec, "tolerations", tolerations_encode(arena, &directives->tolerations));
    const struct json *affinity = node_affinity_encode(arena, &directives->nodes);
    if (affinity != NULL)
        json_put(json_open_object(spec, "affinity"), "nodeAffinity", affinity);
    return template;
}

/* A name that no label can hold is left out. */
static void put_marks(struct json *template, const char *pod_set, const char *local_queue,
                      const char *cluster_queue, const char *workload)
{
    struct json *metadata = json_open_object(template, "metadata");
    const struct label marks[] = {{LABEL_POD_SET, pod_set},
                                  {LABEL_LOCAL_QUEUE, local_queue},
                                  {LABEL_CLUSTER_QUEUE, cluster_queue}};
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        if (marks[i].value != NULL && label_value_is_valid(marks[i].value))
            json_put_text(json_open_object(metadata, "labels"), marks[i].key, marks[i].value);
    }
    json_put_text(json_open_object(metadata, "annotations"), ANNOTATION_WORKLOAD, workload);
}

static void put_count(const struct job_object *object, struct json *spec, int64_t count)
{
    json_put_int(spec, "parallelism", count);
    if (object->completions_follow_parallelism)
        json_put_int(spec, "completions", count);
}

static void put_original(const struct job_object *object, struct json *patch,
                         const struct json *original)
{
    if (json_count(original) == 0 && object->original == NULL)
        return;
    struct buffer text = {0};
    json_write(&text, original);
    json_put_text(json_open_object(json_open_object(patch, "metadata"), "annotations"),
                  ANNOTATION_ORIGINAL, json_count(original) == 0 ? NULL : buffer_text(&text));
    buffer_release(&text);
}

/* Saves on the Job the little that its Workload could not give back. */
static void save_original(const struct job *job, struct json *patch, bool partial)
{
    const struct job_object *object = job->object;
    struct json *original = json_new(patch->arena, JSON_OBJECT);
    if (partial && object->parallelism != object->pod_set.count)
        json_put_int(original, "parallelism", object->parallelism);
    if (object->prebuilt != NULL && job->workload->stored->status.check_count > 0) {
        labels_encode(&object->pod_set.labels, json_open_object(original, "labels"));
        labels_encode(&object->pod_set.annotations, json_open_object(original, "annotations"));
    }
    put_original(object, patch, original);
}

void template_patch_start(const struct job *job, struct json *patch)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job->workload->stored;
    const struct pod_set_assignment *assignment = &stored->status.admission->pod_sets[0];
    struct directives now = directives_of(&object->pod_set);
    struct directives placed;
    struct error error;
    (void)template_place(job, &placed, &error);
    struct json *template = encode(job, &placed);
    put_marks(template, assignment->name, stored->spec.queue_name,
              stored->status.admission->cluster_queue, stored->meta.name);
    struct json *spec = json_open_object(patch, "spec");
    json_put(spec, "template", json_diff(patch->arena, encode(job, &now), template));
    bool partial = assignment->count < object->remaining_pods;
    if (partial)
        put_count(object, spec, assignment->count);
    if (!object->placed)
        save_original(job, patch, partial);
}

void template_patch_restore(const struct job *job, struct json *patch)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job->workload->stored;
    struct directives now = directives_of(&object->pod_set);
    struct directives original = original_directives(job);
    struct json *template = encode(job, &now);
    put_marks(template, "", "", "", "");
    struct json *spec = json_open_object(patch, "spec");
    json_put(spec, "template", json_diff(patch->arena, template, encode(job, &original)));

    /* A count that the user has changed since is the user's to keep. */
    const struct admission *admission = stored->status.admission;
    const struct pod_set *described =
        stored->spec.pod_set_count == 1 ? &stored->spec.pod_sets[0] : NULL;
    if (described != NULL && described->min_count > 0 && object->parallelism < described->count &&
        (admission == NULL ||
         (admission->pod_set_count == 1 && admission->pod_sets[0].count == object->parallelism)))
        put_count(object, spec,
                  json_int(json_get(object->original, "parallelism"), described->count));
    put_original(object, patch, NULL);
}
