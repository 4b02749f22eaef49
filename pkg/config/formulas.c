/* Readers of a descriptor's paths and formulas. */
#include "reader.h"

bool config_read_path(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    (void)field;
    struct descriptor_path *path = target;
    if (!reader_expect(reader, value, JSON_STRING))
        return false;

    return descriptor_path_read(&reader->config->arena, value->text, path, reader->error) ||
           reader_fail(reader, value, "%s", reader->error->message);
}

static bool read_operand(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    struct formula *formula = target;
    return config_read_formula(reader, field, value,
                               &formula->operands.items[formula->operands.count++]);
}

static bool read_negated(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    struct formula *formula = target;
    formula->operands.items = ARENA_NEW(&reader->config->arena, const struct formula *, 1);
    return read_operand(reader, field, value, formula);
}

static bool read_operands(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    struct formula *formula = target;
    if (!reader_expect(reader, value, JSON_ARRAY))
        return false;
    if (formula->type == FORMULA_AT_LEAST && value->length != 2)
        return reader_fail(reader, value, "must list two numbers");
    formula->operands.items =
        ARENA_NEW(&reader->config->arena, const struct formula *, value->length);
    return reader_each(reader, field, value, read_operand, formula);
}

static bool read_choices(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    (void)field;
    *(const struct json **)target = value;
    return reader_expect(reader, value, JSON_ARRAY) &&
           (value->length > 0 || reader_fail(reader, value, "must not be empty"));
}

#define AT(member) .offset = offsetof(struct formula, member)
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
#define COMBINING(name)                                                                            \
    FIELDS({name, read_operands, .required = true}, {"over", config_read_path, AT(path)})

/* The first field of each is the one that tells it from the others. */
static const struct field *const forms[] = {
    [FORMULA_PATH] =
        FIELDS({"path", config_read_path, AT(path), .required = true},
               {"default", config_read_formula, AT(fallback)}, {"in", read_choices, AT(among)}),
    [FORMULA_EXISTS] = FIELDS({"exists", config_read_path, AT(path), .required = true}),
    [FORMULA_CONDITION] = FIELDS({"condition", config_read_text, AT(word), .required = true}),
    [FORMULA_TYPE] = FIELDS({"type", config_read_text, AT(word), .required = true}),
    [FORMULA_NOT] = FIELDS({"not", read_negated, .required = true}),
    [FORMULA_AT_LEAST] = FIELDS({"atLeast", read_operands, .required = true}),
    [FORMULA_ALL] = COMBINING("all"),
    [FORMULA_ANY] = COMBINING("any"),
    [FORMULA_SUM] = COMBINING("sum"),
    [FORMULA_PRODUCT] = COMBINING("product"),
    [FORMULA_MIN] = COMBINING("min"),
    [FORMULA_MAX] = COMBINING("max"),
};

static bool read_form(struct reader *reader, const struct json *value, struct formula *formula)
{
    const char *names = NULL;
    for (size_t type = FORMULA_PATH; type < ARRAY_LENGTH(forms); type++) {
        const char *name = forms[type][0].name;
        names = names == NULL ? name : arena_format(&reader->config->arena, "%s, %s", names, name);
        if (json_get(value, name) == NULL)
            continue;
        formula->type = (enum formula_type)type;
        if (!config_read_mapping(reader, &(struct field){.members = forms[type]}, value, formula))
            return false;
        return formula->among == NULL || formula->fallback == NULL ||
               reader_fail(reader, value, "give in or default; in takes \"\" for what is absent");
    }
    return reader_fail(reader, value, "expected a number, a path, or a mapping with one of %s",
                       names);
}

bool config_read_formula(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    struct formula *formula = ARENA_NEW(&reader->config->arena, struct formula, 1);
    *(const struct formula **)target = formula;
    if (value->type == JSON_BOOL) {
        formula->number = json_bool(value, false);
        return true;
    }
    if (value->type == JSON_NUMBER)
        return config_read_integer(reader, &(struct field){.most = INT32_MAX}, value,
                                   &formula->number);
    if (value->type != JSON_STRING)
        return read_form(reader, value, formula);
    formula->type = FORMULA_PATH;
    return config_read_path(reader, field, value, &formula->path);
}
