/* The pod's key and certificate, and the TLS that admits only this pod's client. */
#ifndef SLUICE_EXECUTOR_IDENTITY_H
#define SLUICE_EXECUTOR_IDENTITY_H
#include "sluice/executor.h"
#include "sluice/grpc/wire.h"

#define IDENTITY_KEY_FILE "key.pem"
#define IDENTITY_CERTIFICATE_FILE "certificate.pem"

struct identity;

struct identity_text {
    char key[512], certificate[1024]; /* PEM */
    char fingerprint[65];
};

bool identity_make(struct identity_text *text, struct error *error);
/* Deletes the key's file, so that no job finds it. */
struct identity *identity_load(const struct executor_options *options, struct error *error);
/* After its wires. Accepts NULL. */
void identity_free(struct identity *identity);
/* Takes an accepted socket. */
struct grpc_wire *identity_wrap(struct identity *identity, int socket);
#endif
