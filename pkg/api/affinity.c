/* Node affinity: decoding, finding contradictions, and the AND of two. */
#include "sluice/api/nodes.h"

#include <inttypes.h>
#include <stdio.h>

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

static bool decode_term(struct arena *arena, const struct json *json, struct node_term *term,
                        struct error *error)
{
    if (!requirements_decode(arena, json_get(json, "matchExpressions"), true, &term->expressions,
                             error))
        return error_prefix(error, ".matchExpressions");
    if (!requirements_decode(arena, json_get(json, "matchFields"), true, &term->fields, error))
        return error_prefix(error, ".matchFields");
    return true;
}

static bool decode_preference(struct arena *arena, const struct json *json, struct node_term *term,
                              struct error *error)
{
    term->weight = json_int(json_get(json, "weight"), 0);
    if (term->weight < 1 || term->weight > 100)
        return error_set(error, ".weight: must be from 1 to 100");
    return decode_term(arena, json_get(json, "preference"), term, error) ||
           error_prefix(error, ".preference");
}

static bool decode_terms(struct arena *arena, const struct json *json, bool preferred,
                         struct node_terms *terms, struct error *error)
{
    if (json == NULL)
        return true;
    if (json->type != JSON_ARRAY || json_count(json) > NODE_TERMS_MAX)
        return error_set(error, ": must be a list of at most %d terms", NODE_TERMS_MAX);
    terms->items = ARENA_NEW(arena, struct node_term, json_count(json));
    JSON_FOR_EACH (item, json) {
        if (!(preferred ? decode_preference : decode_term)(arena, item, &terms->items[terms->count],
                                                           error))
            return error_prefix(error, "[%zu]", terms->count);
        terms->count++;
    }
    return true;
}

bool node_affinity_decode(struct arena *arena, const struct json *json, struct node_rules *rules,
                          struct error *error)
{
    const struct json *required = json_get(json, REQUIRED);
    if (!decode_terms(arena, json_get(required, "nodeSelectorTerms"), false, &rules->required,
                      error))
        return error_prefix(error, "." REQUIRED ".nodeSelectorTerms");
    if (required != NULL && rules->required.count == 0)
        return error_set(error, "." REQUIRED ".nodeSelectorTerms: needs at least one term");
    return decode_terms(arena, json_get(json, PREFERRED), true, &rules->preferred, error) ||
           error_prefix(error, "." PREFERRED);
}

static void encode_term(const struct node_term *term, struct json *json)
{
    if (term->expressions.count > 0)
        requirements_encode(&term->expressions, json_open_array(json, "matchExpressions"));
    if (term->fields.count > 0)
        requirements_encode(&term->fields, json_open_array(json, "matchFields"));
}

struct json *node_affinity_encode(struct arena *arena, const struct node_rules *rules)
{
    if (rules->required.count + rules->preferred.count == 0)
        return NULL;
    struct json *json = json_new(arena, JSON_OBJECT);
    for (size_t i = 0; i < rules->required.count; i++) {
        struct json *terms = json_open_array(json_open_object(json, REQUIRED), "nodeSelectorTerms");
        encode_term(&rules->required.items[i], json_open_object(terms, NULL));
    }
    for (size_t i = 0; i < rules->preferred.count; i++) {
        struct json *item = json_open_object(json_open_array(json, PREFERRED), NULL);
        json_put_int(item, "weight", rules->preferred.items[i].weight);
        encode_term(&rules->preferred.items[i], json_open_object(item, "preference"));
    }
    return json;
}

/* All that two sides demand of one key. */
struct key_demands {
    const char *key;
    const char *fixed[2];
    const struct requirements *lists[2];
};

/* The requirement on the key that follows *cursor, or NULL. */
static const struct requirement *next_demand(const struct key_demands *demands, size_t *cursor)
{
    size_t first = demands->lists[0]->count;
    while (*cursor < first + demands->lists[1]->count) {
        size_t i = (*cursor)++;
        const struct requirement *found =
            i < first ? &demands->lists[0]->items[i] : &demands->lists[1]->items[i - first];
        if (strcmp(found->key, demands->key) == 0)
            return found;
    }
    return NULL;
}

static bool value_serves(const struct key_demands *demands, const char *value)
{
    for (size_t side = 0; side < 2; side++) {
        if (demands->fixed[side] != NULL && !text_equal(demands->fixed[side], value))
            return false;
    }
    size_t cursor = 0;
    for (const struct requirement *demand; (demand = next_demand(demands, &cursor)) != NULL;) {
        if (!requirement_accepts(demand, value))
            return false;
    }
    return true;
}

static bool some_value_serves(const struct key_demands *demands)
{
    if (demands->fixed[0] != NULL || demands->fixed[1] != NULL)
        return value_serves(demands, demands->fixed[demands->fixed[0] == NULL]);

    const struct requirement *shortest = NULL;
    size_t excluded = 0;
    int64_t above = -1;
    size_t cursor = 0;
    for (const struct requirement *demand; (demand = next_demand(demands, &cursor)) != NULL;) {
        int64_t bound;
        if (demand->test == OPERATOR_IN &&
            (shortest == NULL || demand->value_count < shortest->value_count))
            shortest = demand;
        else if (demand->test == OPERATOR_NOT_IN)
            excluded += demand->value_count;
        else if (demand->test == OPERATOR_GREATER_THAN && text_to_int64(demand->values[0], &bound))
            above = MAX_OF(above, bound);
    }
    if (shortest != NULL) {
        for (size_t i = 0; i < shortest->value_count; i++) {
            if (value_serves(demands, shortest->values[i]))
                return true;
        }
        return false;
    }
    if (value_serves(demands, NULL))
        return true;
    /* If any value serves, so does one of the first numbers that NotIn cannot all exclude. */
    for (size_t tried = 0; tried <= excluded && above < INT64_MAX; tried++) {
        char number[24];
        (void)snprintf(number, sizeof(number), "%" PRId64, ++above);
        if (value_serves(demands, number))
            return true;
    }
    return false;
}

static bool lists_agree(const struct labels *own_labels, const struct requirements *own,
                        const struct labels *added_labels, const struct requirements *added)
{
    for (size_t i = 0; i < added_labels->count + added->count; i++) {
        const char *key = i < added_labels->count ? added_labels->items[i].key
                                                  : added->items[i - added_labels->count].key;
        const struct key_demands demands = {
            key, {labels_get(own_labels, key), labels_get(added_labels, key)}, {own, added}};
        if (!some_value_serves(&demands))
            return false;
    }
    return true;
}

/* To Kubernetes a term that demands nothing matches no node. */
static bool is_empty(const struct node_term *term)
{
    return term->expressions.count + term->fields.count == 0;
}

/* A policy and a job can contradict each other on a key that no flavor mentions. */
static bool is_possible(const struct labels *selector, const struct node_term *term)
{
    static const struct labels no_labels;
    static const struct requirements nothing;
    return !is_empty(term) && lists_agree(selector, &nothing, &no_labels, &term->expressions) &&
           lists_agree(&no_labels, &nothing, &no_labels, &term->fields);
}

bool node_rules_allow(const struct node_rules *rules, const struct node_rules *added)
{
    static const struct node_term anywhere;
    static const struct labels no_labels;
    bool combined = added->required.count > 0;
    if (combined && rules->required.count * added->required.count > NODE_TERMS_MAX)
        return false;
    for (size_t i = 0; i < MAX_OF(rules->required.count, 1); i++) {
        const struct node_term *own =
            rules->required.count > 0 ? &rules->required.items[i] : &anywhere;
        if (own != &anywhere && !is_possible(&rules->selector, own))
            continue;
        for (size_t j = 0; j < MAX_OF(added->required.count, 1); j++) {
            const struct node_term *other = combined ? &added->required.items[j] : &anywhere;
            if ((!combined || !is_empty(other)) &&
                lists_agree(&rules->selector, &own->expressions, &added->selector,
                            &other->expressions) &&
                lists_agree(&no_labels, &own->fields, &no_labels, &other->fields))
                return true;
        }
    }
    return false;
}

static void *concatenate(struct arena *arena, const void *a, size_t a_count, const void *b,
                         size_t b_count, size_t size)
{
    char *both = arena_alloc(arena, a_count + b_count, size);
    if (a_count > 0)
        memcpy(both, a, a_count * size);
    if (b_count > 0)
        memcpy(both + a_count * size, b, b_count * size);
    return both;
}

static struct requirements both_of(struct arena *arena, const struct requirements *a,
                                   const struct requirements *b)
{
    return (struct requirements){
        concatenate(arena, a->items, a->count, b->items, b->count, sizeof(*a->items)),
        a->count + b->count};
}

/* Terms are alternatives, so the AND of two lists pairs each term with each. */
static struct node_terms cross(struct arena *arena, const struct node_terms *a,
                               const struct node_terms *b)
{
    if (a->count == 0 || b->count == 0)
        return a->count == 0 ? *b : *a;
    struct node_terms product = {.items = ARENA_NEW(arena, struct node_term, a->count * b->count)};
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            struct node_term *term = &product.items[product.count++];
            if (is_empty(&a->items[i]) || is_empty(&b->items[j]))
                continue;
            term->expressions = both_of(arena, &a->items[i].expressions, &b->items[j].expressions);
            term->fields = both_of(arena, &a->items[i].fields, &b->items[j].fields);
        }
    }
    return product;
}

bool node_rules_narrow(struct arena *arena, struct node_rules *rules,
                       const struct node_rules *added, struct error *error)
{
    if (rules->required.count * added->required.count > NODE_TERMS_MAX)
        return error_set(error, "the node affinities combine to more than %d terms",
                         NODE_TERMS_MAX);
    const char *disputed = labels_merge(arena, &rules->selector, &added->selector);
    if (disputed != NULL)
        return error_set(error, "the node selectors disagree on %s", disputed);
    rules->required = cross(arena, &rules->required, &added->required);
    struct node_terms *preferred = &rules->preferred;
    preferred->items =
        concatenate(arena, preferred->items, preferred->count, added->preferred.items,
                    added->preferred.count, sizeof(*preferred->items));
    preferred->count += added->preferred.count;
    return true;
}
