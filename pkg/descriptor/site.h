/* Where a job keeps each of its pod sets. */
#ifndef SLUICE_DESCRIPTOR_SITE_H
#define SLUICE_DESCRIPTOR_SITE_H
#include "formula.h"

#define SITES_MAX 18

struct site {
    const char *name;
    int32_t count, done;
    struct scope template;           /* the job's own, or its rule's default */
    const struct pod_set_rule *rule; /* NULL for one that an AppWrapper declares */
    struct scope item;               /* what the rule's paths start from */
    /* In an AppWrapper: its component, and its place among that one's pod sets. */
    const struct json *component;
    size_t position;
};

struct sites {
    struct site items[SITES_MAX];
    size_t count;
};

/* sites.c */
/* Fails if the template is none, or there are too many. */
bool sites_add(struct sites *sites, struct site site, struct error *error);
/* Adds those that the descriptor's rules find in job. */
bool sites_find(const struct descriptor *descriptor, struct scope job, struct sites *sites,
                struct error *error);
/* The rule's default template, filled in from the job. */
struct json *site_default_template(const struct pod_set_rule *rule, struct scope job);
/* Adds to template what the kind's controller will. */
void site_charge(const struct site *site, struct scope job, struct json *template);

/* directives.c: the fields of a template that placement changes. */
/* Sets the value at a dotted path. An empty one is removed, with the mappings that it empties. */
void directive_put(struct json *target, const char *path, const struct json *value);
void directives_copy(struct json *template, const struct json *from);
/* The members of the mapping at path that own lacks, or has with another value. */
struct json *directive_changes(struct arena *arena, const struct json *own,
                               const struct json *wanted, const char *path);
/* The tolerations of the template wanted that own lacks, or NULL. */
struct json *tolerations_added(struct arena *arena, const struct json *own,
                               const struct json *wanted);
/* A copy of wanted, in which what differs from own and cannot be written is in an annotation. */
struct json *directives_defer(struct arena *arena, const struct json *own,
                              const struct json *wanted, bool affinity_too);
/* Undoes that. */
void directives_recall(struct json *template);

/* app_wrapper.c */
bool app_wrapper_sites(const struct descriptor *descriptor, struct scope job, struct sites *sites,
                       struct error *error);
/* Adds the site's podSetInfos to template. */
void app_wrapper_read(const struct site *site, struct json *template);
/* Leaves of the containers what Kueue would put in the Workload. */
void app_wrapper_summarize(struct json *template);
void app_wrapper_write(const struct site *site, const struct json *wanted);

/* train_job.c */
extern const struct kind train_job_runtime_kinds[2];
/* The spec of the runtime that it names, or NULL. */
const struct json *train_job_runtime(const struct lookup *lookup, const struct json *job);
/* A copy of the TrainJob with the spec.replicatedJobs of its JobSet. runtime may be NULL. */
struct json *train_job_expand(struct arena *arena, const struct json *job,
                              const struct json *runtime, struct error *error);
void train_job_write(struct json *job, const struct json *runtime, const char *name,
                     const struct json *wanted, bool creating);
#endif
