/*
 * Judges concurrency groups by the stored Jobs and pods alone, and by none of the core's own
 * records. It knows only the world of group_world.h, whose labels say which groups a Job is in.
 */
#ifndef HARNESS_GROUP_ORACLE_H
#define HARNESS_GROUP_ORACLE_H
#include "oracle.h"

/* Each policy has the name of the label that it selects and groups by. */
enum { GROUP_POLICIES = 3, GROUP_EPOCHS_MAX = 512 };

const char *group_policy_name(size_t policy);
enum type_id group_policy_type(size_t policy);
/* NULL while there is none. */
const struct json *group_policy_get(const struct store *store, size_t policy);

struct group_tally {
    size_t starts, starts_in_order, cancellations, requeues, yields;
};

/* Zeroed, but for quota.store, quota.tally and tally. */
struct group_oracle {
    struct oracle quota; /* also holds the first fault */
    struct group_tally *tally;
    /* An epoch ends whenever the manager has caught up. A Job's label says when it was made. */
    size_t epoch;
    int64_t highest_limit[GROUP_EPOCHS_MAX][GROUP_POLICIES]; /* INT64_MAX: there was none */
};

/* For on_change, with the oracle as context. */
void group_oracle_notice(void *context, const struct version *change);
void group_oracle_caught_up(struct group_oracle *oracle);
/* For a manager at rest: each ConcurrencyGroup is true, and none has room beside a line. */
bool group_oracle_check_rest(const struct group_oracle *oracle, struct error *error);
#endif
