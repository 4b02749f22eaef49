/* JSON trees: what is read can be written and read again, and a diff merges to its target. */
#include "kit/fuzz.h"
#include "sluice/json/source.h"

FUZZ_TREES;

static void check_pair(struct arena *arena, const struct json *from, const struct json *to)
{
    bool equal = json_equal(from, to);
    REQUIRE(equal == json_equal(to, from));
    REQUIRE(equal == text_equal(fuzz_show_sorted(arena, from), fuzz_show_sorted(arena, to)));
    if (!json_is(from, JSON_OBJECT) || !json_is(to, JSON_OBJECT))
        return;
    const struct json *patch = json_diff(arena, from, to);
    REQUIRE((patch == NULL) == equal);
    struct json *merged = json_copy(arena, from);
    json_merge(merged, patch);
    REQUIRE_SAME(fuzz_show_sorted(arena, merged), fuzz_show_sorted(arena, to));
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct error error;
    const struct json *source = json_parse_source(arena, input, length, &error);
    const struct json *tree = json_parse(arena, input, length, &error);
    if (tree == NULL)
        return;
    const char *text = fuzz_show(arena, tree);
    const struct json *again = json_parse(arena, text, strlen(text), &error);
    REQUIRE(again != NULL);
    REQUIRE_SAME(fuzz_show(arena, again), text);
    if (!fuzz_is_regular(tree))
        return;
    REQUIRE(json_equal(tree, again));
    REQUIRE(json_count(source) != 1 || json_equal(tree, source->first));
    JSON_FOR_EACH (child, tree)
        check_pair(arena, child, child->next);
}
