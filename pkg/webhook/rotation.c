/* Keeps the self-managed certificate in its Secret, and switches to a new one when that is safe. */
#include "sluice/server.h"
#include "sluice/webhook/registration.h"
#include "sluice/webhook/renewal.h"
#include "state.h"

/* For every API server to have seen the caBundle that this replica has. */
#define TRUST_SETTLES (5 * SECOND)

void rotation_start(struct webhook *webhook)
{
    struct buffer path = {0};
    buffer_add(&path, "/api/v1/namespaces/");
    buffer_add_url_escaped(&path, webhook->config->namespace);
    buffer_add(&path, "/secrets");
    const struct mirror_options options = {.path = buffer_text(&path),
                                           .name = webhook->config->certificates.secret_name,
                                           .resource = "secrets",
                                           .changed = webhook_wake,
                                           .context = webhook};
    webhook->rotation.secret = mirror_new(webhook->kube, &options);
    buffer_release(&path);
}

void rotation_stop(struct webhook *webhook)
{
    mirror_free(webhook->rotation.secret);
    free(webhook->rotation.authorities);
    free(webhook->rotation.served);
    free(webhook->rotation.successor);
}

bool rotation_is_trusted(const struct webhook *webhook, const char *certificate)
{
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        if (!registration_trusts(mirror_object(webhook->configurations[i]), certificate))
            return false;
    }
    return true;
}

/* Whether to serve the stored certificate now, in place of another. */
static bool is_time_to_switch(struct webhook *webhook, const char *stored)
{
    struct rotation *rotation = &webhook->rotation;
    if (rotation->served == NULL || renewal_has_expired(rotation->served, system_now()) ||
        !rotation_is_trusted(webhook, rotation->served))
        return true; /* There is nothing to lose. */
    bool trusted = rotation_is_trusted(webhook, stored);
    if (text_replace(&rotation->successor, trusted ? stored : NULL))
        rotation->trusted_since = system_uptime();
    return trusted && system_uptime() - rotation->trusted_since >= TRUST_SETTLES;
}

static void serve(struct webhook *webhook, const struct x509_pair *stored)
{
    struct rotation *rotation = &webhook->rotation;
    struct error error;
    if (stored->certificate == NULL || stored->key == NULL ||
        text_equal(stored->certificate, rotation->served)) {
        text_replace(&rotation->successor, NULL);
    } else if (is_time_to_switch(webhook, stored->certificate)) {
        text_replace(&rotation->successor, NULL);
        /* What the server refuses, the renewal replaces. */
        if (!server_set_certificate(webhook->server, stored->certificate, stored->key, &error))
            return;
        text_replace(&rotation->served, stored->certificate);
        log_info(kube_logger(webhook->kube), "serving the certificate from the Secret %s",
                 webhook->config->certificates.secret_name);
    }
}

static void store(struct webhook *webhook, struct arena *arena, const struct renewal_keys *keys)
{
    const struct json *stored = mirror_object(webhook->rotation.secret);
    struct json *secret = json_new(arena, JSON_OBJECT);
    struct json *metadata = json_open_object(secret, "metadata");
    renewal_keys_encode(keys, secret);
    if (stored != NULL) {
        json_put(metadata, "resourceVersion", json_at(stored, "metadata.resourceVersion"));
    } else {
        json_put_text(metadata, "name", webhook->config->certificates.secret_name);
        json_put_text(json_open_object(metadata, "labels"), "app.kubernetes.io/name", "sluice");
    }
    mirror_write(webhook->rotation.secret, secret);
}

static void renew(struct webhook *webhook, struct renewal_keys *keys)
{
    struct rotation *rotation = &webhook->rotation;
    struct arena arena = {0};
    struct buffer trusted = {0};
    struct renewal_terms terms = {.now = system_now()};
    vector_push(&terms.hosts,
                arena_format(&arena, "%s.%s.svc", webhook->config->certificates.service_name,
                             webhook->config->namespace));
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        registration_hosts(&arena, mirror_object(webhook->configurations[i]), &terms.hosts);
        registration_authorities(mirror_object(webhook->configurations[i]), &trusted);
    }
    terms.trusted = buffer_text(&trusted);
    const char *stored_authorities = arena_text(&arena, keys->authority.certificate);
    struct error error;
    bool changed, ok = renewal_apply(keys, &terms, &changed, &error);
    if (!ok && !rotation->complained)
        log_error(kube_logger(webhook->kube), "cannot make the webhooks' certificate: %s",
                  error.message);
    rotation->complained = !ok;
    bool stands = ok && text_equal(stored_authorities, keys->authority.certificate);
    text_replace(&rotation->authorities, stands ? stored_authorities : NULL);
    if (ok && changed && mirror_can_write(rotation->secret))
        store(webhook, &arena, keys);
    vector_release(&terms.hosts);
    buffer_release(&trusted);
    arena_release(&arena);
}

void rotation_step(struct webhook *webhook)
{
    if (!mirror_is_listed(webhook->rotation.secret))
        return;
    struct renewal_keys keys = renewal_keys_decode(mirror_object(webhook->rotation.secret));
    serve(webhook, &keys.serving);
    renew(webhook, &keys);
    renewal_keys_release(&keys);
}
