/* Reading kubeconfigs: what each field gives, where each fault is, and which source wins. */
#include "sluice/kube/kubeconfig.h"
#include "sluice/x509.h"
#include "support/loopback.h"
#include "support/scratch.h"

#define CONTEXT "current-context: x\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n"
/* The cluster is on line 3, and the user on line 4. */
#define CLUSTER_AND_USER(cluster, user)                                                            \
    CONTEXT "clusters: [{name: c, cluster: {" cluster "}}]\nusers: [{name: u, user: {" user "}}]"  \
            "\n"
#define CLUSTER(fields) CLUSTER_AND_USER(fields, "")
#define SECURE(fields) CLUSTER("server: 'https://h', " fields)
#define USER(fields) CLUSTER_AND_USER("server: 'https://h'", fields)
#define EXEC(fields) USER("exec: {apiVersion: client.authentication.k8s.io/v1, " fields "}")

static void write_pair(const char *certificate_file, const char *key_file)
{
    struct x509_pair pair;
    struct error error;
    ck_assert(x509_issue(&(struct x509_profile){.common_name = "n", .not_after = SECOND}, NULL,
                         &pair, &error));
    scratch_write(certificate_file, pair.certificate);
    scratch_write(key_file, pair.key);
    x509_pair_release(&pair);
}

static void write_files(void)
{
    scratch_enter();
    write_pair("d/other.crt", "d/other.key");
    write_pair("d/ca.crt", "d/ca.key");
    scratch_write("d/token", " from-file\r\n");
    scratch_write("d/empty", "");
}

static void describe_list(struct buffer *out, const char *const *list)
{
    for (; list != NULL && *list != NULL; list++)
        buffer_format(out, "<%s>", *list);
}

static void describe(struct buffer *out, const struct kubeconfig *config)
{
    const char *const fields[][2] = {
        {"server", config->server},        {"name", config->tls_server_name},
        {"proxy", config->proxy_url},      {"insecure", config->insecure ? "yes" : NULL},
        {"ca", config->authority.file},    {"certificate", config->certificate.file},
        {"key", config->key.file},         {"token", config->token.text},
        {"tokenFile", config->token.file},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        if (fields[i][1] != NULL)
            buffer_format(out, "%s=%s;", fields[i][0], fields[i][1]);
    describe_list(out, config->headers);
    if (config->plugin != NULL) {
        describe_list(out, config->plugin->arguments);
        describe_list(out, config->plugin->environment);
    }
}

/* Checks the warnings, then the error or the settings, and last a full stop. */
static void expect(const struct kubeconfig_sources *sources, const char *want)
{
    struct buffer got = {0};
    struct logger logger = loopback_logger(&got);
    struct error error;
    struct kubeconfig *config = kubeconfig_load(sources, &logger, &error);
    if (config == NULL)
        buffer_format(&got, "error: %s", error.message);
    else
        describe(&got, config);
    buffer_add(&got, ".");
    ASSERT_HOLDS(got.data, want);
    kubeconfig_free(config);
    buffer_release(&got);
}

#define AT_CLUSTER "error: d/config: line 3: clusters[0].cluster."
#define AT_USER "error: d/config: line 4: users[0].user."

static const struct file_case {
    const char *text, *want;
} file_cases[] = {
    {CLUSTER("server: 'https://h:1/k8s/c-1/'"), "server=https://h:1/k8s/c-1;."},
    {CLUSTER("server: 'localhost:8080'"), "server=http://localhost:8080;."},
    {CLUSTER("server: h, certificate-authority: ca.crt"), "server=https://h;ca=d/ca.crt;."},
    {SECURE("insecure-skip-tls-verify: true, tls-server-name: n.x"), "name=n.x;insecure=yes;."},
    {SECURE("proxy-url: 'socks5://p:1'"), "proxy=socks5h://p:1;."},
    {SECURE("certificate-authority: '', extensions: null"), "server=https://h;."},
    {USER("token: \"t\\n\""), "token=t;."},
    {USER("token: t, tokenFile: token"), "token=from-file;tokenFile=d/token;."},
    {USER("client-certificate: ca.crt, client-key: ca.key"), "certificate=d/ca.crt;key=d/ca.key;."},
    {USER("as: v, as-groups: [a, b], as-user-extra: {x/y: [z]}"),
     "<Impersonate-User: v><Impersonate-Group: a><Impersonate-Group: b><Impersonate-Extra-x%2Fy: "
     "z>"},
    {EXEC("command: bin/p, args: [a], env: [{name: K, value: v}]"), "<d/bin/p><a><K=v><KUBERNETES"},
    {EXEC("command: p, env: null, provideClusterInfo: true"),
     "\"cluster\":{\"server\":\"https://h\"}"},
    {USER("tokn: t"), "d/config: line 4: users[0].user.tokn: is not a known field"},
    {CLUSTER_AND_USER("server: 'http://h'", "token: t"), "only over HTTPS\nserver=http://h;."},

    {"", "error: d/config: line 1: current-context: is missing"},
    {"a: [\n\n", "error: d/config: line "},
    {"- a", "error: d/config: line 1: must be a mapping, not a list"},
    {"a: 1\n---\nb: 2", "line 3: a kubeconfig is one YAML document"},
    {"kind: Configuration", "line 1: kind: must be Config, not \"Configuration\""},
    {"current-context: x", "line 1: current-context: no context is named \"x\""},
    {CONTEXT, "line 2: contexts[0].context.cluster: no cluster is named \"c\""},
    {CONTEXT "clusters:\n- name: c\n- name: c", "line 5: clusters[1].name: a second cluster is"},
    {CONTEXT "clusters: [c]", "line 3: clusters[0]: must be a mapping, not a string"},
    {CLUSTER(""), AT_CLUSTER "server: is missing"},
    {CLUSTER("server: 'ftp://h'"), AT_CLUSTER "server: must start with https://"},
    {CLUSTER("server: 'https://h:port'"), AT_CLUSTER "server: is not a valid address"},
    {CLUSTER("server: 'https://u:p@h'"), AT_CLUSTER "server: must not hold a user"},
    {SECURE("insecure-skip-tls-verify: 'true'"), "must be true or false, not a string"},
    {SECURE("certificate-authority: no.crt"),
     AT_CLUSTER "certificate-authority: d/no.crt: No such"},
    {SECURE("certificate-authority: token"), "certificate-authority: holds no PEM certificate"},
    {SECURE("certificate-authority-data: '!!'"), "certificate-authority-data: is not base64"},
    {SECURE("certificate-authority: a, certificate-authority-data: b"), "is set together with"},
    {SECURE("certificate-authority: ca.crt, insecure-skip-tls-verify: true"), "verify: is set tog"},
    {SECURE("tls-server-name: a/b"), AT_CLUSTER "tls-server-name: must be a host name"},
    {SECURE("proxy-url: p"), AT_CLUSTER "proxy-url: must start with"},
    {USER("token: 123"), AT_USER "token: must be a string, not a number"},
    {USER("token: \"a\\nX: y\""), AT_USER "token: holds a line break"},
    {USER("token: \"a\\0b\""), AT_USER "token: holds a NUL byte"},
    {USER("tokenFile: empty"), AT_USER "tokenFile: holds no token"},
    {USER("client-certificate: ca.crt"), AT_USER "client-key: is missing"},
    {USER("client-key: ca.key"), AT_USER "client-key: is set without a client certificate"},
    {USER("client-certificate: ca.crt, client-key: other.key"),
     "client-key: the key does not belong"},
    {USER("auth-provider: {name: oidc}"), AT_USER "auth-provider: is not supported"},
    {USER("username: u"), AT_USER "username: is not supported"},
    {USER("as-groups: [a]"), AT_USER "as: is missing"},
    {USER("as: \"a\\rb\""), AT_USER "as: holds a line break"},
    {USER("exec: {command: p}"), AT_USER "exec.apiVersion: must be"},
    {EXEC("args: []"), AT_USER "exec.command: is missing"},
    {EXEC("command: p, args: [a, 1]"), AT_USER "exec.args[1]: must be a string"},
    {EXEC("command: p, interactiveMode: Always"), AT_USER "exec.interactiveMode: must be Never"},
};

START_TEST(a_file_gives_its_settings_or_the_place_of_its_fault)
{
    scratch_write("d/config", file_cases[_i].text);
    expect(&(struct kubeconfig_sources){.flag = "d/config"}, file_cases[_i].want);
}
END_TEST

#define POD(folder)                                                                                \
    .service_host = "fd00::1", .service_port = "443", .service_account_folder = folder

static const struct source_case {
    struct kubeconfig_sources sources;
    const char *want;
} source_cases[] = {
    {{.flag = "whole", .path_list = "d/part", POD("d"), .home = "."}, "token=whole;."},
    {{.path_list = "none::d/empty:d/part:whole", POD("d")}, "https://h;token=from-file;"},
    {{.path_list = "whole:d/part"}, "token=whole;."},
    {{POD("d"), .home = "."},
     "https://[fd00::1]:443;ca=d/ca.crt;token=from-file;tokenFile=d/token"},
    {{POD("none"), .home = "."}, "token=home;."},
    {{.flag = "none", .home = "."}, "error: none: No such file"},
    {{.flag = "d"}, "error: d: Is a directory"},
    {{.path_list = "none", .home = "."}, "error: KUBECONFIG names no file that exists: none"},
    {{POD("none"), .home = "d"}, "d/.kube/config does not exist, and there are no in-cluster"},
};

START_TEST(the_first_source_wins)
{
    scratch_write("whole", USER("token: whole"));
    scratch_write(".kube/config", USER("token: home"));
    scratch_write("d/part", "users: [{name: u, user: {tokenFile: token}}]");
    expect(&source_cases[_i].sources, source_cases[_i].want);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kubeconfig");
    TCase *tcase = unit_case(suite, "loading");
    tcase_add_checked_fixture(tcase, write_files, scratch_leave);
    UNIT_ADD_TABLE(tcase, a_file_gives_its_settings_or_the_place_of_its_fault, file_cases);
    UNIT_ADD_TABLE(tcase, the_first_source_wins, source_cases);
    return suite;
}
