/* Opens a listening socket. */
#ifndef SLUICE_SERVER_LISTENER_H
#define SLUICE_SERVER_LISTENER_H
#include "sluice/base.h"

/* Returns the socket, or -1. An empty host is every address. A *port of 0 gets a free one. */
int listener_open(const char *host, int *port, struct error *error);
#endif
