/* Admission requests: each answer is a review of that request, and its messages are printable. */
#include "kit/kinds.h"
#include "sluice/simulate/cluster.h"
#include "sluice/webhook/review.h"
#include "sluice/x509.h"

FUZZ_TREES;

static const char objects[] =
    "- {kind: LocalQueue, metadata: {name: q, namespace: default}, spec: {clusterQueue: q}}\n"
    "- {kind: ConcurrencyPolicy, metadata: {name: p, namespace: default},"
    "   spec: {group: '$(metadata.labels.branch:-main)', policy: Forbid}}\n"
    "- {kind: PlacementPolicy, metadata: {name: p}, spec: {"
    "   tolerations: [{key: a, operator: Exists}], affinity: {nodeAffinity: {"
    "   requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ["
    "   {matchExpressions: [{key: a, operator: Exists}]}]}}}}}\n";

/* Reviews change nothing, so one serves them all. */
static const struct virtual_cluster *shared_cluster(struct arena *arena)
{
    static struct virtual_cluster *cluster;
    if (cluster == NULL) {
        cluster = virtual_cluster_new(fuzz_settings(), VIRTUAL_EPOCH);
        virtual_cluster_open(cluster);
        const struct json *list = fuzz_yaml(arena, objects);
        JSON_FOR_EACH (object, list)
            virtual_cluster_put(cluster, fuzz_kind_of(cluster->settings, object, 0), object);
        virtual_cluster_settle(cluster);
    }
    return cluster;
}

static void check_response(struct arena *arena, const struct json *response)
{
    const struct json *message = json_at(response, "status.message");
    REQUIRE(json_bool(json_get(response, "allowed"), false) == (message == NULL));
    REQUIRE(message == NULL || fuzz_is_printable(message->text, message->length, ""));
    JSON_FOR_EACH (warning, json_get(response, "warnings"))
        REQUIRE(fuzz_is_printable(warning->text, warning->length, ""));
    if (json_get(response, "patch") == NULL)
        return;
    struct error error;
    char *patch = x509_base64_decode(json_text(json_get(response, "patch")));
    REQUIRE(patch != NULL && json_count(json_parse(arena, patch, strlen(patch), &error)) > 0);
    free(patch);
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    const struct manager *manager = shared_cluster(arena)->manager;
    const struct webhook_view view = {
        .lookup = manager_lookup(manager), .manager = manager, .arrival = VIRTUAL_EPOCH};
    for (enum webhook_phase phase = WEBHOOK_MUTATE; phase <= WEBHOOK_VALIDATE_CHILD; phase++) {
        struct buffer out = {0};
        struct error error;
        if (webhook_review(&view, phase, input, length, &out, &error)) {
            const struct json *answer = json_parse(arena, out.data, out.length, &error);
            REQUIRE(json_text(json_at(answer, "response.uid")) != NULL);
            check_response(arena, json_get(answer, "response"));
        }
        buffer_release(&out);
    }
}
