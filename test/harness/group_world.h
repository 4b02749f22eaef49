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
 * The shape of a deadlock between slots and quota. A PipelineRun's first children take all the
 * quota, and keep it until its later ones have ended. Other Jobs take the slots that those need.
 */
unsigned group_world_start_parent(struct group_world *world);
void group_world_submit_children(struct group_world *world, unsigned parent);
void group_world_meddle(struct group_world *world);
void group_world_edit_policy(struct group_world *world);
/* Lifts every pause, and reactivates every Workload. */
void group_world_resume(struct group_world *world);
/* Ends each job that could end by itself, with a chance in percent. Returns whether any could. */
bool group_world_end_jobs(struct group_world *world, unsigned percent);
#endif
