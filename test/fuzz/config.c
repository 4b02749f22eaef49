/* The Configuration: a refusal names the file, and descriptors that pass can read any job. */
#include "kit/kinds.h"

FUZZ_TREES;

static void discard(void *context, enum log_level level, const char *message)
{
    (void)context, (void)level;
    REQUIRE(message[0] != '\0');
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    const struct logger logger = {LOG_LEVEL_DEBUG, discard, NULL};
    struct error error;
    struct config *config = config_parse("file", input, length, "own", &logger, &error);
    if (config == NULL) {
        REQUIRE(text_has_prefix(error.message, "file: "));
        config = config_default(NULL);
        config_apply_gates(config, input, &logger, &error);
    }
    struct decoder decoder = {.settings = &config->settings};
    for (size_t i = 0; i < config->settings.described_kind_count; i++) {
        const struct job_adapter *adapter = config->settings.described_kinds[i].adapter;
        struct json *job = json_new(arena, JSON_OBJECT);
        if (adapter != NULL)
            adapter->set_suspended(&config->settings.described_kinds[i], job, true);
        object_free(object_decode(&decoder, KIND_DESCRIBED + i, job));
    }
    pod_shapes_release(&decoder.shapes);
    config_free(config);
}
