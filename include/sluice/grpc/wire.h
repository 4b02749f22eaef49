/*
 * TLS on a socket that never blocks. The manager's end is GnuTLS, like the rest of it; the
 * executor's is Mbed TLS, which links statically.
 */
#ifndef SLUICE_GRPC_WIRE_H
#define SLUICE_GRPC_WIRE_H
#include <sys/types.h>

#include "sluice/base.h"

/* The most that one TLS record holds. */
#define WIRE_RECORD_BYTES ((size_t)16 << 10)

enum { WIRE_FAILED = -1, WIRE_WANTS_READ = -2, WIRE_WANTS_WRITE = -3 };

/* Each operation gives a count, or one of the above. A write that waits is repeated unchanged. */
struct grpc_wire {
    int socket;
    struct error error; /* after WIRE_FAILED */
    ssize_t (*shake_hands)(struct grpc_wire *wire);
    ssize_t (*read)(struct grpc_wire *wire, void *bytes, size_t room);
    ssize_t (*write)(struct grpc_wire *wire, const void *bytes, size_t length);
    void (*free)(struct grpc_wire *wire); /* and closes the socket */
};

struct grpc_dial {
    const char *ip;
    int port;
    const char *fingerprint;       /* the SHA-256, in hex, of the only certificate to accept */
    const char *certificate, *key; /* PEM, to show */
};

/* Begins to connect. Copies what it needs. */
struct grpc_wire *grpc_dial(const struct grpc_dial *dial, struct error *error);
#endif
