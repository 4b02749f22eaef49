/* Carries out what the world's people and controllers do. */
#include "world.h"

#include "action.h"
#include "facts.h"
#include "tree.h"

void world_note(struct world *world, const char *format, ...)
{
    size_t start = world->trace.length;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&world->trace, format, arguments);
    va_end(arguments);
    log_info(world->logger, "%s", world->trace.data + start);
    buffer_add(&world->trace, "\n");
}

const struct json *world_get(const struct world *world, enum type_id type, const char *name)
{
    return store_get(&world->server->store, type, type_get(type)->namespaced ? "default" : NULL,
                     name);
}

/* The webhooks, or a check's controller, would not let it happen. */
static bool is_out_of_order(const char *verb, const struct json *shorthand,
                            const struct json *object)
{
    if (text_equal(verb, "answer"))
        return json_at(object, "status.admission") == NULL ||
               json_count(json_at(object, "status.admissionChecks")) == 0;
    return text_equal(verb, "patch") && json_get(shorthand, "queue") != NULL &&
           fact_job_runs(object);
}

static bool perform(struct world *world, struct actor *actor, const char *verb,
                    const struct json *shorthand, struct error *error)
{
    struct subject subject;
    const struct json *object = NULL;
    if (!shorthand_subject(actor->arena, shorthand, &subject, error))
        return false;
    if (!subject.by_owner)
        object = world_get(world, subject.type, subject.name);
    else if (!action_find(actor, &subject, &object, error))
        return false;
    if ((object == NULL) != text_equal(verb, "create") || is_out_of_order(verb, shorthand, object))
        return true;
    if (!text_equal(verb, "end"))
        return action_perform(actor, verb, shorthand, error) || actor->refusal == HTTP_NOT_FOUND;
    world_end(world, object, !json_bool(json_get(shorthand, "failed"), false));
    return true;
}

void world_perform(struct world *world, const char *verb, const struct json *shorthand)
{
    struct arena arena = {0};
    struct actor actor = {.api = apiserver_api(world->server), .arena = &arena};
    struct error error;
    if (!perform(world, &actor, verb, shorthand, &error) && world->fault.message[0] == '\0')
        error_set(&world->fault, "the world cannot %s: %s: %s", verb, error.message,
                  tree_show(&arena, shorthand));
    arena_release(&arena);
}

static void perform_text(struct world *world, const char *verb, const char *text)
{
    struct arena arena = {0};
    world_perform(world, verb, tree_yaml(&arena, "%s", text));
    arena_release(&arena);
}

void world_do(struct world *world, const char *verb, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    log_info(world->logger, "  # %s: %s", verb, text.data);
    perform_text(world, verb, text.data);
    buffer_release(&text);
}

void world_act(struct world *world, const char *verb, const char *format, ...)
{
    struct buffer step = {0};
    buffer_format(&step, "%s: ", verb);
    size_t start = step.length;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&step, format, arguments);
    va_end(arguments);
    if (world->play != NULL) {
        world->play(world->context, step.data);
    } else {
        world_note(world, "- %s", step.data);
        perform_text(world, verb, step.data + start);
        assert(world->fault.message[0] == '\0');
    }
    buffer_release(&step);
}
