/* Reads the webhook configurations, and works out the parts that the leader keeps in them. */
#include "sluice/webhook/registration.h"

#include "interception.h"
#include "sluice/x509.h"

#define JOB_WEBHOOK "job.sluice.dev"
#define QUOTA_WEBHOOK "quota.sluice.dev"

static bool is_named(const struct json *item, const char *name)
{
    return text_equal(json_text(json_get(item, "name")), name);
}

/* Whoever applies the manifests may put the list in another order, which means nothing. */
static bool same_webhooks(const struct json *wanted, const struct json *stored)
{
    size_t matched = 0;
    JSON_FOR_EACH (a, wanted) {
        JSON_FOR_EACH (b, stored)
            matched += json_equal(a, b);
    }
    return matched == json_count(wanted) && matched == json_count(stored);
}

struct json *registration_patch(struct arena *arena, const struct registration *wanted,
                                enum webhook_phase phase, const struct json *configuration)
{
    const struct json *stored = json_get(configuration, "webhooks");
    struct models models = {0};
    struct json *patch = json_new(arena, JSON_OBJECT);
    struct json *webhooks = json_open_array(patch, "webhooks");
    char *bundle = wanted->authorities == NULL ? NULL : x509_base64_encode(wanted->authorities);
    JSON_FOR_EACH (item, stored) {
        if (!json_is(item, JSON_OBJECT) || interception_owns(item))
            continue;
        struct json *webhook = json_put(webhooks, NULL, item);
        if (bundle != NULL)
            json_put_text(json_open_object(webhook, "clientConfig"), "caBundle", bundle);
        if (is_named(item, JOB_WEBHOOK))
            models.job = webhook;
        else if (is_named(item, QUOTA_WEBHOOK))
            models.quota = webhook;
    }
    free(bundle);
    interception_complete(wanted, phase, &models, webhooks);
    json_put(json_open_object(patch, "metadata"), "resourceVersion",
             json_at(configuration, "metadata.resourceVersion"));
    return same_webhooks(webhooks, stored) ? NULL : patch;
}

/* The API server has checked that there is a Service, or an https URL with no user. */
static char *host_of(struct arena *arena, const struct json *webhook)
{
    const char *name = json_text(json_at(webhook, "clientConfig.service.name"));
    const char *namespace = json_text(json_at(webhook, "clientConfig.service.namespace"));
    if (name != NULL && namespace != NULL)
        return arena_format(arena, "%s.%s.svc", name, namespace);
    const char *url = json_text(json_at(webhook, "clientConfig.url"));
    const char *host = url == NULL ? NULL : strstr(url, "://");
    if (host == NULL)
        return NULL;
    host += strlen("://");
    return host[0] == '[' ? arena_bytes(arena, host + 1, strcspn(host + 1, "]"))
                          : arena_bytes(arena, host, strcspn(host, ":/"));
}

void registration_hosts(struct arena *arena, const struct json *configuration, struct vector *hosts)
{
    JSON_FOR_EACH (webhook, json_get(configuration, "webhooks")) {
        char *host = host_of(arena, webhook);
        bool known = host == NULL;
        VECTOR_FOR_EACH (char, other, hosts)
            known = known || text_equal(other, host);
        if (!known)
            vector_push(hosts, host);
    }
}

static char *bundle_of(const struct json *webhook)
{
    return x509_base64_decode(json_text(json_at(webhook, "clientConfig.caBundle")));
}

void registration_authorities(const struct json *configuration, struct buffer *out)
{
    JSON_FOR_EACH (webhook, json_get(configuration, "webhooks")) {
        char *bundle = bundle_of(webhook);
        if (bundle != NULL)
            buffer_format(out, "%s\n", bundle);
        free(bundle);
    }
}

bool registration_trusts(const struct json *configuration, const char *certificate)
{
    struct arena arena = {0};
    struct error error;
    bool trusted = true;
    JSON_FOR_EACH (webhook, json_get(configuration, "webhooks")) {
        char *bundle = bundle_of(webhook), *host = host_of(&arena, webhook);
        trusted = trusted && bundle != NULL && host != NULL &&
                  x509_verify(certificate, bundle, host, &error);
        free(bundle);
    }
    arena_release(&arena);
    return trusted;
}
