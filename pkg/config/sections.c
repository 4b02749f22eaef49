/* Readers of the fields that hold lists and selectors. */
#include "reader.h"

static bool read_list(struct reader *reader, const struct field *field, const struct json *value,
                      field_read *read_element, void *target)
{
    return reader_expect(reader, value, JSON_ARRAY) &&
           reader_each(reader, field, value, read_element, target);
}

static bool check_string(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    (void)field, (void)target;
    return reader_expect(reader, value, JSON_STRING);
}

bool config_check_strings(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    return read_list(reader, field, value, check_string, target);
}

static bool check_string_mapping(struct reader *reader, const struct field *field,
                                 const struct json *value, void *target)
{
    return reader_expect(reader, value, JSON_OBJECT) &&
           reader_each(reader, field, value, check_string, target);
}

static bool check_mapping_list(struct reader *reader, const struct field *field,
                               const struct json *value, void *target)
{
    return read_list(reader, field, value, config_read_mapping, target);
}

/* selector_decode is for what the API server has checked, so it overlooks these faults. */
static const struct field expression_fields[] = {
    {"key", .read = check_string, .required = true},
    {"operator", .read = check_string, .required = true},
    {"values", .read = config_check_strings},
    {0},
};
static const struct field selector_fields[] = {
    {"matchLabels", .read = check_string_mapping},
    {"matchExpressions", .read = check_mapping_list, .members = expression_fields},
    {0},
};

bool config_read_selector(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    (void)field;
    if (!config_read_mapping(reader, &(struct field){.members = selector_fields}, value, target))
        return false;
    return selector_decode(&reader->config->arena, value, target, reader->error) ||
           reader_fail(reader, value, "%s", reader->error->message);
}

static bool check_word(struct reader *reader, const struct field *field, const struct json *value,
                       void *target)
{
    return check_string(reader, field, value, target) &&
           (value->length > 0 || reader_fail(reader, value, "must not be empty"));
}

static bool read_words(struct reader *reader, const struct json *value, const char ***words,
                       size_t *count)
{
    if (!read_list(reader, NULL, value, check_word, NULL))
        return false;
    *words = ARENA_NEW(&reader->config->arena, const char *, value->length);
    JSON_FOR_EACH (word, value)
        (*words)[(*count)++] = word->text;
    return true;
}

bool config_read_label_keys(struct reader *reader, const struct field *field,
                            const struct json *value, void *target)
{
    (void)field;
    struct settings *settings = target;
    return read_words(reader, value, &settings->label_keys_to_copy,
                      &settings->label_keys_to_copy_count);
}

static bool read_external_kind(struct reader *reader, const struct field *field,
                               const struct json *value, void *target)
{
    (void)field;
    struct settings *settings = target;
    const char *name = json_text(value);
    if (name == NULL || strchr(name, '.') == strrchr(name, '.'))
        reader_warn(reader, value, "has no effect: write it as Kind.version.group");
    else
        settings->external_kinds[settings->external_kind_count++] = name;
    return true;
}

/* A fault here is only a warning, so that no Configuration that once loaded stops doing so. */
bool config_read_external_kinds(struct reader *reader, const struct field *field,
                                const struct json *value, void *target)
{
    struct settings *settings = target;
    if (value->type != JSON_ARRAY)
        return config_ignore(reader, &(struct field){.note = "it must be a list"}, value, NULL);
    settings->external_kinds = ARENA_NEW(&reader->config->arena, const char *, value->length);
    return reader_each(reader, field, value, read_external_kind, settings);
}

bool config_read_excluded_prefixes(struct reader *reader, const struct field *field,
                                   const struct json *value, void *target)
{
    (void)field;
    struct settings *settings = target;
    return read_words(reader, value, &settings->excluded_resource_prefixes,
                      &settings->excluded_resource_prefix_count);
}

static bool check_output(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    (void)field, (void)target;
    quantity amount;
    if (!quantity_decode(value, &amount, reader->error))
        return reader_fail(reader, value, "%s", reader->error->message);
    return amount >= 0 || reader_fail(reader, value, "%s is negative", value->text);
}

bool config_read_amounts(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    if (!reader_expect(reader, value, JSON_OBJECT) ||
        !reader_each(reader, field, value, check_output, NULL))
        return false;
    return resource_list_decode(&reader->config->arena, value, target, reader->error) ||
           reader_fail(reader, value, "%s", reader->error->message);
}

#define IN_TRANSFORMATION(member) .offset = offsetof(struct resource_transformation, member)

static const struct field transformation_fields[] = {
    {"input", config_read_text, IN_TRANSFORMATION(input), .required = true},
    {"strategy", config_read_either, IN_TRANSFORMATION(replace),
     .choices = (const char *const[]){"Retain", "Replace", NULL}},
    {"multiplyBy", config_read_text, IN_TRANSFORMATION(multiply_by)},
    {"outputs", config_read_amounts, IN_TRANSFORMATION(outputs)},
    {0},
};

static bool read_transformation(struct reader *reader, const struct field *field,
                                const struct json *value, void *target)
{
    (void)field;
    struct settings *settings = target;
    struct resource_transformation *added =
        &settings->transformations[settings->transformation_count];
    if (!config_read_mapping(reader, &(struct field){.members = transformation_fields}, value,
                             added))
        return false;
    for (size_t i = 0; i < settings->transformation_count; i++) {
        if (text_equal(settings->transformations[i].input, added->input))
            return reader_fail(reader, value, "the input %s is transformed twice", added->input);
    }
    settings->transformation_count++;
    return true;
}

bool config_read_transformations(struct reader *reader, const struct field *field,
                                 const struct json *value, void *target)
{
    struct settings *settings = target;
    if (json_count(value) > RESOURCE_LIST_MAX)
        return reader_fail(reader, value, "has more than %d entries", RESOURCE_LIST_MAX);
    settings->transformations =
        ARENA_NEW(&reader->config->arena, struct resource_transformation, json_count(value));
    return read_list(reader, field, value, read_transformation, settings);
}

static bool read_fair_strategy(struct reader *reader, const struct field *field,
                               const struct json *value, void *target)
{
    (void)field;
    static const char *const names[] = {[FAIR_AT_MOST_FINAL_SHARE] = "LessThanOrEqualToFinalShare",
                                        [FAIR_BELOW_INITIAL_SHARE] = "LessThanInitialShare",
                                        NULL};
    struct settings *settings = target;
    size_t strategy = 0, count = settings->fair_strategy_count;
    if (!config_read_choice(reader, &(struct field){.choices = names}, value, &strategy))
        return false;
    if (count > 0 && strategy <= settings->fair_strategies[count - 1])
        return reader_fail(reader, value, "list each once, and %s first", names[0]);
    settings->fair_strategies[settings->fair_strategy_count++] = (enum fair_strategy)strategy;
    return true;
}

bool config_read_fair_strategies(struct reader *reader, const struct field *field,
                                 const struct json *value, void *target)
{
    struct settings *settings = target;
    settings->fair_sharing = true;
    return read_list(reader, field, value, read_fair_strategy, settings);
}
