/* Seeded random numbers (SplitMix64): the same on every machine. */
#ifndef HARNESS_DICE_H
#define HARNESS_DICE_H
#include "sluice/base.h"

struct dice {
    uint64_t state;
};

/* From 0 to sides - 1. */
static inline unsigned dice_roll(struct dice *dice, size_t sides)
{
    uint64_t bits = dice->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return (unsigned)((bits ^ (bits >> 31)) % sides);
}

static inline bool dice_chance(struct dice *dice, unsigned percent)
{
    return dice_roll(dice, 100) < percent;
}

#define DICE_PICK(dice, array) ((array)[dice_roll(dice, ARRAY_LENGTH(array))])
#endif
