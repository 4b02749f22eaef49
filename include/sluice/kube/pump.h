/* Drives the core from the loop: feeds it every kind it follows, and sends its requests. */
#ifndef SLUICE_KUBE_PUMP_H
#define SLUICE_KUBE_PUMP_H
#include "sluice/kube.h"
#include "sluice/kube/limiter.h"

/* More would save wake-ups, but lengthen every reply and the bursts that watchers must absorb. */
#define PUMP_MAX_IN_FLIGHT 32

struct manager;
struct pump;

/* Borrows kube and manager. */
struct pump *pump_new(struct kube *kube, struct manager *manager, struct limiter limiter);
/* Accepts NULL. The manager may only be freed afterwards. */
void pump_free(struct pump *pump);
/* Lets the core decide, as soon as every kind has caught up with what is stored now. */
void pump_lead(struct pump *pump);
/* Has the core run on the next turn, after an input that did not come through the pump. */
void pump_wake(struct pump *pump);
/* Whether the core has been let decide. */
bool pump_is_leading(const struct pump *pump);
/* Sends nothing more, but still takes replies and follows the objects. */
void pump_stop(struct pump *pump);
size_t pump_in_flight(const struct pump *pump);
#endif
