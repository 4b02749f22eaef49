/* A token bucket. It reads no clock: times are nanoseconds on any clock that never steps back. */
#ifndef SLUICE_KUBE_LIMITER_H
#define SLUICE_KUBE_LIMITER_H
#include "sluice/base.h"

struct limiter {
    int64_t interval; /* between tokens */
    int64_t credit;   /* how far full_at may run ahead of the clock */
    int64_t full_at;
    int64_t paused_until;
};

/* A rate of 0 or less is no limit. The bucket starts full, and holds at least one token. */
struct limiter limiter_make(double per_second, int64_t burst);
/* How long until a token may be taken; 0 if now. */
int64_t limiter_wait(const struct limiter *limiter, int64_t now);
void limiter_take(struct limiter *limiter, int64_t now);
/* Gives no token before this time. Never shortens a pause. */
void limiter_pause(struct limiter *limiter, int64_t until);
#endif
