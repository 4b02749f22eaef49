/* Reference counts by name, and the writes that keep each object's finalizer true to them. */
#include "sluice/flavor.h"

static bool wants_finalizer(const struct referent *referent)
{
    return !referent->object->deleting || referent->references > 0;
}

static bool finalizer_is_wrong(const struct referent *referent)
{
    /* The API server takes no new finalizer on an object that is being deleted. */
    return object_has_finalizer(referent->object, FINALIZER_IN_USE) ? !wants_finalizer(referent)
                                                                    : !referent->object->deleting;
}

/* A check that only Kueue's own controllers serve has nobody else to say that it is inactive. */
static struct json *status_change(const struct referent *referent)
{
    if (referent->object->kind != KIND_ADMISSION_CHECK || referent->object->problems == NULL)
        return NULL;
    struct core *core = referent->all->core;
    const struct check_object *check = (const struct check_object *)referent->object;
    struct conditions conditions = check->conditions;
    conditions_set(&core->scratch, &conditions,
                   (struct condition){CONDITION_ACTIVE, "False", "Unsupported",
                                      check->meta.problems->message, core->agenda.now,
                                      check->meta.generation});
    if (conditions_equal(&conditions, &check->conditions))
        return NULL;
    struct json *status = json_new(&core->scratch, JSON_OBJECT);
    conditions_encode(&conditions, json_open_array(status, "conditions"));
    return status;
}

static void plan(struct write_slot *slot, struct write *write)
{
    const struct referent *referent = CONTAINER_OF(slot, struct referent, slot);
    const struct json *status = status_change(referent);
    if (finalizer_is_wrong(referent))
        write_finalizer(write, referent->object, wants_finalizer(referent));
    else if (status != NULL)
        write_status(write, referent->object, status);
}

static void free_referent(struct referent *referent)
{
    writer_drop(referent->all->core->writer, &referent->slot);
    agenda_cancel(&referent->all->core->agenda, &referent->task);
    vector_release(&referent->watchers);
    free(referent->name);
    free(referent);
}

static void sync_referent(struct task *task)
{
    struct referent *referent = CONTAINER_OF(task, struct referent, task);
    if (referent->object == NULL && referent->references == 0) {
        map_remove(&referent->all->by_name, referent->name);
        free_referent(referent);
        return;
    }
    bool differs = referent->object != NULL &&
                   (finalizer_is_wrong(referent) || status_change(referent) != NULL);
    writer_want(referent->all->core->writer, &referent->slot, differs ? RANK_FREE : RANK_NONE,
                NULL);
}

static struct referent *open_referent(struct referents *all, const char *name)
{
    static const struct write_methods methods = {.plan = plan};
    struct referent *referent = map_get(&all->by_name, name);
    if (referent == NULL) {
        referent = ALLOC(struct referent);
        referent->name = text_copy(name);
        referent->all = all;
        referent->task = (struct task){.run = sync_referent, .stage = STAGE_STATUS};
        referent->slot = (struct write_slot){.methods = &methods, .task = &referent->task};
        map_put(&all->by_name, referent->name, referent);
    }
    return referent;
}

struct referent *referent_hold(struct referents *all, const char *name, struct task *watcher)
{
    struct referent *referent = open_referent(all, name);
    if (referent->references++ == 0)
        agenda_wake(&all->core->agenda, &referent->task);
    if (watcher != NULL)
        vector_push(&referent->watchers, watcher);
    return referent;
}

void referent_let_go(struct referent *referent, struct task *watcher)
{
    if (watcher != NULL)
        vector_remove(&referent->watchers, watcher);
    if (--referent->references == 0)
        agenda_wake(&referent->all->core->agenda, &referent->task);
}

bool check_is_active(const struct check_object *check)
{
    return check->meta.problems == NULL &&
           conditions_true(&check->conditions, CONDITION_ACTIVE) != NULL;
}

void referents_changed(struct referents *all, const struct object *old, const struct object *new)
{
    struct referent *referent = open_referent(all, (new != NULL ? new : old)->name);
    referent->object = new;
    if (new == NULL)
        writer_drop(all->core->writer, &referent->slot);
    agenda_wake(&all->core->agenda, &referent->task);
    if (old != NULL && new != NULL && old->generation == new->generation &&
        (new->kind != KIND_ADMISSION_CHECK ||
         check_is_active((const struct check_object *)old) ==
             check_is_active((const struct check_object *)new)))
        return;
    VECTOR_FOR_EACH (struct task, watcher, &referent->watchers)
        agenda_wake(&all->core->agenda, watcher);
}

void referents_release(struct referents *all)
{
    MAP_FOR_EACH (struct referent, referent, &all->by_name)
        free_referent(referent);
    map_release(&all->by_name);
}
