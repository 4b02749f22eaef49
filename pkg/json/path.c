/* Reading and following the paths that users write. */
#include "sluice/json.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-" DIGITS

static const char *take(struct arena *arena, const char **cursor, size_t length)
{
    const char *text = arena_bytes(arena, *cursor, length);
    *cursor += length;
    return text;
}

static bool is_quote(char character)
{
    return character == '\'' || character == '"';
}

static const char *read_quoted(struct arena *arena, const char **cursor, struct error *error)
{
    const char *end = strchr(*cursor + 1, **cursor);
    if (end == NULL) {
        error_set(error, "the quote is never closed");
        return NULL;
    }
    ++*cursor;
    const char *text = take(arena, cursor, (size_t)(end - *cursor));
    ++*cursor;
    return text;
}

static bool read_bracket(struct arena *arena, const char **cursor, struct json_path_step *step,
                         struct error *error)
{
    size_t name = strspn(*cursor, NAME_CHARACTERS), digits = strspn(*cursor, DIGITS);
    if (is_quote(**cursor)) {
        step->key = read_quoted(arena, cursor, error);
        if (step->key == NULL)
            return false;
    } else if (name > 0 && (*cursor)[name] == '=') {
        step->key = take(arena, cursor, name);
        ++*cursor;
        step->value = is_quote(**cursor) ? read_quoted(arena, cursor, error)
                                         : take(arena, cursor, strcspn(*cursor, "[]()"));
        if (step->value == NULL)
            return false;
    } else if (digits > 0 && digits == name) {
        step->index = strtoull(take(arena, cursor, digits), NULL, 10);
    } else {
        return error_set(error, "expected a quoted key, an index or key=value after [");
    }
    if (**cursor != ']')
        return error_set(error, "expected ]");
    ++*cursor;
    return true;
}

bool json_path_read(struct arena *arena, const char **cursor, struct json_path *path,
                    struct error *error)
{
    struct json_path_step steps[JSON_PATH_STEPS_MAX] = {0};
    const char *start = *cursor;
    size_t count = 0;
    for (; count == 0 || **cursor == '.' || **cursor == '['; count++) {
        if (count == JSON_PATH_STEPS_MAX)
            return error_set(error, "a path has at most %d steps", JSON_PATH_STEPS_MAX);
        if (count > 0 && *(*cursor)++ == '[') {
            if (!read_bracket(arena, cursor, &steps[count], error))
                return false;
        } else if (strspn(*cursor, NAME_CHARACTERS) == 0) {
            return error_set(error, "expected the name of a field");
        } else {
            steps[count].key = take(arena, cursor, strspn(*cursor, NAME_CHARACTERS));
        }
    }
    *path = (struct json_path){
        memcpy(ARENA_NEW(arena, struct json_path_step, count), steps, count * sizeof(steps[0])),
        count, arena_bytes(arena, start, (size_t)(*cursor - start))};
    return true;
}

static bool is_member(const struct json_path_step *step)
{
    return step->key != NULL && step->value == NULL;
}

static struct json *pick_item(const struct json_path_step *step, const struct json *list)
{
    size_t index = 0;
    struct json *item = json_is(list, JSON_ARRAY) ? list->first : NULL;
    for (; item != NULL; item = item->next, index++) {
        const struct json *member = json_get(item, step->key);
        if (step->key == NULL ? index == step->index
                              : member != NULL && text_equal(member->text, step->value))
            break;
    }
    return json_is(item, JSON_NULL) ? NULL : item;
}

const struct json *json_path_follow(const struct json_path *path, const struct json *root)
{
    for (const struct json_path_step *step = path->steps; step < path->steps + path->count; step++)
        root = is_member(step) ? json_get(root, step->key) : pick_item(step, root);
    return root;
}

struct json *json_path_open_parent(const struct json_path *path, struct json *root)
{
    for (size_t i = 0; root != NULL && i + 1 < path->count; i++) {
        const struct json_path_step *step = &path->steps[i];
        if (!is_member(step))
            root = pick_item(step, root);
        else if (root->type != JSON_OBJECT)
            root = NULL;
        else if (is_member(step + 1))
            root = json_open_object(root, step->key);
        else
            root = json_is(json_get(root, step->key), JSON_ARRAY) ? json_open_array(root, step->key)
                                                                  : NULL;
    }
    return json_is(root, JSON_OBJECT) ? root : NULL;
}
