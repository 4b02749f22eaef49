/* Plays one scenario on a stage. */
#ifndef RUNNER_PLAY_H
#define RUNNER_PLAY_H
#include "stage.h"

struct failure {
    const struct json *step; /* NULL if no step is at fault */
    struct error error;
};

/* Checks the keys that stand beside a scenario's steps. */
bool play_validate(const struct json *scenario, struct error *error);
bool play_scenario(const struct stage *stage, const struct json *scenario, uint64_t seed,
                   struct failure *failure);
#endif
