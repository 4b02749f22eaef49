/*
 * Joins the core to the in-memory API server, in virtual time. Each step is one of the things that
 * could happen next: the core runs or sends, a request arrives or its reply does, a list or a watch
 * event is delivered. The seed chooses among them, so watches lag and requests overtake each other.
 */
#ifndef HARNESS_DRIVER_H
#define HARNESS_DRIVER_H
#include "apiserver.h"
#include "fleet.h"
#include "sluice/manager.h"

/* In percent. */
struct faults {
    unsigned refused; /* of requests: answered with 409, 429 or 500, and not carried out */
    unsigned dropped; /* of requests: lost on the way there */
    unsigned lost;    /* of requests: carried out, and the reply lost */
    unsigned late;    /* of requests: time out, and are carried out afterwards */
    unsigned expired; /* of watch events: the watch ends instead, and the kind is listed again */
};

struct driver_options {
    uint64_t seed;                   /* 0: everything happens in order, and nothing lags */
    const struct logger *logger;     /* or NULL; is also told of each request */
    const struct observer *observer; /* or NULL */
    bool audits_each_step;           /* also while requests are in flight and watches lag */
};

struct driver;

/* Borrows server and what options points to. The core is not started. */
struct driver *driver_new(struct apiserver *server, struct driver_options options);
void driver_free(struct driver *driver);
void driver_set_faults(struct driver *driver, struct faults faults);
/* From here on, chooses as it would after any other call with this seed. */
void driver_reseed(struct driver *driver, uint64_t seed);
/* Sets the cores' clock forward or back. The server's stays. */
void driver_shift_clock(struct driver *driver, int64_t duration);
/* Time passes with the cores stopped. Late requests land before the server would give them up. */
void driver_pause(struct driver *driver, int64_t duration);

/* A stalled watch delivers nothing until it is resumed or restarted. KIND_COUNT means all. */
void driver_stall(struct driver *driver, enum kind_id kind, bool stalled);

/* Starts a new core, which borrows settings. */
void driver_start(struct driver *driver, const struct settings *settings);
/* As kill -9 does: a request in flight may have been carried out or not. */
void driver_kill(struct driver *driver);
/* Starts a second core, unless one runs, which follows the objects and does not lead. */
void driver_start_standby(struct driver *driver, const struct settings *settings);
/*
 * Deposes the leader, whose requests in flight may still be stored. After those the standby wins
 * the Lease, and leads once its watches have reached the revision of that moment.
 */
void driver_fail_over(struct driver *driver);
/* The runner pods and their jobs. */
struct fleet *driver_fleet(struct driver *driver);
/* NULL while no core runs. */
struct manager *driver_manager(const struct driver *driver);

/* Returns false if nothing can happen until time passes. */
bool driver_step(struct driver *driver);
/* Fails if a core has sent a bad request, failed an audit, or broken a rule of the fleet's. */
bool driver_is_sound(const struct driver *driver, struct error *error);
/* Steps until then, and audits the core. Also fails if it never rests or sent a bad request. */
bool driver_run_until_idle(struct driver *driver, struct error *error);
/* Of an idle driver; TIME_NEVER if the core waits for nothing. */
int64_t driver_next_wake(const struct driver *driver);
/* Lets time pass, running until idle at each wake-up. */
bool driver_advance(struct driver *driver, int64_t duration, struct error *error);

/* The number of requests but GETs that all cores have sent, and the last of them. */
size_t driver_writes(const struct driver *driver);
const char *driver_last_write(const struct driver *driver);
#endif
