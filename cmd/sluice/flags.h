/* The manager's command line, written as Go's flag package takes it. */
#ifndef SLUICE_FLAGS_H
#define SLUICE_FLAGS_H
#include <stdio.h>

#include "sluice/base.h"

enum flag_id {
    FLAG_KUBECONFIG,
    FLAG_CONFIG,
    FLAG_FEATURE_GATES,
    FLAG_METRICS_SECURE,
    FLAG_METRICS_CERT_PATH,
    FLAG_LOG_FORMAT,
    FLAG_ZAP_LOG_LEVEL,
    FLAG_ZAP_ENCODER,
    FLAG_ZAP_DEVEL,
    FLAG_ZAP_STACKTRACE_LEVEL,
    FLAG_ZAP_TIME_ENCODING,
    FLAG_VERSION,
    FLAG_HELP,
    FLAG_COUNT
};

struct flags {
    const char *values[FLAG_COUNT]; /* NULL where absent or empty; a switch is "true" or "false" */
    enum log_level log_level;
    enum log_format log_format;
};

bool flags_parse(int count, char **arguments, struct flags *flags, struct error *error);
bool flags_is_on(const struct flags *flags, enum flag_id id, bool fallback);
/* Warns of the flags that are taken for Kueue's sake but have no effect. */
void flags_warn(const struct flags *flags, const struct logger *logger);
void flags_print_help(FILE *out);
#endif
