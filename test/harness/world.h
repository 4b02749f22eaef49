/* Random users, admins and a Job controller, acting on the in-memory API server. */
#ifndef HARNESS_WORLD_H
#define HARNESS_WORLD_H
#include "apiserver.h"
#include "dice.h"

/* Zeroed, but for the first four members. */
struct world {
    struct apiserver *server;
    struct dice dice;
    bool preemption;             /* queues have preemption policies and weights */
    const struct logger *logger; /* or NULL */
    struct buffer trace;         /* what was done, as the steps of a scenario */
    unsigned pods_made;
};

void world_populate(struct world *world);
/* Each does one random thing of its sort, if there is one to do. */
void world_submit_job(struct world *world);
void world_end_job(struct world *world);
void world_meddle_with_job(struct world *world);
void world_edit_queues(struct world *world);
/*
 * Starts and stops pods as Jobs ask, and collects garbage, doing each thing that is due with the
 * given chance in percent. Returns whether any was due.
 */
bool world_run_controllers(struct world *world, unsigned percent);
/* Performs one step of a scenario, which must succeed, and adds it to the trace. */
void world_act(struct world *world, const char *verb, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds a line to the trace. */
void world_note(struct world *world, const char *format, ...) PRINTF_LIKE(2, 3);
#endif
