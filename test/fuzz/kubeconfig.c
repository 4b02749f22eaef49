/*
 * Kubeconfigs: nothing in one can forge a header. The link replaces system_read_file, so no file is
 * opened, and loading never starts a plugin.
 */
#include "sluice/kube/kubeconfig.h"

#include "kit/fuzz.h"

FUZZ_TREES;

#define PATH "folder/kubeconfig"

/* The replacement is passed no context. */
static struct buffer content;

bool __wrap_system_read_file(const char *path, struct buffer *out, struct error *error);
bool __wrap_system_read_file(const char *path, struct buffer *out, struct error *error)
{
    if (!text_has_prefix(path, "folder/"))
        return error_set(error, "%s: no such file", path);
    if (text_equal(path, PATH))
        buffer_append(out, content.data, content.length);
    else
        buffer_add(out, path + strlen("folder/"));
    return true;
}

static bool is_one_line(const char *text)
{
    return text == NULL || strpbrk(text, "\r\n") == NULL;
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    (void)arena;
    struct error error;
    content = (struct buffer){.data = (char *)input, .length = length};
    struct kubeconfig *config =
        kubeconfig_load(&(struct kubeconfig_sources){.flag = PATH}, NULL, &error);
    if (config == NULL) {
        REQUIRE(text_has_prefix(error.message, PATH ": "));
        return;
    }
    REQUIRE(text_has_prefix(config->server, "https://") ||
            (text_has_prefix(config->server, "http://") && config->token.text == NULL));
    REQUIRE(is_one_line(config->server) && is_one_line(config->token.text));
    for (const char **header = config->headers; header != NULL && *header != NULL; header++)
        REQUIRE(is_one_line(*header));
    kubeconfig_free(config);
}
