/* Samples of ClusterQueues, LocalQueues, cohorts and concurrency policies, from the core's report.
 */
#include <math.h>

#include "state.h"

struct walk {
    struct metrics_scrape *scrape;
    struct metrics *metrics;
    struct arena arena;
    struct map cohort_parents; /* "" for a root */
    struct vector credits;
    struct map tallies; /* those that were there at the start */
    struct arena tally_arena;
    uint64_t round;
};

/* Admissions to be counted in a cohort and in each above it. */
struct credit {
    const char *cohort;
    const struct admission_tally *tallies;
};

static void sample_one_of(struct walk *walk, enum metric_id metric, struct label_values labels,
                          enum label_id label, const char *const values[3], const char *current)
{
    for (size_t i = 0; i < 3; i++) {
        labels.of[label] = values[i];
        metrics_sample(walk->scrape, metric, &labels, strcmp(values[i], current) == 0);
    }
}

struct count_metrics {
    enum metric_id pending, reserving, admitted, finished;
};

static void sample_counts(struct walk *walk, struct count_metrics ids, struct label_values labels,
                          const struct workload_counts *counts)
{
    registry_keep(&walk->metrics->registry, metrics_owner(walk->metrics, ids.pending, &labels));
    metrics_sample(walk->scrape, ids.reserving, &labels, (double)counts->reserving);
    metrics_sample(walk->scrape, ids.admitted, &labels, (double)counts->admitted);
    metrics_sample(walk->scrape, ids.finished, &labels, (double)counts->finished);
    labels.of[LABEL_STATUS] = "active";
    metrics_sample(walk->scrape, ids.pending, &labels, (double)counts->pending_active);
    labels.of[LABEL_STATUS] = "inadmissible";
    metrics_sample(walk->scrape, ids.pending, &labels, (double)counts->pending_inadmissible);
}

static const struct quota_report *select_quota(const struct usage_report *usage, size_t index,
                                               struct label_values *labels)
{
    const struct quota_report *quota = &usage->quotas[index];
    labels->of[LABEL_FLAVOR] = quota->flavor;
    labels->of[LABEL_RESOURCE] = quota->resource;
    return quota;
}

static double limit_of(double limit)
{
    return limit < 0 ? INFINITY : limit;
}

static void sample_resources(struct metrics_scrape *scrape, struct label_values labels,
                             const struct cluster_queue_report *queue)
{
    for (size_t i = 0; i < queue->usage.quota_count; i++) {
        const struct quota_report *quota = select_quota(&queue->usage, i, &labels);
        metrics_sample(scrape, METRIC_NOMINAL_QUOTA, &labels, quota->nominal);
        metrics_sample(scrape, METRIC_BORROWING_LIMIT, &labels, limit_of(quota->borrowing_limit));
        metrics_sample(scrape, METRIC_LENDING_LIMIT, &labels, limit_of(quota->lending_limit));
        metrics_sample(scrape, METRIC_RESOURCE_RESERVATION, &labels, quota->reserved);
        metrics_sample(scrape, METRIC_RESOURCE_USAGE, &labels, quota->admitted);
    }
    for (size_t i = 0; i < queue->pending.count; i++) {
        labels.of[LABEL_RESOURCE] = queue->pending.items[i].name;
        metrics_sample(scrape, METRIC_RESOURCE_PENDING, &labels,
                       quantity_to_double(queue->pending.items[i].amount));
    }
    double share = queue->weighted_share;
    if (share >= 0)
        metrics_sample(scrape, METRIC_WEIGHTED_SHARE, &labels, isinf(share) ? NAN : share);
}

static void visit_cluster_queue(void *context, const struct cluster_queue_report *queue)
{
    static const char *const states[] = {"Active", "Suspended", "Frozen"};
    static const char *const statuses[] = {"active", "pending", "terminating"};
    struct walk *walk = context;
    struct label_values labels = {{[LABEL_CLUSTER_QUEUE] = queue->usage.name,
                                   [LABEL_COHORT] = queue->cohort,
                                   [LABEL_PARENT_COHORT] = queue->cohort,
                                   [LABEL_ROOT_COHORT] = queue->root_cohort,
                                   [LABEL_REPLICA_ROLE] = metrics_role(walk->metrics)}};
    struct count_metrics counts = {METRIC_PENDING, METRIC_RESERVING_ACTIVE, METRIC_ADMITTED_ACTIVE,
                                   METRIC_FINISHED};
    sample_counts(walk, counts, labels, &queue->usage.counts);
    const char *status = strcmp(queue->state, "Active") == 0 ? "active" : "pending";
    sample_one_of(walk, METRIC_STATUS, labels, LABEL_STATUS, statuses,
                  queue->terminating ? "terminating" : status);
    sample_one_of(walk, METRIC_STATE, labels, LABEL_STATE, states, queue->state);
    if (walk->metrics->resources)
        sample_resources(walk->scrape, labels, queue);
    if (walk->metrics->cohorts)
        metrics_sample(walk->scrape, METRIC_INFO, &labels, 1);

    const struct admission_tally *tallies = map_get(&walk->tallies, queue->usage.name);
    if (tallies != NULL) {
        struct credit *credit = ARENA_NEW(&walk->arena, struct credit, 1);
        *credit = (struct credit){arena_text(&walk->arena, queue->cohort), tallies};
        vector_push(&walk->credits, credit);
    }
}

static void visit_local_queue(void *context, const struct local_queue_report *queue)
{
    static const char *const statuses[] = {"False", "True", "Unknown"};
    struct walk *walk = context;
    struct label_values labels = {{[LABEL_NAME] = queue->usage.name,
                                   [LABEL_NAMESPACE] = queue->namespace,
                                   [LABEL_REPLICA_ROLE] = metrics_role(walk->metrics)}};
    struct count_metrics counts = {METRIC_LOCAL_PENDING, METRIC_LOCAL_RESERVING_ACTIVE,
                                   METRIC_LOCAL_ADMITTED_ACTIVE, METRIC_LOCAL_FINISHED};
    sample_counts(walk, counts, labels, &queue->usage.counts);
    sample_one_of(walk, METRIC_LOCAL_STATUS, labels, LABEL_ACTIVE, statuses,
                  statuses[queue->active]);
    for (size_t i = 0; i < queue->usage.quota_count; i++) {
        const struct quota_report *quota = select_quota(&queue->usage, i, &labels);
        metrics_sample(walk->scrape, METRIC_LOCAL_RESOURCE_RESERVATION, &labels, quota->reserved);
        metrics_sample(walk->scrape, METRIC_LOCAL_RESOURCE_USAGE, &labels, quota->admitted);
    }
}

static void visit_cohort(void *context, const struct cohort_report *cohort)
{
    struct walk *walk = context;
    struct metrics_scrape *scrape = walk->scrape;
    struct label_values labels = {{[LABEL_COHORT] = cohort->usage.name,
                                   [LABEL_PARENT_COHORT] = cohort->parent,
                                   [LABEL_ROOT_COHORT] = cohort->root,
                                   [LABEL_REPLICA_ROLE] = metrics_role(walk->metrics)}};
    if (cohort->weighted_share >= 0)
        metrics_sample(scrape, METRIC_COHORT_WEIGHTED_SHARE, &labels, cohort->weighted_share);
    if (!walk->metrics->cohorts)
        return;
    registry_keep(&walk->metrics->registry,
                  metrics_owner(walk->metrics, METRIC_COHORT_INFO, &labels));
    map_put(&walk->cohort_parents, arena_text(&walk->arena, cohort->usage.name),
            arena_text(&walk->arena, cohort->parent));
    metrics_sample(scrape, METRIC_COHORT_INFO, &labels, 1);
    metrics_sample(scrape, METRIC_COHORT_SUBTREE_ADMITTED_ACTIVE, &labels,
                   (double)cohort->usage.counts.admitted);
    for (size_t i = 0; i < cohort->usage.quota_count; i++) {
        const struct quota_report *quota = select_quota(&cohort->usage, i, &labels);
        metrics_sample(scrape, METRIC_COHORT_NOMINAL_QUOTA, &labels, quota->nominal);
        metrics_sample(scrape, METRIC_COHORT_SUBTREE_QUOTA, &labels, quota->subtree_quota);
        metrics_sample(scrape, METRIC_COHORT_SUBTREE_RESOURCE_RESERVATIONS, &labels,
                       quota->reserved);
    }
}

static void visit_policy(void *context, const struct concurrency_report *policy)
{
    struct walk *walk = context;
    struct label_values labels = {{[LABEL_NAMESPACE] = policy->namespace,
                                   [LABEL_POLICY] = policy->policy,
                                   [LABEL_REPLICA_ROLE] = metrics_role(walk->metrics)}};
    registry_keep(&walk->metrics->registry,
                  metrics_owner(walk->metrics, METRIC_CONCURRENCY_ACTIVE, &labels));
    metrics_sample(walk->scrape, METRIC_CONCURRENCY_ACTIVE, &labels, (double)policy->active);
    metrics_sample(walk->scrape, METRIC_CONCURRENCY_QUEUED, &labels, (double)policy->queued);
    metrics_sample(walk->scrape, METRIC_CONCURRENCY_STUCK, &labels, (double)policy->stuck);
}

static void credit_cohorts(struct walk *walk, const struct credit *credit)
{
    struct label_values labels = {{[LABEL_REPLICA_ROLE] = metrics_role(walk->metrics)}};
    struct map visited = {0}; /* cohorts may form a cycle */
    const char *cohort = credit->cohort;
    for (char *parent; (parent = map_get(&walk->cohort_parents, cohort)) != NULL &&
                       map_get(&visited, cohort) == NULL;
         cohort = parent) {
        map_put(&visited, cohort, parent);
        labels.of[LABEL_COHORT] = cohort;
        for (const struct admission_tally *tally = credit->tallies; tally != NULL;
             tally = tally->next) {
            labels.of[LABEL_PRIORITY_CLASS] = tally->priority_class;
            metrics_add(walk->metrics, METRIC_COHORT_SUBTREE_ADMITTED_TOTAL, &labels,
                        (double)tally->count);
        }
    }
    map_release(&visited);
}

struct walk *walk_new(struct metrics_scrape *scrape)
{
    struct metrics *metrics = scrape->metrics;
    struct walk *walk = ALLOC(struct walk);
    *walk = (struct walk){.scrape = scrape,
                          .metrics = metrics,
                          .tallies = metrics->tallies,
                          .tally_arena = metrics->tally_arena,
                          .round = registry_begin_round(&metrics->registry)};
    metrics->tallies = (struct map){0};
    metrics->tally_arena = (struct arena){0};
    return walk;
}

bool walk_part(struct walk *walk, unsigned part, unsigned parts)
{
    bool last = part + 1 == parts;
    walk->scrape->report(walk->scrape->source,
                         &(struct report_visitor){
                             .cluster_queue = visit_cluster_queue,
                             .local_queue = walk->metrics->local_queues ? visit_local_queue : NULL,
                             .cohort = visit_cohort,
                             .concurrency = last ? visit_policy : NULL,
                             .context = walk,
                             .part = part,
                             .parts = parts,
                         });
    if (!last)
        return false;
    /* A Workload may finish after its queue was deleted, which brings the queue's series back. */
    registry_sweep(&walk->metrics->registry, walk->round);
    VECTOR_FOR_EACH (const struct credit, credit, &walk->credits)
        credit_cohorts(walk, credit);
    return true;
}

void walk_free(struct walk *walk)
{
    if (walk == NULL)
        return;
    map_release(&walk->tallies);
    arena_release(&walk->tally_arena);
    vector_release(&walk->credits);
    map_release(&walk->cohort_parents);
    arena_release(&walk->arena);
    free(walk);
}
