/* Output as objects: PREFIX/UID/PART. */
#include <inttypes.h>
#include <unistd.h>

#include "internal.h"

/* With pauses of 0.5 to 8 seconds between them. */
#define UPLOAD_TRIES 6
#define OTHER_TRIES 3

/* Empty, or with one slash at its end and none at its start. */
static const char *prefix_of(struct store_task *task)
{
    const char *prefix = task->store->options.prefix;
    prefix += strspn(prefix, "/");
    int length = (int)strlen(prefix);
    while (length > 0 && prefix[length - 1] == '/')
        length--;
    return arena_format(&task->arena, "%.*s%s", length, prefix, length > 0 ? "/" : "");
}

static const char *key_of(struct store_task *task)
{
    return arena_format(&task->arena, "/%s%s/%s", prefix_of(task), task->uid,
                        part_name(task->part));
}

static void take_next_part(struct store_task *task, long status)
{
    (void)status;
    if (++task->part == STORE_PART_COUNT)
        task_end(task, STORE_OK);
    else
        task->step(task);
}

static size_t feed(char *bytes, size_t size, size_t count, void *context)
{
    struct store_task *task = context;
    ssize_t got =
        pread(task->draft->files[task->part], bytes, size * count, task->transfer.uploaded);
    if (got < 0)
        return CURL_READFUNC_ABORT;
    task->transfer.uploaded += got;
    return (size_t)got;
}

/* libcurl starts over by itself when a kept connection turns out to be dead. */
static int rewind_feed(void *context, curl_off_t offset, int origin)
{
    struct store_task *task = context;
    task->transfer.uploaded = offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

void bucket_upload(struct store_task *task)
{
    CURL *easy = transfer_start(task, key_of(task), UPLOAD_TRIES, take_next_part);
    curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(easy, CURLOPT_INFILESIZE_LARGE,
                     (curl_off_t)store_draft_size(task->draft, task->part));
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, feed);
    curl_easy_setopt(easy, CURLOPT_READDATA, task);
    curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, rewind_feed);
    curl_easy_setopt(easy, CURLOPT_SEEKDATA, task);
}

void bucket_remove(struct store_task *task)
{
    curl_easy_setopt(transfer_start(task, key_of(task), OTHER_TRIES, take_next_part),
                     CURLOPT_CUSTOMREQUEST, "DELETE");
}

static void on_read(struct store_task *task, long status)
{
    struct buffer *body = &task->body;
    if (status == 200 && body->length > (uint64_t)task->offset) { /* It has ignored the range. */
        memmove(body->data, body->data + task->offset, body->length - (size_t)task->offset);
        buffer_truncate(body, body->length - (size_t)task->offset);
    } else if (status != 206) {
        buffer_clear(body);
    }
    buffer_truncate(body, task->length);
    task_end(task, status == 404 ? STORE_ABSENT : STORE_OK);
}

void bucket_read(struct store_task *task)
{
    curl_easy_setopt(transfer_start(task, key_of(task), OTHER_TRIES, on_read), CURLOPT_RANGE,
                     arena_format(&task->arena, "%" PRId64 "-%" PRId64, task->offset,
                                  task->offset + (int64_t)task->length - 1));
}

static void on_page(struct store_task *task, long status)
{
    (void)status;
    struct arena page = {0};
    const char *prefix = prefix_of(task), *cursor = buffer_text(&task->body);
    for (char *key; (key = xml_next(&page, &cursor, "Key")) != NULL;) {
        char *uid = text_has_prefix(key, prefix) ? key + strlen(prefix) : "";
        if (!starts_with_uid(uid) || uid[UID_BYTES] != '/')
            continue;
        uid[UID_BYTES] = '\0';
        if (!text_equal(uid, vector_at(&task->uids, task->uids.count - 1)))
            vector_push(&task->uids, arena_text(&task->arena, uid));
    }
    arena_release(&page);
    cursor = buffer_text(&task->body);
    const char *next = xml_next(&task->arena, &cursor, "NextContinuationToken");
    if (text_is_empty(next) || text_equal(next, task->continuation)) {
        task_end(task, STORE_OK);
        return;
    }
    task->continuation = next;
    bucket_list(task);
}

void bucket_list(struct store_task *task)
{
    /* libcurl before 8.3 signs a query as it stands, so this one is sorted and escaped already. */
    struct buffer query = {0};
    buffer_add(&query, "?");
    if (task->continuation != NULL) {
        buffer_add(&query, "continuation-token=");
        buffer_add_url_escaped(&query, task->continuation);
        buffer_add(&query, "&");
    }
    buffer_add(&query, "list-type=2&max-keys=1000&prefix=");
    buffer_add_url_escaped(&query, prefix_of(task));
    transfer_start(task, query.data, OTHER_TRIES, on_page);
    buffer_release(&query);
}
