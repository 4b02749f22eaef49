/* What the benchmarks share: clocks, percentiles, and giving up. */
#ifndef SLUICE_TEST_MEASURE_H
#define SLUICE_TEST_MEASURE_H
#include "sluice/base.h"

/* Prints the complaint and ends the program, unless holds. */
void measure_require(bool holds, const char *complaint);

/* Both in nanoseconds. The first is cheap to read, but also counts what other processes take. */
int64_t measure_wall_time(void);
int64_t measure_cpu_time(void);

/* Sorts times, and returns the one that percent of them are below. 100 gives the longest. */
int64_t measure_percentile(int64_t *times, size_t count, size_t percent);

/* This thread's CPU time in laps, without what it costs to read the clock. */
struct stopwatch {
    int64_t last, overhead;
};

struct stopwatch stopwatch_start(void);
/* The time since the last lap. */
int64_t stopwatch_lap(struct stopwatch *stopwatch);

/* Calls run in a process of its own, so with a fresh heap, and returns its result. */
bool measure_apart(bool (*run)(const void *argument), const void *argument);

/* The bytes that malloc has handed out, with its own bookkeeping. */
size_t measure_heap(void);
#endif
