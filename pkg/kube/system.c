/* The clocks and small files that the edge reads. */
#include "sluice/kube/system.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t system_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t system_uptime(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

double system_seconds(int64_t duration)
{
    return (double)MAX_OF(duration, 0) / (double)SECOND;
}

int64_t system_random(int64_t bound)
{
    uint64_t bits;
    arc4random_buf(&bits, sizeof bits);
    return (int64_t)(bits % (uint64_t)bound);
}

bool system_read_file(const char *path, struct buffer *out, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    char chunk[16384];
    size_t total = 0;
    ssize_t count;
    while ((count = read(file, chunk, sizeof chunk)) > 0 &&
           (total += (size_t)count) <= SYSTEM_MAX_FILE_BYTES)
        buffer_append(out, chunk, (size_t)count);
    if (count < 0)
        error_set(error, "%s: %s", path, strerror(errno));
    else if (count > 0)
        error_set(error, "%s: larger than %zu MiB", path, SYSTEM_MAX_FILE_BYTES >> 20);
    close(file);
    return count == 0;
}
