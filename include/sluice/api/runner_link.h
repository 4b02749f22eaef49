/*
 * What passes between the core, which decides what runs on which runner pod, and the relay, which
 * speaks to the pods' executors and keeps their output. Times are Unix nanoseconds.
 */
#ifndef SLUICE_API_RUNNER_LINK_H
#define SLUICE_API_RUNNER_LINK_H
#include "sluice/json.h"

/* The init container and the main container both mount this emptyDir volume, writable. */
#define EXECUTOR_VOLUME "sluice-job-executor"
#define EXECUTOR_FOLDER "/sluice-job-executor"
/* Its command is {EXECUTOR_IN_IMAGE, "install", EXECUTOR_FOLDER}. */
#define EXECUTOR_INIT_CONTAINER "sluice-job-executor-init"
#define EXECUTOR_IN_IMAGE "/bin/sluice-executor"
/* The main container's command is {EXECUTOR_IN_POD, "serve", EXECUTOR_FOLDER}, with no args. */
#define EXECUTOR_IN_POD EXECUTOR_FOLDER "/sluice-executor"
/* Its variables: metadata.uid by the downward API, and runner_setup.authority. Neither is secret.
 */
#define EXECUTOR_POD_UID_VARIABLE "SLUICE_POD_UID"
#define EXECUTOR_AUTHORITY_VARIABLE "SLUICE_AUTHORITY"
/* Its port. */
#define EXECUTOR_PORT 7447
#define EXECUTOR_PORT_NAME "sluice-executor"

/* On a RunnerJob: somebody waits for its log, so with no store its pod waits for the reader. */
#define RUNNER_FOLLOWED_ANNOTATION "sluice.dev/followed"

/* What runner pods are made with. */
struct runner_setup {
    const char *image;     /* of the init container */
    const char *authority; /* a certificate, as one line of base64 */
};

/* Where a pod's executor listens, and the SHA-256 of the certificate that it will show. */
struct executor_address {
    char ip[46];
    int port;
    char fingerprint[65];
};

/* Reads a Pod. False, leaving zeros, until it has an IP and its init container has succeeded. */
bool executor_address_decode(const struct json *pod, struct executor_address *address);

struct runner_variable {
    const char *name, *value;
};

struct runner_task {
    const char *uid, *namespace, *name; /* of the RunnerJob */
    const char *script;                 /* or NULL, and then there is a command */
    const char *const *command;
    size_t command_count;
    const struct runner_variable *env;
    size_t env_count;
    const char *const *artifacts;
    size_t artifact_count;
    int64_t timeout; /* the executor enforces it, from the start of the process; 0 is none */
    bool cancel;     /* stops it; a job that has not started never will */
    bool followed;   /* it has RUNNER_FOLLOWED_ANNOTATION */
};

/*
 * What the leading core asks. Each call may be repeated, copies what it needs, and returns before
 * any news of it is given.
 */
struct runner_link {
    /* Asks for SETUP. Called once there is a group, so that other clusters need no credential. */
    void (*prepare)(void *context);
    /* Keeps a connection to the pod, and tells POD_READY, and POD_UNREACHABLE for each cause. */
    void (*attach)(void *context, const char *pod_uid, const struct executor_address *address);
    /* The pod has gone or ended. Its job, if any, is told ENDED if it has not been, and OUTPUT. */
    void (*detach)(void *context, const char *pod_uid);
    /*
     * Starts the job on an attached pod, or finds it there. It is told STARTED (unless it never
     * starts), ENDED and OUTPUT, once each and in that order. The assignment must be stored first,
     * and the pod is busy until OUTPUT is stored; until then a new leader calls this again. With a
     * pod that is not attached, the job is LOST, and what the store has of it is kept.
     */
    void (*run)(void *context, const char *pod_uid, const struct runner_task *task);
    /* The RunnerJob has gone: deletes its output. If it runs, it is cancelled and told as usual. */
    void (*forget)(void *context, const char *job_uid);
    void *context;
};

enum runner_news_kind {
    RUNNER_NEWS_SETUP,     /* after prepare, and on each change; no pod can be made before it */
    RUNNER_NEWS_POD_READY, /* with the job that it last started, if any, and that job's times */
    RUNNER_NEWS_POD_UNREACHABLE, /* but not of one that merely has yet to listen, for a while */
    RUNNER_NEWS_STARTED,
    RUNNER_NEWS_ENDED,
    RUNNER_NEWS_OUTPUT,
};

enum runner_outcome {
    RUNNER_EXITED, /* a signal gives 128 plus its number; a command that cannot start, 126 or 127 */
    RUNNER_TIMED_OUT,
    RUNNER_CANCELED,
    RUNNER_LOST,    /* the pod was stopped or detached, or stayed unreachable for five minutes */
    RUNNER_REFUSED, /* the executor would not take the job */
};

/* status.output.state of a RunnerJob is "Stored", "NotKept" or "Failed". */
enum runner_output { RUNNER_OUTPUT_STORED, RUNNER_OUTPUT_NOT_KEPT, RUNNER_OUTPUT_FAILED };

/* All of it lasts only for the call. */
struct runner_news {
    enum runner_news_kind kind;
    struct runner_setup setup;
    const char *pod_uid, *job_uid;
    const char *message; /* for the user; never NULL, and often empty */
    /* STARTED and ENDED, by the pod's clock. started_at is 0 for a job that never started. */
    int64_t started_at, finished_at;
    /* ENDED */
    enum runner_outcome outcome;
    int exit_code; /* -1 if there is none */
    /* OUTPUT */
    enum runner_output output;
    int64_t log_bytes, artifact_bytes, artifact_count;
};
#endif
