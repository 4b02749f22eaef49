/* The known schemas, and the check that this module understands all of them. */
#include "walk.h"

/* hack/offline.mk joins the files, and tells the assembler where the result is. */
__asm__(".pushsection .rodata\n"
        "schemas_text: .incbin \"schemas.yaml\"\n"
        ".byte 0\n"
        ".popsection");
extern const char schemas_text[] __attribute__((visibility("hidden")));

/* A default is copied into users' objects, where a line must be one of their file. */
static void forget_lines(struct json *value)
{
    value->line = 0;
    for (struct json *child = value->first; child != NULL; child = child->next)
        forget_lines(child);
}

static void add_versions(struct schemas *schemas, const struct json *spec, bool custom)
{
    const char *group = json_text(json_get(spec, "group"));
    JSON_FOR_EACH (version, json_get(spec, "versions")) {
        const char *name = json_text(json_get(version, "name"));
        struct schema schema = {
            .api_version =
                text_is_empty(group) ? name : arena_format(&schemas->arena, "%s/%s", group, name),
            .kind = json_text(json_at(spec, "names.kind")),
            .namespaced = text_equal(json_text(json_get(spec, "scope")), "Namespaced"),
            .has_status = json_at(version, "subresources.status") != NULL,
            .custom = custom,
            .root = json_at(version, "schema.openAPIV3Schema"),
            .all = schemas,
        };
        if (!json_bool(json_get(version, "served"), true))
            continue;
        vector_remove(&schemas->list, schemas_find(schemas, schema.api_version, schema.kind));
        struct schema *kept = ARENA_NEW(&schemas->arena, struct schema, 1);
        *kept = schema;
        vector_push(&schemas->list, kept);
    }
}

void schemas_add(struct schemas *schemas, const struct json *crd)
{
    struct json *copy = json_copy(&schemas->arena, crd);
    forget_lines(copy);
    add_versions(schemas, json_get(copy, "spec"), true);
}

struct schemas *schemas_new(void)
{
    struct schemas *schemas = ALLOC(struct schemas);
    struct error error;
    struct json *documents =
        yaml_parse(&schemas->arena, schemas_text, strlen(schemas_text), &error);
    assert(documents != NULL);
    forget_lines(documents);
    JSON_FOR_EACH (document, documents) {
        add_versions(schemas, json_get(document, "spec"), true);
        JSON_FOR_EACH (spec, json_get(document, "kinds"))
            add_versions(schemas, spec, false);
        if (json_at(document, "shared.metadata") != NULL)
            schemas->metadata = json_at(document, "shared.metadata");
    }
    return schemas;
}

void schemas_free(struct schemas *schemas)
{
    if (schemas == NULL)
        return;
    vector_release(&schemas->list);
    map_release(&schemas->rules);
    patterns_release(&schemas->patterns);
    arena_release(&schemas->scratch);
    arena_release(&schemas->arena);
    free(schemas);
}

const struct vector *schemas_list(const struct schemas *schemas)
{
    return &schemas->list;
}

const struct schema *schemas_find(const struct schemas *schemas, const char *api_version,
                                  const char *kind)
{
    VECTOR_FOR_EACH (const struct schema, schema, &schemas->list) {
        if (text_equal(schema->kind, kind) && text_equal(schema->api_version, api_version))
            return schema;
    }
    return NULL;
}

const struct rule *schemas_rule(struct schemas *schemas, const char *text)
{
    struct rule *rule = map_get(&schemas->rules, text);
    if (rule == NULL) {
        struct error error;
        rule = ARENA_NEW(&schemas->arena, struct rule, 1);
        rule->tree = cel_parse(&schemas->arena, text, &schemas->patterns, &rule->uses_old, &error);
        rule->fault = rule->tree == NULL ? arena_text(&schemas->arena, error.message) : NULL;
        map_put(&schemas->rules, text, rule);
    }
    return rule;
}

static bool is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at, word)) != NULL; at++) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

static bool audit_rules(struct schemas *schemas, const struct json *entries, struct error *error)
{
    JSON_FOR_EACH (entry, entries) {
        JSON_FOR_EACH (member, entry) {
            if (!is_among(member->key, " rule message fieldPath reason "))
                return error_set(error, ": a rule has the unsupported field %s", member->key);
        }
        const struct rule *rule = schemas_rule(schemas, json_text(json_get(entry, "rule")));
        if (rule->tree == NULL)
            return error_set(error, ": %s", rule->fault);
    }
    return true;
}

static bool audit_keyword(struct schemas *schemas, const struct json *schema,
                          const struct json *keyword)
{
    if (text_equal(keyword->key, "format"))
        return is_among(keyword->text, " int32 int64 date-time quantity ");
    if (text_equal(keyword->key, "pattern"))
        return pattern_is_valid(&schemas->patterns, keyword->text);
    if (text_equal(keyword->key, "anyOf"))
        return json_get(schema, "x-kubernetes-int-or-string") != NULL;
    return is_among(keyword->key,
                    " type description default enum required properties additionalProperties items"
                    " minimum maximum minLength maxLength minItems maxItems minProperties"
                    " maxProperties x-kubernetes-validations x-kubernetes-int-or-string"
                    " x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-map-type"
                    " x-kubernetes-preserve-unknown-fields ");
}

static bool audit(struct schemas *schemas, const struct json *schema, struct error *error)
{
    JSON_FOR_EACH (keyword, schema) {
        if (!audit_keyword(schemas, schema, keyword))
            return error_set(error, ": unsupported %s", keyword->key);
        if (is_among(keyword->key, " items additionalProperties ") &&
            !audit(schemas, keyword, error))
            return error_prefix(error, "[]");
    }
    JSON_FOR_EACH (property, json_get(schema, "properties")) {
        if (!audit(schemas, property, error))
            return error_prefix(error, ".%s", property->key);
    }
    return audit_rules(schemas, json_get(schema, "x-kubernetes-validations"), error);
}

bool schemas_audit(struct schemas *schemas, struct error *error)
{
    VECTOR_FOR_EACH (const struct schema, schema, &schemas->list) {
        if (!audit(schemas, schema->root, error))
            return error_prefix(error, "%s", schema->kind);
    }
    return true;
}
