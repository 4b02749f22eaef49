/* Plays the kubelet and the relay for runner pods, and holds the core to the link's rules. */
#include "fleet.h"

#include "sluice/api/runner.h"
#include "tree.h"

#define HOLD "example.com/stopping"
#define FINGERPRINT "abcdefabcdefabcdefabcdefabcdefabcdefabcdefabcdefabcdefabcdefabcd"
#define RUNNING                                                                                    \
    "{status: {phase: Running, podIP: 192.0.2.1, containerStatuses: [{name: %s, state: {running: " \
    "{}}}], initContainerStatuses: [{name: " EXECUTOR_INIT_CONTAINER ", state: {terminated: "      \
    "{exitCode: 0, message: " FINGERPRINT "}}}]}}"
#define UNPULLABLE                                                                                 \
    "{status: {containerStatuses: [{name: %s, state: {waiting: {reason: ErrImagePull, message: "   \
    "no such image}}}]}}"
#define CRASHED                                                                                    \
    "{status: {phase: Failed, containerStatuses: [{name: %s, state: {terminated: {exitCode: 137, " \
    "reason: OOMKilled}}}]}}"

enum { EXIT_TERMINATED = 143 };

#define BREACH(fleet, ...)                                                                         \
    ((fleet)->breach.message[0] == '\0' ? (void)error_set(&(fleet)->breach, __VA_ARGS__) : (void)0)

void fleet_release(struct fleet *fleet)
{
    struct vector *vectors[] = {&fleet->pods, &fleet->jobs, &fleet->started, &fleet->forgotten};
    for (size_t i = 0; i < ARRAY_LENGTH(vectors); i++)
        vector_release(vectors[i]);
    arena_release(&fleet->arena);
}

static struct fleet_pod *find_pod(const struct fleet *fleet, const char *uid)
{
    VECTOR_FOR_EACH (struct fleet_pod, pod, &fleet->pods)
        if (text_equal(pod->uid, uid))
            return pod;
    return NULL;
}

static struct fleet_job *find_job(const struct fleet *fleet, const char *uid)
{
    VECTOR_FOR_EACH (struct fleet_job, job, &fleet->jobs)
        if (text_equal(job->uid, uid))
            return job;
    return NULL;
}

struct fleet_job *fleet_running(const struct fleet *fleet, const char *name)
{
    VECTOR_FOR_EACH (struct fleet_job, job, &fleet->started)
        if (!job->ended && text_equal(job->name, name))
            return job;
    return NULL;
}

const struct json *fleet_stored(const struct fleet *fleet, const struct fleet_pod *pod)
{
    const struct json *stored =
        store_get(&fleet->server->store, TYPE_POD, pod->namespace, pod->name);
    return text_equal(tree_text(stored, "metadata.uid"), pod->uid) ? stored : NULL;
}

static void send(struct fleet *fleet, enum method method, const struct fleet_pod *pod,
                 const char *suffix, const struct json *body)
{
    const char *path = type_path(&fleet->arena, TYPE_POD, pod->namespace, pod->name);
    if (fleet_stored(fleet, pod) != NULL)
        apiserver_handle(fleet->server, &fleet->arena, method,
                         arena_format(&fleet->arena, "%s%s", path, suffix), body);
}

static const char *main_name(const struct fleet_pod *pod)
{
    return tree_text(runner_main_container(json_get(pod->first, "spec")), "name");
}

void fleet_delete(struct fleet *fleet, const struct fleet_pod *pod)
{
    send(fleet, METHOD_DELETE, pod, "", json_new(&fleet->arena, JSON_OBJECT));
}

void fleet_crash(struct fleet *fleet, const struct fleet_pod *pod)
{
    send(fleet, METHOD_PATCH, pod, "/status", tree_yaml(&fleet->arena, CRASHED, main_name(pod)));
}

void fleet_end(struct fleet *fleet, struct fleet_job *job, enum runner_outcome outcome, int code)
{
    if (job->ended)
        return;
    job->ended = true;
    job->end.outcome = outcome;
    job->end.exit_code = code;
    job->end.finished_at = fleet->server->now;
}

static void prepare(void *context)
{
    ((struct fleet *)context)->prepared = true;
}

static void attach(void *context, const char *uid, const struct executor_address *address)
{
    struct fleet *fleet = context;
    struct fleet_pod *pod = find_pod(fleet, uid);
    if (pod == NULL || !text_equal(address->fingerprint, FINGERPRINT))
        BREACH(fleet, "the core attached to a pod that has not started");
    else
        pod->attached = true;
}

static void detach(void *context, const char *uid)
{
    struct fleet_pod *pod = find_pod(context, uid);
    pod->attached = false;
    if (pod->job != NULL)
        fleet_end(context, pod->job, RUNNER_LOST, -1);
}

static bool is_alive(const struct fleet *fleet, const struct fleet_pod *pod)
{
    const struct json *stored = fleet_stored(fleet, pod);
    return stored != NULL && !text_equal(tree_text(stored, "status.phase"), "Failed");
}

static void check_start(struct fleet *fleet, const struct fleet_pod *pod,
                        const struct runner_task *task)
{
    const struct store *store = &fleet->server->store;
    const struct json *stored = store_get(store, TYPE_RUNNER_JOB, task->namespace, task->name);
    if (text_equal(tree_text(stored, "metadata.uid"), task->uid) &&
        !text_equal(tree_text(stored, "status.podUID"), pod->uid))
        BREACH(fleet, "%s started before its pod was stored", task->name);
    if (!text_equal(task->namespace, pod->namespace))
        BREACH(fleet, "%s started in another namespace", task->name);
    if (pod->job != NULL && (!pod->job->ended || !pod->reusable))
        BREACH(fleet, "%s started on the pod of %s", task->name, pod->job->name);
}

static void cancel(struct fleet *fleet, struct fleet_job *job)
{
    job->end.outcome = job->ended ? job->end.outcome : RUNNER_CANCELED;
    if (!fleet->slow_to_stop)
        fleet_end(fleet, job, RUNNER_CANCELED, EXIT_TERMINATED);
}

static void run(void *context, const char *pod_uid, const struct runner_task *task)
{
    struct fleet *fleet = context;
    struct fleet_pod *pod = find_pod(fleet, pod_uid);
    struct fleet_job *job = find_job(fleet, task->uid);
    bool reached = pod != NULL && pod->attached && !pod->dead;
    if (job == NULL) {
        job = ARENA_NEW(&fleet->arena, struct fleet_job, 1);
        job->uid = arena_text(&fleet->arena, task->uid);
        job->name = arena_text(&fleet->arena, task->name);
        vector_push(&fleet->jobs, job);
        if (!reached || task->cancel) {
            fleet_end(fleet, job, reached ? RUNNER_CANCELED : RUNNER_LOST, -1);
        } else {
            check_start(fleet, pod, task);
            job->pod = pod;
            pod->job = job;
            job->end.started_at = fleet->server->now;
            job->deadline = task->timeout == 0 ? TIME_NEVER : fleet->server->now + task->timeout;
            vector_push(&fleet->started, job);
            if (fleet->on_start != NULL)
                fleet->on_start(fleet->context, job);
        }
    }
    if (job->pod != NULL && job->pod != pod)
        BREACH(fleet, "%s was sent to two pods", task->name);
    if (!reached && job->pod != NULL && is_alive(fleet, job->pod) && !job->ended)
        BREACH(fleet, "%s was given up while its pod lived", task->name);
    job->followed = true;
    if (task->cancel)
        cancel(fleet, job);
}

static void forget(void *context, const char *uid)
{
    struct fleet *fleet = context;
    struct fleet_job *job = find_job(fleet, uid);
    vector_push(&fleet->forgotten, arena_text(&fleet->arena, uid));
    if (job != NULL && job->followed)
        cancel(fleet, job);
}

void fleet_link(struct fleet *fleet, struct manager *manager)
{
    fleet->prepared = fleet->setup_told = false;
    VECTOR_FOR_EACH (struct fleet_pod, pod, &fleet->pods)
        pod->attached = pod->greeted = false;
    VECTOR_FOR_EACH (struct fleet_job, job, &fleet->jobs)
        job->followed = job->end_told = job->output_told = false;
    manager_link_runners(manager, (struct runner_link){.prepare = prepare,
                                                       .attach = attach,
                                                       .detach = detach,
                                                       .run = run,
                                                       .forget = forget,
                                                       .context = fleet});
}

static void start_pod(struct fleet *fleet, const struct json *stored)
{
    struct fleet_pod *pod = ARENA_NEW(&fleet->arena, struct fleet_pod, 1);
    const struct json *labels = json_at(stored, "metadata.labels");
    const struct json *group = store_get(&fleet->server->store, TYPE_RUNNER_GROUP, NULL,
                                         json_text(json_get(labels, LABEL_RUNNER_GROUP)));
    *pod = (struct fleet_pod){
        .uid = tree_text(stored, "metadata.uid"),
        .namespace = tree_text(stored, "metadata.namespace"),
        .name = tree_text(stored, "metadata.name"),
        .image = tree_text(runner_main_container(json_get(stored, "spec")), "image"),
        .first = stored,
        .reusable = json_bool(json_at(group, "spec.reusePods"), false)};
    vector_push(&fleet->pods, pod);
    send(fleet, METHOD_PATCH, pod, "",
         tree_yaml(&fleet->arena, "{metadata: {finalizers: [" HOLD "]}}"));
    if (text_equal(pod->image, "crashing"))
        fleet_crash(fleet, pod);
    else
        send(fleet, METHOD_PATCH, pod, "/status",
             text_equal(pod->image, "unpullable")
                 ? tree_yaml(&fleet->arena, UNPULLABLE, main_name(pod))
                 : tree_yaml(&fleet->arena, RUNNING, main_name(pod)));
}

static bool step_kubelet(struct fleet *fleet)
{
    MAP_FOR_EACH (const struct version, version, &fleet->server->store.current[TYPE_POD]) {
        const struct json *stored = version->object;
        if (version->deleted ||
            json_get(json_at(stored, "metadata.labels"), LABEL_RUNNER_GROUP) == NULL ||
            find_pod(fleet, tree_text(stored, "metadata.uid")) != NULL)
            continue;
        start_pod(fleet, stored);
        return true;
    }
    VECTOR_FOR_EACH (struct fleet_pod, pod, &fleet->pods) {
        const struct json *stored = pod->gone ? NULL : fleet_stored(fleet, pod);
        pod->gone = stored == NULL;
        bool failed = text_equal(tree_text(stored, "status.phase"), "Failed");
        bool goes = json_at(stored, "metadata.deletionTimestamp") != NULL &&
                    (failed || !fleet->slow_to_stop);
        if (!goes && (pod->dead || (stored != NULL && !failed)))
            continue;
        if (goes)
            send(fleet, METHOD_PATCH, pod, "",
                 tree_yaml(&fleet->arena, "{metadata: {finalizers: null}}"));
        pod->dead = true;
        if (pod->job != NULL)
            fleet_end(fleet, pod->job, RUNNER_LOST, -1);
        return true;
    }
    return false;
}

static bool tell(struct manager *manager, bool *told, struct runner_news news)
{
    news.message = news.kind == RUNNER_NEWS_POD_UNREACHABLE ? "no route to it" : "";
    *told = true;
    manager_runner_news(manager, &news);
    return true;
}

static bool step_job(struct fleet *fleet, struct manager *manager, struct fleet_job *job)
{
    bool stops = job->end.outcome == RUNNER_CANCELED && !fleet->slow_to_stop;
    if (!job->ended && (stops || job->deadline <= fleet->server->now)) {
        fleet_end(fleet, job, stops ? RUNNER_CANCELED : RUNNER_TIMED_OUT, EXIT_TERMINATED);
        return true;
    }
    /* The relay learns that a pod has died only from the core. */
    if (!job->followed || !job->ended || (job->pod != NULL && job->pod->dead && job->pod->attached))
        return false;
    struct runner_news news = job->end;
    news.job_uid = job->uid;
    news.output = fleet->output;
    news.kind = job->end_told ? RUNNER_NEWS_OUTPUT : RUNNER_NEWS_ENDED;
    if (!job->end_told)
        return tell(manager, &job->end_told, news);
    return !job->output_told && !fleet->uploads_stall && tell(manager, &job->output_told, news);
}

bool fleet_step(struct fleet *fleet, struct manager *manager)
{
    if (fleet->prepared && !fleet->setup_told)
        return tell(
            manager, &fleet->setup_told,
            (struct runner_news){
                .kind = RUNNER_NEWS_SETUP,
                .setup = {"executor", fleet->authority == NULL ? "authority" : fleet->authority}});
    if ((fleet->prepared || fleet->pods.count > 0) && step_kubelet(fleet))
        return true;
    VECTOR_FOR_EACH (struct fleet_pod, pod, &fleet->pods) {
        if (pod->attached && !pod->greeted && !pod->dead)
            return tell(manager, &pod->greeted,
                        (struct runner_news){.kind = text_equal(pod->image, "unreachable")
                                                         ? RUNNER_NEWS_POD_UNREACHABLE
                                                         : RUNNER_NEWS_POD_READY,
                                             .pod_uid = pod->uid,
                                             .job_uid = pod->job == NULL ? NULL : pod->job->uid,
                                             .finished_at =
                                                 pod->job == NULL ? 0 : pod->job->end.finished_at});
    }
    VECTOR_FOR_EACH (struct fleet_job, job, &fleet->jobs)
        if (step_job(fleet, manager, job))
            return true;
    return false;
}

int64_t fleet_next_wake(const struct fleet *fleet)
{
    int64_t wake = TIME_NEVER;
    VECTOR_FOR_EACH (const struct fleet_job, job, &fleet->started)
        wake = job->ended ? wake : MIN_OF(wake, job->deadline);
    return wake;
}
