/* Which nodes a pod may run on: selectors, affinity, taints and tolerations. */
#ifndef SLUICE_API_NODES_H
#define SLUICE_API_NODES_H
#include "sluice/api/selector.h"

/* The most terms in a node affinity, also after two have been combined. */
#define NODE_TERMS_MAX 1024

struct node_term {
    struct requirements expressions, fields;
    int64_t weight; /* of a preferred term */
};

struct node_terms {
    struct node_term *items;
    size_t count;
};

/* A node must carry every label of selector and, if there are required terms, match one. */
struct node_rules {
    struct labels selector;
    struct node_terms required, preferred;
};

/* Fills in the terms from a NodeAffinity, or NULL. A message is to follow the field's name. */
bool node_affinity_decode(struct arena *arena, const struct json *json, struct node_rules *rules,
                          struct error *error);
/* NULL where there are no terms. */
struct json *node_affinity_encode(struct arena *arena, const struct node_rules *rules);
/* Whether some node could satisfy both. */
bool node_rules_allow(const struct node_rules *rules, const struct node_rules *added);
/* Narrows rules to the nodes that added accepts too, borrowing from added. */
bool node_rules_narrow(struct arena *arena, struct node_rules *rules,
                       const struct node_rules *added, struct error *error);

/* Absent strings are empty. */
struct taint {
    const char *key, *value, *effect;
};

struct toleration {
    const char *key, *test, *value, *effect;
    bool expires;
    int64_t seconds;
};

struct tolerations {
    struct toleration *items;
    size_t count;
};

struct taint taint_decode(struct arena *arena, const struct json *json);
/* Whether pods that do not tolerate it are kept off. */
bool taint_repels(const struct taint *taint);
struct tolerations tolerations_decode(struct arena *arena, const struct json *json);
/* NULL where there are none. */
struct json *tolerations_encode(struct arena *arena, const struct tolerations *tolerations);
bool tolerations_cover(const struct tolerations *tolerations, const struct taint *taint);
/* Appends those of added that are new, borrowing their strings. */
void tolerations_merge(struct arena *arena, struct tolerations *tolerations,
                       const struct tolerations *added);
#endif
