/* Adding what flavors and admission checks ask of a pod. */
#include "sluice/api.h"

struct directives directives_of(const struct pod_set *pod_set)
{
    return (struct directives){pod_set->labels, pod_set->annotations, pod_set->shape->nodes,
                               pod_set->shape->tolerations};
}

static bool used_earlier(const struct pod_set_assignment *assignment, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(assignment->resources[i].flavor, assignment->resources[index].flavor) == 0)
            return true;
    }
    return false;
}

static bool add_flavors(struct arena *arena, const struct lookup *lookup,
                        const struct pod_set_assignment *assignment, struct directives *directives,
                        struct error *error)
{
    for (size_t i = 0; i < assignment->resource_count; i++) {
        const char *name = assignment->resources[i].flavor;
        const struct flavor_object *flavor = (const struct flavor_object *)lookup->find(
            lookup->cache, KIND_RESOURCE_FLAVOR, NULL, name);
        if (used_earlier(assignment, i))
            continue;
        if (flavor == NULL || flavor->meta.problems != NULL)
            return error_set(error, "ResourceFlavor %s is missing or invalid", name);
        if (!node_rules_narrow(arena, &directives->nodes, &flavor->nodes, error))
            return error_prefix(error, "ResourceFlavor %s no longer suits the Job: ", name);
        tolerations_merge(arena, &directives->tolerations, &flavor->tolerations);
    }
    return true;
}

static bool add_update(struct arena *arena, const struct admission *admission, size_t index,
                       const struct json *update, struct directives *directives,
                       struct error *error)
{
    size_t named = 0;
    const char *name = json_text(json_get(update, "name"));
    while (named < admission->pod_set_count && !text_equal(admission->pod_sets[named].name, name))
        named++;
    if (named == admission->pod_set_count)
        return error_set(error, "the Workload has no pod set \"%s\"", name == NULL ? "" : name);
    if (named != index)
        return true;
    const struct {
        const char *field;
        struct labels *into;
    } maps[] = {{"labels", &directives->labels},
                {"annotations", &directives->annotations},
                {"nodeSelector", &directives->nodes.selector}};
    for (size_t i = 0; i < ARRAY_LENGTH(maps); i++) {
        struct labels added = labels_decode(arena, json_get(update, maps[i].field));
        const char *disputed = labels_merge(arena, maps[i].into, &added);
        if (disputed != NULL)
            return error_set(error, "%s[%s] conflicts with the value that the pods already have",
                             maps[i].field, disputed);
    }
    struct tolerations added = tolerations_decode(arena, json_get(update, "tolerations"));
    tolerations_merge(arena, &directives->tolerations, &added);
    return true;
}

enum placing directives_add_admission(struct arena *arena, const struct lookup *lookup,
                                      const struct workload_status *status, size_t index,
                                      struct directives *directives, struct error *error)
{
    if (status->admission == NULL)
        return PLACED;
    if (!add_flavors(arena, lookup, &status->admission->pod_sets[index], directives, error))
        return PLACING_OUTDATED;
    for (size_t i = 0; i < status->check_count; i++) {
        JSON_FOR_EACH (update, status->checks[i].pod_set_updates) {
            if (!add_update(arena, status->admission, index, update, directives, error)) {
                error_prefix(error,
                             "the podSetUpdates of admission check %s: ", status->checks[i].name);
                return PLACING_IMPOSSIBLE;
            }
        }
    }
    return PLACED;
}
