/* Carries out a scenario's steps, and waits for its expectations. */
#include "play.h"

#include "expect.h"
#include "harness/tree.h"
#include "match.h"
#include "real.h"

struct play {
    const struct stage *stage;
    void *context;
    const struct json *configuration;
    struct arena arena;
    struct actor actor;
    struct json *templates;
    struct json *remembered;
    bool managed; /* a manager runs */
};

static bool all_hold(struct play *play, const struct json *expectations, struct error *error)
{
    struct arena arena = {0};
    struct inspector inspector = {{.api = play->stage->api, .arena = &arena},
                                  .stage = play->stage,
                                  .templates = play->templates};
    bool holds = true;
    TREE_FOR_EACH (expectation, expectations)
        holds = holds && expect_holds(&inspector, expectation, error);
    arena_release(&arena);
    return holds;
}

static bool step_expect(struct play *play, const struct json *expectations, struct error *error)
{
    const struct stage *stage = play->stage;
    TREE_FOR_EACH (expectation, expectations)
        if (!expect_validate(expectation, error))
            return false;
    if (!stage->react(play->context, error))
        return false;
    int64_t deadline = stage->api.now(play->context) + stage->patience;
    while (!all_hold(play, expectations, error))
        if (stage->api.now(play->context) >= deadline || !stage->pause(play->context, error))
            return false;
    return true;
}

static bool find(struct play *play, const struct json *shorthand, const struct json **object,
                 const char **path, struct error *error)
{
    struct subject subject;
    if (!shorthand_subject(&play->arena, shorthand, &subject, error))
        return false;
    *path = type_path(&play->arena, subject.type, subject.namespace, subject.name);
    return action_find(&play->actor, &subject, object, error) &&
           (*object != NULL || error_set(error, "%s does not exist", *path));
}

/* refused is [STATUS, PART OF THE MESSAGE…]. */
static bool is_refused(struct play *play, bool done, const struct json *refused,
                       struct error *error)
{
    if (done)
        return error_set(error, "wanted a refusal, but it was accepted");
    return (json_int(json_first(refused), -1) == play->actor.refusal &&
            match_parts(refused->first->next, error->message)) ||
           error_prefix(error, "wanted the refusal %s, found ", tree_show(&play->arena, refused));
}

/* Sends it "as" a user, and checks that it is "warned" of these texts, or with [] of nothing. */
static bool perform(struct play *play, const char *verb, struct json *shorthand,
                    struct error *error)
{
    const struct json *user = json_get(shorthand, "as"), *warned = json_get(shorthand, "warned");
    if (user == NULL && warned == NULL)
        return action_perform(&play->actor, verb, shorthand, error);
    if (!text_equal(play->stage->name, "real"))
        return error_set(error, "as and warned need the real stage");
    json_remove(shorthand, "as");
    json_remove(shorthand, "warned");
    real_act_as(play->stage, json_text(user));
    bool done = action_perform(&play->actor, verb, shorthand, error);
    const char *warnings = arena_text(&play->arena, real_warnings(play->stage));
    real_act_as(play->stage, NULL);
    if (!done || warned == NULL ||
        (json_count(warned) == 0 ? text_is_empty(warnings) : match_parts(warned->first, warnings)))
        return done;
    return error_set(error, "wanted the warnings %s, found: %s", tree_show(&play->arena, warned),
                     warnings);
}

static bool act(struct play *play, const char *verb, const struct json *argument,
                struct error *error)
{
    struct json *shorthand = json_copy(&play->arena, argument);
    const struct json *then = json_get(argument, "then");
    const struct json *refused = json_get(argument, "refused");
    json_remove(shorthand, "then");
    json_remove(shorthand, "refused");
    bool done = perform(play, verb, shorthand, error);
    if (refused != NULL)
        return is_refused(play, done, refused, error);
    if (!done)
        return false;
    const struct json *subject = shorthand->first;
    if (text_equal(verb, "create") && play->actor.created != NULL)
        json_put(play->templates, tree_text(play->actor.created, "metadata.uid"),
                 json_get(play->actor.created, "spec"));
    play->stage->yield(play->context);
    if (then == NULL)
        return true;
    struct json *expectation = json_new(&play->arena, JSON_OBJECT);
    json_put(expectation, subject->key, subject);
    if (json_is(then, JSON_OBJECT))
        JSON_FOR_EACH (member, then)
            json_put(expectation, member->key, member);
    else
        json_put(expectation, "is", then);
    return step_expect(play, expectation, error);
}

static bool start_manager(struct play *play, struct error *error)
{
    play->managed = true;
    return play->stage->start(play->context, play->configuration, error);
}

static bool kill_manager(struct play *play, struct error *error)
{
    play->managed = false;
    return play->stage->kill(play->context, error);
}

static bool restart_quietly(struct play *play, struct error *error)
{
    struct json *before = json_new(&play->arena, JSON_OBJECT);
    struct json *after = json_new(&play->arena, JSON_OBJECT);
    if (!play->stage->settle(play->context, before, error) || !kill_manager(play, error) ||
        !start_manager(play, error) || !play->stage->settle(play->context, after, error))
        return false;
    const struct json *change = json_diff(&play->arena, before, after);
    return change == NULL || error_set(error, "wanted no write across the restart, found %s",
                                       tree_show(&play->arena, change));
}

static bool step_manager(struct play *play, const struct json *argument, struct error *error)
{
    const char *order = json_text(argument);
    if (text_equal(order, "start") == play->managed)
        return error_set(error, "the manager is %s", play->managed ? "running" : "not running");
    if (text_equal(order, "start"))
        return start_manager(play, error);
    if (text_equal(order, "kill"))
        return kill_manager(play, error);
    if (text_equal(order, "restart"))
        return kill_manager(play, error) && start_manager(play, error);
    if (text_equal(order, "restart-writes-nothing"))
        return restart_quietly(play, error);
    return error_set(error, "wanted kill, start, restart or restart-writes-nothing");
}

static bool step_wait(struct play *play, const struct json *argument, struct error *error)
{
    int64_t duration = 0;
    return duration_parse(json_text(argument) == NULL ? "" : argument->text, &duration, error) &&
           play->stage->wait(play->context, duration, error);
}

static bool step_watch(struct play *play, const struct json *argument, struct error *error)
{
    if (play->stage->stall == NULL)
        return error_set(error, "this step needs \"only: memory\"");
    return play->stage->react(play->context, error) &&
           play->stage->stall(play->context, json_text(argument),
                              text_equal(argument->key, "stall"), error);
}

static bool step_runners(struct play *play, const struct json *argument, struct error *error)
{
    const struct stage *stage = play->stage;
    if (stage->runners == NULL)
        return error_set(error, "this step needs \"only: memory\"");
    if (!stage->react(play->context, error))
        return false;
    int64_t deadline = stage->api.now(play->context) + stage->patience;
    while (!stage->runners(play->context, argument, error))
        if (stage->api.now(play->context) >= deadline || !stage->pause(play->context, error))
            return false;
    return true;
}

static bool step_remember(struct play *play, const struct json *argument, struct error *error)
{
    const struct json *object = NULL;
    const char *path = NULL;
    if (!play->stage->react(play->context, error) || !find(play, argument, &object, &path, error))
        return false;
    json_put(play->remembered, path, object);
    return true;
}

static bool step_unchanged(struct play *play, const struct json *argument, struct error *error)
{
    const struct json *object = NULL;
    const char *path = NULL;
    if (!play->stage->react(play->context, error) || !find(play, argument, &object, &path, error))
        return false;
    const struct json *change = json_diff(&play->arena, json_get(play->remembered, path), object);
    return change == NULL ||
           error_set(error, "wanted no change, found %s", tree_show(&play->arena, change));
}

static const struct step {
    const char *word;
    bool (*run)(struct play *play, const struct json *argument, struct error *error);
} steps[] = {
    {"expect", step_expect},     {"manager", step_manager},     {"wait", step_wait},
    {"remember", step_remember}, {"unchanged", step_unchanged}, {"stall", step_watch},
    {"resume", step_watch},      {"runners", step_runners},
};

static bool run_step(struct play *play, const struct json *step, struct failure *failure)
{
    failure->step = step;
    if (!json_is(step, JSON_OBJECT) || step->length != 1 || step->first->type == JSON_NULL ||
        (json_is(step->first, JSON_ARRAY) && step->first->length == 0))
        return error_set(&failure->error, "a step is a mapping with one key and its value");
    const struct json *argument = step->first;
    for (size_t i = 0; i < ARRAY_LENGTH(steps); i++)
        if (text_equal(steps[i].word, argument->key))
            return steps[i].run(play, argument, &failure->error);
    if (!action_is_known(argument->key))
        return error_set(&failure->error, "unknown step \"%s\"", argument->key);
    TREE_FOR_EACH (shorthand, argument) {
        if (shorthand != argument)
            failure->step = shorthand;
        if (!act(play, argument->key, shorthand, &failure->error))
            return false;
    }
    return true;
}

static bool run_steps(struct play *play, const struct json *scenario, struct failure *failure)
{
    if (!action_create_basics(&play->actor, &failure->error))
        return false;
    JSON_FOR_EACH (object, json_get(scenario, "objects")) {
        failure->step = object;
        if (!act(play, "create", object, &failure->error))
            return false;
    }
    failure->step = NULL;
    if (!start_manager(play, &failure->error))
        return false;
    JSON_FOR_EACH (step, json_get(scenario, "steps"))
        if (!run_step(play, step, failure))
            return false;
    failure->step = NULL;
    return true;
}

bool play_validate(const struct json *scenario, struct error *error)
{
    if (!tree_check_keys(scenario, "name only simulation config objects steps", error))
        return false;
    const char *only = tree_text(scenario, "only");
    if (json_get(scenario, "only") != NULL && !text_equal(only, "memory") &&
        !text_equal(only, "real"))
        return error_set(error, "only: wanted memory or real");
    if (json_get(scenario, "simulation") != NULL &&
        (!text_equal(only, "memory") || json_get(scenario, "objects") != NULL))
        return error_set(error, "a simulation needs \"only: memory\", and takes no objects");
    return (tree_text(scenario, "name") != NULL && json_count(json_get(scenario, "steps")) > 0) ||
           error_set(error, "a scenario needs a name and steps");
}

bool play_scenario(const struct stage *stage, const struct json *scenario, uint64_t seed,
                   struct failure *failure)
{
    struct play play = {.stage = stage,
                        .context = stage->api.context,
                        .configuration = json_get(scenario, "config")};
    play.actor = (struct actor){.api = stage->api, .arena = &play.arena};
    play.templates = json_new(&play.arena, JSON_OBJECT);
    play.remembered = json_new(&play.arena, JSON_OBJECT);
    stage->open(play.context, seed);
    bool passed = run_steps(&play, scenario, failure);
    struct error ending = {0};
    if (!stage->close(play.context, passed, &ending)) {
        if (passed)
            failure->error = ending;
        else
            error_prefix(&failure->error, "%s; before that: ", ending.message);
        passed = false;
    }
    arena_release(&play.arena);
    return passed;
}
