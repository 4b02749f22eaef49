/* The table of commands. */
#include "commands.h"

const struct cli_command *const cli_commands[] = {
    &cli_version_command,
    NULL,
};
