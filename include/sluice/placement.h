/* Gives a job's pods the affinity, tolerations and spread constraints of its policies. No I/O. */
#ifndef SLUICE_PLACEMENT_H
#define SLUICE_PLACEMENT_H
#include "sluice/api/placement.h"

/* What the required node affinity of a pod may grow to. */
#define PLACEMENT_TERMS_MAX 256
#define PLACEMENT_TERMS_MAX_BYTES ((size_t)256 << 10)

static inline bool selector_is_choosy(const struct selector *selector)
{
    return selector->labels.count + selector->expressions.count > 0;
}

/*
 * Places one pod template of job: adds what the job's and the template's ANNOTATION_AFFINITY and
 * the policies that select the job ask for, and records those policies on the job. policies holds
 * every PlacementPolicy. For a pod, pass it as both job and template.
 *
 * Only what the template lacks is added, so a second call changes nothing, and the record is never
 * read. After a failure, discard both.
 */
bool placement_apply(const struct vector *policies, const struct labels *namespace_labels,
                     struct json *job, struct json *template, struct error *error);

bool placement_selects(const struct placement_policy_object *policy,
                       const struct labels *namespace_labels, const struct labels *job_labels);
/* One with no selectors is for jobs, and must not move every service of the cluster. */
bool placement_takes_plain_pods(const struct placement_policy_object *policy);
/* record is the text of ANNOTATION_PLACEMENT, or NULL. */
bool placement_is_recorded(const char *record, const char *name);
/* ANDs rules, as sluice/api/placement.h gives them, into a pod's spec. */
bool placement_merge(struct json *spec, const struct json *rules, struct error *error);
/* Whether a pod's spec has all the affinity and spread constraints of rules, or of another spec. */
bool placement_is_within(const struct json *spec, const struct json *rules);
/* Whether some node could match both the node selector and the required node affinity. */
bool placement_is_possible(const struct json *spec);
#endif
