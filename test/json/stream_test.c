/* Streams give the same objects wherever the input is split, and outlive an oversized one. */
#include "samples.h"

static void transcribe(void *out, const struct json *value)
{
    json_write(out, value);
    buffer_add(out, value->truncated ? "! " : " ");
}

/* What is delivered, then the envelope or the error, for text fed as two pieces or in steps. */
static char *play(enum json_stream_mode mode, const char *text, size_t first, size_t step)
{
    struct buffer out = {0};
    struct error error = {0};
    struct json_stream *stream = json_stream_new(mode, transcribe, &out);
    size_t length = strlen(text);
    bool ok = true;
    for (size_t at = 0, size = first; ok && at < length; at += size, size = step) {
        /* A copy of its own lets ASan see a read outside the piece, or after it. */
        size = MIN_OF(size, length - at);
        char *piece = memcpy(alloc_zeroed(size, 1), text + at, size);
        ok = json_stream_feed(stream, piece, size, &error);
        free(piece);
    }
    if (!ok || !json_stream_finish(stream, &error))
        buffer_add(&out, "fails");
    else if (mode == JSON_STREAM_LIST)
        json_write(&out, json_stream_envelope(stream));
    json_stream_free(stream);
    return replace_all(buffer_take(&out), '"', '\'');
}

static void check_every_split(const char *name, enum json_stream_mode mode, const char *text,
                              const char *want)
{
    size_t length = strlen(text);
    for (size_t split = 0; split <= length; split++) {
        char *got = play(mode, text, split, split == 0 ? 1 : length);
        if (strcmp(got, want) != 0)
            ck_abort_msg("%s, split at %zu: %s", name, split, got);
        free(got);
    }
}

static const struct stream_case {
    const char *name;
    enum json_stream_mode mode;
    const char *text, *want;
} stream_cases[] = {
    {"object", JSON_STREAM_OBJECT, "{'metadata':{'managedFields':[{'a':{}}],'name':'\\u00e9'}}\n",
     "{'metadata':{'name':'\u00e9'}} "},
    {"other keys of that name stay", JSON_STREAM_OBJECT,
     "{'metadata':{'labels':{'managedFields':'a'}},'spec':{'managedFields':1}}",
     "{'metadata':{'labels':{'managedFields':'a'}},'spec':{'managedFields':1}} "},
    {"brackets and quotes in managedFields", JSON_STREAM_OBJECT,
     "{'metadata':{'managedFields':[{'k:{\\']\\'}':[[]],'\\\\':'['}],'name':'a'}}",
     "{'metadata':{'name':'a'}} "},
    {"managedFields with spaces", JSON_STREAM_OBJECT,
     "{'metadata':{'managedFields' : [{'a':']'}],'name':'a'}}", "{'metadata':{'name':'a'}} "},
    {"lists of that name stay", JSON_STREAM_OBJECT,
     "{'managedFields':[1],'metadata':{'mmanagedFields':[2],'a':'managedFields\\':['}}",
     "{'managedFields':[1],'metadata':{'mmanagedFields':[2],'a':'managedFields\\':['}} "},
    {"managedFields are not checked", JSON_STREAM_OBJECT, "{'metadata':{'managedFields':[{?]}}",
     "{'metadata':{}} "},
    {"watch cut in managedFields", JSON_STREAM_WATCH,
     "{}{'object':{'metadata':{'managedFields':[{'a", "{} fails"},
    {"no object", JSON_STREAM_OBJECT, "", "fails"},
    {"list", JSON_STREAM_LIST,
     "{'kind':'L','items':[{'items':[1]},{'metadata':{'managedFields':[]}},null],"
     "'metadata':{'continue':'c'}}",
     "{'items':[1]} {'metadata':{}} null {'kind':'L','metadata':{'continue':'c'}}"},
    {"empty list", JSON_STREAM_LIST, "{'items':[],'other':[{}]}", "{'other':[{}]}"},
    {"null items", JSON_STREAM_LIST, "{'items':null}", "{'items':null}"},
    {"cut list", JSON_STREAM_LIST, "{'items':[{'a':1},{'a'", "{'a':1} fails"},
    {"watch", JSON_STREAM_WATCH,
     "{'type':'ADDED','object':{'metadata':{'managedFields':[],'uid':'u'}}}\n"
     "{'object':{'code':410},'type':'ERROR'}\n",
     "{'type':'ADDED','object':{'metadata':{'uid':'u'}}} {'object':{'code':410},'type':'ERROR'} "},
    {"quiet watch", JSON_STREAM_WATCH, "", ""},
    {"watch cut in an event", JSON_STREAM_WATCH, "{}\n{'type':'AD", "{} fails"},
    {"watch cut in a token", JSON_STREAM_WATCH, "{}\n'ab", "{} fails"},
    {"garbage in a watch", JSON_STREAM_WATCH, "{}\n<html>", "{} fails"},
    {"invalid UTF-8", JSON_STREAM_WATCH, "{'a':'\xff'}{}", "{'a':'\ufffd'} {} "},
};

START_TEST(streams_deliver_their_objects)
{
    const struct stream_case *c = &stream_cases[_i];
    char *text = replace_all(text_copy(c->text), '\'', '"');
    check_every_split(c->name, c->mode, text, c->want);
    free(text);
}
END_TEST

START_TEST(random_events_survive_every_split)
{
    uint64_t seed = (uint64_t)_i;
    struct arena arena = {0};
    struct buffer text = {0};
    while (text.length < 600) {
        struct json *event = json_new(&arena, JSON_OBJECT);
        sample_fill(json_open_object(event, "object"), &seed, 2);
        transcribe(&text, event);
    }
    check_every_split("random", JSON_STREAM_WATCH, text.data,
                      replace_all(arena_text(&arena, text.data), '"', '\''));
    buffer_release(&text);
    arena_release(&arena);
}
END_TEST

/* Long enough for whole blocks, with quotes, brackets and escapes at every offset in them. */
START_TEST(random_managed_fields_are_passed_over)
{
    static const char *const oddities[] = {"\\\"", "\\\\", "[", "]", "\",\"", "\",[],\""};
    uint64_t seed = (uint64_t)_i;
    struct buffer text = {0};
    buffer_add(&text, "{\"metadata\":{\"managedFields\":[\"");
    while (text.length < 600) {
        size_t roll = unit_random(&seed, 20 * ARRAY_LENGTH(oddities));
        buffer_add(&text, roll < ARRAY_LENGTH(oddities) ? oddities[roll]
                          : roll % 10 == 0              ? "\",\""
                                                        : "a");
    }
    buffer_add(&text, "\"],\"name\":\"a\"}}");
    check_every_split("random", JSON_STREAM_OBJECT, text.data, "{'metadata':{'name':'a'}} ");
    buffer_release(&text);
}
END_TEST

static const struct wrapping {
    enum json_stream_mode mode;
    const char *before, *after;
    size_t objects;
} wrappings[] = {
    {JSON_STREAM_OBJECT, "", "", 1},
    {JSON_STREAM_LIST, "{\"items\":[", ",{\"name\":\"next\"}]}", 2},
    {JSON_STREAM_WATCH, "{\"object\":", "}{\"object\":{\"name\":\"next\"}}", 2},
};

struct outcome {
    enum json_stream_mode mode;
    size_t named, truncated;
};

static void count_outcome(void *context, const struct json *value)
{
    struct outcome *outcome = context;
    const struct json *object =
        outcome->mode == JSON_STREAM_WATCH ? json_get(value, "object") : value;
    ck_assert_int_eq(object->truncated, value->truncated);
    outcome->named += json_get(object, "name") != NULL;
    outcome->truncated += object->truncated;
}

/* The member after the given ones, and the object after this one, must arrive regardless. */
static bool is_truncated(const struct wrapping *wrapping, struct buffer *members)
{
    struct outcome outcome = {.mode = wrapping->mode};
    struct error error = {0};
    char *text = text_format("%s{%s,\"name\":\"big\"}%s", wrapping->before, buffer_text(members),
                             wrapping->after);
    struct json_stream *stream = json_stream_new(wrapping->mode, count_outcome, &outcome);
    bool ok = json_stream_feed(stream, text, strlen(text), &error);
    ck_assert_msg(ok && json_stream_finish(stream, &error), "%s", error.message);
    ck_assert_uint_eq(outcome.named, wrapping->objects);
    ck_assert_uint_le(outcome.truncated, 1);
    json_stream_free(stream);
    free(text);
    buffer_release(members);
    return outcome.truncated > 0;
}

START_TEST(a_deep_object_is_truncated)
{
    static const size_t depths[] = {JSON_MAX_DEPTH, JSON_MAX_DEPTH + 1, 100000};
    for (size_t i = 0; i < ARRAY_LENGTH(depths); i++) {
        struct buffer members = {0};
        buffer_repeat(&members, "\"a\":{", depths[i] - 1);
        buffer_repeat(&members, "}", depths[i] - 1);
        ck_assert_int_eq(is_truncated(&wrappings[_i], &members), depths[i] > JSON_MAX_DEPTH);
    }
}
END_TEST

START_TEST(each_member_has_its_own_limit_of_size)
{
    int most = (int)JSON_MAX_BYTES - 100;
    struct buffer members = {0};
    buffer_format(&members, "\"a\":\"%*s\",\"b\":[\"%*s\"]", most, "", most, "");
    ck_assert(!is_truncated(&wrappings[_i], &members));
    buffer_format(&members, "\"a\":{\"b\":\"%*s\",\"c\":[\"%200s\",{}],\"d\":{}}", most, "", "");
    ck_assert(is_truncated(&wrappings[_i], &members));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("json stream");
    TCase *tcase = unit_case(suite, "stream");
    UNIT_ADD_TABLE(tcase, streams_deliver_their_objects, stream_cases);
    tcase_add_loop_test(tcase, random_managed_fields_are_passed_over, 0, 5);
    tcase_add_loop_test(tcase, random_events_survive_every_split, 0, 5);
    UNIT_ADD_TABLE(tcase, a_deep_object_is_truncated, wrappings);
    UNIT_ADD_TABLE(tcase, each_member_has_its_own_limit_of_size, wrappings);
    return suite;
}
