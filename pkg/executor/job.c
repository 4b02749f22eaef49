/* A job's processes: starts them in a group of their own, stops them, and leaves none behind. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sluice/store/files.h"
#include "state.h"

#define DEFAULT_GRACE_SECONDS 10.
/* For killed processes to go. One that belongs to another user, or is stuck in I/O, never may. */
#define STRAY_SECONDS 2.
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_BY_SIGNAL 128

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void set_deadline(struct executor *executor, double seconds)
{
    ev_timer_stop(executor->loop, &executor->job.deadline);
    ev_now_update(executor->loop);
    ev_timer_set(&executor->job.deadline, seconds, 0.);
    ev_timer_start(executor->loop, &executor->job.deadline);
}

static void finish(struct executor *executor)
{
    struct job *job = &executor->job;
    ev_timer_stop(executor->loop, &job->deadline);
    output_close(executor);
    job->record->status.state = job->ending;
    job->record->status.exit_code = job->exit_code;
    job->record->status.finished_at = now();
    executor->last_asked = ev_now(executor->loop);
    service_wake(executor);
}

void job_stop(struct executor *executor, job_state ending)
{
    struct job *job = &executor->job;
    if (job->process == 0 || job->ending != JOB_STATE(EXITED))
        return;
    job->ending = ending;
    kill(-job->process, SIGTERM);
    set_deadline(executor, job->grace);
}

static void on_deadline(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct executor *executor = timer->data;
    if (executor->job.process == 0)
        finish(executor);
    else if (executor->job.ending == JOB_STATE(EXITED))
        job_stop(executor, JOB_STATE(TIMED_OUT));
    else
        kill(-executor->job.process, SIGKILL);
}

static pid_t parent_of(int64_t process)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%lld/stat", (long long)process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[MAX_OF(length, 0)] = '\0';
    const char *after_name = strrchr(text, ')');
    const size_t state = strlen(") S ");
    return after_name != NULL && strlen(after_name) > state
               ? (pid_t)strtol(after_name + state, NULL, 10)
               : 0;
}

/* What left the job's group becomes our child when its parent dies, generation by generation. */
static void kill_children(void)
{
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return;
    int64_t process;
    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;) {
        if (text_to_int64(entry->d_name, &process) && parent_of(process) == getpid())
            kill((pid_t)process, SIGKILL);
    }
    closedir(processes);
}

void job_reap(struct executor *executor)
{
    struct job *job = &executor->job;
    int status;
    pid_t dead;
    while ((dead = waitpid(-1, &status, WNOHANG)) > 0) {
        if (dead != job->process)
            continue;
        kill(-job->process, SIGKILL);
        job->process = 0;
        job->exit_code =
            WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
        set_deadline(executor, STRAY_SECONDS);
    }
    if (!job_is_running(job) || job->process != 0)
        return;
    if (dead < 0)
        finish(executor);
    else
        kill_children();
}

/* In the child. What goes wrong is the job's own output and exit code, as a shell would have it. */
static _Noreturn void become(const struct job *job, const Sluice__V1__RunRequest *request,
                             char *const *arguments, int output)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 || nothing < 0 ||
        dup2(nothing, STDIN_FILENO) < 0 || fchdir(job->working_directory) != 0)
        _exit(EXIT_CANNOT_RUN);
    unsetenv("PWD");
    for (size_t i = 0; i < request->n_env; i++)
        setenv(request->env[i]->name, request->env[i]->value, 1);
    execvp(arguments[0], arguments);
    int cause = errno;
    dprintf(STDERR_FILENO, "sluice-executor: cannot run %s%s: %s\n",
            text_has_prefix(request->script, "#!") ? "the interpreter of " : "", arguments[0],
            strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* NULL, with errno, if the script cannot be written. */
static char **arguments_of(struct job *job, const Sluice__V1__RunRequest *request)
{
    char **arguments = ARENA_NEW(&job->arena, char *, request->n_command + 4);
    for (size_t i = 0; i < request->n_command; i++)
        arguments[i] = arena_text(&job->arena, request->command[i]);
    if (request->n_command > 0)
        return arguments;
    arguments[0] = "/bin/sh";
    arguments[1] = "-e";
    arguments[2] = arena_format(&job->arena, "%s/script", job->folder);
    int file = open(arguments[2], O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    if (file < 0)
        return NULL;
    bool written = file_write_at(file, 0, request->script, strlen(request->script));
    if (close(file) != 0 || !written)
        return NULL;
    return text_has_prefix(request->script, "#!") ? arguments + 2 : arguments;
}

/* Leaves errno. */
static bool make_files(struct job *job, const char *volume)
{
    char *folder = arena_format(&job->arena, "%s/job-XXXXXX", volume);
    job->folder = mkdtemp(folder);
    if (job->folder == NULL)
        return false;
    char *log = arena_format(&job->arena, "%s/log-XXXXXX", folder);
    job->log = mkostemp(log, O_CLOEXEC);
    if (job->log < 0 || unlink(log) != 0)
        return false;
    /* A container that names no working directory starts in the root, where few may write. */
    char here[2];
    const char *work = ".";
    if (getcwd(here, sizeof here) != NULL) {
        work = arena_format(&job->arena, "%s/work", folder);
        if (mkdir(work, 0777) != 0)
            return false;
    }
    job->working_directory = open(work, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return job->working_directory >= 0;
}

static bool launch(struct executor *executor, const Sluice__V1__RunRequest *request)
{
    struct job *job = &executor->job;
    char **arguments =
        make_files(job, executor->options->folder) ? arguments_of(job, request) : NULL;
    int ends[2];
    if (arguments == NULL || pipe2(ends, O_CLOEXEC) != 0)
        return false;
    /* Until the child has dropped our handlers, a signal for it would be taken as one for us. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t process = fork();
    if (process == 0)
        become(job, request, arguments, ends[1]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    setpgid(process, process); /* Whichever of the two runs first. */
    job->process = process;
    output_open(executor, ends[0]);
    return true;
}

bool job_start(struct executor *executor, struct record *record,
               const Sluice__V1__RunRequest *request, struct error *error)
{
    struct job *job = &executor->job;
    job_discard(job);
    *job =
        (struct job){.working_directory = -1,
                     .log = -1,
                     .ending = JOB_STATE(EXITED),
                     .grace = request->grace_ms ? request->grace_ms / 1e3 : DEFAULT_GRACE_SECONDS,
                     .max_log_bytes = request->max_log_bytes ? request->max_log_bytes : UINT64_MAX};
    int64_t started_at = now();
    if (!launch(executor, request)) {
        error_set(error, "cannot set the job up in %s: %s", executor->options->folder,
                  strerror(errno));
        job_discard(job);
        return false;
    }
    job->record = record;
    record->status.started_at = started_at;
    for (size_t i = 0; i < request->n_artifacts; i++)
        vector_push(&job->globs, arena_text(&job->arena, request->artifacts[i]));
    ev_init(&job->deadline, on_deadline);
    job->deadline.data = executor;
    if (request->timeout_ms != 0)
        set_deadline(executor, (double)request->timeout_ms / 1e3);
    return true;
}

static int unlock_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)place;
    if ((type == FTW_D || type == FTW_DNR) && (status->st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void job_discard(struct job *job)
{
    const int open_folders = 16;
    if (job->folder != NULL) {
        if (job->log >= 0)
            close(job->log);
        if (job->working_directory >= 0)
            close(job->working_directory);
        nftw(job->folder, unlock_entry, open_folders, FTW_PHYS | FTW_MOUNT);
        nftw(job->folder, remove_entry, open_folders, FTW_PHYS | FTW_MOUNT | FTW_DEPTH);
    }
    vector_release(&job->globs);
    arena_release(&job->arena);
    *job = (struct job){0};
}
