/* Kinds and objects as people name them to kubectl: job/a, jobs.batch/a, cq a. */
#ifndef SLUICE_CLI_RESOURCE_H
#define SLUICE_CLI_RESOURCE_H
#include "command.h"

struct cli_resource {
    const char *kind, *api_version, *plural;
    bool namespaced;
    const char *short_name; /* or NULL */
};

struct cli_reference {
    struct cli_resource resource;
    const char *namespace; /* NULL for a kind without one */
    const char *name;
};

/* These print why they fail, and leave the exit code in cli->failure. */

/* From a kind, plural or short name in any case, perhaps with its group. May ask the server. */
bool cli_find_resource(struct cli *cli, const char *word, struct cli_resource *resource);
/* From KIND/NAME, or from a bare NAME where there is a usual_kind. */
bool cli_read_reference(struct cli *cli, const char *word, const char *usual_kind,
                        struct cli_reference *reference);
/* From all the arguments, which may also be KIND NAME…. Returns how many, or 0. */
size_t cli_read_references(struct cli *cli, const char *usual_kind,
                           struct cli_reference **references);

/* The URL path, in the command's arena. namespace and name may each be NULL, for a collection. */
const char *cli_path(struct cli *cli, const struct cli_resource *resource, const char *namespace,
                     const char *name);
/* "job/a", in the command's arena. */
const char *cli_label(struct cli *cli, const char *kind, const char *name);

/* For completers: the names of the objects of a kind, each after prefix. */
void cli_offer_names(struct cli *cli, const char *kind, const char *prefix);
/* For completers: KIND/ for each of kinds, which ends with NULL, and then KIND/NAME. */
void cli_offer_references(struct cli *cli, const char *const *kinds);
#endif
