/*
 * Works out which requests must reach the manager. These are webhooks of the leader's own, since
 * applying the manifests would overwrite a list in one of theirs.
 */
#include "interception.h"

#include "condition.h"
#include "reach.h"
#include "target.h"
#include "tekton.h"

#define DERIVED_SUFFIX ".auto.sluice.dev"
#define UNLABELLED_WEBHOOK "unlabelled-job.sluice.dev"
#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

struct plan {
    const struct registration *wanted;
    const struct settings *settings;
    const struct models *models;
    struct json *webhooks;
    struct arena *arena;
    struct targets targets;
    struct vector reaches;
};

bool interception_owns(const struct json *webhook)
{
    const char *name = json_text(json_get(webhook, "name"));
    return name != NULL &&
           (text_equal(name, UNLABELLED_WEBHOOK) || text_equal(strchr(name, '.'), DERIVED_SUFFIX));
}

static struct json *require(struct json *webhook, const char *selector, const char *key,
                            const char *test)
{
    struct json *requirement = json_open_object(
        json_open_array(json_open_object(webhook, selector), "matchExpressions"), NULL);
    json_put_text(requirement, "key", key);
    json_put_text(requirement, "operator", test);
    return requirement;
}

static bool comes_later(const char *key)
{
    return text_equal(key, LABEL_PIPELINE) || text_equal(key, LABEL_TASK);
}

/* With runs, leaves out the labels that a run does not have yet when it is created. */
static void require_all(struct json *webhook, const char *field, const struct selector *selector,
                        bool runs)
{
    for (size_t i = 0; i < selector->labels.count; i++) {
        const struct label *label = &selector->labels.items[i];
        if (!runs || !comes_later(label->key))
            json_put_text(json_open_array(require(webhook, field, label->key, "In"), "values"),
                          NULL, label->value);
    }
    for (size_t i = 0; i < selector->expressions.count; i++) {
        struct requirement *requirement = &selector->expressions.items[i];
        if (!runs || !comes_later(requirement->key))
            requirements_encode(
                &(struct requirements){requirement, 1},
                json_open_array(json_open_object(webhook, field), "matchExpressions"));
    }
}

/* Returns the list, for the caller to fill. */
static struct json *require_namespaces(struct json *webhook)
{
    return json_open_array(require(webhook, "namespaceSelector", NAMESPACE_NAME_LABEL, "In"),
                           "values");
}

static void select_managed(struct json *webhook, const struct settings *settings)
{
    const struct selector *managed = &settings->managed_namespaces;
    json_remove(webhook, "namespaceSelector");
    struct json *selector = json_open_object(webhook, "namespaceSelector");
    if (managed->labels.count > 0)
        labels_encode(&managed->labels, json_open_object(selector, "matchLabels"));
    if (managed->expressions.count > 0)
        requirements_encode(&managed->expressions, json_open_array(selector, "matchExpressions"));
}

/* With the model's address, timeout and policies, and no rules yet. */
static struct json *derive(const struct plan *plan, const struct json *model, const char *name)
{
    struct json *webhook = json_copy(plan->arena, model);
    json_put_text(webhook, "name", name);
    json_remove(webhook, "rules");
    json_remove(webhook, "matchConditions");
    json_remove(webhook, "objectSelector");
    json_open_object(webhook, "objectSelector");
    select_managed(webhook, plan->settings);
    return webhook;
}

static void keep(const struct plan *plan, const struct json *webhook)
{
    if (json_get(webhook, "rules") != NULL)
        json_put(plan->webhooks, NULL, webhook);
}

static struct json *add_rule(struct json *webhook, const struct kind *kind, const char *operation)
{
    const char *slash = strchr(kind->api_version, '/');
    struct json *rule = json_open_object(json_open_array(webhook, "rules"), NULL);
    json_put_text(json_open_array(rule, "apiGroups"), NULL, kind_group(webhook->arena, kind));
    json_put_text(json_open_array(rule, "apiVersions"), NULL,
                  slash == NULL ? kind->api_version : slash + 1);
    json_put_text(json_open_array(rule, "resources"), NULL, kind->plural);
    json_put_text(json_open_array(rule, "operations"), NULL, operation);
    json_put_text(rule, "scope", "*");
    return rule;
}

static void add_families(const struct plan *plan, struct json *webhook, unsigned families,
                         const char *operation)
{
    for (size_t i = 0; i < plan->targets.count; i++) {
        const struct target *target = &plan->targets.items[i];
        if ((target->family & families) == 0)
            continue;
        struct json *rule = add_rule(webhook, target->kind, operation);
        if (target->family == FAMILY_POD && text_equal(operation, "UPDATE"))
            json_put_text(json_open_array(rule, "resources"), NULL, "pods/resize");
    }
}

/* Whatever is mutated is stamped or labelled, and so comes to these to be validated. */
static void add_marked(const struct plan *plan, enum webhook_phase phase)
{
    struct json *jobs = derive(plan, plan->models->job, "marked-job" DERIVED_SUFFIX);
    add_families(plan, jobs, FAMILY_JOB | FAMILY_RUN | FAMILY_RUNNER_JOB | FAMILY_SERVING,
                 "CREATE");
    condition_marked_job(jobs);
    keep(plan, jobs);
    if (phase == WEBHOOK_VALIDATE && !plan->settings->pods)
        return;
    struct json *pods = derive(plan, plan->models->job, "marked-pod" DERIVED_SUFFIX);
    add_rule(pods, kind_get(KIND_POD), "CREATE");
    condition_marked_pod(pods, plan->settings);
    condition_not_a_started_pod(pods, plan->wanted->manager_user);
    keep(plan, pods);
}

static void add_unlabelled(const struct plan *plan)
{
    bool everywhere = plan->settings->manage_jobs_without_queue_name;
    if (!everywhere && plan->wanted->namespaces.count == 0)
        return;
    struct json *webhook = derive(plan, plan->models->job, UNLABELLED_WEBHOOK);
    add_families(plan, webhook, FAMILY_JOB | FAMILY_POD | FAMILY_SERVING, "CREATE");
    require(webhook, "objectSelector", LABEL_QUEUE_NAME, "DoesNotExist");
    if (plan->settings->pods)
        condition_not_a_started_pod(webhook, plan->wanted->manager_user);
    struct json *names = everywhere ? NULL : require_namespaces(webhook);
    for (size_t i = 0; !everywhere && i < plan->wanted->namespaces.count; i++)
        json_put_text(names, NULL, plan->wanted->namespaces.items[i]);
    keep(plan, webhook);
}

static void add_plain_pods(const struct plan *plan, struct json *webhook)
{
    struct vector makers = {0};
    vector_push(&makers, (void *)"DaemonSet");
    vector_push(&makers, (void *)"Node");
    vector_push(&makers, (void *)kind_get(KIND_RUNNER_GROUP)->name);
    for (size_t i = 0; i < plan->targets.count; i++) {
        if (plan->targets.items[i].family == FAMILY_JOB)
            vector_push(&makers, (void *)plan->targets.items[i].kind->name);
    }
    add_rule(webhook, kind_get(KIND_POD), "CREATE");
    condition_no_pod_of(webhook, &makers);
    vector_release(&makers);
}

/* With no name and no list of namespaces yet, and with no rules if none is needed. */
static struct json *webhook_for(const struct plan *plan, const struct reach *reach)
{
    struct json *webhook = derive(plan, plan->models->job, "");
    /* What has the queue label is seen anyway, but for Tekton's pods where pods are not queued. */
    bool labelled_are_seen = plan->settings->pods || !reach->tekton_pods;
    if (reach->needs_queue && labelled_are_seen)
        return webhook;
    for (size_t i = 0; !reach->needs_queue && i < plan->targets.count; i++) {
        const struct target *target = &plan->targets.items[i];
        if (target->id != KIND_COUNT && reach->kinds[target->id])
            add_rule(webhook, target->kind, "CREATE");
    }
    if (reach->kinds[KIND_QUEUED_POD]) {
        condition_not_a_started_pod(webhook, plan->wanted->manager_user);
    } else if (reach->plain_pods) {
        add_plain_pods(plan, webhook);
    } else if (reach->tekton_pods) {
        add_rule(webhook, kind_get(KIND_POD), "CREATE");
        condition_no_pod_but_tektons(webhook);
    }
    if (reach->needs_queue || labelled_are_seen)
        require(webhook, "objectSelector", LABEL_QUEUE_NAME,
                reach->needs_queue ? "Exists" : "DoesNotExist");
    require_all(webhook, "objectSelector", reach->selector,
                reach->kinds[KIND_PIPELINE_RUN] || reach->kinds[KIND_TASK_RUN]);
    if (reach->namespaces != NULL)
        require_all(webhook, "namespaceSelector", reach->namespaces, false);
    return webhook;
}

static void add_selected(const struct plan *plan)
{
    struct vector bundles = reach_bundle(&plan->reaches, plan->arena);
    size_t number = 0;
    VECTOR_FOR_EACH (struct reach_bundle, bundle, &bundles) {
        struct json *webhook = webhook_for(plan, &bundle->reach);
        if (json_get(webhook, "rules") == NULL)
            continue;
        json_put_text(webhook, "name",
                      arena_format(plan->arena, "selected-%zu" DERIVED_SUFFIX, ++number));
        struct json *names = bundle->reach.namespaces == NULL ? require_namespaces(webhook) : NULL;
        JSON_FOR_EACH (name, bundle->namespaces)
            json_put(names, NULL, name);
        keep(plan, webhook);
    }
    vector_release(&bundles);
}

static void add_update(const struct plan *plan, enum webhook_phase phase)
{
    struct json *webhook = derive(plan, plan->models->job, "update" DERIVED_SUFFIX);
    add_families(plan, webhook,
                 phase == WEBHOOK_MUTATE ? FAMILY_JOB | FAMILY_RUN | FAMILY_SERVING : ~0U,
                 "UPDATE");
    struct vector keys =
        phase == WEBHOOK_MUTATE ? (struct vector){0} : reach_label_keys(&plan->reaches);
    condition_not_the_manager(webhook, plan->wanted->manager_user);
    condition_guarded_update(webhook, plan->settings, &keys, false);
    vector_release(&keys);
    keep(plan, webhook);
}

static void change_path(struct json *webhook, const char *path)
{
    struct json *client = json_open_object(webhook, "clientConfig");
    const char *url = json_text(json_get(client, "url"));
    const char *last = url == NULL ? NULL : strrchr(url, '/');
    if (last == NULL)
        json_put_text(json_open_object(client, "service"), "path", path);
    else
        json_put_text(client, "url",
                      arena_format(webhook->arena, "%.*s%s", (int)(last - url), url, path));
}

/* The API server knows who controls a job, so what a controller writes never comes to these. */
static struct json *derive_for_children(const struct plan *plan, const char *name,
                                        const char *operation)
{
    struct json *webhook = derive(plan, plan->models->job, name);
    struct json *plurals = json_new(plan->arena, JSON_OBJECT);
    for (size_t i = 0; i < plan->targets.count; i++) {
        const struct kind *kind = plan->targets.items[i].kind;
        if ((plan->targets.items[i].family & (FAMILY_JOB | FAMILY_RUN)) != 0)
            json_put_text(plurals,
                          arena_join(plan->arena, kind_group(plan->arena, kind), "/", kind->name),
                          kind->plural);
    }
    if (json_count(plurals) > 0)
        add_families(plan, webhook, FAMILY_JOB | FAMILY_RUN | FAMILY_RUNNER_JOB, operation);
    change_path(webhook, WEBHOOK_CHILD_PATH);
    condition_not_by_controller(webhook, plurals);
    return webhook;
}

static void add_children(const struct plan *plan)
{
    struct json *webhook = derive_for_children(plan, "new-child" DERIVED_SUFFIX, "CREATE");
    condition_marked_child(webhook);
    keep(plan, webhook);

    webhook = derive_for_children(plan, "changed-child" DERIVED_SUFFIX, "UPDATE");
    condition_not_the_manager(webhook, plan->wanted->manager_user);
    condition_guarded_update(webhook, plan->settings, &(struct vector){0}, true);
    keep(plan, webhook);

    webhook = derive_for_children(plan, "deleted-child" DERIVED_SUFFIX, "DELETE");
    condition_orphaning_deletion(webhook, plan->settings);
    keep(plan, webhook);
}

/* These let requests through while the manager is down, as their model does. */
static void add_lenient(const struct plan *plan)
{
    static const enum kind_id policies[] = {KIND_CONCURRENCY_POLICY,
                                            KIND_CLUSTER_CONCURRENCY_POLICY, KIND_PLACEMENT_POLICY};
    static const struct kind anything = {.api_version = "*/*", .plural = "*"};
    struct json *webhook = derive(plan, plan->models->quota, "policy" DERIVED_SUFFIX);
    json_put(webhook, "namespaceSelector", json_new(plan->arena, JSON_OBJECT));
    for (size_t i = 0; i < ARRAY_LENGTH(policies); i++)
        json_put_text(
            json_open_array(add_rule(webhook, kind_get(policies[i]), "CREATE"), "operations"), NULL,
            "UPDATE");
    keep(plan, webhook);

    webhook = derive(plan, plan->models->quota, "cron-job" DERIVED_SUFFIX);
    if (plan->settings->batch_jobs)
        json_put_text(json_open_array(add_rule(webhook, &cron_job_kind, "CREATE"), "operations"),
                      NULL, "UPDATE");
    condition_grouped_cron_job(webhook);
    keep(plan, webhook);

    webhook = derive(plan, plan->models->quota, "unmetered" DERIVED_SUFFIX);
    struct json *rule = add_rule(webhook, &anything, "CREATE");
    json_put_text(json_open_array(rule, "operations"), NULL, "UPDATE");
    json_put_text(rule, "scope", "Namespaced");
    require(webhook, "objectSelector", LABEL_QUEUE_NAME, "Exists");
    require(webhook, "objectSelector", LABEL_POD_SET, "DoesNotExist");
    struct vector enabled = {0};
    for (size_t i = 0; i < plan->targets.count; i++) {
        const struct kind *kind = plan->targets.items[i].kind;
        vector_push(&enabled, arena_format(plan->arena, "%s/%s", kind_group(plan->arena, kind),
                                           kind->plural));
    }
    condition_labelled_stranger(webhook, &enabled);
    vector_release(&enabled);
    keep(plan, webhook);
}

static void complete_model(const struct plan *plan, enum webhook_phase phase)
{
    struct json *job = plan->models->job;
    select_managed(job, plan->settings);
    if (!plan->settings->batch_jobs) {
        json_remove(job, "namespaceSelector");
        require(job, "namespaceSelector", NAMESPACE_NAME_LABEL, "DoesNotExist"); /* All have it. */
    }
    if (phase == WEBHOOK_VALIDATE)
        condition_not_the_manager(job, plan->wanted->manager_user);
}

void interception_complete(const struct registration *wanted, enum webhook_phase phase,
                           const struct models *models, struct json *webhooks)
{
    struct plan plan = {.wanted = wanted,
                        .settings = wanted->lookup->settings,
                        .models = models,
                        .webhooks = webhooks,
                        .arena = webhooks->arena,
                        .reaches = reach_list(wanted->lookup, webhooks->arena)};
    targets_list(plan.settings, &plan.targets);
    if (models->job != NULL) {
        complete_model(&plan, phase);
        add_marked(&plan, phase);
        add_update(&plan, phase);
    }
    if (models->job != NULL && phase == WEBHOOK_MUTATE) {
        add_unlabelled(&plan);
        add_selected(&plan);
    }
    if (models->job != NULL && phase == WEBHOOK_VALIDATE)
        add_children(&plan);
    if (models->quota != NULL && phase == WEBHOOK_VALIDATE)
        add_lenient(&plan);
    vector_release(&plan.reaches);
}
