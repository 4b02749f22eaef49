/*
 * Plays test/scenarios as simulations. Their expectations are what `make scenarios-real` holds the
 * real manager to, so a simulation that meets them agrees with it.
 *
 * Each step that makes or changes an object becomes a document that arrives then, and the step that
 * ends a Job sets its duration. The file is played from its start after every such step.
 */
#include <glob.h>
#include <stdio.h>

#include "harness/apiserver.h"
#include "harness/configuration.h"
#include "harness/tree.h"
#include "scenarios/runner/expect.h"
#include "show.h"
#include "support/unit.h"

#define PATIENCE (10 * SECOND)
#define PAUSE (100 * MILLISECOND)
/* Fewer would mean that scenarios have dropped out unnoticed. */
#define LEAST_PLAYED 100

enum verdict { AGREES, DIFFERS, INEXPRESSIBLE };

struct run {
    struct arena arena;
    struct config *config;
    struct apiserver *scribe; /* has no manager: it only turns shorthands into objects */
    struct json *documents;
    struct show show;
    int64_t now;
    bool is_stale; /* documents have changed since the show was opened */
    size_t looks;
    struct error error;
};

static enum verdict cannot(struct run *run, const char *cause)
{
    error_set(&run->error, "%s", cause);
    return INEXPRESSIBLE;
}

static void annotate(struct json *document, const char *key, int64_t time)
{
    json_put_text(tree_open(document, "metadata.annotations"), key, duration_format(time).text);
}

static void on_change(void *context, const struct version *version)
{
    struct run *run = context;
    struct json *document = json_put(run->documents, NULL, version->object);
    annotate(document, ANNOTATION_SIMULATED_ARRIVAL, run->now);
    run->is_stale = true;
}

/* NULL if the simulation refuses the file. */
static const struct json *catch_up(struct run *run)
{
    if (run->is_stale) {
        show_close(&run->show);
        show_open(&run->show, &run->config->settings, tree_show(&run->arena, run->documents), NULL,
                  PURPOSE_SIMULATE);
    }
    run->is_stale = false;
    return run->show.playback == NULL ? NULL : show_play(&run->show, run->now);
}

static struct reply read_object(void *context, struct arena *arena, enum method method,
                                const char *path, const struct json *body)
{
    (void)method, (void)body;
    const struct virtual_cluster *cluster =
        playback_cluster(((struct run *)context)->show.playback);
    struct json *list = json_new(arena, JSON_OBJECT);
    for (enum kind_id id = 0; id < KIND_DESCRIBED; id++) {
        MAP_FOR_EACH (const struct stored, stored, &cluster->objects[id]) {
            struct buffer own = {0};
            kind_path(&own, kind_get(id), tree_text(stored->json, "metadata.namespace"),
                      tree_text(stored->json, "metadata.name"));
            bool is_it = text_equal(own.data, path);
            *strrchr(own.data, '/') = '\0';
            if (text_equal(own.data, path))
                json_put(json_open_array(list, "items"), NULL, stored->json);
            buffer_release(&own);
            if (is_it)
                return (struct reply){.status = HTTP_OK, .body = stored->json};
        }
    }
    const char *plural = strrchr(path, '/') + 1;
    bool is_list = list->first != NULL || text_equal(plural, "workloads");
    return (struct reply){.status = is_list ? HTTP_OK : HTTP_NOT_FOUND, .body = list};
}

static int64_t time_of(void *run)
{
    return VIRTUAL_EPOCH + ((struct run *)run)->now;
}

static void remove_unseen(struct json *expectation)
{
    json_remove(expectation, "event");
    json_remove(expectation, "restored");
    if (json_get(expectation, "workload") != expectation->first)
        json_remove((struct json *)json_get(expectation, "workload"), "event");
}

static bool all_hold(struct run *run, const struct json *expectations)
{
    const struct stage stage = {.api = {read_object, time_of, run}};
    struct inspector inspector = {{.api = stage.api, .arena = &run->arena}, .stage = &stage};
    virtual_cluster_publish(playback_cluster(run->show.playback));
    TREE_FOR_EACH (given, expectations) {
        struct json *expectation = json_copy(&run->arena, given);
        remove_unseen(expectation);
        if (text_equal(given->first->key, "metric") || json_count(expectation) < 2)
            continue;
        if (!expect_holds(&inspector, expectation, &run->error))
            return false;
        run->looks++;
    }
    return true;
}

/* In a simulation it stops at once; with no Job controller, as in the scenarios, it lingers. */
static bool has_cancelled_a_running_job(const struct run *run)
{
    MAP_FOR_EACH (const struct stored, job,
                  &playback_cluster(run->show.playback)->objects[KIND_JOB])
        if (tree_is_true(job->json, "FailureTarget") &&
            !json_bool(json_at(job->json, "spec.suspend"), false))
            return true;
    return false;
}

static enum verdict expect(struct run *run, const struct json *expectations)
{
    for (int64_t deadline = run->now + PATIENCE; run->now <= deadline; run->now += PAUSE) {
        if (catch_up(run) == NULL)
            return cannot(run, "simulate refuses an invalid or unsupported object");
        if (all_hold(run, expectations))
            return AGREES;
    }
    return has_cancelled_a_running_job(run) ? cannot(run, "needs a cancelled Job to linger")
                                            : DIFFERS;
}

static const struct json *job_named(const struct json *report, const struct subject *subject)
{
    JSON_FOR_EACH (job, json_get(report, "jobs"))
        if (text_equal(tree_text(job, "name"), subject->name) &&
            text_equal(tree_text(job, "namespace"), subject->namespace))
            return job;
    return NULL;
}

static int64_t time_at(const struct json *job, const char *field)
{
    const struct json *seconds = json_get(job, field);
    return seconds == NULL ? -1 : (int64_t)(strtod(seconds->text, NULL) * 1000 + 0.5) * MILLISECOND;
}

static enum verdict finish(struct run *run, const struct subject *subject)
{
    int64_t since = time_at(job_named(catch_up(run), subject), "runningSinceSeconds");
    if (since < 0)
        return cannot(run, "ends a Job that does not run");
    for (struct json *item = run->documents->first; item != NULL; item = item->next)
        if (text_equal(tree_text(item, "kind"), "Job") &&
            text_equal(tree_text(item, "metadata.name"), subject->name) &&
            text_equal(tree_text(item, "metadata.namespace"), subject->namespace))
            annotate(item, ANNOTATION_SIMULATED_DURATION, run->now - since);
    run->is_stale = true;
    return time_at(job_named(catch_up(run), subject), "endSeconds") == run->now
               ? AGREES
               : cannot(run, "a Job's runs differ in length");
}

static const char *obstacle(const char *verb, const struct subject *subject,
                            const struct json *shorthand)
{
    bool is_job = subject->type == TYPE_JOB || subject->type == TYPE_WORKLOAD;
    if (text_equal(verb, "delete"))
        return "deletes an object";
    if (text_equal(verb, "answer") || subject->type == TYPE_CHECK)
        return "plays an admission check";
    if (subject->type == TYPE_POD || json_get(shorthand, "status") != NULL ||
        text_equal(verb, "fail"))
        return "writes pods or a status";
    if (!is_job && type_get(subject->type)->is_job)
        return "has jobs of other kinds";
    if (subject->type == TYPE_RUNNER_GROUP || subject->type == TYPE_PIPELINE ||
        subject->type == TYPE_DEPLOYMENT || subject->type == TYPE_STATEFUL_SET ||
        subject->type >= TYPE_JOB_SET)
        return "has jobs of other kinds";
    if (is_job && text_equal(verb, "patch"))
        return "edits a job";
    if (json_get(shorthand, "of") != NULL || json_at(shorthand, "metadata.ownerReferences") != NULL)
        return "gives an object an owner";
    if (json_get(shorthand, "as") != NULL || text_equal(subject->namespace, "kube-system"))
        return "is about who acts, or about system namespaces";
    return json_get(shorthand, "refused") != NULL ? "is about a refusal" : NULL;
}

static const char *obstacle_among(struct arena *arena, const char *verb,
                                  const struct json *shorthands)
{
    if (text_equal(verb, "expect") || text_equal(verb, "wait"))
        return NULL;
    if (!action_is_known(verb))
        return "stops the manager, or watches its writes";
    TREE_FOR_EACH (shorthand, shorthands) {
        struct subject subject;
        struct error error;
        ck_assert_msg(shorthand_subject(arena, shorthand, &subject, &error), "%s", error.message);
        if (obstacle(verb, &subject, shorthand) != NULL)
            return obstacle(verb, &subject, shorthand);
    }
    return NULL;
}

static enum verdict act(struct run *run, const char *verb, const struct json *given)
{
    struct subject subject;
    struct json *shorthand = json_copy(&run->arena, given);
    json_remove(shorthand, "then");
    json_remove(shorthand, "warned");
    if (!shorthand_subject(&run->arena, shorthand, &subject, &run->error))
        return DIFFERS;

    struct actor actor = {.api = apiserver_api(run->scribe), .arena = &run->arena};
    enum verdict verdict = text_equal(verb, "finish") ? finish(run, &subject)
                           : action_perform(&actor, verb, shorthand, &run->error) ? AGREES
                                                                                  : DIFFERS;
    const struct json *then = json_get(given, "then");
    if (verdict != AGREES || then == NULL)
        return verdict;
    struct json *expectation = json_new(&run->arena, JSON_OBJECT);
    json_put(expectation, given->first->key, given->first);
    JSON_FOR_EACH (member, then)
        json_put(expectation, member->key, member);
    if (then->type != JSON_OBJECT)
        json_put(expectation, "is", then);
    return expect(run, expectation);
}

static enum verdict take_step(struct run *run, const struct json *step)
{
    int64_t duration = 0;
    if (text_equal(step->key, "expect"))
        return expect(run, step);
    if (text_equal(step->key, "wait") && duration_parse(step->text, &duration, &run->error)) {
        run->now += duration;
        return AGREES;
    }

    enum verdict verdict = AGREES;
    TREE_FOR_EACH (shorthand, step) {
        run->now += MILLISECOND;
        if (verdict == AGREES)
            verdict = act(run, step->key, shorthand);
    }
    return verdict;
}

static enum verdict take_steps(struct run *run, const struct json *scenario)
{
    struct actor actor = {.api = apiserver_api(run->scribe), .arena = &run->arena};
    if (json_at(scenario, "config.waitForPodsReady") != NULL)
        return cannot(run, "has pods that are slow to start");
    if (text_equal(tree_text(scenario, "only"), "memory"))
        return cannot(run, "is not played on the real manager");
    const char *cause = obstacle_among(&run->arena, "create", json_get(scenario, "objects"));
    JSON_FOR_EACH (step, json_get(scenario, "steps"))
        cause = cause != NULL ? cause : obstacle_among(&run->arena, step->first->key, step->first);
    if (cause != NULL)
        return cannot(run, cause);
    enum verdict verdict = action_create_basics(&actor, &run->error) ? AGREES : DIFFERS;
    JSON_FOR_EACH (object, json_get(scenario, "objects"))
        verdict = verdict == AGREES ? act(run, "create", object) : verdict;
    JSON_FOR_EACH (step, json_get(scenario, "steps"))
        verdict = verdict == AGREES ? take_step(run, step->first) : verdict;
    return verdict == AGREES && run->looks == 0 ? cannot(run, "looks only at Events or metrics")
                                                : verdict;
}

static enum verdict play(const struct schemas *schemas, const struct json *scenario,
                         struct error *error)
{
    struct run run = {.scribe = apiserver_new(schemas)};
    run.config = configuration_parse(json_get(scenario, "config"), &run.error);
    run.documents = json_new(&run.arena, JSON_ARRAY);
    run.scribe->on_change = on_change;
    run.scribe->context = &run;
    enum verdict verdict = run.config == NULL ? DIFFERS : take_steps(&run, scenario);
    *error = run.error;
    show_close(&run.show);
    config_free(run.config);
    apiserver_free(run.scribe);
    arena_release(&run.arena);
    return verdict;
}

/* With VERBOSE set, says of each scenario that is left out why it is. */
START_TEST(a_simulation_meets_what_the_scenarios_expect)
{
    struct arena arena = {0};
    struct schemas *schemas = schemas_new();
    struct error error = {0};
    size_t counts[INEXPRESSIBLE + 1] = {0};
    glob_t files = {0};
    ck_assert_int_eq(glob("test/scenarios/*.yaml", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        JSON_FOR_EACH (scenario, tree_read_yaml(&arena, files.gl_pathv[i], &error)) {
            enum verdict verdict = play(schemas, scenario, &error);
            counts[verdict]++;
            if (verdict == DIFFERS || (verdict == INEXPRESSIBLE && getenv("VERBOSE") != NULL))
                printf("%s %s:%u: %s\n", verdict == DIFFERS ? "DIFFERS" : "left out",
                       files.gl_pathv[i], scenario->line, error.message);
        }
    }
    printf("%zu scenarios agree, %zu differ, and %zu cannot be a simulation's input\n",
           counts[AGREES], counts[DIFFERS], counts[INEXPRESSIBLE]);
    (void)fflush(stdout);
    ck_assert_uint_eq(counts[DIFFERS], 0);
    ck_assert_uint_ge(counts[AGREES], LEAST_PLAYED);
    globfree(&files);
    schemas_free(schemas);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("agreement");
    TCase *tests = unit_case(suite, "agreement");
    tcase_set_timeout(tests, 600);
    tcase_add_test(tests, a_simulation_meets_what_the_scenarios_expect);
    return suite;
}
