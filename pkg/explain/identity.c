/* The job that people know a Workload by, and who may be told of it. */
#include <ctype.h>

#include "situation.h"
#include "sluice/api/queued_pod.h"

bool inquiry_may_name(const struct inquiry *inquiry, const char *namespace)
{
    return inquiry->only_namespace == NULL || text_equal(inquiry->only_namespace, namespace);
}

struct identity identity_of(struct arena *arena, const struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    const struct object *job = workload->owner == NULL ? NULL : workload->owner->object;
    size_t length = strcspn(workload->key, "/");
    struct identity identity = {.api_version = KUEUE_API_VERSION,
                                .kind = "Workload",
                                .namespace = arena_bytes(arena, workload->key, length),
                                .name = workload->key + length + 1,
                                .workload = workload->key + length + 1};
    /* The pods of a group share a Workload, which none of them controls. */
    bool shared = job != NULL && job->kind == KIND_QUEUED_POD &&
                  ((const struct queued_pod *)job)->group != NULL;
    identity.created_at = workload->place.since;
    const struct object *object = job != NULL && !shared ? job : stored ? &stored->meta : NULL;
    if (object != NULL) {
        identity.api_version = object->type->api_version;
        identity.kind = object->type->name;
        identity.name = object->name;
        identity.uid = object->uid;
        identity.created_at = object->created_at;
    }
    return identity;
}

void identity_put(const struct identity *identity, struct json *object)
{
    json_put_text(object, "apiVersion", identity->api_version);
    json_put_text(object, "kind", identity->kind);
    json_put_text(object, "namespace", identity->namespace);
    json_put_text(object, "name", identity->name);
}

const char *identity_label(struct arena *arena, const struct identity *identity, const char *home)
{
    char *kind = arena_text(arena, identity->kind);
    for (char *at = kind; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    if (text_equal(identity->namespace, home))
        return arena_format(arena, "%s/%s", kind, identity->name);
    return arena_format(arena, "%s/%s in namespace %s", kind, identity->name, identity->namespace);
}
