/* The one computation of what a pod requests, and of the quota that takes. */
#include "sluice/api/pod.h"

enum blend { BLEND_ADD, BLEND_MAX, BLEND_FILL };

static void blend(struct arena *arena, struct resource_list *into, const struct resource_list *from,
                  enum blend how)
{
    for (size_t i = 0; i < from->count; i++) {
        size_t before = into->count;
        quantity *slot = resource_list_slot(arena, into, from->items[i].name);
        quantity amount = from->items[i].amount;
        if (how == BLEND_ADD)
            *slot += amount;
        else if (how == BLEND_MAX)
            *slot = MAX_OF(*slot, amount);
        else if (into->count > before)
            *slot = amount;
    }
}

/* Fails if any of amounts is above its entry in ceilings. */
static bool check_below(const struct resource_list *amounts, const char *amounts_name,
                        const struct resource_list *ceilings, const char *ceilings_name,
                        struct error *error)
{
    for (size_t i = 0; i < amounts->count; i++) {
        const struct resource_amount *amount = &amounts->items[i];
        const struct resource_amount *ceiling = resource_list_find(ceilings, amount->name);
        if (ceiling != NULL && amount->amount > ceiling->amount)
            return error_set(error, "%s of %s (%s) is above %s (%s)", amounts_name, amount->name,
                             quantity_format(amount->amount, amount->name).text, ceilings_name,
                             quantity_format(ceiling->amount, amount->name).text);
    }
    return true;
}

static bool check_limits(const struct container *container, bool whole_pod,
                         const struct pod_surroundings *surroundings, struct error *error)
{
    const char *request = whole_pod ? "the pod's request" : "a container's request";
    VECTOR_FOR_EACH (const struct limit_rule, rule, &surroundings->limit_rules) {
        if (rule->whole_pod == whole_pod &&
            (!check_below(&container->requests, request, &rule->max, "the LimitRange's maximum",
                          error) ||
             !check_below(&container->limits, "the limit", &rule->max, "the LimitRange's maximum",
                          error) ||
             !check_below(&rule->min, "the LimitRange's minimum", &container->requests, request,
                          error)))
            return false;
    }
    return check_below(&container->requests, request, &container->limits, "its limit", error);
}

/* The API server lets a limit stand in for a request before any LimitRange is applied. */
static struct container with_defaults(struct arena *arena, const struct container *container,
                                      const struct pod_surroundings *surroundings)
{
    struct container filled = {.role = container->role};
    blend(arena, &filled.requests, &container->requests, BLEND_FILL);
    blend(arena, &filled.requests, &container->limits, BLEND_FILL);
    blend(arena, &filled.limits, &container->limits, BLEND_FILL);
    VECTOR_FOR_EACH (const struct limit_rule, rule, &surroundings->limit_rules) {
        if (rule->whole_pod)
            continue;
        blend(arena, &filled.requests, &rule->default_request, BLEND_FILL);
        blend(arena, &filled.requests, &rule->default_limit, BLEND_FILL);
        blend(arena, &filled.limits, &rule->default_limit, BLEND_FILL);
    }
    return filled;
}

/* The larger of what runs together at the end and of the peak while init containers take turns. */
static bool sum_containers(struct arena *arena, const struct pod_shape *shape,
                           const struct pod_surroundings *surroundings,
                           struct resource_list *running, struct error *error)
{
    struct resource_list peak = {0};
    for (size_t i = 0; i < shape->container_count; i++) {
        struct container container = with_defaults(arena, &shape->containers[i], surroundings);
        if (!check_limits(&container, false, surroundings, error))
            return false;
        if (container.role == CONTAINER_INIT) {
            blend(arena, &container.requests, running, BLEND_ADD);
            blend(arena, &peak, &container.requests, BLEND_MAX);
        } else {
            blend(arena, running, &container.requests, BLEND_ADD);
        }
        if (running->count > RESOURCE_LIST_MAX || peak.count > RESOURCE_LIST_MAX)
            return error_set(error, "the pod requests more than %d resources", RESOURCE_LIST_MAX);
    }
    blend(arena, running, &peak, BLEND_MAX);
    return true;
}

static bool some_container_names(const struct pod_shape *shape, const char *resource)
{
    for (size_t i = 0; i < shape->container_count; i++) {
        if (resource_list_find(&shape->containers[i].requests, resource) != NULL ||
            resource_list_find(&shape->containers[i].limits, resource) != NULL)
            return true;
    }
    return false;
}

static bool is_huge_pages(const char *resource)
{
    return text_has_prefix(resource, "hugepages-");
}

/* Kubernetes passes over any other resource that is given for the whole pod. */
static void set_pod_level(struct arena *arena, struct resource_list *requests,
                          const struct resource_amount *given)
{
    if (text_equal(given->name, "cpu") || text_equal(given->name, "memory") ||
        is_huge_pages(given->name))
        *resource_list_slot(arena, requests, given->name) = given->amount;
}

/* What a container gets from a LimitRange comes too late to keep a limit from standing in. */
static void apply_pod_level(struct arena *arena, const struct pod_shape *shape,
                            struct resource_list *requests)
{
    const struct container *pod = &shape->whole_pod;
    for (size_t i = 0; i < pod->limits.count; i++) {
        const struct resource_amount *limit = &pod->limits.items[i];
        if (is_huge_pages(limit->name) || !some_container_names(shape, limit->name))
            set_pod_level(arena, requests, limit);
    }
    for (size_t i = 0; i < pod->requests.count; i++)
        set_pod_level(arena, requests, &pod->requests.items[i]);
}

static bool is_excluded(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->excluded_resource_prefix_count; i++) {
        if (text_has_prefix(name, settings->excluded_resource_prefixes[i]))
            return true;
    }
    return false;
}

static struct resource_list transform(struct arena *arena, const struct resource_list *requests,
                                      const struct settings *settings)
{
    struct resource_list kept = {0};
    struct resource_list made = {0};
    for (size_t i = 0; i < requests->count; i++) {
        const struct resource_amount *input = &requests->items[i];
        bool keep = !is_excluded(settings, input->name);
        for (size_t t = 0; keep && t < settings->transformation_count; t++) {
            const struct resource_transformation *rule = &settings->transformations[t];
            if (strcmp(rule->input, input->name) != 0)
                continue;
            const struct resource_amount *factor =
                rule->multiply_by == NULL || is_excluded(settings, rule->multiply_by)
                    ? NULL
                    : resource_list_find(requests, rule->multiply_by);
            quantity units =
                factor == NULL ? input->amount : quantity_multiply(input->amount, factor->amount);
            for (size_t o = 0; o < rule->outputs.count; o++)
                *resource_list_slot(arena, &made, rule->outputs.items[o].name) +=
                    quantity_multiply(units, rule->outputs.items[o].amount);
            keep = !rule->replace;
        }
        if (keep)
            *resource_list_slot(arena, &kept, input->name) = input->amount;
    }
    /* A negative output is an allowance against other outputs, never against a plain request. */
    for (size_t i = 0; i < made.count; i++)
        made.items[i].amount = MAX_OF(made.items[i].amount, 0);
    blend(arena, &kept, &made, BLEND_ADD);
    return kept;
}

bool pod_request(struct arena *arena, const struct pod_shape *shape,
                 const struct pod_surroundings *surroundings, const struct settings *settings,
                 struct resource_list *request, struct error *error)
{
    struct container pod = {.limits = shape->whole_pod.limits};
    if (!sum_containers(arena, shape, surroundings, &pod.requests, error))
        return false;
    apply_pod_level(arena, shape, &pod.requests);
    if (!check_limits(&pod, true, surroundings, error))
        return false;
    blend(arena, &pod.requests,
          surroundings->overhead != NULL ? surroundings->overhead : &shape->overhead, BLEND_ADD);
    *request = transform(arena, &pod.requests, settings);
    return true;
}
