/* The self-managed certificate through the years, on a clock that the test sets. */
#include "sluice/webhook/renewal.h"
#include "support/unit.h"

#define START (20000 * RENEWAL_DAY)
#define HOST "webhook.system.svc"

struct fixture {
    struct renewal_keys keys, before;
    struct renewal_terms terms;
};

/* Returns whether anything changed, and checks that the result is usable and at rest. */
static bool renew(struct fixture *fixture, int64_t now)
{
    struct arena arena = {0};
    struct error error = {0};
    struct renewal_keys *keys = &fixture->keys;
    bool changed, again;
    text_replace(&fixture->before.authority.certificate, keys->authority.certificate);
    text_replace(&fixture->before.serving.certificate, keys->serving.certificate);
    fixture->terms.now = now;
    ck_assert_msg(renewal_apply(keys, &fixture->terms, &changed, &error), "%s", error.message);

    struct json *secret = json_new(&arena, JSON_OBJECT);
    renewal_keys_encode(keys, secret);
    renewal_keys_release(keys);
    *keys = renewal_keys_decode(secret);
    arena_release(&arena);
    ck_assert(renewal_apply(keys, &fixture->terms, &again, &error) && !again);
    ck_assert(x509_check_pair(keys->serving.certificate, keys->serving.key, &error));
    ck_assert(!renewal_has_expired(keys->serving.certificate, now + 100 * RENEWAL_DAY));
    VECTOR_FOR_EACH (char, host, &fixture->terms.hosts)
        ck_assert(
            x509_verify(keys->serving.certificate, keys->authority.certificate, host, &error));
    return changed;
}

static struct fixture begin(void)
{
    struct fixture fixture = {.keys = renewal_keys_decode(NULL)};
    vector_push(&fixture.terms.hosts, HOST);
    ck_assert(renew(&fixture, START));
    return fixture;
}

static void end(struct fixture *fixture)
{
    renewal_keys_release(&fixture->keys);
    renewal_keys_release(&fixture->before);
    vector_release(&fixture->terms.hosts);
}

static bool trusts(const struct fixture *fixture, const char *certificate)
{
    struct error error;
    return x509_verify(certificate, fixture->keys.authority.certificate, HOST, &error);
}

static bool kept_authority(const struct fixture *fixture)
{
    return text_equal(fixture->before.authority.certificate, fixture->keys.authority.certificate);
}

START_TEST(the_serving_certificate_is_renewed_under_the_same_authority)
{
    struct fixture fixture = begin();
    ck_assert(!renew(&fixture, START - RENEWAL_DAY));
    ck_assert(!renew(&fixture, START + 243 * RENEWAL_DAY));
    ck_assert(renew(&fixture, START + 244 * RENEWAL_DAY) && kept_authority(&fixture));
    vector_push(&fixture.terms.hosts, "::1");
    ck_assert(renew(&fixture, START + 244 * RENEWAL_DAY) && kept_authority(&fixture));
    end(&fixture);
}
END_TEST

START_TEST(an_old_authority_stays_for_the_overlap)
{
    struct fixture fixture = begin();
    int64_t due = START + 2434 * RENEWAL_DAY;
    ck_assert(renew(&fixture, due - 2 * RENEWAL_DAY) && kept_authority(&fixture));
    char *old = text_copy(fixture.keys.serving.certificate);
    ck_assert(renew(&fixture, due) && !kept_authority(&fixture) && trusts(&fixture, old));
    ck_assert(!renew(&fixture, due + RENEWAL_OVERLAP - SECOND));
    ck_assert(renew(&fixture, due + RENEWAL_OVERLAP) && !trusts(&fixture, old));
    ck_assert_str_eq(fixture.keys.serving.certificate, fixture.before.serving.certificate);
    free(old);
    end(&fixture);
}
END_TEST

START_TEST(an_emptied_secret_keeps_what_the_configurations_trust)
{
    struct fixture old = begin(), fresh = {0};
    char *trusted = text_format("rubbish\n%s%s", old.keys.authority.certificate,
                                old.keys.authority.certificate);
    fresh.terms.trusted = trusted;
    vector_push(&fresh.terms.hosts, HOST);
    ck_assert(renew(&fresh, START) && trusts(&fresh, old.keys.serving.certificate));
    const char *copy = strstr(fresh.keys.authority.certificate, old.keys.authority.certificate);
    ck_assert_ptr_null(strstr(copy + 1, old.keys.authority.certificate));
    free(trusted);
    end(&old);
    end(&fresh);
}
END_TEST

START_TEST(an_expired_authority_is_not_kept)
{
    struct fixture fixture = begin();
    ck_assert(renew(&fixture, START + RENEWAL_AUTHORITY_LIFE));
    ck_assert(!trusts(&fixture, fixture.before.serving.certificate));
    end(&fixture);
}
END_TEST

/* Each of the four texts is lost, spoilt, or swapped for another authority's. */
START_TEST(damage_is_repaired)
{
    struct fixture fixture = begin(), other = begin();
    struct renewal_keys *keys = &fixture.keys;
    char **texts[] = {&keys->authority.certificate, &keys->authority.key,
                      &keys->serving.certificate, &keys->serving.key};
    const char *damage[] = {NULL, "-----BEGIN CERTIFICATE-----\nAA\n-----END CERTIFICATE-----\n",
                            _i % 2 == 0 ? other.keys.authority.certificate
                                        : other.keys.authority.key};
    text_replace(texts[_i % 4], damage[_i / 4]);
    ck_assert(renew(&fixture, START));
    ck_assert(kept_authority(&fixture) == (_i % 4 >= 2));
    end(&fixture);
    end(&other);
}
END_TEST

START_TEST(a_pair_that_cannot_sign_is_no_authority)
{
    struct fixture fixture = begin();
    text_replace(&fixture.keys.authority.certificate, fixture.keys.serving.certificate);
    text_replace(&fixture.keys.authority.key, fixture.keys.serving.key);
    x509_pair_release(&fixture.keys.serving);
    ck_assert(renew(&fixture, START) && !kept_authority(&fixture));
    end(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("webhook renewal");
    TCase *tests = unit_case(suite, "renewal");
    tcase_add_test(tests, the_serving_certificate_is_renewed_under_the_same_authority);
    tcase_add_test(tests, an_old_authority_stays_for_the_overlap);
    tcase_add_test(tests, an_emptied_secret_keeps_what_the_configurations_trust);
    tcase_add_test(tests, an_expired_authority_is_not_kept);
    tcase_add_loop_test(tests, damage_is_repaired, 0, 12);
    tcase_add_test(tests, a_pair_that_cannot_sign_is_no_authority);
    return suite;
}
