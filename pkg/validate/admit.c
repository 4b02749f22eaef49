/* From an object in a file to the one that the API server would store. */
#include "subject.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

static bool has_member(const struct json *object, const char *key)
{
    JSON_FOR_EACH (member, json_is(object, JSON_OBJECT) ? object : NULL) {
        if (text_equal(member->key, key))
            return true;
    }
    return false;
}

/* `kubectl apply` keeps a live field unless the file sets it, or had it last time. */
static void keep_live_fields(struct json *object, const struct json *live,
                             const struct json *applied)
{
    JSON_FOR_EACH (member, live) {
        struct json *own = (struct json *)json_get(object, member->key);
        if (json_is(own, JSON_OBJECT) && member->type == JSON_OBJECT)
            keep_live_fields(own, member, json_get(applied, member->key));
        else if (!has_member(object, member->key) && json_get(applied, member->key) == NULL)
            json_put(object, member->key, member);
    }
}

/* What `kubectl get -o yaml` shows of an object's life, rather than of its author's wishes. */
static void remove_history(const struct subject *subject, struct json *object)
{
    static const char *const fields[] = {"uid",
                                         "resourceVersion",
                                         "generation",
                                         "creationTimestamp",
                                         "deletionTimestamp",
                                         "deletionGracePeriodSeconds",
                                         "managedFields"};
    static const char *const marks[] = {LABEL_POD_SET, LABEL_LOCAL_QUEUE, LABEL_CLUSTER_QUEUE};
    struct json *metadata = (struct json *)json_get(object, "metadata");
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        json_remove(metadata, fields[i]);
    if (subject->schema == NULL || subject->schema->has_status)
        json_remove(object, "status");
    for (size_t i = 0; subject->is_job && subject->old == NULL && i < ARRAY_LENGTH(marks); i++)
        json_remove((struct json *)json_at(object, "spec.template.metadata.labels"), marks[i]);
}

static void settle_namespace(struct subject *subject, struct json *metadata)
{
    const struct validation *validation = subject->validation;
    bool namespaced =
        subject->schema != NULL
            ? subject->schema->namespaced
            : subject->cue.kind == KIND_COUNT ||
                  kind_followed(validation->cluster->settings, subject->cue.kind)->namespaced;
    const struct json *namespace = json_get(metadata, "namespace");
    if (!namespaced)
        json_remove(metadata, "namespace");
    else if (namespace == NULL || text_equal(json_text(namespace), ""))
        json_put_text(metadata, "namespace", validation->namespace);
    const char *name = json_text(json_get(metadata, "namespace"));
    if (name != NULL && validation->purpose == PURPOSE_DIFF &&
        virtual_cluster_find(validation->cluster, KIND_NAMESPACE, NULL, name) == NULL)
        subject_report(subject, SEVERITY_WARNING,
                       "metadata.namespace: %s is not in the cluster, or earlier in the files",
                       name);
}

static void find_old(struct subject *subject, struct map *earlier)
{
    struct validation *validation = subject->validation;
    struct arena *arena = &validation->manifests->arena;
    const char *name = subject_text(subject, "metadata.name");
    if (name == NULL)
        return;
    const char *key = arena_format(arena, "%s %s", subject_text(subject, "apiVersion"),
                                   manifest_title(arena, subject->manifest));
    struct subject *first = map_get(earlier, key);
    map_put(earlier, key, subject);
    if (first != NULL) {
        bool is_played = subject->is_job && validation->purpose == PURPOSE_SIMULATE;
        first->superseded = true;
        subject->old = first->refused ? NULL : first->manifest->json;
        if (is_played || first->cue.arrival == subject->cue.arrival)
            subject_report(subject, is_played ? SEVERITY_ERROR : SEVERITY_WARNING,
                           "metadata.name: is also given at %s:%u%s", first->manifest->file,
                           first->manifest->json->line, is_played ? "" : ", which this replaces");
        return;
    }
    if (validation->purpose != PURPOSE_DIFF || subject->cue.kind == KIND_COUNT)
        return;
    const struct stored *live = virtual_cluster_find(
        validation->cluster, subject->cue.kind, subject_text(subject, "metadata.namespace"), name);
    if (live == NULL)
        return;
    struct json *old = json_copy(arena, live->json);
    json_put(old, "apiVersion", json_get(subject->manifest->json, "apiVersion"));
    json_put(old, "kind", json_get(subject->manifest->json, "kind"));
    subject->old = old;
    struct error error;
    const char *applied = json_text(json_get(json_at(old, "metadata.annotations"), LAST_APPLIED));
    keep_live_fields(subject->manifest->json, old,
                     applied == NULL ? NULL : json_parse(arena, applied, strlen(applied), &error));
}

static void on_fault(void *context, uint32_t line, const char *message)
{
    struct subject *subject = context;
    subject->refused = true;
    findings_add(&subject->validation->manifests->findings, SEVERITY_ERROR,
                 (struct origin){subject->manifest->file, line}, subject->title, "%s", message);
}

void subject_admit(struct subject *subject, struct map *earlier)
{
    struct json *object = subject->manifest->json;
    struct json *metadata = (struct json *)json_get(object, "metadata");
    if (json_is(metadata, JSON_OBJECT)) {
        settle_namespace(subject, metadata);
        find_old(subject, earlier);
    }
    remove_history(subject, object);
    if (subject->schema != NULL)
        schema_enforce(subject->schema, object, subject->old,
                       &(struct schema_faults){.report = on_fault, .context = subject});
    const char *prefix = subject_text(subject, "metadata.generateName");
    if (text_is_empty(subject_text(subject, "metadata.name")) && prefix != NULL)
        json_put_text(metadata, "name",
                      arena_format(object->arena, "%.58s%05zu", prefix,
                                   ++subject->validation->names_generated));
    if (!subject->refused && text_is_empty(subject_text(subject, "metadata.name")))
        subject_report(subject, SEVERITY_ERROR, "metadata.name: Required value");
}
