/* The defaults and rules of Kubernetes' own kinds, as far as a queue manager meets them. */
#ifndef HARNESS_BUILTIN_H
#define HARNESS_BUILTIN_H
#include "types.h"

/* Defaults and validates an object in place. stored is NULL for a new one. */
bool builtin_apply(enum type_id type, struct json *object, const struct json *stored,
                   struct error *error);
/* Checks the labels and annotations of any object or template. */
bool builtin_check_metadata(const struct json *metadata, struct error *error);
#endif
