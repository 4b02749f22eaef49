/* Judges users' files as the API server, the webhooks and the core would. */
#ifndef SLUICE_VALIDATE_H
#define SLUICE_VALIDATE_H
#include "sluice/simulate.h"

enum purpose {
    PURPOSE_VALIDATE, /* the files are all there is, so what they lack is an error */
    PURPOSE_PARTIAL,  /* the same checks, but the cluster may have what they lack */
    PURPOSE_SIMULATE,
    PURPOSE_DIFF,
};

struct validation {
    struct manifests *manifests; /* its objects are completed in place, and it gets the findings */
    struct virtual_cluster *cluster; /* open; the files are applied to it, jobs only for a diff */
    const char *namespace;           /* for objects and rows that name none */
    enum purpose purpose;
    bool namespace_is_given; /* otherwise a row goes where the one LocalQueue of its name is */

    /* Results, which live as long as the manifests. Release the vector. */
    struct vector cues;
    size_t objects, rows;

    size_t names_generated;
    struct map lacks; /* what rows have been told of */
};

void validation_run(struct validation *validation);
#endif
