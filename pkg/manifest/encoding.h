/* A file's bytes as text. */
#ifndef SLUICE_MANIFEST_ENCODING_H
#define SLUICE_MANIFEST_ENCODING_H
#include "sluice/base.h"

/*
 * Appends UTF-8 without byte order marks, with lines that end in LF. A message starts with
 * "line N: ".
 */
bool encoding_decode(struct buffer *text, const char *bytes, size_t length, struct error *error);
#endif
