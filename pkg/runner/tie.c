/* Joining a seat or a job to the Workload of its name, and never to someone else's. */
#include "record.h"

static bool belongs(const struct workload_object *workload, const struct tie *tie)
{
    return text_equal(workload->owner_uid, tie->owner_uid) &&
           (workload->owner_kind == KIND_RUNNER_GROUP || workload->owner_kind == KIND_RUNNER_JOB);
}

bool tie_make(struct runners *all, struct tie *tie, const char *key, bool draft)
{
    if (tie->workload != NULL)
        return true;
    struct workload *workload = map_get(&all->workloads->by_key, key);
    if (workload == NULL && !draft)
        return true;
    if (workload == NULL)
        workload = workload_draft(all->workloads, key);
    else if (workload->stored == NULL || !belongs(workload->stored, tie) ||
             map_get(&all->ties, key) != NULL)
        return false;
    tie->workload = workload;
    tie->key = text_copy(key);
    map_put(&all->ties, tie->key, tie);
    workload_set_owner(workload, &tie->owner);
    return true;
}

void tie_cut(struct runners *all, struct tie *tie)
{
    struct workload *workload = tie->workload;
    if (workload == NULL)
        return;
    if (workload->stored == NULL)
        workload_drop_draft(workload);
    else if (workload->owner == &tie->owner)
        workload_set_owner(workload, NULL);
    map_remove(&all->ties, tie->key);
    text_replace(&tie->key, NULL);
    tie->workload = NULL;
}

void ties_changed(struct runners *all, const struct workload_object *workload, bool deleted)
{
    struct tie *tie = map_get(&all->ties, workload->meta.key);
    if (tie == NULL)
        return;
    agenda_wake(&all->core->agenda, tie->owner.task);
    if (deleted || !belongs(workload, tie))
        tie_cut(all, tie);
}

const struct workload_object *tie_stored(const struct tie *tie)
{
    return tie->workload == NULL ? NULL : tie->workload->stored;
}
