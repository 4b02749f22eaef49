/* Levelled logs. The sink decides where lines go, so the core can log without doing I/O. */
#ifndef SLUICE_BASE_LOG_H
#define SLUICE_BASE_LOG_H
#include "sluice/base/text.h"

enum log_level { LOG_LEVEL_ERROR, LOG_LEVEL_WARNING, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG };

struct logger {
    enum log_level level; /* the most talkative level that is kept */
    void (*sink)(void *context, enum log_level level, const char *message);
    void *context;
};

/* A NULL logger discards. */
void log_write(const struct logger *logger, enum log_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define log_error(logger, ...) log_write(logger, LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(logger, ...) log_write(logger, LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(logger, ...) log_write(logger, LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(logger, ...) log_write(logger, LOG_LEVEL_DEBUG, __VA_ARGS__)

enum log_format { LOG_FORMAT_TEXT, LOG_FORMAT_JSON };

/* Appends one line. Control characters and invalid UTF-8 in message are escaped. */
void log_render(struct buffer *out, enum log_format format, int64_t time, enum log_level level,
                const char *message);
#endif
