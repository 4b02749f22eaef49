/* The adapters for Tekton's PipelineRuns and TaskRuns, whose spec is frozen but for spec.status. */
#include "sluice/api/decode.h"

/* A run takes quota through its pods. */
static bool list_pod_sets(const struct kind *kind, const struct lookup *lookup, struct arena *arena,
                          const struct json *document, struct job_pod_sets *sets,
                          struct error *error)
{
    (void)kind, (void)lookup, (void)document, (void)error;
    sets->items[sets->count++] = job_placeholder_pod_set(arena);
    return true;
}

static const char *pending_status(const struct kind *kind)
{
    return kind->adapter == &task_run_adapter ? "TaskRunPending" : "PipelineRunPending";
}

static void decode(const struct settings *settings, struct job_object *job, const struct json *json)
{
    (void)settings;
    struct object *object = &job->meta;
    const char *wish = json_text(json_at(json, "spec.status"));
    job->suspended = text_equal(wish, pending_status(object->type));
    job->ending = !job->suspended && !text_is_empty(wish);
    /* Cancelling a run that waits replaces its pending status, but does not start it. */
    job->suspended |= job->ending && job->traits.held && json_at(json, "status.startTime") == NULL;
    job->has_start_time = !job->suspended && json_at(json, "status.startTime") != NULL;
    job->pods_ready = true;
    /* A reference through a resolver names no Pipeline in the cluster. */
    const char *pipeline = decode_text(object, json, "spec.pipelineRef.name");
    if (job->traits.parent.uid == NULL && pipeline != NULL)
        job->traits.parent =
            (struct job_parent){object->type->api_version, "Pipeline", pipeline, NULL};
    JSON_FOR_EACH (condition, json_at(json, "status.conditions")) {
        const char *status = json_text(json_get(condition, "status"));
        if (!text_equal(json_text(json_get(condition, "type")), "Succeeded") ||
            !(text_equal(status, "True") || text_equal(status, "False")))
            continue;
        job->outcome = text_equal(status, "True") ? JOB_SUCCEEDED : JOB_FAILED;
        job->outcome_message = decode_text(object, condition, "message");
    }
}

static void set_suspended(const struct kind *kind, struct json *document, bool suspended)
{
    json_put_text(json_open_object(document, "spec"), "status",
                  suspended ? pending_status(kind) : NULL);
}

static void cancel_as(const char *status, struct json *document, const struct condition *why)
{
    json_put_text(json_open_object(document, "spec"), "status", status);
    json_put_text(json_open_object(json_open_object(document, "metadata"), "annotations"),
                  ANNOTATION_CANCELLED,
                  arena_format(document->arena, "%s: %s", why->reason, why->message));
}

static void cancel_pipeline_run(struct json *document, const struct condition *why, int64_t now)
{
    (void)now;
    cancel_as("Cancelled", document, why);
}

static void cancel_task_run(struct json *document, const struct condition *why, int64_t now)
{
    (void)now;
    cancel_as("TaskRunCancelled", document, why);
    json_put_text(json_open_object(document, "spec"), "statusMessage", why->message);
}

#define RUN_ADAPTER                                                                                \
    .pod_sets = list_pod_sets, .decode = decode, .set_suspended = set_suspended, .is_run = true

/* Before v0.63, pods carry only the name of their run, as affinity assistants still do. */
#define PODS_OF(run)                                                                               \
    .pod_label = "tekton.dev/" run "UID", .unlabelled_pods =                                       \
                                              "app.kubernetes.io/component!=affinity-assistant,"   \
                                              "!tekton.dev/" run "UID,tekton.dev/" run "="

const struct job_adapter pipeline_run_adapter = {RUN_ADAPTER, PODS_OF("pipelineRun"),
                                                 .cancel = cancel_pipeline_run};
const struct job_adapter task_run_adapter = {RUN_ADAPTER, PODS_OF("taskRun"),
                                             .cancel = cancel_task_run};
