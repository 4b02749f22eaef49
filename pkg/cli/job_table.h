/* Jobs as list and purge show them. */
#ifndef SLUICE_CLI_JOB_TABLE_H
#define SLUICE_CLI_JOB_TABLE_H
#include "output.h"

/* Prints the first of them, at most that many. */
void cli_print_jobs(struct cli *cli, const struct json *jobs, bool with_namespace, size_t most);
/* For the state of a job or a queue. */
enum cli_style cli_state_style(const char *state);
#endif
