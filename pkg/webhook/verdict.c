/* Collects the refusals, warnings and changes of one review. */
#include "verdict.h"

#include "sluice/api/decode.h"

/* Users' text makes a message long, and hostile input makes many. */
#define MESSAGE_MAX_BYTES 1024
#define MESSAGES_MAX 128

void verdict_note(struct verdict *verdict, struct vector *list, const char *format, ...)
{
    if (list->count >= MESSAGES_MAX)
        return;
    struct buffer text = {0}, printable = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    buffer_truncate(&text, text_prefix_length(buffer_text(&text), MESSAGE_MAX_BYTES));
    buffer_add_printable(&printable, buffer_text(&text));
    vector_push(list, arena_text(verdict->arena, buffer_text(&printable)));
    buffer_release(&text);
    buffer_release(&printable);
}

void verdict_mark(struct verdict *verdict, const char *part, const char *key, const char *value)
{
    struct json *metadata = json_open_object(verdict->edited, "metadata");
    if (value != NULL)
        json_put_text(json_open_object(metadata, part), key, value);
    else
        json_remove((struct json *)json_get(metadata, part), key);
}

/* change is a merge patch of before, which pointer names. */
static void add_operations(struct json *operations, struct buffer *pointer,
                           const struct json *before, const struct json *change)
{
    size_t length = pointer->length;
    JSON_FOR_EACH (member, change) {
        buffer_add(pointer, "/");
        for (const char *c = member->key; *c != '\0'; c++) {
            if (*c == '~' || *c == '/')
                buffer_add(pointer, *c == '~' ? "~0" : "~1");
            else
                buffer_append(pointer, c, 1);
        }
        const struct json *old = json_get(before, member->key);
        if (member->type == JSON_OBJECT && json_is(old, JSON_OBJECT)) {
            add_operations(operations, pointer, old, member);
        } else {
            struct json *operation = json_open_object(operations, NULL);
            json_put_text(operation, "op", member->type == JSON_NULL ? "remove" : "add");
            json_put_text(operation, "path", buffer_text(pointer));
            if (member->type != JSON_NULL)
                json_put(operation, "value", member);
        }
        buffer_truncate(pointer, length);
    }
}

struct json *verdict_patch(const struct verdict *verdict)
{
    struct json *operations = json_new(verdict->arena, JSON_ARRAY);
    struct buffer pointer = {0};
    if (verdict->edited != NULL)
        add_operations(operations, &pointer, verdict->new.json,
                       json_diff(verdict->arena, verdict->new.json, verdict->edited));
    buffer_release(&pointer);
    return operations;
}

const struct object *verdict_find(const struct verdict *verdict, enum kind_id kind,
                                  const char *namespace, const char *name)
{
    const struct lookup *lookup = verdict->view->lookup;
    return lookup->find(lookup->cache, kind, namespace, name);
}

static void collect(void *objects, const struct object *object)
{
    vector_push(objects, (void *)object);
}

struct vector verdict_list(const struct verdict *verdict, enum kind_id kind)
{
    struct vector objects = {0};
    verdict->view->lookup->each(verdict->view->lookup->cache, kind, collect, &objects);
    return objects;
}

const struct labels *verdict_namespace_labels(const struct verdict *verdict)
{
    const struct object *namespace =
        verdict_find(verdict, KIND_NAMESPACE, NULL, verdict->namespace);
    return namespace == NULL ? NULL : &((const struct namespace_object *)namespace)->labels;
}

void verdict_await_namespace(struct verdict *verdict)
{
    if (verdict->premature || verdict_namespace_labels(verdict) != NULL)
        return;
    verdict->premature = true;
    verdict_refuse(verdict,
                   "metadata.namespace: Sluice has not seen the namespace %s yet; try again",
                   verdict->namespace);
}

bool verdict_in_managed_namespace(const struct verdict *verdict)
{
    const struct labels *labels = verdict_namespace_labels(verdict);
    /* One that is too new for the cache has at least passed the webhook's own selector. */
    return labels == NULL || selector_matches(&verdict->settings->managed_namespaces, labels);
}

bool verdict_has_queue(const struct verdict *verdict, const char *name)
{
    return verdict_find(verdict, KIND_LOCAL_QUEUE, verdict->namespace, name) != NULL;
}

bool verdict_is_by_manager(const struct verdict *verdict)
{
    return text_equal(verdict->user, verdict->view->manager_user);
}

bool verdict_label_changed(const struct verdict *verdict, const char *key)
{
    const char *before = decode_label(verdict->old.json, key);
    const char *after = decode_label(verdict->new.json, key);
    return !text_equal(before, after) && !(text_is_empty(before) && text_is_empty(after));
}

static struct vector faults_of(struct verdict *verdict, const struct version *version,
                               verdict_lint *lint)
{
    struct vector faults = {0};
    if (version->object == NULL)
        return faults;
    for (const struct problem *problem = version->object->problems; problem != NULL;
         problem = problem->next) {
        if (!problem->unsupported)
            verdict_note(verdict, &faults, "%s", problem->message);
    }
    if (lint != NULL)
        lint(verdict, version, &faults);
    return faults;
}

void verdict_weigh(struct verdict *verdict, const struct version *excused, verdict_lint *lint)
{
    struct vector before = faults_of(verdict, excused, lint);
    struct vector after = faults_of(verdict, &verdict->new, lint);
    VECTOR_FOR_EACH (char, fault, &after) {
        bool known = false;
        VECTOR_FOR_EACH (char, earlier, &before)
            known = known || text_equal(earlier, fault);
        vector_push(known ? &verdict->warnings : &verdict->refusals, fault);
    }
    for (const struct problem *problem = verdict->new.object->problems; problem != NULL;
         problem = problem->next) {
        if (problem->unsupported)
            verdict_warn(verdict, "%s", problem->message);
    }
    vector_release(&before);
    vector_release(&after);
}
