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
/* The annotations that mean the same on a job and on a Workload. */
void decode_workload_annotations(struct object *object, const struct json *json,
                                 struct workload_spec *spec);

typedef void kind_decoder(struct decoder *decoder, struct object *object, const struct json *json);
kind_decoder decode_flavor, decode_check, decode_cohort, decode_cluster_queue, decode_local_queue,
    decode_workload, decode_job;
void decode_quota_spec(struct object *object, const struct json *spec, const char *parent_field,
                       struct quota_spec *quota);
double decode_weight(struct object *object, const struct json *spec);
void decode_workload_status(struct workload_object *workload, const struct json *json);
#endif
