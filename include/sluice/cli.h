/* kubectl sluice: the plugin's command line. */
#ifndef SLUICE_CLI_H
#define SLUICE_CLI_H

/* Runs one command, or completes one if the program is called kubectl_complete-sluice. */
int cli_main(int count, char **arguments, const char *version);
#endif
