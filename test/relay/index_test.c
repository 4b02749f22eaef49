/* Reading a job's list of artifacts back from a store, where anything may have happened to it. */
#include "../../pkg/relay/index.h"

#include "support/unit.h"

#define INDEX(first, second, log)                                                                  \
    "{\"artifacts\":[{\"size\":" first "},{\"size\":" second "}],\"logBytes\":" log                \
    ",\"whole\":true,\"message\":\"\"}"

static const struct index_case {
    const char *name, *text;
    int64_t want_bytes; /* negative: damaged */
} cases[] = {
    {"sound", INDEX("1", "2", "7"), 3},
    {"the largest sum", INDEX("9223372036854775806", "1", "7"), INT64_MAX},
    {"a sum that overflows", INDEX("9223372036854775807", "1", "7"), -1},
    {"a negative size", INDEX("5", "-1", "7"), -1},
    {"a negative log", INDEX("1", "2", "-9223372036854775808"), -1},
    {"cut short", "{\"artifacts\":[", -1},
};

START_TEST(a_damaged_index_gives_no_news)
{
    const struct index_case *c = &cases[_i];
    struct arena arena = {0};
    struct runner_news news = {.artifact_bytes = -1};
    bool ok = index_read(&arena, c->text, strlen(c->text), &news);
    ck_assert_msg(ok == (c->want_bytes >= 0), "%s", c->name);
    ck_assert_int_eq(news.artifact_bytes, c->want_bytes);
    ck_assert_int_eq(news.log_bytes, ok ? 7 : 0);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("artifact index");
    UNIT_ADD_TABLE(unit_case(suite, "reading"), a_damaged_index_gives_no_news, cases);
    return suite;
}
