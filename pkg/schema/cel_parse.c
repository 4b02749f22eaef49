/* CEL text to a tree, by recursive descent. */
#include <ctype.h>

#include "cel.h"

#define MOST_VARIABLES 16

struct parser {
    struct arena *arena;
    struct patterns *patterns;
    const char *rest;
    const char *variables[MOST_VARIABLES];
    size_t variable_count;
    bool uses_old, failed;
    struct error *error;
};

/* From the loosest binding. A sign comes before any that it starts with. */
static const struct infix {
    const char *sign;
    int level;
    enum cel_operation operation;
} infixes[] = {
    {"||", 0, CEL_OR},      {"&&", 1, CEL_AND},      {"==", 2, CEL_EQUAL},   {"!=", 2, CEL_UNEQUAL},
    {"<=", 2, CEL_AT_MOST}, {">=", 2, CEL_AT_LEAST}, {"<", 2, CEL_LESS},     {">", 2, CEL_GREATER},
    {"in ", 2, CEL_IN},     {"+", 3, CEL_ADD},       {"-", 3, CEL_SUBTRACT}, {"*", 4, CEL_MULTIPLY},
};

static const struct function {
    const char *name;
    enum cel_operation operation;
    size_t operands; /* with the receiver, and without a macro's variable */
} functions[] = {
    {"has", CEL_HAS, 1},
    {"all", CEL_ALL, 2},
    {"exists", CEL_EXISTS, 2},
    {"exists_one", CEL_EXISTS_ONE, 2},
    {"map", CEL_MAP, 2},
    {"filter", CEL_FILTER, 2},
    {"size", CEL_SIZE, 1},
    {"int", CEL_INT, 1},
    {"bytes", CEL_BYTES, 1},
    {"duration", CEL_DURATION, 1},
    {"hasValue", CEL_HAS_VALUE, 1},
    {"orValue", CEL_OR_VALUE, 2},
    {"matches", CEL_MATCHES, 2},
    {"contains", CEL_CONTAINS, 2},
    {"startsWith", CEL_STARTS_WITH, 2},
    {"endsWith", CEL_ENDS_WITH, 2},
    {"substring", CEL_SUBSTRING, 3},
};

/* The text ends there, so every caller soon returns. */
static void fail(struct parser *parser, const char *cause, const char *word)
{
    if (!parser->failed)
        error_set(parser->error, "%s \"%.40s\"", cause, word);
    parser->failed = true;
    parser->rest = "";
}

static bool take(struct parser *parser, const char *sign)
{
    parser->rest += strspn(parser->rest, " \t\n");
    bool found = text_has_prefix(parser->rest, sign);
    parser->rest += found ? strlen(sign) : 0;
    return found;
}

static void expect(struct parser *parser, const char *sign)
{
    if (!take(parser, sign))
        fail(parser, "unsupported syntax at", parser->rest);
}

static const char *take_word(struct parser *parser)
{
    take(parser, "");
    const char *start = parser->rest;
    while (isalnum((unsigned char)*parser->rest) || *parser->rest == '_')
        parser->rest++;
    const char *word = arena_bytes(parser->arena, start, (size_t)(parser->rest - start));
    if (*word == '\0')
        fail(parser, "unsupported syntax at", start);
    return word;
}

static struct cel *node(struct parser *parser, enum cel_operation operation, struct cel *first,
                        struct cel *second)
{
    struct cel *result = ARENA_NEW(parser->arena, struct cel, 1);
    *result = (struct cel){.operation = operation, .operands = first};
    if (first != NULL)
        first->next = second;
    return result;
}

static struct cel *parse_expression(struct parser *parser);

/* Returns how many operands the parent has afterwards. */
static size_t parse_operands(struct parser *parser, struct cel *parent, const char *closer)
{
    size_t count = parent->operands != NULL;
    struct cel **end = count > 0 ? &parent->operands->next : &parent->operands;
    if (take(parser, closer))
        return count;
    do {
        *end = parse_expression(parser);
        end = &(*end)->next;
        count++;
    } while (take(parser, ","));
    expect(parser, closer);
    return count;
}

static void check_call(struct parser *parser, struct cel *call)
{
    const struct cel *first = call->operands;
    if (call->operation == CEL_HAS) {
        if (first->operation != CEL_SELECT)
            fail(parser, "a field is needed by", "has");
        call->name = first->name;
        call->operands = first->operands;
    } else if (call->operation == CEL_MATCHES) {
        const char *pattern = json_text(first->next->literal);
        if (pattern == NULL || !pattern_is_valid(parser->patterns, pattern))
            fail(parser, "a valid literal pattern is needed by", "matches");
    }
}

static struct cel *parse_call(struct parser *parser, const char *name, struct cel *receiver)
{
    const struct function *function = functions;
    while (function < functions + ARRAY_LENGTH(functions) - 1 && !text_equal(function->name, name))
        function++;
    struct cel *call = node(parser, function->operation, receiver, NULL);
    bool binds = call->operation >= CEL_ALL && call->operation <= CEL_FILTER;
    if (!text_equal(function->name, name) || (binds && parser->variable_count == MOST_VARIABLES)) {
        fail(parser, "unsupported function", name);
        return call;
    }
    if (binds) {
        if (receiver == NULL)
            fail(parser, "a receiver is needed by", name);
        call->name = parser->variables[parser->variable_count++] = take_word(parser);
        expect(parser, ",");
    }
    if (parse_operands(parser, call, ")") != function->operands)
        fail(parser, "unsupported arguments of", name);
    else
        check_call(parser, call);
    parser->variable_count -= binds;
    return call;
}

static struct cel *literal(struct parser *parser, enum json_type type, const char *text)
{
    struct json *value = json_new(parser->arena, type);
    value->text = text;
    value->length = (uint32_t)strlen(text);
    struct cel *result = node(parser, CEL_LITERAL, NULL, NULL);
    result->literal = value;
    return result;
}

static struct cel *parse_string(struct parser *parser, char quote, bool raw)
{
    char *text = arena_text(parser->arena, parser->rest), *out = text;
    for (const char *in = parser->rest; *in != '\0'; *out++ = *in++) {
        if (*in == quote) {
            *out = '\0';
            parser->rest = in + 1;
            return literal(parser, JSON_STRING, text);
        }
        if (!raw && *in == '\\' && (*++in == '\0' || strchr("\\'\"", *in) == NULL))
            break;
    }
    fail(parser, "unsupported string", parser->rest);
    return literal(parser, JSON_STRING, "");
}

static struct cel *parse_word(struct parser *parser)
{
    const char *word = take_word(parser);
    int64_t number;
    if (text_to_int64(word, &number))
        return literal(parser, JSON_NUMBER, word);
    if (text_equal(word, "true") || text_equal(word, "false"))
        return literal(parser, JSON_BOOL, word);
    if (take(parser, "("))
        return parse_call(parser, word, NULL);
    size_t index = 0;
    while (index < parser->variable_count && !text_equal(parser->variables[index], word))
        index++;
    if (index == parser->variable_count)
        fail(parser, "unknown name", word);
    parser->uses_old |= text_equal(word, "oldSelf");
    struct cel *variable = node(parser, CEL_VARIABLE, NULL, NULL);
    variable->name = word;
    return variable;
}

static struct cel *parse_primary(struct parser *parser)
{
    struct cel *result;
    if (take(parser, "(")) {
        result = parse_expression(parser);
        expect(parser, ")");
    } else if (take(parser, "[")) {
        result = node(parser, CEL_LIST, NULL, NULL);
        parse_operands(parser, result, "]");
    } else if (take(parser, "'") || take(parser, "\"")) {
        result = parse_string(parser, parser->rest[-1], false);
    } else if (take(parser, "r'") || take(parser, "r\"")) {
        result = parse_string(parser, parser->rest[-1], true);
    } else {
        result = parse_word(parser);
    }
    return result;
}

/* Kubernetes spells a field that is a reserved word as __namespace__. */
static const char *field_name(struct parser *parser, const char *word)
{
    size_t length = strlen(word);
    if (length > 4 && text_has_prefix(word, "__") && text_equal(word + length - 2, "__"))
        word = arena_bytes(parser->arena, word + 2, length - 4);
    if (strstr(word, "__") != NULL || isdigit((unsigned char)*word))
        fail(parser, "unsupported field name", word);
    return word;
}

static struct cel *parse_unary(struct parser *parser)
{
    if (take(parser, "!"))
        return node(parser, CEL_NOT, parse_unary(parser), NULL);
    if (take(parser, "-"))
        return node(parser, CEL_NEGATE, parse_unary(parser), NULL);
    for (struct cel *result = parse_primary(parser);;) {
        if (take(parser, "[")) {
            result = node(parser, CEL_INDEX, result, parse_expression(parser));
            expect(parser, "]");
            continue;
        }
        if (!take(parser, "."))
            return result;
        bool optional = take(parser, "?");
        const char *word = take_word(parser);
        if (take(parser, "(")) {
            result = parse_call(parser, word, result);
            continue;
        }
        optional |= result->operation == CEL_SELECT_OPTIONAL;
        result = node(parser, optional ? CEL_SELECT_OPTIONAL : CEL_SELECT, result, NULL);
        result->name = field_name(parser, word);
    }
}

static struct cel *parse_infix(struct parser *parser, int level)
{
    struct cel *result = parse_unary(parser);
    for (size_t i = 0; i < ARRAY_LENGTH(infixes);) {
        const struct infix *infix = &infixes[i++];
        if (infix->level >= level && take(parser, infix->sign)) {
            result = node(parser, infix->operation, result, parse_infix(parser, infix->level + 1));
            i = 0;
        }
    }
    return result;
}

static struct cel *parse_expression(struct parser *parser)
{
    struct cel *condition = parse_infix(parser, 0);
    if (!take(parser, "?"))
        return condition;
    struct cel *chosen = parse_infix(parser, 0);
    expect(parser, ":");
    chosen->next = parse_expression(parser);
    return node(parser, CEL_CHOOSE, condition, chosen);
}

const struct cel *cel_parse(struct arena *arena, const char *text, struct patterns *patterns,
                            bool *uses_old, struct error *error)
{
    struct parser parser = {arena, patterns, text, {"self", "oldSelf"}, 2, .error = error};
    const struct cel *rule = parse_expression(&parser);
    if (*parser.rest != '\0')
        fail(&parser, "unsupported syntax at", parser.rest);
    *uses_old = parser.uses_old;
    return parser.failed ? NULL : rule;
}
