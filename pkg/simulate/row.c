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

struct json *trace_row_job(struct arena *arena, const struct trace_row *row, const char *name)
{
    struct json *job = json_new(arena, JSON_OBJECT);
    json_put_text(job, "apiVersion", kind_get(KIND_JOB)->api_version);
    json_put_text(job, "kind", kind_get(KIND_JOB)->name);
    struct json *metadata = json_open_object(job, "metadata");
    json_put_text(metadata, "name", name);
    json_put_text(metadata, "namespace", row->namespace);
    struct json *labels = json_open_object(metadata, "labels");
    json_put_text(labels, LABEL_QUEUE_NAME, row->queue);
    int64_t value;
    const char *class = class_of(arena, row->priority, &value);
    if (row->priority != NULL)
        json_put_text(labels, LABEL_PRIORITY_CLASS, class != NULL ? class : row->priority);

    struct json *spec = json_open_object(job, "spec");
    json_put_bool(spec, "suspend", true);
    json_put_int(spec, "parallelism", row->pods);
    struct json *pod = json_open_object(json_open_object(spec, "template"), "spec");
    struct json *container = json_open_object(json_open_array(pod, "containers"), NULL);
    struct json *requests = json_open_object(json_open_object(container, "resources"), "requests");
    for (size_t i = 0; i < row->requests.count; i++) {
        const struct resource_amount *request = &row->requests.items[i];
        json_put_text(requests, request->name,
                      quantity_format(request->amount, request->name).text);
    }
    return job;
}
