/* The rules of holding a Lease, compatible with client-go's, so that Kueue respects ours too. */
#include "sluice/kube/lease.h"

void lease_release(struct lease *lease)
{
    arena_release(&lease->arena);
    lease->object = NULL;
}

void lease_observe(struct lease *lease, const struct json *object, int64_t uptime)
{
    /* Deleting a Lease does not stop its holder, which may have renewed it a moment before. */
    bool changed = object == NULL ? lease->exists
                                  : !lease->exists || !json_equal(json_get(object, "spec"),
                                                                  json_get(lease->object, "spec"));
    if (changed)
        lease->changed_at = uptime;
    lease->exists = object != NULL;
    if (object == NULL)
        return;
    arena_reset(&lease->arena);
    lease->object = json_copy(&lease->arena, object);
}

const char *lease_holder(const struct lease *lease)
{
    const char *holder = json_text(json_at(lease->object, "spec.holderIdentity"));
    return text_is_empty(holder) ? NULL : holder;
}

bool lease_is_ours(const struct lease *lease)
{
    return text_equal(lease_holder(lease), lease->settings.identity);
}

int64_t lease_free_at(const struct lease *lease)
{
    if (lease_holder(lease) == NULL || lease_is_ours(lease))
        return 0;
    int64_t seconds = json_int(json_at(lease->object, "spec.leaseDurationSeconds"), 0);
    return time_add(lease->changed_at,
                    seconds > 0 ? MIN_OF(seconds, INT32_MAX) * SECOND : lease->settings.duration);
}

static void write_lease(const struct lease *lease, const char *holder, int64_t duration,
                        int64_t now, struct buffer *out)
{
    struct arena arena = {0};
    struct json *object =
        lease->exists ? json_copy(&arena, lease->object) : json_new(&arena, JSON_OBJECT);
    json_put_text(object, "apiVersion", "coordination.k8s.io/v1");
    json_put_text(object, "kind", "Lease");
    struct json *metadata = json_open_object(object, "metadata");
    json_put_text(metadata, "namespace", lease->settings.namespace);
    json_put_text(metadata, "name", lease->settings.name);
    struct json *spec = json_open_object(object, "spec");
    if (!lease->exists || !lease_is_ours(lease)) {
        int64_t before = json_int(json_get(spec, "leaseTransitions"), 0);
        json_put_int(spec, "leaseTransitions", MIN_OF(before, INT32_MAX - 1) + lease->exists);
        json_put_text(spec, "acquireTime", time_format_micro(now).text);
    }
    json_put_text(spec, "holderIdentity", holder);
    json_put_int(spec, "leaseDurationSeconds", MIN_OF((duration - 1) / SECOND + 1, INT32_MAX));
    json_put_text(spec, "renewTime", time_format_micro(now).text);
    json_write(out, object);
    arena_release(&arena);
}

void lease_write_claim(const struct lease *lease, int64_t now, struct buffer *out)
{
    write_lease(lease, lease->settings.identity, lease->settings.duration, now, out);
}

void lease_write_surrender(const struct lease *lease, int64_t now, struct buffer *out)
{
    write_lease(lease, "", SECOND, now, out);
}
