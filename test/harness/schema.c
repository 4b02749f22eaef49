/* Prunes, defaults and validates custom objects by their OpenAPI schemas. */
#include "schema.h"

#include <glob.h>

#include "tree.h"

static void keep_schema(struct schemas *schemas, const struct json *crd)
{
    enum type_id id = type_of_kind(tree_text(crd, "spec.names.kind"));
    if (id == TYPE_COUNT)
        return;
    const char *version = strchr(type_get(id)->api_version, '/') + 1;
    schemas->of[id] = json_at(tree_find(json_at(crd, "spec.versions"), "name", version),
                              "schema.openAPIV3Schema");
}

bool schemas_load(struct schemas *schemas, const char *folder, struct error *error)
{
    glob_t files = {0};
    bool ok = glob(arena_format(&schemas->arena, "%s/*.yaml", folder), 0, NULL, &files) == 0 ||
              error_set(error, "%s holds no CRDs", folder);
    for (size_t i = 0; ok && i < files.gl_pathc; i++) {
        const struct json *documents = tree_read_yaml(&schemas->arena, files.gl_pathv[i], error);
        ok = documents != NULL;
        JSON_FOR_EACH (document, documents)
            keep_schema(schemas, document);
    }
    globfree(&files);
    return ok;
}

static bool has_type(const struct json *value, const char *type)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",     [JSON_BOOL] = "boolean", [JSON_NUMBER] = "number",
        [JSON_STRING] = "string", [JSON_ARRAY] = "array",  [JSON_OBJECT] = "object",
    };
    if (text_equal(type, "integer"))
        return json_int(value, 0) == json_int(value, 1);
    return type == NULL || text_equal(type, names[value->type]);
}

static bool check_bounds(const struct json *schema, int64_t amount, const char *lowest,
                         const char *highest, struct error *error)
{
    if (amount < json_int(json_get(schema, lowest), INT64_MIN))
        return error_set(error, ": Invalid value: below its %s", lowest);
    if (amount > json_int(json_get(schema, highest), INT64_MAX))
        return error_set(error, ": Invalid value: above its %s", highest);
    return true;
}

static bool apply_value(const struct json *schema, struct json *value, bool strict,
                        struct error *error);

static bool same_list_keys(const struct json *keys, const struct json *a, const struct json *b)
{
    JSON_FOR_EACH (key, keys)
        if (!json_equal(json_get(a, key->text), json_get(b, key->text)))
            return false;
    return keys != NULL;
}

static bool apply_array(const struct json *schema, struct json *array, bool strict,
                        struct error *error)
{
    const struct json *keys = json_get(schema, "x-kubernetes-list-map-keys");
    size_t index = 0;
    for (struct json *item = array->first; item != NULL; item = item->next, index++) {
        if (!apply_value(json_get(schema, "items"), item, strict, error))
            return error_prefix(error, "[%zu]", index);
        for (const struct json *other = array->first; other != item; other = other->next)
            if (same_list_keys(keys, item, other))
                return error_set(error, "[%zu]: Duplicate value", index);
    }
    return check_bounds(schema, array->length, "minItems", "maxItems", error);
}

static bool apply_object(const struct json *schema, struct json *object, bool strict,
                         struct error *error)
{
    const struct json *properties = json_get(schema, "properties");
    bool keeps_unknown = json_bool(json_get(schema, "x-kubernetes-preserve-unknown-fields"), false);
    JSON_FOR_EACH (property, properties)
        if (json_get(property, "default") != NULL && json_get(object, property->key) == NULL)
            json_put(object, property->key, json_get(property, "default"));
    for (struct json *member = object->first, *next; member != NULL; member = next) {
        next = member->next;
        const struct json *rule = json_get(properties, member->key);
        if (rule == NULL)
            rule = json_get(schema, "additionalProperties");
        if (rule == NULL && !keeps_unknown && strict)
            return error_set(error, ".%s: unknown field", member->key);
        if (rule == NULL ? !keeps_unknown : member->type == JSON_NULL)
            json_remove(object, member->key);
        else if (rule != NULL && !apply_value(rule, member, strict, error))
            return error_prefix(error, ".%s", member->key);
    }
    JSON_FOR_EACH (key, json_get(schema, "required"))
        if (json_get(object, key->text) == NULL)
            return error_set(error, ".%s: Required value", key->text);
    return check_bounds(schema, object->length, "minProperties", "maxProperties", error);
}

static bool apply_value(const struct json *schema, struct json *value, bool strict,
                        struct error *error)
{
    if (!has_type(value, tree_text(schema, "type")))
        return error_set(error, ": must be of type %s", tree_text(schema, "type"));
    const struct json *choices = json_get(schema, "enum");
    switch (value->type) {
    case JSON_OBJECT:
        return apply_object(schema, value, strict, error);
    case JSON_ARRAY:
        return apply_array(schema, value, strict, error);
    case JSON_NUMBER:
        return check_bounds(schema, json_int(value, 0), "minimum", "maximum", error);
    case JSON_STRING:
        if (choices != NULL && !tree_has_text(choices, value->text))
            return error_set(error, ": Unsupported value: \"%s\"", value->text);
        return check_bounds(schema, value->length, "minLength", "maxLength", error);
    default:
        return true;
    }
}

bool schema_apply(const struct json *schema, struct json *object, bool strict, struct error *error)
{
    /* Other projects' kinds keep whatever they are given. */
    if (schema == NULL)
        return true;
    /* An object's own metadata is outside its schema. */
    const struct json *metadata = json_get(object, "metadata");
    json_remove(object, "metadata");
    bool ok = apply_object(schema, object, strict, error);
    json_put(object, "metadata", metadata);
    return ok;
}
