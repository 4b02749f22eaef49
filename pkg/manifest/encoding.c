/* Byte order marks, UTF-16 and line ends. */
#include "encoding.h"

#include <iconv.h>

#define UTF8_MARK "\xEF\xBB\xBF"

static bool starts_with(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

/* Joined files have a mark at the start of each. Stops at a NUL, and returns whether none came. */
static bool add_lines(struct buffer *text, const char *bytes, size_t length, uint32_t *line)
{
    for (const char *end = bytes + length; bytes < end; ++*line) {
        while (starts_with(bytes, (size_t)(end - bytes), UTF8_MARK))
            bytes += strlen(UTF8_MARK);
        const char *start = bytes;
        while (bytes < end && *bytes != '\n' && *bytes != '\r' && *bytes != '\0')
            bytes++;
        buffer_append(text, start, (size_t)(bytes - start));
        if (bytes == end || *bytes == '\0')
            return bytes == end;
        buffer_add(text, "\n");
        bytes += starts_with(bytes, (size_t)(end - bytes), "\r\n") ? 2 : 1;
    }
    return true;
}

bool encoding_decode(struct buffer *text, const char *bytes, size_t length, struct error *error)
{
    uint32_t line = 1;
    if (starts_with(bytes, length, "PK\x03\x04"))
        return error_set(error, "line 1: this is a workbook or an archive; save the sheet as CSV");
    if (!starts_with(bytes, length, "\xFF\xFE") && !starts_with(bytes, length, "\xFE\xFF"))
        return add_lines(text, bytes, length, &line) ||
               error_set(error,
                         "line %u: holds a NUL byte; save the file as UTF-8, or as UTF-16 with a "
                         "byte order mark",
                         line);

    size_t room = 2 * length;
    char *converted = alloc_zeroed(room, 1), *out = converted, *in = (char *)bytes;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool known = (intptr_t)converter != -1;
    bool valid = known && iconv(converter, &in, &length, &out, &room) != (size_t)-1;
    valid = add_lines(text, converted, (size_t)(out - converted), &line) && valid;
    if (known)
        iconv_close(converter);
    free(converted);
    return valid || error_set(error, "line %u: %s; save the file as UTF-8", line,
                              known ? "is not valid UTF-16" : "this system cannot read UTF-16");
}
