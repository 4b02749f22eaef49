/*
 * Answers from what the manager last wrote into Workloads, which takes rights in one namespace
 * only. Both functions print why they fail, and return the exit code.
 */
#ifndef SLUICE_CLI_REPORTS_H
#define SLUICE_CLI_REPORTS_H
#include "command.h"
#include "sluice/explain.h"

/* Adds to the array jobs. */
int cli_report_jobs(struct cli *cli, const struct job_filter *filter, struct json *jobs);
/* *answer is NULL if the object has no Workload. */
int cli_report_why(struct cli *cli, const struct question *question, const struct json **answer);
#endif
