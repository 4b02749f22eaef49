/* Says so when work has the queue label but is of a kind that Sluice does not queue. */
#include "sluice/api/decode.h"
#include "verdict.h"

struct contents {
    bool containers;
    bool labelled; /* it hands the queue label down */
};

static void survey(const struct json *json, struct contents *contents)
{
    JSON_FOR_EACH (member, json) {
        contents->containers |= text_equal(member->key, "containers");
        contents->labelled |=
            !text_is_empty(json_text(json_get(json_get(member, "labels"), LABEL_QUEUE_NAME)));
        survey(member, contents);
    }
}

/* Kubernetes' own kinds spell their pods out. Any other may make some, as a SparkApplication does.
 */
static bool may_make_pods(const char *version, const struct contents *contents)
{
    bool is_kubernetes = strchr(version, '.') == NULL || strstr(version, ".k8s.io/") != NULL;
    /* The Spark operator has a group under Kubernetes' own domain. */
    return contents->containers || !is_kubernetes || text_has_prefix(version, "sparkoperator.");
}

/* A controller of its own queues it. */
static bool is_external(const struct verdict *verdict, const char *version)
{
    const char *slash = strchr(version, '/');
    const char *name = slash == NULL ? ""
                                     : arena_format(verdict->arena, "%s.%s.%.*s", verdict->kind,
                                                    slash + 1, (int)(slash - version), version);
    for (size_t i = 0; i < verdict->settings->external_kind_count; i++) {
        if (text_equal(verdict->settings->external_kinds[i], name))
            return true;
    }
    return false;
}

/* Tools put one set of labels on all that they make, and controllers hand labels down. */
static bool is_unmetered(const struct verdict *verdict)
{
    const struct json *object = verdict->new.json, *controller = decode_controller(object);
    const char *version = json_text(json_get(object, "apiVersion"));
    struct contents contents = {0};
    survey(json_get(object, "spec"), &contents);
    if (version == NULL || !may_make_pods(version, &contents) || is_external(verdict, version) ||
        text_has_prefix(version, KUEUE_GROUP "/") || text_has_prefix(version, "sluice.dev/") ||
        decode_label(object, LABEL_POD_SET) != NULL)
        return false;
    if (text_equal(verdict->kind, "CronJob"))
        return !verdict->settings->batch_jobs ||
               text_is_empty(decode_label(json_at(object, "spec.jobTemplate"), LABEL_QUEUE_NAME));
    if (verdict->settings->pods && !verdict->settings->pods_implied &&
        (contents.labelled || text_has_prefix(version, "tekton.dev/")))
        return false;
    struct job_parent parent = {
        json_text(json_get(controller, "apiVersion")), json_text(json_get(controller, "kind")),
        json_text(json_get(controller, "name")), json_text(json_get(controller, "uid"))};
    return parent.name == NULL || job_queued_ancestor(verdict->view->lookup, verdict->namespace,
                                                      &parent) != ANCESTRY_QUEUED;
}

static const char *remedy(const struct verdict *verdict)
{
    const char *version = json_text(json_get(verdict->new.json, "apiVersion"));
    if (text_equal(verdict->kind, "CronJob") && verdict->settings->batch_jobs)
        return "put the label in spec.jobTemplate.metadata.labels";
    if (text_has_prefix(version, "tekton.dev/"))
        return "Tekton's runs take quota through their pods, and pod is not in "
               "integrations.frameworks";
    return arena_format(verdict->arena,
                        "%s (%s) is not enabled in Sluice's integrations.frameworks", verdict->kind,
                        version);
}

void verdict_warn_unmetered(struct verdict *verdict)
{
    const struct json *object = verdict->new.json;
    if (text_is_empty(decode_label(object, LABEL_QUEUE_NAME)) ||
        !verdict_label_changed(verdict, LABEL_QUEUE_NAME) || !is_unmetered(verdict))
        return;
    /* Kueue can queue this kind, so its author counts on that. */
    if (text_equal(verdict->kind, "SparkApplication") &&
        text_has_prefix(json_text(json_get(object, "apiVersion")), "sparkoperator.k8s.io/")) {
        verdict_refuse(
            verdict,
            LABEL_PATH(LABEL_QUEUE_NAME) ": SparkApplications are not supported; "
                                         "to queue its pods one by one, enable pod and put the "
                                         "label in spec.driver.labels and spec.executor.labels");
        return;
    }
    const char *name = json_text(json_at(object, "metadata.name"));
    const char *message =
        arena_format(verdict->arena, "%s %s/%s is not queued, and runs without quota: %s",
                     verdict->kind, verdict->namespace, name == NULL ? "" : name, remedy(verdict));
    verdict_warn(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": %s", message);
    /* Its maker may be a program that shows no warnings. */
    log_warning(verdict->view->logger, "%s", message);
}
