/* Resolves the names of kinds: the usual ones from a table, the rest by discovery. */
#include "resource.h"

#include <ctype.h>
#include <strings.h>

#include "client.h"
#include "output.h"
#include "sluice/api/names.h"

#define SLUICE_KINDS "sluice.dev/v1alpha1"
#define DISCOVERY "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

static const struct cli_resource usual[] = {
    {"Job", "batch/v1", "jobs", true, NULL},
    {"CronJob", "batch/v1", "cronjobs", true, "cj"},
    {"Pod", "v1", "pods", true, "po"},
    {"Namespace", "v1", "namespaces", false, "ns"},
    {"Workload", KUEUE_API_VERSION, "workloads", true, "wl"},
    {"LocalQueue", KUEUE_API_VERSION, "localqueues", true, "lq"},
    {"ClusterQueue", KUEUE_API_VERSION, "clusterqueues", false, "cq"},
    {"Cohort", KUEUE_API_VERSION, "cohorts", false, NULL},
    {"ResourceFlavor", KUEUE_API_VERSION, "resourceflavors", false, "flavor"},
    {"RunnerJob", SLUICE_KINDS, "runnerjobs", true, NULL},
    {"JobRunnerGroup", SLUICE_KINDS, "jobrunnergroups", true, NULL},
};

struct wanted {
    const char *name;
    const char *group; /* perhaps after a version; NULL for any */
};

static bool is_called(const struct wanted *wanted, const char *name)
{
    return name != NULL && strcasecmp(wanted->name, name) == 0;
}

static bool is_in_group(const struct wanted *wanted, const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    if (wanted->group == NULL || slash == NULL)
        return wanted->group == NULL;
    const char *group = wanted->group;
    if (text_has_prefix(group, slash + 1) && group[strlen(slash + 1)] == '.')
        group += strlen(slash + 1) + 1;
    size_t length = (size_t)(slash - api_version);
    return strncasecmp(group, api_version, length) == 0 && group[length] == '\0';
}

static bool matches(const struct wanted *wanted, const struct cli_resource *resource)
{
    return is_in_group(wanted, resource->api_version) &&
           (is_called(wanted, resource->kind) || is_called(wanted, resource->plural) ||
            is_called(wanted, resource->short_name));
}

static bool find_in_version(const struct wanted *wanted, const char *api_version,
                            const struct json *resources, struct cli_resource *found,
                            struct spelling *spelling)
{
    JSON_FOR_EACH (resource, resources) {
        *found = (struct cli_resource){
            .kind = json_text(json_at(resource, "responseKind.kind")),
            .api_version = api_version,
            .plural = json_text(json_get(resource, "resource")),
            .namespaced = text_equal(json_text(json_get(resource, "scope")), "Namespaced")};
        if (found->kind == NULL || found->plural == NULL)
            continue;
        JSON_FOR_EACH (name, json_get(resource, "shortNames"))
            if (is_called(wanted, json_text(name)))
                found->short_name = name->text;
        if (matches(wanted, found))
            return true;
        if (!text_is_empty(json_text(json_get(resource, "singularResource"))))
            spelling_offer(spelling, json_text(json_get(resource, "singularResource")));
    }
    return false;
}

static bool discover(struct cli *cli, const struct wanted *wanted, struct cli_resource *found)
{
    static const char *const roots[] = {"/api", "/apis"};
    struct spelling spelling = {.word = wanted->name};
    for (size_t i = 0; i < ARRAY_LENGTH(roots); i++) {
        struct reply reply =
            cli_call(cli, (struct kube_request){.path = roots[i], .accept = DISCOVERY});
        if (!kube_succeeded(&reply)) {
            cli_fail_reply(cli, &reply, "cannot look up the kind \"%s\"", wanted->name);
            return false;
        }
        JSON_FOR_EACH (group, json_get(reply.body, "items")) {
            const char *name = json_text(json_at(group, "metadata.name"));
            JSON_FOR_EACH (version, json_get(group, "versions")) {
                const char *number = json_text(json_get(version, "version"));
                const char *api_version = arena_format(&cli->arena, "%s%s%s", name ? name : "",
                                                       name ? "/" : "", number ? number : "");
                if (find_in_version(wanted, api_version, json_get(version, "resources"), found,
                                    &spelling))
                    return true;
            }
        }
    }
    bool misspelt = spelling.best != NULL && !is_called(wanted, spelling.best);
    cli_fail(cli, CLI_USAGE, "the server has no kind \"%s%s%s\"%s%s%s", wanted->name,
             wanted->group ? "." : "", wanted->group ? wanted->group : "",
             misspelt ? "; did you mean " : "", misspelt ? spelling.best : "", misspelt ? "?" : "");
    return false;
}

bool cli_find_resource(struct cli *cli, const char *word, struct cli_resource *resource)
{
    size_t length = strcspn(word, ".");
    const struct wanted wanted = {arena_bytes(&cli->arena, word, length),
                                  word[length] == '.' ? word + length + 1 : NULL};
    for (size_t i = 0; i < ARRAY_LENGTH(usual); i++) {
        if (matches(&wanted, &usual[i])) {
            *resource = usual[i];
            return true;
        }
    }
    return discover(cli, &wanted, resource);
}

bool cli_read_reference(struct cli *cli, const char *word, const char *usual_kind,
                        struct cli_reference *reference)
{
    const char *slash = strchr(word, '/'), *name = slash != NULL ? slash + 1 : word;
    const char *kind = slash ? arena_bytes(&cli->arena, word, (size_t)(slash - word)) : usual_kind;
    /* In a URL, a name of dots would stand for the collection, or for its namespace. */
    if (text_is_empty(kind) || name[strspn(name, ".")] == '\0' || strchr(name, '/') != NULL) {
        cli_fail(cli, CLI_USAGE, "\"%s\" is not of the form KIND/NAME, as in localqueue/main",
                 word);
        return false;
    }
    if (!cli_find_resource(cli, kind, &reference->resource))
        return false;
    reference->namespace = reference->resource.namespaced ? cli_namespace(cli) : NULL;
    reference->name = name;
    return true;
}

size_t cli_read_references(struct cli *cli, const char *usual_kind,
                           struct cli_reference **references)
{
    const struct vector *words = &cli->arguments;
    size_t first = words->count > 1 && strchr(words->items[0], '/') == NULL;
    *references = ARENA_NEW(&cli->arena, struct cli_reference, words->count);
    for (size_t i = first; i < words->count; i++)
        if (!cli_read_reference(cli, words->items[i], first > 0 ? words->items[0] : usual_kind,
                                &(*references)[i - first]))
            return 0;
    return words->count - first;
}

const char *cli_path(struct cli *cli, const struct cli_resource *resource, const char *namespace,
                     const char *name)
{
    struct buffer path = {0};
    buffer_format(&path, "/api%s/%s", strchr(resource->api_version, '/') ? "s" : "",
                  resource->api_version);
    const char *segments[] = {"namespaces", namespace, resource->plural, name};
    for (size_t i = resource->namespaced && namespace != NULL ? 0 : 2; i < 4 && segments[i]; i++) {
        buffer_add(&path, "/");
        buffer_add_url_escaped(&path, segments[i]);
    }
    const char *text = arena_text(&cli->arena, path.data);
    buffer_release(&path);
    return text;
}

const char *cli_label(struct cli *cli, const char *kind, const char *name)
{
    char *label = arena_format(&cli->arena, "%s/%s", kind, name);
    for (size_t i = 0; kind[i] != '\0'; i++)
        label[i] = (char)tolower((unsigned char)label[i]);
    return label;
}

void cli_offer_names(struct cli *cli, const char *kind, const char *prefix)
{
    struct cli_resource resource;
    if (!cli_find_resource(cli, kind, &resource))
        return;
    struct json *items;
    cli_collect(cli,
                (struct cli_listing){.path = cli_path(cli, &resource, cli_namespace(cli), NULL),
                                     .metadata_only = true},
                &items);
    JSON_FOR_EACH (item, items) {
        const char *name = json_text(json_at(item, "metadata.name"));
        if (name != NULL)
            cli_offer(cli, arena_format(&cli->arena, "%s%s", prefix, name), NULL);
    }
}

void cli_offer_references(struct cli *cli, const char *const *kinds)
{
    const char *typed = cli->completing, *first = vector_at(&cli->arguments, 0);
    size_t length = strcspn(typed, "/");
    if (typed[length] == '/')
        cli_offer_names(cli, arena_bytes(&cli->arena, typed, length),
                        arena_bytes(&cli->arena, typed, length + 1));
    else if (first != NULL && strchr(first, '/') == NULL)
        cli_offer_names(cli, first, "");
    else
        for (; *kinds != NULL; kinds++)
            cli_offer(cli, arena_format(&cli->arena, "%s/", *kinds), NULL);
}
