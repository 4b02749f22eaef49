/* For twin.py: answers each line {"object", "old"} with a line {"faults", "object"}, by pkg/schema.
 */
#include <stdio.h>

#include "sluice/schema.h"

static void keep_fault(void *faults, uint32_t line, const char *message)
{
    (void)line;
    json_put_text(faults, NULL, message);
}

static void judge(const struct schemas *schemas, const struct json *question, struct json *answer)
{
    struct json *object = json_put(answer, "object", json_get(question, "object"));
    const struct schema *schema = schemas_find(schemas, json_text(json_get(object, "apiVersion")),
                                               json_text(json_get(object, "kind")));
    if (schema == NULL)
        return;
    const struct schema_faults faults = {keep_fault, json_open_array(answer, "faults"),
                                         !json_bool(json_get(question, "strict"), false)};
    schema_enforce(schema, object, json_get(question, "old"), &faults);
}

int main(void)
{
    struct schemas *schemas = schemas_new();
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0;) {
        struct arena arena = {0};
        struct buffer text = {0};
        struct error error;
        struct json *answer = json_new(&arena, JSON_OBJECT);
        judge(schemas, json_parse(&arena, line, length, &error), answer);
        json_write(&text, answer);
        (void)puts(text.data);
        (void)fflush(stdout);
        buffer_release(&text);
        arena_release(&arena);
    }
    free(line);
    schemas_free(schemas);
    return EXIT_SUCCESS;
}
