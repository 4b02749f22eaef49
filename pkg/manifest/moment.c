/* Times and durations as annotations and spreadsheets spell them. */
#include <stdio.h>

#include "sluice/manifest/trace.h"

#define DIGITS "0123456789"
/* September 2001. No trace starts 31 years late. */
#define FIRST_UNIX_TIME (1000000000 * SECOND)

static bool parse_seconds(const char *text, int64_t *duration)
{
    char *end;
    if (text[strspn(text, DIGITS ".eE+")] != '\0')
        return false;
    long double seconds = strtold(text, &end);
    if (end == text || *end != '\0')
        return false;
    *duration = seconds >= (long double)(INT64_MAX / SECOND) ? INT64_MAX
                                                             : (int64_t)(seconds * SECOND + 0.5L);
    return true;
}

/* [DAYS-]H:MM:SS[.FRACTION] */
static bool parse_clock(const char *text, int64_t *duration)
{
    char days[6] = "0", hours[7], minutes[3];
    int used = 0;
    if (sscanf(text, "%5[0-9]-%n", days, &used) != 1 || used == 0)
        days[0] = '\0';
    text += used;
    used = 0;
    int64_t seconds;
    if (sscanf(text, "%6[0-9]:%2[0-9]:%n", hours, minutes, &used) != 2 || used == 0 ||
        !parse_seconds(text + used, &seconds) || seconds >= 60 * SECOND ||
        strtol(minutes, NULL, 10) >= 60)
        return false;
    int64_t whole_hours = MIN_OF(strtol(days, NULL, 10) * 24 + strtol(hours, NULL, 10), 1000000);
    *duration = (whole_hours * 60 + strtol(minutes, NULL, 10)) * 60 * SECOND + seconds;
    return true;
}

bool duration_parse_with_days(const char *text, int64_t *duration)
{
    char days[6];
    int used = 0;
    struct error ignored;
    if (sscanf(text, "%5[0-9]d%n", days, &used) != 1 || used == 0)
        return duration_parse(text, duration, &ignored);
    *duration = 0;
    if (text[used] != '\0' && (!duration_parse(text + used, duration, &ignored) || *duration < 0))
        return false;
    *duration = time_add(strtol(days, NULL, 10) * 86400 * SECOND, *duration);
    return true;
}

bool trace_parse_duration(const char *text, int64_t *duration, struct error *error)
{
    const char *colon = strchr(text, ':');
    if (colon != NULL && colon == strrchr(text, ':') && text[strspn(text, DIGITS ":")] == '\0')
        return error_set(error, "\"%s\" could be hours or minutes; write H:MM:SS", text);
    if (!parse_seconds(text, duration) && !parse_clock(text, duration) &&
        !duration_parse_with_days(text, duration))
        return error_set(error, "\"%s\" is not a time such as 90 (seconds), 1h30m or 1:30:00",
                         text);
    if (*duration < 0)
        return error_set(error, "\"%s\" is negative", text);
    return *duration <= TRACE_LONGEST ||
           error_set(error, "\"%s\" is longer than %d years", text, TRACE_LONGEST_YEARS);
}

/* ISO 8601, in which the time, its seconds and its zone may be left out. */
static bool parse_date(const char *text, int64_t *time)
{
    enum { DATE_LENGTH = 10 };
    char whole[80];
    if (strlen(text) < DATE_LENGTH || strlen(text) > 48)
        return false;
    const char *clock = text[DATE_LENGTH] == '\0' ? "00:00" : text + DATE_LENGTH + 1;
    if (text[DATE_LENGTH] != '\0' && strchr("Tt ", text[DATE_LENGTH]) == NULL)
        return false;
    int length = (int)strspn(clock, DIGITS ":.");
    const char *zone = clock + length + strspn(clock + length, " ");
    bool padded = strcspn(clock, ":") == 1;
    (void)snprintf(whole, sizeof(whole), "%.10sT%s%.*s%s%s", text, padded ? "0" : "", length, clock,
                   length + padded == 5 ? ":00" : "",
                   *zone == '\0' || strcmp(zone, "UTC") == 0 ? "Z" : zone);
    if (whole[4] == '/' && whole[7] == '/')
        whole[4] = whole[7] = '-';
    return time_parse(whole, time);
}

static bool looks_like_date(const char *text)
{
    const char *mark = text + strspn(text, DIGITS);
    return mark > text && *mark != '\0' && strchr("-/.", *mark) != NULL &&
           strchr(mark + 1, *mark) != NULL;
}

bool trace_parse_moment(const char *text, struct moment *moment, struct error *error)
{
    moment->is_date = parse_date(text, &moment->time) ||
                      (parse_seconds(text, &moment->time) && moment->time >= FIRST_UNIX_TIME &&
                       moment->time < INT64_MAX);
    if (moment->is_date)
        return true;
    if (looks_like_date(text) || (strchr(text, ' ') != NULL && strchr(text, ':') != NULL))
        return error_set(error, "\"%s\" is not a date such as 2025-01-31 14:30:00", text);
    return trace_parse_duration(text, &moment->time, error);
}
