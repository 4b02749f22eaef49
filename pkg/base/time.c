/* Points in time as RFC 3339 text. */
#include <ctype.h>
#include <time.h>

#include "sluice/base.h"

#define SECONDS_PER_DAY 86400
#define LATEST_SECOND INT64_C(7258118400) /* 2200-01-01 */

/* Reads a field of fixed width, then one of separators unless that is NULL. */
static bool read_field(const char **text, int width, int largest, const char *separators,
                       int *value)
{
    *value = 0;
    for (int i = 0; i < width; i++, (*text)++) {
        if (!isdigit((unsigned char)**text))
            return false;
        *value = *value * 10 + (**text - '0');
    }
    if (separators != NULL && (**text == '\0' || strchr(separators, *(*text)++) == NULL))
        return false;
    return *value <= largest;
}

/* Counts years from March, which puts the leap day last, and from -400, to stay positive. */
static int64_t day_number(int year, int month, int day)
{
    int64_t years = year + 400 - (month <= 2);
    int64_t months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
}

static bool read_date(const char **text, int64_t *days)
{
    int year, month, day;
    if (!read_field(text, 4, 9999, "-", &year) || !read_field(text, 2, 12, "-", &month) ||
        !read_field(text, 2, 31, "Tt", &day) || month == 0 || day == 0)
        return false;
    int64_t number = day_number(year, month, day);
    *days = number - day_number(1970, 1, 1);
    return number < day_number(year + month / 12, month % 12 + 1, 1);
}

static bool read_offset(const char *text, int64_t *seconds)
{
    char sign = *text++;
    int hours = 0, minutes = 0;
    if (sign == '+' || sign == '-') {
        if (!read_field(&text, 2, 23, ":", &hours) || !read_field(&text, 2, 59, NULL, &minutes))
            return false;
    } else if (sign != 'Z' && sign != 'z') {
        return false;
    }
    *seconds = (int64_t)(hours * 60 + minutes) * (sign == '-' ? -60 : 60);
    return *text == '\0';
}

bool time_parse(const char *text, int64_t *time)
{
    int64_t days, offset, fraction = 0;
    int hour, minute, second;
    if (text == NULL || !read_date(&text, &days) || !read_field(&text, 2, 23, ":", &hour) ||
        !read_field(&text, 2, 59, ":", &minute) || !read_field(&text, 2, 59, NULL, &second))
        return false;
    if (text[0] == '.' && isdigit((unsigned char)text[1])) {
        for (int64_t scale = SECOND / 10; isdigit((unsigned char)*++text); scale /= 10)
            fraction += scale * (*text - '0');
    }
    if (!read_offset(text, &offset))
        return false;
    int64_t seconds = days * SECONDS_PER_DAY + (int64_t)(hour * 60 + minute) * 60 + second - offset;
    if (seconds < 0)
        *time = 0;
    else
        *time = seconds >= LATEST_SECOND ? LATEST_SECOND * SECOND : seconds * SECOND + fraction;
    return true;
}

/* Overwrites the zeros before end. */
static void put_digits(char *end, int64_t value)
{
    for (; value > 0; value /= 10)
        *--end = (char)('0' + value % 10);
}

static struct time_text format_utc(int64_t time, bool with_microseconds)
{
    time = MAX_OF(time, 0);
    time_t seconds = time / SECOND;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    struct time_text result = {"0000-00-00T00:00:00Z"};
    if (with_microseconds) {
        result = (struct time_text){"0000-00-00T00:00:00.000000Z"};
        put_digits(result.text + 26, time % SECOND / 1000);
    }
    const int fields[] = {parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                          parts.tm_hour,        parts.tm_min,     parts.tm_sec};
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        put_digits(result.text + 4 + 3 * i, fields[i]);
    return result;
}

struct time_text time_format(int64_t time)
{
    return format_utc(time, false);
}

struct time_text time_format_micro(int64_t time)
{
    return format_utc(time, true);
}

int64_t time_add(int64_t time, int64_t duration)
{
    int64_t sum;
    if (__builtin_add_overflow(time, duration, &sum))
        return duration > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}
