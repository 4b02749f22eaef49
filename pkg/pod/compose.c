/* The Workload that a gang asks for: its terms, pod sets, templates and owners. */
#include "record.h"

#include "sluice/placement.h"

/* One living owner keeps a Workload from the garbage collector, and an object has a size limit. */
#define REFERENCES_MAX 256

static const char *problem_of(struct gang *gang, const struct object *object)
{
    return object->problems == NULL ? NULL
                                    : arena_format(&gang->arena, "%s %s: %s", object->type->name,
                                                   object->name, object->problems->message);
}

const char *compose_obstacle(struct gang *gang, const struct pod_parent *parent)
{
    const struct census *census = &gang->census;
    const struct pod_parent_name *name = &gang->parent_name;
    if (gang_has_parent(gang) && parent == NULL)
        return arena_format(&gang->arena, "Waiting to see %s %s, with the label " LABEL_QUEUE_NAME,
                            kind_get(name->kind)->name, name->name);
    if (parent != NULL && parent->meta.problems != NULL)
        return problem_of(gang, &parent->meta);
    if (!census->grouped)
        return NULL;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        if (record->standing == STANDING_WAITS && record->seat == SEAT_TAKEN &&
            record->pod->meta.problems != NULL)
            return problem_of(gang, &record->pod->meta);
    }
    if (census->too_many_roles)
        return arena_format(&gang->arena, "Pod group %s has more than %d roles", gang_name(gang),
                            JOB_POD_SETS_MAX);
    if (census->missing == 0 && census->first != NULL && census->size > 0)
        return NULL;
    if (parent != NULL)
        return arena_format(&gang->arena, "Waiting for %s %s to make its pods",
                            parent->meta.type->name, name->name);
    return arena_format(&gang->arena,
                        "'%s' group has fewer runnable pods than expected: it waits for %d more "
                        "of its %d",
                        gang_name(gang), census->missing, census->size);
}

static void add_reference(struct json *references, const struct object *object)
{
    struct json *reference = json_open_object(references, NULL);
    json_put_text(reference, "apiVersion", object->type->api_version);
    json_put_text(reference, "kind", object->type->name);
    json_put_text(reference, "name", object->name);
    json_put_text(reference, "uid", object->uid);
}

static const struct labels *keep_labels(struct gang *gang, const struct json *json)
{
    struct labels *labels = ARENA_NEW(&gang->arena, struct labels, 1);
    *labels = labels_decode(&gang->arena, json);
    return labels;
}

/* It stays an owner, as the garbage collector would take a Workload whose other pods have gone. */
static bool awaits_replacement(const struct pod_record *record)
{
    return gang_stored(record->gang) != NULL && record->standing != STANDING_PAST &&
           !record->replaced;
}

static void describe_group(struct gang *gang, const struct pod_parent *parent)
{
    struct arena *scratch = &gang_core(gang)->scratch;
    struct json *references = json_new(&gang->arena, JSON_ARRAY);
    struct json *labels = json_new(scratch, JSON_OBJECT);
    struct json *annotations = json_new(scratch, JSON_OBJECT);
    json_put_text(annotations, ANNOTATION_IS_GROUP, "true");
    if (parent != NULL) {
        const struct kind *kind = parent->meta.type;
        add_reference(references, &parent->meta);
        labels_encode(&parent->copied_labels, labels);
        json_put_text(labels, LABEL_JOB_UID, parent->meta.uid);
        json_put_text(annotations, ANNOTATION_OWNER_NAME, parent->meta.name);
        json_put_text(annotations, ANNOTATION_OWNER_KIND,
                      arena_format(scratch, "%s, Kind=%s", kind->api_version, kind->name));
        if (parent->meta.kind == KIND_LEADER_WORKER_SET)
            json_put_text(annotations, ANNOTATION_GROUP_INDEX,
                          arena_format(scratch, "%d", gang->parent_name.index));
    }
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        if (gang_has_parent(gang) || json_count(references) == REFERENCES_MAX)
            break;
        bool gone = record->standing >= STANDING_LOST || record->pod->meta.deleting;
        if (record->seat == SEAT_SURPLUS || (gone && !awaits_replacement(record)))
            continue;
        add_reference(references, &record->pod->meta);
        if (!gone)
            labels_encode(&record->pod->copied_labels, labels);
    }
    gang->owner.references = references;
    gang->owner.labels = keep_labels(gang, labels);
    gang->owner.annotations = keep_labels(gang, annotations);
}

/* The gang is not woken for every version of its parent, so it borrows nothing from one. */
static void take_parent_terms(struct gang *gang, const struct workload_spec *terms)
{
    struct workload_spec *wanted = &gang->wanted;
    wanted->queue_name = arena_text(&gang->arena, terms->queue_name);
    if (terms->gated_by != NULL)
        wanted->gated_by = arena_text(&gang->arena, terms->gated_by);
    if (terms->max_execution_seconds > 0)
        wanted->max_execution_seconds = terms->max_execution_seconds;
    if (terms->priority_source == PRIORITY_FROM_WORKLOAD_CLASS) {
        wanted->priority_source = terms->priority_source;
        wanted->priority_class = arena_text(&gang->arena, terms->priority_class);
    }
}

void compose_terms(struct gang *gang, const struct pod_parent *parent)
{
    const struct census *census = &gang->census;
    struct workload_owner *owner = &gang->owner;
    if (census->grouped)
        describe_group(gang, parent);
    if (census->first == NULL)
        return;
    const struct queued_pod *first = census->first->pod;
    if (!census->grouped)
        owner->labels = &first->copied_labels;
    if (gang_has_parent(gang) && parent == NULL)
        return;
    gang->wanted = first->wanted;
    if (parent != NULL)
        take_parent_terms(gang, &parent->terms);
    owner->queue_name = gang->wanted.queue_name;
    owner->wanted = first->prebuilt == NULL || parent != NULL ? &gang->wanted : NULL;
}

static void collect_policy(void *policies, const struct object *policy)
{
    vector_push(policies, (void *)policy);
}

/* Workers that do not exist yet will get their PlacementPolicies as they are created. */
static struct pod_set foresee_workers(struct gang *gang, const struct pod_parent *parent)
{
    const struct lookup *lookup = cache_lookup(gang_core(gang)->cache);
    const struct namespace_object *namespace = (const struct namespace_object *)lookup->find(
        lookup->cache, KIND_NAMESPACE, NULL, gang->namespace->name);
    struct json *template =
        json_copy(&gang->arena, parent->late_workers != NULL
                                    ? parent->late_workers
                                    : job_placeholder_pod_set(&gang->arena).template);
    struct vector policies = {0};
    struct error error;
    lookup->each(lookup->cache, KIND_PLACEMENT_POLICY, collect_policy, &policies);
    if (namespace != NULL &&
        !placement_apply(&policies, &namespace->labels, template, template, &error))
        gang->owner.hold = arena_format(&gang->arena, "The workers' template: %s", error.message);
    vector_release(&policies);
    gang->late_template = template;
    gang->late_shape = pod_shape_decode(parent->pod_set.shape->pool, json_get(template, "spec"));
    return (struct pod_set){.shape = gang->late_shape,
                            .grace_seconds = parent->pod_set.grace_seconds};
}

static int compare_roles(const void *a, const void *b)
{
    return strcmp(((const struct pod_set *)a)->name, ((const struct pod_set *)b)->name);
}

void compose_pod_sets(struct gang *gang, const struct pod_parent *parent)
{
    const struct census *census = &gang->census;
    struct pod_set *pod_sets = ARENA_NEW(&gang->arena, struct pod_set, census->role_count);
    for (size_t i = 0; i < census->role_count; i++) {
        const struct role *role = &census->roles[i];
        pod_sets[i] =
            role->exemplar != NULL ? role->exemplar->pod->pod_set : foresee_workers(gang, parent);
        pod_sets[i].name = role->name;
        pod_sets[i].count = role->seats;
    }
    qsort(pod_sets, census->role_count, sizeof(*pod_sets), compare_roles);
    gang->wanted.pod_sets = pod_sets;
    gang->wanted.pod_set_count = (uint32_t)census->role_count;
    gang->owner.template_is_own = true;
}

static struct json *make_templates(const struct workload_owner *owner, struct arena *arena)
{
    const struct gang *gang = CONTAINER_OF(owner, struct gang, owner);
    struct json *templates = json_new(arena, JSON_ARRAY);
    for (size_t set = 0; set < gang->wanted.pod_set_count; set++) {
        const struct role *role = gang->census.roles;
        while (role->name != gang->wanted.pod_sets[set].name)
            role++;
        const char *text = role->exemplar == NULL ? NULL : role->exemplar->pod->meta.document;
        struct error error;
        const struct json *pod =
            text == NULL ? gang->late_template : json_parse(arena, text, strlen(text), &error);
        json_put(json_open_object(templates, NULL), "spec", json_get(pod, "spec"));
    }
    return templates;
}

void compose_offer_documents(struct gang *gang)
{
    bool needed = gang->workload != NULL && gang->owner.object != NULL &&
                  gang->owner.finish_reason == NULL && workload_needs_document(gang->workload);
    bool whole = needed;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        const struct object *pod = &record->pod->meta;
        bool exemplary = record->role != NULL && record->role->exemplar == record;
        bool its_turn = record == gang->census.first || (exemplary && gang->owner.template_is_own);
        if (needed && its_turn && pod->document == NULL) {
            whole = false;
            record->action = record->action == POD_NOTHING ? POD_READ : record->action;
        } else if (!(needed && its_turn) && !(exemplary && gang->workload == NULL)) {
            cache_drop_document(gang_core(gang)->cache, pod);
        }
    }
    if (!whole)
        return;
    gang->owner.document = gang->owner.object->document;
    gang->owner.templates = make_templates;
}

bool compose_references_are_stored(const struct gang *gang)
{
    return gang_stored(gang) == NULL ||
           workload_has_references(gang_stored(gang), gang->owner.references);
}
