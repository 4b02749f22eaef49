/* The objects under validation. */
#ifndef SLUICE_VALIDATE_SUBJECT_H
#define SLUICE_VALIDATE_SUBJECT_H
#include "sluice/schema.h"
#include "sluice/validate.h"

struct subject {
    struct validation *validation;
    const struct manifest *manifest; /* NULL for a row */
    const char *title;
    const struct schema *schema; /* NULL for a kind of another project */
    struct cue cue;              /* its kind is KIND_COUNT if the core does not store it */
    struct moment arrival;
    const struct json *old; /* what it replaces, or NULL */
    struct json *reviewed;  /* a job as the webhooks leave it */
    bool is_job;            /* of any kind */
    bool refused;           /* it has an error */
    bool superseded;        /* a later one replaces it */
    bool adrift;            /* something that it refers to is missing */
};

/* message is "field.path: cause", by which the line is found. */
void subject_report(struct subject *subject, enum severity severity, const char *format, ...)
    PRINTF_LIKE(3, 4);
const char *subject_text(const struct subject *subject, const char *path);

/* Makes a subject of each object that concerns Sluice and of each row, in order of arrival. */
void subjects_gather(struct validation *validation, const struct schemas *schemas,
                     struct vector *subjects);
/* Makes of an object what `kubectl apply` or `create` would send, and checks it by its schema. */
void subject_admit(struct subject *subject, struct map *earlier);
/* Once every object is in the cluster. */
void subject_check_references(struct subject *subject);
void subjects_check_reach(struct validation *validation, const struct vector *subjects);
/* Tries each job alone in the empty cluster. */
void subjects_check_fit(struct validation *validation, const struct vector *subjects);

static inline enum severity severity_of_lack(const struct validation *validation)
{
    return validation->purpose == PURPOSE_VALIDATE ? SEVERITY_ERROR : SEVERITY_WARNING;
}
#endif
