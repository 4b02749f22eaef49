/* The real stage: the built manager, on an API server that runs no controllers. */
#include "real.h"

#include <signal.h>
#include <stdio.h>

#include "foreign.h"
#include "harness/action.h"
#include "harness/tree.h"
#include "process.h"
#include "sluice/kube.h"
#include "webhooks.h"

#define GROUP_INTERVAL SECOND
#define PATIENCE (20 * SECOND)

struct real {
    struct kubeconfig *kubeconfig;
    struct kube *kube;
    struct process process;
    bool wants_webhooks;
    struct webhooks webhooks;
    bool registration_lags; /* behind an object that was just written */
    /* The webhooks let the manager's user through, so steps act as another. */
    char user_header[128];
    const char *impersonation[3];
    struct buffer warnings;
};

struct pending_reply {
    struct arena *arena;
    struct reply reply;
    bool arrived;
};

static void keep_reply(void *context, const struct reply *reply)
{
    struct pending_reply *pending = context;
    pending->arrived = true;
    pending->reply = (struct reply){.status = reply->status,
                                    .body = json_copy(pending->arena, reply->body),
                                    .warnings = arena_text(pending->arena, reply->warnings),
                                    .failure = arena_text(pending->arena, reply->failure)};
}

static struct reply send_request(void *context, struct arena *arena, enum method method,
                                 const char *path, const struct json *body)
{
    struct real *real = context;
    struct pending_reply pending = {.arena = arena};
    kube_call(real->kube,
              &(struct kube_request){.method = method_name(method),
                                     .path = path,
                                     .resource = "scenario",
                                     .body = body == NULL ? NULL : tree_show(arena, body),
                                     .done = keep_reply,
                                     .context = &pending});
    while (!pending.arrived)
        ev_run(kube_loop(real->kube), EVRUN_ONCE);
    if (pending.reply.warnings != NULL)
        buffer_add(&real->warnings, pending.reply.warnings);
    return pending.reply;
}

static int64_t now(void *context)
{
    (void)context;
    return system_now();
}

static struct actor actor_of(struct real *real, struct arena *arena)
{
    return (struct actor){.api = {send_request, now, real}, .arena = arena};
}

/* A step's write meets the webhooks that the writes before it call for. */
static struct reply send_step(void *context, struct arena *arena, enum method method,
                              const char *path, const struct json *body)
{
    struct real *real = context;
    if (method == METHOD_GET || !real->webhooks.registered)
        return send_request(real, arena, method, path, body);
    if (webhooks_depend_on(path)) {
        real->registration_lags = true;
    } else if (real->registration_lags && real->process.running) {
        struct actor actor = actor_of(real, arena);
        struct error error;
        real->registration_lags = false;
        if (!webhooks_await(&real->webhooks, &actor, &error))
            return (struct reply){.failure = arena_text(arena, error.message)};
    }
    return send_request(real, arena, method, path, body);
}

/* The list is empty for a kind that is not served, and for CRDs, which outlast the scenarios. */
static const struct json *list_all(struct actor *actor, enum type_id type, struct error *error)
{
    const struct json *nothing = json_new(actor->arena, JSON_OBJECT);
    if (text_equal(type_get(type)->kind, "CustomResourceDefinition"))
        return nothing;
    const struct json *list =
        action_send(actor, METHOD_GET, type_path(actor->arena, type, NULL, NULL), NULL, error);
    return list == NULL && actor->refusal == HTTP_NOT_FOUND ? nothing : list;
}

static const char *path_of(struct arena *arena, enum type_id type, const struct json *object)
{
    return type_path(arena, type, tree_text(object, "metadata.namespace"),
                     tree_text(object, "metadata.name"));
}

/* With no controllers a namespace cannot be deleted, so it only loses its labels. */
static bool clear_object(struct actor *actor, enum type_id type, const struct json *object,
                         struct error *error)
{
    const char *path = path_of(actor->arena, type, object);
    if (type == TYPE_PRIORITY_CLASS &&
        text_has_prefix(tree_text(object, "metadata.name"), "system-"))
        return true;
    bool needs_patch = type == TYPE_NAMESPACE ? json_count(json_at(object, "metadata.labels")) > 1
                                              : json_at(object, "metadata.finalizers") != NULL;
    const struct json *patch = tree_yaml(actor->arena, "{metadata: {%s: null}}",
                                         type == TYPE_NAMESPACE ? "labels" : "finalizers");
    if (needs_patch && action_send(actor, METHOD_PATCH, path, patch, error) == NULL)
        return actor->refusal == HTTP_NOT_FOUND;
    const struct json *options =
        tree_yaml(actor->arena, "{propagationPolicy: Background, gracePeriodSeconds: 0}");
    return type == TYPE_NAMESPACE ||
           action_send(actor, METHOD_DELETE, path, options, error) != NULL ||
           actor->refusal == HTTP_NOT_FOUND;
}

static bool empty_cluster(void *context, struct error *error)
{
    struct arena arena = {0};
    struct actor actor = actor_of(context, &arena);
    bool ok = webhooks_remove(&((struct real *)context)->webhooks, &actor, error);
    for (enum type_id type = 0; ok && type < TYPE_COUNT; type++) {
        const struct json *list = list_all(&actor, type, error);
        ok = list != NULL;
        JSON_FOR_EACH (object, json_get(list, "items"))
            ok = ok && clear_object(&actor, type, object, error);
    }
    arena_release(&arena);
    return ok || error_prefix(error, "cannot empty the cluster: ");
}

/* Objects that were there before the run are someone else's, and would be deleted. */
static bool prepare_cluster(struct real *real, struct error *error)
{
    static const enum type_id types[] = {TYPE_POD, TYPE_JOB, TYPE_CLUSTER_QUEUE};
    struct arena arena = {0};
    struct actor actor = actor_of(real, &arena);
    bool unused = true;
    for (size_t i = 0; unused && i < ARRAY_LENGTH(types); i++) {
        const struct json *list = list_all(&actor, types[i], error);
        unused =
            list != NULL && (json_count(json_get(list, "items")) == 0 ||
                             error_set(error, "the cluster has %s; scenarios need an unused one",
                                       type_get(types[i])->plural));
    }
    unused = unused && foreign_install(&actor, error);
    arena_release(&arena);
    return unused;
}

static void open_stage(void *context, uint64_t seed)
{
    (void)seed;
    ((struct real *)context)->process.webhook_port = 0;
}

static bool close_stage(void *context, bool passed, struct error *error)
{
    (void)passed;
    bool stopped = process_stop(&((struct real *)context)->process, SIGTERM, error);
    return empty_cluster(context, error) && stopped;
}

static bool start_manager(void *context, const struct json *configuration, struct error *error)
{
    struct real *real = context;
    struct arena arena = {0};
    struct actor actor = actor_of(real, &arena);
    bool registers = real->wants_webhooks && !real->webhooks.registered;
    bool ok = (!registers || (process_serve_webhooks(&real->process, error) &&
                              webhooks_register(&real->webhooks, &actor, error))) &&
              process_start(&real->process, configuration, error) &&
              (!real->wants_webhooks || webhooks_await(&real->webhooks, &actor, error));
    real->registration_lags = false;
    arena_release(&arena);
    return ok;
}

static bool kill_manager(void *context, struct error *error)
{
    return process_stop(&((struct real *)context)->process, SIGKILL, error);
}

static void yield(void *context)
{
    (void)context;
}

static bool pass_time(void *context, int64_t duration, struct error *error)
{
    return process_watch(&((struct real *)context)->process, duration, error);
}

static bool react(void *context, struct error *error)
{
    return pass_time(context, 0, error);
}

static bool pause_briefly(void *context, struct error *error)
{
    return pass_time(context, POLL_INTERVAL, error);
}

static bool read_versions(struct actor *actor, struct json *versions, struct error *error)
{
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        const struct json *list = list_all(actor, type, error);
        if (list == NULL)
            return false;
        JSON_FOR_EACH (object, json_get(list, "items"))
            json_put(versions, path_of(actor->arena, type, object),
                     json_at(object, "metadata.resourceVersion"));
    }
    return true;
}

static bool await_write(struct actor *actor, const struct json *queue, struct error *error)
{
    if (queue == NULL)
        return false;
    const char *path = path_of(actor->arena, TYPE_LOCAL_QUEUE, queue);
    for (int64_t deadline = system_now() + PATIENCE; system_now() < deadline;) {
        const struct json *current = action_send(actor, METHOD_GET, path, NULL, error);
        if (current == NULL || !pause_briefly(actor->api.context, error))
            return false;
        if (!json_equal(json_get(current, "status"), json_get(queue, "status")))
            return true;
    }
    return error_set(error, "the manager does not write the status of %s", path);
}

/*
 * Has the manager write one queue's status twice. Status ranks last and is spaced out, so whatever
 * else the manager had to write has by then been written.
 */
static bool flush_writes(struct actor *actor, struct error *error)
{
    const struct json *marker = tree_yaml(actor->arena, "{localQueue: marker, queue: marker}");
    const struct json *hold = tree_yaml(actor->arena, "{spec: {stopPolicy: Hold}}");
    const char *path = type_path(actor->arena, TYPE_LOCAL_QUEUE, "default", "marker");
    return action_perform(actor, "create", marker, error) &&
           await_write(actor, actor->created, error) &&
           await_write(actor, action_send(actor, METHOD_PATCH, path, hold, error), error) &&
           action_send(actor, METHOD_DELETE, path, NULL, error) != NULL;
}

/* A ConcurrencyGroup that was just written is not due again until its interval has passed. */
static bool flush_groups(struct actor *actor, struct error *error)
{
    const struct json *groups = list_all(actor, TYPE_CONCURRENCY_GROUP, error);
    return groups != NULL &&
           (json_count(json_get(groups, "items")) == 0 ||
            (pass_time(actor->api.context, GROUP_INTERVAL, error) && flush_writes(actor, error)));
}

static bool settle(void *context, struct json *writes, struct error *error)
{
    struct actor actor = actor_of(context, writes->arena);
    return flush_writes(&actor, error) && flush_groups(&actor, error) &&
           read_versions(&actor, writes, error);
}

static bool scrape(void *context, struct buffer *page, struct error *error)
{
    return process_scrape(&((struct real *)context)->process, page, error);
}

static void free_stage(void *context)
{
    struct real *real = context;
    process_release(&real->process);
    buffer_release(&real->warnings);
    kube_free(real->kube);
    kubeconfig_free(real->kubeconfig);
    free(real);
}

void real_use_webhooks(const struct stage *stage, bool wanted)
{
    ((struct real *)stage->api.context)->wants_webhooks = wanted;
}

const char *real_warnings(const struct stage *stage)
{
    return buffer_text(&((struct real *)stage->api.context)->warnings);
}

void real_act_as(const struct stage *stage, const char *user)
{
    struct real *real = stage->api.context;
    buffer_clear(&real->warnings);
    (void)snprintf(real->user_header, sizeof(real->user_header), "Impersonate-User: %s",
                   user == NULL ? "tester" : user);
}

bool stage_real(struct stage *stage, const char *kubeconfig, const char *manager, bool verbose,
                struct error *error)
{
    /* The runner deletes objects, so an empty name must not fall back to the user's own cluster. */
    if (text_is_empty(kubeconfig))
        return error_set(error, "--kubeconfig is empty");
    struct real *real = ALLOC(struct real);
    real->process = (struct process){
        .loop = EV_DEFAULT, .binary = manager, .kubeconfig = kubeconfig, .verbose = verbose};
    real->kubeconfig =
        kubeconfig_load(&(struct kubeconfig_sources){.flag = kubeconfig}, NULL, error);
    if (real->kubeconfig == NULL || !process_init(&real->process, error)) {
        free_stage(real);
        return false;
    }
    real_act_as(&(struct stage){.api.context = real}, NULL);
    real->impersonation[0] = real->user_header;
    real->impersonation[1] = "Impersonate-Group: system:masters";
    real->kubeconfig->headers = real->impersonation;
    real->webhooks.process = &real->process;
    real->kube = kube_new(&(struct kube_options){
        .loop = EV_DEFAULT, .config = real->kubeconfig, .user_agent = "scenario-runner"});
    if (!prepare_cluster(real, error)) {
        free_stage(real);
        return false;
    }
    *stage = (struct stage){.api = {send_step, now, real},
                            .name = "real",
                            .open = open_stage,
                            .close = close_stage,
                            .start = start_manager,
                            .kill = kill_manager,
                            .yield = yield,
                            .react = react,
                            .pause = pause_briefly,
                            .wait = pass_time,
                            .settle = settle,
                            .scrape = scrape,
                            .free = free_stage,
                            .patience = PATIENCE};
    return true;
}
