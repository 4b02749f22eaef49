/* Collects, orders and renders findings. */
#include "sluice/manifest/findings.h"

/* A message quotes users' text, which can be as long as their file. */
#define MESSAGE_MAX_BYTES 2048

void findings_add(struct findings *findings, enum severity severity, struct origin origin,
                  const char *object, const char *format, ...)
{
    struct buffer text = {0};
    buffer_format(&text, "%s:%u:%s:", origin.file, origin.line, object == NULL ? "" : object);
    size_t start = text.length;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    buffer_truncate(&text, text_prefix_length(text.data, start + MESSAGE_MAX_BYTES));
    if (map_get(&findings->by_text, text.data) == NULL) {
        const char *key = arena_text(&findings->arena, text.data);
        struct finding *finding = ARENA_NEW(&findings->arena, struct finding, 1);
        *finding =
            (struct finding){origin, severity, arena_text(&findings->arena, object), key + start};
        map_put(&findings->by_text, key, finding);
        vector_push(&findings->all, finding);
        *(severity == SEVERITY_ERROR ? &findings->errors : &findings->warnings) += 1;
    }
    buffer_release(&text);
}

static int compare_origins(const void *a, const void *b)
{
    const struct origin *first = &((const struct finding *)a)->origin;
    const struct origin *second = &((const struct finding *)b)->origin;
    int order = strcmp(first->file, second->file);
    return order != 0 ? order : COMPARE(first->line, second->line);
}

void findings_sort(struct findings *findings)
{
    vector_sort(&findings->all, compare_origins);
}

static const char *severity_name(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR ? "error" : "warning";
}

void finding_render(struct buffer *out, const struct finding *finding)
{
    buffer_add_printable(out, finding->origin.file);
    if (finding->origin.line > 0)
        buffer_format(out, ":%u", finding->origin.line);
    buffer_format(out, ": %s: ", severity_name(finding));
    if (finding->object != NULL) {
        buffer_add_printable(out, finding->object);
        buffer_add(out, ": ");
    }
    buffer_add_printable(out, finding->message);
}

void findings_encode(const struct findings *findings, struct json *array)
{
    VECTOR_FOR_EACH (const struct finding, finding, &findings->all) {
        struct json *item = json_open_object(array, NULL);
        json_put_text(item, "file", finding->origin.file);
        if (finding->origin.line > 0)
            json_put_int(item, "line", finding->origin.line);
        json_put_text(item, "severity", severity_name(finding));
        if (finding->object != NULL)
            json_put_text(item, "object", finding->object);
        json_put_text(item, "message", finding->message);
    }
}

void findings_release(struct findings *findings)
{
    vector_release(&findings->all);
    map_release(&findings->by_text);
    arena_release(&findings->arena);
}
