/* Works out a descriptor's formulas for one job. */
#include "formula.h"

/* Larger results stay at this, so that a product of two never overflows. */
#define TOO_MANY ((int64_t)INT32_MAX + 1)

bool descriptor_path_read(struct arena *arena, const char *text, struct descriptor_path *path,
                          struct error *error)
{
    *path = (struct descriptor_path){.text = text};
    if (strcmp(text, ".") == 0)
        return true;
    struct json_path *steps = ARENA_NEW(arena, struct json_path, 1);
    const char *cursor = text;
    if (!json_path_read(arena, &cursor, steps, error))
        return error_prefix(error, "\"%s\" is not a path: ", text);
    path->steps = steps;
    return *cursor == '\0' ||
           error_set(error, "\"%s\" is not a path: it goes on with \"%s\"", text, cursor);
}

const struct json *path_find(const struct descriptor_path *path, const struct json *from)
{
    if (path->text == NULL)
        return NULL;
    const struct json *found = path->steps == NULL ? from : json_path_follow(path->steps, from);
    return json_is(found, JSON_NULL) ? NULL : found;
}

static const char *join(struct scope scope, const char *step)
{
    return scope.where[0] == '\0' ? step : arena_format(scope.arena, "%s.%s", scope.where, step);
}

struct scope scope_enter(struct scope scope, const struct descriptor_path *path)
{
    if (path->steps == NULL)
        return scope;
    return (struct scope){scope.arena, path_find(path, scope.value), join(scope, path->text)};
}

struct scope scope_item(struct scope parent, const struct json *item, size_t index)
{
    const char *where = item->key != NULL
                            ? join(parent, item->key)
                            : arena_format(parent.arena, "%s[%zu]", parent.where, index);
    return (struct scope){parent.arena, item, where};
}

/* A count's first fault is kept. A test has no faults, and passes NULL. */
struct fault {
    struct error *error;
    bool found;
};

static int64_t evaluate(const struct formula *formula, struct scope scope, struct fault *fault);

static int64_t fail(struct fault *fault, struct scope scope, const char *cause)
{
    if (fault != NULL && !fault->found) {
        fault->found = true;
        error_set(fault->error, "%s: %s", scope.where, cause);
    }
    return 0;
}

static bool is_among(const struct json *value, const struct json *choices)
{
    JSON_FOR_EACH (choice, choices) {
        if (value == NULL ? text_equal(json_text(choice), "") : json_equal(value, choice))
            return true;
    }
    return false;
}

static int64_t read_path(const struct formula *formula, struct scope scope, struct fault *fault)
{
    const struct json *value = path_find(&formula->path, scope.value);
    if (formula->among != NULL)
        return is_among(value, formula->among);
    if (value == NULL && formula->fallback != NULL)
        return evaluate(formula->fallback, scope, fault);
    int64_t number = json_int(value, -1);
    if (number >= 0)
        return MIN_OF(number, TOO_MANY);
    if (fault != NULL)
        return fail(fault, scope_enter(scope, &formula->path),
                    value == NULL ? "is missing" : "must be a whole number, and not negative");
    return value != NULL && value->type != JSON_NUMBER && json_bool(value, value->length > 0);
}

static const struct json *true_condition(const struct json *document, const char *type)
{
    JSON_FOR_EACH (condition, json_at(document, "status.conditions")) {
        if (text_equal(json_text(json_get(condition, "type")), type) &&
            text_equal(json_text(json_get(condition, "status")), "True"))
            return condition;
    }
    return NULL;
}

static bool has_type(struct scope scope, const char *type)
{
    const char *version = json_text(json_get(scope.value, "apiVersion"));
    const char *kind = json_text(json_get(scope.value, "kind"));
    return version != NULL && kind != NULL &&
           strcmp(arena_format(scope.arena, "%s/%s", version, kind), type) == 0;
}

static int64_t fold(const struct formula *formula, struct scope scope, int64_t total,
                    struct fault *fault)
{
    for (size_t i = 0; i < formula->operands.count; i++) {
        const struct formula *operand = formula->operands.items[i];
        if (formula->type == FORMULA_ALL)
            total = total != 0 && formula_holds(operand, scope);
        else if (formula->type == FORMULA_ANY)
            total = total != 0 || formula_holds(operand, scope);
        else {
            int64_t next = evaluate(operand, scope, fault);
            total = formula->type == FORMULA_SUM       ? total + next
                    : formula->type == FORMULA_PRODUCT ? total * next
                    : formula->type == FORMULA_MIN     ? MIN_OF(total, next)
                                                       : MAX_OF(total, next);
            total = MIN_OF(total, TOO_MANY);
        }
    }
    return total;
}

static int64_t combine(const struct formula *formula, struct scope scope, struct fault *fault)
{
    int64_t total = formula->type == FORMULA_MIN
                        ? TOO_MANY
                        : formula->type == FORMULA_ALL || formula->type == FORMULA_PRODUCT;
    if (formula->path.text == NULL)
        return fold(formula, scope, total, fault);
    struct scope items = scope_enter(scope, &formula->path);
    if (items.value == NULL)
        fail(fault, items, "is missing");
    size_t index = 0;
    JSON_FOR_EACH (item, items.value)
        total = fold(formula, scope_item(items, item, index++), total, fault);
    return total;
}

static int64_t evaluate(const struct formula *formula, struct scope scope, struct fault *fault)
{
    const struct formula *const *operands = formula->operands.items;
    switch (formula->type) {
    case FORMULA_NUMBER:
        return formula->number;
    case FORMULA_PATH:
        return read_path(formula, scope, fault);
    case FORMULA_EXISTS:
        return path_find(&formula->path, scope.value) != NULL;
    case FORMULA_CONDITION:
        return true_condition(scope.value, formula->word) != NULL;
    case FORMULA_TYPE:
        return has_type(scope, formula->word);
    case FORMULA_NOT:
        return !formula_holds(operands[0], scope);
    case FORMULA_AT_LEAST:
        return evaluate(operands[0], scope, NULL) >= evaluate(operands[1], scope, NULL);
    default:
        return combine(formula, scope, fault);
    }
}

bool formula_holds(const struct formula *formula, struct scope scope)
{
    return formula != NULL && evaluate(formula, scope, NULL) != 0;
}

bool formula_count(const struct formula *formula, struct scope scope, int32_t *count,
                   struct error *error)
{
    struct fault fault = {.error = error};
    int64_t number = formula == NULL ? 1 : evaluate(formula, scope, &fault);
    if (number == TOO_MANY)
        fail(&fault, scope.where[0] == '\0' ? (struct scope){.where = "spec"} : scope,
             "asks for more than 2147483647 pods");
    *count = fault.found ? 0 : (int32_t)number;
    return !fault.found;
}

const char *formula_message(const struct formula *formula, const struct json *document)
{
    if (formula->type == FORMULA_CONDITION)
        return json_text(json_get(true_condition(document, formula->word), "message"));
    const char *message = NULL;
    for (size_t i = 0; i < formula->operands.count && message == NULL; i++)
        message = formula_message(formula->operands.items[i], document);
    return message;
}
