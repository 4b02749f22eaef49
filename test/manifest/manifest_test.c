/* Files as people write them: each gives the clean file's objects, or its file, line and cause. */
#include "sluice/manifest.h"

#include "support/scratch.h"
#include "support/unit.h"

static struct manifests manifests;
static struct buffer text;

static void tear_down(void)
{
    manifests_release(&manifests);
    buffer_release(&text);
}

/* "NAME@LINE" for each object, and then each finding. */
static const char *outcome(void)
{
    VECTOR_FOR_EACH (const struct manifest, manifest, &manifests.objects)
        buffer_format(&text, "%s@%u ", manifest_title(&manifests.arena, manifest),
                      manifest_locate(manifest, "metadata.name: cause").line);
    if (manifests.skipped > 0)
        buffer_format(&text, "skipped %zu", manifests.skipped);
    VECTOR_FOR_EACH (const struct finding, finding, &manifests.findings.all)
        finding_render(&text, finding);
    return buffer_text(&text);
}

#define YAML(name) "apiVersion: v1\nkind: K\nmetadata:\n  name: " name "\n"
#define JSON(name)                                                                                 \
    "{\"apiVersion\": \"v1\", \"kind\": \"K\",\n\t\"metadata\": {\"name\": \"" name "\"}}"
#define MARK "\xEF\xBB\xBF"

static const struct {
    const char *text, *outcome;
} cases[] = {
    {"# c\n---\n" YAML("a") "--- # c\n---\n" YAML("b") "...\n", "K a@6 K b@12 "},
    {"%YAML 1.1\n---\n" YAML("a") "...\n%YAML 1.1\n---\n" YAML("b"), "K a@6 K b@13 "},
    {"apiVersion: v1\r\nkind: K\r\n\r\nmetadata:\r  name: a", "K a@5 "},
    {MARK YAML("a") MARK "---\n" MARK YAML("b"), "K a@4 K b@9 "},
    {"kind: List\nitems:\n- &a\n  apiVersion: v1\n  kind: K\n  metadata: {name: a}\n"
     "- {<<: *a, metadata: {name: b}}\n",
     "K a@6 K b@7 "},
    {"{apiVersion: v1, kind: LIST, items: [{apiVersion: v1, kind: K, metadata: {name: a}}]}",
     "K a@1 "},
    {"{apiVersion: v1, kind: KList, items: [{metadata: {name: a}}]}", "K a@1 "},
    {JSON("a") "\n" JSON("\\ud83d\\ude00"), "K a@2 K \xF0\x9F\x98\x80@4 "},
    {"[" JSON("a") ",\n" JSON("b") "]", "K a@2 K b@4 "},
    {JSON("a") "\n---\n" YAML("b"), "K a@2 K b@7 "},
    {"replicas: 2\n---\n" YAML("a"), "K a@6 skipped 1"},
    {"", "f: warning: is empty"},
    {YAML("a") "---\nmetadata:\n\tname: b\n---\n" YAML("c"),
     "K a@4 K c@12 f:7: error: a tab is used to indent; use spaces"},
    {YAML("a") YAML("b"), "f:5: error: duplicate key \"apiVersion\", first given on line 1"},
    {"{\"kind\": \"K\",\n\"kind\": 1}",
     "f:2: error: duplicate key \"kind\", first given on line 1"},
    {"{\"kind\": \"K\"\n\n\"a\": 1}",
     "f:3: error: invalid JSON: after key and value, inside map, I expect ',' or '}'"},
    {"{\"kind\": \"K\",\n\"items\": [\n1",
     "f:3: error: invalid JSON: the text ends inside the value that starts on line 2"},
    {"kind: K\napiversion: v1\n",
     "f:2: error: apiversion: unknown field; did you mean apiVersion?"},
    {"```yaml\n", "f:1: error: a ` starts no value; remove Markdown's fences, or quote it"},
    {"\nmetadata: {name: a}\n", "f:2: error: kind: Required value"},
    {"PK\x03\x04...", "f:1: error: this is a workbook or an archive; save the sheet as CSV"},
    {"\"\\e[2J\": 1\n\"\\e[2J\": 2\n",
     "f:2: error: duplicate key \"\\u001b[2J\", first given on line 1"},
};

START_TEST(a_file_gives_its_objects_or_the_place_of_its_fault)
{
    manifests_parse(&manifests, "f", cases[_i].text, strlen(cases[_i].text));
    ck_assert_str_eq(outcome(), cases[_i].outcome);
}
END_TEST

static const struct {
    const char *mark;
    bool big_endian;
    size_t cut;
    const char *outcome;
} utf16_cases[] = {
    {"\xFF\xFE", false, 0, "K \xC3\xA9@4 "},
    {"\xFE\xFF", true, 0, "K \xC3\xA9@4 "},
    {"\xFF\xFE", false, 1, "f:4: error: is not valid UTF-16; save the file as UTF-8"},
    {"", false, 0,
     "f:1: error: holds a NUL byte; save the file as UTF-8, or as UTF-16 with a byte order mark"},
};

START_TEST(utf16_is_read_by_its_mark)
{
    struct buffer bytes = {0};
    buffer_add(&bytes, utf16_cases[_i].mark);
    for (const char *at = YAML("\xE9"); *at != '\0'; at++)
        buffer_append(&bytes, (const char[]){0, *at, 0} + !utf16_cases[_i].big_endian, 2);
    manifests_parse(&manifests, "f", bytes.data, bytes.length - utf16_cases[_i].cut);
    ck_assert_str_eq(outcome(), utf16_cases[_i].outcome);
    buffer_release(&bytes);
}
END_TEST

START_TEST(the_limit_on_aliases_is_for_the_whole_file)
{
    struct buffer file = {0};
    for (int document = 0; document < 3; document++)
        buffer_format(&file, "---\na: &a x%0*d\nb: [*a, *a, *a]\n", 1 << 20, 0);
    manifests_parse(&manifests, "f", file.data, file.length);
    ck_assert_str_eq(outcome(), "skipped 2f:9: error: aliases expand to more than 8 MiB");
    buffer_release(&file);
}
END_TEST

static const struct {
    const char *path;
    bool recursive;
    const char *outcome;
} folder_cases[] = {
    {".", false, "K a@2 K b@4 "},
    {"./", true, "K a@2 K b@4 K c@4 "},
    {"notes.txt", false, "K d@4 "},
    {"empty", true, "empty: error: holds no .yaml, .yml, .json or .csv file"},
    {"absent.yaml", false, "absent.yaml: error: No such file or directory"},
};

START_TEST(folders_are_read_in_order_of_name)
{
    scratch_write("b.YML", YAML("b"));
    scratch_write("a.json", JSON("a"));
    scratch_write("._b.yaml", "\x01");
    scratch_write("inner/c.yaml", YAML("c"));
    scratch_write("notes.txt", YAML("d"));
    scratch_write("empty/README.md", "");
    manifests_read(&manifests, folder_cases[_i].path, folder_cases[_i].recursive);
    ck_assert_str_eq(outcome(), folder_cases[_i].outcome);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("manifest");
    TCase *tests = unit_case(suite, "text");
    tcase_add_checked_fixture(tests, NULL, tear_down);
    UNIT_ADD_TABLE(tests, a_file_gives_its_objects_or_the_place_of_its_fault, cases);
    UNIT_ADD_TABLE(tests, utf16_is_read_by_its_mark, utf16_cases);
    tcase_add_test(tests, the_limit_on_aliases_is_for_the_whole_file);
    tests = unit_case(suite, "folders");
    tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
    tcase_add_checked_fixture(tests, NULL, tear_down);
    UNIT_ADD_TABLE(tests, folders_are_read_in_order_of_name, folder_cases);
    return suite;
}
