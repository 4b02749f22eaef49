/* What the leader patches into a webhook configuration, and what it reads there. */
#include "sluice/config.h"
#include "sluice/webhook/registration.h"
#include "support/unit.h"

#define CLIENT "clientConfig: {service: {name: s, namespace: ns}}"
#define OURS "{name: asks-for-quota, expression: x}"
#define SHIPPED                                                                                    \
    "{name: job.sluice.dev, " CLIENT ", matchConditions: [" OURS "], namespaceSelector: {}}"
#define NAME "key: kubernetes.io/metadata.name"
#define MANAGED "{" NAME ", operator: NotIn, values: [kube-system, own]}"
#define JOB(more)                                                                                  \
    "{name: job.sluice.dev, " CLIENT ", matchConditions: [" OURS more                              \
    "], namespaceSelector: {matchExpressions: [" MANAGED "]}}"
#define UNLABELLED(more)                                                                           \
    "{name: unlabelled-job.sluice.dev, " CLIENT                                                    \
    ", namespaceSelector: {matchExpressions: [" MANAGED more "]}, "                                \
    "objectSelector: {matchExpressions: [{key: kueue.x-k8s.io/queue-name, operator: "              \
    "DoesNotExist}]}}"
#define IN_TEAM ", {" NAME ", operator: In, values: [team]}"
#define EXEMPT                                                                                     \
    ", {name: not-the-manager, expression: 'request.operation == ''CREATE'' || "                   \
    "request.userInfo.username != \"a\\\"b\"'}"

static const struct patch_case {
    const char *name, *stored, *wanted; /* lists of webhooks; wanted is NULL for no patch */
    const char *settings, *namespace, *user, *authorities;
    enum webhook_phase phase;
} patch_cases[] = {
    {"selector", SHIPPED, .wanted = JOB("")},
    {"default queue", SHIPPED, JOB("") ", " UNLABELLED(IN_TEAM), .namespace = "team"},
    {"default queue gone", JOB("") ", " UNLABELLED(IN_TEAM), .wanted = JOB("")},
    {"another order", UNLABELLED(IN_TEAM) ", " JOB(""), .namespace = "team"},
    {"only the mutating one lists namespaces", JOB(""), .namespace = "team",
     .phase = WEBHOOK_VALIDATE},
    {"every Job", SHIPPED, JOB("") ", " UNLABELLED(""), "manageJobsWithoutQueueName: true", "team",
     .phase = WEBHOOK_VALIDATE},
    {"no Job", SHIPPED ", " UNLABELLED(""),
     "{name: job.sluice.dev, " CLIENT ", matchConditions: [" OURS
     "], namespaceSelector: {matchExpressions: [{" NAME ", operator: DoesNotExist}]}}",
     "integrations: {frameworks: [pod]}", .namespace = "team"},
    {"the manager's name is quoted", JOB(", {name: not-the-manager, expression: old}"), JOB(EXEMPT),
     .user = "a\"b", .phase = WEBHOOK_VALIDATE},
    {"an unknown name undoes nothing", JOB(EXEMPT), .phase = WEBHOOK_VALIDATE},
    {"bundle", "{name: other, timeoutSeconds: 1}",
     "{name: other, timeoutSeconds: 1, clientConfig: {caBundle: UEVN}}", .authorities = "PEM"},
    {"someone else's bundle", .stored = "{name: other, clientConfig: {caBundle: UEVN}}"},
};

static struct json *configuration_of(struct arena *arena, const char *webhooks)
{
    struct error error;
    const char *text =
        arena_format(arena, "{metadata: {resourceVersion: '7'}, webhooks: [%s]}", webhooks);
    struct json *documents = yaml_parse(arena, text, strlen(text), &error);
    ck_assert_msg(documents != NULL, "%s", error.message);
    return documents->first;
}

START_TEST(patches_only_what_differs)
{
    const struct patch_case *c = &patch_cases[_i];
    struct arena arena = {0};
    struct error error;
    const char *text =
        arena_format(&arena, "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, %s}",
                     c->settings == NULL ? "" : c->settings);
    struct config *config = config_parse("config", text, strlen(text), "own", NULL, &error);
    ck_assert_msg(config != NULL, "%s", error.message);
    struct registration wanted = {&config->settings, c->authorities, c->user, {0}};
    if (c->namespace != NULL)
        vector_push(&wanted.namespaces, (void *)c->namespace);
    const struct json *patch =
        registration_patch(&arena, &wanted, c->phase, configuration_of(&arena, c->stored));
    struct buffer got = {0};
    json_write(&got, patch);
    ck_assert_msg(json_equal(patch, c->wanted == NULL ? NULL : configuration_of(&arena, c->wanted)),
                  "%s: %s", c->name, got.data);
    ck_assert(patch == NULL || registration_patch(&arena, &wanted, c->phase, patch) == NULL);
    buffer_release(&got);
    vector_release(&wanted.namespaces);
    config_free(config);
    arena_release(&arena);
}
END_TEST

START_TEST(finds_each_host_once)
{
    static const char *const expected[] = {"s.ns.svc", "example.com", "::1", "127.0.0.1"};
    struct arena arena = {0};
    struct vector hosts = {0};
    registration_hosts(&arena,
                       configuration_of(&arena, SHIPPED
                                        ", " SHIPPED
                                        ", {clientConfig: {url: 'https://example.com/a:b'}}, "
                                        "{clientConfig: {url: 'https://[::1]:9443'}}, "
                                        "{clientConfig: {url: 'https://127.0.0.1:1/a'}}, {}"),
                       &hosts);
    ck_assert_uint_eq(hosts.count, ARRAY_LENGTH(expected));
    for (size_t i = 0; i < hosts.count; i++)
        ck_assert_str_eq(hosts.items[i], expected[i]);
    vector_release(&hosts);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("webhook registration");
    TCase *tests = unit_case(suite, "registration");
    UNIT_ADD_TABLE(tests, patches_only_what_differs, patch_cases);
    tcase_add_test(tests, finds_each_host_once);
    return suite;
}
