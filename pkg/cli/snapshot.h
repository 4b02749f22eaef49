/*
 * A cluster's objects in a core of the plugin's own, which writes nothing. A function here that
 * gives false or NULL has printed why, and left the exit code in cli->failure.
 */
#ifndef SLUICE_CLI_SNAPSHOT_H
#define SLUICE_CLI_SNAPSHOT_H
#include "command.h"
#include "sluice/config.h"
#include "sluice/manager.h"

/*
 * The Configuration from --config. Without that, a command with CLI_CLUSTER reads the manager's
 * ConfigMap, and any other takes the defaults. The caller frees it with config_free.
 */
struct config *cli_load_config(struct cli *cli);

/* object lasts until it returns. */
typedef void cli_object_handler(void *context, enum kind_id kind, const struct json *object);

/* Visits every object that a manager with these settings would follow, kind by kind. */
bool cli_read_cluster(struct cli *cli, const struct settings *settings, cli_object_handler *visit,
                      void *context);
/* A core that has taken those in and is idle. It does not lead. Borrows settings. */
struct manager *cli_load_core(struct cli *cli, const struct settings *settings);
#endif
