/* Names that lead nowhere. */
#include "subject.h"

#define QUEUE_LABEL_PATH "metadata.labels[" LABEL_QUEUE_NAME "]"
#define PRIORITY_LABEL_PATH "metadata.labels[" LABEL_PRIORITY_CLASS "]"

static const char *closest(const struct virtual_cluster *cluster, enum kind_id kind,
                           const char *namespace, const char *name, const char **elsewhere)
{
    struct spelling spelling = {.word = name};
    MAP_FOR_EACH (const struct stored, stored, &cluster->objects[kind]) {
        const char *other = json_text(json_at(stored->json, "metadata.name"));
        const char *home = json_text(json_at(stored->json, "metadata.namespace"));
        if (text_equal(home, namespace))
            spelling_offer(&spelling, other);
        else if (home != NULL && text_equal(other, name) &&
                 (*elsewhere == NULL || strcmp(home, *elsewhere) < 0))
            *elsewhere = home;
    }
    return spelling.best;
}

static void require(struct subject *subject, const char *path, enum kind_id kind,
                    const char *namespace, const char *name)
{
    struct validation *validation = subject->validation;
    struct arena *arena = &validation->manifests->arena;
    if (text_is_empty(name) || virtual_cluster_find(validation->cluster, kind, namespace, name))
        return;
    subject->adrift = true;
    /* In a trace, the first row stands for all that lack the same. */
    if (subject->manifest == NULL) {
        const char *key = arena_format(arena, "%s %s %s", path, namespace ? namespace : "", name);
        if (map_get(&validation->lacks, key) != NULL)
            return;
        map_put(&validation->lacks, key, subject);
    }
    const char *elsewhere = NULL;
    const char *meant = closest(validation->cluster, kind, namespace, name, &elsewhere);
    const char *hint = meant != NULL ? arena_format(arena, "; did you mean %s?", meant)
                       : elsewhere != NULL
                           ? arena_format(arena, "; namespace %s has one", elsewhere)
                           : "";
    if (kind == KIND_LOCAL_QUEUE && elsewhere == NULL &&
        virtual_cluster_find(validation->cluster, KIND_CLUSTER_QUEUE, NULL, name) != NULL)
        hint = "; that is a ClusterQueue, which jobs reach only through a LocalQueue";
    subject_report(subject, severity_of_lack(validation), "%s: %s %s%s%s is not in the files%s%s",
                   path, kind_get(kind)->name, namespace ? namespace : "", namespace ? "/" : "",
                   name, validation->purpose == PURPOSE_DIFF ? " or the cluster" : "", hint);
}

static void require_at(struct subject *subject, const char *path, enum kind_id kind,
                       const char *namespace)
{
    require(subject, path, kind, namespace, subject_text(subject, path));
}

static void check_flavors(struct subject *subject)
{
    struct arena *arena = &subject->validation->manifests->arena;
    size_t group_index = 0;
    JSON_FOR_EACH (group, json_at(subject->manifest->json, "spec.resourceGroups")) {
        size_t index = 0;
        JSON_FOR_EACH (flavor, json_get(group, "flavors"))
            require(subject,
                    arena_format(arena, "spec.resourceGroups[%zu].flavors[%zu].name", group_index,
                                 index++),
                    KIND_RESOURCE_FLAVOR, NULL, json_text(json_get(flavor, "name")));
        group_index++;
    }
}

/* A cohort needs no object, so only a name that is nearly a Cohort's is suspect. */
static void check_parent(struct subject *subject, const char *path)
{
    struct virtual_cluster *cluster = subject->validation->cluster;
    const char *name = subject_text(subject, path), *elsewhere = NULL;
    if (name == NULL || virtual_cluster_find(cluster, KIND_COHORT, NULL, name) != NULL)
        return;
    const char *meant = closest(cluster, KIND_COHORT, NULL, name, &elsewhere);
    if (meant != NULL && !text_equal(meant, subject_text(subject, "metadata.name")))
        subject_report(subject, SEVERITY_WARNING,
                       "%s: no Cohort is named %s, so it is one without quota; did you mean %s?",
                       path, name, meant);
}

static void check_cluster_queue(struct subject *subject)
{
    struct arena *arena = &subject->validation->manifests->arena;
    size_t index = 0;
    JSON_FOR_EACH (check,
                   json_at(subject->manifest->json, "spec.admissionChecksStrategy.admissionChecks"))
        require(
            subject,
            arena_format(arena, "spec.admissionChecksStrategy.admissionChecks[%zu].name", index++),
            KIND_ADMISSION_CHECK, NULL, json_text(json_get(check, "name")));
    check_flavors(subject);
    check_parent(subject, "spec.cohortName");
}

static void check_job(struct subject *subject, const char *namespace)
{
    const struct json *labels = json_at(subject->manifest->json, "metadata.labels");
    const char *queue = json_text(json_get(labels, LABEL_QUEUE_NAME));
    const char *priority = json_text(json_get(labels, LABEL_PRIORITY_CLASS));
    require(subject, QUEUE_LABEL_PATH, KIND_LOCAL_QUEUE, namespace, queue);
    require(subject, PRIORITY_LABEL_PATH, KIND_WORKLOAD_PRIORITY_CLASS, NULL, priority);
    if (queue != NULL && priority == NULL)
        require_at(subject, "spec.template.spec.priorityClassName", KIND_PRIORITY_CLASS, NULL);
    if (queue != NULL)
        require_at(subject, "spec.template.spec.runtimeClassName", KIND_RUNTIME_CLASS, NULL);
    static const char *const known[] = {LABEL_QUEUE_NAME, LABEL_PRIORITY_CLASS};
    for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
        struct spelling spelling = {.word = known[i]};
        JSON_FOR_EACH (label, json_is(labels, JSON_OBJECT) ? labels : NULL)
            spelling_offer(&spelling, label->key);
        if (spelling.best != NULL && spelling.distance <= 2 && json_get(labels, known[i]) == NULL)
            subject_report(subject, SEVERITY_WARNING,
                           "metadata.labels[%s]: means nothing to Sluice; did you mean %s?",
                           spelling.best, known[i]);
    }
}

void subject_check_references(struct subject *subject)
{
    const struct trace_row *row = subject->cue.row;
    int64_t number;
    if (row != NULL) {
        require(subject, "queue", KIND_LOCAL_QUEUE, row->namespace, row->queue);
        if (!text_to_int64(row->priority, &number))
            require(subject, "priority", KIND_WORKLOAD_PRIORITY_CLASS, NULL, row->priority);
        return;
    }
    const char *namespace = subject_text(subject, "metadata.namespace");
    enum kind_id kind = subject->cue.kind;
    if (kind == KIND_CLUSTER_QUEUE) {
        check_cluster_queue(subject);
    } else if (kind == KIND_COHORT) {
        check_flavors(subject);
        check_parent(subject, "spec.parentName");
    } else if (kind == KIND_LOCAL_QUEUE) {
        require_at(subject, "spec.clusterQueue", KIND_CLUSTER_QUEUE, NULL);
    } else if (kind == KIND_WORKLOAD && namespace != NULL) {
        require_at(subject, "spec.queueName", KIND_LOCAL_QUEUE, namespace);
    } else if (kind == KIND_RUNNER_JOB) {
        require_at(subject, "spec.runnerGroup", KIND_RUNNER_GROUP, NULL);
    } else if (subject->is_job && namespace != NULL) {
        check_job(subject, namespace);
    }
}
