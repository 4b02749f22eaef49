/* Acts on, and looks at, runner pods and their jobs, whose names a scenario cannot know. */
#include "fleet_step.h"

#include "harness/tree.h"
#include "match.h"

static const char *const keys =
    "end code kill crash store uploads stopping authority started running "
    "pods made forgotten pod workloads";

static void put_count(struct json *found, const char *key, size_t count)
{
    json_put_int(found, key, (int64_t)count);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool holds(const struct fleet *fleet, const struct json *step, struct arena *arena,
                  struct error *error)
{
    struct json *found = tree_yaml(arena, "{started: [], running: [], workloads: []}");
    struct vector running = {0};
    VECTOR_FOR_EACH (const struct fleet_job, job, &fleet->started) {
        json_put_text(json_open_array(found, "started"), NULL, job->name);
        if (!job->ended)
            vector_push(&running, (char *)job->name);
    }
    vector_sort(&running, compare_texts);
    VECTOR_FOR_EACH (const char, name, &running)
        json_put_text(json_open_array(found, "running"), NULL, name);
    vector_release(&running);
    size_t pods = 0;
    VECTOR_FOR_EACH (const struct fleet_pod, pod, &fleet->pods) {
        if (fleet_stored(fleet, pod) == NULL)
            continue;
        pods++;
        json_put(found, "pod", fleet_stored(fleet, pod));
    }
    put_count(found, "pods", pods);
    put_count(found, "made", fleet->pods.count);
    put_count(found, "forgotten", fleet->forgotten.count);
    struct vector workloads = store_list(&fleet->server->store, TYPE_WORKLOAD);
    VECTOR_FOR_EACH (const struct json, workload, &workloads)
        if (tree_find(json_at(workload, "metadata.ownerReferences"), "kind", "JobRunnerGroup") !=
            NULL)
            json_put(json_open_array(found, "workloads"), NULL, workload);
    vector_release(&workloads);

    struct json *wanted = json_copy(arena, step);
    static const char *const actions[] = {"end",   "code",    "kill",     "crash",
                                          "store", "uploads", "stopping", "authority"};
    for (size_t i = 0; i < ARRAY_LENGTH(actions); i++)
        json_remove(wanted, actions[i]);
    return match_subset(wanted, found, error);
}

static bool act_on_job(struct fleet *fleet, const struct json *step, const struct json *action,
                       struct error *error)
{
    struct fleet_job *job = fleet_running(fleet, action->text);
    if (job == NULL)
        return error_set(error, "%s is not running", action->text);
    if (text_equal(action->key, "end"))
        fleet_end(fleet, job, RUNNER_EXITED, (int)json_int(json_get(step, "code"), 0));
    else
        (text_equal(action->key, "kill") ? fleet_delete : fleet_crash)(fleet, job->pod);
    return true;
}

bool fleet_step_play(struct fleet *fleet, const struct json *step, struct error *error)
{
    struct arena arena = {0};
    bool held = tree_check_keys(step, keys, error) && holds(fleet, step, &arena, error);
    arena_release(&arena);
    JSON_FOR_EACH (member, held ? step : NULL) {
        const char *key = member->key;
        if (text_equal(key, "end") || text_equal(key, "kill") || text_equal(key, "crash"))
            return act_on_job(fleet, step, member, error);
        if (text_equal(key, "store"))
            fleet->output =
                text_equal(member->text, "none") ? RUNNER_OUTPUT_NOT_KEPT : RUNNER_OUTPUT_FAILED;
        if (text_equal(key, "uploads"))
            fleet->uploads_stall = text_equal(member->text, "slow");
        if (text_equal(key, "stopping"))
            fleet->slow_to_stop = text_equal(member->text, "slow");
        if (text_equal(key, "authority")) {
            fleet->authority = arena_text(&fleet->arena, member->text);
            fleet->setup_told = false;
        }
    }
    return held;
}
