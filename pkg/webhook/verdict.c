/* Collects the refusals, warnings and changes of one review. */
#include "verdict.h"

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

struct json *verdict_add(struct verdict *verdict, const char *pointer)
{
    struct json *operation = json_open_object(verdict->patch, NULL);
    json_put_text(operation, "op", "add");
    json_put_text(operation, "path", pointer);
    return operation;
}

const struct object *verdict_find(const struct verdict *verdict, enum kind_id kind,
                                  const char *namespace, const char *name)
{
    return verdict->view->find(verdict->view->cache, kind, namespace, name);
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
