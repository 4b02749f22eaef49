/* The writer's state, shared by its files. */
#ifndef SLUICE_WRITER_EXCHANGE_H
#define SLUICE_WRITER_EXCHANGE_H
#include "sluice/writer.h"

/* A request, and its repeats and follow-up read until the outcome is known. */
struct exchange {
    struct request request;
    struct writer *writer;
    struct write_slot *slot; /* NULL for an Event, and once the owner has gone */
    struct link link;        /* in one of the writer's lists */
    struct task retry;
    enum kind_id kind;
    char *namespace, *name;
    uint64_t guard;     /* the only resourceVersion that the request applies to, or 0 */
    int64_t doubt_ends; /* until when an attempt whose outcome is unknown may still be stored */
    uint8_t attempts;
    bool is_event, is_probe;
    bool in_doubt;   /* an earlier attempt may have been stored, or may still be */
    bool conflicted; /* the request is now the read that shows what won */
};

struct write {
    struct writer *writer;
    struct exchange *exchange;
    struct json *body;
};

struct lane {
    char *name;
    size_t waiting;
    struct lane_rank {
        struct list slots;
        struct link turn;
    } ranks[RANK_EVENT];
};

struct writer {
    struct core *core;
    struct map lanes;
    struct list turns[RANK_EVENT]; /* of struct lane_rank */
    struct list events, due_again, resting, in_flight;
    size_t waiting;
    uint64_t sent, events_made;
    uint8_t next_shared_rank;

    unsigned failures_in_a_row;
    int64_t paused_until;
    struct task resume;
    int64_t quiet_until[KIND_COUNT + 1]; /* failures are logged once in a while for each kind */
};

struct exchange *exchange_new(struct writer *writer);
void exchange_free(struct exchange *exchange);
/* Whether the cache shows that a guarded request can no longer be stored. */
bool exchange_is_overtaken(const struct exchange *exchange);
/* Ends it and tells its owner. A delay keeps the owner from asking again at once. */
void exchange_finish(struct exchange *exchange, const struct reply *reply, int64_t delay);
void exchange_aim(struct exchange *exchange, enum method method, const char *subresource);
#endif
