/* The server's certificate: swapping it while connections are open, and following it in files. */
#include "internal.h"
#include "sluice/x509.h"

#define LOOK_PERIOD SECOND
#define DAY (86400 * SECOND)

void certificate_drop(struct certificate *certificate)
{
    if (certificate == NULL || --certificate->users > 0)
        return;
    gnutls_certificate_free_credentials(certificate->credentials);
    free(certificate);
}

void certificate_release_all(struct server *server)
{
    ev_timer_stop(server->options.loop, &server->files.timer);
    free(server->files.chain_file);
    free(server->files.key_file);
    certificate_drop(server->certificate);
}

bool server_has_certificate(const struct server *server)
{
    return server->certificate != NULL;
}

bool server_set_certificate(struct server *server, const char *chain, const char *key,
                            struct error *error)
{
    if (!x509_check_pair(chain, key, error))
        return false;
    struct certificate *certificate = ALLOC(struct certificate);
    certificate->users = 1;
    if (gnutls_certificate_allocate_credentials(&certificate->credentials) < 0)
        abort();
    int code = gnutls_certificate_set_x509_key_mem(
        certificate->credentials, &(gnutls_datum_t){(void *)chain, (unsigned)strlen(chain)},
        &(gnutls_datum_t){(void *)key, (unsigned)strlen(key)}, GNUTLS_X509_FMT_PEM);
    if (code < 0) {
        certificate_drop(certificate);
        return error_set(error, "cannot use the certificate: %s", gnutls_strerror(code));
    }
    certificate_drop(server->certificate);
    server->certificate = certificate;
    return true;
}

bool server_sign_own_certificate(struct server *server, const char *name, struct error *error)
{
    static const char *const hosts[] = {"localhost", "127.0.0.1", "::1"};
    const struct x509_profile profile = {.common_name = name,
                                         .hosts = hosts,
                                         .host_count = ARRAY_LENGTH(hosts),
                                         .not_before = system_now() - DAY,
                                         .not_after = system_now() + 3650 * DAY};
    struct x509_pair pair = {0};
    bool ok = x509_issue(&profile, NULL, &pair, error) &&
              server_set_certificate(server, pair.certificate, pair.key, error);
    x509_pair_release(&pair);
    return ok;
}

/* Returns false if the files hold no usable pair. *changed says whether that is news. */
static bool look_at_files(struct server *server, bool *changed, struct error *error)
{
    struct certificate_files *files = &server->files;
    struct buffer chain = {0}, key = {0};
    bool ok = system_read_file(files->chain_file, &chain, error) &&
              system_read_file(files->key_file, &key, error);
    uint64_t seen = (31 * text_hash(buffer_text(&chain), chain.length) +
                     text_hash(buffer_text(&key), key.length)) |
                    1;
    *changed = seen != files->seen;
    files->seen = seen;
    if (ok && *changed)
        ok = server_set_certificate(server, buffer_text(&chain), buffer_text(&key), error) ||
             error_prefix(error, "%s and %s: ", files->chain_file, files->key_file);
    buffer_release(&chain);
    buffer_release(&key);
    timer_arm(server->options.loop, &files->timer, LOOK_PERIOD);
    return ok;
}

static void on_look(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct server *server = timer->data;
    struct error error;
    bool changed;
    bool ok = look_at_files(server, &changed, &error);
    if (changed && ok)
        log_info(server->options.logger, "loaded the certificate %s", server->files.chain_file);
    else if (changed)
        log_warning(server->options.logger, "not changing the certificate: %s", error.message);
}

bool server_follow_certificate(struct server *server, const char *chain_file, const char *key_file,
                               struct error *error)
{
    struct certificate_files *files = &server->files;
    ev_timer_stop(server->options.loop, &files->timer);
    timer_prepare(&files->timer, on_look, server);
    text_replace(&files->chain_file, chain_file);
    text_replace(&files->key_file, key_file);
    files->seen = 0;
    bool changed;
    return look_at_files(server, &changed, error);
}
