/* The executor's state, shared by its files. */
#ifndef SLUICE_EXECUTOR_STATE_H
#define SLUICE_EXECUTOR_STATE_H
#include <ev.h>
#include <executor.pb-c.h>

#include "sluice/executor.h"
#include "sluice/grpc.h"

#define PIECE_BYTES ((size_t)64 << 10)

typedef Sluice__V1__JobStatus__State job_state;
#define JOB_STATE(name) SLUICE__V1__JOB_STATUS__STATE__##name

/* What is remembered of every job, so that none runs twice. */
struct record {
    struct link link;
    Sluice__V1__JobStatus status; /* owns its job_id */
};

/* The newest job, which alone has files. */
struct job {
    struct record *record; /* NULL before the first */
    struct arena arena;
    const char *folder; /* its script, and its working directory unless the container has one */
    int working_directory;
    struct vector globs;
    pid_t process; /* leads its group; 0 once it has been reaped */
    job_state ending;
    int exit_code;
    double grace;
    ev_timer deadline; /* the timeout, then the grace, then the wait for strays */
    ev_io pipe;
    int log;
    uint64_t log_bytes, max_log_bytes;
    struct error log_note;
    bool log_was_read, artifacts_were_fetched;
};

struct executor {
    const struct executor_options *options;
    struct ev_loop *loop;
    struct job job;
    struct list records; /* oldest first */
    struct map records_by_id;
    struct list readers; /* the calls that wait on the job */
    ev_timer readers_quiet;
    ev_tstamp last_asked;
    struct buffer echo; /* on its way to the container's log */
    ev_io echo_writer;
    bool stopping;
};

static inline bool job_is_running(const struct job *job)
{
    return job->record != NULL && job->record->status.state == JOB_STATE(RUNNING);
}

/* job.c. A job that cannot be set up is not started, and record is left alone. */
bool job_start(struct executor *executor, struct record *record,
               const Sluice__V1__RunRequest *request, struct error *error);
void job_stop(struct executor *executor, job_state ending);
/* Reaps whatever has died, the job's or not. */
void job_reap(struct executor *executor);
/* Deletes the files of a job that has ended. */
void job_discard(struct job *job);

/* output.c */
void output_prepare(struct executor *executor);
/* Takes the reading end of the job's pipe. */
void output_open(struct executor *executor, int pipe);
/* Takes what is left in the pipe, and closes it. */
void output_close(struct executor *executor);

/* service.c */
void service_prepare(struct executor *executor);
void service_release(struct executor *executor);
void service_answer(struct executor *executor, struct grpc_call *call, const char *method,
                    const ProtobufCMessage *request);
/* The job has written or ended. */
void service_wake(struct executor *executor);

/* artifacts.c */
struct shipment;
/* Looks for the files now. Borrows job. */
struct shipment *shipment_new(const struct job *job, uint64_t max_bytes);
/* Sends one piece, or finishes the call and returns false. */
bool shipment_advance(struct shipment *shipment, struct grpc_call *call);
void shipment_free(struct shipment *shipment);
#endif
