/* Parsing, reading, building, comparing, patching and writing trees. */
#include "samples.h"

static struct arena arena;

static void release_arena(void)
{
    arena_release(&arena);
}

static const struct parse_case {
    const char *name, *text;
    const char *want; /* written again, or the start of the error */
} parse_cases[] = {
    {"every type", " { 'a' : [1, true, null, 'x', {}] } ", "{'a':[1,true,null,'x',{}]}"},
    {"numbers stay as written", "[1.50,1e3,123456789012345678901234567890]",
     "[1.50,1e3,123456789012345678901234567890]"},
    {"a bare number", "12", "12"},
    {"escapes", "'\\u00e9\\ud83d\\ude00\\/\\u0000'", "'\u00e9\U0001F600/\\u0000'"},
    {"invalid UTF-8", "'\xff'", "'\ufffd'"},
    {"a NUL does not shorten a key", "{'a\\u0000b':1}", "{'a\ufffdb':1}"},
    {"managedFields are kept", "{'metadata':{'managedFields':1}}",
     "{'metadata':{'managedFields':1}}"},
    {"empty", "", "invalid JSON: premature EOF"},
    {"cut", "{'a':", "invalid JSON: premature EOF"},
    {"two values", "{}{}", "invalid JSON: trailing garbage"},
    {"HTML", "<html>", "invalid JSON: invalid char in json text"},
};

START_TEST(text_is_parsed_or_refused)
{
    const struct parse_case *c = &parse_cases[_i];
    struct error error = {0};
    struct json *value = json_parse(&arena, sample_text(&arena, c->text), strlen(c->text), &error);
    const char *got = value == NULL ? error.message : sample_show(&arena, value);
    ck_assert_msg(strcmp(got, c->want) == 0, "%s: %s", c->name, got);
}
END_TEST

START_TEST(a_document_has_limits_of_depth_and_size)
{
    struct buffer text = {0};
    struct error error = {0};
    for (size_t depth = JSON_MAX_DEPTH; depth <= JSON_MAX_DEPTH + 1; depth++) {
        buffer_clear(&text);
        buffer_repeat(&text, "[", depth);
        buffer_repeat(&text, "]", depth);
        ck_assert_int_eq(json_parse(&arena, text.data, text.length, &error) != NULL,
                         depth == JSON_MAX_DEPTH);
    }
    ck_assert_str_eq(error.message, "the JSON is nested more than 128 levels deep");
    buffer_clear(&text);
    buffer_format(&text, "%*s", (int)JSON_MAX_BYTES, "1");
    ck_assert_ptr_nonnull(json_parse(&arena, text.data, text.length, &error));
    buffer_add(&text, " ");
    ck_assert_ptr_null(json_parse(&arena, text.data, text.length, &error));
    ck_assert_str_eq(error.message, "the JSON is larger than 8 MiB");
    buffer_release(&text);
}
END_TEST

START_TEST(readers_treat_other_types_as_absent)
{
    struct json *root = sample_parse(&arena, "{'ab':1,'a':{'b':'x','n':null},'l':[false,1.5,"
                                             "2e2,9223372036854775807,9223372036854775808]}");
    ck_assert_pstr_eq(json_text(json_at(root, "a.b")), "x");
    ck_assert(!json_at(root, "a.n") && !json_at(root, "a.b.c") && !json_at(root, "l.a"));
    ck_assert(!json_get(NULL, "a") && !json_text(json_get(root, "ab")));
    ck_assert(json_count(json_get(root, "l")) == 5 && json_count(json_at(root, "a.b")) == 0);
    static const int64_t integers[] = {-1, -1, 200, INT64_MAX, -1};
    size_t index = 0;
    JSON_FOR_EACH (element, json_get(root, "l")) {
        ck_assert_int_eq(json_int(element, -1), integers[index]);
        ck_assert_int_eq(json_bool(element, true), index > 0);
        index++;
    }
}
END_TEST

START_TEST(members_are_replaced_in_place_and_removed)
{
    struct json *root = sample_parse(&arena, "{'a':1,'b':{'x':2},'c':3}");
    json_put(root, "b", json_at(root, "b.x"));
    json_put_text(root, "c", NULL);
    json_put_int(json_open_array(root, "d"), NULL, INT64_MIN);
    json_put_bool(json_open_array(root, "d"), NULL, true);
    ck_assert_str_eq(sample_show(&arena, root),
                     "{'a':1,'b':2,'c':null,'d':[-9223372036854775808,true]}");
    json_remove(root, "d");
    json_remove(root, "a");
    json_remove(root, "absent");
    json_open_object(root, "b");
    json_put_text(root, "e", "last");
    ck_assert_str_eq(sample_show(&arena, root), "{'b':{},'c':null,'e':'last'}");
    ck_assert_uint_eq(json_count(root), 3);
}
END_TEST

static const struct equality_case {
    const char *name, *a, *b;
    bool equal;
} equality_cases[] = {
    {"member order", "{'a':1,'b':2}", "{'b':2,'a':1}", true},
    {"null member", "{'a':null}", "{}", true},
    {"spellings of a number", "[100,0.5,0]", "[1e2,5.0e-1,-0]", true},
    {"element order", "[1,2]", "[2,1]", false},
    {"null element", "[null]", "[]", false},
    {"extra member", "{'a':1}", "{'a':1,'b':1}", false},
    {"beyond a double", "9007199254740993", "9007199254740992", false},
    {"number and string", "1", "'1'", false},
    {"text after a NUL", "'a\\u0000b'", "'a\\u0000c'", false},
};

START_TEST(equal_values_and_only_they_write_the_same_sorted_text)
{
    const struct equality_case *c = &equality_cases[_i];
    struct json *a = sample_parse(&arena, c->a), *b = sample_parse(&arena, c->b);
    struct buffer first = {0}, second = {0};
    json_write_sorted(&first, a);
    json_write_sorted(&second, b);
    ck_assert_msg(json_equal(a, b) == c->equal && json_equal(b, a) == c->equal, "%s", c->name);
    ck_assert_msg(text_equal(first.data, second.data) == c->equal, "%s", c->name);
    buffer_release(&first);
    buffer_release(&second);
}
END_TEST

static const struct patch_case {
    const char *name, *from, *to, *patch;
} patch_cases[] = {
    {"equal", "{'a':{'b':[1]}}", "{'a':{'b':[1]}}", "null"},
    {"nested", "{'a':{'b':1,'c':2},'d':3}", "{'a':{'c':4},'d':3}", "{'a':{'b':null,'c':4}}"},
    {"arrays go whole", "{'a':[1,2]}", "{'a':[1,3]}", "{'a':[1,3]}"},
    {"a new empty object", "{'a':1}", "{'a':{},'b':{}}", "{'a':{},'b':{}}"},
    {"null removes", "{'a':1}", "{'a':null,'b':null}", "{'a':null}"},
};

START_TEST(a_diff_is_the_least_patch)
{
    const struct patch_case *c = &patch_cases[_i];
    struct json *patch =
        json_diff(&arena, sample_parse(&arena, c->from), sample_parse(&arena, c->to));
    const char *got = sample_show(&arena, patch);
    ck_assert_msg(strcmp(got, c->patch) == 0, "%s: %s", c->name, got);
}
END_TEST

START_TEST(merging_a_diff_gives_the_target)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct json *from = sample_fill(json_new(&arena, JSON_OBJECT), &seed, 3);
        struct json *to = sample_fill(json_new(&arena, JSON_OBJECT), &seed, 3);
        struct json *patch = json_diff(&arena, from, to);
        ck_assert_int_eq(patch == NULL, json_equal(from, to));
        json_merge(from, patch);
        ck_assert_msg(json_equal(sample_parse(&arena, sample_show(&arena, from)), to), "%d", round);
        arena_reset(&arena);
    }
}
END_TEST

/* At this size, anything quadratic runs into the timeout. */
START_TEST(very_many_keys_are_parsed_compared_and_diffed)
{
    enum { KEYS = 200000 };
    struct buffer forward = {0}, backward = {0};
    for (int i = 0; i < KEYS; i++) {
        buffer_format(&forward, "%s'k%d':1", i == 0 ? "{" : ",", i);
        buffer_format(&backward, "%s'k%d':1", i == 0 ? "{" : ",", KEYS - 1 - i);
    }
    buffer_add(&forward, "}");
    buffer_add(&backward, "}");
    struct json *a = sample_parse(&arena, forward.data), *b = sample_parse(&arena, backward.data);
    ck_assert(json_equal(json_copy(&arena, a), b));
    json_put_int(b, "k7", 2);
    ck_assert_str_eq(sample_show(&arena, json_diff(&arena, a, b)), "{'k7':2}");
    buffer_release(&forward);
    buffer_release(&backward);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("json tree");
    TCase *tcase = unit_case(suite, "tree");
    tcase_add_checked_fixture(tcase, NULL, release_arena);
    UNIT_ADD_TABLE(tcase, text_is_parsed_or_refused, parse_cases);
    tcase_add_test(tcase, a_document_has_limits_of_depth_and_size);
    tcase_add_test(tcase, readers_treat_other_types_as_absent);
    tcase_add_test(tcase, members_are_replaced_in_place_and_removed);
    UNIT_ADD_TABLE(tcase, equal_values_and_only_they_write_the_same_sorted_text, equality_cases);
    UNIT_ADD_TABLE(tcase, a_diff_is_the_least_patch, patch_cases);
    tcase_add_test(tcase, merging_a_diff_gives_the_target);
    tcase_add_test(tcase, very_many_keys_are_parsed_compared_and_diffed);
    return suite;
}
