/* The order of a ClusterQueue's line, and Kueue's summary of it. */
#include "situation.h"

static int compare_places(const void *a, const void *b)
{
    const struct queue_item *first = &((const struct workload *)a)->place;
    const struct queue_item *second = &((const struct workload *)b)->place;
    return a == b ? 0 : queue_item_before(first, second) ? -1 : 1;
}

/* As the queues' status counts them. */
static bool is_pending(const struct workload *workload)
{
    return workload->holding == NULL && state_of(workload) == STATE_PENDING &&
           (workload->stored == NULL || workload->stored->spec.gated_by == NULL) &&
           workload->local_queue->object->stop == STOP_NONE;
}

static void collect(const struct cluster_queue *queue, bool held_too, struct vector *workloads)
{
    LIST_FOR_EACH (struct local_queue, local, &queue->local_queues, sibling) {
        LIST_FOR_EACH (struct workload, workload, &local->members, member.link) {
            if (workload->place.class != NULL || workload->claim != NULL ||
                (held_too && is_pending(workload)))
                vector_push(workloads, workload);
        }
    }
    vector_sort(workloads, compare_places);
}

void line_list(const struct cluster_queue *queue, struct vector *workloads)
{
    collect(queue, queue->state != QUEUE_ACTIVE, workloads);
}

static void put_reference(struct json *references, const char *api_version, const char *kind,
                          const char *name, const char *uid)
{
    struct json *reference = json_open_object(references, NULL);
    json_put_text(reference, "apiVersion", api_version);
    json_put_text(reference, "kind", kind);
    json_put_text(reference, "name", name);
    json_put_text(reference, "uid", uid);
}

static struct json *pending_item(struct arena *arena, const struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    struct identity identity = identity_of(arena, workload);
    struct json *item = json_new(arena, JSON_OBJECT);
    struct json *metadata = json_open_object(item, "metadata");
    json_put_text(metadata, "name", identity.workload);
    json_put_text(metadata, "namespace", identity.namespace);
    json_put_text(metadata, "creationTimestamp",
                  time_format(stored != NULL ? stored->meta.created_at : identity.created_at).text);
    if (!text_equal(identity.kind, "Workload"))
        put_reference(json_open_array(metadata, "ownerReferences"), identity.api_version,
                      identity.kind, identity.name, identity.uid);
    JSON_FOR_EACH (owner, stored == NULL ? NULL : stored->other_owners)
        put_reference(json_open_array(metadata, "ownerReferences"),
                      json_text(json_get(owner, "apiVersion")), json_text(json_get(owner, "kind")),
                      json_text(json_get(owner, "name")), json_text(json_get(owner, "uid")));
    json_put_int(item, "priority", workload->place.priority);
    json_put_text(item, "localQueueName", workload->local_queue->object->meta.name);
    return item;
}

static void visit_page(const struct vector *line, const struct local_queue *only,
                       const struct line_page *page, json_stream_handler *visit, void *context)
{
    struct arena counters = {0}, arena = {0};
    struct map seen = {0}; /* how many of each LocalQueue */
    for (size_t i = 0; i < line->count; i++) {
        const struct workload *workload = line->items[i];
        size_t *count = map_get(&seen, workload->local_queue->key);
        if (count == NULL)
            map_put(&seen, workload->local_queue->key, count = ARENA_NEW(&counters, size_t, 1));
        size_t local_position = (*count)++, position = only != NULL ? local_position : i;
        if ((only != NULL && workload->local_queue != only) || position < page->offset ||
            position - page->offset >= page->limit)
            continue;
        struct json *item = pending_item(&arena, workload);
        json_put_int(item, "positionInClusterQueue", (int64_t)i);
        json_put_int(item, "positionInLocalQueue", (int64_t)local_position);
        visit(context, item);
        arena_reset(&arena);
    }
    map_release(&seen);
    arena_release(&counters);
    arena_release(&arena);
}

bool explain_each_pending(const struct explainer *explainer, const struct line_page *page,
                          json_stream_handler *visit, void *context)
{
    const struct cluster_queues *all = explainer->workloads->queues;
    const struct local_queue *only = NULL;
    const struct cluster_queue *queue = NULL;
    if (page->namespace != NULL) {
        char *key = text_format("%s/%s", page->namespace, page->name);
        only = map_get(&all->local_queues, key);
        queue = only == NULL ? NULL : only->cluster_queue;
        free(key);
    } else {
        queue = map_get(&all->by_name, page->name);
    }
    if (queue == NULL || (only == NULL && queue->object == NULL))
        return false;
    struct vector line = {0};
    collect(queue, true, &line);
    visit_page(&line, only, page, visit, context);
    vector_release(&line);
    return true;
}
