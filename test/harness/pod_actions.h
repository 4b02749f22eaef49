/* What controllers, the webhook, the scheduler and the kubelet do to a pod. */
#ifndef HARNESS_POD_ACTIONS_H
#define HARNESS_POD_ACTIONS_H
#include "action.h"

/* Takes the keys gated and podGroup out of shorthand, and puts what they mean into pod. */
void pod_action_prepare(struct json *pod, struct json *shorthand);
/* Gives it a node, and makes it Running and Ready. */
bool pod_action_run(struct actor *actor, const struct subject *subject,
                    const struct json *shorthand, struct error *error);
/* Sets the cpu that its one container requests. Only the real server can. */
bool pod_action_resize(struct actor *actor, const struct subject *subject,
                       const struct json *shorthand, struct error *error);
/* Its containers exit. If it was deleted, it then goes. */
bool pod_action_end(struct actor *actor, const struct subject *subject, bool succeeded,
                    struct error *error);
/* Sets *workload to NULL if the pod has none. */
bool pod_action_find_workload(struct actor *actor, const struct json *pod,
                              const struct json **workload, struct error *error);
#endif
