/* Asks the API server whose a bearer token is, and whether that user may get one path. */
#ifndef SLUICE_KUBE_REVIEW_H
#define SLUICE_KUBE_REVIEW_H
#include "sluice/kube.h"

struct reviewer;

/* status is 200, 401 or 403; or 429 or 503 if there is no verdict. */
typedef void review_handler(void *context, unsigned status, const char *message);

/* Borrows both arguments. */
struct reviewer *reviewer_new(struct kube *kube, const char *path);
/* Answers the checks that still wait. Accepts NULL. */
void reviewer_free(struct reviewer *reviewer);
/* Calls done once: at once where the verdict is remembered. */
void reviewer_check(struct reviewer *reviewer, const char *token, review_handler *done,
                    void *context);
#endif
