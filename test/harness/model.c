/* Reads queues and cohorts from the store, and works out what fits in them. */
#include "model.h"

#include "tree.h"

const char *model_flavor_name(size_t flavor)
{
    static const char *const names[MODEL_FLAVORS] = {"fast", "slow", "roomy"};
    return names[flavor];
}

const char *model_resource_name(size_t resource)
{
    static const char *const names[MODEL_RESOURCES] = {"cpu", "memory"};
    return names[resource];
}

static int64_t whole(const struct json *amount, int64_t fallback)
{
    int64_t value = fallback;
    if (amount != NULL && !text_to_int64(amount->text, &value))
        abort();
    return value;
}

static int find_node(const struct model *model, const char *name, bool is_queue)
{
    for (int i = 0; i < model->count; i++)
        if (model->nodes[i].is_queue == is_queue && text_equal(model->nodes[i].name, name))
            return i;
    return MODEL_NONE;
}

int model_queue(const struct model *model, const char *name)
{
    return find_node(model, name, true);
}

static int open_node(struct model *model, const char *name, bool is_queue)
{
    int found = find_node(model, name, is_queue);
    if (name == NULL || found != MODEL_NONE)
        return found;
    assert(model->count < MODEL_MAX_NODES);
    model->nodes[model->count] =
        (struct model_node){.name = name, .is_queue = is_queue, .parent = MODEL_NONE};
    return model->count++;
}

/* MODEL_NONE under a cycle. */
int model_root(const struct model *model, int node)
{
    for (int depth = 0; depth < model->count; depth++) {
        if (model->nodes[node].parent == MODEL_NONE)
            return node;
        node = model->nodes[node].parent;
    }
    return MODEL_NONE;
}

static void read_group(struct model_node *node, const struct store *store, const struct json *group,
                       size_t index)
{
    for (size_t f = 0; f < MODEL_FLAVORS; f++) {
        const struct json *flavor =
            tree_find(json_get(group, "flavors"), "name", model_flavor_name(f));
        if (flavor != NULL && node->is_queue &&
            store_get(store, TYPE_FLAVOR, NULL, model_flavor_name(f)) == NULL)
            node->frozen = true;
        for (size_t r = 0; r < MODEL_RESOURCES; r++) {
            const struct json *quota =
                tree_find(json_get(flavor, "resources"), "name", model_resource_name(r));
            if (quota != NULL)
                node->quotas[f][r] =
                    (struct model_quota){true, index, whole(json_get(quota, "nominalQuota"), 0),
                                         whole(json_get(quota, "borrowingLimit"), MODEL_NONE),
                                         whole(json_get(quota, "lendingLimit"), MODEL_NONE)};
        }
    }
}

static bool is_stopped(const struct json *queue)
{
    return text_has_prefix(tree_text(queue, "spec.stopPolicy"), "Hold");
}

static void read_node(struct model *model, const struct store *store, const struct json *object,
                      bool is_queue)
{
    struct model_node *node =
        &model->nodes[open_node(model, tree_text(object, "metadata.name"), is_queue)];
    node->object = object;
    node->parent = open_node(
        model, tree_text(object, is_queue ? "spec.cohortName" : "spec.parentName"), false);
    size_t index = 0;
    JSON_FOR_EACH (group, json_at(object, "spec.resourceGroups"))
        read_group(node, store, group, index++);
    if (!is_queue)
        return;
    const struct json *local = store_get(store, TYPE_LOCAL_QUEUE, "default", node->name);
    node->reachable = local != NULL && !is_stopped(local);
    node->stopped = is_stopped(object);
    node->checked = json_at(object, "spec.admissionChecksStrategy") != NULL;
    node->frozen |=
        node->checked && !tree_is_true(store_get(store, TYPE_CHECK, NULL, "budget"), "Active");
    node->frozen = node->frozen || json_at(object, "metadata.deletionTimestamp") != NULL ||
                   model_root(model, (int)(node - model->nodes)) == MODEL_NONE;
}

void model_read(struct model *model, const struct store *store)
{
    model->count = 0;
    MAP_FOR_EACH (const struct version, cohort, &store->current[TYPE_COHORT])
        read_node(model, store, cohort->object, false);
    MAP_FOR_EACH (const struct version, queue, &store->current[TYPE_CLUSTER_QUEUE])
        read_node(model, store, queue->object, true);
}

bool model_holds_quota(const struct json *workload)
{
    return json_at(workload, "status.admission") != NULL && !tree_is_true(workload, "Finished");
}

/* Its count, less the pods whose quota has been given back. */
static int64_t pods_needed(const struct json *workload, const struct json *set)
{
    const struct json *done =
        tree_find(json_at(workload, "status.reclaimablePods"), "name", tree_text(set, "name"));
    return json_int(json_get(set, "count"), 1) - json_int(json_get(done, "count"), 0);
}

struct amounts model_admitted_amounts(const struct json *workload)
{
    struct amounts amounts = {0};
    JSON_FOR_EACH (assignment, json_at(workload, "status.admission.podSetAssignments")) {
        const struct json *set =
            tree_find(json_at(workload, "spec.podSets"), "name", tree_text(assignment, "name"));
        int64_t count = json_int(json_get(assignment, "count"), 1);
        int64_t kept = MIN_OF(count, pods_needed(workload, set));
        for (size_t r = 0; kept > 0 && r < MODEL_RESOURCES; r++) {
            const char *resource = model_resource_name(r);
            const char *flavor = json_text(json_get(json_get(assignment, "flavors"), resource));
            for (size_t f = 0; f < MODEL_FLAVORS; f++)
                if (text_equal(flavor, model_flavor_name(f)))
                    amounts.of[f][r] +=
                        whole(json_get(json_get(assignment, "resourceUsage"), resource), 0) * kept /
                        count;
        }
    }
    return amounts;
}

void model_charge(struct model *model, const struct json *workload, int sign)
{
    int queue = model_queue(model, tree_text(workload, "status.admission.clusterQueue"));
    struct amounts amounts = model_admitted_amounts(workload);
    for (size_t f = 0; queue != MODEL_NONE && f < MODEL_FLAVORS; f++)
        for (size_t r = 0; r < MODEL_RESOURCES; r++)
            model->nodes[queue].used.of[f][r] += sign * amounts.of[f][r];
}

void model_charge_all(struct model *model, const struct store *store)
{
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (model_holds_quota(workload->object))
            model_charge(model, workload->object, 1);
}

/* One resource of one flavor, as one node has it. */
struct balance {
    int64_t quota; /* its own, and what its children lend it */
    int64_t kept;  /* the part of that which it does not lend */
    int64_t used;  /* its own, and what its children use beyond what they keep */
};

static struct balance balance_of(const struct model *model, int index, size_t f, size_t r)
{
    const struct model_node *node = &model->nodes[index];
    const struct model_quota *quota = &node->quotas[f][r];
    struct balance balance = {.quota = quota->nominal, .used = node->used.of[f][r]};
    for (int i = 0; i < model->count; i++) {
        if (model->nodes[i].parent != index)
            continue;
        struct balance child = balance_of(model, i, f, r);
        balance.quota += child.quota - child.kept;
        balance.used += MAX_OF(child.used - child.kept, 0);
    }
    if (node->frozen)
        balance.kept = balance.quota;
    else if (quota->listed && quota->lending_limit != MODEL_NONE)
        balance.kept = MAX_OF(balance.quota - quota->lending_limit, 0);
    return balance;
}

static int64_t room(const struct model *model, int index, size_t f, size_t r, enum fit fit)
{
    const struct model_node *node = &model->nodes[index];
    const struct model_quota *quota = &node->quotas[f][r];
    struct balance balance = balance_of(model, index, f, r);
    if (node->parent == MODEL_NONE || fit == FIT_IN_NOMINAL)
        return balance.quota - balance.used;
    int64_t above = room(model, node->parent, f, r, fit);
    int64_t total =
        MAX_OF(balance.kept - balance.used, 0) + (fit == FIT_AT_BEST ? MAX_OF(above, 0) : above);
    if (quota->listed && quota->borrowing_limit != MODEL_NONE)
        total = MIN_OF(total, balance.quota + quota->borrowing_limit - balance.used);
    return total;
}

bool model_fits(const struct model *model, int queue, const struct amounts *amounts, enum fit fit)
{
    for (size_t f = 0; f < MODEL_FLAVORS; f++)
        for (size_t r = 0; r < MODEL_RESOURCES; r++)
            if (amounts->of[f][r] > 0 && (!model->nodes[queue].quotas[f][r].listed ||
                                          amounts->of[f][r] > room(model, queue, f, r, fit)))
                return false;
    return true;
}

int64_t model_pod_request(const struct json *spec, size_t resource)
{
    const struct json *container = json_first(json_get(spec, "containers"));
    return whole(json_get(json_at(container, "resources.requests"), model_resource_name(resource)),
                 0);
}

enum { FLAVOR_CHOICES = MODEL_FLAVORS * MODEL_FLAVORS };

/*
 * Adds what one pod of a set takes under one choice of flavors, if it may use those. The flavors
 * fast and slow have the node label "pool", with their name for its value.
 */
static bool add_pods(const struct model_node *node, const struct json *set, size_t choice,
                     int64_t count, struct amounts *amounts)
{
    const size_t flavors[] = {choice / MODEL_FLAVORS, choice % MODEL_FLAVORS};
    const struct model_quota *cpu = &node->quotas[flavors[0]][0];
    const struct model_quota *memory = &node->quotas[flavors[1]][1];
    if (!cpu->listed || (memory->listed && cpu->group == memory->group && flavors[0] != flavors[1]))
        return false;
    const struct json *spec = json_at(set, "template.spec");
    const char *pool = tree_text(spec, "nodeSelector.pool");
    for (size_t r = 0; r < MODEL_RESOURCES; r++) {
        const char *name = model_flavor_name(flavors[r]);
        int64_t request = model_pod_request(spec, r);
        if (request > 0 &&
            (!node->quotas[flavors[r]][r].listed ||
             (pool != NULL && !text_equal(name, "roomy") && !text_equal(name, pool))))
            return false;
        amounts->of[flavors[r]][r] += count * request;
    }
    return true;
}

struct search {
    const struct model *model;
    int queue;
    const struct json *workload;
    bool (*accept)(void *context, const struct amounts *amounts);
    void *context;
};

static bool any_from(const struct search *search, const struct json *set, struct amounts so_far)
{
    if (set == NULL)
        return search->accept(search->context, &so_far);
    int64_t most = pods_needed(search->workload, set);
    int64_t least = MIN_OF(json_int(json_get(set, "minCount"), most), most);
    for (size_t choice = 0; choice < FLAVOR_CHOICES; choice++) {
        for (int64_t count = least; count <= most; count++) {
            struct amounts amounts = so_far;
            if (add_pods(&search->model->nodes[search->queue], set, choice, count, &amounts) &&
                any_from(search, set->next, amounts))
                return true;
        }
    }
    return false;
}

bool model_any_assignment(const struct model *model, int queue, const struct json *workload,
                          bool (*accept)(void *context, const struct amounts *amounts),
                          void *context)
{
    return any_from(&(struct search){model, queue, workload, accept, context},
                    json_first(json_at(workload, "spec.podSets")), (struct amounts){0});
}

struct question {
    const struct model *model;
    int queue;
    enum fit fit;
};

static bool fits(void *context, const struct amounts *amounts)
{
    const struct question *question = context;
    return model_fits(question->model, question->queue, amounts, question->fit);
}

bool model_must_admit(const struct model *model, int queue, const struct json *workload,
                      enum fit fit)
{
    struct question question = {model, queue, fit};
    const struct search search = {model, queue, workload, fits, &question};
    const struct json *first = json_first(json_at(workload, "spec.podSets"));
    for (size_t choice = 0; first->next != NULL && choice < FLAVOR_CHOICES; choice++) {
        struct amounts amounts = {0};
        if (add_pods(&model->nodes[queue], first, choice, pods_needed(workload, first), &amounts) &&
            !any_from(&search, first->next, amounts))
            return false;
    }
    return any_from(&search, first, (struct amounts){0});
}
