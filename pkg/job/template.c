/* Placing a Job's pods as its admission says, and putting its own template back. */
#include "record.h"

/* The first pod set's are at the top of the annotation, and the others' under their names. */
static const struct json *saved_metadata(const struct job_object *object, size_t index)
{
    return index == 0 ? object->original
                      : json_get(json_get(object->original, "podSets"),
                                 object->wanted.pod_sets[index].name);
}

/* The Workload keeps the original. A prebuilt one need not have the job's labels. */
static struct directives original_directives(const struct job *job, size_t index)
{
    const struct job_object *object = job->object;
    const struct workload_spec *spec = &job->workload->stored->spec;
    const struct pod_set *own = &object->wanted.pod_sets[index];
    const struct pod_set *source = own;
    for (size_t i = 0; object->placed && i < spec->pod_set_count; i++) {
        if (object->prebuilt != NULL ? i == index : text_equal(spec->pod_sets[i].name, own->name))
            source = &spec->pod_sets[i];
    }
    struct directives directives = directives_of(source);
    const struct json *saved = object->placed ? saved_metadata(object, index) : NULL;
    if (json_get(saved, "labels") != NULL) {
        directives.labels = labels_decode(&job_core(job)->scratch, json_get(saved, "labels"));
        directives.annotations =
            labels_decode(&job_core(job)->scratch, json_get(saved, "annotations"));
    } else if (object->prebuilt != NULL) {
        directives.labels = own->labels;
        directives.annotations = own->annotations;
    }
    return directives;
}

/* The job's own directives with those of its flavors and checks. */
static enum placing place(const struct job *job, size_t index, struct directives *directives,
                          struct error *error)
{
    struct core *core = job_core(job);
    *directives = original_directives(job, index);
    return directives_add_admission(&core->scratch, cache_lookup(core->cache),
                                    &job->workload->stored->status, index, directives, error);
}

enum placing template_check(const struct job *job, struct error *error)
{
    enum placing placing = PLACED;
    struct directives directives;
    for (size_t i = 0; placing == PLACED && i < job->object->wanted.pod_set_count; i++)
        placing = place(job, i, &directives, error);
    return placing;
}

static struct json *encode(const struct job *job, size_t index, const struct directives *directives)
{
    struct arena *arena = &job_core(job)->scratch;
    struct json *template = json_new(arena, JSON_OBJECT);
    struct json *metadata = json_open_object(template, "metadata");
    struct json *spec = json_open_object(template, "spec");
    /* An object that is on both sides is never removed whole, with what else it holds. */
    labels_encode(&directives->labels, json_open_object(metadata, "labels"));
    if (job->object->wanted.pod_sets[index].has_pod_affinity)
        json_open_object(spec, "affinity");

    if (directives->annotations.count > 0)
        labels_encode(&directives->annotations, json_open_object(metadata, "annotations"));
    if (directives->nodes.selector.count > 0)
        labels_encode(&directives->nodes.selector, json_open_object(spec, "nodeSelector"));
    if (directives->tolerations.count > 0)
        json_put(spec, "tolerations", tolerations_encode(arena, &directives->tolerations));
    const struct json *affinity = node_affinity_encode(arena, &directives->nodes);
    if (affinity != NULL)
        json_put(json_open_object(spec, "affinity"), "nodeAffinity", affinity);
    return template;
}

/* A name that no label can hold is left out. */
static void put_marks(const struct job *job, struct json *template, const char *pod_set,
                      const char *local_queue, const char *cluster_queue, const char *workload)
{
    struct json *metadata = json_open_object(template, "metadata");
    bool lacks_uid = job_adapter(job)->pod_label == NULL || job->object->manual_selector;
    const struct label marks[] = {{LABEL_POD_SET, pod_set},
                                  {LABEL_LOCAL_QUEUE, local_queue},
                                  {LABEL_CLUSTER_QUEUE, cluster_queue},
                                  {LABEL_OWNER_UID, lacks_uid ? job->object->meta.uid : NULL}};
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        if (marks[i].value != NULL && label_value_is_valid(marks[i].value))
            json_put_text(json_open_object(metadata, "labels"), marks[i].key, marks[i].value);
    }
    json_put_text(json_open_object(metadata, "annotations"), ANNOTATION_WORKLOAD, workload);
}

static void put_count(const struct job_object *object, struct json *spec, int64_t count)
{
    json_put_int(spec, "parallelism", count);
    if (object->completions_follow_parallelism)
        json_put_int(spec, "completions", count);
}

static void put_original(const struct job_object *object, struct json *patch,
                         const struct json *original)
{
    if (json_count(original) == 0 && object->original == NULL)
        return;
    struct buffer text = {0};
    json_write(&text, original);
    json_put_text(json_open_object(json_open_object(patch, "metadata"), "annotations"),
                  ANNOTATION_ORIGINAL, json_count(original) == 0 ? NULL : buffer_text(&text));
    buffer_release(&text);
}

/* Saves on the job the little that its Workload could not give back. */
static void save_original(const struct job *job, struct json *patch, bool partial)
{
    const struct job_object *object = job->object;
    struct json *original = json_new(patch->arena, JSON_OBJECT);
    if (partial && object->parallelism != object->wanted.pod_sets[0].count)
        json_put_int(original, "parallelism", object->parallelism);
    bool relabelled = object->prebuilt != NULL && job->workload->stored->status.check_count > 0;
    for (size_t i = 0; relabelled && i < object->wanted.pod_set_count; i++) {
        const struct pod_set *own = &object->wanted.pod_sets[i];
        struct json *saved =
            i == 0 ? original : json_open_object(json_open_object(original, "podSets"), own->name);
        labels_encode(&own->labels, json_open_object(saved, "labels"));
        labels_encode(&own->annotations, json_open_object(saved, "annotations"));
    }
    put_original(object, patch, original);
}

struct json *job_document(const struct job *job)
{
    const char *text = job->object->meta.document;
    struct error error;
    struct json *document = json_parse(&job_core(job)->scratch, text, strlen(text), &error);
    return json_is(document, JSON_OBJECT) ? document
                                          : json_new(&job_core(job)->scratch, JSON_OBJECT);
}

/* Unlike a merge it keeps nulls, as both are patches. */
static void join_patches(struct json *patch, const struct json *added)
{
    JSON_FOR_EACH (member, added) {
        if (member->type == JSON_OBJECT)
            join_patches(json_open_object(patch, member->key), member);
        else
            json_put(patch, member->key, member);
    }
}

void job_patch_towards(const struct json *document, const struct json *edited, struct json *patch)
{
    join_patches(patch, json_diff(patch->arena, document, edited));
}

/* A merge patch replaces a list whole, and other kinds keep their templates in lists. */
bool template_needs_document(const struct job *job)
{
    return !job_adapter(job)->has_plain_template && !job_adapter(job)->is_run;
}

typedef struct json *template_change(const struct job *job, size_t index);

static void patch_templates(const struct job *job, template_change *change, struct json *patch)
{
    const struct job_object *object = job->object;
    if (job_adapter(job)->has_plain_template)
        json_put(json_open_object(patch, "spec"), "template", change(job, 0));
    if (!template_needs_document(job))
        return;
    const struct json *document = job_document(job);
    struct json *edited = json_copy(document->arena, document);
    for (size_t i = 0; i < object->wanted.pod_set_count; i++) {
        const struct json *difference = change(job, i);
        if (difference != NULL)
            job_adapter(job)->edit_template(object->meta.type, cache_lookup(job_core(job)->cache),
                                            edited, i, difference);
    }
    job_patch_towards(document, edited, patch);
}

static struct json *change_to_start(const struct job *job, size_t index)
{
    const struct workload_object *stored = job->workload->stored;
    const struct admission *admission = stored->status.admission;
    const struct pod_set *own = &job->object->wanted.pod_sets[index];
    struct directives now = directives_of(own);
    struct directives placed;
    struct error error;
    (void)place(job, index, &placed, &error);
    struct json *template = encode(job, index, &placed);
    put_marks(job, template, admission == NULL ? own->name : admission->pod_sets[index].name,
              stored->spec.queue_name, admission == NULL ? NULL : admission->cluster_queue,
              stored->meta.name);
    return json_diff(template->arena, encode(job, index, &now), template);
}

void template_patch_start(const struct job *job, struct json *patch)
{
    const struct job_object *object = job->object;
    const struct admission *admission = job->workload->stored->status.admission;
    patch_templates(job, change_to_start, patch);
    bool partial = admission != NULL && admission->pod_sets[0].count < object->remaining_pods;
    if (partial)
        put_count(object, json_open_object(patch, "spec"), admission->pod_sets[0].count);
    if (!object->placed)
        save_original(job, patch, partial);
}

static struct json *change_to_restore(const struct job *job, size_t index)
{
    struct directives now = directives_of(&job->object->wanted.pod_sets[index]);
    struct directives original = original_directives(job, index);
    struct json *template = encode(job, index, &now);
    put_marks(job, template, "", "", "", "");
    return json_diff(template->arena, template, encode(job, index, &original));
}

void template_patch_restore(const struct job *job, struct json *patch)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job->workload->stored;
    patch_templates(job, change_to_restore, patch);

    /* A count that the user has changed since is the user's to keep. */
    const struct admission *admission = stored->status.admission;
    const struct pod_set *described =
        job_adapter(job)->has_parallelism && stored->spec.pod_set_count == 1
            ? &stored->spec.pod_sets[0]
            : NULL;
    if (described != NULL && described->min_count > 0 && object->parallelism < described->count &&
        (admission == NULL ||
         (admission->pod_set_count == 1 && admission->pod_sets[0].count == object->parallelism)))
        put_count(object, json_open_object(patch, "spec"),
                  json_int(json_get(object->original, "parallelism"), described->count));
    put_original(object, patch, NULL);
}
