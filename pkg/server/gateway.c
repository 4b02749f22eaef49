/* Takes a caller from the port to a route's handler, and asks the API server what they may do. */
#include "guest.h"
#include "sluice/kube/pass.h"

#define CALL_PATIENCE (4 * SECOND)
#define STRANGERS_PER_SECOND 50
#define STRANGER_BURST 200

struct gateway_route {
    struct gateway *gateway;
    visit_handler *handler;
    void *context;
};

static void reply_with(struct visit *visit, unsigned status, const struct json *body)
{
    struct buffer text = {0};
    json_write(&text, body);
    exchange_reply(visit->exchange, status, "application/json", &text);
}

void visit_reply(struct visit *visit, const struct json *body)
{
    reply_with(visit, 200, body);
}

static const char *reason_for(unsigned status)
{
    static const struct {
        unsigned status;
        const char *reason;
    } reasons[] = {{400, "BadRequest"}, {401, "Unauthorized"},    {403, "Forbidden"},
                   {404, "NotFound"},   {429, "TooManyRequests"}, {503, "ServiceUnavailable"}};
    for (size_t i = 0; i < ARRAY_LENGTH(reasons); i++)
        if (reasons[i].status == status)
            return reasons[i].reason;
    return "";
}

void visit_refuse(struct visit *visit, unsigned status, const char *format, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    struct json *body = json_new(&visit->arena, JSON_OBJECT);
    json_put_text(body, "apiVersion", "v1");
    json_put_text(body, "kind", "Status");
    json_put_text(body, "status", "Failure");
    json_put_text(body, "message", buffer_text(&message));
    json_put_text(body, "reason", reason_for(status));
    json_put_text(json_open_object(body, "details"), "kind", GATEWAY_STATUS_KIND);
    json_put_int(body, "code", status);
    buffer_release(&message);
    reply_with(visit, status, body);
}

static void on_heard(void *context, const struct reply *reply)
{
    struct guest *guest = context;
    guest->call = NULL;
    list_remove(&guest->link);
    guest->heard(guest, reply);
}

void guest_call(struct guest *guest, struct kube_request request, const struct json *body,
                void (*heard)(struct guest *guest, const struct reply *reply))
{
    struct buffer text = {0};
    if (body != NULL)
        json_write(&text, body);
    request.body = text.data;
    request.patience = CALL_PATIENCE;
    request.done = on_heard;
    request.context = guest;
    guest->heard = heard;
    guest->call = kube_call(guest->gateway->kube, &request);
    list_append(&guest->gateway->calling, &guest->link);
    buffer_release(&text);
}

bool guest_may_call(struct guest *guest)
{
    struct limiter *limiter = &guest->gateway->limiter;
    int64_t now = system_uptime();
    if (limiter_wait(limiter, now) > 0) {
        visit_refuse(&guest->visit, 429, "too many callers; try again shortly");
        return false;
    }
    limiter_take(limiter, now);
    return true;
}

void guest_give_up(struct guest *guest, const char *action, const struct reply *reply)
{
    kube_trouble_note(guest->gateway->kube, &guest->gateway->trouble, action, reply);
    visit_refuse(&guest->visit, 503, "the manager cannot %s; see its log", action);
}

static void forbid(struct guest *guest)
{
    struct visit *visit = &guest->visit;
    const struct access *access = &guest->access;
    visit_refuse(visit, 403, "user \"%s\" cannot %s %s%s%s%s%s %s",
                 json_text(json_get(visit->user, "username")), access->verb, access->resource,
                 text_is_empty(access->group) ? "" : ".", access->group ? access->group : "",
                 access->subresource ? "/" : "", access->subresource ? access->subresource : "",
                 access->namespace
                     ? arena_format(&visit->arena, "in the namespace \"%s\"", access->namespace)
                     : "at the cluster scope");
}

static void on_access_reviewed(struct guest *guest, const struct reply *reply)
{
    if (!kube_succeeded(reply)) {
        guest_give_up(guest, "create a SubjectAccessReview", reply);
        return;
    }
    guest->visit.allowed = json_bool(json_at(reply->body, "status.allowed"), false);
    if (guest->visit.allowed || !guest->required)
        guest->next(&guest->visit);
    else
        forbid(guest);
}

static void review_access(struct visit *visit, const struct access *access, bool required,
                          visit_handler *next)
{
    struct guest *guest = CONTAINER_OF(visit, struct guest, visit);
    struct arena *arena = &visit->arena;
    guest->next = next;
    guest->required = required;
    guest->access = (struct access){.verb = arena_text(arena, access->verb),
                                    .group = arena_text(arena, access->group),
                                    .resource = arena_text(arena, access->resource),
                                    .subresource = arena_text(arena, access->subresource),
                                    .namespace = arena_text(arena, access->namespace)};
    struct json *review = json_new(arena, JSON_OBJECT);
    struct json *spec = json_open_object(review, "spec");
    json_put(spec, "user", json_get(visit->user, "username"));
    json_put(spec, "uid", json_get(visit->user, "uid"));
    json_put(spec, "groups", json_get(visit->user, "groups"));
    json_put(spec, "extra", json_get(visit->user, "extra"));
    struct json *attributes = json_open_object(spec, "resourceAttributes");
    json_put_text(attributes, "verb", access->verb);
    json_put_text(attributes, "group", access->group);
    json_put_text(attributes, "resource", access->resource);
    json_put_text(attributes, "subresource", access->subresource);
    json_put_text(attributes, "namespace", access->namespace);
    json_put_text(attributes, "name", access->name);
    guest_call(guest,
               (struct kube_request){.method = "POST",
                                     .path = "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                                     .resource = "subjectaccessreviews"},
               review, on_access_reviewed);
}

void visit_ask(struct visit *visit, const struct access *access, visit_handler *next)
{
    review_access(visit, access, false, next);
}

void visit_require(struct visit *visit, const struct access *access, visit_handler *next)
{
    review_access(visit, access, true, next);
}

static void see_out(void *context)
{
    struct guest *guest = context;
    kube_cancel(guest->call);
    list_remove(&guest->link);
    arena_release(&guest->visit.arena);
    free(guest);
}

static void receive(void *context, struct exchange *exchange)
{
    const struct gateway_route *route = context;
    struct guest *guest = ALLOC(struct guest);
    *guest = (struct guest){.visit = {.exchange = exchange, .context = route->context},
                            .gateway = route->gateway,
                            .next = route->handler};
    exchange_on_reply(exchange, see_out, guest);
    const char *pass = exchange_header(exchange, PASS_HEADER);
    if (pass != NULL)
        guest_check_pass(guest, pass);
    else if (exchange_has_certificate(exchange))
        guest_check_front_proxy(guest);
    else
        visit_refuse(&guest->visit, 401, "a Pass, or the front proxy's certificate, is required");
}

void gateway_route(struct gateway *gateway, const char *path, visit_handler *handler, void *context)
{
    struct gateway_route *route = ARENA_NEW(&gateway->routes, struct gateway_route, 1);
    *route = (struct gateway_route){gateway, handler, context};
    server_route(gateway->server, "GET", path, receive, route);
}

struct server *gateway_server(const struct gateway *gateway)
{
    return gateway->server;
}

struct gateway *gateway_new(struct kube *kube, struct server_options options, struct error *error)
{
    options.loop = kube_loop(kube);
    options.logger = kube_logger(kube);
    options.tls = options.asks_for_certificate = true;
    struct server *server = server_new(&options, error);
    if (server == NULL || !server_sign_own_certificate(server, GATEWAY_SERVICE, error)) {
        server_free(server);
        return NULL;
    }
    struct gateway *gateway = ALLOC(struct gateway);
    *gateway = (struct gateway){.kube = kube,
                                .server = server,
                                .limiter = limiter_make(STRANGERS_PER_SECOND, STRANGER_BURST)};
    passes_start_sweeping(gateway);
    return gateway;
}

void gateway_free(struct gateway *gateway)
{
    if (gateway == NULL)
        return;
    passes_stop_sweeping(gateway);
    ev_timer_stop(kube_loop(gateway->kube), &gateway->turn);
    const struct list *lists[] = {&gateway->calling, &gateway->waiting};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        LIST_FOR_EACH (struct guest, guest, lists[i], link)
            visit_refuse(&guest->visit, 503, "the manager is stopping");
    server_free(gateway->server);
    arena_release(&gateway->front_proxy_arena);
    arena_release(&gateway->routes);
    free(gateway);
}
