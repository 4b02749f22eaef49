/* Decoding a batch Job into the Workload that it asks for, and how far it has got. */
#include "decode.h"

#include <nettle/sha1.h>

/* A positive number from a label or annotation, or 0. */
static int32_t decode_positive(struct object *object, const char *text, const char *path)
{
    int64_t value = 0;
    if (text == NULL || (text_to_int64(text, &value) && value > 0 && value <= INT32_MAX))
        return (int32_t)value;
    problem_invalid(object, "%s: \"%s\" is not a whole number above 0", path, text);
    return 0;
}

/* In any of the spellings that Kueue takes. */
static bool decode_flag(struct object *object, const struct json *json, const char *annotation)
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

static void decode_counts(const struct settings *settings, struct job_object *job,
                          const struct json *json)
{
    struct object *object = &job->meta;
    job->parallelism = decode_int32(json_at(json, "spec.parallelism"), 1);
    job->completions = decode_int32(json_at(json, "spec.completions"), -1);
    job->pod_set.count =
        job->completions < 0 ? job->parallelism : MIN_OF(job->parallelism, job->completions);
    int32_t least = decode_positive(object, decode_annotation(json, ANNOTATION_MIN_PARALLELISM),
                                    "metadata.annotations[" ANNOTATION_MIN_PARALLELISM "]");
    if (least > job->pod_set.count && !job->placed)
        problem_invalid(object,
                        "metadata.annotations[" ANNOTATION_MIN_PARALLELISM
                        "]: %d is above the Job's %d pods",
                        least, job->pod_set.count);
    else if (settings->partial_admission)
        job->pod_set.min_count = MIN_OF(least, job->pod_set.count);

    job->completions_follow_parallelism = decode_flag(object, json, ANNOTATION_COMPLETIONS_FOLLOW);
    /* Kubernetes lets completions change on no other Job. */
    if (job->completions_follow_parallelism &&
        (!text_equal(json_text(json_at(json, "spec.completionMode")), "Indexed") ||
         job->completions != job->parallelism))
        problem_invalid(object,
                        "metadata.annotations[" ANNOTATION_COMPLETIONS_FOLLOW
                        "]: needs completionMode Indexed, and completions equal to parallelism");
}

static void decode_wanted(const struct settings *settings, struct job_object *job,
                          const struct json *json)
{
    struct object *object = &job->meta;
    struct workload_spec *wanted = &job->wanted;
    wanted->pod_sets = &job->pod_set;
    wanted->pod_set_count = 1;
    wanted->queue_name = copy_unless_empty(object, decode_label(json, LABEL_QUEUE_NAME));
    if (wanted->queue_name != NULL && !name_is_valid(wanted->queue_name)) {
        problem_invalid(object,
                        "metadata.labels[" LABEL_QUEUE_NAME
                        "]: \"%s\" cannot be the name of a LocalQueue",
                        wanted->queue_name);
        wanted->queue_name = NULL;
    }
    job->labelled = !text_is_empty(decode_label(json, LABEL_QUEUE_NAME));
    wanted->priority_class = copy_unless_empty(object, decode_label(json, LABEL_PRIORITY_CLASS));
    wanted->priority_source = PRIORITY_FROM_WORKLOAD_CLASS;
    if (wanted->priority_class == NULL) {
        wanted->priority_class = job->pod_set.shape->priority_class;
        wanted->priority_source =
            wanted->priority_class == NULL ? PRIORITY_UNNAMED : PRIORITY_FROM_POD_CLASS;
    }
    wanted->max_execution_seconds =
        decode_positive(object, decode_label(json, LABEL_MAX_EXECUTION_TIME),
                        "metadata.labels[" LABEL_MAX_EXECUTION_TIME "]");
    decode_workload_annotations(object, json, wanted);

    const char *prebuilt = decode_annotation(json, LABEL_PREBUILT_WORKLOAD);
    job->prebuilt = copy_unless_empty(
        object, text_is_empty(prebuilt) ? decode_label(json, LABEL_PREBUILT_WORKLOAD) : prebuilt);
    if (text_equal(json_text(json_at(json, "spec.managedBy")), KUEUE_GROUP "/multikueue"))
        problem_unsupported(object, "spec.managedBy: MultiKueue is not supported");

    for (size_t i = 0; i < settings->label_keys_to_copy_count; i++) {
        const char *key = settings->label_keys_to_copy[i];
        struct label label = {key, arena_text(&object->arena, decode_label(json, key))};
        if (label.value != NULL)
            (void)labels_merge(&object->arena, &job->copied_labels, &(struct labels){&label, 1});
    }
}

/* How many indexes below limit a list such as "1,3-5" holds. */
static int64_t count_indexes(const char *list, int64_t limit)
{
    int64_t count = 0;
    while (list != NULL && *list != '\0') {
        char *end;
        int64_t first = strtoll(list, &end, 10);
        int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (first >= 0 && first <= last && first < limit)
            count += MIN_OF(last, limit - 1) - first + 1;
        list = *end == ',' ? end + 1 : NULL;
    }
    return count;
}

static int32_t count_remaining(const struct job_object *job, const struct json *json)
{
    const struct json *status = json_get(json, "status");
    int64_t total = job->completions < 0 ? job->parallelism : job->completions;
    int64_t done = decode_int32(json_get(status, "succeeded"), 0);
    if (text_equal(json_text(json_at(json, "spec.completionMode")), "Indexed"))
        done = count_indexes(json_text(json_get(status, "completedIndexes")), total) +
               count_indexes(json_text(json_get(status, "failedIndexes")), total);
    return (int32_t)MAX_OF(MIN_OF(total - done, job->pod_set.count), 0);
}

static void decode_progress(struct job_object *job, const struct json *json)
{
    const struct json *status = json_get(json, "status");
    job->has_start_time = json_get(status, "startTime") != NULL;
    int64_t live = (int64_t)decode_int32(json_get(status, "active"), 0) +
                   decode_int32(json_get(status, "terminating"), 0);
    job->live_pods = (int32_t)MIN_OF(live, INT32_MAX);
    int64_t ready = (int64_t)decode_int32(json_get(status, "ready"), 0) +
                    decode_int32(json_get(status, "succeeded"), 0) +
                    (int64_t)json_count(json_at(status, "uncountedTerminatedPods.succeeded")) +
                    count_indexes(json_text(json_get(status, "failedIndexes")), job->completions);
    job->pods_ready = ready >= job->pod_set.count;
    job->remaining_pods = count_remaining(job, json);
    JSON_FOR_EACH (condition, json_get(status, "conditions")) {
        const char *type = json_text(json_get(condition, "type"));
        if (!text_equal(json_text(json_get(condition, "status")), "True") ||
            (!text_equal(type, "Complete") && !text_equal(type, "Failed")))
            continue;
        job->outcome = text_equal(type, "Complete") ? JOB_SUCCEEDED : JOB_FAILED;
        job->outcome_message = decode_text(&job->meta, condition, "message");
    }
}

void decode_job(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct job_object *job = (struct job_object *)object;
    job->pod_set.name = DEFAULT_POD_SET;
    decode_pod_template(decoder, object, json_at(json, "spec.template"), "spec.template",
                        &job->pod_set);
    job->placed = json_get(json_at(json, "spec.template.metadata.labels"), LABEL_POD_SET) != NULL;
    const struct json *affinity = json_at(json, "spec.template.spec.affinity");
    job->has_pod_affinity =
        json_get(affinity, "podAffinity") != NULL || json_get(affinity, "podAntiAffinity") != NULL;
    job->suspended = json_bool(json_at(json, "spec.suspend"), false);
    job->parent_uid = decode_text(object, decode_controller(json), "uid");
    const char *original = decode_annotation(json, ANNOTATION_ORIGINAL);
    struct error error;
    if (original != NULL)
        job->original = json_parse(&object->arena, original, strlen(original), &error);
    decode_counts(decoder->settings, job, json);
    decode_wanted(decoder->settings, job, json);
    decode_progress(job, json);
}

const char *job_workload_name(struct arena *arena, const char *job_name, const char *job_uid)
{
    const char *identity = arena_format(arena, "Job\nbatch\n%s\n%s", job_name, job_uid);
    struct sha1_ctx hash;
    uint8_t digest[3];
    sha1_init(&hash);
    sha1_update(&hash, strlen(identity), (const uint8_t *)identity);
    sha1_digest(&hash, sizeof(digest), digest);
    return arena_format(arena, "job-%.243s-%02x%02x%x", job_name, digest[0], digest[1],
                        digest[2] >> 4U);
}

struct json *job_workload_template(struct arena *arena, const char *template_text)
{
    static const char *const added_labels[] = {"job-name",           "controller-uid",
                                               LABEL_CONTROLLER_UID, LABEL_POD_SET,
                                               LABEL_LOCAL_QUEUE,    LABEL_CLUSTER_QUEUE};
    struct error error;
    struct json *template = json_parse(arena, template_text, strlen(template_text), &error);
    if (!json_is(template, JSON_OBJECT))
        return json_new(arena, JSON_OBJECT);
    struct json *metadata = json_open_object(template, "metadata");
    for (size_t i = 0; i < ARRAY_LENGTH(added_labels); i++)
        json_remove(json_open_object(metadata, "labels"), added_labels[i]);
    if (json_get(metadata, "annotations") != NULL)
        json_remove(json_open_object(metadata, "annotations"), ANNOTATION_WORKLOAD);
    return template;
}
