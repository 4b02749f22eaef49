/* What only the real stage can do. */
#ifndef RUNNER_REAL_H
#define RUNNER_REAL_H
#include "stage.h"

/* Whether the scenarios from now on are played with the shipped webhooks registered. */
void real_use_webhooks(const struct stage *stage, bool wanted);
/* Who sends the requests from now on, or NULL for the usual user. Forgets the warnings so far. */
void real_act_as(const struct stage *stage, const char *user);
/* What the server has warned of since then. */
const char *real_warnings(const struct stage *stage);
#endif
