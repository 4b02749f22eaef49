/* The rules for Tekton's runs, which are held by being pending. */
#include "tekton.h"

#include "sluice/api/decode.h"
#include "sluice/placement.h"
#include "verdict.h"

enum { PENDING_SINCE_MAJOR = 1, PENDING_SINCE_MINOR = 11 };

static const struct job_object *run_of(const struct version *version)
{
    return (const struct job_object *)version->object;
}

const char *verdict_outdated_tekton(const struct verdict *verdict)
{
    const struct crd_object *crd =
        (const struct crd_object *)verdict_find(verdict, KIND_CRD, NULL, "taskruns.tekton.dev");
    const char *release = crd == NULL ? NULL : labels_get(&crd->labels, LABEL_TEKTON_RELEASE);
    if (release == NULL || release[0] != 'v')
        return NULL;
    char *end;
    long major = strtol(release + 1, &end, 10);
    if (*end != '.')
        return NULL;
    return major < PENDING_SINCE_MAJOR ||
                   (major == PENDING_SINCE_MAJOR && strtol(end + 1, NULL, 10) < PENDING_SINCE_MINOR)
               ? release
               : NULL;
}

static bool is_free_to_run(const struct job_object *run)
{
    return !run->suspended && !run->ending;
}

static void hold(struct verdict *verdict)
{
    const struct object *run = verdict->new.object;
    const char *release = run->kind == KIND_TASK_RUN ? verdict_outdated_tekton(verdict) : NULL;
    if (release != NULL)
        verdict_refuse(verdict,
                       "spec.status: this TaskRun must wait its turn in a concurrency group, but "
                       "Tekton %s lacks TaskRunPending, which came in v%d.%d",
                       release, PENDING_SINCE_MAJOR, PENDING_SINCE_MINOR);
    run->type->adapter->set_suspended(run->type, verdict->edited, true);
    verdict_mark(verdict, "annotations", ANNOTATION_HELD, "true");
}

/* Policies select by this label, and would otherwise miss the run until it had started. */
static void label_early(struct verdict *verdict)
{
    struct job_object *run = (struct job_object *)verdict->new.object;
    bool task = run->meta.kind == KIND_TASK_RUN;
    const struct json *reference =
        json_at(verdict->new.json, task ? "spec.taskRef" : "spec.pipelineRef");
    struct label label = {task ? LABEL_TASK : LABEL_PIPELINE,
                          json_text(json_get(reference, "name"))};
    if (text_is_empty(label.value) || !label_value_is_valid(label.value) ||
        json_get(reference, "resolver") != NULL ||
        labels_get(&run->traits.labels, label.key) != NULL)
        return;
    (void)labels_merge(&run->meta.arena, &run->traits.labels, &(struct labels){&label, 1});
    verdict_mark(verdict, "labels", label.key, label.value);
}

void verdict_mutate_run(struct verdict *verdict)
{
    const struct job_object *old = run_of(&verdict->old), *new = run_of(&verdict->new);
    if (old == NULL) {
        verdict_stamp(verdict);
        label_early(verdict);
    }
    /* From its user's pause it goes into line. One that Sluice holds, validation keeps pending. */
    bool unstarted =
        old != NULL &&
        (old->suspended || (old->ending && json_at(verdict->old.json, "status.startTime") == NULL));
    bool arrives =
        old == NULL || (unstarted && !old->traits.held && old->outcome == JOB_UNFINISHED);
    if (!arrives || !is_free_to_run(new))
        return;
    /* It is as new as its start, and so answers to policies made during its pause. */
    verdict->new.object->resource_version = 0;
    if (verdict_scope(verdict, &verdict->new) == CONCURRENCY_GATED)
        hold(verdict);
    else
        verdict_mark(verdict, "annotations", ANNOTATION_HELD, NULL);
}

/* Its pods inherit the annotation, and a fault there would only show in Tekton's log. */
static void check_affinity(struct verdict *verdict)
{
    const char *text = decode_annotation(verdict->new.json, ANNOTATION_AFFINITY);
    struct error error;
    if (text != NULL && placement_rules_parse(verdict->arena, text, &error) == NULL)
        verdict_refuse(verdict, ANNOTATION_PATH(ANNOTATION_AFFINITY) ": %s", error.message);
}

void verdict_validate_run(struct verdict *verdict)
{
    const struct job_object *old = run_of(&verdict->old), *new = run_of(&verdict->new);
    if (old != NULL && old->outcome != JOB_UNFINISHED)
        return;
    verdict_check_marks(verdict);
    if (old == NULL)
        check_affinity(verdict);
    if (old == NULL && (!verdict->settings->pods || verdict->settings->pods_implied))
        verdict_warn_unmetered(verdict);
    if (old != NULL && old->traits.held && !is_free_to_run(old) && is_free_to_run(new))
        verdict_guard_start(verdict, "spec.status");
}
