/* From Kueue's v1beta1 to v1beta2, for its objects and its Configuration. */
#ifndef SLUICE_CLI_CONVERSION_H
#define SLUICE_CLI_CONVERSION_H
#include "sluice/manifest.h"

/*
 * Rewrites the manifest in place, and returns whether it was v1beta1. A setting that v1beta2 lacks
 * gets a warning, and what cannot be converted an error.
 */
bool cli_convert_manifest(const struct manifest *manifest, struct findings *findings);
#endif
