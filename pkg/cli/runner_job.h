/* What the commands for RunnerJobs share. What gives false or NULL has printed why. */
#ifndef SLUICE_CLI_RUNNER_JOB_H
#define SLUICE_CLI_RUNNER_JOB_H
#include "client.h"

/* name may be NULL, for the collection. */
const char *runner_job_path(struct cli *cli, const char *name);
/* word is NAME or runnerjob/NAME. */
const struct json *runner_job_get(struct cli *cli, const char *word);
bool runner_job_has_ended(const struct json *job);
void runner_job_complete(struct cli *cli);
/* Says what is missing from its output, if anything is. Returns whether all could be stored. */
bool runner_job_note_output(struct cli *cli, const struct json *job);
/* Turns the loop meanwhile. */
void runner_job_pause(struct cli *cli, int64_t duration);

struct runner_fetch {
    const struct json *job;
    const char *part; /* "log", "artifacts" or "artifact-bytes" */
    int64_t offset;
    int64_t length; /* 0 for the rest */
    bool follow;
    void (*bytes)(void *context, const char *bytes, size_t length);
    void *context;
};

/* Goes on from where it was when a connection or a replica is lost. Prints nothing. */
struct reply runner_job_fetch(struct cli *cli, struct runner_fetch fetch);
/* To standard output, as it is; a terminal gets text and colours, and no other control. */
struct reply runner_job_print_log(struct cli *cli, const struct json *job, bool follow);
#endif
