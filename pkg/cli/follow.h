/* Following collections, for --watch. */
#ifndef SLUICE_CLI_FOLLOW_H
#define SLUICE_CLI_FOLLOW_H
#include "client.h"

/* collections holds an array of objects for each listing. */
typedef void cli_painter(struct cli *cli, struct json *const *collections, void *context);

/*
 * Paints now and after each change, until interrupted: over the last picture on a terminal, and
 * otherwise below it. While it paints, cli->arena is one that ends with the picture.
 */
void cli_follow(struct cli *cli, const struct cli_listing *listings, size_t count,
                cli_painter *paint, void *context);
#endif
