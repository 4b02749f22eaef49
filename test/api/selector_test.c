/* Labels, label selectors and tolerations. */
#include "harness/tree.h"
#include "sluice/api.h"
#include "support/unit.h"

#define EXPRESSION(fields) "{matchExpressions: [{key: " fields "}]}"
#define TEN "abcdefghij"
#define SIXTY TEN TEN TEN TEN TEN TEN

static const struct match_case {
    const char *name, *selector;
    bool want;
} match_cases[] = {
    {"absent selects nothing", NULL, false},
    {"empty selects all", "{}", true},
    {"all labels", "{matchLabels: {team: a, tier: ''}}", true},
    {"one label differs", "{matchLabels: {team: a, tier: gold}}", false},
    {"an empty value is not an absent label", "{matchLabels: {zone: ''}}", false},
    {"In", EXPRESSION("team, operator: In, values: [b, a]"), true},
    {"In, absent", EXPRESSION("zone, operator: In, values: ['']"), false},
    {"NotIn", EXPRESSION("team, operator: NotIn, values: [b, a]"), false},
    {"NotIn, absent", EXPRESSION("zone, operator: NotIn, values: ['']"), true},
    {"Exists", EXPRESSION("tier, operator: Exists"), true},
    {"Exists, absent", EXPRESSION("zone, operator: Exists"), false},
    {"DoesNotExist", EXPRESSION("tier, operator: DoesNotExist"), false},
    {"DoesNotExist, absent", EXPRESSION("zone, operator: DoesNotExist"), true},
    {"labels and expressions must both hold",
     "{matchLabels: {team: a}, matchExpressions: [{key: zone, operator: Exists}]}", false},
};

START_TEST(selectors_match)
{
    const struct match_case *c = &match_cases[_i];
    struct arena arena = {0};
    struct labels labels = labels_decode(&arena, tree_yaml(&arena, "{tier: '', team: a}"));
    struct selector selector;
    struct error error = {0};
    const struct json *json = c->selector == NULL ? NULL : tree_yaml(&arena, "%s", c->selector);
    ck_assert_msg(selector_decode(&arena, json, &selector, &error), "%s", error.message);
    ck_assert_msg(selector_matches(&selector, &labels) == c->want, "%s", c->name);
    arena_release(&arena);
}
END_TEST

static const struct fault_case {
    const char *selector, *want_path;
} fault_cases[] = {
    {"{matchLabels: [a]}", "matchLabels: "},
    {"{matchLabels: {team: 1}}", "matchLabels: "},
    {"{matchLabels: {'a b': c}}", "matchLabels: "},
    {"{matchLabels: {team: 'a b'}}", "matchLabels: "},
    {"{matchExpressions: {}}", "matchExpressions: "},
    {"{matchExpressions: [{key: a, operator: Exists}, {}]}", "matchExpressions[1].key: "},
    {EXPRESSION("a, operator: in, values: [b]"), "matchExpressions[0].operator: "},
    {EXPRESSION("a, operator: Gt, values: ['1']"), "matchExpressions[0].operator: "},
    {EXPRESSION("a, operator: In"), "matchExpressions[0].values: "},
    {EXPRESSION("a, operator: In, values: [1]"), "matchExpressions[0].values: "},
    {EXPRESSION("a, operator: NotIn, values: ['a, b']"), "matchExpressions[0].values: "},
    {EXPRESSION("a, operator: Exists, values: [b]"), "matchExpressions[0].values: "},
};

START_TEST(a_faulty_selector_names_the_field_and_selects_nothing)
{
    const struct fault_case *c = &fault_cases[_i];
    struct arena arena = {0};
    struct selector selector;
    struct error error = {0};
    ck_assert_msg(!selector_decode(&arena, tree_yaml(&arena, "%s", c->selector), &selector, &error),
                  "%s", c->selector);
    ck_assert_msg(text_has_prefix(error.message, c->want_path), "got '%s'", error.message);
    ck_assert(!selector.present);
    arena_release(&arena);
}
END_TEST

static const struct name_case {
    const char *text;
    bool name, key, value;
} name_cases[] = {
    {"", false, false, true},
    {"a-1.b", true, true, true},
    {"A_b", false, true, true},
    {"-a", false, false, false},
    {"a.", false, false, false},
    {"a..b", false, true, true},
    {"a-.b", false, true, true},
    {"example.com/Gpu", false, true, false},
    {"Example.com/gpu", false, false, false},
    {"/a", false, false, false},
    {"a/", false, false, false},
    {"a/b/c", false, false, false},
    {"caf\xC3\xA9s", false, false, false},
    {SIXTY "abc", true, true, true},
    {SIXTY "abcd", true, false, false},
    {SIXTY SIXTY SIXTY SIXTY TEN "abc", true, false, false},
    {SIXTY SIXTY SIXTY SIXTY TEN "abcd", false, false, false},
};

START_TEST(names_are_valid_as_in_kubernetes)
{
    const struct name_case *c = &name_cases[_i];
    ck_assert_msg(name_is_valid(c->text) == c->name, "name %s", c->text);
    ck_assert_msg(label_key_is_valid(c->text) == c->key, "key %s", c->text);
    ck_assert_msg(label_value_is_valid(c->text) == c->value, "value %s", c->text);
}
END_TEST

START_TEST(labels_merge_unless_they_disagree)
{
    struct arena arena = {0};
    struct labels labels = labels_decode(&arena, tree_yaml(&arena, "{c: x, a: x}"));
    struct labels added = labels_decode(&arena, tree_yaml(&arena, "{b: x, c: x}"));
    struct labels rival = labels_decode(&arena, tree_yaml(&arena, "{aa: x, c: z}"));
    struct labels want = labels_decode(&arena, tree_yaml(&arena, "{a: x, b: x, c: x}"));
    ck_assert_ptr_null(labels_merge(&arena, &labels, &added));
    ck_assert_str_eq(labels_merge(&arena, &labels, &rival), "c");
    ck_assert(labels_equal(&labels, &want));
    arena_release(&arena);
}
END_TEST

static const struct toleration_case {
    const char *toleration, *taint_value;
    bool want;
} toleration_cases[] = {
    {"{key: gpu, value: a}", "a", true},
    {"{key: gpu, operator: Equal, value: b}", "a", false},
    {"{key: gpu}", "a", false},
    {"{key: gpu}", "", true},
    {"{key: tpu, operator: Exists}", "a", false},
    {"{operator: Exists}", "a", true},
    {"{key: gpu, operator: Exists, value: '1'}", "2", true},
    {"{operator: Exists, effect: NoSchedule}", "a", true},
    {"{operator: Exists, effect: NoExecute}", "a", false},
    {"{key: gpu, operator: Gt, value: '9'}", "10", true},
    {"{key: gpu, operator: Gt, value: '10'}", "10", false},
    {"{key: gpu, operator: Lt, value: '10'}", "0", true},
    {"{key: gpu, operator: Lt, value: '10'}", "a", false},
    {"{key: gpu, operator: Lt, value: '10'}", "09", false},
    {"{key: gpu, operator: Gt, value: '+1'}", "2", false},
    {"{key: gpu, operator: Like, value: a}", "a", false},
};

START_TEST(tolerations_cover_taints)
{
    const struct toleration_case *c = &toleration_cases[_i];
    struct arena arena = {0};
    struct tolerations tolerations =
        tolerations_decode(&arena, tree_yaml(&arena, "[{key: other}, %s]", c->toleration));
    const struct taint taint = {"gpu", c->taint_value, "NoSchedule"};
    ck_assert_msg(tolerations_cover(&tolerations, &taint) == c->want, "%s against '%s'",
                  c->toleration, c->taint_value);
    arena_release(&arena);
}
END_TEST

START_TEST(only_hard_taints_repel)
{
    ck_assert(taint_repels(&(struct taint){"k", "", "NoSchedule"}));
    ck_assert(taint_repels(&(struct taint){"k", "", "NoExecute"}));
    ck_assert(!taint_repels(&(struct taint){"k", "", "PreferNoSchedule"}));
}
END_TEST

START_TEST(merging_tolerations_adds_only_new_ones)
{
    struct arena arena = {0};
    const char *own = "{key: a, value: v}, {key: b, effect: NoExecute, tolerationSeconds: 0}";
    struct tolerations tolerations = tolerations_decode(&arena, tree_yaml(&arena, "[%s]", own));
    struct tolerations added = tolerations_decode(
        &arena, tree_yaml(&arena, "[{key: a, operator: Equal, value: v}, {key: b}, {key: b}]"));
    tolerations_merge(&arena, &tolerations, &added);
    ck_assert(json_equal(tolerations_encode(&arena, &tolerations),
                         tree_yaml(&arena, "[%s, {key: b}]", own)));
    ck_assert_ptr_null(tolerations_encode(&arena, &(struct tolerations){0}));
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("selector");
    TCase *tcase = unit_case(suite, "selector");
    UNIT_ADD_TABLE(tcase, selectors_match, match_cases);
    UNIT_ADD_TABLE(tcase, a_faulty_selector_names_the_field_and_selects_nothing, fault_cases);
    UNIT_ADD_TABLE(tcase, names_are_valid_as_in_kubernetes, name_cases);
    UNIT_ADD_TABLE(tcase, tolerations_cover_taints, toleration_cases);
    tcase_add_test(tcase, labels_merge_unless_they_disagree);
    tcase_add_test(tcase, only_hard_taints_repel);
    tcase_add_test(tcase, merging_tolerations_adds_only_new_ones);
    return suite;
}
