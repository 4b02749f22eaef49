/* The objects with which admins hand out quota. */
#ifndef SLUICE_API_QUEUES_H
#define SLUICE_API_QUEUES_H
#include "sluice/api/object.h"

#define QUOTA_UNLIMITED ((quantity)-1)

struct flavor_object {
    struct object meta;
    struct node_rules nodes;
    struct tolerations tolerations;
    struct taint *taints;
    size_t taint_count;
};

struct resource_quota {
    quantity nominal, borrowing_limit, lending_limit;
    const char *resource;
};

struct flavor_quotas {
    const char *flavor;
    struct resource_quota *resources; /* one for each covered resource, in the group's order */
};

struct resource_group {
    const char **resources;
    size_t resource_count;
    struct flavor_quotas *flavors;
    size_t flavor_count;
};

/* What a ClusterQueue and a Cohort both have. */
struct quota_spec {
    const char *parent; /* the cohort above it, or NULL */
    struct resource_group *groups;
    size_t group_count;
    double weight;
};

enum stop_policy { STOP_NONE, STOP_HOLD, STOP_HOLD_AND_DRAIN };

enum preemption_policy {
    PREEMPT_NEVER,
    PREEMPT_LOWER_PRIORITY,
    PREEMPT_LOWER_OR_NEWER_EQUAL,
    PREEMPT_ANY,
};

struct preemption_rules {
    enum preemption_policy within_queue, reclaim;
    bool while_borrowing;
    int32_t borrowing_threshold; /* the highest priority that may be preempted while borrowing */
};

struct fungibility {
    bool next_when_borrowing, next_when_preempting;
    bool prefer_preemption;
};

struct check_rule {
    const char *name;
    const char **flavors; /* none: all */
    size_t flavor_count;
};

bool check_rule_covers(const struct check_rule *rule, const char *flavor);

struct cluster_queue_object {
    struct object meta;
    struct quota_spec quota;
    struct selector namespaces;
    bool strict_fifo;
    enum stop_policy stop;
    struct fungibility fungibility;
    struct preemption_rules preemption;
    struct check_rule *checks;
    size_t check_count;
    int64_t min_run_time, starvation_timeout; /* 0: none */
    bool interruptible;
    uint64_t terms; /* a hash of all that concerns each of its Workloads, as quota does not */
    const struct json *status;
};

struct cohort_object {
    struct object meta;
    struct quota_spec quota;
    const struct json *status;
};

struct local_queue_object {
    struct object meta;
    const char *cluster_queue; /* never NULL */
    enum stop_policy stop;
    const struct json *status;
};

struct check_object {
    struct object meta;
    const char *controller;
    struct conditions conditions;
};
#endif
