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

struct amounts model_admitted_amounts(const struct json *workload)
{
    struct amounts amounts = {0};
    JSON_FOR_EACH (assignment, json_at(workload, "status.admission.podSetAssignments"))
        for (size_t f = 0; f < MODEL_FLAVORS; f++)
            for (size_t r = 0; r < MODEL_RESOURCES; r++)
                if (text_equal(tree_text(json_get(assignment, "flavors"), model_resource_name(r)),
                               model_flavor_name(f)))
                    amounts.of[f][r] += whole(
                        json_get(json_get(assignment, "resourceUsage"), model_resource_name(r)), 0);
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

static const struct json *pod_set_of(const struct json *workload)
{
    return json_first(json_at(workload, "spec.podSets"));
}

int64_t model_pod_request(const struct json *workload, size_t resource)
{
    const struct json *container =
        json_first(json_at(pod_set_of(workload), "template.spec.containers"));
    return whole(json_get(json_at(container, "resources.requests"), model_resource_name(resource)),
                 0);
}

/* The flavors fast and slow have the node label "pool", with their name for its value. */
static bool may_use(const struct model_node *node, const struct json *workload,
                    const size_t flavors[static MODEL_RESOURCES])
{
    const char *pool = tree_text(pod_set_of(workload), "template.spec.nodeSelector.pool");
    for (size_t r = 0; r < MODEL_RESOURCES; r++) {
        const char *name = model_flavor_name(flavors[r]);
        if (model_pod_request(workload, r) > 0 &&
            (!node->quotas[flavors[r]][r].listed ||
             (pool != NULL && !text_equal(name, "roomy") && !text_equal(name, pool))))
            return false;
    }
    const struct model_quota *cpu = &node->quotas[flavors[0]][0];
    const struct model_quota *memory = &node->quotas[flavors[1]][1];
    return !cpu->listed || !memory->listed || cpu->group != memory->group ||
           flavors[0] == flavors[1];
}

bool model_any_assignment(const struct model *model, int queue, const struct json *workload,
                          bool (*accept)(void *context, const struct amounts *amounts),
                          void *context)
{
    int64_t most = json_int(json_get(pod_set_of(workload), "count"), 1);
    int64_t least = json_int(json_get(pod_set_of(workload), "minCount"), most);
    for (size_t choice = 0; choice < (size_t)MODEL_FLAVORS * MODEL_FLAVORS; choice++) {
        const size_t flavors[] = {choice / MODEL_FLAVORS, choice % MODEL_FLAVORS};
        if (!may_use(&model->nodes[queue], workload, flavors))
            continue;
        for (int64_t count = least; count <= most; count++) {
            struct amounts amounts = {0};
            for (size_t r = 0; r < MODEL_RESOURCES; r++)
                amounts.of[flavors[r]][r] = count * model_pod_request(workload, r);
            if (accept(context, &amounts))
                return true;
        }
    }
    return false;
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

bool model_could_admit(const struct model *model, int queue, const struct json *workload,
                       enum fit fit)
{
    return model_any_assignment(model, queue, workload, fits,
                                &(struct question){model, queue, fit});
}
