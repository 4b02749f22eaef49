/* A job's children run on its quota and slots, so only its controller may make or alter them. */
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"
#include "verdict.h"

/* A batch Job and a run share their slots with their children, but no quota. */
static bool gains_by_parent(const struct verdict *verdict, const struct version *version)
{
    const struct lookup *lookup = verdict->view->lookup;
    struct job_traits traits = verdict_traits(version);
    if (job_ancestry(lookup, verdict->namespace, &traits.parent) != ANCESTRY_NONE)
        return true;
    traits.parent = (struct job_parent){0};
    return concurrency_scope_of(lookup, version->object, &traits) != CONCURRENCY_NONE;
}

static bool same_parent(const struct job_parent *a, const struct job_parent *b)
{
    return text_equal(a->uid, b->uid) && text_equal(a->name, b->name) &&
           text_equal(a->kind, b->kind) && text_equal(a->api_version, b->api_version);
}

static void guard_child(struct verdict *verdict, const struct job_parent *parent)
{
    const struct job_object *old = (const struct job_object *)verdict->old.object;
    const struct job_object *new = (const struct job_object *)verdict->new.object;
    enum ancestry ancestry = job_ancestry(verdict->view->lookup, verdict->namespace, parent);
    if (ancestry == ANCESTRY_NONE || old->outcome != JOB_UNFINISHED)
        return;
    if (old->suspended && !new->suspended)
        verdict_refuse(verdict, "spec: this %s is part of %s %s, and starts with it", verdict->kind,
                       parent->kind, parent->name);
    verdict_keep_stamp(verdict);
    if (ancestry == ANCESTRY_FREE)
        return;
    if (verdict_job_grows(verdict) || old->exempt != new->exempt)
        verdict_refuse(verdict, "spec: this %s runs on the quota of %s %s, so resize that instead",
                       verdict->kind, parent->kind, parent->name);
    /* A spec that cannot be counted shows no growth. */
    verdict_weigh(verdict, &verdict->old, NULL);
}

void verdict_validate_child(struct verdict *verdict)
{
    bool updates = verdict->old.object != NULL;
    struct job_parent before =
        updates ? verdict_traits(&verdict->old).parent : (struct job_parent){0};
    struct job_parent after = verdict_traits(&verdict->new).parent;
    const struct job_parent *named = after.kind != NULL ? &after : &before;
    if (named->kind == NULL)
        return;
    if (updates && same_parent(&before, &after)) {
        if (verdict->new.object->type->adapter != NULL)
            guard_child(verdict, &after);
    } else if (gains_by_parent(verdict, &verdict->new) ||
               (updates && gains_by_parent(verdict, &verdict->old))) {
        verdict_refuse(verdict,
                       "metadata.ownerReferences: the children of %s %s share its quota and slots, "
                       "so only a user who may write its status can %s it as their controller",
                       named->kind, named->name, named == &after ? "name" : "remove");
    }
}

void verdict_guard_orphaning(struct verdict *verdict)
{
    const struct job_object *child = (const struct job_object *)verdict->new.object;
    if (child->meta.type->adapter == NULL || child->outcome != JOB_UNFINISHED)
        return;
    const struct job_parent *parent = &child->traits.parent;
    if (job_ancestry(verdict->view->lookup, verdict->namespace, parent) == ANCESTRY_QUEUED)
        verdict_refuse(verdict,
                       "propagationPolicy: must be Background or Foreground, since %s %s would "
                       "replace this %s while its orphaned pods run on the same quota",
                       parent->kind, parent->name, verdict->kind);
}
