/* The Lease's rules on a made-up clock, and an election against a scripted server. */
#include "kube/peer.h"
#include "sluice/kube/election.h"

#define HELD(holder, renewed)                                                                      \
    "{\"metadata\": {\"resourceVersion\": \"7\", \"labels\": {\"a\": \"b\"}}, \"spec\": {"         \
    "\"holderIdentity\": \"" holder "\", \"leaseDurationSeconds\": 30, \"leaseTransitions\": 4, "  \
    "\"acquireTime\": \"then\", \"renewTime\": \"" renewed "\"}}"
#define LEASES "/apis/coordination.k8s.io/v1/namespaces/ns/leases"
#define ANSWER(start, status, body) peer_answer(peer_expect(&rig.peer, start), status, body)
#define READ "GET " LEASES "/lock "
#define WRITE "PUT " LEASES "/lock "

static const struct lease_settings settings = {
    "ns", "lock", "me", 14500 * MILLISECOND, 10 * SECOND, 20 * MILLISECOND};

static void observe(struct lease *lease, const char *text, int64_t seconds)
{
    struct arena arena = {0};
    struct error error;
    lease_observe(lease, text ? json_parse(&arena, text, strlen(text), &error) : NULL,
                  seconds * SECOND);
    arena_release(&arena);
}

/* One sight at 100 s, and one at 110 s. NULL is no Lease. */
static const struct expiry_case {
    const char *name, *first, *second;
    int64_t free_at;
} expiry_cases[] = {
    {"never there", NULL, NULL, 0},
    {"unchanged, whatever time it states", HELD("it", "1999"), HELD("it", "1999"), 130},
    {"renewed", HELD("it", "1"), HELD("it", "2"), 140},
    {"freed", HELD("it", "1"), HELD("", "2"), 0},
    {"ours", HELD("it", "1"), HELD("me", "2"), 0},
    {"deleted under its holder", HELD("it", "1"), NULL, 140},
};

START_TEST(a_lease_expires_by_the_local_clock)
{
    const struct expiry_case *c = &expiry_cases[_i];
    struct lease lease = {.settings = settings};
    observe(&lease, c->first, 100);
    observe(&lease, c->second, 110);
    ck_assert_msg(lease_free_at(&lease) == c->free_at * SECOND, "%s", c->name);
    lease_release(&lease);
}
END_TEST

static const struct write_case {
    const char *seen;
    void (*write)(const struct lease *, int64_t, struct buffer *);
    const char *want[4];
} write_cases[] = {
    {NULL,
     lease_write_claim,
     {"\"name\":\"lock\"", "Identity\":\"me\"", "Transitions\":0", "Seconds\":15"}},
    {HELD("it", "1"),
     lease_write_claim,
     {"Version\":\"7\"", "Identity\":\"me\"", "Transitions\":5", "acquireTime\":\"1970"}},
    {HELD("me", "1"),
     lease_write_claim,
     {"\"a\":\"b\"", "renewTime\":\"1970", "Transitions\":4", "acquireTime\":\"then"}},
    {HELD("me", "1"),
     lease_write_surrender,
     {"Version\":\"7\"", "Identity\":\"\"", "Transitions\":4", "\"kind\":\"Lease\""}},
};

START_TEST(a_write_is_guarded_and_keeps_what_is_not_ours)
{
    const struct write_case *c = &write_cases[_i];
    struct lease lease = {.settings = settings};
    struct buffer text = {0};
    observe(&lease, c->seen, 1);
    c->write(&lease, SECOND, &text);
    for (size_t i = 0; i < ARRAY_LENGTH(c->want); i++)
        ASSERT_HOLDS(text.data, c->want[i]);
    buffer_release(&text);
    lease_release(&lease);
}
END_TEST

struct rig {
    struct peer peer;
    struct election *election;
    int wins;
    struct error loss;
};

static void count_win(void *rig)
{
    ((struct rig *)rig)->wins++;
}

static void keep_loss(void *rig, const char *cause)
{
    error_set(&((struct rig *)rig)->loss, "%s", cause);
}

static void start(struct rig *rig, int64_t renew_deadline)
{
    *rig = (struct rig){0};
    peer_start(&rig->peer);
    struct election_options options = {settings, count_win, keep_loss, rig};
    options.lease.renew_deadline = renew_deadline;
    rig->election = election_new(rig->peer.kube, &options);
}

static void win(struct rig *rig, int64_t renew_deadline)
{
    start(rig, renew_deadline);
    peer_answer(peer_expect(&rig->peer, READ), "404 None", "");
    peer_answer(peer_expect(&rig->peer, "POST " LEASES " "), "201 Made", HELD("me", "1"));
    RUN_UNTIL(rig->wins > 0);
    ck_assert(kube_leads(rig->peer.kube));
}

static void finish(struct rig *rig, const char *loss)
{
    RUN_UNTIL(election_is_over(rig->election));
    ck_assert(!kube_leads(rig->peer.kube));
    ck_assert_str_eq(rig->loss.message, loss);
    ck_assert_int_eq(rig->wins, 1);
    election_free(rig->election);
    peer_stop(&rig->peer);
}

START_TEST(a_standby_claims_only_a_free_lease_and_leads_only_once_that_is_stored)
{
    struct rig rig;
    start(&rig, 60 * SECOND);
    ANSWER(READ, "200 OK", HELD("it", "1"));
    ANSWER(READ, "200 OK", HELD("", "2"));
    ANSWER(WRITE, "409 Conflict", "");
    ANSWER(READ, "200 OK", HELD("", "3"));
    ANSWER(WRITE, "500 Unknown", "");
    ANSWER(READ, "200 OK", HELD("me", "4"));
    int claim = peer_expect(&rig.peer, WRITE);
    ck_assert(rig.wins == 0 && !kube_leads(rig.peer.kube));
    peer_answer(claim, "200 OK", HELD("me", "5"));
    ANSWER(WRITE, "409 Conflict", "");
    ANSWER(READ, "200 OK", HELD("it", "6"));
    finish(&rig, "its holder was changed");
}
END_TEST

START_TEST(a_leader_that_cannot_renew_stops)
{
    struct rig rig;
    win(&rig, 3 * SECOND);
    finish(&rig, "it was not renewed for 3s");
}
END_TEST

START_TEST(resigning_during_a_renewal_stops_at_once_and_then_frees_the_lease)
{
    struct rig rig;
    win(&rig, 60 * SECOND);
    int renewal = peer_expect(&rig.peer, WRITE);
    election_resign(rig.election);
    peer_answer(renewal, "200 OK", HELD("me", "2"));
    int surrender = peer_expect(&rig.peer, WRITE);
    ck_assert(!kube_leads(rig.peer.kube));
    ASSERT_HOLDS(rig.peer.request.data, "\"holderIdentity\":\"\"");
    peer_answer(surrender, "200 OK", HELD("", "3"));
    finish(&rig, "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("election");
    TCase *tcase = unit_case(suite, "lease");
    UNIT_ADD_TABLE(tcase, a_lease_expires_by_the_local_clock, expiry_cases);
    UNIT_ADD_TABLE(tcase, a_write_is_guarded_and_keeps_what_is_not_ours, write_cases);
    tcase_add_test(tcase, a_standby_claims_only_a_free_lease_and_leads_only_once_that_is_stored);
    tcase_add_test(tcase, a_leader_that_cannot_renew_stops);
    tcase_add_test(tcase, resigning_during_a_renewal_stops_at_once_and_then_frees_the_lease);
    return suite;
}
