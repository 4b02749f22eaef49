/* The built-in descriptors read the jobs in kinds.yaml, and place and restore their pod sets. */
#include <stdio.h>

#include "sluice/config.h"
#include "sluice/descriptor.h"
#include "support/unit.h"

#define CONFIGURATION                                                                              \
    "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nintegrations:\n"              \
    "  frameworks: [batch/job, jobset.x-k8s.io/jobset, kubeflow.org/mpijob,\n"                     \
    "    kubeflow.org/pytorchjob, kubeflow.org/tfjob, kubeflow.org/xgboostjob,\n"                  \
    "    kubeflow.org/paddlejob, kubeflow.org/jaxjob, ray.io/rayjob, ray.io/raycluster,\n"         \
    "    ray.io/rayservice, workload.codeflare.dev/appwrapper, trainer.kubeflow.org/trainjob]"
#define REQUIRED(key)                                                                              \
    "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: "     \
    "[" key "]}]}"
#define OWN "{key: own, operator: Exists}"
#define FAST "{key: fast, operator: Exists}"
#define SPREAD "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone}]"

static struct arena arena;
static struct config *config;
static struct decoder decoder;
static struct lookup lookup;
static const struct json *file;
static struct vector runtimes;
static struct error error;

static struct json *yaml(const char *text)
{
    const struct json *documents = yaml_parse(&arena, text, strlen(text), &error);
    ck_assert_msg(documents != NULL, "%s", error.message);
    return documents->first;
}

static const char *text_of(const struct json *json)
{
    struct buffer buffer = {0};
    json_write_sorted(&buffer, json);
    const char *text = arena_text(&arena, buffer_text(&buffer));
    buffer_release(&buffer);
    return text;
}

static const struct json *read_cases(void)
{
    static char text[1 << 16];
    FILE *stream = fopen("test/descriptor/kinds.yaml", "r");
    size_t length = stream == NULL ? 0 : fread(text, 1, sizeof(text), stream);
    const struct json *documents = yaml_parse(&arena, text, length, &error);
    if (json_count(documents) != 1 || fclose(stream) != 0)
        abort();
    return documents->first;
}

static enum kind_id kind_named(const struct json *json)
{
    size_t i = 0;
    while (!text_equal(config->settings.described_kinds[i].name, json_text(json_get(json, "kind"))))
        ck_assert_uint_lt(++i, config->settings.described_kind_count);
    return KIND_DESCRIBED + i;
}

static const struct object *find(const void *cache, enum kind_id kind, const char *namespace,
                                 const char *name)
{
    VECTOR_FOR_EACH (const struct object, object, (const struct vector *)cache) {
        if (object->kind == kind && text_equal(object->namespace, namespace) &&
            text_equal(object->name, name))
            return object;
    }
    return NULL;
}

static void set_up(void)
{
    file = read_cases();
    config = config_parse("f.yaml", CONFIGURATION, strlen(CONFIGURATION), NULL, NULL, &error);
    ck_assert_msg(config != NULL, "%s", error.message);
    lookup = (struct lookup){.settings = &config->settings, .find = find, .cache = &runtimes};
    decoder = (struct decoder){.settings = &config->settings, .lookup = &lookup};
    JSON_FOR_EACH (runtime, json_get(file, "runtimes"))
        vector_push(&runtimes, object_decode(&decoder, kind_named(runtime), runtime));
}

static void tear_down(void)
{
    VECTOR_FOR_EACH (struct object, object, &runtimes)
        object_free(object);
    vector_release(&runtimes);
    pod_shapes_release(&decoder.shapes);
    config_free(config);
    arena_release(&arena);
}

/* The case is its own job: the adapters pass over its other keys. */
static struct json *job_at(int index)
{
    struct json *job = json_get(file, "cases")->first;
    for (int i = 0; i < index; i++)
        job = job->next;
    json_put(job, "metadata", yaml("{name: a.b, namespace: team, uid: u, resourceVersion: '1'}"));
    return job;
}

static struct job_pod_sets pod_sets_of(const struct json *job)
{
    struct job_pod_sets sets;
    ck_assert_msg(job_list_pod_sets(kind_followed(&config->settings, kind_named(job)), &lookup,
                                    &arena, job, &sets, &error),
                  "line %u: %s", job->line, error.message);
    return sets;
}

static void check_text(const struct json *job, const char *key, const char *found)
{
    const char *want = json_text(json_get(job, key));
    found += found[0] == ' ';
    ck_assert_msg(strcmp(want == NULL ? "" : want, found) == 0, "line %u: %s: %s", job->line, key,
                  found);
}

static const char *state_of(const struct job_object *job)
{
    static const char *const outcomes[] = {"", " succeeded", " failed"};
    const char *message = job->outcome_message, *class = job->wanted.priority_class;
    return arena_format(&arena, "%s%s%s%s%s%s%s%s", job->suspended ? " suspended" : "",
                        job->live_pods > 0 ? " active" : "", job->pods_ready ? " ready" : "",
                        outcomes[job->outcome], message != NULL ? ": " : "",
                        message != NULL ? message : "", class != NULL ? " class=" : "",
                        class != NULL ? class : "");
}

START_TEST(a_job_is_read)
{
    const struct json *job = job_at(_i);
    struct object *object = object_decode(&decoder, kind_named(job), job);
    const char *problem =
        object->problems == NULL ? "" : arena_text(&arena, object->problems->message);
    const char *state = state_of((const struct job_object *)object);
    object_free(object);
    const char *want = json_text(json_get(job, "problem"));
    ck_assert_msg(want == NULL ? problem[0] == '\0' : strstr(problem, want) != NULL,
                  "line %u: problem: %s", job->line, problem);
    if (want != NULL)
        return;
    check_text(job, "state", state);
    struct job_pod_sets sets = pod_sets_of(job);
    const char *pods = "";
    for (const struct job_pod_set *set = sets.items; set < sets.items + sets.count; set++) {
        pods = arena_format(&arena, "%s %s=%d", pods, set->name, set->count);
        if (set->done > 0)
            pods = arena_format(&arena, "%s-%d", pods, set->done);
    }
    check_text(job, "pods", pods);
    if (json_get(job, "containers") != NULL)
        ck_assert_str_eq(text_of(json_at(sets.items[sets.count - 1].template, "spec.containers")),
                         text_of(json_get(job, "containers")));
}
END_TEST

/* Edits each pod set in turn, and checks that it reads back so, and that no other has changed. */
static void edit_all(struct json *job, struct json *const *wanted)
{
    const struct kind *kind = kind_followed(&config->settings, kind_named(job));
    struct job_pod_sets before = pod_sets_of(job);
    for (size_t i = 0; i < before.count; i++) {
        kind->adapter->edit_template(kind, &lookup, job, i,
                                     json_diff(&arena, before.items[i].template, wanted[i]));
        struct job_pod_sets after = pod_sets_of(job);
        for (size_t j = 0; j < after.count; j++)
            ck_assert_str_eq(text_of(after.items[j].template),
                             text_of(j <= i ? wanted[j] : before.items[j].template));
    }
}

static void change_all(struct json *job, const char *change, struct json **originals)
{
    struct job_pod_sets sets = pod_sets_of(job);
    struct json *changed[JOB_POD_SETS_MAX];
    for (size_t i = 0; i < sets.count; i++) {
        originals[i] = json_copy(&arena, sets.items[i].template);
        changed[i] = json_copy(&arena, originals[i]);
        json_merge(changed[i], yaml(change));
        json_put(json_open_array(json_open_object(changed[i], "spec"), "tolerations"), NULL,
                 yaml(arena_format(&arena, "{key: k%zu, operator: Exists}", strlen(change))));
    }
    edit_all(job, changed);
}

static size_t occurrences(const char *text, const char *word)
{
    const char *found = strstr(text, word);
    return found == NULL ? 0 : 1 + occurrences(found + 1, word);
}

START_TEST(a_job_is_placed_by_policy_then_admitted_then_restored)
{
    struct json *job = job_at(_i);
    if (json_get(job, "problem") != NULL)
        return;
    struct json *originals[JOB_POD_SETS_MAX];
    json_remove(json_open_object(job, "metadata"), "resourceVersion");
    change_all(job,
               "spec: {" SPREAD
               ", affinity: {podAffinity: {a: b}, nodeAffinity: {" REQUIRED(OWN) "}}}",
               originals);
    json_put_text(json_open_object(job, "metadata"), "resourceVersion", "1");
    const struct descriptor *descriptor = kind_followed(&config->settings, kind_named(job))->data;
    struct json *restored = json_copy(&arena, job);
    if (descriptor->defaults != NULL)
        json_merge(json_open_object(restored, "spec"), descriptor->defaults);

    change_all(job,
               "{metadata: {labels: {" LABEL_POD_SET ": a}, annotations: {b: c}},"
               " spec: {nodeSelector: {pool: fast}, affinity: {nodeAffinity: {" REQUIRED(
                   OWN ", " FAST) "}}}}",
               originals);
    ck_assert_uint_eq(occurrences(text_of(job), "\"key\":\"fast\""),
                      descriptor->fixed_affinity ? 0 : pod_sets_of(job).count);
    edit_all(job, originals);
    if (descriptor->layout != LAYOUT_TRAIN_JOB)
        ck_assert_str_eq(text_of(job), text_of(restored));
}
END_TEST

/* Gives one value somewhere below parent another type. */
static void damage(struct json *parent, uint64_t *seed)
{
    static const char *const junk[] = {"[7]",       "[-1]",       "[a]", "[null]",
                                       "[[a, {}]]", "[{a: [b]}]", "[{}]"};
    struct json *child = parent->first;
    for (size_t skipped = unit_random(seed, parent->length); skipped > 0; skipped--)
        child = child->next;
    if (child->first != NULL && unit_random(seed, 5) > 0) {
        damage(child, seed);
        return;
    }
    struct json other = *yaml(junk[unit_random(seed, ARRAY_LENGTH(junk))])->first;
    other.key = child->key;
    other.next = child->next;
    *child = other;
}

/* The CRD of an in-house kind, or an AppWrapper, may let anything through. */
START_TEST(a_malformed_job_has_a_problem_or_can_be_placed)
{
    uint64_t seed = (uint64_t)_i;
    const struct json *sound = job_at(_i);
    const struct kind *kind = kind_followed(&config->settings, kind_named(sound));
    const struct json *change = yaml("metadata: {labels: {placed: here}}");
    for (int round = 0; round < 40 && json_get(sound, "problem") == NULL; round++) {
        struct json *job = json_copy(&arena, sound);
        damage(json_open_object(job, round % 4 == 0 && json_get(job, "status") != NULL ? "status"
                                                                                       : "spec"),
               &seed);
        struct object *object = object_decode(&decoder, kind_named(job), job);
        size_t count =
            object->problems != NULL ? 0 : ((struct job_object *)object)->wanted.pod_set_count;
        object_free(object);
        for (size_t i = 0; i < count; i++) {
            kind->adapter->edit_template(kind, &lookup, job, i, change);
            ck_assert_msg(json_at(pod_sets_of(job).items[i].template, "metadata.labels.placed") !=
                              NULL,
                          "line %u, round %d", job->line, round);
        }
    }
}
END_TEST

#define LATE(json) "metadata: {annotations: {" ANNOTATION_LATE_PLACEMENT ": '" json "'}}\n"
#define LATE_FAST                                                                                  \
    "\"nodeAffinity\": {\"requiredDuringSchedulingIgnoredDuringExecution\": "                      \
    "{\"nodeSelectorTerms\":"                                                                      \
    " [{\"matchExpressions\": [{\"key\": \"fast\", \"operator\": \"Exists\"}]}]}}"

static const struct pod_case {
    const char *pod, *want_spec, *want_error;
} pod_cases[] = {
    {"spec: {a: b}", .want_spec = "{a: b}"},
    {LATE("{" LATE_FAST
          "}") "spec: {affinity: {podAffinity: {a: b}, nodeAffinity: {" REQUIRED(OWN) "}}}",
     .want_spec = "affinity: {podAffinity: {a: b}, nodeAffinity: {" REQUIRED(OWN ", " FAST) "}}"},
    {LATE("{\"topologySpreadConstraints\": [{\"a\": 1}, {\"b\": 2}]}") "spec: "
                                                                       "{topologySpreadConstraints:"
                                                                       " [{b: 2}]}",
     .want_spec = "topologySpreadConstraints: [{b: 2}, {a: 1}]"},
    {LATE("[]"), .want_error = "must be an object"},
    {LATE("{\"nodeAffinity\": {\"requiredDuringSchedulingIgnoredDuringExecution\": {}}}"),
     .want_error = "nodeAffinity"},
};

START_TEST(a_pod_gets_what_its_template_could_not)
{
    const struct pod_case *c = &pod_cases[_i];
    struct json *pod = yaml(c->pod);
    if (c->want_error != NULL) {
        ck_assert(!descriptor_place_pod(pod, &error));
        ck_assert_msg(strstr(error.message, c->want_error) != NULL, "%s", error.message);
        return;
    }
    for (int call = 0; call < 2; call++) {
        ck_assert_msg(descriptor_place_pod(pod, &error), "%s", error.message);
        ck_assert_str_eq(text_of(json_get(pod, "spec")), text_of(yaml(c->want_spec)));
    }
}
END_TEST

Suite *test_suite(void)
{
    int count = (int)json_count(json_get(read_cases(), "cases"));
    arena_release(&arena);
    Suite *suite = suite_create("descriptor");
    TCase *tcase = unit_case(suite, "descriptor");
    tcase_add_checked_fixture(tcase, set_up, tear_down);
    tcase_add_loop_test(tcase, a_job_is_read, 0, count);
    tcase_add_loop_test(tcase, a_job_is_placed_by_policy_then_admitted_then_restored, 0, count);
    tcase_add_loop_test(tcase, a_malformed_job_has_a_problem_or_can_be_placed, 0, count);
    UNIT_ADD_TABLE(tcase, a_pod_gets_what_its_template_could_not, pod_cases);
    return suite;
}
