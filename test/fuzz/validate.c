/* kubectl sluice validate, from a file's bytes to its findings, each of which has a place. */
#include "sluice/validate.h"

#include "kit/kinds.h"
#include "sluice/schema.h"

FUZZ_TREES;

/* The link puts these in place of the real ones: reading the schemas costs more than any input. */
struct schemas *__real_schemas_new(void), *__wrap_schemas_new(void);
void __wrap_schemas_free(struct schemas *schemas);

struct schemas *__wrap_schemas_new(void)
{
    static struct schemas *schemas;
    if (schemas == NULL)
        schemas = __real_schemas_new();
    return schemas;
}

void __wrap_schemas_free(struct schemas *schemas)
{
    (void)schemas;
}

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
    vector_release(&validation.cues);
    manifests_release(&manifests);
}
