/* The minimal CRDs that stand in for other projects' on the real stage. */
#ifndef RUNNER_FOREIGN_H
#define RUNNER_FOREIGN_H
#include "harness/action.h"

/* Creates those that the cluster lacks, and returns once they are served. */
bool foreign_install(struct actor *actor, struct error *error);
#endif
