/* The match conditions, in CEL, by which the API server spares the manager most requests. */
#ifndef SLUICE_WEBHOOK_CONDITION_H
#define SLUICE_WEBHOOK_CONDITION_H
#include "sluice/api/settings.h"

/* Each puts one condition on a webhook, in place of one of the same name. */

/* An update is someone else's. With no user known, it does nothing. */
void condition_not_the_manager(struct json *webhook, const char *user);
/* It is not a pod that the manager makes, or that the Job controller makes for a started Job. */
void condition_not_a_started_pod(struct json *webhook, const char *user);
/* It has a label or an annotation of Sluice's, and the shipped webhook does not see it. */
void condition_marked_job(struct json *webhook);
void condition_marked_pod(struct json *webhook, const struct settings *settings);
/* It, or its job template, has a concurrency annotation. */
void condition_grouped_cron_job(struct json *webhook);
/* It is no pod, or one of Tekton's. */
void condition_no_pod_but_tektons(struct json *webhook);
/* It is no pod that an object of one of these kinds controls. */
void condition_no_pod_of(struct json *webhook, const struct vector *kinds);
/* An update of something marked changes what is guarded. keys are the labels that policies select.
 */
void condition_guarded_update(struct json *webhook, const struct settings *settings,
                              const struct vector *keys, bool with_owners);
/* A job controls it, and the user may not write that job's status. plurals maps "group/Kind". */
void condition_not_by_controller(struct json *webhook, const struct json *plurals);
/* It asks for quota, or has an annotation of Sluice's. */
void condition_marked_child(struct json *webhook);
/* A deletion of something marked would leave its dependents behind. */
void condition_orphaning_deletion(struct json *webhook, const struct settings *settings);
/* It has just got the queue label, and is none of these "group/plural". */
void condition_labelled_stranger(struct json *webhook, const struct vector *resources);
#endif
