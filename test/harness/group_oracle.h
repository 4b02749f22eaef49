/*
 * Judges concurrency groups by the stored jobs and pods alone, and by none of the core's own
 * records. It knows only the world of world.h, whose labels say which groups a job is in.
 */
#ifndef HARNESS_GROUP_ORACLE_H
#define HARNESS_GROUP_ORACLE_H
#include "fleet.h"
#include "oracle.h"

/* Each policy has the name of the label that it selects and groups by. */
enum { GROUP_POLICIES = 3, GROUP_MEMBERS_MAX = 1024 };

const char *group_policy_name(size_t policy);
enum type_id group_policy_type(size_t policy);
/* NULL while there is none. */
const struct json *group_policy_get(const struct store *store, size_t policy);

struct group_tally {
    size_t starts, starts_in_order, cancellations, requeues, yields;
};

/* A job, or all the pods of a group. Its label "serial" gives its index. */
struct group_member {
    const struct json *first; /* as it was created; NULL until then */
    /* Its slots may be as old as it is, so any limit since then may be the one that granted them.
     */
    int64_t highest_limit[GROUP_POLICIES];
    bool started;       /* by the manager */
    bool stepped_aside; /* it has been deactivated */
};

/* Zeroed, but for the first three members. */
struct group_oracle {
    const struct store *store;
    const struct fleet *fleet;
    struct group_tally *tally;
    struct error fault;
    int64_t highest_limit[GROUP_POLICIES]; /* since the manager caught up; INT64_MAX for none */
    struct group_member members[GROUP_MEMBERS_MAX];
    size_t member_count;
};

void group_oracle_notice(struct group_oracle *oracle, const struct version *change);
/* For the fleet's on_start, with the oracle as context. */
void group_oracle_notice_runner(void *context, const struct fleet_job *job);
void group_oracle_caught_up(struct group_oracle *oracle);
/* For a manager at rest: each ConcurrencyGroup is true, and none has room beside a line. */
bool group_oracle_check_rest(const struct group_oracle *oracle, struct error *error);
#endif
