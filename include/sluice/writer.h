/*
 * Decides whose request goes out next, and sees each through to a known outcome. An owner only
 * says that it has something to write; the request is made when its turn comes.
 */
#ifndef SLUICE_WRITER_H
#define SLUICE_WRITER_H
#include "sluice/agenda.h"
#include "sluice/cache.h"

/* The most Events that wait; past it the oldest are dropped. */
#define WRITER_EVENTS_MAX 8192

/* Most urgent first. Those from RANK_ADMIT on share a minimum of the turns. */
enum rank {
    RANK_NONE,
    RANK_FREE, /* stops work or frees quota */
    RANK_ADMIT,
    RANK_CREATE,
    RANK_QUEUE_STATUS,
    RANK_STATUS,
    RANK_EVENT,
    RANK_COUNT
};

/* A request being made: call one of the write_ functions on it, or none. */
struct write;
struct write_slot;

struct write_methods {
    void (*plan)(struct write_slot *slot, struct write *write);
    /* Optional. The outcome is known, and the cache shows it. */
    void (*done)(struct write_slot *slot, const struct reply *reply);
};

/* One for each object that is written, so that it has one request under way at most. */
struct write_slot {
    const struct write_methods *methods;
    struct task *task; /* woken after each request, to say what it wants next */

    struct link link;
    struct lane *lane;
    struct exchange *exchange;
    int64_t not_before;
    uint8_t rank, failed_rank, failures;
    bool may_go_early; /* set by its owner: its request is right whatever Workloads are unseen */
};

struct writer;

/* What the parts of the core share. */
struct core {
    const struct settings *settings;
    const struct logger *logger;
    struct observer observer;
    struct agenda agenda;
    struct cache *cache;
    struct writer *writer;
    struct arena scratch; /* emptied after each task and each request */
    bool leading;
    bool jobs_are_current; /* since the Lease was won, though Workloads may be behind */
    bool terse;            /* RANK_STATUS waits, and no Events are made */
};

struct writer *writer_new(struct core *core);
/* Every slot must have been dropped. */
void writer_free(struct writer *writer);
/* Call on every run of the slot's task. Slots in different lanes take turns. lane may be NULL. */
void writer_want(struct writer *writer, struct write_slot *slot, enum rank rank, const char *lane);
/* Call before freeing a slot. */
void writer_drop(struct writer *writer, struct write_slot *slot);
/* Whether a request is under way, or its outcome still unknown. */
bool writer_is_busy(const struct write_slot *slot);
/* Whether the reply says that the request itself is unacceptable, so that a repeat would fail. */
bool writer_was_refused(const struct reply *reply);
/* For how long after this reply the server may still carry the request out. */
int64_t writer_doubt_lasts(const struct reply *reply);
/* The server's words for a failure. */
const char *writer_failure_text(const struct reply *reply);
void writer_event(struct writer *writer, const struct object *about, bool warning,
                  const char *reason, const char *message);

struct request *writer_next(struct writer *writer);
/* For a core that does not lead yet: only a creation that may go early and heads its lane. */
struct request *writer_next_early(struct writer *writer);
void writer_done(struct request *request, const struct reply *reply);
size_t writer_backlog(const struct writer *writer);

/* These two return the body to fill in. A patch applies only to this very version. */
struct json *write_patch(struct write *write, const struct object *object);
struct json *write_create(struct write *write, enum kind_id kind, const char *namespace,
                          const char *name);
/* After one of those: has the server refuse a field that it does not know, and not drop it. */
void write_strictly(struct write *write);
/* changes is a merge patch of the status. */
struct json *write_status(struct write *write, const struct object *object,
                          const struct json *changes);
/* Adds or removes our finalizer. */
struct json *write_finalizer(struct write *write, const struct object *object, bool present);
void write_delete(struct write *write, const struct object *object);
void write_read(struct write *write, enum kind_id kind, const char *namespace, const char *name);
/* Lists one object at most. The reply goes to done, and not to the cache. */
void write_probe(struct write *write, enum kind_id kind, const char *namespace,
                 const char *label_selector);

/* Tells the observer, if this manager leads. NULL strings become empty. */
void core_notice(struct core *core, struct occurrence occurrence);
#endif
