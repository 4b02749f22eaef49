/* Every job, with its state, its place in line and why it waits. */
#include "situation.h"

struct entry {
    struct workload *workload;
    enum job_state state;
    size_t position;
    const struct workload *ahead;
};

static bool has_labels(const struct job_filter *filter, const struct object *job)
{
    return !filter->labels.present || selector_matches(&filter->labels, labels_of_job(job));
}

static bool is_wanted(const struct job_filter *filter, const struct workload *workload)
{
    const struct cluster_queue *queue = queue_of(workload);
    const struct local_queue *local = workload->local_queue;
    size_t length = strcspn(workload->key, "/");
    if (filter->namespace != NULL &&
        (strlen(filter->namespace) != length || !text_has_prefix(workload->key, filter->namespace)))
        return false;
    if (filter->local_queue != NULL &&
        (local == NULL || !text_equal(local->key + length + 1, filter->local_queue)))
        return false;
    if (filter->cluster_queue != NULL &&
        (queue == NULL || !text_equal(queue->node->name, filter->cluster_queue)))
        return false;
    const struct object *job = workload->owner == NULL ? NULL : workload->owner->object;
    /* A RunnerJob's Workload speaks for it only while it waits for slots. */
    if (job != NULL && job->kind == KIND_RUNNER_JOB && state_of(workload) != STATE_PENDING)
        return false;
    return (filter->finished_too || state_of(workload) < STATE_CANCELLED) &&
           has_labels(filter, job);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    const char *keys[] = {a->workload->key, b->workload->key};
    size_t lengths[] = {strcspn(keys[0], "/"), strcspn(keys[1], "/")};
    int order = strncmp(keys[0], keys[1], MIN_OF(lengths[0], lengths[1]));
    if (order != 0 || lengths[0] != lengths[1])
        return order != 0 ? order : COMPARE(lengths[0], lengths[1]);
    const struct local_queue *queues[] = {a->workload->local_queue, b->workload->local_queue};
    if (queues[0] != queues[1])
        return strcmp(queues[0] ? queues[0]->key : "", queues[1] ? queues[1]->key : "");
    if (a->state != b->state)
        return COMPARE(a->state, b->state);
    if ((a->position == 0) != (b->position == 0))
        return a->position == 0 ? 1 : -1;
    return a == b ? 0 : queue_item_before(&a->workload->place, &b->workload->place) ? -1 : 1;
}

static void number_lines(const struct map *entries)
{
    struct map queues = {0};
    MAP_FOR_EACH (const struct entry, entry, entries) {
        struct cluster_queue *queue = queue_of(entry->workload);
        if (queue != NULL && entry->state == STATE_PENDING)
            map_put(&queues, queue->node->name, queue);
    }
    MAP_FOR_EACH (const struct cluster_queue, queue, &queues) {
        struct vector line = {0};
        line_list(queue, &line);
        for (size_t i = 0; i < line.count; i++) {
            struct entry *entry = map_get(entries, ((struct workload *)line.items[i])->key);
            if (entry != NULL) {
                entry->position = i + 1;
                entry->ahead = i > 0 ? line.items[0] : NULL;
            }
        }
        vector_release(&line);
    }
    map_release(&queues);
}

static int compare_outsiders(const void *first, const void *second)
{
    const struct object *a = first, *b = second;
    int order = strcmp(a->namespace, b->namespace);
    order = order != 0 ? order : COMPARE(a->created_at, b->created_at);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static void visit_outsiders(const struct inquiry *inquiry, const struct job_filter *filter,
                            enum kind_id kind, json_stream_handler *visit, void *context)
{
    struct vector jobs = {0};
    struct arena row = {0};
    struct inquiry brief = {.explainer = inquiry->explainer, .arena = &row};
    MAP_FOR_EACH (struct object, job,
                  cache_objects(inquiry->explainer->workloads->core->cache, kind))
        if ((filter->namespace == NULL || text_equal(job->namespace, filter->namespace)) &&
            has_labels(filter, job))
            vector_push(&jobs, job);
    vector_sort(&jobs, compare_outsiders);
    VECTOR_FOR_EACH (const struct object, job, &jobs) {
        struct situation situation;
        if (situation_of_outsider(&brief, job, &situation) &&
            (filter->finished_too || situation.state < STATE_CANCELLED) &&
            (kind == KIND_RUNNER_JOB || workload_of_outsider(&brief, job) == NULL)) {
            struct json *item = json_new(&row, JSON_OBJECT);
            outsider_put(job, &situation, item);
            visit(context, item);
        }
        arena_reset(&row);
    }
    vector_release(&jobs);
    arena_release(&row);
}

void explain_each_job(const struct explainer *explainer, const struct job_filter *filter,
                      json_stream_handler *visit, void *context)
{
    struct arena arena = {0}, row = {0};
    struct inquiry inquiry = {explainer, &arena, .only_namespace = filter->namespace};
    struct map by_key = {0};
    struct vector entries = {0};
    MAP_FOR_EACH (struct workload, workload, &explainer->workloads->by_key) {
        if (!is_wanted(filter, workload))
            continue;
        struct entry *entry = ARENA_NEW(&arena, struct entry, 1);
        *entry = (struct entry){.workload = workload, .state = state_of(workload)};
        map_put(&by_key, workload->key, entry);
        vector_push(&entries, entry);
    }
    number_lines(&by_key);
    vector_sort(&entries, compare_entries);
    VECTOR_FOR_EACH (const struct entry, entry, &entries) {
        struct situation situation = situation_of(&inquiry, entry->workload, entry->ahead);
        struct json *item = json_new(&row, JSON_OBJECT);
        situation_put(entry->workload, &situation, entry->position, item);
        visit(context, item);
        arena_reset(&row);
    }
    if (filter->local_queue == NULL && filter->cluster_queue == NULL) {
        visit_outsiders(&inquiry, filter, KIND_QUEUED_POD, visit, context);
        visit_outsiders(&inquiry, filter, KIND_RUNNER_JOB, visit, context);
    }
    vector_release(&entries);
    map_release(&by_key);
    inquiry_release(&inquiry);
    arena_release(&arena);
    arena_release(&row);
}
