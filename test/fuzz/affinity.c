/* sluice.dev/affinity: a pod has what was merged into it, and a second merge changes nothing. */
#include "kit/fuzz.h"
#include "sluice/api/placement.h"
#include "sluice/placement.h"

FUZZ_TREES;

static const char own[] =
    "{\"nodeSelector\":{\"a\":\"1\"},\"affinity\":{\"nodeAffinity\":{\"" AFFINITY_REQUIRED "\":"
    "{\"nodeSelectorTerms\":[{\"matchExpressions\":[{\"key\":\"a\",\"operator\":\"Exists\"}]},"
    "{\"matchExpressions\":[{\"key\":\"zone\",\"operator\":\"In\",\"values\":[\"b\"]}]}]}}}}";

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct error error;
    const struct json *rules = placement_rules_parse(arena, input, &error);
    if (rules == NULL)
        return;
    REQUIRE_SAME(fuzz_show_sorted(arena, placement_rules_decode(arena, rules, &error)),
                 fuzz_show_sorted(arena, rules));
    struct json *spec =
        length % 2 == 0 ? fuzz_tree(arena, own, strlen(own)) : json_new(arena, JSON_OBJECT);
    if (!placement_merge(spec, rules, &error))
        return;
    REQUIRE(placement_is_within(spec, rules));
    REQUIRE(placement_is_possible(rules) || !placement_is_possible(spec));
    const char *once = fuzz_show_sorted(arena, spec);
    REQUIRE(placement_merge(spec, rules, &error));
    REQUIRE_SAME(fuzz_show_sorted(arena, spec), once);
}
