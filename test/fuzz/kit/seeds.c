/* seeds FOLDER FILE...: cuts YAML files into the first inputs of the targets, a folder for each. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "harness/shorthand.h"
#include "harness/tree.h"
#include "sluice/api.h"

#define NOW (1893456000 * SECOND)
#define CONFIGURATION "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration}"

struct sower {
    const char *folder;
    struct arena arena;
    struct json *cluster; /* the objects of this document so far */
};

/* Seeds of the same likeness replace each other. */
static void sow(struct sower *sower, const char *target, const char *likeness, const char *text)
{
    char *folder = arena_format(&sower->arena, "%s/%s", sower->folder, target);
    mkdir(folder, 0777);
    char *path = arena_format(&sower->arena, "%s/%016" PRIx64, folder,
                              text_hash(likeness, strlen(likeness)));
    FILE *file = fopen(path, "w");
    if (file == NULL || fputs(text, file) < 0 || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
}

/* The same for trees that have the same keys and kinds, however often. */
static void add_keys(const struct json *value, int depth, struct map *keys)
{
    if (value->key != NULL)
        map_put(keys, value->key, (void *)value->key);
    if (text_equal(value->key, "kind") && json_text(value) != NULL)
        map_put(keys, value->text, (void *)value->text);
    JSON_FOR_EACH (child, depth > 0 ? value : NULL)
        add_keys(child, depth - 1, keys);
}

static void sow_tree(struct sower *sower, const char *target, const struct json *tree, int depth)
{
    struct map keys = {0};
    uint64_t sum = 0;
    add_keys(tree, depth, &keys);
    MAP_FOR_EACH (const char, key, &keys)
        sum += text_hash(key, strlen(key));
    map_release(&keys);
    sow(sower, target, arena_format(&sower->arena, "%" PRIu64, sum),
        tree_show(&sower->arena, tree));
}

static void sow_text(struct sower *sower, const char *key, const char *text)
{
    struct error error;
    quantity amount;
    int64_t time;
    const char *target = NULL;
    if (text_equal(key, "rule"))
        target = "cel";
    else if (text_equal(key, "sluice.dev/affinity"))
        target = "affinity";
    else if (strstr(text, "$(") != NULL)
        target = "group_template";
    else if (duration_parse(text, &time, &error) || time_parse(text, &time))
        target = "time";
    else if (quantity_parse(text, &amount, &error))
        target = "quantity";
    else if (text_has_prefix(text, "spec.") || text_has_prefix(text, "status."))
        target = "json_path";
    else if (text_equal(key, "artifacts"))
        target = "artifact";
    if (target != NULL)
        sow(sower, target, text, text);
}

static void sow_object(struct sower *sower, struct json *object, enum type_id id, const char *name)
{
    struct arena *arena = &sower->arena;
    json_put_text(object, "apiVersion", type_get(id)->api_version);
    json_put_text(object, "kind", type_get(id)->kind);
    struct json *metadata = tree_open(object, "metadata");
    json_put_text(metadata, "name", name != NULL ? name : "a");
    if (type_get(id)->namespaced)
        json_put_text(metadata, "namespace", "default");

    struct json *with_runtimes = json_new(arena, JSON_ARRAY);
    json_put(with_runtimes, NULL, object);
    JSON_FOR_EACH (other, id == TYPE_TRAIN_JOB ? sower->cluster : NULL)
        if (strstr(tree_text(other, "kind"), "TrainingRuntime") != NULL)
            json_put(with_runtimes, NULL, other);
    sow_tree(sower, "object", with_runtimes, 6);

    struct json *review =
        tree_yaml(arena, "{apiVersion: admission.k8s.io/v1, kind: AdmissionReview,"
                         " request: {uid: u, operation: CREATE, userInfo: {username: alice}}}");
    struct json *request = tree_open(review, "request");
    json_put(request, "object", object);
    sow_tree(sower, "admission", review, 5);
    json_put(request, "oldObject", object);
    json_put_text(request, "operation", "UPDATE");
    sow_tree(sower, "admission", review, 5);
    json_put(sower->cluster, NULL, object);
}

static void sow_shorthand(struct sower *sower, const struct json *shorthand)
{
    static const char *const not_fields[] = {"then", "refused", "warned", "as", "of", "gated"};
    struct arena *arena = &sower->arena;
    struct subject subject;
    struct error error;
    if (!shorthand_subject(arena, shorthand, &subject, &error))
        return;
    struct json *rest = json_copy(arena, shorthand);
    for (size_t i = 0; i < ARRAY_LENGTH(not_fields); i++)
        json_remove(rest, not_fields[i]);
    const struct json *fields = shorthand_fields(arena, rest, subject.type, NOW, &error);
    if (fields == NULL)
        return;
    struct json *object = tree_yaml(arena, "%s", subject.starter);
    json_merge(object, fields);
    sow_object(sower, object, subject.type, subject.name);
    if (text_equal(subject.word, "queue"))
        sow_shorthand(
            sower, tree_yaml(arena, "{localQueue: '%s', queue: '%s'}", subject.name, subject.name));
}

static void walk(struct sower *sower, const struct json *value, const char *key)
{
    const char *kind = tree_text(value, "kind");
    if (value->type == JSON_STRING || value->type == JSON_NUMBER) {
        sow_text(sower, key, value->text);
    } else if (text_equal(key, "affinity")) {
        sow_tree(sower, "affinity", value, 8);
    } else if (text_equal(key, "config") || text_equal(kind, "Configuration")) {
        struct json *config = tree_yaml(&sower->arena, CONFIGURATION);
        json_merge(config, value);
        sow_tree(sower, "config", config, 8);
        json_put(sower->cluster, NULL, config);
    } else if (json_get(value, "podSets") != NULL && json_get(value, "suspend") != NULL) {
        struct json *config = tree_yaml(&sower->arena, CONFIGURATION);
        json_put(json_open_array(tree_open(config, "integrations"), "descriptors"), NULL, value);
        sow_tree(sower, "config", config, 8);
    } else if (kind != NULL && type_of_kind(kind) != TYPE_COUNT &&
               json_get(value, "spec") != NULL) {
        sow_object(sower, json_copy(&sower->arena, value), type_of_kind(kind),
                   tree_text(value, "metadata.name"));
    } else if (text_equal(key, "objects") || text_equal(key, "create")) {
        sow_shorthand(sower, value);
    }
    JSON_FOR_EACH (child, value)
        walk(sower, child, child->key != NULL ? child->key : key);
}

int main(int count, char **arguments)
{
    struct sower sower = {.folder = arguments[1]};
    for (int i = 2; i < count; i++) {
        struct error error;
        const struct json *documents = tree_read_yaml(&sower.arena, arguments[i], &error);
        JSON_FOR_EACH (document, documents) {
            sower.cluster = json_new(&sower.arena, JSON_ARRAY);
            sow_shorthand(&sower, tree_yaml(&sower.arena, "{flavor: default}"));
            walk(&sower, document, NULL);
            sow_tree(&sower, "cluster", sower.cluster, 2);
        }
        arena_release(&sower.arena);
    }
    /* These two are only ever made at run time, so no file has one. */
    sow_tree(&sower, "kubeconfig",
             tree_yaml(&sower.arena,
                       "{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],"
                       " clusters: [{name: a, cluster: {server: 'https://api.invalid:6443/'}}],"
                       " users: [{name: a, user: {as: b, as-groups: [c], as-user-extra: {d: [e]},"
                       " exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login,"
                       " interactiveMode: Never, args: [f], env: [{name: G, value: h}]}}}]}"),
             0);
    sow_tree(
        &sower, "artifact",
        tree_yaml(&sower.arena, "{artifacts: [{size: 1}, {size: 2}], logBytes: 3, message: a}"), 0);
    arena_release(&sower.arena);
    return 0;
}
