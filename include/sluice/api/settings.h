/* The part of the Configuration that the core acts on. */
#ifndef SLUICE_API_SETTINGS_H
#define SLUICE_API_SETTINGS_H
#include "sluice/api/kinds.h"
#include "sluice/api/quantity.h"
#include "sluice/api/selector.h"

enum fair_strategy { FAIR_AT_MOST_FINAL_SHARE, FAIR_BELOW_INITIAL_SHARE };

struct pods_ready_settings {
    bool enabled;
    bool block_admission;
    bool requeue_by_eviction_time;
    int64_t timeout;
    int64_t recovery_timeout; /* 0: none */
    int64_t backoff_limit;    /* negative: none */
    int64_t backoff_base, backoff_max;
};

struct resource_transformation {
    const char *input;
    const char *multiply_by; /* or NULL */
    bool replace;
    struct resource_list outputs;
};

/* Durations are nanoseconds. */
struct settings {
    const char *namespace;    /* the manager's own */
    const char *cluster_name; /* that its JobRunnerGroups name, or NULL */

    /* Which frameworks are enabled. */
    bool batch_jobs, pods, deployments, stateful_sets, leader_worker_sets, pipeline_runs, task_runs;
    bool pods_implied; /* pods is on only for the kinds that are queued through their pods */
    const struct kind *described_kinds;
    size_t described_kind_count;
    /* As "Kind.version.group": controllers of their own make their Workloads, and stop them. */
    const char **external_kinds;
    size_t external_kind_count;
    bool manage_jobs_without_queue_name;
    struct selector managed_namespaces;
    const char **label_keys_to_copy;
    size_t label_keys_to_copy_count;

    bool partial_admission;
    bool reclaimable_pods;

    bool fair_sharing;
    enum fair_strategy fair_strategies[2];
    size_t fair_strategy_count;

    struct pods_ready_settings pods_ready;
    int64_t keep_finished;    /* TIME_NEVER: for ever */
    int64_t keep_deactivated; /* TIME_NEVER: for ever */

    const char **excluded_resource_prefixes;
    size_t excluded_resource_prefix_count;
    struct resource_transformation *transformations;
    size_t transformation_count;
    bool ignore_undeclared_resources;
};
#endif
