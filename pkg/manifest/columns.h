/* The header of a trace: where it is, and what each column holds. */
#ifndef SLUICE_MANIFEST_COLUMNS_H
#define SLUICE_MANIFEST_COLUMNS_H
#include "csv.h"
#include "sluice/manifest.h"

enum column_role {
    COLUMN_NAME,
    COLUMN_NAMESPACE,
    COLUMN_QUEUE,
    COLUMN_ARRIVAL,
    COLUMN_DURATION,
    COLUMN_PODS,
    COLUMN_PRIORITY,
    COLUMN_RESOURCE,
    COLUMN_UNUSED,
};

struct column {
    enum column_role role;
    const char *name;
};

/*
 * Sets csv up to read the rows after the header, and fills columns with struct column. Returns
 * false, with findings, if the rows cannot be read. Release both afterwards in any case.
 */
bool columns_read(struct manifests *manifests, const struct manifest_table *table,
                  const struct vector *resources, struct csv *csv, struct vector *columns);
#endif
