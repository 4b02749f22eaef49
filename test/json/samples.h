/* JSON for the tests of this module, written with ' for ", and random trees. */
#ifndef SLUICE_TEST_JSON_SAMPLES_H
#define SLUICE_TEST_JSON_SAMPLES_H
#include "sluice/json.h"
#include "support/unit.h"

static inline char *replace_all(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from)) != NULL;)
        *at = to;
    return text;
}

static inline char *sample_text(struct arena *arena, const char *text)
{
    return replace_all(arena_text(arena, text), '\'', '"');
}

static inline struct json *sample_parse(struct arena *arena, const char *text)
{
    struct error error = {0};
    struct json *value = json_parse(arena, sample_text(arena, text), strlen(text), &error);
    ck_assert_msg(value != NULL, "%s", error.message);
    return value;
}

static inline const char *sample_show(struct arena *arena, const struct json *value)
{
    struct buffer out = {0};
    json_write(&out, value);
    char *text = replace_all(arena_text(arena, out.data), '"', '\'');
    buffer_release(&out);
    return text;
}

static inline void buffer_repeat(struct buffer *out, const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_add(out, text);
}

/* Fills an object or array. Few keys and values are used, so that two trees overlap. */
static inline struct json *sample_fill(struct json *parent, uint64_t *seed, int depth)
{
    static const char *const words[] = {"a", "b", "", "\"\\\n", "\u00e9\U0001F600"};
    for (size_t count = unit_random(seed, 6); count > 0; count--) {
        const char *word = words[unit_random(seed, ARRAY_LENGTH(words))];
        const char *key = parent->type == JSON_OBJECT ? word : NULL;
        size_t choice = unit_random(seed, depth > 0 ? 6 : 3);
        if (choice == 0)
            json_put_text(parent, key, words[unit_random(seed, ARRAY_LENGTH(words))]);
        else if (choice == 1)
            json_put_int(parent, key, (int64_t)unit_random(seed, 3) * 1000 - 1000);
        else if (choice == 2)
            json_put_bool(parent, key, unit_random(seed, 2) == 0);
        else
            sample_fill((choice == 3 ? json_open_array : json_open_object)(parent, key), seed,
                        depth - 1);
    }
    return parent;
}
#endif
