/* Quantities and resource lists. */
#include "harness/tree.h"
#include "sluice/api.h"
#include "support/unit.h"

#define UNITS(count) (QUANTITY_ONE * (count))

static const struct parse_case {
    const char *text;
    quantity want;
} parse_cases[] = {
    {"0", 0},
    {"-0", 0},
    {"+2", UNITS(2)},
    {"007", UNITS(7)},
    {"1.", UNITS(1)},
    {".5", 500000000},
    {"-1.5", -1500000000},
    {"3n", 3},
    {"3u", 3000},
    {"3m", 3000000},
    {"3k", UNITS(3000)},
    {"3M", UNITS(3000000)},
    {"3G", UNITS(3000000000)},
    {"3T", UNITS(3000000000000)},
    {"3P", UNITS(3000000000000000)},
    {"3E", UNITS(3000000000000000000)},
    {"3Ki", UNITS(3072)},
    {"3Mi", UNITS(INT64_C(3) << 20)},
    {"3Gi", UNITS(INT64_C(3) << 30)},
    {"3Ti", UNITS(INT64_C(3) << 40)},
    {"3Pi", UNITS(INT64_C(3) << 50)},
    {"3Ei", UNITS(INT64_C(3) << 60)},
    {"0.1Ki", 102400000000},
    {"0.5Ei", UNITS(INT64_C(1) << 59)},
    {"12e3", UNITS(12000)},
    {"12E+3", UNITS(12000)},
    {"1.5e-3", 1500000},
    {"0e2000000000", 0},
    /* What is finer than a billionth rounds away from zero. */
    {"0.1n", 1},
    {"-0.1n", -1},
    {"1.0000000001", 1000000001},
    {"1e-2000000000", 1},
    {"1.000000000000000000000000000000000000000000000000000", UNITS(1)},
    {"1.000000000000000000000000000000000000000000000000001", UNITS(1) + 1},
    {"0.000000000000000000000000000000000000000000000000005e51", UNITS(5)},
    {"5000000000000000000000000000000000000000000000000000e-51", UNITS(5)},
    /* What is too large is capped. */
    {"9223372036854775806", QUANTITY_MAX - QUANTITY_ONE},
    {"9223372036854775808", QUANTITY_MAX},
    {"8Ei", QUANTITY_MAX},
    {"-9Ei", -QUANTITY_MAX},
    {"1e2000000000", QUANTITY_MAX},
    {"99999999999999999999999999999999999999999999999999Ei", QUANTITY_MAX},
};

START_TEST(parses_as_kubernetes_does)
{
    const struct parse_case *c = &parse_cases[_i];
    struct error error = {0};
    quantity got = -7;
    ck_assert_msg(quantity_parse(c->text, &got, &error), "%s", error.message);
    ck_assert_msg(got == c->want, "%s: got %s", c->text, quantity_format(got, NULL).text);
}
END_TEST

static const char *const malformed[] = {"",    " 1",  "1 ",   "1K",    "1ki",  "1GB",  "1i",
                                        "1e",  "1e+", "1e1k", "1e1.5", "1..2", "--1",  "0x10",
                                        "1,5", "NaN", "1mi",  "1e 3",  "lots", "1_000"};

START_TEST(refuses_and_quotes_what_is_no_quantity)
{
    struct error error = {0};
    quantity got;
    ck_assert_msg(!quantity_parse(malformed[_i], &got, &error), "%s", malformed[_i]);
    ck_assert(text_has_prefix(error.message + 1, malformed[_i]));
}
END_TEST

static const struct format_case {
    quantity value;
    const char *resource, *want;
} format_cases[] = {
    {0, "memory", "0"},
    {1, "cpu", "1n"},
    {1500000000, "cpu", "1500m"},
    {-1500000000, NULL, "-1500m"},
    {UNITS(2000), "cpu", "2k"},
    {UNITS(1024), "cpu", "1024"},
    {UNITS(1024), "memory", "1Ki"},
    {UNITS(1025), "memory", "1025"},
    {UNITS(1000000), "memory", "1M"},
    {UNITS(INT64_C(1536) << 20), "ephemeral-storage", "1536Mi"},
    {UNITS(INT64_C(1) << 30), "hugepages-2Mi", "1Gi"},
    {QUANTITY_MAX, "cpu", "9223372036854775807"},
    {-QUANTITY_HUGE, "cpu", "-316912650057057350374175801344n"},
};

START_TEST(formats_canonically)
{
    const struct format_case *c = &format_cases[_i];
    struct quantity_text got = quantity_format(c->value, c->resource);
    ck_assert_str_eq(got.text, c->want);
}
END_TEST

START_TEST(what_is_formatted_parses_to_the_same)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        quantity value = (quantity)unit_random(&seed, 2000000) - 1000000;
        for (size_t steps = unit_random(&seed, 8); steps > 0; steps--)
            value *= steps <= 3 || round % 2 ? 1000 : 1024;
        struct quantity_text text = quantity_format(value, round % 3 ? "memory" : "cpu");
        struct error error;
        quantity back;
        ck_assert_msg(quantity_parse(text.text, &back, &error) && back == value, "%s", text.text);
    }
}
END_TEST

static const struct product_case {
    const char *name;
    quantity a, b, want;
} product_cases[] = {
    {"whole numbers", UNITS(6), UNITS(7), UNITS(42)},
    {"fractions", 1500000000, 2500000000, 3750000000},
    {"rounds up", 1, 1, 1},
    {"rounds down below zero", -1, 1, -1},
    {"two negatives", -1500000000, -1500000000, 2250000000},
    {"zero", QUANTITY_HUGE, 0, 0},
    {"large, yet exact", QUANTITY_MAX, 500000000, QUANTITY_MAX / 2},
    {"saturates", QUANTITY_MAX, QUANTITY_MAX, QUANTITY_HUGE},
    {"saturates below zero", QUANTITY_HUGE, -QUANTITY_HUGE, -QUANTITY_HUGE},
};

START_TEST(multiplies_either_way_round)
{
    const struct product_case *c = &product_cases[_i];
    ck_assert_msg(quantity_multiply(c->a, c->b) == c->want, "%s", c->name);
    ck_assert_msg(quantity_multiply(c->b, c->a) == c->want, "%s, swapped", c->name);
}
END_TEST

START_TEST(counts_saturate_above_any_quota)
{
    ck_assert(quantity_times(250000000, 6) == 1500000000);
    ck_assert(quantity_times(QUANTITY_MAX, 2) == 2 * QUANTITY_MAX);
    ck_assert(quantity_times(QUANTITY_MAX, INT32_MAX) == QUANTITY_HUGE);
    ck_assert(quantity_times(QUANTITY_MAX, INT64_MAX) == QUANTITY_HUGE);
    ck_assert(quantity_times(QUANTITY_MAX, INT64_MIN) == -QUANTITY_HUGE);
}
END_TEST

START_TEST(lists_are_sorted_and_bounded)
{
    struct arena arena = {0};
    struct error error;
    struct resource_list list;
    struct resource_list same;
    ck_assert(
        resource_list_decode(&arena, tree_yaml(&arena, "{c: 0.5, a: 1k, b: 2}"), &list, &error));
    ck_assert(resource_list_decode(&arena, tree_yaml(&arena, "{a: 1000, b: '2', c: 500m}"), &same,
                                   &error));
    ck_assert_str_eq(list.items[0].name, "a");
    ck_assert(resource_list_equal(&list, &same));
    ck_assert_ptr_null(resource_list_find(&list, "bb"));
    ck_assert(*resource_list_slot(&arena, &list, "bb") == 0);
    ck_assert(resource_list_find(&list, "c")->amount == 500000000);
    ck_assert(!resource_list_equal(&list, &same));

    ck_assert(!resource_list_decode(&arena, tree_yaml(&arena, "{cpu: true}"), &list, &error));
    ck_assert(text_has_prefix(error.message, "cpu: "));
    struct json *many = json_new(&arena, JSON_OBJECT);
    for (int i = 0; i < RESOURCE_LIST_MAX; i++)
        json_put_int(many, arena_format(&arena, "r%d", i), i);
    ck_assert(resource_list_decode(&arena, many, &list, &error));
    ck_assert(resource_list_find(&list, "r200")->amount == UNITS(200));
    json_put_int(many, "more", 1);
    ck_assert(!resource_list_decode(&arena, many, &list, &error));
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("quantity");
    TCase *tcase = unit_case(suite, "quantity");
    UNIT_ADD_TABLE(tcase, parses_as_kubernetes_does, parse_cases);
    UNIT_ADD_TABLE(tcase, refuses_and_quotes_what_is_no_quantity, malformed);
    UNIT_ADD_TABLE(tcase, formats_canonically, format_cases);
    UNIT_ADD_TABLE(tcase, multiplies_either_way_round, product_cases);
    tcase_add_test(tcase, what_is_formatted_parses_to_the_same);
    tcase_add_test(tcase, counts_saturate_above_any_quota);
    tcase_add_test(tcase, lists_are_sorted_and_bounded);
    return suite;
}
