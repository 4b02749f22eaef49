/* kubectl sluice validate, from a file's bytes to its findings, each of which has a place. */
#include "sluice/validate.h"

#include "kit/kinds.h"

FUZZ_TREES;

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    (void)arena;
    struct manifests manifests = {0};
    manifests_parse(&manifests, "-", input, length);
    struct validation validation = {.manifests = &manifests,
                                    .cluster = virtual_cluster_new(fuzz_settings(), VIRTUAL_EPOCH),
                                    .namespace = "default",
                                    .purpose = PURPOSE_VALIDATE};
    virtual_cluster_open(validation.cluster);
    validation_run(&validation);
    VECTOR_FOR_EACH (const struct finding, finding, &manifests.findings.all)
        REQUIRE(finding->origin.file != NULL && finding->message[0] != '\0');
    virtual_cluster_free(validation.cluster);
    vector_release(&validation.entrants);
    manifests_release(&manifests);
}
