/* kubectl sluice run. */
#include <inttypes.h>
#include <signal.h>

#include "commands.h"
#include "output.h"
#include "resource.h"
#include "runner_job.h"
#include "sluice/api/runner_link.h"
#include "sluice/kube/timer.h"

/* As timeout(1) and a shell have them, so that they stand apart from most programs' own. */
#define EXIT_TIMED_OUT 124
#define EXIT_NO_RESULT 125
#define EXIT_CANCELLED 130
#define OUTAGE_PATIENCE (60 * SECOND)
/* A shorter time to live is set only once the result has been read, or it could go unread. */
#define FOLLOWED_TTL_SECONDS 3600
#define TTL "ttlSecondsAfterFinished"

struct session {
    struct cli *cli;
    const char *name, *uid, *path;
    const struct json *job;
    ev_signal signals[2];
    struct arena arena; /* of job */
    struct kube_call *call, *cancelling;
    int status; /* of the last look */
    struct error trouble;
    const char *obstacle; /* that the user was last warned of */
};

static bool put_program(struct cli *cli, struct json *spec)
{
    const char *file = cli_flag(cli, "script");
    if ((file != NULL) == (cli->program.count > 0)) {
        cli_fail(cli, CLI_USAGE, "give either a command after --, or --script FILE");
        return false;
    }
    VECTOR_FOR_EACH (const char, word, &cli->program)
        json_put_text(json_open_array(spec, "command"), NULL, word);
    if (file == NULL)
        return true;
    struct buffer text = {0};
    struct error error;
    bool ok = system_read_file(text_equal(file, "-") ? "/dev/stdin" : file, &text, &error);
    const char *script = buffer_text(&text);
    if (ok && strlen(script) != text.length)
        ok = error_set(&error, "%s holds a NUL; save it as UTF-8", file);
    if (ok)
        json_put_text(spec, "script", script);
    else
        cli_fail(cli, CLI_USAGE, "--script: %s", error.message);
    buffer_release(&text);
    return ok;
}

static bool put_environment(struct cli *cli, struct json *spec)
{
    const char *pair;
    for (size_t i = 0; (pair = cli_flag_at(cli, "env", i)) != NULL; i++) {
        size_t length = strcspn(pair, "=");
        if (length == 0 || pair[length] == '\0') {
            cli_fail(cli, CLI_USAGE, "--env takes NAME=VALUE, not \"%s\"", pair);
            return false;
        }
        struct json *variable = json_open_object(json_open_array(spec, "env"), NULL);
        json_put_text(variable, "name", arena_bytes(&cli->arena, pair, length));
        json_put_text(variable, "value", pair + length + 1);
    }
    return true;
}

static bool put_times(struct cli *cli, struct json *spec)
{
    int64_t timeout = 0, ttl = 0;
    if (!cli_flag_duration(cli, "timeout", &timeout) || !cli_flag_duration(cli, "ttl", &ttl))
        return false;
    if (cli_flag(cli, "timeout") != NULL)
        json_put_text(
            spec, "timeout",
            arena_format(&cli->arena, "%" PRId64 "s", time_add(timeout, SECOND - 1) / SECOND));
    if (cli_flag(cli, "ttl") != NULL)
        json_put_int(spec, TTL, ttl / SECOND);
    return true;
}

static struct json *draft_job(struct cli *cli)
{
    const char *group = cli_flag(cli, "group"), *name = cli_flag(cli, "name"), *value;
    if (text_is_empty(group)) {
        cli_fail(cli, CLI_USAGE, "--group is required; see kubectl get jobrunnergroups");
        return NULL;
    }
    struct json *job = json_new(&cli->arena, JSON_OBJECT);
    json_put_text(job, "apiVersion", "sluice.dev/v1alpha1");
    json_put_text(job, "kind", "RunnerJob");
    struct json *metadata = json_open_object(job, "metadata"),
                *spec = json_open_object(job, "spec");
    json_put_text(metadata, name != NULL ? "name" : "generateName",
                  name != NULL ? name : arena_format(&cli->arena, "%s-", group));
    if (!cli_switch(cli, "detach"))
        json_put_text(json_open_object(metadata, "annotations"), RUNNER_FOLLOWED_ANNOTATION,
                      "true");
    if ((value = cli_flag(cli, "priority-class")) != NULL)
        json_put_text(json_open_object(metadata, "labels"), "kueue.x-k8s.io/priority-class", value);
    json_put_text(spec, "runnerGroup", group);
    for (size_t i = 0; (value = cli_flag_at(cli, "artifact", i)) != NULL; i++)
        json_put_text(json_open_array(spec, "artifacts"), NULL, value);
    return put_program(cli, spec) && put_environment(cli, spec) && put_times(cli, spec) ? job
                                                                                        : NULL;
}

static void on_cancelled(void *context, const struct reply *reply)
{
    struct session *session = context;
    session->cancelling = NULL;
    if (!kube_succeeded(reply))
        cli_fail_reply(session->cli, reply, "cannot cancel runnerjob/%s", session->name);
}

static void stop_signals(struct session *session)
{
    for (size_t i = 0; i < ARRAY_LENGTH(session->signals); i++)
        ev_signal_stop(kube_loop(cli_kube(session->cli)), &session->signals[i]);
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    (void)loop, (void)events;
    struct session *session = watcher->data;
    stop_signals(session);
    cli_note(session->cli, "cancelling runnerjob/%s; interrupt again to leave at once",
             session->name);
    session->cancelling = kube_call(cli_kube(session->cli),
                                    &(struct kube_request){.method = "PATCH",
                                                           .path = session->path,
                                                           .resource = "runnerjobs",
                                                           .body = "{\"spec\":{\"cancel\":true}}",
                                                           .done = on_cancelled,
                                                           .context = session});
}

static void on_looked(void *context, const struct reply *reply)
{
    struct session *session = context;
    session->call = NULL;
    session->status = reply->status;
    if (!kube_succeeded(reply)) {
        kube_explain(reply, &session->trouble);
    } else if (!text_equal(json_text(json_at(reply->body, "metadata.uid")), session->uid)) {
        session->status = 404;
    } else {
        arena_reset(&session->arena);
        session->job = json_copy(&session->arena, reply->body);
    }
}

static bool has_a_pod_or_ended(const struct json *job)
{
    return json_at(job, "status.pod") != NULL || runner_job_has_ended(job);
}

static bool is_settled(const struct json *job)
{
    return runner_job_has_ended(job) &&
           (json_at(job, "status.pod") == NULL || json_at(job, "status.output.state") != NULL);
}

/* A misspelt group would otherwise keep a pipeline waiting in silence. */
static void say_why_waiting(struct session *session)
{
    struct cli *cli = session->cli;
    const char *message = json_text(json_at(session->job, "status.message"));
    const char *reason = json_text(json_at(session->job, "status.reason"));
    if (text_equal(json_text(json_at(session->job, "status.phase")), "Queued") && message != NULL &&
        !text_has_prefix(reason, "WaitingFor") && !text_equal(message, session->obstacle)) {
        session->obstacle = arena_text(&cli->arena, message);
        cli_note(cli, "warning: it cannot start yet: %s", message);
    }
    cli_progress(cli, "waiting%s%s", message ? ": " : "", message ? message : "");
}

static bool await(struct session *session, bool (*until)(const struct json *job))
{
    struct cli *cli = session->cli;
    int64_t began = system_uptime(), answered = began;
    while (!until(session->job)) {
        say_why_waiting(session);
        runner_job_pause(cli, MIN_OF(10 * MILLISECOND + (system_uptime() - began) / 4, SECOND / 2));
        session->call = kube_call(cli_kube(cli), &(struct kube_request){.path = session->path,
                                                                        .resource = "runnerjobs",
                                                                        .done = on_looked,
                                                                        .context = session});
        while (session->call != NULL)
            cli_turn(cli);
        if (session->status == 200)
            answered = system_uptime();
        if (session->status == 404 || session->status == 403 ||
            system_uptime() - answered > OUTAGE_PATIENCE) {
            cli_fail(cli, EXIT_NO_RESULT, "cannot follow runnerjob/%s: %s", session->name,
                     session->status == 404 ? "it was deleted" : session->trouble.message);
            return false;
        }
    }
    return true;
}

static int exit_code_of(const struct session *session)
{
    const struct json *status = json_get(session->job, "status");
    const char *phase = json_text(json_get(status, "phase"));
    const char *reason = json_text(json_get(status, "reason"));
    const char *message = json_text(json_get(status, "message"));
    int64_t code = json_int(json_get(status, "exitCode"), 0);
    if (text_equal(phase, "Succeeded"))
        return CLI_OK;
    cli_note(session->cli, "runnerjob/%s: %s (%s)%s%s", session->name, phase, reason ? reason : "",
             message ? ": " : "", message ? message : "");
    if (text_equal(phase, "Canceled"))
        return EXIT_CANCELLED;
    if (text_equal(reason, "TimedOut"))
        return EXIT_TIMED_OUT;
    bool own = !text_equal(reason, "RunnerLost") && !text_equal(reason, "Preempted");
    return own && code > 0 && code <= UINT8_MAX ? (int)code : EXIT_NO_RESULT;
}

static int follow(struct session *session)
{
    struct cli *cli = session->cli;
    if (!await(session, has_a_pod_or_ended))
        return EXIT_NO_RESULT;
    struct reply reply = runner_job_print_log(cli, session->job, true);
    if (!kube_succeeded(&reply)) {
        struct error cause;
        kube_explain(&reply, &cause);
        cli_note(cli, "warning: cannot follow the log: %s", cause.message);
    }
    if (!await(session, is_settled))
        return EXIT_NO_RESULT;
    runner_job_note_output(cli, session->job);
    return exit_code_of(session);
}

static void shorten_life(const struct session *session, int64_t seconds)
{
    struct cli *cli = session->cli;
    struct json *patch = json_new(&cli->arena, JSON_OBJECT);
    json_put_text(json_open_object(patch, "metadata"), "uid", session->uid);
    json_put_int(json_open_object(patch, "spec"), TTL, seconds);
    struct reply reply = cli_send(cli, "PATCH", session->path, patch);
    struct error cause;
    if (kube_succeeded(&reply) || reply.status == 404)
        return;
    kube_explain(&reply, &cause);
    cli_note(cli, "warning: runnerjob/%s is kept for an hour: %s", session->name, cause.message);
}

static int run(struct cli *cli)
{
    struct json *draft = draft_job(cli);
    if (draft == NULL)
        return cli->failure;
    int64_t ttl = json_int(json_at(draft, "spec." TTL), INT64_MAX);
    bool is_brief = ttl < FOLLOWED_TTL_SECONDS && !cli_switch(cli, "detach");
    if (is_brief)
        json_put_int(json_open_object(draft, "spec"), TTL, FOLLOWED_TTL_SECONDS);
    struct reply reply = cli_send(cli, "POST", runner_job_path(cli, NULL), draft);
    if (!kube_succeeded(&reply)) {
        int code = cli_fail_reply(cli, &reply, "cannot create the RunnerJob");
        return cli_switch(cli, "detach") ? code : EXIT_NO_RESULT;
    }
    struct session session = {.cli = cli,
                              .job = reply.body,
                              .name = json_text(json_at(reply.body, "metadata.name")),
                              .uid = json_text(json_at(reply.body, "metadata.uid"))};
    if (cli_switch(cli, "detach")) {
        cli_line(cli, "runnerjob/%s", session.name);
        return CLI_OK;
    }
    session.path = runner_job_path(cli, session.name);
    for (size_t i = 0; i < ARRAY_LENGTH(session.signals); i++) {
        ev_signal_init(&session.signals[i], on_signal, i == 0 ? SIGINT : SIGTERM);
        session.signals[i].data = &session;
        ev_signal_start(kube_loop(cli_kube(cli)), &session.signals[i]);
    }
    cli_note(cli, "runnerjob/%s created", session.name);
    int code = follow(&session);
    stop_signals(&session);
    if (is_brief)
        shorten_life(&session, ttl);
    kube_cancel(session.cancelling);
    arena_release(&session.arena);
    return code;
}

static void complete_group(struct cli *cli)
{
    cli_offer_names(cli, "JobRunnerGroup", "");
}

const struct cli_command cli_run_command = {
    .name = "run",
    .summary = "Run a command on a warm pod, and follow its output",
    .usage = "--group GROUP (-- COMMAND [ARGUMENT...] | --script FILE)",
    .description =
        "Creates a RunnerJob, which must be in its group's namespace, and exits with the job's\n"
        "code; or with 124 if it timed out, 130 if it was cancelled, and 125 if it could\n"
        "not be created, followed or run to its end. Ctrl-C cancels it.",
    .examples =
        "kubectl sluice run -n ci --group tests -- make check\n"
        "kubectl sluice run -n ci --group tests --script ci.sh --artifact 'out/**' --ttl 7d",
    .flags =
        (const struct cli_flag[]){
            {"group", 'g', "GROUP", "The JobRunnerGroup", complete_group},
            {"script", 0, "FILE", "Run this script; - is standard input", NULL},
            {"name", 0, "NAME", "The job's name, in place of one made from the group's", NULL},
            {"env", 'e', "NAME=VALUE", "Set a variable; may be repeated", NULL},
            {"artifact", 'a', "GLOB", "Keep these files; may be repeated", NULL},
            {"timeout", 0, "DURATION", "Stop it sooner than the group's jobTimeout", NULL},
            {"ttl", 0, "DURATION", "Delete it and its output this long after it ends", NULL},
            {"priority-class", 0, "NAME", "A WorkloadPriorityClass", NULL},
            {"detach", 'd', NULL, "Print its name and return at once", NULL},
            {0}},
    .shared = CLI_CLUSTER | CLI_NAMESPACE | CLI_MANAGER,
    .takes_program = true,
    .run = run,
};
