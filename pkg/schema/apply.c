/* Walks objects and lists: unknown fields, defaults, required fields, list keys and rules. */
#include "walk.h"

static void apply_value(struct walk *walk, const struct json *schema, struct json *value,
                        const struct json *old);

/* The old name of a field is often the start of its new one, as cohort is of cohortName. */
static const char *field_meant(const struct json *properties, const char *key)
{
    struct spelling spelling = {.word = key};
    const char *longer = NULL;
    JSON_FOR_EACH (property, properties) {
        spelling_offer(&spelling, property->key);
        if (longer == NULL && strlen(key) > 3 && strcasestr(property->key, key) != NULL)
            longer = property->key;
    }
    return spelling.best != NULL ? spelling.best : longer;
}

/* For a field that is indented too little. */
static const char *parent_meant(const struct json *properties, const char *key)
{
    JSON_FOR_EACH (property, properties) {
        if (json_get(json_get(property, "properties"), key) != NULL)
            return property->key;
    }
    return NULL;
}

/* Returns the field that was meant, or NULL. */
static const char *report_unknown(struct walk *walk, const struct json *properties,
                                  const struct json *member)
{
    const char *parent = parent_meant(properties, member->key);
    const char *meant = parent == NULL ? field_meant(properties, member->key) : NULL;
    if (parent != NULL)
        walk_fault_in(walk, member->key, member, "unknown field; did you mean %s.%s?", parent,
                      member->key);
    else if (meant != NULL)
        walk_fault_in(walk, member->key, member, "unknown field; did you mean %s?", meant);
    else
        walk_fault_in(walk, member->key, member, "unknown field");
    walk->blocking_count += meant != NULL;
    return meant;
}

static void apply_members(struct walk *walk, const struct json *schema, struct json *object,
                          const struct json *old, struct map *misspelt)
{
    const struct json *properties = json_get(schema, "properties");
    const struct json *others = json_get(schema, "additionalProperties");
    bool keeps_unknown = json_bool(json_get(schema, "x-kubernetes-preserve-unknown-fields"), false);
    for (struct json *member = object->first, *next; member != NULL; member = next) {
        next = member->next;
        const struct json *property = json_get(properties, member->key);
        if (schema == walk->schema->root && text_equal(member->key, "metadata"))
            property = walk->schema->all->metadata;
        const struct json *rule = property != NULL ? property : others;
        if (rule == NULL && keeps_unknown)
            continue;
        if (rule == NULL && !walk->faults->prune_quietly) {
            const char *meant = report_unknown(walk, properties, member);
            if (meant != NULL)
                map_put(misspelt, meant, member);
        }
        if (rule == NULL || member->type == JSON_NULL) {
            json_remove(object, member->key);
            continue;
        }
        struct walk_position position = property != NULL ? walk_field(walk, member->key, member)
                                                         : walk_key(walk, member->key, member);
        apply_value(walk, rule, member, json_get(old, member->key));
        walk_back(walk, position);
    }
}

static void apply_object(struct walk *walk, const struct json *schema, struct json *object,
                         const struct json *old)
{
    JSON_FOR_EACH (property, json_get(schema, "properties")) {
        const struct json *fallback = json_get(property, "default");
        if (fallback != NULL && json_get(object, property->key) == NULL)
            json_put(object, property->key, fallback);
    }
    struct map misspelt = {0};
    apply_members(walk, schema, object, old, &misspelt);
    JSON_FOR_EACH (key, json_get(schema, "required")) {
        if (json_get(object, key->text) == NULL && map_get(&misspelt, key->text) == NULL) {
            walk_fault_in(walk, key->text, NULL, "Required value");
            walk->blocking_count++;
        }
    }
    map_release(&misspelt);
}

/* What tells an item of a map or a set from the others, or NULL. */
static const char *identity_of(struct arena *arena, const struct json *schema,
                               const struct json *item)
{
    struct buffer text = {0};
    bool complete = true;
    if (text_equal(json_text(json_get(schema, "x-kubernetes-list-type")), "set"))
        json_write_sorted(&text, item);
    JSON_FOR_EACH (key, json_get(schema, "x-kubernetes-list-map-keys")) {
        const struct json *property = json_get(json_at(schema, "items.properties"), key->text);
        const struct json *value = json_get(item, key->text);
        value = value != NULL ? value : json_get(property, "default");
        complete &= value != NULL;
        buffer_add(&text, text.length == 0 ? "" : ", ");
        json_write_sorted(&text, value);
    }
    const char *identity = complete ? arena_text(arena, text.data) : NULL;
    buffer_release(&text);
    return identity;
}

static void apply_array(struct walk *walk, const struct json *schema, struct json *array,
                        const struct json *old)
{
    struct arena *scratch = &walk->schema->all->scratch;
    struct map seen = {0}, before = {0};
    for (struct json *item = old == NULL ? NULL : old->first; item != NULL; item = item->next) {
        const char *identity = identity_of(scratch, schema, item);
        if (identity != NULL)
            map_put(&before, identity, item);
    }
    size_t index = 0;
    for (struct json *item = array->first; item != NULL; item = item->next) {
        struct walk_position position = walk_item(walk, index++, item);
        const char *identity = identity_of(scratch, schema, item);
        if (map_get(&seen, identity) != NULL)
            walk_fault(walk, "Duplicate value %s", identity);
        else if (identity != NULL)
            map_put(&seen, identity, item);
        if (json_get(schema, "items") != NULL)
            apply_value(walk, json_get(schema, "items"), item, map_get(&before, identity));
        walk_back(walk, position);
    }
    map_release(&seen);
    map_release(&before);
}

static void check_rules(struct walk *walk, const struct json *schema, const struct json *value,
                        const struct json *old)
{
    struct schemas *all = walk->schema->all;
    const struct cel_input input = {schema, value, old, &all->patterns, &all->scratch};
    JSON_FOR_EACH (entry, json_get(schema, "x-kubernetes-validations")) {
        const char *text = json_text(json_get(entry, "rule"));
        const struct rule *rule = schemas_rule(all, text);
        if (rule->tree == NULL) {
            walk_fault(walk, "its rule cannot be checked: %s", rule->fault);
            continue;
        }
        if ((rule->uses_old && old == NULL) || cel_holds(rule->tree, &input))
            continue;
        const char *message = json_text(json_get(entry, "message"));
        const char *below = json_text(json_get(entry, "fieldPath"));
        if (message == NULL)
            message = arena_format(&all->scratch, "failed rule: %s", text);
        if (below != NULL)
            walk_fault_in(walk, below + 1, json_at(value, below + 1), "%s", message);
        else
            walk_fault(walk, "%s", message);
    }
}

static void apply_value(struct walk *walk, const struct json *schema, struct json *value,
                        const struct json *old)
{
    size_t blocking_count = walk->blocking_count;
    const char *type = json_text(json_get(schema, "type"));
    if (value->type == JSON_OBJECT && text_equal(type, "object"))
        apply_object(walk, schema, value, old);
    else if (value->type == JSON_ARRAY && text_equal(type, "array"))
        apply_array(walk, schema, value, old);
    if (walk_check_value(walk, schema, value) && walk->blocking_count == blocking_count)
        check_rules(walk, schema, value, old);
}

bool schema_enforce(const struct schema *schema, struct json *object, const struct json *old,
                    const struct schema_faults *faults)
{
    struct walk walk = {.schema = schema, .faults = faults, .line = object->line};
    apply_value(&walk, schema->root, object, old);
    walk_check_kubernetes(&walk, object);
    buffer_release(&walk.path);
    arena_reset(&schema->all->scratch);
    return walk.fault_count == 0;
}
