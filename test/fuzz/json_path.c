/* Paths: one reads the same from its own text, and finds what was put where it points. */
#include "kit/fuzz.h"

static const char document[] = "{\"spec\":{\"a\":[{\"name\":\"b\",\"c\":{}},null,[1],{\"name\":[]}]"
                               ",\"b\":1},\"status\":{\"a\":null,\"\":{}}}";

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct json_path path, again;
    struct error error;
    const char *cursor = input;
    bool ok = json_path_read(arena, &cursor, &path, &error);
    REQUIRE(cursor >= input && cursor <= input + length);
    if (!ok)
        return;
    cursor = path.text;
    REQUIRE(json_path_read(arena, &cursor, &again, &error));
    REQUIRE(*cursor == '\0' && again.count == path.count);

    struct json *root = fuzz_tree(arena, document, strlen(document));
    const struct json_path_step *last = &path.steps[path.count - 1];
    bool found = json_path_follow(&path, root) != NULL;
    if (last->key == NULL || last->value != NULL)
        return;
    struct json *parent = json_path_open_parent(&path, root);
    REQUIRE(parent != NULL || !found);
    /* A path may pick an item by the very member that it sets. */
    if (parent == NULL || (path.count > 1 && text_equal(last[-1].key, last->key)))
        return;
    json_put_text(parent, last->key, "put");
    REQUIRE_SAME(json_text(json_path_follow(&path, root)), "put");
}
