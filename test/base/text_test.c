/* Strings, escaping, error messages, suggestions and log lines. */
#include "support/unit.h"

static const struct integer_case {
    const char *text;
    bool valid;
    int64_t value;
} integer_cases[] = {
    {"0", true, 0},
    {"+17", true, 17},
    {"9223372036854775807", true, INT64_MAX},
    {"-9223372036854775808", true, INT64_MIN},
    {.text = "9223372036854775808"},
    {.text = "-9223372036854775809"},
    {.text = ""},
    {.text = "-"},
    {.text = " 1"},
    {.text = "1x"},
    {.text = "1.0"},
    {.text = NULL},
};

START_TEST(integers_are_read_strictly)
{
    const struct integer_case *c = &integer_cases[_i];
    int64_t value = 0;
    ck_assert_int_eq(text_to_int64(c->text, &value), c->valid);
    ck_assert_int_eq(value, c->value);
}
END_TEST

static const struct escape_case {
    const char *name, *text, *json, *printable, *url;
} escape_cases[] = {
    {"empty", "", "\"\"", "", ""},
    {"path", "a-b_c.d~/?&= ", "\"a-b_c.d~/?&= \"", "a-b_c.d~/?&= ", "a-b_c.d~%2F%3F%26%3D%20"},
    {"quotes", "\"\\", "\"\\\"\\\\\"", "\"\\", "%22%5C"},
    {"controls", "\n\x1b\x7f", "\"\\n\\u001b\\u007f\"", "\\n\\u001b\\u007f", "%0A%1B%7F"},
    {"C1 control", "\xc2\x9b", "\"\\u009b\"", "\\u009b", "%C2%9B"},
    {"line separator", "\xe2\x80\xa8", "\"\\u2028\"", "\\u2028", "%E2%80%A8"},
    {"four bytes", "\U0001F600", "\"\U0001F600\"", "\U0001F600", "%F0%9F%98%80"},
    {"cut character", "x\xc3", "\"x\ufffd\"", "x\\xc3", "x%C3"},
    {"overlong", "\xc0\xaf", "\"\ufffd\ufffd\"", "\\xc0\\xaf", "%C0%AF"},
    {"surrogate", "\xed\xa0\x80", "\"\ufffd\ufffd\ufffd\"", "\\xed\\xa0\\x80", "%ED%A0%80"},
};

START_TEST(text_stays_text)
{
    const struct escape_case *c = &escape_cases[_i];
    struct buffer out = {0};
    buffer_add_json_string(&out, c->text, strlen(c->text));
    ck_assert_msg(strcmp(buffer_text(&out), c->json) == 0, "%s: %s", c->name, out.data);
    buffer_clear(&out);
    buffer_add_printable(&out, c->text);
    ck_assert_msg(strcmp(buffer_text(&out), c->printable) == 0, "%s: %s", c->name, out.data);
    buffer_clear(&out);
    buffer_add_url_escaped(&out, c->text);
    ck_assert_msg(strcmp(buffer_text(&out), c->url) == 0, "%s: %s", c->name, out.data);
    buffer_release(&out);
}
END_TEST

START_TEST(integers_are_written_in_decimal)
{
    ck_assert(text_equal(text_of_int(0).text, "0"));
    ck_assert(text_equal(text_of_int(10).text, "10"));
    ck_assert(text_equal(text_of_int(-9).text, "-9"));
    ck_assert(text_equal(text_of_int(INT64_MAX).text, "9223372036854775807"));
    ck_assert(text_equal(text_of_int(INT64_MIN).text, "-9223372036854775808"));
}
END_TEST

START_TEST(a_prefix_splits_no_character)
{
    static const size_t lengths[] = {0, 1, 1, 3, 3, 3, 3, 7, 7};
    for (size_t limit = 0; limit < ARRAY_LENGTH(lengths); limit++)
        ck_assert_uint_eq(text_prefix_length("a\u00e9\U0001F600", limit), lengths[limit]);
}
END_TEST

START_TEST(formatting_grows_a_buffer_at_any_length)
{
    for (int width = 1; width < 300; width++) {
        struct buffer out = {0};
        buffer_add(&out, "a");
        buffer_format(&out, "%*s", width, "z");
        char *text = buffer_take(&out);
        ck_assert(strlen(text) == (size_t)width + 1 && text[width] == 'z' && out.length == 0);
        free(text);
    }
}
END_TEST

START_TEST(replacing_text_says_whether_it_changed)
{
    char *slot = NULL;
    ck_assert(!text_replace(&slot, NULL) && text_replace(&slot, "abc"));
    ck_assert(!text_replace(&slot, "abc") && text_replace(&slot, slot + 1));
    ck_assert_str_eq(slot, "bc");
    ck_assert(text_replace(&slot, NULL) && slot == NULL);
}
END_TEST

START_TEST(errors_nest_and_are_cut_between_characters)
{
    struct error error;
    ck_assert(!error_set(&error, "cause") && !error_prefix(&error, "field[%d]: ", 2));
    error_set(&error, "<%s>", error.message);
    ck_assert_str_eq(error.message, "<field[2]: cause>");
    error_set(&error, "%*s\u00e9", (int)sizeof(error.message) - 2, "");
    ck_assert_uint_eq(strlen(error.message), sizeof(error.message) - 2);
}
END_TEST

static const struct spelling_case {
    const char *word, *want;
} spelling_cases[] = {
    {"timeuot", "timeout"}, {"TIMEOUT", "timeout"}, {"recovery_timeout", "recoveryTimeout"},
    {"qsp", "qps"},         {"colour", NULL},       {"", NULL},
};

START_TEST(only_a_close_name_is_suggested)
{
    struct spelling spelling = {.word = spelling_cases[_i].word};
    spelling_offer(&spelling, "timeouts");
    spelling_offer(&spelling, "timeout");
    spelling_offer(&spelling, "recoveryTimeout");
    spelling_offer(&spelling, "qps");
    ck_assert_pstr_eq(spelling.best, spelling_cases[_i].want);
}
END_TEST

static void render_both_ways(void *out, enum log_level level, const char *message)
{
    log_render(out, LOG_FORMAT_TEXT, 1500 * MILLISECOND, level, message);
    log_render(out, LOG_FORMAT_JSON, 1500 * MILLISECOND, level, message);
}

START_TEST(a_log_entry_is_one_line_and_keeps_to_the_level)
{
    struct buffer out = {0};
    struct logger logger = {LOG_LEVEL_WARNING, render_both_ways, &out};
    log_error(NULL, "discarded");
    log_info(&logger, "too talkative");
    log_warning(&logger, "queue %s", "\"a\"\nb");
    ck_assert_str_eq(buffer_text(&out),
                     "1970-01-01T00:00:01.500000Z warning queue \"a\"\\nb\n"
                     "{\"level\":\"warning\",\"ts\":\"1970-01-01T00:00:01.500000Z\","
                     "\"msg\":\"queue \\\"a\\\"\\nb\"}\n");
    buffer_release(&out);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("text");
    TCase *tcase = unit_case(suite, "text");
    UNIT_ADD_TABLE(tcase, integers_are_read_strictly, integer_cases);
    UNIT_ADD_TABLE(tcase, text_stays_text, escape_cases);
    tcase_add_test(tcase, integers_are_written_in_decimal);
    tcase_add_test(tcase, a_prefix_splits_no_character);
    tcase_add_test(tcase, formatting_grows_a_buffer_at_any_length);
    tcase_add_test(tcase, replacing_text_says_whether_it_changed);
    tcase_add_test(tcase, errors_nest_and_are_cut_between_characters);
    UNIT_ADD_TABLE(tcase, only_a_close_name_is_suggested, spelling_cases);
    tcase_add_test(tcase, a_log_entry_is_one_line_and_keeps_to_the_level);
    return suite;
}
