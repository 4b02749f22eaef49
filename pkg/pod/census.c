/* How each pod of a gang stands, which role it has, and whether there is a seat for it. */
#include "record.h"

static bool is_evicted(const struct queued_pod *pod)
{
    return conditions_true(&pod->conditions, CONDITION_TERMINATION_TARGET) != NULL;
}

static enum pod_standing standing_of(const struct pod_record *record)
{
    const struct queued_pod *pod = record->pod;
    bool grouped = pod->group != NULL || pod->parent.kind != KIND_COUNT;
    /* The API server binds no pod that is being deleted. */
    bool ended =
        pod->outcome != JOB_UNFINISHED || (pod->meta.deleting && (!pod->bound || pod->forced));
    if (ended && grouped && !object_has_finalizer(&pod->meta, FINALIZER_MANAGED))
        return STANDING_PAST;
    /* A program may well exit with 0 when it is told to stop. */
    if (pod->outcome == JOB_SUCCEEDED && !pod->serving && pod->parent.kind == KIND_COUNT &&
        !(grouped && pod->meta.deleting && is_evicted(pod)))
        return STANDING_DONE;
    if (ended)
        return STANDING_LOST;
    if (pod->gated)
        return pod_is_starting(record) ? STANDING_RUNS : STANDING_WAITS;
    return pod->meta.deleting || is_evicted(pod) ? STANDING_LEAVES : STANDING_RUNS;
}

/* Those that have a place keep it, and then the oldest get one. */
static int compare_records(const void *left, const void *right)
{
    static const int precedence[] = {
        [STANDING_RUNS] = 0,   [STANDING_WAITS] = 1, [STANDING_DONE] = 2,
        [STANDING_LEAVES] = 3, [STANDING_LOST] = 4,  [STANDING_PAST] = 5};
    const struct pod_record *a = left, *b = right;
    const struct object *first = &a->pod->meta, *second = &b->pod->meta;
    if (a->standing != b->standing)
        return precedence[a->standing] - precedence[b->standing];
    if (first->created_at != second->created_at)
        return COMPARE(first->created_at, second->created_at);
    if (a->pod->traits.arrival != b->pod->traits.arrival)
        return COMPARE(a->pod->traits.arrival, b->pod->traits.arrival);
    return strcmp(first->name, second->name);
}

static void count_pod(struct census *census, struct pod_record *record)
{
    const struct queued_pod *pod = record->pod;
    enum pod_standing standing = record->standing;
    if (standing == STANDING_PAST)
        return;
    if (census->first == NULL)
        census->first = record;
    census->waiting += standing == STANDING_WAITS;
    census->live += standing == STANDING_RUNS || standing == STANDING_LEAVES;
    census->under_way |=
        census->live > 0 || (!pod->gated && !is_evicted(pod) && pod->parent.kind == KIND_COUNT);
    census->kept |= !pod->meta.deleting || is_evicted(pod);
    census->unretriable |= pod->unretriable;
    if (pod->gated && (text_equal(pod->outcome_reason, REASON_FAILED_TO_START) ||
                       text_equal(pod->outcome_reason, REASON_NO_QUEUE)))
        census->doom = pod;
}

void census_open(struct gang *gang)
{
    struct census *census = &gang->census;
    struct vector records = {0};
    *census = (struct census){0};
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        record->standing = (uint8_t)standing_of(record);
        record->seat = SEAT_TAKEN;
        record->role = NULL;
        record->replaced = false;
        record->action = POD_NOTHING;
        vector_push(&records, record);
    }
    vector_sort(&records, compare_records);
    VECTOR_FOR_EACH (struct pod_record, record, &records) {
        list_remove(&record->link);
        list_append(&gang->pods, &record->link);
        count_pod(census, record);
    }
    vector_release(&records);
}

void census_refuse(struct pod_record *record, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    if (record->notice == NULL)
        record->noticed_at = gang_core(record->gang)->agenda.now;
    text_replace(&record->notice, buffer_text(&text));
    record->seat = SEAT_REFUSED;
    buffer_release(&text);
}

static struct role *find_role(const struct census *census, const char *name)
{
    for (size_t i = 0; i < census->role_count; i++) {
        if (text_equal(census->roles[i].name, name))
            return &census->roles[i];
    }
    return NULL;
}

static struct role *add_role(struct gang *gang, const char *name, int32_t seats)
{
    assert(gang->census.roles != NULL);
    struct role *role = &gang->census.roles[gang->census.role_count++];
    *role = (struct role){.name = arena_text(&gang->arena, name), .seats = seats};
    return role;
}

static struct role *role_of(const struct gang *gang, const struct queued_pod *pod)
{
    const struct census *census = &gang->census;
    if (!census->grouped)
        return census->role_count == 1 ? census->roles : NULL;
    if (!gang_has_parent(gang))
        return find_role(census, pod->role);
    struct role *only = find_role(census, DEFAULT_POD_SET);
    return only != NULL ? only : find_role(census, pod->is_worker ? "worker" : "leader");
}

static void take_stored_roles(struct gang *gang)
{
    const struct workload_spec *spec = &gang_stored(gang)->spec;
    for (size_t i = 0; i < spec->pod_set_count; i++)
        add_role(gang, spec->pod_sets[i].name, spec->pod_sets[i].count);
}

/* So that the replacements of one role cannot take the seats of another. */
static bool stored_roles_still_serve(struct gang *gang)
{
    struct census *census = &gang->census;
    int64_t seats = 0;
    take_stored_roles(gang);
    bool serve = true;
    for (size_t i = 0; i < census->role_count; i++) {
        seats += census->roles[i].seats;
        serve &= census->roles[i].seats > 0;
    }
    serve &= seats == census->size;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link)
        serve &= record->standing != STANDING_WAITS || role_of(gang, record->pod) != NULL;
    census->role_count = serve ? census->role_count : 0;
    return serve;
}

static void compare_with_first(const struct gang *gang, struct pod_record *record)
{
    const struct pod_record *first = gang->census.first;
    const struct queued_pod *pod = record->pod;
    if (first == NULL || record == first || record->standing != STANDING_WAITS)
        return;
    const char *field = NULL;
    if (pod->parent.kind != gang->parent_name.kind ||
        (!gang_has_parent(gang) && !text_equal(pod->group, first->pod->group)))
        field = "its owner or " LABEL_POD_GROUP;
    else if (gang_has_parent(gang))
        return;
    else if (!text_equal(pod->wanted.queue_name, first->pod->wanted.queue_name))
        field = LABEL_QUEUE_NAME;
    else if (pod->group_size != first->pod->group_size)
        field = ANNOTATION_POD_GROUP_SIZE;
    if (field != NULL)
        census_refuse(record, "This pod and %s share Workload %s, but differ in %s",
                      first->pod->meta.name, gang_name(gang), field);
}

/* The first pods to come decide which roles there are. */
static void gather_roles(struct gang *gang)
{
    struct census *census = &gang->census;
    int32_t seats = 0;
    for (int pass = 0; pass < 2; pass++) {
        LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
            bool settled = record->standing == STANDING_DONE || record->standing == STANDING_RUNS;
            if (record->seat != SEAT_TAKEN ||
                !(pass == 0 ? settled : record->standing == STANDING_WAITS))
                continue;
            struct role *role = role_of(gang, record->pod);
            if (seats == census->size) {
                record->seat = settled ? SEAT_TAKEN : SEAT_SURPLUS;
            } else if (role == NULL && census->role_count == JOB_POD_SETS_MAX) {
                census->too_many_roles = true;
            } else {
                (role != NULL ? role : add_role(gang, record->pod->role, 0))->seats++;
                seats++;
            }
        }
    }
}

static void list_roles(struct gang *gang, const struct pod_parent *parent)
{
    struct census *census = &gang->census;
    const struct workload_object *stored = gang_stored(gang);
    size_t most = stored == NULL ? 0 : stored->spec.pod_set_count;
    census->roles = ARENA_NEW(&gang->arena, struct role,
                              MAX_OF(most, MIN_OF(gang->pods.count + 1, JOB_POD_SETS_MAX) + 1));
    if (census->frozen) {
        take_stored_roles(gang);
    } else if (parent != NULL && parent->has_leader_template) {
        add_role(gang, "leader", 1);
        add_role(gang, "worker", parent->group_size - 1);
    } else if (!census->grouped || gang_has_parent(gang)) {
        add_role(gang, DEFAULT_POD_SET, census->size);
    } else if (census->first == NULL) {
        return;
    } else if (census->first->pod->fast_admission) {
        add_role(gang, census->first->pod->role, census->size);
    } else if (stored == NULL || !stored_roles_still_serve(gang)) {
        gather_roles(gang);
    }
}

static void count_in_role(struct gang *gang, struct pod_record *record)
{
    struct role *role = record->role = role_of(gang, record->pod);
    enum pod_standing standing = record->standing;
    if (standing == STANDING_RUNS && !record->pod->gated && gang->census.frozen &&
        (role == NULL || role->running >= role->seats))
        record->seat = SEAT_SURPLUS;
    if (role == NULL)
        return;
    role->running += standing == STANDING_RUNS && record->seat == SEAT_TAKEN;
    role->ready += standing == STANDING_RUNS && record->pod->ready;
    role->leaving += standing == STANDING_LEAVES;
    role->done += standing == STANDING_DONE;
    if (role->exemplar == NULL &&
        (standing == STANDING_RUNS || standing == STANDING_DONE || !gang->census.grouped))
        role->exemplar = record;
}

static void seat_waiting_pod(struct gang *gang, struct pod_record *record)
{
    struct role *role = record->role;
    if (role == NULL) {
        census_refuse(record, "Pod group %s has no role like this pod's", gang_name(gang));
        return;
    }
    enum placing placing;
    const char *obstacle =
        gang->census.under_way && gang->census.frozen && workload_may_run(gang_stored(gang))
            ? placing_obstacle(record, &placing)
            : NULL;
    if (obstacle != NULL) {
        census_refuse(record, "%s", obstacle);
        return;
    }
    int32_t vacant = role->seats - role->done - role->running - role->seated;
    if (vacant <= 0 && gang_has_parent(gang)) {
        census_refuse(record,
                      "Workload %s has room for only %d such pods; scale %s to 0 and back to "
                      "change that",
                      gang_name(gang), role->seats, gang->parent_name.name);
    } else if (vacant <= 0) {
        record->seat = SEAT_SURPLUS;
    } else {
        record->seat = vacant > role->leaving ? SEAT_TAKEN : SEAT_SOON;
        if (role->seated++ == 0)
            role->exemplar = record;
    }
}

static int32_t count_missing(const struct gang *gang, const struct pod_parent *parent)
{
    const struct census *census = &gang->census;
    int64_t present = 0;
    int32_t empty_roles = 0;
    for (size_t i = 0; i < census->role_count; i++) {
        const struct role *role = &census->roles[i];
        bool late = parent != NULL && parent->late_workers != NULL && i > 0;
        present += role->seated + role->running + role->done;
        empty_roles += role->exemplar == NULL && role->seats > 0 && !late;
    }
    /* The others may not even be made until the first has started. */
    if (gang_has_parent(gang) || (census->first != NULL && census->first->pod->fast_admission))
        return empty_roles;
    return (int32_t)MAX_OF(census->size - present, census->grouped ? empty_roles : 0);
}

/* 0 where it is not known. */
static int32_t size_of(const struct gang *gang, const struct pod_parent *parent)
{
    const struct pod_record *first = gang->census.first;
    if (parent != NULL)
        return parent->group_size;
    if (!gang->census.grouped)
        return 1;
    return first == NULL || (gang_has_parent(gang) && first->pod->gated) ? 0
                                                                         : first->pod->group_size;
}

static bool is_frozen(const struct gang *gang, const struct pod_parent *parent)
{
    const struct workload_object *stored = gang_stored(gang);
    const struct census *census = &gang->census;
    if (stored->status.admission != NULL || workload_may_run(stored) || census->live > 0 ||
        census->first == NULL)
        return true;
    return gang_has_parent(gang) ? parent == NULL : census->first->pod->prebuilt != NULL;
}

void census_seat(struct gang *gang, const struct pod_parent *parent)
{
    struct census *census = &gang->census;
    const struct workload_object *stored = gang_stored(gang);
    census->size = size_of(gang, parent);
    census->frozen = stored != NULL && is_frozen(gang, parent);
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link)
        compare_with_first(gang, record);
    /* Without a size there is no telling which pods are too many. */
    if (census->size == 0 && !census->frozen)
        return;
    list_roles(gang, parent);
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link)
        count_in_role(gang, record);
    for (size_t i = 0; i < census->role_count; i++) {
        struct role *role = &census->roles[i];
        /* Quota that was given back may be someone else's by now. */
        if (stored != NULL && workload_is_reserving(stored))
            role->done =
                MAX_OF(role->done, workload_status_reclaimable(&stored->status, role->name));
        census->done += role->done;
    }
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        struct role *role = record->role;
        if (record->standing == STANDING_WAITS && record->seat == SEAT_TAKEN)
            seat_waiting_pod(gang, record);
        else if (record->standing == STANDING_LOST)
            record->replaced =
                role == NULL || record->pod->gated ||
                ++role->lost > role->seats - role->done - role->running - role->seated;
    }
    census->missing = count_missing(gang, parent);
}
