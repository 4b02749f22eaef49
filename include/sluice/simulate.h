/* Plays queues and jobs against the real core, in virtual time. Times count from the start. */
#ifndef SLUICE_SIMULATE_H
#define SLUICE_SIMULATE_H
#include "sluice/manifest/trace.h"
#include "sluice/simulate/cluster.h"

#define SIMULATE_PREFIX "simulate.sluice.dev/"
#define ANNOTATION_SIMULATED_ARRIVAL SIMULATE_PREFIX "arrival"
#define ANNOTATION_SIMULATED_DURATION SIMULATE_PREFIX "duration"

/* What is played at some time: an object to apply, or a row of a trace. */
struct cue {
    enum kind_id kind;
    const struct json *object; /* valid and defaulted; NULL for a row */
    const struct trace_row *row;
    int64_t arrival;
    int64_t duration; /* of each run of a Job or Workload; TIME_NEVER if it does not end */
};

struct playback;

/* Borrows settings. */
struct playback *playback_new(const struct settings *settings);
/* Accepts NULL. */
void playback_free(struct playback *playback);
/* Before the first step, in any order. Borrows what cue points to. */
void playback_add(struct playback *playback, const struct cue *cue);
/* Plays the next moment at which anything happens. Returns false if there is none up to until. */
bool playback_step(struct playback *playback, int64_t until);

struct playback_progress {
    int64_t time;
    size_t jobs, arrived, ended;
    bool gave_up; /* the core kept acting, though no job arrived or ended any more */
};

struct playback_progress playback_progress(const struct playback *playback);
struct virtual_cluster *playback_cluster(const struct playback *playback);

/* docs/simulate.md lists the fields. Without every_job, only those that did not finish are named.
 */
struct json *playback_report(struct playback *playback, struct arena *arena, bool every_job);
/* Appends a whole HTML page, which loads nothing and runs no script. */
void playback_render_page(struct playback *playback, struct buffer *out);

/* The Job that a row stands for. */
struct json *trace_row_job(struct arena *arena, const struct trace_row *row, const char *name);
/*
 * The Workload that the core would make of that Job. NULL if the Job itself is needed: a policy may
 * apply to it, or its priority class is missing.
 */
struct json *trace_row_workload(const struct virtual_cluster *cluster, struct arena *arena,
                                const struct trace_row *row, const char *name);
/* Creates the WorkloadPriorityClass that a row's priority stands for, if that is a number. */
void trace_row_prepare(struct virtual_cluster *cluster, const struct trace_row *row);
#endif
