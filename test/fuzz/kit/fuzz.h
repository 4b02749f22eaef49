/* What the fuzz targets share. */
#ifndef SLUICE_FUZZ_H
#define SLUICE_FUZZ_H
#include "sluice/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each target defines it. A NUL follows the input, and the arena is released afterwards. */
void fuzz_one(struct arena *arena, const char *input, size_t length);

/* Makes a target's inputs change as JSON trees, so that they get past the parser. */
#define FUZZ_TREES const bool fuzz_takes_trees = true

_Noreturn void fuzz_fail(const char *file, int line, const char *claim, const char *shown);
#define REQUIRE(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim, ""))
#define REQUIRE_SAME(a, b) fuzz_require_same(__FILE__, __LINE__, a, b)
void fuzz_require_same(const char *file, int line, const char *a, const char *b);

const char *fuzz_show(struct arena *arena, const struct json *value);
/* Equal values give equal text. */
const char *fuzz_show_sorted(struct arena *arena, const struct json *value);
/* Valid UTF-8 with no control character but those of allowed. */
bool fuzz_is_printable(const char *text, size_t length, const char *allowed);
/* Whether an API server could have sent it: valid UTF-8, and no key twice. */
bool fuzz_is_regular(const struct json *value);
/* The input as a regular tree, or NULL. */
struct json *fuzz_tree(struct arena *arena, const char *input, size_t length);
/* One YAML document that the target wrote. */
struct json *fuzz_yaml(struct arena *arena, const char *text);
#endif
