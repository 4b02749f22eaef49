/* Rereads credential files and reruns the exec plugin, on expiry and after a 401. */
#include "credentials.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugin.h"
#include "secret.h"
#include "sluice/kube/timer.h"
#include "sluice/x509.h"

#define REREAD_PERIOD (60 * SECOND)
#define LONGEST_PLUGIN_PAUSE (10 * SECOND)

/* libcurl with GnuTLS takes certificates only by path. */
struct memory_file {
    char *text; /* NULL: there is none */
    int descriptor;
    char path[32];
};

struct credentials {
    const struct kube_options *options;
    credentials_handler *arrived;
    void *context;
    char *token;
    struct memory_file authority, identity;
    int64_t identity_replaced_at; /* 0: never */
    unsigned generation;
    int64_t fresh_until;
    struct plugin_run *run;
    ev_timer plugin_timer;
    int64_t plugin_pause; /* before the next run; grows until the server accepts a result */
};

/* Returns whether the contents changed. */
static bool store(const struct credentials *credentials, struct memory_file *file, const char *text)
{
    if (!text_replace(&file->text, text))
        return false;
    if (text == NULL)
        return true;
    if (file->path[0] == '\0') {
        file->descriptor = memfd_create("pem", MFD_CLOEXEC);
        (void)snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    }
    if (ftruncate(file->descriptor, 0) != 0 || pwrite(file->descriptor, text, strlen(text), 0) < 0)
        log_error(credentials->options->logger, "cannot keep a certificate in memory: %s",
                  strerror(errno));
    return true;
}

static void discard(struct memory_file *file)
{
    if (file->path[0] != '\0')
        close(file->descriptor);
    free(file->text);
}

static void set_token(struct credentials *credentials, const char *token)
{
    credentials->generation += text_replace(&credentials->token, token);
}

static void set_identity(struct credentials *credentials, const char *certificate, const char *key)
{
    bool had_one = credentials->identity.text != NULL;
    char *both = certificate == NULL ? NULL : text_format("%s\n%s", certificate, key);
    if (store(credentials, &credentials->identity, both)) {
        credentials->generation++;
        if (had_one)
            credentials->identity_replaced_at = system_uptime();
    }
    free(both);
}

static bool read_secret(const struct kubeconfig_secret *secret, struct buffer *out,
                        struct error *error)
{
    buffer_clear(out);
    if (secret->file != NULL)
        return system_read_file(secret->file, out, error);
    buffer_add(out, secret->text);
    return true;
}

/* A file may be caught half replaced, so what does not check out leaves the old value in use. */
static void reread_files(struct credentials *credentials)
{
    const struct kubeconfig *config = credentials->options->config;
    struct buffer text = {0}, key = {0};
    struct error error = {0};
    if (config->token.file != NULL && read_secret(&config->token, &text, &error) &&
        (secret_clean_token(&text, &error) || error_prefix(&error, "%s: ", config->token.file)))
        set_token(credentials, text.data);
    if (config->authority.file != NULL && read_secret(&config->authority, &text, &error) &&
        (secret_check_certificates(buffer_text(&text), &error) ||
         error_prefix(&error, "%s: ", config->authority.file)))
        store(credentials, &credentials->authority, text.data);
    if ((config->certificate.file != NULL || config->key.file != NULL) &&
        read_secret(&config->certificate, &text, &error) &&
        read_secret(&config->key, &key, &error) &&
        (x509_check_pair(buffer_text(&text), buffer_text(&key), &error) ||
         error_prefix(&error, "client certificate: ")))
        set_identity(credentials, text.data, key.data);
    if (error.message[0] != '\0' && system_uptime() >= credentials->fresh_until)
        log_warning(credentials->options->logger, "keeping the old credentials: %s", error.message);
    buffer_release(&text);
    buffer_release(&key);
}

static void on_plugin_done(void *context, const struct plugin_result *result)
{
    struct credentials *credentials = context;
    credentials->run = NULL;
    credentials->plugin_pause =
        MIN_OF(MAX_OF(2 * credentials->plugin_pause, 250 * MILLISECOND), LONGEST_PLUGIN_PAUSE);
    if (result->failure == NULL) {
        set_token(credentials, result->token);
        set_identity(credentials, result->certificate, result->key);
        /* One that is born expired, by a skewed clock, must not cost a run for every call. */
        int64_t lifetime = MAX_OF(result->expires_at - system_now(), SECOND);
        credentials->fresh_until = time_add(system_uptime(), lifetime);
    }
    credentials->arrived(credentials->context, result->failure);
}

static void run_plugin(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct credentials *credentials = timer->data;
    credentials->run =
        plugin_start(loop, credentials->options->config->plugin, on_plugin_done, credentials);
}

struct credentials *credentials_new(const struct kube_options *options,
                                    credentials_handler *arrived, void *context)
{
    const struct kubeconfig *config = options->config;
    struct credentials *credentials = ALLOC(struct credentials);
    *credentials = (struct credentials){.options = options, .arrived = arrived, .context = context};
    timer_prepare(&credentials->plugin_timer, run_plugin, credentials);
    set_token(credentials, config->token.text);
    set_identity(credentials, config->certificate.text, config->key.text);
    store(credentials, &credentials->authority, config->authority.text);
    return credentials;
}

void credentials_free(struct credentials *credentials)
{
    plugin_cancel(credentials->run);
    ev_timer_stop(credentials->options->loop, &credentials->plugin_timer);
    discard(&credentials->authority);
    discard(&credentials->identity);
    free(credentials->token);
    free(credentials);
}

bool credentials_ready(struct credentials *credentials)
{
    int64_t now = system_uptime();
    if (now < credentials->fresh_until)
        return true;
    if (credentials->options->config->plugin == NULL) {
        reread_files(credentials);
        credentials->fresh_until = now + REREAD_PERIOD;
        return true;
    }
    ev_timer *timer = &credentials->plugin_timer;
    if (credentials->run == NULL && !ev_is_active(timer) && !ev_is_pending(timer))
        timer_arm(credentials->options->loop, timer, credentials->plugin_pause);
    return false;
}

unsigned credentials_apply(const struct credentials *credentials, CURL *easy,
                           struct curl_slist **headers)
{
    /* Newer libcurls keep both by the files' paths, which stay the same as their contents rotate.
     */
    curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    if (credentials->authority.text != NULL) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, credentials->authority.path);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    if (credentials->identity.text != NULL)
        curl_easy_setopt(easy, CURLOPT_SSLCERT, credentials->identity.path);
    if (credentials->identity_replaced_at != 0) {
        /* Older connections still speak for the old certificate. libcurl counts whole seconds. */
        long age = (system_uptime() - credentials->identity_replaced_at) / SECOND - 1;
        curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)(age < 1));
        curl_easy_setopt(easy, CURLOPT_MAXLIFETIME_CONN, MAX_OF(age, 1));
    }
    if (credentials->token != NULL) {
        char *header = text_format("Authorization: Bearer %s", credentials->token);
        *headers = curl_slist_append(*headers, header);
        free(header);
    }
    return credentials->generation;
}

void credentials_accepted(struct credentials *credentials)
{
    credentials->plugin_pause = 0;
}

bool credentials_rejected(struct credentials *credentials, unsigned generation)
{
    if (generation != credentials->generation)
        return true;
    if (credentials->options->config->plugin != NULL) {
        credentials->fresh_until = 0;
        return true;
    }
    reread_files(credentials);
    return generation != credentials->generation;
}
