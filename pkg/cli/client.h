/*
 * Calls to the API server that return when they are done. A function here that gives false or NULL
 * has printed why, and left the exit code in cli->failure.
 */
#ifndef SLUICE_CLI_CLIENT_H
#define SLUICE_CLI_CLIENT_H
#include "command.h"
#include "sluice/kube.h"

/* Connects at the first use. For calls that run side by side, and for reflectors. */
struct kube *cli_kube(struct cli *cli);
void cli_disconnect(struct cli *cli);
/* From -n, or the context, or "default". Ignores -A. */
const char *cli_namespace(struct cli *cli);
/* The same, but NULL under -A. */
const char *cli_scope(struct cli *cli);
/* For a command that keeps running: prints when the API server is lost. Needs a connection. */
void cli_report_outages(struct cli *cli);
/* Turns the loop once, waiting for something to happen. */
void cli_turn(struct cli *cli);
/* Turns it for that long. */
void cli_rest(struct cli *cli, int64_t duration);

/*
 * Prints nothing about the reply, which lives in the command's arena. Leave done unset. Waits out a
 * 429. Status 0 also stands for a kubeconfig that cannot be used.
 */
struct reply cli_call(struct cli *cli, struct kube_request request);
/* The same with a JSON body, or NULL. A PATCH is a merge patch. */
struct reply cli_send(struct cli *cli, const char *method, const char *path,
                      const struct json *body);
/* Prints "error: <format>: <the reply's cause>", and returns the exit code that fits. */
int cli_fail_reply(struct cli *cli, const struct reply *reply, const char *format, ...)
    PRINTF_LIKE(3, 4);

struct cli_listing {
    const char *path;                            /* of the collection, with no query */
    const char *label_selector, *field_selector; /* or NULL */
    bool metadata_only;
    json_stream_handler *item;
    void *context;
};

/* Lists in pages, with progress. Prints nothing, and returns the last reply. */
struct reply cli_list(struct cli *cli, const struct cli_listing *listing);
/* The same, into an array in the command's arena. Leave item unset. */
struct reply cli_collect(struct cli *cli, struct cli_listing listing, struct json **items);
/* Appends name=value, escaped, after ? or &. Does nothing for NULL or an empty value. */
void cli_add_query(struct buffer *path, const char *name, const char *value);
#endif
