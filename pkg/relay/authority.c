/* What runner pods are made with: the authority, kept in one Secret, and the executor's image. */
#include <limits.h>
#include <unistd.h>

#include "state.h"

#define SECRET_NAME "sluice-runner-authority"
#define MANAGER_CONTAINER "manager"
/* That of the manifests, for a manager that runs outside its cluster. */
#define DEFAULT_IMAGE "localhost/sluice:dev"
#define DAY (SECOND * 3600 * 24)
/* Pods that trust it must all be replaced when it changes, so it is made to last. */
#define AUTHORITY_LIFE (100 * 365 * DAY)
#define ECHO_WAIT SECOND

static void take_secret(struct relay *relay, const struct json *secret)
{
    struct authority *authority = &relay->authority;
    const struct json *data = json_get(secret, "data");
    struct x509_pair pair = {x509_base64_decode(json_text(json_get(data, "ca.crt"))),
                             x509_base64_decode(json_text(json_get(data, "ca.key")))};
    struct error error;
    if (pair.certificate == NULL || pair.key == NULL ||
        !x509_check_pair(pair.certificate, pair.key, &error))
        x509_pair_release(&pair);
    if (!text_equal(pair.certificate, authority->pair.certificate)) {
        MAP_FOR_EACH (struct channel, channel, &relay->channels) {
            channel->credential_expires = channel->retry_at = 0;
            relay_wake(relay, &channel->step);
        }
    }
    x509_pair_release(&authority->pair);
    authority->pair = pair;
    text_replace(&authority->resource_version,
                 json_text(json_at(secret, "metadata.resourceVersion")));
    relay_wake(relay, &authority->step);
}

static void on_list_begin(void *context)
{
    ((struct relay *)context)->authority.seen_in_list = false;
}

static void on_list_item(void *context, const struct json *secret)
{
    ((struct relay *)context)->authority.seen_in_list = true;
    take_secret(context, secret);
}

static void on_list_end(void *context, uint64_t resource_version)
{
    (void)resource_version;
    struct relay *relay = context;
    relay->authority.listed = true;
    if (!relay->authority.seen_in_list)
        take_secret(relay, NULL);
    relay_wake(relay, &relay->authority.step);
}

static void on_event(void *context, bool deleted, const struct json *secret)
{
    take_secret(context, deleted ? NULL : secret);
}

/* The caller frees it. name may be NULL. */
static char *path_of(const struct relay *relay, const char *plural, const char *name)
{
    struct buffer path = {0};
    buffer_add(&path, "/api/v1/namespaces/");
    buffer_add_url_escaped(&path, relay->options.config->namespace);
    buffer_format(&path, "/%s%s", plural, name != NULL ? "/" : "");
    buffer_add_url_escaped(&path, name != NULL ? name : "");
    return buffer_take(&path);
}

void authority_follow(struct relay *relay)
{
    if (relay->authority.reflector != NULL)
        return;
    char *path = path_of(relay, "secrets", NULL);
    relay->authority.reflector =
        reflector_new(relay->options.kube,
                      &(struct reflector_options){.path = path,
                                                  .resource = "secrets",
                                                  .field_selector = "metadata.name=" SECRET_NAME,
                                                  .list_begin = on_list_begin,
                                                  .list_item = on_list_item,
                                                  .list_end = on_list_end,
                                                  .event = on_event,
                                                  .context = relay});
    free(path);
}

static void retry(struct relay *relay, const char *action, const struct reply *reply)
{
    timer_arm(relay->loop, &relay->authority.step,
              kube_trouble_note(relay->options.kube, &relay->authority.trouble, action, reply));
}

static void on_namespace_created(void *context, const struct reply *reply)
{
    struct relay *relay = context;
    relay->authority.call = NULL;
    if (kube_succeeded(reply))
        relay_wake(relay, &relay->authority.step);
    else
        retry(relay, "create the namespace of the Secret " SECRET_NAME, reply);
}

/* A manager that runs outside its cluster may have had no use for its namespace yet. */
static void create_namespace(struct relay *relay)
{
    const char *name = relay->options.config->namespace;
    struct buffer body = {0};
    buffer_add(&body, "{\"metadata\":{\"name\":");
    buffer_add_json_string(&body, name, strlen(name));
    buffer_add(&body, "}}");
    relay->authority.call =
        kube_call(relay->options.kube, &(struct kube_request){.method = "POST",
                                                              .path = "/api/v1/namespaces",
                                                              .resource = "namespaces",
                                                              .body = body.data,
                                                              .needs_lease = true,
                                                              .done = on_namespace_created,
                                                              .context = relay});
    buffer_release(&body);
}

static void on_written(void *context, const struct reply *reply)
{
    struct relay *relay = context;
    relay->authority.call = NULL;
    if (kube_succeeded(reply))
        take_secret(relay, reply->body);
    else if (reply->status == 409)
        timer_arm(relay->loop, &relay->authority.step, ECHO_WAIT);
    else if (reply->status == 404 &&
             text_equal(json_text(json_at(reply->body, "details.kind")), "namespaces"))
        create_namespace(relay);
    else
        retry(relay, "store the Secret " SECRET_NAME, reply);
}

static void put_base64(struct json *data, const char *key, const char *text)
{
    char *base64 = x509_base64_encode(text);
    json_put_text(data, key, base64);
    free(base64);
}

static void write_secret(struct relay *relay)
{
    struct authority *authority = &relay->authority;
    const struct x509_profile profile = {.common_name = SECRET_NAME,
                                         .not_before = system_now() - DAY,
                                         .not_after = system_now() + AUTHORITY_LIFE,
                                         .authority = true};
    struct x509_pair pair;
    struct error error;
    if (!x509_issue(&profile, NULL, &pair, &error)) {
        log_error(relay->logger, "cannot make the runners' authority: %s", error.message);
        return;
    }
    struct arena arena = {0};
    struct buffer body = {0};
    struct json *secret = json_new(&arena, JSON_OBJECT);
    bool exists = authority->resource_version != NULL;
    json_put_text(json_open_object(secret, "metadata"), exists ? "resourceVersion" : "name",
                  exists ? authority->resource_version : SECRET_NAME);
    put_base64(json_open_object(secret, "data"), "ca.crt", pair.certificate);
    put_base64(json_open_object(secret, "data"), "ca.key", pair.key);
    json_write(&body, secret);
    char *path = path_of(relay, "secrets", exists ? SECRET_NAME : NULL);
    authority->call =
        kube_call(relay->options.kube, &(struct kube_request){.method = exists ? "PATCH" : "POST",
                                                              .path = path,
                                                              .resource = "secrets",
                                                              .body = body.data,
                                                              .needs_lease = true,
                                                              .done = on_written,
                                                              .context = relay});
    free(path);
    buffer_release(&body);
    arena_release(&arena);
    x509_pair_release(&pair);
}

static void on_own_pod(void *context, const struct reply *reply)
{
    struct relay *relay = context;
    struct authority *authority = &relay->authority;
    authority->call = NULL;
    JSON_FOR_EACH (container, json_at(reply->body, "spec.containers")) {
        if (authority->image == NULL ||
            text_equal(json_text(json_get(container, "name")), MANAGER_CONTAINER))
            text_replace(&authority->image, json_text(json_get(container, "image")));
    }
    if (reply->status == 404) {
        log_warning(relay->logger,
                    "this manager is not a pod of namespace %s, so runner pods take the executor "
                    "from " DEFAULT_IMAGE "; set runners.executorImage for another image",
                    relay->options.config->namespace);
        authority->image = text_copy(DEFAULT_IMAGE);
    }
    if (authority->image != NULL)
        relay_wake(relay, &authority->step);
    else
        retry(relay, "read this pod's image for runner pods (or set runners.executorImage)", reply);
}

static void read_own_pod(struct relay *relay)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    /* On the node's network, the host name is not the pod's. */
    const char *name = getenv("POD_NAME");
    char *path = path_of(relay, "pods", text_is_empty(name) ? host : name);
    relay->authority.call =
        kube_call(relay->options.kube,
                  &(struct kube_request){
                      .path = path, .resource = "pods", .done = on_own_pod, .context = relay});
    free(path);
}

static void on_step(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct relay *relay = timer->data;
    struct authority *authority = &relay->authority;
    if (!authority->wanted || !authority->listed || authority->call != NULL)
        return;
    if (authority->image == NULL) {
        read_own_pod(relay);
    } else if (authority->pair.certificate == NULL) {
        write_secret(relay);
    } else if (text_replace(&authority->announced, authority->pair.certificate)) {
        char *base64 = x509_base64_encode(authority->announced);
        relay_tell(relay, (struct runner_news){.kind = RUNNER_NEWS_SETUP,
                                               .setup = {authority->image, base64}});
        free(base64);
    }
}

void authority_prepare(struct relay *relay)
{
    const char *image = relay->options.config->runners.executor_image;
    relay->authority.image = text_is_empty(image) ? NULL : text_copy(image);
    timer_prepare(&relay->authority.step, on_step, relay);
}

void authority_release(struct relay *relay)
{
    struct authority *authority = &relay->authority;
    ev_timer_stop(relay->loop, &authority->step);
    kube_cancel(authority->call);
    reflector_free(authority->reflector);
    x509_pair_release(&authority->pair);
    free(authority->resource_version);
    free(authority->image);
    free(authority->announced);
}
