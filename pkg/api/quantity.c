/* Parsing, printing and multiplying quantities. */
#include "sluice/api/quantity.h"

#include <ctype.h>

static const char *const decimal_suffixes[] = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
static const char *const binary_suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

/* A suffix multiplies by 10^tens * 2^twos; tens counts from billionths. */
static bool parse_suffix(const char *suffix, int64_t *tens, int *twos)
{
    for (size_t i = 0; i < ARRAY_LENGTH(decimal_suffixes); i++) {
        if (strcmp(suffix, decimal_suffixes[i]) == 0) {
            *tens = 3 * (int64_t)i;
            return true;
        }
    }
    *tens = 9;
    for (size_t i = 1; i < ARRAY_LENGTH(binary_suffixes); i++) {
        if (strcmp(suffix, binary_suffixes[i]) == 0) {
            *twos = 10 * (int)i;
            return true;
        }
    }
    int64_t exponent;
    if (tolower((unsigned char)suffix[0]) != 'e' || !text_to_int64(suffix + 1, &exponent) ||
        exponent < INT32_MIN || exponent > INT32_MAX)
        return false;
    *tens += exponent;
    return true;
}

static quantity scale(quantity digits, int64_t tens, bool inexact)
{
    for (; tens > 0 && digits != 0 && digits <= QUANTITY_MAX; tens--)
        digits *= 10;
    for (; tens < 0 && digits != 0; tens++) {
        inexact |= digits % 10 != 0;
        digits /= 10;
    }
    return MIN_OF(digits + inexact, QUANTITY_MAX);
}

bool quantity_parse(const char *text, quantity *value, struct error *error)
{
    const char *number = text + (*text == '-' || *text == '+');
    size_t whole = strspn(number, "0123456789");
    bool has_point = number[whole] == '.';
    size_t fraction = has_point ? strspn(number + whole + 1, "0123456789") : 0;
    const char *suffix = number + whole + has_point + fraction;
    int64_t tens;
    int twos = 0;
    if (whole + fraction == 0 || !parse_suffix(suffix, &tens, &twos))
        return error_set(error, "\"%.*s\" is not a quantity, such as 2, 500m or 4Gi",
                         (int)text_prefix_length(text, 64), text);

    const quantity full = ((quantity)1 << 122) >> twos;
    quantity digits = 0;
    bool inexact = false;
    tens -= (int64_t)fraction;
    for (const char *c = number; c < suffix; c++) {
        if (*c == '.')
            continue;
        if (digits < full) {
            digits = digits * 10 + (*c - '0');
        } else {
            inexact |= *c != '0';
            tens++;
        }
    }
    *value = scale(digits << twos, tens, inexact);
    if (*text == '-')
        *value = -*value;
    return true;
}

bool quantity_decode(const struct json *json, quantity *value, struct error *error)
{
    if (!json_is(json, JSON_STRING) && !json_is(json, JSON_NUMBER))
        return error_set(error, "must be a quantity, such as 2, 500m or 4Gi");
    return quantity_parse(json->text, value, error);
}

static bool counts_bytes(const char *resource)
{
    return resource != NULL &&
           (strstr(resource, "memory") != NULL || strstr(resource, "storage") != NULL ||
            text_has_prefix(resource, "hugepages-"));
}

struct quantity_text quantity_format(quantity value, const char *resource)
{
    quantity digits = value < 0 ? -value : value;
    const char *suffix = "";
    size_t step = 0;
    if (digits != 0 && counts_bytes(resource) && digits % (1024 * QUANTITY_ONE) == 0) {
        for (digits /= QUANTITY_ONE; digits % 1024 == 0 && step + 1 < ARRAY_LENGTH(binary_suffixes);
             step++)
            digits /= 1024;
        suffix = binary_suffixes[step];
    } else if (digits != 0) {
        for (; digits % 1000 == 0 && step + 1 < ARRAY_LENGTH(decimal_suffixes); step++)
            digits /= 1000;
        suffix = decimal_suffixes[step];
    }

    char number[41] = {0};
    char *first = number + sizeof(number) - 1;
    do {
        *--first = (char)('0' + (int)(digits % 10));
        digits /= 10;
    } while (digits != 0);
    struct quantity_text out;
    stpcpy(stpcpy(stpcpy(out.text, value < 0 ? "-" : ""), first), suffix);
    return out;
}

double quantity_to_double(quantity value)
{
    return (double)value / (double)QUANTITY_ONE;
}

static quantity saturating_product(quantity a, quantity b)
{
    quantity product;
    if (__builtin_mul_overflow(a, b, &product) || product > QUANTITY_HUGE ||
        product < -QUANTITY_HUGE)
        return (a < 0) != (b < 0) ? -QUANTITY_HUGE : QUANTITY_HUGE;
    return product;
}

quantity quantity_times(quantity value, int64_t count)
{
    return saturating_product(value, count);
}

quantity quantity_multiply(quantity a, quantity b)
{
    /* Split so that no partial product overflows before the result itself does. */
    quantity a_whole = a / QUANTITY_ONE;
    quantity b_part = b % QUANTITY_ONE;
    quantity tiny = (a % QUANTITY_ONE) * b_part;
    quantity rounding = tiny < 0 ? 1 - QUANTITY_ONE : QUANTITY_ONE - 1;
    quantity sum = saturating_product(a, b / QUANTITY_ONE) + saturating_product(a_whole, b_part) +
                   (tiny + rounding) / QUANTITY_ONE;
    return saturating_product(sum, 1);
}
