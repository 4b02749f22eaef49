/* A token bucket, kept as the time at which it will be full again. */
#include "sluice/kube/limiter.h"

/* A century: keeps the sums far from overflow whatever the rate and burst. */
#define LONGEST (100.0 * 365 * 86400 * (double)SECOND)

struct limiter limiter_make(double per_second, int64_t burst)
{
    if (!(per_second > 0))
        return (struct limiter){0};
    int64_t interval = (int64_t)MIN_OF((double)SECOND / per_second, LONGEST);
    double credit = (double)interval * (double)(MAX_OF(burst, 1) - 1);
    return (struct limiter){.interval = interval, .credit = (int64_t)MIN_OF(credit, LONGEST)};
}

int64_t limiter_wait(const struct limiter *limiter, int64_t now)
{
    int64_t ready_at = MAX_OF(limiter->full_at - limiter->credit, limiter->paused_until);
    return MAX_OF(ready_at - now, 0);
}

void limiter_take(struct limiter *limiter, int64_t now)
{
    limiter->full_at = time_add(MAX_OF(limiter->full_at, now), limiter->interval);
}

void limiter_pause(struct limiter *limiter, int64_t until)
{
    limiter->paused_until = MAX_OF(limiter->paused_until, until);
}
