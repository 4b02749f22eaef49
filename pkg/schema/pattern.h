/* Regular expressions, each compiled once. */
#ifndef SLUICE_SCHEMA_PATTERN_H
#define SLUICE_SCHEMA_PATTERN_H
#include "sluice/json.h"

/* A zeroed one is empty. */
struct patterns {
    struct map by_text;
};

bool pattern_is_valid(struct patterns *patterns, const char *pattern);
/* Anywhere in the string. An invalid pattern matches nothing. */
bool pattern_matches(struct patterns *patterns, const char *pattern, const struct json *string);
void patterns_release(struct patterns *patterns);
/* In Unicode characters, as schemas and CEL count. */
size_t string_length(const struct json *string);
#endif
