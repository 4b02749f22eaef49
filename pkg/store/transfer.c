/* One signed request to an S3-compatible store, and what its answer means. */
#include "internal.h"

#define CONNECT_SECONDS 5L
#define STALL_SECONDS 60L
/* For a page of a listing, and for an error's text. */
#define MAX_DOCUMENT_BYTES ((size_t)2 << 20)

char *xml_next(struct arena *arena, const char **cursor, const char *name)
{
    static const char *const entities[][2] = {
        {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}};
    const char *tag = arena_format(arena, "<%s>", name), *start = strstr(*cursor, tag);
    if (start == NULL)
        return NULL;
    start += strlen(tag);
    *cursor = start + strcspn(start, "<");
    char *text = arena_bytes(arena, start, (size_t)(*cursor - start));
    for (char *at = text; (at = strchr(at, '&')) != NULL; at++) {
        for (size_t i = 0; i < ARRAY_LENGTH(entities); i++) {
            if (!text_has_prefix(at, entities[i][0]))
                continue;
            const char *rest = at + strlen(entities[i][0]);
            memmove(at + 1, rest, strlen(rest) + 1);
            *at = entities[i][1][0];
            break;
        }
    }
    return text;
}

static const char *error_field(struct store_task *task, const char *name)
{
    const char *cursor = buffer_text(&task->body), *text = xml_next(&task->arena, &cursor, name);
    return text != NULL ? text : "";
}

static void conclude(struct store_task *task, CURLcode code)
{
    struct transfer *transfer = &task->transfer;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer_stop(task);
    bool no_key = status == 404 && text_equal(error_field(task, "Code"), "NoSuchKey");
    if (code == CURLE_OK && (status / 100 == 2 || status == 416 || no_key)) {
        transfer->tries = 0;
        transfer->answered(task, status);
        return;
    }
    const char *bucket = task->store->options.bucket;
    if (status >= 300)
        error_set(&task->error, "the bucket %s answers %ld %.60s: %.300s", bucket, status,
                  error_field(task, "Code"), error_field(task, "Message"));
    else
        error_set(&task->error, "cannot reach the bucket %s: %s", bucket,
                  transfer->detail[0] != '\0' ? transfer->detail : curl_easy_strerror(code));
    bool passing = status < 300 || status >= 500 || status == 429;
    if (passing && transfer->tries < transfer->max_tries)
        task_later(task, task->step, (250 * MILLISECOND) << transfer->tries);
    else
        task_end(task, STORE_FAILED);
}

static void on_progress(void *context, CURLM *multi)
{
    (void)context;
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(multi, &left)) != NULL;) {
        void *task = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &task);
        if (message->msg == CURLMSG_DONE)
            conclude(task, message->data.result);
    }
}

void transfers_open(struct store *store)
{
    store->transport.loop = store->options.loop;
    store->transport.progressed = on_progress;
    transport_open(&store->transport);
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct store_task *task = context;
    if (task->body.length + size * count > MAX_OF(task->length, MAX_DOCUMENT_BYTES))
        return 0;
    buffer_append(&task->body, bytes, size * count);
    return size * count;
}

static void sign(struct store_task *task)
{
    const struct store_options *options = &task->store->options;
    struct transfer *transfer = &task->transfer;
    /* To hash an upload, libcurl would need it whole in memory. */
    transfer->headers = curl_slist_append(NULL, "x-amz-content-sha256: UNSIGNED-PAYLOAD");
    if (!text_is_empty(options->session_token))
        curl_slist_append(transfer->headers, arena_format(&task->arena, "x-amz-security-token: %s",
                                                          options->session_token));
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(transfer->easy, CURLOPT_AWS_SIGV4,
                     arena_format(&task->arena, "aws:amz:%s:s3", options->region));
    curl_easy_setopt(transfer->easy, CURLOPT_USERNAME, options->access_key);
    curl_easy_setopt(transfer->easy, CURLOPT_PASSWORD, options->secret_key);
}

CURL *transfer_start(struct store_task *task, const char *target, unsigned max_tries,
                     void (*answered)(struct store_task *task, long status))
{
    const struct store_options *options = &task->store->options;
    struct transfer *transfer = &task->transfer;
    CURL *easy = curl_easy_init();
    if (easy == NULL)
        abort();
    *transfer = (struct transfer){
        .easy = easy, .tries = transfer->tries + 1, .max_tries = max_tries, .answered = answered};
    buffer_clear(&task->body);
    int length = (int)strlen(options->endpoint);
    length -= options->endpoint[length - 1] == '/';
    curl_easy_setopt(easy, CURLOPT_URL,
                     arena_format(&task->arena, "%.*s/%s%s", length, options->endpoint,
                                  options->bucket, target));
    curl_easy_setopt(easy, CURLOPT_PRIVATE, task);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, task);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    if (!text_is_empty(options->authorities_file))
        curl_easy_setopt(easy, CURLOPT_CAINFO, options->authorities_file);
    sign(task);
    /* Nothing is sent before the loop turns, so the caller may still set options. */
    curl_multi_add_handle(task->store->transport.multi, easy);
    return easy;
}

void transfer_stop(struct store_task *task)
{
    struct transfer *transfer = &task->transfer;
    if (transfer->easy == NULL)
        return;
    curl_multi_remove_handle(task->store->transport.multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    transfer->easy = NULL;
}
