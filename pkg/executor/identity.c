/* Makes and loads the pod's key with Mbed TLS, and is the server's end of the wire. */
#include "identity.h"

#include <errno.h>
#include <mbedtls/base64.h>
#include <mbedtls/error.h>
#include <mbedtls/net_sockets.h>
#include <mbedtls/oid.h>
#include <mbedtls/ssl.h>
#include <mbedtls/version.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#define SERVER_NAME "sluice-executor"

struct identity {
    mbedtls_pk_context key;
    mbedtls_x509_crt certificate, authority;
    mbedtls_ssl_config config;
    const char *protocols[2];
    char *client_subject;
};

struct server_wire {
    struct grpc_wire wire;
    mbedtls_ssl_context session;
};

static bool check(int code, const char *what, struct error *error)
{
    if (code >= 0)
        return true;
    char cause[200];
    mbedtls_strerror(code, cause, sizeof cause);
    return error_set(error, "%s: %s", what, cause);
}

static int draw_random(void *context, unsigned char *bytes, size_t length)
{
    (void)context;
    return getrandom(bytes, length, 0) == (ssize_t)length ? 0 : MBEDTLS_ERR_ECP_RANDOM_FAILED;
}

/* Clients know it by its digest, so its dates only need to hold. */
static bool write_certificate(mbedtls_pk_context *key, struct identity_text *text,
                              struct error *error)
{
    /* In DER, a sequence of one DNS name. */
    static const unsigned char names[] = "\x30\x11\x82\x0f" SERVER_NAME;
    const char *what = "cannot make a certificate";
    mbedtls_x509write_cert draft;
    mbedtls_mpi serial;
    mbedtls_x509write_crt_init(&draft);
    mbedtls_mpi_init(&serial);
    mbedtls_x509write_crt_set_md_alg(&draft, MBEDTLS_MD_SHA256);
    mbedtls_x509write_crt_set_subject_key(&draft, key);
    mbedtls_x509write_crt_set_issuer_key(&draft, key);
    bool ok =
        check(mbedtls_mpi_lset(&serial, 1), what, error) &&
        check(mbedtls_x509write_crt_set_serial(&draft, &serial), what, error) &&
        check(mbedtls_x509write_crt_set_subject_name(&draft, "CN=" SERVER_NAME), what, error) &&
        check(mbedtls_x509write_crt_set_issuer_name(&draft, "CN=" SERVER_NAME), what, error) &&
        check(mbedtls_x509write_crt_set_validity(&draft, "20000101000000", "99991231235959"), what,
              error) &&
        check(mbedtls_x509write_crt_set_extension(&draft, MBEDTLS_OID_SUBJECT_ALT_NAME,
                                                  MBEDTLS_OID_SIZE(MBEDTLS_OID_SUBJECT_ALT_NAME), 0,
                                                  names, sizeof names - 1),
              what, error) &&
        check(mbedtls_x509write_crt_pem(&draft, (unsigned char *)text->certificate,
                                        sizeof text->certificate, draw_random, NULL),
              what, error);
    mbedtls_mpi_free(&serial);
    mbedtls_x509write_crt_free(&draft);
    return ok;
}

static bool take_fingerprint(struct identity_text *text, struct error *error)
{
    const char *what = "cannot read the new certificate";
    unsigned char digest[32] = {0};
    mbedtls_x509_crt read;
    mbedtls_x509_crt_init(&read);
    bool ok = check(mbedtls_x509_crt_parse(&read, (const unsigned char *)text->certificate,
                                           strlen(text->certificate) + 1),
                    what, error) &&
              check(mbedtls_md(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), read.raw.p,
                               read.raw.len, digest),
                    what, error);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(text->fingerprint + 2 * i, 3, "%02x", digest[i]);
    mbedtls_x509_crt_free(&read);
    return ok;
}

bool identity_make(struct identity_text *text, struct error *error)
{
    const char *what = "cannot make a key";
    mbedtls_pk_context key;
    mbedtls_pk_init(&key);
    bool ok =
        check(mbedtls_pk_setup(&key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)), what, error) &&
        check(mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(key), draw_random, NULL),
              what, error) &&
        check(mbedtls_pk_write_key_pem(&key, (unsigned char *)text->key, sizeof text->key), what,
              error) &&
        write_certificate(&key, text, error) && take_fingerprint(text, error);
    mbedtls_pk_free(&key);
    return ok;
}

static bool load_key(struct identity *identity, const char *folder, struct error *error)
{
    char *key = text_format("%s/" IDENTITY_KEY_FILE, folder);
    char *certificate = text_format("%s/" IDENTITY_CERTIFICATE_FILE, folder);
    bool ok =
        access(key, R_OK) == 0 ||
        error_set(error, "%s: %s; each serve needs an install before it", key, strerror(errno));
#if MBEDTLS_VERSION_MAJOR >= 3
    ok = ok &&
         check(mbedtls_pk_parse_keyfile(&identity->key, key, NULL, draw_random, NULL), key, error);
#else
    ok = ok && check(mbedtls_pk_parse_keyfile(&identity->key, key, NULL), key, error);
#endif
    ok = ok &&
         check(mbedtls_x509_crt_parse_file(&identity->certificate, certificate), certificate,
               error) &&
         (unlink(key) == 0 || error_set(error, "cannot delete %s: %s", key, strerror(errno)));
    free(key);
    free(certificate);
    return ok;
}

static bool load_authority(struct identity *identity, const char *base64, struct error *error)
{
    const char *what = "the authority is not a certificate in base64";
    size_t room = strlen(base64), length = 0;
    unsigned char *bytes = alloc_zeroed(room + 1, 1);
    bool ok =
        check(mbedtls_base64_decode(bytes, room, &length, (const unsigned char *)base64, room),
              what, error);
    /* PEM is passed with its NUL. */
    ok =
        ok && check(mbedtls_x509_crt_parse(&identity->authority, bytes, length + (bytes[0] == '-')),
                    what, error);
    free(bytes);
    return ok;
}

/* The authority signs for every pod, so its word counts only where it names this one. */
static int check_client(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *faults)
{
    const struct identity *identity = context;
    char subject[128];
    if (depth == 0 && (mbedtls_x509_dn_gets(subject, sizeof subject, &certificate->subject) < 0 ||
                       !text_equal(subject, identity->client_subject)))
        *faults |= MBEDTLS_X509_BADCERT_CN_MISMATCH;
    return 0;
}

static bool configure(struct identity *identity, struct error *error)
{
    static const int suites[] = {MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
                                 MBEDTLS_TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, 0};
    const char *what = "cannot set up TLS";
    mbedtls_ssl_config *config = &identity->config;
    if (!check(mbedtls_ssl_config_defaults(config, MBEDTLS_SSL_IS_SERVER,
                                           MBEDTLS_SSL_TRANSPORT_STREAM,
                                           MBEDTLS_SSL_PRESET_DEFAULT),
               what, error))
        return false;
#if MBEDTLS_VERSION_MAJOR >= 3
    mbedtls_ssl_conf_max_tls_version(config, MBEDTLS_SSL_VERSION_TLS1_2);
#else
    /* Left to itself it picks the largest curve, at several times the cost. */
    static const mbedtls_ecp_group_id curves[] = {MBEDTLS_ECP_DP_SECP256R1, MBEDTLS_ECP_DP_NONE};
    mbedtls_ssl_conf_curves(config, curves);
#endif
    mbedtls_ssl_conf_ciphersuites(config, suites);
    mbedtls_ssl_conf_rng(config, draw_random, NULL);
    mbedtls_ssl_conf_authmode(config, MBEDTLS_SSL_VERIFY_REQUIRED);
    mbedtls_ssl_conf_ca_chain(config, &identity->authority, NULL);
    mbedtls_ssl_conf_verify(config, check_client, identity);
    identity->protocols[0] = "h2";
    return check(mbedtls_ssl_conf_alpn_protocols(config, identity->protocols), what, error) &&
           check(mbedtls_ssl_conf_own_cert(config, &identity->certificate, &identity->key), what,
                 error);
}

struct identity *identity_load(const struct executor_options *options, struct error *error)
{
    struct identity *identity = ALLOC(struct identity);
    mbedtls_pk_init(&identity->key);
    mbedtls_x509_crt_init(&identity->certificate);
    mbedtls_x509_crt_init(&identity->authority);
    mbedtls_ssl_config_init(&identity->config);
    identity->client_subject = text_format("CN=%s", options->pod_uid);
    if (load_authority(identity, options->authority, error) &&
        load_key(identity, options->folder, error) && configure(identity, error))
        return identity;
    identity_free(identity);
    return NULL;
}

void identity_free(struct identity *identity)
{
    if (identity == NULL)
        return;
    mbedtls_ssl_config_free(&identity->config);
    mbedtls_x509_crt_free(&identity->authority);
    mbedtls_x509_crt_free(&identity->certificate);
    mbedtls_pk_free(&identity->key);
    free(identity->client_subject);
    free(identity);
}

static int push(void *context, const unsigned char *bytes, size_t length)
{
    ssize_t count = send(*(int *)context, bytes, length, MSG_NOSIGNAL);
    if (count >= 0)
        return (int)count;
    return errno == EAGAIN ? MBEDTLS_ERR_SSL_WANT_WRITE : MBEDTLS_ERR_NET_SEND_FAILED;
}

static int pull(void *context, unsigned char *bytes, size_t room)
{
    ssize_t count = recv(*(int *)context, bytes, room, 0);
    if (count >= 0)
        return (int)count;
    return errno == EAGAIN ? MBEDTLS_ERR_SSL_WANT_READ : MBEDTLS_ERR_NET_RECV_FAILED;
}

static mbedtls_ssl_context *session_of(struct grpc_wire *wire)
{
    return &CONTAINER_OF(wire, struct server_wire, wire)->session;
}

static ssize_t translate(struct grpc_wire *wire, int result)
{
    if (result == MBEDTLS_ERR_SSL_WANT_READ)
        return WIRE_WANTS_READ;
    if (result == MBEDTLS_ERR_SSL_WANT_WRITE)
        return WIRE_WANTS_WRITE;
    return check(result, "TLS", &wire->error) ? result : WIRE_FAILED;
}

static ssize_t shake_hands(struct grpc_wire *wire)
{
    return translate(wire, mbedtls_ssl_handshake(session_of(wire)));
}

static ssize_t read_wire(struct grpc_wire *wire, void *bytes, size_t room)
{
    return translate(wire, mbedtls_ssl_read(session_of(wire), bytes, room));
}

static ssize_t write_wire(struct grpc_wire *wire, const void *bytes, size_t length)
{
    return translate(wire, mbedtls_ssl_write(session_of(wire), bytes, length));
}

static void free_wire(struct grpc_wire *wire)
{
    mbedtls_ssl_free(session_of(wire));
    close(wire->socket);
    free(CONTAINER_OF(wire, struct server_wire, wire));
}

struct grpc_wire *identity_wrap(struct identity *identity, int socket)
{
    struct server_wire *server = ALLOC(struct server_wire);
    server->wire = (struct grpc_wire){.socket = socket,
                                      .shake_hands = shake_hands,
                                      .read = read_wire,
                                      .write = write_wire,
                                      .free = free_wire};
    mbedtls_ssl_init(&server->session);
    if (mbedtls_ssl_setup(&server->session, &identity->config) != 0)
        abort(); /* Only for want of memory. */
    mbedtls_ssl_set_bio(&server->session, &server->wire.socket, push, pull, NULL);
    return &server->wire;
}
