/* The rules for a CronJob, whose faults would otherwise show only as Jobs that never come. */
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"
#include "verdict.h"

static struct job_traits annotations_of(const struct json *object)
{
    return (struct job_traits){.group = decode_annotation(object, ANNOTATION_GROUP),
                               .policy = decode_annotation(object, ANNOTATION_GROUP_POLICY),
                               .limit = decode_annotation(object, ANNOTATION_GROUP_LIMIT)};
}

static bool is_annotated(const struct json *object)
{
    struct job_traits traits = annotations_of(object);
    return traits.group != NULL || traits.policy != NULL || traits.limit != NULL;
}

/* NULL if there is none. */
static const char *fault_of(struct arena *arena, const struct json *cron_job)
{
    struct job_traits traits = annotations_of(json_at(cron_job, "spec.jobTemplate"));
    struct error error;
    return concurrency_lint_annotations(&traits, &error) ? NULL : arena_text(arena, error.message);
}

void verdict_validate_cron_job(struct verdict *verdict)
{
    const struct json *cron_job = verdict->new.json;
    const char *fault = fault_of(verdict->arena, cron_job);
    if (fault != NULL && !text_equal(fault, fault_of(verdict->arena, verdict->old.json)))
        verdict_refuse(verdict, "spec.jobTemplate.%s", fault);
    if (is_annotated(cron_job) && !is_annotated(json_at(cron_job, "spec.jobTemplate")))
        verdict_warn(verdict, "metadata.annotations: its Jobs do not inherit the concurrency "
                              "annotations; put them in spec.jobTemplate.metadata.annotations");
    verdict_warn_unmetered(verdict);
}
