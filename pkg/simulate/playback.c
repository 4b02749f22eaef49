/* The clock of a simulation: it jumps from one arrival, end or alarm of the core to the next. */
#include "playback.h"

/* Without any arrival or end between them. Far more than any backoff takes. */
#define MOST_IDLE_WAKES 100000
/* The last time that the API can spell lies 170 years after the epoch. */
#define HORIZON (3 * TRACE_LONGEST)

struct playback *playback_new(const struct settings *settings)
{
    struct playback *playback = ALLOC(struct playback);
    playback->settings = *settings;
    /* Pods are ready at once, so only the one-at-a-time admission of waitForPodsReady shows. */
    playback->settings.pods_ready.enabled &= settings->pods_ready.block_admission;
    playback->cluster = virtual_cluster_new(&playback->settings, VIRTUAL_EPOCH);
    playback->cluster->written = player_written;
    playback->cluster->context = playback;
    playback->next_wake = TIME_NEVER;
    playback->total.name = "";
    virtual_cluster_open(playback->cluster);
    return playback;
}

void playback_free(struct playback *playback)
{
    if (playback == NULL)
        return;
    virtual_cluster_free(playback->cluster);
    VECTOR_FOR_EACH (struct player, player, &playback->players)
        free(player->charges);
    MAP_FOR_EACH (struct account, account, &playback->accounts)
        account_release(account);
    account_release(&playback->total);
    map_release(&playback->accounts);
    vector_release(&playback->players);
    vector_release(&playback->ended);
    heap_release(&playback->ends);
    arena_release(&playback->scratch);
    arena_release(&playback->arena);
    free(playback);
}

void playback_add(struct playback *playback, const struct cue *cue)
{
    assert(!playback->started);
    struct player *player = ARENA_NEW(&playback->arena, struct player, 1);
    *player = (struct player){.cue = *cue, .number = playback->players.count, .started_at = -1};
    vector_push(&playback->players, player);
    playback->progress.jobs += player_is_job(player);
}

/* At one time, queues come before jobs, and jobs in the order given. */
static int compare_arrivals(const void *a, const void *b)
{
    const struct player *first = a, *second = b;
    int order = COMPARE(first->cue.arrival, second->cue.arrival);
    return order != 0 ? order : COMPARE(player_is_job(first), player_is_job(second));
}

static void apply(struct playback *playback, const struct cue *cue)
{
    struct virtual_cluster *cluster = playback->cluster;
    bool has_quota = cue->kind == KIND_CLUSTER_QUEUE || cue->kind == KIND_COHORT;
    const struct object *old = has_quota
                                   ? manager_find(cluster->manager, cue->kind, NULL,
                                                  json_text(json_at(cue->object, "metadata.name")))
                                   : NULL;
    if (old != NULL)
        account_set_quota(playback, old, -1);
    struct stored *stored = virtual_cluster_put(cluster, cue->kind, cue->object);
    if (has_quota)
        account_set_quota(playback, virtual_cluster_decoded(cluster, stored), 1);
    if (cue->kind == KIND_ADMISSION_CHECK)
        virtual_cluster_assert(cluster, stored, CONDITION_ACTIVE, "Simulated");
    playback->last_event = playback_now(playback);
}

static struct player *next_to_end(const struct playback *playback)
{
    struct heap_node *top = heap_top(&playback->ends);
    return top == NULL ? NULL : CONTAINER_OF(top, struct player, end);
}

static bool has_jobs_left(const struct playback *playback)
{
    return playback->progress.ended < playback->progress.jobs;
}

static int64_t next_moment(const struct playback *playback, bool is_bounded)
{
    const struct player *arriving = vector_at(&playback->players, playback->next_player);
    const struct player *ending = next_to_end(playback);
    int64_t moment = arriving == NULL ? TIME_NEVER : arriving->cue.arrival;
    if (ending != NULL)
        moment = MIN_OF(moment, player_end(ending));
    if ((is_bounded || has_jobs_left(playback)) && playback->next_wake != TIME_NEVER)
        moment = MIN_OF(moment, playback->next_wake - VIRTUAL_EPOCH);
    return moment;
}

/* As a TTL would, so that memory follows the jobs that are there, and not the length of a trace. */
static void remove_ended(struct playback *playback)
{
    VECTOR_FOR_EACH (struct player, player, &playback->ended) {
        if (player->workload != NULL)
            virtual_cluster_remove(playback->cluster, player->workload);
        if (player->object != NULL)
            virtual_cluster_remove(playback->cluster, player->object);
        player->object = player->workload = NULL;
    }
    playback->ended.count = 0;
}

/* Quota that is freed at some moment goes to those who wait, before those who come just then. */
static bool play_moment(struct playback *playback, int64_t now)
{
    struct player *player = next_to_end(playback);
    if (player != NULL && player_end(player) <= now) {
        for (; player != NULL && player_end(player) <= now; player = next_to_end(playback))
            player_finish(playback, player);
        return true;
    }
    size_t first = playback->next_player;
    while ((player = vector_at(&playback->players, playback->next_player)) != NULL &&
           player->cue.arrival <= now) {
        playback->next_player++;
        if (player_is_job(player))
            player_arrive(playback, player);
        else
            apply(playback, &player->cue);
    }
    return playback->next_player > first;
}

bool playback_step(struct playback *playback, int64_t until)
{
    if (!playback->started)
        vector_sort(&playback->players, compare_arrivals);
    playback->started = true;
    int64_t now = next_moment(playback, until != TIME_NEVER);
    playback->progress.gave_up = playback->idle_wakes >= MOST_IDLE_WAKES;
    if (now > MIN_OF(until, HORIZON) || playback->progress.gave_up) {
        if (until <= HORIZON && has_jobs_left(playback))
            playback->last_event = MAX_OF(playback->last_event, until);
        manager_be_terse(playback->cluster->manager, false);
        playback->next_wake = virtual_cluster_settle(playback->cluster);
        return false;
    }
    playback->cluster->now = VIRTUAL_EPOCH + now;
    playback->idle_wakes = play_moment(playback, now) ? 0 : playback->idle_wakes + 1;
    /* Why a plain Workload waits is of use only to the report. */
    manager_be_terse(playback->cluster->manager, !playback->needs_conditions);
    playback->next_wake = virtual_cluster_settle(playback->cluster);
    remove_ended(playback);
    return true;
}

struct playback_progress playback_progress(const struct playback *playback)
{
    struct playback_progress progress = playback->progress;
    progress.time = playback->last_event;
    return progress;
}

struct virtual_cluster *playback_cluster(const struct playback *playback)
{
    return playback->cluster;
}
