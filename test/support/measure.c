/* Clocks, percentiles and the size of the heap. */
#include "measure.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CALIBRATION_LAPS 1001

void measure_require(bool holds, const char *complaint)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
}

static int64_t time_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t measure_wall_time(void)
{
    return time_on(CLOCK_MONOTONIC);
}

int64_t measure_cpu_time(void)
{
    return time_on(CLOCK_THREAD_CPUTIME_ID);
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t measure_percentile(int64_t *times, size_t count, size_t percent)
{
    qsort(times, count, sizeof(*times), compare_times);
    return times[MIN_OF(count * percent / 100, count - 1)];
}

struct stopwatch stopwatch_start(void)
{
    struct stopwatch stopwatch = {.last = measure_cpu_time()};
    int64_t laps[CALIBRATION_LAPS];
    for (size_t i = 0; i < CALIBRATION_LAPS; i++)
        laps[i] = stopwatch_lap(&stopwatch);
    /* A low one, so that what is measured is never made to look cheaper than it is. */
    stopwatch.overhead = measure_percentile(laps, CALIBRATION_LAPS, 10);
    stopwatch_lap(&stopwatch);
    return stopwatch;
}

int64_t stopwatch_lap(struct stopwatch *stopwatch)
{
    int64_t before = stopwatch->last;
    stopwatch->last = measure_cpu_time();
    return MAX_OF(stopwatch->last - before - stopwatch->overhead, 0);
}

bool measure_apart(bool (*run)(const void *argument), const void *argument)
{
    (void)fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        exit(run(argument) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

size_t measure_heap(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
