/* Evaluates a CEL tree over JSON. The server checks a rule's types when it accepts the CRD. */
#include <inttypes.h>

#include "cel.h"

/* An error has no json. An optional is its value, or null. A duration is its nanoseconds. */
struct value {
    const struct json *json;
    const struct json *schema; /* tells which lists have no order; may be NULL */
    bool is_bytes;
};

struct binding {
    const char *name;
    struct value value;
    const struct binding *outer;
};

static const struct json yes = {.type = JSON_BOOL, .text = "true", .length = 4};
static const struct json no = {.type = JSON_BOOL, .text = "false", .length = 5};
static const struct json none = {.type = JSON_NULL};
static const struct value failure = {0};

static struct value truth(bool holds)
{
    return (struct value){.json = holds ? &yes : &no};
}

static struct value scalar(struct arena *arena, enum json_type type, const char *text)
{
    struct json *json = json_new(arena, type);
    json->text = text;
    json->length = (uint32_t)strlen(text);
    return (struct value){.json = json};
}

static struct value integer(struct arena *arena, int64_t number)
{
    return scalar(arena, JSON_NUMBER, arena_format(arena, "%" PRId64, number));
}

static const struct json *member_schema(const struct json *schema, const char *key)
{
    if (key == NULL)
        return json_get(schema, "items");
    const struct json *property = json_get(json_get(schema, "properties"), key);
    return property != NULL ? property : json_get(schema, "additionalProperties");
}

static struct value select_field(struct value object, const char *key)
{
    return (struct value){.json = json_get(object.json, key),
                          .schema = member_schema(object.schema, key)};
}

static bool equal(const struct json *schema, const struct json *a, const struct json *b);

static bool has_item(const struct json *item_schema, const struct json *list,
                     const struct json *item)
{
    JSON_FOR_EACH (other, list) {
        if (equal(item_schema, other, item))
            return true;
    }
    return false;
}

static bool equal(const struct json *schema, const struct json *a, const struct json *b)
{
    if (schema == NULL || json_count(a) == 0 || json_count(a) != json_count(b) ||
        a->type != b->type)
        return json_equal(a, b);
    const char *order = json_text(json_get(schema, "x-kubernetes-list-type"));
    bool unordered = text_equal(order, "map") || text_equal(order, "set");
    const struct json *twin = b->first;
    for (const struct json *child = a->first; child != NULL && twin != NULL; child = child->next) {
        const struct json *rule = member_schema(schema, child->key);
        if (unordered ? !has_item(rule, b, child)
                      : !equal(rule, child, child->key == NULL ? twin : json_get(b, child->key)))
            return false;
        twin = twin->next;
    }
    return true;
}

static struct value item_at(struct value container, const struct json *index)
{
    if (index->type == JSON_STRING)
        return select_field(container, index->text);
    int64_t position = json_int(index, -1);
    JSON_FOR_EACH (item, container.json) {
        if (position-- == 0)
            return (struct value){.json = item, .schema = member_schema(container.schema, NULL)};
    }
    return failure;
}

static struct value compare(enum cel_operation operation, const struct json *a,
                            const struct json *b)
{
    if (a->text == NULL || b->text == NULL || a->type != b->type)
        return failure;
    int order = a->type == JSON_NUMBER ? COMPARE(strtold(a->text, NULL), strtold(b->text, NULL))
                                       : strcmp(a->text, b->text);
    if (order == 0)
        return truth(operation == CEL_AT_MOST || operation == CEL_AT_LEAST);
    return truth((order < 0) == (operation == CEL_LESS || operation == CEL_AT_MOST));
}

static struct value calculate(struct arena *arena, enum cel_operation operation,
                              const struct json *a, const struct json *b)
{
    if (a->type == JSON_STRING && b->type == JSON_STRING)
        return scalar(arena, JSON_STRING, arena_format(arena, "%s%s", a->text, b->text));
    if (a->type == JSON_ARRAY) {
        struct json *joined = json_copy(arena, a);
        JSON_FOR_EACH (item, b)
            json_put(joined, NULL, item);
        return (struct value){.json = joined};
    }
    int64_t x = json_int(a, 0), y = json_int(b, 0), result;
    bool overflows = operation == CEL_ADD        ? __builtin_add_overflow(x, y, &result)
                     : operation == CEL_SUBTRACT ? __builtin_sub_overflow(x, y, &result)
                                                 : __builtin_mul_overflow(x, y, &result);
    return overflows ? failure : integer(arena, result);
}

/* The byte at which a character starts, or NULL past the end. */
static const char *character_at(const char *text, int64_t position)
{
    for (; position > 0 && *text != '\0'; position--) {
        while (((unsigned char)*++text & 0xC0U) == 0x80) {
        }
    }
    return position == 0 ? text : NULL;
}

static struct value apply_to_string(const struct cel_input *input, enum cel_operation operation,
                                    const struct value *operands)
{
    const struct json *string = operands[0].json, *other = operands[1].json;
    struct error error;
    int64_t number;
    if (operation == CEL_INT)
        return text_to_int64(string->text, &number) ? integer(input->scratch, number) : failure;
    if (string->type != JSON_STRING)
        return failure;
    if (operation == CEL_BYTES)
        return (struct value){.json = string, .is_bytes = true};
    if (operation == CEL_DURATION)
        return duration_parse(string->text, &number, &error) ? integer(input->scratch, number)
                                                             : failure;
    if (operation == CEL_SUBSTRING) {
        const char *start = character_at(string->text, json_int(other, -1));
        const char *end = character_at(string->text, json_int(operands[2].json, -1));
        if (start == NULL || end == NULL || end < start)
            return failure;
        return scalar(input->scratch, JSON_STRING,
                      arena_bytes(input->scratch, start, (size_t)(end - start)));
    }
    if (other->type != JSON_STRING)
        return failure;
    if (operation == CEL_MATCHES)
        return truth(pattern_matches(input->patterns, other->text, string));
    if (operation == CEL_CONTAINS)
        return truth(strstr(string->text, other->text) != NULL);
    if (operation == CEL_STARTS_WITH)
        return truth(text_has_prefix(string->text, other->text));
    return truth(other->length <= string->length &&
                 text_equal(string->text + string->length - other->length, other->text));
}

static struct value apply(const struct cel_input *input, enum cel_operation operation,
                          const struct value *operands)
{
    const struct json *a = operands[0].json, *b = operands[1].json;
    switch (operation) {
    case CEL_INDEX:
        return item_at(operands[0], b);
    case CEL_NOT:
        return truth(!json_bool(a, true));
    case CEL_NEGATE:
        return calculate(input->scratch, CEL_SUBTRACT, &none, a);
    case CEL_EQUAL:
    case CEL_UNEQUAL:
        return truth(equal(operands[0].schema, a, b) == (operation == CEL_EQUAL));
    case CEL_LESS:
    case CEL_AT_MOST:
    case CEL_GREATER:
    case CEL_AT_LEAST:
        return compare(operation, a, b);
    case CEL_IN:
        return truth(b->type == JSON_OBJECT ? json_get(b, json_text(a)) != NULL
                                            : has_item(operands[0].schema, b, a));
    case CEL_ADD:
    case CEL_SUBTRACT:
    case CEL_MULTIPLY:
        return calculate(input->scratch, operation, a, b);
    case CEL_SIZE:
        return integer(input->scratch, a->type == JSON_STRING && !operands[0].is_bytes
                                           ? (int64_t)string_length(a)
                                           : a->length);
    case CEL_HAS_VALUE:
        return truth(a->type != JSON_NULL);
    case CEL_OR_VALUE:
        return operands[a->type == JSON_NULL];
    default:
        return apply_to_string(input, operation, operands);
    }
}

static struct value evaluate(const struct cel *node, const struct binding *scope,
                             const struct cel_input *input);

/* An error counts only if the other side does not decide the result. */
static struct value join(struct value a, struct value b, bool deciding)
{
    if (json_bool(a.json, !deciding) == deciding || json_bool(b.json, !deciding) == deciding)
        return truth(deciding);
    return a.json == NULL || b.json == NULL ? failure : truth(!deciding);
}

static struct value iterate(const struct cel *node, struct value range, const struct binding *scope,
                            const struct cel_input *input)
{
    enum cel_operation operation = node->operation;
    struct value verdict = truth(operation == CEL_ALL);
    struct json *kept = json_new(input->scratch, JSON_ARRAY);
    JSON_FOR_EACH (item, range.json) {
        struct binding binding = {
            node->name, {item, member_schema(range.schema, NULL), false}, scope};
        if (range.json->type == JSON_OBJECT)
            binding.value = scalar(input->scratch, JSON_STRING, item->key);
        struct value result = evaluate(node->operands->next, &binding, input);
        if (operation == CEL_ALL || operation == CEL_EXISTS)
            verdict = join(verdict, result, operation == CEL_EXISTS);
        else if (result.json == NULL)
            return failure;
        else if (operation == CEL_MAP || json_bool(result.json, false))
            json_put(kept, NULL, operation == CEL_MAP ? result.json : binding.value.json);
    }
    if (operation == CEL_ALL || operation == CEL_EXISTS)
        return verdict;
    return operation == CEL_EXISTS_ONE ? truth(kept->length == 1) : (struct value){.json = kept};
}

static struct value make_list(const struct cel *node, const struct binding *scope,
                              const struct cel_input *input)
{
    struct json *list = json_new(input->scratch, JSON_ARRAY);
    for (const struct cel *item = node->operands; item != NULL; item = item->next) {
        struct value value = evaluate(item, scope, input);
        if (value.json == NULL)
            return failure;
        json_put(list, NULL, value.json);
    }
    return (struct value){.json = list};
}

static struct value evaluate(const struct cel *node, const struct binding *scope,
                             const struct cel_input *input)
{
    enum cel_operation operation = node->operation;
    if (operation == CEL_LITERAL)
        return (struct value){.json = node->literal};
    if (operation == CEL_LIST)
        return make_list(node, scope, input);
    if (operation == CEL_VARIABLE) {
        while (!text_equal(scope->name, node->name))
            scope = scope->outer;
        return scope->value;
    }
    const struct cel *second = node->operands->next;
    struct value first = evaluate(node->operands, scope, input);
    if (operation == CEL_OR || operation == CEL_AND) {
        bool deciding = operation == CEL_OR;
        return json_bool(first.json, !deciding) == deciding
                   ? first
                   : join(first, evaluate(second, scope, input), deciding);
    }
    if (first.json == NULL)
        return failure;
    if (operation == CEL_CHOOSE)
        return evaluate(json_bool(first.json, false) ? second : second->next, scope, input);
    if (operation <= CEL_HAS) {
        struct value field = select_field(first, node->name);
        if (operation == CEL_SELECT_OPTIONAL && field.json == NULL)
            field.json = &none;
        return operation == CEL_HAS ? truth(field.json != NULL) : field;
    }
    if (operation <= CEL_FILTER)
        return iterate(node, first, scope, input);
    struct value operands[3] = {first, {.json = &none}, {.json = &none}};
    for (size_t i = 1; second != NULL && i < ARRAY_LENGTH(operands); second = second->next, i++) {
        operands[i] = evaluate(second, scope, input);
        if (operands[i].json == NULL)
            return failure;
    }
    return apply(input, operation, operands);
}

bool cel_holds(const struct cel *rule, const struct cel_input *input)
{
    const struct binding old = {"oldSelf", {input->old, input->schema, false}, NULL};
    const struct binding self = {"self", {input->self, input->schema, false}, &old};
    return json_bool(evaluate(rule, &self, input).json, false);
}
