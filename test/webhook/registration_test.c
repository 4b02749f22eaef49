/* What the leader patches into a webhook configuration, and what it reads there. */
#include "harness/tree.h"
#include "sluice/api.h"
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
#define EXEMPT                                                                                     \
    ", {name: not-the-manager, expression: 'request.operation == ''CREATE'' || "                   \
    "request.userInfo.username != \"a\\\"b\"'}"

#define QUOTA "{name: quota.sluice.dev, " CLIENT ", failurePolicy: Ignore}"
#define UNLABELLED "unlabelled-job.sluice.dev"
#define AUTO(name) name ".auto.sluice.dev"
#define NO_QUEUE "{key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}"
#define RULE(group, resource)                                                                      \
    "{apiGroups: [" group "], apiVersions: [v1], resources: [" resource "], "                      \
    "operations: [CREATE], scope: '*'}"

static const struct patch_case {
    const char *name, *stored; /* a list of webhooks */
    const char *webhook;       /* the one to look at */
    const char *wanted;        /* some of its fields, or NULL if it must be absent */
    const char *frameworks, *settings, *namespace, *user, *authorities;
    const char *policies;
    enum webhook_phase phase;
} patch_cases[] = {
    {"selector", SHIPPED, "job.sluice.dev", .wanted = JOB("")},
    {"default queue", SHIPPED, UNLABELLED,
     "{" CLIENT ", namespaceSelector: {matchExpressions: [" MANAGED ", {" NAME
     ", operator: In, values: [team]}]}, objectSelector: {matchExpressions: [" NO_QUEUE
     "]}, rules: [" RULE("batch", "jobs") "]}",
     .namespace = "team"},
    {"default queue gone", SHIPPED ", {name: " UNLABELLED "}", .webhook = UNLABELLED},
    {"only the mutating one lists namespaces", SHIPPED, UNLABELLED, .namespace = "team",
     .phase = WEBHOOK_VALIDATE},
    {"every Job", SHIPPED, UNLABELLED, "{namespaceSelector: {matchExpressions: [" MANAGED "]}}",
     .settings = "manageJobsWithoutQueueName: true", .namespace = "team"},
    {"no Job", SHIPPED, "job.sluice.dev",
     "{namespaceSelector: {matchExpressions: [{" NAME ", operator: DoesNotExist}]}}",
     .frameworks = "pod"},
    {"other kinds with no Job", SHIPPED, AUTO("marked-job"),
     "{namespaceSelector: {matchExpressions: [" MANAGED "]}}", .frameworks = "tekton.dev/taskrun"},
    {"the manager's name is quoted", JOB(", {name: not-the-manager, expression: old}"),
     "job.sluice.dev", JOB(EXEMPT), .user = "a\"b", .phase = WEBHOOK_VALIDATE},
    {"an unknown name undoes nothing", JOB(EXEMPT), "job.sluice.dev", JOB(EXEMPT),
     .phase = WEBHOOK_VALIDATE},
    {"bundle", "{name: other, timeoutSeconds: 1}", "other",
     "{timeoutSeconds: 1, clientConfig: {caBundle: UEVN}}", .authorities = "PEM"},
    {"someone else's bundle", "{name: other, clientConfig: {caBundle: UEVN}}", "other",
     .wanted = "{clientConfig: {caBundle: UEVN}}"},
    {"policies are checked leniently, everywhere", QUOTA, AUTO("policy"),
     "{failurePolicy: Ignore, namespaceSelector: {}}", .phase = WEBHOOK_VALIDATE},
    {"no policy", SHIPPED ", {name: " AUTO("selected-1") "}", .webhook = AUTO("selected-1")},
    {"placement", SHIPPED, AUTO("selected-1"),
     "{rules: [" RULE("batch", "jobs") "], namespaceSelector: {matchExpressions: [" MANAGED
                                       ", {key: a, operator: In, values: [b]}]}, objectSelector: "
                                       "{matchExpressions: [" NO_QUEUE
                                       ", {key: c, operator: Exists}]}}",
     .policies = "{kind: PlacementPolicy, spec: {namespaceSelector: {matchLabels: {a: b}}, "
                 "selector: {matchExpressions: [{key: c, operator: Exists}]}}}"},
    {"policies alike share a webhook", SHIPPED, AUTO("selected-1"),
     "{namespaceSelector: {matchExpressions: [" MANAGED ", {" NAME
     ", operator: In, values: [a, b]}]}}",
     .policies = "{kind: ConcurrencyPolicy, metadata: {namespace: b, name: x}, spec: {limit: 2}}, "
                 "{kind: ConcurrencyPolicy, metadata: {namespace: a, name: x}}, "
                 "{kind: ConcurrencyPolicy, metadata: {namespace: a, name: z}}, "
                 "{kind: ConcurrencyPolicy, metadata: {namespace: c, name: x}, spec: {selector: "
                 "{matchLabels: {a: b}}}}"},
    {"placement by queue needs no webhook of its own", SHIPPED, AUTO("selected-1"),
     .policies = "{kind: PlacementPolicy, spec: {queues: [q]}}"},
    {"a bad selector would spoil the configuration", SHIPPED, AUTO("selected-1"),
     .policies = "{kind: PlacementPolicy, spec: {selector: {matchLabels: {'a b': c}}}}"},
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

static void each(const void *cache, enum kind_id kind,
                 void (*visit)(void *context, const struct object *object), void *context)
{
    VECTOR_FOR_EACH (struct object, object, cache) {
        if (object->kind == kind)
            visit(context, object);
    }
}

static struct vector decode_policies(struct arena *arena, struct decoder *decoder, const char *list)
{
    struct vector policies = {0};
    JSON_FOR_EACH (json, tree_yaml(arena, "[%s]", list == NULL ? "" : list)) {
        enum kind_id kind = KIND_CONCURRENCY_POLICY;
        while (!text_equal(kind_get(kind)->name, tree_text(json, "kind")))
            kind++;
        vector_push(&policies, object_decode(decoder, kind, json));
    }
    return policies;
}

/* The webhooks once they are patched. A second patch must change nothing, in any order of them. */
static const struct json *registered(struct arena *arena, const struct patch_case *c)
{
    struct error error;
    const char *text = arena_format(arena,
                                    "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: "
                                    "Configuration, integrations: {frameworks: [%s]}, %s}",
                                    c->frameworks == NULL ? "batch/job" : c->frameworks,
                                    c->settings == NULL ? "" : c->settings);
    struct config *config = config_parse("config", text, strlen(text), "own", NULL, &error);
    ck_assert_msg(config != NULL, "%s", error.message);
    struct decoder decoder = {.settings = &config->settings};
    struct vector policies = decode_policies(arena, &decoder, c->policies);
    const struct lookup lookup = {.settings = &config->settings, .each = each, .cache = &policies};
    struct registration wanted = {&lookup, c->authorities, c->user, {0}};
    if (c->namespace != NULL)
        vector_push(&wanted.namespaces, (void *)c->namespace);
    const struct json *stored = configuration_of(arena, c->stored);
    const struct json *patch = registration_patch(arena, &wanted, c->phase, stored);
    ck_assert(patch == NULL || text_equal(tree_text(patch, "metadata.resourceVersion"), "7"));
    const struct json *webhooks = json_get(patch == NULL ? stored : patch, "webhooks");
    struct json *rotated = configuration_of(arena, "");
    for (const struct json *webhook = webhooks->first->next; webhook != NULL;
         webhook = webhook->next)
        json_put(json_open_array(rotated, "webhooks"), NULL, webhook);
    json_put(json_open_array(rotated, "webhooks"), NULL, webhooks->first);
    ck_assert_msg(registration_patch(arena, &wanted, c->phase, rotated) == NULL, "%s", c->name);
    VECTOR_FOR_EACH (struct object, policy, &policies)
        object_free(policy);
    vector_release(&policies);
    vector_release(&wanted.namespaces);
    config_free(config);
    return webhooks;
}

START_TEST(patches_only_what_differs)
{
    const struct patch_case *c = &patch_cases[_i];
    struct arena arena = {0};
    const struct json *webhook = tree_find(registered(&arena, c), "name", c->webhook);
    ck_assert_msg((webhook == NULL) == (c->wanted == NULL), "%s: %s", c->name,
                  tree_show(&arena, webhook));
    JSON_FOR_EACH (field, c->wanted == NULL ? NULL : tree_yaml(&arena, "%s", c->wanted))
        ck_assert_msg(json_equal(field, json_get(webhook, field->key)), "%s: %s is %s", c->name,
                      field->key, tree_show(&arena, json_get(webhook, field->key)));
    arena_release(&arena);
}
END_TEST

START_TEST(many_different_policies_share_a_webhook)
{
    struct arena arena = {0};
    struct buffer policies = {0};
    for (int count = 1; count <= 33; count++) {
        buffer_format(&policies,
                      "{kind: PlacementPolicy, metadata: {name: p%d}, spec: {selector: "
                      "{matchLabels: {a: b%d}}}},",
                      count, count);
        if (count < 32)
            continue;
        const struct json *webhooks = registered(
            &arena,
            &(struct patch_case){.name = "many", .stored = SHIPPED, .policies = policies.data});
        ck_assert((tree_find(webhooks, "name", AUTO("selected-32")) != NULL) == (count == 32));
        ck_assert_uint_eq(json_count(json_at(tree_find(webhooks, "name", AUTO("selected-1")),
                                             "objectSelector.matchExpressions")),
                          count == 32 ? 2 : 1);
    }
    buffer_release(&policies);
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
    tcase_add_test(tests, many_different_policies_share_a_webhook);
    tcase_add_test(tests, finds_each_host_once);
    return suite;
}
