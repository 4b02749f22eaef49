/* Times and durations to and from text. */
#include "support/unit.h"

static const struct time_case {
    const char *name, *text;
    const char *want; /* NULL if it is refused */
} time_cases[] = {
    {"leap day", "2024-02-29T23:59:59Z", "2024-02-29T23:59:59.000000Z"},
    {"long fraction", "2025-01-02T03:04:05.1234567891234Z", "2025-01-02T03:04:05.123456Z"},
    {"east", "2025-01-01T00:30:00+01:00", "2024-12-31T23:30:00.000000Z"},
    {"west", "2024-12-31T23:00:00-05:30", "2025-01-01T04:30:00.000000Z"},
    {"Go's zero time", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00.000000Z"},
    {"far future", "9999-12-31T23:59:59Z", "2200-01-01T00:00:00.000000Z"},
    {"no leap day in 2100", "2100-02-29T00:00:00Z", NULL},
    {"month 0", "2025-00-01T00:00:00Z", NULL},
    {"hour 24", "2025-01-01T24:00:00Z", NULL},
    {"no zone", "2025-01-01T00:00:00", NULL},
    {"empty fraction", "2025-01-01T00:00:00.Z", NULL},
    {"trailing text", "2025-01-01T00:00:00Zx", NULL},
    {"date only", "2025-01-01", NULL},
    {"absent", NULL, NULL},
};

START_TEST(times_are_read_as_rfc_3339)
{
    const struct time_case *c = &time_cases[_i];
    int64_t time = 0;
    ck_assert_msg(time_parse(c->text, &time) == (c->want != NULL), "%s", c->name);
    struct time_text got = time_format_micro(time);
    ck_assert_msg(c->want == NULL || strcmp(got.text, c->want) == 0, "%s: %s", c->name, got.text);
}
END_TEST

static const struct duration_case {
    const char *text;
    const char *want; /* formatted again, or part of the error */
    bool refused;
} duration_cases[] = {
    {"0", "0s", false},
    {"90s", "1m30s", false},
    {"1.5h", "1h30m0s", false},
    {"1h30m.25s", "1h30m0.25s", false},
    {"-1500us", "-1.5ms", false},
    {"1\u00b5s7ns", "1.007\u00b5s", false},
    {"2562047h47m16.854775807s", "2562047h47m16.854775807s", false},
    {"2562047h47m16.854775808s", "292 years", true},
    {"99999999999999999999ns", "292 years", true},
    {"5", "\"5\" is not a duration", true},
    {"1d", "the units are", true},
    {"5 m", "not a duration", true},
    {"5min", "not a duration", true},
    {".s", "not a duration", true},
    {"", "not a duration", true},
};

START_TEST(durations_are_read_as_in_go)
{
    const struct duration_case *c = &duration_cases[_i];
    struct error error = {0};
    int64_t duration = 0;
    ck_assert_msg(duration_parse(c->text, &duration, &error) != c->refused, "%s", c->text);
    struct time_text got = duration_format(duration);
    if (c->refused)
        ck_assert_msg(strstr(error.message, c->want) != NULL, "%s", error.message);
    else
        ck_assert_str_eq(got.text, c->want);
}
END_TEST

START_TEST(what_is_written_reads_back)
{
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        struct error error;
        int64_t time = (int64_t)unit_random(&seed, INT32_MAX) * 3 * SECOND, read = -1;
        ck_assert(time_parse(time_format(time + SECOND - 1).text, &read) && read == time);
        int64_t duration = (int64_t)(seed >> (1 + i % 63));
        ck_assert(duration_parse(duration_format(duration).text, &read, &error));
        ck_assert_int_eq(read, duration);
    }
}
END_TEST

START_TEST(adding_saturates)
{
    ck_assert_int_eq(time_add(5, -2), 3);
    ck_assert_int_eq(time_add(5, TIME_NEVER), TIME_NEVER);
    ck_assert_int_eq(time_add(-5, INT64_MIN), INT64_MIN);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("time");
    TCase *tcase = unit_case(suite, "time");
    UNIT_ADD_TABLE(tcase, times_are_read_as_rfc_3339, time_cases);
    UNIT_ADD_TABLE(tcase, durations_are_read_as_in_go, duration_cases);
    tcase_add_test(tcase, what_is_written_reads_back);
    tcase_add_test(tcase, adding_saturates);
    return suite;
}
