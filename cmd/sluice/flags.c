/* Parses the manager's command line from one table, which also gives --help. */
#include "flags.h"

#include <strings.h>

/* Kueue's own Deployment runs at 2, so that is not yet a request for debugging. */
#define FIRST_DEBUG_VERBOSITY 3

static const struct flag {
    const char *name;
    const char *value; /* its placeholder in the help; NULL for a switch */
    const char *help;
    const char *choices; /* separated by ", "; NULL for any text */
    bool inert;
} table[FLAG_COUNT] = {
    [FLAG_KUBECONFIG] = {"kubeconfig", "FILE",
                         .help = "default: $KUBECONFIG, the pod's account, ~/.kube/config"},
    [FLAG_CONFIG] = {"config", "FILE", .help = "a Kueue Configuration (v1beta2)"},
    [FLAG_FEATURE_GATES] = {"feature-gates", "LIST", .help = "such as PartialAdmission=false"},
    [FLAG_METRICS_SECURE] = {"metrics-secure", NULL,
                             .help = "HTTPS and a token for /metrics; =false for plain HTTP"},
    [FLAG_METRICS_CERT_PATH] = {"metrics-cert-path", "DIR",
                                .help = "holds tls.crt and tls.key for /metrics"},
    [FLAG_LOG_FORMAT] = {"log-format", "FORMAT", "text (the default) or json",
                         .choices = "text, json"},
    [FLAG_ZAP_LOG_LEVEL] = {"zap-log-level", "LEVEL",
                            .help = "error, warn, info (also 1, 2) or debug (also 3 and up)"},
    [FLAG_ZAP_ENCODER] = {"zap-encoder", "FORMAT", "Kueue's --log-format: console or json",
                          .choices = "console, json"},
    [FLAG_ZAP_DEVEL] = {"zap-devel", NULL, .help = "make debug the default level"},
    [FLAG_ZAP_STACKTRACE_LEVEL] = {"zap-stacktrace-level", "LEVEL", "logs have no stack traces",
                                   "info, error, panic", true},
    [FLAG_ZAP_TIME_ENCODING] = {"zap-time-encoding", "FORMAT", "times are always RFC 3339",
                                "epoch, millis, nanos, iso8601, rfc3339, rfc3339nano", true},
    [FLAG_VERSION] = {"version", NULL, .help = "print the version"},
    [FLAG_HELP] = {"help", NULL, .help = "print this text"},
};

static bool is_among(const char *word, const char *choices)
{
    while (*choices != '\0') {
        size_t length = strcspn(choices, ",");
        if (length == strlen(word) && strncasecmp(word, choices, length) == 0)
            return true;
        choices += length + strspn(choices + length, ", ");
    }
    return false;
}

static enum flag_id find(const char *name, size_t length)
{
    if (length == 1 && name[0] == 'h')
        return FLAG_HELP;
    enum flag_id id = 0;
    while (id < FLAG_COUNT &&
           (strlen(table[id].name) != length || strncmp(table[id].name, name, length) != 0))
        id++;
    return id;
}

static bool store(struct flags *flags, enum flag_id id, const char *value, struct error *error)
{
    const struct flag *flag = &table[id];
    const char *choices = flag->choices;
    if (flag->value == NULL) {
        choices = "true, false";
        if (is_among(value, "1, t"))
            value = "true";
        else if (is_among(value, "0, f"))
            value = "false";
    }
    if (choices != NULL && !is_among(value, choices))
        return error_set(error, "--%s: \"%s\" is not one of %s", flag->name, value, choices);
    flags->values[id] = text_is_empty(value) ? NULL : value;
    return true;
}

static bool choose_logging(struct flags *flags, struct error *error)
{
    const char *format = flags->values[FLAG_LOG_FORMAT];
    if (format == NULL)
        format = flags->values[FLAG_ZAP_ENCODER];
    flags->log_format = format && is_among(format, "json") ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT;
    const char *level = flags->values[FLAG_ZAP_LOG_LEVEL];
    int64_t verbosity = 0;
    if (level == NULL)
        level = flags_is_on(flags, FLAG_ZAP_DEVEL, false) ? "debug" : "info";
    else if (text_to_int64(level, &verbosity) && verbosity >= 0)
        level = verbosity >= FIRST_DEBUG_VERBOSITY ? "debug" : "info";
    static const char *const names[] = {[LOG_LEVEL_ERROR] = "error, panic",
                                        [LOG_LEVEL_WARNING] = "warn, warning",
                                        [LOG_LEVEL_INFO] = "info",
                                        [LOG_LEVEL_DEBUG] = "debug"};
    for (flags->log_level = 0; flags->log_level < ARRAY_LENGTH(names); flags->log_level++)
        if (is_among(level, names[flags->log_level]))
            return true;
    return error_set(error, "--zap-log-level: \"%s\" is not error, warn, info, debug or a number",
                     level);
}

bool flags_parse(int count, char **arguments, struct flags *flags, struct error *error)
{
    *flags = (struct flags){0};
    for (int i = 1; i < count; i++) {
        const char *argument = arguments[i];
        if (argument[0] != '-')
            return error_set(error, "unexpected argument \"%s\"", argument);
        const char *name = argument + (argument[1] == '-' ? 2 : 1);
        size_t length = strcspn(name, "=");
        enum flag_id id = find(name, length);
        if (id == FLAG_COUNT)
            return error_set(error, "unknown flag --%.*s", (int)length, name);
        const char *value = "true";
        if (name[length] == '=')
            value = name + length + 1;
        else if (table[id].value != NULL && i + 1 == count)
            return error_set(error, "--%s needs a value", table[id].name);
        else if (table[id].value != NULL)
            value = arguments[++i];
        if (!store(flags, id, value, error))
            return false;
    }
    if (flags->values[FLAG_METRICS_CERT_PATH] && !flags_is_on(flags, FLAG_METRICS_SECURE, true))
        return error_set(error, "--metrics-cert-path has no use with --metrics-secure=false");
    return choose_logging(flags, error);
}

bool flags_is_on(const struct flags *flags, enum flag_id id, bool fallback)
{
    return flags->values[id] == NULL ? fallback : is_among(flags->values[id], "true");
}

void flags_warn(const struct flags *flags, const struct logger *logger)
{
    for (size_t id = 0; id < FLAG_COUNT; id++)
        if (table[id].inert && flags->values[id] != NULL)
            log_warning(logger, "--%s has no effect: %s", table[id].name, table[id].help);
}

void flags_print_help(FILE *out)
{
    fputs("Usage: sluice [flags]\n\n"
          "Starts Kubernetes Jobs as soon as their queue's quota allows.\n\n",
          out);
    for (const struct flag *flag = table; flag < table + FLAG_COUNT; flag++) {
        int width = fprintf(out, "  --%s %s", flag->name, flag->value ? flag->value : "");
        fprintf(out, "%*s%s%s\n", 32 - width, "", flag->inert ? "no effect: " : "", flag->help);
    }
}
