/* Schemas: that ours can all be applied, the CEL behind them, and the messages. */
#include "harness/tree.h"
#include "sluice/schema.h"
#include "support/unit.h"

static struct arena arena;
static struct schemas *schemas;
static struct buffer faults;

static void set_up(void)
{
    schemas = schemas_new();
}

static void tear_down(void)
{
    schemas_free(schemas);
    buffer_release(&faults);
    arena_release(&arena);
}

static void keep_fault(void *context, uint32_t line, const char *message)
{
    (void)context;
    buffer_format(&faults, "%s%u %s", faults.length == 0 ? "" : "\n", line, message);
}

static bool apply(struct json *object, const struct json *old)
{
    const struct schema *schema =
        schemas_find(schemas, tree_text(object, "apiVersion"), tree_text(object, "kind"));
    return schema_enforce(schema, object, old, &(struct schema_faults){.report = keep_fault});
}

static void add_kind(const struct json *spec_schema)
{
    struct json *crd = tree_yaml(
        &arena, "spec: {group: example.com, names: {kind: Thing}, versions: [{name: v1, schema:"
                " {openAPIV3Schema: {type: object, properties: {apiVersion: {}, kind: {}}}}}]}");
    json_put(tree_open(json_at(crd, "spec.versions")->first, "schema.openAPIV3Schema.properties"),
             "spec", spec_schema);
    schemas_add(schemas, crd);
}

static void add_kind_with_rule(const char *rule)
{
    struct json *schema =
        tree_yaml(&arena, "{type: object, x-kubernetes-preserve-unknown-fields: true, properties:"
                          " {set: {type: array, x-kubernetes-list-type: set}}}");
    json_put_text(json_open_object(json_open_array(schema, "x-kubernetes-validations"), NULL),
                  "rule", rule);
    add_kind(schema);
}

START_TEST(every_keyword_pattern_and_rule_of_the_crds_is_understood)
{
    struct error error = {0};
    ck_assert_msg(schemas_audit(schemas, &error), "%s", error.message);
    ck_assert(schemas_find(schemas, "kueue.x-k8s.io/v1beta2", "LocalQueue")->namespaced);
}
END_TEST

static const struct {
    const char *schema, *fault;
} audit_cases[] = {
    {"{type: string, x-kubernetes-validations: [{rule: 'self.lowerAscii() == self'}]}",
     "Thing.spec: unsupported function \"lowerAscii\""},
    {"{items: {x-kubernetes-validations: [{rule: 'self % 2 == 0'}]}}",
     "Thing.spec[]: unsupported syntax at \"% 2 == 0\""},
    {"{x-kubernetes-validations: [{rule: 'self < 1.5'}]}",
     "Thing.spec: unsupported field name \"5\""},
    {"{x-kubernetes-validations: [{rule: 'type(self) == int'}]}",
     "Thing.spec: unsupported function \"type\""},
    {"{x-kubernetes-validations: [{rule: 'self.all(a, true) && a'}]}",
     "Thing.spec: unknown name \"a\""},
    {"{x-kubernetes-validations: [{rule: 'self.map(a, true, a) == []'}]}",
     "Thing.spec: unsupported arguments of \"map\""},
    {"{x-kubernetes-validations: [{rule: 'all(a, a.b, true)'}]}",
     "Thing.spec: a receiver is needed by \"all\""},
    {"{x-kubernetes-validations: [{rule: 'true', optionalOldSelf: true}]}",
     "Thing.spec: a rule has the unsupported field optionalOldSelf"},
    {"{oneOf: []}", "Thing.spec: unsupported oneOf"},
    {"{format: ipv4}", "Thing.spec: unsupported format"},
    {"{pattern: '('}", "Thing.spec: unsupported pattern"},
};

START_TEST(the_audit_names_what_is_not_understood)
{
    struct error error = {0};
    add_kind(tree_yaml(&arena, "%s", audit_cases[_i].schema));
    ck_assert(!schemas_audit(schemas, &error));
    ck_assert_str_eq(error.message, audit_cases[_i].fault);
}
END_TEST

#define THING "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: "

/* A rule that fails holds neither as it is nor negated. */
static const struct {
    const char *rule;
    enum { FALSE, TRUE, FAILS } result;
} rule_cases[] = {
    {"1 + 2 * 3 == 7 && 10 - 2 - 3 == 5 && -self.count < 0", TRUE},
    {"self.count <= 2 || self.count >= 4 || self.count > 3 || self.count != 3", FALSE},
    {"9223372036854775807 + 1 > 0", FAILS},
    {"self.absent == 1", FAILS},
    {"self.absent == 1 || true", TRUE},
    {"self.absent == 1 && false", FALSE},
    {"self.absent == 1 || false", FAILS},
    {"has(self.count) && !has(self.absent) && self.__namespace__ == 'ns'", TRUE},
    {"self.?absent.?deeper.orValue(4) == 4 && self.?count.hasValue()", TRUE},
    {"self.?absent == oldSelf.?absent && self.?count != oldSelf.?count", TRUE},
    {"self.count == 1 ? false : self.count == 3 ? true : false", TRUE},
    {"self.list == oldSelf.list", FALSE},
    {"self.set == oldSelf.set", TRUE},
    {"self.list[1] == 2 && self.map['k'] == 'v' && 'k' in self.map && !(3 in self.list)", TRUE},
    {"self.list[2] == 2", FAILS},
    {"self.list.all(a, self.list.exists(b, b > a))", FALSE},
    {"self.list.map(a, a * 2) == [2, 4] && self.list.filter(a, a > 1) + [5] == [2, 5]", TRUE},
    {"self.list.exists_one(a, a > 0)", FALSE},
    {"self.map.all(key, key == 'k')", TRUE},
    {"size(self.text) == 3 && size(bytes(self.text)) == 4 && self.list.size() == 2", TRUE},
    {"self.text.startsWith('é') && self.text.endsWith('2') && self.text.contains('1')", TRUE},
    {"int(self.text.substring(1, 3)) == 12 && self.text.matches('^.[0-9]+$')", TRUE},
    {"int(self.text) == 12", FAILS},
    {"self.line.matches('^a$')", FALSE},
    {"duration('90s') > duration('1m') && 'a' < 'b' && 'it\\'s' == \"it's\"", TRUE},
};

START_TEST(rules_evaluate_as_cel_defines)
{
    for (int negated = 0; negated <= 1; negated++) {
        struct error error = {0};
        add_kind_with_rule(arena_format(&arena, "%s(%s)", negated ? "!" : "", rule_cases[_i].rule));
        ck_assert_msg(schemas_audit(schemas, &error), "%s", error.message);
        bool holds =
            apply(tree_yaml(&arena, THING "{count: 3, list: [1, 2], set: [1, 2], text: é12,"
                                          " map: {k: v}, namespace: ns, line: \"a\\n\"}}"),
                  tree_yaml(&arena, THING "{count: 2, list: [2, 1], set: [2, 1]}}"));
        ck_assert_msg(holds == (rule_cases[_i].result == (negated ? FALSE : TRUE)), "%s%s",
                      negated ? "not " : "", rule_cases[_i].rule);
    }
}
END_TEST

#define QUEUE "apiVersion: kueue.x-k8s.io/v1beta2\nkind: ClusterQueue\nmetadata: {name: a}\nspec:\n"
#define QUOTA(fields)                                                                              \
    QUEUE "  resourceGroups:\n  - coveredResources: [cpu]\n    flavors:\n    - name: f\n"          \
          "      resources:\n      - {name: cpu, " fields "}\n"
#define RESOURCE "10 spec.resourceGroups[0].flavors[0].resources[0]."

static const struct {
    const char *object, *faults;
} message_cases[] = {
    {QUEUE "  cohort: a\n  StopPolicy: Hold\n  colour: red\n",
     "5 spec.cohort: unknown field; did you mean cohortName?\n"
     "6 spec.StopPolicy: unknown field; did you mean stopPolicy?\n"
     "7 spec.colour: unknown field"},
    {QUEUE "  preemption:\n  withinClusterQueue: Never\n",
     "6 spec.withinClusterQueue: unknown field; did you mean preemption.withinClusterQueue?"},
    {QUEUE "  queueingStrategy: StrictFifo\n",
     "5 spec.queueingStrategy: Unsupported value \"StrictFifo\"; did you mean StrictFIFO?"},
    {QUEUE "  cohortName: no\n",
     "5 spec.cohortName: must be of type string, but is the boolean false; put it in quotes"},
    {QUOTA("nominalQuata: 1"), RESOURCE "nominalQuata: unknown field; did you mean nominalQuota?"},
    {QUOTA("nominalQuota: 4GB"),
     RESOURCE "nominalQuota: \"4GB\" must be a quantity such as 4, 500m or 16Gi"},
    {QUOTA("nominalQuota: 1, borrowingLimit: 1"),
     "5 spec.resourceGroups: borrowingLimit and lendingLimit need a cohortName"},
};

START_TEST(faults_name_their_line_field_and_cause)
{
    ck_assert(!apply(tree_yaml(&arena, "%s", message_cases[_i].object), NULL));
    ck_assert_str_eq(buffer_text(&faults), message_cases[_i].faults);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("schema");
    TCase *tests = unit_case(suite, "schema");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, every_keyword_pattern_and_rule_of_the_crds_is_understood);
    UNIT_ADD_TABLE(tests, the_audit_names_what_is_not_understood, audit_cases);
    UNIT_ADD_TABLE(tests, rules_evaluate_as_cel_defines, rule_cases);
    UNIT_ADD_TABLE(tests, faults_name_their_line_field_and_cause, message_cases);
    return suite;
}
