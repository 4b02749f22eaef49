/* An answer of explain, as text. */
#ifndef SLUICE_CLI_EXPLANATION_H
#define SLUICE_CLI_EXPLANATION_H
#include "command.h"

void cli_print_explanation(struct cli *cli, const struct json *answer);
#endif
