/* A value over time, in bounded memory. */
#ifndef SLUICE_SIMULATE_GAUGE_H
#define SLUICE_SIMULATE_GAUGE_H
#include "sluice/api/quantity.h"

#define GAUGE_SLOTS 240

/* A zeroed gauge has been 0 since time 0. */
struct gauge {
    quantity value, peak;
    int64_t since;
    double area;    /* under its curve, in units times seconds */
    float *slots;   /* the area in each slot of time, or NULL while all are 0 */
    unsigned scale; /* a slot is 2^scale seconds wide */
};

/* Times never go back. */
void gauge_add(struct gauge *gauge, int64_t now, quantity change);
/* Brings the area and the slots up to now. Gauges at the same time have the same scale. */
void gauge_advance(struct gauge *gauge, int64_t now);
int64_t gauge_slot_width(const struct gauge *gauge);
/* The mean value in a slot that starts before the gauge's time. */
double gauge_mean(const struct gauge *gauge, size_t slot);
void gauge_release(struct gauge *gauge);
#endif
