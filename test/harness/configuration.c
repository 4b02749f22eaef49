/* Builds the manager's Configuration. */
#include "configuration.h"

#include "tree.h"

struct json *configuration_document(struct arena *arena, const struct json *fields)
{
    struct json *document =
        tree_yaml(arena, "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration,"
                         " namespace: sluice-system, internalCertManagement: {enable: false},"
                         " leaderElection: {leaderElect: false}, clientConnection: {qps: -1},"
                         " metrics: {enableClusterQueueResources: true},"
                         " integrations: {frameworks: [batch/job]},"
                         " featureGates: {VisibilityOnDemand: false}}");
    if (fields != NULL)
        json_merge(document, fields);
    return document;
}

struct config *configuration_parse(const struct json *fields, struct error *error)
{
    struct arena arena = {0};
    const char *text = tree_show(&arena, configuration_document(&arena, fields));
    struct config *config = config_parse("config", text, strlen(text), NULL, NULL, error);
    arena_release(&arena);
    return config;
}
