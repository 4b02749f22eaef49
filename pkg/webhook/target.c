/* Lists the enabled kinds of job. */
#include "target.h"

#include "sluice/api.h"

const struct kind cron_job_kind = {
    .name = "CronJob", .api_version = "batch/v1", .plural = "cronjobs"};
static const struct kind deployment = {
    .name = "Deployment", .api_version = "apps/v1", .plural = "deployments"};

static void add(struct targets *targets, bool enabled, struct target target)
{
    if (enabled && target.kind != NULL)
        targets->items[targets->count++] = target;
}

void targets_list(const struct settings *settings, struct targets *targets)
{
    targets->count = 0;
    for (enum kind_id id = KIND_JOB; id < KIND_DESCRIBED + settings->described_kind_count; id++) {
        const struct kind *kind = kind_followed(settings, id);
        if (kind != NULL && kind->adapter != NULL)
            add(targets, id != KIND_JOB || settings->batch_jobs,
                (struct target){kind, id, kind->adapter->is_run ? FAMILY_RUN : FAMILY_JOB});
    }
    add(targets, true,
        (struct target){kind_followed(settings, KIND_RUNNER_JOB), KIND_RUNNER_JOB,
                        FAMILY_RUNNER_JOB});
    add(targets, true,
        (struct target){kind_followed(settings, KIND_QUEUED_POD), KIND_QUEUED_POD, FAMILY_POD});
    add(targets, settings->deployments, (struct target){&deployment, KIND_COUNT, FAMILY_SERVING});
    add(targets, settings->stateful_sets,
        (struct target){kind_get(KIND_STATEFUL_SET), KIND_COUNT, FAMILY_SERVING});
    add(targets, settings->leader_worker_sets,
        (struct target){kind_get(KIND_LEADER_WORKER_SET), KIND_COUNT, FAMILY_SERVING});
}

bool kind_describes(const struct kind *kind, const struct json *object)
{
    return text_equal(json_text(json_get(object, "kind")), kind->name) &&
           text_equal(json_text(json_get(object, "apiVersion")), kind->api_version);
}

const char *kind_group(struct arena *arena, const struct kind *kind)
{
    const char *slash = strchr(kind->api_version, '/');
    return slash == NULL
               ? ""
               : arena_bytes(arena, kind->api_version, (size_t)(slash - kind->api_version));
}
