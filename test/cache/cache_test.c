/* Which version of an object the cache keeps, in whatever order lists, events and replies come. */
#include "harness/tree.h"
#include "sluice/cache.h"
#include "support/unit.h"

/*
 * An object is written as its name, its UID and its version: "ax5". In a script, +ax5 and -ax5 are
 * watch events, =ax5 is a reply, [ begins a list, ax5 is an item, and ]5 ends it at a version.
 * Its sweep follows at once. After )5 in its place, . takes one step of the sweep and ! the rest.
 * The handler's calls are written +ax5, ~ax5 and -ax5.
 */
static const struct script_case {
    const char *name, *script, *want;
} script_cases[] = {
    {"added, changed and deleted", "[ ]1 +ax2 +ax3 -ax4", "+ax2 ~ax3 -ax3"},
    {"versions compare as numbers", "[ ax9 ]9 +ax10", "+ax9 ~ax10"},
    {"a reply ahead of the watch", "[ ax1 ]1 =ax4 +ax3 +ax4 +ax5", "+ax1 ~ax4 ~ax5"},
    {"a reply behind the watch", "[ ax1 ]1 +ax4 =ax3", "+ax1 ~ax4"},
    {"a reply that keeps its version may still differ", "[ ax1 ]1 =ax1", "+ax1 ~ax1"},
    {"a late reply revives nothing that was deleted", "[ ]1 +ax2 -ax3 =ax2", "+ax2 -ax2"},
    {"nor what a list has dropped", "[ ax1 ]1 [ ]5 =ax3", "+ax1 -ax1"},
    {"a name is reused", "[ ax1 ]1 -ax2 +az3 =ax1", "+ax1 -ax1 +az3"},
    {"a reply shows the reuse first", "[ ax1 ]1 =az4 +ax2 -ax3 +az4", "+ax1 -ax1 +az4"},
    {"a list shows the reuse", "[ ax1 ]1 [ az4 ]4", "+ax1 -ax1 +az4"},
    {"a list changes only what differs", "[ ax1 bx2 cx3 ]3 [ ax1 bx5 ]6",
     "+ax1 +bx2 +cx3 ~bx5 -cx3"},
    {"a list that starts over forgets its first pages", "[ ax1 [ bx2 ]3", "+ax1 +bx2 -ax1"},
    {"a reply overtakes a list", "[ ax1 ]1 [ =ax7 ax5 ]6", "+ax1 ~ax7"},
    {"a reply follows its item", "[ ax1 ]1 [ ax5 =ax7 ]6", "+ax1 ~ax5 ~ax7"},
    {"created too late for the list", "[ ]1 [ =ax7 ]6", "+ax7"},
    {"created and deleted before the list", "[ ]1 [ =ax4 ]6", "+ax4 -ax4"},
    {"restored from a backup", "[ ax8 ]8 +bx9 [ ax2 ]3 +ax4 =cx5", "+ax8 +bx9 ~ax2 -bx9 ~ax4 +cx5"},
    {"restored, and a version is given out again", "[ ax8 ]8 [ az8 ]8", "+ax8 -ax8 +az8"},
    {"the end of a list removes nothing itself", "[ ax1 ]1 [ )5", "+ax1"},
    {"a sweep spares what came after the list", "[ ax1 ]1 [ )5 +bx6 =cx7 !", "+ax1 +bx6 +cx7 -ax1"},
    {"and what overtook it", "[ ax1 ]1 [ =bx7 )5 +bx8 !", "+ax1 +bx7 ~bx8 -ax1"},
    {"a name is reused before the sweep", "[ ax1 ]1 [ )5 +az6 !", "+ax1 -ax1 +az6"},
    {"an object is selected again before it", "[ ax1 ]1 [ )5 +ax6 !", "+ax1 -ax1 +ax6"},
    {"a late reply saves nothing from it", "[ ax1 ]1 [ )5 =ax3 !", "+ax1 -ax1"},
    {"nor does a version from before a backup", "[ ax8 ]8 [ )3 +az4 !", "+ax8 -ax8 +az4"},
    {"it goes on during the next list", "[ ax1 bx2 ]2 [ bx2 )5 [ ! cx6 bx2 ]6",
     "+ax1 +bx2 -ax1 +cx6"},
    {"the next list takes it over", "[ ax1 bx2 ]2 [ bx2 )5 [ bx2 )6 . +cx7", "+ax1 +bx2 -ax1 +cx7"},
    {"what it spares, the next may drop", "[ ]1 [ =ax7 )6 [ ! ]8", "+ax7 -ax7"},
};

struct witness {
    struct cache *cache;
    struct buffer calls;
};

static void note_change(void *context, const struct object *old, const struct object *new)
{
    struct witness *witness = context;
    const struct object *object = new != NULL ? new : old;
    ck_assert_ptr_eq(cache_get(witness->cache, object->kind, object->key), new);
    if (old != NULL && new != NULL)
        ck_assert(text_equal(old->uid, new->uid) && old->first_version == new->first_version);
    buffer_format(&witness->calls, "%s%c%s%s%d", witness->calls.length == 0 ? "" : " ",
                  old == NULL   ? '+'
                  : new == NULL ? '-'
                                : '~',
                  object->name, object->uid, (int)object->resource_version);
}

static void play(struct cache *cache, struct arena *arena, const char *step)
{
    const enum kind_id kind = KIND_LOCAL_QUEUE;
    if (*step == '[') {
        cache_list_begin(cache, kind);
        return;
    }
    if (*step == ']' || *step == ')')
        cache_list_end(cache, kind, strtoull(step + 1, NULL, 10));
    if (strchr("]).!", *step) != NULL) {
        while (*step != ')' && cache_sweep(cache) && *step != '.') {
        }
        return;
    }
    const char *object = step + strspn(step, "+-=");
    const struct json *json =
        tree_yaml(arena, "{metadata: {namespace: team, name: %c, uid: %c, resourceVersion: '%s'}}",
                  object[0], object[1], object + 2);
    if (object == step)
        cache_list_item(cache, kind, json);
    else if (*step == '=')
        cache_reply(cache, kind, json, false);
    else
        cache_watch_event(cache, kind, *step == '-', json);
}

START_TEST(the_newest_version_is_kept)
{
    const struct script_case *c = &script_cases[_i];
    const struct settings settings = {0};
    struct arena arena = {0};
    struct witness witness = {.cache = cache_new(&settings, note_change, &witness)};
    char *rest = arena_text(&arena, c->script);
    for (const char *step; (step = strsep(&rest, " ")) != NULL;)
        play(witness.cache, &arena, step);
    ck_assert_msg(text_equal(buffer_text(&witness.calls), c->want), "%s: got %s", c->name,
                  buffer_text(&witness.calls));
    cache_free(witness.cache);
    buffer_release(&witness.calls);
    arena_release(&arena);
}
END_TEST

static void ignore_change(void *context, const struct object *old, const struct object *new)
{
    (void)context;
    (void)old;
    (void)new;
}

START_TEST(it_is_synced_once_every_kind_is_listed)
{
    const struct settings settings = {0};
    struct cache *cache = cache_new(&settings, ignore_change, NULL);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        if (kind_followed(&settings, kind) == NULL)
            continue;
        cache_list_begin(cache, kind);
        cache_list_item(cache, kind, NULL);
        ck_assert(!cache_is_synced(cache));
        cache_list_end(cache, kind, 1);
        ck_assert_uint_eq(cache_objects(cache, kind)->count, 0);
    }
    cache_list_begin(cache, KIND_JOB);
    ck_assert(cache_is_synced(cache));
    cache_free(cache);
}
END_TEST

enum { MANY = 3000 }; /* a little less than makes a map grow */

static struct json *numbered(struct arena *arena, int number)
{
    return tree_yaml(arena, "{metadata: {name: n%d, uid: u, resourceVersion: '%d'}}", number,
                     number);
}

/* Returns whether there is anything to sweep. */
static bool list_multiples(struct cache *cache, struct arena *arena, int factor)
{
    cache_list_begin(cache, KIND_NAMESPACE);
    for (int i = factor; i <= MANY; i += factor)
        cache_list_item(cache, KIND_NAMESPACE, numbered(arena, i));
    return cache_list_end(cache, KIND_NAMESPACE, MANY);
}

START_TEST(a_sweep_takes_small_steps_while_the_map_grows)
{
    const struct settings settings = {0};
    struct arena arena = {0};
    struct cache *cache = cache_new(&settings, ignore_change, NULL);
    const struct map *objects = cache_objects(cache, KIND_NAMESPACE);
    ck_assert(!list_multiples(cache, &arena, 1));
    ck_assert(!list_multiples(cache, &arena, 1));
    ck_assert(list_multiples(cache, &arena, 3));
    size_t capacity = objects->capacity;
    int last = MANY;
    for (size_t count = objects->count; cache_sweep(cache); count = objects->count) {
        ck_assert_uint_le(count - objects->count, 1);
        for (int i = 0; i < 2; i++)
            cache_watch_event(cache, KIND_NAMESPACE, false, numbered(&arena, ++last));
    }
    ck_assert_uint_gt(objects->capacity, capacity);
    for (int i = 1; i <= last; i++)
        ck_assert_int_eq(cache_get(cache, KIND_NAMESPACE, arena_format(&arena, "n%d", i)) != NULL,
                         i % 3 == 0 || i > MANY);
    cache_free(cache);
    arena_release(&arena);
}
END_TEST

START_TEST(a_step_looks_at_few_objects)
{
    const struct settings settings = {0};
    struct arena arena = {0};
    struct cache *cache = cache_new(&settings, ignore_change, NULL);
    cache_list_begin(cache, KIND_NAMESPACE);
    for (int i = 1; i <= MANY; i++)
        cache_reply(cache, KIND_NAMESPACE, numbered(&arena, i), false);
    ck_assert(cache_list_end(cache, KIND_NAMESPACE, 0));
    size_t steps = 0;
    while (cache_sweep(cache))
        steps++;
    ck_assert_uint_ge(steps, MANY / 300);
    ck_assert_uint_eq(cache_objects(cache, KIND_NAMESPACE)->count, MANY);
    cache_free(cache);
    arena_release(&arena);
}
END_TEST

enum { TEMPLATES_THAT_FIT = 8 };

static struct json *large_job(struct arena *arena, int number)
{
    struct json *job = tree_yaml(arena,
                                 "{metadata: {namespace: team, name: j%d, uid: u, resourceVersion:"
                                 " '%d', labels: {" LABEL_QUEUE_NAME ": lq}}}",
                                 number, number);
    json_put_text(tree_open(job, "spec.template.spec"), "padding",
                  arena_format(arena, "%*s", (int)(CACHE_DOCUMENT_BYTES / TEMPLATES_THAT_FIT), ""));
    return job;
}

static const struct job_object *arrive(struct cache *cache, const struct json *job)
{
    cache_watch_event(cache, KIND_JOB, false, job);
    return (const struct job_object *)cache_find(cache, KIND_JOB, "team",
                                                 tree_text(job, "metadata.name"));
}

START_TEST(templates_are_kept_within_a_budget)
{
    const struct settings settings = {0};
    struct arena arena = {0};
    struct cache *cache = cache_new(&settings, ignore_change, NULL);
    struct json *unmanaged = large_job(&arena, 1);
    json_remove(tree_open(unmanaged, "metadata"), "labels");
    ck_assert_ptr_null(arrive(cache, unmanaged)->meta.document);

    const struct job_object *last = NULL;
    for (int i = 0; i < TEMPLATES_THAT_FIT; i++) {
        last = arrive(cache, large_job(&arena, 10 + i));
        ck_assert_ptr_nonnull(last->meta.document);
    }
    ck_assert_ptr_null(arrive(cache, large_job(&arena, 20))->meta.document);
    cache_drop_document(cache, &last->meta);
    ck_assert_ptr_null(last->meta.document);
    const struct json *kept = large_job(&arena, 21);
    ck_assert_ptr_nonnull(arrive(cache, kept)->meta.document);
    cache_watch_event(cache, KIND_JOB, true, kept);
    ck_assert_ptr_nonnull(arrive(cache, large_job(&arena, 22))->meta.document);

    const struct json *late = large_job(&arena, 23);
    ck_assert_ptr_null(arrive(cache, late)->meta.document);
    cache_reply(cache, KIND_JOB, late, true);
    ck_assert_ptr_nonnull(arrive(cache, late)->meta.document);
    cache_free(cache);
    arena_release(&arena);
}
END_TEST

START_TEST(decoding_again_keeps_what_the_document_does_not_show)
{
    const struct settings settings = {0};
    struct arena arena = {0};
    struct cache *cache = cache_new(&settings, ignore_change, NULL);
    struct json *job = large_job(&arena, 8);
    job->truncated = true;
    const struct object *object = &arrive(cache, job)->meta;
    cache_list_begin(cache, KIND_JOB);
    ck_assert(cache_decode_again(cache, object));
    object = cache_get(cache, KIND_JOB, "team/j8");
    ck_assert_ptr_nonnull(object->problems);
    ck_assert_ptr_nonnull(strstr(object->problems->message, "nested deeper"));

    cache_drop_document(cache, object);
    ck_assert(!cache_decode_again(cache, object));
    cache_list_end(cache, KIND_JOB, 3); /* The cluster was restored from a backup. */
    ck_assert(cache_sweep(cache));
    ck_assert_ptr_null(cache_get(cache, KIND_JOB, "team/j8"));
    cache_free(cache);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *tcase = unit_case(suite, "cache");
    UNIT_ADD_TABLE(tcase, the_newest_version_is_kept, script_cases);
    tcase_add_test(tcase, it_is_synced_once_every_kind_is_listed);
    tcase_add_test(tcase, a_sweep_takes_small_steps_while_the_map_grows);
    tcase_add_test(tcase, a_step_looks_at_few_objects);
    tcase_add_test(tcase, templates_are_kept_within_a_budget);
    tcase_add_test(tcase, decoding_again_keeps_what_the_document_does_not_show);
    return suite;
}
