/* The checks that an expectation's keys stand for. */
#include "expect.h"

#include "harness/pod_actions.h"
#include "harness/tree.h"
#include "match.h"

struct sight {
    struct inspector *inspector;
    struct arena *arena;
    struct subject subject;
    const struct json *object;
    const struct json *workload; /* the object itself, or its Workload */
};

#define HAS_NO_QUOTA "admission: null, conditions: {$lacks: {type: QuotaReserved, status: 'True'}"
#define IS(type, status) "{$contains: {type: " type ", status: '" status "'}}"

enum position { ON, SUSPENDED, EITHER };

/* What "is" asks of a job's switch and of the status of its Workload. */
static const struct state {
    const char *name;
    enum position position;
    const char *statuses[3];
} states[] = {
    {"running",
     ON,
     {"{admission: {}, conditions: " IS("Admitted", "True") "}",
      "{conditions: {$lacks: {type: Evicted, status: 'True'}}}",
      "{conditions: {$lacks: {type: Finished, status: 'True'}}}"}},
    {"queued", SUSPENDED, {"{" HAS_NO_QUOTA "}}"}},
    {"waiting", SUSPENDED, {"{admission: null, conditions: " IS("QuotaReserved", "False") "}"}},
    {"reserved",
     SUSPENDED,
     {"{admission: {}, conditions: " IS("QuotaReserved", "True") "}",
      "{conditions: {$lacks: {type: Admitted, status: 'True'}}}",
      "{conditions: {$lacks: {type: Evicted, status: 'True'}}}"}},
    {"stopping",
     SUSPENDED,
     {"{admission: {}, conditions: " IS("QuotaReserved", "True") "}",
      "{conditions: " IS("Evicted", "True") "}"}},
    {"held", SUSPENDED, {"{admission: null, conditions: " IS("sluice.dev/Slots", "False") "}"}},
    {"started",
     ON,
     {"{conditions: " IS("sluice.dev/Slots", "True") "}",
      "{conditions: {$lacks: {type: sluice.dev/Cancelled, status: 'True'}}}",
      "{conditions: {$lacks: {type: Finished, status: 'True'}}}"}},
    {"finished", EITHER, {"{conditions: " IS("Finished", "True") "}"}},
};

static bool is_suspended(const struct json *job)
{
    const char *status = tree_text(job, "spec.status");
    return json_bool(json_at(job, "spec.suspend"), false) ||
           tree_find(json_at(job, "spec.schedulingGates"), "name", "kueue.x-k8s.io/admission") !=
               NULL ||
           json_bool(json_at(job, "spec.runPolicy.suspend"), false) ||
           json_bool(json_at(job, "spec.rayClusterConfig.suspend"), false) ||
           text_equal(status, "PipelineRunPending") || text_equal(status, "TaskRunPending");
}

static bool is_job(const struct sight *sight)
{
    return type_get(sight->subject.type)->is_job || sight->subject.type == TYPE_POD;
}

static bool describe_workload(const struct sight *sight, const struct json *wanted,
                              struct error *error)
{
    struct buffer text = {0};
    if (is_job(sight))
        buffer_format(&text, " suspend=%s;", is_suspended(sight->object) ? "true" : "false");
    JSON_FOR_EACH (condition, json_at(sight->workload, "status.conditions"))
        buffer_format(&text, " %s=%s %s \"%s\";", tree_text(condition, "type"),
                      tree_text(condition, "status"), tree_text(condition, "reason"),
                      tree_text(condition, "message"));
    error_set(error, ": wanted %s, found%s", wanted->text, buffer_text(&text));
    buffer_release(&text);
    return false;
}

static bool check_state(const struct sight *sight, const struct json *wanted, struct error *error)
{
    const struct state *state = states;
    while (!text_equal(state->name, json_text(wanted)))
        if (++state == states + ARRAY_LENGTH(states))
            return error_set(error, ": unknown state");
    bool holds = !is_job(sight) || state->position == EITHER ||
                 is_suspended(sight->object) == (state->position == SUSPENDED);
    for (size_t i = 0; holds && i < ARRAY_LENGTH(state->statuses) && state->statuses[i] != NULL;
         i++)
        holds = match_subset(tree_yaml(sight->arena, "%s", state->statuses[i]),
                             json_get(sight->workload, "status"), error);
    return holds || describe_workload(sight, wanted, error);
}

static bool check_why(const struct sight *sight, const struct json *wanted, struct error *error)
{
    const struct json *condition = tree_condition(sight->workload, "QuotaReserved");
    TREE_FOR_EACH (part, wanted)
        if (!text_equal(tree_text(condition, "status"), "False") || part->text == NULL ||
            strstr(tree_text(condition, "message"), part->text) == NULL)
            return match_mismatch(wanted, condition, error);
    return true;
}

/* wanted is [STATUS, REASON, PART OF THE MESSAGE…], cut anywhere; or null for "not True". */
static bool condition_matches(const struct json *wanted, const struct json *condition)
{
    if (wanted->type == JSON_NULL)
        return !text_equal(tree_text(condition, "status"), "True");
    const struct json *status = wanted->type == JSON_ARRAY ? wanted->first : wanted;
    if (!json_is(status, JSON_BOOL) ||
        !text_equal(tree_text(condition, "status"), json_bool(status, false) ? "True" : "False"))
        return false;
    const struct json *reason = status == wanted ? NULL : status->next;
    return reason == NULL ||
           ((reason->type == JSON_NULL || json_equal(reason, json_get(condition, "reason"))) &&
            match_parts(reason->next, tree_text(condition, "message")));
}

static bool check_conditions(const struct sight *sight, const struct json *wanted,
                             struct error *error)
{
    const struct json *object = sight->workload != NULL ? sight->workload : sight->object;
    JSON_FOR_EACH (pattern, wanted) {
        const struct json *condition = tree_condition(object, pattern->key);
        if (!condition_matches(pattern, condition)) {
            match_mismatch(pattern, condition, error);
            return error_prefix(error, ".%s", pattern->key);
        }
    }
    return true;
}

static bool check_flavor(const struct sight *sight, const struct json *wanted, struct error *error)
{
    const struct json *flavors = json_get(
        json_first(json_at(sight->workload, "status.admission.podSetAssignments")), "flavors");
    if (json_is(wanted, JSON_OBJECT))
        return match_subset(wanted, flavors, error);
    bool holds = json_count(flavors) > 0;
    JSON_FOR_EACH (flavor, flavors)
        holds = holds && json_equal(flavor, wanted);
    return holds || match_mismatch(wanted, flavors, error);
}

/* wanted is {FLAVOR/RESOURCE: AMOUNT}, where "default/" may be left out. */
static bool check_amounts(const struct sight *sight, const struct json *wanted, struct error *error)
{
    const char *list =
        text_equal(wanted->key, "usage") ? "status.flavorsUsage" : "status.flavorsReservation";
    const char *field = text_equal(wanted->key, "borrowed") ? "borrowed" : "total";
    JSON_FOR_EACH (amount, wanted) {
        char *resource = arena_text(sight->arena, amount->key);
        const char *flavor = strchr(resource, '/') == NULL ? "default" : strsep(&resource, "/");
        const struct json *resources =
            json_get(tree_find(json_at(sight->object, list), "name", flavor), "resources");
        if (!match_subset(amount, json_get(tree_find(resources, "name", resource), field), error))
            return error_prefix(error, ".%s", amount->key);
    }
    return true;
}

/* wanted is [REASON, PART OF THE MESSAGE…]. */
static bool check_event(const struct sight *sight, const struct json *wanted, struct error *error)
{
    const char *namespace = sight->subject.namespace;
    const struct json *list =
        action_send(&sight->inspector->actor, METHOD_GET,
                    type_path(sight->arena, TYPE_EVENT, namespace, NULL), NULL, error);
    if (list == NULL || json_first(wanted) == NULL)
        return list != NULL && error_set(error, ": wanted a list that starts with a reason");
    struct json *seen = json_new(sight->arena, JSON_ARRAY);
    JSON_FOR_EACH (event, json_get(list, "items")) {
        if (!json_equal(json_at(event, "involvedObject.uid"),
                        json_at(sight->object, "metadata.uid")))
            continue;
        if (json_equal(wanted->first, json_get(event, "reason")) &&
            match_parts(wanted->first->next, tree_text(event, "message")))
            return true;
        json_put(seen, NULL, json_get(event, "reason"));
        json_put(seen, NULL, json_get(event, "message"));
    }
    return match_mismatch(wanted, seen, error);
}

static bool check_restored(const struct sight *sight, const struct json *wanted,
                           struct error *error)
{
    const struct json *original =
        json_get(sight->inspector->templates, tree_text(sight->object, "metadata.uid"));
    const struct json *change = json_diff(sight->arena, original, json_get(sight->object, "spec"));
    if (sight->subject.type == TYPE_JOB)
        change = json_get(change, "template");
    return (change == NULL) == json_bool(wanted, true) ||
           error_set(error, ": the template differs from the original by %s",
                     tree_show(sight->arena, change));
}

static bool check_pod(const struct sight *sight, const struct json *wanted, struct error *error)
{
    return match_subset(wanted, json_at(sight->object, "spec.template.spec"), error);
}

static bool check_field(const struct sight *sight, const struct json *wanted, struct error *error)
{
    return match_subset(wanted, json_get(sight->object, wanted->key), error);
}

static bool check_members(const struct sight *sight, const struct json *first, struct error *error);

static bool check_workload(const struct sight *sight, const struct json *wanted,
                           struct error *error)
{
    struct sight inner = *sight;
    inner.subject.type = TYPE_WORKLOAD;
    inner.object = sight->workload;
    return check_members(&inner, json_first(wanted), error);
}

static const struct check {
    const char *key;
    bool (*holds)(const struct sight *sight, const struct json *wanted, struct error *error);
    bool on_workload; /* where the subject is a Job */
} checks[] = {
    {"metadata", check_field, false},
    {"spec", check_field, false},
    {"status", check_field, false},
    {"event", check_event, false},
    {"usage", check_amounts, false},
    {"reserved", check_amounts, false},
    {"borrowed", check_amounts, false},
    {"pod", check_pod, false},
    {"restored", check_restored, false},
    {"is", check_state, true},
    {"why", check_why, true},
    {"conditions", check_conditions, true},
    {"flavor", check_flavor, true},
    {"workload", check_workload, true},
};

static const struct check *find_check(const char *key)
{
    for (size_t i = 0; i < ARRAY_LENGTH(checks); i++)
        if (text_equal(checks[i].key, key))
            return &checks[i];
    return NULL;
}

static bool check_members(const struct sight *sight, const struct json *first, struct error *error)
{
    for (const struct json *wanted = first; wanted != NULL; wanted = wanted->next) {
        const struct check *check = find_check(wanted->key);
        if (check->on_workload && is_job(sight) && sight->workload == NULL)
            return error_set(error, ": found no Workload");
        if (!check->holds(sight, wanted, error))
            return error_prefix(error, ": %s", wanted->key);
    }
    return true;
}

static bool series_matches(const char *line, const struct json *expectation, struct arena *arena)
{
    const char *name = expectation->first->text;
    if (!text_has_prefix(line, name) || strchr("{ ", line[strlen(name)]) == NULL)
        return false;
    JSON_FOR_EACH (label, json_get(expectation, "labels"))
        if (strstr(line, arena_format(arena, "{%s=\"%s\"", label->key, label->text)) == NULL &&
            strstr(line, arena_format(arena, ",%s=\"%s\"", label->key, label->text)) == NULL)
            return false;
    return true;
}

/* value is the sum of the series that have the labels; with none given, one must exist. */
static bool check_metric(struct inspector *inspector, const struct json *expectation,
                         struct error *error)
{
    struct buffer page = {0};
    bool scraped = inspector->stage->scrape(inspector->stage->api.context, &page, error);
    size_t count = 0;
    double sum = 0;
    for (char *rest = page.data; rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        if (series_matches(line, expectation, inspector->actor.arena)) {
            count++;
            sum += strtod(strrchr(line, ' '), NULL);
        }
    }
    buffer_release(&page);
    const struct json *value = json_get(expectation, "value");
    bool holds = json_bool(json_get(expectation, "absent"), false)
                     ? count == 0
                     : count > 0 && (value == NULL || sum == strtod(value->text, NULL));
    return scraped &&
           (holds || error_set(error, "wanted %s, found %zu series that sum to %g",
                               tree_show(inspector->actor.arena, expectation), count, sum));
}

static bool is_metric(const struct json *expectation)
{
    return json_text(json_first(expectation)) != NULL &&
           text_equal(expectation->first->key, "metric");
}

static bool is_absence(const struct json *expectation)
{
    return json_count(expectation) == 2 && json_bool(json_get(expectation, "absent"), false);
}

static bool validate_members(const struct json *first, struct error *error)
{
    for (const struct json *member = first; member != NULL; member = member->next) {
        if (member->key == NULL || find_check(member->key) == NULL)
            return error_set(error, "unknown key \"%s\" in an expectation",
                             member->key == NULL ? "" : member->key);
        if (json_is(member, JSON_ARRAY) && member->first == NULL)
            return error_set(error, "%s: an empty list asks for nothing", member->key);
        bool wants_mapping = find_check(member->key)->holds == check_conditions ||
                             find_check(member->key)->holds == check_amounts ||
                             find_check(member->key)->holds == check_workload;
        if (wants_mapping && (!json_is(member, JSON_OBJECT) || member->first == NULL))
            return error_set(error, "%s: wanted a mapping", member->key);
        if (text_equal(member->key, "workload") && !validate_members(member->first, error))
            return false;
    }
    return true;
}

bool expect_validate(const struct json *expectation, struct error *error)
{
    if (is_metric(expectation))
        return tree_check_keys(expectation, "metric labels value absent", error);
    struct arena arena = {0};
    struct subject subject;
    bool valid = shorthand_subject(&arena, expectation, &subject, error) &&
                 (is_absence(expectation) || validate_members(expectation->first->next, error));
    arena_release(&arena);
    return valid;
}

bool expect_holds(struct inspector *inspector, const struct json *expectation, struct error *error)
{
    if (is_metric(expectation))
        return check_metric(inspector, expectation, error);
    struct actor *actor = &inspector->actor;
    struct sight sight = {.inspector = inspector, .arena = actor->arena};
    if (!shorthand_subject(actor->arena, expectation, &sight.subject, error) ||
        !action_find(actor, &sight.subject, &sight.object, error))
        return false;
    const char *name = arena_format(actor->arena, "%s %s", sight.subject.word, sight.subject.name);
    if (is_absence(expectation))
        return sight.object == NULL || error_set(error, "%s: wanted none, found %s", name,
                                                 tree_show(actor->arena, sight.object));
    if (sight.object == NULL)
        return error_set(error, "%s: wanted one, found none", name);
    if (sight.subject.type == TYPE_WORKLOAD)
        sight.workload = sight.object;
    if (sight.subject.type == TYPE_POD) {
        if (!pod_action_find_workload(actor, sight.object, &sight.workload, error))
            return false;
    } else if (is_job(&sight)) {
        struct subject owned = sight.subject;
        owned.by_owner = true;
        if (!action_find(actor, &owned, &sight.workload, error))
            return false;
    }
    return check_members(&sight, expectation->first->next, error) ||
           error_prefix(error, "%s", name);
}
