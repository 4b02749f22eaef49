/* Merged placement, against a plain scheduler's filter run over every node of small worlds. */
#include "harness/tree.h"
#include "sluice/placement.h"
#include "support/unit.h"

#define NODE_TERMS "affinity.nodeAffinity." AFFINITY_REQUIRED ".nodeSelectorTerms"

/* A node is a number with one digit for each key. Rules never mention the last two values. */
enum { MENTIONED = 3, ABSENT = MENTIONED + 1, STATES = ABSENT + 1 };
enum { LABEL_KEYS = 2, NODE_COUNT = STATES * STATES * STATES, NEIGHBOURS = 3, MOST_INPUTS = 4 };
static const char *const keys[] = {"a", "b", "metadata.name"};

/* The node of the one other pod that has each value of the label "app". */
struct world {
    int neighbours[NEIGHBOURS];
};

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
    const char *test = tree_text(expression, "operator");
    bool listed = false;
    JSON_FOR_EACH (item, values)
        listed |= item->text[0] - '0' == value;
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
    JSON_FOR_EACH (list, term)
        JSON_FOR_EACH (expression, list)
            matches = matches && expression_holds(expression, node);
    return matches;
}

static bool is_next_to(const struct world *world, const struct json *term, int node)
{
    const char *key = tree_text(term, "topologyKey");
    int other = world->neighbours[tree_text(term, "labelSelector.matchLabels.app")[0] - '0'];
    return value_on(node, key) != ABSENT && value_on(node, key) == value_on(other, key);
}

static bool nodes_match(const struct json *spec, int node)
{
    bool matches = json_at(spec, NODE_TERMS) == NULL;
    JSON_FOR_EACH (term, json_at(spec, NODE_TERMS))
        matches = matches || term_matches(term, node);
    return matches;
}

static bool spec_matches(const struct world *world, const struct json *spec, int node)
{
    bool matches = nodes_match(spec, node);
    JSON_FOR_EACH (term, json_at(spec, "affinity.podAffinity." AFFINITY_REQUIRED))
        matches = matches && is_next_to(world, term, node);
    JSON_FOR_EACH (term, json_at(spec, "affinity.podAntiAffinity." AFFINITY_REQUIRED))
        matches = matches && !is_next_to(world, term, node);
    return matches;
}

static void add_random_expression(struct json *term, uint64_t *seed)
{
    static const struct {
        const char *name;
        size_t most_values;
    } tests[] = {{"In", 3}, {"NotIn", 2}, {"Exists", 0}, {"DoesNotExist", 0}, {"Gt", 1}, {"Lt", 1}};
    size_t key = unit_random(seed, 5) / 2;
    size_t test = unit_random(seed, key < LABEL_KEYS ? ARRAY_LENGTH(tests) : 2);
    struct json *expression = json_open_object(
        json_open_array(term, key < LABEL_KEYS ? "matchExpressions" : "matchFields"), NULL);
    json_put_text(expression, "key", keys[key]);
    json_put_text(expression, "operator", tests[test].name);
    size_t most = key < LABEL_KEYS ? tests[test].most_values : 1;
    for (size_t count = most == 0 ? 0 : 1 + unit_random(seed, most); count > 0; count--)
        json_put_text(json_open_array(expression, "values"), NULL,
                      arena_format(term->arena, "%zu", unit_random(seed, MENTIONED)));
}

/* Only a pod's own spec may have an empty term. */
static struct json *random_spec(struct arena *arena, uint64_t *seed, bool own)
{
    static const char *const sides[] = {"affinity.podAffinity", "affinity.podAntiAffinity"};
    struct json *spec = json_new(arena, JSON_OBJECT);
    for (size_t terms = unit_random(seed, 4); terms > 0; terms--) {
        struct json *term = json_open_object(
            json_open_array(tree_open(spec, "affinity.nodeAffinity." AFFINITY_REQUIRED),
                            "nodeSelectorTerms"),
            NULL);
        for (size_t count = (unit_random(seed, 9) + (own ? 4 : 5)) / 5; count > 0; count--)
            add_random_expression(term, seed);
    }
    for (size_t side = 0; side < ARRAY_LENGTH(sides); side++) {
        while (unit_random(seed, 6) == 0) {
            size_t key = unit_random(seed, LABEL_KEYS), app = unit_random(seed, NEIGHBOURS);
            json_put(json_open_array(tree_open(spec, sides[side]), AFFINITY_REQUIRED), NULL,
                     tree_yaml(arena,
                               "{topologyKey: %s, labelSelector: {matchLabels: {app: '%zu'}}}",
                               keys[key], app));
        }
    }
    return spec;
}

struct trial {
    struct arena arena;
    struct world world;
    const struct json *inputs[MOST_INPUTS]; /* the pod's own spec, and then the rules */
    size_t count;
    struct json *merged;
};

static void merge_rules(struct trial *trial, struct json *spec)
{
    struct error error = {0};
    for (size_t i = 1; i < trial->count; i++) {
        const struct json *rules = placement_rules_decode(&trial->arena, trial->inputs[i], &error);
        if (rules == NULL || !placement_merge(spec, rules, &error))
            ck_abort_msg("%s: %s", tree_show(&trial->arena, trial->inputs[i]), error.message);
    }
}

static void begin_trial(struct trial *trial, uint64_t *seed)
{
    *trial = (struct trial){.count = 2 + unit_random(seed, MOST_INPUTS - 1)};
    for (size_t i = 0; i < NEIGHBOURS; i++)
        trial->world.neighbours[i] = (int)unit_random(seed, NODE_COUNT);
    for (size_t i = 0; i < trial->count; i++)
        trial->inputs[i] = random_spec(&trial->arena, seed, i == 0);
    trial->merged = json_copy(&trial->arena, trial->inputs[0]);
    merge_rules(trial, trial->merged);
}

START_TEST(merged_affinity_matches_a_node_exactly_when_every_input_does)
{
    uint64_t seed = 1;
    int outcomes[2] = {0};
    for (int round = 0; round < 400; round++) {
        struct trial trial;
        begin_trial(&trial, &seed);
        bool possible = false;
        for (int node = 0; node < NODE_COUNT; node++) {
            bool all = true;
            for (size_t i = 0; i < trial.count; i++)
                all = all && spec_matches(&trial.world, trial.inputs[i], node);
            if (spec_matches(&trial.world, trial.merged, node) != all)
                ck_abort_msg("round %d, node %d: %s", round, node,
                             tree_show(&trial.arena, trial.merged));
            possible = possible || nodes_match(trial.merged, node);
            outcomes[all]++;
        }
        ck_assert_msg(placement_is_possible(trial.merged) == possible, "round %d", round);
        arena_release(&trial.arena);
    }
    ck_assert_int_gt(MIN_OF(outcomes[0], outcomes[1]), 4000);
}
END_TEST

START_TEST(merging_again_changes_nothing)
{
    uint64_t seed = 2;
    for (int round = 0; round < 400; round++) {
        struct trial trial;
        begin_trial(&trial, &seed);
        struct json *again = json_copy(&trial.arena, trial.merged);
        merge_rules(&trial, again);
        ck_assert_msg(json_equal(again, trial.merged), "round %d", round);
        for (size_t i = 0; i < trial.count; i++)
            ck_assert_msg(placement_is_within(trial.merged, trial.inputs[i]), "round %d", round);
        arena_release(&trial.arena);
    }
}
END_TEST

START_TEST(a_spec_within_rules_matches_no_node_that_they_refuse)
{
    uint64_t seed = 3;
    int outcomes[2] = {0};
    for (int round = 0; round < 600; round++) {
        struct trial trial;
        begin_trial(&trial, &seed);
        const struct json *spec = trial.inputs[round % 2], *rules = trial.inputs[1 - round % 2];
        bool within = placement_is_within(spec, rules);
        for (int node = 0; within && node < NODE_COUNT; node++) {
            if (spec_matches(&trial.world, spec, node) && !spec_matches(&trial.world, rules, node))
                ck_abort_msg("round %d, node %d", round, node);
        }
        outcomes[within]++;
        arena_release(&trial.arena);
    }
    ck_assert_int_gt(MIN_OF(outcomes[0], outcomes[1]), 50);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("placement merge");
    TCase *tcase = unit_case(suite, "properties");
    tcase_add_test(tcase, merged_affinity_matches_a_node_exactly_when_every_input_does);
    tcase_add_test(tcase, merging_again_changes_nothing);
    tcase_add_test(tcase, a_spec_within_rules_matches_no_node_that_they_refuse);
    return suite;
}
