/* The records of pods and of their gangs, and which of them each change concerns. */
#include "record.h"

struct pods *pods_new(struct core *core, struct workloads *workloads)
{
    struct pods *all = ALLOC(struct pods);
    all->core = core;
    all->workloads = workloads;
    return all;
}

static void record_free(struct pods *all, struct pod_record *record)
{
    map_remove(&all->records, record->key);
    list_remove(&record->link);
    writer_drop(all->core->writer, &record->slot);
    free(record->notice);
    free(record->key);
    free(record);
}

void gang_free(struct gang *gang)
{
    struct pod_namespace *namespace = gang->namespace;
    struct pods *all = namespace->all;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link)
        record_free(all, record);
    map_remove(&all->gangs, gang->key);
    list_remove(&gang->sibling);
    writer_drop(all->core->writer, &gang->slot);
    agenda_cancel(&all->core->agenda, &gang->task);
    pod_shape_release(gang->late_shape);
    arena_release(&gang->arena);
    free(gang->queue_seen);
    free(gang->key);
    free(gang);
    if (namespace->gangs.count > 0)
        return;
    map_remove(&all->namespaces, namespace->name);
    free(namespace->name);
    free(namespace);
}

void pods_free(struct pods *all)
{
    struct vector gangs = {0};
    MAP_FOR_EACH (struct gang, gang, &all->gangs)
        vector_push(&gangs, gang);
    VECTOR_FOR_EACH (struct gang, gang, &gangs)
        gang_free(gang);
    vector_release(&gangs);
    map_release(&all->records);
    map_release(&all->gangs);
    map_release(&all->namespaces);
    free(all);
}

static void wake(struct gang *gang)
{
    agenda_wake(&gang_core(gang)->agenda, &gang->task);
}

static struct pod_namespace *open_namespace(struct pods *all, const char *name)
{
    struct pod_namespace *namespace = map_get(&all->namespaces, name);
    if (namespace == NULL) {
        namespace = ALLOC(struct pod_namespace);
        *namespace = (struct pod_namespace){.name = text_copy(name), .all = all};
        map_put(&all->namespaces, namespace->name, namespace);
    }
    return namespace;
}

static struct gang *open_gang(struct pods *all, const char *namespace, const char *name)
{
    static const struct write_methods methods = {gang_request_plan, gang_request_done};
    const char *key = arena_format(&all->core->scratch, "%s/%s", namespace, name);
    struct gang *gang = map_get(&all->gangs, key);
    if (gang != NULL)
        return gang;
    gang = ALLOC(struct gang);
    gang->key = text_copy(key);
    gang->namespace = open_namespace(all, namespace);
    gang->task = (struct task){.run = gang_sync, .stage = STAGE_JOBS};
    gang->slot = (struct write_slot){.methods = &methods, .task = &gang->task};
    gang->parent_name.kind = KIND_COUNT;
    list_append(&gang->namespace->gangs, &gang->sibling);
    map_put(&all->gangs, gang->key, gang);
    return gang;
}

void pod_join_gang(struct pods *all, struct pod_record *record)
{
    const struct queued_pod *pod = record->pod;
    struct arena *scratch = &all->core->scratch;
    const char *name = queued_pod_workload_name(scratch, cache_lookup(all->core->cache), pod);
    /* No Workload can have this name, so the pod waits alone for its LeaderWorkerSet. */
    struct gang *gang =
        open_gang(all, pod->meta.namespace,
                  name != NULL ? name : arena_format(scratch, "?%s", pod->meta.uid));
    if (record->gang != NULL && record->gang != gang) {
        if (record->gang->owner.object == &pod->meta)
            record->gang->owner.object = NULL;
        wake(record->gang);
    }
    record->gang = gang;
    record->slot.task = &gang->task;
    gang->had_pods = true;
    list_append(&gang->pods, &record->link);
    wake(gang);
}

static void pod_changed(struct pods *all, const char *key, const struct queued_pod *pod)
{
    static const struct write_methods methods = {pod_request_plan, pod_request_done};
    struct pod_record *record = map_get(&all->records, key);
    /* A reply may show a pod that the watch does not. */
    if (pod != NULL && !pod->managed)
        pod = NULL;
    if (record != NULL && record->gang->owner.object == &record->pod->meta) {
        record->gang->owner.object = pod == NULL ? NULL : &pod->meta;
        if (record->gang->owner.traits != NULL)
            record->gang->owner.traits = pod == NULL ? NULL : &pod->traits;
    }
    if (pod == NULL && record != NULL) {
        wake(record->gang);
        record_free(all, record);
    }
    if (pod == NULL)
        return;
    if (record == NULL) {
        record = ALLOC(struct pod_record);
        record->key = text_copy(key);
        record->slot.methods = &methods;
        map_put(&all->records, record->key, record);
    }
    record->pod = pod;
    record->placed_against = 0;
    pod_join_gang(all, record);
}

static void workload_changed(struct pods *all, const struct object *object, bool deleted)
{
    const struct workload_object *workload = (const struct workload_object *)object;
    struct gang *gang = !deleted && workload->owner_kind == KIND_QUEUED_POD
                            ? open_gang(all, object->namespace, object->name)
                            : map_get(&all->gangs, object->key);
    if (gang == NULL)
        return;
    gang->workload_gone = deleted;
    if (deleted) {
        gang->workload = NULL;
        gang->owners_read = 0;
    }
    wake(gang);
}

static void parent_changed(struct pods *all, const struct object *parent, bool came_or_went)
{
    const struct pod_namespace *namespace = map_get(&all->namespaces, parent->namespace);
    struct vector movers = {0};
    if (namespace == NULL)
        return;
    LIST_FOR_EACH (struct gang, gang, &namespace->gangs, sibling) {
        if (gang->parent_name.kind == parent->kind &&
            text_equal(gang->parent_name.name, parent->name))
            wake(gang);
        if (!came_or_went || parent->kind != KIND_LEADER_WORKER_SET)
            continue;
        LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
            /* One whose start may land stays with the Workload that it would run on. */
            if (!pod_is_starting(record) && record->pod->parent.kind == parent->kind &&
                text_equal(record->pod->parent.name, parent->name))
                vector_push(&movers, record);
        }
    }
    VECTOR_FOR_EACH (struct pod_record, record, &movers)
        pod_join_gang(all, record);
    vector_release(&movers);
}

/* Its status changes with every pod, and says nothing that the pods do not. */
static bool same_parent(const struct object *old, const struct object *new)
{
    const struct workload_spec *before = &((const struct pod_parent *)old)->terms;
    const struct workload_spec *after = &((const struct pod_parent *)new)->terms;
    if (old->generation != new->generation || old->deleting != new->deleting ||
        old->problems != NULL || new->problems != NULL)
        return false;
    return text_equal(before->queue_name, after->queue_name) &&
           text_equal(before->priority_class, after->priority_class) &&
           text_equal(before->gated_by, after->gated_by) &&
           before->max_execution_seconds == after->max_execution_seconds;
}

/* NULL stands for every namespace. */
static void wake_namespace(struct pods *all, const char *name)
{
    const struct pod_namespace *namespace = map_get(&all->namespaces, name);
    if (name == NULL) {
        MAP_FOR_EACH (struct gang, gang, &all->gangs)
            wake(gang);
    } else if (namespace != NULL) {
        LIST_FOR_EACH (struct gang, gang, &namespace->gangs, sibling)
            wake(gang);
    }
}

void pods_changed(struct pods *all, const struct object *old, const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    enum kind_id kind = object->kind;
    bool came_or_went = old == NULL || new == NULL;
    if (kind == KIND_QUEUED_POD) {
        pod_changed(all, object->key, (const struct queued_pod *)new);
    } else if (kind == KIND_WORKLOAD) {
        workload_changed(all, object, new == NULL);
    } else if (kind == KIND_STATEFUL_SET || kind == KIND_LEADER_WORKER_SET) {
        if (came_or_went || !same_parent(old, new))
            parent_changed(all, object, came_or_went);
    } else if (!cache_is_synced(all->core->cache)) {
        return;
    } else if (kind == KIND_NAMESPACE) {
        if (came_or_went || old->deleting != new->deleting || namespace_labels_changed(old, new))
            wake_namespace(all, object->name);
    } else if (kind == KIND_LOCAL_QUEUE || kind == KIND_CLUSTER_QUEUE) {
        if (came_or_went)
            wake_namespace(all, object->namespace);
    } else if (kind == KIND_CONCURRENCY_POLICY || kind == KIND_CLUSTER_CONCURRENCY_POLICY) {
        if (came_or_went || old->generation != new->generation)
            wake_namespace(all, object->namespace);
    }
}

const char *pods_why_waiting(const struct pods *all, const struct object *pod)
{
    const struct pod_record *record = map_get(&all->records, pod->key);
    return record == NULL ? NULL : record->notice;
}
