/* What the decoders of the kinds share. */
#ifndef SLUICE_API_DECODE_H
#define SLUICE_API_DECODE_H
#include "sluice/api.h"

void problem_invalid(struct object *object, const char *format, ...) PRINTF_LIKE(2, 3);
void problem_unsupported(struct object *object, const char *format, ...) PRINTF_LIKE(2, 3);

/* A copy of the string at path, or NULL if it is absent or empty. */
const char *decode_text(struct object *object, const struct json *json, const char *path);
/* Copies of the strings in an array. */
const char **decode_texts(struct object *object, const struct json *array, size_t *count);
/* Clamped to what an int32_t holds. */
int32_t decode_int32(const struct json *json, int32_t fallback);
const char *decode_label(const struct json *json, const char *key);
const char *decode_annotation(const struct json *json, const char *key);
/* The owner reference that controls the object, or NULL. */
const struct json *decode_controller(const struct json *json);
/* Fills in all but the name and counts. path names the template in problems. */
void decode_pod_template(struct decoder *decoder, struct object *object,
                         const struct json *template, const char *path, struct pod_set *pod_set);
/* The same, with the template's labels and annotations in another arena than the object's. */
void decode_pod_template_in(struct arena *arena, struct decoder *decoder, struct object *object,
                            const struct json *template, const char *path, struct pod_set *pod_set);
/* The annotations that mean the same on a job and on a Workload. */
void decode_workload_annotations(struct object *object, const struct json *json,
                                 struct workload_spec *spec);

/* What concurrency groups and placement ask of any job. */
void decode_job_traits(struct object *object, const struct json *json, struct job_traits *traits);
/* Its queue, priority, time limit and gates, from its metadata. Set the pod sets first. */
void decode_job_terms(struct object *object, const struct json *json, struct workload_spec *wanted);
/* Those of its labels that the Configuration copies to its Workload. */
struct labels decode_copied_labels(const struct settings *settings, struct object *object,
                                   const struct json *json);
/* A positive number from a label or annotation, or 0. */
int32_t decode_positive(struct object *object, const char *text, const char *path);
/* An annotation that is true or false, in any of the spellings that Kueue takes. */
bool decode_flag(struct object *object, const struct json *json, const char *annotation);

/* sharing.c. labels_unshare takes the items of the result. */
struct labels labels_share(struct byte_pool *pool, const struct labels *labels);
void labels_unshare(const struct label *items);
/* Replaces the pod sets, which it overwrites, by shared ones. They keep their shapes. */
void pod_sets_share(struct byte_pool *pool, struct workload_spec *spec);
/* Gives back the shapes too. */
void pod_sets_unshare(const struct workload_spec *spec);

kind_decoder decode_nothing, decode_labels_alone, decode_limit_range, decode_runtime_class,
    decode_priority_class, decode_pod, decode_flavor, decode_check, decode_cohort,
    decode_cluster_queue, decode_local_queue, decode_workload, decode_job;
void release_workload(struct object *object);
void release_job(struct object *object);
bool job_needs_document(const struct settings *settings, const struct object *object);
/* The members of a struct kind that all kinds with an adapter share. */
#define JOB_KIND(job_adapter)                                                                      \
    .size = sizeof(struct job_object), .decode = decode_job, .release = release_job,               \
    .needs_document = job_needs_document, .owns_workloads = true, .adapter = (job_adapter)
extern const struct job_adapter batch_adapter, pipeline_run_adapter, task_run_adapter;

void decode_quota_spec(struct object *object, const struct json *spec, const char *parent_field,
                       struct quota_spec *quota);
double decode_weight(struct object *object, const struct json *spec);
void decode_workload_status(struct decoder *decoder, struct workload_object *workload,
                            const struct json *json);
#endif
