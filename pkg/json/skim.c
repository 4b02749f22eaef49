/* Finds where a list of managedFields opens, and its end by counting brackets. */
#include "skim.h"

/* As an API server writes it. Its first letter does not recur, so matches cannot overlap. */
#define OPENING "managedFields\":["
#define OPENING_LENGTH (sizeof(OPENING) - 1)
#define BLOCK 32

static size_t matched_after(size_t matched, char byte)
{
    return byte == OPENING[matched] ? matched + 1 : byte == OPENING[0];
}

bool skim_find(struct skim *skim, const char *bytes, size_t *length)
{
    size_t at = 0;
    while (at < *length && skim->matched < OPENING_LENGTH) {
        /* Only an opening that spans two pieces has to be matched byte by byte. */
        if (skim->matched == 0 && *length - at > OPENING_LENGTH) {
            const char *found = memmem(bytes + at, *length - at, OPENING, OPENING_LENGTH);
            at = found != NULL ? (size_t)(found - bytes) : *length - OPENING_LENGTH;
        }
        skim->matched = matched_after(skim->matched, bytes[at++]);
    }
    if (skim->matched < OPENING_LENGTH)
        return false;
    skim->matched = 0;
    *length = at;
    return true;
}

void skim_enter(struct skim *skim)
{
    *skim = (struct skim){.depth = 1};
}

/* Passes over whole blocks that hold no bracket or backslash. The compiler takes each at once. */
static size_t pass_plain_blocks(const char *bytes, size_t length, bool *in_string)
{
    size_t at = 0;
    for (; length - at >= BLOCK; at += BLOCK) {
        uint8_t quotes = 0, others = 0;
        for (size_t i = 0; i < BLOCK; i++) {
            quotes ^= bytes[at + i] == '"';
            others |= (uint8_t)(bytes[at + i] - '[') <= ']' - '[';
        }
        if (others != 0)
            break;
        *in_string ^= quotes;
    }
    return at;
}

size_t skim_pass(struct skim *skim, const char *bytes, size_t length)
{
    if (skim->depth == 0)
        return 0;
    bool in_string = skim->in_string;
    size_t at = skim->escaped;
    for (size_t next_block = 0; at < length; at++) {
        if (at >= next_block) {
            at += pass_plain_blocks(bytes + at, length - at - 1, &in_string);
            next_block = at + BLOCK;
        }
        char byte = bytes[at];
        in_string ^= byte == '"';
        if (byte < '[' || byte > ']')
            continue;
        if (byte == '\\')
            at++;
        else if (!in_string && byte == '[')
            skim->depth++;
        else if (!in_string && --skim->depth == 0)
            break;
    }
    skim->in_string = in_string;
    skim->escaped = at > length;
    return MIN_OF(at, length);
}
