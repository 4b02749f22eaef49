/* The result of a simulation, as a document. */
#include "playback.h"

static const char *const state_names[] = {[PLAYER_WAITING] = "waiting",
                                          [PLAYER_RUNNING] = "running",
                                          [PLAYER_FINISHED] = "finished",
                                          [PLAYER_DROPPED] = "dropped"};

static void put_number(struct json *parent, const char *key, double value, int decimals)
{
    char *text = arena_format(parent->arena, "%.*f", decimals, value);
    size_t length = strlen(text);
    while (text[length - 1] == '0')
        length--;
    length -= text[length - 1] == '.';
    json_put(parent, key,
             &(struct json){.type = JSON_NUMBER, .text = text, .length = (uint32_t)length});
}

static void put_seconds(struct json *parent, const char *key, int64_t time)
{
    put_number(parent, key, (double)time / SECOND, 3);
}

static void put_meter(struct json *entry, const struct meter *meter)
{
    const struct gauge *used = &meter->used;
    json_put_text(entry, "name", meter->flavor != NULL ? meter->flavor : meter->resource);
    json_put_text(entry, "nominalQuota",
                  quantity_format(meter->nominal.value, meter->resource).text);
    json_put_text(entry, "peakUsage",
                  quantity_format(MAX_OF(used->peak, used->value), meter->resource).text);
    put_number(entry, "meanUsage",
               used->since == 0 ? quantity_to_double(used->value)
                                : used->area * SECOND / (double)used->since,
               3);
    if (meter_utilisation(meter) >= 0)
        put_number(entry, "utilisation", meter_utilisation(meter), 4);
}

static void put_account(const struct playback *playback, struct json *entry,
                        const struct account *account)
{
    struct account_summary summary = account_summarize(playback, account);
    json_put_int(entry, "jobs", (int64_t)account->jobs.count);
    for (size_t state = PLAYER_WAITING; state <= PLAYER_DROPPED; state++)
        json_put_int(entry, state_names[state], (int64_t)summary.counts[state]);
    struct json *waits = json_open_object(entry, "waitSeconds");
    put_seconds(waits, "mean", summary.mean_wait);
    put_seconds(waits, "median", summary.median_wait);
    put_seconds(waits, "p95", summary.p95_wait);
    put_seconds(waits, "max", summary.longest_wait);
    json_put_int(entry, "evictions", (int64_t)summary.evictions);
    json_put_int(entry, "preemptions", (int64_t)summary.preemptions);
    struct json *resources = json_open_array(entry, "resources");
    VECTOR_FOR_EACH (const struct meter, sum, &account->meters) {
        if (sum->flavor != NULL)
            continue;
        struct json *resource = json_open_object(resources, NULL);
        put_meter(resource, sum);
        VECTOR_FOR_EACH (const struct meter, meter, &account->meters) {
            if (meter->sum == sum)
                put_meter(json_open_object(json_open_array(resource, "flavors"), NULL), meter);
        }
    }
}

static const char *why_waiting(const struct playback *playback, const struct player *player)
{
    if (player->workload == NULL)
        return "it is suspended, and has no Workload";
    const struct workload_object *workload =
        (const struct workload_object *)virtual_cluster_decoded(playback->cluster,
                                                                player->workload);
    const struct condition *quota =
        conditions_find(&workload->status.conditions, CONDITION_QUOTA_RESERVED);
    if (workload->spec.inactive)
        return "it is deactivated";
    return quota != NULL && !text_is_empty(quota->message) ? quota->message : "it waits its turn";
}

static void put_job(const struct playback *playback, struct json *entry,
                    const struct player *player)
{
    const struct trace_row *row = player->cue.row;
    if (row == NULL) {
        json_put(entry, "namespace", json_at(player->cue.object, "metadata.namespace"));
        json_put(entry, "name", json_at(player->cue.object, "metadata.name"));
    } else {
        json_put_text(entry, "namespace", row->namespace);
        json_put_text(entry, "name",
                      row->name != NULL ? row->name
                                        : arena_format(entry->arena, "line-%u", row->origin.line));
    }
    json_put_text(entry, "clusterQueue", player->account->name);
    json_put_text(entry, "state", state_names[player->state]);
    put_seconds(entry, "arrivalSeconds", player->cue.arrival);
    if (player->started_at >= 0)
        put_seconds(entry, "startSeconds", player->started_at);
    if (player->state == PLAYER_RUNNING)
        put_seconds(entry, "runningSinceSeconds", player->since);
    if (player->state >= PLAYER_FINISHED)
        put_seconds(entry, "endSeconds", player->since);
    put_seconds(entry, "waitSeconds", player_wait(playback, player));
    json_put_int(entry, "preemptions", player->preemptions);
    if (player->state == PLAYER_WAITING)
        json_put_text(entry, "reason", why_waiting(playback, player));
    else if (player->reason != NULL)
        json_put_text(entry, "reason", player->reason);
}

struct json *playback_report(struct playback *playback, struct arena *arena, bool every_job)
{
    struct vector accounts = accounts_close(playback);
    struct json *report = json_new(arena, JSON_OBJECT);
    put_seconds(report, "durationSeconds", playback->last_event);
    json_put_int(report, "notArrived",
                 (int64_t)(playback->progress.jobs - playback->progress.arrived));
    put_account(playback, json_open_object(report, "total"), &playback->total);
    struct json *queues = json_open_array(report, "clusterQueues");
    VECTOR_FOR_EACH (const struct account, account, &accounts) {
        struct json *entry = json_open_object(queues, NULL);
        json_put_text(entry, "name", account->name);
        put_account(playback, entry, account);
    }
    struct json *jobs = json_open_array(report, "jobs");
    VECTOR_FOR_EACH (const struct player, player, &playback->total.jobs) {
        if (every_job || player->state != PLAYER_FINISHED)
            put_job(playback, json_open_object(jobs, NULL), player);
    }
    vector_release(&accounts);
    return report;
}
