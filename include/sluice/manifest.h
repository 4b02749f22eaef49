/* Kubernetes objects and CSV tables, out of files as people write them. */
#ifndef SLUICE_MANIFEST_H
#define SLUICE_MANIFEST_H
#include "sluice/manifest/findings.h"

#define MANIFEST_MAX_BYTES ((size_t)256 << 20)

struct manifest {
    struct json *json; /* an object with apiVersion and kind */
    const char *file;
};

/* A CSV file as UTF-8, with lines that end in LF. */
struct manifest_table {
    const char *file;
    char *text;
};

/* A zeroed one is empty. */
struct manifests {
    struct arena arena;
    struct vector objects; /* of struct manifest, in the order read */
    struct vector tables;  /* of struct manifest_table */
    size_t skipped;        /* documents that are of no concern */
    bool incomplete;       /* something could not be read */
    struct findings findings;
};

/*
 * Reads a file, the .yaml, .yml, .json, .csv and .tsv files of a folder, or for "-" standard input.
 * What cannot be read becomes a finding, and the rest is still read.
 */
void manifests_read(struct manifests *manifests, const char *path, bool recursive);
/* The same for a file's bytes. */
void manifests_parse(struct manifests *manifests, const char *file, const char *bytes,
                     size_t length);
void manifests_release(struct manifests *manifests);

/*
 * The line of the field that a message such as "spec.groups[0].labels[a.b/c]: cause" starts with,
 * or of the nearest that exists above it.
 */
struct origin manifest_locate(const struct manifest *manifest, const char *message);
/* "Kind namespace/name", as far as it has those. */
const char *manifest_title(struct arena *arena, const struct manifest *manifest);
#endif
