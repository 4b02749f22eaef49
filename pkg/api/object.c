/* Object metadata, the table of decoders, and the small kinds. */
#include "sluice/api/decode.h"

#include <stdio.h>

/* An object that is wrong throughout is not worth more memory than this. */
#define PROBLEMS_MAX 64
/* Larger objects are too few to be worth fitting, and less spare room is not worth it either. */
#define FITTED_BYTES_MAX 4096
#define SPARE_BYTES_MAX 24

PRINTF_LIKE(3, 0)
static void add_problem(struct object *object, bool unsupported, const char *format,
                        va_list arguments)
{
    struct problem **end = &object->problems;
    for (size_t count = 0; *end != NULL; end = &(*end)->next) {
        if (++count == PROBLEMS_MAX)
            return;
    }
    struct buffer text = {0};
    buffer_vformat(&text, format, arguments);
    *end = ARENA_NEW(&object->arena, struct problem, 1);
    (*end)->message = arena_bytes(&object->arena, buffer_text(&text),
                                  text_prefix_length(buffer_text(&text), 1024));
    (*end)->unsupported = unsupported;
    buffer_release(&text);
}

void problem_invalid(struct object *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_problem(object, false, format, arguments);
    va_end(arguments);
}

void problem_unsupported(struct object *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_problem(object, true, format, arguments);
    va_end(arguments);
}

const char *decode_text(struct object *object, const struct json *json, const char *path)
{
    const char *text = json_text(json_at(json, path));
    return text_is_empty(text) ? NULL : arena_text(&object->arena, text);
}

const char **decode_texts(struct object *object, const struct json *array, size_t *count)
{
    *count = 0;
    if (json_count(array) == 0)
        return NULL;
    const char **texts = ARENA_NEW(&object->arena, const char *, json_count(array));
    JSON_FOR_EACH (item, array) {
        if (item->type == JSON_STRING)
            texts[(*count)++] = arena_text(&object->arena, item->text);
    }
    return texts;
}

int32_t decode_int32(const struct json *json, int32_t fallback)
{
    int64_t value = json_int(json, fallback);
    return (int32_t)MIN_OF(MAX_OF(value, INT32_MIN), INT32_MAX);
}

const char *decode_label(const struct json *json, const char *key)
{
    return json_text(json_get(json_at(json, "metadata.labels"), key));
}

const char *decode_annotation(const struct json *json, const char *key)
{
    return json_text(json_get(json_at(json, "metadata.annotations"), key));
}

const struct json *decode_controller(const struct json *json)
{
    JSON_FOR_EACH (owner, json_at(json, "metadata.ownerReferences")) {
        if (json_bool(json_get(owner, "controller"), false))
            return owner;
    }
    return NULL;
}

static void decode_amounts(struct object *object, const struct json *json, const char *parent_path,
                           const char *path, struct resource_list *list)
{
    struct error error;
    if (!resource_list_decode(&object->arena, json_at(json, path), list, &error))
        problem_invalid(object, "%s%s: %s", parent_path, path, error.message);
}

void decode_nothing(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder, (void)object, (void)json;
}

void decode_labels_alone(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct labels *labels = object->kind == KIND_CRD ? &((struct crd_object *)object)->labels
                                                     : &((struct namespace_object *)object)->labels;
    *labels = labels_decode(&object->arena, json_at(json, "metadata.labels"));
}

bool namespace_labels_changed(const struct object *old, const struct object *new)
{
    return old == NULL || new == NULL ||
           !labels_equal(&((const struct namespace_object *)old)->labels,
                         &((const struct namespace_object *)new)->labels);
}

void decode_limit_range(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct limit_range_object *range = (struct limit_range_object *)object;
    const struct json *limits = json_at(json, "spec.limits");
    range->rules = ARENA_NEW(&object->arena, struct limit_rule, json_count(limits));
    size_t index = 0;
    JSON_FOR_EACH (item, limits) {
        char path[40];
        (void)snprintf(path, sizeof(path), "spec.limits[%zu].", index++);
        const char *type = json_text(json_get(item, "type"));
        if (!text_equal(type, "Container") && !text_equal(type, "Pod"))
            continue;
        struct limit_rule *rule = &range->rules[range->rule_count++];
        rule->whole_pod = text_equal(type, "Pod");
        decode_amounts(object, item, path, "defaultRequest", &rule->default_request);
        decode_amounts(object, item, path, "default", &rule->default_limit);
        decode_amounts(object, item, path, "min", &rule->min);
        decode_amounts(object, item, path, "max", &rule->max);
    }
}

void decode_runtime_class(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    decode_amounts(object, json, "", "overhead.podFixed",
                   &((struct runtime_class_object *)object)->overhead);
}

void decode_priority_class(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    struct priority_class_object *class = (struct priority_class_object *)object;
    class->value = decode_int32(json_get(json, "value"), 0);
    class->global_default = json_bool(json_get(json, "globalDefault"), false);
}

void decode_pod(struct decoder *decoder, struct object *object, const struct json *json)
{
    (void)decoder;
    const char *phase = json_text(json_at(json, "status.phase"));
    if (text_equal(phase, "Succeeded") || text_equal(phase, "Failed"))
        return;
    /* The label outlives the owner reference when a Job is deleted and its pods are orphaned. */
    const char *uid = json_text(json_get(decode_controller(json), "uid"));
    ((struct pod_object *)object)->job_uid =
        arena_text(&object->arena, uid != NULL ? uid : decode_label(json, LABEL_CONTROLLER_UID));
    ((struct pod_object *)object)->admitted_uid =
        arena_text(&object->arena, decode_label(json, LABEL_OWNER_UID));
    /* An admitted batch Job is its pods' controller, and so is known already. */
    const char *workload = decode_annotation(json, ANNOTATION_WORKLOAD);
    if (uid != NULL && decode_label(json, LABEL_OWNER_UID) == NULL && workload != NULL &&
        !text_has_prefix(workload, "job-"))
        ((struct pod_object *)object)->workload_name = arena_text(&object->arena, workload);
}

uint64_t object_version_of(const struct json *json)
{
    int64_t version;
    return text_to_int64(json_text(json_at(json, "metadata.resourceVersion")), &version)
               ? (uint64_t)version
               : 0;
}

static void decode_finalizers(struct object *object, const struct json *list)
{
    /* Nearly every cached Workload has just this one. */
    static const char *const ours[] = {FINALIZER_IN_USE};
    size_t count = json_count(list);
    object->finalizers = count == 1 && text_equal(json_text(list->first), ours[0])
                             ? ours
                             : decode_texts(object, list, &count);
    object->finalizer_count = (uint32_t)count;
}

static void decode_metadata(struct byte_pool *shared, struct object *object,
                            const struct json *metadata)
{
    const char *name = json_text(json_get(metadata, "name"));
    name = name == NULL ? "" : name;
    if (object->type->namespaced) {
        const char *namespace = json_text(json_get(metadata, "namespace"));
        object->namespace = pool_share_text(shared, namespace == NULL ? "" : namespace);
        object->key = arena_join(&object->arena, object->namespace, "/", name);
        object->name = object->key + strlen(object->namespace) + 1;
    } else {
        object->key = object->name = arena_text(&object->arena, name);
    }
    const char *uid = decode_text(object, metadata, "uid");
    object->uid = uid == NULL ? "" : uid;
    object->generation = json_int(json_get(metadata, "generation"), 0);
    (void)time_parse(json_text(json_get(metadata, "creationTimestamp")), &object->created_at);
    object->deleting = json_get(metadata, "deletionTimestamp") != NULL;
    decode_finalizers(object, json_get(metadata, "finalizers"));
}

static struct object *decode_within(size_t bytes, struct decoder *decoder, enum kind_id kind,
                                    const struct json *json)
{
    const struct kind *type = kind_known(decoder->settings, kind);
    struct arena arena = {0};
    arena_reserve(&arena, MAX_OF(bytes, type->size));
    struct object *object = arena_alloc(&arena, 1, type->size);
    object->arena = arena;
    object->kind = kind;
    object->type = type;
    object->resource_version = object_version_of(json);
    decode_metadata(&decoder->shared, object, json_get(json, "metadata"));
    object->truncated = json != NULL && json->truncated;
    if (object->truncated)
        problem_invalid(
            object, "the object is nested deeper than %d levels, or has a part larger than %zu MiB",
            JSON_MAX_DEPTH, JSON_MAX_BYTES >> 20);
    type->decode(decoder, object, json);
    return object;
}

/*
 * An object is one allocation of its own size. That is taken to be the size of the last one like
 * it; after a wrong guess it is known, and the object is decoded again.
 */
struct object *object_decode(struct decoder *decoder, enum kind_id kind, const struct json *json)
{
    size_t conditions = json_count(json_at(json, "status.conditions"));
    uint16_t *guess = &decoder->sizes[kind][conditions % ARRAY_LENGTH(decoder->sizes[kind])];
    struct object *object = decode_within(*guess, decoder, kind, json);
    size_t size = arena_size(&object->arena);
    if (size > FITTED_BYTES_MAX || (size <= *guess && *guess - size <= SPARE_BYTES_MAX))
        return object;
    *guess = (uint16_t)size;
    struct object *fitted = decode_within(size, decoder, kind, json);
    object_free(object);
    return fitted;
}

void object_free(struct object *object)
{
    if (object == NULL)
        return;
    if (object->type->release != NULL)
        object->type->release(object);
    pool_unshare(object->namespace);
    free(object->document);
    arena_release(&object->arena);
}

bool object_has_finalizer(const struct object *object, const char *finalizer)
{
    for (size_t i = 0; i < object->finalizer_count; i++) {
        if (strcmp(object->finalizers[i], finalizer) == 0)
            return true;
    }
    return false;
}
