/* Times and durations as text. Both are int64_t nanoseconds; times count from the Unix epoch. */
#ifndef SLUICE_BASE_TIME_H
#define SLUICE_BASE_TIME_H
#include "sluice/base/text.h"

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define TIME_NEVER INT64_MAX

struct time_text {
    char text[40];
};

/* RFC 3339, with any fraction and offset. Times outside 1970 to 2200 clamp. False for NULL. */
bool time_parse(const char *text, int64_t *time);
/* Whole seconds in UTC, as Kubernetes stores them. */
struct time_text time_format(int64_t time);
/* Microseconds in UTC, as a Lease stores them. */
struct time_text time_format_micro(int64_t time);
/* Saturates instead of overflowing. */
int64_t time_add(int64_t time, int64_t duration);
/* Go's syntax: "90s", "1h30m", "1.5h", "0". */
bool duration_parse(const char *text, int64_t *duration, struct error *error);
struct time_text duration_format(int64_t duration);
#endif
