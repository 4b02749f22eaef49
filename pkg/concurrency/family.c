/* Who is whose child, and whose pods have been told to stop. */
#include "records.h"

static const char *key_of(const struct concurrency *all, const char *namespace, const char *uid)
{
    return arena_format(&all->core->scratch, "%s/%s", namespace, uid);
}

struct family *family_open(struct concurrency *all, const char *namespace, const char *uid)
{
    const char *key = key_of(all, namespace, uid);
    struct family *family = map_get(&all->families, key);
    if (family == NULL) {
        size_t size = strlen(key) + 1;
        family = alloc_zeroed(1, sizeof(*family) + size);
        memcpy(family->key, key, size);
        map_put(&all->families, family->key, family);
    }
    return family;
}

static void close_family(struct concurrency *all, struct family *family)
{
    if (family->self != NULL || family->descents.count > 0 || family->terminating > 0)
        return;
    map_remove(&all->families, family->key);
    free(family);
}

void family_descend(struct entrant *child, const struct lineage *lineage)
{
    for (size_t i = 0; i < child->descent_count; i++) {
        list_remove(&child->descents[i].link);
        close_family(child->all, child->descents[i].ancestor);
    }
    free(child->descents);
    child->descent_count = (uint8_t)lineage->count;
    child->descents =
        lineage->count == 0 ? NULL : alloc_zeroed(lineage->count, sizeof(struct descent));
    for (size_t i = 0; i < lineage->count; i++) {
        struct descent *descent = &child->descents[i];
        descent->child = child;
        descent->ancestor = family_open(child->all, child->namespace, lineage->uids[i]);
        list_append(&descent->ancestor->descents, &descent->link);
    }
}

void family_leave(struct entrant *entrant)
{
    family_descend(entrant, &(struct lineage){0});
    struct family *family = entrant->family;
    entrant->family = NULL;
    if (family == NULL)
        return;
    family->self = NULL;
    family_wake_children(family);
    close_family(entrant->all, family);
}

void family_wake_children(const struct family *family)
{
    if (family == NULL)
        return;
    LIST_FOR_EACH (struct descent, descent, &family->descents, link)
        entrant_outdate(descent->child);
}

bool family_holds_seat(const struct concurrency *all, const char *namespace,
                       const struct lineage *lineage, const char *group_key)
{
    for (size_t i = 0; i < lineage->count; i++) {
        const struct family *family =
            map_get(&all->families, key_of(all, namespace, lineage->uids[i]));
        if (family == NULL || family->self == NULL)
            continue;
        SEAT_FOR_EACH (seat, family->self) {
            if (seat->place == PLACE_HOLDING && strcmp(seat->key, group_key) == 0)
                return true;
        }
    }
    return false;
}

int64_t entrant_terminating_since(const struct entrant *entrant)
{
    struct family *family = entrant->family;
    if (family == NULL || family->terminating == 0)
        return TIME_NEVER;
    /* The first list arrives before the core has been told the time. */
    if (family->terminating_since == 0)
        family->terminating_since = entrant->all->core->agenda.now;
    return family->terminating_since;
}

static const char *stopping_pod_owner(const struct object *object)
{
    const struct pod_object *pod = (const struct pod_object *)object;
    if (pod == NULL || !object->deleting)
        return NULL;
    return pod->admitted_uid != NULL ? pod->admitted_uid : pod->job_uid;
}

/* The clock starts again with each pod that goes, so that steady churn is not taken for a hang. */
static void count_terminating(struct concurrency *all, const struct object *pod, bool begins)
{
    if (stopping_pod_owner(pod) == NULL)
        return;
    struct family *family = family_open(all, pod->namespace, stopping_pod_owner(pod));
    if (!begins || family->terminating == 0)
        family->terminating_since = 0;
    family->terminating = begins ? family->terminating + 1 : family->terminating - 1;
    if (family->self != NULL)
        agenda_wake(&all->core->agenda, family->self->task);
    close_family(all, family);
}

static bool runs(const struct object *object)
{
    const struct job_object *job = (const struct job_object *)object;
    return !job->suspended && job->outcome == JOB_UNFINISHED;
}

void families_changed(struct concurrency *all, const struct object *old, const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    if (object->kind == KIND_POD && !text_equal(stopping_pod_owner(old), stopping_pod_owner(new))) {
        count_terminating(all, old, false);
        count_terminating(all, new, true);
    } else if (object->type->adapter != NULL && all->families.count > 0 &&
               (old == NULL || new == NULL || runs(old) != runs(new))) {
        family_wake_children(map_get(&all->families, key_of(all, object->namespace, object->uid)));
    }
}
