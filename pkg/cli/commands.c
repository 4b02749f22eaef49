/* The table of commands. */
#include "commands.h"

const struct cli_command *const cli_commands[] = {
    &cli_tree_command,      &cli_list_command,     &cli_explain_command,
    &cli_groups_command,    &cli_stop_command,     &cli_resume_command,
    &cli_purge_command,     &cli_validate_command, &cli_simulate_command,
    &cli_diff_command,      &cli_run_command,      &cli_logs_command,
    &cli_artifacts_command, &cli_cancel_command,   &cli_preflight_command,
    &cli_convert_command,   &cli_version_command,  NULL,
};
