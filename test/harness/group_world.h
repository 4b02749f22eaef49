/* Random Jobs in concurrency groups and in two queues that preempt, and edits of the policies. */
#ifndef HARNESS_GROUP_WORLD_H
#define HARNESS_GROUP_WORLD_H
#include "group_oracle.h"
#include "world.h"

struct group_world {
    struct world world;
    const struct group_oracle *oracle;
    unsigned serial; /* of the last job made */
};

void group_world_populate(struct group_world *world);
void group_world_submit_job(struct group_world *world);
/*
 * A PipelineRun that runs until its children have ended. One of those holds quota until the
 * others, which need slots, have ended: the shape of a deadlock between slots and quota.
 */
void group_world_submit_family(struct group_world *world);
void group_world_meddle(struct group_world *world);
void group_world_edit_policy(struct group_world *world);
/* Lifts every pause, and reactivates every Workload. */
void group_world_resume(struct group_world *world);
/* Ends each job that could end by itself, with a chance in percent. Returns whether any could. */
bool group_world_end_jobs(struct group_world *world, unsigned percent);
#endif
