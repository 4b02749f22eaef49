/* The trees of cohorts and queues, with their usage, from their objects alone. */
#ifndef SLUICE_CLI_QUEUE_TREE_H
#define SLUICE_CLI_QUEUE_TREE_H
#include "sluice/json.h"

/* Both take arrays of objects, and give an array of nodes in the order that they are drawn in. */
struct json *queue_tree_of_cluster(struct arena *arena, const struct json *cluster_queues,
                                   const struct json *cohorts);
/* For whoever may read only the LocalQueues of a namespace. */
struct json *queue_tree_of_namespace(struct arena *arena, const struct json *local_queues);
#endif
