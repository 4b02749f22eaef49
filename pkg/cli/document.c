/* A value as indented JSON, or as YAML, for -o. */
#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "output.h"

static void start_line(struct buffer *out, size_t indent)
{
    buffer_format(out, "\n%*s", (int)indent, "");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value, which JSON_MAX_DEPTH bounds.
static void add_json(struct buffer *out, const struct json *value, size_t indent)
{
    if (json_count(value) == 0) {
        json_write(out, value);
        return;
    }
    bool object = json_is(value, JSON_OBJECT);
    buffer_add(out, object ? "{" : "[");
    JSON_FOR_EACH (child, value) {
        start_line(out, indent + 4);
        if (object) {
            buffer_add_json_string(out, child->key, strlen(child->key));
            buffer_add(out, ": ");
        }
        add_json(out, child, indent + 4);
        buffer_add(out, child->next != NULL ? "," : "");
    }
    start_line(out, indent);
    buffer_add(out, object ? "}" : "]");
}

/* Whether YAML 1.1 and 1.2 both read it back, unquoted, as this very string. */
static bool is_plain(const char *text, size_t length)
{
    static const char *const keywords[] = {"y",     "n",  "yes", "no",  "true",
                                           "false", "on", "off", "null"};
    if (length == 0 || !isalpha((unsigned char)text[0]) || text[length - 1] == ' ')
        return false;
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && (text[i] == '\0' || !strchr(" ./_-", text[i])))
            return false;
    for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++)
        if (strcasecmp(text, keywords[i]) == 0)
            return false;
    return true;
}

static void add_yaml_string(struct buffer *out, const char *text, size_t length)
{
    if (is_plain(text, length))
        buffer_append(out, text, length);
    else
        buffer_add_json_string(out, text, length);
}

/* The first line has been started. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value, which JSON_MAX_DEPTH bounds.
static void add_yaml(struct buffer *out, const struct json *value, size_t indent)
{
    if (json_is(value, JSON_STRING))
        add_yaml_string(out, value->text, value->length);
    else if (json_count(value) == 0)
        json_write(out, value);
    JSON_FOR_EACH (child, value) {
        size_t inner = indent + 2;
        if (child != value->first)
            start_line(out, indent);
        if (json_is(value, JSON_ARRAY)) {
            buffer_add(out, "- ");
        } else {
            add_yaml_string(out, child->key, strlen(child->key));
            buffer_add(out, json_count(child) == 0 ? ": " : ":");
            inner = json_is(child, JSON_ARRAY) ? indent : inner;
            if (json_count(child) > 0)
                start_line(out, inner);
        }
        add_yaml(out, child, inner);
    }
}

bool cli_print_document(struct cli *cli, const struct json *value)
{
    if (cli->format != CLI_JSON && cli->format != CLI_YAML)
        return false;
    struct buffer text = {0};
    (cli->format == CLI_JSON ? add_json : add_yaml)(&text, value, 0);
    cli_progress_end(cli);
    puts(buffer_text(&text));
    buffer_release(&text);
    return true;
}
