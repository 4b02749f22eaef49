/* Turns shorthands into requests. */
#include "action.h"

#include "pod_actions.h"
#include "tree.h"

const struct json *action_send(struct actor *actor, enum method method, const char *path,
                               const struct json *body, struct error *error)
{
    /* So a misspelt field is an error. */
    const char *query =
        method == METHOD_POST || method == METHOD_PATCH ? "?fieldValidation=Strict" : "";
    struct reply reply = actor->api.send(actor->api.context, actor->arena, method,
                                         arena_format(actor->arena, "%s%s", path, query), body);
    if (api_succeeded(reply))
        return reply.body;
    actor->refusal = reply.status;
    const char *cause = reply.status == 0 ? reply.failure : tree_text(reply.body, "message");
    error_set(error, "%s: status %d: %s", path, reply.status, cause == NULL ? "" : cause);
    return NULL;
}

static bool find_by_name(struct actor *actor, enum type_id type, const struct subject *subject,
                         const struct json **object, struct error *error)
{
    const char *path = type_path(actor->arena, type, subject->namespace, subject->name);
    *object = action_send(actor, METHOD_GET, path, NULL, error);
    return *object != NULL || actor->refusal == HTTP_NOT_FOUND;
}

static bool find_by_owner(struct actor *actor, const struct subject *subject,
                          const struct json **object, struct error *error)
{
    const struct json *job = NULL;
    const char *path = type_path(actor->arena, TYPE_WORKLOAD, subject->namespace, NULL);
    const struct json *list = action_send(actor, METHOD_GET, path, NULL, error);
    if (list == NULL ||
        !find_by_name(actor, type_get(subject->type)->is_job ? subject->type : TYPE_JOB, subject,
                      &job, error))
        return false;
    *object = NULL;
    JSON_FOR_EACH (workload, json_get(list, "items")) {
        const struct json *owner =
            tree_find(json_at(workload, "metadata.ownerReferences"), "name", subject->name);
        if (owner == NULL ||
            (job != NULL && !json_equal(json_get(owner, "uid"), json_at(job, "metadata.uid"))))
            continue;
        if (*object != NULL && job != NULL)
            return error_set(error, "Job %s has two Workloads", subject->name);
        *object = workload;
    }
    return true;
}

bool action_find(struct actor *actor, const struct subject *subject, const struct json **object,
                 struct error *error)
{
    return subject->by_owner ? find_by_owner(actor, subject, object, error)
                             : find_by_name(actor, subject->type, subject, object, error);
}

static const struct json *require(struct actor *actor, const struct subject *subject,
                                  struct error *error)
{
    const struct json *object = NULL;
    if (action_find(actor, subject, &object, error) && object == NULL) {
        actor->refusal = HTTP_NOT_FOUND;
        error_set(error, "%s %s does not exist", subject->word, subject->name);
    }
    return object;
}

static const char *path_of(struct actor *actor, const struct subject *subject, const char *suffix)
{
    return arena_format(actor->arena, "%s%s",
                        type_path(actor->arena, subject->type, subject->namespace, subject->name),
                        suffix);
}

static struct json *expand(struct actor *actor, const struct subject *subject,
                           const struct json *shorthand, struct error *error)
{
    return shorthand_fields(actor->arena, shorthand, subject->type,
                            actor->api.now(actor->api.context), error);
}

static bool patch_status(struct actor *actor, const struct subject *subject,
                         const struct json *status, const struct json *metadata,
                         struct error *error)
{
    struct json *patch = json_new(actor->arena, JSON_OBJECT);
    json_put(patch, "status", status);
    tree_set(patch, "metadata", metadata);
    return action_send(actor, METHOD_PATCH, path_of(actor, subject, "/status"), patch, error) !=
           NULL;
}

static bool patch(struct actor *actor, const struct subject *subject, const struct json *shorthand,
                  struct error *error)
{
    struct json *fields = expand(actor, subject, shorthand, error);
    if (fields == NULL)
        return false;
    const struct json *status = json_get(fields, "status");
    if (status == NULL)
        return action_send(actor, METHOD_PATCH, path_of(actor, subject, ""), fields, error) != NULL;
    if (json_get(fields, "spec") != NULL)
        return error_set(error, "spec and status take a patch each");
    return patch_status(actor, subject, status, json_get(fields, "metadata"), error);
}

/* owner names it in the namespace of child: as {KIND: NAME}, or by the name of a Job. */
static const struct json *adopt(struct actor *actor, struct json *child,
                                const struct subject *place, const struct json *owner,
                                enum type_id *type, struct error *error)
{
    struct subject subject = {.word = "job", .type = TYPE_JOB, .name = json_text(owner)};
    if (subject.name == NULL && !shorthand_subject(actor->arena, owner, &subject, error))
        return NULL;
    subject.namespace = type_get(subject.type)->namespaced ? place->namespace : NULL;
    const struct json *parent = require(actor, &subject, error);
    if (parent == NULL)
        return NULL;
    *type = subject.type;
    json_put(tree_open(child, "metadata"), "ownerReferences",
             tree_yaml(actor->arena,
                       "[{apiVersion: %s, kind: %s, name: '%s', uid: '%s', controller: true}]",
                       type_get(*type)->api_version, type_get(*type)->kind, subject.name,
                       tree_text(parent, "metadata.uid")));
    return parent;
}

/* Gives child what its owner's controller would hand down from the owner as it is now. */
static void inherit(struct json *child, enum type_id child_type, const struct json *parent,
                    enum type_id type)
{
    struct json *metadata = tree_open(child, "metadata");
    if (type == TYPE_JOB && child_type == TYPE_POD)
        json_merge(metadata, json_at(parent, "spec.template.metadata"));
    if ((type == TYPE_DEPLOYMENT || type == TYPE_STATEFUL_SET) && child_type == TYPE_POD)
        json_merge(child, json_at(parent, "spec.template"));
    if (type != TYPE_PIPELINE_RUN && type != TYPE_TASK_RUN)
        return;
    tree_set(metadata, "labels", json_at(parent, "metadata.labels"));
    tree_set(metadata, "annotations", json_at(parent, "metadata.annotations"));
    json_put(tree_open(metadata, "labels"),
             type == TYPE_TASK_RUN ? "tekton.dev/taskRunUID" : "tekton.dev/pipelineRunUID",
             json_at(parent, "metadata.uid"));
}

static bool create(struct actor *actor, const struct subject *subject, const struct json *shorthand,
                   struct error *error)
{
    struct json *object = tree_yaml(actor->arena, "%s", subject->starter);
    struct json *rest = json_copy(actor->arena, shorthand);
    if (json_get(shorthand, "of") != NULL) {
        enum type_id type;
        const struct json *parent =
            adopt(actor, object, subject, json_get(shorthand, "of"), &type, error);
        if (parent == NULL)
            return false;
        inherit(object, subject->type, parent, type);
        json_remove(rest, "of");
    }
    if (subject->type == TYPE_POD)
        pod_action_prepare(object, rest);
    const struct json *fields = expand(actor, subject, rest, error);
    if (fields == NULL)
        return false;
    json_merge(object, fields);
    json_put_text(object, "apiVersion", type_get(subject->type)->api_version);
    json_put_text(object, "kind", type_get(subject->type)->kind);
    json_put_text(tree_open(object, "metadata"), "name", subject->name);
    const struct json *status = json_get(object, "status");
    json_remove(object, "status");
    const char *path = type_path(actor->arena, subject->type, subject->namespace, NULL);
    actor->created = action_send(actor, METHOD_POST, path, object, error);
    if (actor->created == NULL)
        /* With no controllers, a namespace outlives the scenario that made it. */
        return subject->type == TYPE_NAMESPACE && actor->refusal == HTTP_CONFLICT &&
               patch(actor, subject, shorthand, error);
    if (text_equal(subject->word, "queue"))
        return action_perform(actor, "create",
                              tree_yaml(actor->arena, "{localQueue: '%s', queue: '%s'}",
                                        subject->name, subject->name),
                              error);
    return status == NULL || patch_status(actor, subject, status, NULL, error);
}

static bool erase(struct actor *actor, const struct subject *subject, const struct json *shorthand,
                  struct error *error)
{
    struct json *options = tree_yaml(actor->arena, "{propagationPolicy: Background}");
    tree_set(options, "preconditions", json_get(shorthand, "preconditions"));
    const char *keys = arena_format(actor->arena, "%s preconditions", subject->word);
    return tree_check_keys(shorthand, keys, error) &&
           action_send(actor, METHOD_DELETE, path_of(actor, subject, ""), options, error) != NULL;
}

/* As the Job controller does: the interim condition, then the final one. */
static bool end_job(struct actor *actor, const struct subject *subject,
                    const struct json *shorthand, bool succeeded, struct error *error)
{
    if (subject->type == TYPE_POD)
        return tree_check_keys(shorthand, "pod", error) &&
               pod_action_end(actor, subject, succeeded, error);
    if (!tree_check_keys(shorthand, "job pipelineRun taskRun", error))
        return false;
    if (subject->type != TYPE_JOB)
        return patch_status(actor, subject,
                            tree_yaml(actor->arena,
                                      "{conditions: [{type: Succeeded, status: '%s'}]}",
                                      succeeded ? "True" : "False"),
                            NULL, error);
    const struct json *job = require(actor, subject, error);
    if (job == NULL)
        return false;
    struct time_text now = time_format(actor->api.now(actor->api.context));
    struct json *status = tree_yaml(actor->arena,
                                    "{active: null, ready: null, terminating: null, conditions: ["
                                    "{type: %s, status: 'True', lastTransitionTime: '%s'},"
                                    "{type: %s, status: 'True', lastTransitionTime: '%s'}]}",
                                    succeeded ? "SuccessCriteriaMet" : "FailureTarget", now.text,
                                    succeeded ? "Complete" : "Failed", now.text);
    if (json_at(job, "status.startTime") == NULL)
        json_put_text(status, "startTime", now.text);
    if (succeeded)
        json_put_text(status, "completionTime", now.text);
    return patch_status(actor, subject, status, NULL, error);
}

static bool finish(struct actor *actor, const struct subject *subject, const struct json *shorthand,
                   struct error *error)
{
    return end_job(actor, subject, shorthand, true, error);
}

static bool fail(struct actor *actor, const struct subject *subject, const struct json *shorthand,
                 struct error *error)
{
    return end_job(actor, subject, shorthand, false, error);
}

/* Sets one admission check's state, as its controller does: read, change, write, and retry. */
static bool answer(struct actor *actor, const struct subject *subject, const struct json *shorthand,
                   struct error *error)
{
    enum { MAX_TRIES = 20 };
    if (!tree_check_keys(
            shorthand, "workload workloadOf check state message podSetUpdates requeueAfterSeconds",
            error))
        return false;
    struct json *change = json_copy(actor->arena, shorthand);
    json_remove(change, shorthand->first->key);
    json_remove(change, "check");
    json_put_text(change, "lastTransitionTime",
                  time_format(actor->api.now(actor->api.context)).text);
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        const struct json *workload = require(actor, subject, error);
        if (workload == NULL)
            return false;
        struct json *status = json_new(actor->arena, JSON_OBJECT);
        const struct json *checks =
            json_put(status, "admissionChecks", json_at(workload, "status.admissionChecks"));
        struct json *check =
            (struct json *)tree_find(checks, "name", tree_text(shorthand, "check"));
        if (check == NULL)
            return error_set(error, "the Workload has no such check");
        json_merge(check, change);
        struct json *guard = json_new(actor->arena, JSON_OBJECT);
        json_put(guard, "resourceVersion", json_at(workload, "metadata.resourceVersion"));
        if (patch_status(actor, subject, status, guard, error))
            return true;
        if (actor->refusal != HTTP_CONFLICT)
            break;
    }
    return false;
}

static const struct verb {
    const char *word;
    bool (*perform)(struct actor *actor, const struct subject *subject,
                    const struct json *shorthand, struct error *error);
} verbs[] = {
    {"create", create}, {"patch", patch},   {"delete", erase},       {"finish", finish},
    {"fail", fail},     {"answer", answer}, {"run", pod_action_run}, {"resize", pod_action_resize},
};

static const struct verb *find_verb(const char *word)
{
    for (size_t i = 0; i < ARRAY_LENGTH(verbs); i++)
        if (text_equal(verbs[i].word, word))
            return &verbs[i];
    return NULL;
}

bool action_is_known(const char *verb)
{
    return find_verb(verb) != NULL;
}

bool action_perform(struct actor *actor, const char *verb, const struct json *shorthand,
                    struct error *error)
{
    struct subject subject;
    actor->refusal = 0;
    if (!shorthand_subject(actor->arena, shorthand, &subject, error))
        return false;
    if (subject.by_owner) {
        const struct json *workload = require(actor, &subject, error);
        if (workload == NULL)
            return false;
        subject.name = tree_text(workload, "metadata.name");
        subject.by_owner = false;
    }
    return find_verb(verb)->perform(actor, &subject, shorthand, error);
}

bool action_create_basics(struct actor *actor, struct error *error)
{
    JSON_FOR_EACH (object, tree_yaml(actor->arena, "[{flavor: default}, {priority: low, value: 10},"
                                                   " {priority: mid, value: 100},"
                                                   " {priority: high, value: 1000}]"))
        if (!action_perform(actor, "create", object, error))
            return false;
    return true;
}
