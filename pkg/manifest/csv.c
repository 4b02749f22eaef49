/* RFC 4180, with any separator. */
#include "csv.h"

#define NO_BREAK_SPACE "\xC2\xA0"

static const char *skip_spaces(const char *text, char separator)
{
    for (;;) {
        if (*text != separator && (*text == ' ' || *text == '\t'))
            text++;
        else if (text_has_prefix(text, NO_BREAK_SPACE))
            text += strlen(NO_BREAK_SPACE);
        else
            return text;
    }
}

static void read_quoted(struct csv *csv, struct buffer *cell)
{
    for (csv->rest++; *csv->rest != '\0'; csv->rest++) {
        if (*csv->rest == '"' && *++csv->rest != '"')
            return;
        csv->lines_read += *csv->rest == '\n';
        buffer_append(cell, csv->rest, 1);
    }
    csv->unclosed = true;
}

static char *read_cell(struct csv *csv, struct buffer *cell)
{
    buffer_clear(cell);
    csv->rest = skip_spaces(csv->rest, csv->separator);
    if (*csv->rest == '"')
        read_quoted(csv, cell);
    size_t length = strcspn(csv->rest, (const char[]){csv->separator, '\n', '\0'});
    buffer_append(cell, csv->rest, length);
    csv->rest += length;
    const char *start = skip_spaces(buffer_text(cell), '\0'), *end = start;
    for (const char *at = start; *at != '\0'; at = skip_spaces(end, '\0'))
        end = at + 1;
    return arena_bytes(&csv->arena, start, (size_t)(end - start));
}

bool csv_next(struct csv *csv)
{
    struct buffer cell = {0};
    bool has_text = false;
    while (!has_text && *csv->rest != '\0') {
        arena_reset(&csv->arena);
        csv->cells.count = 0;
        csv->line = ++csv->lines_read;
        for (bool more = true; more; csv->rest += *csv->rest != '\0') {
            char *text = read_cell(csv, &cell);
            vector_push(&csv->cells, text);
            has_text |= *text != '\0' || csv->unclosed;
            more = *csv->rest == csv->separator;
        }
    }
    buffer_release(&cell);
    return has_text;
}

void csv_release(struct csv *csv)
{
    vector_release(&csv->cells);
    arena_release(&csv->arena);
}
