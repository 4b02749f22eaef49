/* The values of numbers, which a tree keeps as text. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "tree.h"

/* Up to here a double holds every integer. */
#define LARGEST_EXACT 0x1p53

struct json_number_text json_number_format(double value)
{
    struct json_number_text result;
    if (value > -0x1p63 && value < 0x1p63 && value == (double)(int64_t)value) {
        (void)snprintf(result.text, sizeof(result.text), "%lld", (long long)value);
        return result;
    }
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(result.text, sizeof(result.text), "%.*g", digits, value);
        if (strtod(result.text, NULL) == value)
            break;
    }
    return result;
}

static bool is_written_as_integer(const struct json *number)
{
    return strpbrk(number->text, ".eE") == NULL;
}

const char *json_number_canonical(const struct json *number, struct json_number_text *storage)
{
    if (is_written_as_integer(number))
        return strcmp(number->text, "-0") == 0 ? "0" : number->text;
    double value = strtod(number->text, NULL);
    if (!isfinite(value))
        return number->text;
    *storage = json_number_format(value);
    return storage->text;
}

int64_t json_int(const struct json *value, int64_t fallback)
{
    int64_t result;
    if (!json_is(value, JSON_NUMBER))
        return fallback;
    if (text_to_int64(value->text, &result))
        return result;
    double real = strtod(value->text, NULL);
    bool whole = real > -LARGEST_EXACT && real < LARGEST_EXACT && real == (double)(int64_t)real;
    return whole ? (int64_t)real : fallback;
}
