/* Compares what a scenario wants with what was found. */
#ifndef RUNNER_MATCH_H
#define RUNNER_MATCH_H
#include "sluice/json.h"

/*
 * A wanted mapping names only the members that matter, and null for one that must be absent. Lists
 * match item by item. {$contains: X} and {$lacks: X} look for an item or for part of a string;
 * {$exactly: X} allows no other members. A message starts with the path to the difference.
 */
bool match_subset(const struct json *wanted, const struct json *found, struct error *error);
/* Whether text contains part and each value that follows it in its list. */
bool match_parts(const struct json *part, const char *text);
/* Sets "wanted …, found …" and returns false. */
bool match_mismatch(const struct json *wanted, const struct json *found, struct error *error);
#endif
