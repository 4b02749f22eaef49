/* What a policy or an annotation may hold, and the limits of a merge. */
#include "harness/tree.h"
#include "sluice/placement.h"
#include "support/unit.h"

#define NODES(term) "nodeAffinity: {" AFFINITY_REQUIRED ": {nodeSelectorTerms: [" term "]}}"
#define NODES_PATH "nodeAffinity." AFFINITY_REQUIRED ".nodeSelectorTerms"
#define APART(term) "podAntiAffinity: {" AFFINITY_REQUIRED ": [" term "]}"
#define APART_PATH "podAntiAffinity." AFFINITY_REQUIRED
#define SPREAD(more) "{topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, " more "}"

static const struct fault_case {
    const char *text, *want;
} annotation_cases[] = {
    {"", ""},
    {"\xEF\xBB\xBF" APART("{topologyKey: zone}") "\r\n", ""},
    {"{\n\t\"podAffinity\": {\"" AFFINITY_REQUIRED "\": [{\"topologyKey\":\"a.b\\/c\"}]}\n}", ""},
    {"nodeAffinity: {}\npodAffinity: [", "line "},
    {"fast", "must be one mapping"},
    {"{}\n---\n{}", "must be one mapping"},
    {"nodeAfinity: {}", "nodeAfinity: is not a known field; did you mean nodeAffinity?"},
    {"tolerations: []", "tolerations: is not a known field"},
    {"nodeAffinity: []", "nodeAffinity: must be a mapping"},
    {NODES(""), NODES_PATH ": is required"},
    {NODES("{matchExpressions: []}"), NODES_PATH "[0].matchExpressions: is required"},
    {NODES("{matchExpressions: [{key: a, operator: Exists}, {key: a, operator: in}]}"),
     NODES_PATH "[0].matchExpressions[1].operator: \"in\" is not one of In, NotIn, Exists, "},
    {NODES("{matchExpressions: [{key: a, operator: In}]}"),
     NODES_PATH "[0].matchExpressions[0].values: In needs at least one"},
    {NODES("{matchExpressions: [{key: a, operator: Gt, values: [many]}]}"),
     NODES_PATH "[0].matchExpressions[0].values: Gt takes one integer"},
    {NODES("{matchExpressions: [{key: a, operator: In, values: [true]}]}"),
     NODES_PATH "[0].matchExpressions[0].values[0]: must be a string"},
    {NODES("{matchFields: [{key: spec.x, operator: In, values: [n]}]}"),
     NODES_PATH "[0].matchFields[0].key: \"spec.x\" is not one of metadata.name"},
    {"nodeAffinity: {" AFFINITY_PREFERRED ": [{weight: 101}]}",
     "nodeAffinity." AFFINITY_PREFERRED "[0].weight: must be a whole number from 1 to 100"},
    {"podAffinity: {" AFFINITY_PREFERRED ": [{weight: 1.5}]}",
     "podAffinity." AFFINITY_PREFERRED "[0].weight: must be a whole number"},
    {APART("{topologyKey: ''}"), APART_PATH "[0].topologyKey: is required"},
    {APART("{topologyKey: a b}"), APART_PATH "[0].topologyKey: \"a b\" is not a valid label key"},
    {APART("{topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: Gt}]}}"),
     APART_PATH "[0].labelSelector.matchExpressions[0].operator: "},
    {APART("{topologyKey: a, labelSelector: {matchLabels: {a: 1}}}"),
     APART_PATH "[0].labelSelector.matchLabels: must map"},
    {APART("{topologyKey: a, matchLabelKeys: [b]}"), APART_PATH "[0].labelSelector: is required"},
    {APART("{topologyKey: a, matchLabelKeys: [b], labelSelector: {matchLabels: {b: c}}}"),
     APART_PATH "[0].matchLabelKeys: b is also in labelSelector"},
};

static const struct fault_case spec_cases[] = {
    {"{selector: {}, tolerations: [{operator: Exists}]}", ""},
    {"{affinity: {" APART("{}") "}}", "affinity." APART_PATH "[0].topologyKey: is required"},
    {"{tolerations: [{}]}", "tolerations[0].operator: must be Exists"},
    {"{tolerations: [{operator: Exists, value: v}]}", "tolerations[0].value: "},
    {"{tolerations: [{key: k, tolerationSeconds: 5}]}", "tolerations[0].effect: "},
    {"{topologySpreadConstraints: [" SPREAD("maxSkew: 0") "]}",
     "topologySpreadConstraints[0].maxSkew: "},
    {"{topologySpreadConstraints: [" SPREAD("maxSkew: 1, minDomains: 2") "]}",
     "topologySpreadConstraints[0].minDomains: "},
    {"{topologySpreadConstraints: [" SPREAD("maxSkew: 1") ", " SPREAD("maxSkew: 2") "]}",
     "topologySpreadConstraints[1].topologyKey: "},
};

static void check_outcome(const struct fault_case *c, bool ok, const struct error *error)
{
    ck_assert_msg(c->want[0] == '\0' ? ok : !ok && text_has_prefix(error->message, c->want),
                  "%s: got '%s'", c->text, error->message);
}

START_TEST(a_fault_in_an_annotation_has_its_position)
{
    struct arena arena = {0};
    struct error error = {0};
    const struct fault_case *c = &annotation_cases[_i];
    check_outcome(c, placement_rules_parse(&arena, c->text, &error) != NULL, &error);
    arena_release(&arena);
}
END_TEST

START_TEST(a_fault_in_a_policy_has_its_path)
{
    struct arena arena = {0};
    struct error error = {0};
    const struct fault_case *c = &spec_cases[_i];
    check_outcome(c,
                  placement_rules_decode(&arena, tree_yaml(&arena, "%s", c->text), &error) != NULL,
                  &error);
    arena_release(&arena);
}
END_TEST

START_TEST(rules_lose_only_the_empty_values_that_mean_nothing)
{
    struct arena arena = {0};
    struct error error = {0};
    const struct json *rules = placement_rules_parse(
        &arena,
        APART("{topologyKey: a, namespaces: [], namespaceSelector: {matchLabels: {}},"
              " labelSelector: {matchLabels: {b: ''}}}"),
        &error);
    ck_assert_str_eq(tree_show(&arena, json_at(rules, "affinity." APART_PATH)),
                     "[{\"topologyKey\":\"a\",\"namespaceSelector\":{},"
                     "\"labelSelector\":{\"matchLabels\":{\"b\":\"\"}}}]");
    arena_release(&arena);
}
END_TEST

static struct json *terms(struct arena *arena, const char *key, int count, int values)
{
    struct json *spec = json_new(arena, JSON_OBJECT);
    struct json *list = json_open_array(tree_open(spec, "affinity.nodeAffinity." AFFINITY_REQUIRED),
                                        "nodeSelectorTerms");
    for (int i = 0; i < count; i++) {
        struct json *test =
            json_put(json_open_array(json_open_object(list, NULL), "matchExpressions"), NULL,
                     tree_yaml(arena, "{key: %s%d, operator: In}", key, i));
        for (int v = 0; v < values; v++)
            json_put_text(json_open_array(test, "values"), NULL, "value");
    }
    return spec;
}

START_TEST(the_cross_product_is_capped)
{
    struct arena arena = {0};
    struct error error = {0};
    struct json *spec = terms(&arena, "a", 16, 1);
    for (int pass = 0; pass < 2; pass++) {
        ck_assert(placement_merge(spec, terms(&arena, "b", 16, 1), &error));
        ck_assert_uint_eq(json_count(json_at(spec, "affinity." NODES_PATH)), PLACEMENT_TERMS_MAX);
    }
    ck_assert(!placement_merge(terms(&arena, "a", 17, 1), terms(&arena, "b", 16, 1), &error));
    ck_assert_str_eq(
        error.message,
        "its 16 required node affinity terms and the pods' 17 combine to more than 256");
    ck_assert(!placement_merge(terms(&arena, "a", 1, 4000), terms(&arena, "b", 16, 1), &error));
    ck_assert_ptr_nonnull(strstr(error.message, "256 KiB"));
    arena_release(&arena);
}
END_TEST

START_TEST(rival_spread_constraints_keep_the_lower_skew_or_fail)
{
    struct arena arena = {0};
    struct error error = {0};
    const struct json *rules =
        tree_yaml(&arena, "{topologySpreadConstraints: [" SPREAD("maxSkew: 2") "]}");
    for (int skew = 1; skew <= 3; skew++) {
        struct json *spec =
            tree_yaml(&arena, "{topologySpreadConstraints: [" SPREAD("maxSkew: %d") "]}", skew);
        ck_assert(placement_is_within(spec, rules) == (skew <= 2));
        ck_assert(placement_merge(spec, rules, &error));
        ck_assert(json_equal(
            spec, tree_yaml(&arena, "{topologySpreadConstraints: [" SPREAD("maxSkew: %d") "]}",
                            MIN_OF(skew, 2))));
    }
    ck_assert(!placement_merge(tree_yaml(&arena, "{topologySpreadConstraints: [" SPREAD(
                                                     "maxSkew: 1, labelSelector: {}") "]}"),
                               rules, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "zone and ScheduleAnyway"));
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("placement rules");
    TCase *tcase = unit_case(suite, "rules");
    UNIT_ADD_TABLE(tcase, a_fault_in_an_annotation_has_its_position, annotation_cases);
    UNIT_ADD_TABLE(tcase, a_fault_in_a_policy_has_its_path, spec_cases);
    tcase_add_test(tcase, rules_lose_only_the_empty_values_that_mean_nothing);
    tcase_add_test(tcase, the_cross_product_is_capped);
    tcase_add_test(tcase, rival_spread_constraints_keep_the_lower_skew_or_fail);
    return suite;
}
