/* One search for victims. Those taken so far are out of the ledger's future layers. */
#ifndef SLUICE_SCHEDULER_SEARCH_H
#define SLUICE_SCHEDULER_SEARCH_H
#include "plan.h"

struct candidate {
    /* In the order of comparison; lower goes first. */
    int rank;
    int32_t priority;
    int64_t reserved_at; /* later goes first */
    struct holding *holding;

    const char *reason;
    const struct cohort_node
        *meeting_point; /* the lowest cohort above both its queue and the bid's */
    bool only_without_borrowing;
    struct heap_node node;
};

/* Candidates in order. Most searches need only the first few, so the rest are never sorted. */
struct lineup {
    struct heap rest;
    struct vector sorted;
};

struct search {
    const struct bid *bid;
    const struct charges *charges, *lacking;
    struct vector taken; /* of struct candidate */
    bool some_protected;
};

void lineup_add(struct lineup *lineup, struct candidate *candidate);
/* NULL past the end. */
struct candidate *lineup_at(struct lineup *lineup, size_t index);
void lineup_release(struct lineup *lineup);
bool candidate_before(const struct candidate *a, const struct candidate *b);

/* NULL unless the bid's policies let it evict the member, and that would free what it lacks. */
struct candidate *search_consider(struct search *search, struct member *holder);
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
