/* The type and value of a YAML scalar, by the YAML 1.1 rules that kubectl follows. */
#ifndef SLUICE_JSON_YAML_SCALAR_H
#define SLUICE_JSON_YAML_SCALAR_H
#include "sluice/json.h"

/* text ends in a NUL. tag is NULL if there is none; plain is false for a quoted or block scalar. */
struct json *yaml_scalar_resolve(struct arena *arena, const char *text, size_t length,
                                 const char *tag, bool plain, struct error *error);
#endif
