/* What the parts of kubectl sluice preflight share. One that gives false has printed why. */
#ifndef SLUICE_CLI_PREFLIGHT_H
#define SLUICE_CLI_PREFLIGHT_H
#include "command.h"
#include "sluice/config.h"
#include "sluice/simulate/cluster.h"

/* Picks Kueue's own objects, whether kustomize or Helm installed them. */
#define KUEUE_SELECTOR "app.kubernetes.io/name=kueue"
#define SLUICE_SELECTOR "app.kubernetes.io/name=sluice"
#define PREFLIGHT_CONFIGURATION "Configuration" /* as the object of a finding */

enum preflight_weight { PREFLIGHT_BLOCKER, PREFLIGHT_WARNING };

struct preflight {
    struct cli *cli;
    bool to_kueue;
    struct vector findings; /* of struct preflight_finding */
    struct json *steps;
    const struct json *kueue, *sluice; /* their managers' Deployments, or NULL */
    struct json *configuration;        /* Kueue's, as Sluice's manifests need it; or NULL */
    struct config *config;             /* of the manager that is to be replaced */
};

/* preflight.c */
void preflight_find(struct preflight *preflight, enum preflight_weight weight, const char *object,
                    const char *format, ...) PRINTF_LIKE(4, 5);
/* The objects at a collection's path, or none where it is not served. selector may be NULL. */
const struct json *preflight_list(struct preflight *preflight, const char *path,
                                  const char *selector);

/* preflight_config.c: sets configuration and config. */
bool preflight_read_configuration(struct preflight *preflight);

/* preflight_objects.c */
bool preflight_check_objects(struct preflight *preflight);

/* preflight_steps.c */
bool preflight_list_steps(struct preflight *preflight);
#endif
