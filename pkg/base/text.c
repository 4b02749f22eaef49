/* NUL-terminated strings, and the UTF-8 in them. */
#include <xxhash.h>

#include "sluice/base.h"

char *text_copy(const char *text)
{
    if (text == NULL)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(alloc_resize(NULL, size, 1), text, size);
}

char *text_format(const char *format, ...)
{
    struct buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&buffer, format, arguments);
    va_end(arguments);
    return buffer_take(&buffer);
}

bool text_replace(char **slot, const char *text)
{
    if (text_equal(*slot, text))
        return false;
    char *copy = text_copy(text);
    free(*slot);
    *slot = copy;
    return true;
}

bool text_equal(const char *a, const char *b)
{
    return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

bool text_is_empty(const char *text)
{
    return text == NULL || text[0] == '\0';
}

bool text_has_prefix(const char *text, const char *prefix)
{
    return text != NULL && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_to_int64(const char *text, int64_t *value)
{
    if (text == NULL)
        return false;
    int sign = *text == '-' ? -1 : 1;
    if (*text == '-' || *text == '+')
        text++;
    int64_t sum = 0;
    do {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * (*text - '0'), &sum))
            return false;
    } while (*++text != '\0');
    *value = sum;
    return true;
}

struct int_text text_of_int(int64_t value)
{
    struct int_text result = {"-"};
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t length = value < 0 ? 2 : 1;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        length++;
    do
        result.text[--length] = (char)('0' + magnitude % 10);
    while ((magnitude /= 10) > 0);
    return result;
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

size_t text_prefix_length(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    for (size_t back = 0; back <= MIN_OF(length, 3); back++) {
        if (!is_continuation(text[length - back]))
            return length - back;
    }
    return length;
}

size_t text_next_character(const char *bytes, size_t length, uint32_t *character)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint32_t value = (unsigned char)bytes[0];
    *character = value;
    if (value < 0x80)
        return 1;
    size_t size = 2 + (size_t)(value >= 0xE0) + (size_t)(value >= 0xF0);
    if (value < 0xC0 || value > 0xF4 || size > length)
        return 0;
    value &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(bytes[i]))
            return 0;
        value = value << 6 | ((unsigned char)bytes[i] & 0x3FU);
    }
    if (value < smallest[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *character = value;
    return size;
}

uint64_t text_hash(const char *bytes, size_t length)
{
    return XXH3_64bits(bytes == NULL ? "" : bytes, length);
}
