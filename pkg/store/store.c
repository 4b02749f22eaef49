/* The store's tasks: gives each to the directory or the bucket, and ends it. */
#include "internal.h"

#define FLUSH_CHECK (10 * MILLISECOND)

const char *part_name(enum store_part part)
{
    static const char *const names[] = {"log", "artifacts", "index.json"};
    return names[part];
}

bool starts_with_uid(const char *text)
{
    static const char form[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; i < UID_BYTES; i++) {
        if (text[i] == '\0' || strchr(form[i] == 'x' ? "0123456789abcdef" : "-", text[i]) == NULL)
            return false;
    }
    return true;
}

static bool has_bucket(const struct store *store)
{
    return store->transport.multi != NULL;
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct store_task *task = timer->data;
    task->step(task);
}

void task_later(struct store_task *task, void (*step)(struct store_task *task), int64_t delay)
{
    task->step = step;
    timer_arm(task->store->options.loop, &task->timer, delay);
}

/* What is not a UID becomes one that no job has. */
static struct store_task *task_new(struct store *store, const char *uid, store_handler *done,
                                   void *context)
{
    struct store_task *task = ALLOC(struct store_task);
    task->store = store;
    task->done = done;
    task->context = context;
    bool valid = starts_with_uid(uid) && uid[UID_BYTES] == '\0';
    memcpy(task->uid, valid ? uid : "00000000-0000-0000-0000-000000000000", UID_BYTES);
    timer_prepare(&task->timer, on_due, task);
    list_append(&store->tasks, &task->link);
    return task;
}

static void task_free(struct store_task *task)
{
    /* The C library's thread writes into the task until its flushes are over. */
    if (directory_is_flushing(task)) {
        task_later(task, task_free, FLUSH_CHECK);
        return;
    }
    ev_timer_stop(task->store->options.loop, &task->timer);
    transfer_stop(task);
    list_remove(&task->link);
    store_draft_close(task->draft);
    buffer_release(&task->body);
    vector_release(&task->uids);
    arena_release(&task->arena);
    free(task);
}

void task_end(struct store_task *task, int status)
{
    struct error ignored;
    if (task->draft != NULL && has_bucket(task->store))
        directory_remove(task->store, task->uid, &ignored);
    task->done(task->context, &(struct store_result){.status = status,
                                                     .message = task->error.message,
                                                     .bytes = buffer_text(&task->body),
                                                     .length = task->body.length,
                                                     .uids = &task->uids});
    task_free(task);
}

void store_cancel(struct store_task *task)
{
    if (task != NULL)
        task_free(task);
}

struct store_task *store_commit(struct store_draft *draft, store_handler *done, void *context)
{
    struct store_task *task = task_new(draft->store, draft->uid, done, context);
    task->draft = draft;
    task_later(task, has_bucket(draft->store) ? bucket_upload : directory_flush, 0);
    return task;
}

struct store_task *store_read(struct store *store, const char *uid, enum store_part part,
                              int64_t offset, size_t length, store_handler *done, void *context)
{
    assert(length > 0);
    struct store_task *task = task_new(store, uid, done, context);
    task->part = part;
    task->offset = offset;
    task->length = length;
    task_later(task, has_bucket(store) ? bucket_read : directory_read, 0);
    return task;
}

static void list_both(struct store_task *task)
{
    if (!directory_list(task))
        task_end(task, STORE_FAILED);
    else if (has_bucket(task->store))
        task_later(task, bucket_list, 0);
    else
        task_end(task, STORE_OK);
}

struct store_task *store_list(struct store *store, store_handler *done, void *context)
{
    struct store_task *task = task_new(store, "", done, context);
    task_later(task, list_both, 0);
    return task;
}

static void remove_both(struct store_task *task)
{
    if (!directory_remove(task->store, task->uid, &task->error))
        task_end(task, STORE_FAILED);
    else if (has_bucket(task->store))
        task_later(task, bucket_remove, 0);
    else
        task_end(task, STORE_OK);
}

static void begin_removal(struct store *store)
{
    struct store_task *task = LIST_ITEM(store->removals.first, struct store_task, link);
    store->removing = task != NULL;
    if (task == NULL)
        return;
    list_append(&store->tasks, &task->link);
    task_later(task, remove_both, 0);
}

static void on_removed(void *context, const struct store_result *result)
{
    struct store_task *task = context;
    if (result->status == STORE_FAILED)
        log_warning(task->store->options.logger, "cannot delete the output of %s: %s", task->uid,
                    result->message);
    begin_removal(task->store);
}

void store_remove(struct store *store, const char *uid)
{
    struct store_task *task = task_new(store, uid, on_removed, NULL);
    task->context = task;
    list_append(&store->removals, &task->link);
    if (!store->removing)
        begin_removal(store);
}

struct store *store_new(const struct store_options *options)
{
    struct store *store = ALLOC(struct store);
    store->options = *options;
    if (!text_is_empty(options->endpoint))
        transfers_open(store);
    return store;
}

void store_free(struct store *store)
{
    if (store == NULL)
        return;
    LIST_FOR_EACH (struct store_task, task, &store->removals, link)
        task_free(task);
    LIST_FOR_EACH (struct store_task, task, &store->tasks, link) {
        while (directory_is_flushing(task))
            ev_sleep(system_seconds(FLUSH_CHECK));
        task_free(task);
    }
    if (has_bucket(store))
        transport_close(&store->transport);
    free(store);
}
