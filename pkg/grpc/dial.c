/* The client's wire: shows a certificate, and accepts only the one whose digest it was given. */
#include <errno.h>
#include <gnutls/gnutls.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "sluice/grpc/wire.h"

struct client_wire {
    struct grpc_wire wire;
    struct arena arena;
    const char *fingerprint, *certificate, *key;
    gnutls_certificate_credentials_t credentials;
    gnutls_session_t session;
};

static struct client_wire *client_of(struct grpc_wire *wire)
{
    return CONTAINER_OF(wire, struct client_wire, wire);
}

static ssize_t translate(struct client_wire *client, ssize_t result)
{
    struct error *error = &client->wire.error;
    if (result >= 0)
        return result;
    if (!gnutls_error_is_fatal((int)result))
        return gnutls_record_get_direction(client->session) ? WIRE_WANTS_WRITE : WIRE_WANTS_READ;
    if (result == GNUTLS_E_CERTIFICATE_ERROR)
        error_set(error, "its certificate is not the one in the pod's status");
    else if (result == GNUTLS_E_FATAL_ALERT_RECEIVED)
        error_set(error, "it refuses the connection: %s",
                  gnutls_alert_get_name(gnutls_alert_get(client->session)));
    else if (result == GNUTLS_E_PREMATURE_TERMINATION || result == GNUTLS_E_PULL_ERROR ||
             result == GNUTLS_E_PUSH_ERROR)
        error_set(error, "the connection was closed");
    else
        error_set(error, "TLS: %s", gnutls_strerror((int)result));
    return WIRE_FAILED;
}

static int check_peer(gnutls_session_t session)
{
    const struct client_wire *client = gnutls_session_get_ptr(session);
    unsigned count = 0;
    const gnutls_datum_t *chain = gnutls_certificate_get_peers(session, &count);
    unsigned char digest[32];
    char hex[2 * sizeof digest + 1];
    size_t size = sizeof digest, hex_size = sizeof hex;
    bool same = count > 0 && gnutls_fingerprint(GNUTLS_DIG_SHA256, chain, digest, &size) == 0 &&
                gnutls_hex_encode(&(gnutls_datum_t){digest, sizeof digest}, hex, &hex_size) == 0 &&
                text_equal(hex, client->fingerprint);
    return same ? 0 : GNUTLS_E_CERTIFICATE_ERROR;
}

static gnutls_datum_t datum_of(const char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static int open_session(struct client_wire *client)
{
    const gnutls_datum_t certificate = datum_of(client->certificate), key = datum_of(client->key);
    const gnutls_datum_t protocol = datum_of("h2");
    int code = gnutls_certificate_allocate_credentials(&client->credentials);
    if (code >= 0)
        code = gnutls_certificate_set_x509_key_mem(client->credentials, &certificate, &key,
                                                   GNUTLS_X509_FMT_PEM);
    if (code >= 0)
        code = gnutls_init(&client->session, GNUTLS_CLIENT | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL |
                                                 GNUTLS_FORCE_CLIENT_CERT | GNUTLS_NO_TICKETS);
    if (code >= 0)
        code = gnutls_priority_set_direct(client->session,
                                          "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2", NULL);
    if (code >= 0)
        code = gnutls_credentials_set(client->session, GNUTLS_CRD_CERTIFICATE, client->credentials);
    if (code < 0)
        return code;
    gnutls_session_set_ptr(client->session, client);
    gnutls_session_set_verify_function(client->session, check_peer);
    gnutls_transport_set_int(client->session, client->wire.socket);
    return gnutls_alpn_set_protocols(client->session, &protocol, 1, 0);
}

static ssize_t shake_hands(struct grpc_wire *wire)
{
    struct client_wire *client = client_of(wire);
    if (client->session == NULL) {
        int fault = 0;
        getsockopt(wire->socket, SOL_SOCKET, SO_ERROR, &fault, &(socklen_t){sizeof fault});
        int code = fault == 0 ? open_session(client) : 0;
        if (fault != 0 || code < 0) {
            error_set(&wire->error, "%s", fault != 0 ? strerror(fault) : gnutls_strerror(code));
            return WIRE_FAILED;
        }
    }
    return translate(client, gnutls_handshake(client->session));
}

static ssize_t read_wire(struct grpc_wire *wire, void *bytes, size_t room)
{
    return translate(client_of(wire), gnutls_record_recv(client_of(wire)->session, bytes, room));
}

static ssize_t write_wire(struct grpc_wire *wire, const void *bytes, size_t length)
{
    return translate(client_of(wire), gnutls_record_send(client_of(wire)->session, bytes, length));
}

static void free_wire(struct grpc_wire *wire)
{
    struct client_wire *client = client_of(wire);
    if (client->session != NULL)
        gnutls_deinit(client->session);
    if (client->credentials != NULL)
        gnutls_certificate_free_credentials(client->credentials);
    close(wire->socket);
    arena_release(&client->arena);
    free(client);
}

static int begin_connecting(const struct grpc_dial *dial, struct error *error)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_STREAM};
    struct addrinfo *address;
    char port[12];
    snprintf(port, sizeof port, "%d", dial->port);
    if (getaddrinfo(dial->ip, port, &hints, &address) != 0) {
        error_set(error, "%s is not an IP address", dial->ip);
        return -1;
    }
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)) {
        error_set(error, "%s", strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(address);
    return fd;
}

struct grpc_wire *grpc_dial(const struct grpc_dial *dial, struct error *error)
{
    int fd = begin_connecting(dial, error);
    if (fd < 0)
        return NULL;
    struct client_wire *client = ALLOC(struct client_wire);
    client->wire = (struct grpc_wire){.socket = fd,
                                      .shake_hands = shake_hands,
                                      .read = read_wire,
                                      .write = write_wire,
                                      .free = free_wire};
    client->fingerprint = arena_text(&client->arena, dial->fingerprint);
    client->certificate = arena_text(&client->arena, dial->certificate);
    client->key = arena_text(&client->arena, dial->key);
    return &client->wire;
}
