/* Random users and admins, and the cluster's own controllers, on the in-memory API server. */
#ifndef HARNESS_WORLD_H
#define HARNESS_WORLD_H
#include "apiserver.h"
#include "dice.h"
#include "job_kinds.h"

#define LEADER_WORKER_FRAMEWORK "leaderworkerset.x-k8s.io/leaderworkerset"

enum { WORLD_QUEUES = 4, WORLD_POD_GROUPS = 3 };

/* What a world has besides queues, cohorts and batch Jobs. */
struct world_mix {
    bool checks, groups, pods, pod_groups, serving, tekton, runners;
    const struct job_kind *described[2]; /* either may be NULL */
    unsigned fewer_queues;               /* than WORLD_QUEUES */
};

/* Set server and dice, and any of the next five; the rest starts at zero. */
struct world {
    struct apiserver *server;
    struct dice dice;
    bool preemption;             /* queues have preemption policies and weights */
    const struct logger *logger; /* or NULL */
    struct world_mix mix;
    /* If set, it is given each step, as YAML, to perform in the world's place. */
    void (*play)(void *context, const char *step);
    void *context;

    struct buffer trace; /* what was done, as the steps of a scenario */
    struct error fault;  /* the first step that made no sense */
    unsigned pods_made, serial;
    char pod_groups[WORLD_POD_GROUPS][512]; /* the fields that the pods of each share */
};

/* Takes one step of a scenario, and adds it to the trace. */
void world_act(struct world *world, const char *verb, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds a line to the trace. */
void world_note(struct world *world, const char *format, ...) PRINTF_LIKE(2, 3);
/*
 * Performs an action, or "end". Any of them is in order at any time, so that a story stays valid
 * when steps are cut from it: one whose object is missing, or not in a state for it, does nothing.
 */
void world_perform(struct world *world, const char *verb, const struct json *shorthand);
/* The same, for what is no step of its own. */
void world_do(struct world *world, const char *verb, const char *format, ...) PRINTF_LIKE(3, 4);
/* An object of the namespace "default", or of none. */
const struct json *world_get(const struct world *world, enum type_id type, const char *name);

/* One statement rolls at most once, as C leaves the order of arguments open. */
static inline unsigned world_roll(struct world *world, size_t sides)
{
    return dice_roll(&world->dice, sides);
}

static inline bool world_chance(struct world *world, unsigned percent)
{
    return dice_chance(&world->dice, percent);
}

#define WORLD_PICK(world, ...) DICE_PICK(&(world)->dice, ((const char *const[]){__VA_ARGS__}))

static inline unsigned world_pick_queue(struct world *world)
{
    return world_roll(world, WORLD_QUEUES - world->mix.fewer_queues);
}

/* Each of the others does one random thing of its sort, if there is one to do. */

/* world_queues.c */
/* What every scenario starts with. */
void world_prepare(struct world *world);
void world_write_queues(struct world *world);
/* Both of those. */
void world_populate(struct world *world);
void world_edit_queues(struct world *world);
/* Makes every queue active, alone, and large enough for any job. */
void world_mend_queues(struct world *world);

/* world_groups.c */
void world_write_policies(struct world *world);
void world_edit_policy(struct world *world);
/* Lifts every pause, and reactivates every Workload. */
void world_resume(struct world *world);
/* Adds the fields that put a new job in groups, and the labels that tell the oracle so. */
void world_add_groups(struct world *world, struct buffer *labels, struct buffer *fields,
                      bool may_line_up);
/*
 * The shape of a deadlock between slots and quota. A PipelineRun's first children take the quota,
 * and keep it until its later ones have ended. Other Jobs take the slots that those need.
 */
void world_start_family(struct world *world);

/* world_jobs.c */
/* The fields of a new batch Job, or NULL if every name is taken. The caller frees them. */
char *world_make_up_job(struct world *world);
void world_submit_job(struct world *world);
/* Of any kind that the mix has. */
void world_submit(struct world *world);
void world_end_job(struct world *world);
void world_meddle_with_job(struct world *world);
void world_write_runner_group(struct world *world);
void world_meddle_with_runners(struct world *world);

/* controllers.c */
/*
 * Starts and stops pods as jobs ask, answers admission checks and collects garbage, doing each
 * thing that is due with the given chance in percent. Returns whether any was due.
 */
bool world_run_controllers(struct world *world, unsigned percent);
/* As its controller or its kubelet would. Returns false for a job that cannot end by itself now. */
bool world_end(struct world *world, const struct json *job, bool succeeded);
#endif
