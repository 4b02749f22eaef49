/* The manager as a child process, listening on loopback. */
#ifndef RUNNER_PROCESS_H
#define RUNNER_PROCESS_H
#include <ev.h>

#include "sluice/json.h"

#define POLL_INTERVAL (15 * MILLISECOND)

struct process {
    struct ev_loop *loop;
    const char *binary, *kubeconfig;
    bool verbose;
    char *folder; /* holds its Configuration and its log */
    ev_child child;
    bool running;
    int health_port, metrics_port;
    int webhook_port; /* 0: it serves no webhooks */
};

/* The caller sets the first four members. */
bool process_init(struct process *process, struct error *error);
void process_release(struct process *process);
/* Chooses a port for the webhooks, which it keeps across restarts. */
bool process_serve_webhooks(struct process *process, struct error *error);
/* Returns once it answers /readyz. configuration may be NULL. */
bool process_start(struct process *process, const struct json *configuration, struct error *error);
/* Fails if it has exited by itself, or ends otherwise than the signal should end it. */
bool process_stop(struct process *process, int signal, struct error *error);
/* Lets time pass, and fails if the process exits meanwhile. */
bool process_watch(struct process *process, int64_t duration, struct error *error);
bool process_scrape(const struct process *process, struct buffer *page, struct error *error);
#endif
