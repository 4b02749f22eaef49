/* Rows and cells of CSV text. */
#ifndef SLUICE_MANIFEST_CSV_H
#define SLUICE_MANIFEST_CSV_H
#include "sluice/base.h"

struct csv {
    const char *rest; /* with lines that end in LF */
    char separator;
    uint32_t lines_read;
    /* Of the last row. Cells have no quotes, and no spaces around them. */
    uint32_t line;
    struct vector cells;
    bool unclosed; /* a quote in it is never closed */
    struct arena arena;
};

/* Moves to the next row that has any text. Returns false at the end. */
bool csv_next(struct csv *csv);
void csv_release(struct csv *csv);
#endif
