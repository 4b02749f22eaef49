/*
 * The core's answers: from the manager or, if it is out of reach, from the objects that the user
 * may read. Both functions print why they fail, and return the exit code.
 */
#ifndef SLUICE_CLI_ANSWERS_H
#define SLUICE_CLI_ANSWERS_H
#include "command.h"
#include "sluice/explain.h"

/* A command that asks has these shared flags, and this one of its own. */
#define CLI_ASKS (CLI_CLUSTER | CLI_NAMESPACE | CLI_MANAGER | CLI_CONFIGURATION)
#define FLAG_FROM_OBJECTS                                                                          \
    {                                                                                              \
        "from-objects", 0, NULL, "work it out from the cluster's objects, without the manager",    \
            NULL                                                                                   \
    }

/* The labels come from -l. */
int cli_ask_for_jobs(struct cli *cli, struct job_filter filter, struct json **jobs);
/* *answer is NULL if Sluice does not know the object. */
int cli_ask_why(struct cli *cli, const struct question *question, const struct json **answer);

/* A member of an answer; "" if it is absent. */
const char *cli_text(const struct json *object, const char *path);
/* The age of a time in an answer. */
struct time_text cli_age_of(const struct json *object, const char *key);
/* "Job.batch", for cli_find_resource, from the kind and apiVersion of an answer or an owner. */
const char *cli_kind_of(struct cli *cli, const struct json *object);
/* As kubectl prints several objects. */
struct json *cli_as_list(struct cli *cli, const struct json *items);
#endif
