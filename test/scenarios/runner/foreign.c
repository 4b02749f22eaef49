/* Installs the CRDs in test/crds/foreign. */
#include "foreign.h"

#include <glob.h>
#include <unistd.h>

#include "harness/tree.h"
#include "sluice/kube/system.h"

#define DEFINITIONS "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
#define PATIENCE (60 * SECOND)

enum { POLL_MICROSECONDS = 15000 };

static bool await_served(struct actor *actor, const struct json *definition, struct error *error)
{
    const char *path =
        arena_format(actor->arena, "/apis/%s/%s/%s", tree_text(definition, "spec.group"),
                     tree_text(json_first(json_at(definition, "spec.versions")), "name"),
                     tree_text(definition, "spec.names.plural"));
    for (int64_t deadline = system_uptime() + PATIENCE; system_uptime() < deadline;) {
        if (action_send(actor, METHOD_GET, path, NULL, error) != NULL)
            return true;
        usleep(POLL_MICROSECONDS);
    }
    return false;
}

bool foreign_install(struct actor *actor, struct error *error)
{
    struct json *all = json_new(actor->arena, JSON_ARRAY);
    glob_t files = {0};
    (void)glob("test/crds/foreign/*.yaml", 0, NULL, &files);
    bool ok = true;
    for (size_t i = 0; ok && i < files.gl_pathc; i++) {
        const struct json *definitions = tree_read_yaml(actor->arena, files.gl_pathv[i], error);
        ok = definitions != NULL;
        JSON_FOR_EACH (definition, definitions)
            ok = ok && (action_send(actor, METHOD_POST, DEFINITIONS,
                                    json_put(all, NULL, definition), error) != NULL ||
                        actor->refusal == HTTP_CONFLICT ||
                        error_prefix(error, "%s: ", files.gl_pathv[i]));
    }
    globfree(&files);
    JSON_FOR_EACH (definition, all)
        ok = ok && await_served(actor, definition, error);
    return ok;
}
