/* Paths that users write. */
#include "samples.h"
#include "support/unit.h"

#define DOCUMENT                                                                                   \
    "{'a':{'b.c/d':1,'list':[{'name':'x','value':2},{'name':'y "                                   \
    "z','n':7,'value':3},null]},'z':null}"

static const struct path_case {
    const char *path;
    const char *want; /* the value, or the start of the error */
    size_t stops_at;  /* 0: at the end */
} path_cases[] = {
    {"a['b.c/d']", "1", 0},
    {"a[\"b.c/d\"]", "1", 0},
    {"a.list[name=x].value", "2", 0},
    {"a.list[name='y z'].value", "3", 0},
    {"a.list[n=7].value", "3", 0},
    {"a.list[1].n:-default", "7", 11},
    {"a.list[2]", "null", 0},
    {"a.list[99999999999999999999]", "null", 0},
    {"a.list[name=w].value", "null", 0},
    {"a.list.name", "null", 0},
    {"a[0]", "null", 0},
    {"z.y", "null", 0},
    {"", "expected the name of a field", 0},
    {"a..b", "expected the name of a field", 2},
    {"a[", "expected a quoted key", 0},
    {"a[b]", "expected a quoted key", 2},
    {"a['b]", "the quote is never closed", 2},
    {"a[b=c)", "expected ]", 5},
    {"a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a", "a path has at most", 63},
};

START_TEST(a_path_finds_its_value_or_names_its_fault)
{
    const struct path_case *c = &path_cases[_i];
    struct arena arena = {0};
    struct json_path path;
    struct error error;
    const char *cursor = c->path;
    const char *got =
        json_path_read(&arena, &cursor, &path, &error)
            ? sample_show(&arena, json_path_follow(&path, sample_parse(&arena, DOCUMENT)))
            : error.message;
    ck_assert_msg(text_has_prefix(got, c->want), "%s: got %s", c->path, got);
    ck_assert_uint_eq(cursor - c->path, c->stops_at != 0 ? c->stops_at : strlen(c->path));
    arena_release(&arena);
}
END_TEST

START_TEST(opening_makes_objects_but_no_list_items)
{
    struct arena arena = {0};
    struct json *document = sample_parse(&arena, "{'list':[{'name':'x'}]}");
    const char *const paths[] = {"list[name=x].a.b", "list[name=y].a.b", "none[0].b"};
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
        const char *cursor = paths[i];
        struct json_path path;
        struct error error;
        ck_assert(json_path_read(&arena, &cursor, &path, &error));
        ck_assert((json_path_open_parent(&path, document) != NULL) == (i == 0));
    }
    ck_assert_str_eq(sample_show(&arena, document), "{'list':[{'name':'x','a':{}}]}");
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("json path");
    TCase *tcase = unit_case(suite, "path");
    UNIT_ADD_TABLE(tcase, a_path_finds_its_value_or_names_its_fault, path_cases);
    tcase_add_test(tcase, opening_makes_objects_but_no_list_items);
    return suite;
}
