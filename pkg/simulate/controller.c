/* The Job controller's part in stopping a Job. */
#include "controller.h"

static void stop_pods(struct virtual_cluster *cluster, struct arena *arena, struct stored *job)
{
    static const char *const counts[] = {"active", "ready", "terminating"};
    struct json *patch = json_new(arena, JSON_OBJECT);
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        if (json_int(json_get(json_get(job->json, "status"), counts[i]), 0) > 0)
            json_put(json_open_object(patch, "status"), counts[i], NULL);
    }
    if (json_count(patch) > 0)
        virtual_cluster_patch(cluster, job, patch);
}

void controller_stop_job(struct virtual_cluster *cluster, struct stored *job)
{
    struct arena arena = {0};
    struct conditions conditions =
        conditions_decode(&arena, json_at(job->json, "status.conditions"));
    const struct condition *failure = conditions_true(&conditions, "FailureTarget");
    if (failure != NULL || json_bool(json_at(job->json, "spec.suspend"), false))
        stop_pods(cluster, &arena, job);
    if (failure != NULL && conditions_true(&conditions, "Failed") == NULL)
        virtual_cluster_assert(cluster, job, "Failed", failure->reason);
    arena_release(&arena);
}
