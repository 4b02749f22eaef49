/* Columns, aligned as kubectl aligns them. */
#include <stdio.h>

#include "output.h"

#define COLUMN_GAP 3

struct column {
    size_t width;
    bool hidden;
};

struct table_cell {
    struct buffer text;
    size_t width;
};

struct cli_table {
    struct cli *cli;
    struct column *columns;
    size_t column_count;
    struct vector cells; /* row by row, the headings first */
};

static void add_to_last(struct cli_table *table, enum cli_style style, const char *format,
                        va_list arguments) PRINTF_LIKE(3, 0);

static void add_to_last(struct cli_table *table, enum cli_style style, const char *format,
                        va_list arguments)
{
    struct table_cell *cell = table->cells.items[table->cells.count - 1];
    struct buffer text = {0};
    buffer_vformat(&text, format, arguments);
    cell->width += cli_add_styled(table->cli, &cell->text, style, buffer_text(&text));
    buffer_release(&text);
}

void cli_cell(struct cli_table *table, enum cli_style style, const char *format, ...)
{
    vector_push(&table->cells, ALLOC(struct table_cell));
    va_list arguments;
    va_start(arguments, format);
    add_to_last(table, style, format, arguments);
    va_end(arguments);
}

void cli_cell_add(struct cli_table *table, enum cli_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_to_last(table, style, format, arguments);
    va_end(arguments);
}

void cli_cell_text(struct cli_table *table, const char *text)
{
    cli_cell(table, CLI_PLAIN, "%s", text_is_empty(text) ? "-" : text);
}

struct cli_table *cli_table_new(struct cli *cli, const char *headings)
{
    struct cli_table *table = ARENA_NEW(&cli->arena, struct cli_table, 1);
    table->cli = cli;
    table->columns = ARENA_NEW(&cli->arena, struct column, strlen(headings) + 1);
    char *rest = arena_text(&cli->arena, headings);
    for (const char *heading; (heading = strsep(&rest, "\t")) != NULL;) {
        bool wide = heading[0] == '+';
        table->columns[table->column_count++].hidden = wide && cli->format != CLI_WIDE;
        cli_cell(table, CLI_PLAIN, "%s", heading + wide);
    }
    return table;
}

static void print_row(const struct cli_table *table, void *const *cells)
{
    size_t padding = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_cell *cell = cells[i];
        if (table->columns[i].hidden)
            continue;
        if (cell->width > 0) {
            printf("%*s%s", (int)padding, "", buffer_text(&cell->text));
            padding = 0;
        }
        padding += table->columns[i].width - cell->width + COLUMN_GAP;
    }
    putchar('\n');
}

void cli_table_print(struct cli_table *table)
{
    size_t columns = table->column_count;
    assert(columns > 0 && table->cells.count % columns == 0);
    size_t first = cli_switch(table->cli, "no-headers") ? columns : 0;
    for (size_t i = first; i < table->cells.count; i++) {
        const struct table_cell *cell = table->cells.items[i];
        table->columns[i % columns].width = MAX_OF(table->columns[i % columns].width, cell->width);
    }
    cli_progress_end(table->cli);
    for (size_t i = first; i < table->cells.count; i += columns)
        print_row(table, table->cells.items + i);
    VECTOR_FOR_EACH (struct table_cell, cell, &table->cells) {
        buffer_release(&cell->text);
        free(cell);
    }
    vector_release(&table->cells);
}
