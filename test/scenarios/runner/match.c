/* Matches JSON trees against patterns. */
#include "match.h"

#include "harness/tree.h"

bool match_mismatch(const struct json *wanted, const struct json *found, struct error *error)
{
    struct arena arena = {0};
    error_set(error, ": wanted %s, found %s", tree_show(&arena, wanted),
              found == NULL ? "nothing" : tree_show(&arena, found));
    arena_release(&arena);
    return false;
}

bool match_parts(const struct json *part, const char *text)
{
    for (; part != NULL; part = part->next)
        if (text == NULL || part->text == NULL || strstr(text, part->text) == NULL)
            return false;
    return true;
}

static bool contains(const struct json *wanted, const struct json *found)
{
    struct error ignored;
    if (json_is(found, JSON_STRING))
        return wanted->text != NULL && strstr(found->text, wanted->text) != NULL;
    JSON_FOR_EACH (item, found)
        if (match_subset(wanted, item, &ignored))
            return true;
    return false;
}

static bool match_member(const struct json *wanted, const struct json *found, struct error *error)
{
    if (text_equal(wanted->key, "$contains"))
        return contains(wanted, found) ||
               (match_mismatch(wanted, found, error), error_prefix(error, " (to contain)"));
    if (text_equal(wanted->key, "$lacks"))
        return !contains(wanted, found) ||
               (match_mismatch(wanted, found, error), error_prefix(error, " (to lack)"));
    if (text_equal(wanted->key, "$exactly"))
        return json_equal(wanted, found) || match_mismatch(wanted, found, error);
    if (wanted->key[0] == '$')
        return error_set(error, ": unknown key \"%s\"", wanted->key);
    return match_subset(wanted, json_get(found, wanted->key), error) ||
           error_prefix(error, ".%s", wanted->key);
}

static bool match_items(const struct json *wanted, const struct json *found, struct error *error)
{
    if (json_count(found) != json_count(wanted))
        return match_mismatch(wanted, found, error);
    const struct json *item = json_first(found);
    size_t index = 0;
    JSON_FOR_EACH (pattern, wanted) {
        if (!match_subset(pattern, item, error))
            return error_prefix(error, "[%zu]", index);
        item = item->next;
        index++;
    }
    return true;
}

bool match_subset(const struct json *wanted, const struct json *found, struct error *error)
{
    switch (wanted->type) {
    case JSON_NULL:
        return found == NULL || match_mismatch(wanted, found, error);
    case JSON_ARRAY:
        return match_items(wanted, found, error);
    case JSON_OBJECT:
        if (wanted->first == NULL && found == NULL)
            return match_mismatch(wanted, found, error);
        JSON_FOR_EACH (member, wanted)
            if (!match_member(member, found, error))
                return false;
        return true;
    default:
        /* By text, as a quantity may be a number or a string. */
        return (found != NULL && text_equal(wanted->text, found->text)) ||
               match_mismatch(wanted, found, error);
    }
}
