/* Spaces out the answers that take work, so that callers cannot starve the manager's loop. */
#include "guest.h"

#define MOST_WAITING 32

static void on_turn(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct gateway *gateway = timer->data;
    struct guest *guest = LIST_POP(&gateway->waiting, struct guest, link);
    if (guest == NULL)
        return;
    int64_t began = system_uptime();
    guest->next(&guest->visit);
    ev_now_update(loop);
    timer_arm(loop, timer, system_uptime() - began);
}

void visit_take_turn(struct visit *visit, visit_handler *next)
{
    struct guest *guest = CONTAINER_OF(visit, struct guest, visit);
    struct gateway *gateway = guest->gateway;
    if (gateway->waiting.count == MOST_WAITING) {
        visit_refuse(visit, 503, "the manager has too many questions to answer; try again shortly");
        return;
    }
    guest->next = next;
    list_append(&gateway->waiting, &guest->link);
    if (!ev_is_active(&gateway->turn) && !ev_is_pending(&gateway->turn)) {
        timer_prepare(&gateway->turn, on_turn, gateway);
        timer_arm(kube_loop(gateway->kube), &gateway->turn, 0);
    }
}
