/* Samples of the process's use of the machine, from Linux. */
#include <dirent.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "state.h"

/* Fields of /proc/self/stat, numbered as in proc(5). */
enum { STAT_NAME = 2, STAT_START_TICKS = 22, STAT_VIRTUAL_BYTES = 23, STAT_RESIDENT_PAGES = 24 };

static double read_clock(clockid_t clock)
{
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / SECOND;
}

static bool read_stat(double fields[STAT_RESIDENT_PAGES + 1])
{
    char line[1024];
    FILE *file = fopen("/proc/self/stat", "re");
    if (file == NULL)
        return false;
    line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
    (void)fclose(file);
    /* The name is in parentheses, and may hold both those and spaces. */
    const char *at = strrchr(line, ')');
    for (int field = STAT_NAME + 1; at != NULL && field <= STAT_RESIDENT_PAGES; field++) {
        at = strchr(at + 1, ' ');
        fields[field] = at == NULL ? 0 : strtod(at, NULL);
    }
    return at != NULL;
}

static void sample_stat(struct metrics_scrape *scrape)
{
    double fields[STAT_RESIDENT_PAGES + 1] = {0};
    if (!read_stat(fields))
        return;
    metrics_sample(scrape, METRIC_PROCESS_VIRTUAL_MEMORY_BYTES, NULL, fields[STAT_VIRTUAL_BYTES]);
    metrics_sample(scrape, METRIC_PROCESS_RESIDENT_MEMORY_BYTES, NULL,
                   fields[STAT_RESIDENT_PAGES] * (double)sysconf(_SC_PAGESIZE));
    /* Worked out once: alerts take any change in it for a restart. */
    double *start = &scrape->metrics->process_start;
    if (*start == 0) {
        *start = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME) +
                 fields[STAT_START_TICKS] / (double)sysconf(_SC_CLK_TCK);
    }
    metrics_sample(scrape, METRIC_PROCESS_START_TIME, NULL, *start);
}

static void sample_descriptors(struct metrics_scrape *scrape)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        metrics_sample(scrape, METRIC_PROCESS_MAX_FDS, NULL, (double)limit.rlim_cur);
    DIR *folder = opendir("/proc/self/fd");
    if (folder == NULL)
        return;
    int count = -1; /* the folder's own is not counted */
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        count += entry->d_name[0] != '.';
    (void)closedir(folder);
    metrics_sample(scrape, METRIC_PROCESS_OPEN_FDS, NULL, count);
}

void metrics_sample_process(struct metrics_scrape *scrape)
{
    metrics_sample(scrape, METRIC_PROCESS_CPU_TOTAL, NULL, read_clock(CLOCK_PROCESS_CPUTIME_ID));
    sample_stat(scrape);
    sample_descriptors(scrape);
}
