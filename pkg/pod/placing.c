/* What an admission adds to a gated pod, within the little that the API server lets change. */
#include "record.h"

/* NULL where the Workload needs only slots. */
static const struct pod_set_assignment *assignment_of(const struct pod_record *record)
{
    const struct admission *admission = gang_stored(record->gang)->status.admission;
    for (size_t i = 0; admission != NULL && i < admission->pod_set_count; i++) {
        if (text_equal(admission->pod_sets[i].name, record->role->name))
            return &admission->pod_sets[i];
    }
    return NULL;
}

static bool is_charged(const struct settings *settings, const struct pod_set_assignment *assignment,
                       const struct resource_amount *request)
{
    for (size_t i = 0; i < assignment->resource_count; i++) {
        if (strcmp(assignment->resources[i].resource, request->name) == 0)
            return quantity_times(request->amount, assignment->count) <=
                   assignment->resources[i].amount;
    }
    return request->amount == 0 || settings->ignore_undeclared_resources;
}

bool placing_is_covered(const struct pod_record *record)
{
    struct core *core = gang_core(record->gang);
    const struct workload_object *stored = gang_stored(record->gang);
    const struct pod_set_assignment *assignment = assignment_of(record);
    const struct pod_shape *shape = record->pod->pod_set.shape;
    const struct pod_set *pod_set =
        &stored->spec.pod_sets[record->role - record->gang->census.roles];
    if (assignment == NULL)
        return stored->status.admission == NULL;
    /* A prebuilt Workload may have been admitted in part. */
    if (assignment->count < record->role->seats - record->role->done &&
        record->gang->census.grouped)
        return false;
    if (pod_shape_same_resources(shape, pod_set->shape))
        return true;
    /* A pod that exists has had its defaults. */
    struct resource_list request = {0};
    struct error error;
    bool covered = pod_request(&core->scratch, shape, &(struct pod_surroundings){0}, core->settings,
                               &request, &error);
    for (size_t i = 0; covered && i < request.count; i++)
        covered = is_charged(core->settings, assignment, &request.items[i]);
    return covered;
}

/*
 * A gated pod that has required terms cannot change their number, so of the flavors' terms it gets
 * one: the first that leaves the most of its own usable.
 */
static void choose_term(const struct node_terms *own, struct node_rules *added)
{
    const struct node_terms offered = added->required;
    size_t most = 0;
    for (size_t j = 0; j < offered.count; j++) {
        const struct node_rules candidate = {added->selector, .required = {&offered.items[j], 1}};
        size_t usable = 0;
        for (size_t i = 0; i < own->count; i++)
            usable +=
                node_rules_allow(&(struct node_rules){.required = {&own->items[i], 1}}, &candidate);
        if (usable > most) {
            most = usable;
            added->required = candidate.required;
        }
    }
}

static bool has_updates(const struct workload_status *status)
{
    bool found = false;
    for (size_t i = 0; i < status->check_count; i++)
        found |= json_count(status->checks[i].pod_set_updates) > 0;
    return found;
}

static void put_additions(const struct labels *own, const struct labels *placed,
                          struct json *parent, const char *key)
{
    for (size_t i = 0; i < placed->count; i++) {
        if (labels_get(own, placed->items[i].key) == NULL)
            json_put_text(json_open_object(parent, key), placed->items[i].key,
                          placed->items[i].value);
    }
}

/* From now on the pod itself tells which group and role it has, whatever becomes of its parent. */
static void put_group(const struct pod_record *record, struct json *annotations)
{
    const struct gang *gang = record->gang;
    json_put_text(annotations, ANNOTATION_ROLE, record->role->name);
    if (!gang_has_parent(gang))
        return;
    json_put_text(annotations, LABEL_POD_GROUP, gang_name(gang));
    json_put_text(annotations, ANNOTATION_POD_GROUP_SIZE,
                  arena_format(annotations->arena, "%d", MAX_OF(gang->census.size, 1)));
    json_put_text(annotations, ANNOTATION_SERVING, "true");
    if (gang->census.role_count == 1)
        json_put_text(annotations, ANNOTATION_FAST_ADMISSION, "true");
}

static void put_metadata(const struct pod_record *record, const struct directives *placed,
                         struct json *metadata)
{
    const struct workload_object *stored = gang_stored(record->gang);
    const struct admission *admission = stored->status.admission;
    struct json *labels = json_open_object(metadata, "labels");
    struct json *annotations = json_open_object(metadata, "annotations");
    put_additions(&record->pod->traits.labels, &placed->labels, metadata, "labels");
    put_additions(&record->pod->annotations, &placed->annotations, metadata, "annotations");
    const struct label marks[] = {
        {LABEL_POD_SET, record->role->name},
        {LABEL_LOCAL_QUEUE, stored->spec.queue_name},
        {LABEL_CLUSTER_QUEUE, admission == NULL ? NULL : admission->cluster_queue}};
    for (size_t i = 0; admission != NULL && i < ARRAY_LENGTH(marks); i++) {
        if (marks[i].value != NULL && label_value_is_valid(marks[i].value))
            json_put_text(labels, marks[i].key, marks[i].value);
    }
    json_put_text(annotations, ANNOTATION_WORKLOAD, stored->meta.name);
    if (record->gang->census.grouped)
        put_group(record, annotations);
}

static void put_spec(const struct pod_shape *own, const struct directives *placed, bool new_terms,
                     struct json *spec)
{
    put_additions(&own->nodes.selector, &placed->nodes.selector, spec, "nodeSelector");
    if (placed->tolerations.count > own->tolerations.count)
        json_put(spec, "tolerations", tolerations_encode(spec->arena, &placed->tolerations));
    if (new_terms)
        json_put(json_open_object(spec, "affinity"), "nodeAffinity",
                 node_affinity_encode(spec->arena, &placed->nodes));
}

enum placing placing_apply(const struct pod_record *record, struct json *patch, struct error *error)
{
    struct core *core = gang_core(record->gang);
    const struct queued_pod *pod = record->pod;
    const struct workload_status *status = &gang_stored(record->gang)->status;
    const struct pod_shape *own = pod->pod_set.shape;
    if (!placing_is_covered(record)) {
        error_set(error, "it requests more than was admitted for pod set %s", record->role->name);
        return PLACING_OUTDATED;
    }
    struct directives placed = {
        pod->traits.labels, pod->annotations, {.selector = own->nodes.selector}, own->tolerations};
    size_t index = status->admission == NULL
                       ? 0
                       : (size_t)(assignment_of(record) - status->admission->pod_sets);
    enum placing placing = directives_add_admission(&core->scratch, cache_lookup(core->cache),
                                                    status, index, &placed, error);
    if (placing != PLACED)
        return placing;
    struct node_rules added = placed.nodes;
    choose_term(&own->nodes.required, &added);
    placed.nodes = own->nodes;
    if (status->admission != NULL && !node_rules_allow(&own->nodes, &added)) {
        error_set(error, "its node affinity contradicts its flavors or its admission checks");
        return has_updates(status) ? PLACING_IMPOSSIBLE : PLACING_OUTDATED;
    }
    if (!node_rules_narrow(&core->scratch, &placed.nodes, &added, error))
        return PLACING_IMPOSSIBLE;
    if (patch != NULL) {
        put_metadata(record, &placed, json_open_object(patch, "metadata"));
        put_spec(own, &placed, added.required.count + added.preferred.count > 0,
                 json_open_object(patch, "spec"));
    }
    return PLACED;
}

const char *placing_obstacle(struct pod_record *record, enum placing *placing)
{
    const struct object *pod = &record->pod->meta;
    uint64_t version = gang_stored(record->gang)->meta.resource_version;
    struct error error;
    *placing = pod->problems != NULL               ? PLACING_IMPOSSIBLE
               : record->placed_against == version ? PLACED
                                                   : placing_apply(record, NULL, &error);
    if (*placing != PLACED)
        return arena_format(&record->gang->arena, "Pod %s cannot start: %s", pod->name,
                            pod->problems != NULL ? pod->problems->message : error.message);
    record->placed_against = version;
    return NULL;
}
