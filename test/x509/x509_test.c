/* Issuing certificates, and checking them against keys, authorities and names. */
#include "sluice/x509.h"
#include "support/loopback.h"

static const char *const hosts[] = {"a.example", "127.0.0.1", "::1"};

static struct x509_pair issue(const struct x509_pair *issuer, bool authority)
{
    const struct x509_profile profile = {
        "name", hosts, ARRAY_LENGTH(hosts), 5 * SECOND, 4102444800 * SECOND, authority, false};
    struct x509_pair pair;
    struct error error;
    ck_assert_msg(x509_issue(&profile, issuer, &pair, &error), "%s", error.message);
    return pair;
}

START_TEST(a_certificate_is_valid_for_its_hosts_under_its_own_authority)
{
    struct x509_pair old = issue(NULL, true), new = issue(NULL, true), leaf = issue(&new, false);
    char *bundle = text_format("%s%s", old.certificate, new.certificate);
    struct error error;
    for (size_t i = 0; i < ARRAY_LENGTH(hosts); i++)
        ck_assert_msg(x509_verify(leaf.certificate, bundle, hosts[i], &error), "%s", error.message);
    ck_assert(!x509_verify(leaf.certificate, bundle, "b.example", &error));
    ASSERT_HOLDS(error.message, "is not for b.example");
    ck_assert(!x509_verify(leaf.certificate, old.certificate, hosts[0], &error));
    ASSERT_HOLDS(error.message, "is not signed");
    ck_assert(x509_check_pair(leaf.certificate, leaf.key, &error));
    ck_assert(!x509_check_pair(leaf.certificate, new.key, &error));
    int64_t not_before, not_after;
    ck_assert(x509_validity(leaf.certificate, &not_before, &not_after, &error));
    ck_assert(not_before == 5 * SECOND && not_after == 4102444800 * SECOND);
    free(bundle);
    x509_pair_release(&old);
    x509_pair_release(&new);
    x509_pair_release(&leaf);
}
END_TEST

#define PEM(label) "-----BEGIN " label "-----\nAAAA\n-----END " label "-----\n"

/* NULL stands for the good half. */
static const struct pair_case {
    const char *certificate, *key, *want;
} pair_cases[] = {
    {"", NULL, "holds no PEM certificate"},
    {PEM("CERTIFICATE"), NULL, "cannot read the certificate"},
    {NULL, "", "holds no PEM private key"},
    {NULL, PEM("PRIVATE KEY"), "cannot read the key"},
    {NULL, PEM("ENCRYPTED PRIVATE KEY"), "the key has a password"},
};

START_TEST(a_broken_pair_is_refused_with_the_cause)
{
    const struct pair_case *c = &pair_cases[_i];
    struct x509_pair good = issue(NULL, false);
    struct error error;
    ck_assert(!x509_check_pair(c->certificate ? c->certificate : good.certificate,
                               c->key ? c->key : good.key, &error));
    ASSERT_HOLDS(error.message, c->want);
    x509_pair_release(&good);
}
END_TEST

static const struct base64_case {
    const char *base64, *text;
    bool canonical;
} base64_cases[] = {
    {"", "", true},      {"YQ==", "a", true},   {"YWJj", "abc", true}, {"YW\r\nJj\n", "abc", false},
    {"YQ", NULL, false}, {"Y!==", NULL, false}, {"YQBi", NULL, false}, {NULL, NULL, false},
};

START_TEST(base64_holds_only_text)
{
    const struct base64_case *c = &base64_cases[_i];
    char *text = x509_base64_decode(c->base64);
    ck_assert_pstr_eq(text, c->text);
    char *again = c->canonical ? x509_base64_encode(text) : NULL;
    ck_assert_pstr_eq(again, c->canonical ? c->base64 : NULL);
    free(again);
    free(text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("x509");
    TCase *tcase = unit_case(suite, "certificates");
    tcase_add_test(tcase, a_certificate_is_valid_for_its_hosts_under_its_own_authority);
    UNIT_ADD_TABLE(tcase, a_broken_pair_is_refused_with_the_cause, pair_cases);
    UNIT_ADD_TABLE(tcase, base64_holds_only_text, base64_cases);
    return suite;
}
