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
    ck_assert_str_eq(arena_join(&arena, "team", "/", "job"), "team/job");
    ck_assert_uint_eq(strlen(arena_format(&arena, "%100000s", "")), 100000);
    arena_release(&arena);
}
END_TEST

static void fill(struct arena *arena, uint64_t seed)
{
    static const size_t sizes[] = {1, 1, 1, 4, 8, 16, 24, 300};
    for (int i = 0; i < 40; i++)
        arena_alloc(arena, unit_random(&seed, 4), sizes[unit_random(&seed, ARRAY_LENGTH(sizes))]);
}

START_TEST(a_reserve_of_its_size_holds_the_same_in_one_chunk)
{
    struct arena grown = {0}, fitted = {0};
    fill(&grown, (uint64_t)_i);
    arena_reserve(&fitted, arena_size(&grown));
    const struct arena_chunk *first = fitted.chunk;
    fill(&fitted, (uint64_t)_i);
    ck_assert_ptr_eq(fitted.chunk, first);
    ck_assert_uint_le(arena_size(&grown), arena_size(&fitted) + 200);
    arena_alloc(&grown, 1, 70000);
    ck_assert_uint_eq(arena_size(&grown), SIZE_MAX);
    arena_release(&grown);
    arena_release(&fitted);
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
    tcase_add_loop_test(tcase, a_reserve_of_its_size_holds_the_same_in_one_chunk, 0, 20);
    tcase_add_test(tcase, an_arena_may_live_in_itself);
    return suite;
}
