/* The shipped webhook configurations on the real stage, pointed at the manager under test. */
#ifndef RUNNER_WEBHOOKS_H
#define RUNNER_WEBHOOKS_H
#include "harness/action.h"
#include "process.h"

struct webhooks {
    struct process *process;
    bool registered;
    unsigned round; /* tells one probe from the next */
};

bool webhooks_register(struct webhooks *webhooks, struct actor *actor, struct error *error);
/* Waits until the manager has gone over the configurations, and the API server obeys the result. */
bool webhooks_await(struct webhooks *webhooks, struct actor *actor, struct error *error);
/* Returns once the API server calls them no more. */
bool webhooks_remove(struct webhooks *webhooks, struct actor *actor, struct error *error);
/* Whether a write to this path may change what the manager registers. */
bool webhooks_depend_on(const char *path);
#endif
