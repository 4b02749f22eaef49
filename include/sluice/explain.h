/*
 * Why work waits, and where it stands in line, as JSON. The answers come from the scheduler's own
 * code, change nothing, and are the same in a core that does not lead. docs/kubectl-sluice.md
 * describes them.
 */
#ifndef SLUICE_EXPLAIN_H
#define SLUICE_EXPLAIN_H
#include "sluice/api/selector.h"

struct pods;
struct settings;
struct workloads;

/* From manager_explainer. Valid until the core's next input. */
struct explainer {
    struct workloads *workloads;
    const struct pods *pods;
};

struct question {
    const char *kind; /* "Job", "Workload", "ClusterQueue", … */
    const char *namespace, *name;
    bool sees_all; /* otherwise the answer names nothing in other namespaces */
};

/* NULL if the core does not know the object, or it is a job that Sluice leaves alone. */
struct json *explain_object(const struct explainer *explainer, const struct question *question,
                            struct arena *arena);
/* From a Workload's JSON alone, so with no place in line, flavors or remedies. */
struct json *explain_as_reported(const struct settings *settings, const struct json *workload,
                                 struct arena *arena);

/* Each string may be NULL, for any. */
struct job_filter {
    const char *namespace, *local_queue, *cluster_queue;
    struct selector labels; /* of the job; an absent selector takes all */
    bool finished_too;
};

/* Visits by namespace and queue: work that has quota, and then the line in its order. */
void explain_each_job(const struct explainer *explainer, const struct job_filter *filter,
                      json_stream_handler *visit, void *context);
/* From kubectl's syntax: "a=b,c!=d,e in (f,g),!h". */
bool explain_parse_selector(struct arena *arena, const char *text, struct selector *selector,
                            struct error *error);

struct line_page {
    const char *namespace; /* NULL if name is a ClusterQueue's */
    const char *name;
    size_t offset, limit;
};

/* The items of Kueue's PendingWorkloadsSummary. Returns false if there is no such queue. */
bool explain_each_pending(const struct explainer *explainer, const struct line_page *page,
                          json_stream_handler *visit, void *context);
#endif
