/*
 * Keeps each job's output as three parts under its UID, in a directory or in an S3 bucket. No name
 * that a job chooses is ever a path here. No handler is called from inside a function here.
 */
#ifndef SLUICE_STORE_H
#define SLUICE_STORE_H
#include "sluice/base.h"

enum store_part {
    STORE_LOG,
    STORE_ARTIFACTS, /* the bytes of all of them, one after another */
    STORE_INDEX,     /* their names and places; stored last, so it marks the end of a commit */
    STORE_PART_COUNT
};

struct ev_loop;
struct store;
struct store_draft;
struct store_task;

/* All is borrowed. */
struct store_options {
    struct ev_loop *loop;
    const struct logger *logger;
    const char *directory; /* with a bucket, it holds only drafts */
    const char *endpoint;  /* NULL or empty if there is no bucket */
    const char *bucket, *prefix, *region;
    const char *access_key, *secret_key;
    const char *session_token, *authorities_file; /* or NULL */
};

struct store *store_new(const struct store_options *options);
/* Ends the tasks that remain, with no word. Accepts NULL. */
void store_free(struct store *store);

/* It lasts for the call. */
struct store_result {
    enum { STORE_OK, STORE_ABSENT, STORE_FAILED } status;
    const char *message; /* of a failure */
    const char *bytes;   /* that were read; fewer than asked for only at the end */
    size_t length;
    const struct vector *uids; /* of char, that were listed; one may be there twice */
};

/* Called once, unless the task is cancelled. It ends the task. */
typedef void store_handler(void *context, const struct store_result *result);

/* Finds what an earlier draft left in the directory. */
struct store_draft *store_draft_open(struct store *store, const char *uid, struct error *error);
int64_t store_draft_size(const struct store_draft *draft, enum store_part part);
bool store_draft_write(struct store_draft *draft, enum store_part part, int64_t offset,
                       const void *bytes, size_t length, struct error *error);
void store_draft_clear(struct store_draft *draft, enum store_part part);
/* Leaves its files. Accepts NULL. */
void store_draft_close(struct store_draft *draft);

/* Takes the draft, and flushes it to disk or uploads it. */
struct store_task *store_commit(struct store_draft *draft, store_handler *done, void *context);
struct store_task *store_read(struct store *store, const char *uid, enum store_part part,
                              int64_t offset, size_t length, store_handler *done, void *context);
struct store_task *store_list(struct store *store, store_handler *done, void *context);
/* Accepts NULL. */
void store_cancel(struct store_task *task);
/* Removals take turns. One that fails is logged. */
void store_remove(struct store *store, const char *uid);
#endif
