/* Reads the webhook configurations, and works out the parts that the leader keeps in them. */
#include "sluice/webhook/registration.h"

#include "sluice/api/names.h"
#include "sluice/x509.h"

#define JOB_WEBHOOK "job.sluice.dev"
#define UNLABELLED_WEBHOOK "unlabelled-job.sluice.dev"
#define LABELLED_CONDITION "asks-for-quota"
#define MANAGER_CONDITION "not-the-manager"
#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

static bool is_named(const struct json *item, const char *name)
{
    return text_equal(json_text(json_get(item, "name")), name);
}

static struct json *require(struct json *selector, const char *key, const char *test)
{
    struct json *requirement =
        json_open_object(json_open_array(selector, "matchExpressions"), NULL);
    json_put_text(requirement, "key", key);
    json_put_text(requirement, "operator", test);
    return requirement;
}

static struct json *reset_object(struct json *parent, const char *key)
{
    json_remove(parent, key);
    return json_open_object(parent, key);
}

static void select_namespaces(struct json *webhook, const struct settings *settings)
{
    const struct selector *managed = &settings->managed_namespaces;
    struct json *selector = reset_object(webhook, "namespaceSelector");
    if (!settings->batch_jobs) {
        require(selector, NAMESPACE_NAME_LABEL, "DoesNotExist"); /* Every namespace has it. */
        return;
    }
    if (managed->labels.count > 0)
        labels_encode(&managed->labels, json_open_object(selector, "matchLabels"));
    if (managed->expressions.count > 0)
        requirements_encode(&managed->expressions, json_open_array(selector, "matchExpressions"));
}

static void drop_condition(struct json *webhook, const char *name)
{
    const struct json *before = json_get(webhook, "matchConditions");
    struct json *after = json_new(webhook->arena, JSON_ARRAY);
    JSON_FOR_EACH (condition, before) {
        if (!is_named(condition, name))
            json_put(after, NULL, condition);
    }
    json_remove(webhook, "matchConditions");
    if (json_count(after) > 0)
        json_put(webhook, "matchConditions", after);
}

static void exempt_manager(struct json *webhook, const char *user)
{
    struct json *conditions = json_open_array(webhook, "matchConditions");
    struct json *ours = conditions->first;
    while (ours != NULL && !is_named(ours, MANAGER_CONDITION))
        ours = ours->next;
    if (ours == NULL)
        ours = json_open_object(conditions, NULL);
    struct buffer expression = {0};
    buffer_add(&expression, "request.operation == 'CREATE' || request.userInfo.username != ");
    buffer_add_json_string(&expression, user, strlen(user)); /* CEL reads JSON's escapes. */
    json_put_text(ours, "name", MANAGER_CONDITION);
    json_put_text(ours, "expression", buffer_text(&expression));
    buffer_release(&expression);
}

/* A webhook of the leader's own, since the manifests would overwrite a list in one of theirs. */
static void add_unlabelled(struct json *webhooks, const struct json *model,
                           const struct registration *wanted, enum webhook_phase phase)
{
    bool everywhere = wanted->settings->manage_jobs_without_queue_name;
    /* A Job that a default queue catches has its label by the time that it is validated. */
    bool listed = phase == WEBHOOK_MUTATE && wanted->namespaces.count > 0;
    if (!wanted->settings->batch_jobs || !(everywhere || listed))
        return;
    struct json *webhook = json_put(webhooks, NULL, model);
    json_put_text(webhook, "name", UNLABELLED_WEBHOOK);
    drop_condition(webhook, LABELLED_CONDITION);
    require(reset_object(webhook, "objectSelector"), LABEL_QUEUE_NAME, "DoesNotExist");
    if (everywhere)
        return;
    struct json *names = json_open_array(
        require(json_open_object(webhook, "namespaceSelector"), NAMESPACE_NAME_LABEL, "In"),
        "values");
    VECTOR_FOR_EACH (char, namespace, &wanted->namespaces)
        json_put_text(names, NULL, namespace);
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
    const struct json *stored = json_get(configuration, "webhooks"), *model = NULL;
    struct json *patch = json_new(arena, JSON_OBJECT);
    struct json *webhooks = json_open_array(patch, "webhooks");
    char *bundle = wanted->authorities == NULL ? NULL : x509_base64_encode(wanted->authorities);
    JSON_FOR_EACH (item, stored) {
        if (!json_is(item, JSON_OBJECT) || is_named(item, UNLABELLED_WEBHOOK))
            continue;
        struct json *webhook = json_put(webhooks, NULL, item);
        if (bundle != NULL)
            json_put_text(json_open_object(webhook, "clientConfig"), "caBundle", bundle);
        if (!is_named(item, JOB_WEBHOOK))
            continue;
        model = webhook;
        select_namespaces(webhook, wanted->settings);
        if (phase == WEBHOOK_VALIDATE && wanted->manager_user != NULL)
            exempt_manager(webhook, wanted->manager_user);
    }
    free(bundle);
    if (model != NULL)
        add_unlabelled(webhooks, model, wanted, phase);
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
