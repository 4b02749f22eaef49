/* The AND of a pod's own placement and more rules. What the pod already has is not added again. */
#include "sluice/placement.h"

#include "sluice/api/nodes.h"

#define NODE_TERMS "affinity.nodeAffinity." AFFINITY_REQUIRED ".nodeSelectorTerms"
#define SPREAD "topologySpreadConstraints"

/* The lists of which every item counts, so that the AND of two is their union. */
static const char *const unions[] = {
    "affinity.nodeAffinity." AFFINITY_PREFERRED, "affinity.podAffinity." AFFINITY_REQUIRED,
    "affinity.podAffinity." AFFINITY_PREFERRED, "affinity.podAntiAffinity." AFFINITY_REQUIRED,
    "affinity.podAntiAffinity." AFFINITY_PREFERRED};
static const char *const term_parts[] = {"matchExpressions", "matchFields"};

static bool contains(const struct json *list, const struct json *wanted)
{
    JSON_FOR_EACH (item, list) {
        if (json_equal(item, wanted))
            return true;
    }
    return false;
}

static bool contains_all(const struct json *list, const struct json *wanted)
{
    JSON_FOR_EACH (item, wanted) {
        if (!contains(list, item))
            return false;
    }
    return true;
}

static struct json *open_list(struct json *spec, const char *path)
{
    char *rest = arena_text(spec->arena, path), *key = strsep(&rest, ".");
    for (; rest != NULL; key = strsep(&rest, "."))
        spec = json_open_object(spec, key);
    return json_open_array(spec, key);
}

static void add_missing(struct json *parent, const char *path, const struct json *items)
{
    JSON_FOR_EACH (item, items) {
        if (!contains(json_at(parent, path), item))
            json_put(open_list(parent, path), NULL, item);
    }
}

/* To Kubernetes a term that demands nothing matches no node. */
static bool is_empty(const struct json *term)
{
    return json_count(json_get(term, term_parts[0])) + json_count(json_get(term, term_parts[1])) ==
           0;
}

/* Whether a node that matches term matches one of terms, going by what they spell out. */
static bool implies(const struct json *term, const struct json *terms)
{
    JSON_FOR_EACH (other, terms) {
        if (!is_empty(other) &&
            contains_all(json_get(term, term_parts[0]), json_get(other, term_parts[0])) &&
            contains_all(json_get(term, term_parts[1]), json_get(other, term_parts[1])))
            return true;
    }
    return is_empty(term);
}

static size_t size_of(const struct json *value)
{
    struct buffer text = {0};
    json_write(&text, value);
    size_t size = text.length;
    buffer_release(&text);
    return size;
}

static bool check_product(const struct json *own, const struct json *added, struct error *error)
{
    size_t count = 0, bytes = size_of(own), added_bytes = size_of(added);
    for (const struct json *term = own->first; term != NULL && bytes <= PLACEMENT_TERMS_MAX_BYTES;
         term = term->next) {
        bool stays = implies(term, added);
        count += stays ? 1 : json_count(added);
        bytes += stays ? 0 : size_of(term) * (json_count(added) - 1) + added_bytes;
    }
    if (count > PLACEMENT_TERMS_MAX)
        return error_set(error,
                         "its %zu required node affinity terms and the pods' %zu combine to more "
                         "than %d",
                         json_count(added), json_count(own), PLACEMENT_TERMS_MAX);
    return bytes <= PLACEMENT_TERMS_MAX_BYTES ||
           error_set(error, "its required node affinity and the pods' combine to more than %zu KiB",
                     PLACEMENT_TERMS_MAX_BYTES >> 10);
}

/* Terms are alternatives, so the AND of two lists pairs each term with each. */
static bool narrow_nodes(struct json *spec, const struct json *added, struct error *error)
{
    if (json_count(added) == 0)
        return true;
    struct json *own = open_list(spec, NODE_TERMS);
    if (json_count(own) == 0) {
        add_missing(spec, NODE_TERMS, added);
        return true;
    }
    if (!check_product(own, added, error))
        return false;
    struct json *product = json_new(spec->arena, JSON_ARRAY);
    JSON_FOR_EACH (term, own) {
        if (implies(term, added)) {
            json_put(product, NULL, term);
            continue;
        }
        JSON_FOR_EACH (other, added) {
            struct json *both = json_put(product, NULL, term);
            for (size_t i = 0; i < ARRAY_LENGTH(term_parts); i++)
                add_missing(both, term_parts[i], json_get(other, term_parts[i]));
        }
    }
    json_put((struct json *)json_at(spec, "affinity.nodeAffinity." AFFINITY_REQUIRED),
             "nodeSelectorTerms", product);
    return true;
}

/* A pod may have only one constraint for each topologyKey and whenUnsatisfiable. */
static struct json *find_rival(const struct json *spec, const struct json *constraint)
{
    JSON_FOR_EACH (own, json_get(spec, SPREAD)) {
        if (json_equal(json_get(own, "topologyKey"), json_get(constraint, "topologyKey")) &&
            json_equal(json_get(own, "whenUnsatisfiable"),
                       json_get(constraint, "whenUnsatisfiable")))
            return (struct json *)own;
    }
    return NULL;
}

static int64_t skew_of(const struct json *constraint)
{
    return json_int(json_get(constraint, "maxSkew"), INT64_MAX);
}

static bool same_but_for_skew(const struct json *a, const struct json *b)
{
    struct arena arena = {0};
    struct json *change = json_diff(&arena, a, b);
    json_remove(change, "maxSkew");
    bool same = json_count(change) == 0;
    arena_release(&arena);
    return same;
}

static bool narrow_spread(struct json *spec, const struct json *added, struct error *error)
{
    JSON_FOR_EACH (constraint, added) {
        struct json *rival = find_rival(spec, constraint);
        if (rival == NULL)
            json_put(json_open_array(spec, SPREAD), NULL, constraint);
        else if (same_but_for_skew(rival, constraint))
            json_put_int(rival, "maxSkew", MIN_OF(skew_of(rival), skew_of(constraint)));
        else
            return error_set(error,
                             "the pods already have another " SPREAD " item for %s and %s, and "
                             "the two may differ only in maxSkew",
                             json_text(json_get(constraint, "topologyKey")),
                             json_text(json_get(constraint, "whenUnsatisfiable")));
    }
    return true;
}

bool placement_merge(struct json *spec, const struct json *rules, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(unions); i++)
        add_missing(spec, unions[i], json_at(rules, unions[i]));
    add_missing(spec, "tolerations", json_get(rules, "tolerations"));
    return narrow_nodes(spec, json_at(rules, NODE_TERMS), error) &&
           narrow_spread(spec, json_get(rules, SPREAD), error);
}

bool placement_is_within(const struct json *spec, const struct json *rules)
{
    const struct json *own = json_at(spec, NODE_TERMS), *terms = json_at(rules, NODE_TERMS);
    bool within = json_count(terms) == 0 || json_count(own) > 0;
    if (json_count(terms) > 0 && !json_equal(own, terms)) {
        /* The comparison is quadratic, and nothing larger was made here. */
        within = within && size_of(own) <= PLACEMENT_TERMS_MAX_BYTES;
        JSON_FOR_EACH (term, own)
            within = within && implies(term, terms);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(unions); i++)
        within = within && (json_equal(json_at(spec, unions[i]), json_at(rules, unions[i])) ||
                            contains_all(json_at(spec, unions[i]), json_at(rules, unions[i])));
    JSON_FOR_EACH (constraint, json_get(rules, SPREAD)) {
        const struct json *rival = find_rival(spec, constraint);
        within = within && rival != NULL && same_but_for_skew(rival, constraint) &&
                 skew_of(rival) <= skew_of(constraint);
    }
    return within;
}

bool placement_is_possible(const struct json *spec)
{
    struct arena arena = {0};
    struct error error;
    struct node_rules rules = {.selector = labels_decode(&arena, json_get(spec, "nodeSelector"))};
    /* What does not decode has a message of its own. */
    bool possible =
        !node_affinity_decode(&arena, json_at(spec, "affinity.nodeAffinity"), &rules, &error) ||
        node_rules_allow(&(struct node_rules){0}, &rules);
    arena_release(&arena);
    return possible;
}
