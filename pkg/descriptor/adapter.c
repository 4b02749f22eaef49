/* The job adapter of every described kind. */
#include "site.h"
#include "sluice/api/decode.h"

_Static_assert(SITES_MAX == JOB_POD_SETS_MAX, "each site is a pod set");

/* A job as its descriptor's paths see it. */
struct view {
    const struct descriptor *descriptor;
    struct scope job;
    const struct json *runtime; /* of a TrainJob */
    struct sites sites;
};

static bool view_open(struct view *view, const struct kind *kind, const struct lookup *lookup,
                      struct scope job, struct error *error)
{
    const struct descriptor *descriptor = kind->data;
    *view = (struct view){.descriptor = descriptor, .job = job};
    if (descriptor->layout == LAYOUT_APP_WRAPPER)
        return app_wrapper_sites(descriptor, job, &view->sites, error);
    if (descriptor->layout == LAYOUT_TRAIN_JOB) {
        view->runtime = train_job_runtime(lookup, job.value);
        const struct json *expanded = train_job_expand(job.arena, job.value, view->runtime, error);
        if (expanded == NULL)
            return false;
        view->job.value = expanded;
    }
    return sites_find(descriptor, view->job, &view->sites, error);
}

/* A copy, with what admission added wherever the kind keeps that. */
static struct json *template_of(const struct view *view, const struct site *site)
{
    /* An AppWrapper's may be a whole Pod. */
    static const char *const parts[] = {"metadata.labels", "metadata.annotations", "spec"};
    struct json *template = json_new(view->job.arena, JSON_OBJECT);
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        directive_put(template, parts[i], json_at(site->template.value, parts[i]));
    if (view->descriptor->layout == LAYOUT_APP_WRAPPER)
        app_wrapper_read(site, template);
    if (view->descriptor->fixed_affinity)
        directives_recall(template);
    return template;
}

static bool list_pod_sets(const struct kind *kind, const struct lookup *lookup, struct arena *arena,
                          const struct json *document, struct job_pod_sets *sets,
                          struct error *error)
{
    struct scope job = {arena, document, ""};
    const struct descriptor *descriptor = kind->data;
    if (formula_holds(descriptor->exempt, job)) {
        sets->items[sets->count++] = job_placeholder_pod_set(arena);
        return true;
    }
    struct view view;
    if (!view_open(&view, kind, lookup, job, error))
        return false;
    for (size_t i = 0; i < view.sites.count; i++) {
        const struct site *site = &view.sites.items[i];
        struct json *template = template_of(&view, site);
        site_charge(site, view.job, template);
        if (descriptor->layout == LAYOUT_APP_WRAPPER)
            app_wrapper_summarize(template);
        descriptor_quote_quantities(template); /* for Kueue's Workload CRD */
        sets->items[sets->count++] = (struct job_pod_set){.name = site->name,
                                                          .path = site->template.where,
                                                          .template = template,
                                                          .count = site->count,
                                                          .done = site->done};
    }
    return true;
}

/* A default template is written out only while it differs from the default. */
static void write_in_place(const struct view *view, const struct site *site,
                           const struct json *wanted)
{
    const struct pod_set_rule *rule = site->rule;
    /* Both are in the document that the caller may change, or are the site's own copy. */
    struct json *template = (struct json *)site->template.value;
    struct json *item = (struct json *)site->item.value;
    directives_copy(template, wanted);
    if (rule == NULL || rule->default_template == NULL)
        return;
    bool is_default = json_equal(template, site_default_template(rule, view->job));
    directive_put(item, rule->template.text, is_default ? NULL : template);
}

static void put_defaults(struct json *target, const struct json *defaults)
{
    JSON_FOR_EACH (member, defaults) {
        const struct json *own = json_get(target, member->key);
        if (own == NULL)
            json_put(target, member->key, member);
        else if (own->type == JSON_OBJECT && member->type == JSON_OBJECT)
            put_defaults(json_open_object(target, member->key), member);
    }
}

static void edit_template(const struct kind *kind, const struct lookup *lookup,
                          struct json *document, size_t pod_set, const struct json *change)
{
    const struct descriptor *descriptor = kind->data;
    struct view view;
    struct error error;
    if (!view_open(&view, kind, lookup, (struct scope){document->arena, document, ""}, &error) ||
        pod_set >= view.sites.count)
        return;
    const struct site *site = &view.sites.items[pod_set];
    struct json *wanted = template_of(&view, site);
    job_template_merge(wanted, change);
    if (json_get(json_at(change, "metadata.labels"), LABEL_POD_SET) != NULL)
        put_defaults(json_open_object(document, "spec"), descriptor->defaults);
    bool creating = text_is_empty(json_text(json_at(document, "metadata.resourceVersion")));
    if (descriptor->layout == LAYOUT_TRAIN_JOB) {
        /* Not the pod set's name, which is in lower case. */
        const char *name = json_text(json_get(site->item.value, "name"));
        train_job_write(document, view.runtime, name, wanted, creating);
        return;
    }
    if (descriptor->fixed_affinity && !creating)
        wanted = directives_defer(document->arena, site->template.value, wanted, true);
    if (descriptor->layout == LAYOUT_APP_WRAPPER && !creating)
        app_wrapper_write(site, wanted);
    else
        write_in_place(&view, site, wanted);
}

static void set_suspended(const struct kind *kind, struct json *document, bool suspended)
{
    const struct descriptor *descriptor = kind->data;
    const struct json_path *paths[] = {descriptor->suspend.steps, descriptor->also_suspend.steps};
    for (size_t i = 0; i < ARRAY_LENGTH(paths) && paths[i] != NULL; i++)
        json_put_bool(json_path_open_parent(paths[i], document),
                      paths[i]->steps[paths[i]->count - 1].key, suspended);
}

/* The pod sets of a refused job can still be listed, and so restored. */
static void decode_refusals(const struct descriptor *descriptor, struct job_object *job,
                            struct scope scope)
{
    for (size_t i = 0; i < descriptor->refusal_count; i++) {
        const struct refusal_rule *rule = &descriptor->refusals[i];
        const struct formula is_set = {.type = FORMULA_PATH, .path = rule->field};
        if (formula_holds(rule->when != NULL ? rule->when : &is_set, scope))
            problem_invalid(&job->meta, "%s: %s", rule->field.text, rule->because);
    }
}

static void decode_outcome(const struct descriptor *descriptor, struct job_object *job,
                           struct scope scope)
{
    bool succeeded = formula_holds(descriptor->succeeded, scope);
    if (!succeeded && !formula_holds(descriptor->failed, scope))
        return;
    job->outcome = succeeded ? JOB_SUCCEEDED : JOB_FAILED;
    const char *message = json_text(path_find(&descriptor->message, scope.value));
    if (message == NULL)
        message =
            formula_message(succeeded ? descriptor->succeeded : descriptor->failed, scope.value);
    job->outcome_message = text_is_empty(message) ? NULL : arena_text(&job->meta.arena, message);
}

static void decode_state(const struct settings *settings, struct job_object *job,
                         const struct json *document)
{
    (void)settings;
    const struct descriptor *descriptor = job->meta.type->data;
    struct arena arena = {0};
    struct scope scope = {&arena, document, ""};
    const struct json *suspend = path_find(&descriptor->suspend, document);
    if (suspend != NULL && suspend->type != JSON_BOOL)
        problem_invalid(&job->meta, "%s: must be true or false", descriptor->suspend.text);
    job->suspended = json_bool(suspend, false);
    decode_outcome(descriptor, job, scope);
    /* Some controllers leave their counts as they were when the job ended. */
    job->live_pods = job->outcome == JOB_UNFINISHED && formula_holds(descriptor->active, scope);
    job->pods_ready = descriptor->ready == NULL || formula_holds(descriptor->ready, scope);
    job->exempt = formula_holds(descriptor->exempt, scope);
    if (!job->exempt)
        decode_refusals(descriptor, job, scope);
    const char *priority_class = json_text(path_find(&descriptor->priority_class, document));
    if (!text_is_empty(priority_class) &&
        job->wanted.priority_source != PRIORITY_FROM_WORKLOAD_CLASS) {
        job->wanted.priority_class = arena_text(&job->meta.arena, priority_class);
        job->wanted.priority_source = PRIORITY_FROM_POD_CLASS;
    }
    arena_release(&arena);
}

#define HOOKS                                                                                      \
    .pod_sets = list_pod_sets, .decode = decode_state, .edit_template = edit_template,             \
    .set_suspended = set_suspended
static const struct job_adapter plain_adapter = {HOOKS};
static const struct job_adapter train_job_adapter = {HOOKS, .looks_up = true};

bool descriptor_follow(struct arena *arena, const struct descriptor *descriptor,
                       struct settings *settings)
{
    bool trains = descriptor->layout == LAYOUT_TRAIN_JOB;
    size_t count = settings->described_kind_count;
    size_t runtimes = trains ? ARRAY_LENGTH(train_job_runtime_kinds) : 0;
    if (count + runtimes >= DESCRIBED_KINDS_MAX)
        return false;
    struct kind *kinds = ARENA_NEW(arena, struct kind, count + runtimes + 1);
    for (size_t i = 0; i < count + runtimes; i++)
        kinds[i] = i < count ? settings->described_kinds[i] : train_job_runtime_kinds[i - count];
    kinds[count + runtimes] = (struct kind){descriptor->kind,
                                            descriptor->api_version,
                                            descriptor->plural,
                                            .namespaced = true,
                                            .custom = true,
                                            .optional = true,
                                            JOB_KIND(trains ? &train_job_adapter : &plain_adapter),
                                            .data = descriptor};
    settings->described_kinds = kinds;
    settings->described_kind_count = count + runtimes + 1;
    return true;
}
