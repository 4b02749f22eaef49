/* Asks the manager, through the API server's proxy and as whoever the kubeconfig says we are. */
#ifndef SLUICE_CLI_GATEWAY_H
#define SLUICE_CLI_GATEWAY_H
#include "client.h"

/* Where Sluice may run, the likeliest at 0; NULL after the last guess. */
const char *cli_sluice_namespace(const struct cli *cli, size_t guess);
/* The reply is a SelfSubjectReview. */
struct reply cli_who_am_i(struct cli *cli);
/* Whether a failure is the manager's own answer. */
bool cli_is_from_manager(const struct reply *reply);
/*
 * As cli_call, for a GET of a path on the manager's gateway. Where the manager did not answer, or
 * is not installed, the status is 503.
 */
struct reply cli_call_manager(struct cli *cli, struct kube_request request);
#endif
