/* A seat's pods: making one, keeping in touch with it, and replacing it. */
#include "record.h"

/* The next pod comes this long after the creation of one that failed, doubled for each failure. */
#define BACKOFF_FIRST SECOND
#define BACKOFF_MAX (300 * SECOND)
/* A pod that lasted this long was not part of a run of failures. */
#define HEALTHY_AGE (2 * BACKOFF_MAX)
/* An executor that has just started is reached within this. */
#define SILENCE_ROUTINE (2 * SECOND)
/* How long an idle pod's executor may be out of reach while it runs. */
#define SILENCE_MAX (60 * SECOND)
/* How long an evicted pod is kept for its job to stop and for the output to be fetched. */
#define EVICTION_PATIENCE (30 * SECOND)

enum seat_step { SEAT_NOTHING, SEAT_READ_POD, SEAT_CREATE_POD, SEAT_DELETE_POD };

void seat_wake(struct seat *seat)
{
    agenda_wake(&seat->group->all->core->agenda, &seat->task);
}

static void wake_jobs(struct seat *seat)
{
    LIST_FOR_EACH (struct runner_job, job, &seat->jobs, seat_link)
        runner_job_wake(job);
}

bool seat_is_busy(const struct seat *seat)
{
    LIST_FOR_EACH (const struct runner_job, job, &seat->jobs, seat_link) {
        if (job->occupies)
            return true;
    }
    return false;
}

static bool is_current(const struct seat *seat)
{
    const struct blueprint *blueprint = &seat->group->blueprint;
    return blueprint->template != NULL && text_equal(seat->pod->revision, blueprint->revision) &&
           seat->pod->queued == (blueprint->wanted.queue_name != NULL);
}

static bool is_spent(const struct seat *seat)
{
    const struct runner_group_object *object = seat->group->object;
    return seat->tenant.spoiled || (seat->tenant.used && (object == NULL || !object->reuse_pods));
}

bool seat_is_usable(const struct seat *seat)
{
    const struct runner_pod_object *pod = seat->pod;
    bool being_deleted =
        seat->tenant.deleted || (writer_is_busy(&seat->slot) && seat->sent == SEAT_DELETE_POD);
    if (pod == NULL || pod->meta.deleting || pod->ended || being_deleted ||
        seat->tenant.contact != CONTACT_MADE || !is_current(seat) || is_spent(seat))
        return false;
    const struct workload_object *stored = tie_stored(&seat->tie);
    return !pod->queued || (stored != NULL && workload_may_run(stored));
}

static bool has_been_silent(const struct seat *seat, int64_t duration)
{
    int64_t since = seat->tenant.silent_since;
    return since != 0 && seat->group->all->core->agenda.now >= since + duration;
}

static bool is_meant_to_live(const struct seat *seat)
{
    return seat->pod != NULL && !seat->pod->meta.deleting && !is_spent(seat);
}

const char *seat_silence(const struct seat *seat)
{
    return is_meant_to_live(seat) && has_been_silent(seat, SILENCE_ROUTINE) ? seat->tenant.silence
                                                                            : NULL;
}

const char *seat_failure(const struct seat *seat)
{
    if (!is_meant_to_live(seat))
        return NULL;
    if (seat->pod->ended)
        return seat->pod->trouble;
    if (!has_been_silent(seat, SILENCE_MAX))
        return NULL;
    return seat->tenant.silence != NULL ? seat->tenant.silence
                                        : "the manager cannot reach its executor";
}

static void detach(struct seat *seat)
{
    struct runners *all = seat->group->all;
    if (seat->tenant.contact != CONTACT_NONE && runners_may_act(all))
        all->link.detach(all->link.context, seat->pod->meta.uid);
    seat->tenant.contact = CONTACT_NONE;
}

void seat_set_pod(struct seat *seat, const struct runner_pod_object *pod)
{
    struct runners *all = seat->group->all;
    seat_wake(seat);
    wake_jobs(seat);
    if (pod != NULL) {
        if (seat->pod == NULL) {
            seat->failures = pod->failures;
            text_replace(&seat->last_failure, pod->last_failure);
            text_replace(&seat->obstacle, NULL);
        }
        seat->pod = pod;
        seat->pod_absent = false;
        map_put(&all->seats, pod->meta.uid, seat);
        return;
    }
    LIST_FOR_EACH (struct runner_job, job, &seat->jobs, seat_link) {
        job->pod_gone =
            job->object != NULL && text_equal(job->object->status.pod_uid, seat->pod->meta.uid);
        runner_job_set_seat(job, NULL, false);
    }
    detach(seat);
    free(seat->tenant.silence);
    free(seat->tenant.unowned_job);
    seat->tenant = (struct tenant){0};
    map_remove(&all->seats, seat->pod->meta.uid);
    seat->pod = NULL;
}

static bool same_address(const struct executor_address *a, const struct executor_address *b)
{
    return a->port == b->port && text_equal(a->ip, b->ip) &&
           text_equal(a->fingerprint, b->fingerprint);
}

static void keep_in_touch(struct seat *seat)
{
    struct runners *all = seat->group->all;
    const struct runner_pod_object *pod = seat->pod;
    struct tenant *tenant = &seat->tenant;
    if (pod->ended) {
        detach(seat);
    } else if (pod->has_address && runners_may_act(all) &&
               (tenant->contact == CONTACT_NONE ||
                !same_address(&tenant->address, &pod->address))) {
        tenant->address = pod->address;
        tenant->contact = tenant->contact == CONTACT_NONE ? CONTACT_SOUGHT : tenant->contact;
        all->link.attach(all->link.context, pod->meta.uid, &pod->address);
        wake_jobs(seat);
    }
    if (tenant->contact == CONTACT_MADE)
        seat->failures = 0;
    if (tenant->contact == CONTACT_MADE || !pod->running || !runners_may_act(all))
        tenant->silent_since = 0;
    else if (tenant->silent_since == 0)
        tenant->silent_since = all->core->agenda.now;
    if (tenant->silent_since != 0 &&
        runners_reached(all, &seat->task, tenant->silent_since + SILENCE_ROUTINE))
        (void)runners_reached(all, &seat->task, tenant->silent_since + SILENCE_MAX);
}

/* The count is carried on the pods, and the wait from their creation, so both survive a restart. */
static bool backoff_is_over(struct seat *seat, const char *failure)
{
    struct runners *all = seat->group->all;
    const struct runner_pod_object *pod = seat->pod;
    int32_t earlier =
        all->core->agenda.now - pod->meta.created_at < HEALTHY_AGE ? pod->failures : 0;
    seat->failures = earlier + 1;
    text_replace(&seat->last_failure, failure);
    int64_t pause = MIN_OF(BACKOFF_FIRST << MIN_OF(earlier, 16), BACKOFF_MAX);
    return runners_reached(all, &seat->task, pod->meta.created_at + pause);
}

static bool pod_must_go(struct seat *seat)
{
    const struct condition *eviction = seat_eviction(seat);
    if (eviction != NULL)
        wake_jobs(seat);
    if (seat_is_busy(seat))
        return eviction != NULL && runners_reached(seat->group->all, &seat->task,
                                                   eviction->changed_at + EVICTION_PATIENCE);
    if (eviction != NULL)
        return true;
    if (!runner_group_is_decided(seat->group))
        return false;
    if (!seat->wanted || !is_current(seat) || is_spent(seat)) {
        if (is_spent(seat) || !is_current(seat))
            seat->failures = 0;
        return true;
    }
    const char *failure = seat_failure(seat);
    return failure != NULL && backoff_is_over(seat, failure);
}

static enum seat_step next_step(struct seat *seat, bool must_look)
{
    const struct runner_group *group = seat->group;
    if (seat->pod != NULL)
        return !seat->pod->meta.deleting && !seat->tenant.deleted && pod_must_go(seat)
                   ? SEAT_DELETE_POD
                   : SEAT_NOTHING;
    bool may_create = seat->wanted && group->hold.reason == NULL &&
                      group->blueprint.template != NULL && seat_is_admitted(seat);
    if ((!must_look && !may_create) || !runners_reached(group->all, &seat->task, seat->next_look))
        return SEAT_NOTHING;
    return must_look ? SEAT_READ_POD : SEAT_CREATE_POD;
}

static void sync_seat(struct task *task)
{
    static const enum rank ranks[] = {
        [SEAT_READ_POD] = RANK_FREE, [SEAT_CREATE_POD] = RANK_ADMIT, [SEAT_DELETE_POD] = RANK_FREE};
    struct seat *seat = CONTAINER_OF(task, struct seat, task);
    struct runner_group *group = seat->group;
    runner_group_wake(group);
    if (seat->pod != NULL)
        keep_in_touch(seat);
    bool must_look = seat_follow_quota(seat);
    if (!seat->wanted && seat->pod == NULL && seat->tie.workload == NULL &&
        !writer_is_busy(&seat->slot)) {
        seat_free(seat);
        return;
    }
    seat->step = (uint8_t)next_step(seat, must_look);
    writer_want(group->all->core->writer, &seat->slot, ranks[seat->step], NULL);
}

static void create_pod(struct seat *seat, struct write *write)
{
    struct error error;
    const struct json *pod = blueprint_pod(seat, &error);
    if (pod == NULL)
        return;
    json_merge(write_create(write, KIND_RUNNER_POD, seat->namespace, seat->name), pod);
    write_strictly(write);
    seat->pod_absent = false;
    /* Its Workload must learn at once that it may have a pod. */
    seat_wake(seat);
}

static void plan(struct write_slot *slot, struct write *write)
{
    struct seat *seat = CONTAINER_OF(slot, struct seat, slot);
    seat->sent = seat->step;
    if (seat->step == SEAT_READ_POD)
        write_read(write, KIND_RUNNER_POD, seat->namespace, seat->name);
    else if (seat->step == SEAT_CREATE_POD)
        create_pod(seat, write);
    else if (seat->step == SEAT_DELETE_POD)
        write_delete(write, &seat->pod->meta);
}

static void done(struct write_slot *slot, const struct reply *reply)
{
    struct seat *seat = CONTAINER_OF(slot, struct seat, slot);
    struct core *core = seat->group->all->core;
    if (seat->sent == SEAT_DELETE_POD) {
        if (reply->status != 200 && reply->status != 404 && seat->pod != NULL)
            return;
        seat->tenant.deleted = seat->pod != NULL;
        /* The writer's pause, against repeating a deletion, would hold back the next pod. */
        slot->not_before = 0;
        slot->failures = 0;
        return;
    }
    if (seat->pod != NULL)
        return;
    if (seat->sent == SEAT_CREATE_POD && writer_doubt_lasts(reply) > 0) {
        seat->doubt_ends = core->agenda.now + writer_doubt_lasts(reply);
    } else if (seat->sent == SEAT_READ_POD && reply->status == 404) {
        seat->pod_absent = true;
    } else if (reply->status == 200 || reply->status == 409) {
        seat->next_look = core->agenda.now + LOOK_INTERVAL;
        text_replace(&seat->obstacle, "a pod of this name exists, and is not the group's");
    } else if (seat->sent == SEAT_CREATE_POD && writer_was_refused(reply)) {
        text_replace(&seat->obstacle, arena_format(&core->scratch, "the API server refused it: %s",
                                                   writer_failure_text(reply)));
    }
}

static int32_t number_in(const struct runner_group *group, const char *name)
{
    int64_t number = -1;
    const char *digits = text_has_prefix(name, group->prefix) ? name + strlen(group->prefix) : "";
    bool plain = (digits[0] >= '1' && digits[0] <= '9') || text_equal(digits, "0");
    return plain && text_to_int64(digits, &number) && number <= INT32_MAX ? (int32_t)number : -1;
}

struct seat *seat_open(struct runner_group *group, const char *namespace, const char *name)
{
    static const struct write_methods methods = {.plan = plan, .done = done};
    struct core *core = group->all->core;
    const char *key = arena_format(&core->scratch, "%s/%s", namespace, name);
    struct seat *seat = map_get(&group->seats, key);
    if (seat == NULL) {
        seat = ALLOC(struct seat);
        seat->group = group;
        seat->key = text_copy(key);
        seat->namespace = text_copy(namespace);
        seat->name = seat->key + strlen(namespace) + 1;
        seat->number = number_in(group, name);
        seat->task = (struct task){.run = sync_seat, .stage = STAGE_JOBS};
        seat->slot = (struct write_slot){.methods = &methods, .task = &seat->task};
        seat->tie = (struct tie){.owner.task = &seat->task, .owner_uid = group->uid};
        map_put(&group->seats, seat->key, seat);
    }
    seat_wake(seat);
    return seat;
}

void seat_free(struct seat *seat)
{
    struct runners *all = seat->group->all;
    if (seat->pod != NULL)
        seat_set_pod(seat, NULL);
    tie_cut(all, &seat->tie);
    map_remove(&seat->group->seats, seat->key);
    writer_drop(all->core->writer, &seat->slot);
    agenda_cancel(&all->core->agenda, &seat->task);
    free(seat->last_failure);
    free(seat->obstacle);
    free(seat->namespace);
    free(seat->key);
    free(seat);
}
