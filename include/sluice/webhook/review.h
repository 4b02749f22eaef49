/* The webhooks' decisions: an AdmissionReview in, and one out. No I/O. */
#ifndef SLUICE_WEBHOOK_REVIEW_H
#define SLUICE_WEBHOOK_REVIEW_H
#include "sluice/api/kinds.h"
#include "sluice/api/settings.h"

/* JSON values in one request. An ordinary Job has about 200, and an update holds it twice. */
#define WEBHOOK_MAX_VALUES 200000

struct manager;

/* What a decision may know of the cluster. */
struct webhook_view {
    const struct lookup *lookup;
    const struct manager *manager; /* knows who is in each concurrency group; may be NULL */
    const char *manager_user;      /* whose updates are not checked; NULL while unknown */
    const struct logger *logger;   /* may be NULL */
    int64_t arrival;               /* of this request, in Unix nanoseconds; never the same twice */
};

enum webhook_phase {
    WEBHOOK_MUTATE,
    WEBHOOK_VALIDATE,
    /* Of a job's child, where the API server has found that the user is not that job's controller.
     */
    WEBHOOK_VALIDATE_CHILD,
};

#define WEBHOOK_CHILD_PATH "/validate-child"

/* Appends the answer. Fails if text is not a request for a review. Allows kinds it does not know.
 */
bool webhook_review(const struct webhook_view *view, enum webhook_phase phase, const char *text,
                    size_t length, struct buffer *out, struct error *error);
#endif
