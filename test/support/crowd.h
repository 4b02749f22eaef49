/*
 * The objects of a large cluster, as an API server sends them. Each is made from its number alone,
 * so a million of them take no memory.
 *
 * Every queue has three flavors: plain nodes, spot nodes and GPU nodes. Its jobs come in 12 shapes
 * and 3 priorities, and each has its own name, arguments and environment.
 */
#ifndef SLUICE_TEST_CROWD_H
#define SLUICE_TEST_CROWD_H
#include "sluice/api/kinds.h"
#include "sluice/json.h"

#define CROWD_QUEUES_PER_COHORT 20
#define CROWD_EPOCH (INT64_C(1800000000) * SECOND)
/* Every object's first resourceVersion is below this. */
#define CROWD_VERSIONS INT64_C(100000000)

/* Jobs are numbered from 0 in the order of their creation. */
struct crowd_job {
    size_t number, queue;
    bool
        tiny; /* it has the highest priority, and takes so little that no other fits in its place */
};

typedef void crowd_visitor(void *context, enum kind_id kind, const char *text);

/* The flavors, priority classes, namespaces and queues. */
void crowd_each_fixture(size_t queues, bool preempting, crowd_visitor *visit, void *context);
/* Both append the object without its managedFields. The Workload already says why it waits. */
void crowd_write_job(struct buffer *out, struct crowd_job job);
void crowd_write_workload(struct buffer *out, struct crowd_job job);
/* For a yes_server: the Job or the Workload of that name, or else NULL. */
struct json *crowd_original(struct arena *arena, const char *name);
/* Appends the object's text with the managedFields that one of its kind has. */
void crowd_write_served(struct buffer *out, enum kind_id kind, const char *text);
#endif
