/* Decoding concurrency policies, annotations and groups. */
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"

static const char *const policy_names[] = {
    [RUN_ENQUEUE] = "Enqueue", [RUN_FORBID] = "Forbid", [RUN_KEEP_LATEST] = "KeepLatest",
    [RUN_REPLACE] = "Replace", [RUN_ALLOW] = "Allow",
};

const char *run_policy_name(enum run_policy policy)
{
    return policy_names[policy];
}

bool run_policy_parse(const char *text, enum run_policy *policy, struct error *error)
{
    *policy = RUN_ENQUEUE;
    for (size_t i = 0; text != NULL && i < ARRAY_LENGTH(policy_names); i++) {
        if (strcmp(text, policy_names[i]) == 0) {
            *policy = (enum run_policy)i;
            return true;
        }
    }
    return text == NULL ||
           error_set(error, "\"%.64s\" is not one of Allow, Enqueue, Forbid, Replace, KeepLatest",
                     text);
}

bool group_terms_equal(const struct group_terms *a, const struct group_terms *b)
{
    return a->policy == b->policy && a->limit == b->limit && a->max_queued == b->max_queued &&
           a->by_priority == b->by_priority && a->preempts == b->preempts &&
           a->max_wait == b->max_wait && a->max_run_time == b->max_run_time;
}

static bool parse_count(const char *text, int32_t *count, struct error *error)
{
    int64_t value;
    if (!text_to_int64(text, &value) || value < 0 || value > INT32_MAX)
        return error_set(error, "\"%.64s\" is not a whole number from 0 to %d", text, INT32_MAX);
    *count = (int32_t)value;
    return true;
}

bool concurrency_read_annotations(struct arena *arena, const struct job_traits *traits,
                                  struct group_template *template, struct group_terms *terms,
                                  struct error *error)
{
    *template = (struct group_template){0};
    *terms = (struct group_terms){.limit = 1, .max_queued = -1};
    if (!run_policy_parse(traits->policy, &terms->policy, error))
        return error_prefix(error, "metadata.annotations[" ANNOTATION_GROUP_POLICY "]: ");
    if (traits->limit != NULL && !parse_count(traits->limit, &terms->limit, error))
        return error_prefix(error, "metadata.annotations[" ANNOTATION_GROUP_LIMIT "]: ");
    return traits->group == NULL || group_template_parse(arena, traits->group, template, error) ||
           error_prefix(error, "metadata.annotations[" ANNOTATION_GROUP "]: ");
}

bool concurrency_lint_annotations(const struct job_traits *traits, struct error *error)
{
    struct arena arena = {0};
    struct group_template template;
    struct group_terms terms;
    bool valid = concurrency_read_annotations(&arena, traits, &template, &terms, error);
    arena_release(&arena);
    return valid;
}

/* The built-in kinds are valid even where they are off, so that one policy suits any cluster. */
static void check_kind(const struct settings *settings, struct object *object, size_t index,
                       const char *name)
{
    static const char *const built_in[] = {
        "Job",         "Pod",     "Deployment", "StatefulSet", "LeaderWorkerSet",
        "PipelineRun", "TaskRun", "RunnerJob"};
    struct spelling spelling = {.word = name};
    for (size_t i = 0; i < ARRAY_LENGTH(built_in) + settings->described_kind_count; i++) {
        const struct kind *described = i < ARRAY_LENGTH(built_in)
                                           ? NULL
                                           : &settings->described_kinds[i - ARRAY_LENGTH(built_in)];
        if (described != NULL && described->adapter == NULL)
            continue;
        const char *known = described == NULL ? built_in[i] : described->name;
        if (strcmp(known, name) == 0)
            return;
        (void)spelling_offer(&spelling, known);
    }
    problem_invalid(object, "spec.kinds[%zu]: %s is not an enabled kind of job%s%s%s", index, name,
                    spelling.best == NULL ? "" : "; did you mean ",
                    spelling.best == NULL ? "" : spelling.best, spelling.best == NULL ? "" : "?");
}

/* An absent selector selects everything, and a faulty one nothing. */
static void decode_selector(struct object *object, const struct json *spec, const char *field,
                            struct selector *selector)
{
    struct error error;
    if (json_get(spec, field) == NULL) {
        selector->present = true;
    } else if (!selector_decode(&object->arena, json_get(spec, field), selector, &error)) {
        problem_invalid(object, "spec.%s.%s", field, error.message);
        *selector = (struct selector){0};
    }
}

static void decode_count(struct object *object, const struct json *spec, const char *field,
                         int32_t *count)
{
    const struct json *json = json_get(spec, field);
    struct error error;
    if (json != NULL && !parse_count(json->text == NULL ? "" : json->text, count, &error))
        problem_invalid(object, "spec.%s: %s", field, error.message);
}

static int64_t decode_deadline(struct object *object, const struct json *spec, const char *field)
{
    int64_t duration = 0;
    struct error error;
    if (json_get(spec, field) == NULL)
        return 0;
    if (!duration_parse(json_text(json_get(spec, field)), &duration, &error))
        problem_invalid(object, "spec.%s: %s", field, error.message);
    else if (duration <= 0)
        problem_invalid(object, "spec.%s: must be above 0", field);
    return MAX_OF(duration, 0);
}

static bool decode_choice(struct object *object, const struct json *spec, const char *field,
                          const char *off, const char *on)
{
    const char *text = json_text(json_get(spec, field));
    if (text != NULL && !text_equal(text, off) && !text_equal(text, on))
        problem_invalid(object, "spec.%s: \"%.64s\" is not one of %s, %s", field, text, off, on);
    return text_equal(text, on);
}

static void decode_terms(struct object *object, const struct json *spec, struct group_terms *terms)
{
    struct error error;
    *terms = (struct group_terms){.limit = 1, .max_queued = -1};
    if (!run_policy_parse(json_text(json_get(spec, "policy")), &terms->policy, &error))
        problem_invalid(object, "spec.policy: %s", error.message);
    decode_count(object, spec, "limit", &terms->limit);
    decode_count(object, spec, "maxQueued", &terms->max_queued);
    terms->max_wait = decode_deadline(object, spec, "maxWait");
    terms->max_run_time = decode_deadline(object, spec, "maxRunTime");
    terms->preempts = decode_choice(object, spec, "preemption", "Never", "LowerPriority");
    /* In any other order, a victim would take back the slot that it was stopped for. */
    terms->by_priority =
        decode_choice(object, spec, "order", "Arrival", "Priority") || terms->preempts;
    if (terms->preempts && terms->policy != RUN_ENQUEUE && terms->policy != RUN_KEEP_LATEST) {
        problem_invalid(object,
                        "spec.preemption: LowerPriority needs the policy Enqueue or KeepLatest");
        terms->preempts = false;
    }
}

void decode_concurrency_policy(struct decoder *decoder, struct object *object,
                               const struct json *json)
{
    struct concurrency_policy_object *policy = (struct concurrency_policy_object *)object;
    const struct json *spec = json_get(json, "spec");
    policy->kinds = decode_texts(object, json_get(spec, "kinds"), &policy->kind_count);
    for (size_t i = 0; i < policy->kind_count; i++)
        check_kind(decoder->settings, object, i, policy->kinds[i]);
    decode_selector(object, spec, "selector", &policy->selector);
    decode_selector(object, spec, "namespaceSelector", &policy->namespaces);
    const char *group = json_text(json_get(spec, "group"));
    struct error error;
    if (group != NULL && !group_template_parse(&object->arena, group, &policy->group, &error))
        problem_invalid(object, "spec.group: %s", error.message);
    decode_terms(object, spec, &policy->terms);
    policy->conditions = conditions_decode(&object->arena, json_at(json, "status.conditions"));
}

uint64_t concurrency_group_digest(const struct json *json)
{
    struct buffer text = {0};
    json_write_sorted(&text, json_get(json, "spec"));
    json_write_sorted(&text, json_get(json, "status"));
    uint64_t digest = text_hash(text.data, text.length);
    buffer_release(&text);
    return digest;
}

void decode_concurrency_group(struct decoder *decoder, struct object *object,
                              const struct json *json)
{
    (void)decoder;
    ((struct concurrency_group_object *)object)->digest = concurrency_group_digest(json);
}
