/* The policies of each namespace and of the cluster, and their status. */
#include "records.h"

/* While many jobs are being read, the groups that wait for them are tried this often. */
#define DEFERRAL (100 * MILLISECOND)

static struct json *status_change(const struct source *source)
{
    struct core *core = source->realm->all->core;
    const struct concurrency_policy_object *policy = source->object;
    const struct problem *problem = policy->meta.problems;
    struct conditions conditions = policy->conditions;
    conditions_set(&core->scratch, &conditions,
                   (struct condition){CONDITION_ACTIVE, problem == NULL ? "True" : "False",
                                      problem == NULL ? "Ready" : "InvalidSpec",
                                      problem == NULL ? "It applies to the jobs that it selects"
                                                      : problem->message,
                                      core->agenda.now, policy->meta.generation});
    if (conditions_equal(&conditions, &policy->conditions))
        return NULL;
    struct json *status = json_new(&core->scratch, JSON_OBJECT);
    conditions_encode(&conditions, json_open_array(status, "conditions"));
    return status;
}

static void plan(struct write_slot *slot, struct write *write)
{
    const struct source *source = CONTAINER_OF(slot, struct source, slot);
    const struct json *status = source->object == NULL ? NULL : status_change(source);
    if (status != NULL)
        write_status(write, &source->object->meta, status);
}

static void source_free(struct source *source)
{
    struct core *core = source->realm->all->core;
    writer_drop(core->writer, &source->slot);
    agenda_cancel(&core->agenda, &source->task);
    free(source->name);
    free(source);
}

static void sync_source(struct task *task)
{
    struct source *source = CONTAINER_OF(task, struct source, task);
    struct realm *realm = source->realm;
    if (source->object != NULL) {
        writer_want(realm->all->core->writer, &source->slot,
                    status_change(source) == NULL ? RANK_NONE : RANK_QUEUE_STATUS, NULL);
    } else if (source->references == 0) {
        vector_remove(&realm->sources, source);
        source_free(source);
        realm_touch(realm);
    }
}

static struct source *open_source(struct realm *realm, const char *name)
{
    static const struct write_methods methods = {.plan = plan};
    size_t at = name != NULL;
    for (struct source *source; (source = vector_at(&realm->sources, at)) != NULL; at++) {
        if (text_equal(source->name, name))
            return source;
        if (name == NULL || strcmp(source->name, name) > 0)
            break;
    }
    struct source *source = ALLOC(struct source);
    source->realm = realm;
    source->name = text_copy(name);
    source->task = (struct task){.run = sync_source, .stage = STAGE_STATUS};
    source->slot = (struct write_slot){.methods = &methods, .task = &source->task};
    vector_insert(&realm->sources, at, source);
    return source;
}

void source_let_go(struct source *source)
{
    if (--source->references == 0 && source->name != NULL)
        agenda_wake(&source->realm->all->core->agenda, &source->task);
}

const char *source_describe(struct arena *arena, const struct source *source)
{
    if (source->name == NULL)
        return "annotations";
    return arena_format(arena, "%sConcurrencyPolicy/%s",
                        source->realm->namespace == NULL ? "Cluster" : "", source->name);
}

static void realm_free(struct realm *realm)
{
    VECTOR_FOR_EACH (struct source, source, &realm->sources)
        source_free(source);
    agenda_cancel(&realm->all->core->agenda, &realm->task);
    vector_release(&realm->sources);
    heap_release(&realm->unnamed);
    free(realm->namespace);
    free(realm);
}

static void sync_realm(struct task *task)
{
    struct realm *realm = CONTAINER_OF(task, struct realm, task);
    for (struct group *group;
         (group = LIST_POP(&realm->deferred, struct group, deferred_link)) != NULL;)
        group_touch(group, false);
    if (realm->namespace != NULL && realm->sources.count == 1 && realm->entrants.count == 0 &&
        (!realm->annotated ||
         cache_get(realm->all->core->cache, KIND_NAMESPACE, realm->namespace) == NULL)) {
        map_remove(&realm->all->realms, realm->namespace);
        realm_free(realm);
    }
}

static struct realm *realm_new(struct concurrency *all, const char *namespace)
{
    struct realm *realm = ALLOC(struct realm);
    realm->all = all;
    realm->namespace = text_copy(namespace);
    realm->task = (struct task){.run = sync_realm, .stage = STAGE_GROUPS};
    open_source(realm, NULL);
    return realm;
}

struct realm *realm_open(struct concurrency *all, const char *namespace)
{
    struct realm *realm = namespace == NULL ? all->cluster : map_get(&all->realms, namespace);
    if (realm == NULL) {
        realm = realm_new(all, namespace);
        map_put(&all->realms, realm->namespace, realm);
        realm_touch(realm);
    }
    return realm;
}

void realm_touch(struct realm *realm)
{
    agenda_wake(&realm->all->core->agenda, &realm->task);
}

/* One that runs may have a slot already, whenever it arrived. */
static bool goes_before(const struct entrant *a, const struct entrant *b)
{
    return a->facts.running != b->facts.running ? a->facts.running
                                                : entrant_compare_arrival(a, b) < 0;
}

static bool is_ahead(const struct heap_node *a, const struct heap_node *b)
{
    return goes_before(CONTAINER_OF(a, const struct naming, node)->entrant,
                       CONTAINER_OF(b, const struct naming, node)->entrant);
}

void naming_begin(struct entrant *entrant, struct realm *realm)
{
    if (entrant->namings == NULL)
        entrant->namings = alloc_zeroed(2, sizeof(struct naming));
    struct naming *naming = &entrant->namings[realm->namespace == NULL];
    naming->entrant = entrant;
    naming->realm = realm;
    heap_place(&realm->unnamed, &naming->node, is_ahead);
}

void namings_end(struct entrant *entrant)
{
    struct agenda *agenda = &entrant->all->core->agenda;
    for (size_t i = 0; entrant->namings != NULL && i < 2; i++) {
        struct realm *realm = entrant->namings[i].realm;
        if (realm == NULL)
            continue;
        heap_remove(&realm->unnamed, &entrant->namings[i].node, is_ahead);
        agenda_wake_at(agenda, &realm->task,
                       agenda->now + (realm->unnamed.nodes.count == 0 ? 0 : DEFERRAL));
    }
    free(entrant->namings);
    entrant->namings = NULL;
}

bool realm_defers(const struct seat *seat)
{
    struct realm *realm = seat->group->realm;
    const struct heap_node *top = heap_top(&realm->unnamed);
    const struct entrant *first =
        top == NULL ? NULL : CONTAINER_OF(top, const struct naming, node)->entrant;
    if (first == NULL ||
        (!first->facts.running && entrant_compare_arrival(first, seat->entrant) > 0))
        return false;
    list_append(&realm->deferred, &seat->group->deferred_link);
    return true;
}

static void outdate_realm(struct realm *realm, bool only_problems)
{
    if (realm == NULL)
        return;
    LIST_FOR_EACH (struct entrant, entrant, &realm->entrants, link) {
        if (!only_problems || entrant->problem != NULL)
            entrant_outdate(entrant);
    }
}

static void policy_changed(struct concurrency *all, const struct object *old,
                           const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    struct source *source = open_source(realm_open(all, object->namespace), object->name);
    source->object = object->deleting ? NULL : (const struct concurrency_policy_object *)new;
    if (source->object != NULL)
        source->terms = source->object->terms;
    else
        writer_drop(all->core->writer, &source->slot);
    agenda_wake(&all->core->agenda, &source->task);
    if (old != NULL && new != NULL && old->generation == new->generation &&
        old->deleting == new->deleting)
        return;
    if (object->namespace != NULL) {
        outdate_realm(source->realm, false);
        return;
    }
    MAP_FOR_EACH (struct realm, realm, &all->realms)
        outdate_realm(realm, false);
}

void concurrency_changed(struct concurrency *all, const struct object *old,
                         const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    if (object->kind == KIND_CONCURRENCY_POLICY || object->kind == KIND_CLUSTER_CONCURRENCY_POLICY)
        policy_changed(all, old, new);
    else if (object->kind == KIND_CONCURRENCY_GROUP)
        listing_changed(all, old, new);
    else if (object->kind == KIND_PIPELINE && old == NULL)
        outdate_realm(map_get(&all->realms, object->namespace), true);
    else if (object->kind == KIND_NAMESPACE && new == NULL &&
             map_get(&all->realms, old->name) != NULL)
        realm_touch(realm_open(all, old->name));
    else if (object->kind == KIND_NAMESPACE && all->cluster->sources.count > 1 &&
             namespace_labels_changed(old, new))
        outdate_realm(map_get(&all->realms, object->name), false);
    else
        families_changed(all, old, new);
}

struct concurrency *concurrency_new(struct core *core)
{
    struct concurrency *all = ALLOC(struct concurrency);
    all->core = core;
    all->task = (struct task){.run = groups_settle_next, .stage = STAGE_GROUPS};
    all->cluster = realm_new(all, NULL);
    return all;
}

void concurrency_free(struct concurrency *all)
{
    MAP_FOR_EACH (struct group, group, &all->groups)
        group_free(group);
    MAP_FOR_EACH (struct realm, realm, &all->realms)
        realm_free(realm);
    MAP_FOR_EACH (struct family, family, &all->families)
        free(family);
    realm_free(all->cluster);
    agenda_cancel(&all->core->agenda, &all->task);
    map_release(&all->groups);
    map_release(&all->realms);
    map_release(&all->families);
    heap_release(&all->turns);
    free(all);
}

void concurrency_lead(struct concurrency *all)
{
    MAP_FOR_EACH (struct group, group, &all->groups)
        group_touch(group, false);
    MAP_FOR_EACH (struct realm, realm, &all->realms)
        outdate_realm(realm, false);
}

static void report_realm(const struct realm *realm, const struct report_visitor *visitor)
{
    VECTOR_FOR_EACH (const struct source, source, &realm->sources) {
        if (source->object != NULL || (source->name == NULL && realm->annotated))
            visitor->concurrency(visitor->context,
                                 &(struct concurrency_report){
                                     .namespace = realm->namespace == NULL ? "" : realm->namespace,
                                     .policy = source->name == NULL ? "" : source->name,
                                     .active = source->active,
                                     .queued = source->queued,
                                     .stuck = source->stuck});
    }
}

void concurrency_report(const struct concurrency *all, const struct report_visitor *visitor)
{
    if (visitor->concurrency == NULL)
        return;
    report_realm(all->cluster, visitor);
    MAP_FOR_EACH (const struct realm, realm, &all->realms)
        report_realm(realm, visitor);
}
