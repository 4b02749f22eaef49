/* Passing over managedFields, nearly half of what a server sends, without parsing them. */
#ifndef SLUICE_JSON_SKIM_H
#define SLUICE_JSON_SKIM_H
#include "sluice/base.h"

/* Zeroed at the start of a text, which may come in pieces that end anywhere. */
struct skim {
    size_t matched; /* how much of the list's opening the text so far ends with */
    size_t depth;   /* of lists, while it is in one */
    bool in_string, escaped;
};

/* Whether such a list opens in these bytes. If so, *length is cut to end with its bracket. */
bool skim_find(struct skim *skim, const char *bytes, size_t *length);
/* Starts to pass over the list that was found. */
void skim_enter(struct skim *skim);
/* How many of the bytes lie before the entered list's closing bracket: none outside a list. */
size_t skim_pass(struct skim *skim, const char *bytes, size_t length);
#endif
