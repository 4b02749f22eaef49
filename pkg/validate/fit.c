/* Jobs that would not be admitted even if they had the cluster to themselves. The core decides. */
#include "subject.h"

struct trial {
    struct virtual_cluster *cluster;
    struct stored *workload;
};

static void on_written(void *context, struct stored *stored)
{
    if (stored->kind == KIND_WORKLOAD)
        ((struct trial *)context)->workload = stored_is_gone(stored) ? NULL : stored;
}

static bool is_open(const struct stored *queue)
{
    const char *stop = queue == NULL ? NULL : json_text(json_at(queue->json, "spec.stopPolicy"));
    return queue != NULL && !((const struct subject *)queue->data)->adrift &&
           (stop == NULL || text_equal(stop, "None"));
}

/* NULL also where it is held on purpose, or for a cause that has a finding of its own. */
static const char *why_refused(const struct trial *trial)
{
    const struct workload_object *workload =
        (const struct workload_object *)virtual_cluster_decoded(trial->cluster, trial->workload);
    const struct stored *local = virtual_cluster_find(
        trial->cluster, KIND_LOCAL_QUEUE, workload->meta.namespace, workload->spec.queue_name);
    if (workload_is_reserving(workload) || workload->spec.inactive ||
        workload->spec.gated_by != NULL || !is_open(local) ||
        !is_open(virtual_cluster_find(trial->cluster, KIND_CLUSTER_QUEUE, NULL,
                                      json_text(json_at(local->json, "spec.clusterQueue")))))
        return NULL;
    const struct condition *quota =
        conditions_find(&workload->status.conditions, CONDITION_QUOTA_RESERVED);
    return quota == NULL ? NULL : quota->message;
}

static void try_alone(struct trial *trial, struct subject *subject, const struct json *job)
{
    enum kind_id kind = subject->cue.kind;
    struct stored *stored = virtual_cluster_put(trial->cluster, kind, job);
    trial->workload = kind == KIND_WORKLOAD ? stored : NULL;
    virtual_cluster_settle(trial->cluster);
    const char *cause = trial->workload == NULL ? NULL : why_refused(trial);
    if (cause != NULL)
        subject_report(subject, severity_of_lack(subject->validation),
                       "can never start, even in an empty cluster: %s", cause);
    if (trial->workload != NULL)
        virtual_cluster_remove(trial->cluster, trial->workload);
    if (kind != KIND_WORKLOAD)
        virtual_cluster_remove(trial->cluster, stored);
    virtual_cluster_settle(trial->cluster);
}

/* The first row stands for all that ask for the same. */
static void try_row(struct trial *trial, struct subject *subject, struct map *tried)
{
    struct arena arena = {0};
    struct buffer text = {0};
    const struct json *job = trace_row_job(&arena, subject->cue.row, "row");
    json_write(&text, job);
    if (map_get(tried, text.data) == NULL) {
        map_put(tried, arena_text(&subject->validation->manifests->arena, text.data), subject);
        trace_row_prepare(trial->cluster, subject->cue.row);
        try_alone(trial, subject, job);
    }
    buffer_release(&text);
    arena_release(&arena);
}

void subjects_check_fit(struct validation *validation, const struct vector *subjects)
{
    struct trial trial = {.cluster = validation->cluster};
    struct map tried = {0};
    trial.cluster->written = on_written;
    trial.cluster->context = &trial;
    VECTOR_FOR_EACH (struct subject, subject, subjects) {
        enum kind_id kind = subject->cue.kind;
        if (!subject->is_job || subject->adrift || subject->refused || kind == KIND_COUNT)
            continue;
        if (subject->cue.row != NULL)
            try_row(&trial, subject, &tried);
        else
            try_alone(&trial, subject, subject->reviewed);
    }
    trial.cluster->written = NULL;
    map_release(&tried);
}
