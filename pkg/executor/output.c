/* Copies what a job writes into its log file, up to the limit, and into the container's log. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "sluice/store/files.h"
#include "state.h"

/* The most that a pipe holds without privileges. */
#define MAX_PIPE_BYTES ((size_t)1 << 20)

static bool append(struct job *job, const char *bytes, size_t length)
{
    if (!file_write_at(job->log, (int64_t)job->log_bytes, bytes, length))
        return error_set(&job->log_note, "the log is cut after %" PRIu64 " bytes: %s",
                         job->log_bytes, strerror(errno));
    job->log_bytes += length;
    return true;
}

static void keep(struct job *job, const char *bytes, size_t length)
{
    if (job->log_note.message[0] != '\0')
        return;
    size_t fits = (size_t)MIN_OF(length, job->max_log_bytes - job->log_bytes);
    if (!append(job, bytes, fits) || fits == length)
        return;
    error_set(&job->log_note, "the log is cut at its limit of %" PRIu64 " bytes", job->log_bytes);
    char *line = text_format("\nsluice-executor: %s\n", job->log_note.message);
    append(job, line, strlen(line));
    free(line);
}

/* While the container's log is full, the job waits, as it would with no executor between. */
static void echo(struct executor *executor)
{
    struct buffer *waiting = &executor->echo;
    ssize_t count = write(STDOUT_FILENO, buffer_text(waiting), waiting->length);
    if (count < 0)
        count = errno == EAGAIN ? 0 : (ssize_t)waiting->length;
    size_t rest = waiting->length - (size_t)count;
    if (rest > 0) {
        memmove(waiting->data, waiting->data + count, rest);
        ev_io_start(executor->loop, &executor->echo_writer);
    } else {
        ev_io_stop(executor->loop, &executor->echo_writer);
    }
    buffer_truncate(waiting, rest);
    ev_io *pipe = &executor->job.pipe;
    if (rest > 0)
        ev_io_stop(executor->loop, pipe);
    else if (job_is_running(&executor->job) && pipe->fd >= 0)
        ev_io_start(executor->loop, pipe);
}

static void close_pipe(struct executor *executor)
{
    ev_io *pipe = &executor->job.pipe;
    ev_io_stop(executor->loop, pipe);
    if (pipe->fd >= 0)
        close(pipe->fd);
    pipe->fd = -1;
}

static bool take_piece(struct executor *executor)
{
    char piece[PIECE_BYTES];
    ssize_t count = read(executor->job.pipe.fd, piece, sizeof piece);
    if (count == 0)
        close_pipe(executor);
    if (count <= 0)
        return false;
    keep(&executor->job, piece, (size_t)count);
    if (executor->echo.length < MAX_PIPE_BYTES)
        buffer_append(&executor->echo, piece, (size_t)count);
    echo(executor);
    return true;
}

static void on_output(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop, (void)events;
    if (take_piece(io->data))
        service_wake(io->data);
}

static void on_echo_room(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop, (void)events;
    echo(io->data);
}

void output_prepare(struct executor *executor)
{
    /* A terminal's flags are shared with the shell that started us. */
    if (!isatty(STDOUT_FILENO))
        fcntl(STDOUT_FILENO, F_SETFL, fcntl(STDOUT_FILENO, F_GETFL) | O_NONBLOCK);
    ev_io_init(&executor->echo_writer, on_echo_room, STDOUT_FILENO, EV_WRITE);
    executor->echo_writer.data = executor;
}

void output_open(struct executor *executor, int pipe)
{
    fcntl(pipe, F_SETFL, O_NONBLOCK);
    ev_io_init(&executor->job.pipe, on_output, pipe, EV_READ);
    executor->job.pipe.data = executor;
    ev_io_start(executor->loop, &executor->job.pipe);
}

void output_close(struct executor *executor)
{
    for (size_t i = 0; i <= MAX_PIPE_BYTES / PIECE_BYTES && executor->job.pipe.fd >= 0; i++) {
        if (!take_piece(executor))
            break;
    }
    close_pipe(executor);
}
