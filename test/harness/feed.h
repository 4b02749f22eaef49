/* The lists and watches of one replica, each as far behind the store as the driver leaves it. */
#ifndef HARNESS_FEED_H
#define HARNESS_FEED_H
#include "sluice/manager.h"
#include "store.h"

enum feed_state { FEED_UNLISTED, FEED_LISTING, FEED_FOLLOWING };

/* Set the first five members; the rest starts at zero. */
struct feed {
    const struct store *store;
    struct manager *manager;
    enum kind_id id;
    const struct kind *kind;
    enum type_id type; /* TYPE_COUNT for one that the server lacks */
    enum feed_state state;
    size_t position;            /* in the history */
    const struct version *next; /* the change there, once it is known to be reported */
    struct vector page;         /* read, and not yet delivered */
    bool slow, stalled;
};

bool feed_has_news(struct feed *feed);
/* Whether the core has had every change up to this revision. */
bool feed_has_reached(struct feed *feed, size_t revision);
/* Begins a list, ends it, or delivers one change. */
void feed_step(struct feed *feed);
void feed_release(struct feed *feed);
#endif
