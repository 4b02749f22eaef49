/* Status conditions. */
#include "sluice/api.h"

/* The API server refuses a longer message. */
#define MESSAGE_MAX 32768

static const char *decode_field(struct arena *arena, const struct json *json, const char *key)
{
    /* Nearly every cached Workload has these, so they are not copied for each. */
    static const char *const common[] = {"",
                                         "False",
                                         "True",
                                         "Pending",
                                         CONDITION_QUOTA_RESERVED,
                                         CONDITION_ADMITTED,
                                         CONDITION_PODS_READY,
                                         CONDITION_FINISHED};
    const char *text = json_text(json_get(json, key));
    for (size_t i = 0; i < ARRAY_LENGTH(common); i++) {
        if (text == NULL || strcmp(text, common[i]) == 0)
            return common[i];
    }
    return arena_text(arena, text);
}

static const char *share_message(struct byte_pool *pool, const struct json *condition)
{
    const char *message = json_text(json_get(condition, "message"));
    return pool_share_text(pool, message == NULL ? "" : message);
}

static struct conditions decode(struct byte_pool *pool, struct arena *arena,
                                const struct json *json)
{
    struct conditions conditions = {0};
    if (json_count(json) > 0)
        conditions.items = ARENA_NEW(arena, struct condition, json_count(json));
    JSON_FOR_EACH (item, conditions.items == NULL ? NULL : json) {
        struct condition *condition = &conditions.items[conditions.count++];
        condition->type = decode_field(arena, item, "type");
        condition->status = decode_field(arena, item, "status");
        condition->reason = decode_field(arena, item, "reason");
        condition->message =
            pool == NULL ? decode_field(arena, item, "message") : share_message(pool, item);
        condition->observed_generation = json_int(json_get(item, "observedGeneration"), 0);
        (void)time_parse(json_text(json_get(item, "lastTransitionTime")), &condition->changed_at);
    }
    return conditions;
}

struct conditions conditions_decode(struct arena *arena, const struct json *json)
{
    return decode(NULL, arena, json);
}

struct conditions conditions_share(struct byte_pool *pool, struct arena *arena,
                                   const struct json *json)
{
    return decode(pool, arena, json);
}

void conditions_unshare(const struct conditions *conditions)
{
    for (size_t i = 0; i < conditions->count; i++)
        pool_unshare(conditions->items[i].message);
}

void conditions_encode(const struct conditions *conditions, struct json *array)
{
    for (size_t i = 0; i < conditions->count; i++) {
        const struct condition *condition = &conditions->items[i];
        struct json *item = json_open_object(array, NULL);
        json_put_text(item, "type", condition->type);
        json_put_text(item, "status", condition->status);
        json_put_text(item, "reason", condition->reason);
        json_put_text(item, "message", condition->message);
        json_put_text(item, "lastTransitionTime", time_format(condition->changed_at).text);
        if (condition->observed_generation != 0)
            json_put_int(item, "observedGeneration", condition->observed_generation);
    }
}

static bool same_condition(const struct condition *a, const struct condition *b)
{
    return a->changed_at == b->changed_at && a->observed_generation == b->observed_generation &&
           text_equal(a->type, b->type) && text_equal(a->status, b->status) &&
           text_equal(a->reason, b->reason) && text_equal(a->message, b->message);
}

bool conditions_equal(const struct conditions *a, const struct conditions *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; a->items != b->items && i < a->count; i++) {
        if (!same_condition(&a->items[i], &b->items[i]))
            return false;
    }
    return true;
}

const struct condition *conditions_find(const struct conditions *conditions, const char *type)
{
    for (size_t i = 0; i < conditions->count; i++) {
        const char *own = conditions->items[i].type;
        if (own[0] == type[0] && strcmp(own, type) == 0)
            return &conditions->items[i];
    }
    return NULL;
}

const struct condition *conditions_true(const struct conditions *conditions, const char *type)
{
    const struct condition *found = conditions_find(conditions, type);
    return found != NULL && strcmp(found->status, "True") == 0 ? found : NULL;
}

void conditions_set(struct arena *arena, struct conditions *conditions, struct condition condition)
{
    const struct condition *old = conditions_find(conditions, condition.type);
    size_t kept = text_prefix_length(condition.message, MESSAGE_MAX);
    if (condition.message[kept] != '\0')
        condition.message = arena_bytes(arena, condition.message, kept);
    condition.changed_at -= condition.changed_at % SECOND;
    if (old != NULL && text_equal(old->status, condition.status))
        condition.changed_at = old->changed_at;
    if (old != NULL && same_condition(old, &condition))
        return;

    struct conditions changed = {ARENA_NEW(arena, struct condition, conditions->count + 1),
                                 conditions->count};
    for (size_t i = 0; i < conditions->count; i++)
        changed.items[i] = &conditions->items[i] == old ? condition : conditions->items[i];
    if (old == NULL)
        changed.items[changed.count++] = condition;
    *conditions = changed;
}

void conditions_remove(struct arena *arena, struct conditions *conditions, const char *type)
{
    const struct condition *old = conditions_find(conditions, type);
    if (old == NULL)
        return;
    struct conditions changed = {.items = ARENA_NEW(arena, struct condition, conditions->count)};
    for (size_t i = 0; i < conditions->count; i++) {
        if (&conditions->items[i] != old)
            changed.items[changed.count++] = conditions->items[i];
    }
    *conditions = changed;
}
