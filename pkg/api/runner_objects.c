/* Decoding JobRunnerGroups and RunnerJobs, and encoding their status. */
#include "sluice/api/decode.h"
#include "sluice/api/runner.h"

#define DEFAULT_JOB_TIMEOUT (SECOND * 30 * 60)
/* A longer limit is no limit, and adding it to a time could overflow. */
#define TIMEOUT_SECONDS_MAX (INT64_C(100) * 365 * 24 * 3600)

static const char *const phase_names[] = {NULL,        "Queued", "Running",
                                          "Succeeded", "Failed", "Canceled"};

const char *runner_phase_name(enum runner_phase phase)
{
    return phase_names[phase];
}

static int64_t decode_timeout(struct object *object, const struct json *json, const char *path,
                              int64_t fallback)
{
    static const char units[] = "smhdw";
    static const int64_t seconds[] = {1, 60, 3600, 86400, 604800};
    const char *text = json_text(json_at(json, path));
    if (text == NULL)
        return fallback;
    size_t digits = strspn(text, "0123456789");
    const char *unit = strlen(text) == digits + 1 ? strchr(units, text[digits]) : NULL;
    int64_t count = strtoll(text, NULL, 10);
    if (digits == 0 || unit == NULL || count > UINT32_MAX) {
        problem_invalid(object, "%s: \"%s\" is not a whole number and a unit, such as 30m", path,
                        text);
        return fallback;
    }
    return MIN_OF(count * seconds[unit - units], TIMEOUT_SECONDS_MAX) * SECOND;
}

/* Kueue's marks that would mean something on a Job. */
static void refuse_marks(struct object *object, const struct json *json, const char *path)
{
    static const struct label marks[] = {
        {LABEL_QUEUE_NAME, "runner pods take quota through the group's spec.queueName"},
        {LABEL_MAX_EXECUTION_TIME, "use the group's spec.jobTimeout or the job's spec.timeout"},
        {LABEL_PREBUILT_WORKLOAD, "runners do not use prebuilt Workloads"},
        {KUEUE_GROUP "/managed", "runner pods are not queued as plain pods"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        if (decode_label(json, marks[i].key) != NULL)
            problem_invalid(object, "%smetadata.labels[%s]: %s", path, marks[i].key,
                            marks[i].value);
    }
    if (decode_annotation(json, ANNOTATION_GATED_BY) != NULL)
        problem_invalid(object, "%smetadata.annotations[%s]: runners have no admission gates", path,
                        ANNOTATION_GATED_BY);
}

void decode_runner_group(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct runner_group_object *group = (struct runner_group_object *)object;
    struct arena *arena = &object->arena;
    group->labels = json_copy(arena, json_at(json, "metadata.labels"));
    group->annotations = json_copy(arena, json_at(json, "metadata.annotations"));
    group->copied_labels = decode_copied_labels(decoder->settings, object, json);
    group->cluster = decode_text(object, json, "spec.cluster");
    group->namespace = decode_text(object, json, "spec.namespace");
    if (group->namespace == NULL)
        group->namespace = DEFAULT_RUNNER_NAMESPACE;
    group->image = decode_text(object, json, "spec.image");
    group->queue_name = decode_text(object, json, "spec.queueName");
    group->notes = json_copy(arena, json_at(json, "spec.labels"));
    group->template = json_copy(arena, json_at(json, "spec.podTemplate"));
    group->job_timeout = decode_timeout(object, json, "spec.jobTimeout", DEFAULT_JOB_TIMEOUT);
    group->reuse_pods = json_bool(json_at(json, "spec.reusePods"), false);
    group->desired_pods = decode_int32(json_at(json, "spec.scaling.manual.desiredPods"), -1);
    if (group->desired_pods < 0 || group->desired_pods > RUNNER_PODS_MAX)
        problem_invalid(object, "spec.scaling.manual.desiredPods: must be from 0 to %d",
                        RUNNER_PODS_MAX);
    refuse_marks(object, json, "");
    refuse_marks(object, group->template, "spec.podTemplate.");
    if (decode_annotation(json, ANNOTATION_GROUP) != NULL ||
        decode_annotation(group->template, ANNOTATION_GROUP) != NULL)
        problem_invalid(object, "annotations[" ANNOTATION_GROUP
                                "]: belongs on RunnerJobs, not on a group or its pods");

    const struct json *status = json_get(json, "status");
    group->status = (struct runner_group_status){
        .pods = json_int(json_get(status, "pods"), -1),
        .ready = json_int(json_get(status, "readyPods"), -1),
        .busy = json_int(json_get(status, "busyPods"), -1),
        .queued = json_int(json_get(status, "queuedJobs"), -1),
        .conditions = conditions_decode(arena, json_get(status, "conditions"))};
}

static int64_t decode_time(const struct json *json, const char *key)
{
    int64_t time = 0;
    return time_parse(json_text(json_get(json, key)), &time) ? time : 0;
}

static struct runner_job_status decode_job_status(struct object *object, const struct json *json)
{
    struct runner_job_status status = {
        .exit_code = decode_int32(json_get(json, "exitCode"), -1),
        .reason = decode_text(object, json, "reason"),
        .message = decode_text(object, json, "message"),
        .pod = decode_text(object, json, "pod"),
        .pod_uid = decode_text(object, json, "podUID"),
        .queued_at = decode_time(json, "queuedAt"),
        .started_at = decode_time(json, "startedAt"),
        .finished_at = decode_time(json, "finishedAt"),
        .sequence = (uint64_t)json_int(json_get(json, "sequence"), 0),
        .output = {.state = decode_text(object, json, "output.state"),
                   .message = decode_text(object, json, "output.message"),
                   .log_bytes = json_int(json_at(json, "output.logBytes"), 0),
                   .artifacts = json_int(json_at(json, "output.artifacts"), 0),
                   .artifact_bytes = json_int(json_at(json, "output.artifactBytes"), 0)}};
    for (size_t i = RUNNER_PHASE_QUEUED; i < ARRAY_LENGTH(phase_names); i++) {
        if (text_equal(json_text(json_get(json, "phase")), phase_names[i]))
            status.phase = (enum runner_phase)i;
    }
    return status;
}

/* What Windows adds would hide the #! line, and end each command with a stray character. */
static const char *decode_script(struct object *object, const struct json *json)
{
    static const char mark[] = "\xEF\xBB\xBF";
    const char *given = json_text(json_at(json, "spec.script"));
    if (text_is_empty(given))
        return NULL;
    bool marked = text_has_prefix(given, mark) && !text_equal(given, mark);
    char *script = arena_text(&object->arena, given + (marked ? strlen(mark) : 0));
    size_t first = strcspn(script, "\n"), kept = 0;
    bool crlf = first > 0 && script[first - 1] == '\r';
    for (size_t i = 0; script[i] != '\0'; i++) {
        if (!crlf || script[i] != '\r' || script[i + 1] != '\n')
            script[kept++] = script[i];
    }
    script[kept] = '\0';
    return script;
}

static void decode_task(struct object *object, const struct json *json, struct runner_task *task)
{
    *task = (struct runner_task){.uid = object->uid,
                                 .namespace = object->namespace,
                                 .name = object->name,
                                 .script = decode_script(object, json),
                                 .timeout = decode_timeout(object, json, "spec.timeout", 0),
                                 .cancel = json_bool(json_at(json, "spec.cancel"), false),
                                 .followed =
                                     decode_annotation(json, RUNNER_FOLLOWED_ANNOTATION) != NULL};
    task->command = decode_texts(object, json_at(json, "spec.command"), &task->command_count);
    task->artifacts = decode_texts(object, json_at(json, "spec.artifacts"), &task->artifact_count);
    if ((task->script == NULL) == (task->command_count == 0))
        problem_invalid(object, "spec: needs exactly one of script and command");
    const struct json *script = json_at(json, "spec.script");
    if (json_text(script) != NULL && strlen(script->text) != script->length)
        problem_invalid(object, "spec.script: holds a NUL character");

    const struct json *list = json_at(json, "spec.env");
    struct runner_variable *env =
        ARENA_NEW(&object->arena, struct runner_variable, json_count(list));
    task->env = env;
    JSON_FOR_EACH (item, list) {
        const char *name = decode_text(object, item, "name");
        const char *value = decode_text(object, item, "value");
        if (name != NULL)
            env[task->env_count++] = (struct runner_variable){name, value == NULL ? "" : value};
    }
}

bool runner_job_occupies_pod(const struct runner_job_object *job)
{
    return job->status.pod_uid != NULL && job->status.output.state == NULL;
}

void decode_runner_job(struct decoder *decoder, struct object *object, const struct json *json)
{
    struct runner_job_object *job = (struct runner_job_object *)object;
    job->group_name = decode_text(object, json, "spec.runnerGroup");
    if (job->group_name == NULL)
        job->group_name = "";
    const char *class = decode_label(json, LABEL_PRIORITY_CLASS);
    job->priority_class = text_is_empty(class) ? NULL : arena_text(&object->arena, class);
    int32_t seconds = decode_int32(json_at(json, "spec.ttlSecondsAfterFinished"), -1);
    job->time_to_live = seconds < 0 ? TIME_NEVER : seconds * SECOND;
    job->status = decode_job_status(object, json_get(json, "status"));
    decode_job_traits(object, json, &job->traits);
    job->copied_labels = decode_copied_labels(decoder->settings, object, json);
    refuse_marks(object, json, "");
    if (!runner_phase_is_final(job->status.phase) || runner_job_occupies_pod(job))
        decode_task(object, json, &job->task);
}

bool runner_job_needs_document(const struct settings *settings, const struct object *object)
{
    (void)settings;
    return ((const struct runner_job_object *)object)->status.phase <= RUNNER_PHASE_QUEUED;
}

static void put_unless_empty(struct json *json, const char *key, const char *text)
{
    if (!text_is_empty(text))
        json_put_text(json, key, text);
}

static void put_time(struct json *json, const char *key, int64_t time)
{
    if (time != 0)
        json_put_text(json, key, (time % SECOND == 0 ? time_format : time_format_micro)(time).text);
}

static void put_count(struct json *json, const char *key, int64_t count)
{
    if (count >= 0)
        json_put_int(json, key, count);
}

static struct json *encode_job_status(struct arena *arena, const struct runner_job_status *status)
{
    struct json *json = json_new(arena, JSON_OBJECT);
    put_unless_empty(json, "phase", runner_phase_name(status->phase));
    put_unless_empty(json, "reason", status->reason);
    put_unless_empty(json, "message", status->message);
    put_unless_empty(json, "pod", status->pod);
    put_unless_empty(json, "podUID", status->pod_uid);
    put_count(json, "exitCode", status->exit_code);
    put_time(json, "queuedAt", status->queued_at);
    put_time(json, "startedAt", status->started_at);
    put_time(json, "finishedAt", status->finished_at);
    if (status->sequence != 0)
        json_put_int(json, "sequence", (int64_t)status->sequence);
    if (status->output.state == NULL)
        return json;
    struct json *output = json_open_object(json, "output");
    json_put_text(output, "state", status->output.state);
    put_unless_empty(output, "message", status->output.message);
    json_put_int(output, "logBytes", status->output.log_bytes);
    json_put_int(output, "artifacts", status->output.artifacts);
    json_put_int(output, "artifactBytes", status->output.artifact_bytes);
    return json;
}

struct json *runner_job_status_diff(struct arena *arena, const struct runner_job_status *from,
                                    const struct runner_job_status *to)
{
    return json_diff(arena, encode_job_status(arena, from), encode_job_status(arena, to));
}

static struct json *encode_group_status(struct arena *arena,
                                        const struct runner_group_status *status)
{
    struct json *json = json_new(arena, JSON_OBJECT);
    put_count(json, "pods", status->pods);
    put_count(json, "readyPods", status->ready);
    put_count(json, "busyPods", status->busy);
    put_count(json, "queuedJobs", status->queued);
    conditions_encode(&status->conditions, json_open_array(json, "conditions"));
    return json;
}

struct json *runner_group_status_diff(struct arena *arena, const struct runner_group_status *from,
                                      const struct runner_group_status *to)
{
    return json_diff(arena, encode_group_status(arena, from), encode_group_status(arena, to));
}
