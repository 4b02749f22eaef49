/* A reflector's state, shared by its files. */
#ifndef SLUICE_KUBE_REFLECTOR_H
#define SLUICE_KUBE_REFLECTOR_H
#include "sluice/kube/timer.h"
#include "trouble.h"

#define PAGE_SIZE 500
/* In place of a page's size: all that the server's cache holds, however old that is. */
#define WHOLE_CACHE 0
#define METADATA_ONLY                                                                              \
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

/*
 * The collection at one revision. A quiet watch is not told that the store has moved on, so it may
 * never reach that revision. But once it has passed the newest change among these objects it has
 * them all, and if the counts agree too it has no others.
 */
struct census {
    struct kube_call *call;
    ev_timer retry;
    struct kube_trouble trouble;
    bool complete;
    uint64_t newest;
    int64_t count;
};

enum list_stage { LIST_PAGES, LIST_FIRST_PAGE, LIST_CACHED };

struct reflector {
    struct kube *kube;
    struct reflector_options options;
    struct arena arena; /* the options' text */
    struct kube_call *call;
    ev_timer retry, steady;
    struct kube_trouble trouble;
    enum list_stage stage;
    int first_page_size;
    bool may_list_cache; /* only until a list has ended, since it may go back in time */
    bool listed;         /* the next step is a watch */
    uint64_t revision;   /* up to which the handlers have heard */
    int64_t count;       /* of the objects at that revision */
    bool catching_up;
    uint64_t goal; /* the first revision that was read since then, or 0 */
    bool absent, must_be_read;
    int64_t look_interval;
    struct census census;
};

static inline uint64_t revision_of(const struct json *object)
{
    int64_t revision = 0;
    bool ok = text_to_int64(json_text(json_at(object, "metadata.resourceVersion")), &revision);
    return ok && revision > 0 ? (uint64_t)revision : 0;
}

static inline const char *next_page(const struct reply *reply)
{
    const char *token = json_text(json_at(reply->body, "metadata.continue"));
    return text_is_empty(token) ? NULL : token;
}

static inline bool is_page(const struct reply *reply)
{
    return reply->status == 200 && revision_of(reply->body) != 0;
}

/* token is NULL for the first page. */
struct kube_call *reflector_ask_for_list(struct reflector *reflector, int limit, const char *token,
                                         struct kube_request request);
/* Returns how long to wait. */
int64_t reflector_note_failure(struct reflector *reflector, struct kube_trouble *trouble,
                               const char *verb, const struct reply *reply);

void census_prepare(struct reflector *reflector);
/* Takes one after the delay, unless the reflector has caught up by then. */
void census_begin(struct reflector *reflector, int64_t delay);
void census_forget(struct reflector *reflector);
/* Concludes if the handlers have heard enough. */
void census_compare(struct reflector *reflector);
/* Says that the reflector has caught up, if it was asked to. */
void census_conclude(struct reflector *reflector);
/* A census of many pages takes seconds, and a bookmark can end it early. */
bool census_wants_bookmark(const struct reflector *reflector);
#endif
