/* JSON streams: what is delivered does not depend on how the bytes are split. */
#include "kit/fuzz.h"

static void note(void *context, const struct json *value)
{
    json_write(context, value);
    buffer_add(context, value->truncated ? " truncated\n" : "\n");
}

static const char *play(struct arena *arena, enum json_stream_mode mode, const char *text,
                        size_t length, size_t piece)
{
    struct buffer notes = {0};
    struct error error;
    struct json_stream *stream = json_stream_new(mode, note, &notes);
    bool ok = true;
    for (size_t at = 0; ok && at < length; at += piece)
        ok = json_stream_feed(stream, text + at, MIN_OF(piece, length - at), &error);
    ok = ok && json_stream_finish(stream, &error);
    if (ok)
        json_write(&notes, json_stream_envelope(stream));
    json_stream_free(stream);
    const char *result = ok ? arena_text(arena, buffer_text(&notes)) : "refused";
    buffer_release(&notes);
    return result;
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    static const char *const wrappers[][2] = {[JSON_STREAM_OBJECT] = {"", ""},
                                              [JSON_STREAM_LIST] = {"{\"items\":", "}"},
                                              [JSON_STREAM_WATCH] = {"{\"object\":", "}"}};
    enum json_stream_mode mode = length % ARRAY_LENGTH(wrappers);
    struct buffer text = {0};
    bool wraps = input[0] == '[';
    buffer_add(&text, wraps ? wrappers[mode][0] : "");
    buffer_append(&text, input, length);
    buffer_add(&text, wraps ? wrappers[mode][1] : "");
    REQUIRE_SAME(play(arena, mode, text.data, text.length, text.length),
                 play(arena, mode, text.data, text.length, 1 + length % 7));
    buffer_release(&text);
}
