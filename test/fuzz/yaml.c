/* YAML: a refusal names its line, and whatever is read is valid JSON with no key twice. */
#include "kit/fuzz.h"

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct error error;
    const struct json *documents = yaml_parse(arena, input, length, &error);
    REQUIRE(documents != NULL || text_has_prefix(error.message, "line "));
    JSON_FOR_EACH (document, documents) {
        const char *text = fuzz_show(arena, document);
        if (strlen(text) > JSON_MAX_BYTES)
            continue;
        const struct json *again = json_parse(arena, text, strlen(text), &error);
        REQUIRE(again != NULL && fuzz_is_regular(again));
        REQUIRE_SAME(fuzz_show(arena, again), text);
    }
}
