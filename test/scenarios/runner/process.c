/* Starts, watches and stops the manager. */
#include "process.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/api.h"
#include "harness/configuration.h"
#include "harness/tree.h"
#include "sluice/kube/system.h"

#define PROCESS_PATIENCE (60 * SECOND)

enum { LOG_TAIL_BYTES = 6000, EXIT_NOT_RUN = 127, FETCH_TIMEOUT_SECONDS = 10 };

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const struct process *process, const char *file)
{
    struct path path;
    (void)snprintf(path.text, sizeof(path.text), "%s/%s", process->folder, file);
    return path;
}

bool process_init(struct process *process, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    process->folder = text_format("%s/scenario-runner.XXXXXX", parent == NULL ? "/tmp" : parent);
    if (access(process->binary, X_OK) != 0)
        return error_set(error, "%s: %s", process->binary, strerror(errno));
    return mkdtemp(process->folder) != NULL ||
           error_set(error, "%s: %s", process->folder, strerror(errno));
}

void process_release(struct process *process)
{
    if (process->folder == NULL)
        return;
    unlink(path_of(process, "config.yaml").text);
    unlink(path_of(process, "log").text);
    rmdir(process->folder);
    free(process->folder);
}

/* Below the range from which the kernel hands ports to the tests that run beside this one. */
enum { LOWEST_PORT = 2000, EPHEMERAL_PORTS = 32768, PORT_TRIES = 100 };

/* All are bound at once, so that they differ. */
static bool find_free_ports(int ports[], size_t count, struct error *error)
{
    if (count == 0)
        return true;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0)
        return error_set(error, "no socket: %s", strerror(errno));
    bool found = false;
    for (int tries = 0; !found && tries < PORT_TRIES; tries++) {
        ports[0] = LOWEST_PORT + (int)system_random(EPHEMERAL_PORTS - LOWEST_PORT);
        address.sin_port = htons((uint16_t)ports[0]);
        found = bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0;
    }
    found = found || error_set(error, "no free port: %s", strerror(errno));
    found = found && find_free_ports(ports + 1, count - 1, error);
    close(listener);
    return found;
}

bool process_serve_webhooks(struct process *process, struct error *error)
{
    return find_free_ports(&process->webhook_port, 1, error);
}

static bool write_configuration(struct process *process, const struct json *fields,
                                struct error *error)
{
    int ports[2] = {0};
    do {
        if (!find_free_ports(ports, ARRAY_LENGTH(ports), error))
            return false;
    } while (ports[0] == process->webhook_port || ports[1] == process->webhook_port);
    process->health_port = ports[0];
    process->metrics_port = ports[1];
    struct arena arena = {0};
    struct json *document = configuration_document(&arena, fields);
    json_merge(document, tree_yaml(&arena,
                                   "{health: {healthProbeBindAddress: '127.0.0.1:%d'},"
                                   " metrics: {bindAddress: '127.0.0.1:%d'}, webhook: {port: -1}}",
                                   ports[0], ports[1]));
    if (process->webhook_port != 0)
        json_merge(document, tree_yaml(&arena,
                                       "{webhook: {host: 127.0.0.1, port: %d},"
                                       " internalCertManagement: {enable: true}}",
                                       process->webhook_port));
    FILE *file = fopen(path_of(process, "config.yaml").text, "w");
    bool written = file != NULL && fputs(tree_show(&arena, document), file) >= 0;
    written = file != NULL && fclose(file) == 0 && written;
    arena_release(&arena);
    return written || error_set(error, "cannot write the Configuration: %s", strerror(errno));
}

static size_t collect(char *bytes, size_t size, size_t count, void *page)
{
    buffer_append(page, bytes, size * count);
    return size * count;
}

static bool fetch(int port, const char *path, struct buffer *page, struct error *error)
{
    char *url = text_format("http://127.0.0.1:%d%s", port, path);
    long status = 0;
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)FETCH_TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, page);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    free(url);
    return (code == CURLE_OK && status == HTTP_OK) ||
           error_set(error, "%s: status %ld: %s", path, status, curl_easy_strerror(code));
}

bool process_scrape(const struct process *process, struct buffer *page, struct error *error)
{
    return fetch(process->metrics_port, "/metrics", page, error);
}

static void on_exit_of_child(struct ev_loop *loop, ev_child *child, int events)
{
    (void)events;
    ev_child_stop(loop, child);
}

static void on_timeout(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    ev_timer_stop(loop, timer);
}

/* Returns early, and true, if the process exits. */
static bool exits_within(struct process *process, int64_t duration)
{
    ev_timer timer;
    ev_now_update(process->loop);
    ev_timer_init(&timer, on_timeout, system_seconds(duration), 0);
    ev_timer_start(process->loop, &timer);
    while (ev_is_active(&timer) && (!process->running || ev_is_active(&process->child)))
        ev_run(process->loop, EVRUN_ONCE);
    ev_timer_stop(process->loop, &timer);
    return process->running && !ev_is_active(&process->child);
}

/* Shows the log where it is wanted or tells of a fault. Fails if a sanitizer wrote in it. */
static bool review_log(const struct process *process, bool failed, struct error *error)
{
    struct buffer log = {0};
    bool clean = system_read_file(path_of(process, "log").text, &log, error);
    const char *text = buffer_text(&log);
    if (strstr(text, "Sanitizer") != NULL || strstr(text, "runtime error:") != NULL)
        clean = error_set(error, "a sanitizer reported a fault in the manager");
    if (process->verbose)
        (void)fputs(text, stderr);
    else if (failed || !clean)
        (void)fputs(text + log.length - MIN_OF(log.length, (size_t)LOG_TAIL_BYTES), stderr);
    buffer_release(&log);
    return clean;
}

static bool report_exit(struct process *process, struct error *error)
{
    int status = process->child.rstatus;
    process->running = false;
    review_log(process, true, error);
    return WIFSIGNALED(status)
               ? error_set(error, "the manager died of signal %d", WTERMSIG(status))
               : error_set(error, "the manager exited with status %d", WEXITSTATUS(status));
}

bool process_watch(struct process *process, int64_t duration, struct error *error)
{
    return !exits_within(process, duration) || report_exit(process, error);
}

static void become_manager(const struct process *process)
{
    int log = open(path_of(process, "log").text, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    if (log >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        execl(process->binary, process->binary, "--kubeconfig", process->kubeconfig, "--config",
              path_of(process, "config.yaml").text, "--metrics-secure=false", (char *)NULL);
    _exit(EXIT_NOT_RUN);
}

bool process_start(struct process *process, const struct json *configuration, struct error *error)
{
    if (!write_configuration(process, configuration, error))
        return false;
    pid_t pid = fork();
    if (pid < 0)
        return error_set(error, "cannot start the manager: %s", strerror(errno));
    if (pid == 0)
        become_manager(process);
    ev_child_init(&process->child, on_exit_of_child, pid, 0);
    ev_child_start(process->loop, &process->child);
    process->running = true;

    int64_t deadline = system_uptime() + PROCESS_PATIENCE;
    struct buffer page = {0};
    bool ready = false;
    while (!ready && system_uptime() < deadline && process_watch(process, POLL_INTERVAL, error))
        ready = fetch(process->health_port, "/readyz", &page, error);
    buffer_release(&page);
    return ready;
}

bool process_stop(struct process *process, int signal, struct error *error)
{
    if (!process->running)
        return true;
    if (exits_within(process, 0))
        return report_exit(process, error);
    kill(process->child.pid, signal);
    if (!exits_within(process, PROCESS_PATIENCE)) {
        kill(process->child.pid, SIGKILL);
        exits_within(process, PROCESS_PATIENCE);
    }
    int status = process->child.rstatus;
    if (signal == SIGKILL ? !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL : status != 0)
        return report_exit(process, error);
    process->running = false;
    return review_log(process, false, error);
}
