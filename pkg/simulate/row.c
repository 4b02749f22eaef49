/* The objects that a row of a trace stands for. */
#include "sluice/simulate.h"

/* The name of the class for a numeric priority, which no file is likely to use. */
static const char *class_of(struct arena *arena, const char *priority, int64_t *value)
{
    if (!text_to_int64(priority, value))
        return NULL;
    return arena_format(arena, "trace.%s%s", *value < 0 ? "minus" : "", priority);
}

void trace_row_prepare(struct virtual_cluster *cluster, const struct trace_row *row)
{
    struct arena arena = {0};
    int64_t value;
    const char *name = class_of(&arena, row->priority, &value);
    if (name != NULL &&
        virtual_cluster_find(cluster, KIND_WORKLOAD_PRIORITY_CLASS, NULL, name) == NULL) {
        struct json *class = json_new(&arena, JSON_OBJECT);
        json_put_text(json_open_object(class, "metadata"), "name", name);
        json_put_int(class, "value", value);
        virtual_cluster_put(cluster, KIND_WORKLOAD_PRIORITY_CLASS, class);
    }
    arena_release(&arena);
}

static struct json *new_object(struct arena *arena, enum kind_id kind, const struct trace_row *row,
                               const char *name)
{
    struct json *object = json_new(arena, JSON_OBJECT);
    struct json *metadata = json_open_object(object, "metadata");
    json_put_text(metadata, "name", name);
    json_put_text(metadata, "namespace", row->namespace);
    json_put_text(object, "apiVersion", kind_get(kind)->api_version);
    json_put_text(object, "kind", kind_get(kind)->name);
    return object;
}

static void put_template(struct json *parent, const struct trace_row *row)
{
    struct json *pod = json_open_object(json_open_object(parent, "template"), "spec");
    struct json *container = json_open_object(json_open_array(pod, "containers"), NULL);
    struct json *requests = json_open_object(json_open_object(container, "resources"), "requests");
    for (size_t i = 0; i < row->requests.count; i++) {
        const struct resource_amount *request = &row->requests.items[i];
        json_put_text(requests, request->name,
                      quantity_format(request->amount, request->name).text);
    }
}

struct json *trace_row_job(struct arena *arena, const struct trace_row *row, const char *name)
{
    struct json *job = new_object(arena, KIND_JOB, row, name);
    struct json *labels = json_open_object(json_open_object(job, "metadata"), "labels");
    json_put_text(labels, LABEL_QUEUE_NAME, row->queue);
    int64_t value;
    const char *class = class_of(arena, row->priority, &value);
    if (row->priority != NULL)
        json_put_text(labels, LABEL_PRIORITY_CLASS, class != NULL ? class : row->priority);
    struct json *spec = json_open_object(job, "spec");
    json_put_bool(spec, "suspend", true);
    json_put_int(spec, "parallelism", row->pods);
    put_template(spec, row);
    return job;
}

static bool depends_on_job(const struct virtual_cluster *cluster, const struct trace_row *row)
{
    const struct map *objects = cluster->objects;
    const struct settings *settings = cluster->settings;
    const struct namespace_object *namespace = (const struct namespace_object *)manager_find(
        cluster->manager, KIND_NAMESPACE, NULL, row->namespace);
    return objects[KIND_PLACEMENT_POLICY].count > 0 || objects[KIND_CONCURRENCY_POLICY].count > 0 ||
           objects[KIND_CLUSTER_CONCURRENCY_POLICY].count > 0 ||
           (row->priority == NULL && objects[KIND_PRIORITY_CLASS].count > 0) ||
           !settings->batch_jobs || namespace == NULL ||
           !selector_matches(&settings->managed_namespaces, &namespace->labels);
}

struct json *trace_row_workload(const struct virtual_cluster *cluster, struct arena *arena,
                                const struct trace_row *row, const char *name)
{
    int64_t priority = 0;
    if (depends_on_job(cluster, row))
        return NULL;
    struct json *workload = new_object(arena, KIND_WORKLOAD, row, name);
    struct json *spec = json_open_object(workload, "spec");
    if (row->priority != NULL && !text_to_int64(row->priority, &priority)) {
        const struct priority_class_object *class =
            (const struct priority_class_object *)manager_find(
                cluster->manager, KIND_WORKLOAD_PRIORITY_CLASS, NULL, row->priority);
        if (class == NULL)
            return NULL;
        priority = class->value;
        struct json *reference = json_open_object(spec, "priorityClassRef");
        json_put_text(reference, "group", KUEUE_GROUP);
        json_put_text(reference, "name", row->priority);
    }
    json_put_text(spec, "queueName", row->queue);
    json_put_int(spec, "priority", priority);
    struct json *pod_set = json_open_object(json_open_array(spec, "podSets"), NULL);
    json_put_text(pod_set, "name", DEFAULT_POD_SET);
    json_put_int(pod_set, "count", row->pods);
    put_template(pod_set, row);
    return workload;
}
