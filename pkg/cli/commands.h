/* The commands, each defined in the file of its name. */
#ifndef SLUICE_CLI_COMMANDS_H
#define SLUICE_CLI_COMMANDS_H
#include "command.h"

extern const struct cli_command cli_diff_command, cli_simulate_command, cli_validate_command;
extern const struct cli_command cli_version_command;

/* In the order of the help. Ends with NULL. */
extern const struct cli_command *const cli_commands[];
#endif
