/* Quota that no job can get at. */
#include "subject.h"

/* Above the depth of any tree that the core accepts, so that a cycle ends. */
#define MOST_ANCESTORS 256

struct reach {
    struct validation *validation;
    struct arena arena;
    struct map entered; /* the ClusterQueues that some LocalQueue may enter */
    struct map wanted;  /* "cohort flavor resource", for what a queue below it may borrow */
};

static const struct object *find(const struct reach *reach, enum kind_id kind, const char *name)
{
    return name == NULL ? NULL
                        : manager_find(reach->validation->cluster->manager, kind, NULL, name);
}

static const struct quota_spec *quota_of(const struct object *holder)
{
    return holder->kind == KIND_COHORT ? &((const struct cohort_object *)holder)->quota
                                       : &((const struct cluster_queue_object *)holder)->quota;
}

static const char *parent_of(const struct reach *reach, const char *cohort)
{
    const struct object *object = find(reach, KIND_COHORT, cohort);
    return object == NULL ? NULL : quota_of(object)->parent;
}

static const char *root_of(const struct reach *reach, const char *cohort)
{
    for (size_t i = 0; i < MOST_ANCESTORS && parent_of(reach, cohort) != NULL; i++)
        cohort = parent_of(reach, cohort);
    return cohort;
}

static void check_entrance(struct reach *reach, struct subject *subject)
{
    const char *name = subject_text(subject, "metadata.namespace");
    const struct cluster_queue_object *queue = (const struct cluster_queue_object *)find(
        reach, KIND_CLUSTER_QUEUE, subject_text(subject, "spec.clusterQueue"));
    if (queue == NULL || !queue->namespaces.present)
        return;
    struct virtual_cluster *cluster = reach->validation->cluster;
    const struct namespace_object *namespace =
        (const struct namespace_object *)find(reach, KIND_NAMESPACE, name);
    bool selected = selector_matches(&queue->namespaces, &namespace->labels);
    bool is_given = virtual_cluster_find(cluster, KIND_NAMESPACE, NULL, name)->data != NULL;
    if (selected || !is_given)
        map_put(&reach->entered, queue->meta.name, subject);
    subject->adrift |= !selected;
    if (!selected)
        subject_report(subject, is_given ? severity_of_lack(reach->validation) : SEVERITY_WARNING,
                       "spec.clusterQueue: the namespaceSelector of %s does not select %s%s",
                       queue->meta.name, name,
                       is_given ? "" : ", unless by labels; its Namespace is not in the files");
}

struct place {
    const char *flavor;
    const struct resource_quota *quota;
    size_t group, flavor_index;
};

static void each_quota(struct reach *reach, struct subject *subject, const struct object *holder,
                       void (*visit)(struct reach *reach, struct subject *subject,
                                     const struct object *holder, const struct place *place))
{
    const struct quota_spec *spec = quota_of(holder);
    for (size_t g = 0; g < spec->group_count; g++) {
        const struct resource_group *group = &spec->groups[g];
        for (size_t i = 0; i < group->flavor_count * group->resource_count; i++) {
            size_t f = i / group->resource_count;
            const struct flavor_quotas *flavor = &group->flavors[f];
            visit(reach, subject, holder,
                  &(struct place){flavor->flavor, &flavor->resources[i % group->resource_count], g,
                                  f});
        }
    }
}

static const char *key_of(struct reach *reach, const char *cohort, const struct place *place)
{
    return arena_format(&reach->arena, "%s %s %s", cohort, place->flavor, place->quota->resource);
}

static void note_want(struct reach *reach, struct subject *subject, const struct object *queue,
                      const struct place *place)
{
    const char *cohort = place->quota->borrowing_limit == 0 ? NULL : quota_of(queue)->parent;
    for (size_t i = 0; i <= MOST_ANCESTORS && cohort != NULL; i++) {
        map_put(&reach->wanted, key_of(reach, cohort, place), subject);
        cohort = parent_of(reach, cohort);
    }
}

static void check_wanted(struct reach *reach, struct subject *subject, const struct object *holder,
                         const struct place *place)
{
    bool is_cohort = holder->kind == KIND_COHORT;
    const char *scope = is_cohort ? holder->name : NULL;
    if (place->quota->lending_limit != 0 && quota_of(holder)->parent != NULL)
        scope = root_of(reach, quota_of(holder)->parent);
    if (place->quota->nominal == 0 ||
        (scope != NULL && map_get(&reach->wanted, key_of(reach, scope, place)) != NULL))
        return;
    const char *cause = "no ClusterQueue with a LocalQueue may borrow it";
    if (!is_cohort)
        cause = ((const struct cluster_queue_object *)holder)->namespaces.present
                    ? "no LocalQueue leads here, and no other queue may borrow it"
                    : "without a namespaceSelector no namespace may use it ({} selects all), and "
                      "no other queue may borrow it";
    subject_report(
        subject, SEVERITY_WARNING,
        "spec.resourceGroups[%zu].flavors[%zu]: the quota of %s is unreachable: %s", place->group,
        place->flavor_index,
        scope == NULL && quota_of(holder)->parent == NULL
            ? place->flavor
            : arena_format(&reach->arena, "%s in %s", place->quota->resource, place->flavor),
        cause);
}

static const struct object *holder_of(const struct reach *reach, const struct subject *subject)
{
    enum kind_id kind = subject->cue.kind;
    if (subject->superseded || (kind != KIND_CLUSTER_QUEUE && kind != KIND_COHORT))
        return NULL;
    return find(reach, kind, subject_text(subject, "metadata.name"));
}

static bool is_entered(const struct reach *reach, const struct object *holder)
{
    return holder->kind == KIND_CLUSTER_QUEUE && map_get(&reach->entered, holder->name) != NULL;
}

void subjects_check_reach(struct validation *validation, const struct vector *subjects)
{
    struct reach reach = {.validation = validation};
    VECTOR_FOR_EACH (struct subject, subject, subjects) {
        if (subject->cue.kind == KIND_LOCAL_QUEUE && !subject->superseded)
            check_entrance(&reach, subject);
    }
    VECTOR_FOR_EACH (struct subject, subject, subjects) {
        const struct object *holder = holder_of(&reach, subject);
        if (holder != NULL && is_entered(&reach, holder))
            each_quota(&reach, subject, holder, note_want);
    }
    VECTOR_FOR_EACH (struct subject, subject, subjects) {
        const struct object *holder = holder_of(&reach, subject);
        if (holder != NULL && !is_entered(&reach, holder))
            each_quota(&reach, subject, holder, check_wanted);
    }
    map_release(&reach.entered);
    map_release(&reach.wanted);
    arena_release(&reach.arena);
}
