/* A Configuration with every kind turned on, for the targets that take objects. */
#ifndef SLUICE_FUZZ_KINDS_H
#define SLUICE_FUZZ_KINDS_H
#include "fuzz.h"
#include "sluice/api.h"
#include "sluice/config.h"

const struct settings *fuzz_settings(void);
/* The next kind from first on that has the object's kind as its name, or KIND_COUNT. */
enum kind_id fuzz_kind_of(const struct settings *settings, const struct json *object,
                          enum kind_id first);
#endif
