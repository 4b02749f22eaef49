/*
 * What explain says is true in random worlds: the real scheduler is the judge. SEEDS=N plays more
 * of them, and SEED=N starts at that one.
 */
#include <inttypes.h>
#include <stdio.h>

#include "harness/action.h"
#include "harness/configuration.h"
#include "harness/driver.h"
#include "harness/oracle.h"
#include "harness/tree.h"
#include "harness/world.h"
#include "sluice/api/quantity.h"
#include "support/unit.h"

enum { QUICK_SEEDS = 8, FIRST_JOBS = 12, TURNS = 10, ALWAYS = 100, MOST_ROUNDS = 60 };

static const struct world_case {
    const char *name, *configuration;
    bool preemption;
} world_cases[] = {
    {"admission", "{}", false},
    {"preemption", "{}", true},
    {"fair sharing",
     "{fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}",
     true},
};

struct score {
    size_t blocked, with_remedy, remedies_made, too_small, foreseen, blocked_while_down;
};

struct trial {
    struct world world;
    struct driver *driver;
    struct config *config;
    struct arena arena;
    struct json *admitted; /* a member for each Job that has had quota since this was emptied */
    struct score *score;
    struct error error;
};

static const char *text_of(const struct json *object, const char *key)
{
    return json_text(json_get(object, key));
}

static void note_admission(void *context, const struct version *change)
{
    const char *job =
        text_of(json_first(json_at(change->object, "metadata.ownerReferences")), "name");
    if (change->type == TYPE_WORKLOAD && job != NULL && !change->deleted &&
        json_at(change->object, "status.admission") != NULL &&
        (change->previous == NULL || json_at(change->previous->object, "status.admission") == NULL))
        json_put_bool(((struct trial *)context)->admitted, job, true);
}

static bool come_to_rest(struct trial *trial)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!driver_advance(trial->driver, 10 * SECOND, &trial->error))
            return false;
        size_t changes = trial->world.server->store.history.count;
        if (!world_run_controllers(&trial->world, ALWAYS) &&
            trial->world.server->store.history.count == changes)
            return true;
    }
    return error_set(&trial->error, "the world does not come to rest");
}

/* As the plugin makes one while the manager is down. */
static struct manager *load_core(const struct trial *trial)
{
    const struct settings *settings = &trial->config->settings;
    const struct store *store = &trial->world.server->store;
    struct manager *core = manager_new(settings, NULL);
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_followed(settings, id);
        if (kind == NULL)
            continue;
        enum type_id type = type_of_kind(kind->name);
        struct vector objects = type == TYPE_COUNT ? (struct vector){0} : store_list(store, type);
        manager_list_begin(core, id);
        VECTOR_FOR_EACH (const struct json, object, &objects)
            if (store_selects(object, kind->label_selector, kind->field_selector))
                manager_list_item(core, id, object);
        manager_list_end(core, id, store->history.count);
        vector_release(&objects);
    }
    while (manager_run(core, trial->world.server->now) <= trial->world.server->now) {
    }
    return core;
}

static void keep_pending(void *jobs, const struct json *job)
{
    if (text_equal(text_of(job, "state"), "Pending") && text_equal(text_of(job, "kind"), "Job"))
        json_put(jobs, NULL, job);
}

static const struct json *list_pending(struct trial *trial, struct manager *core)
{
    struct json *jobs = json_new(&trial->arena, JSON_ARRAY);
    struct explainer explainer = manager_explainer(core);
    explain_each_job(&explainer, &(struct job_filter){0}, keep_pending, jobs);
    return jobs;
}

static const struct json *explain(struct trial *trial, struct manager *core, const char *job)
{
    struct explainer explainer = manager_explainer(core);
    return explain_object(&explainer, &(struct question){"Job", "default", job, true},
                          &trial->arena);
}

static bool refute(struct trial *trial, const char *fault, const struct json *answer)
{
    world_note(&trial->world, "# %s", tree_show(&trial->arena, answer));
    return error_set(&trial->error, "%s", fault);
}

static void act(struct trial *trial, const char *verb, const char *shorthand)
{
    struct actor actor = {.api = apiserver_api(trial->world.server), .arena = &trial->arena};
    world_note(&trial->world, "- %s: %s", verb, shorthand);
    ck_assert_msg(
        action_perform(&actor, verb, tree_yaml(&trial->arena, "%s", shorthand), &trial->error),
        "%s: %s", shorthand, trial->error.message);
}

static struct json *named(const struct json *items, const char *name)
{
    JSON_FOR_EACH (item, items)
        if (text_equal(text_of(item, "name"), name))
            return (struct json *)item;
    return NULL;
}

/* All of one object's changes go in one write, as an admin would make them. */
static void change_quota(struct trial *trial, const struct json *remedy, quantity less)
{
    struct json *specs = json_new(&trial->arena, JSON_OBJECT);
    JSON_FOR_EACH (change, json_get(remedy, "changes")) {
        bool cohort = text_equal(text_of(change, "kind"), "Cohort");
        const char *name = text_of(change, "name"), *resource = text_of(change, "resource");
        const char *subject =
            arena_format(&trial->arena, "%s: %s", cohort ? "cohort" : "clusterQueue", name);
        const struct json *object = store_get(
            &trial->world.server->store, cohort ? TYPE_COHORT : TYPE_CLUSTER_QUEUE, NULL, name);
        if (json_get(specs, subject) == NULL)
            json_put(specs, subject, json_at(object, "spec.resourceGroups"));
        quantity to;
        ck_assert(quantity_decode(json_get(change, "to"), &to, &trial->error));
        JSON_FOR_EACH (group, json_get(specs, subject)) {
            const struct json *flavor =
                named(json_get(group, "flavors"), text_of(change, "flavor"));
            struct json *quota = named(json_get(flavor, "resources"), resource);
            if (quota != NULL)
                json_put_text(quota, text_of(remedy, "type"),
                              quantity_format(to - less, resource).text);
        }
    }
    JSON_FOR_EACH (groups, specs)
        act(trial, "patch",
            arena_format(&trial->arena, "{%s, spec: {resourceGroups: %s}}", groups->key,
                         tree_show(&trial->arena, groups)));
}

static void make_change(struct trial *trial, const struct json *answer, const struct json *remedy)
{
    static const struct {
        const char *type, *word, *subject, *key;
    } edits[] = {
        {"parallelism", "job", "name", "parallelism"},
        {"priorityClass", "job", "name", "priority"},
        {"queueingStrategy", "clusterQueue", "clusterQueue", "strategy"},
        {"preemption.reclaimWithinCohort", "clusterQueue", "clusterQueue", "reclaim"},
        {"preemption.withinClusterQueue", "clusterQueue", "clusterQueue", "within"},
    };
    change_quota(trial, remedy, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(edits); i++) {
        if (!text_equal(text_of(remedy, "type"), edits[i].type))
            continue;
        const char *value = json_get(remedy, "value")->text;
        act(trial, "patch",
            arena_format(&trial->arena, "{%s: %s, %s}", edits[i].word,
                         text_of(answer, edits[i].subject),
                         i == 0 ? arena_format(&trial->arena, "spec: {parallelism: %s}", value)
                                : arena_format(&trial->arena, "%s: %s", edits[i].key, value)));
    }
}

static const struct json *pick(struct trial *trial, const struct json *items)
{
    const struct json *item = json_first(items);
    for (size_t skip = item ? dice_roll(&trial->world.dice, json_count(items)) : 0; skip > 0;
         skip--)
        item = item->next;
    return item;
}

static bool waits_for_quota(const struct json *job)
{
    const char *blocker = text_of(job, "blocker");
    return text_equal(blocker, "Quota") || text_equal(blocker, "JobAhead");
}

/* Also: each waiting job has a blocker, and a core that only has the objects says the same. */
static bool gather_remedies(struct trial *trial, struct json *answers)
{
    struct manager *leader = driver_manager(trial->driver), *follower = load_core(trial);
    size_t writes = driver_writes(trial->driver);
    bool ok = true;
    JSON_FOR_EACH (job, list_pending(trial, leader)) {
        const struct json *answer = explain(trial, leader, text_of(job, "name"));
        const char *blocker = text_of(answer, "blocker");
        if (blocker == NULL || !text_equal(blocker, text_of(job, "blocker")))
            ok = refute(trial, "it waits at rest, but has no blocker, or not list's", answer);
        else if (!text_equal(blocker,
                             text_of(explain(trial, follower, text_of(job, "name")), "blocker")))
            ok = refute(trial, "the objects alone give another blocker", answer);
        trial->score->blocked += waits_for_quota(answer);
        if (json_count(json_get(answer, "remedies")) == 0)
            continue;
        trial->score->with_remedy += waits_for_quota(answer);
        json_put(answers, NULL, answer);
    }
    manager_free(follower);
    return ok && driver_run_until_idle(trial->driver, &trial->error) &&
           (driver_writes(trial->driver) == writes ||
            error_set(&trial->error, "explaining caused %s", driver_last_write(trial->driver)));
}

static bool try_a_remedy(struct trial *trial)
{
    struct json *answers = json_new(&trial->arena, JSON_ARRAY);
    if (!gather_remedies(trial, answers))
        return false;
    const struct json *answer = pick(trial, answers);
    const struct json *remedy = pick(trial, json_get(answer, "remedies"));
    if (remedy == NULL)
        return true;
    trial->admitted = json_new(&trial->arena, JSON_OBJECT);
    bool short_of_it = !trial->world.preemption && json_count(json_get(remedy, "changes")) == 1 &&
                       dice_chance(&trial->world.dice, 30);
    if (short_of_it)
        change_quota(trial, remedy, QUANTITY_ONE);
    else
        make_change(trial, answer, remedy);
    ++*(short_of_it ? &trial->score->too_small : &trial->score->remedies_made);
    if (!come_to_rest(trial))
        return false;
    return (json_get(trial->admitted, text_of(answer, "name")) == NULL) == short_of_it ||
           refute(trial, short_of_it ? "less would have done" : "the change did not admit it",
                  answer);
}

/* The manager would first suspend these, which is a wait of another sort. */
static void drop_unsuspended_arrivals(struct trial *trial)
{
    const struct store *store = &trial->world.server->store;
    struct vector jobs = store_list(store, TYPE_JOB);
    VECTOR_FOR_EACH (const struct json, job, &jobs)
        if (oracle_job_runs(job) && oracle_workload_of(store, job) == NULL)
            act(trial, "delete",
                arena_format(&trial->arena, "{job: %s}", tree_text(job, "metadata.name")));
    vector_release(&jobs);
}

static bool foresee_a_restart(struct trial *trial)
{
    world_note(&trial->world, "- manager: kill");
    driver_kill(trial->driver);
    for (unsigned count = 1 + dice_roll(&trial->world.dice, 4); count > 0; count--)
        world_submit_job(&trial->world);
    drop_unsuspended_arrivals(trial);
    struct manager *core = load_core(trial);
    const struct json *jobs = list_pending(trial, core);
    manager_free(core);
    trial->admitted = json_new(&trial->arena, JSON_OBJECT);
    world_note(&trial->world, "- manager: start");
    driver_start(trial->driver, &trial->config->settings);
    if (!come_to_rest(trial))
        return false;
    JSON_FOR_EACH (job, jobs) {
        bool admitted = json_get(trial->admitted, text_of(job, "name")) != NULL;
        bool fits = text_equal(text_of(job, "reason"), "fits now");
        trial->score->foreseen += fits;
        trial->score->blocked_while_down += json_get(job, "blocker") != NULL;
        if (admitted && json_get(job, "blocker") != NULL)
            return refute(trial, "it was given a blocker, and the scheduler admitted it", job);
        /* Where there is preemption, another may take its quota before that is stored. */
        if (fits && !admitted && !trial->world.preemption)
            return refute(trial, "it was said to fit, and was not admitted", job);
    }
    return true;
}

static bool play(struct trial *trial)
{
    struct world *world = &trial->world;
    world_populate(world);
    driver_start(trial->driver, &trial->config->settings);
    for (int i = 0; i < FIRST_JOBS; i++)
        world_submit_job(world);
    for (int turn = 0; turn < TURNS; turn++) {
        if (dice_chance(&world->dice, 25))
            world_edit_queues(world);
        if (dice_chance(&world->dice, 50))
            world_end_job(world);
        if (!come_to_rest(trial) || !try_a_remedy(trial) || !foresee_a_restart(trial))
            return false;
    }
    return true;
}

static bool play_seed(const struct schemas *schemas, const struct world_case *c, int64_t seed,
                      struct score *score, bool show_steps)
{
    struct apiserver *server = apiserver_new(schemas);
    struct trial trial = {.world = {.server = server, .dice = {~(uint64_t)seed}},
                          .driver = driver_new(server, (struct driver_options){0}),
                          .score = score};
    trial.world.preemption = c->preemption;
    trial.admitted = json_new(&trial.arena, JSON_OBJECT);
    struct json *fields = tree_yaml(&trial.arena, "%s", c->configuration);
    tree_default(fields, "{waitForPodsReady: {timeout: 1000h}}");
    trial.config = configuration_parse(fields, &trial.error);
    ck_assert_msg(trial.config != NULL, "%s", trial.error.message);
    server->on_change = note_admission;
    server->context = &trial;
    bool passed = play(&trial);
    if (!passed)
        (void)fprintf(stderr, "%sCK_RUN_CASE='%s' SEED=%" PRId64 ": %s\n",
                      show_steps ? buffer_text(&trial.world.trace) : "", c->name, seed,
                      trial.error.message);
    driver_free(trial.driver);
    buffer_release(&trial.world.trace);
    apiserver_free(server);
    config_free(trial.config);
    arena_release(&trial.arena);
    return passed;
}

START_TEST(explain_is_true)
{
    const struct world_case *c = &world_cases[_i];
    struct schemas *schemas = schemas_new();
    struct score score = {0};
    int64_t first = 1, count = QUICK_SEEDS;
    if (text_to_int64(getenv("SEED"), &first))
        count = 1;
    text_to_int64(getenv("SEEDS"), &count);
    int failures = 0;
    for (int64_t seed = first; seed < first + count; seed++)
        failures += !play_seed(schemas, c, seed, &score, count == 1);
    schemas_free(schemas);
    printf("%s: %zu of %zu waits for quota had a remedy; made %zu, and %zu one short; foresaw %zu "
           "admissions and %zu waits\n",
           c->name, score.with_remedy, score.blocked, score.remedies_made, score.too_small,
           score.foreseen, score.blocked_while_down);
    (void)fflush(stdout);
    ck_assert_msg(failures == 0, "%s: %d seeds failed", c->name, failures);
    ck_assert_msg(count < QUICK_SEEDS ||
                      (score.remedies_made > 0 && score.foreseen > 0 &&
                       score.blocked_while_down > 0 && 10 * score.with_remedy > 8 * score.blocked),
                  "%s: too little to judge", c->name);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("explain is true");
    for (int i = 0; i < (int)ARRAY_LENGTH(world_cases); i++) {
        TCase *tcase = unit_case(suite, world_cases[i].name);
        if (getenv("SEEDS") != NULL)
            tcase_set_timeout(tcase, 0);
        tcase_add_loop_test(tcase, explain_is_true, i, i + 1);
    }
    return suite;
}
