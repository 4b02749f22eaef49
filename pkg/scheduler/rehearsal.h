/* The state of a rehearsal. */
#ifndef SLUICE_SCHEDULER_REHEARSAL_H
#define SLUICE_SCHEDULER_REHEARSAL_H
#include "round.h"

struct stand_in {
    struct workload workload;
    const struct workload *real;
    struct troupe *troupe;
};

/* A class. Only its first member that is still waiting has a stand-in in line. */
struct troupe {
    struct cast *cast;
    const struct queue_class *class; /* NULL for a subject whose demand is varied */
    const struct demand *demand;
    const char *key;
    struct vector members; /* in order; listed only once the first has been admitted */
    size_t next;
    struct stand_in pair[2]; /* in turns, so that the class is never empty in between */
    struct stand_in *waiting;
    struct forecast forecast; /* of those who still wait */
};

/* A queue, and what it had before the run. */
struct cast {
    struct rehearsal *rehearsal;
    struct cluster_queue *queue;
    struct map troupes;
    struct queue line;
    struct vector ranking;
    bool ranking_swapped, decided, contested;
};

struct grant {
    struct charges charges;
    unsigned layers;
    int sign;
    struct grant *next;
};

struct rehearsal {
    struct core core;
    struct workloads workloads;
    struct scheduler scheduler;
    struct arena arena;
    struct vector scope;
    struct map casts;
    bool anyone_preempts;

    struct variation variation;
    struct agenda agenda; /* takes the wake-ups of the stand-ins */
    struct queue_commons lines;
    struct arena run;
    struct troupe varied;
    struct grant *grants;
    struct forecast subject;
    const struct holding *subject_holding;
    const struct workload *preemptor;
    bool granted, over, unsettled;
};

/* stand_ins.c */

/* Replaces the troupe's stand-in with that of its next member, if it has one. */
void troupe_call_next(struct troupe *troupe);
/* Swaps each queue's line for one of stand-ins. Returns the work that it took. */
size_t rehearsal_set_the_stage(struct rehearsal *rehearsal);
/* Puts back the lines, the rankings and the ledger. */
void rehearsal_clear_the_stage(struct rehearsal *rehearsal);
#endif
