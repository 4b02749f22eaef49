/* Picks the objects that concern Sluice, reads traces, and orders both by arrival. */
#include "subject.h"

const char *subject_text(const struct subject *subject, const char *path)
{
    return json_text(json_at(subject->manifest->json, path));
}

void subject_report(struct subject *subject, enum severity severity, const char *format, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    subject->refused |= severity == SEVERITY_ERROR;
    findings_add(&subject->validation->manifests->findings, severity,
                 subject->manifest != NULL ? manifest_locate(subject->manifest, message.data)
                                           : subject->cue.row->origin,
                 subject->title, "%s", message.data);
    buffer_release(&message);
}

static const char *group_of(struct arena *arena, const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return arena_bytes(arena, api_version, slash == NULL ? 0 : (size_t)(slash - api_version));
}

/* Whether a wrong apiVersion is a slip, and not another project's kind of the same name. */
static bool is_slip(struct arena *arena, const char *api_version, const struct schema *schema)
{
    struct spelling spelling = {.word = group_of(arena, api_version)};
    return *spelling.word == '\0' ||
           spelling_offer(&spelling, group_of(arena, schema->api_version));
}

/* Returns whether it reported that the kind is misspelt, or one that Sluice lacks. */
static bool report_unknown_kind(struct subject *subject, const struct schemas *schemas)
{
    struct arena *arena = &subject->validation->manifests->arena;
    const char *api_version = subject_text(subject, "apiVersion");
    const char *group = group_of(arena, api_version);
    struct spelling spelling = {.word = subject_text(subject, "kind")};
    bool is_our_group = false;
    VECTOR_FOR_EACH (const struct schema, schema, schemas_list(schemas)) {
        if (text_equal(schema->kind, spelling.word) && is_slip(arena, api_version, schema)) {
            subject_report(subject, SEVERITY_ERROR, "apiVersion: %s is not served; use %s",
                           api_version, schema->api_version);
            return true;
        }
        if (text_equal(group, group_of(arena, schema->api_version))) {
            is_our_group |= schema->custom;
            spelling_offer(&spelling, schema->kind);
        }
    }
    if (spelling.best != NULL && (is_our_group || spelling.distance <= 1))
        subject_report(subject, SEVERITY_ERROR, "kind: unknown kind; did you mean %s?",
                       spelling.best);
    else if (is_our_group)
        subject_report(subject, SEVERITY_ERROR, "kind: Sluice has no such kind");
    else if (text_equal(group, "config." KUEUE_GROUP))
        subject_report(subject, SEVERITY_WARNING, "kind: is skipped here; pass it with --config");
    return subject->refused;
}

/* Pods are left to the webhooks, which decide whether the core gets to see one. */
static enum kind_id kind_of(const struct subject *subject)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_followed(subject->validation->cluster->settings, id);
        if (kind != NULL && kind->label_selector == NULL && !kind->metadata_only &&
            text_equal(kind->name, subject_text(subject, "kind")) &&
            text_equal(kind->api_version, subject_text(subject, "apiVersion")))
            return id;
    }
    return KIND_COUNT;
}

static void read_timing(struct subject *subject)
{
    const struct json *annotations = json_at(subject->manifest->json, "metadata.annotations");
    JSON_FOR_EACH (annotation, json_is(annotations, JSON_OBJECT) ? annotations : NULL) {
        const char *slash = strchr(annotation->key, '/');
        struct spelling spelling = {.word = slash == NULL ? annotation->key : slash + 1};
        struct error error;
        bool ok = true;
        spelling_offer(&spelling, "arrival");
        spelling_offer(&spelling, "duration");
        if (annotation->type != JSON_STRING)
            continue;
        if (text_equal(annotation->key, ANNOTATION_SIMULATED_ARRIVAL))
            ok = trace_parse_moment(annotation->text, &subject->arrival, &error);
        else if (text_equal(annotation->key, ANNOTATION_SIMULATED_DURATION))
            ok = subject->is_job
                     ? trace_parse_duration(annotation->text, &subject->cue.duration, &error)
                     : error_set(&error, "only a job has a duration");
        else if (spelling.best != NULL && (text_has_prefix(annotation->key, SIMULATE_PREFIX) ||
                                           text_equal(annotation->key, "sluice.dev/duration")))
            ok = error_set(&error, "unknown annotation; did you mean " SIMULATE_PREFIX "%s?",
                           spelling.best);
        else if (text_has_prefix(annotation->key, SIMULATE_PREFIX))
            ok = error_set(&error, "unknown annotation; there are only arrival and duration");
        if (!ok)
            subject_report(subject, SEVERITY_ERROR, "metadata.annotations[%s]: %s", annotation->key,
                           error.message);
    }
}

/* Returns whether it is of concern. */
static bool classify(struct subject *subject, const struct schemas *schemas)
{
    const struct json *json = subject->manifest->json;
    enum kind_id id = kind_of(subject);
    const struct kind *kind =
        id == KIND_COUNT ? NULL : kind_followed(subject->validation->cluster->settings, id);
    subject->cue = (struct cue){.kind = id, .object = json, .duration = TIME_NEVER};
    subject->schema =
        schemas_find(schemas, subject_text(subject, "apiVersion"), subject_text(subject, "kind"));
    if (subject->schema == NULL && kind == NULL && report_unknown_kind(subject, schemas))
        return false;
    subject->is_job =
        id == KIND_WORKLOAD ||
        (kind != NULL ? kind->owns_workloads && id != KIND_RUNNER_GROUP
                      : json_get(json_at(json, "metadata.labels"), LABEL_QUEUE_NAME) != NULL);
    /* An export holds the Workloads of its jobs, which the core makes anew. */
    if (id == KIND_WORKLOAD && json_count(json_at(json, "metadata.ownerReferences")) > 0 &&
        json_at(json, "metadata.uid") != NULL)
        return false;
    return subject->schema != NULL || kind != NULL || subject->is_job;
}

static void collect_resources(const struct subject *subject, struct map *seen,
                              struct vector *resources)
{
    JSON_FOR_EACH (group, json_at(subject->manifest->json, "spec.resourceGroups")) {
        JSON_FOR_EACH (resource, json_get(group, "coveredResources")) {
            if (json_text(resource) == NULL || map_get(seen, resource->text) != NULL)
                continue;
            map_put(seen, resource->text, seen);
            vector_push(resources, (char *)resource->text);
        }
    }
}

/* By the name of each LocalQueue: its namespace, or the usual one if several have such a queue. */
static void collect_home(const struct subject *subject, struct map *homes)
{
    const char *usual = subject->validation->namespace;
    const char *name = subject_text(subject, "metadata.name");
    const char *home = subject_text(subject, "metadata.namespace");
    if (subject->cue.kind != KIND_LOCAL_QUEUE || name == NULL)
        return;
    const char *known = map_get(homes, name);
    bool ambiguous = known != NULL && !text_equal(known, home);
    map_put(homes, name, (char *)(ambiguous || text_is_empty(home) ? usual : home));
}

static void gather_rows(struct validation *validation, struct vector *subjects)
{
    struct manifests *manifests = validation->manifests;
    struct vector resources = {0}, rows = {0};
    struct map seen = {0}, homes = {0};
    VECTOR_FOR_EACH (const struct subject, subject, subjects) {
        collect_resources(subject, &seen, &resources);
        if (!validation->namespace_is_given)
            collect_home(subject, &homes);
    }
    VECTOR_FOR_EACH (const struct manifest_table, table, &manifests->tables) {
        if (validation->purpose == PURPOSE_DIFF)
            manifests->skipped++;
        else
            trace_read(manifests, table, &resources, &rows);
    }
    VECTOR_FOR_EACH (struct trace_row, row, &rows) {
        if (row->namespace == NULL)
            row->namespace = map_get(&homes, row->queue);
        if (row->namespace == NULL)
            row->namespace = validation->namespace;
        struct subject *subject = ARENA_NEW(&manifests->arena, struct subject, 1);
        *subject =
            (struct subject){.validation = validation,
                             .cue = {.kind = KIND_JOB, .row = row, .duration = row->duration},
                             .arrival = row->arrival,
                             .is_job = true};
        vector_push(subjects, subject);
    }
    validation->rows = rows.count;
    vector_release(&rows);
    vector_release(&resources);
    map_release(&seen);
    map_release(&homes);
}

static int compare_arrivals(const void *a, const void *b)
{
    return COMPARE(((const struct subject *)a)->cue.arrival,
                   ((const struct subject *)b)->cue.arrival);
}

/* The earliest date is the start. */
static void order_by_arrival(struct vector *subjects)
{
    int64_t start = TIME_NEVER;
    VECTOR_FOR_EACH (const struct subject, subject, subjects) {
        if (subject->arrival.is_date)
            start = MIN_OF(start, subject->arrival.time);
    }
    VECTOR_FOR_EACH (struct subject, subject, subjects) {
        subject->cue.arrival = subject->arrival.time - (subject->arrival.is_date ? start : 0);
        if (subject->cue.arrival > TRACE_LONGEST)
            subject_report(subject, SEVERITY_ERROR,
                           "arrival: is over %d years after the first, at %s", TRACE_LONGEST_YEARS,
                           time_format(start).text);
    }
    vector_sort(subjects, compare_arrivals);
}

void subjects_gather(struct validation *validation, const struct schemas *schemas,
                     struct vector *subjects)
{
    struct manifests *manifests = validation->manifests;
    VECTOR_FOR_EACH (const struct manifest, manifest, &manifests->objects) {
        struct subject *subject = ARENA_NEW(&manifests->arena, struct subject, 1);
        *subject = (struct subject){.validation = validation,
                                    .manifest = manifest,
                                    .title = manifest_title(&manifests->arena, manifest)};
        if (!classify(subject, schemas)) {
            manifests->skipped += !subject->refused;
            manifests->incomplete |= subject->refused;
            continue;
        }
        if (validation->purpose != PURPOSE_DIFF)
            read_timing(subject);
        vector_push(subjects, subject);
    }
    validation->objects = subjects->count;
    gather_rows(validation, subjects);
    order_by_arrival(subjects);
}
