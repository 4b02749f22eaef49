/* The core's list of things to bring up to date, now or at a set time. */
#ifndef SLUICE_AGENDA_H
#define SLUICE_AGENDA_H
#include "sluice/base.h"

/* A task runs only when no task of an earlier stage waits, so it sees their results. */
enum stage {
    STAGE_CACHE,
    STAGE_QUEUES,
    STAGE_LEDGER,
    STAGE_JOBS,
    STAGE_WORKLOADS,
    STAGE_GROUPS,
    STAGE_SCHEDULER,
    STAGE_STATUS,
    STAGE_COUNT
};

struct task {
    void (*run)(struct task *task);
    struct link link;
    int64_t due;
    struct heap_node alarm;
    enum stage stage;
};

/* A zeroed agenda is empty. */
struct agenda {
    int64_t now;
    struct list waiting[STAGE_COUNT];
    struct heap alarms;
};

void agenda_wake(struct agenda *agenda, struct task *task);
/* The earliest time wins. Running clears it, so a task sets its alarms anew on every run. */
void agenda_wake_at(struct agenda *agenda, struct task *task, int64_t time);
/* The end of a pause that began at start. It is over if the clock was set back to before that. */
int64_t agenda_pause_end(const struct agenda *agenda, int64_t start, int64_t length);
/* Call before freeing a task. A task may free itself as it runs. */
void agenda_cancel(struct agenda *agenda, struct task *task);
/* Sets the time, and wakes the tasks that are due. */
void agenda_advance(struct agenda *agenda, int64_t now);
/* Runs one task of a stage before end. Returns false if there is none. */
bool agenda_step(struct agenda *agenda, enum stage end);
bool agenda_is_idle(const struct agenda *agenda, enum stage end);
/* Or TIME_NEVER. */
int64_t agenda_next_alarm(const struct agenda *agenda);
void agenda_release(struct agenda *agenda);
#endif
