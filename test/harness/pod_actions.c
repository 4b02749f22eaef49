/* A pod's life, as requests. */
#include "pod_actions.h"

#include "tree.h"

#define KUEUE "kueue.x-k8s.io/"
#define LEADER_WORKER "leaderworkerset.sigs.k8s.io/"

void pod_action_prepare(struct json *pod, struct json *shorthand)
{
    const struct json *group = json_get(shorthand, "podGroup");
    if (json_count(group) == 2) {
        json_put_text(tree_open(pod, "metadata.labels"), KUEUE "pod-group-name",
                      group->first->text);
        json_put_text(tree_open(pod, "metadata.annotations"), KUEUE "pod-group-total-count",
                      group->last->text);
        json_remove(shorthand, "podGroup");
    }
    if (json_bool(json_get(shorthand, "gated"), false)) {
        json_merge(pod, tree_yaml(pod->arena,
                                  "{metadata: {labels: {" KUEUE "managed: 'true'}},"
                                  " spec: {schedulingGates: [{name: " KUEUE "admission}]}}"));
        if (json_get(json_at(pod, "metadata.annotations"), KUEUE "pod-suspending-parent") == NULL)
            json_put_text(json_open_array(tree_open(pod, "metadata"), "finalizers"), NULL,
                          KUEUE "managed");
        json_remove(shorthand, "gated");
    }
}

static const char *path_of(struct actor *actor, const struct subject *subject, const char *suffix)
{
    return arena_format(actor->arena, "%s%s",
                        type_path(actor->arena, TYPE_POD, subject->namespace, subject->name),
                        suffix);
}

bool pod_action_run(struct actor *actor, const struct subject *subject,
                    const struct json *shorthand, struct error *error)
{
    const struct json *binding =
        tree_yaml(actor->arena,
                  "{apiVersion: v1, kind: Binding, metadata: {name: '%s'}, target: {name: node}}",
                  subject->name);
    const struct json *status = tree_yaml(
        actor->arena, "{status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}}");
    return tree_check_keys(shorthand, "pod", error) &&
           action_send(actor, METHOD_POST, path_of(actor, subject, "/binding"), binding, error) !=
               NULL &&
           action_send(actor, METHOD_PATCH, path_of(actor, subject, "/status"), status, error) !=
               NULL;
}

bool pod_action_resize(struct actor *actor, const struct subject *subject,
                       const struct json *shorthand, struct error *error)
{
    struct json *patch =
        tree_yaml(actor->arena, "{spec: {containers: [{name: main, image: busybox}]}}");
    json_put(tree_open(json_at(patch, "spec.containers")->first, "resources.requests"), "cpu",
             json_get(shorthand, "cpu"));
    return tree_check_keys(shorthand, "pod cpu", error) &&
           action_send(actor, METHOD_PATCH, path_of(actor, subject, "/resize"), patch, error) !=
               NULL;
}

bool pod_action_end(struct actor *actor, const struct subject *subject, bool succeeded,
                    struct error *error)
{
    const struct json *pod = action_send(
        actor, METHOD_PATCH, path_of(actor, subject, "/status"),
        tree_yaml(actor->arena, "{status: {phase: %s}}", succeeded ? "Succeeded" : "Failed"),
        error);
    if (json_at(pod, "metadata.deletionTimestamp") == NULL)
        return pod != NULL;
    return action_send(actor, METHOD_DELETE, path_of(actor, subject, ""),
                       tree_yaml(actor->arena, "{gracePeriodSeconds: 0}"), error) != NULL ||
           actor->refusal == HTTP_NOT_FOUND;
}

static bool is_workload_of(const struct json *workload, const struct json *pod)
{
    const struct json *labels = json_at(pod, "metadata.labels");
    const struct json *notes = json_at(workload, "metadata.annotations");
    const struct json *owners = json_at(workload, "metadata.ownerReferences");
    const struct json *name = json_at(workload, "metadata.name");
    const char *parent = tree_text(json_first(json_at(pod, "metadata.ownerReferences")), "uid");
    if (json_get(labels, LEADER_WORKER "name") != NULL)
        return json_equal(json_get(labels, LEADER_WORKER "name"),
                          json_get(notes, KUEUE "job-owner-name")) &&
               json_equal(json_get(labels, LEADER_WORKER "group-index"),
                          json_get(notes, KUEUE "component-workload-index"));
    return json_equal(name, json_get(labels, KUEUE "pod-group-name")) ||
           tree_find(owners, "uid", tree_text(pod, "metadata.uid")) != NULL ||
           (json_get(notes, KUEUE "is-group-workload") != NULL && parent != NULL &&
            tree_find(owners, "uid", parent) != NULL);
}

bool pod_action_find_workload(struct actor *actor, const struct json *pod,
                              const struct json **workload, struct error *error)
{
    const char *path =
        type_path(actor->arena, TYPE_WORKLOAD, tree_text(pod, "metadata.namespace"), NULL);
    const struct json *list = action_send(actor, METHOD_GET, path, NULL, error);
    *workload = NULL;
    JSON_FOR_EACH (item, json_get(list, "items"))
        if (is_workload_of(item, pod))
            *workload = item;
    return list != NULL;
}
