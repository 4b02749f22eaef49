/* Labels, and the requirements that select them. */
#ifndef SLUICE_API_SELECTOR_H
#define SLUICE_API_SELECTOR_H
#include "sluice/json.h"

struct label {
    const char *key, *value;
};

/* Sorted by key. */
struct labels {
    struct label *items;
    size_t count;
};

/* From an object of strings, or NULL. Members of other types are skipped. */
struct labels labels_decode(struct arena *arena, const struct json *json);
struct labels labels_decode_except(struct arena *arena, const struct json *json,
                                   bool (*skip)(const char *key));
const char *labels_get(const struct labels *labels, const char *key);
bool labels_equal(const struct labels *a, const struct labels *b);
/* Borrows the strings of added. Returns the key on which the two disagree, or NULL. */
const char *labels_merge(struct arena *arena, struct labels *labels, const struct labels *added);
/* Puts each label into object. */
void labels_encode(const struct labels *labels, struct json *object);
/* Whether an object could have this name. */
bool name_is_valid(const char *name);
bool label_key_is_valid(const char *key);
bool label_value_is_valid(const char *value);
bool labels_validate(const struct labels *labels, struct error *error);

enum requirement_operator {
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    OPERATOR_EXISTS,
    OPERATOR_DOES_NOT_EXIST,
    OPERATOR_GREATER_THAN,
    OPERATOR_LESS_THAN,
};

struct requirement {
    const char *key;
    const char **values;
    size_t value_count;
    enum requirement_operator test;
};

/* All of them must hold. */
struct requirements {
    struct requirement *items;
    size_t count;
};

#define REQUIREMENTS_MAX 256

/*
 * From an array of match expressions, or NULL. Gt and Lt are only for nodes. A message is to follow
 * the field's name.
 */
bool requirements_decode(struct arena *arena, const struct json *json, bool for_nodes,
                         struct requirements *requirements, struct error *error);
void requirements_encode(const struct requirements *requirements, struct json *array);
/* value is NULL where the label is absent. */
bool requirement_accepts(const struct requirement *requirement, const char *value);

/* A zeroed selector selects nothing, as an absent one does. */
struct selector {
    bool present;
    struct labels labels;
    struct requirements expressions;
};

/* A message starts with the path below the selector, such as "matchExpressions[0].operator: ". */
bool selector_decode(struct arena *arena, const struct json *json, struct selector *selector,
                     struct error *error);
bool selector_matches(const struct selector *selector, const struct labels *labels);
#endif
