/* Deletes pending jobs, many at a time, and spares each that is admitted meanwhile. */
#ifndef SLUICE_CLI_PURGER_H
#define SLUICE_CLI_PURGER_H
#include "command.h"

/*
 * jobs is an array as list gives it. Each gets the member "outcome": Deleted, Spared, Gone or
 * Failed, or none if the user interrupted first. Prints each failure, and sets cli->failure.
 */
void cli_purge_jobs(struct cli *cli, struct json *jobs);
#endif
