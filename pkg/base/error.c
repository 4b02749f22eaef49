/* Error messages for users. */
#include "sluice/base.h"

/* Formats aside, because the arguments may include the message that is replaced. */
PRINTF_LIKE(3, 0)
static void compose(struct error *error, const char *suffix, const char *format, va_list arguments)
{
    struct buffer text = {0};
    buffer_vformat(&text, format, arguments);
    buffer_add(&text, suffix);
    size_t length = text_prefix_length(text.data, sizeof(error->message) - 1);
    memcpy(error->message, text.data, length);
    error->message[length] = '\0';
    buffer_release(&text);
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->message, format, arguments);
    va_end(arguments);
    return false;
}
