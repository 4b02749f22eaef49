/* Short ways to read and edit Kubernetes objects as JSON trees. */
#ifndef HARNESS_TREE_H
#define HARNESS_TREE_H
#include "sluice/json.h"

/* The string at a dotted path, or NULL. */
const char *tree_text(const struct json *object, const char *path);
/* The object at a dotted path, made if it is absent. */
struct json *tree_open(struct json *object, const char *path);
/* The first element whose member key is the string value, or NULL. */
const struct json *tree_find(const struct json *array, const char *key, const char *value);
bool tree_has_text(const struct json *array, const char *text);
const struct json *tree_condition(const struct json *object, const char *type);
bool tree_is_true(const struct json *object, const char *condition_type);
/* A deep copy that becomes the member key, which is removed if value is NULL. */
void tree_set(struct json *object, const char *key, const struct json *value);
/*
 * A copy of an object that shares what lies below its members with the original, which must outlive
 * it. Its members may be replaced or removed, and not edited.
 */
struct json *tree_share(struct arena *arena, const struct json *object);
/* Parses one YAML document that the caller wrote; aborts on a syntax error. */
struct json *tree_yaml(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the members of a YAML mapping that object lacks. */
void tree_default(struct json *object, const char *yaml);
char *tree_show(struct arena *arena, const struct json *value);
/* Fails on a member whose key is not among the words of known. */
bool tree_check_keys(const struct json *object, const char *known, struct error *error);
/* The documents of a YAML file. A message starts with the path. */
struct json *tree_read_yaml(struct arena *arena, const char *path, struct error *error);

/* Visits the elements of an array, or else the one value, if any. */
// NOLINTBEGIN(bugprone-macro-parentheses): item is declared here.
#define TREE_FOR_EACH(item, value)                                                                 \
    for (const struct json *item = json_is(value, JSON_ARRAY) ? json_first(value) : (value);       \
         item != NULL; item = json_is(value, JSON_ARRAY) ? item->next : NULL)
// NOLINTEND(bugprone-macro-parentheses)
#endif
