/* YAML is typed as kubectl types it, and its faults are placed. */
#include "samples.h"

static const struct yaml_case {
    const char *name, *text;
    const char *want; /* the documents, or the error */
} yaml_cases[] = {
    {"nothing", "# a comment\n", "[]"},
    {"empty documents", "---\n---\na: 1\n---\n- b\n...\n", "[{'a':1},['b']]"},
    {"booleans", "[y, Yes, ON, true, n, NO, off, tRue, 'yes']",
     "[[true,true,true,true,false,false,false,'tRue','yes']]"},
    {"nulls", "{a: ~, b: , c: Null, d: '', e: null Null}",
     "[{'a':null,'b':null,'c':null,'d':'','e':'null Null'}]"},
    {"integers", "[+1, -0, 1_000, 0x1F, 017, 0o17, 0b101, 08, 18446744073709551615]",
     "[[1,0,1000,31,15,15,5,8,18446744073709551615]]"},
    {"floats", "[1.0, .5, 1e3, -2.50, 1., 0.1]", "[[1,0.5,1000,-2.5,1,0.1]]"},
    {"text that starts like a number", "- 500m\n- 1.2.3\n- 1:30\n- 2025-01-01\n- 0x\n- 1e\n- :80",
     "[['500m','1.2.3','1:30','2025-01-01','0x','1e',':80']]"},
    {"tags", "[!!str 1, !!int '2', !other 3]", "[['1',2,'3']]"},
    {"keys become strings", "{1: a, on: b}", "[{'1':'a','true':'b'}]"},
    {"block scalars", "a: |\n  1\nb: >-\n  true\n", "[{'a':'1\\n','b':'true'}]"},
    {"BOM and CRLF",
     "\xef\xbb\xbf"
     "a: 1\r\nb: x\r\n",
     "[{'a':1,'b':'x'}]"},
    {"aliases", "{a: &x [1], b: *x, c: [*x]}", "[{'a':[1],'b':[1],'c':[[1]]}]"},
    {"merges", "[&a {x: 1, z: 1}, &b {z: 2, w: 2}, {x: 3, <<: [*a, *b], v: 3}]",
     "[[{'x':1,'z':1},{'z':2,'w':2},{'x':3,'v':3,'z':1,'w':2}]]"},
    {"an anchor inside a merge", "[{<<: &a {x: 1}, z: 2}, *a]", "[[{'z':2,'x':1},{'x':1}]]"},
    {"a quoted merge key", "{'<<': 1}", "[{'<<':1}]"},
    {"duplicate key", "a: 1\nb: 2\na: 3", "line 3: duplicate key \"a\", first given on line 1"},
    {"merge of a scalar", "a:\n  <<: 1", "line 2: << takes a mapping or a list of mappings"},
    {"list as a key", "[a]: 1", "line 1: a key must be a string, a number or a boolean"},
    {"alias inside its anchor", "&a [*a]", "line 1: no anchor &a is complete before its alias"},
    {"alias across documents", "&a 1\n---\n*a",
     "line 3: no anchor &a is complete before its alias"},
    {"infinity", "\n.inf", "line 2: .inf is not a finite number; quote it if it is text"},
    {"wrong tag", "!!int x", "line 1: \"x\" is not a valid !!int"},
    {"tab", "a:\n\tb: 1", "line 2: a tab is used to indent; use spaces"},
    {"no-break space", "a:\u00a0x\nb: 1",
     "line 2: mapping values are not allowed in this context (line 1 has a no-break space)"},
    {"open quote", "a: 'x\n\n",
     "line 3: found unexpected end of stream while scanning a quoted scalar that starts on line 1"},
    {"Latin-1", "a: 1\nb: \xe9\n# more", "line 2: invalid trailing UTF-8 octet"},
};

START_TEST(yaml_is_read_or_refused)
{
    const struct yaml_case *c = &yaml_cases[_i];
    struct arena arena = {0};
    struct error error = {0};
    struct json *documents = yaml_parse(&arena, c->text, strlen(c->text), &error);
    const char *got = documents == NULL ? error.message : sample_show(&arena, documents);
    ck_assert_msg(strcmp(got, c->want) == 0, "%s: %s", c->name, got);
    arena_release(&arena);
}
END_TEST

START_TEST(utf_16_is_read_and_members_have_the_lines_of_their_keys)
{
    static const char text[] = "#\na:\n  b:\n  - 1\n  - 2\n";
    char wide[2 * sizeof(text)] = "\xff\xfe";
    for (size_t i = 0; text[i] != '\0'; i++)
        wide[2 + 2 * i] = text[i];
    struct arena arena = {0};
    struct error error = {0};
    const struct json *root = json_first(yaml_parse(&arena, wide, sizeof(wide), &error));
    ck_assert_str_eq(sample_show(&arena, root), "{'a':{'b':[1,2]}}");
    ck_assert_uint_eq(json_get(root, "a")->line, 2);
    ck_assert_uint_eq(json_at(root, "a.b")->line, 3);
    ck_assert_uint_eq(json_at(root, "a.b")->last->line, 5);
    arena_release(&arena);
}
END_TEST

static void check_refusal(struct buffer *text, const char *want)
{
    struct arena arena = {0};
    struct error error = {0};
    ck_assert_ptr_null(yaml_parse(&arena, text->data, text->length, &error));
    ck_assert_msg(strstr(error.message, want) != NULL, "%s", error.message);
    arena_release(&arena);
    buffer_release(text);
}

START_TEST(limits_hold_through_aliases_too)
{
    struct buffer text = {0};
    buffer_repeat(&text, "[", 100000);
    check_refusal(&text, "line 1: nested more than 128 levels deep");

    buffer_add(&text, "- &a0 x\n");
    for (int i = 0; i < 200; i++)
        buffer_format(&text, "- &a%d [*a%d]\n", i + 1, i);
    check_refusal(&text, "line 129: nested more than 128 levels deep");

    buffer_add(&text, "- &a0 x\n");
    for (int i = 0; i < 60; i++)
        buffer_format(&text, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    check_refusal(&text, "aliases expand to more than 8 MiB");

    buffer_format(&text, "%*s", (int)JSON_MAX_BYTES + 1, "");
    check_refusal(&text, "larger than 8 MiB");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("yaml");
    TCase *tcase = unit_case(suite, "yaml");
    UNIT_ADD_TABLE(tcase, yaml_is_read_or_refused, yaml_cases);
    tcase_add_test(tcase, utf_16_is_read_and_members_have_the_lines_of_their_keys);
    tcase_add_test(tcase, limits_hold_through_aliases_too);
    return suite;
}
