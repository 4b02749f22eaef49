/* JSON and YAML as a tree in an arena, and JSON out. */
#ifndef SLUICE_JSON_H
#define SLUICE_JSON_H
#include "sluice/base.h"

#define JSON_MAX_DEPTH 128
/* The most text that one document, or one top-level member of a streamed object, may hold. */
#define JSON_MAX_BYTES ((size_t)8 << 20)

enum json_type { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json {
    const char *key;  /* of an object's member */
    const char *text; /* a string's value, a number as written, "true" or "false" */
    struct json *first, *last, *next;
    struct arena *arena;
    uint32_t length; /* bytes of text, which may hold NULs, or the number of children */
    uint32_t line;   /* in a YAML source, from 1; otherwise 0 */
    enum json_type type;
    bool truncated; /* on a streamed object: parts of it were past a limit and were left out */
};

/* Reading. Each accepts NULL, and treats a value of another type as absent. */

/* A member whose value is null is absent. */
const struct json *json_get(const struct json *object, const char *key);
/* Follows keys separated by dots. */
const struct json *json_at(const struct json *object, const char *path);
bool json_is(const struct json *value, enum json_type type);
const char *json_text(const struct json *string);
bool json_bool(const struct json *value, bool fallback);
/* Gives fallback also for a fraction or an overflow. */
int64_t json_int(const struct json *value, int64_t fallback);
/* The number of children of an array or object. */
size_t json_count(const struct json *value);
/* Members compare in any order, numbers by value. NULL equals null; null members are absent. */
bool json_equal(const struct json *a, const struct json *b);

static inline const struct json *json_first(const struct json *parent)
{
    return parent == NULL ? NULL : parent->first;
}
// NOLINTNEXTLINE(bugprone-macro-parentheses): child is declared here.
#define JSON_FOR_EACH(child, parent)                                                               \
    for (const struct json *child = json_first(parent); child != NULL; child = child->next)

/*
 * Building. json_put and its kin set an object's member, replacing one of that key, or append to
 * an array when key is NULL. They copy keys and text into the parent's arena.
 */

struct json *json_new(struct arena *arena, enum json_type type);
/* A deep copy. NULL gives NULL. */
struct json *json_copy(struct arena *arena, const struct json *value);
/* Puts a deep copy and returns it. NULL puts null. */
struct json *json_put(struct json *parent, const char *key, const struct json *value);
/* NULL puts null. */
void json_put_text(struct json *parent, const char *key, const char *text);
void json_put_int(struct json *parent, const char *key, int64_t value);
void json_put_bool(struct json *parent, const char *key, bool value);
/* Both return the member of that key and type if there is one, and otherwise a new, empty one. */
struct json *json_open_object(struct json *parent, const char *key);
struct json *json_open_array(struct json *parent, const char *key);
/* Accepts NULL and an absent key. */
void json_remove(struct json *object, const char *key);
/* RFC 7386. Both arguments are objects. */
void json_merge(struct json *target, const struct json *patch);
/* The RFC 7386 patch from one object to another, or NULL if they are equal. NULL is {}. */
struct json *json_diff(struct arena *arena, const struct json *from, const struct json *to);

/*
 * Paths that users write, such as spec.params[name=branch].value, metadata.labels['a.b/c'] or
 * spec.containers[0].image.
 */

#define JSON_PATH_STEPS_MAX 32

struct json_path_step {
    const char *key;   /* of a member; NULL for an index */
    const char *value; /* if set, picks the first item of a list whose member key has this value */
    size_t index;
};

struct json_path {
    const struct json_path_step *steps;
    size_t count;
    const char *text; /* as written */
};

/* Reads the longest path at *cursor, and moves that past it, or to the fault. */
bool json_path_read(struct arena *arena, const char **cursor, struct json_path *path,
                    struct error *error);
/* NULL where the path misses or ends at null. */
const struct json *json_path_follow(const struct json_path *path, const struct json *root);
/* The object that holds the last step's member, made if absent; NULL where a list's item is. */
struct json *json_path_open_parent(const struct json_path *path, struct json *root);

/* Text. */

/* Compact JSON. NULL is written as null, and invalid UTF-8 as U+FFFD. */
void json_write(struct buffer *out, const struct json *value);
/* The same with members sorted by key and null ones left out: equal values give equal text. */
void json_write_sorted(struct buffer *out, const struct json *value);
struct json *json_parse(struct arena *arena, const char *text, size_t length, struct error *error);
/*
 * Returns an array of the stream's non-empty documents, typed as kubectl types them. Accepts a
 * BOM, CRLF and UTF-16; expands anchors and merge keys; refuses duplicate keys. A message starts
 * with "line N: ".
 */
struct json *yaml_parse(struct arena *arena, const char *text, size_t length, struct error *error);

/*
 * Parses an API server's reply as it arrives, one object at a time, skipping managedFields. What
 * lies deeper than JSON_MAX_DEPTH, or past JSON_MAX_BYTES in one top-level member of an object, is
 * left out and the object is marked truncated: no object ends the stream.
 */
struct json_stream;

enum json_stream_mode {
    JSON_STREAM_OBJECT, /* one value, delivered whole */
    JSON_STREAM_LIST,   /* each element of "items" is delivered; the rest is the envelope */
    JSON_STREAM_WATCH,  /* each {"type", "object"} is delivered; limits apply to "object" */
};

/* value is valid only during the call. */
typedef void json_stream_handler(void *context, const struct json *value);

struct json_stream *json_stream_new(enum json_stream_mode mode, json_stream_handler *handler,
                                    void *context);
bool json_stream_feed(struct json_stream *stream, const char *bytes, size_t length,
                      struct error *error);
/* Fails if the input stopped inside a value. */
bool json_stream_finish(struct json_stream *stream, struct error *error);
/* A finished list without its items. Valid until the stream is freed. */
const struct json *json_stream_envelope(const struct json_stream *stream);
void json_stream_free(struct json_stream *stream);
#endif
