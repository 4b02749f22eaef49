/* Strings, growing buffers and error messages. */
#ifndef SLUICE_BASE_TEXT_H
#define SLUICE_BASE_TEXT_H
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "sluice/base/alloc.h"

/* The caller frees both results. text_copy gives NULL for NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* Frees *slot and stores a copy of text. Returns whether the value changed. */
bool text_replace(char **slot, const char *text);
/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* True for NULL too. */
bool text_is_empty(const char *text);
bool text_has_prefix(const char *text, const char *prefix);
/* Decimal with an optional sign, and nothing else. False for NULL and on overflow. */
bool text_to_int64(const char *text, int64_t *value);
struct int_text {
    char text[24];
};

/* In decimal, at a fraction of printf's cost. */
struct int_text text_of_int(int64_t value);
/* The length of the longest prefix of at most limit bytes that splits no UTF-8 character. */
size_t text_prefix_length(const char *text, size_t limit);
uint64_t text_hash(const char *bytes, size_t length);

/* Finds what a misspelt word meant. Set word, then offer each known name. */
struct spelling {
    const char *word;
    const char *best; /* the closest name so far, or NULL while none is close */
    size_t distance;
};

/* Borrows name. Returns whether it became the best. */
bool spelling_offer(struct spelling *spelling, const char *name);

/* U+FFFD, which stands in for invalid UTF-8. */
#define TEXT_REPLACEMENT "\xEF\xBF\xBD"
/* Decodes the first character of at least one byte. Returns its size, or 0 if it is invalid. */
size_t text_next_character(const char *bytes, size_t length, uint32_t *character);

/* Whether a terminal would act on it: C0 and C1 controls, line separators, direction overrides. */
static inline bool text_is_control(uint32_t character)
{
    if (character < 0xA0)
        return character < 0x20 || character >= 0x7F;
    return (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* A zeroed buffer is empty. data is NUL-terminated once anything has been appended. */
struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_append(struct buffer *buffer, const char *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Percent-encodes all but unreserved characters: for one path segment or query value. */
void buffer_add_url_escaped(struct buffer *buffer, const char *text);
/* Quoted and escaped. Invalid UTF-8 becomes U+FFFD. */
void buffer_add_json_string(struct buffer *buffer, const char *bytes, size_t length);
/* For one line on a terminal: escapes control characters and invalid UTF-8. */
void buffer_add_printable(struct buffer *buffer, const char *text);
/* Never NULL. Valid until the buffer changes. */
const char *buffer_text(const struct buffer *buffer);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. Never NULL. */
char *buffer_take(struct buffer *buffer);
/* Keeps at most length bytes. */
void buffer_truncate(struct buffer *buffer, size_t length);
void buffer_clear(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

struct error {
    char message[1024];
};

/* Both return false, and cut a long message at a character boundary. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the formatted text in front of the message as it stands. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
#endif
