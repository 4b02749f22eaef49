/* The order of the checks, and those of the webhooks and decoders. */
#include "subject.h"

/* The webhooks warn of what is missing or unsupported, which gets a finding of its own here. */
static void on_verdict(void *context, bool refusal, const char *message)
{
    if (refusal || strstr(message, " doesn't exist") == NULL)
        subject_report(context, refusal ? SEVERITY_ERROR : SEVERITY_WARNING, "%s", message);
}

/* The server stores such an object, but Sluice will not act on it. */
static void check_problems(struct subject *subject, const struct json *json)
{
    const struct validation *validation = subject->validation;
    struct decoder decoder = {.settings = validation->cluster->settings,
                              .lookup = manager_lookup(validation->cluster->manager)};
    struct object *object = object_decode(&decoder, subject->cue.kind, json);
    for (const struct problem *problem = object->problems; problem != NULL;
         problem = problem->next) {
        bool is_shown = problem->unsupported && validation->purpose == PURPOSE_DIFF;
        subject_report(subject, is_shown ? SEVERITY_WARNING : SEVERITY_ERROR, "%s",
                       problem->message);
    }
    object_free(object);
    pod_shapes_release(&decoder.shapes);
}

static void review(struct subject *subject)
{
    struct validation *validation = subject->validation;
    enum kind_id kind = subject->cue.kind;
    struct json *object = json_copy(&validation->manifests->arena, subject->manifest->json);
    if (subject->old != NULL)
        json_put(json_open_object(object, "metadata"), "uid",
                 json_at(subject->old, "metadata.uid"));
    bool is_queued = kind == KIND_WORKLOAD || kind == KIND_RUNNER_JOB ||
                     json_get(json_at(object, "metadata.labels"), LABEL_QUEUE_NAME) != NULL;
    if (kind != KIND_COUNT && (!subject->is_job || is_queued))
        check_problems(subject, object);
    virtual_cluster_review(validation->cluster, object, subject->old, on_verdict, subject);
    subject->reviewed = object;
}

/* One with errors is stored too, so that those who refer to it get no finding for that. */
static void store(struct subject *subject, const struct json *object)
{
    struct validation *validation = subject->validation;
    if (subject->cue.kind == KIND_COUNT || subject_text(subject, "metadata.name") == NULL)
        return;
    struct stored *stored = virtual_cluster_put(validation->cluster, subject->cue.kind, object);
    stored->data = validation->purpose == PURPOSE_DIFF ? NULL : subject;
    if (stored->kind == KIND_ADMISSION_CHECK && validation->purpose != PURPOSE_DIFF)
        virtual_cluster_assert(validation->cluster, stored, CONDITION_ACTIVE, "Simulated");
}

static void enter(struct subject *subject)
{
    struct validation *validation = subject->validation;
    enum kind_id kind = subject->cue.kind;
    bool is_played = subject->is_job ? kind == KIND_JOB || kind == KIND_WORKLOAD
                                     : kind != KIND_COUNT && kind != KIND_RUNNER_GROUP;
    if (validation->purpose == PURPOSE_DIFF && subject->is_job && kind == KIND_COUNT)
        subject_report(subject, SEVERITY_WARNING, "kind: is left out; diff adds no pods");
    else if (validation->purpose == PURPOSE_DIFF && subject->is_job)
        store(subject, subject->reviewed);
    else if (is_played)
        vector_push(&validation->cues, &subject->cue);
    else if (validation->purpose == PURPOSE_SIMULATE)
        subject_report(subject, SEVERITY_WARNING,
                       "kind: is left out; a simulation plays Jobs, Workloads and traces");
}

void validation_run(struct validation *validation)
{
    struct manifests *manifests = validation->manifests;
    struct schemas *schemas = schemas_new();
    struct vector subjects = {0};
    struct map earlier = {0};
    subjects_gather(validation, schemas, &subjects);
    VECTOR_FOR_EACH (struct subject, subject, &subjects) {
        if (subject->manifest != NULL)
            subject_admit(subject, &earlier);
        if (subject->manifest != NULL && !subject->is_job)
            store(subject, subject->manifest->json);
    }
    VECTOR_FOR_EACH (struct subject, subject, &subjects) {
        if (subject->manifest != NULL && !subject->refused)
            review(subject);
        if (!subject->refused)
            enter(subject);
    }
    /* These would only repeat, in other words, what is wrong already. */
    bool is_sound = manifests->findings.errors == 0;
    VECTOR_FOR_EACH (struct subject, subject, &subjects) {
        if (!manifests->incomplete && !subject->superseded)
            subject_check_references(subject);
    }
    if (is_sound && validation->purpose <= PURPOSE_PARTIAL) {
        subjects_check_reach(validation, &subjects);
        subjects_check_fit(validation, &subjects);
    }
    findings_sort(&manifests->findings);
    map_release(&earlier);
    map_release(&validation->lacks);
    vector_release(&subjects);
    schemas_free(schemas);
}
