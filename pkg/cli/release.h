/* kubectl sluice groups release. */
#ifndef SLUICE_CLI_RELEASE_H
#define SLUICE_CLI_RELEASE_H
#include "resource.h"

/* Returns the exit code. */
int cli_release_slots(struct cli *cli, const struct cli_reference *job);
#endif
