/* Finds the kubeconfig files or the pod's credentials, and follows the current context. */
#include <errno.h>
#include <pwd.h>
#include <unistd.h>

#include "entry.h"
#include "secret.h"
#include "sluice/kube/system.h"

#define SERVICE_ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

static const struct entry_field top_fields[] = {
    {"apiVersion", JSON_STRING, NULL},
    {"kind", JSON_STRING, NULL},
    {"current-context", JSON_STRING, NULL},
    {"clusters", JSON_ARRAY, NULL},
    {"users", JSON_ARRAY, NULL},
    {"contexts", JSON_ARRAY, NULL},
    {"preferences", JSON_OBJECT, NULL},
    {"extensions", JSON_ARRAY, NULL},
    {0},
};

static const struct entry_field context_fields[] = {
    {"cluster", JSON_STRING, NULL},
    {"user", JSON_STRING, NULL},
    {"namespace", JSON_STRING, NULL},
    {"extensions", JSON_ARRAY, NULL},
    {0},
};

struct loader {
    struct entry blank; /* what every file's entry starts from */
    struct arena documents;
    struct vector files; /* of struct entry; the first that has a name wins */
    const char *context; /* or NULL */
};

static bool add_file(struct loader *loader, const char *path)
{
    struct entry *file = ARENA_NEW(&loader->documents, struct entry, 1);
    *file = loader->blank;
    file->file = arena_text(&loader->documents, path);
    struct buffer text = {0};
    const struct json *documents = NULL;
    if (system_read_file(path, &text, file->error)) {
        documents = yaml_parse(&loader->documents, buffer_text(&text), text.length, file->error);
        if (documents == NULL)
            error_prefix(file->error, "%s: ", path);
    }
    buffer_release(&text);
    if (documents == NULL)
        return false;
    file->value = documents->last;
    if (json_count(documents) > 1)
        return entry_fail(file, NULL, "a kubeconfig is one YAML document, and this file has %zu",
                          json_count(documents));
    const char *kind = entry_text(file, "kind"), *version = entry_text(file, "apiVersion");
    if (kind != NULL && !text_equal(kind, "Config"))
        return entry_fail(file, "kind", "must be Config, not \"%s\"", kind);
    if (version != NULL && !text_equal(version, "v1"))
        return entry_fail(file, "apiVersion", "must be v1, not \"%s\"", version);
    vector_push(&loader->files, file);
    return entry_check(file, top_fields);
}

static bool is_absent(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool add_path_list(struct loader *loader, const char *list)
{
    char *rest = arena_text(&loader->documents, list);
    for (const char *path; (path = strsep(&rest, ":")) != NULL;)
        if (!is_absent(path) && !add_file(loader, path))
            return false;
    return loader->files.count > 0 ||
           error_set(loader->blank.error, "KUBECONFIG names no file that exists: %s", list);
}

/* Looks for a name among one file's clusters, users or contexts. found->file says if it is there.
 */
static bool find_in_file(const struct entry *file, const char *noun, const char *name,
                         struct entry *found)
{
    const struct entry_field fields[] = {
        {"name", JSON_STRING, NULL}, {noun, JSON_OBJECT, NULL}, {0}};
    struct entry list = entry_member(file, arena_format(&file->config->arena, "%ss", noun));
    size_t index = 0;
    JSON_FOR_EACH (element, list.value) {
        struct entry item = entry_element(&list, index++, element);
        if (!entry_check(&item, fields))
            return false;
        if (!text_equal(entry_text(&item, "name"), name))
            continue;
        if (found->file != NULL)
            return entry_fail(&item, "name", "a second %s is named \"%s\"", noun, name);
        *found = entry_member(&item, noun);
    }
    return true;
}

/* Finds what the member key of referrer names. */
static bool follow(const struct loader *loader, const struct entry *referrer, const char *key,
                   const char *noun, struct entry *found)
{
    const char *name = entry_text(referrer, key);
    *found = (struct entry){0};
    if (name == NULL)
        return entry_fail(referrer, key, "is missing");
    for (size_t i = 0; i < loader->files.count && found->file == NULL; i++)
        if (!find_in_file(loader->files.items[i], noun, name, found))
            return false;
    return found->file != NULL || entry_fail(referrer, key, "no %s is named \"%s\"", noun, name);
}

static bool find_context(const struct loader *loader, struct entry *context)
{
    *context = (struct entry){0};
    if (loader->context != NULL) {
        for (size_t i = 0; i < loader->files.count && context->file == NULL; i++)
            if (!find_in_file(loader->files.items[i], "context", loader->context, context))
                return false;
        return context->file != NULL ||
               error_set(loader->blank.error, "the kubeconfig has no context named \"%s\"",
                         loader->context);
    }
    const struct entry *chooser = loader->files.items[0];
    for (size_t i = loader->files.count; i-- > 0;)
        if (entry_text(loader->files.items[i], "current-context") != NULL)
            chooser = loader->files.items[i];
    return follow(loader, chooser, "current-context", "context", context);
}

static bool read_current_context(const struct loader *loader)
{
    struct entry context, cluster, user;
    if (!find_context(loader, &context) || !entry_check(&context, context_fields) ||
        !follow(loader, &context, "cluster", "cluster", &cluster) || !entry_read_cluster(&cluster))
        return false;
    struct kubeconfig *config = loader->blank.config;
    config->namespace = arena_text(&config->arena, entry_text(&context, "namespace"));
    if (entry_text(&context, "user") == NULL)
        return true;
    if (!follow(loader, &context, "user", "user", &user))
        return false;
    if (text_has_prefix(loader->blank.config->server, "https://"))
        return entry_read_user(&user, &cluster);
    if (json_count(user.value) > 0)
        log_warning(user.logger, "%s: %s is ignored, since credentials are sent only over HTTPS",
                    user.file, user.path);
    return true;
}

static bool read_service_account(struct kubeconfig *config,
                                 const struct kubeconfig_sources *sources, struct error *error)
{
    if (text_is_empty(sources->service_host) || text_is_empty(sources->service_port))
        return error_set(error, "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set");
    struct arena *arena = &config->arena;
    const char *token_file = arena_format(arena, "%s/token", sources->service_account_folder);
    const char *authority_file = arena_format(arena, "%s/ca.crt", sources->service_account_folder);
    struct buffer token = {0}, authority = {0};
    bool ok = system_read_file(token_file, &token, error) &&
              (secret_clean_token(&token, error) || error_prefix(error, "%s: ", token_file)) &&
              system_read_file(authority_file, &authority, error) &&
              (secret_check_certificates(buffer_text(&authority), error) ||
               error_prefix(error, "%s: ", authority_file));
    if (ok) {
        bool ipv6 = strchr(sources->service_host, ':') != NULL;
        config->server =
            arena_format(arena, "https://%s%s%s:%s", ipv6 ? "[" : "", sources->service_host,
                         ipv6 ? "]" : "", sources->service_port);
        config->token = (struct kubeconfig_secret){arena_text(arena, token.data), token_file};
        config->authority =
            (struct kubeconfig_secret){arena_text(arena, authority.data), authority_file};
    }
    buffer_release(&token);
    buffer_release(&authority);
    return ok;
}

static bool load(struct loader *loader, const struct kubeconfig_sources *sources)
{
    if (!text_is_empty(sources->flag))
        return add_file(loader, sources->flag) && read_current_context(loader);
    if (!text_is_empty(sources->path_list))
        return add_path_list(loader, sources->path_list) && read_current_context(loader);
    struct error not_in_pod;
    if (read_service_account(loader->blank.config, sources, &not_in_pod))
        return true;
    const char *path =
        arena_format(&loader->documents, "%s/.kube/config", sources->home ? sources->home : "");
    if (is_absent(path))
        return error_set(loader->blank.error,
                         "no kubeconfig: pass --kubeconfig or set KUBECONFIG; %s does not exist, "
                         "and there are no in-cluster credentials (%s)",
                         path, not_in_pod.message);
    return add_file(loader, path) && read_current_context(loader);
}

struct kubeconfig *kubeconfig_load(const struct kubeconfig_sources *sources,
                                   const struct logger *logger, struct error *error)
{
    struct kubeconfig *config = ALLOC(struct kubeconfig);
    struct loader loader = {
        .blank = {.config = config, .logger = logger, .error = error, .path = ""},
        .context = sources->context};
    bool ok = load(&loader, sources);
    vector_release(&loader.files);
    arena_release(&loader.documents);
    if (ok)
        return config;
    kubeconfig_free(config);
    return NULL;
}

struct kubeconfig_sources kubeconfig_sources_of_process(const char *flag)
{
    const char *home = getenv("HOME");
    const struct passwd *account = home == NULL ? getpwuid(getuid()) : NULL;
    return (struct kubeconfig_sources){
        .flag = flag,
        .path_list = getenv("KUBECONFIG"),
        .service_host = getenv("KUBERNETES_SERVICE_HOST"),
        .service_port = getenv("KUBERNETES_SERVICE_PORT"),
        .service_account_folder = SERVICE_ACCOUNT_FOLDER,
        .home = account != NULL ? account->pw_dir : home,
    };
}

char *kubeconfig_own_namespace(void)
{
    struct buffer text = {0};
    struct error ignored;
    if (system_read_file(SERVICE_ACCOUNT_FOLDER "/namespace", &text, &ignored) &&
        secret_clean_token(&text, &ignored))
        return buffer_take(&text);
    buffer_release(&text);
    return NULL;
}

void kubeconfig_free(struct kubeconfig *config)
{
    if (config == NULL)
        return;
    arena_release(&config->arena);
    free(config);
}
