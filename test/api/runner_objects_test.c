/* What is read from RunnerJobs and runner pods that no scenario can show. */
#include "harness/tree.h"
#include "sluice/api/decode.h"
#include "sluice/api/runner.h"
#include "support/unit.h"

/* The caller frees it. */
static struct object *decode(struct decoder *decoder, enum kind_id kind, const char *yaml)
{
    struct arena arena = {0};
    static const struct settings settings = {0};
    *decoder = (struct decoder){.settings = &settings};
    struct object *object = object_decode(decoder, kind, tree_yaml(&arena, "%s", yaml));
    arena_release(&arena);
    return object;
}

static const struct script_case {
    const char *name, *job, *want;
} script_cases[] = {
    {"saved on Windows", "{spec: {script: \"\\uFEFF#!/bin/sh\\r\\nexit\\r\\n\"}}",
     "#!/bin/sh\nexit\n"},
    {"a return that is meant", "{spec: {script: \"cat <<E\\na\\r\\nE\\n\"}}", "cat <<E\na\r\nE\n"},
    {"a return inside a line", "{spec: {script: \"echo a\\rb\\r\\n\"}}", "echo a\rb\n"},
};

START_TEST(a_script_loses_only_what_windows_adds)
{
    struct decoder decoder;
    const struct script_case *c = &script_cases[_i];
    struct runner_job_object *job =
        (struct runner_job_object *)decode(&decoder, KIND_RUNNER_JOB, c->job);
    ck_assert_msg(job->meta.problems == NULL && text_equal(job->task.script, c->want), "%s",
                  c->name);
    object_free(&job->meta);
}
END_TEST

START_TEST(an_injected_container_is_not_taken_for_the_executor)
{
    struct decoder decoder;
    struct runner_pod_object *pod = (struct runner_pod_object *)decode(
        &decoder, KIND_RUNNER_POD,
        "{metadata: {labels: {" LABEL_RUNNER_GROUP ": ci}, ownerReferences: [{apiVersion: "
        "sluice.dev/v1alpha1, kind: JobRunnerGroup, name: ci, uid: u, controller: true}]},"
        " spec: {containers: [{name: proxy}, {name: build, ports: [{name: sluice-executor}]}]},"
        " status: {containerStatuses: [{name: proxy, state: {running: {}}},"
        " {name: build, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}}");
    ck_assert(pod->ended && !pod->running);
    ck_assert_str_eq(pod->trouble, "container build exited with 137: OOMKilled");
    object_free(&pod->meta);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("runner objects");
    tcase_add_loop_test(unit_case(suite, "scripts"), a_script_loses_only_what_windows_adds, 0,
                        ARRAY_LENGTH(script_cases));
    tcase_add_test(unit_case(suite, "pods"), an_injected_container_is_not_taken_for_the_executor);
    return suite;
}
