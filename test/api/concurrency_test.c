/* Group templates, the faults of policies and annotations, and the examples in the manual. */
#include <stdio.h>

#include "harness/tree.h"
#include "harness/types.h"
#include "sluice/api.h"
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"
#include "sluice/cache.h"
#include "sluice/schema.h"
#include "support/unit.h"

#define RUN                                                                                         \
    "{metadata: {name: r, namespace: ci, uid: r, labels: {stage: deploy, a.b/c: dotted, none: '',"  \
    " tool: terraform, purpose: %s, run-policy: SerialLatestOnly, tekton.dev/pipelineTask: "        \
    "migrate}, annotations: {sluice.dev/user: ada, example.com/state-key: net/eu}}, spec: {"        \
    "pipelineRef: {name: build}, retries: 3, fast: false, params: [{name: branch, value: fix/ü}, " \
    "{name: repo-url, value: 'https://example.com/a.git'}, {name: list, value: [a]}]}}"

struct fixture {
    struct settings settings;
    struct cache *cache;
    struct arena arena;
};

static void ignore(void *context, const struct object *old, const struct object *new)
{
    (void)context, (void)old, (void)new;
}

static const struct object *put(struct fixture *fixture, enum kind_id kind, const struct json *json)
{
    const char *namespace = tree_text(json, "metadata.namespace");
    const char *name = tree_text(json, "metadata.name");
    cache_watch_event(fixture->cache, kind, true, json);
    cache_watch_event(fixture->cache, kind, false, json);
    return cache_find(fixture->cache, kind, namespace, name);
}

static void open_fixture(struct fixture *fixture)
{
    *fixture = (struct fixture){
        .settings = {.batch_jobs = true, .pipeline_runs = true, .task_runs = true}};
    fixture->cache = cache_new(&fixture->settings, ignore, NULL);
    put(fixture, KIND_NAMESPACE,
        tree_yaml(&fixture->arena, "{metadata: {name: ci, labels: {environment: production}}}"));
    put(fixture, KIND_PIPELINE,
        tree_yaml(&fixture->arena, "{metadata: {name: build, namespace: ci, uid: uid-1}}"));
}

static void close_fixture(struct fixture *fixture)
{
    cache_free(fixture->cache);
    arena_release(&fixture->arena);
}

static struct group_subject subject_of(struct fixture *fixture, enum kind_id kind,
                                       const struct json *json)
{
    const struct job_object *job = (const struct job_object *)put(fixture, kind, json);
    return (struct group_subject){cache_lookup(fixture->cache), &job->meta, &job->traits, json};
}

static const struct template_case {
    const char *template, *name, *fault;
} template_cases[] = {
    {"plain $ (text)", .name = "plain $ (text)"},
    {"$$(metadata.name)$(metadata.name)$", .name = "$(metadata.name)r$"},
    {"$(metadata.namespace)-$(spec.pipelineRef.name)", .name = "ci-build"},
    {"$(metadata.labels['a.b/c'])", .name = "dotted"},
    {"$(spec.params[name=branch].value) $(spec.params[0].name)", .name = "fix/ü branch"},
    {"$(spec.retries)/$(spec.fast)", .name = "3/false"},
    {"$(parent.kind) $(parent.name) $(parent.uid) $(user.name)",
     .name = "Pipeline build uid-1 ada"},
    {"$(spec.absent:-a:-b c)$(metadata.labels.none:-d)$(spec.absent:-)", .name = "a:-b cd"},
    {"$(metadata.name:-unused)", .name = "r"},
    {"x$(spec.absent)", .fault = "the PipelineRun has no spec.absent"},
    {"x$(metadata.labels.none)", .fault = "has no metadata.labels.none"},
    {"$(spec.absent:-)", .fault = "the name would be empty"},
    {"$(spec.params[name=list].value:-x)", .fault = "is not text, a number, true or false"},
    {"", .fault = "at character 1: it is empty"},
    {"ü-$(metadata.name", .fault = "at character 3: this $( is never closed"},
    {"$()", .fault = "at character 3: expected the name of a field"},
    {"$(metadata..name)", .fault = "at character 12: expected the name of a field"},
    {"$(metadata.name )", .fault = "at character 16: expected ) or :-"},
    {"$(metadata.labels[a.b])", .fault = "at character 19: expected a quoted key"},
    {"$(parent.namespace)", .fault = "at character 3: parent.namespace is not a path"},
    {"$(params.branch)", .fault = "at character 3: params.branch is not a path"},
    {"$(spec.a:-$(spec.b))", .fault = "at character 12: a default is plain text"},
};

static const char *render(struct fixture *fixture, const char *text, struct error *error)
{
    struct group_subject run =
        subject_of(fixture, KIND_PIPELINE_RUN, tree_yaml(&fixture->arena, RUN, "preview"));
    struct group_template template;
    struct group_name name;
    return group_template_parse(&fixture->arena, text, &template, error) &&
                   group_template_render(&fixture->arena, &template, &run, &name, error)
               ? name.text
               : NULL;
}

START_TEST(a_template_gives_a_name_or_its_fault)
{
    const struct template_case *c = &template_cases[_i];
    struct fixture fixture;
    open_fixture(&fixture);
    struct error error = {0};
    ck_assert_pstr_eq(render(&fixture, c->template, &error), c->name);
    ck_assert_msg(c->fault == NULL || strstr(error.message, c->fault) != NULL, "%s: got '%s'",
                  c->template, error.message);
    close_fixture(&fixture);
}
END_TEST

START_TEST(names_and_templates_have_their_stated_lengths)
{
    struct fixture fixture;
    open_fixture(&fixture);
    struct arena *arena = &fixture.arena;
    struct error error = {0};
    ck_assert_uint_eq(strlen(render(&fixture, arena_format(arena, "%0512d", 0), &error)), 512);
    ck_assert_ptr_null(render(&fixture, arena_format(arena, "%0600d", 0), &error));
    ck_assert_str_eq(error.message, "at character 513: a group's name has at most 512 bytes");
    ck_assert_ptr_null(render(&fixture, arena_format(arena, "%0511d$(user.name)", 0), &error));
    ck_assert_str_eq(error.message, "the name would be longer than 512 bytes");
    ck_assert_ptr_null(render(&fixture, arena_format(arena, "$(spec.a:-%01100d)", 0), &error));
    ck_assert_str_eq(error.message, "at character 1025: a template has at most 1024 bytes");
    close_fixture(&fixture);
}
END_TEST

static const struct label policy_faults[] = {
    {"{kinds: [Job, Pipelinerun]}",
     "spec.kinds[1]: Pipelinerun is not an enabled kind of job; did you mean PipelineRun?"},
    {"{selector: {matchExpressions: [{key: a, operator: Gt}]}}",
     "spec.selector.matchExpressions[0]"},
    {"{group: '$(x'}", "spec.group: at character 3: x is not a path"},
    {"{limit: -1}", "spec.limit: \"-1\" is not a whole number"},
    {"{maxQueued: 1.5}", "spec.maxQueued: \"1.5\" is not a whole number"},
    {"{policy: enqueue}", "spec.policy: \"enqueue\" is not one of Allow, Enqueue"},
    {"{order: Random}", "spec.order: \"Random\" is not one of Arrival, Priority"},
    {"{maxWait: 2d}", "spec.maxWait: \"2d\" is not a duration"},
    {"{maxRunTime: 0s}", "spec.maxRunTime: must be above 0"},
    {"{policy: Replace, preemption: LowerPriority}", "spec.preemption: LowerPriority needs"},
};

START_TEST(a_policy_names_its_fault)
{
    struct fixture fixture;
    open_fixture(&fixture);
    const struct object *policy =
        put(&fixture, KIND_CONCURRENCY_POLICY,
            tree_yaml(&fixture.arena, "{metadata: {name: p, namespace: ci}, spec: %s}",
                      policy_faults[_i].key));
    ck_assert_ptr_nonnull(policy->problems);
    ck_assert_msg(text_has_prefix(policy->problems->message, policy_faults[_i].value), "got '%s'",
                  policy->problems->message);
    close_fixture(&fixture);
}
END_TEST

/* What each example of the manual, by its name, makes of the run above or of its own Job. */
static const struct label examples[] = {
    {"deploy-", "production: Enqueue 1"},
    {"per-pipeline", "ci-build: Enqueue 3"},
    {"production-deploys", "production: Enqueue 1"},
    {"terraform", "state/net/eu: Enqueue 1"},
    {"per-pipeline", "build: Enqueue 3"},
    {"previews", "preview-fix/ü: Replace 1"},
    {"backup", "database: Enqueue 1"},
    {"per-target", "target-staging: Enqueue 1"},
    {"per-repository", "https://example.com/a.git: Enqueue 1"},
    {"per-user", "user-ada: Enqueue 1"},
    {"like-github", "build-fix/ü: KeepLatest 1"},
    {"report", "report: Enqueue 2"},
    {"database-steps", "database: Enqueue 2"},
    {"serial-latest-only", "build: KeepLatest 1"},
};

static const char *outcome(struct fixture *fixture, const struct group_template *template,
                           const struct group_terms *terms, const struct group_subject *subject)
{
    struct group_name name;
    struct error error = {0};
    ck_assert_msg(group_template_render(&fixture->arena, template, subject, &name, &error), "%s",
                  error.message);
    return arena_format(&fixture->arena, "%s: %s %d", name.text, run_policy_name(terms->policy),
                        terms->limit);
}

static void refuse_fault(void *context, uint32_t line, const char *message)
{
    (void)context;
    ck_abort_msg("line %u: %s", line, message);
}

static const char *try_policy(struct fixture *fixture, const struct schemas *schemas,
                              struct json *json)
{
    enum type_id type = type_of_kind(tree_text(json, "kind"));
    bool namespaced = type == TYPE_CONCURRENCY_POLICY;
    schema_enforce(schemas_find(schemas, tree_text(json, "apiVersion"), tree_text(json, "kind")),
                   json, NULL, &(struct schema_faults){.report = refuse_fault});
    json_put_text(tree_open(json, "metadata"), "namespace", namespaced ? "ci" : NULL);
    const struct concurrency_policy_object *policy = (const struct concurrency_policy_object *)put(
        fixture, namespaced ? KIND_CONCURRENCY_POLICY : KIND_CLUSTER_CONCURRENCY_POLICY, json);
    ck_assert_msg(policy->meta.problems == NULL, "%s", policy->meta.problems->message);
    const char *purpose = text_equal(policy->meta.name, "per-user") ? "experiment" : "preview";
    struct group_subject run = subject_of(
        fixture,
        concurrency_policy_covers_kind(policy, "PipelineRun") ? KIND_PIPELINE_RUN : KIND_TASK_RUN,
        tree_yaml(&fixture->arena, RUN, purpose));
    ck_assert_msg(concurrency_policy_selects(policy, &run), "%s", policy->meta.name);
    return outcome(fixture, &policy->group, &policy->terms, &run);
}

static const char *try_job(struct fixture *fixture, const struct json *json, const char *name)
{
    const struct json *template = json_at(json, "spec.jobTemplate");
    struct json *job = json_copy(&fixture->arena, template != NULL ? template : json);
    json_merge(job, tree_yaml(&fixture->arena,
                              "{metadata: {name: j, namespace: ci, ownerReferences: [{kind: "
                              "CronJob, name: %s, uid: u, controller: true}]}}",
                              name));
    struct group_subject subject = subject_of(fixture, KIND_JOB, job);
    ck_assert_ptr_null(subject.object->problems);
    struct group_template group;
    struct group_terms terms;
    struct error error = {0};
    ck_assert(concurrency_lineage_of(&subject).annotated);
    ck_assert_msg(
        concurrency_read_annotations(&fixture->arena, subject.traits, &group, &terms, &error), "%s",
        error.message);
    return outcome(fixture, &group, &terms, &subject);
}

static void read_file(const char *path, struct buffer *text)
{
    FILE *file = fopen(path, "r");
    ck_assert_msg(file != NULL, "%s", path);
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof(chunk), file)) > 0;)
        buffer_append(text, chunk, size);
    (void)fclose(file);
}

START_TEST(every_example_in_the_manual_does_what_it_says)
{
    struct fixture fixture;
    open_fixture(&fixture);
    struct schemas *schemas = schemas_new();
    struct buffer manual = {0};
    read_file("docs/concurrency.md", &manual);
    read_file("docs/concurrency-recipes.md", &manual);
    size_t count = 0;
    for (const char *at = buffer_text(&manual); (at = strstr(at, "```yaml\n")) != NULL; count++) {
        at += strlen("```yaml\n");
        struct json *json = tree_yaml(&fixture.arena, "%.*s", (int)(strstr(at, "```") - at), at);
        const char *name = json_text(json_first(json_get(json, "metadata")));
        ck_assert_uint_lt(count, ARRAY_LENGTH(examples));
        ck_assert_str_eq(name, examples[count].key);
        const char *got = text_equal(tree_text(json, "apiVersion"), SLUICE_API_VERSION)
                              ? try_policy(&fixture, schemas, json)
                              : try_job(&fixture, json, name);
        ck_assert_str_eq(got, examples[count].value);
    }
    ck_assert_uint_eq(count, ARRAY_LENGTH(examples));
    buffer_release(&manual);
    schemas_free(schemas);
    close_fixture(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("concurrency objects");
    TCase *tcase = unit_case(suite, "concurrency");
    tcase_add_loop_test(tcase, a_template_gives_a_name_or_its_fault, 0,
                        ARRAY_LENGTH(template_cases));
    tcase_add_test(tcase, names_and_templates_have_their_stated_lengths);
    tcase_add_loop_test(tcase, a_policy_names_its_fault, 0, ARRAY_LENGTH(policy_faults));
    tcase_add_test(tcase, every_example_in_the_manual_does_what_it_says);
    return suite;
}
