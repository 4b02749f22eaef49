/* Resource groups and weights, as ClusterQueues and Cohorts have them. */
#include "sluice/api/decode.h"

/* As in the CRDs. */
#define GROUP_ITEMS_MAX 64

struct quota_decoding {
    struct object *object;
    struct arena scratch;
    struct map resources, flavors; /* those seen in any group */
};

/* An amount that cannot be read counts as 0, so that a faulty spec never grants quota. */
static quantity decode_amount(struct object *object, const struct json *json, const char *path,
                              const char *field, quantity absent)
{
    const struct json *value = json_get(json, field);
    if (value == NULL)
        return absent;
    quantity amount = 0;
    struct error error;
    if (!quantity_decode(value, &amount, &error))
        problem_invalid(object, "%s.%s: %s", path, field, error.message);
    else if (amount < 0)
        problem_invalid(object, "%s.%s: must not be negative", path, field);
    return MAX_OF(amount, 0);
}

static void decode_resource(struct object *object, const struct json *json, const char *path,
                            struct resource_quota *quota)
{
    quota->nominal = decode_amount(object, json, path, "nominalQuota", 0);
    quota->borrowing_limit = decode_amount(object, json, path, "borrowingLimit", QUOTA_UNLIMITED);
    quota->lending_limit = decode_amount(object, json, path, "lendingLimit", QUOTA_UNLIMITED);
    /* A cohort also lends what its children lend it, so its limit may be above its own quota. */
    if (object->kind == KIND_CLUSTER_QUEUE && quota->lending_limit > quota->nominal)
        problem_invalid(object, "%s.lendingLimit: must not be above nominalQuota", path);
}

static void decode_flavor_quotas(struct quota_decoding *decoding, const struct json *json,
                                 const char *path, const struct resource_group *group,
                                 struct flavor_quotas *quotas)
{
    struct object *object = decoding->object;
    quotas->resources = ARENA_NEW(&object->arena, struct resource_quota, group->resource_count);
    size_t index = 0;
    JSON_FOR_EACH (item, json_get(json, "resources")) {
        const char *item_path =
            arena_format(&decoding->scratch, "%s.resources[%zu]", path, index++);
        const char *name = json_text(json_get(item, "name"));
        size_t at = 0;
        while (at < group->resource_count && !text_equal(group->resources[at], name))
            at++;
        if (at == group->resource_count) {
            problem_invalid(object, "%s.name: must be one of the group's coveredResources",
                            item_path);
        } else if (quotas->resources[at].resource != NULL) {
            problem_invalid(object, "%s.name: %s is listed twice", item_path, name);
        } else {
            quotas->resources[at].resource = group->resources[at];
            decode_resource(object, item, item_path, &quotas->resources[at]);
        }
    }
    for (size_t i = 0; i < group->resource_count; i++) {
        if (quotas->resources[i].resource == NULL) {
            quotas->resources[i].resource = group->resources[i];
            problem_invalid(object, "%s.resources: lacks the covered resource %s", path,
                            group->resources[i]);
        }
    }
}

/* Whether name is new to seen. */
static bool first_mention(struct map *seen, const char *name)
{
    if (map_get(seen, name) != NULL)
        return false;
    map_put(seen, name, seen);
    return true;
}

static void decode_group(struct quota_decoding *decoding, const struct json *json, const char *path,
                         struct resource_group *group)
{
    struct object *object = decoding->object;
    size_t listed;
    group->resources = decode_texts(object, json_get(json, "coveredResources"), &listed);
    const struct json *flavors = json_get(json, "flavors");
    if (listed > GROUP_ITEMS_MAX || json_count(flavors) > GROUP_ITEMS_MAX) {
        problem_invalid(object, "%s: has more than %d resources or flavors", path, GROUP_ITEMS_MAX);
        return;
    }
    for (size_t i = 0; i < listed; i++) {
        const char *name = group->resources[i];
        if (!label_key_is_valid(name))
            problem_invalid(object, "%s.coveredResources[%zu]: \"%s\" is not a resource name", path,
                            i, name);
        else if (!first_mention(&decoding->resources, name))
            problem_invalid(object, "%s.coveredResources[%zu]: %s is covered twice", path, i, name);
        else
            group->resources[group->resource_count++] = name;
    }

    group->flavors = ARENA_NEW(&object->arena, struct flavor_quotas, json_count(flavors));
    size_t index = 0;
    JSON_FOR_EACH (item, flavors) {
        const char *item_path = arena_format(&decoding->scratch, "%s.flavors[%zu]", path, index++);
        const char *name = decode_text(object, item, "name");
        if (name == NULL) {
            problem_invalid(object, "%s.name: is required", item_path);
        } else if (!first_mention(&decoding->flavors, name)) {
            problem_invalid(object, "%s.name: flavor %s is listed twice", item_path, name);
        } else {
            struct flavor_quotas *quotas = &group->flavors[group->flavor_count++];
            quotas->flavor = name;
            decode_flavor_quotas(decoding, item, item_path, group, quotas);
        }
    }
}

double decode_weight(struct object *object, const struct json *spec)
{
    quantity weight = decode_amount(object, json_get(spec, "fairSharing"), "spec.fairSharing",
                                    "weight", QUANTITY_ONE);
    if (weight == 1)
        problem_invalid(object, "spec.fairSharing.weight: must be 0, or above 1n");
    return quantity_to_double(weight);
}

void decode_quota_spec(struct object *object, const struct json *spec, const char *parent_field,
                       struct quota_spec *quota)
{
    quota->parent = decode_text(object, spec, parent_field);
    quota->weight = decode_weight(object, spec);
    const struct json *groups = json_get(spec, "resourceGroups");
    quota->groups = ARENA_NEW(&object->arena, struct resource_group, json_count(groups));
    struct quota_decoding decoding = {.object = object};
    JSON_FOR_EACH (item, groups) {
        const char *path =
            arena_format(&decoding.scratch, "spec.resourceGroups[%zu]", quota->group_count);
        decode_group(&decoding, item, path, &quota->groups[quota->group_count++]);
    }
    arena_release(&decoding.scratch);
    map_release(&decoding.resources);
    map_release(&decoding.flavors);
}
