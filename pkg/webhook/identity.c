/* Asks the API server who the manager is, so that its own writes can be told from users'. */
#include "state.h"

static void on_answer(void *context, const struct reply *reply)
{
    struct webhook *webhook = context;
    struct identity *identity = &webhook->identity;
    const char *user = json_text(json_at(reply->body, "status.userInfo.username"));
    identity->call = NULL;
    if (!kube_succeeded(reply) || text_is_empty(user)) {
        timer_arm(kube_loop(webhook->kube), &identity->retry,
                  kube_trouble_note(webhook->kube, &identity->trouble,
                                    "learn the manager's user name from a SelfSubjectReview",
                                    reply));
        return;
    }
    text_replace(&identity->user, user);
    webhook->routes.view.manager_user = identity->user;
    webhook_wake(webhook);
}

static void ask(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct webhook *webhook = timer->data;
    const struct kube_request request = {
        .method = "POST",
        .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
        .resource = "selfsubjectreviews",
        .body = "{\"apiVersion\":\"authentication.k8s.io/v1\",\"kind\":\"SelfSubjectReview\"}",
        .done = on_answer,
        .context = webhook};
    webhook->identity.call = kube_call(webhook->kube, &request);
}

void identity_start(struct webhook *webhook)
{
    timer_prepare(&webhook->identity.retry, ask, webhook);
    timer_arm(kube_loop(webhook->kube), &webhook->identity.retry, 0);
}

void identity_stop(struct webhook *webhook)
{
    kube_cancel(webhook->identity.call);
    ev_timer_stop(kube_loop(webhook->kube), &webhook->identity.retry);
    free(webhook->identity.user);
}
