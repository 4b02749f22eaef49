/* The pod templates inside a job's document. */
#include "sluice/api.h"

struct job_pod_set job_placeholder_pod_set(struct arena *arena)
{
    struct json *template = json_new(arena, JSON_OBJECT);
    struct json *containers = json_open_array(json_open_object(template, "spec"), "containers");
    json_put_text(json_open_object(containers, NULL), "name", "none");
    return (struct job_pod_set){.name = DEFAULT_POD_SET, .path = "spec", .template = template};
}

static bool check_pod_sets(const struct job_pod_sets *sets, struct error *error)
{
    for (size_t i = 0; i < sets->count; i++) {
        const struct job_pod_set *set = &sets->items[i];
        if (!name_is_valid(set->name) || strchr(set->name, '.') != NULL ||
            !label_value_is_valid(set->name))
            return error_set(error, "%s: \"%s\" cannot be the name of a pod set", set->path,
                             set->name);
        if (set->count < 0)
            return error_set(error, "%s: the number of pods is negative", set->path);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(sets->items[earlier].name, set->name) == 0)
                return error_set(error, "%s: two pod sets are named \"%s\"", set->path, set->name);
        }
    }
    return sets->count > 0 || error_set(error, "spec: holds no pod template");
}

bool job_list_pod_sets(const struct kind *kind, const struct lookup *lookup, struct arena *arena,
                       const struct json *document, struct job_pod_sets *sets, struct error *error)
{
    sets->count = 0;
    if (kind->adapter->pod_sets(kind, lookup, arena, document, sets, error) &&
        check_pod_sets(sets, error))
        return true;
    sets->items[0] = job_placeholder_pod_set(arena);
    sets->count = 1;
    return false;
}

static void remove_if_empty(struct json *parent, const char *key)
{
    if (json_count(json_get(parent, key)) == 0)
        json_remove(parent, key);
}

void job_template_merge(struct json *template, const struct json *change)
{
    json_merge(template, change);
    remove_if_empty(json_open_object(template, "metadata"), "labels");
    remove_if_empty(json_open_object(template, "metadata"), "annotations");
    remove_if_empty(template, "metadata");
}

struct json *job_workload_template(struct arena *arena, const struct json *template)
{
    static const char *const added_labels[] = {
        "job-name",        "controller-uid",    LABEL_CONTROLLER_UID, LABEL_POD_SET,
        LABEL_LOCAL_QUEUE, LABEL_CLUSTER_QUEUE, LABEL_OWNER_UID};
    if (!json_is(template, JSON_OBJECT))
        return json_new(arena, JSON_OBJECT);
    struct json *copy = json_copy(arena, template);
    struct json *metadata = json_open_object(copy, "metadata");
    for (size_t i = 0; i < ARRAY_LENGTH(added_labels); i++)
        json_remove(json_open_object(metadata, "labels"), added_labels[i]);
    if (json_get(metadata, "annotations") != NULL)
        json_remove(json_open_object(metadata, "annotations"), ANNOTATION_WORKLOAD);
    return copy;
}
