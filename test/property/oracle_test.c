/* The oracle can fail: here the test plays a manager that breaks one promise at a time. */
#include "harness/action.h"
#include "harness/apiserver.h"
#include "harness/oracle.h"
#include "harness/tree.h"
#include "support/unit.h"

#define CONDITION(type)                                                                            \
    "{type: " type ", status: 'True', reason: Test, message: '', lastTransitionTime: $now}"
#define ADMIT(job, queue, cpu)                                                                     \
    "{patch: {workloadOf: " job ", status: {admission: {clusterQueue: " queue ","                  \
    " podSetAssignments: [{name: main, count: 1, flavors: {cpu: fast}, resourceUsage: {cpu: " cpu  \
    "}}]}, conditions: [" CONDITION("Admitted") "]}}}, "
#define MARK(job, type)                                                                            \
    "{patch: {workloadOf: " job ", status: {conditions: [" CONDITION(type) "]}}}, "
#define START(job, pool)                                                                           \
    "{patch: {job: " job ", suspend: false, pod: {nodeSelector: {pool: " pool "}},"                \
    " spec: {template: {metadata: {labels: {kueue.x-k8s.io/podset: main}}}}}}, "
#define RELEASE(job) "{patch: {workloadOf: " job ", status: {admission: null}}}, "
#define JOB(name, queue, cpu) "{submit: {job: " name ", queue: " queue ", cpu: " cpu "}}, "
#define RUN(name, queue, cpu) JOB(name, queue, cpu) ADMIT(name, queue, cpu) START(name, "fast")
#define EDIT(fields) "{patch: {" fields "}}, {caughtUp: {}}, "
#define PREEMPTS(job) MARK(job, "sluice.dev/Preempting")

static bool check_victims(const struct oracle *oracle, struct error *error)
{
    return oracle_check_victims(oracle, NULL, error);
}

/* The owner has 2 cpu, and lends them to the guest, who has none. */
static const char queues[] =
    "[{create: {flavor: fast}},"
    " {create: {queue: owner, cohort: all, quota: {fast: {cpu: 2}}, reclaim: Any}},"
    " {patch: {queue: owner, status: {state: Active}}},"
    " {create: {queue: guest, cohort: all, quota: {fast: {cpu: 0}}}},"
    " {patch: {queue: guest, status: {state: Active}}}, {caughtUp: {}}]";

static const struct breach {
    const char *name, *steps;
    bool (*check)(const struct oracle *oracle, struct error *error);
    const char *want; /* part of the message; NULL if nothing is wrong */
} breaches[] = {
    {"borrows what is there", RUN("a", "guest", "2"), NULL, NULL},
    {"borrows too much", RUN("a", "guest", "2") RUN("b", "owner", "1"), NULL, "past a limit"},
    {"passes a borrowing limit",
     EDIT("queue: guest, quota: {fast: {cpu: {nominalQuota: 0, borrowingLimit: 1}}}")
         RUN("a", "guest", "2"),
     NULL, "past a limit"},
    {"passes a lending limit",
     EDIT("queue: owner, quota: {fast: {cpu: {nominalQuota: 2, lendingLimit: 1}}}")
         RUN("a", "guest", "2"),
     NULL, "past a limit"},
    {"borrows from a Frozen queue",
     EDIT("queue: owner, quota: {fast: {cpu: 2}, slow: {cpu: 2}}") RUN("a", "guest", "1"), NULL,
     "past a limit"},
    {"lags behind an edit", "{patch: {queue: owner, stop: Hold}}, " RUN("a", "owner", "1"), NULL,
     NULL},
    {"ignores an edit", EDIT("queue: owner, stop: Hold") RUN("a", "owner", "1"), NULL,
     "not active"},
    {"charges too little", JOB("a", "owner", "2") ADMIT("a", "owner", "1"), NULL, "do not suit"},
    {"starts early", JOB("a", "owner", "1") START("a", "fast"), NULL, "without admission"},
    {"starts elsewhere", JOB("a", "owner", "1") ADMIT("a", "owner", "1") START("a", "slow"), NULL,
     "other nodes"},
    {"releases a running Job", RUN("a", "owner", "1") RELEASE("a"), NULL, "while its job runs"},
    {"releases before the pods stop",
     RUN("a", "owner",
         "1") "{create: {pod: p, of: a}}, {patch: {job: a, suspend: true}}, " RELEASE("a"),
     NULL, "before its pods"},
    {"rests with nothing to do", "", oracle_check_rest, NULL},
    {"misses a wake-up", JOB("a", "guest", "2"), oracle_check_rest, "left waiting"},
    {"does not start", JOB("a", "owner", "1") ADMIT("a", "owner", "1"), oracle_check_rest,
     "does not run"},
    {"does not reclaim", RUN("a", "guest", "2") JOB("b", "owner", "1"), oracle_check_rest,
     "nominal quota"},
    {"shows stale counts", RUN("a", "owner", "1"), oracle_check_rest, "reservingWorkloads 0"},
    {"takes one victim",
     RUN("a", "guest", "1") RUN("b", "guest", "1") JOB("c", "owner", "1") MARK("a", "Preempted")
         PREEMPTS("c"),
     check_victims, NULL},
    {"takes a needless victim",
     RUN("a", "guest", "1") RUN("b", "guest", "1") JOB("c", "owner", "1") MARK("a", "Preempted")
         MARK("b", "Preempted") PREEMPTS("c"),
     check_victims, "needless"},
    {"preempts against the policy",
     RUN("a", "owner", "2") JOB("b", "owner", "1") MARK("a", "Preempted") PREEMPTS("b"),
     check_victims, "no policy"},
    {"preempts for nobody", RUN("a", "guest", "1") MARK("a", "Preempted"), check_victims,
     "no preemptor"},
};

static void perform(struct actor *actor, const char *verb, const struct json *shorthand)
{
    struct error error = {0};
    ck_assert_msg(action_perform(actor, verb, shorthand, &error), "%s", error.message);
}

static void submit(struct actor *actor, const struct json *job)
{
    perform(actor, "create", job);
    const char *name = tree_text(job, "job");
    perform(actor, "create",
            tree_yaml(actor->arena,
                      "{workload: %s, queue: %s, cpu: %s, metadata: {ownerReferences:"
                      " [{apiVersion: batch/v1, kind: Job, name: %s, uid: '%s'}]}}",
                      name, tree_text(job, "queue"), json_get(job, "cpu")->text, name,
                      tree_text(actor->created, "metadata.uid")));
}

static void play(struct actor *actor, struct oracle *oracle, const struct json *steps)
{
    JSON_FOR_EACH (step, steps) {
        if (text_equal(step->first->key, "caughtUp"))
            oracle_caught_up(oracle);
        else if (text_equal(step->first->key, "submit"))
            submit(actor, step->first);
        else
            perform(actor, step->first->key, step->first);
    }
}

START_TEST(oracle_names_the_breach)
{
    const struct breach *c = &breaches[_i];
    struct schemas *schemas = schemas_new();
    struct arena arena = {0};
    struct error error = {0};
    struct apiserver *server = apiserver_new(schemas);
    struct oracle oracle = {.store = &server->store, .tally = &(struct oracle_tally){0}};
    server->on_change = oracle_notice;
    server->context = &oracle;
    struct actor actor = {.api = apiserver_api(server), .arena = &arena};
    play(&actor, &oracle, tree_yaml(actor.arena, "%s", queues));
    play(&actor, &oracle, tree_yaml(actor.arena, "[%s]", c->steps));
    error = oracle.fault;
    if (c->check != NULL && error.message[0] == '\0')
        c->check(&oracle, &error);
    ck_assert_msg(c->want == NULL ? error.message[0] == '\0'
                                  : strstr(error.message, c->want) != NULL,
                  "%s: got '%s'", c->name, error.message);
    oracle_release(&oracle);
    apiserver_free(server);
    schemas_free(schemas);
    arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("oracle");
    UNIT_ADD_TABLE(unit_case(suite, "breaches"), oracle_names_the_breach, breaches);
    return suite;
}
