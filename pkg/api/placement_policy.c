/* Decoding a PlacementPolicy. */
#include "sluice/api/decode.h"
#include "sluice/api/placement.h"

static void decode_selector(struct object *object, const struct json *spec, const char *field,
                            struct selector *selector)
{
    struct error error;
    if (json_get(spec, field) == NULL)
        selector->present = true;
    else if (!selector_decode(&object->arena, json_get(spec, field), selector, &error))
        problem_invalid(object, "spec.%s.%s", field, error.message);
}

void decode_placement_policy(struct decoder *decoder, struct object *object,
                             const struct json *json)
{
    (void)decoder;
    struct placement_policy_object *policy = (struct placement_policy_object *)object;
    const struct json *spec = json_get(json, "spec");
    decode_selector(object, spec, "namespaceSelector", &policy->namespaces);
    decode_selector(object, spec, "selector", &policy->selector);
    policy->queues = decode_texts(object, json_get(spec, "queues"), &policy->queue_count);
    for (size_t i = 0; i < policy->queue_count; i++) {
        if (!name_is_valid(policy->queues[i]))
            problem_invalid(object, "spec.queues[%zu]: \"%s\" cannot be the name of a LocalQueue",
                            i, policy->queues[i]);
    }
    struct error error;
    const struct json *rules = placement_rules_decode(&object->arena, spec, &error);
    if (rules == NULL)
        problem_invalid(object, "spec.%s", error.message);
    policy->rules = object->problems == NULL ? rules : NULL;
}
