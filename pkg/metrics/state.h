/* What the recording and the scraping of metrics share. */
#ifndef SLUICE_METRICS_STATE_H
#define SLUICE_METRICS_STATE_H
#include "registry.h"
#include "sluice/metrics.h"

/* Admissions in one ClusterQueue and priority class that its cohorts have yet to be credited. */
struct admission_tally {
    struct admission_tally *next; /* of the same ClusterQueue */
    const char *cluster_queue, *priority_class;
    size_t count;
};

struct metrics {
    struct registry registry;
    bool resources, local_queues, cohorts;
    bool leading;
    char *lease_name; /* NULL without leader election */
    char *version;
    double process_start;      /* 0 until the first scrape */
    size_t attempts_in_run[2]; /* without and with success */
    /* Only a report tells a queue's cohorts, so admissions wait here for the next scrape. */
    struct map tallies;
    struct arena tally_arena;
    struct buffer owner; /* scratch */
};

/* A series that the registry does not hold, as it was when it was sampled. */
struct sample {
    struct sample *next;
    double value;
    const char *labels[]; /* the values of its family's */
};

struct metrics_scrape {
    struct metrics *metrics;
    void (*report)(const void *source, const struct report_visitor *visitor);
    const void *source;
    struct walk *walk; /* NULL once all is sampled */
    unsigned next_part, parts;
    struct arena arena;
    struct samples {
        struct sample *first, *last;
    } samples[METRIC_COUNT];
    struct label_values last; /* the newest copy of each label's value */
    size_t next_metric;
    const struct sample *unwritten; /* of the family before that */
    struct registry_cursor cursor;
    struct buffer labels; /* scratch */
};

/* The value of the label replica_role. */
const char *metrics_role(const struct metrics *metrics);
/*
 * The registry's name for the policy, else LocalQueue, else ClusterQueue, else cohort that labels
 * name; NULL if the family is about none. Valid until the next call.
 */
const char *metrics_owner(struct metrics *metrics, enum metric_id metric,
                          const struct label_values *labels);
void metrics_add(struct metrics *metrics, enum metric_id metric, const struct label_values *labels,
                 double value);

/* labels may be NULL for a family that has none. */
void metrics_sample(struct metrics_scrape *scrape, enum metric_id metric,
                    const struct label_values *labels, double value);
/* Samples the queues, a part at a time. walk_part returns true after the last. */
struct walk *walk_new(struct metrics_scrape *scrape);
bool walk_part(struct walk *walk, unsigned part, unsigned parts);
void walk_free(struct walk *walk);
/* Leaves out what the system does not tell. */
void metrics_sample_process(struct metrics_scrape *scrape);
#endif
