/* Quantities such as cpu: 0.5, which a CRD takes only as whole numbers or as text. */
#include "sluice/descriptor.h"

static void quote_amounts(const struct json *resources)
{
    JSON_FOR_EACH (list, resources) {
        for (struct json *amount = list->first; amount != NULL; amount = amount->next) {
            if (amount->type == JSON_NUMBER && strpbrk(amount->text, ".eE") != NULL)
                amount->type = JSON_STRING;
        }
    }
}

void descriptor_quote_quantities(struct json *json)
{
    for (struct json *member = json->first; member != NULL; member = member->next) {
        if (text_equal(member->key, "resourcesPerNode")) /* a TrainJob's */
            quote_amounts(member);
        if (!text_equal(member->key, "containers") && !text_equal(member->key, "initContainers")) {
            descriptor_quote_quantities(member);
            continue;
        }
        quote_amounts(json_get(json, "resources"));
        JSON_FOR_EACH (container, member)
            quote_amounts(json_get(container, "resources"));
    }
}
