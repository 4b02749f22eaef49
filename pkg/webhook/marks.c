/* The stamps and the concurrency annotations that a job of any kind may carry. */
#include <inttypes.h>

#include "reach.h"
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"
#include "sluice/manager.h"
#include "verdict.h"

void verdict_stamp(struct verdict *verdict)
{
    verdict_mark(verdict, "annotations", ANNOTATION_USER, verdict->user);
    verdict_mark(verdict, "annotations", ANNOTATION_ARRIVAL,
                 arena_format(verdict->arena, "%" PRId64, verdict->view->arrival));
    /* A rerun is often a copy of a job that has ended. */
    verdict_mark(verdict, "annotations", ANNOTATION_CANCELLED, NULL);
}

struct job_traits verdict_traits(const struct version *version)
{
    struct job_traits traits;
    if (version->object->type->adapter != NULL)
        return ((const struct job_object *)version->object)->traits;
    decode_job_traits(version->object, version->json, &traits);
    return traits;
}

/* A cluster's policy may select by the labels of the namespace. */
static void require_namespace(struct verdict *verdict)
{
    struct vector policies = verdict_list(verdict, KIND_CLUSTER_CONCURRENCY_POLICY);
    if (policies.count > 0)
        verdict_await_namespace(verdict);
    vector_release(&policies);
}

enum concurrency_scope verdict_scope(const struct verdict *verdict, const struct version *version)
{
    struct job_traits traits = verdict_traits(version);
    return concurrency_scope_of(verdict->view->lookup, version->object, &traits);
}

/* Tekton copies a Pipeline's or a Task's labels and annotations to a run that has started. */
static bool is_started_run(const struct verdict *verdict)
{
    const struct job_adapter *adapter = verdict->old.object->type->adapter;
    return adapter != NULL && adapter->is_run &&
           !((const struct job_object *)verdict->old.object)->suspended;
}

/* It joins no group until its user lets it go. */
static bool is_paused_run(const struct verdict *verdict)
{
    const struct job_adapter *adapter = verdict->new.object->type->adapter;
    const struct job_object *run = (const struct job_object *)verdict->new.object;
    return adapter != NULL && adapter->is_run && run->suspended && !run->traits.held;
}

static void guard_annotation(struct verdict *verdict, const char *key, bool may_add,
                             bool may_remove)
{
    const char *before = decode_annotation(verdict->old.json, key);
    const char *after = decode_annotation(verdict->new.json, key);
    if (!text_equal(before, after) && !(before == NULL && may_add) &&
        !(after == NULL && may_remove))
        verdict_refuse(verdict, ANNOTATION_PATH("%s") ": cannot be %s after creation", key,
                       before == NULL ? "added" : (after == NULL ? "removed" : "changed"));
}

/* Tekton labels a PipelineRun also while it is pending. */
static bool adds_only_tektons(const struct labels *before, const struct labels *after)
{
    size_t kept = 0;
    for (size_t i = 0; i < after->count; i++) {
        const char *had = labels_get(before, after->items[i].key);
        if (had == NULL ? !text_has_prefix(after->items[i].key, "tekton.dev/")
                        : !text_equal(had, after->items[i].value))
            return false;
        kept += had != NULL;
    }
    return kept == before->count;
}

static void guard_labels(struct verdict *verdict)
{
    struct labels before = verdict_traits(&verdict->old).labels,
                  after = verdict_traits(&verdict->new).labels;
    if (labels_equal(&before, &after) ||
        (verdict->new.object->kind == KIND_PIPELINE_RUN &&adds_only_tektons(&before, &after)))
        return;
    const struct labels *namespace_labels = verdict_namespace_labels(verdict);
    struct vector reaches = reach_list(verdict->view->lookup, verdict->arena);
    VECTOR_FOR_EACH (const struct reach, reach, &reaches) {
        if (reach->policy->kind != KIND_PLACEMENT_POLICY &&
            reach->kinds[verdict->new.object->kind] &&
            reach_has_namespace(reach, verdict->namespace, namespace_labels) &&
            selector_matches(reach->selector, &before) &&
            !selector_matches(reach->selector, &after))
            verdict_refuse(verdict, "metadata.labels: the change would take the %s out of %s %s",
                           verdict->kind, reach->policy->type->name, reach->policy->name);
    }
    vector_release(&reaches);
}

void verdict_keep_stamp(struct verdict *verdict)
{
    guard_annotation(verdict, ANNOTATION_USER, true, false);
}

static void guard_marks(struct verdict *verdict)
{
    static const char *const terms[] = {ANNOTATION_GROUP, ANNOTATION_GROUP_POLICY,
                                        ANNOTATION_GROUP_LIMIT};
    /* Some controllers replace all the annotations of a job that they own. */
    bool unused = verdict_scope(verdict, &verdict->old) == CONCURRENCY_NONE;
    guard_annotation(verdict, ANNOTATION_USER, false, unused);
    guard_annotation(verdict, ANNOTATION_ARRIVAL, false, unused);
    for (size_t i = 0; i < ARRAY_LENGTH(terms); i++)
        guard_annotation(verdict, terms[i], is_started_run(verdict), false);
    if (!is_started_run(verdict))
        guard_labels(verdict);
}

void verdict_check_marks(struct verdict *verdict)
{
    if (verdict->old.json != NULL) {
        guard_marks(verdict);
        return;
    }
    struct job_traits traits = verdict_traits(&verdict->new);
    struct error error;
    require_namespace(verdict);
    if (!concurrency_lint_annotations(&traits, &error) ||
        (verdict->view->manager != NULL && !is_paused_run(verdict) &&
         manager_forbids(verdict->view->manager, verdict->new.object, &traits, verdict->new.json,
                         &error)))
        verdict_refuse(verdict, "%s", error.message);
}
