/* libFuzzer's entry point, and the checks that targets share. */
#include "fuzz.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    /* Not in the arena, so that ASan sees the first byte past its end. */
    char *input = memcpy(alloc_zeroed(size + 1, 1), data, size);
    fuzz_one(&arena, input, size);
    free(input);
    arena_release(&arena);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *claim, const char *shown)
{
    struct buffer text = {0};
    buffer_add_printable(&text, shown);
    fprintf(stderr, "%s:%d: does not hold: %s %s\n", file, line, claim, buffer_text(&text));
    abort();
}

void fuzz_require_same(const char *file, int line, const char *a, const char *b)
{
    if (!text_equal(a, b))
        fuzz_fail(file, line, "the same text:", text_format("%s <> %s", a, b));
}

static const char *show(struct arena *arena, const struct json *value,
                        void (*write)(struct buffer *, const struct json *))
{
    struct buffer text = {0};
    write(&text, value);
    const char *copy = arena_bytes(arena, text.data, text.length);
    buffer_release(&text);
    return copy;
}

const char *fuzz_show(struct arena *arena, const struct json *value)
{
    return show(arena, value, json_write);
}

const char *fuzz_show_sorted(struct arena *arena, const struct json *value)
{
    return show(arena, value, json_write_sorted);
}

static bool is_text(const char *text, size_t length, const char *allowed_controls)
{
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t character;
        size = text_next_character(text + at, length - at, &character);
        if (size == 0 || (allowed_controls != NULL && text_is_control(character) &&
                          (character == 0 || strchr(allowed_controls, text[at]) == NULL)))
            return false;
    }
    return true;
}

bool fuzz_is_printable(const char *text, size_t length, const char *allowed)
{
    return is_text(text, length, allowed);
}

bool fuzz_is_regular(const struct json *value)
{
    if (value->type == JSON_STRING)
        return is_text(value->text, value->length, NULL);
    JSON_FOR_EACH (child, value) {
        if (!fuzz_is_regular(child))
            return false;
        if (value->type != JSON_OBJECT)
            continue;
        if (!is_text(child->key, strlen(child->key), NULL))
            return false;
        for (const struct json *later = child->next; later != NULL; later = later->next)
            if (text_equal(child->key, later->key))
                return false;
    }
    return true;
}

struct json *fuzz_tree(struct arena *arena, const char *input, size_t length)
{
    struct error error;
    struct json *tree = json_parse(arena, input, length, &error);
    return tree != NULL && fuzz_is_regular(tree) ? tree : NULL;
}

struct json *fuzz_yaml(struct arena *arena, const char *text)
{
    struct error error;
    const struct json *documents = yaml_parse(arena, text, strlen(text), &error);
    if (documents == NULL)
        fuzz_fail(__FILE__, __LINE__, "valid YAML:", error.message);
    return documents->first;
}
