/* Taints and tolerations. */
#include "sluice/api/nodes.h"

static const char *text_or_empty(struct arena *arena, const struct json *json, const char *key)
{
    const char *text = json_text(json_get(json, key));
    return text == NULL ? "" : arena_text(arena, text);
}

struct taint taint_decode(struct arena *arena, const struct json *json)
{
    return (struct taint){text_or_empty(arena, json, "key"), text_or_empty(arena, json, "value"),
                          text_or_empty(arena, json, "effect")};
}

bool taint_repels(const struct taint *taint)
{
    return text_equal(taint->effect, "NoSchedule") || text_equal(taint->effect, "NoExecute");
}

struct tolerations tolerations_decode(struct arena *arena, const struct json *json)
{
    struct tolerations tolerations = {0};
    if (!json_is(json, JSON_ARRAY))
        return tolerations;
    tolerations.items = ARENA_NEW(arena, struct toleration, json_count(json));
    JSON_FOR_EACH (item, json) {
        struct taint taint = taint_decode(arena, item);
        const struct json *seconds = json_get(item, "tolerationSeconds");
        tolerations.items[tolerations.count++] = (struct toleration){
            .key = taint.key,
            .value = taint.value,
            .effect = taint.effect,
            .test = text_or_empty(arena, item, "operator"),
            .expires = seconds != NULL,
            .seconds = json_int(seconds, 0),
        };
    }
    return tolerations;
}

struct json *tolerations_encode(struct arena *arena, const struct tolerations *tolerations)
{
    if (tolerations->count == 0)
        return NULL;
    struct json *array = json_new(arena, JSON_ARRAY);
    for (size_t i = 0; i < tolerations->count; i++) {
        const struct toleration *toleration = &tolerations->items[i];
        const struct label fields[] = {{"key", toleration->key},
                                       {"operator", toleration->test},
                                       {"value", toleration->value},
                                       {"effect", toleration->effect}};
        struct json *item = json_open_object(array, NULL);
        for (size_t f = 0; f < ARRAY_LENGTH(fields); f++) {
            if (!text_is_empty(fields[f].value))
                json_put_text(item, fields[f].key, fields[f].value);
        }
        if (toleration->expires)
            json_put_int(item, "tolerationSeconds", toleration->seconds);
    }
    return array;
}

static const char *test_of(const struct toleration *toleration)
{
    return text_is_empty(toleration->test) ? "Equal" : toleration->test;
}

/* Kubernetes compares only numbers without a plus sign or leading zeros. */
static bool read_number(const char *text, int64_t *number)
{
    bool padded = text[*text == '-'] == '0' && text[1] != '\0';
    return *text != '+' && !padded && text_to_int64(text, number);
}

static bool tolerates(const struct toleration *toleration, const struct taint *taint)
{
    if ((!text_is_empty(toleration->effect) && !text_equal(toleration->effect, taint->effect)) ||
        (!text_is_empty(toleration->key) && !text_equal(toleration->key, taint->key)))
        return false;
    const char *test = test_of(toleration);
    if (text_equal(test, "Equal"))
        return text_equal(toleration->value, taint->value);
    int64_t bound;
    int64_t number;
    if (text_equal(test, "Exists"))
        return true;
    return read_number(toleration->value, &bound) && read_number(taint->value, &number) &&
           ((text_equal(test, "Gt") && number > bound) ||
            (text_equal(test, "Lt") && number < bound));
}

bool tolerations_cover(const struct tolerations *tolerations, const struct taint *taint)
{
    for (size_t i = 0; i < tolerations->count; i++) {
        if (tolerates(&tolerations->items[i], taint))
            return true;
    }
    return false;
}

static bool contains(const struct tolerations *tolerations, const struct toleration *wanted)
{
    for (size_t i = 0; i < tolerations->count; i++) {
        const struct toleration *item = &tolerations->items[i];
        if (text_equal(item->key, wanted->key) && text_equal(test_of(item), test_of(wanted)) &&
            text_equal(item->value, wanted->value) && text_equal(item->effect, wanted->effect))
            return true;
    }
    return false;
}

void tolerations_merge(struct arena *arena, struct tolerations *tolerations,
                       const struct tolerations *added)
{
    struct tolerations merged = {
        .items = ARENA_NEW(arena, struct toleration, tolerations->count + added->count)};
    for (size_t i = 0; i < tolerations->count; i++)
        merged.items[merged.count++] = tolerations->items[i];
    for (size_t i = 0; i < added->count; i++) {
        if (!contains(&merged, &added->items[i]))
            merged.items[merged.count++] = added->items[i];
    }
    *tolerations = merged;
}
