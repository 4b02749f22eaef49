/* Text on its way to a terminal or a log is printable, however a job's output is split. */
#include "../../pkg/cli/log_text.h"
#include "kit/fuzz.h"

static const char *filter(struct arena *arena, const char *input, size_t length, size_t piece,
                          bool colour)
{
    struct log_text text = {.colour = colour};
    struct buffer out = {0};
    for (size_t at = 0; at < length; at += piece)
        log_text_add(&text, input + at, MIN_OF(piece, length - at), &out);
    log_text_end(&text, &out);
    REQUIRE(fuzz_is_printable(out.data, out.length, colour ? "\t\r\n\033" : "\t\r\n"));
    const char *result = arena_text(arena, buffer_text(&out));
    buffer_release(&out);
    return result;
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    bool colour = length % 2 == 0;
    const char *whole = filter(arena, input, length, length, colour);
    REQUIRE_SAME(filter(arena, input, length, 1 + length % 3, colour), whole);
    for (const char *at = whole; (at = strchr(at, '\033')) != NULL; at++)
        REQUIRE(at[1] == '[' && at[2 + strspn(at + 2, "0123456789;:")] == 'm');

    struct buffer line = {0};
    log_render(&line, colour ? LOG_FORMAT_TEXT : LOG_FORMAT_JSON, 0, LOG_LEVEL_INFO, input);
    REQUIRE(fuzz_is_printable(line.data, line.length - 1, ""));
    REQUIRE(colour || fuzz_tree(arena, line.data, line.length) != NULL);
    buffer_release(&line);
}
