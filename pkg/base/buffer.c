/* Text that grows as it is appended to. */
#include <stdio.h>

#include "sluice/base.h"

#define SMALLEST_CAPACITY 64

static void reserve(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    if (buffer->data != NULL && needed <= buffer->capacity)
        return;
    buffer->capacity = MAX_OF(needed, MAX_OF(2 * buffer->capacity, SMALLEST_CAPACITY));
    buffer->data = alloc_resize(buffer->data, buffer->capacity, 1);
}

void buffer_append(struct buffer *buffer, const char *bytes, size_t length)
{
    reserve(buffer, length);
    if (length > 0)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->length;
    va_list first_try;
    va_copy(first_try, arguments);
    int written = vsnprintf(buffer->data + buffer->length, room, format, first_try);
    va_end(first_try);
    size_t length = written < 0 ? 0 : (size_t)written;
    if (length >= room) {
        reserve(buffer, length);
        (void)vsnprintf(buffer->data + buffer->length, length + 1, format, arguments);
    }
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add_url_escaped(struct buffer *buffer, const char *text)
{
    for (;;) {
        size_t plain =
            strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~");
        buffer_append(buffer, text, plain);
        text += plain;
        if (*text == '\0')
            return;
        buffer_format(buffer, "%%%02X", (unsigned char)*text++);
    }
}

static void add_json_escape(struct buffer *buffer, uint32_t character)
{
    static const char *const short_forms[] = {
        ['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t", ['"'] = "\\\"", ['\\'] = "\\\\"};
    if (character < ARRAY_LENGTH(short_forms) && short_forms[character] != NULL)
        buffer_add(buffer, short_forms[character]);
    else
        buffer_format(buffer, "\\u%04x", character);
}

static bool is_plain_in_json(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

void buffer_add_json_string(struct buffer *buffer, const char *bytes, size_t length)
{
    size_t plain = 0;
    while (plain < length && is_plain_in_json(bytes[plain]))
        plain++;
    buffer_append(buffer, "\"", 1);
    size_t start = 0;
    for (size_t at = plain; at < length;) {
        uint32_t character = (unsigned char)bytes[at];
        size_t size =
            character < 0x80 ? 1 : text_next_character(bytes + at, length - at, &character);
        if (size > 0 && !text_is_control(character) && character != '"' && character != '\\') {
            at += size;
            continue;
        }
        buffer_append(buffer, bytes + start, at - start);
        if (size == 0)
            buffer_add(buffer, TEXT_REPLACEMENT);
        else
            add_json_escape(buffer, character);
        at += MAX_OF(size, 1);
        start = at;
    }
    buffer_append(buffer, bytes + start, length - start);
    buffer_append(buffer, "\"", 1);
}

void buffer_add_printable(struct buffer *buffer, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character;
        size_t size = text_next_character(text, left, &character);
        if (size == 0)
            buffer_format(buffer, "\\x%02x", (unsigned char)*text);
        else if (text_is_control(character))
            add_json_escape(buffer, character);
        else
            buffer_append(buffer, text, size);
        text += MAX_OF(size, 1);
        left -= MAX_OF(size, 1);
    }
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data == NULL ? "" : buffer->data;
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data == NULL ? alloc_zeroed(1, 1) : buffer->data;
    *buffer = (struct buffer){0};
    return text;
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

void buffer_clear(struct buffer *buffer)
{
    buffer_truncate(buffer, 0);
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
