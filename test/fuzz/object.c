/*
 * Objects of every kind, and the adapters of jobs: the switch works, and a template shows what was
 * put in it and then taken out. The input is a list: one object, then any that it may look up.
 */
#include "kit/kinds.h"

FUZZ_TREES;

static const struct object *find(const void *cache, enum kind_id kind, const char *namespace,
                                 const char *name)
{
    VECTOR_FOR_EACH (const struct object, object, (const struct vector *)cache)
        if (object->kind == kind && text_equal(object->namespace, namespace) &&
            text_equal(object->name, name))
            return object;
    return NULL;
}

static void check_label(struct arena *arena, const struct lookup *lookup, const struct kind *kind,
                        struct json *document, const char *value)
{
    struct job_pod_sets before, after;
    struct error error;
    struct json *change = json_new(arena, JSON_OBJECT);
    json_put_text(json_open_object(json_open_object(change, "metadata"), "labels"), "fuzz", value);
    REQUIRE(job_list_pod_sets(kind, lookup, arena, document, &before, &error));
    for (size_t i = 0; i < before.count; i++)
        kind->adapter->edit_template(kind, lookup, document, i, change);
    REQUIRE(job_list_pod_sets(kind, lookup, arena, document, &after, &error));
    REQUIRE(after.count == before.count);
    for (size_t i = 0; i < after.count; i++) {
        REQUIRE(after.items[i].count == before.items[i].count);
        REQUIRE_SAME(json_text(json_at(after.items[i].template, "metadata.labels.fuzz")), value);
    }
}

static void check_job(struct arena *arena, struct decoder *decoder, const struct job_object *job,
                      const struct json *json)
{
    const struct kind *kind = job->meta.type;
    struct json *document = json_copy(arena, json);
    bool sound = job->meta.problems == NULL && !job->exempt && !kind->adapter->is_run;
    if (sound) {
        check_label(arena, decoder->lookup, kind, document, "placed");
        check_label(arena, decoder->lookup, kind, document, NULL);
    }
    kind->adapter->set_suspended(kind, document, !job->suspended);
    struct job_object *switched = (void *)object_decode(decoder, job->meta.kind, document);
    REQUIRE(!sound || switched->suspended != job->suspended);
    object_free(&switched->meta);
    if (kind->adapter->cancel != NULL)
        kind->adapter->cancel(document, &(struct condition){"a", "True", "b", "c", 0, 0}, SECOND);
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    const struct json *first = json_first(fuzz_tree(arena, input, length));
    if (!json_is(first, JSON_OBJECT))
        return;
    const struct settings *settings = fuzz_settings();
    struct vector others = {0};
    const struct lookup lookup = {.settings = settings, .find = find, .cache = &others};
    struct decoder decoder = {.settings = settings, .lookup = &lookup};
    for (const struct json *other = first->next; other != NULL; other = other->next)
        if (fuzz_kind_of(settings, other, 0) != KIND_COUNT)
            vector_push(&others, object_decode(&decoder, fuzz_kind_of(settings, other, 0), other));

    for (enum kind_id id = 0; (id = fuzz_kind_of(settings, first, id)) != KIND_COUNT; id++) {
        struct object *object = object_decode(&decoder, id, first);
        for (const struct problem *at = object->problems; at != NULL; at = at->next)
            REQUIRE(at->message[0] != '\0');
        if (object->type->adapter != NULL)
            check_job(arena, &decoder, (const struct job_object *)object, first);
        object_free(object);
    }
    VECTOR_FOR_EACH (struct object, other, &others)
        object_free(other);
    vector_release(&others);
    pod_shapes_release(&decoder.shapes);
}
