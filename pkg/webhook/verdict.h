/* One review in the making: the object under it, and what has been found so far. */
#ifndef SLUICE_WEBHOOK_VERDICT_H
#define SLUICE_WEBHOOK_VERDICT_H
#include "sluice/api.h"
#include "sluice/webhook/review.h"

#define LABEL_PATH(key) "metadata.labels[" key "]"
#define ANNOTATION_PATH(key) "metadata.annotations[" key "]"

struct version {
    const struct json *json;
    struct object *object; /* NULL for a kind that is not decoded */
};

struct verdict {
    const struct webhook_view *view;
    const struct settings *settings;
    struct arena *arena;
    const char *kind, *namespace, *user; /* never NULL */
    const char *subresource;             /* "resize", or NULL */
    struct version old, new;             /* old is zeroed at creation */
    struct json *edited; /* what a mutation makes of new.json; NULL while validating */
    struct vector refusals, warnings;
    bool premature; /* the refusal is for a cache that lags, so the client should try again */
};

/* Adds a message, "field.path: cause", to a list such as the refusals. */
void verdict_note(struct verdict *verdict, struct vector *list, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define verdict_refuse(verdict, ...) verdict_note(verdict, &(verdict)->refusals, __VA_ARGS__)
#define verdict_warn(verdict, ...) verdict_note(verdict, &(verdict)->warnings, __VA_ARGS__)
/* Sets one of the edited object's "labels" or "annotations". NULL removes it. */
void verdict_mark(struct verdict *verdict, const char *part, const char *key, const char *value);
/* The JSON Patch from new.json to edited. */
struct json *verdict_patch(const struct verdict *verdict);

const struct object *verdict_find(const struct verdict *verdict, enum kind_id kind,
                                  const char *namespace, const char *name);
/* The cached objects of one kind. The caller releases the vector. */
struct vector verdict_list(const struct verdict *verdict, enum kind_id kind);
/* NULL while the object's namespace is too new for the cache. */
const struct labels *verdict_namespace_labels(const struct verdict *verdict);
/* Has the client try again if they are not known yet. */
void verdict_await_namespace(struct verdict *verdict);
bool verdict_in_managed_namespace(const struct verdict *verdict);
bool verdict_has_queue(const struct verdict *verdict, const char *name);
bool verdict_is_by_manager(const struct verdict *verdict);
/* On an update. An empty label is an absent one. */
bool verdict_label_changed(const struct verdict *verdict, const char *key);

/* Notes what is wrong with a version although the core can work with it. */
typedef void verdict_lint(struct verdict *verdict, const struct version *version,
                          struct vector *faults);
/*
 * Refuses what decoding and lint find in the new version, but only warns of what is unsupported,
 * and of what excused has too. excused may be zeroed, and lint NULL.
 */
void verdict_weigh(struct verdict *verdict, const struct version *excused, verdict_lint *lint);

/* marks.c: what any job carries, also a pod or a RunnerJob. */

struct job_traits verdict_traits(const struct version *version);
/* At creation: who made it and when, whatever it claims. */
void verdict_stamp(struct verdict *verdict);
/* On an update of a job with no queue label, whose later changes only its stamp brings here. */
void verdict_keep_stamp(struct verdict *verdict);
/* Its stamps and concurrency annotations, and at creation a group that forbids it. */
void verdict_check_marks(struct verdict *verdict);
/* Whether new.object would be in a group, and whether it must wait for its slots. */
enum concurrency_scope verdict_scope(const struct verdict *verdict, const struct version *version);

/* placing.c */

/* Places one of the edited object's pod templates. For a pod, that is the edited object itself. */
void verdict_place(struct verdict *verdict, struct json *template);
/* Every pod set of a job. A child gets no policies, as its parent has had them. */
void verdict_place_job(struct verdict *verdict, bool is_child);
/* The name of a new pod's role in its group, given the placement that it is about to get. */
const char *verdict_role(struct verdict *verdict);
/* A pod that Sluice does not hold. */
void verdict_place_free_pod(struct verdict *verdict);
/* Refuses an update by which a job or a pod would escape a policy. */
void verdict_guard_placement(struct verdict *verdict);

/* job.c: for the kinds with an adapter, but Tekton's. */
void verdict_mutate_job(struct verdict *verdict);
void verdict_validate_job(struct verdict *verdict);
/* Refuses, under the name of field, to start a job that its Workload does not let run. */
void verdict_guard_start(struct verdict *verdict, const char *field);
/* Whether an update gives the job more pods, or pods that ask for other resources. */
bool verdict_job_grows(const struct verdict *verdict);
/* child.c: for a job that names another as its controller, written by someone else. */
void verdict_validate_child(struct verdict *verdict);
/* For a deletion that would orphan the pods of the "new" object. */
void verdict_guard_orphaning(struct verdict *verdict);
/* gates.c: the annotation admission-gated-by. */
void verdict_lint_gates(struct verdict *verdict, const char *list, struct vector *faults);
void verdict_guard_gates(struct verdict *verdict, const char *before, const char *after);

/* tekton.c */
void verdict_mutate_run(struct verdict *verdict);
void verdict_validate_run(struct verdict *verdict);
/* The installed release of Tekton, if that cannot hold a TaskRun; otherwise NULL. */
const char *verdict_outdated_tekton(const struct verdict *verdict);

/* cron_job.c */
void verdict_validate_cron_job(struct verdict *verdict);

/* unmetered.c: for a kind that is not enabled. */
void verdict_warn_unmetered(struct verdict *verdict);

/* quota.c: for ClusterQueues, Cohorts and ResourceFlavors. */
void verdict_mutate_quota(struct verdict *verdict);
void verdict_validate_quota(struct verdict *verdict);
/* policy.c: for the policies of placement and of concurrency. */
void verdict_validate_policy(struct verdict *verdict);
#endif
