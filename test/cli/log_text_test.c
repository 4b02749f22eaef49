/* What a job's output becomes on a terminal. */
#include "../../pkg/cli/log_text.h"
#include "support/unit.h"

static const struct log_case {
    const char *name;
    bool colour;
    const char *output, *want;
} log_cases[] = {
    {"text", true, "a\tb\r\né€😀\n", "a\tb\r\né€😀\n"},
    {"colours end with the log", true, "\033[1;31mred", "\033[1;31mred\033[0m"},
    {"colours that are not wanted", false, "\033[1;31mred\033[m", "red"},
    {"clearing the screen", true, "\033[2Jx", "\\x1b[2Jx"},
    {"setting the title", true, "\033]0;x\a", "\\x1b]0;x\\x07"},
    {"a private mode that ends like a colour", true, "\033[>4;2m", "\\x1b[>4;2m"},
    {"a C1 control", true, "\xc2\x9b", "\\xc2\\x9b"},
    {"invalid UTF-8", true, "\xff\xe2\x82z", "\\xff\\xe2\\x82z"},
    {"an end inside a colour", true, "\033[3", "\\x1b[3"},
    {"an end inside a character", true, "\xe2\x82", "\\xe2\\x82"},
};

START_TEST(the_result_is_the_same_for_pieces_of_any_size)
{
    const struct log_case *c = &log_cases[_i];
    size_t length = strlen(c->output);
    for (size_t size = 1; size <= length; size++) {
        struct log_text text = {.colour = c->colour};
        struct buffer out = {0};
        for (size_t at = 0; at < length; at += size)
            log_text_add(&text, c->output + at, MIN_OF(size, length - at), &out);
        log_text_end(&text, &out);
        ck_assert_msg(text_equal(buffer_text(&out), c->want), "%s, in pieces of %zu: got '%s'",
                      c->name, size, buffer_text(&out));
        buffer_release(&out);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("log text");
    UNIT_ADD_TABLE(unit_case(suite, "log text"), the_result_is_the_same_for_pieces_of_any_size,
                   log_cases);
    return suite;
}
