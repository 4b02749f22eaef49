/* Learns who a caller is from their Pass, which works once, and clears away those never used. */
#include "guest.h"
#include "sluice/api/selector.h"
#include "sluice/kube/pass.h"

/* Also allows for the API server's clock being behind. */
#define PASS_LIFETIME (300 * SECOND)
#define POLICY "sluice-pass-names-its-creator"

static bool has_expired(const struct json *pass)
{
    int64_t created;
    return !time_parse(json_text(json_at(pass, "metadata.creationTimestamp")), &created) ||
           system_now() - created > PASS_LIFETIME;
}

static void refuse_pass(struct guest *guest)
{
    visit_refuse(&guest->visit, 401, "the Pass is unknown, used or expired");
}

static struct kube_request about_pass(struct guest *guest, const char *method)
{
    return (struct kube_request){
        .method = method,
        .path = pass_path(&guest->visit.arena, guest->pass_namespace, guest->pass_name),
        .resource = PASS_PLURAL};
}

static void on_deleted(struct guest *guest, const struct reply *reply)
{
    if (kube_succeeded(reply))
        guest->next(&guest->visit);
    else if (reply->status == 404)
        refuse_pass(guest);
    else
        guest_give_up(guest, "delete a Pass", reply);
}

static void on_policy_tried(struct guest *guest, const struct reply *reply)
{
    const char *message = json_text(json_get(reply->body, "message"));
    if (kube_succeeded(reply))
        visit_refuse(&guest->visit, 503,
                     "no Pass is trusted while the ValidatingAdmissionPolicy " POLICY
                     " is not in force");
    else if (message == NULL || strstr(message, POLICY) == NULL)
        guest_give_up(guest, "try the policy on Passes", reply);
    else
        guest_call(guest, about_pass(guest, "DELETE"), NULL, on_deleted);
}

/* A Pass proves something only where the API server refuses one in another's name. */
static void try_policy(struct guest *guest)
{
    struct arena *arena = &guest->visit.arena;
    struct json *other = json_new(arena, JSON_OBJECT);
    json_put_text(other, "username", "sluice:someone-else");
    struct kube_request request = about_pass(guest, "POST");
    request.path =
        arena_format(arena, "%s?dryRun=All", pass_path(arena, guest->pass_namespace, NULL));
    guest_call(guest, request, pass_new(arena, pass_new_secret(arena), other), on_policy_tried);
}

static void on_read(struct guest *guest, const struct reply *reply)
{
    const struct json *user = json_get(reply->body, "spec");
    if (!kube_succeeded(reply) && reply->status != 404) {
        guest_give_up(guest, "read a Pass", reply);
    } else if (json_text(json_get(user, "username")) == NULL || has_expired(reply->body) ||
               json_at(reply->body, "metadata.finalizers") != NULL) {
        refuse_pass(guest);
    } else {
        guest->visit.user = json_copy(&guest->visit.arena, user);
        try_policy(guest);
    }
}

void guest_check_pass(struct guest *guest, const char *header)
{
    struct arena *arena = &guest->visit.arena;
    size_t length = strcspn(header, "/");
    guest->pass_namespace = arena_bytes(arena, header, length);
    if (!name_is_valid(guest->pass_namespace) ||
        strlen(header) != length + 1 + PASS_SECRET_LENGTH) {
        visit_refuse(&guest->visit, 401, "the header " PASS_HEADER " is not NAMESPACE/SECRET");
        return;
    }
    guest->pass_name = pass_name(arena, header + length + 1);
    if (guest_may_call(guest))
        guest_call(guest, about_pass(guest, "GET"), NULL, on_read);
}

static void note_if_stale(void *context, const struct json *pass)
{
    const char *name = json_text(json_at(pass, "metadata.name"));
    if (name == NULL || !has_expired(pass))
        return;
    struct arena arena = {0};
    vector_push(&((struct gateway *)context)->stale,
                text_copy(pass_path(&arena, json_text(json_at(pass, "metadata.namespace")), name)));
    arena_release(&arena);
}

/* A failure leaves the Pass to the next sweep. */
static void delete_next(void *context, const struct reply *reply)
{
    (void)reply;
    struct gateway *gateway = context;
    gateway->sweeping = NULL;
    if (gateway->stale.count == 0) {
        timer_arm(kube_loop(gateway->kube), &gateway->sweep, PASS_LIFETIME);
        return;
    }
    char *path = gateway->stale.items[--gateway->stale.count];
    gateway->sweeping = kube_call(gateway->kube, &(struct kube_request){.method = "DELETE",
                                                                        .path = path,
                                                                        .resource = PASS_PLURAL,
                                                                        .done = delete_next,
                                                                        .context = gateway});
    free(path);
}

static void on_sweep(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct gateway *gateway = timer->data;
    gateway->sweeping = kube_call(
        gateway->kube, &(struct kube_request){.path = "/apis/" PASS_API_VERSION "/" PASS_PLURAL,
                                              .resource = PASS_PLURAL,
                                              .item = note_if_stale,
                                              .mode = JSON_STREAM_LIST,
                                              .done = delete_next,
                                              .context = gateway});
}

void passes_start_sweeping(struct gateway *gateway)
{
    timer_prepare(&gateway->sweep, on_sweep, gateway);
    timer_arm(kube_loop(gateway->kube), &gateway->sweep, PASS_LIFETIME);
}

void passes_stop_sweeping(struct gateway *gateway)
{
    ev_timer_stop(kube_loop(gateway->kube), &gateway->sweep);
    kube_cancel(gateway->sweeping);
    VECTOR_FOR_EACH (char, path, &gateway->stale)
        free(path);
    vector_release(&gateway->stale);
}
