/* Which kinds are queued: Kueue's frameworks by name, and in-house kinds by their descriptors. */
#include "reader.h"

__asm__(".pushsection .rodata\n"
        "built_in_descriptors: .incbin \"pkg/config/job_kinds.yaml\"\n"
        ".byte 0\n"
        ".popsection");
extern const char built_in_descriptors[] __attribute__((visibility("hidden")));

#define BATCH_JOB "batch/job"
#define SPARK "sparkoperator.k8s.io/sparkapplication"
#define AT(member) offsetof(struct settings, member)

/* The frameworks that no descriptor serves. */
static const struct coded_framework {
    const char *name;
    size_t offset;
} coded[] = {
    {BATCH_JOB, AT(batch_jobs)},
    {"pod", AT(pods)},
    {"deployment", AT(deployments)},
    {"statefulset", AT(stateful_sets)},
    {"leaderworkerset.x-k8s.io/leaderworkerset", AT(leader_worker_sets)},
    {"tekton.dev/pipelinerun", AT(pipeline_runs)},
    {"tekton.dev/taskrun", AT(task_runs)},
};

static bool *switch_of(struct settings *settings, const struct coded_framework *framework)
{
    return (bool *)((char *)settings + framework->offset);
}

static bool is_same_kind(const struct kind *kind, const struct descriptor *descriptor)
{
    size_t group = strcspn(descriptor->api_version, "/") + 1;
    return kind != NULL && kind->name != NULL &&
           strncmp(kind->api_version, descriptor->api_version, group) == 0 &&
           (text_equal(kind->name, descriptor->kind) ||
            text_equal(kind->plural, descriptor->plural));
}

/* at is where the Configuration asks for it. */
static bool follow(struct reader *reader, const struct json *at, const struct json *value)
{
    struct config *config = reader->config;
    struct descriptor *descriptor = ARENA_NEW(&config->arena, struct descriptor, 1);
    if (!config_read_descriptor(reader, value, at != value, descriptor))
        return false;
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        bool is_own = id < KIND_DESCRIBED;
        if (is_same_kind(is_own ? kind_get(id) : kind_followed(&config->settings, id), descriptor))
            return reader_fail(reader, at, "%s %s", descriptor->kind,
                               is_own ? "is built into Sluice, and takes no descriptor"
                                      : "is enabled twice, in frameworks or in descriptors");
    }
    return descriptor_follow(&config->arena, descriptor, &config->settings) ||
           reader_fail(reader, at, "at most %d kinds can be described", DESCRIBED_KINDS_MAX);
}

struct listing {
    const struct json *list, *built_in;
};

static bool read_framework(struct reader *reader, const struct field *field,
                           const struct json *value, void *target)
{
    (void)field;
    const struct listing *listing = target;
    struct config *config = reader->config;
    if (!reader_expect(reader, value, JSON_STRING))
        return false;
    for (const struct json *other = listing->list->first; other != value; other = other->next) {
        if (strcmp(other->text, value->text) == 0)
            return reader_fail(reader, value, "%s is listed twice", value->text);
    }
    struct spelling spelling = {.word = value->text};
    for (size_t i = 0; i < ARRAY_LENGTH(coded); i++) {
        if (strcmp(coded[i].name, value->text) == 0) {
            *switch_of(&config->settings, &coded[i]) = true;
            return true;
        }
        spelling_offer(&spelling, coded[i].name);
    }
    JSON_FOR_EACH (descriptor, listing->built_in) {
        const char *name = json_text(json_get(descriptor, "name"));
        if (strcmp(name, value->text) == 0)
            return follow(reader, value, json_copy(&config->arena, descriptor));
        spelling_offer(&spelling, name);
    }
    if (strcmp(SPARK, value->text) == 0) {
        reader_warn(reader, value, SPARK " has no effect: Sluice does not queue this kind");
        return true;
    }
    spelling_offer(&spelling, SPARK);
    const char *noun = arena_format(&config->arena, "framework \"%s\"", value->text);
    return reader_fail_unknown(reader, value, noun, &spelling);
}

bool config_read_frameworks(struct reader *reader, const struct field *field,
                            const struct json *value, void *target)
{
    struct settings *settings = target;
    if (!reader_expect(reader, value, JSON_ARRAY))
        return false;
    if (value->length == 0)
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(coded); i++)
        *switch_of(settings, &coded[i]) = false;
    struct arena arena = {0};
    const struct json *documents =
        yaml_parse(&arena, built_in_descriptors, strlen(built_in_descriptors), reader->error);
    assert(documents != NULL);
    struct listing listing = {value, documents->first};
    bool ok = reader_each(reader, field, value, read_framework, &listing);
    arena_release(&arena);
    /* These three are queued through their pods. */
    settings->pods_implied = !settings->pods && (settings->deployments || settings->stateful_sets ||
                                                 settings->leader_worker_sets);
    settings->pods |= settings->pods_implied;
    if (ok && !settings->batch_jobs)
        reader_warn(reader, value, BATCH_JOB " is not listed, so Jobs are not queued");
    return ok;
}

static bool read_own_descriptor(struct reader *reader, const struct field *field,
                                const struct json *value, void *target)
{
    (void)field, (void)target;
    return follow(reader, value, value);
}

bool config_read_descriptors(struct reader *reader, const struct field *field,
                             const struct json *value, void *target)
{
    return reader_expect(reader, value, JSON_ARRAY) &&
           reader_each(reader, field, value, read_own_descriptor, target);
}
