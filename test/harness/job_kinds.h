/* The kinds of job that have a switch: how users write them, and what their controllers report. */
#ifndef HARNESS_JOB_KINDS_H
#define HARNESS_JOB_KINDS_H
#include "types.h"

#define POD_SET_LABEL "kueue.x-k8s.io/podset"
#define QUEUE_LABEL "kueue.x-k8s.io/queue-name"

struct job_kind {
    enum type_id type;
    const char *word, *framework;
    const char *suspend; /* the path of its switch */
    /* YAML, with $POD for a template that asks for $CPU, $ALL pods, and $N beside the head. */
    const char *spec;
    /* YAML: members of its status. A kind that never succeeds ends by its deletion. */
    const char *active, *idle, *succeeded;
};

/* The first is Job, and the others are the described kinds. NULL past the last. */
const struct job_kind *job_kind_at(size_t index);
size_t job_kind_count(void);
/* NULL for any other object. */
const struct job_kind *job_kind_of(const struct json *object);

/* What a pod of one pod set gets from its job, once admission has marked that. */
struct pod_stamp {
    const struct json *labels, *annotations, *node_selector;
};

enum { JOB_MAX_POD_SETS = 2 };

/* Finds the pod sets wherever the kind keeps them, by their label. Returns how many there are. */
size_t job_pod_stamps(const struct json *job, struct pod_stamp stamps[static JOB_MAX_POD_SETS]);
#endif
