/* Counts allocations through AddressSanitizer, so only a program that has it can use this. */
#ifndef SLUICE_TEST_ALLOCATIONS_H
#define SLUICE_TEST_ALLOCATIONS_H
#include <stddef.h>

struct allocations {
    size_t made, freed;
};

/* The running counts of the process, since the first call. */
const struct allocations *allocations_watch(void);
size_t allocations_live_bytes(void);
#endif
