/* Calls against a scripted server: what is sent, how failures read, and when credentials renew. */
#include "kube/peer.h"
#include "support/scratch.h"

struct outcome {
    int count, status;
    int64_t retry_after;
    struct error text; /* the reply's "word", or why it failed */
};

static void keep_outcome(void *context, const struct reply *reply)
{
    struct outcome *outcome = context;
    *outcome = (struct outcome){outcome->count + 1, reply->status, reply->retry_after, {""}};
    if (!kube_succeeded(reply))
        kube_explain(reply, &outcome->text);
    else if (reply->body != NULL)
        error_set(&outcome->text, "%s", json_text(json_get(reply->body, "word")));
}

static struct kube_call *call(struct peer *peer, struct outcome *outcome,
                              struct kube_request request)
{
    request.path = "/things";
    request.resource = "things";
    request.done = keep_outcome;
    request.context = outcome;
    *outcome = (struct outcome){0};
    return kube_call(peer->kube, &request);
}

static const struct reply_case {
    const char *status, *body;
    int want_status;
    const char *want_text;
    int64_t want_retry_after;
} reply_cases[] = {
    {"200 OK", "{'word': 'yes'}", 200, "yes", 0},
    {"200 OK", "<html>", 200, "", 0},
    {"403 No", "{'message': 'things is forbidden'}", 403, "missing permission: things is", 0},
    {"401 No", "", 401, "does not accept the credentials", 0},
    {"429 Busy\r\nRetry-After: 7", "later", 429, "answered HTTP 429", 7 * SECOND},
    {"503 Busy\r\nRetry-After: 99999", "{'message': 'no'}", 503, "no (HTTP 503)", 60 * SECOND},
    {"302 Moved\r\nLocation: /elsewhere", "", 302, "answered HTTP 302", 0},
    {"200 OK\r\nContent-Length: 99", "{'word': 'cut'}", 0, "cannot reach the API server at http",
     0},
};

START_TEST(each_reply_is_reported_once)
{
    const struct reply_case *c = &reply_cases[_i];
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    call(&peer, &outcome, (struct kube_request){0});
    peer_answer(peer_expect(&peer, "GET /things "), c->status, c->body);
    RUN_UNTIL(outcome.count > 0);
    peer_stop(&peer);
    ck_assert_int_eq(outcome.count, 1);
    ck_assert_int_eq(outcome.status, c->want_status);
    ck_assert_int_eq(outcome.retry_after, c->want_retry_after);
    ASSERT_HOLDS(outcome.text.message, c->want_text);
}
END_TEST

START_TEST(a_large_patch_goes_at_once_and_its_connection_is_used_again)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    char *body = text_format("{}%2000000s", "");
    call(&peer, &outcome, (struct kube_request){.method = "PATCH", .body = body});
    free(body);
    int connection = peer_expect(&peer, "PATCH /things ");
    ASSERT_HOLDS(peer.request.data, "Content-Type: application/merge-patch+json\r\n");
    ck_assert_ptr_null(strstr(peer.request.data, "Expect:"));
    loopback_send(connection, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");
    RUN_UNTIL(outcome.count > 0);
    call(&peer, &outcome, (struct kube_request){0});
    buffer_clear(&peer.request);
    RUN_UNTIL(!loopback_receive(connection, &peer.request) || peer.request.length > 0);
    ASSERT_HOLDS(buffer_text(&peer.request), "GET /things ");
    peer_stop(&peer);
}
END_TEST

START_TEST(an_outage_is_said_once_and_so_is_its_end)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    for (int i = 0; i < 3; i++) {
        call(&peer, &outcome, (struct kube_request){.patience = 20 * MILLISECOND});
        RUN_UNTIL(outcome.count > 0);
        ASSERT_HOLDS(outcome.text.message, "no answer for 20ms");
    }
    for (int stale; (stale = accept(peer.listener, NULL, NULL)) >= 0;)
        close(stale);
    call(&peer, &outcome, (struct kube_request){0});
    peer_answer(peer_take(&peer), "404 None", "");
    RUN_UNTIL(outcome.count > 0);
    ck_assert_int_eq(peer_count_in_log(&peer, "cannot reach"), 1);
    ck_assert_int_eq(peer_count_in_log(&peer, "answers again"), 1);
    peer_stop(&peer);
}
END_TEST

START_TEST(the_lease_is_checked_when_a_call_is_sent_not_when_it_is_made)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    kube_lead_until(peer.kube, TIME_NEVER);
    call(&peer, &outcome,
         (struct kube_request){.method = "POST", .body = "{}", .needs_lease = true});
    kube_lead_until(peer.kube, system_uptime());
    close(peer_take(&peer));
    RUN_UNTIL(outcome.count > 0);
    ck_assert_str_eq(buffer_text(&peer.request), "");
    ASSERT_HOLDS(outcome.text.message, "does not hold the Lease");
    peer_stop(&peer);
}
END_TEST

START_TEST(a_write_tells_the_server_to_give_up_before_the_lease_can_pass_on)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    kube_lead_until(peer.kube, system_uptime() + 1000 * SECOND);
    kube_set_lease_margin(peer.kube, 400 * SECOND);
    call(&peer, &outcome,
         (struct kube_request){.method = "POST", .body = "{}", .needs_lease = true});
    static const char start[] = "POST /things?timeout=";
    int connection = peer_expect(&peer, start);
    char *unit;
    long timeout = strtol(peer.request.data + strlen(start), &unit, 10);
    ck_assert(text_has_prefix(unit, "ms "));
    ck_assert_msg(timeout > 1000 * 1000L && timeout < 1400 * 1000L, "timeout=%ldms", timeout);
    peer_answer(connection, "200 OK", "{}");
    RUN_UNTIL(outcome.count > 0);
    peer_stop(&peer);
}
END_TEST

START_TEST(a_rotated_token_file_is_read_after_a_401)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    peer.config.token.file = "token";
    scratch_write("token", "old\n");
    call(&peer, &outcome, (struct kube_request){0});
    int connection = peer_take(&peer);
    ASSERT_HOLDS(peer.request.data, "Authorization: Bearer old\r\n");
    scratch_write("token", "new\n");
    peer_answer(connection, "401 No", "");
    peer_answer(peer_take(&peer), "200 OK", "{}");
    ASSERT_HOLDS(peer.request.data, "Authorization: Bearer new\r\n");
    RUN_UNTIL(outcome.count > 0);
    ck_assert_int_eq(outcome.status, 200);
    peer_stop(&peer);
}
END_TEST

#define PRINT(status)                                                                              \
    "echo '{\"kind\": \"ExecCredential\", \"apiVersion\": \"v\", \"status\": {" status "}}'"
#define SHELL_PLUGIN(script)                                                                       \
    &(struct kubeconfig_plugin)                                                                    \
    {                                                                                              \
        .api_version = "v", .arguments = (const char *[]){"sh", "-c", script, NULL},               \
        .environment = (const char *[])                                                            \
        {                                                                                          \
            "HOME=own", NULL                                                                       \
        }                                                                                          \
    }
#define COUNTED_TOKEN "\"token\": \"'$HOME$(wc -l <runs)'\""

static void expect_token(struct peer *peer, const char *token, const char *status)
{
    peer_answer(peer_take(peer), status, "{}");
    ASSERT_HOLDS(peer->request.data, token);
}

START_TEST(a_plugin_runs_once_for_all_calls_and_again_after_a_401)
{
    struct peer peer;
    struct outcome first, second;
    peer_start(&peer);
    peer.config.plugin = SHELL_PLUGIN("echo >>runs; " PRINT(COUNTED_TOKEN));
    call(&peer, &first, (struct kube_request){0});
    call(&peer, &second, (struct kube_request){0});
    expect_token(&peer, "Bearer own1\r", "401 No");
    expect_token(&peer, "Bearer own1\r", "401 No");
    expect_token(&peer, "Bearer own2\r", "200 OK");
    expect_token(&peer, "Bearer own2\r", "401 No");
    RUN_UNTIL(first.count + second.count == 2);
    ck_assert_int_eq(first.status + second.status, 200 + 401);
    peer_stop(&peer);
}
END_TEST

START_TEST(a_plugin_runs_again_when_its_token_has_expired)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    peer.config.plugin = SHELL_PLUGIN(
        "echo >>runs; " PRINT(COUNTED_TOKEN ", \"expirationTimestamp\": \"2001-01-01T00:00:00Z\""));
    do {
        call(&peer, &outcome, (struct kube_request){0});
        expect_token(&peer, "Bearer own", "200 OK");
        RUN_UNTIL(outcome.count > 0);
    } while (strstr(peer.request.data, "Bearer own1\r") != NULL);
    ASSERT_HOLDS(peer.request.data, "Bearer own2\r");
    peer_stop(&peer);
}
END_TEST

static const struct plugin_case {
    const char *script, *want;
} plugin_cases[] = {
    {"echo log in first >&2; exit 3", "exec plugin sh: exited with status 3: log in first"},
    {"kill -KILL $$", "was ended by signal 9"},
    {"echo secret", "its output is not an ExecCredential in JSON"},
    {"yes", "printed more than 1 MiB"},
    {"echo '{\"kind\": \"ExecCredential\"}'", "its output's apiVersion is not v"},
    {PRINT(""), "status has no token or certificate"},
    {PRINT("\"token\": \"a\\u000aX: y\""), "status.token holds a line break"},
    {PRINT("\"clientKeyData\": \"k\""), "needs both clientCertificateData and clientKeyData"},
    {PRINT("\"token\": \"t\", \"expirationTimestamp\": \"soon\""), "is not an RFC 3339 time"},
};

START_TEST(a_plugin_that_fails_is_named_with_the_cause)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    peer.config.plugin = SHELL_PLUGIN(plugin_cases[_i].script);
    call(&peer, &outcome, (struct kube_request){0});
    RUN_UNTIL(outcome.count > 0);
    ASSERT_HOLDS(buffer_text(&peer.log), plugin_cases[_i].want);
    peer_stop(&peer);
}
END_TEST

START_TEST(a_plugin_that_hangs_holds_up_neither_the_loop_nor_the_exit)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    peer.config.plugin = SHELL_PLUGIN("touch started; sleep 1000");
    call(&peer, &outcome, (struct kube_request){.patience = 20 * MILLISECOND});
    RUN_UNTIL(outcome.count > 0 && access("started", F_OK) == 0);
    ASSERT_HOLDS(outcome.text.message, "no word from the exec plugin");
    peer_stop(&peer);
}
END_TEST

START_TEST(a_rest_holds_up_replies_but_not_the_lease)
{
    struct peer peer;
    struct outcome usual, lease;
    peer_start(&peer);
    call(&peer, &usual, (struct kube_request){0});
    int connection = peer_expect(&peer, "GET /things ");
    kube_rest(peer.kube, 1000 * SECOND);
    peer_answer(connection, "200 OK", "{'word': 'yes'}");
    call(&peer, &lease, (struct kube_request){.lane = KUBE_LANE_LEASE});
    peer_answer(peer_expect(&peer, "GET /things "), "200 OK", "{'word': 'yes'}");
    RUN_UNTIL(lease.count > 0);
    ck_assert_int_eq(usual.count, 0);
    peer_stop(&peer);
}
END_TEST

START_TEST(a_rest_ends_however_often_it_is_asked_for)
{
    struct peer peer;
    struct outcome outcome;
    peer_start(&peer);
    call(&peer, &outcome, (struct kube_request){0});
    int connection = peer_expect(&peer, "GET /things ");
    kube_rest(peer.kube, MILLISECOND);
    ck_assert_int_le(kube_rest(peer.kube, 1000 * SECOND), 2 * MILLISECOND);
    peer_answer(connection, "200 OK", "{'word': 'yes'}");
    RUN_UNTIL(outcome.count > 0);
    call(&peer, &outcome, (struct kube_request){0});
    peer_answer(peer_expect(&peer, "GET /things "), "200 OK", "{'word': 'yes'}");
    RUN_UNTIL(outcome.count > 0);
    peer_stop(&peer);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kube client");
    TCase *tcase = unit_case(suite, "calls");
    tcase_add_checked_fixture(tcase, scratch_enter, scratch_leave);
    UNIT_ADD_TABLE(tcase, each_reply_is_reported_once, reply_cases);
    tcase_add_test(tcase, a_large_patch_goes_at_once_and_its_connection_is_used_again);
    tcase_add_test(tcase, an_outage_is_said_once_and_so_is_its_end);
    tcase_add_test(tcase, the_lease_is_checked_when_a_call_is_sent_not_when_it_is_made);
    tcase_add_test(tcase, a_write_tells_the_server_to_give_up_before_the_lease_can_pass_on);
    tcase_add_test(tcase, a_rotated_token_file_is_read_after_a_401);
    tcase_add_test(tcase, a_plugin_runs_once_for_all_calls_and_again_after_a_401);
    tcase_add_test(tcase, a_plugin_runs_again_when_its_token_has_expired);
    UNIT_ADD_TABLE(tcase, a_plugin_that_fails_is_named_with_the_cause, plugin_cases);
    tcase_add_test(tcase, a_plugin_that_hangs_holds_up_neither_the_loop_nor_the_exit);
    tcase_add_test(tcase, a_rest_holds_up_replies_but_not_the_lease);
    tcase_add_test(tcase, a_rest_ends_however_often_it_is_asked_for);
    return suite;
}
