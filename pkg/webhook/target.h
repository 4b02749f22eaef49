/* The enabled kinds of job, by the rules that the webhooks have for them. */
#ifndef SLUICE_WEBHOOK_TARGET_H
#define SLUICE_WEBHOOK_TARGET_H
#include "sluice/api/settings.h"

enum family {
    FAMILY_JOB = 1 << 0, /* has a switch and pod templates */
    FAMILY_RUN = 1 << 1, /* Tekton's */
    FAMILY_RUNNER_JOB = 1 << 2,
    FAMILY_POD = 1 << 3,
    FAMILY_SERVING = 1 << 4, /* is queued through its pods */
};

struct target {
    const struct kind *kind;
    enum kind_id id; /* KIND_COUNT for a kind that is not decoded */
    enum family family;
};

struct targets {
    struct target items[KIND_COUNT];
    size_t count;
};

/* No job, but the maker of some. */
extern const struct kind cron_job_kind;

/* Always in the same order. */
void targets_list(const struct settings *settings, struct targets *targets);
bool kind_describes(const struct kind *kind, const struct json *object);
/* "" for the core group. */
const char *kind_group(struct arena *arena, const struct kind *kind);
#endif
