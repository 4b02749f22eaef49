/* The objects of the in-memory API server, and their history. */
#include "store.h"

#include "tree.h"

enum { MAX_PART_BYTES = 255, MAX_KEY_BYTES = 2 * (MAX_PART_BYTES + 1) };

static void format_key(char key[static MAX_KEY_BYTES], const char *namespace, const char *name)
{
    char *slash = mempcpy(key, namespace == NULL ? "" : namespace,
                          namespace == NULL ? 0 : strnlen(namespace, MAX_PART_BYTES));
    *slash = '/';
    *(char *)mempcpy(slash + 1, name == NULL ? "" : name,
                     name == NULL ? 0 : strnlen(name, MAX_PART_BYTES)) = '\0';
}

const struct json *store_get(const struct store *store, enum type_id type, const char *namespace,
                             const char *name)
{
    char key[MAX_KEY_BYTES];
    format_key(key, namespace, name);
    const struct version *version = map_get(&store->current[type], key);
    return version == NULL ? NULL : version->object;
}

/* What the object shares with its previous version, the copy shares too. */
static struct json *copy_changes(struct version *version, const struct json *object)
{
    const struct json *old = version->previous == NULL ? NULL : version->previous->object;
    struct json *copy = tree_share(&version->arena, object);
    JSON_FOR_EACH (member, object)
        if (member->type == JSON_OBJECT &&
            (member->first != json_first(json_get(old, member->key)) ||
             text_equal(member->key, "metadata")))
            json_put(copy, member->key, member);
    return copy;
}

const struct json *store_commit(struct store *store, enum type_id type, const struct json *object,
                                bool deleted)
{
    char key[MAX_KEY_BYTES];
    format_key(key, tree_text(object, "metadata.namespace"), tree_text(object, "metadata.name"));
    struct version *version = ALLOC(struct version);
    vector_push(&store->history, version);
    version->previous = map_get(&store->current[type], key);
    struct json *copy = copy_changes(version, object);
    json_put_text(tree_open(copy, "metadata"), "resourceVersion",
                  arena_format(&version->arena, "%zu", store->history.count));
    version->type = type;
    version->key = arena_text(&version->arena, key);
    version->object = copy;
    version->deleted = deleted;
    if (deleted)
        map_remove(&store->current[type], key);
    else
        map_put(&store->current[type], version->key, version);
    return copy;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct version *)a)->key, ((const struct version *)b)->key);
}

struct vector store_list(const struct store *store, enum type_id type)
{
    struct vector list = {0};
    MAP_FOR_EACH (struct version, version, &store->current[type])
        vector_push(&list, version);
    vector_sort(&list, compare_keys);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = (void *)((const struct version *)list.items[i])->object;
    return list;
}

static bool term_holds(char *term, const struct json *object, bool is_field)
{
    if (*term == '!')
        return !term_holds(term + 1, object, is_field);
    char *sign = term + strcspn(term, "!=");
    bool negated = *sign == '!';
    const char *wanted = *sign == '\0' ? NULL : sign + strspn(sign, "!=");
    *sign = '\0';
    const char *value = is_field ? tree_text(object, term)
                                 : json_text(json_get(json_at(object, "metadata.labels"), term));
    return wanted == NULL ? value != NULL : text_equal(value, wanted) != negated;
}

static bool selector_holds(const char *selector, const struct json *object, bool is_field)
{
    char *terms = text_copy(text_is_empty(selector) ? NULL : selector);
    bool holds = true;
    for (char *rest = terms; holds && rest != NULL;)
        holds = term_holds(strsep(&rest, ","), object, is_field);
    free(terms);
    return holds;
}

bool store_selects(const struct json *object, const char *label_selector,
                   const char *field_selector)
{
    return selector_holds(label_selector, object, false) &&
           selector_holds(field_selector, object, true);
}

void store_release(struct store *store)
{
    VECTOR_FOR_EACH (struct version, version, &store->history) {
        arena_release(&version->arena);
        free(version);
    }
    vector_release(&store->history);
    for (enum type_id type = 0; type < TYPE_COUNT; type++)
        map_release(&store->current[type]);
}
