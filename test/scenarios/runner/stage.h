/* Where scenarios are played: an API server and a manager, both real or both in memory. */
#ifndef RUNNER_STAGE_H
#define RUNNER_STAGE_H
#include "harness/api.h"

/* Each function takes api.context. */
struct stage {
    struct api api;
    const char *name; /* "memory" or "real" */

    /* Begins with an empty cluster. In memory, the seed chooses what lags. */
    void (*open)(void *context, uint64_t seed);
    /* Stops the manager, fails if it did not end well, and empties the cluster. */
    bool (*close)(void *context, bool passed, struct error *error);
    /* configuration holds the scenario's fields of the Configuration, or is NULL. */
    bool (*start)(void *context, const struct json *configuration, struct error *error);
    bool (*kill)(void *context, struct error *error);

    /* The manager may or may not react to what was just done. */
    void (*yield)(void *context);
    /* Gives the manager its turn before a first look at the cluster. */
    bool (*react)(void *context, struct error *error);
    /* Lets a little time pass before another look. */
    bool (*pause)(void *context, struct error *error);
    bool (*wait)(void *context, int64_t duration, struct error *error);
    /* Waits until the manager has nothing left to write, and then describes what was written. */
    bool (*settle)(void *context, struct json *writes, struct error *error);
    bool (*scrape)(void *context, struct buffer *metrics, struct error *error);
    /* Holds back, or lets through again, the watch of a kind. NULL on the real stage. */
    bool (*stall)(void *context, const char *kind, bool stalled, struct error *error);
    /* Tries the step "runners" once. NULL on the real stage. */
    bool (*runners)(void *context, const struct json *step, struct error *error);
    void (*free)(void *context);

    int64_t patience; /* how long an expectation may take to hold */
};

/* With verbose, the manager's log goes to stderr. */
void stage_in_memory(struct stage *stage, bool verbose);
/* Plays a scenario that has the key "simulation", on a stage in memory. */
bool stage_simulate(const struct stage *stage, const struct json *scenario, uint64_t seed,
                    const struct json **step, struct error *error);
bool stage_real(struct stage *stage, const char *kubeconfig, const char *manager, bool verbose,
                struct error *error);
#endif
