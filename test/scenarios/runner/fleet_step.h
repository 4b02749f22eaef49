/* The scenario step "runners". docs/testing.md lists its keys. */
#ifndef RUNNER_FLEET_STEP_H
#define RUNNER_FLEET_STEP_H
#include "harness/fleet.h"

/* Fails, having changed nothing, while what it names is not there or what it wants does not hold.
 */
bool fleet_step_play(struct fleet *fleet, const struct json *step, struct error *error);
#endif
