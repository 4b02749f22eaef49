/* Token reviews against a scripted server: what is asked, what is remembered, and the rate limit.
 */
#include "kube/peer.h"
#include "sluice/kube/review.h"

#define TOKEN_REVIEW "POST /apis/authentication.k8s.io/v1/tokenreviews "
#define ACCESS_REVIEW "POST /apis/authorization.k8s.io/v1/subjectaccessreviews "
#define KNOWN "{'status': {'authenticated': true, 'user': {'username': 'u', 'groups': ['g']}}}"

static void keep_status(void *slot, unsigned status, const char *message)
{
    (void)message;
    *(unsigned *)slot = status;
}

static const struct verdict_case {
    const char *token_status, *token_body, *access_status, *access_body;
    unsigned want;
} verdict_cases[] = {
    {"201 Made", KNOWN, "201 Made", "{'status': {'allowed': true}}", 200},
    {"201 Made", KNOWN, "201 Made", "{'status': {'allowed': false}}", 403},
    {"201 Made", KNOWN, "201 Made", "garbage", 403},
    {"201 Made", KNOWN, "403 No", "{'status': {'allowed': true}}", 503},
    {"201 Made", "{'status': {'user': {'username': 'u'}}}", NULL, NULL, 401},
    {"500 Oops", KNOWN, NULL, NULL, 503},
};

START_TEST(only_two_yeses_allow_and_only_a_verdict_is_remembered)
{
    const struct verdict_case *c = &verdict_cases[_i];
    struct peer peer;
    unsigned first = 0, second = 0, later = 0, other = 0;
    peer_start(&peer);
    struct reviewer *reviewer = reviewer_new(peer.kube, "/metrics");
    reviewer_check(reviewer, "t\"", keep_status, &first);
    reviewer_check(reviewer, "t\"", keep_status, &second);
    peer_answer(peer_expect(&peer, TOKEN_REVIEW), c->token_status, c->token_body);
    ASSERT_HOLDS(peer.request.data, "\"token\":\"t\\\"\"");
    if (c->access_status != NULL) {
        peer_answer(peer_expect(&peer, ACCESS_REVIEW), c->access_status, c->access_body);
        ASSERT_HOLDS(peer.request.data, "\"groups\":[\"g\"]");
        ASSERT_HOLDS(peer.request.data, "{\"path\":\"/metrics\",\"verb\":\"get\"}");
    }
    RUN_UNTIL(first != 0);
    reviewer_check(reviewer, "t\"", keep_status, &later);
    reviewer_check(reviewer, "other", keep_status, &other);
    ck_assert(first == c->want && second == c->want && other == 0);
    ck_assert_uint_eq(later, c->want == 503 ? 0 : c->want);
    reviewer_free(reviewer);
    ck_assert_uint_eq(other, 503);
    peer_stop(&peer);
}
END_TEST

START_TEST(many_new_tokens_are_turned_away)
{
    struct peer peer;
    unsigned status = 0;
    peer_start(&peer);
    struct reviewer *reviewer = reviewer_new(peer.kube, "/metrics");
    for (int i = 0; i < 200; i++) {
        char token[16];
        snprintf(token, sizeof token, "t%d", i);
        reviewer_check(reviewer, token, keep_status, &status);
    }
    ck_assert_uint_eq(status, 429);
    reviewer_free(reviewer);
    peer_stop(&peer);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("review");
    TCase *tcase = unit_case(suite, "tokens");
    UNIT_ADD_TABLE(tcase, only_two_yeses_allow_and_only_a_verdict_is_remembered, verdict_cases);
    tcase_add_test(tcase, many_new_tokens_are_turned_away);
    return suite;
}
