/*
 * Runner pods without a node: a kubelet, the pods' executors and the relay, in memory. The pods and
 * their jobs outlive each core, as real ones do. It also checks what the core asks of it.
 *
 * A pod starts by itself unless its main image is "unpullable" or "crashing", and answers unless
 * that is "unreachable". A job runs until it is ended, cancelled or out of time.
 */
#ifndef HARNESS_FLEET_H
#define HARNESS_FLEET_H
#include "apiserver.h"
#include "sluice/manager.h"

struct fleet_pod {
    const char *uid, *namespace, *name, *image;
    const struct json *first; /* as it was created */
    struct fleet_job *job;    /* the last that it took */
    bool reusable, dead, gone;
    bool attached, greeted; /* by the present core */
};

struct fleet_job {
    const char *uid, *name;
    struct fleet_pod *pod; /* NULL if it never reached one */
    int64_t deadline;
    struct runner_news end;
    bool ended;
    bool followed, end_told, output_told; /* by and to the present core */
};

/* Set server; the rest starts at zero. */
struct fleet {
    struct apiserver *server;
    enum runner_output output; /* what becomes of each job's */
    bool uploads_stall;
    bool slow_to_stop; /* cancelled jobs run on, and deleted pods stay */
    const char *authority;
    void (*on_start)(void *context, const struct fleet_job *job); /* or NULL */
    void *context;

    struct arena arena;
    struct vector pods, jobs; /* all that there ever were, in order */
    struct vector started;    /* of struct fleet_job, in order */
    struct vector forgotten;  /* UIDs */
    bool prepared, setup_told;
    struct error breach; /* the first rule that the core broke */
};

void fleet_release(struct fleet *fleet);
/* For each new core. */
void fleet_link(struct fleet *fleet, struct manager *manager);
/* Does the next thing that is due. Returns whether there was one. */
bool fleet_step(struct fleet *fleet, struct manager *manager);
/* When a job runs out of time, or TIME_NEVER. */
int64_t fleet_next_wake(const struct fleet *fleet);

/* The job of this name that has started and not ended, or NULL. */
struct fleet_job *fleet_running(const struct fleet *fleet, const char *name);
void fleet_end(struct fleet *fleet, struct fleet_job *job, enum runner_outcome outcome, int code);
/* The pod as it is stored, or NULL. */
const struct json *fleet_stored(const struct fleet *fleet, const struct fleet_pod *pod);
void fleet_delete(struct fleet *fleet, const struct fleet_pod *pod);
/* Its main container runs out of memory. */
void fleet_crash(struct fleet *fleet, const struct fleet_pod *pod);
#endif
