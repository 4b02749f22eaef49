/*
 * The core among a crowd, with a stopwatch on it. Everything reaches it as bytes, through the
 * decoder of watches or of replies, and every write comes back twice: as its reply, and on a watch.
 */
#ifndef SLUICE_TEST_RIG_H
#define SLUICE_TEST_RIG_H
#include "crowd.h"
#include "measure.h"
#include "yes_server.h"

/* What the core has done and spent. Times are its CPU time, without the server's. */
struct costs {
    int64_t decoding;   /* of replies and watch events, up to and including the cache */
    int64_t scheduling; /* cycles: planning, ordering, charging the ledger, choosing victims */
    int64_t other;      /* the tasks of Jobs, Workloads and queues, and making requests */
    int64_t longest_slice;
    size_t bytes, events, requests;
    size_t admitted, preempted, finished;
    size_t heads, plans; /* a head whose refusal is remembered needs no plan */
    size_t allocations;
};

struct rig {
    struct costs costs;
    size_t queues, jobs_made, pending;
    uint64_t digest;           /* of which Job started when, and where */
    const size_t *allocations; /* optional: a running count of them all */
    struct vector running;     /* names of Jobs, but for the tiny ones */

    struct config *config;
    struct manager *manager;
    struct workloads *workloads;
    struct yes_server server;
    struct stopwatch stopwatch;
    struct json_stream *watch;
    enum kind_id watched_kind;
    struct request *request;
    struct buffer object, wire;
    size_t allocations_booked;
    uint64_t seed;
};

/* Each queue runs one tiny job. With preempting, they all reclaim and preempt by fair sharing. */
struct rig *rig_new(size_t queues, bool preempting);
void rig_free(struct rig *rig);

/* Inputs. None runs the core's tasks. */

/* Jobs that come with their Workloads, as they do to a manager that starts. */
void rig_add_waiting(struct rig *rig, size_t count);
/* A new Job, whose Workload the core must create. */
void rig_submit(struct rig *rig);
/* Ends a running Job, picked at random. */
void rig_finish_any(struct rig *rig);
void rig_finish_tiny(struct rig *rig, size_t queue);
/* Sets the queue's nominal quota of cpu on plain nodes. */
void rig_set_quota(struct rig *rig, size_t queue, const char *cpus);

/* Lets time pass, and plays until the core rests. Each request is answered at once. */
void rig_play(struct rig *rig, int64_t duration);
/* The same, but the core takes many replies between two runs, as it does under load. */
void rig_play_busy(struct rig *rig, int64_t duration);
/* Adds waiting Jobs until this many are pending, and none fits. */
void rig_fill(struct rig *rig, size_t pending);
/* Returns the costs so far, and starts again from zero. */
struct costs rig_take_costs(struct rig *rig);
size_t rig_core_heap(const struct rig *rig);

static inline int64_t costs_total(const struct costs *costs)
{
    return costs->decoding + costs->scheduling + costs->other;
}
#endif
