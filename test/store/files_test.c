/* Artifact names, and that opening one stays inside its folder. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sluice/store/files.h"
#include "support/scratch.h"
#include "support/unit.h"

static const struct name_case {
    const char *name;
    bool safe;
} name_cases[] = {
    {"a", true},         {"a/b c/é", true}, {".a/..b/...", true}, {"-rf", true},   {"", false},
    {"/a", false},       {"a/", false},     {"a//b", false},      {".", false},    {"..", false},
    {"../a", false},     {"a/../b", false}, {"a/./b", false},     {"a/..", false}, {"a\nb", false},
    {"a\033[2J", false}, {"a\xff", false},  {"a\xc2\x9b", false},
};

START_TEST(a_name_is_relative_and_printable)
{
    struct error error;
    ck_assert_msg(artifact_name_check(name_cases[_i].name, &error) == name_cases[_i].safe, "'%s'",
                  name_cases[_i].name);
}
END_TEST

START_TEST(a_name_has_a_limit)
{
    char name[ARTIFACT_MAX_NAME_BYTES + 2] = "";
    struct error error;
    memset(name, 'a', ARTIFACT_MAX_NAME_BYTES);
    ck_assert(artifact_name_check(name, &error));
    name[ARTIFACT_MAX_NAME_BYTES] = 'a';
    ck_assert(!artifact_name_check(name, &error));
}
END_TEST

static const struct open_case {
    const char *name, *want_error;
} open_cases[] = {
    {"new/deep/file", ""},
    {"../outside/file", "the name must be relative"},
    {"to-folder/file", "a symbolic link"},
    {"to-folder/new/file", "a symbolic link"},
    {"to-file", "a symbolic link"},
    {"to-nothing", "a symbolic link"},
    {"plain/file", "Not a directory"},
};

START_TEST(writing_follows_no_link)
{
    const struct open_case *c = &open_cases[_i];
    scratch_write("outside/file", "kept");
    scratch_write("inside/plain", "");
    ck_assert_int_eq(symlink("../outside", "inside/to-folder"), 0);
    ck_assert_int_eq(symlink("../outside/file", "inside/to-file"), 0);
    ck_assert_int_eq(symlink("../outside/new", "inside/to-nothing"), 0);
    struct error error = {0};
    int folder = open("inside", O_PATH);
    int file = artifact_open(folder, c->name, O_WRONLY | O_CREAT | O_TRUNC, 0666, &error);
    ck_assert_msg((file >= 0) == (c->want_error[0] == '\0'), "%s: %s", c->name, error.message);
    ck_assert_msg(text_has_prefix(error.message, c->want_error), "%s: %s", c->name, error.message);
    struct stat status;
    ck_assert(stat("outside/file", &status) == 0 && status.st_size == 4);
    ck_assert_int_ne(stat("outside/new", &status), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("artifact files");
    TCase *tcase = unit_case(suite, "files");
    tcase_add_checked_fixture(tcase, scratch_enter, scratch_leave);
    UNIT_ADD_TABLE(tcase, a_name_is_relative_and_printable, name_cases);
    tcase_add_test(tcase, a_name_has_a_limit);
    UNIT_ADD_TABLE(tcase, writing_follows_no_link, open_cases);
    return suite;
}
