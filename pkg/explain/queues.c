/* Why a queue admits nothing, and what the finalizer of a queue or a flavor waits for. */
#include "situation.h"

static struct json *begin(const struct inquiry *inquiry, const struct object *object,
                          const char *state)
{
    struct json *answer = json_new(inquiry->arena, JSON_OBJECT);
    json_put_text(answer, "apiVersion", object->type->api_version);
    json_put_text(answer, "kind", object->type->name);
    if (object->namespace != NULL)
        json_put_text(answer, "namespace", object->namespace);
    json_put_text(answer, "name", object->name);
    json_put_text(answer, "state", state);
    if (!object->deleting)
        return answer;
    struct json *deletion = json_open_object(answer, "deletion");
    for (size_t i = 0; i < object->finalizer_count; i++)
        if (!text_equal(object->finalizers[i], FINALIZER_IN_USE))
            json_put_text(json_open_array(deletion, "otherFinalizers"), NULL,
                          object->finalizers[i]);
    return answer;
}

static int compare_holdings(const void *a, const void *b)
{
    return strcmp(((const struct holding *)a)->workload->key,
                  ((const struct holding *)b)->workload->key);
}

/* Releases holdings. */
static void put_awaited(const struct inquiry *inquiry, struct vector *holdings, struct json *answer)
{
    struct json *deletion = json_open_object(answer, "deletion");
    json_put_int(deletion, "jobCount", (int64_t)holdings->count);
    struct json *jobs = json_open_array(deletion, "jobs");
    vector_sort(holdings, compare_holdings);
    VECTOR_FOR_EACH (const struct holding, holding, holdings) {
        struct identity identity = identity_of(inquiry->arena, holding->workload);
        if (json_count(jobs) < NAMED_MAX && inquiry_may_name(inquiry, identity.namespace))
            identity_put(&identity, json_open_object(jobs, NULL));
    }
    vector_release(holdings);
}

static void put_quotas(const struct cluster_queue *queue, struct json *answer)
{
    for (size_t g = 0; g < queue->group_count; g++) {
        const struct quota_group *group = &queue->groups[g];
        for (size_t i = 0; i < group->flavor_count * group->resource_count; i++) {
            const struct cell *cell = group->cells[i];
            if (cell == NULL)
                continue;
            struct json *item = json_open_object(json_open_array(answer, "quotas"), NULL);
            json_put_text(item, "flavor", cell->flavor);
            json_put_text(item, "resource", cell->resource);
            put_quantity(item, "nominal", cell->nominal, cell->resource);
            put_quantity(item, "used", cell_usage(cell, LAYER_NOW), cell->resource);
            put_quantity(item, "free", cell_available(cell, LAYER_ALL), cell->resource);
        }
    }
}

static void put_cause(const struct cluster_queue *queue, struct json *answer)
{
    if (queue->state == QUEUE_ACTIVE)
        return;
    const char *name = queue->node->name;
    json_put_text(answer, "blocker", "ClusterQueue");
    json_put_text(answer, "reason", queue->object != NULL ? queue->reason : "NotFound");
    json_put_text(answer, "message",
                  arena_format(answer->arena, "ClusterQueue %s %s", name,
                               queue->object != NULL ? queue->cause : "doesn't exist"));
    if (queue->state == QUEUE_SUSPENDED)
        json_put_text(answer, "firstStep",
                      arena_format(answer->arena, "kubectl sluice resume clusterqueue/%s", name));
}

struct json *explain_cluster_queue(struct inquiry *inquiry, const char *name)
{
    const struct cluster_queue *queue =
        map_get(&inquiry->explainer->workloads->queues->by_name, name);
    if (queue == NULL || queue->object == NULL)
        return NULL;
    struct json *answer = begin(inquiry, &queue->object->meta, queue_state_name(queue->state));
    put_cause(queue, answer);
    size_t pending = 0;
    LIST_FOR_EACH (struct local_queue, local, &queue->local_queues, sibling)
        pending += local->tally.pending;
    json_put_int(answer, "pending", (int64_t)pending);
    json_put_int(answer, "holding", (int64_t)queue->holders.count);
    put_quotas(queue, answer);
    if (queue->object->meta.deleting) {
        struct vector holdings = {0};
        LIST_FOR_EACH (struct holding, holding, &queue->holders, member.link)
            vector_push(&holdings, holding);
        put_awaited(inquiry, &holdings, answer);
    }
    return answer;
}

struct json *explain_local_queue(struct inquiry *inquiry, const char *namespace, const char *name)
{
    const struct local_queue *queue =
        map_get(&inquiry->explainer->workloads->queues->local_queues,
                arena_format(inquiry->arena, "%s/%s", namespace, name));
    if (queue == NULL || queue->object == NULL)
        return NULL;
    const struct object *object = &queue->object->meta;
    struct json *answer =
        begin(inquiry, object, local_queue_is_active(queue) ? "Active" : "Inactive");
    json_put_text(answer, "clusterQueue", queue->cluster_queue->node->name);
    if (object->problems == NULL && queue->object->stop == STOP_NONE) {
        put_cause(queue->cluster_queue, answer);
    } else {
        json_put_text(answer, "blocker", "LocalQueue");
        json_put_text(answer, "reason", object->problems != NULL ? "InvalidSpec" : "Stopped");
        json_put_text(answer, "message",
                      object->problems != NULL
                          ? object->problems->message
                          : arena_format(inquiry->arena, "LocalQueue %s is stopped", name));
    }
    json_put_int(answer, "pending", (int64_t)queue->tally.pending);
    json_put_int(answer, "holding", (int64_t)queue->tally.reserving);
    put_quotas(queue->cluster_queue, answer);
    return answer;
}

static bool names_flavor(const struct quota_spec *spec, const char *name)
{
    for (size_t g = 0; g < spec->group_count; g++)
        for (size_t f = 0; f < spec->groups[g].flavor_count; f++)
            if (text_equal(spec->groups[g].flavors[f].flavor, name))
                return true;
    return false;
}

static int compare_objects(const void *a, const void *b)
{
    return strcmp(((const struct object *)a)->name, ((const struct object *)b)->name);
}

static void put_users(const struct cache *cache, enum kind_id kind, const char *flavor,
                      struct json *names)
{
    struct vector users = {0};
    MAP_FOR_EACH (struct object, object, cache_objects(cache, kind))
        if (names_flavor(kind == KIND_COHORT ? &((struct cohort_object *)object)->quota
                                             : &((struct cluster_queue_object *)object)->quota,
                         flavor))
            vector_push(&users, object);
    vector_sort(&users, compare_objects);
    VECTOR_FOR_EACH (const struct object, user, &users)
        json_put_text(names, NULL, user->name);
    vector_release(&users);
}

static bool holds_flavor(const struct holding *holding, const char *flavor)
{
    for (size_t i = 0; i < holding->charges.count; i++)
        if (text_equal(holding->charges.items[i].cell->flavor, flavor))
            return true;
    return false;
}

struct json *explain_flavor(struct inquiry *inquiry, const char *name)
{
    const struct workloads *workloads = inquiry->explainer->workloads;
    const struct cache *cache = workloads->core->cache;
    const struct object *flavor = cache_get(cache, KIND_RESOURCE_FLAVOR, name);
    if (flavor == NULL)
        return NULL;
    const char *usable = flavor->problems != NULL ? "Invalid" : "Active";
    struct json *answer = begin(inquiry, flavor, flavor->deleting ? "Terminating" : usable);
    if (flavor->problems != NULL) {
        json_put_text(answer, "blocker", "Invalid");
        json_put_text(answer, "message",
                      arena_format(inquiry->arena, "It freezes the queues that name it: %s",
                                   flavor->problems->message));
    }
    put_users(cache, KIND_CLUSTER_QUEUE, name, json_open_array(answer, "clusterQueues"));
    put_users(cache, KIND_COHORT, name, json_open_array(answer, "cohorts"));
    if (flavor->deleting) {
        struct vector holdings = {0};
        MAP_FOR_EACH (const struct workload, workload, &workloads->by_key)
            if (workload->holding != NULL && holds_flavor(workload->holding, name))
                vector_push(&holdings, workload->holding);
        put_awaited(inquiry, &holdings, answer);
    }
    return answer;
}
