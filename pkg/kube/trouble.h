/* The parts of reporting trouble that only this module uses. */
#ifndef SLUICE_KUBE_TROUBLE_H
#define SLUICE_KUBE_TROUBLE_H
#include "sluice/kube.h"

/* Whether the client itself tells of this failure, once for all calls. */
bool trouble_is_shared(const struct reply *reply);
/* Logs message unless this trouble was told of just now. */
void trouble_say(const struct logger *logger, struct kube_trouble *trouble, const char *message);
/* Counts a failure, and returns how long to wait. */
int64_t trouble_wait(struct kube_trouble *trouble, int64_t retry_after);
#endif
