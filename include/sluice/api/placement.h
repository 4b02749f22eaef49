/* A PlacementPolicy, and the parts of a pod's spec that it gives. */
#ifndef SLUICE_API_PLACEMENT_H
#define SLUICE_API_PLACEMENT_H
#include "sluice/api/object.h"

/* On a job or a pod template: an Affinity, as JSON or YAML. */
#define ANNOTATION_AFFINITY "sluice.dev/affinity"
/* On a job: the names of the policies that it got, between commas. */
#define ANNOTATION_PLACEMENT "sluice.dev/placement"

#define AFFINITY_REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define AFFINITY_PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

/* Of each list in a policy or annotation, but for the values of an expression. */
#define PLACEMENT_LIST_MAX 64
#define PLACEMENT_ANNOTATION_MAX_BYTES ((size_t)32 << 10)

struct placement_policy_object {
    struct object meta;
    struct selector namespaces, selector; /* one that is left out selects everything */
    const char **queues;                  /* LocalQueues; with none, the queue does not matter */
    size_t queue_count;
    const struct json *rules; /* NULL if it has problems */
};

/*
 * "Rules" are an object with a pod spec's affinity, tolerations and topologySpreadConstraints.
 * These check them as the API server would check a pod's, and give a copy without the empty values
 * that it would drop.
 */

/* A message starts with the path below spec, whose other members are passed over. */
struct json *placement_rules_decode(struct arena *arena, const struct json *spec,
                                    struct error *error);
/* From the text of ANNOTATION_AFFINITY. A message starts with a line, or a path in the text. */
struct json *placement_rules_parse(struct arena *arena, const char *text, struct error *error);

void decode_placement_policy(struct decoder *decoder, struct object *object,
                             const struct json *json);
#endif
