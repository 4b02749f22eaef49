/* What only the real stage can do. */
#ifndef RUNNER_REAL_H
#define RUNNER_REAL_H
#include "stage.h"

/* Whether the scenarios from now on are played with the shipped webhooks registered. */
void real_use_webhooks(const struct stage *stage, bool wanted);
#endif
