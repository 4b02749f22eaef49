/* Decoding what all kinds of job share into the Workload that they ask for. */
#include "sluice/api/decode.h"
#include "sluice/api/placement.h"

int32_t decode_positive(struct object *object, const char *text, const char *path)
{
    int64_t value = 0;
    if (text == NULL || (text_to_int64(text, &value) && value > 0 && value <= INT32_MAX))
        return (int32_t)value;
    problem_invalid(object, "%s: \"%s\" is not a whole number above 0", path, text);
    return 0;
}

bool decode_flag(struct object *object, const struct json *json, const char *annotation)
{
    static const char *const spellings[] = {"false", "true", "False", "True", "FALSE", "TRUE",
                                            "f",     "t",    "F",     "T",    "0",     "1"};
    const char *text = decode_annotation(json, annotation);
    for (size_t i = 0; text != NULL && i < ARRAY_LENGTH(spellings); i++) {
        if (strcmp(text, spellings[i]) == 0)
            return i % 2 == 1;
    }
    if (text != NULL)
        problem_invalid(object, "metadata.annotations[%s]: \"%s\" is not one of true, false",
                        annotation, text);
    return false;
}

static const char *copy_unless_empty(struct object *object, const char *text)
{
    return text_is_empty(text) ? NULL : arena_text(&object->arena, text);
}

static void decode_traits(struct object *object, const struct json *json, struct labels labels,
                          struct job_traits *traits)
{
    const struct json *controller = decode_controller(json);
    *traits = (struct job_traits){
        .labels = labels,
        .parent = {decode_text(object, controller, "apiVersion"),
                   decode_text(object, controller, "kind"), decode_text(object, controller, "name"),
                   decode_text(object, controller, "uid")},
        .user = copy_unless_empty(object, decode_annotation(json, ANNOTATION_USER)),
        .group = arena_text(&object->arena, decode_annotation(json, ANNOTATION_GROUP)),
        .policy = arena_text(&object->arena, decode_annotation(json, ANNOTATION_GROUP_POLICY)),
        .limit = arena_text(&object->arena, decode_annotation(json, ANNOTATION_GROUP_LIMIT)),
        .placement = arena_text(&object->arena, decode_annotation(json, ANNOTATION_PLACEMENT)),
        .has_affinity = decode_annotation(json, ANNOTATION_AFFINITY) != NULL,
        .held = text_equal(decode_annotation(json, ANNOTATION_HELD), "true")};
    int64_t arrival;
    if (text_to_int64(decode_annotation(json, ANNOTATION_ARRIVAL), &arrival) && arrival > 0)
        traits->arrival = (uint64_t)arrival;
}

void decode_job_traits(struct object *object, const struct json *json, struct job_traits *traits)
{
    decode_traits(object, json, labels_decode(&object->arena, json_at(json, "metadata.labels")),
                  traits);
}

/* NULL if it is absent or empty. A job with an adapter has kept all its labels already. */
static const char *keep_label(struct object *object, const struct json *json, const char *key)
{
    if (object->type->adapter == NULL)
        return copy_unless_empty(object, decode_label(json, key));
    const char *value = labels_get(&((struct job_object *)object)->traits.labels, key);
    return text_is_empty(value) ? NULL : value;
}

static const char *decode_queue_name(struct object *object, const struct json *json)
{
    const char *name = keep_label(object, json, LABEL_QUEUE_NAME);
    if (name == NULL || name_is_valid(name))
        return name;
    problem_invalid(
        object, "metadata.labels[" LABEL_QUEUE_NAME "]: \"%s\" cannot be the name of a LocalQueue",
        name);
    return NULL;
}

static void decode_priority(struct object *object, const struct json *json,
                            struct workload_spec *wanted)
{
    wanted->priority_class = keep_label(object, json, LABEL_PRIORITY_CLASS);
    wanted->priority_source = PRIORITY_FROM_WORKLOAD_CLASS;
    if (wanted->priority_class != NULL)
        return;
    for (size_t i = 0; wanted->priority_class == NULL && i < wanted->pod_set_count; i++)
        wanted->priority_class = wanted->pod_sets[i].shape->priority_class;
    wanted->priority_source =
        wanted->priority_class == NULL ? PRIORITY_UNNAMED : PRIORITY_FROM_POD_CLASS;
}

void decode_job_terms(struct object *object, const struct json *json, struct workload_spec *wanted)
{
    wanted->queue_name = decode_queue_name(object, json);
    decode_priority(object, json, wanted);
    wanted->max_execution_seconds =
        decode_positive(object, decode_label(json, LABEL_MAX_EXECUTION_TIME),
                        "metadata.labels[" LABEL_MAX_EXECUTION_TIME "]");
    decode_workload_annotations(object, json, wanted);
}

struct labels decode_copied_labels(const struct settings *settings, struct object *object,
                                   const struct json *json)
{
    struct labels copied = {0};
    for (size_t i = 0; i < settings->label_keys_to_copy_count; i++) {
        const char *key = settings->label_keys_to_copy[i];
        struct label label = {key, arena_text(&object->arena, decode_label(json, key))};
        if (label.value != NULL)
            (void)labels_merge(&object->arena, &copied, &(struct labels){&label, 1});
    }
    return copied;
}

static void decode_pod_sets(struct arena *scratch, struct decoder *decoder, struct job_object *job,
                            const struct json *json)
{
    struct object *object = &job->meta;
    struct job_pod_sets sets;
    struct error error;
    if (!job_list_pod_sets(object->type, decoder->lookup, scratch, json, &sets, &error))
        problem_invalid(object, "%s", error.message);
    struct pod_set *pod_sets = ARENA_NEW(scratch, struct pod_set, sets.count);
    int32_t *done = NULL;
    for (size_t i = 0; i < sets.count; i++) {
        const struct job_pod_set *set = &sets.items[i];
        pod_sets[i].name = set->name;
        pod_sets[i].count = set->count;
        if (set->done > 0) {
            done = done != NULL ? done : ARENA_NEW(&object->arena, int32_t, sets.count);
            done[i] = set->done;
        }
        decode_pod_template_in(scratch, decoder, object, set->template, set->path, &pod_sets[i]);
        bool placed = json_get(json_at(set->template, "metadata.labels"), LABEL_POD_SET) != NULL;
        job->placed |= placed;
        job->has_bare_pod_set |= !placed;
    }
    job->done_pods = done;
    job->wanted.pod_sets = pod_sets;
    job->wanted.pod_set_count = (uint32_t)sets.count;
}

static void decode_queueing(struct job_object *job, const struct json *json)
{
    struct object *object = &job->meta;
    decode_job_terms(object, json, &job->wanted);
    job->labelled = !text_is_empty(decode_label(json, LABEL_QUEUE_NAME));
    const char *prebuilt = decode_annotation(json, LABEL_PREBUILT_WORKLOAD);
    job->prebuilt = copy_unless_empty(
        object, text_is_empty(prebuilt) ? decode_label(json, LABEL_PREBUILT_WORKLOAD) : prebuilt);
    if (text_equal(json_text(json_at(json, "spec.managedBy")), KUEUE_GROUP "/multikueue"))
        problem_unsupported(object, "spec.managedBy: MultiKueue is not supported");
    const char *original = decode_annotation(json, ANNOTATION_ORIGINAL);
    struct error error;
    if (original != NULL)
        job->original = json_parse(&object->arena, original, strlen(original), &error);
}

void decode_job(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct job_object *job = (struct job_object *)object;
    struct arena scratch = {0};
    decode_pod_sets(&scratch, decoder, job, json);
    struct labels labels = labels_decode(&scratch, json_at(json, "metadata.labels"));
    decode_traits(object, json, labels_share(&decoder->shared, &labels), &job->traits);
    job->shared_labels = job->traits.labels.items;

    job->copied_labels = decode_copied_labels(decoder->settings, object, json);
    /* A run hands its other Kueue labels on to its pods. */
    if (object->type->adapter->is_run)
        decode_priority(object, json, &job->wanted);
    else
        decode_queueing(job, json);
    object->type->adapter->decode(decoder->settings, job, json);
    pod_sets_share(&decoder->shared, &job->wanted);
    arena_release(&scratch);
}

void release_job(struct object *object)
{
    const struct job_object *job = (struct job_object *)object;
    pod_sets_unshare(&job->wanted);
    labels_unshare(job->shared_labels);
}

bool job_asks_for_quota(const struct settings *settings, const struct job_object *job)
{
    return !job->meta.type->adapter->is_run && !job->exempt &&
           (job->labelled || job->prebuilt != NULL || settings->manage_jobs_without_queue_name);
}

bool job_needs_document(const struct settings *settings, const struct object *object)
{
    const struct job_object *job = (const struct job_object *)object;
    return job->outcome == JOB_UNFINISHED &&
           !(job->placed && object->type->adapter->has_plain_template) &&
           (job->suspended || job_asks_for_quota(settings, job));
}

static enum ancestry trace_ancestry(const struct lookup *lookup, const char *namespace,
                                    const struct job_parent *parent, bool of_pod)
{
    enum ancestry ancestry = ANCESTRY_NONE;
    for (size_t depth = 0; depth < JOB_ANCESTORS_MAX; depth++) {
        enum kind_id id = kind_of_job(lookup->settings, parent->api_version, parent->kind);
        const struct kind *kind = kind_followed(lookup->settings, id);
        if (kind == NULL || kind->adapter == NULL || kind->adapter->is_run ||
            (id == KIND_JOB && (depth > 0 || !of_pod)))
            break;
        const struct job_object *job =
            (const struct job_object *)lookup->find(lookup->cache, id, namespace, parent->name);
        if (job == NULL || !text_equal(job->meta.uid, parent->uid))
            return ANCESTRY_UNSEEN;
        if (job_asks_for_quota(lookup->settings, job))
            return ANCESTRY_QUEUED;
        ancestry = ANCESTRY_FREE;
        parent = &job->traits.parent;
    }
    return ancestry;
}

enum ancestry job_ancestry(const struct lookup *lookup, const char *namespace,
                           const struct job_parent *parent)
{
    return trace_ancestry(lookup, namespace, parent, false);
}

enum ancestry job_queued_ancestor(const struct lookup *lookup, const char *namespace,
                                  const struct job_parent *parent)
{
    return trace_ancestry(lookup, namespace, parent, true);
}
