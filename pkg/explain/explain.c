/* Finds what a question is about, and puts a job's answer together. */
#include "situation.h"

static bool is_named(const struct question *question, const char *kind, const char *name)
{
    return text_equal(name, question->name) && text_equal(kind, question->kind);
}

static bool belongs_to(const struct workload *workload, const struct question *question)
{
    const struct object *job = workload->owner == NULL ? NULL : workload->owner->object;
    if (job != NULL && is_named(question, job->type->name, job->name))
        return true;
    JSON_FOR_EACH (owner, workload->stored == NULL ? NULL : workload->stored->other_owners)
        if (is_named(question, json_text(json_get(owner, "kind")),
                     json_text(json_get(owner, "name"))))
            return true;
    return false;
}

/* Of several, as a LeaderWorkerSet has, one that waits is the one to explain. */
static bool is_more_telling(const struct workload *a, const struct workload *b)
{
    static const int interest[] = {
        [STATE_PENDING] = 3,  [STATE_RESERVED] = 2,  [STATE_STOPPING] = 2, [STATE_DEACTIVATED] = 2,
        [STATE_ADMITTED] = 1, [STATE_CANCELLED] = 0, [STATE_FINISHED] = 0};
    int order = COMPARE(interest[state_of(a)], interest[state_of(b)]);
    return order != 0 ? order > 0 : queue_item_before(&a->place, &b->place);
}

static struct workload *find_workload(const struct inquiry *inquiry,
                                      const struct question *question)
{
    const struct map *all = &inquiry->explainer->workloads->by_key;
    const char *prefix = arena_format(inquiry->arena, "%s/", question->namespace);
    if (text_equal(question->kind, "Workload"))
        return map_get(all, arena_format(inquiry->arena, "%s%s", prefix, question->name));
    struct workload *found = NULL;
    MAP_FOR_EACH (struct workload, workload, all)
        if (text_has_prefix(workload->key, prefix) && belongs_to(workload, question) &&
            (found == NULL || is_more_telling(workload, found)))
            found = workload;
    return found;
}

static const struct object *find_outsider(const struct inquiry *inquiry,
                                          const struct question *question)
{
    bool pod = text_equal(question->kind, "Pod");
    if (!pod && !text_equal(question->kind, "RunnerJob"))
        return NULL;
    return cache_find(inquiry->explainer->workloads->core->cache,
                      pod ? KIND_QUEUED_POD : KIND_RUNNER_JOB, question->namespace, question->name);
}

static void put_admission(const struct admission *admission, struct json *answer)
{
    for (size_t i = 0; i < admission->pod_set_count; i++) {
        const struct pod_set_assignment *set = &admission->pod_sets[i];
        for (size_t r = 0; r < set->resource_count; r++) {
            const struct assigned_resource *resource = &set->resources[r];
            struct json *item = json_open_object(json_open_array(answer, "holds"), NULL);
            json_put_text(item, "podSet", set->name);
            json_put_int(item, "pods", set->count);
            json_put_text(item, "flavor", resource->flavor);
            json_put_text(item, "resource", resource->resource);
            put_quantity(item, "amount", resource->amount, resource->resource);
        }
    }
}

static struct json *explain_job(struct inquiry *inquiry, struct workload *workload)
{
    struct vector line = {0};
    if (state_of(workload) == STATE_PENDING && queue_of(workload) != NULL)
        line_list(queue_of(workload), &line);
    size_t position = line.count;
    while (position > 0 && line.items[position - 1] != workload)
        position--;
    struct situation situation =
        situation_of(inquiry, workload, position > 1 ? line.items[0] : NULL);
    struct json *answer = json_new(inquiry->arena, JSON_OBJECT);
    situation_put(workload, &situation, position, answer);
    if (position > 0)
        json_put_int(answer, "lineLength", (int64_t)line.count);
    vector_release(&line);
    if (situation.first_step != NULL)
        json_put_text(answer, "firstStep", situation.first_step);
    if (workload->stored != NULL && workload_is_reserving(workload->stored))
        put_admission(workload->stored->status.admission, answer);
    if (workload->entrant != NULL)
        groups_put(inquiry, workload, answer);
    if (workload->place.class != NULL)
        flavors_put(inquiry, workload, answer);
    if (text_equal(situation.blocker, BLOCKER_AHEAD) ||
        text_equal(situation.blocker, BLOCKER_QUOTA) ||
        text_equal(situation.blocker, BLOCKER_NEVER))
        remedies_put(inquiry, workload, answer);
    return answer;
}

static struct json *answer_to(struct inquiry *inquiry, const struct question *question)
{
    if (text_equal(question->kind, "ClusterQueue"))
        return explain_cluster_queue(inquiry, question->name);
    if (text_equal(question->kind, "ResourceFlavor"))
        return explain_flavor(inquiry, question->name);
    if (question->namespace == NULL)
        return NULL;
    if (text_equal(question->kind, "LocalQueue"))
        return explain_local_queue(inquiry, question->namespace, question->name);
    const struct object *outsider = find_outsider(inquiry, question);
    struct situation situation;
    if (outsider != NULL && situation_of_outsider(inquiry, outsider, &situation)) {
        struct json *answer = json_new(inquiry->arena, JSON_OBJECT);
        outsider_put(outsider, &situation, answer);
        return answer;
    }
    struct workload *workload = outsider != NULL ? workload_of_outsider(inquiry, outsider)
                                                 : find_workload(inquiry, question);
    return workload == NULL ? NULL : explain_job(inquiry, workload);
}

struct json *explain_object(const struct explainer *explainer, const struct question *question,
                            struct arena *arena)
{
    struct inquiry inquiry = {.explainer = explainer, .arena = arena};
    /* The right to ask about these says nothing of any namespace. */
    bool cluster_wide =
        text_equal(question->kind, "ClusterQueue") || text_equal(question->kind, "ResourceFlavor");
    if (!question->sees_all)
        inquiry.only_namespace =
            cluster_wide || question->namespace == NULL ? "" : question->namespace;
    struct json *answer = answer_to(&inquiry, question);
    inquiry_release(&inquiry);
    return answer;
}
