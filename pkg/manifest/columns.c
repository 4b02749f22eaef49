/* Finds a trace's header and separator, and names its columns. */
#include "columns.h"

#include <ctype.h>
#include <strings.h>

/* Titles and notes above the header. */
#define MOST_ROWS_ABOVE 50

static const struct column known_columns[] = {
    {COLUMN_NAME, "name"},         {COLUMN_NAMESPACE, "namespace"},
    {COLUMN_QUEUE, "queue"},       {COLUMN_ARRIVAL, "arrival"},
    {COLUMN_DURATION, "duration"}, {COLUMN_PODS, "pods"},
    {COLUMN_PRIORITY, "priority"}, {COLUMN_RESOURCE, "cpu"},
    {COLUMN_RESOURCE, "memory"},   {COLUMN_RESOURCE, "ephemeral-storage"},
};

static size_t count_known(const struct csv *csv)
{
    size_t count = 0;
    VECTOR_FOR_EACH (const char, cell, &csv->cells) {
        for (size_t i = 0; i < ARRAY_LENGTH(known_columns); i++)
            count += strcasecmp(cell, known_columns[i].name) == 0;
    }
    return count;
}

/* The header is the row that names the most columns, under the separator that gives the most. */
static bool find_header(const char *text, struct csv *csv)
{
    size_t best = 1;
    uint32_t line = 0;
    for (const char *separator = ",;\t|"; *separator != '\0'; separator++) {
        struct csv trial = {.rest = text, .separator = *separator};
        for (size_t row = 0; row < MOST_ROWS_ABOVE && csv_next(&trial); row++) {
            if (count_known(&trial) > best) {
                best = count_known(&trial);
                line = trial.line;
                *csv = (struct csv){.rest = text, .separator = *separator};
            }
        }
        csv_release(&trial);
    }
    while (csv->line < line)
        csv_next(csv);
    return line > 0;
}

static struct column identify(struct arena *arena, const char *title,
                              const struct vector *resources)
{
    for (size_t i = 0; i < ARRAY_LENGTH(known_columns); i++) {
        if (strcasecmp(title, known_columns[i].name) == 0)
            return known_columns[i];
    }
    VECTOR_FOR_EACH (const char, resource, resources) {
        if (strcasecmp(title, resource) == 0)
            return (struct column){COLUMN_RESOURCE, arena_text(arena, resource)};
    }
    const char *slash = strchr(title, '/');
    bool qualified = slash != NULL && memchr(title, '.', (size_t)(slash - title)) != NULL &&
                     strchr(title, ' ') == NULL;
    return (struct column){qualified ? COLUMN_RESOURCE : COLUMN_UNUSED, arena_text(arena, title)};
}

/* "GPUs" for nvidia.com/gpu, "Duration (min)" for duration, or a plain slip. */
static const char *meant_by(struct arena *arena, const char *title, const struct vector *resources)
{
    size_t length = 0;
    while (isalnum((unsigned char)title[length]))
        length++;
    bool has_unit = title[length + strspn(title + length, " ")] == '(';
    struct spelling spelling = {.word = has_unit ? arena_bytes(arena, title, length) : title};
    const char *meant = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(known_columns); i++) {
        if (spelling_offer(&spelling, known_columns[i].name))
            meant = known_columns[i].name;
    }
    VECTOR_FOR_EACH (const char, resource, resources) {
        const char *slash = strchr(resource, '/');
        if (spelling_offer(&spelling, slash == NULL ? resource : slash + 1))
            meant = resource;
    }
    return meant;
}

static bool has_column(const struct vector *columns, const char *name)
{
    VECTOR_FOR_EACH (const struct column, column, columns) {
        if (text_equal(column->name, name))
            return true;
    }
    return false;
}

bool columns_read(struct manifests *manifests, const struct manifest_table *table,
                  const struct vector *resources, struct csv *csv, struct vector *columns)
{
    struct findings *findings = &manifests->findings;
    size_t errors = findings->errors;
    if (!find_header(table->text, csv)) {
        findings_add(findings, SEVERITY_ERROR, (struct origin){table->file, 1}, NULL,
                     "no row names the columns, as in: queue,arrival,duration,cpu");
        return false;
    }
    struct origin origin = {table->file, csv->line};
    VECTOR_FOR_EACH (const char, title, &csv->cells) {
        struct column *column = ARENA_NEW(&manifests->arena, struct column, 1);
        *column = identify(&manifests->arena, title, resources);
        if (column->role != COLUMN_UNUSED && has_column(columns, column->name))
            findings_add(findings, SEVERITY_ERROR, origin, NULL, "column %s is given twice", title);
        vector_push(columns, column);
    }
    bool required_was_misspelt = false;
    VECTOR_FOR_EACH (const struct column, column, columns) {
        if (column->role != COLUMN_UNUSED || *column->name == '\0')
            continue;
        const char *meant = meant_by(&manifests->arena, column->name, resources);
        if (has_column(columns, meant))
            meant = NULL;
        if (meant != NULL)
            findings_add(findings, SEVERITY_ERROR, origin, NULL,
                         "unknown column \"%s\"; did you mean %s?", column->name, meant);
        else
            findings_add(findings, SEVERITY_WARNING, origin, NULL, "column \"%s\" is not used",
                         column->name);
        required_was_misspelt |= text_equal(meant, "queue") || text_equal(meant, "duration");
    }
    bool has_queue = has_column(columns, "queue");
    if (!required_was_misspelt && !(has_queue && has_column(columns, "duration")))
        findings_add(findings, SEVERITY_ERROR, origin, NULL, "the column %s is missing",
                     has_queue ? "duration" : "queue");
    return findings->errors == errors;
}
