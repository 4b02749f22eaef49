/* The manager: reads its settings, wires the core to its edges, and runs until it is told to stop.
 */
#include <signal.h>
#include <sys/random.h>

#include "flags.h"
#include "sluice/base/table_hash.h"
#include "sluice/config.h"
#include "sluice/kube/election.h"
#include "sluice/kube/http_heap.h"
#include "sluice/kube/pump.h"
#include "sluice/kube/timer.h"
#include "sluice/manager.h"
#include "sluice/metrics.h"
#include "sluice/relay.h"
#include "sluice/server/endpoints.h"
#include "sluice/server/gateway.h"
#include "sluice/visibility.h"
#include "sluice/webhook.h"

#ifndef SLUICE_VERSION
#define SLUICE_VERSION "unknown"
#endif
#define EXIT_USAGE 2
/* For the requests in flight at a stop, again for freeing the Lease, and again for the webhooks. */
#define STOP_GRACE (2 * SECOND)

struct program {
    struct flags flags;
    struct logger logger;
    struct ev_loop *loop;
    ev_signal signals[2];
    struct config *config;
    struct kubeconfig *kubeconfig;
    struct metrics *metrics;
    struct manager *manager;
    struct kube *kube;
    struct endpoints *endpoints;
    struct webhook *webhook;
    struct pump *pump;
    struct gateway *gateway;
    struct relay *relay;
    struct election *election;
    bool stopping, failed;
};

static void write_log(void *context, enum log_level level, const char *message)
{
    const struct flags *flags = context;
    struct buffer line = {0};
    log_render(&line, flags->log_format, system_now(), level, message);
    fwrite(line.data, 1, line.length, stderr);
    buffer_release(&line);
}

static struct config *load_config(const char *file, const struct logger *logger,
                                  struct error *error)
{
    char *namespace = kubeconfig_own_namespace();
    struct buffer text = {0};
    struct config *config = NULL;
    if (file == NULL)
        config = config_default(namespace);
    else if (system_read_file(file, &text, error))
        config = config_parse(file, buffer_text(&text), text.length, namespace, logger, error);
    buffer_release(&text);
    free(namespace);
    return config;
}

static bool load_settings(struct program *program, struct error *error)
{
    const char *const *flags = program->flags.values;
    program->config = load_config(flags[FLAG_CONFIG], &program->logger, error);
    if (program->config == NULL ||
        !config_apply_gates(program->config, flags[FLAG_FEATURE_GATES], &program->logger, error))
        return false;
    struct kubeconfig_sources sources = kubeconfig_sources_of_process(flags[FLAG_KUBECONFIG]);
    program->kubeconfig = kubeconfig_load(&sources, &program->logger, error);
    return program->kubeconfig != NULL;
}

static const char *why_unready(void *context)
{
    const struct program *program = context;
    if (program->stopping)
        return "stopping";
    if (!manager_is_synced(program->manager))
        return "the caches have not synced yet";
    return webhook_unready(program->webhook);
}

static void lead(void *context)
{
    struct program *program = context;
    metrics_set_leader(program->metrics, true);
    pump_lead(program->pump);
    webhook_lead(program->webhook);
}

/* What the core has assumed may no longer hold, and only a fresh start forgets it all. */
static void on_lease_lost(void *context, const char *cause)
{
    struct program *program = context;
    log_error(&program->logger, "lost the Lease, since %s; exiting", cause);
    program->stopping = program->failed = true;
}

static void seek_leadership(struct program *program)
{
    const struct config_election *election = &program->config->election;
    if (!election->enabled) {
        kube_lead_until(program->kube, TIME_NEVER);
        lead(program);
        return;
    }
    const struct election_options options = {.lease = {.namespace = election->lease_namespace,
                                                       .name = election->lease_name,
                                                       .duration = election->lease_duration,
                                                       .renew_deadline = election->renew_deadline,
                                                       .retry_period = election->retry_period},
                                             .won = lead,
                                             .lost = on_lease_lost,
                                             .context = program};
    program->election = election_new(program->kube, &options);
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    (void)loop, (void)events;
    struct program *program = watcher->data;
    log_info(&program->logger, "stopping on SIG%s", sigabbrev_np(watcher->signum));
    program->stopping = true;
}

static void handle_signals(struct program *program)
{
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < ARRAY_LENGTH(program->signals); i++) {
        ev_signal_init(&program->signals[i], on_signal, i == 0 ? SIGTERM : SIGINT);
        program->signals[i].data = program;
        ev_signal_start(program->loop, &program->signals[i]);
    }
}

static bool start(struct program *program, struct error *error)
{
    const struct config *config = program->config;
    handle_signals(program);
    log_info(&program->logger, "sluice %s, for the API server at %s", SLUICE_VERSION,
             program->kubeconfig->server);
    program->metrics = metrics_new(config, SLUICE_VERSION);
    program->manager = manager_new(&config->settings, &program->logger);
    manager_observe(program->manager, metrics_observer(program->metrics));
    program->kube = kube_new(&(struct kube_options){.loop = program->loop,
                                                    .config = program->kubeconfig,
                                                    .logger = &program->logger,
                                                    .user_agent = "sluice/" SLUICE_VERSION,
                                                    .metrics = program->metrics});
    const struct endpoints_options endpoints = {
        .config = config,
        .kube = program->kube,
        .manager = program->manager,
        .metrics_secure = flags_is_on(&program->flags, FLAG_METRICS_SECURE, true),
        .metrics_certificate_folder = program->flags.values[FLAG_METRICS_CERT_PATH],
        .unready = why_unready,
        .context = program};
    program->endpoints = endpoints_new(&endpoints, error);
    if (program->endpoints == NULL)
        return false;
    program->webhook = webhook_new(config, program->kube, program->manager, error);
    if (program->webhook == NULL)
        return false;
    program->pump = pump_new(program->kube, program->manager,
                             limiter_make(config->client.qps, config->client.burst));
    if (!visibility_open(config, program->kube, program->manager, &program->gateway, error))
        return false;
    const struct relay_options relay = {.config = config,
                                        .kube = program->kube,
                                        .manager = program->manager,
                                        .pump = program->pump,
                                        .gateway = program->gateway};
    program->relay = relay_new(&relay, error);
    if (program->relay == NULL)
        return false;
    seek_leadership(program);
    return true;
}

static void on_grace_over(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)timer, (void)events;
}

static bool run_briefly(const struct program *program, bool (*until)(const struct program *))
{
    ev_timer grace;
    timer_prepare(&grace, on_grace_over, NULL);
    timer_arm(program->loop, &grace, STOP_GRACE);
    while (!until(program) && ev_is_active(&grace))
        ev_run(program->loop, EVRUN_ONCE);
    ev_timer_stop(program->loop, &grace);
    return until(program);
}

static bool is_drained(const struct program *program)
{
    return pump_in_flight(program->pump) == 0;
}

static bool has_resigned(const struct program *program)
{
    return election_is_over(program->election);
}

static void stop_leading(struct program *program)
{
    pump_stop(program->pump);
    bool drained = !program->failed && run_briefly(program, is_drained);
    if (program->failed || program->election == NULL)
        return;
    /* A write that is still on its way could land behind the next leader's back. */
    if (drained)
        election_resign(program->election);
    if (!drained || !run_briefly(program, has_resigned))
        log_warning(&program->logger, "the API server is slow to answer; the Lease must expire");
}

static bool has_wound_down(const struct program *program)
{
    return webhook_wind_down(program->webhook);
}

static void run(struct program *program)
{
    while (!program->stopping)
        ev_run(program->loop, EVRUN_ONCE);
    stop_leading(program);
    /* The API server keeps its connections, and would fail a Job whose review was cut off. */
    if (!program->failed)
        run_briefly(program, has_wound_down);
}

static void release(struct program *program)
{
    election_free(program->election);
    relay_free(program->relay);
    gateway_free(program->gateway);
    pump_free(program->pump);
    webhook_free(program->webhook);
    endpoints_free(program->endpoints);
    kube_free(program->kube);
    manager_free(program->manager);
    metrics_free(program->metrics);
    kubeconfig_free(program->kubeconfig);
    config_free(program->config);
    ev_loop_destroy(program->loop);
}

static bool draw_table_secret(struct error *error)
{
    uint8_t secret[TABLE_SECRET_BYTES];
    if (getrandom(secret, sizeof(secret), 0) != (ssize_t)sizeof(secret))
        return error_set(error, "cannot get random bytes from the kernel");
    table_hash_set_secret(secret);
    return true;
}

int main(int count, char **arguments)
{
    struct program program = {0};
    struct error error;
    program.logger = (struct logger){.sink = write_log, .context = &program.flags};
    if (!flags_parse(count, arguments, &program.flags, &error)) {
        log_error(&program.logger, "%s; see sluice --help", error.message);
        return EXIT_USAGE;
    }
    if (flags_is_on(&program.flags, FLAG_HELP, false)) {
        flags_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (flags_is_on(&program.flags, FLAG_VERSION, false)) {
        puts("sluice " SLUICE_VERSION);
        return EXIT_SUCCESS;
    }
    program.logger.level = program.flags.log_level;
    flags_warn(&program.flags, &program.logger);
    http_heap_install();
    program.loop = ev_default_loop(EVFLAG_NOENV);
    bool started = program.loop != NULL || error_set(&error, "cannot start the event loop");
    started = started && draw_table_secret(&error) && load_settings(&program, &error) &&
              start(&program, &error);
    if (started)
        run(&program);
    else
        log_error(&program.logger, "%s", error.message);
    release(&program);
    return started && !program.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
