/* Reads a YAML tree into a struct as tables of fields direct, and says where each fault is. */
#ifndef SLUICE_CONFIG_READER_H
#define SLUICE_CONFIG_READER_H
#include "sluice/config.h"
#include "sluice/descriptor.h"

struct field;

struct reader {
    struct config *config;
    const char *file; /* NULL for --feature-gates, which has no lines */
    const struct field *root;
    struct buffer path; /* of the value being read */
    const struct logger *logger;
    struct error *error;
};

/* value is not null. target is the field's place in the struct being filled. */
typedef bool field_read(struct reader *reader, const struct field *field, const struct json *value,
                        void *target);

/* A table of fields ends with a row that has no name. */
struct field {
    const char *name;
    field_read *read;
    size_t offset;
    const struct field *members; /* of a mapping, or of each mapping in a list */
    const char *const *choices;  /* ends with NULL */
    int64_t least, most;
    const char *note; /* why it is ignored or refused */
    bool required;
};

/* Both name the reader's path and the line of value. reader_fail returns false. */
bool reader_fail(struct reader *reader, const struct json *value, const char *format, ...)
    PRINTF_LIKE(3, 4);
void reader_warn(struct reader *reader, const struct json *value, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool reader_expect(struct reader *reader, const struct json *value, enum json_type type);
/* Fails for a word that is no known noun, with the spelling's suggestion if it has one. */
bool reader_fail_unknown(struct reader *reader, const struct json *value, const char *noun,
                         const struct spelling *spelling);
/* Reads each member of a mapping, or element of a list, with its name added to the path. */
bool reader_each(struct reader *reader, const struct field *field, const struct json *parent,
                 field_read *read, void *target);

/* A mapping of the field's members. Their offsets count from target. */
field_read config_read_mapping;

bool config_is_dns_name(const char *text, bool dotted);

/* Plain values. An empty string leaves the default, as it does in Kueue. */

field_read config_read_bool;
field_read config_read_integer; /* int64_t, from least to most */
field_read config_read_seconds; /* the same, stored as nanoseconds */
field_read config_read_duration;
field_read config_read_timeout; /* a duration where 0 leaves the default */
field_read config_read_text;
field_read config_read_choice;    /* stores the index as a size_t */
field_read config_read_either;    /* stores whether it is the second of two choices */
field_read config_read_constant;  /* one of the choices; stores nothing */
field_read config_read_label;     /* an RFC 1123 label */
field_read config_read_subdomain; /* an RFC 1123 subdomain */
field_read config_read_url_path;
field_read config_read_address;
field_read config_read_rate;
/* These two pass over an empty value, which asks for nothing. */
field_read config_ignore;
field_read config_refuse;

/* Sections with rules of their own. target is the struct settings, unless it says otherwise. */

field_read config_read_selector; /* struct selector */
field_read config_read_amounts;  /* struct resource_list */
field_read config_check_strings; /* a list of them; stores nothing */
field_read config_read_frameworks;
field_read config_read_descriptors;
field_read config_read_external_kinds;
field_read config_read_label_keys;
field_read config_read_excluded_prefixes;
field_read config_read_transformations;
field_read config_read_fair_strategies;
field_read config_note_gates; /* stores whether there are any */

/* Descriptors of job kinds. */

field_read config_read_path;    /* struct descriptor_path */
field_read config_read_formula; /* a pointer to a struct formula */
bool config_read_descriptor(struct reader *reader, const struct json *value, bool built_in,
                            struct descriptor *descriptor);

/* Applies a mapping of gates, or NULL, on top of the other fields. path is for messages. */
bool config_read_gates(struct reader *reader, const char *path, const struct json *values);

extern const struct field config_runner_fields[];
/* The whole Configuration. */
extern const struct field config_document;
#endif
