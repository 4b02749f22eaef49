/*
 * Creates the namespace of groups that name none, once one of them needs it. It cannot be in the
 * manifests: kustomize's `namespace` renames every Namespace, and so allows only one.
 */
#include "record.h"

static bool is_needed(const struct runners *all)
{
    if (!runners_may_act(all) ||
        cache_get(all->core->cache, KIND_NAMESPACE, DEFAULT_RUNNER_NAMESPACE) != NULL)
        return false;
    MAP_FOR_EACH (const struct runner_group, group, &all->groups) {
        if (group->object != NULL && text_equal(group->hold.reason, REASON_NO_NAMESPACE) &&
            text_equal(group->object->namespace, DEFAULT_RUNNER_NAMESPACE))
            return true;
    }
    return false;
}

static void sync_namespace(struct task *task)
{
    struct runners *all = CONTAINER_OF(task, struct runners, default_namespace.task);
    writer_want(all->core->writer, &all->default_namespace.slot,
                is_needed(all) ? RANK_FREE : RANK_NONE, NULL);
}

static void plan(struct write_slot *slot, struct write *write)
{
    (void)slot;
    struct json *namespace = write_create(write, KIND_NAMESPACE, NULL, DEFAULT_RUNNER_NAMESPACE);
    /* The uninstall script selects by it. */
    json_put_text(json_open_object(json_open_object(namespace, "metadata"), "labels"),
                  "app.kubernetes.io/name", "sluice");
}

static void done(struct write_slot *slot, const struct reply *reply)
{
    struct runners *all = CONTAINER_OF(slot, struct runners, default_namespace.slot);
    if (text_replace(&all->default_namespace.refusal,
                     writer_was_refused(reply) ? writer_failure_text(reply) : NULL))
        runners_review_groups(all, DEFAULT_RUNNER_NAMESPACE);
}

void default_namespace_prepare(struct runners *all)
{
    static const struct write_methods methods = {.plan = plan, .done = done};
    struct default_namespace *own = &all->default_namespace;
    own->task = (struct task){.run = sync_namespace, .stage = STAGE_STATUS};
    own->slot = (struct write_slot){.methods = &methods, .task = &own->task};
}

void default_namespace_release(struct runners *all)
{
    writer_drop(all->core->writer, &all->default_namespace.slot);
    agenda_cancel(&all->core->agenda, &all->default_namespace.task);
    free(all->default_namespace.refusal);
}
