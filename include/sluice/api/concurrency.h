/* Concurrency policies and annotations, and the rules that the core and the webhooks share. */
#ifndef SLUICE_API_CONCURRENCY_H
#define SLUICE_API_CONCURRENCY_H
#include "sluice/api/job.h"
#include "sluice/api/names.h"

/* In bytes. */
#define GROUP_TEMPLATE_MAX 1024
#define GROUP_NAME_MAX 512

#define CONDITION_STUCK "sluice.dev/Stuck"

/* What a new job does in a full group. */
enum run_policy { RUN_ENQUEUE, RUN_FORBID, RUN_KEEP_LATEST, RUN_REPLACE, RUN_ALLOW };

const char *run_policy_name(enum run_policy policy);
bool run_policy_parse(const char *text, enum run_policy *policy, struct error *error);

struct group_terms {
    enum run_policy policy;
    int32_t limit;
    int32_t max_queued;             /* negative: none */
    bool by_priority, preempts;     /* the second implies the first */
    int64_t max_wait, max_run_time; /* 0: none */
};

bool group_terms_equal(const struct group_terms *a, const struct group_terms *b);

/* A job, as policies see it. */
struct group_subject {
    const struct lookup *lookup;
    const struct object *object;
    const struct job_traits *traits;
    const struct json *document; /* needed only by a template that reads it */
};

/* A zeroed template names no group, so that the group is the job's parent. */
struct group_template {
    struct template_part *parts;
    bool reads_document;
    bool is_constant; /* within a namespace */
};

struct group_name {
    const char *text;
    const char *parent_uid; /* set where the group is the parent, whose name is the text */
};

/* A message starts with "at character N: ", counted from 1. */
bool group_template_parse(struct arena *arena, const char *text, struct group_template *template,
                          struct error *error);
/* Fails, naming what the job lacks, rather than give an empty name. */
bool group_template_render(struct arena *arena, const struct group_template *template,
                           const struct group_subject *subject, struct group_name *name,
                           struct error *error);

/* A ConcurrencyPolicy or a ClusterConcurrencyPolicy. Its faults are its problems. */
struct concurrency_policy_object {
    struct object meta;
    const char **kinds;
    size_t kind_count; /* 0: the default */
    struct selector selector, namespaces;
    struct group_template group;
    struct group_terms terms;
    struct conditions conditions;
};

/* It is only ever compared with what it should be. */
struct concurrency_group_object {
    struct object meta;
    uint64_t digest;
};

kind_decoder decode_concurrency_policy, decode_concurrency_group;
/* Of the spec and the status of a ConcurrencyGroup. */
uint64_t concurrency_group_digest(const struct json *json);

/* Whether it can select any job of this kind, such as "Job". */
bool concurrency_policy_covers_kind(const struct concurrency_policy_object *policy,
                                    const char *kind);
bool concurrency_policy_selects(const struct concurrency_policy_object *policy,
                                const struct group_subject *subject);

/* A message starts with "metadata.annotations[KEY]: ". The terms are set even on failure. */
bool concurrency_read_annotations(struct arena *arena, const struct job_traits *traits,
                                  struct group_template *template, struct group_terms *terms,
                                  struct error *error);
/* The same, for the verdict alone. True where there are none. */
bool concurrency_lint_annotations(const struct job_traits *traits, struct error *error);

#define LINEAGE_MAX 8

/* The jobs above a job, as far as the cache shows them. */
struct lineage {
    const char *uids[LINEAGE_MAX]; /* the nearest first */
    size_t count;
    bool running;   /* one of them has started, and has not ended */
    bool annotated; /* it has concurrency annotations of its own, not only those of one of them */
};

struct lineage concurrency_lineage_of(const struct group_subject *subject);
#endif
