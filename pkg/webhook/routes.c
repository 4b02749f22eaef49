/* Answers the API server's requests for a review over HTTP. */
#include "sluice/webhook/routes.h"

#include "sluice/kube/system.h"
#include "sluice/metrics.h"
#include "sluice/server.h"

static void answer(struct webhook_routes *routes, enum webhook_phase phase,
                   struct exchange *exchange)
{
    int64_t start = system_uptime();
    const struct buffer *body = exchange_body(exchange);
    struct buffer out = {0};
    struct error error;
    routes->view.arrival = MAX_OF(system_now(), routes->view.arrival + 1);
    unsigned status = 200;
    if (!routes->can_decide(routes->context)) {
        status = 503;
        error_set(&error, "the caches have not synced yet");
    } else if (!webhook_review(&routes->view, phase, buffer_text(body), body->length, &out,
                               &error)) {
        status = 400;
    }
    metrics_record_webhook(routes->metrics, exchange_path(exchange), (int)status,
                           system_uptime() - start);
    if (status == 200)
        exchange_reply(exchange, status, "application/json", &out);
    else
        exchange_reply_text(exchange, status, error.message);
    buffer_release(&out);
}

static void mutate(void *routes, struct exchange *exchange)
{
    answer(routes, WEBHOOK_MUTATE, exchange);
}

static void validate(void *routes, struct exchange *exchange)
{
    answer(routes, WEBHOOK_VALIDATE, exchange);
}

static void validate_child(void *routes, struct exchange *exchange)
{
    answer(routes, WEBHOOK_VALIDATE_CHILD, exchange);
}

void webhook_routes_add(struct webhook_routes *routes, struct server *server)
{
    /* The object decides which rules apply. "job" and "quota" only keep the metrics apart. */
    server_route(server, "POST", "/mutate-job", mutate, routes);
    server_route(server, "POST", "/mutate-quota", mutate, routes);
    server_route(server, "POST", "/validate-job", validate, routes);
    server_route(server, "POST", "/validate-quota", validate, routes);
    server_route(server, "POST", WEBHOOK_CHILD_PATH, validate_child, routes);
}
