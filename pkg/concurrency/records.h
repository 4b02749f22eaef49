/* What the files of this module share. */
#ifndef SLUICE_CONCURRENCY_RECORDS_H
#define SLUICE_CONCURRENCY_RECORDS_H
#include "sluice/concurrency.h"

/* Where terms come from: a policy, or the annotations of one namespace. */
struct source {
    struct realm *realm;
    char *name;                                     /* of the policy, or NULL */
    const struct concurrency_policy_object *object; /* NULL once it is gone */
    struct group_terms terms;
    size_t references; /* by seats */
    size_t active, queued, stuck;
    struct task task;
    struct write_slot slot;
};

/* A namespace, or the cluster: the reach of a group's name. */
struct realm {
    struct concurrency *all;
    char *namespace;       /* NULL for the cluster */
    struct vector sources; /* by name, so the annotations come first */
    struct list entrants;
    struct heap unnamed;  /* of struct naming, the earliest arrival first */
    struct list deferred; /* groups whose next job arrived after that one */
    bool annotated;       /* at any time, so that its counters outlive its jobs */
    struct task task;
};

/* An entrant that may belong to any group of a realm, for all that is known yet. */
struct naming {
    struct entrant *entrant;
    struct realm *realm;
    struct heap_node node;
};

/* The child of a running job may go first, since its parent may hold what the others wait for. */
enum tier { TIER_CHILD, TIER_CHILD_NEEDING_QUOTA, TIER_ORDINARY };

enum place { PLACE_NONE, PLACE_WAITING, PLACE_HOLDING, PLACE_PARTING };

/* One entrant in one group. */
struct seat {
    struct entrant *entrant;
    struct source *source;
    struct group *group;      /* NULL while it has no place */
    const char *key, *name;   /* of the group */
    struct group_terms terms; /* that it brings */
    enum place place;
    enum tier tier;
    bool shadowed; /* another of its seats, or an ancestor's, stands for it */
    bool judged;   /* as a new arrival, and let in */
    bool counted_stuck, counted_entangled;
    struct link link, fresh_link, assertive_link, child_link;
    struct heap_node contending, cleared;
};

/* The seats of a group that bring the same terms. */
struct vote {
    struct source *source;
    struct group_terms terms;
    size_t count;
};

struct group {
    struct concurrency *all;
    char *key;           /* of its ConcurrencyGroup */
    char *name;          /* NULL while it has no seats */
    struct realm *realm; /* likewise */
    struct vector votes;
    const struct source *governor; /* whose terms hold */
    struct group_terms terms;

    struct list holding, waiting;
    struct list parting;   /* waiting, with a cancellation that is not stored yet */
    struct list fresh;     /* waiting, and not yet judged as new arrivals */
    struct list assertive; /* waiting, under Replace or KeepLatest */
    struct list children;  /* of running jobs */
    size_t entangled;      /* seats of jobs that also need quota, or another group */
    /* Of those that stand in line: the first, for which there is room, and the rest. */
    struct heap cleared, contending;
    struct heap_node turn;
    uint64_t turn_number;
    bool stale; /* who is cleared may be out of date */
    struct link deferred_link;

    const struct concurrency_group_object *object;
    bool listing_is_current;
    uint64_t listed_digest;
    int64_t next_listing;
    struct task task;
    struct write_slot slot;
};

/* One for each UID that is an entrant's, an ancestor's of one, or owns a terminating pod. */
struct family {
    struct entrant *self;
    struct list descents;
    uint32_t terminating;
    int64_t terminating_since;
    char key[];
};

struct descent {
    struct entrant *child;
    struct family *ancestor;
    struct link link;
};

struct concurrency {
    struct core *core;
    struct realm *cluster;
    struct map realms, groups, families;
    struct heap turns; /* groups to settle, the narrowest first */
    uint64_t turns_taken;
    struct task task;
};

/* realm.c */
struct realm *realm_open(struct concurrency *all, const char *namespace);
/* Has it freed if nothing is left of it. */
void realm_touch(struct realm *realm);
void source_let_go(struct source *source);
const char *source_describe(struct arena *arena, const struct source *source);
/* Whether an earlier arrival may yet turn out to be in the group, which is then settled again. */
bool realm_defers(const struct seat *seat);
void naming_begin(struct entrant *entrant, struct realm *realm);
void namings_end(struct entrant *entrant);

/* family.c */
struct family *family_open(struct concurrency *all, const char *namespace, const char *uid);
void family_descend(struct entrant *child, const struct lineage *lineage);
void family_leave(struct entrant *entrant);
void family_wake_children(const struct family *family);
bool family_holds_seat(const struct concurrency *all, const char *namespace,
                       const struct lineage *lineage, const char *group_key);
void families_changed(struct concurrency *all, const struct object *old, const struct object *new);

/* membership.c */
struct memberships {
    struct seat *seats; /* with their sources, names and terms alone */
    size_t count;
    struct lineage lineage;
    struct json *record;
    const char *problem;
    bool unnamed_here, unnamed_in_cluster;
    bool gained; /* a group that limits it was not on record */
};

/* document may be NULL. Known groups keep their names, and those of a running job stay. */
struct memberships memberships_of(struct arena *arena, struct concurrency *all,
                                  const struct entrant_job *job, const struct json *document,
                                  const char *remembered, bool running);

/* entrant.c */
int entrant_compare_arrival(const struct entrant *a, const struct entrant *b);
bool entrant_is_stopping(const struct entrant *entrant);
/* Has its groups worked out again. */
void entrant_outdate(struct entrant *entrant);
void entrant_grant(struct entrant *entrant);
PRINTF_LIKE(4, 5)
void entrant_sentence(struct seat *cause, enum entrant_verdict verdict, const char *reason,
                      const char *format, ...);
// NOLINTBEGIN(bugprone-macro-parentheses): seat is declared here.
#define SEAT_FOR_EACH(item, entrant)                                                               \
    for (struct seat *item = (entrant)->seats;                                                     \
         item != NULL && item < (entrant)->seats + (entrant)->seat_count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* group.c */
struct group *group_open(struct concurrency *all, const char *key);
void group_free(struct group *group);
/* Has it settled. With stale, nobody is granted a slot of it until then. */
void group_touch(struct group *group, bool stale);
void groups_settle_next(struct task *task);
/* A policy's terms come before annotations, and then the strictest hold. */
bool vote_outweighs(const struct vote *a, const struct vote *b);
const struct group_terms *seat_terms(const struct seat *seat);
void seat_place(struct seat *seat, enum place place);

/* line.c */
/* Negative if a is ahead of b. Both are of one group. */
int seat_compare(const struct seat *a, const struct seat *b);
/* Negative if a is the narrower. */
int group_compare_width(const struct group *a, const struct group *b);
void line_leave(struct seat *seat);
/* Stands an entrant in the lines that it has reached, and takes it out of the others. */
void line_advance(struct entrant *entrant);
/* Clears as many of the first in line as there is room for. */
void line_balance(struct group *group);
bool line_can_grant(const struct entrant *entrant);
void line_grant(struct group *group);
/* Appends the first of those for which there is no room, in order. */
void line_peek(struct group *group, size_t count, struct vector *seats);
/* In the order of the line, or of arrival. The second first appends the seats of a list. */
void seats_sort(struct vector *seats, bool by_arrival);
void seats_sorted(const struct list *list, bool by_arrival, struct vector *seats);

/* verdicts.c */
void verdicts_on_arrivals(struct group *group);
void verdicts_to_make_room(struct group *group);

/* listing.c */
void listing_outdate(struct group *group);
void listing_sync(struct task *task);
extern const struct write_methods listing_methods;
void listing_changed(struct concurrency *all, const struct object *old, const struct object *new);

/* words.c */
const char *words_quote(struct arena *arena, const char *name);
/* How one job is named to another. */
const char *words_for_job(struct arena *arena, const struct entrant *job,
                          const struct entrant *reader);
#endif
