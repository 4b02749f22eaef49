/* Suggestions for misspelt names. */
#include <ctype.h>

#include "sluice/base.h"

#define LONGEST_WORD 80

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            size_t inserted = MIN_OF(above[j], row[j - 1]) + 1;
            size_t replaced = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = MIN_OF(inserted, replaced);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN_OF(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

bool spelling_offer(struct spelling *spelling, const char *name)
{
    size_t word_length = strlen(spelling->word), name_length = strlen(name);
    if (word_length > LONGEST_WORD || name_length > LONGEST_WORD)
        return false;
    size_t distance = edit_distance(spelling->word, word_length, name, name_length);
    if (3 * distance > MAX_OF(word_length, name_length) ||
        (spelling->best != NULL && distance >= spelling->distance))
        return false;
    spelling->best = name;
    spelling->distance = distance;
    return true;
}
