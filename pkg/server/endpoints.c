/* Serves the liveness and readiness probes, and the metrics to those who may read them. */
#include "sluice/server/endpoints.h"

#include <strings.h>
#include <unistd.h>

#include "sluice/kube/review.h"
#include "sluice/kube/timer.h"
#include "sluice/metrics.h"
#include "sluice/server.h"

#define METRICS_PATH "/metrics"
#define KUEUE_CERTIFICATE_FOLDER "/etc/kueue/metrics/certs"

struct endpoints {
    struct endpoints_options options;
    struct server *health, *metrics;
    struct reviewer *reviewer;
    struct list gathering; /* of struct scrape_visit */
    ev_timer turn;
};

struct scrape_visit {
    struct endpoints *endpoints;
    struct exchange *exchange;
    struct link link;
    struct metrics_scrape *scrape;
};

static void serve_liveness(void *context, struct exchange *exchange)
{
    (void)context;
    struct buffer body = {0};
    buffer_add(&body, "ok");
    exchange_reply(exchange, 200, "text/plain; charset=utf-8", &body);
}

static void serve_readiness(void *context, struct exchange *exchange)
{
    const struct endpoints_options *options = &((struct endpoints *)context)->options;
    const char *cause = options->unready(options->context);
    if (cause != NULL)
        exchange_reply_text(exchange, 503, cause);
    else
        serve_liveness(context, exchange);
}

static bool next_piece(void *scrape, struct buffer *out)
{
    return metrics_scrape_next(scrape, out);
}

static void end_scrape(void *scrape)
{
    metrics_scrape_free(scrape);
}

/* One step of one scrape on each turn of the loop. */
static void on_turn(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct endpoints *endpoints = timer->data;
    struct scrape_visit *visit = LIST_ITEM(endpoints->gathering.first, struct scrape_visit, link);
    if (visit->scrape == NULL)
        visit->scrape = metrics_scrape_manager(kube_metrics(endpoints->options.kube),
                                               endpoints->options.manager);
    if (!metrics_scrape_gather(visit->scrape)) {
        list_remove(&visit->link);
        exchange_reply_from(visit->exchange, METRICS_CONTENT_TYPE,
                            (struct body_source){next_piece, end_scrape, visit->scrape});
        free(visit);
    }
    if (endpoints->gathering.count > 0)
        timer_arm(loop, timer, 0);
}

static void serve_metrics(void *context, struct exchange *exchange)
{
    struct endpoints *endpoints = context;
    struct scrape_visit *visit = ALLOC(struct scrape_visit);
    visit->exchange = exchange;
    list_append(&endpoints->gathering, &visit->link);
    timer_arm(kube_loop(endpoints->options.kube), &endpoints->turn, 0);
}

static void on_verdict(void *context, unsigned status, const char *message)
{
    struct scrape_visit *visit = context;
    if (status == 200)
        serve_metrics(visit->endpoints, visit->exchange);
    else
        exchange_reply_text(visit->exchange, status, message);
    free(visit);
}

static void guard_metrics(void *context, struct exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *header = exchange_header(exchange, "Authorization"), *token = "";
    if (header != NULL && strncasecmp(header, scheme, strlen(scheme)) == 0)
        token = header + strlen(scheme);
    token += strspn(token, " ");
    if (token[0] == '\0') {
        exchange_reply_text(exchange, 401, "a bearer token is required");
        return;
    }
    struct scrape_visit *visit = ALLOC(struct scrape_visit);
    *visit = (struct scrape_visit){.endpoints = context, .exchange = exchange};
    reviewer_check(visit->endpoints->reviewer, token, on_verdict, visit);
}

static bool provide_certificate(struct endpoints *endpoints, struct error *error)
{
    const struct endpoints_options *options = &endpoints->options;
    const char *folder = options->metrics_certificate_folder;
    if (folder == NULL && !options->config->certificates.self_managed) {
        if (access(KUEUE_CERTIFICATE_FOLDER "/tls.crt", F_OK) == 0)
            folder = KUEUE_CERTIFICATE_FOLDER;
        else
            log_info(kube_logger(options->kube),
                     "the metrics certificate is self-signed, since there is none in %s",
                     KUEUE_CERTIFICATE_FOLDER);
    }
    if (folder == NULL)
        return server_sign_own_certificate(endpoints->metrics, "sluice-metrics", error);
    char *chain_file = text_format("%s/tls.crt", folder);
    char *key_file = text_format("%s/tls.key", folder);
    bool ok = server_follow_certificate(endpoints->metrics, chain_file, key_file, error);
    free(chain_file);
    free(key_file);
    return ok || error_prefix(error, "the metrics certificate: ");
}

static struct server *open_port(const struct endpoints_options *options, const char *what,
                                const struct config_address *address, bool tls, struct error *error)
{
    const struct logger *logger = kube_logger(options->kube);
    struct server *server =
        server_new(&(struct server_options){.loop = kube_loop(options->kube),
                                            .logger = logger,
                                            .host = address->host,
                                            .port = (int)address->port,
                                            .tls = tls,
                                            .tls13_only = options->config->tls13_only},
                   error);
    if (server != NULL)
        log_info(logger, "serving %s over %s on port %d", what, tls ? "HTTPS" : "HTTP",
                 server_port(server));
    return server;
}

static bool open_health(struct endpoints *endpoints, struct error *error)
{
    const struct config_health *health = &endpoints->options.config->health;
    if (!health->address.enabled)
        return true;
    endpoints->health = open_port(&endpoints->options, "probes", &health->address, false, error);
    if (endpoints->health == NULL)
        return error_prefix(error, "health.healthProbeBindAddress: ");
    server_route(endpoints->health, "GET", health->liveness_path, serve_liveness, endpoints);
    server_route(endpoints->health, "GET", health->readiness_path, serve_readiness, endpoints);
    return true;
}

static bool open_metrics(struct endpoints *endpoints, struct error *error)
{
    const struct config_address *address = &endpoints->options.config->metrics.address;
    bool secure = endpoints->options.metrics_secure;
    if (!address->enabled)
        return true;
    endpoints->metrics = open_port(&endpoints->options, "metrics", address, secure, error);
    if (endpoints->metrics == NULL)
        return error_prefix(error, "metrics.bindAddress: ");
    server_route(endpoints->metrics, "GET", METRICS_PATH, secure ? guard_metrics : serve_metrics,
                 endpoints);
    return !secure || provide_certificate(endpoints, error);
}

struct endpoints *endpoints_new(const struct endpoints_options *options, struct error *error)
{
    struct endpoints *endpoints = ALLOC(struct endpoints);
    endpoints->options = *options;
    timer_prepare(&endpoints->turn, on_turn, endpoints);
    endpoints->reviewer = reviewer_new(options->kube, METRICS_PATH);
    if (open_health(endpoints, error) && open_metrics(endpoints, error))
        return endpoints;
    endpoints_free(endpoints);
    return NULL;
}

void endpoints_free(struct endpoints *endpoints)
{
    if (endpoints == NULL)
        return;
    reviewer_free(endpoints->reviewer);
    ev_timer_stop(kube_loop(endpoints->options.kube), &endpoints->turn);
    LIST_FOR_EACH (struct scrape_visit, visit, &endpoints->gathering, link) {
        exchange_reply_text(visit->exchange, 503, "the manager is stopping");
        metrics_scrape_free(visit->scrape);
        free(visit);
    }
    server_free(endpoints->metrics);
    server_free(endpoints->health);
    free(endpoints);
}
