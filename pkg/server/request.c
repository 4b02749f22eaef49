/* What a handler may read of a request: its path, query, headers, body and client certificate. */
#include <gnutls/x509.h>

#include "internal.h"

#define LONGEST_CHAIN 8

bool route_matches(const char *pattern, const char *path)
{
    for (; *pattern != '\0'; pattern++) {
        size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (length == 0)
            return false;
        path += length;
    }
    return *path == '\0';
}

const char *exchange_wildcard(const struct exchange *exchange, size_t index, struct arena *arena)
{
    const char *path = exchange->path;
    for (const char *pattern = exchange->route->path; *pattern != '\0'; pattern++) {
        size_t length = *pattern == '*' ? strcspn(path, "/") : 1;
        if (*pattern == '*' && index-- == 0)
            return arena_bytes(arena, path, length);
        path += length;
    }
    return NULL;
}

const char *exchange_path(const struct exchange *exchange)
{
    return exchange->path;
}

const char *exchange_query(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->handle, MHD_GET_ARGUMENT_KIND, name);
}

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->handle, MHD_HEADER_KIND, name);
}

struct header_visitor {
    void (*visit)(void *context, const char *name, const char *value);
    void *context;
};

static enum MHD_Result on_header(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    (void)kind;
    const struct header_visitor *visitor = context;
    visitor->visit(visitor->context, name, value != NULL ? value : "");
    return MHD_YES;
}

void exchange_each_header(const struct exchange *exchange,
                          void (*visit)(void *context, const char *name, const char *value),
                          void *context)
{
    MHD_get_connection_values(exchange->handle, MHD_HEADER_KIND, on_header,
                              &(struct header_visitor){visit, context});
}

const struct buffer *exchange_body(const struct exchange *exchange)
{
    return &exchange->body;
}

static const gnutls_datum_t *peer_chain(const struct exchange *exchange, unsigned *length)
{
    *length = 0;
    if (!exchange->server->options.tls)
        return NULL;
    return gnutls_certificate_get_peers(
        MHD_get_connection_info(exchange->handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
        length);
}

bool exchange_has_certificate(const struct exchange *exchange)
{
    unsigned length;
    return peer_chain(exchange, &length) != NULL && length > 0;
}

static bool is_vouched_for(gnutls_x509_crt_t *chain, unsigned length, const char *authorities)
{
    gnutls_x509_trust_list_t trusted;
    if (gnutls_x509_trust_list_init(&trusted, 0) < 0)
        abort();
    gnutls_typed_vdata_st purpose = {GNUTLS_DT_KEY_PURPOSE_OID, (void *)GNUTLS_KP_TLS_WWW_CLIENT,
                                     0};
    const gnutls_datum_t text = {(void *)authorities, (unsigned)strlen(authorities)};
    unsigned faults = 1;
    bool ok =
        gnutls_x509_trust_list_add_trust_mem(trusted, &text, NULL, GNUTLS_X509_FMT_PEM, 0, 0) > 0 &&
        gnutls_x509_trust_list_verify_crt2(trusted, chain, length, &purpose, 1, 0, &faults, NULL) ==
            0;
    gnutls_x509_trust_list_deinit(trusted, 1);
    return ok && faults == 0;
}

const char *exchange_verified_name(const struct exchange *exchange, const char *authorities,
                                   struct arena *arena)
{
    unsigned length, made = 0;
    const gnutls_datum_t *shown = peer_chain(exchange, &length);
    gnutls_x509_crt_t chain[LONGEST_CHAIN];
    bool ok = shown != NULL && length > 0 && length <= LONGEST_CHAIN;
    for (; ok && made < length; made++) {
        if (gnutls_x509_crt_init(&chain[made]) < 0)
            abort();
        ok = gnutls_x509_crt_import(chain[made], &shown[made], GNUTLS_X509_FMT_DER) >= 0;
    }
    ok = ok && is_vouched_for(chain, length, authorities);
    char name[256];
    size_t size = sizeof name;
    if (ok &&
        gnutls_x509_crt_get_dn_by_oid(chain[0], GNUTLS_OID_X520_COMMON_NAME, 0, 0, name, &size) < 0)
        name[0] = '\0';
    while (made > 0)
        gnutls_x509_crt_deinit(chain[--made]);
    return ok ? arena_text(arena, name) : NULL;
}
