/* Writes and reads the list of a job's artifacts. */
#include "index.h"

#include <inttypes.h>

#include "sluice/store/files.h"

/* Leaves room under JSON_MAX_BYTES for one more entry and the message. */
#define MAX_ENTRIES_BYTES ((size_t)6 << 20)

void index_close_file(struct index *index)
{
    if (index->name == NULL)
        return;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&index->digest, sizeof digest, digest);
    buffer_add(&index->entries, index->count > 0 ? ",{\"name\":" : "{\"name\":");
    buffer_add_json_string(&index->entries, index->name, strlen(index->name));
    buffer_format(&index->entries,
                  ",\"offset\":%" PRId64 ",\"size\":%" PRId64 ",\"executable\":%s,\"sha256\":\"",
                  index->bytes, index->open_bytes, index->executable ? "true" : "false");
    for (size_t i = 0; i < sizeof digest; i++)
        buffer_format(&index->entries, "%02x", digest[i]);
    buffer_add(&index->entries, "\"}");
    index->bytes += index->open_bytes;
    index->count++;
    index->open_bytes = 0;
    text_replace(&index->name, NULL);
}

bool index_open_file(struct index *index, const char *name, bool executable, struct error *error)
{
    index_close_file(index);
    if (!artifact_name_check(name, error))
        return error_prefix(error, "the pod sent an artifact that is refused: ");
    if (index->count == ARTIFACT_MAX_COUNT || index->entries.length > MAX_ENTRIES_BYTES)
        return error_set(error, "the list of artifacts is cut at its limit of %d, or of 6 MiB",
                         ARTIFACT_MAX_COUNT);
    index->name = text_copy(name);
    index->executable = executable;
    sha256_init(&index->digest);
    return true;
}

void index_add_bytes(struct index *index, const uint8_t *bytes, size_t length)
{
    sha256_update(&index->digest, length, bytes);
    index->open_bytes += (int64_t)length;
}

void index_write(const struct index *index, const struct runner_news *news, struct buffer *out)
{
    buffer_format(out, "{\"artifacts\":[%s],\"logBytes\":%" PRId64 ",\"whole\":%s,\"message\":",
                  buffer_text(&index->entries), news->log_bytes,
                  news->output == RUNNER_OUTPUT_STORED ? "true" : "false");
    buffer_add_json_string(out, news->message, strlen(news->message));
    buffer_add(out, "}\n");
}

bool index_read(struct arena *arena, const char *text, size_t length, struct runner_news *news)
{
    struct error error;
    const struct json *index = json_parse(arena, text, length, &error);
    const char *message = json_text(json_get(index, "message"));
    int64_t log_bytes = json_int(json_get(index, "logBytes"), 0), artifact_bytes = 0;
    if (message == NULL || log_bytes < 0)
        return false;
    JSON_FOR_EACH (artifact, json_get(index, "artifacts")) {
        int64_t size = json_int(json_get(artifact, "size"), 0);
        if (size < 0 || __builtin_add_overflow(artifact_bytes, size, &artifact_bytes))
            return false;
    }
    *news = (struct runner_news){
        .output = json_bool(json_get(index, "whole"), false) ? RUNNER_OUTPUT_STORED
                                                             : RUNNER_OUTPUT_FAILED,
        .message = message,
        .log_bytes = log_bytes,
        .artifact_count = (int64_t)json_count(json_get(index, "artifacts")),
        .artifact_bytes = artifact_bytes};
    return true;
}

void index_release(struct index *index)
{
    buffer_release(&index->entries);
    free(index->name);
    *index = (struct index){0};
}
