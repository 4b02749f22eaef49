/* Where a field lies in a file, and what to call its object. */
#include "sluice/manifest.h"

static const struct json *child_named(const struct json *parent, const char *name, size_t length)
{
    unsigned long position = parent->type == JSON_ARRAY ? strtoul(name, NULL, 10) : 0;
    JSON_FOR_EACH (child, parent) {
        if (parent->type == JSON_ARRAY
                ? position-- == 0
                : strncmp(child->key, name, length) == 0 && child->key[length] == '\0')
            return child;
    }
    return NULL;
}

struct origin manifest_locate(const struct manifest *manifest, const char *message)
{
    struct origin origin = {manifest->file, manifest->json->line};
    for (const struct json *value = manifest->json; value != NULL;) {
        if (value->line > 0)
            origin.line = value->line;
        bool bracketed = *message == '[';
        message += bracketed || *message == '.';
        size_t length = strcspn(message, bracketed ? "]" : ".[: ");
        value = length == 0 ? NULL : child_named(value, message, length);
        message += length + (message[length] == ']');
    }
    return origin;
}

const char *manifest_title(struct arena *arena, const struct manifest *manifest)
{
    const char *kind = json_text(json_get(manifest->json, "kind"));
    const char *namespace = json_text(json_at(manifest->json, "metadata.namespace"));
    const char *name = json_text(json_at(manifest->json, "metadata.name"));
    if (name == NULL)
        name = json_text(json_at(manifest->json, "metadata.generateName"));
    if (name == NULL)
        return kind;
    return text_is_empty(namespace)
               ? arena_format(arena, "%.64s %.253s", kind, name)
               : arena_format(arena, "%.64s %.64s/%.253s", kind, namespace, name);
}
