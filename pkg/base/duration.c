/* Durations in Go's syntax. */
#include <ctype.h>
#include <inttypes.h>

#include "sluice/base.h"

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* A name comes before any that it starts with. */
static const struct unit {
    const char *name;
    int64_t size;
} units[] = {
    {"ns", 1},           {"us", 1000},  {"\u00b5s", 1000}, {"\u03bcs", 1000},
    {"ms", MILLISECOND}, {"s", SECOND}, {"m", MINUTE},     {"h", HOUR},
};

static const struct unit *unit_at(const char *text)
{
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (text_has_prefix(text, units[i].name))
            return &units[i];
    }
    return NULL;
}

/* Adds the digits from start to end, which may hold one point, times size. */
static bool add_term(const char *start, const char *end, int64_t size, int64_t *sum)
{
    int64_t whole = 0, fraction = 0;
    for (; start < end && *start != '.'; start++) {
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, *start - '0', &whole))
            return false;
    }
    while (--end > start)
        fraction = (fraction + (*end - '0') * size) / 10;
    return !__builtin_mul_overflow(whole, size, &whole) &&
           !__builtin_add_overflow(*sum, whole, sum) &&
           !__builtin_add_overflow(*sum, fraction, sum);
}

static const char *skip_digits(const char *text)
{
    while (isdigit((unsigned char)*text))
        text++;
    return text;
}

bool duration_parse(const char *text, int64_t *duration, struct error *error)
{
    if (text == NULL)
        return error_set(error, "expected a duration such as 90s or 1h30m");
    const char *at = text + (*text == '-' || *text == '+');
    int64_t sum = 0;
    for (bool more = strcmp(at, "0") != 0; more; more = *at != '\0') {
        const char *end = skip_digits(at);
        bool has_point = *end == '.';
        end = has_point ? skip_digits(end + 1) : end;
        const struct unit *unit = unit_at(end);
        if (end == at + has_point || unit == NULL) {
            return error_set(error,
                             "\"%s\" is not a duration such as 90s or 1h30m "
                             "(the units are ns, us, ms, s, m and h)",
                             text);
        }
        if (!add_term(at, end, unit->size, &sum))
            return error_set(error, "\"%s\" is longer than the limit of 292 years", text);
        at = end + strlen(unit->name);
    }
    *duration = *text == '-' ? -sum : sum;
    return true;
}

static void add_decimal(struct buffer *out, uint64_t value, uint64_t size, const char *unit)
{
    buffer_format(out, "%" PRIu64 "%s", value / size, value % size == 0 ? "" : ".");
    for (value %= size; value > 0; value %= size) {
        value *= 10;
        buffer_format(out, "%" PRIu64, value / size);
    }
    buffer_add(out, unit);
}

struct time_text duration_format(int64_t duration)
{
    struct buffer out = {0};
    uint64_t length = duration < 0 ? -(uint64_t)duration : (uint64_t)duration;
    buffer_add(&out, duration < 0 ? "-" : "");
    if (length >= HOUR)
        add_decimal(&out, length / HOUR, 1, "h");
    if (length >= MINUTE)
        add_decimal(&out, length % HOUR / MINUTE, 1, "m");
    if (length >= SECOND || length == 0)
        add_decimal(&out, length % MINUTE, SECOND, "s");
    else if (length >= MILLISECOND)
        add_decimal(&out, length, MILLISECOND, "ms");
    else if (length >= 1000)
        add_decimal(&out, length, 1000, "\u00b5s");
    else
        add_decimal(&out, length, 1, "ns");
    struct time_text result = {0};
    memcpy(result.text, out.data, out.length);
    buffer_release(&out);
    return result;
}
