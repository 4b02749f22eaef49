/* Arenas hand out zeroed, aligned memory that does not overlap. */
#include "support/unit.h"

START_TEST(allocations_are_zeroed_aligned_and_apart)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 24, 48, 300, 5000, 70000};
    uint64_t seed = (uint64_t)_i;
    struct arena arena = {0};
    for (int round = 0; round < 3; round++) {
        struct {
            char *bytes;
            size_t length;
        } blocks[100];
        for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++) {
            size_t size = sizes[unit_random(&seed, ARRAY_LENGTH(sizes))];
            size_t count = unit_random(&seed, 3);
            char *bytes = arena_alloc(&arena, count, size);
            ck_assert_uint_eq((uintptr_t)bytes % MIN_OF(size & -size, 16), 0);
            blocks[i].bytes = bytes;
            blocks[i].length = count * size;
            ck_assert(count == 0 ||
                      (bytes[0] == 0 && memcmp(bytes, bytes + 1, count * size - 1) == 0));
            memset(bytes, (int)i + 1, count * size);
        }
        for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++) {
            size_t length = blocks[i].length;
            ck_assert(length == 0 || (blocks[i].bytes[0] == (char)(i + 1) &&
                                      blocks[i].bytes[length - 1] == (char)(i + 1)));
        }
        arena_reset(&arena);
    }
    arena_release(&arena);
    ck_assert_ptr_null(arena.chunk);
}
END_TEST

START_TEST(text_is_copied_and_terminated)
{
    struct arena arena = {0};
    ck_assert_ptr_null(arena_text(&arena, NULL));
    ck_assert_str_eq(arena_bytes(&arena, NULL, 0), "");
    ck_assert_str_eq(arena_bytes(&arena, "abcdef", 3), "abc");
    ck_assert_str_eq(arena_format(&arena, "%s-%d", "job", 7), "job-7");
    ck_assert_uint_eq(strlen(arena_format(&arena, "%100000s", "")), 100000);
    arena_release(&arena);
}
END_TEST

START_TEST(an_arena_may_live_in_itself)
{
    struct arena outside = {0};
    struct arena *inside = ARENA_NEW(&outside, struct arena, 1);
    *inside = outside;
    for (int i = 0; i < 100; i++)
        ck_assert_str_eq(arena_text(inside, "some text"), "some text");
    arena_release(inside);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arena");
    TCase *tcase = unit_case(suite, "arena");
    tcase_add_loop_test(tcase, allocations_are_zeroed_aligned_and_apart, 0, 8);
    tcase_add_test(tcase, text_is_copied_and_terminated);
    tcase_add_test(tcase, an_arena_may_live_in_itself);
    return suite;
}
