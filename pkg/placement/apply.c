/* Finds what places a job, merges it into a pod template, and records it on the job. */
#include "sluice/placement.h"

#include "sluice/api/names.h"

bool placement_selects(const struct placement_policy_object *policy,
                       const struct labels *namespace_labels, const struct labels *job_labels)
{
    bool in_queue = policy->queue_count == 0;
    for (size_t i = 0; i < policy->queue_count; i++)
        in_queue =
            in_queue || text_equal(policy->queues[i], labels_get(job_labels, LABEL_QUEUE_NAME));
    return in_queue && selector_matches(&policy->namespaces, namespace_labels) &&
           selector_matches(&policy->selector, job_labels);
}

bool placement_takes_plain_pods(const struct placement_policy_object *policy)
{
    return policy->queue_count == 0 &&
           (selector_is_choosy(&policy->namespaces) || selector_is_choosy(&policy->selector));
}

static bool apply_annotation(const struct json *holder, const char *whose, struct json *template,
                             struct error *error)
{
    const char *text =
        json_text(json_get(json_at(holder, "metadata.annotations"), ANNOTATION_AFFINITY));
    if (text == NULL)
        return true;
    const struct json *rules = placement_rules_parse(template->arena, text, error);
    return (rules != NULL && placement_merge(json_open_object(template, "spec"), rules, error)) ||
           error_prefix(error, "%smetadata.annotations[" ANNOTATION_AFFINITY "]: ", whose);
}

/* The kubelet checks node affinity. Only the scheduler, which nodeName goes round, checks these. */
static bool needs_scheduler(const struct json *rules)
{
    bool needs = json_at(rules, "affinity.podAffinity." AFFINITY_REQUIRED) != NULL ||
                 json_at(rules, "affinity.podAntiAffinity." AFFINITY_REQUIRED) != NULL;
    JSON_FOR_EACH (constraint, json_get(rules, "topologySpreadConstraints"))
        needs = needs ||
                text_equal(json_text(json_get(constraint, "whenUnsatisfiable")), "DoNotSchedule");
    return needs;
}

static bool apply_policy(const struct placement_policy_object *policy, struct json *template,
                         struct error *error)
{
    const char *name = policy->meta.name;
    struct json *spec = json_open_object(template, "spec");
    if (policy->rules == NULL)
        return error_set(error, "PlacementPolicy %s is invalid: %s", name,
                         policy->meta.problems->message);
    if (!text_is_empty(json_text(json_get(spec, "nodeName"))) && needs_scheduler(policy->rules))
        return error_set(error, "PlacementPolicy %s: pods with a nodeName would escape it", name);
    return placement_merge(spec, policy->rules, error) ||
           error_prefix(error, "PlacementPolicy %s: ", name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct object *)a)->name, ((const struct object *)b)->name);
}

static void record(struct json *job, const struct vector *selected)
{
    struct buffer names = {0};
    VECTOR_FOR_EACH (const struct object, policy, selected)
        buffer_format(&names, "%s%s", names.length == 0 ? "" : ",", policy->name);
    if (selected->count == 0)
        json_remove((struct json *)json_at(job, "metadata.annotations"), ANNOTATION_PLACEMENT);
    else
        json_put_text(json_open_object(json_open_object(job, "metadata"), "annotations"),
                      ANNOTATION_PLACEMENT, buffer_text(&names));
    buffer_release(&names);
}

bool placement_is_recorded(const char *record, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = record; at != NULL;
         at = strchr(at, ',') == NULL ? NULL : strchr(at, ',') + 1) {
        if (strcspn(at, ",") == length && strncmp(at, name, length) == 0)
            return true;
    }
    return false;
}

bool placement_apply(const struct vector *policies, const struct labels *namespace_labels,
                     struct json *job, struct json *template, struct error *error)
{
    struct labels labels = labels_decode(job->arena, json_at(job, "metadata.labels"));
    struct vector selected = {0};
    VECTOR_FOR_EACH (struct placement_policy_object, policy, policies) {
        if (placement_selects(policy, namespace_labels, &labels))
            vector_push(&selected, policy);
    }
    vector_sort(&selected, compare_names);
    bool ok = apply_annotation(job, "", template, error) &&
              (template == job || apply_annotation(template, "the pods' ", template, error));
    VECTOR_FOR_EACH (const struct placement_policy_object, policy, &selected)
        ok = ok && apply_policy(policy, template, error);
    record(job, &selected);
    vector_release(&selected);
    return ok;
}
