/* Asks the manager, through the API server's proxy and as whoever the kubeconfig says we are. */
#ifndef SLUICE_CLI_GATEWAY_H
#define SLUICE_CLI_GATEWAY_H
#include "client.h"

const char *cli_sluice_namespace(const struct cli *cli);
/*
 * As cli_call, for a GET of a path on the manager's gateway. Where the manager did not answer, or
 * is not installed, the status is 503.
 */
struct reply cli_call_manager(struct cli *cli, struct kube_request request);
#endif
