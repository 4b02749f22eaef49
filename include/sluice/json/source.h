/* Users' files as trees that know their lines. The caller bounds their size. */
#ifndef SLUICE_JSON_SOURCE_H
#define SLUICE_JSON_SOURCE_H
#include "sluice/json.h"

/* Whole documents out of a longer text. */
struct yaml_part {
    const char *text;
    size_t length;
    uint32_t first_line;
    size_t expanded_bytes; /* by aliases; carry it from part to part, as the limit is for all */
};

/* As yaml_parse. */
struct json *yaml_parse_part(struct arena *arena, struct yaml_part *part, struct error *error);
/* The same for JSON values, one after another. */
struct json *json_parse_source(struct arena *arena, const char *text, size_t length,
                               struct error *error);
#endif
