/* The commands, each defined in the file of its name; resume is with stop. */
#ifndef SLUICE_CLI_COMMANDS_H
#define SLUICE_CLI_COMMANDS_H
#include "command.h"

extern const struct cli_command cli_tree_command, cli_list_command, cli_explain_command;
extern const struct cli_command cli_diff_command, cli_simulate_command, cli_validate_command;
extern const struct cli_command cli_stop_command, cli_resume_command, cli_purge_command;
extern const struct cli_command cli_groups_command;
extern const struct cli_command cli_run_command, cli_logs_command, cli_artifacts_command;
extern const struct cli_command cli_cancel_command;
extern const struct cli_command cli_preflight_command, cli_convert_command;
extern const struct cli_command cli_version_command;

/* In the order of the help. Ends with NULL. */
extern const struct cli_command *const cli_commands[];
#endif
