/* The program inside a runner pod: reads its arguments, then installs itself or serves. */
#include <stdio.h>

#include "sluice/api/runner_link.h"
#include "sluice/executor.h"

#ifndef SLUICE_VERSION
#define SLUICE_VERSION "unknown"
#endif
#define EXIT_USAGE 2

static const char usage[] =
    "Runs RunnerJobs inside a runner pod. Sluice puts it there; see docs/runner-output.md.\n"
    "\n"
    "  sluice-executor install FOLDER [--report FILE]\n"
    "      Copies itself into FOLDER, makes the pod's key and certificate there, and writes the\n"
    "      certificate's SHA-256 to FILE (default /dev/termination-log).\n"
    "  sluice-executor serve FOLDER [--listen IP:PORT]\n"
    "      Serves gRPC (default: every address, port 7447) to clients whose certificate names\n"
    "      $" EXECUTOR_POD_UID_VARIABLE " and is signed by $" EXECUTOR_AUTHORITY_VARIABLE
    ", a certificate in base64.\n"
    "  sluice-executor --version\n";

/* Cuts text at the colon. */
static bool read_address(char *text, struct executor_options *options, struct error *error)
{
    char *colon = strrchr(text, ':');
    int64_t port;
    if (colon == NULL || !text_to_int64(colon + 1, &port) || port < 0 || port > UINT16_MAX)
        return error_set(error, "--listen must be IP:PORT");
    *colon = '\0';
    if (text[0] == '[' && colon[-1] == ']')
        text++, colon[-1] = '\0';
    options->host = text;
    options->port = (int)port;
    return true;
}

static bool serve(const char *folder, char *address, struct error *error)
{
    char *uid = text_copy(getenv(EXECUTOR_POD_UID_VARIABLE));
    char *authority = text_copy(getenv(EXECUTOR_AUTHORITY_VARIABLE));
    char *absolute = realpath(folder, NULL);
    struct executor_options options = {
        .folder = absolute, .port = EXECUTOR_PORT, .pod_uid = uid, .authority = authority};
    unsetenv(EXECUTOR_AUTHORITY_VARIABLE); /* It would only clutter each job's environment. */
    bool ok = (absolute != NULL || error_set(error, "%s does not exist", folder)) &&
              (!text_is_empty(uid) || error_set(error, EXECUTOR_POD_UID_VARIABLE " is not set")) &&
              (!text_is_empty(authority) ||
               error_set(error, EXECUTOR_AUTHORITY_VARIABLE " is not set")) &&
              (address == NULL || read_address(address, &options, error)) &&
              executor_serve(&options, error);
    free(uid);
    free(authority);
    free(absolute);
    return ok;
}

static bool is_command(int count, char **arguments, const char *verb, const char *flag)
{
    return (count == 3 || (count == 5 && text_equal(arguments[3], flag))) &&
           text_equal(arguments[1], verb);
}

int main(int count, char **arguments)
{
    struct error error;
    char *value = count == 5 ? arguments[4] : NULL;
    bool ok = true;
    if (is_command(count, arguments, "install", "--report")) {
        ok = executor_install(arguments[2], value != NULL ? value : "/dev/termination-log", &error);
    } else if (is_command(count, arguments, "serve", "--listen")) {
        ok = serve(arguments[2], value, &error);
    } else if (count == 2 && text_equal(arguments[1], "--version")) {
        puts("sluice-executor " SLUICE_VERSION);
    } else if (count == 2 && text_equal(arguments[1], "--help")) {
        fputs(usage, stdout);
    } else {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (!ok)
        fprintf(stderr, "sluice-executor: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
