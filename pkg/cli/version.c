/* kubectl sluice version. */
#include "commands.h"
#include "output.h"

static int run(struct cli *cli)
{
    cli_line(cli, "kubectl-sluice %s", cli->version);
    return CLI_OK;
}

const struct cli_command cli_version_command = {
    .name = "version",
    .summary = "Print the plugin's version",
    .usage = "",
    .examples = "kubectl sluice version",
    .run = run,
};
