/* The value of Kueue's flag --feature-gates. */
#ifndef SLUICE_CONFIG_GATES_H
#define SLUICE_CONFIG_GATES_H
#include "sluice/json.h"

/* Adds "A=true,B=false" to a mapping such as featureGates. Its reader checks names and values. */
bool config_parse_gates(const char *flag, struct json *values, struct error *error);
#endif
