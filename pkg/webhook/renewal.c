/* Decides when the self-managed authority and serving certificate are due, and makes new ones. */
#include "sluice/webhook/renewal.h"

#define PEM_BEGIN "-----BEGIN CERTIFICATE-----"
#define PEM_END "-----END CERTIFICATE-----"
/* For API servers whose clocks are behind. */
#define BACKDATE (3600 * SECOND)
#define PREDECESSORS_MAX 8

/* The names that cert-manager and Kueue use too. */
static const struct {
    const char *name;
    size_t offset;
} secret_fields[] = {
    {"ca.crt", offsetof(struct renewal_keys, authority.certificate)},
    {"ca.key", offsetof(struct renewal_keys, authority.key)},
    {"tls.crt", offsetof(struct renewal_keys, serving.certificate)},
    {"tls.key", offsetof(struct renewal_keys, serving.key)},
};

struct renewal_keys renewal_keys_decode(const struct json *secret)
{
    struct renewal_keys keys = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(secret_fields); i++)
        *(char **)((char *)&keys + secret_fields[i].offset) = x509_base64_decode(
            json_text(json_get(json_get(secret, "data"), secret_fields[i].name)));
    return keys;
}

void renewal_keys_encode(const struct renewal_keys *keys, struct json *secret)
{
    for (size_t i = 0; i < ARRAY_LENGTH(secret_fields); i++) {
        char *value =
            x509_base64_encode(*(char *const *)((const char *)keys + secret_fields[i].offset));
        json_put_text(json_open_object(secret, "data"), secret_fields[i].name, value);
        free(value);
    }
}

void renewal_keys_release(struct renewal_keys *keys)
{
    x509_pair_release(&keys->authority);
    x509_pair_release(&keys->serving);
}

bool renewal_has_expired(const char *certificate, int64_t now)
{
    int64_t from, until;
    struct error error;
    return !x509_validity(certificate, &from, &until, &error) || now >= until;
}

/* Copies the next certificate of a PEM text, and moves past it. NULL at the end. */
static char *next_certificate(const char **text)
{
    const char *begin = *text == NULL ? NULL : strstr(*text, PEM_BEGIN);
    const char *end = begin == NULL ? NULL : strstr(begin, PEM_END);
    if (end == NULL)
        return NULL;
    *text = end + strlen(PEM_END);
    return text_format("%.*s\n", (int)(*text - begin), begin);
}

/* A start in the future does not count, or replicas whose clocks differ would renew in turn. */
static bool is_good(const struct x509_pair *pair, int64_t now, int64_t *from)
{
    int64_t until;
    struct error error;
    return pair->certificate != NULL && pair->key != NULL &&
           x509_check_pair(pair->certificate, pair->key, &error) &&
           x509_validity(pair->certificate, from, &until, &error) &&
           now < until - (until - *from) / 3;
}

static bool serves(const struct x509_pair *serving, const struct x509_pair *signer,
                   const struct renewal_terms *terms)
{
    int64_t from;
    struct error error;
    bool good = is_good(serving, terms->now, &from);
    VECTOR_FOR_EACH (char, host, &terms->hosts)
        good = good && x509_verify(serving->certificate, signer->certificate, host, &error);
    return good;
}

static bool issue_serving(const struct x509_pair *signer, const struct renewal_terms *terms,
                          struct x509_pair *serving, struct error *error)
{
    const struct x509_profile profile = {.common_name = "sluice-webhook",
                                         .hosts = (const char *const *)terms->hosts.items,
                                         .host_count = terms->hosts.count,
                                         .not_before = terms->now - BACKDATE,
                                         .not_after = terms->now + RENEWAL_SERVING_LIFE};
    x509_pair_release(serving);
    return x509_issue(&profile, signer, serving, error);
}

static void add_predecessors(struct buffer *bundle, const char *text, int64_t now)
{
    char *certificate;
    for (size_t count = 0; count < PREDECESSORS_MAX && (certificate = next_certificate(&text));) {
        if (strstr(buffer_text(bundle), certificate) == NULL &&
            !renewal_has_expired(certificate, now)) {
            buffer_add(bundle, certificate);
            count++;
        }
        free(certificate);
    }
}

static bool replace_all(struct renewal_keys *keys, const struct renewal_terms *terms,
                        struct error *error)
{
    const struct x509_profile profile = {.common_name = "sluice-webhook-authority",
                                         .not_before = terms->now - BACKDATE,
                                         .not_after = terms->now + RENEWAL_AUTHORITY_LIFE,
                                         .authority = true};
    struct x509_pair signer = {0};
    bool ok = x509_issue(&profile, NULL, &signer, error) &&
              issue_serving(&signer, terms, &keys->serving, error);
    if (ok) {
        struct buffer bundle = {0};
        buffer_add(&bundle, signer.certificate);
        add_predecessors(&bundle, keys->authority.certificate, terms->now);
        add_predecessors(&bundle, terms->trusted, terms->now);
        text_replace(&keys->authority.certificate, buffer_text(&bundle));
        text_replace(&keys->authority.key, signer.key);
        buffer_release(&bundle);
    }
    x509_pair_release(&signer);
    return ok;
}

bool renewal_apply(struct renewal_keys *keys, const struct renewal_terms *terms, bool *changed,
                   struct error *error)
{
    const char *rest = keys->authority.certificate;
    struct x509_pair signer = {next_certificate(&rest), keys->authority.key};
    int64_t from = 0;
    /* All of the bundle must parse, since the API server is to get it. */
    bool good = is_good(&keys->authority, terms->now, &from) && signer.certificate != NULL;
    *changed = !good || !serves(&keys->serving, &signer, terms);
    if (good && *changed) /* The pair may turn out not to be an authority's. */
        good = issue_serving(&signer, terms, &keys->serving, error) &&
               serves(&keys->serving, &signer, terms);
    if (good && strstr(rest, PEM_BEGIN) != NULL &&
        terms->now >= from + BACKDATE + RENEWAL_OVERLAP) {
        text_replace(&keys->authority.certificate, signer.certificate);
        *changed = true;
    }
    free(signer.certificate);
    if (good)
        return true;
    return replace_all(keys, terms, error) &&
           (serves(&keys->serving, &keys->authority, terms) ||
            error_set(error, "a webhook's host is not a name that a certificate can hold"));
}
