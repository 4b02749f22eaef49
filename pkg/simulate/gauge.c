/* Slots of time that double in width whenever they run out. */
#include "gauge.h"

int64_t gauge_slot_width(const struct gauge *gauge)
{
    return SECOND << gauge->scale;
}

static void widen(struct gauge *gauge)
{
    gauge->scale++;
    for (size_t i = 0; gauge->slots != NULL && i < GAUGE_SLOTS; i++)
        gauge->slots[i] = 2 * i < GAUGE_SLOTS ? gauge->slots[2 * i] + gauge->slots[2 * i + 1] : 0;
}

void gauge_advance(struct gauge *gauge, int64_t now)
{
    while (now / gauge_slot_width(gauge) >= GAUGE_SLOTS)
        widen(gauge);
    int64_t width = gauge_slot_width(gauge);
    double value = quantity_to_double(gauge->value);
    /* What was undone in the same moment is no peak. */
    if (now > gauge->since)
        gauge->peak = MAX_OF(gauge->peak, gauge->value);
    while (gauge->value != 0 && gauge->since < now) {
        int64_t slot = gauge->since / width, end = MIN_OF(now, (slot + 1) * width);
        double area = value * (double)(end - gauge->since) / SECOND;
        if (gauge->slots == NULL)
            gauge->slots = alloc_zeroed(GAUGE_SLOTS, sizeof(float));
        gauge->slots[slot] += (float)area;
        gauge->area += area;
        gauge->since = end;
    }
    gauge->since = now;
}

void gauge_add(struct gauge *gauge, int64_t now, quantity change)
{
    gauge_advance(gauge, now);
    gauge->value += change;
}

double gauge_mean(const struct gauge *gauge, size_t slot)
{
    int64_t width = gauge_slot_width(gauge);
    int64_t covered = MIN_OF(width, gauge->since - (int64_t)slot * width);
    return gauge->slots == NULL ? 0 : gauge->slots[slot] * (double)SECOND / (double)covered;
}

void gauge_release(struct gauge *gauge)
{
    free(gauge->slots);
}
