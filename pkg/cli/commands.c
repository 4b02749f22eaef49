/* The table of commands. */
#include "commands.h"

const struct cli_command *const cli_commands[] = {
    &cli_validate_command, &cli_simulate_command, &cli_diff_command, &cli_version_command, NULL,
};
