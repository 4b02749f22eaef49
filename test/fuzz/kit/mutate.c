/* Changes an input as a tree: a value, a key, or a whole branch at a time. */
#include <stdio.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed);

extern const bool fuzz_takes_trees __attribute__((weak));

/* Of the dictionary. libFuzzer passes its callbacks no context. */
static struct vector words;

static const char *const edges[] = {
    "null",
    "true",
    "false",
    "[]",
    "{}",
    "[null]",
    "[{}]",
    "[[]]",
    "[\"\"]",
    "\"\"",
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "1e400",
    "65536",
    "2147483647",
    "2147483648",
    "-2147483648",
    "9223372036854775807",
    "-9223372036854775808",
    "\"0\"",
    "\"-1\"",
    "\"2147483647\"",
    "\"9223372036854775807\"",
    "\"8Ei\"",
    "\"1n\"",
    "\"2562047h\"",
    "\"True\"",
    "\"9999-12-31T23:59:59Z\"",
    "\"0001-01-01T00:00:00Z\"",
    "\"\\u0000\"",
    "\"\\u001b[2J\\n\"",
    "\"%s%n\"",
    "\"a/b/../c\"",
};

static void read_words(const char *path)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file != NULL);
    for (char word[256]; fscanf(file, " \"%255[^\n]", word) == 1;)
        vector_push(&words, strndup(word, strlen(word) - 1));
    fclose(file);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    vector_push(&words, text_copy("name"));
    for (int i = 1; i < *count; i++)
        if (text_has_prefix((*arguments)[i], "-dict="))
            read_words((*arguments)[i] + strlen("-dict="));
    return 0;
}

struct mutation {
    struct arena arena;
    unsigned seed;
};

static size_t below(struct mutation *mutation, size_t bound)
{
    return (size_t)rand_r(&mutation->seed) % bound;
}

static void collect(struct json *value, struct vector *values)
{
    vector_push(values, value);
    for (struct json *child = value->first; child != NULL; child = child->next)
        collect(child, values);
}

/* A value with that key, or with any if it is NULL. The root stands in where there is none. */
static struct json *pick(struct mutation *mutation, struct json *root, const char *key,
                         bool container)
{
    struct vector values = {0};
    collect(root, &values);
    struct json *found = root;
    size_t start = below(mutation, values.count);
    for (size_t i = 0; i < values.count; i++) {
        struct json *value = values.items[(start + i) % values.count];
        if ((!container || value->type >= JSON_ARRAY) &&
            (key == NULL || text_equal(value->key, key))) {
            found = value;
            break;
        }
    }
    vector_release(&values);
    return found;
}

/* The sources write "spec.suspend" for two keys, and GROUP "/name" for one. */
static const char *any_word(struct mutation *mutation)
{
    const char *word = words.items[below(mutation, words.count)];
    if (word[0] == '/')
        return arena_format(&mutation->arena, "%s%s",
                            below(mutation, 2) ? "kueue.x-k8s.io" : "sluice.dev", word);
    while (strchr(word, '/') == NULL && strchr(word, '.') != NULL && below(mutation, 2))
        word = strchr(word, '.') + 1;
    return strchr(word, '/') != NULL ? word
                                     : arena_bytes(&mutation->arena, word, strcspn(word, "."));
}

static struct json *string_of(struct mutation *mutation, const char *text, size_t length)
{
    struct json *string = json_new(&mutation->arena, JSON_STRING);
    string->text = text;
    string->length = (uint32_t)length;
    return string;
}

static struct json *any_value(struct mutation *mutation, struct json *root, const struct json *old)
{
    struct error error;
    size_t choice = below(mutation, 6);
    if (choice < 2 && json_text(old) != NULL) {
        size_t room = old->length + 64;
        char *text = memcpy(arena_alloc(&mutation->arena, room + 1, 1), old->text, old->length);
        return string_of(mutation, text, LLVMFuzzerMutate((uint8_t *)text, old->length, room));
    }
    if (choice == 2)
        return json_copy(&mutation->arena, pick(mutation, root, NULL, false));
    const char *text =
        choice == 3 ? any_word(mutation) : edges[below(mutation, ARRAY_LENGTH(edges))];
    return choice == 3 ? string_of(mutation, text, strlen(text))
                       : json_parse(&mutation->arena, text, strlen(text), &error);
}

static void replace(struct json *place, struct json *value)
{
    value->key = place->key;
    value->next = place->next;
    *place = *value;
}

static void change(struct mutation *mutation, struct json *root)
{
    size_t choice = below(mutation, 8);
    struct json *place = pick(mutation, root, NULL, choice < 4);
    if (choice >= 4 || place->type < JSON_ARRAY) {
        replace(place, any_value(mutation, root, place));
    } else if (choice == 0 && place->first != NULL) {
        struct json *kept = json_new(&mutation->arena, place->type);
        size_t dropped = below(mutation, place->length);
        JSON_FOR_EACH (child, place)
            if (dropped-- != 0)
                json_put(kept, child->key, child);
        replace(place, kept);
    } else if (place->type == JSON_OBJECT) {
        json_put(place, any_word(mutation), any_value(mutation, root, NULL));
    } else {
        json_put(place, NULL,
                 place->first != NULL && choice > 1 ? place->last
                                                    : any_value(mutation, root, NULL));
    }
}

static struct json *parse(struct mutation *mutation, const uint8_t *data, size_t size)
{
    struct error error;
    return &fuzz_takes_trees == NULL
               ? NULL
               : json_parse(&mutation->arena, (const char *)data, size, &error);
}

/* Gives 0 for a tree that does not fit. */
static size_t finish(struct mutation *mutation, const struct json *root, uint8_t *out, size_t room)
{
    const char *text = root == NULL ? "" : fuzz_show(&mutation->arena, root);
    size_t size = strlen(text) <= room ? strlen(text) : 0;
    memcpy(out, text, size); // NOLINT(bugprone-not-null-terminated-result): inputs have a size.
    arena_release(&mutation->arena);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    struct mutation mutation = {.seed = seed};
    struct json *root = below(&mutation, 16) > 0 ? parse(&mutation, data, size) : NULL;
    if (root != NULL)
        change(&mutation, root);
    size_t changed = finish(&mutation, root, data, room);
    return changed > 0 ? changed : LLVMFuzzerMutate(data, size, room);
}

/* Puts a branch of the other input in the place that has the same parent key. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed)
{
    struct mutation mutation = {.seed = seed};
    struct json *root = parse(&mutation, data, size), *donor = parse(&mutation, other, other_size);
    if (root != NULL && donor != NULL) {
        const struct json *from = pick(&mutation, donor, NULL, true);
        struct json *to = pick(&mutation, root, from->key, true);
        JSON_FOR_EACH (branch, to->type == from->type ? from : NULL)
            if (below(&mutation, 2))
                json_put(to, branch->key, branch);
        return finish(&mutation, root, out, room);
    }
    size_t head = below(&mutation, MIN_OF(size, room) + 1);
    size_t tail = below(&mutation, MIN_OF(other_size, room - head) + 1);
    memcpy(out, data, head);
    memcpy(out + head, other + other_size - tail, tail);
    arena_release(&mutation.arena);
    return head + tail;
}
