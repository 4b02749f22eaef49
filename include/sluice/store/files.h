/* Artifact names, and opening them so that they cannot lead outside their folder. */
#ifndef SLUICE_STORE_FILES_H
#define SLUICE_STORE_FILES_H
#include "sluice/base.h"

#define ARTIFACT_MAX_NAME_BYTES 1024
#define ARTIFACT_MAX_COUNT 10000

/* A name is relative, in UTF-8 with no control character, and has no empty, "." or ".." part. */
bool artifact_name_check(const char *name, struct error *error);
/*
 * Opens a regular file under folder, through no symbolic link. With O_CREAT it also makes the
 * folders on the way. Returns a descriptor, or -1 with a cause that leaves the name out.
 */
int artifact_open(int folder, const char *name, int flags, unsigned mode, struct error *error);
/* Writes all of it, or leaves errno. */
bool file_write_at(int file, int64_t offset, const void *bytes, size_t length);
#endif
