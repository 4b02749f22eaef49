/* libev timers that count in nanoseconds. */
#ifndef SLUICE_KUBE_TIMER_H
#define SLUICE_KUBE_TIMER_H
#include <ev.h>

#include "sluice/kube/system.h"

typedef void timer_handler(struct ev_loop *loop, ev_timer *timer, int events);

static inline void timer_prepare(ev_timer *timer, timer_handler *handler, void *data)
{
    ev_timer_init(timer, handler, 0., 0.);
    timer->data = data;
}

/* Fires once, after delay, whatever it was set to before. */
static inline void timer_arm(struct ev_loop *loop, ev_timer *timer, int64_t delay)
{
    ev_timer_stop(loop, timer);
    ev_timer_set(timer, system_seconds(delay), 0.);
    ev_timer_start(loop, timer);
}
#endif
