/* One search for victims. Those taken so far are out of the ledger's future layers. */
#ifndef SLUICE_SCHEDULER_SEARCH_H
#define SLUICE_SCHEDULER_SEARCH_H
#include "plan.h"

struct candidate {
    int rank; /* lower goes first, and seniority decides within it */
    struct holding *holding;
    const char *reason;
};

/* Reads one queue's holdings, the first to be preempted first. */
struct cursor {
    struct cluster_queue *queue;
    size_t read;
};

struct search {
    const struct bid *bid;
    const struct charges *charges, *lacking;
    struct vector taken; /* of struct candidate */
    bool some_protected;
};

bool candidate_before(const struct candidate *a, const struct candidate *b);
/* The highest priority that the policy may let a preemptor of this priority evict. */
int64_t policy_reach(enum preemption_policy policy, int32_t priority);

/* The next that the bid's policies let it evict and that holds something it lacks, or NULL. */
struct candidate *search_next(struct search *search, struct cursor *cursor);
/* Whether the node uses more than its quota of something that the bid lacks. */
bool search_node_borrows(const struct search *search, const struct cohort_node *node);
void search_take(struct search *search, struct candidate *candidate);
bool search_fits(const struct search *search, bool may_borrow);
/* Puts back, last first, those that the bid fits without. */
void search_spare(struct search *search, bool may_borrow);
void search_undo(struct search *search);

/* Both return whether the bid fits without those taken. */
bool search_by_priority(struct search *search);
bool search_by_share(struct search *search);
#endif
