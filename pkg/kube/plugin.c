/* Runs an exec plugin, and reads the ExecCredential that it prints. */
#include "plugin.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "secret.h"
#include "sluice/kube/timer.h"
#include "sluice/x509.h"

#define PLUGIN_TIMEOUT (60 * SECOND)
#define MAX_OUTPUT_BYTES ((size_t)1 << 20)

enum { OUTPUT, COMPLAINTS, PIPE_COUNT };

struct pipe_reader {
    ev_io io; /* fd is -1 once closed */
    struct buffer text;
};

struct plugin_run {
    struct ev_loop *loop;
    const struct kubeconfig_plugin *plugin;
    plugin_handler *done;
    void *context;
    struct pipe_reader pipes[PIPE_COUNT];
    ev_child child;
    ev_timer timer;
    struct error failure; /* what the timer reports */
};

static void close_pipe(struct plugin_run *run, struct pipe_reader *pipe)
{
    ev_io_stop(run->loop, &pipe->io);
    if (pipe->io.fd >= 0)
        close(pipe->io.fd);
    ev_io_set(&pipe->io, -1, EV_READ);
}

void plugin_cancel(struct plugin_run *run)
{
    if (run == NULL)
        return;
    if (ev_is_active(&run->child))
        kill(-run->child.pid, SIGKILL); /* libev reaps it. */
    ev_child_stop(run->loop, &run->child);
    ev_timer_stop(run->loop, &run->timer);
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        close_pipe(run, &run->pipes[i]);
        buffer_release(&run->pipes[i].text);
    }
    free(run);
}

static void fail(struct plugin_run *run)
{
    error_prefix(&run->failure, "exec plugin %s: ", run->plugin->arguments[0]);
    run->done(run->context, &(struct plugin_result){.failure = run->failure.message});
    plugin_cancel(run);
}

static void drain(struct plugin_run *run, struct pipe_reader *pipe)
{
    char chunk[4096];
    while (pipe->io.fd >= 0) {
        ssize_t count = read(pipe->io.fd, chunk, sizeof chunk);
        if (count < 0 && errno == EAGAIN)
            return;
        if (count > 0)
            buffer_append(&pipe->text, chunk, (size_t)count);
        if (count <= 0 || pipe->text.length > MAX_OUTPUT_BYTES)
            close_pipe(run, pipe);
    }
}

static void on_readable(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop, (void)events;
    drain(io->data, CONTAINER_OF(io, struct pipe_reader, io));
}

static const char *status_text(const struct json *credential, const char *key)
{
    const char *text = json_text(json_get(json_get(credential, "status"), key));
    return text_is_empty(text) ? NULL : text;
}

static bool read_credential(struct plugin_run *run, struct arena *arena,
                            struct plugin_result *result)
{
    struct error *error = &run->failure;
    const struct buffer *output = &run->pipes[OUTPUT].text;
    /* The parser's message could quote the token. */
    const struct json *credential = json_parse(arena, buffer_text(output), output->length, error);
    if (!text_equal(json_text(json_get(credential, "kind")), "ExecCredential"))
        return error_set(error, "its output is not an ExecCredential in JSON");
    if (!text_equal(json_text(json_get(credential, "apiVersion")), run->plugin->api_version))
        return error_set(error, "its output's apiVersion is not %s", run->plugin->api_version);
    *result =
        (struct plugin_result){.token = status_text(credential, "token"),
                               .certificate = status_text(credential, "clientCertificateData"),
                               .key = status_text(credential, "clientKeyData"),
                               .expires_at = TIME_NEVER};
    const char *expiry = status_text(credential, "expirationTimestamp");
    if (expiry != NULL && !time_parse(expiry, &result->expires_at))
        return error_set(error, "status.expirationTimestamp is not an RFC 3339 time");
    if (result->token != NULL && !secret_fits_header(result->token, error))
        return error_prefix(error, "status.token ");
    if (result->certificate == NULL && result->key == NULL)
        return result->token != NULL || error_set(error, "status has no token or certificate");
    if (result->certificate == NULL || result->key == NULL)
        return error_set(error, "status needs both clientCertificateData and clientKeyData");
    return x509_check_pair(result->certificate, result->key, error);
}

static bool check_exit(struct plugin_run *run, int status)
{
    const struct buffer *complaints = &run->pipes[COMPLAINTS].text;
    int length = (int)complaints->length;
    while (length > 0 && complaints->data[length - 1] == '\n')
        length--;
    if (MAX_OF(run->pipes[OUTPUT].text.length, complaints->length) > MAX_OUTPUT_BYTES)
        return error_set(&run->failure, "printed more than %zu MiB", MAX_OUTPUT_BYTES >> 20);
    if (WIFSIGNALED(status))
        return error_set(&run->failure, "was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           error_set(&run->failure, "exited with status %d%s%.*s", WEXITSTATUS(status),
                     length > 0 ? ": " : "", length, buffer_text(complaints));
}

static void on_child_exit(struct ev_loop *loop, ev_child *child, int events)
{
    (void)events;
    struct plugin_run *run = child->data;
    ev_child_stop(loop, child);
    for (size_t i = 0; i < PIPE_COUNT; i++)
        drain(run, &run->pipes[i]);
    struct arena arena = {0};
    struct plugin_result result = {0};
    if (check_exit(run, child->rstatus) && read_credential(run, &arena, &result)) {
        run->done(run->context, &result);
        plugin_cancel(run);
    } else {
        fail(run);
    }
    arena_release(&arena);
}

static void on_timeout(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    fail(timer->data);
}

/* Of several settings of one variable, the plugin's last wins. The result ends with NULL. */
static struct vector merge_environment(const char *const *own)
{
    struct vector all = {0}, merged = {0};
    for (char **variable = environ; *variable != NULL; variable++)
        vector_push(&all, *variable);
    size_t inherited = all.count;
    for (; *own != NULL; own++)
        vector_push(&all, (void *)*own);
    for (size_t i = 0; i < all.count; i++) {
        size_t name = strcspn(all.items[i], "=") + 1, later = MAX_OF(i + 1, inherited);
        while (later < all.count && strncmp(all.items[i], all.items[later], name) != 0)
            later++;
        if (later == all.count)
            vector_push(&merged, all.items[i]);
    }
    vector_push(&merged, NULL);
    vector_release(&all);
    return merged;
}

/* Returns 0 or an errno value. */
static int spawn(const struct kubeconfig_plugin *plugin, const int outputs[PIPE_COUNT], pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, outputs[OUTPUT], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, outputs[COMPLAINTS], STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    /* In a group of its own, so that a timeout also ends what it started. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    struct vector environment = merge_environment(plugin->environment);
    int code = posix_spawnp(pid, plugin->arguments[0], &actions, &attributes,
                            (char *const *)plugin->arguments, (char *const *)environment.items);
    vector_release(&environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static int launch(struct plugin_run *run, pid_t *pid)
{
    int code = 0, outputs[PIPE_COUNT];
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        int ends[2] = {-1, -1};
        if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
            code = errno;
        ev_io_init(&run->pipes[i].io, on_readable, ends[0], EV_READ);
        run->pipes[i].io.data = run;
        outputs[i] = ends[1];
    }
    if (code == 0)
        code = spawn(run->plugin, outputs, pid);
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        if (outputs[i] >= 0)
            close(outputs[i]);
        if (code == 0)
            ev_io_start(run->loop, &run->pipes[i].io);
    }
    return code;
}

struct plugin_run *plugin_start(struct ev_loop *loop, const struct kubeconfig_plugin *plugin,
                                plugin_handler *done, void *context)
{
    struct plugin_run *run = ALLOC(struct plugin_run);
    *run = (struct plugin_run){.loop = loop, .plugin = plugin, .done = done, .context = context};
    timer_prepare(&run->timer, on_timeout, run);
    pid_t pid = 0;
    int code = launch(run, &pid);
    if (code != 0) {
        const char *hint = code == ENOENT ? plugin->install_hint : NULL;
        error_set(&run->failure, "%s%s%s", strerror(code), hint ? "; " : "", hint ? hint : "");
        timer_arm(loop, &run->timer, 0);
        return run;
    }
    ev_child_init(&run->child, on_child_exit, pid, 0);
    run->child.data = run;
    ev_child_start(loop, &run->child);
    error_set(&run->failure, "did not finish within %s", duration_format(PLUGIN_TIMEOUT).text);
    timer_arm(loop, &run->timer, PLUGIN_TIMEOUT);
    return run;
}
