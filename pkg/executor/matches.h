/* Finds the files under a folder that globs name, through no symbolic link. */
#ifndef SLUICE_EXECUTOR_MATCHES_H
#define SLUICE_EXECUTOR_MATCHES_H
#include "sluice/base.h"

/* A zeroed one is empty. */
struct matches {
    struct arena arena;
    struct vector names; /* of all but folders, which stand for what they hold */
    struct map known;
    size_t visited;
    bool overflowed; /* past ARTIFACT_MAX_COUNT names, or a million looked at */
};

/* A glob is relative, and has no ".." part. */
bool glob_check(const char *glob, struct error *error);
/* As in a shell, where "**" is any number of folders. Returns whether anything matched. */
bool matches_add(struct matches *matches, int folder, const char *glob);
void matches_release(struct matches *matches);
#endif
