/* The $(path:-default) language in which groups are named. */
#include "sluice/api/concurrency.h"

enum part_type {
    PART_TEXT,
    PART_FIELD,
    PART_NAMESPACE,
    PART_PARENT_UID,
    PART_PARENT_NAME,
    PART_PARENT_KIND,
    PART_USER,
};

struct template_part {
    enum part_type type;
    const char *text; /* the text itself, or the default, or NULL */
    struct json_path path;
    struct template_part *next;
};

static const struct {
    const char *path;
    enum part_type type;
} variables[] = {
    {"metadata.namespace", PART_NAMESPACE},
    {"parent.uid", PART_PARENT_UID},
    {"parent.name", PART_PARENT_NAME},
    {"parent.kind", PART_PARENT_KIND},
    {"user.name", PART_USER},
};

static bool classify(struct template_part *part, struct error *error)
{
    static const char *const roots[] = {"apiVersion", "kind", "metadata", "spec", "status"};
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        part->type = variables[i].type;
        if (text_equal(part->path.text, variables[i].path))
            return true;
    }
    part->type = PART_FIELD;
    for (size_t i = 0; i < ARRAY_LENGTH(roots); i++) {
        if (text_equal(part->path.steps[0].key, roots[i]))
            return true;
    }
    return error_set(error,
                     "%s is not a path that starts with metadata, spec, status, kind or "
                     "apiVersion, nor one of parent.uid, parent.name, parent.kind and user.name",
                     part->path.text);
}

/* Moves the cursor past the closing bracket, or to the fault. */
static bool read_reference(struct arena *arena, const char **cursor, struct template_part *part,
                           struct error *error)
{
    const char *opening = *cursor;
    *cursor += 2;
    if (!json_path_read(arena, cursor, &part->path, error))
        return false;
    if (!classify(part, error)) {
        *cursor = opening + 2;
        return false;
    }
    if (text_has_prefix(*cursor, ":-")) {
        *cursor += 2;
        size_t length = strcspn(*cursor, "()");
        part->text = arena_bytes(arena, *cursor, length);
        *cursor += length;
        if (**cursor == '(')
            return error_set(error, "a default is plain text, without round brackets");
    }
    if (**cursor == '\0') {
        *cursor = opening;
        return error_set(error, "this $( is never closed");
    }
    if (**cursor != ')')
        return error_set(error, "expected ) or :- after the path");
    ++*cursor;
    return true;
}

/* As elsewhere in Kubernetes, $$( stands for a plain $(. */
static void read_text(struct arena *arena, const char **cursor, struct template_part *part)
{
    const char *start = *cursor;
    if (text_has_prefix(start, "$$(")) {
        part->text = "$(";
        *cursor += 3;
        return;
    }
    do
        ++*cursor;
    while (**cursor != '\0' && **cursor != '$');
    part->text = arena_bytes(arena, start, (size_t)(*cursor - start));
}

static size_t count_characters(const char *start, const char *end)
{
    size_t count = 0;
    for (; start < end; start++)
        count += ((unsigned char)*start & 0xC0U) != 0x80U;
    return count;
}

bool group_template_parse(struct arena *arena, const char *text, struct group_template *template,
                          struct error *error)
{
    *template = (struct group_template){0};
    if (*text == '\0')
        return error_set(error, "at character 1: it is empty; leave it out to group by parent");
    struct group_template parsed = {.is_constant = true};
    struct template_part **end = &parsed.parts;
    size_t least = 0;
    for (const char *cursor = text; *cursor != '\0'; end = &(*end)->next) {
        const char *start = cursor;
        struct template_part *part = *end = ARENA_NEW(arena, struct template_part, 1);
        bool valid = true;
        if (text_has_prefix(cursor, "$("))
            valid = read_reference(arena, &cursor, part, error);
        else
            read_text(arena, &cursor, part);
        least += part->type == PART_TEXT && valid ? strlen(part->text) : 0;
        if (valid && least > GROUP_NAME_MAX) {
            cursor = MAX_OF(start, cursor - (least - GROUP_NAME_MAX));
            valid = error_set(error, "a group's name has at most %d bytes", GROUP_NAME_MAX);
        } else if (valid && cursor - text > GROUP_TEMPLATE_MAX) {
            cursor = text + GROUP_TEMPLATE_MAX;
            valid = error_set(error, "a template has at most %d bytes", GROUP_TEMPLATE_MAX);
        }
        if (!valid)
            return error_prefix(error, "at character %zu: ", count_characters(text, cursor) + 1);
        parsed.reads_document |= part->type == PART_FIELD;
        parsed.is_constant &= part->type == PART_TEXT || part->type == PART_NAMESPACE;
    }
    *template = parsed;
    return true;
}

/* A PipelineRun only names its Pipeline. */
static const char *parent_uid(const struct group_subject *subject)
{
    const struct job_parent *parent = &subject->traits->parent;
    if (parent->uid != NULL || !text_equal(parent->kind, "Pipeline"))
        return parent->uid;
    const struct object *pipeline = subject->lookup->find(subject->lookup->cache, KIND_PIPELINE,
                                                          subject->object->namespace, parent->name);
    return pipeline == NULL ? NULL : pipeline->uid;
}

static bool explain_absence(const struct template_part *part, const struct group_subject *subject,
                            struct error *error)
{
    const char *kind = subject->object->type->name;
    const struct job_parent *parent = &subject->traits->parent;
    if (part->type == PART_USER)
        return error_set(error, "$(user.name) is unknown, as no webhook saw the %s created", kind);
    if (part->type == PART_PARENT_UID && parent->name != NULL)
        return error_set(error, "its parent, %s %s, doesn't exist", parent->kind, parent->name);
    if (part->type != PART_FIELD)
        return error_set(error, "the %s has no parent", kind);
    return error_set(error, "the %s has no %s, and the template gives no default", kind,
                     part->path.text);
}

static const char *value_of(const struct template_part *part, const struct group_subject *subject,
                            struct error *error)
{
    const struct json *field =
        part->type == PART_FIELD ? json_path_follow(&part->path, subject->document) : NULL;
    if (field != NULL && (field->text == NULL || strlen(field->text) != field->length) &&
        field->type != JSON_BOOL) {
        error_set(error, "%s is not text, a number, true or false", part->path.text);
        return NULL;
    }
    const char *const values[] = {
        [PART_FIELD] = field == NULL ? NULL : field->text,
        [PART_NAMESPACE] = subject->object->namespace,
        [PART_PARENT_UID] = part->type == PART_PARENT_UID ? parent_uid(subject) : NULL,
        [PART_PARENT_NAME] = subject->traits->parent.name,
        [PART_PARENT_KIND] = subject->traits->parent.kind,
        [PART_USER] = subject->traits->user,
    };
    if (!text_is_empty(values[part->type]))
        return values[part->type];
    if (part->text == NULL)
        explain_absence(part, subject, error);
    return part->text;
}

bool group_template_render(struct arena *arena, const struct group_template *template,
                           const struct group_subject *subject, struct group_name *name,
                           struct error *error)
{
    *name = (struct group_name){.text = ""};
    if (template->parts == NULL) {
        name->text = subject->traits->parent.name;
        name->parent_uid =
            value_of(&(struct template_part){.type = PART_PARENT_UID}, subject, error);
        return (name->parent_uid != NULL && name->text != NULL) ||
               error_prefix(error, "no group is named, and ");
    }
    for (const struct template_part *part = template->parts; part != NULL; part = part->next) {
        const char *value = value_of(part, subject, error);
        if (value == NULL)
            return false;
        if (strlen(name->text) + strlen(value) > GROUP_NAME_MAX)
            return error_set(error, "the name would be longer than %d bytes", GROUP_NAME_MAX);
        name->text = arena_format(arena, "%s%s", name->text, value);
    }
    return name->text[0] != '\0' || error_set(error, "the name would be empty");
}
