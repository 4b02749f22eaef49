/* Finding a job's Workloads on the API server, and reading them there. */
#ifndef SLUICE_CLI_WORKLOADS_H
#define SLUICE_CLI_WORKLOADS_H
#include "resource.h"

extern const struct cli_resource cli_workload_resource;

/* An array of at least one. If it gives NULL it has printed why, and set cli->failure. */
const struct json *cli_workloads_of(struct cli *cli, const struct cli_reference *job);
const char *cli_workload_path(struct cli *cli, const struct json *workload);

/* Whether it has quota, or needs none and has its slots. */
bool workload_is_admitted(const struct json *workload);
bool workload_has_ended(const struct json *workload);
/* Its condition of that type if that is True, or NULL. */
const struct json *workload_condition(const struct json *workload, const char *type);
/* Sets spec.active. If guarded, it applies only to this very version. */
struct json *activation_patch(struct arena *arena, const struct json *workload, bool active,
                              bool guarded);
#endif
