/* The server on loopback: routes, deferred and streamed answers, each limit, and certificates. */
#include <fcntl.h>
#include <gnutls/gnutls.h>

#include "sluice/server.h"
#include "sluice/x509.h"
#include "support/loopback.h"
#include "support/scratch.h"

#define REQUEST(line, rest) line " HTTP/1.1\r\nHost: h\r\nConnection: close\r\n" rest
#define HELLO REQUEST("GET /hello", "\r\n")
#define PIECES 3000
#define LONG_TIMEOUT (600 * SECOND)

struct rig {
    struct server *server;
    struct exchange *held;
    struct buffer answer;
    int pieces, releases;
};

static void say_hello(void *context, struct exchange *exchange)
{
    (void)context;
    exchange_reply_text(exchange, 200, "hello");
}

static void echo(void *context, struct exchange *exchange)
{
    (void)context;
    exchange_reply_text(exchange, 200, buffer_text(exchange_body(exchange)));
}

static void hold(void *rig, struct exchange *exchange)
{
    ((struct rig *)rig)->held = exchange;
}

static bool next_piece(void *context, struct buffer *out)
{
    struct rig *rig = context;
    if (rig->pieces == PIECES)
        return false;
    buffer_format(out, "%100d", ++rig->pieces);
    return true;
}

static void count_release(void *rig)
{
    ((struct rig *)rig)->releases++;
}

static void stream(void *rig, struct exchange *exchange)
{
    exchange_reply_from(exchange, "text/plain",
                        (struct body_source){next_piece, count_release, rig});
}

static void start(struct rig *rig, struct server_options options)
{
    struct error error;
    options.loop = EV_DEFAULT;
    options.host = "127.0.0.1";
    *rig = (struct rig){.server = server_new(&options, &error)};
    ck_assert_msg(rig->server != NULL, "%s", error.message);
    server_route(rig->server, "GET", "/hello", say_hello, rig);
    server_route(rig->server, "POST", "/echo", echo, rig);
    server_route(rig->server, "POST", "/hold", hold, rig);
    server_route(rig->server, "GET", "/stream", stream, rig);
}

static void stop(struct rig *rig)
{
    server_free(rig->server);
    buffer_release(&rig->answer);
    ev_loop_destroy(EV_DEFAULT);
}

static int ask(const struct rig *rig, const char *request)
{
    int connection = loopback_connect(server_port(rig->server));
    loopback_send(connection, request);
    return connection;
}

static const char *read_to_end(struct rig *rig, int connection)
{
    buffer_clear(&rig->answer);
    RUN_UNTIL(!loopback_receive(connection, &rig->answer));
    close(connection);
    return buffer_text(&rig->answer);
}

static void expect(struct rig *rig, const char *request, const char *want)
{
    const char *answer = read_to_end(rig, ask(rig, request));
    ASSERT_HOLDS(answer, want);
}

#define CHUNKED(chunks)                                                                            \
    REQUEST("POST /echo", "Transfer-Encoding: chunked\r\n\r\n" chunks "0\r\n\r\n")

static const struct request_case {
    const char *request, *want;
} request_cases[] = {
    {REQUEST("GET /hello?x=1", "\r\n"), "\r\n\r\nhello\n"},
    {REQUEST("HEAD /hello", "\r\n"), " 200 "},
    {REQUEST("GET /other", "\r\n"), " 404 "},
    {REQUEST("DELETE /hello", "\r\n"), " 405 "},
    {REQUEST("POST /echo", "Content-Length: 8\r\n\r\n12345678"), "\r\n\r\n12345678\n"},
    {REQUEST("POST /echo", "Content-Length: 9\r\n\r\n"), "the body is larger than 8 bytes"},
    {REQUEST("POST /echo", "Content-Length: 99999999999999999999\r\n\r\n"), " 413 "},
    {CHUNKED("4\r\n1234\r\n4\r\n5678\r\n"), "\r\n\r\n12345678\n"},
    {CHUNKED("4\r\n1234\r\n5\r\n56789\r\n"), " 413 "},
    {CHUNKED("zz\r\n"), " 400 "},
    {REQUEST("POST /echo", "Content-Length: many\r\n\r\n"), " 4"},
    {REQUEST("GET /hello", "no colon\r\n\r\n"), " 400 "},
    {"GET /hello HTTP/7.0\r\n\r\n", " 505 "},
};

START_TEST(each_request_gets_its_answer_and_harms_no_other)
{
    struct rig rig;
    start(&rig, (struct server_options){.max_body = 8});
    expect(&rig, request_cases[_i].request, request_cases[_i].want);
    expect(&rig, HELLO, " 200 ");
    stop(&rig);
}
END_TEST

START_TEST(winding_down_answers_a_kept_connection_and_then_closes_it)
{
    static const char kept[] = "GET /hello HTTP/1.1\r\nHost: h\r\n\r\n";
    struct rig rig;
    start(&rig, (struct server_options){0});
    int connection = ask(&rig, kept);
    RUN_UNTIL(loopback_receive(connection, &rig.answer) &&
              strstr(buffer_text(&rig.answer), "hello\n") != NULL);
    ck_assert(!server_wind_down(rig.server));
    loopback_send(connection, kept);
    const char *answer = read_to_end(&rig, connection);
    ASSERT_HOLDS(answer, "Connection: close\r\n");
    ASSERT_HOLDS(answer, "hello\n");
    RUN_UNTIL(server_wind_down(rig.server));
    stop(&rig);
}
END_TEST

START_TEST(headers_are_limited)
{
    struct rig rig;
    start(&rig, (struct server_options){0});
    const int sizes[] = {SERVER_MAX_HEADER_BYTES / 2, SERVER_MAX_HEADER_BYTES};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        char *request = text_format(REQUEST("GET /hello", "X: %0*d\r\n\r\n"), sizes[i], 0);
        expect(&rig, request, i == 0 ? " 200 " : " 431 ");
        free(request);
    }
    stop(&rig);
}
END_TEST

static const char *const unfinished[] = {
    "",
    "GET /hel",
    REQUEST("GET /hello", "X: "),
    REQUEST("POST /echo", "Content-Length: 9000000\r\n\r\n"),
};

START_TEST(a_stalled_or_trickling_request_is_cut_off)
{
    struct rig rig;
    start(&rig, (struct server_options){.max_body = 9000000, .request_timeout = 50 * MILLISECOND});
    int connection = ask(&rig, unfinished[_i]);
    while (loopback_receive(connection, &rig.answer)) {
        loopback_send(connection, _i > 0 ? "x" : "");
        loopback_turn();
    }
    ck_assert_str_eq(buffer_text(&rig.answer), "");
    stop(&rig);
}
END_TEST

START_TEST(at_the_connection_limit_the_quietest_makes_room)
{
    struct rig rig;
    start(&rig, (struct server_options){.request_timeout = LONG_TIMEOUT});
    int first = ask(&rig, ""), last = -1;
    for (int i = 0; i < SERVER_MAX_CONNECTIONS + 50; i++)
        last = ask(&rig, "GET /hel");
    expect(&rig, HELLO, " 200 ");
    ck_assert_str_eq(read_to_end(&rig, first), "");
    ck_assert(loopback_receive(last, &rig.answer));
    stop(&rig);
}
END_TEST

START_TEST(bodies_share_one_budget_until_they_are_answered)
{
    struct rig rig;
    const int size = SERVER_MAX_BUFFERED_BYTES - 4;
    start(&rig, (struct server_options){.max_body = size, .request_timeout = LONG_TIMEOUT});
    char *large =
        text_format(REQUEST("POST /hold", "Content-Length: %d\r\n\r\n%*s"), size, size, "");
    int waiting = ask(&rig, large);
    free(large);
    RUN_UNTIL(rig.held != NULL);
    expect(&rig, CHUNKED("5\r\n12345\r\n"), " 503 ");
    exchange_reply_text(rig.held, 202, "at last");
    const char *answer = read_to_end(&rig, waiting);
    ASSERT_HOLDS(answer, "at last");
    expect(&rig, CHUNKED("5\r\n12345\r\n"), " 200 ");
    stop(&rig);
}
END_TEST

START_TEST(a_deferred_answer_may_come_after_the_client_has_left)
{
    struct rig rig;
    start(&rig, (struct server_options){0});
    int connection = ask(&rig, REQUEST("POST /hold", "Authorization: me\r\n\r\n"));
    RUN_UNTIL(rig.held != NULL);
    close(connection);
    expect(&rig, HELLO, " 200 ");
    ck_assert_str_eq(exchange_header(rig.held, "authorization"), "me");
    ck_assert_str_eq(exchange_path(rig.held), "/hold");
    stream(&rig, rig.held);
    stop(&rig);
    ck_assert_int_eq(rig.releases, 1);
}
END_TEST

START_TEST(a_streamed_answer_arrives_whole)
{
    struct rig rig;
    start(&rig, (struct server_options){0});
    const char *body =
        strstr(read_to_end(&rig, ask(&rig, "GET /stream HTTP/1.0\r\n\r\n")), "\r\n\r\n");
    ck_assert_uint_eq(strlen(body + 4), PIECES * 100);
    ASSERT_HOLDS(body, " 3000");
    stop(&rig);
    ck_assert_int_eq(rig.releases, 1);
}
END_TEST

START_TEST(a_port_in_use_is_named)
{
    struct server_options options = {.loop = EV_DEFAULT, .host = "127.0.0.1"};
    struct error error;
    loopback_listen(&options.port);
    ck_assert_ptr_null(server_new(&options, &error));
    ASSERT_HOLDS(error.message, "cannot listen on 127.0.0.1:");
    ASSERT_HOLDS(error.message, "Address already in use");
    ev_loop_destroy(EV_DEFAULT);
}
END_TEST

static struct x509_pair make_pair(void)
{
    struct x509_pair pair;
    struct error error;
    const struct x509_profile profile = {.common_name = "n", .not_after = 4102444800 * SECOND};
    ck_assert(x509_issue(&profile, NULL, &pair, &error));
    return pair;
}

/* Whether a client that trusts only pair, and speaks only version, can shake hands. */
static bool serves(const struct rig *rig, const struct x509_pair *pair, const char *version)
{
    gnutls_certificate_credentials_t trust;
    gnutls_certificate_allocate_credentials(&trust);
    gnutls_certificate_set_x509_trust_mem(
        trust, &(gnutls_datum_t){(void *)pair->certificate, strlen(pair->certificate)},
        GNUTLS_X509_FMT_PEM);
    gnutls_session_t session;
    gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL);
    char *priorities = text_format("NORMAL:-VERS-ALL:+VERS-TLS%s", version);
    ck_assert_int_eq(gnutls_priority_set_direct(session, priorities, NULL), 0);
    free(priorities);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, trust);
    gnutls_session_set_verify_cert(session, NULL, 0);
    int connection = ask(rig, ""), code;
    fcntl(connection, F_SETFL, O_NONBLOCK);
    gnutls_transport_set_int(session, connection);
    RUN_UNTIL((code = gnutls_handshake(session)) != GNUTLS_E_AGAIN);
    close(connection);
    gnutls_deinit(session);
    gnutls_certificate_free_credentials(trust);
    return code == 0;
}

START_TEST(a_stalled_handshake_lets_the_loop_sleep)
{
    struct rig rig;
    struct x509_pair pair = make_pair();
    struct error error;
    start(&rig, (struct server_options){.tls = true, .request_timeout = 200 * MILLISECOND});
    ck_assert(server_set_certificate(rig.server, pair.certificate, pair.key, &error));
    int connection = ask(&rig, "\x16\x03\x01"), turns = 0;
    for (; loopback_receive(connection, &rig.answer); turns++)
        ev_run(EV_DEFAULT, EVRUN_ONCE);
    ck_assert_int_lt(turns, 20);
    stop(&rig);
    x509_pair_release(&pair);
}
END_TEST

START_TEST(the_certificate_follows_its_files_and_survives_a_half_written_pair)
{
    struct rig rig;
    struct buffer log = {0};
    struct logger logger = loopback_logger(&log);
    struct x509_pair old = make_pair(), new = make_pair();
    struct error error;
    bool tls13_only = _i;
    start(&rig, (struct server_options){.tls = true, .tls13_only = tls13_only, .logger = &logger});
    ck_assert(!server_follow_certificate(rig.server, "tls.crt", "tls.key", &error));
    ck_assert(!server_has_certificate(rig.server) && !serves(&rig, &old, "1.3"));
    ck_assert(server_set_certificate(rig.server, old.certificate, old.key, &error));
    scratch_write("tls.crt", new.certificate);
    scratch_write("tls.key", old.key);
    RUN_UNTIL(strstr(buffer_text(&log), "does not belong") != NULL);
    ck_assert(serves(&rig, &old, "1.3") && !serves(&rig, &old, "1.1"));
    ck_assert(serves(&rig, &old, "1.2") != tls13_only);
    scratch_write("tls.key", new.key);
    RUN_UNTIL(strstr(log.data, "loaded the certificate") != NULL);
    ck_assert(serves(&rig, &new, "1.3") && !serves(&rig, &old, "1.3"));
    stop(&rig);
    x509_pair_release(&old);
    x509_pair_release(&new);
    buffer_release(&log);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("server");
    TCase *tcase = unit_case(suite, "loopback");
    tcase_add_checked_fixture(tcase, scratch_enter, scratch_leave);
    UNIT_ADD_TABLE(tcase, each_request_gets_its_answer_and_harms_no_other, request_cases);
    tcase_add_test(tcase, winding_down_answers_a_kept_connection_and_then_closes_it);
    tcase_add_test(tcase, headers_are_limited);
    UNIT_ADD_TABLE(tcase, a_stalled_or_trickling_request_is_cut_off, unfinished);
    tcase_add_test(tcase, at_the_connection_limit_the_quietest_makes_room);
    tcase_add_test(tcase, bodies_share_one_budget_until_they_are_answered);
    tcase_add_test(tcase, a_deferred_answer_may_come_after_the_client_has_left);
    tcase_add_test(tcase, a_streamed_answer_arrives_whole);
    tcase_add_test(tcase, a_port_in_use_is_named);
    tcase_add_test(tcase, a_stalled_handshake_lets_the_loop_sleep);
    tcase_add_loop_test(tcase, the_certificate_follows_its_files_and_survives_a_half_written_pair,
                        0, 2);
    return suite;
}
