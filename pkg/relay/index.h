/*
 * The list of a job's artifacts, made as their bytes pass:
 * {"artifacts": [{name, offset, size, executable, sha256}], "logBytes", "whole", "message"}.
 */
#ifndef SLUICE_RELAY_INDEX_H
#define SLUICE_RELAY_INDEX_H
#include <nettle/sha2.h>

#include "sluice/api/runner_link.h"

/* A zeroed one is empty. */
struct index {
    struct buffer entries;
    char *name; /* of the file that is open */
    bool executable;
    struct sha256_ctx digest;
    int64_t bytes, count; /* of the files that are closed */
    int64_t open_bytes;
};

/* Closes the file before. Fails for a name, or a number of them, that no executor would send. */
bool index_open_file(struct index *index, const char *name, bool executable, struct error *error);
void index_add_bytes(struct index *index, const uint8_t *bytes, size_t length);
void index_close_file(struct index *index);
/* Leaves out a file that is still open. news gives the last three members. */
void index_write(const struct index *index, const struct runner_news *news, struct buffer *out);
/* Fills in news as it was written, unless the text is damaged. Its message lives in arena. */
bool index_read(struct arena *arena, const char *text, size_t length, struct runner_news *news);
void index_release(struct index *index);
#endif
