/* One job's way through a simulation, and what its controllers would do on that way. */
#include "controller.h"
#include "playback.h"

int64_t player_end(const struct player *player)
{
    return time_add(player->since, player->cue.duration);
}

static bool ends_before(const struct heap_node *a, const struct heap_node *b)
{
    const struct player *first = CONTAINER_OF(a, struct player, end);
    const struct player *second = CONTAINER_OF(b, struct player, end);
    return player_end(first) != player_end(second) ? player_end(first) < player_end(second)
                                                   : first->number < second->number;
}

static void count_waiting(struct playback *playback, const struct player *player, int sign)
{
    if (player->state != PLAYER_WAITING)
        return;
    gauge_add(&player->account->waiting, playback_now(playback), sign * QUANTITY_ONE);
    gauge_add(&playback->total.waiting, playback_now(playback), sign * QUANTITY_ONE);
}

static void move(struct playback *playback, struct player *player, enum player_state state,
                 struct account *account)
{
    int64_t now = playback_now(playback);
    if (player->state == state && player->account == account)
        return;
    playback->last_event = now;
    count_waiting(playback, player, -1);
    player->account = account;
    if (player->state != state) {
        heap_remove(&playback->ends, &player->end, ends_before);
        player->waited += player->state == PLAYER_WAITING ? now - player->since : 0;
        player->state = state;
        player->since = now;
        playback->progress.ended += state >= PLAYER_FINISHED;
    }
    count_waiting(playback, player, 1);
    if (state == PLAYER_RUNNING) {
        player->started_at = player->started_at < 0 ? now : player->started_at;
        heap_place(&playback->ends, &player->end, ends_before);
    }
}

static struct account *account_of(struct playback *playback, const struct player *player,
                                  const struct workload_object *workload)
{
    if (workload != NULL && workload->status.admission != NULL)
        return account_named(playback, workload->status.admission->cluster_queue);
    if (player->account != NULL && *player->account->name != '\0')
        return player->account;
    const struct local_queue_object *queue =
        workload == NULL || workload->spec.queue_name == NULL
            ? NULL
            : (const struct local_queue_object *)manager_find(
                  playback->cluster->manager, KIND_LOCAL_QUEUE, workload->meta.namespace,
                  workload->spec.queue_name);
    return account_named(playback, queue == NULL ? "" : queue->cluster_queue);
}

/* Returns whether any check was still to answer. */
static bool pass_checks(struct playback *playback, struct stored *stored,
                        const struct workload_object *workload)
{
    bool pending = false;
    for (size_t i = 0; i < workload->status.check_count; i++)
        pending |= workload->status.checks[i].verdict == CHECK_PENDING;
    if (!pending || !workload_is_reserving(workload) ||
        conditions_true(&workload->status.conditions, CONDITION_EVICTED) != NULL)
        return false;
    struct json *patch = json_new(&playback->scratch, JSON_OBJECT);
    struct json *checks = json_put(json_open_object(patch, "status"), "admissionChecks",
                                   json_at(stored->json, "status.admissionChecks"));
    for (struct json *check = checks->first; check != NULL; check = check->next)
        json_put_text(check, "state", "Ready");
    virtual_cluster_patch(playback->cluster, stored, patch);
    return true;
}

/* Only waitForPodsReady looks at a running job's pods, so they are left out otherwise. */
static void report_pods(struct playback *playback, const struct player *player)
{
    struct virtual_cluster *cluster = playback->cluster;
    if (!cluster->settings->pods_ready.enabled)
        return;
    if (player->cue.kind == KIND_WORKLOAD) {
        virtual_cluster_assert(cluster, player->object, CONDITION_PODS_READY, "Started");
        return;
    }
    struct json *patch = json_new(&playback->scratch, JSON_OBJECT);
    json_put_int(json_open_object(patch, "status"), "ready",
                 json_int(json_at(player->object->json, "spec.parallelism"), 1));
    virtual_cluster_patch(cluster, player->object, patch);
}

static const struct condition *why_dropped(const struct workload_object *workload)
{
    const struct conditions *conditions = &workload->status.conditions;
    const struct condition *cause = workload_cancellation(workload);
    if (cause == NULL && workload->spec.inactive)
        cause = conditions_true(conditions, CONDITION_EVICTED);
    return cause != NULL ? cause : conditions_true(conditions, CONDITION_FINISHED);
}

static void count_evictions(struct player *player, const struct workload_status *status)
{
    player->evictions = player->preemptions = 0;
    for (size_t i = 0; i < status->eviction_count; i++) {
        player->evictions += (uint32_t)status->evictions[i].count;
        if (text_equal(status->evictions[i].reason, "Preempted"))
            player->preemptions += (uint32_t)status->evictions[i].count;
    }
}

static void drop(struct playback *playback, struct player *player,
                 const struct workload_object *workload, const struct condition *cause)
{
    player->reason = arena_text(&playback->arena, cause->message);
    move(playback, player, PLAYER_DROPPED, account_of(playback, player, workload));
}

static void follow(struct playback *playback, struct player *player)
{
    const struct workload_object *workload =
        player->workload == NULL ? NULL
                                 : (const struct workload_object *)virtual_cluster_decoded(
                                       playback->cluster, player->workload);
    if (workload != NULL) {
        count_evictions(player, &workload->status);
        account_charge(playback, player,
                       workload_is_reserving(workload) ? workload->status.admission : NULL);
    }
    if (player->state >= PLAYER_FINISHED)
        return;
    if (workload != NULL && why_dropped(workload) != NULL) {
        drop(playback, player, workload, why_dropped(workload));
        return;
    }
    bool was_running = player->state == PLAYER_RUNNING;
    bool runs = player->cue.kind == KIND_JOB
                    ? !json_bool(json_at(player->object->json, "spec.suspend"), false)
                    : workload != NULL && workload_may_run(workload);
    move(playback, player, runs ? PLAYER_RUNNING : PLAYER_WAITING,
         account_of(playback, player, workload));
    if ((workload == NULL || !pass_checks(playback, player->workload, workload)) && runs &&
        !was_running)
        report_pods(playback, player);
}

static struct player *owner_of(struct playback *playback, const struct stored *workload)
{
    const struct json *metadata = json_get(workload->json, "metadata");
    const struct stored *job = virtual_cluster_find(
        playback->cluster, KIND_JOB, json_text(json_get(metadata, "namespace")),
        json_text(json_get(json_first(json_get(metadata, "ownerReferences")), "name")));
    return job == NULL ? NULL : job->data;
}

void player_written(void *context, struct stored *stored)
{
    struct playback *playback = context;
    if (stored->kind == KIND_WORKLOAD && stored->data == NULL)
        stored->data = owner_of(playback, stored);
    struct player *player = stored->data;
    if (player == NULL)
        return;
    if (stored->kind == KIND_WORKLOAD)
        player->workload = stored;
    follow(playback, player);
    if (stored->kind == KIND_JOB)
        controller_stop_job(playback->cluster, stored);
    arena_reset(&playback->scratch);
    if (!stored_is_gone(stored))
        return;
    if (stored == player->workload) {
        account_charge(playback, player, NULL);
        player->workload = NULL;
    }
    if (stored == player->object) {
        player->object = NULL;
        if (player->state < PLAYER_FINISHED)
            move(playback, player, PLAYER_DROPPED, player->account);
    }
}

/* A Workload alone takes the same course as with its Job, in a third of the writes. */
static struct json *object_for(struct playback *playback, struct player *player)
{
    struct arena *scratch = &playback->scratch;
    const struct trace_row *row = player->cue.row;
    struct json *object = json_copy(scratch, player->cue.object);
    if (row != NULL) {
        const char *name = arena_format(scratch, "row.%zu", player->number);
        object = trace_row_workload(playback->cluster, scratch, row, name);
        if (object != NULL) {
            player->cue.kind = KIND_WORKLOAD;
            return object;
        }
        trace_row_prepare(playback->cluster, row);
        object = trace_row_job(scratch, row, name);
    }
    playback->needs_conditions = true;
    virtual_cluster_review(playback->cluster, object, NULL, NULL, NULL);
    return object;
}

void player_arrive(struct playback *playback, struct player *player)
{
    const struct json *object = object_for(playback, player);
    player->object = virtual_cluster_put(playback->cluster, player->cue.kind, object);
    player->object->data = player;
    if (player->cue.kind == KIND_WORKLOAD)
        player->workload = player->object;
    playback->progress.arrived++;
    follow(playback, player);
    arena_reset(&playback->scratch);
}

void player_finish(struct playback *playback, struct player *player)
{
    bool is_row = player->cue.row != NULL;
    move(playback, player, PLAYER_FINISHED, player->account);
    account_charge(playback, player, NULL);
    if (is_row && player->cue.kind == KIND_WORKLOAD) {
        virtual_cluster_remove(playback->cluster, player->workload);
        player->object = player->workload = NULL;
        return;
    }
    virtual_cluster_assert(playback->cluster, player->object,
                           player->cue.kind == KIND_JOB ? "Complete" : CONDITION_FINISHED,
                           "Succeeded");
    if (is_row)
        vector_push(&playback->ended, player);
}
