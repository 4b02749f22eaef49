/* The part of the Common Expression Language that our CRDs' rules use. */
#ifndef SLUICE_SCHEMA_CEL_H
#define SLUICE_SCHEMA_CEL_H
#include "pattern.h"

enum cel_operation {
    CEL_LITERAL,
    CEL_VARIABLE,
    CEL_LIST,
    CEL_SELECT,
    CEL_SELECT_OPTIONAL,
    CEL_HAS,
    CEL_CHOOSE,
    CEL_OR,
    CEL_AND,
    /* These bind a variable. */
    CEL_ALL,
    CEL_EXISTS,
    CEL_EXISTS_ONE,
    CEL_MAP,
    CEL_FILTER,
    /* These take the values of their operands. */
    CEL_INDEX,
    CEL_NOT,
    CEL_NEGATE,
    CEL_EQUAL,
    CEL_UNEQUAL,
    CEL_LESS,
    CEL_AT_MOST,
    CEL_GREATER,
    CEL_AT_LEAST,
    CEL_IN,
    CEL_ADD,
    CEL_SUBTRACT,
    CEL_MULTIPLY,
    CEL_SIZE,
    CEL_INT,
    CEL_BYTES,
    CEL_DURATION,
    CEL_HAS_VALUE,
    CEL_OR_VALUE,
    CEL_MATCHES,
    CEL_CONTAINS,
    CEL_STARTS_WITH,
    CEL_ENDS_WITH,
    CEL_SUBSTRING,
};

struct cel {
    enum cel_operation operation;
    const char *name; /* of a variable or field */
    const struct json *literal;
    struct cel *operands, *next; /* a method's first operand is its receiver */
};

/* Fails, naming it, on whatever the evaluator lacks. */
const struct cel *cel_parse(struct arena *arena, const char *text, struct patterns *patterns,
                            bool *uses_old, struct error *error);

struct cel_input {
    const struct json *schema, *self, *old;
    struct patterns *patterns;
    struct arena *scratch;
};

/* False also if evaluation fails, as on a field that is absent. */
bool cel_holds(const struct cel *rule, const struct cel_input *input);
#endif
