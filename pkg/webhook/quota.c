/* The rules for the objects with which admins hand out quota. */
#include <stdio.h>

#include "verdict.h"

#define CHECKS_PATH "spec.admissionChecksStrategy.admissionChecks"

void verdict_mutate_quota(struct verdict *verdict)
{
    if (!object_has_finalizer(verdict->new.object, FINALIZER_IN_USE))
        json_put_text(json_open_array(json_open_object(verdict->edited, "metadata"), "finalizers"),
                      NULL, FINALIZER_IN_USE);
}

/* Calls visit for each flavor entry of the spec, as it was written and so at its true position. */
static void each_flavor(struct verdict *verdict, const struct version *version, void *context,
                        void (*visit)(struct verdict *verdict, const char *path,
                                      const struct json *flavor, void *context))
{
    size_t group_index = 0;
    JSON_FOR_EACH (group, json_at(version->json, "spec.resourceGroups")) {
        size_t index = 0;
        JSON_FOR_EACH (flavor, json_get(group, "flavors")) {
            char path[96];
            snprintf(path, sizeof path, "spec.resourceGroups[%zu].flavors[%zu]", group_index,
                     index++);
            visit(verdict, path, flavor, context);
        }
        group_index++;
    }
}

static void lint_root_limits(struct verdict *verdict, const char *path, const struct json *flavor,
                             void *faults)
{
    static const char *const limits[] = {"borrowingLimit", "lendingLimit"};
    size_t index = 0;
    JSON_FOR_EACH (resource, json_get(flavor, "resources")) {
        for (size_t i = 0; i < ARRAY_LENGTH(limits); i++) {
            if (json_get(resource, limits[i]) != NULL)
                verdict_note(verdict, faults, "%s.resources[%zu].%s: needs a parentName", path,
                             index, limits[i]);
        }
        index++;
    }
}

static void collect_flavor(struct verdict *verdict, const char *path, const struct json *flavor,
                           void *names)
{
    (void)verdict, (void)path;
    const char *name = json_text(json_get(flavor, "name"));
    if (name != NULL)
        map_put(names, name, names);
}

static void lint_cluster_queue(struct verdict *verdict, const struct version *version,
                               struct vector *faults)
{
    const struct cluster_queue_object *queue = (const struct cluster_queue_object *)version->object;
    if (json_at(version->json, "spec.flavorFungibility.preference") != NULL &&
        !(queue->fungibility.next_when_borrowing && queue->fungibility.next_when_preempting))
        verdict_note(verdict, faults,
                     "spec.flavorFungibility.preference: needs both whenCanBorrow and "
                     "whenCanPreempt to be TryNextFlavor");
    struct map flavors = {0};
    each_flavor(verdict, version, &flavors, collect_flavor);
    for (size_t i = 0; i < queue->check_count; i++) {
        const struct check_rule *rule = &queue->checks[i];
        for (size_t j = 0; j < rule->flavor_count; j++) {
            if (map_get(&flavors, rule->flavors[j]) == NULL)
                verdict_note(verdict, faults,
                             CHECKS_PATH "[%zu].onFlavors[%zu]: %s is not a flavor of this queue",
                             i, j, rule->flavors[j]);
        }
    }
    map_release(&flavors);
}

static const char *parent_of(const struct object *cohort)
{
    return cohort == NULL ? NULL : ((const struct cohort_object *)cohort)->quota.parent;
}

/* Fields that would have no effect, and so are mistakes. */
static void lint_quota(struct verdict *verdict, const struct version *version,
                       struct vector *faults)
{
    if (version->object->kind == KIND_CLUSTER_QUEUE)
        lint_cluster_queue(verdict, version, faults);
    else if (version->object->kind == KIND_COHORT && parent_of(version->object) == NULL)
        each_flavor(verdict, version, faults, lint_root_limits);
}

static void warn_of_flavor(struct verdict *verdict, const char *path, const struct json *flavor,
                           void *context)
{
    (void)context;
    const char *name = json_text(json_get(flavor, "name"));
    if (name != NULL && verdict_find(verdict, KIND_RESOURCE_FLAVOR, NULL, name) == NULL)
        verdict_warn(verdict, "%s.name: ResourceFlavor %s doesn't exist", path, name);
}

static void warn_of_checks(struct verdict *verdict, const struct cluster_queue_object *queue)
{
    for (size_t i = 0; i < queue->check_count; i++) {
        if (verdict_find(verdict, KIND_ADMISSION_CHECK, NULL, queue->checks[i].name) == NULL)
            verdict_warn(verdict, CHECKS_PATH "[%zu].name: AdmissionCheck %s doesn't exist", i,
                         queue->checks[i].name);
    }
}

/* Only a warning, since a tree that is being rearranged may pass through a cycle. */
static void warn_of_cycle(struct verdict *verdict, const struct object *cohort)
{
    struct map seen = {0};
    const char *name = parent_of(cohort);
    while (name != NULL && !text_equal(name, cohort->name) && map_get(&seen, name) == NULL) {
        map_put(&seen, name, &seen);
        name = parent_of(verdict_find(verdict, KIND_COHORT, NULL, name));
    }
    if (text_equal(name, cohort->name))
        verdict_warn(verdict, "spec.parentName: makes a cycle, which freezes the queues in it");
    map_release(&seen);
}

void verdict_validate_quota(struct verdict *verdict)
{
    const struct object *object = verdict->new.object;
    verdict_weigh(verdict, &verdict->old, lint_quota);
    each_flavor(verdict, &verdict->new, NULL, warn_of_flavor);
    if (object->kind == KIND_CLUSTER_QUEUE)
        warn_of_checks(verdict, (const struct cluster_queue_object *)object);
    else if (object->kind == KIND_COHORT)
        warn_of_cycle(verdict, object);
}
