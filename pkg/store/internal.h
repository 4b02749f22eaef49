/* What the directory, the bucket and the tasks over them share. */
#ifndef SLUICE_STORE_INTERNAL_H
#define SLUICE_STORE_INTERNAL_H
#include <aio.h>

#include "sluice/kube/transport.h"
#include "sluice/store.h"

#define UID_BYTES 36
/* The parts, and then their folder. */
#define DRAFT_FILES (STORE_PART_COUNT + 1)

struct store {
    struct store_options options;
    struct transport transport; /* its multi is NULL with no bucket */
    struct list tasks;
    struct list removals; /* of tasks that wait for their turn */
    bool removing;
};

struct store_draft {
    struct store *store;
    char uid[UID_BYTES + 1];
    int files[DRAFT_FILES];
};

/* One request to the bucket. */
struct transfer {
    CURL *easy;
    struct curl_slist *headers;
    char detail[CURL_ERROR_SIZE];
    int64_t uploaded;
    unsigned tries, max_tries; /* of this request */
    void (*answered)(struct store_task *task, long status);
};

struct store_task {
    struct store *store;
    struct link link;
    ev_timer timer;
    void (*step)(struct store_task *task); /* what the timer does, and what a retry repeats */
    store_handler *done;
    void *context;
    char uid[UID_BYTES + 1];
    enum store_part part;
    int64_t offset;
    size_t length;
    struct buffer body;
    struct arena arena;
    struct vector uids;
    const char *continuation;
    struct store_draft *draft;
    struct aiocb flushes[DRAFT_FILES];
    size_t flush_count;
    struct transfer transfer;
    struct error error;
};

/* store.c */
const char *part_name(enum store_part part);
/* Whether text starts with a UID, in the form that Kubernetes gives it. */
bool starts_with_uid(const char *text);
void task_later(struct store_task *task, void (*step)(struct store_task *task), int64_t delay);
/* Tells the outcome and frees the task. A failure's message is in task->error. */
void task_end(struct store_task *task, int status);

/* directory.c. The first two are steps. */
void directory_flush(struct store_task *task);
void directory_read(struct store_task *task);
bool directory_is_flushing(const struct store_task *task);
bool directory_list(struct store_task *task);
bool directory_remove(const struct store *store, const char *uid, struct error *error);

/* bucket.c. Steps. */
void bucket_upload(struct store_task *task);
void bucket_read(struct store_task *task);
void bucket_list(struct store_task *task);
void bucket_remove(struct store_task *task);

/* transfer.c */
void transfers_open(struct store *store);
/*
 * Sends a signed request for what follows the bucket's name in a URL, and repeats the task's step
 * after a passing fault. answered gets only a 2xx, a 404 for a key, or a 416; all else ends the
 * task.
 */
CURL *transfer_start(struct store_task *task, const char *target, unsigned max_tries,
                     void (*answered)(struct store_task *task, long status));
void transfer_stop(struct store_task *task);
/* The text of the next such element from *cursor on, or NULL. */
char *xml_next(struct arena *arena, const char **cursor, const char *name);
#endif
