/* The requests that act on a pod or confirm an absence, and what their replies mean. */
#include "record.h"

#define REASON_NO_WORKLOAD "ErrWorkloadCompose"

static void put_finalizer(struct json *patch, const struct object *pod, bool present)
{
    if (object_has_finalizer(pod, FINALIZER_MANAGED) == present)
        return;
    struct json *finalizers = json_open_array(json_open_object(patch, "metadata"), "finalizers");
    for (size_t i = 0; i < pod->finalizer_count; i++) {
        if (strcmp(pod->finalizers[i], FINALIZER_MANAGED) != 0)
            json_put_text(finalizers, NULL, pod->finalizers[i]);
    }
    if (present)
        json_put_text(finalizers, NULL, FINALIZER_MANAGED);
}

static void open_gate(struct json *patch, const struct queued_pod *pod)
{
    if (!pod->gated)
        return;
    struct json *gates = json_open_array(json_open_object(patch, "spec"), "schedulingGates");
    for (size_t i = 0; i < pod->other_gate_count; i++)
        json_put_text(json_open_object(gates, NULL), "name", pod->other_gates[i]);
}

static void write_start(struct pod_record *record, struct write *write)
{
    struct gang *gang = record->gang;
    struct core *core = gang_core(gang);
    struct json *changes = json_new(&core->scratch, JSON_OBJECT);
    struct error error;
    /* Its Workload must learn at once that it has no longer stopped, or that its flavor changed. */
    bool placed = placing_apply(record, changes, &error) == PLACED;
    if (!placed || gang->census.live == 0)
        agenda_wake(&core->agenda, &gang->task);
    record->placed_against = 0;
    if (!placed)
        return;
    struct json *patch = write_patch(write, &record->pod->meta);
    json_merge(patch, changes);
    open_gate(patch, record->pod);
    /* Without it, the group could not count a pod that succeeds. */
    if (gang->census.grouped && !gang_has_parent(gang) && !record->pod->serving)
        put_finalizer(patch, &record->pod->meta, true);
}

static void write_letting_go(const struct queued_pod *pod, struct write *write)
{
    struct json *patch = write_patch(write, &pod->meta);
    json_put(json_open_object(json_open_object(patch, "metadata"), "labels"), LABEL_MANAGED, NULL);
    open_gate(patch, pod);
    put_finalizer(patch, &pod->meta, false);
}

static void write_mark(const struct pod_record *record, struct write *write, bool fail)
{
    const struct gang *gang = record->gang;
    struct core *core = gang_core(gang);
    struct json *status = json_new(&core->scratch, JSON_OBJECT);
    struct conditions conditions = record->pod->conditions;
    conditions_set(&core->scratch, &conditions,
                   (struct condition){CONDITION_TERMINATION_TARGET, "True", gang->stop_reason,
                                      gang->stop_message, core->agenda.now, 0});
    conditions_encode(&conditions, json_open_array(status, "conditions"));
    if (fail) {
        json_put_text(status, "phase", "Failed");
        json_put_text(status, "reason", gang->stop_reason);
        json_put_text(status, "message", gang->stop_message);
    }
    write_status(write, &record->pod->meta, status);
}

static void write_notice(const struct pod_record *record, struct write *write)
{
    struct core *core = gang_core(record->gang);
    struct json *status = json_new(&core->scratch, JSON_OBJECT);
    struct conditions conditions = record->pod->conditions;
    if (record->notice == NULL)
        conditions_remove(&core->scratch, &conditions, CONDITION_HELD_BACK);
    else
        conditions_set(&core->scratch, &conditions,
                       (struct condition){CONDITION_HELD_BACK, "True", REASON_NO_WORKLOAD,
                                          record->notice, core->agenda.now, 0});
    conditions_encode(&conditions, json_open_array(status, "conditions"));
    write_status(write, &record->pod->meta, status);
}

void pod_request_plan(struct write_slot *slot, struct write *write)
{
    struct pod_record *record = CONTAINER_OF(slot, struct pod_record, slot);
    const struct object *pod = &record->pod->meta;
    record->sent = record->action;
    switch ((enum pod_action)record->action) {
    case POD_NOTHING:
        break;
    case POD_READ:
        write_read(write, KIND_QUEUED_POD, pod->namespace, pod->name);
        break;
    case POD_START:
        write_start(record, write);
        break;
    case POD_LET_GO:
        write_letting_go(record->pod, write);
        break;
    case POD_MARK:
    case POD_FAIL:
        write_mark(record, write, record->action == POD_FAIL);
        break;
    case POD_DELETE:
    case POD_DELETE_SURPLUS:
        write_delete(write, pod);
        break;
    case POD_EXPIRE:
        json_put_int(json_open_object(write_patch(write, pod), "spec"), "activeDeadlineSeconds", 1);
        break;
    case POD_TELL:
        write_notice(record, write);
        break;
    case POD_DROP_FINALIZER:
        put_finalizer(write_patch(write, pod), pod, false);
        break;
    }
}

static void notice_start(const struct gang *gang)
{
    const struct workload_object *stored = gang_stored(gang);
    const struct condition *admitted =
        stored == NULL || stored->status.admission == NULL
            ? NULL
            : conditions_true(&stored->status.conditions, CONDITION_ADMITTED);
    if (admitted != NULL)
        core_notice(
            gang_core(gang),
            (struct occurrence){.type = OCCURRENCE_GATE_OPENED,
                                .cluster_queue = stored->status.admission->cluster_queue,
                                .reason = gang->census.grouped ? "true" : "false",
                                .cause = GATE_ADMISSION,
                                .wait = gang_core(gang)->agenda.now - admitted->changed_at});
}

void pod_request_done(struct write_slot *slot, const struct reply *reply)
{
    struct pod_record *record = CONTAINER_OF(slot, struct pod_record, slot);
    struct writer *writer = gang_core(record->gang)->writer;
    const struct queued_pod *pod = record->pod;
    const struct condition *mark = conditions_true(&pod->conditions, CONDITION_TERMINATION_TARGET);
    const struct condition *notice = conditions_true(&pod->conditions, CONDITION_HELD_BACK);
    bool succeeded = reply->status == 200;
    /* Its parent may have come or gone meanwhile. */
    if (!succeeded && record->sent == POD_START)
        pod_join_gang(record->gang->namespace->all, record);
    if (succeeded && record->sent == POD_START)
        notice_start(record->gang);
    else if (succeeded && mark != NULL && (record->sent == POD_MARK || record->sent == POD_FAIL))
        writer_event(writer, &pod->meta, false, "Stopped", mark->message);
    else if (succeeded && record->sent == POD_TELL && notice != NULL)
        writer_event(writer, &pod->meta, true, notice->reason, notice->message);
    else if (succeeded && record->sent == POD_DELETE_SURPLUS && slot->failures <= 1)
        writer_event(writer, &pod->meta, false, "ExcessPodDeleted", "Excess pod deleted");
    else if (writer_was_refused(reply) && slot->failures <= 1)
        writer_event(writer, &pod->meta, true, "UpdateRefused", writer_failure_text(reply));
}

const char *gang_unseen_owner(const struct gang *gang)
{
    const struct workload_object *stored = gang_stored(gang);
    if (stored == NULL || gang->had_pods || workload_is_finished(stored))
        return NULL;
    if (stored->job_name != NULL)
        return gang->owners_read == 0 ? stored->job_name : NULL;
    uint32_t index = 0;
    JSON_FOR_EACH (owner, stored->other_owners) {
        const char *name = json_text(json_get(owner, "name"));
        if (text_equal(json_text(json_get(owner, "kind")), "Pod") && name != NULL &&
            index++ == gang->owners_read)
            return name;
    }
    return NULL;
}

void gang_request_plan(struct write_slot *slot, struct write *write)
{
    struct gang *gang = CONTAINER_OF(slot, struct gang, slot);
    const char *owner = gang_unseen_owner(gang);
    gang->reads_workload = owner == NULL;
    if (gang->reads_workload)
        write_read(write, KIND_WORKLOAD, gang->namespace->name, gang_name(gang));
    else
        write_read(write, KIND_QUEUED_POD, gang->namespace->name, owner);
}

void gang_request_done(struct write_slot *slot, const struct reply *reply)
{
    struct gang *gang = CONTAINER_OF(slot, struct gang, slot);
    /* What a read has found is in the cache by now. */
    if (reply->status != 200 && reply->status != 404)
        return;
    if (gang->reads_workload)
        gang->workload_gone = true;
    else
        gang->owners_read++;
}
