/* The clocks and small files that the edge reads, and the core must not. */
#ifndef SLUICE_KUBE_SYSTEM_H
#define SLUICE_KUBE_SYSTEM_H
#include "sluice/base.h"

#define SYSTEM_MAX_FILE_BYTES ((size_t)8 << 20)

/* Unix nanoseconds. */
int64_t system_now(void);
/* Nanoseconds that never step back, and that also pass while the machine sleeps. */
int64_t system_uptime(void);
/* A duration as libev takes it; a negative one is 0. */
double system_seconds(int64_t duration);
/* Uniform below bound, which is positive. Not for keys. */
int64_t system_random(int64_t bound);
/* Appends the whole file. A message starts with the path. */
bool system_read_file(const char *path, struct buffer *out, struct error *error);
#endif
