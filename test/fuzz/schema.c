/*
 * Schemas: an object that passes is left as it is by a second pass. The input is a list: an object,
 * and perhaps the one that it updates.
 */
#include "sluice/schema.h"

#include "kit/fuzz.h"

FUZZ_TREES;

static void count_fault(void *context, uint32_t line, const char *message)
{
    (void)line;
    REQUIRE(message[0] != '\0');
    ++*(size_t *)context;
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    static struct schemas *schemas; /* Reading them costs more than any input does. */
    if (schemas == NULL)
        schemas = schemas_new();
    const struct json *first = json_first(fuzz_tree(arena, input, length));
    const struct schema *schema = schemas_find(schemas, json_text(json_get(first, "apiVersion")),
                                               json_text(json_get(first, "kind")));
    if (schema == NULL)
        return;
    size_t count = 0;
    const struct schema_faults faults = {count_fault, &count, true};
    struct json *object = json_copy(arena, first);
    bool passes = schema_enforce(schema, object, first->next, &faults);
    REQUIRE(passes == (count == 0));
    if (!passes)
        return;
    const char *once = fuzz_show_sorted(arena, object);
    schema_enforce(schema, object, json_copy(arena, object), &faults);
    REQUIRE_SAME(fuzz_show_sorted(arena, object), once);
}
