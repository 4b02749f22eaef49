/* Go's regular expressions through PCRE2, whose syntax contains theirs. */
#include "pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    char *text;
    pcre2_code *code; /* NULL if the text is invalid */
    pcre2_match_data *match;
};

static const struct pattern *compile(struct patterns *patterns, const char *text)
{
    struct pattern *pattern = map_get(&patterns->by_text, text);
    if (pattern != NULL)
        return pattern;
    int fault;
    PCRE2_SIZE offset;
    pattern = ALLOC(struct pattern);
    pattern->text = text_copy(text);
    /* In Go, $ does not match before a last newline. */
    pattern->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                  PCRE2_UTF | PCRE2_DOLLAR_ENDONLY, &fault, &offset, NULL);
    pattern->match = pcre2_match_data_create(1, NULL);
    map_put(&patterns->by_text, pattern->text, pattern);
    return pattern;
}

bool pattern_is_valid(struct patterns *patterns, const char *pattern)
{
    return compile(patterns, pattern)->code != NULL;
}

bool pattern_matches(struct patterns *patterns, const char *pattern, const struct json *string)
{
    const struct pattern *compiled = compile(patterns, pattern);
    return compiled->code != NULL && pcre2_match(compiled->code, (PCRE2_SPTR)string->text,
                                                 string->length, 0, 0, compiled->match, NULL) >= 0;
}

void patterns_release(struct patterns *patterns)
{
    MAP_FOR_EACH (struct pattern, pattern, &patterns->by_text) {
        pcre2_code_free(pattern->code);
        pcre2_match_data_free(pattern->match);
        free(pattern->text);
        free(pattern);
    }
    map_release(&patterns->by_text);
}

size_t string_length(const struct json *string)
{
    size_t count = 0;
    for (size_t i = 0; i < string->length; i++)
        count += ((unsigned char)string->text[i] & 0xC0U) != 0x80;
    return count;
}
