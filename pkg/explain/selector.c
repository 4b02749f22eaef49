/* Label selectors as kubectl's -l takes them. */
#include "sluice/explain.h"

#define SPACE " \t"

static const char *take_word(struct arena *arena, const char **at)
{
    *at += strspn(*at, SPACE);
    size_t length = strcspn(*at, SPACE ",=!()<>");
    const char *word = arena_bytes(arena, *at, length);
    *at += length + strspn(*at + length, SPACE);
    return word;
}

static bool take(const char **at, const char *sign)
{
    bool found = text_has_prefix(*at, sign);
    *at += found ? strlen(sign) : 0;
    return found;
}

static bool read_values(struct arena *arena, const char **at, bool several,
                        struct requirement *term)
{
    term->values = ARENA_NEW(arena, const char *, several ? strcspn(*at, ")") + 1 : 1);
    if (several && !take(at, "("))
        return false;
    do {
        term->values[term->value_count] = take_word(arena, at);
        if (!label_value_is_valid(term->values[term->value_count++]))
            return false;
    } while (several && take(at, ","));
    return !several || take(at, ")");
}

static bool read_term(struct arena *arena, const char **at, struct requirement *term)
{
    static const struct {
        const char *sign;
        enum requirement_operator test;
        bool several;
    } tests[] = {{"!=", OPERATOR_NOT_IN, false},  {"==", OPERATOR_IN, false},
                 {"=", OPERATOR_IN, false},       {"notin", OPERATOR_NOT_IN, true},
                 {"in", OPERATOR_IN, true},       {">", OPERATOR_GREATER_THAN, false},
                 {"<", OPERATOR_LESS_THAN, false}};
    *at += strspn(*at, SPACE);
    bool negated = take(at, "!");
    term->key = take_word(arena, at);
    term->test = negated ? OPERATOR_DOES_NOT_EXIST : OPERATOR_EXISTS;
    if (!label_key_is_valid(term->key))
        return false;
    for (size_t i = 0; !negated && i < ARRAY_LENGTH(tests); i++) {
        if (take(at, tests[i].sign)) {
            term->test = tests[i].test;
            *at += strspn(*at, SPACE);
            int64_t number;
            return read_values(arena, at, tests[i].several, term) &&
                   (term->test < OPERATOR_GREATER_THAN || text_to_int64(term->values[0], &number));
        }
    }
    return true;
}

bool explain_parse_selector(struct arena *arena, const char *text, struct selector *selector,
                            struct error *error)
{
    *selector = (struct selector){0};
    if (text == NULL || text[strspn(text, SPACE)] == '\0')
        return true;
    struct requirements *terms = &selector->expressions;
    selector->present = true;
    terms->items = ARENA_NEW(arena, struct requirement, REQUIREMENTS_MAX);
    const char *at = text;
    do {
        if (terms->count == REQUIREMENTS_MAX)
            return error_set(error, "the selector has more than %d terms", REQUIREMENTS_MAX);
        const char *start = at;
        if (!read_term(arena, &at, &terms->items[terms->count++]))
            return error_set(error, "the selector cannot be read from \"%s\" on", start);
        at += strspn(at, SPACE);
    } while (take(&at, ","));
    return *at == '\0' || error_set(error, "the selector cannot be read from \"%s\" on", at);
}
