/* The rules for pods, and for the kinds that are queued through their pods. */
#ifndef SLUICE_WEBHOOK_POD_H
#define SLUICE_WEBHOOK_POD_H
#include "verdict.h"

/* pod.c. Both also see to the pods that Sluice does not hold. */
void verdict_mutate_pod(struct verdict *verdict);
void verdict_validate_pod(struct verdict *verdict);
/* serving.c: Deployments, StatefulSets and LeaderWorkerSets, which are not decoded. */
void verdict_mutate_serving(struct verdict *verdict);
void verdict_validate_serving(struct verdict *verdict);
#endif
