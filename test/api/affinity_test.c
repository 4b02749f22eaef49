/* Node affinity, against a plain matcher run over every node of a small world. */
#include "harness/tree.h"
#include "sluice/api.h"
#include "support/unit.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"
#define TERMS(terms) "{" REQUIRED ": {nodeSelectorTerms: [" terms "]}}"

/* Rules mention only the first values, so the last stands for any other. */
enum { MENTIONED = 4, ABSENT = MENTIONED + 1, STATES = ABSENT + 1 };
enum { KEY_COUNT = 3, LABEL_KEYS = 2, NODE_COUNT = STATES * STATES * STATES };
static const char *const keys[KEY_COUNT] = {"a", "b", "metadata.name"};

/* A node is a number, with one digit for each key. */
static int value_on(int node, const char *key)
{
    for (size_t i = 0; strcmp(keys[i], key) != 0; i++)
        node /= STATES;
    return node % STATES;
}

static bool expression_holds(const struct json *expression, int node)
{
    int value = value_on(node, tree_text(expression, "key"));
    const struct json *values = json_get(expression, "values");
    bool listed = false;
    JSON_FOR_EACH (item, values)
        listed |= item->text[0] - '0' == value;
    const char *test = tree_text(expression, "operator");
    if (text_equal(test, "In") || text_equal(test, "NotIn"))
        return listed == text_equal(test, "In");
    if (values == NULL)
        return (value != ABSENT) == text_equal(test, "Exists");
    int bound = values->first->text[0] - '0';
    return value != ABSENT && (text_equal(test, "Gt") ? value > bound : value < bound);
}

static bool term_matches(const struct json *term, int node)
{
    bool matches = json_count(term) > 0;
    JSON_FOR_EACH (list, term) {
        JSON_FOR_EACH (expression, list)
            matches = matches && expression_holds(expression, node);
    }
    return matches;
}

static bool selector_holds(const struct json *rules, int node)
{
    JSON_FOR_EACH (label, json_get(rules, "selector")) {
        if (value_on(node, label->key) != label->text[0] - '0')
            return false;
    }
    return true;
}

static const struct json *terms_of(const struct json *rules)
{
    return json_at(rules, "affinity." REQUIRED ".nodeSelectorTerms");
}

static bool rules_match(const struct json *rules, int node)
{
    bool matches = terms_of(rules) == NULL;
    JSON_FOR_EACH (term, terms_of(rules))
        matches = matches || term_matches(term, node);
    return matches && selector_holds(rules, node);
}

static void put_random_value(struct json *parent, const char *key, uint64_t *seed)
{
    json_put_text(parent, key, arena_format(parent->arena, "%zu", unit_random(seed, MENTIONED)));
}

static void add_random_expression(struct json *term, uint64_t *seed)
{
    static const struct {
        const char *name;
        size_t most_values;
    } tests[] = {{"In", 3}, {"NotIn", 3}, {"Exists", 0}, {"DoesNotExist", 0}, {"Gt", 1}, {"Lt", 1}};
    size_t key = unit_random(seed, KEY_COUNT);
    size_t test = unit_random(seed, key < LABEL_KEYS ? ARRAY_LENGTH(tests) : 2);
    struct json *expression = json_open_object(
        json_open_array(term, key < LABEL_KEYS ? "matchExpressions" : "matchFields"), NULL);
    json_put_text(expression, "key", keys[key]);
    json_put_text(expression, "operator", tests[test].name);
    size_t most = tests[test].most_values;
    for (size_t count = most == 0 ? 0 : 1 + unit_random(seed, most); count > 0; count--)
        put_random_value(json_open_array(expression, "values"), NULL, seed);
}

static struct json *random_rules(struct arena *arena, uint64_t *seed)
{
    struct json *rules = json_new(arena, JSON_OBJECT);
    for (size_t key = 0; key < LABEL_KEYS; key++) {
        if (unit_random(seed, 5) == 0)
            put_random_value(json_open_object(rules, "selector"), keys[key], seed);
    }
    for (size_t terms = unit_random(seed, 3); terms > 0; terms--) {
        struct json *term = json_open_object(
            json_open_array(tree_open(rules, "affinity." REQUIRED), "nodeSelectorTerms"), NULL);
        for (size_t count = (unit_random(seed, 10) + 2) / 3; count > 0; count--)
            add_random_expression(term, seed);
    }
    return rules;
}

static struct node_rules decode(struct arena *arena, const struct json *json)
{
    struct node_rules rules = {.selector = labels_decode(arena, json_get(json, "selector"))};
    struct error error = {0};
    ck_assert_msg(node_affinity_decode(arena, json_get(json, "affinity"), &rules, &error), "%s",
                  error.message);
    return rules;
}

START_TEST(narrowed_rules_match_exactly_the_nodes_that_both_do)
{
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        struct arena arena = {0};
        const struct json *own = random_rules(&arena, &seed);
        const struct json *added = random_rules(&arena, &seed);
        struct node_rules rules = decode(&arena, own);
        struct node_rules added_rules = decode(&arena, added);
        struct error error;
        bool narrowed = node_rules_narrow(&arena, &rules, &added_rules, &error);
        struct json *both = json_new(&arena, JSON_OBJECT);
        labels_encode(&rules.selector, json_open_object(both, "selector"));
        json_put(both, "affinity", node_affinity_encode(&arena, &rules));
        for (int node = 0; node < NODE_COUNT; node++) {
            if ((narrowed && rules_match(both, node)) !=
                (rules_match(own, node) && rules_match(added, node)))
                ck_abort_msg("node %d: %s and %s", node, tree_show(&arena, own),
                             tree_show(&arena, added));
        }
        arena_release(&arena);
    }
}
END_TEST

START_TEST(rules_are_allowed_exactly_when_some_node_serves_both)
{
    uint64_t seed = 2;
    int refused = 0;
    for (int round = 0; round < 1500; round++) {
        struct arena arena = {0};
        const struct json *own = random_rules(&arena, &seed);
        const struct json *added = random_rules(&arena, &seed);
        bool possible = false;
        for (int node = 0; node < NODE_COUNT && !possible; node++)
            possible = rules_match(own, node) && rules_match(added, node);
        struct node_rules rules = decode(&arena, own);
        struct node_rules added_rules = decode(&arena, added);
        bool allowed = node_rules_allow(&rules, &added_rules);
        refused += !allowed;
        if (allowed != possible)
            ck_abort_msg("allowed is %d: %s and %s", allowed, tree_show(&arena, own),
                         tree_show(&arena, added));
        arena_release(&arena);
    }
    ck_assert_int_gt(refused, 200);
}
END_TEST

START_TEST(preferences_are_kept_from_both)
{
    struct arena arena = {0};
    const char *term = "preference: {matchExpressions: [{key: a, operator: Exists}]}";
    struct node_rules rules =
        decode(&arena, tree_yaml(&arena, "{affinity: {" PREFERRED ": [{weight: 1, %s}]}}", term));
    struct node_rules added =
        decode(&arena, tree_yaml(&arena, "{affinity: {" PREFERRED ": [{weight: 9, %s}]}}", term));
    struct error error;
    ck_assert(node_rules_narrow(&arena, &rules, &added, &error));
    ck_assert(json_equal(
        node_affinity_encode(&arena, &rules),
        tree_yaml(&arena, "{" PREFERRED ": [{weight: 1, %s}, {weight: 9, %s}]}", term, term)));
    arena_release(&arena);
}
END_TEST

START_TEST(a_product_of_too_many_terms_is_refused)
{
    struct arena arena = {0};
    struct json *json = json_new(&arena, JSON_OBJECT);
    for (int count = 0; count * count <= NODE_TERMS_MAX; count++)
        json_put(json_open_array(tree_open(json, "affinity." REQUIRED), "nodeSelectorTerms"), NULL,
                 tree_yaml(&arena, "{matchExpressions: [{key: a, operator: Exists}]}"));
    struct node_rules rules = decode(&arena, json);
    struct node_rules added = rules;
    struct error error;
    ck_assert(!node_rules_allow(&rules, &added));
    ck_assert(!node_rules_narrow(&arena, &rules, &added, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "1024"));
    arena_release(&arena);
}
END_TEST

static const struct fault_case {
    const char *affinity, *want_path;
} fault_cases[] = {
    {TERMS(""), "." REQUIRED ".nodeSelectorTerms: "},
    {TERMS("{}, {matchExpressions: [{key: a, operator: Gt, values: [many]}]}"),
     "." REQUIRED ".nodeSelectorTerms[1].matchExpressions[0].values: "},
    {TERMS("{matchFields: [{key: metadata.name, operator: Is}]}"),
     "." REQUIRED ".nodeSelectorTerms[0].matchFields[0].operator: "},
    {"{" PREFERRED ": {}}", "." PREFERRED ": "},
    {"{" PREFERRED ": [{weight: 101}]}", "." PREFERRED "[0].weight: "},
    {"{" PREFERRED ": [{weight: 1, preference: {matchExpressions: [{}]}}]}",
     "." PREFERRED "[0].preference.matchExpressions[0].key: "},
};

START_TEST(a_fault_names_its_field)
{
    const struct fault_case *c = &fault_cases[_i];
    struct arena arena = {0};
    struct error error = {0};
    ck_assert(!node_affinity_decode(&arena, tree_yaml(&arena, "%s", c->affinity),
                                    &(struct node_rules){0}, &error));
    ck_assert_msg(text_has_prefix(error.message, c->want_path), "got '%s'", error.message);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("affinity");
    TCase *tcase = unit_case(suite, "affinity");
    tcase_add_test(tcase, narrowed_rules_match_exactly_the_nodes_that_both_do);
    tcase_add_test(tcase, rules_are_allowed_exactly_when_some_node_serves_both);
    tcase_add_test(tcase, preferences_are_kept_from_both);
    tcase_add_test(tcase, a_product_of_too_many_terms_is_refused);
    UNIT_ADD_TABLE(tcase, a_fault_names_its_field, fault_cases);
    return suite;
}
