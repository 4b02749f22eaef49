/* The program inside a runner pod. Its protocol is pkg/grpc/executor.proto. */
#ifndef SLUICE_EXECUTOR_H
#define SLUICE_EXECUTOR_H
#include "sluice/base.h"

/*
 * Copies the running program into folder, makes the pod's key and certificate beside it, and
 * writes the certificate's SHA-256 to the file report.
 */
bool executor_install(const char *folder, const char *report, struct error *error);

struct executor_options {
    const char *folder; /* as installed */
    const char *host;   /* NULL for every address */
    int port;           /* 0 for any free one */
    const char *pod_uid;
    const char *authority; /* base64 of a certificate, in PEM or DER */
};

/* Serves until SIGTERM or SIGINT. It takes the key out of folder, so it works only once. */
bool executor_serve(const struct executor_options *options, struct error *error);
#endif
