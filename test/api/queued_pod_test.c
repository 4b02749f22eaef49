/* The role of a pod in its group. */
#include "sluice/api/queued_pod.h"

#include "harness/tree.h"
#include "support/unit.h"

static const struct role_case {
    const char *name, *a, *b;
    bool same;
} role_cases[] = {
    {"images, names and limits are no part of it",
     "{containers: [{name: a, image: x, resources: {requests: {cpu: '1'}}}]}",
     "{containers: [{name: b, image: y, resources: {requests: {cpu: '1'}, limits: {cpu: '2'}}}]}",
     true},
    {"requests are", "{containers: [{resources: {requests: {cpu: '1'}}}]}",
     "{containers: [{resources: {requests: {cpu: '2'}}}]}", false},
    {"and those of init containers", "{initContainers: [{resources: {requests: {cpu: '1'}}}]}",
     "{initContainers: [{}]}", false},
    {"and those of the pod", "{resources: {requests: {cpu: '1'}}}", "{}", false},
    {"and its nodes", "{nodeSelector: {zone: a}}", "{nodeSelector: {zone: b}}", false},
};

START_TEST(pods_share_a_role_if_they_need_the_same)
{
    const struct role_case *c = &role_cases[_i];
    struct arena arena = {0};
    const char *a = pod_role_hash(&arena, tree_yaml(&arena, "%s", c->a));
    const char *b = pod_role_hash(&arena, tree_yaml(&arena, "%s", c->b));
    ck_assert_msg(text_equal(a, b) == c->same, "%s", c->name);
    arena_release(&arena);
}
END_TEST

/* A group that Kueue admitted must take the replacements that Sluice's webhook marks. */
START_TEST(the_hash_is_kueues)
{
    struct arena arena = {0};
    const struct json *spec = tree_yaml(&arena, "{containers: [{resources: {requests: {}}}]}");
    ck_assert_str_eq(pod_role_hash(&arena, spec), "a9f06f3a");
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("queued pod");
    TCase *tcase = unit_case(suite, "roles");
    UNIT_ADD_TABLE(tcase, pods_share_a_role_if_they_need_the_same, role_cases);
    tcase_add_test(tcase, the_hash_is_kueues);
    return suite;
}
