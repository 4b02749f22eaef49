/* Reads a kubeconfig's cluster and user: the address, the certificates and the credentials. */
#include <curl/curl.h>

#include "entry.h"
#include "secret.h"
#include "sluice/kube/system.h"
#include "sluice/x509.h"

#define OTHER_WAYS "use a token, a client certificate or an exec plugin"
#define PLUGIN_GROUP "client.authentication.k8s.io"

static const struct entry_field cluster_fields[] = {
    {"server", JSON_STRING, NULL},
    {"tls-server-name", JSON_STRING, NULL},
    {"insecure-skip-tls-verify", JSON_BOOL, NULL},
    {"certificate-authority", JSON_STRING, NULL},
    {"certificate-authority-data", JSON_STRING, NULL},
    {"proxy-url", JSON_STRING, NULL},
    {"disable-compression", JSON_BOOL, NULL},
    {"extensions", JSON_ARRAY, NULL},
    {0},
};

static const struct entry_field user_fields[] = {
    {"client-certificate", JSON_STRING, NULL},
    {"client-certificate-data", JSON_STRING, NULL},
    {"client-key", JSON_STRING, NULL},
    {"client-key-data", JSON_STRING, NULL},
    {"token", JSON_STRING, NULL},
    {"tokenFile", JSON_STRING, NULL},
    {"as", JSON_STRING, NULL},
    {"as-uid", JSON_STRING, NULL},
    {"as-groups", JSON_ARRAY, NULL},
    {"as-user-extra", JSON_OBJECT, NULL},
    {"exec", JSON_OBJECT, NULL},
    {"extensions", JSON_ARRAY, NULL},
    {"username", JSON_STRING, OTHER_WAYS},
    {"password", JSON_STRING, OTHER_WAYS},
    {"auth-provider", JSON_OBJECT, OTHER_WAYS},
    {0},
};

static const struct entry_field plugin_fields[] = {
    {"apiVersion", JSON_STRING, NULL},
    {"command", JSON_STRING, NULL},
    {"args", JSON_ARRAY, NULL},
    {"env", JSON_ARRAY, NULL},
    {"installHint", JSON_STRING, NULL},
    {"provideClusterInfo", JSON_BOOL, NULL},
    {"interactiveMode", JSON_STRING, NULL},
    {0},
};

static const struct entry_field variable_fields[] = {
    {"name", JSON_STRING, NULL}, {"value", JSON_STRING, NULL}, {0}};

/* Blames the member key for the error that is already set. */
static bool blame(const struct entry *entry, const char *key)
{
    return entry_fail(entry, key, "%s", entry->error->message);
}

/* Relative paths start at the file that holds them. */
static const char *resolve_path(const struct entry *entry, const char *path)
{
    const char *slash = strrchr(entry->file, '/');
    int folder = path[0] == '/' || slash == NULL ? 0 : (int)(slash + 1 - entry->file);
    return arena_format(&entry->config->arena, "%.*s%s", folder, entry->file, path);
}

/* Reads the file that key names, or else the base64 in key-data. *used is the member taken. */
static bool read_pem(const struct entry *entry, const char *key, struct kubeconfig_secret *secret,
                     const char **used)
{
    struct arena *arena = &entry->config->arena;
    const char *data_key = arena_format(arena, "%s-data", key);
    const char *file = entry_text(entry, key), *data = entry_text(entry, data_key);
    *used = data != NULL ? data_key : key;
    if (file != NULL && data != NULL)
        return entry_fail(entry, key, "is set together with %s; keep one", data_key);
    if (data != NULL) {
        char *text = x509_base64_decode(data);
        secret->text = arena_text(arena, text);
        free(text);
        return secret->text != NULL || entry_fail(entry, data_key, "is not base64 of PEM text");
    }
    if (file == NULL)
        return true;
    struct buffer text = {0};
    secret->file = resolve_path(entry, file);
    bool ok = system_read_file(secret->file, &text, entry->error);
    secret->text = arena_text(arena, buffer_text(&text));
    buffer_release(&text);
    return ok || blame(entry, key);
}

static bool read_certificates(const struct entry *entry, const char *key,
                              struct kubeconfig_secret *secret)
{
    const char *used;
    return read_pem(entry, key, secret, &used) &&
           (secret->text == NULL || secret_check_certificates(secret->text, entry->error) ||
            blame(entry, used));
}

static bool check_url(const struct entry *entry, const char *key, const char *url)
{
    CURLU *parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url, CURLU_NON_SUPPORT_SCHEME);
    curl_url_cleanup(parsed);
    return code == CURLUE_OK ||
           entry_fail(entry, key, "is not a valid address: %s", curl_url_strerror(code));
}

static bool is_web_url(const char *url)
{
    return text_has_prefix(url, "https://") || text_has_prefix(url, "http://");
}

static bool read_server(const struct entry *cluster)
{
    struct kubeconfig *config = cluster->config;
    const char *server = entry_text(cluster, "server");
    if (server == NULL)
        return entry_fail(cluster, "server", "is missing");
    const char *scheme =
        config->authority.text != NULL || config->insecure ? "https://" : "http://";
    char *url = arena_format(&config->arena, "%s%s", strstr(server, "://") ? "" : scheme, server);
    if (!is_web_url(url))
        return entry_fail(cluster, "server", "must start with https:// or http://");
    if (strpbrk(url, "?#@") != NULL)
        return entry_fail(cluster, "server", "must not hold a user, a query or a fragment");
    if (!check_url(cluster, "server", url))
        return false;
    for (size_t length = strlen(url); url[length - 1] == '/'; length--)
        url[length - 1] = '\0';
    config->server = url;
    return true;
}

static bool read_proxy(const struct entry *cluster)
{
    struct kubeconfig *config = cluster->config;
    const char *url = entry_text(cluster, "proxy-url");
    if (url == NULL)
        return true;
    if (text_has_prefix(url, "socks5://")) /* As with kubectl, the proxy resolves the name. */
        config->proxy_url = arena_format(&config->arena, "socks5h%s", url + strlen("socks5"));
    else if (is_web_url(url))
        config->proxy_url = arena_text(&config->arena, url);
    else
        return entry_fail(cluster, "proxy-url", "must start with http://, https:// or socks5://");
    return check_url(cluster, "proxy-url", url);
}

bool entry_read_cluster(const struct entry *cluster)
{
    struct kubeconfig *config = cluster->config;
    if (!entry_check(cluster, cluster_fields) ||
        !read_certificates(cluster, "certificate-authority", &config->authority))
        return false;
    config->insecure = json_bool(json_get(cluster->value, "insecure-skip-tls-verify"), false);
    if (config->insecure && config->authority.text != NULL)
        return entry_fail(cluster, "insecure-skip-tls-verify",
                          "is set together with a certificate authority; keep one");
    const char *name = arena_text(&config->arena, entry_text(cluster, "tls-server-name"));
    static const char host_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    if (name != NULL && name[strspn(name, host_characters)] != '\0')
        return entry_fail(cluster, "tls-server-name", "must be a host name, with no port");
    config->tls_server_name = name;
    return read_server(cluster) && read_proxy(cluster);
}

static bool read_identity(const struct entry *user)
{
    struct kubeconfig *config = user->config;
    const char *key_member;
    if (!read_certificates(user, "client-certificate", &config->certificate) ||
        !read_pem(user, "client-key", &config->key, &key_member))
        return false;
    if (config->certificate.text == NULL)
        return config->key.text == NULL ||
               entry_fail(user, key_member, "is set without a client certificate");
    if (config->key.text == NULL)
        return entry_fail(user, key_member, "is missing, and the client certificate needs it");
    return x509_check_pair(config->certificate.text, config->key.text, user->error) ||
           blame(user, key_member);
}

static bool read_token(const struct entry *user)
{
    struct kubeconfig_secret *token = &user->config->token;
    const char *file = entry_text(user, "tokenFile"), *given = entry_text(user, "token");
    if (file == NULL && given == NULL)
        return true;
    struct buffer text = {0};
    if (file != NULL)
        token->file = resolve_path(user, file);
    else
        buffer_add(&text, given);
    bool ok = (file == NULL || system_read_file(token->file, &text, user->error)) &&
              secret_clean_token(&text, user->error);
    token->text = arena_text(&user->config->arena, buffer_text(&text));
    buffer_release(&text);
    return ok || blame(user, file != NULL ? "tokenFile" : "token");
}

/* Adds a header for a string, or one for each string of a list. */
static bool add_headers(const struct entry *entry, const char *name, struct vector *headers)
{
    bool many = json_is(entry->value, JSON_ARRAY);
    for (const struct json *value = many ? entry->value->first : entry->value; value != NULL;
         value = many ? value->next : NULL) {
        if (json_text(value) == NULL)
            return entry_fail(entry, NULL, "must hold only strings");
        if (!secret_fits_header(value->text, entry->error))
            return blame(entry, NULL);
        vector_push(headers, arena_format(&entry->config->arena, "%s: %s", name, value->text));
    }
    return true;
}

static bool read_impersonation(const struct entry *user)
{
    static const char *const members[][2] = {{"as", "Impersonate-User"},
                                             {"as-uid", "Impersonate-Uid"},
                                             {"as-groups", "Impersonate-Group"}};
    struct vector headers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < ARRAY_LENGTH(members); i++) {
        struct entry member = entry_member(user, members[i][0]);
        ok = add_headers(&member, members[i][1], &headers);
    }
    struct entry extras = entry_member(user, "as-user-extra");
    JSON_FOR_EACH (extra, extras.value) {
        struct entry member = entry_member(&extras, extra->key);
        struct buffer name = {0};
        buffer_add(&name, "Impersonate-Extra-");
        buffer_add_url_escaped(&name, extra->key);
        ok = ok && add_headers(&member, name.data, &headers);
        buffer_release(&name);
    }
    if (ok && headers.count > 0 && entry_text(user, "as") == NULL)
        ok = entry_fail(user, "as", "is missing, and the other as- fields need it");
    user->config->headers = ARENA_NEW(&user->config->arena, const char *, headers.count + 1);
    for (size_t i = 0; i < headers.count; i++)
        user->config->headers[i] = headers.items[i];
    vector_release(&headers);
    return ok;
}

static void describe_cluster(struct json *out, const struct entry *cluster)
{
    static const char *const passed[] = {"server", "tls-server-name", "insecure-skip-tls-verify",
                                         "proxy-url", "disable-compression"};
    for (size_t i = 0; i < ARRAY_LENGTH(passed); i++)
        if (json_get(cluster->value, passed[i]) != NULL)
            json_put(out, passed[i], json_get(cluster->value, passed[i]));
    if (cluster->config->authority.text != NULL) {
        char *data = x509_base64_encode(cluster->config->authority.text);
        json_put_text(out, "certificate-authority-data", data);
        free(data);
    }
    JSON_FOR_EACH (extension, json_get(cluster->value, "extensions"))
        if (text_equal(json_text(json_get(extension, "name")), PLUGIN_GROUP "/exec"))
            json_put(out, "config", json_get(extension, "extension"));
}

static const char *plugin_information(const struct entry *exec, const struct entry *cluster)
{
    struct arena *arena = &exec->config->arena;
    struct json *information = json_new(arena, JSON_OBJECT);
    json_put_text(information, "apiVersion", entry_text(exec, "apiVersion"));
    json_put_text(information, "kind", "ExecCredential");
    struct json *spec = json_open_object(information, "spec");
    json_put_bool(spec, "interactive", false);
    if (json_bool(json_get(exec->value, "provideClusterInfo"), false))
        describe_cluster(json_open_object(spec, "cluster"), cluster);
    struct buffer text = {0};
    json_write(&text, information);
    const char *variable = arena_format(arena, "KUBERNETES_EXEC_INFO=%s", text.data);
    buffer_release(&text);
    return variable;
}

static bool read_command(const struct entry *exec, struct kubeconfig_plugin *plugin)
{
    struct arena *arena = &exec->config->arena;
    const char *command = entry_text(exec, "command");
    if (command == NULL)
        return entry_fail(exec, "command", "is missing");
    struct entry list = entry_member(exec, "args");
    plugin->arguments = ARENA_NEW(arena, const char *, json_count(list.value) + 2);
    plugin->arguments[0] =
        strchr(command, '/') != NULL ? resolve_path(exec, command) : arena_text(arena, command);
    size_t count = 0;
    JSON_FOR_EACH (argument, list.value) {
        struct entry element = entry_element(&list, count, argument);
        if (json_text(argument) == NULL)
            return entry_fail(&element, NULL, "must be a string; put it in quotes");
        plugin->arguments[++count] = arena_text(arena, argument->text);
    }
    return true;
}

static bool read_environment(const struct entry *exec, const struct entry *cluster,
                             struct kubeconfig_plugin *plugin)
{
    struct arena *arena = &exec->config->arena;
    struct entry list = entry_member(exec, "env");
    plugin->environment = ARENA_NEW(arena, const char *, json_count(list.value) + 2);
    size_t count = 0;
    JSON_FOR_EACH (element, list.value) {
        struct entry variable = entry_element(&list, count, element);
        if (!entry_check(&variable, variable_fields))
            return false;
        const char *name = entry_text(&variable, "name"), *value = entry_text(&variable, "value");
        if (name == NULL)
            return entry_fail(&variable, "name", "is missing");
        plugin->environment[count++] = arena_format(arena, "%s=%s", name, value ? value : "");
    }
    plugin->environment[count] = plugin_information(exec, cluster);
    return true;
}

static bool read_plugin(const struct entry *user, const struct entry *cluster)
{
    struct kubeconfig *config = user->config;
    struct entry exec = entry_member(user, "exec");
    if (exec.value == NULL)
        return true;
    if (!entry_check(&exec, plugin_fields))
        return false;
    const char *version = entry_text(&exec, "apiVersion");
    if (!text_equal(version, PLUGIN_GROUP "/v1") && !text_equal(version, PLUGIN_GROUP "/v1beta1"))
        return entry_fail(&exec, "apiVersion",
                          "must be " PLUGIN_GROUP "/v1 or " PLUGIN_GROUP "/v1beta1");
    const char *mode = entry_text(&exec, "interactiveMode");
    if (mode != NULL && !text_equal(mode, "Never") && !text_equal(mode, "IfAvailable"))
        return entry_fail(&exec, "interactiveMode",
                          "must be Never or IfAvailable, since a plugin gets no terminal");
    struct kubeconfig_plugin *plugin = ARENA_NEW(&config->arena, struct kubeconfig_plugin, 1);
    plugin->api_version = arena_text(&config->arena, version);
    plugin->install_hint = arena_text(&config->arena, entry_text(&exec, "installHint"));
    if (config->token.text == NULL && config->certificate.text == NULL)
        config->plugin = plugin;
    else
        log_warning(user->logger, "%s: %s is not run, since the user has a token or certificate",
                    user->file, exec.path);
    return read_command(&exec, plugin) && read_environment(&exec, cluster, plugin);
}

bool entry_read_user(const struct entry *user, const struct entry *cluster)
{
    return entry_check(user, user_fields) && read_identity(user) && read_token(user) &&
           read_impersonation(user) && read_plugin(user, cluster);
}
