/* The connection to the API server, and calls that wait for their reply. */
#include "client.h"

#include <signal.h>

#include "output.h"
#include "sluice/kube/timer.h"

#define PAGE_SIZE "500"
#define MOST_TRIES 10
#define COMPLETION_PATIENCE (3 * SECOND)
#define METADATA_ONLY                                                                              \
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

struct cli_connection {
    struct kubeconfig *config;
    struct kube *kube; /* NULL if the kubeconfig cannot be used */
    struct error fault;
    int64_t patience;
    struct logger logger; /* silent at first, since a command reports its own calls */
};

static bool add_header(struct cli *cli, struct vector *headers, const char *flag, const char *name)
{
    const char *value;
    for (size_t i = 0; (value = cli_flag_at(cli, flag, i)) != NULL; i++) {
        if (value[0] == '\0' || strpbrk(value, "\r\n") != NULL)
            return error_set(&cli->connection->fault, "--%s is empty, or holds a line break", flag);
        vector_push(headers, arena_format(&cli->arena, "%s: %s", name, value));
    }
    return true;
}

static bool impersonate(struct cli *cli)
{
    if (cli_flag(cli, "as") == NULL)
        return cli_flag(cli, "as-group") == NULL ||
               error_set(&cli->connection->fault, "--as-group needs --as");
    struct vector headers = {0};
    bool ok = add_header(cli, &headers, "as", "Impersonate-User") &&
              add_header(cli, &headers, "as-group", "Impersonate-Group");
    const char **list = ARENA_NEW(&cli->arena, const char *, headers.count + 1);
    for (size_t i = 0; i < headers.count; i++)
        list[i] = headers.items[i];
    cli->connection->config->headers = list;
    vector_release(&headers);
    return ok;
}

static bool read_patience(struct cli *cli)
{
    struct cli_connection *connection = cli->connection;
    const char *text = cli_flag(cli, "request-timeout");
    connection->patience = cli->completing != NULL ? COMPLETION_PATIENCE : 0;
    if (text == NULL)
        return true;
    if (text[strspn(text, "0123456789")] == '\0')
        text = arena_format(&cli->arena, "%ss", text);
    return (duration_parse(text, &connection->patience, &connection->fault) &&
            connection->patience >= 0) ||
           error_set(&connection->fault, "--request-timeout is a duration such as 10s, not \"%s\"",
                     cli_flag(cli, "request-timeout"));
}

static struct cli_connection *connection_of(struct cli *cli)
{
    if (cli->connection != NULL)
        return cli->connection;
    struct cli_connection *connection = cli->connection = ALLOC(struct cli_connection);
    struct kubeconfig_sources sources = kubeconfig_sources_of_process(cli_flag(cli, "kubeconfig"));
    sources.context = cli_flag(cli, "context");
    connection->config = kubeconfig_load(&sources, &cli->logger, &connection->fault);
    if (connection->config == NULL || !impersonate(cli) || !read_patience(cli))
        return connection;
    signal(SIGPIPE, SIG_IGN);
    connection->kube = kube_new(&(struct kube_options){
        .loop = ev_default_loop(EVFLAG_NOENV),
        .config = connection->config,
        .logger = &connection->logger,
        .user_agent = arena_format(&cli->arena, "kubectl-sluice/%s", cli->version)});
    return connection;
}

struct kube *cli_kube(struct cli *cli)
{
    struct cli_connection *connection = connection_of(cli);
    if (connection->kube == NULL)
        cli_fail(cli, CLI_FAILED, "%s", connection->fault.message);
    return connection->kube;
}

void cli_disconnect(struct cli *cli)
{
    struct cli_connection *connection = cli->connection;
    if (connection == NULL)
        return;
    if (connection->kube != NULL) {
        struct ev_loop *loop = kube_loop(connection->kube);
        kube_free(connection->kube);
        ev_loop_destroy(loop);
    }
    kubeconfig_free(connection->config);
    free(connection);
    cli->connection = NULL;
}

const char *cli_namespace(struct cli *cli)
{
    if (!text_is_empty(cli_flag(cli, "namespace")))
        return cli_flag(cli, "namespace");
    const struct kubeconfig *config = connection_of(cli)->config;
    if (config != NULL && !text_is_empty(config->namespace))
        return config->namespace;
    char *own = kubeconfig_own_namespace();
    const char *namespace = own != NULL ? arena_text(&cli->arena, own) : "default";
    free(own);
    return namespace;
}

const char *cli_scope(struct cli *cli)
{
    return cli_switch(cli, "all-namespaces") ? NULL : cli_namespace(cli);
}

void cli_report_outages(struct cli *cli)
{
    cli->connection->logger = cli->logger;
}

void cli_turn(struct cli *cli)
{
    ev_run(kube_loop(cli->connection->kube), EVRUN_ONCE);
}

struct wait {
    struct cli *cli;
    const struct kube_request *request;
    struct reply reply;
    bool over;
};

static void on_item(void *context, const struct json *item)
{
    const struct kube_request *request = ((struct wait *)context)->request;
    request->item(request->context, item);
}

static void on_bytes(void *context, const char *bytes, size_t length)
{
    const struct kube_request *request = ((struct wait *)context)->request;
    request->bytes(request->context, bytes, length);
}

static void on_done(void *context, const struct reply *reply)
{
    struct wait *wait = context;
    wait->reply = *reply;
    wait->reply.body = json_copy(&wait->cli->arena, reply->body);
    wait->reply.failure = arena_text(&wait->cli->arena, reply->failure);
    wait->over = true;
}

static void on_rested(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)timer, (void)events;
}

void cli_rest(struct cli *cli, int64_t duration)
{
    ev_timer timer;
    timer_prepare(&timer, on_rested, NULL);
    timer_arm(kube_loop(cli->connection->kube), &timer, duration);
    while (ev_is_active(&timer))
        cli_turn(cli);
}

struct reply cli_call(struct cli *cli, struct kube_request request)
{
    struct cli_connection *connection = connection_of(cli);
    if (connection->kube == NULL)
        return (struct reply){.failure = connection->fault.message};
    struct wait wait = {.cli = cli, .request = &request};
    struct kube_request sent = request;
    sent.resource = "objects";
    sent.patience = request.patience != 0 ? request.patience : connection->patience;
    sent.item = request.item != NULL ? on_item : NULL;
    sent.bytes = request.bytes != NULL ? on_bytes : NULL;
    sent.opened = NULL;
    sent.done = on_done;
    sent.context = &wait;
    for (int tries = 1;; tries++) {
        wait.over = false;
        /* The loop's clock stood still while the command worked or asked. */
        ev_now_update(kube_loop(connection->kube));
        kube_call(connection->kube, &sent);
        while (!wait.over)
            cli_turn(cli);
        if (wait.reply.status != 429 || tries == MOST_TRIES)
            return wait.reply;
        cli_rest(cli, MAX_OF(wait.reply.retry_after, SECOND));
    }
}

struct reply cli_send(struct cli *cli, const char *method, const char *path,
                      const struct json *body)
{
    struct buffer text = {0};
    if (body != NULL)
        json_write(&text, body);
    struct reply reply =
        cli_call(cli, (struct kube_request){.method = method, .path = path, .body = text.data});
    buffer_release(&text);
    return reply;
}

static int exit_code_of(const struct reply *reply)
{
    switch (reply->status) {
    case 401:
    case 403:
        return CLI_FORBIDDEN;
    case 404:
        return CLI_NOT_FOUND;
    case 0:
    case 502:
    case 503:
    case 504:
        return CLI_UNREACHABLE;
    default:
        return CLI_FAILED;
    }
}

int cli_fail_reply(struct cli *cli, const struct reply *reply, const char *format, ...)
{
    if (cli_kube(cli) == NULL)
        return cli->failure;
    struct buffer action = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&action, format, arguments);
    va_end(arguments);
    struct error cause;
    kube_explain(reply, &cause);
    cli_fail(cli, exit_code_of(reply), "%s: %s", buffer_text(&action), cause.message);
    buffer_release(&action);
    return cli->failure;
}

void cli_add_query(struct buffer *path, const char *name, const char *value)
{
    if (text_is_empty(value))
        return;
    buffer_format(path, "%c%s=", strchr(buffer_text(path), '?') == NULL ? '?' : '&', name);
    buffer_add_url_escaped(path, value);
}

struct paging {
    struct cli *cli;
    const struct cli_listing *listing;
    size_t count;
};

static void on_listed(void *context, const struct json *item)
{
    struct paging *paging = context;
    cli_progress(paging->cli, "Reading %s: %zu", basename(paging->listing->path), ++paging->count);
    paging->listing->item(paging->listing->context, item);
}

struct reply cli_list(struct cli *cli, const struct cli_listing *listing)
{
    struct paging paging = {.cli = cli, .listing = listing};
    struct reply reply = {0};
    const char *token = NULL;
    do {
        struct buffer path = {0};
        buffer_add(&path, listing->path);
        cli_add_query(&path, "limit", PAGE_SIZE);
        cli_add_query(&path, "labelSelector", listing->label_selector);
        cli_add_query(&path, "fieldSelector", listing->field_selector);
        cli_add_query(&path, "continue", token);
        reply = cli_call(
            cli, (struct kube_request){.path = path.data,
                                       .accept = listing->metadata_only ? METADATA_ONLY : NULL,
                                       .item = on_listed,
                                       .mode = JSON_STREAM_LIST,
                                       .context = &paging});
        buffer_release(&path);
        token = json_text(json_at(reply.body, "metadata.continue"));
    } while (kube_succeeded(&reply) && !text_is_empty(token));
    return reply;
}

static void keep_item(void *items, const struct json *item)
{
    json_put(items, NULL, item);
}

struct reply cli_collect(struct cli *cli, struct cli_listing listing, struct json **items)
{
    listing.item = keep_item;
    listing.context = *items = json_new(&cli->arena, JSON_ARRAY);
    return cli_list(cli, &listing);
}
