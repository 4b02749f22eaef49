/* Reads what the cached policies select. */
#include "reach.h"

#include "sluice/api/concurrency.h"
#include "sluice/placement.h"
#include "target.h"

struct listing {
    const struct settings *settings;
    struct arena *arena;
    struct targets targets;
    struct vector reaches;
};

static struct reach *add_reach(struct listing *listing, const struct object *policy)
{
    struct reach *reach = ARENA_NEW(listing->arena, struct reach, 1);
    reach->policy = policy;
    vector_push(&listing->reaches, reach);
    return reach;
}

static void add_placement(void *context, const struct object *object)
{
    struct listing *listing = context;
    const struct placement_policy_object *policy = (const struct placement_policy_object *)object;
    struct reach *reach = add_reach(listing, object);
    reach->namespaces = &policy->namespaces;
    reach->selector = &policy->selector;
    reach->needs_queue = policy->queue_count > 0;
    reach->tekton_pods = listing->settings->pipeline_runs || listing->settings->task_runs;
    reach->plain_pods = listing->settings->pods && !listing->settings->pods_implied &&
                        placement_takes_plain_pods(policy);
    for (size_t i = 0; i < listing->targets.count; i++) {
        if (listing->targets.items[i].family == FAMILY_JOB)
            reach->kinds[listing->targets.items[i].id] = true;
    }
}

static void add_concurrency(void *context, const struct object *object)
{
    struct listing *listing = context;
    const struct concurrency_policy_object *policy =
        (const struct concurrency_policy_object *)object;
    struct reach *reach = add_reach(listing, object);
    reach->namespaces = object->namespace == NULL ? &policy->namespaces : NULL;
    reach->selector = &policy->selector;
    for (size_t i = 0; i < listing->targets.count; i++) {
        const struct target *target = &listing->targets.items[i];
        if (target->id != KIND_COUNT)
            reach->kinds[target->id] = concurrency_policy_covers_kind(policy, target->kind->name);
    }
}

static int compare_reaches(const void *a, const void *b)
{
    const struct object *x = ((const struct reach *)a)->policy,
                        *y = ((const struct reach *)b)->policy;
    return x->kind != y->kind ? COMPARE(x->kind, y->kind) : strcmp(x->key, y->key);
}

struct vector reach_list(const struct lookup *lookup, struct arena *arena)
{
    struct listing listing = {.settings = lookup->settings, .arena = arena};
    targets_list(lookup->settings, &listing.targets);
    lookup->each(lookup->cache, KIND_PLACEMENT_POLICY, add_placement, &listing);
    lookup->each(lookup->cache, KIND_CONCURRENCY_POLICY, add_concurrency, &listing);
    lookup->each(lookup->cache, KIND_CLUSTER_CONCURRENCY_POLICY, add_concurrency, &listing);
    vector_sort(&listing.reaches, compare_reaches);
    return listing.reaches;
}

static bool same_requirement(const struct requirement *a, const struct requirement *b)
{
    bool same =
        a->test == b->test && a->value_count == b->value_count && text_equal(a->key, b->key);
    for (size_t i = 0; same && i < a->value_count; i++)
        same = text_equal(a->values[i], b->values[i]);
    return same;
}

static bool same_selector(const struct selector *a, const struct selector *b)
{
    if (a == NULL || b == NULL)
        return a == b;
    bool same =
        labels_equal(&a->labels, &b->labels) && a->expressions.count == b->expressions.count;
    for (size_t i = 0; same && i < a->expressions.count; i++)
        same = same_requirement(&a->expressions.items[i], &b->expressions.items[i]);
    return same;
}

static struct reach_bundle *find_bundle(const struct vector *bundles, const struct reach *reach,
                                        bool coarse)
{
    VECTOR_FOR_EACH (struct reach_bundle, bundle, bundles) {
        const struct reach *other = &bundle->reach;
        if (other->policy->kind == reach->policy->kind &&
            other->needs_queue == reach->needs_queue &&
            (coarse || (memcmp(other->kinds, reach->kinds, sizeof(reach->kinds)) == 0 &&
                        same_selector(other->selector, reach->selector) &&
                        same_selector(other->namespaces, reach->namespaces))))
            return bundle;
    }
    return NULL;
}

static void join_bundle(struct vector *bundles, struct arena *arena, const struct reach *reach,
                        bool coarse)
{
    static const struct selector everything = {.present = true};
    struct reach_bundle *bundle = find_bundle(bundles, reach, coarse);
    if (bundle == NULL) {
        bundle = ARENA_NEW(arena, struct reach_bundle, 1);
        *bundle = (struct reach_bundle){*reach, json_new(arena, JSON_ARRAY)};
        vector_push(bundles, bundle);
    }
    if (coarse) {
        bundle->reach.selector = &everything;
        bundle->reach.namespaces = reach->namespaces == NULL ? NULL : &everything;
        bundle->reach.plain_pods |= reach->plain_pods;
        for (size_t id = 0; id < KIND_COUNT; id++)
            bundle->reach.kinds[id] |= reach->kinds[id];
    }
    /* The policies of one namespace come together. */
    const char *namespace = reach->policy->namespace;
    if (namespace != NULL && !text_equal(json_text(bundle->namespaces->last), namespace))
        json_put_text(bundle->namespaces, NULL, namespace);
}

static bool fill_bundles(struct vector *bundles, struct arena *arena, const struct vector *reaches,
                         bool coarse)
{
    bundles->count = 0;
    VECTOR_FOR_EACH (const struct reach, reach, reaches) {
        /* A selector that did not decode selects nothing. */
        if (reach->selector->present && (reach->namespaces == NULL || reach->namespaces->present))
            join_bundle(bundles, arena, reach, coarse);
        if (bundles->count > REACH_BUNDLES_MAX)
            return false;
    }
    return true;
}

struct vector reach_bundle(const struct vector *reaches, struct arena *arena)
{
    struct vector bundles = {0};
    if (!fill_bundles(&bundles, arena, reaches, false))
        fill_bundles(&bundles, arena, reaches, true);
    return bundles;
}

static void add_key(struct vector *keys, struct map *seen, const char *key)
{
    if (map_get(seen, key) == NULL)
        vector_push(keys, (void *)key);
    map_put(seen, key, seen);
}

struct vector reach_label_keys(const struct vector *reaches)
{
    struct vector keys = {0};
    struct map seen = {0};
    VECTOR_FOR_EACH (const struct reach, reach, reaches) {
        for (size_t i = 0; i < reach->selector->labels.count; i++)
            add_key(&keys, &seen, reach->selector->labels.items[i].key);
        for (size_t i = 0; i < reach->selector->expressions.count; i++)
            add_key(&keys, &seen, reach->selector->expressions.items[i].key);
    }
    map_release(&seen);
    return keys;
}

bool reach_has_namespace(const struct reach *reach, const char *name, const struct labels *labels)
{
    if (reach->namespaces == NULL)
        return text_equal(reach->policy->namespace, name);
    return labels != NULL && selector_matches(reach->namespaces, labels);
}
