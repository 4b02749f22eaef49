/* Finds out when a reflector has heard of all that was stored before it was asked to catch up. */
#include "reflector.h"

void census_forget(struct reflector *reflector)
{
    struct census *census = &reflector->census;
    kube_cancel(census->call);
    ev_timer_stop(kube_loop(reflector->kube), &census->retry);
    *census = (struct census){.retry = census->retry, .trouble = census->trouble};
}

void census_conclude(struct reflector *reflector)
{
    if (!reflector->catching_up)
        return;
    reflector->catching_up = false;
    census_forget(reflector);
    if (reflector->options.caught_up != NULL)
        reflector->options.caught_up(reflector->options.context);
}

void census_compare(struct reflector *reflector)
{
    const struct census *census = &reflector->census;
    bool passed = reflector->goal != 0 && reflector->revision >= reflector->goal;
    if (passed || (census->complete && reflector->revision >= census->newest &&
                   reflector->count == census->count))
        census_conclude(reflector);
}

static void on_item(void *context, const struct json *object)
{
    struct census *census = &((struct reflector *)context)->census;
    uint64_t revision = revision_of(object);
    census->newest = MAX_OF(census->newest, revision);
    census->count++;
}

static void ask_for_page(struct reflector *reflector, const char *token);

static void on_page(void *context, const struct reply *reply)
{
    struct reflector *reflector = context;
    struct census *census = &reflector->census;
    census->call = NULL;
    if (!is_page(reply)) {
        census_forget(reflector);
        timer_arm(kube_loop(reflector->kube), &census->retry,
                  reflector_note_failure(reflector, &census->trouble, "list", reply));
        return;
    }
    if (reflector->goal == 0)
        reflector->goal = revision_of(reply->body);
    census->complete = next_page(reply) == NULL;
    census_compare(reflector);
    if (reflector->catching_up && !census->complete)
        ask_for_page(reflector, next_page(reply));
}

/* The goal is known only once the first page has come, so a quick start keeps that one short. */
static void ask_for_page(struct reflector *reflector, const char *token)
{
    reflector->census.call = reflector_ask_for_list(
        reflector, reflector->goal == 0 ? reflector->first_page_size : PAGE_SIZE, token,
        (struct kube_request){.accept = METADATA_ONLY, .item = on_item, .done = on_page});
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    ask_for_page(timer->data, NULL);
}

void census_prepare(struct reflector *reflector)
{
    timer_prepare(&reflector->census.retry, on_due, reflector);
}

void census_begin(struct reflector *reflector, int64_t delay)
{
    timer_arm(kube_loop(reflector->kube), &reflector->census.retry, delay);
    census_compare(reflector);
}

bool census_wants_bookmark(const struct reflector *reflector)
{
    return reflector->catching_up && reflector->count > PAGE_SIZE;
}
