/* Keeps the path and line at which a walk stands, and reports faults there. */
#include "walk.h"

static struct walk_position step(struct walk *walk, const struct json *value)
{
    struct walk_position position = {walk->path.length, walk->line};
    if (value != NULL && value->line > 0)
        walk->line = value->line;
    return position;
}

struct walk_position walk_field(struct walk *walk, const char *name, const struct json *value)
{
    struct walk_position position = step(walk, value);
    buffer_add(&walk->path, walk->path.length > 0 ? "." : "");
    buffer_add(&walk->path, name);
    return position;
}

struct walk_position walk_key(struct walk *walk, const char *key, const struct json *value)
{
    struct walk_position position = step(walk, value);
    buffer_format(&walk->path, "[%s]", key);
    return position;
}

struct walk_position walk_item(struct walk *walk, size_t index, const struct json *value)
{
    struct walk_position position = step(walk, value);
    buffer_format(&walk->path, "[%zu]", index);
    return position;
}

void walk_back(struct walk *walk, struct walk_position position)
{
    buffer_truncate(&walk->path, position.path_length);
    walk->line = position.line;
}

PRINTF_LIKE(2, 0)
static void report(struct walk *walk, const char *format, va_list arguments)
{
    struct buffer message = {0};
    if (walk->path.length > 0)
        buffer_format(&message, "%s: ", walk->path.data);
    buffer_vformat(&message, format, arguments);
    walk->fault_count++;
    walk->faults->report(walk->faults->context, walk->line, buffer_text(&message));
    buffer_release(&message);
}

void walk_fault(struct walk *walk, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(walk, format, arguments);
    va_end(arguments);
}

void walk_fault_in(struct walk *walk, const char *name, const struct json *value,
                   const char *format, ...)
{
    struct walk_position position = walk_field(walk, name, value);
    va_list arguments;
    va_start(arguments, format);
    report(walk, format, arguments);
    va_end(arguments);
    walk_back(walk, position);
}
