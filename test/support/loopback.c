/* Loopback sockets and a kept log, for tests that turn libev's loop themselves. */
#include "support/loopback.h"

#include <errno.h>
#include <netinet/in.h>

void loopback_turn(void)
{
    ev_run(EV_DEFAULT, EVRUN_NOWAIT);
    usleep(50);
}

static struct sockaddr_in address_of(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

int loopback_listen(int *port)
{
    struct sockaddr_in address = address_of(0);
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 64) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    *port = ntohs(address.sin_port);
    return listener;
}

int loopback_connect(int port)
{
    struct sockaddr_in address = address_of(port);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    return connection;
}

void loopback_send(int socket, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t count = send(socket, text, left, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN)
            return;
        if (count < 0) {
            loopback_turn();
            continue;
        }
        text += count;
        left -= count;
    }
}

bool loopback_receive(int socket, struct buffer *out)
{
    char chunk[65536];
    ssize_t count;
    while ((count = recv(socket, chunk, sizeof chunk, MSG_DONTWAIT)) > 0)
        buffer_append(out, chunk, count);
    return count < 0 && errno == EAGAIN;
}

static void keep_line(void *lines, enum log_level level, const char *message)
{
    (void)level;
    buffer_format(lines, "%s\n", message);
}

struct logger loopback_logger(struct buffer *lines)
{
    return (struct logger){LOG_LEVEL_INFO, keep_line, lines};
}
