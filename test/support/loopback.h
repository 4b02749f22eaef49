/* Loopback sockets and a kept log, for tests that turn libev's loop themselves. */
#ifndef SLUICE_TEST_LOOPBACK_H
#define SLUICE_TEST_LOOPBACK_H
#include <ev.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/unit.h"

/* A condition that never comes true runs into the test's timeout. */
#define RUN_UNTIL(condition)                                                                       \
    while (!(condition))                                                                           \
    loopback_turn()
#define ASSERT_HOLDS(text, part)                                                                   \
    ck_assert_msg(strstr(text, part) != NULL, "'%s' is not in '%.1500s'", part, text)

void loopback_turn(void);
/* The listener does not block. */
int loopback_listen(int *port);
int loopback_connect(int port);
/* Turns the loop while the socket is full. Stops early if the other end has closed. */
void loopback_send(int socket, const char *text);
/* Appends what has arrived. Returns false once the other end has closed. */
bool loopback_receive(int socket, struct buffer *out);
/* Appends each line above debug level to lines. */
struct logger loopback_logger(struct buffer *lines);
#endif
