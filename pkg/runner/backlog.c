/* The jobs that wait for each group, by priority and then in order of creation. */
#include "record.h"

static bool goes_before(const struct heap_node *first, const struct heap_node *second)
{
    const struct runner_job *a = CONTAINER_OF(first, struct runner_job, place);
    const struct runner_job *b = CONTAINER_OF(second, struct runner_job, place);
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->created_at != b->created_at)
        return a->created_at < b->created_at;
    return a->sequence != b->sequence ? a->sequence < b->sequence : strcmp(a->key, b->key) < 0;
}

static void stand(struct runner_job *job, bool counted, bool in_line)
{
    struct backlog *backlog = job->backlog;
    backlog->queued += (size_t)(counted - job->counted);
    job->counted = counted;
    if (in_line)
        heap_place(&backlog->line, &job->place, goes_before);
    else
        heap_remove(&backlog->line, &job->place, goes_before);
    struct runner_group *group = runner_group_named(job->all, backlog->name);
    if (group != NULL)
        runner_group_wake(group);
}

void backlog_join(struct runner_job *job, bool counted, bool in_line)
{
    const struct runner_job_object *object = job->object;
    if (job->backlog == NULL)
        job->backlog = map_get(&job->all->backlogs, object->group_name);
    if (job->backlog == NULL) {
        job->backlog = ALLOC(struct backlog);
        job->backlog->name = text_copy(object->group_name);
        map_put(&job->all->backlogs, job->backlog->name, job->backlog);
    }
    list_append(&job->backlog->jobs, &job->backlog_link);
    job->created_at = object->meta.created_at;
    job->sequence =
        object->status.sequence != 0 ? object->status.sequence : object->meta.first_version;
    stand(job, counted, in_line);
}

void backlog_leave(struct runner_job *job)
{
    struct backlog *backlog = job->backlog;
    if (backlog == NULL)
        return;
    stand(job, false, false);
    list_remove(&job->backlog_link);
    job->backlog = NULL;
    if (backlog->jobs.count > 0)
        return;
    map_remove(&job->all->backlogs, backlog->name);
    heap_release(&backlog->line);
    free(backlog->name);
    free(backlog);
}

void backlog_wake(struct runners *all, const char *group_name)
{
    const struct backlog *backlog = map_get(&all->backlogs, group_name);
    if (backlog == NULL)
        return;
    LIST_FOR_EACH (struct runner_job, job, &backlog->jobs, backlog_link) {
        job->group_read = false;
        runner_job_wake(job);
    }
}

struct runner_job *backlog_take(struct runners *all, const char *group_name)
{
    struct backlog *backlog = map_get(&all->backlogs, group_name);
    struct heap_node *top = backlog == NULL ? NULL : heap_top(&backlog->line);
    if (top == NULL)
        return NULL;
    heap_remove(&backlog->line, top, goes_before);
    return CONTAINER_OF(top, struct runner_job, place);
}
