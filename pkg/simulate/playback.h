/* The state of a simulation. */
#ifndef SLUICE_SIMULATE_PLAYBACK_H
#define SLUICE_SIMULATE_PLAYBACK_H
#include "gauge.h"
#include "sluice/simulate.h"

/* One resource of one queue: in one flavor, or summed over all. */
struct meter {
    const char *resource, *flavor; /* flavor is NULL in a sum */
    struct gauge used, nominal;
    struct meter *sum; /* the meter that this one counts toward, or NULL */
};

/* What happened in one ClusterQueue, or in all together. */
struct account {
    const char *name; /* "" for jobs that have no ClusterQueue */
    struct vector meters;
    struct gauge waiting;
    struct vector jobs; /* filled for a report */
};

enum player_state {
    PLAYER_EXPECTED,
    PLAYER_WAITING,
    PLAYER_RUNNING,
    PLAYER_FINISHED,
    PLAYER_DROPPED, /* cancelled or deactivated */
};

struct charge {
    struct meter *meter;
    quantity amount;
};

/* A cue, and for a job how it has fared. */
struct player {
    struct cue cue;
    size_t number;
    struct stored *object, *workload;
    struct account *account;
    enum player_state state;
    int64_t since;                   /* when it entered that state */
    int64_t started_at, waited;      /* its first start, or -1; all its waits but the current */
    uint32_t evictions, preemptions; /* the first includes the second */
    const char *reason;              /* why it was dropped */
    struct charge *charges;
    size_t charge_count;
    struct heap_node end;
};

struct playback {
    struct settings settings;
    struct virtual_cluster *cluster;
    struct arena arena, scratch;
    struct vector players; /* by arrival, once the first step has been made */
    size_t next_player;
    struct heap ends;
    struct vector ended; /* rows' players whose objects can go */
    struct map accounts;
    struct account total;
    int64_t next_wake;
    int64_t last_event; /* the end of the reported time */
    size_t idle_wakes;
    struct playback_progress progress;
    bool started;
    bool needs_conditions; /* it has had a job other than a row that plays as a Workload */
};

static inline bool player_is_job(const struct player *player)
{
    return player->cue.kind == KIND_JOB || player->cue.kind == KIND_WORKLOAD;
}

static inline int64_t playback_now(const struct playback *playback)
{
    return playback->cluster->now - VIRTUAL_EPOCH;
}

/* The Job controller, the pods and the admission checks, all without delay. */
void player_arrive(struct playback *playback, struct player *player);
void player_finish(struct playback *playback, struct player *player);
void player_written(void *context, struct stored *stored);
int64_t player_end(const struct player *player);

struct account *account_named(struct playback *playback, const char *name);
/* Adds a ClusterQueue's or a Cohort's nominal quota, or with a sign of -1 takes it away. */
void account_set_quota(struct playback *playback, const struct object *holder, int sign);
/* Makes the meters show what a job holds now. admission may be NULL. */
void account_charge(struct playback *playback, struct player *player,
                    const struct admission *admission);
void account_release(struct account *account);

struct account_summary {
    size_t counts[PLAYER_DROPPED + 1];
    size_t evictions, preemptions;
    int64_t mean_wait, median_wait, p95_wait, longest_wait;
};

/* Brings every gauge to the end of the reported time. Returns the accounts by name; release it. */
struct vector accounts_close(struct playback *playback);
struct account_summary account_summarize(const struct playback *playback,
                                         const struct account *account);
/* All the time that it has spent waiting. */
int64_t player_wait(const struct playback *playback, const struct player *player);
/* The mean use as a share of the mean nominal quota; negative if there is none. */
double meter_utilisation(const struct meter *meter);
#endif
