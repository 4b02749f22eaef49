/* The adapter for batch Jobs. */
#include "sluice/api/decode.h"

static bool list_pod_sets(const struct kind *kind, const struct lookup *lookup, struct arena *arena,
                          const struct json *document, struct job_pod_sets *sets,
                          struct error *error)
{
    (void)kind, (void)lookup, (void)arena, (void)error;
    int32_t parallelism = decode_int32(json_at(document, "spec.parallelism"), 1);
    int32_t completions = decode_int32(json_at(document, "spec.completions"), -1);
    sets->items[sets->count++] = (struct job_pod_set){
        .name = DEFAULT_POD_SET,
        .path = "spec.template",
        .template = json_at(document, "spec.template"),
        .count = completions < 0 ? parallelism : MIN_OF(parallelism, completions)};
    return true;
}

static void decode_counts(const struct settings *settings, struct job_object *job,
                          const struct json *json)
{
    struct object *object = &job->meta;
    job->parallelism = decode_int32(json_at(json, "spec.parallelism"), 1);
    job->completions = decode_int32(json_at(json, "spec.completions"), -1);
    struct pod_set *pod_set = (struct pod_set *)job->wanted.pod_sets;
    int32_t least = decode_positive(object, decode_annotation(json, ANNOTATION_MIN_PARALLELISM),
                                    "metadata.annotations[" ANNOTATION_MIN_PARALLELISM "]");
    if (least > pod_set->count && !job->placed)
        problem_invalid(object,
                        "metadata.annotations[" ANNOTATION_MIN_PARALLELISM
                        "]: %d is above the Job's %d pods",
                        least, pod_set->count);
    else if (settings->partial_admission)
        pod_set->min_count = MIN_OF(least, pod_set->count);

    job->completions_follow_parallelism = decode_flag(object, json, ANNOTATION_COMPLETIONS_FOLLOW);
    /* Kubernetes lets completions change on no other Job. */
    if (job->completions_follow_parallelism &&
        (!text_equal(json_text(json_at(json, "spec.completionMode")), "Indexed") ||
         job->completions != job->parallelism))
        problem_invalid(object,
                        "metadata.annotations[" ANNOTATION_COMPLETIONS_FOLLOW
                        "]: needs completionMode Indexed, and completions equal to parallelism");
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
    return (int32_t)MAX_OF(MIN_OF(total - done, job->wanted.pod_sets[0].count), 0);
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
    job->pods_ready = ready >= job->wanted.pod_sets[0].count;
    job->remaining_pods = count_remaining(job, json);
    JSON_FOR_EACH (condition, json_get(status, "conditions")) {
        const char *type = json_text(json_get(condition, "type"));
        if (!text_equal(json_text(json_get(condition, "status")), "True"))
            continue;
        job->ending |= text_equal(type, "FailureTarget") || text_equal(type, "SuccessCriteriaMet");
        if (!text_equal(type, "Complete") && !text_equal(type, "Failed"))
            continue;
        job->outcome = text_equal(type, "Complete") ? JOB_SUCCEEDED : JOB_FAILED;
        job->outcome_message = decode_text(&job->meta, condition, "message");
    }
}

static void decode(const struct settings *settings, struct job_object *job, const struct json *json)
{
    job->suspended = json_bool(json_at(json, "spec.suspend"), false);
    job->manual_selector = json_bool(json_at(json, "spec.manualSelector"), false);
    decode_counts(settings, job, json);
    decode_progress(job, json);
}

static void edit_template(const struct kind *kind, const struct lookup *lookup,
                          struct json *document, size_t pod_set, const struct json *change)
{
    (void)kind, (void)lookup, (void)pod_set;
    job_template_merge(json_open_object(json_open_object(document, "spec"), "template"), change);
}

static void set_suspended(const struct kind *kind, struct json *document, bool suspended)
{
    (void)kind;
    json_put_bool(json_open_object(document, "spec"), "suspend", suspended);
}

static void put_condition(struct json *status, const char *type, const struct condition *why,
                          int64_t now)
{
    struct json *conditions = json_open_array(status, "conditions");
    struct json *condition = conditions->first;
    while (condition != NULL && !text_equal(json_text(json_get(condition, "type")), type))
        condition = condition->next;
    if (condition == NULL)
        condition = json_open_object(conditions, NULL);
    json_put_text(condition, "type", type);
    json_put_text(condition, "status", "True");
    json_put_text(condition, "reason", why->reason);
    json_put_text(condition, "message", why->message);
    json_put_text(condition, "lastProbeTime", time_format(now).text);
    json_put_text(condition, "lastTransitionTime", time_format(now).text);
}

/* Its status may lag behind its pods, but its spec has said "suspend" from the first. */
static bool never_had_pods(const struct json *document)
{
    return json_bool(json_at(document, "spec.suspend"), false) &&
           json_int(json_at(document, "metadata.generation"), 0) == 1;
}

/* On FailureTarget, the Job's controller stops the pods and marks it Failed with this reason. */
static void cancel(struct json *document, const struct condition *why, int64_t now)
{
    struct json *status = json_open_object(document, "status");
    /* The API server lets no Job finish without one. */
    if (json_get(status, "startTime") == NULL)
        json_put_text(status, "startTime", time_format(now).text);
    put_condition(status, "FailureTarget", why, now);
    if (never_had_pods(document))
        put_condition(status, "Failed", why, now);
}

const struct job_adapter batch_adapter = {.pod_sets = list_pod_sets,
                                          .decode = decode,
                                          .edit_template = edit_template,
                                          .set_suspended = set_suspended,
                                          .cancel = cancel,
                                          .pod_label = LABEL_CONTROLLER_UID,
                                          .has_plain_template = true,
                                          .has_manual_selector = true,
                                          .has_parallelism = true,
                                          .ends_after_its_pods = true};
