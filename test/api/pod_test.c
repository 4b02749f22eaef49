/* What a pod requests, and which pod specs share a shape. */
#include "harness/configuration.h"
#include "harness/tree.h"
#include "sluice/api.h"
#include "support/unit.h"

#define ASKS(amounts) "{resources: {requests: {" amounts "}}}"
#define CAPPED(amounts) "{resources: {limits: {" amounts "}}}"
#define SIDECAR(amounts) "{restartPolicy: Always, resources: {requests: {" amounts "}}}"
#define MAIN(containers) "containers: [" containers "]"
#define INIT(containers) "initContainers: [" containers "], "

static const struct request_case {
    const char *name, *spec;
    const char *want, *want_error;
    const char *limit_range, *class_overhead, *configuration;
} request_cases[] = {
    {"nothing", MAIN("{}"), .want = ""},
    {"containers add up", MAIN(ASKS("cpu: 1, memory: 1Gi") "," ASKS("cpu: 500m")),
     .want = "cpu: 1500m, memory: 1Gi"},
    {"init containers take turns, resource by resource",
     INIT(ASKS("cpu: 3") "," ASKS("cpu: 2, memory: 1Gi")) MAIN(ASKS("cpu: 1, memory: 2Gi")),
     .want = "cpu: 3, memory: 2Gi"},
    {"a sidecar runs beside the containers", INIT(SIDECAR("cpu: 2")) MAIN(ASKS("cpu: 1")),
     .want = "cpu: 3"},
    {"a sidecar runs beside later init containers",
     INIT(SIDECAR("cpu: 2") "," ASKS("cpu: 5")) MAIN(ASKS("cpu: 1")), .want = "cpu: 7"},
    {"but not beside earlier ones", INIT(ASKS("cpu: 5") "," SIDECAR("cpu: 2")) MAIN(ASKS("cpu: 1")),
     .want = "cpu: 5"},
    {"a limit stands in for a missing request",
     MAIN("{resources: {requests: {cpu: 0}, limits: {cpu: 2, memory: 1Gi}}}"),
     .want = "cpu: 0, memory: 1Gi"},
    {"a request above its limit", MAIN("{resources: {requests: {cpu: 3}, limits: {cpu: 2}}}"),
     .want_error = "cpu (3) is above its limit (2)"},
    {"overhead comes on top", INIT(ASKS("cpu: 3")) MAIN(ASKS("cpu: 1")) ", overhead: {cpu: 1}",
     .want = "cpu: 4"},
    {"the RuntimeClass's overhead counts once", MAIN(ASKS("cpu: 1")) ", overhead: {cpu: 2}",
     .class_overhead = "cpu: 2", .want = "cpu: 3"},

    {"a pod-level request replaces the sum",
     MAIN(ASKS("cpu: 1, memory: 1Gi")) ", resources: {requests: {cpu: 4}}, overhead: {cpu: 1}",
     .want = "cpu: 5, memory: 1Gi"},
    {"a pod-level limit stands in only where no container asks",
     MAIN(ASKS("cpu: 1")) ", resources: {limits: {cpu: 4, memory: 1Gi}}",
     .want = "cpu: 1, memory: 1Gi"},
    {"a pod-level limit stands in before a LimitRange's default",
     MAIN("{}") ", resources: {limits: {cpu: 4}}",
     .limit_range = "{type: Container, defaultRequest: {cpu: 100m}}", .want = "cpu: 4"},
    {"a pod-level limit of huge pages always stands in",
     MAIN(CAPPED("hugepages-2Mi: 2Mi")) ", resources: {limits: {hugepages-2Mi: 8Mi}}",
     .want = "hugepages-2Mi: 8Mi"},
    {"devices are not pod-level resources",
     MAIN(ASKS("example.com/gpu: 8")) ", resources: {requests: {example.com/gpu: 0}}",
     .want = "example.com/gpu: 8"},
    {"containers above the pod's limit", MAIN(ASKS("cpu: 5")) ", resources: {limits: {cpu: 4}}",
     .want_error = "the pod's request of cpu (5)"},

    {"defaults fill each container", INIT(SIDECAR("")) MAIN("{}," ASKS("cpu: 5")),
     .limit_range = "{type: Container, defaultRequest: {cpu: 1}, default: {memory: 1Gi}}",
     .want = "cpu: 7, memory: 3Gi"},
    {"a container's own limit beats a default", MAIN(CAPPED("cpu: 3")),
     .limit_range = "{type: Container, defaultRequest: {cpu: 1}}", .want = "cpu: 3"},
    {"the first default wins", MAIN("{}"),
     .limit_range = "{type: Container, defaultRequest: {cpu: 1}},"
                    "{type: Container, defaultRequest: {cpu: 2}}",
     .want = "cpu: 1"},
    {"a request above the default limit", MAIN(ASKS("cpu: 3")),
     .limit_range = "{type: Container, default: {cpu: 2}}", .want_error = "above its limit (2)"},
    {"bounds are inclusive", MAIN(CAPPED("cpu: 2")),
     .limit_range = "{type: Container, min: {cpu: 2}, max: {cpu: 2}}", .want = "cpu: 2"},
    {"a limit above the maximum", MAIN("{resources: {requests: {cpu: 1}, limits: {cpu: 3}}}"),
     .limit_range = "{type: Container, max: {cpu: 2}}", .want_error = "maximum (2)"},
    {"an init container below the minimum", INIT(ASKS("cpu: 1")) MAIN(ASKS("cpu: 2")),
     .limit_range = "{type: Container, min: {cpu: 2}}", .want_error = "minimum of cpu (2)"},
    {"a pod above the maximum", MAIN(ASKS("cpu: 2") "," ASKS("cpu: 2")),
     .limit_range = "{type: Pod, max: {cpu: 3}}", .want_error = "the pod's request of cpu (4)"},
    {"rules for volumes are passed over", MAIN(ASKS("cpu: 2")),
     .limit_range = "{type: PersistentVolumeClaim, max: {cpu: 1}}", .want = "cpu: 2"},

    {"excluded prefixes", MAIN(ASKS("cpu: 1, example.com/a: 1")),
     .configuration = "excludeResourcePrefixes: [example.]", .want = "cpu: 1"},
    {"transformations replace or retain, and their outputs add up", MAIN(ASKS("a: 2, b: 3, c: 1")),
     .configuration = "transformations: [{input: a, strategy: Replace, outputs: {c: 500m}},"
                      "{input: b, strategy: Retain, outputs: {c: 10}}]",
     .want = "b: 3, c: 32"},
    {"outputs are not transformed again", MAIN(ASKS("a: 2")),
     .configuration = "transformations: [{input: a, strategy: Replace, outputs: {b: 1}},"
                      "{input: b, strategy: Replace, outputs: {c: 1}}]",
     .want = "b: 2"},
    {"one request multiplies another", MAIN(ASKS("a: 2, b: 3")),
     .configuration =
         "transformations: [{input: a, strategy: Replace, multiplyBy: b, outputs: {c: 2}}]",
     .want = "b: 3, c: 12"},
};

static const char *or_empty(const char *text)
{
    return text == NULL ? "" : text;
}

static struct resource_list amounts(struct arena *arena, const char *members)
{
    struct resource_list list;
    struct error error;
    ck_assert(
        resource_list_decode(arena, tree_yaml(arena, "{%s}", or_empty(members)), &list, &error));
    return list;
}

START_TEST(a_pod_requests_what_kubernetes_would_give_it)
{
    const struct request_case *c = &request_cases[_i];
    struct arena arena = {0};
    struct error error = {0};
    struct config *config = configuration_parse(
        tree_yaml(&arena, "{resources: {%s}}", or_empty(c->configuration)), &error);
    ck_assert_msg(config != NULL, "%s", error.message);
    struct decoder decoder = {.settings = &config->settings};
    struct limit_range_object *range = (struct limit_range_object *)object_decode(
        &decoder, KIND_LIMIT_RANGE,
        tree_yaml(&arena, "{spec: {limits: [%s]}}", or_empty(c->limit_range)));
    struct resource_list overhead = amounts(&arena, c->class_overhead);
    struct pod_surroundings surroundings = {.overhead = c->class_overhead ? &overhead : NULL};
    for (size_t i = 0; i < range->rule_count; i++)
        vector_push(&surroundings.limit_rules, &range->rules[i]);
    struct pod_shape *shape = pod_shape_decode(&decoder.shapes, tree_yaml(&arena, "{%s}", c->spec));
    ck_assert_pstr_eq(shape->problem, NULL);

    struct resource_list got = {0};
    bool ok = pod_request(&arena, shape, &surroundings, &config->settings, &got, &error);
    struct resource_list want = amounts(&arena, c->want);
    ck_assert_msg(c->want == NULL ? !ok && strstr(error.message, c->want_error) != NULL
                                  : ok && resource_list_equal(&got, &want),
                  "%s: %s", c->name, ok ? "wrong request" : error.message);

    pod_shape_release(shape);
    pod_shapes_release(&decoder.shapes);
    vector_release(&surroundings.limit_rules);
    object_free(&range->meta);
    config_free(config);
    arena_release(&arena);
}
END_TEST

enum likeness { DIFFERENT, SAME_RESOURCES, EQUAL, SHARED };

static const struct likeness_case {
    const char *name, *a, *b;
    enum likeness want;
} likeness_cases[] = {
    {"images and member order do not matter",
     MAIN("{image: a, resources: {requests: {a: 1, b: 2}}}"),
     MAIN("{image: b, resources: {requests: {b: 2, a: 1}}}"), SHARED},
    {"another spelling", MAIN(ASKS("cpu: 1")), MAIN(ASKS("cpu: 1000m")), EQUAL},
    {"empty or absent", MAIN("{}"), MAIN("{resources: {}}") ", tolerations: []", EQUAL},
    {"other nodes", MAIN("{}"), MAIN("{}") ", nodeSelector: {a: b}", SAME_RESOURCES},
    {"other tolerations", MAIN("{}"), MAIN("{}") ", tolerations: [{key: a}]", SAME_RESOURCES},
    {"another amount", MAIN(ASKS("cpu: 1")), MAIN(ASKS("cpu: 2")), DIFFERENT},
    {"a sidecar", INIT(ASKS("cpu: 1")) MAIN("{}"), INIT(SIDECAR("cpu: 1")) MAIN("{}"), DIFFERENT},
    {"a RuntimeClass", MAIN("{}"), MAIN("{}") ", runtimeClassName: kata", DIFFERENT},
};

START_TEST(shapes_are_as_alike_as_their_pods)
{
    const struct likeness_case *c = &likeness_cases[_i];
    struct arena arena = {0};
    struct pod_shapes pool = {0};
    struct pod_shape *a = pod_shape_decode(&pool, tree_yaml(&arena, "{%s}", c->a));
    struct pod_shape *b = pod_shape_decode(&pool, tree_yaml(&arena, "{%s}", c->b));
    ck_assert_msg(pod_shape_same_resources(a, b) == (c->want >= SAME_RESOURCES) &&
                      pod_shape_equal(a, b) == (c->want >= EQUAL) && (c->want != SHARED || a == b),
                  "%s", c->name);
    pod_shape_release(a);
    pod_shape_release(b);
    ck_assert_uint_eq(pool.by_key.count, 0);
    pod_shapes_release(&pool);
    arena_release(&arena);
}
END_TEST

static const struct neighbour_case {
    const char *odd, *plain;
} neighbour_cases[] = {
    {"nodeSelector: {a: b, c: null}", "nodeSelector: {a: b}"},
    {MAIN(ASKS("cpu: 1, memory: null")), MAIN(ASKS("cpu: 1"))},
    {MAIN(ASKS("cpu: 1, pods: null")), MAIN(ASKS("cpu: 1"))},
    {"resourceClaims: {a: null}", "resourceClaims: {}"},
};

START_TEST(one_tenants_odd_spec_does_not_spoil_anothers_shape)
{
    const struct neighbour_case *c = &neighbour_cases[_i];
    struct arena arena = {0};
    struct pod_shapes shared = {0};
    struct pod_shapes private = {0};
    struct pod_shape *odd = pod_shape_decode(&shared, tree_yaml(&arena, "{%s}", c->odd));
    struct pod_shape *beside = pod_shape_decode(&shared, tree_yaml(&arena, "{%s}", c->plain));
    struct pod_shape *alone = pod_shape_decode(&private, tree_yaml(&arena, "{%s}", c->plain));
    ck_assert_msg(pod_shape_equal(beside, alone), "%s", c->odd);
    pod_shape_release(odd);
    pod_shape_release(beside);
    pod_shape_release(alone);
    pod_shapes_release(&shared);
    pod_shapes_release(&private);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pod");
    TCase *tcase = unit_case(suite, "pod");
    UNIT_ADD_TABLE(tcase, a_pod_requests_what_kubernetes_would_give_it, request_cases);
    UNIT_ADD_TABLE(tcase, shapes_are_as_alike_as_their_pods, likeness_cases);
    UNIT_ADD_TABLE(tcase, one_tenants_odd_spec_does_not_spoil_anothers_shape, neighbour_cases);
    return suite;
}
