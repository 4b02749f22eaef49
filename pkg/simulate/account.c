/* The books of a simulation: quota, usage and waits by ClusterQueue. */
#include "playback.h"

struct account *account_named(struct playback *playback, const char *name)
{
    struct account *account = map_get(&playback->accounts, name);
    if (account == NULL) {
        account = ARENA_NEW(&playback->arena, struct account, 1);
        account->name = arena_text(&playback->arena, name);
        map_put(&playback->accounts, account->name, account);
    }
    return account;
}

/* A flavor's meter counts toward its queue's sum, and that toward the sum of all queues. */
static struct meter *meter_for(struct playback *playback, struct account *account,
                               const char *resource, const char *flavor)
{
    VECTOR_FOR_EACH (struct meter, meter, &account->meters) {
        if (text_equal(meter->resource, resource) && text_equal(meter->flavor, flavor))
            return meter;
    }
    struct meter *meter = ARENA_NEW(&playback->arena, struct meter, 1);
    meter->resource = arena_text(&playback->arena, resource);
    meter->flavor = arena_text(&playback->arena, flavor);
    if (flavor != NULL || account != &playback->total)
        meter->sum =
            meter_for(playback, flavor != NULL ? account : &playback->total, resource, NULL);
    vector_push(&account->meters, meter);
    return meter;
}

static void add_nominal(struct playback *playback, struct account *account,
                        const struct flavor_quotas *flavor, size_t count, int sign)
{
    for (size_t i = 0; i < count; i++) {
        const struct resource_quota *quota = &flavor->resources[i];
        struct meter *meter = meter_for(playback, account, quota->resource,
                                        account == &playback->total ? NULL : flavor->flavor);
        for (; meter != NULL; meter = meter->sum)
            gauge_add(&meter->nominal, playback_now(playback), sign * quota->nominal);
    }
}

void account_set_quota(struct playback *playback, const struct object *holder, int sign)
{
    bool is_queue = holder->kind == KIND_CLUSTER_QUEUE;
    struct account *account = is_queue ? account_named(playback, holder->name) : &playback->total;
    const struct quota_spec *quota = is_queue
                                         ? &((const struct cluster_queue_object *)holder)->quota
                                         : &((const struct cohort_object *)holder)->quota;
    for (size_t g = 0; g < quota->group_count; g++) {
        const struct resource_group *group = &quota->groups[g];
        for (size_t i = 0; i < group->flavor_count; i++)
            add_nominal(playback, account, &group->flavors[i], group->resource_count, sign);
    }
}

static void add_charges(const struct playback *playback, const struct player *player, int sign)
{
    for (size_t i = 0; player->charges != NULL && i < player->charge_count; i++) {
        for (struct meter *meter = player->charges[i].meter; meter != NULL; meter = meter->sum)
            gauge_add(&meter->used, playback_now(playback), sign * player->charges[i].amount);
    }
}

void account_charge(struct playback *playback, struct player *player,
                    const struct admission *admission)
{
    if ((admission != NULL) == (player->charges != NULL))
        return;
    add_charges(playback, player, -1);
    free(player->charges);
    player->charges = NULL;
    player->charge_count = 0;
    if (admission == NULL)
        return;
    size_t count = 0;
    for (size_t i = 0; i < admission->pod_set_count; i++)
        count += admission->pod_sets[i].resource_count;
    player->charges = alloc_zeroed(count, sizeof(struct charge));
    struct account *account = account_named(playback, admission->cluster_queue);
    for (size_t i = 0; i < admission->pod_set_count; i++) {
        for (size_t k = 0; k < admission->pod_sets[i].resource_count; k++) {
            const struct assigned_resource *given = &admission->pod_sets[i].resources[k];
            player->charges[player->charge_count++] = (struct charge){
                meter_for(playback, account, given->resource, given->flavor), given->amount};
        }
    }
    add_charges(playback, player, 1);
}

void account_release(struct account *account)
{
    VECTOR_FOR_EACH (struct meter, meter, &account->meters) {
        gauge_release(&meter->used);
        gauge_release(&meter->nominal);
    }
    gauge_release(&account->waiting);
    vector_release(&account->meters);
    vector_release(&account->jobs);
}

static int compare_accounts(const void *a, const void *b)
{
    return strcmp(((const struct account *)a)->name, ((const struct account *)b)->name);
}

static void close_account(struct account *account, int64_t end)
{
    account->jobs.count = 0;
    gauge_advance(&account->waiting, end);
    VECTOR_FOR_EACH (struct meter, meter, &account->meters) {
        gauge_advance(&meter->used, end);
        gauge_advance(&meter->nominal, end);
    }
}

struct vector accounts_close(struct playback *playback)
{
    struct vector accounts = {0};
    close_account(&playback->total, playback->last_event);
    MAP_FOR_EACH (struct account, account, &playback->accounts)
        close_account(account, playback->last_event);
    VECTOR_FOR_EACH (struct player, player, &playback->players) {
        if (player->account != NULL) {
            vector_push(&player->account->jobs, player);
            vector_push(&playback->total.jobs, player);
        }
    }
    MAP_FOR_EACH (struct account, account, &playback->accounts) {
        if (account->jobs.count > 0 ||
            virtual_cluster_find(playback->cluster, KIND_CLUSTER_QUEUE, NULL, account->name))
            vector_push(&accounts, account);
    }
    vector_sort(&accounts, compare_accounts);
    return accounts;
}

int64_t player_wait(const struct playback *playback, const struct player *player)
{
    return player->waited +
           (player->state == PLAYER_WAITING ? playback->last_event - player->since : 0);
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

struct account_summary account_summarize(const struct playback *playback,
                                         const struct account *account)
{
    struct account_summary summary = {0};
    size_t count = account->jobs.count;
    if (count == 0)
        return summary;
    int64_t *waits = alloc_zeroed(count, sizeof(*waits));
    quantity sum = 0;
    for (size_t i = 0; i < count; i++) {
        const struct player *player = account->jobs.items[i];
        summary.counts[player->state]++;
        summary.evictions += player->evictions;
        summary.preemptions += player->preemptions;
        sum += waits[i] = player_wait(playback, player);
    }
    qsort(waits, count, sizeof(*waits), compare_times);
    summary.mean_wait = (int64_t)(sum / (int64_t)count);
    /* By nearest rank. */
    summary.median_wait = waits[(count + 1) / 2 - 1];
    summary.p95_wait = waits[(count * 95 + 99) / 100 - 1];
    summary.longest_wait = waits[count - 1];
    free(waits);
    return summary;
}

double meter_utilisation(const struct meter *meter)
{
    /* Where no time has passed, the one moment stands for all of it. */
    if (meter->nominal.since == 0 && meter->nominal.value > 0)
        return quantity_to_double(meter->used.value) / quantity_to_double(meter->nominal.value);
    return meter->nominal.area > 0 ? meter->used.area / meter->nominal.area : -1;
}
