/* Says in plain words why a call failed, without flooding the log, and spaces the retries. */
#include "trouble.h"

#define FIRST_WAIT (100 * MILLISECOND)
#define LONGEST_WAIT (5 * SECOND)
/* How long the log stays quiet before it repeats a cause, and before it gives a new one. */
#define REPEAT_PERIOD (300 * SECOND)
#define CHANGE_PERIOD (5 * SECOND)

bool kube_succeeded(const struct reply *reply)
{
    return reply->status >= 200 && reply->status < 300;
}

void kube_explain(const struct reply *reply, struct error *error)
{
    const char *message = json_text(json_get(reply->body, "message"));
    if (reply->status == 0)
        error_set(error, "%s", reply->failure);
    else if (reply->status == 401)
        error_set(error, "the API server does not accept the credentials (HTTP 401)");
    else if (reply->status == 403 && message != NULL)
        error_set(error, "missing permission: %s", message);
    else if (message != NULL)
        error_set(error, "%s (HTTP %d)", message, reply->status);
    else
        error_set(error, "the API server answered HTTP %d", reply->status);
}

bool trouble_is_shared(const struct reply *reply)
{
    return reply->status == 0 || reply->status == 401;
}

void trouble_say(const struct logger *logger, struct kube_trouble *trouble, const char *message)
{
    uint64_t hash = text_hash(message, strlen(message)) | 1;
    int64_t now = system_uptime();
    int64_t quiet = hash == trouble->said ? REPEAT_PERIOD : CHANGE_PERIOD;
    if (trouble->said != 0 && now - trouble->said_at < quiet)
        return;
    trouble->said = hash;
    trouble->said_at = now;
    log_error(logger, "%s; retrying", message);
}

int64_t trouble_wait(struct kube_trouble *trouble, int64_t retry_after)
{
    int64_t wait = MIN_OF(FIRST_WAIT << MIN_OF(trouble->failures, 16U), LONGEST_WAIT);
    trouble->failures++;
    wait -= system_random(wait / 2);
    return MAX_OF(wait, retry_after);
}

int64_t kube_trouble_note(struct kube *kube, struct kube_trouble *trouble, const char *action,
                          const struct reply *reply)
{
    /* A server that starts, or is busy for a moment, asks every client to come back. */
    bool passing = reply->retry_after > 0 && trouble->failures < 3;
    if (!trouble_is_shared(reply) && !passing) {
        struct error error;
        kube_explain(reply, &error);
        error_prefix(&error, "cannot %s: ", action);
        trouble_say(kube_logger(kube), trouble, error.message);
    }
    return trouble_wait(trouble, reply->retry_after);
}

bool kube_trouble_clear(struct kube_trouble *trouble)
{
    bool said = trouble->said != 0;
    *trouble = (struct kube_trouble){0};
    return said;
}
