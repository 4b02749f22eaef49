/* The manager's Configuration, from the fields that a test gives. */
#ifndef HARNESS_CONFIGURATION_H
#define HARNESS_CONFIGURATION_H
#include "sluice/config.h"

/* A whole Configuration for a lone manager of batch Jobs. fields may be NULL. */
struct json *configuration_document(struct arena *arena, const struct json *fields);
/* The same, as the manager reads it. The caller frees the result with config_free. */
struct config *configuration_parse(const struct json *fields, struct error *error);
#endif
