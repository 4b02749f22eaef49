/*
 * JSON text to trees, whole or as a stream. The limits apply to a stream's subjects: the
 * Kubernetes objects in it, which lie 0 (an object), 1 (a watch) or 2 (a list) levels down.
 */
#include <yajl/yajl_parse.h>

#include "skim.h"
#include "tree.h"

#define MAX_WRAPPERS 2
/* Holds the tree of a usual Job or Workload. */
#define USUAL_TREE_BYTES 16384

struct json_stream {
    yajl_handle parser;
    enum json_stream_mode mode;
    json_stream_handler *handler; /* NULL for json_parse, which keeps everything */
    void *context;
    struct arena *arena; /* where new values go */
    struct arena delivered, envelope;
    struct json *root;

    struct json *open[JSON_MAX_DEPTH + MAX_WRAPPERS];
    size_t depth;
    const char *key; /* of the value that comes next */
    bool in_items;   /* open[1] is a list's "items" */
    size_t wrappers; /* the index in open of the subject, or 0 outside one */
    size_t member_bytes;

    bool skip_next;
    size_t skip_depth;
    struct skim skim;
};

static void mark_truncated(struct json_stream *stream)
{
    stream->open[stream->wrappers]->truncated = true;
    if (stream->mode == JSON_STREAM_WATCH)
        stream->open[0]->truncated = true;
}

/* Counts text against the subject's current member. Returns whether it is within the limit. */
static bool charge(struct json_stream *stream, size_t bytes)
{
    stream->member_bytes += bytes;
    if (stream->member_bytes <= JSON_MAX_BYTES || stream->depth == 0 || stream->handler == NULL)
        return true;
    mark_truncated(stream);
    return false;
}

static bool at_list_item(const struct json_stream *stream)
{
    return stream->in_items && stream->depth == 2;
}

/* Whether to keep a value that takes this much text, apart from its children. */
static bool begin_value(struct json_stream *stream, size_t bytes)
{
    if (stream->skip_depth > 0 || stream->skip_next) {
        stream->skip_next = false;
        return false;
    }
    if (at_list_item(stream)) {
        stream->arena = &stream->delivered;
        stream->member_bytes = 0;
    }
    return charge(stream, bytes);
}

static void place(struct json_stream *stream, struct json *value)
{
    if (stream->depth == 0) {
        stream->root = value;
    } else if (!at_list_item(stream)) {
        struct json *parent = stream->open[stream->depth - 1];
        value->key = parent->type == JSON_OBJECT ? stream->key : NULL;
        json_append(parent, value);
    }
}

static void end_value(struct json_stream *stream, const struct json *value)
{
    bool list = stream->mode == JSON_STREAM_LIST;
    if (stream->handler == NULL || (list ? !at_list_item(stream) : stream->depth > 0))
        return;
    stream->handler(stream->context, value);
    arena_reset(&stream->delivered);
    stream->member_bytes = 0;
    if (list)
        stream->arena = &stream->envelope;
    else
        stream->root = NULL;
}

static int on_scalar(struct json_stream *stream, enum json_type type, const char *text,
                     size_t length)
{
    if (begin_value(stream, length + 1)) {
        struct json *value = type == JSON_NULL ? json_new(stream->arena, type)
                                               : json_new_scalar(stream->arena, type, text, length);
        place(stream, value);
        end_value(stream, value);
    }
    return 1;
}

static int on_null(void *stream)
{
    return on_scalar(stream, JSON_NULL, "null", 4);
}

static int on_bool(void *stream, int value)
{
    return on_scalar(stream, JSON_BOOL, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *stream, const char *text, size_t length)
{
    return on_scalar(stream, JSON_NUMBER, text, length);
}

static int on_string(void *stream, const unsigned char *text, size_t length)
{
    return on_scalar(stream, JSON_STRING, (const char *)text, length);
}

static bool is_managed_fields(const struct json_stream *stream)
{
    return stream->handler != NULL && stream->depth == stream->wrappers + 2 &&
           strcmp(stream->key, "managedFields") == 0 &&
           text_equal(stream->open[stream->depth - 1]->key, "metadata");
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct json_stream *stream = context;
    if (stream->skip_depth > 0)
        return 1;
    if (stream->depth == stream->wrappers + 1)
        stream->member_bytes = 0;
    stream->skip_next = !charge(stream, length + 1);
    if (!stream->skip_next) {
        stream->key = json_copy_key(stream->arena, (const char *)text, length);
        stream->skip_next = is_managed_fields(stream);
    }
    return 1;
}

static int on_open(struct json_stream *stream, enum json_type type)
{
    bool keep = begin_value(stream, 2);
    if (keep && stream->depth - stream->wrappers >= JSON_MAX_DEPTH) {
        mark_truncated(stream);
        keep = false;
    }
    if (!keep) {
        stream->skip_depth++;
        return 1;
    }
    struct json *value = json_new(stream->arena, type);
    bool top_member = stream->depth == 1 && stream->open[0]->type == JSON_OBJECT;
    if (top_member && stream->mode == JSON_STREAM_LIST && type == JSON_ARRAY &&
        strcmp(stream->key, "items") == 0)
        stream->in_items = true;
    else
        place(stream, value);
    if (at_list_item(stream) ||
        (top_member && stream->mode == JSON_STREAM_WATCH && strcmp(stream->key, "object") == 0))
        stream->wrappers = stream->depth;
    stream->open[stream->depth++] = value;
    return 1;
}

static int on_open_object(void *stream)
{
    return on_open(stream, JSON_OBJECT);
}

static int on_open_array(void *stream)
{
    return on_open(stream, JSON_ARRAY);
}

static int on_close(void *context)
{
    struct json_stream *stream = context;
    if (stream->skip_depth > 0) {
        stream->skip_depth--;
        return 1;
    }
    stream->depth--;
    if (stream->depth == stream->wrappers)
        stream->wrappers = 0;
    if (stream->depth == 1)
        stream->in_items = false;
    end_value(stream, stream->open[stream->depth]);
    return 1;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_open_array,
    .yajl_end_array = on_close,
};

struct json_stream *json_stream_new(enum json_stream_mode mode, json_stream_handler *handler,
                                    void *context)
{
    struct json_stream *stream = ALLOC(struct json_stream);
    stream->mode = mode;
    stream->handler = handler;
    stream->context = context;
    stream->arena = mode == JSON_STREAM_LIST ? &stream->envelope : &stream->delivered;
    if (handler != NULL)
        arena_reserve(&stream->delivered, USUAL_TREE_BYTES);
    stream->parser = yajl_alloc(&callbacks, NULL, stream);
    /* Invalid UTF-8 in one object must not end the stream; json_write replaces it. */
    yajl_config(stream->parser, yajl_dont_validate_strings, 1);
    yajl_config(stream->parser, yajl_allow_multiple_values, mode == JSON_STREAM_WATCH);
    return stream;
}

static bool check_status(struct json_stream *stream, yajl_status status, struct error *error)
{
    if (status == yajl_status_ok)
        return true;
    unsigned char *message = yajl_get_error(stream->parser, 0, NULL, 0);
    const char *cause = (const char *)message;
    const char *colon = strstr(cause, "error: ");
    cause = colon == NULL ? cause : colon + strlen("error: ");
    error_set(error, "invalid JSON: %.*s", (int)strcspn(cause, ".\n"), cause);
    yajl_free_error(stream->parser, message);
    return false;
}

bool json_stream_feed(struct json_stream *stream, const char *bytes, size_t length,
                      struct error *error)
{
    if (length == 0)
        return true;
    for (size_t at = 0; (at += skim_pass(&stream->skim, bytes + at, length - at)) < length;) {
        size_t size = length - at;
        bool at_fields = stream->handler != NULL && skim_find(&stream->skim, bytes + at, &size);
        if (!check_status(stream, yajl_parse(stream->parser, (const uint8_t *)bytes + at, size),
                          error))
            return false;
        if (at_fields && stream->skip_depth > 0)
            skim_enter(&stream->skim);
        at += size;
    }
    return true;
}

bool json_stream_finish(struct json_stream *stream, struct error *error)
{
    if (stream->mode == JSON_STREAM_WATCH) {
        /* yajl wants one value at least, and overlooks a cut-off token after the first. */
        stream->handler = NULL;
        stream->root = NULL;
        bool between_values =
            stream->depth == 0 &&
            yajl_parse(stream->parser, (const unsigned char *)" null ", 6) == yajl_status_ok &&
            json_is(stream->root, JSON_NULL);
        return between_values || error_set(error, "invalid JSON: premature EOF");
    }
    return check_status(stream, yajl_complete_parse(stream->parser), error);
}

const struct json *json_stream_envelope(const struct json_stream *stream)
{
    return stream->mode == JSON_STREAM_LIST ? stream->root : NULL;
}

void json_stream_free(struct json_stream *stream)
{
    if (stream == NULL)
        return;
    yajl_free(stream->parser);
    arena_release(&stream->delivered);
    arena_release(&stream->envelope);
    free(stream);
}

struct json *json_parse(struct arena *arena, const char *text, size_t length, struct error *error)
{
    if (length > JSON_MAX_BYTES) {
        error_set(error, "the JSON is larger than %zu MiB", JSON_MAX_BYTES >> 20);
        return NULL;
    }
    struct json_stream *stream = json_stream_new(JSON_STREAM_OBJECT, NULL, NULL);
    stream->arena = arena;
    bool ok = json_stream_feed(stream, text, length, error) && json_stream_finish(stream, error);
    struct json *root = stream->root;
    json_stream_free(stream);
    if (ok && root != NULL && root->truncated)
        ok = error_set(error, "the JSON is nested more than %d levels deep", JSON_MAX_DEPTH);
    return ok ? root : NULL;
}
