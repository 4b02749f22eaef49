/* The ConcurrencyGroup that shows each live group. Nothing is ever decided from it. */
#include "records.h"

#define JOBS_LISTED_MAX 100
#define PARENTS_LISTED_MAX 20
#define JOBS_OF_A_PARENT_MAX 10

/* The least time between two writes, and after one that found no CRD or no permission. */
#define LISTING_INTERVAL SECOND
#define REFUSAL_PAUSE (30 * SECOND)
/* Handing a slot on takes several steps, which are worth one write. */
#define SETTLING_TIME (100 * MILLISECOND)

struct parent {
    size_t counts[2]; /* active, queued */
    struct json *entry;
};

struct listing {
    struct arena *arena;
    const struct group *group;
    struct json *status;
    struct map parents;
};

static struct json *put_entry(const struct listing *listing, const char *list,
                              const struct entrant *entrant, const char *kind, const char *name)
{
    struct json *entry = json_open_object(json_open_array(listing->status, list), NULL);
    json_put_text(entry, "kind", kind);
    if (listing->group->realm->namespace == NULL)
        json_put_text(entry, "namespace", entrant->namespace);
    json_put_text(entry, "name", name);
    return entry;
}

static void list_under_parent(struct listing *listing, const struct entrant *entrant, bool queued)
{
    static const char *const lists[] = {"active", "queued"};
    if (entrant->parent_kind == NULL || entrant->parent_name == NULL)
        return;
    const char *key = arena_format(listing->arena, "%s/%s/%s", entrant->namespace,
                                   entrant->parent_kind, entrant->parent_name);
    struct parent *parent = map_get(&listing->parents, key);
    if (parent == NULL) {
        parent = ARENA_NEW(listing->arena, struct parent, 1);
        map_put(&listing->parents, key, parent);
        if (listing->parents.count <= PARENTS_LISTED_MAX)
            parent->entry =
                put_entry(listing, "parents", entrant, entrant->parent_kind, entrant->parent_name);
    }
    if (++parent->counts[queued] <= JOBS_OF_A_PARENT_MAX && parent->entry != NULL)
        json_put_text(json_open_array(parent->entry, lists[queued]), NULL, entrant->name);
}

static void list_jobs(struct listing *listing, const struct list *list, bool queued)
{
    const char *field = queued ? "queued" : "active";
    json_put_int(listing->status, queued ? "queuedCount" : "activeCount", (int64_t)list->count);
    json_open_array(listing->status, field);
    struct vector seats = {0};
    seats_sorted(list, !queued, &seats);
    for (size_t i = 0; i < seats.count; i++) {
        const struct entrant *entrant = ((const struct seat *)seats.items[i])->entrant;
        list_under_parent(listing, entrant, queued);
        if (i >= JOBS_LISTED_MAX)
            continue;
        struct json *entry = put_entry(listing, field, entrant, entrant->kind, entrant->name);
        json_put_text(entry, "workload", entrant->key + strlen(entrant->namespace) + 1);
        json_put_text(entry, "state", entrant_state(entrant));
    }
    vector_release(&seats);
}

/* Every field is there, so that it also serves as a merge patch. */
static struct json *render(struct arena *arena, const struct group *group)
{
    struct json *json = json_new(arena, JSON_OBJECT);
    struct json *spec = json_open_object(json, "spec");
    json_put_text(spec, "group", group->name);
    json_put_int(spec, "limit", group->terms.limit);
    json_put_text(spec, "policy", run_policy_name(group->terms.policy));
    json_put_text(spec, "source", source_describe(arena, group->governor));
    struct listing listing = {arena, group, json_open_object(json, "status"), {0}};
    json_open_array(listing.status, "parents");
    list_jobs(&listing, &group->holding, false);
    list_jobs(&listing, &group->waiting, true);
    json_put_int(listing.status, "parentCount", (int64_t)listing.parents.count);
    MAP_FOR_EACH (const struct parent, parent, &listing.parents) {
        if (parent->entry == NULL)
            continue;
        json_put_int(parent->entry, "activeCount", (int64_t)parent->counts[false]);
        json_put_int(parent->entry, "queuedCount", (int64_t)parent->counts[true]);
    }
    map_release(&listing.parents);
    return json;
}

static void plan(struct write_slot *slot, struct write *write)
{
    struct group *group = CONTAINER_OF(slot, struct group, slot);
    struct core *core = group->all->core;
    const struct concurrency_group_object *object = group->object;
    const struct json *wanted = group->governor == NULL ? NULL : render(&core->scratch, group);
    group->listed_digest = wanted == NULL ? 0 : concurrency_group_digest(wanted);
    group->listing_is_current = true;
    if (object == NULL ? wanted == NULL
                       : object->meta.deleting || object->digest == group->listed_digest)
        return;
    group->next_listing = core->agenda.now + LISTING_INTERVAL;
    const char *name = strchr(group->key, '/') + 1;
    const char *namespace =
        arena_bytes(&core->scratch, group->key, (size_t)(name - 1 - group->key));
    if (wanted == NULL)
        write_delete(write, &object->meta);
    else
        json_merge(object != NULL ? write_patch(write, &object->meta)
                                  : write_create(write, KIND_CONCURRENCY_GROUP, namespace, name),
                   wanted);
}

static void done(struct write_slot *slot, const struct reply *reply)
{
    struct group *group = CONTAINER_OF(slot, struct group, slot);
    if (reply->status < 200 || reply->status >= 300 ||
        (group->object == NULL && group->governor != NULL))
        group->listing_is_current = false;
    if (writer_was_refused(reply) || (reply->status == 404 && group->object == NULL))
        group->next_listing = group->all->core->agenda.now + REFUSAL_PAUSE;
}

const struct write_methods listing_methods = {.plan = plan, .done = done};

void listing_outdate(struct group *group)
{
    struct agenda *agenda = &group->all->core->agenda;
    if (group->listing_is_current)
        group->next_listing = MAX_OF(group->next_listing, agenda->now + SETTLING_TIME);
    group->listing_is_current = false;
    agenda_wake(agenda, &group->task);
}

void listing_sync(struct task *task)
{
    struct group *group = CONTAINER_OF(task, struct group, task);
    struct core *core = group->all->core;
    if (group->governor == NULL && group->object == NULL) {
        map_remove(&group->all->groups, group->key);
        group_free(group);
        return;
    }
    bool early = group->next_listing > core->agenda.now;
    if (early && !group->listing_is_current)
        agenda_wake_at(&core->agenda, task, group->next_listing);
    writer_want(core->writer, &group->slot,
                early || group->listing_is_current ? RANK_NONE : RANK_STATUS, "groups/");
}

void listing_changed(struct concurrency *all, const struct object *old, const struct object *new)
{
    struct group *group = group_open(all, (new != NULL ? new : old)->key);
    group->object = (const struct concurrency_group_object *)new;
    if (new == NULL || group->object->digest != group->listed_digest)
        group->listing_is_current = false;
    agenda_wake(&all->core->agenda, &group->task);
}
