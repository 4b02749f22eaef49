/* What the files of this module share. Each route's context is the manager. */
#ifndef SLUICE_VISIBILITY_ROUTES_H
#define SLUICE_VISIBILITY_ROUTES_H
#include "sluice/api/names.h"
#include "sluice/manager.h"
#include "sluice/server/gateway.h"

void questions_route(struct gateway *gateway, struct manager *manager);
void pending_route(struct gateway *gateway, struct manager *manager);

/*
 * Answers 503 and is false until the manager has seen every object. It is also false while more
 * than a slice of input waits to be applied; then again gets another turn.
 */
bool visit_explainer(struct visit *visit, visit_handler *again, struct explainer *explainer);

/* A JSON object that is written item by item, so that a long one is never held as a tree. */
struct listing {
    struct buffer text;
    size_t count;
};

/* members are JSON text, each with a comma after it. */
struct listing listing_begin(const char *members);
json_stream_handler listing_add;
void listing_send(struct listing *listing, struct visit *visit);
#endif
