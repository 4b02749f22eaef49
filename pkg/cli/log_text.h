/* Makes a job's output safe for a terminal, however it is split into pieces. */
#ifndef SLUICE_CLI_LOG_TEXT_H
#define SLUICE_CLI_LOG_TEXT_H
#include "sluice/base.h"

struct log_text {
    bool colour;        /* pass colours on; otherwise they are dropped */
    bool coloured;      /* one was passed on */
    struct buffer held; /* the start of a character or of a colour */
};

/* Appends the text, line ends, tabs and colours as they are, and all else as \xNN. */
void log_text_add(struct log_text *text, const char *bytes, size_t length, struct buffer *out);
/* Appends what was held, ends the colours, and releases text. */
void log_text_end(struct log_text *text, struct buffer *out);
#endif
