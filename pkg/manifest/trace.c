/* The rows of a trace. */
#include "sluice/manifest/trace.h"

#include <strings.h>

#include "columns.h"
#include "sluice/api/selector.h"

#define DIGITS "0123456789"
/* A file that is wrong throughout is not worth a message for each row. */
#define MOST_FAULTS 50

/* Turns a decimal comma into a point. Refuses what could also be a separator of thousands. */
static bool normalize_number(char *text, char separator, struct error *error)
{
    size_t whole = strspn(text, DIGITS);
    char *mark = text + whole;
    if (whole == 0 || (*mark != ',' && *mark != '.'))
        return true;
    bool could_be_thousands = whole <= 3 && text[0] != '0' && strspn(mark + 1, DIGITS) == 3;
    if (could_be_thousands && (*mark == ',' || separator == ';'))
        return error_set(error,
                         "in \"%s\", the %s could mark thousands or decimals; leave it out, or "
                         "add a 0 to the decimals",
                         text, *mark == ',' ? "comma" : "point");
    *mark = '.';
    return true;
}

static bool read_label(struct arena *arena, const char *text, const char **slot,
                       struct error *error)
{
    *slot = arena_text(arena, text);
    return (name_is_valid(text) && label_value_is_valid(text)) ||
           error_set(error, "\"%s\" is not a name of lower-case letters, digits, '-' and '.'",
                     text);
}

/* A spreadsheet may write 2 as 2.0. */
static bool parse_whole(const char *text, int64_t least, int32_t *number)
{
    char *end;
    double value = strtod(text, &end);
    if (text[strspn(text, DIGITS "+-.eE")] != '\0' || end == text || *end != '\0' ||
        value < (double)least || value > INT32_MAX)
        return false;
    *number = (int32_t)value;
    return *number == value;
}

static bool read_request(struct arena *arena, struct trace_row *row, const char *resource,
                         const char *text, struct error *error)
{
    quantity amount;
    if (!quantity_parse(text, &amount, error))
        return false;
    if (amount > 0)
        *resource_list_slot(arena, &row->requests, resource) = amount;
    return amount >= 0 || error_set(error, "\"%s\" is negative", text);
}

static bool read_cell(struct arena *arena, struct trace_row *row, const struct column *column,
                      char *text, char separator, struct error *error)
{
    int32_t priority;
    if (*text == '\0')
        return (column->role != COLUMN_QUEUE && column->role != COLUMN_DURATION &&
                column->role != COLUMN_ARRIVAL) ||
               error_set(error, "is empty, but every row must be a job");
    if (column->role >= COLUMN_ARRIVAL && column->role != COLUMN_UNUSED &&
        !normalize_number(text, separator, error))
        return false;
    switch (column->role) {
    case COLUMN_NAME:
        row->name = arena_text(arena, text);
        return true;
    case COLUMN_NAMESPACE:
        return read_label(arena, text, &row->namespace, error);
    case COLUMN_QUEUE:
        return read_label(arena, text, &row->queue, error);
    case COLUMN_ARRIVAL:
        return trace_parse_moment(text, &row->arrival, error);
    case COLUMN_DURATION:
        return trace_parse_duration(text, &row->duration, error);
    case COLUMN_PODS:
        return parse_whole(text, 1, &row->pods) ||
               error_set(error, "\"%s\" is not a whole number above 0", text);
    case COLUMN_PRIORITY:
        if (!parse_whole(text, INT32_MIN, &priority))
            return read_label(arena, text, &row->priority, error);
        row->priority = arena_format(arena, "%d", priority);
        return true;
    case COLUMN_RESOURCE:
        return read_request(arena, row, column->name, text, error);
    default:
        return true;
    }
}

static bool read_row(struct arena *arena, struct trace_row *row, const struct csv *csv,
                     const struct vector *columns, struct error *error)
{
    if (csv->unclosed)
        return error_set(error, "a quote is never closed");
    for (size_t i = 0; i < MAX_OF(columns->count, csv->cells.count); i++) {
        const struct column *column = vector_at(columns, i);
        char *text = i < csv->cells.count ? csv->cells.items[i] : (char[]){""};
        if (column == NULL && *text != '\0')
            return error_set(error, "has %zu cells, but the header has %zu", csv->cells.count,
                             columns->count);
        if (column != NULL && !read_cell(arena, row, column, text, csv->separator, error))
            return error_prefix(error, "%s: ", column->name);
    }
    return true;
}

/* Files that were joined repeat their header. */
static bool is_header(const struct csv *csv, const struct vector *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        const struct column *column = columns->items[i];
        if (i >= csv->cells.count || strcasecmp(csv->cells.items[i], column->name) != 0)
            return false;
    }
    return true;
}

static bool is_comment(const struct csv *csv)
{
    return csv->cells.count == 1 && *(const char *)csv->cells.items[0] == '#';
}

/* A spreadsheet that loses a date's format shows its days since 1900: these are 2000 to 2099. */
static bool could_be_day_number(const struct trace_row *row)
{
    return !row->arrival.is_date && row->arrival.time >= 36526 * SECOND &&
           row->arrival.time < 73051 * SECOND;
}

static void warn_of_whole(struct manifests *manifests, const struct manifest_table *table,
                          const struct vector *rows, size_t first)
{
    bool all_days = rows->count > first;
    for (size_t i = first; i < rows->count; i++)
        all_days &= could_be_day_number(rows->items[i]);
    if (rows->count == first)
        findings_add(&manifests->findings, SEVERITY_WARNING, (struct origin){table->file, 0}, NULL,
                     "has no rows");
    else if (all_days)
        findings_add(&manifests->findings, SEVERITY_WARNING,
                     ((const struct trace_row *)rows->items[first])->origin, NULL,
                     "arrival: is read as seconds; if these are a spreadsheet's day numbers, "
                     "format them as 2025-01-31 14:30:00");
}

void trace_read(struct manifests *manifests, const struct manifest_table *table,
                const struct vector *resources, struct vector *rows)
{
    size_t first = rows->count, errors = manifests->findings.errors;
    struct csv csv = {0};
    struct vector columns = {0};
    bool readable = columns_read(manifests, table, resources, &csv, &columns);
    for (size_t faults = 0; readable && csv_next(&csv);) {
        if (is_header(&csv, &columns) || is_comment(&csv))
            continue;
        struct trace_row *row = ARENA_NEW(&manifests->arena, struct trace_row, 1);
        *row = (struct trace_row){.origin = {table->file, csv.line}, .pods = 1};
        struct error error;
        if (read_row(&manifests->arena, row, &csv, &columns, &error)) {
            vector_push(rows, row);
            continue;
        }
        readable = ++faults < MOST_FAULTS;
        findings_add(&manifests->findings, SEVERITY_ERROR, row->origin, NULL, "%s%s", error.message,
                     readable ? "" : " (too many faults: the rest of the file is not read)");
    }
    if (manifests->findings.errors == errors)
        warn_of_whole(manifests, table, rows, first);
    vector_release(&columns);
    csv_release(&csv);
}
