/* Log lines, as text or JSON. */
#include "sluice/base.h"

void log_write(const struct logger *logger, enum log_level level, const char *format, ...)
{
    if (logger == NULL || logger->sink == NULL || level > logger->level)
        return;
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    logger->sink(logger->context, level, buffer_text(&message));
    buffer_release(&message);
}

void log_render(struct buffer *out, enum log_format format, int64_t time, enum log_level level,
                const char *message)
{
    static const char *const level_names[] = {
        [LOG_LEVEL_ERROR] = "error",
        [LOG_LEVEL_WARNING] = "warning",
        [LOG_LEVEL_INFO] = "info",
        [LOG_LEVEL_DEBUG] = "debug",
    };
    struct time_text stamp = time_format_micro(time);
    if (format == LOG_FORMAT_JSON) {
        buffer_format(out, "{\"level\":\"%s\",\"ts\":\"%s\",\"msg\":", level_names[level],
                      stamp.text);
        buffer_add_json_string(out, message, strlen(message));
        buffer_add(out, "}");
    } else {
        buffer_format(out, "%s %-7s ", stamp.text, level_names[level]);
        buffer_add_printable(out, message);
    }
    buffer_add(out, "\n");
}
