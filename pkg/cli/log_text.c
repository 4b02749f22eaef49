/* Lets text and colours through to a terminal, and spells out every other control. */
#include "log_text.h"

#define MAX_COLOUR_BYTES 64
#define MAX_CHARACTER_BYTES 4
#define NEEDS_MORE SIZE_MAX

/* Of the sequence "ESC [ numbers m" at the start, or 0 if there is none. */
static size_t colour_size(const char *bytes, size_t length)
{
    if (bytes[0] != '\033' || (length > 1 && bytes[1] != '['))
        return 0;
    for (size_t at = 2; at < MAX_COLOUR_BYTES; at++) {
        if (at >= length)
            return NEEDS_MORE;
        if (bytes[at] == 'm')
            return at + 1;
        if (bytes[at] < '0' || bytes[at] > ';')
            break;
    }
    return 0;
}

static bool may_grow_into_character(const char *bytes, size_t length)
{
    for (size_t i = 1; i < length && i < MAX_CHARACTER_BYTES; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return false;
    }
    return length < MAX_CHARACTER_BYTES;
}

/* Returns how many bytes it took, or NEEDS_MORE. */
static size_t add_one(struct log_text *text, const char *bytes, size_t length, bool last,
                      struct buffer *out)
{
    size_t size = colour_size(bytes, length);
    if (size == NEEDS_MORE && !last)
        return NEEDS_MORE;
    if (size != 0 && size != NEEDS_MORE) {
        buffer_append(out, bytes, text->colour ? size : 0);
        text->coloured = text->colour;
        return size;
    }
    uint32_t character;
    size = text_next_character(bytes, length, &character);
    if (size == 0 && !last && may_grow_into_character(bytes, length))
        return NEEDS_MORE;
    if (size > 0 && (!text_is_control(character) || character == '\n' || character == '\r' ||
                     character == '\t')) {
        buffer_append(out, bytes, size);
        return size;
    }
    buffer_format(out, "\\x%02x", (unsigned char)bytes[0]);
    return 1;
}

static void add_held(struct log_text *text, bool last, struct buffer *out)
{
    struct buffer *held = &text->held;
    size_t at = 0, size;
    while (at < held->length &&
           (size = add_one(text, held->data + at, held->length - at, last, out)) != NEEDS_MORE)
        at += size;
    if (at > 0)
        memmove(held->data, held->data + at, held->length - at);
    buffer_truncate(held, held->length - at);
}

void log_text_add(struct log_text *text, const char *bytes, size_t length, struct buffer *out)
{
    buffer_append(&text->held, bytes, length);
    add_held(text, false, out);
}

void log_text_end(struct log_text *text, struct buffer *out)
{
    add_held(text, true, out);
    if (text->coloured)
        buffer_add(out, "\033[0m");
    buffer_release(&text->held);
}
