/* Plays files as `kubectl sluice simulate` does. */
#ifndef SLUICE_TEST_SHOW_H
#define SLUICE_TEST_SHOW_H
#include "sluice/validate.h"

struct show {
    struct manifests manifests;
    struct validation validation;
    struct playback *playback; /* NULL if the files have errors */
};

/* Into a zeroed show. trace may be NULL. */
static inline void show_open(struct show *show, const struct settings *settings,
                             const char *objects, const char *trace, enum purpose purpose)
{
    manifests_parse(&show->manifests, "f", objects, strlen(objects));
    if (trace != NULL)
        manifests_parse(&show->manifests, "t.csv", trace, strlen(trace));
    show->validation = (struct validation){.manifests = &show->manifests,
                                           .cluster = virtual_cluster_new(settings, VIRTUAL_EPOCH),
                                           .namespace = "default",
                                           .purpose = purpose};
    virtual_cluster_open(show->validation.cluster);
    validation_run(&show->validation);
    if (show->manifests.findings.errors > 0)
        return;
    show->playback = playback_new(settings);
    VECTOR_FOR_EACH (const struct cue, cue, &show->validation.cues)
        playback_add(show->playback, cue);
}

/* The report, with every job, lives as long as the show. */
static inline const struct json *show_play(struct show *show, int64_t until)
{
    while (playback_step(show->playback, until)) {
    }
    return playback_report(show->playback, &show->manifests.arena, true);
}

static inline void show_close(struct show *show)
{
    playback_free(show->playback);
    virtual_cluster_free(show->validation.cluster);
    vector_release(&show->validation.cues);
    manifests_release(&show->manifests);
    *show = (struct show){0};
}

#define KUEUE(kind, name)                                                                          \
    "---\napiVersion: " KUEUE_API_VERSION "\nkind: " kind "\nmetadata: {name: " name "}\n"
#define OURS(kind, name)                                                                           \
    "---\napiVersion: sluice.dev/v1alpha1\nkind: " kind "\nmetadata: {name: " name "}\n"
#define FLAVOR KUEUE("ResourceFlavor", "f")
#define CPU(quota)                                                                                 \
    "resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, "      \
    "nominalQuota: " quota "}]}]}]"
#define CLUSTER_QUEUE(name, spec)                                                                  \
    KUEUE("ClusterQueue", name) "spec: {namespaceSelector: {}, " spec "}\n"
#define LOCAL_QUEUE(name, queue) KUEUE("LocalQueue", name) "spec: {clusterQueue: " queue "}\n"
#define QUEUE(name, spec) CLUSTER_QUEUE(name, spec) LOCAL_QUEUE(name, name)
#define TIMED(arrival, duration)                                                                   \
    "annotations: {" ANNOTATION_SIMULATED_ARRIVAL ": '" arrival                                    \
    "', " ANNOTATION_SIMULATED_DURATION ": '" duration "'}"
#define JOB(metadata, cpu)                                                                         \
    "---\napiVersion: batch/v1\nkind: Job\nmetadata: {" metadata                                   \
    "}\nspec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, "          \
    "resources: {requests: {cpu: " cpu "}}}]}}}\n"
#define IN(queue) "labels: {" LABEL_QUEUE_NAME ": " queue "}"
#endif
