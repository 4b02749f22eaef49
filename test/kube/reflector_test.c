/* A reflector against a scripted server: pages, lost places, faults and catching up. */
#include "kube/peer.h"

#define THING(name, revision)                                                                      \
    "{'metadata': {'name': '" name "', 'resourceVersion': '" #revision "'}}"
#define PAGE(revision, token, items)                                                               \
    "{'items': [" items "], 'metadata': {'resourceVersion': '" #revision "', 'continue': '" token  \
    "'}}"
#define EVENT(type, object) "{'type': '" type "', 'object': " object "}\n"
#define LIST "GET /things?limit=500&labelSelector=a%3Db "
#define WATCH_FROM(revision)                                                                       \
    "GET /things?watch=1&allowWatchBookmarks=true&resourceVersion=" #revision "&"
#define ANSWER(start, status, body) peer_answer(peer_expect(&rig.peer, start), status, body)

struct rig {
    struct peer peer;
    struct reflector *reflector;
    struct buffer heard;
};

static const char *name_of(const struct json *object)
{
    return json_text(json_at(object, "metadata.name"));
}

static void hear_begin(void *heard)
{
    buffer_add(heard, "[");
}

static void hear_item(void *heard, const struct json *object)
{
    buffer_add(heard, name_of(object));
}

static void hear_end(void *heard, uint64_t revision)
{
    buffer_format(heard, "]%d", (int)revision);
}

static void hear_event(void *heard, bool deleted, const struct json *object)
{
    buffer_format(heard, " %c%s", deleted ? '-' : '+', name_of(object));
}

static void hear_caught_up(void *heard)
{
    buffer_add(heard, "!");
}

static void start_as(struct rig *rig, bool quick)
{
    *rig = (struct rig){0};
    peer_start(&rig->peer);
    rig->reflector =
        reflector_new(rig->peer.kube, &(struct reflector_options){.path = "/things",
                                                                  .resource = "things",
                                                                  .crd = "things.example.com",
                                                                  .label_selector = "a=b",
                                                                  .quick_start = quick,
                                                                  .list_begin = hear_begin,
                                                                  .list_item = hear_item,
                                                                  .list_end = hear_end,
                                                                  .event = hear_event,
                                                                  .caught_up = hear_caught_up,
                                                                  .context = &rig->heard});
}

static void start(struct rig *rig)
{
    start_as(rig, false);
}

/* Starts with a and b listed at revision 10. Returns the open watch. */
static int start_watching(struct rig *rig)
{
    start(rig);
    peer_answer(peer_expect(&rig->peer, LIST), "200 OK",
                PAGE(10, "", THING("a", 3) "," THING("b", 4)));
    int watch = peer_expect(&rig->peer, WATCH_FROM(10));
    peer_open(watch, "200 OK");
    return watch;
}

static void finish(struct rig *rig, const char *want)
{
    RUN_UNTIL(rig->heard.length >= strlen(want));
    ck_assert_str_eq(rig->heard.data, want);
    reflector_free(rig->reflector);
    peer_stop(&rig->peer);
    buffer_release(&rig->heard);
}

START_TEST(an_expired_continue_token_starts_the_list_over)
{
    struct rig rig;
    start(&rig);
    ANSWER(LIST, "200 OK", PAGE(5, "t/1", THING("a", 1)));
    ANSWER("GET /things?limit=500&continue=t%2F1&", "410 Gone", "{}");
    ANSWER(LIST, "200 OK", PAGE(9, "t2", THING("b", 2)));
    ANSWER("GET /things?limit=500&continue=t2&", "200 OK", PAGE(9, "", THING("c", 3)));
    peer_expect(&rig.peer, WATCH_FROM(9));
    ck_assert_str_eq(buffer_text(&rig.peer.log), "");
    finish(&rig, "[a[bc]9");
}
END_TEST

START_TEST(a_watch_resumes_from_its_last_whole_event_or_bookmark)
{
    struct rig rig;
    int watch = start_watching(&rig);
    peer_send(watch, EVENT("DELETED", THING("a", 11)) EVENT("BOOKMARK", THING("", 20)));
    close(watch);
    ANSWER(WATCH_FROM(20), "200 OK", EVENT("MODIFIED", THING("b", 21)) "{'type': 'ADDED', 'obj");
    ANSWER(WATCH_FROM(21), "200 OK", EVENT("ADDED", THING("c", 22)));
    ck_assert_str_eq(buffer_text(&rig.peer.log), "");
    finish(&rig, "[ab]10 -a +b +c");
}
END_TEST

START_TEST(a_410_inside_the_stream_leads_to_a_new_list)
{
    struct rig rig;
    peer_send(start_watching(&rig), EVENT("ERROR", "{'code': 410}") EVENT("ADDED", THING("x", 11)));
    ANSWER(LIST, "200 OK", PAGE(50, "", THING("b", 4)));
    peer_expect(&rig.peer, WATCH_FROM(50));
    finish(&rig, "[ab]10[b]50");
}
END_TEST

START_TEST(watches_that_never_last_are_told_of)
{
    struct rig rig;
    close(start_watching(&rig));
    for (int i = 0; i < 2; i++)
        ANSWER(WATCH_FROM(10), "200 OK", "");
    RUN_UNTIL(peer_count_in_log(&rig.peer, "each watch of things ends as soon as it starts") > 0);
    finish(&rig, "[ab]10");
}
END_TEST

START_TEST(retry_after_is_honoured)
{
    struct rig rig;
    start(&rig);
    int first = peer_expect(&rig.peer, LIST);
    int64_t refused_at = system_uptime();
    peer_answer(first, "429 Busy\r\nRetry-After: 1", "");
    ANSWER(LIST, "200 OK", PAGE(5, "", ""));
    ck_assert_int_ge(system_uptime() - refused_at, 900 * MILLISECOND);
    finish(&rig, "[[]5");
}
END_TEST

static const struct fault_case {
    const char *status, *body, *want;
} fault_cases[] = {
    {"404 None", "404 page not found", "the CRD things.example.com is not installed"},
    {"403 No", "{'message': 'not you'}", "cannot list things: missing permission: not you"},
    {"401 No", "", "does not accept the credentials"},
    {"500 Oops", "{'message': 'etcd is down'}", "cannot list things: etcd is down (HTTP 500)"},
    {"200 OK", "<html>", "cannot read the reply of the API server"},
    {"200 OK", "{}", "is not a Kubernetes list"},
};

START_TEST(a_fault_is_said_once_and_retried)
{
    struct rig rig;
    start(&rig);
    for (int i = 0; i < 2; i++)
        ANSWER(LIST, fault_cases[_i].status, fault_cases[_i].body);
    ANSWER(LIST, "200 OK", PAGE(5, "", ""));
    ck_assert_msg(peer_count_in_log(&rig.peer, fault_cases[_i].want) == 1, "%s", rig.peer.log.data);
    finish(&rig, "[[[]5");
}
END_TEST

/* The cache holds a and b at revision 10; the store is at 30. "!" marks where it has caught up. */
static const struct census_case {
    const char *stored, *events, *want;
} census_cases[] = {
    {PAGE(30, "", THING("a", 3) "," THING("b", 4)), "", "!"},
    {PAGE(30, "", THING("a", 3) "," THING("b", 12)),
     EVENT("MODIFIED", THING("b", 11)) EVENT("MODIFIED", THING("b", 12)), " +b +b!"},
    {PAGE(30, "", THING("b", 4)), EVENT("DELETED", THING("a", 11)), " -a!"},
    {PAGE(30, "", THING("b", 4) "," THING("c", 11)),
     EVENT("ADDED", THING("c", 11)) EVENT("DELETED", THING("a", 12)), " +c -a!"},
    {PAGE(30, "", THING("b", 4) "," THING("c", 12)),
     EVENT("DELETED", THING("a", 11)) EVENT("ADDED", THING("c", 12)), " -a +c!"},
    {PAGE(30, "more", THING("a", 3) "," THING("b", 4)),
     EVENT("MODIFIED", THING("z", 11)) EVENT("BOOKMARK", THING("", 30)), " +z!"},
};

START_TEST(catching_up_waits_for_exactly_the_changes_that_were_stored)
{
    const struct census_case *c = &census_cases[_i];
    struct rig rig;
    int watch = start_watching(&rig);
    buffer_clear(&rig.heard);
    reflector_catch_up(rig.reflector);
    ANSWER(LIST, "500 Oops", "");
    int census = peer_expect(&rig.peer, LIST);
    ASSERT_HOLDS(rig.peer.request.data, "as=PartialObjectMetadataList");
    peer_open(census, "200 OK");
    peer_send(census, c->stored);
    shutdown(census, SHUT_WR);
    RUN_UNTIL(!loopback_receive(census, &rig.peer.request));
    peer_send(watch, c->events);
    finish(&rig, c->want);
}
END_TEST

START_TEST(the_server_is_to_end_a_quiet_watch_before_it_counts_as_silent)
{
    static const char parameter[] = "timeoutSeconds=";
    struct rig rig;
    start_watching(&rig);
    const char *timeout = strstr(rig.peer.request.data, parameter);
    ck_assert_ptr_nonnull(timeout);
    ck_assert_int_lt(strtol(timeout + strlen(parameter), NULL, 10), 90);
    finish(&rig, "[ab]10");
}
END_TEST

START_TEST(a_large_collection_catches_up_by_an_early_bookmark)
{
    struct rig rig;
    int watch = start_watching(&rig);
    for (int i = 0; i < 500; i++)
        peer_send(watch, EVENT("ADDED", THING("", 11)));
    peer_send(watch, EVENT("ADDED", THING("z", 12)));
    RUN_UNTIL(strchr(rig.heard.data, 'z') != NULL);
    buffer_clear(&rig.heard);
    reflector_catch_up(rig.reflector);
    for (int i = 0; i < 3; i++) {
        int connection = peer_take(&rig.peer);
        if (text_has_prefix(rig.peer.request.data, LIST))
            peer_answer(connection, "200 OK", PAGE(30, "more", THING("a", 3)));
        else if (text_has_prefix(rig.peer.request.data, WATCH_FROM(12) "timeoutSeconds=3&"))
            watch = connection;
    }
    peer_answer(watch, "200 OK", EVENT("BOOKMARK", THING("", 30)));
    peer_expect(&rig.peer, WATCH_FROM(30));
    ck_assert_ptr_null(strstr(rig.peer.request.data, "timeoutSeconds=3&"));
    finish(&rig, "!");
}
END_TEST

START_TEST(a_list_that_began_earlier_does_not_count_as_catching_up)
{
    struct rig rig;
    start(&rig);
    int early = peer_expect(&rig.peer, LIST);
    reflector_catch_up(rig.reflector);
    peer_answer(early, "200 OK", PAGE(5, "", THING("a", 1)));
    ANSWER(LIST, "200 OK", PAGE(6, "", THING("b", 6)));
    finish(&rig, "[[b]6!");
}
END_TEST

#define FIRST_PAGE "GET /things?limit=50&"
#define CACHED "GET /things?resourceVersion=0&"
#define FIRST_OF(count)                                                                            \
    "{'items': [" THING("a", 3) "], 'metadata': {'resourceVersion': '30', 'continue': 't', "       \
                                "'remainingItemCount': " #count "}}"

/* The store is at revision 30, and the rig is catching up. */
static void start_quickly(struct rig *rig, const char *first_page)
{
    start_as(rig, true);
    reflector_catch_up(rig->reflector);
    peer_answer(peer_expect(&rig->peer, FIRST_PAGE), "200 OK", first_page);
}

START_TEST(a_cache_that_is_current_needs_no_census)
{
    struct rig rig;
    start_quickly(&rig, FIRST_OF(1));
    ANSWER(CACHED, "200 OK", PAGE(30, "", THING("a", 3) "," THING("b", 4)));
    finish(&rig, "[a[ab]30!");
}
END_TEST

START_TEST(a_cache_that_is_behind_has_caught_up_only_at_a_later_change)
{
    struct rig rig;
    start_quickly(&rig, FIRST_OF(1));
    ANSWER(CACHED, "200 OK", PAGE(10, "", THING("a", 3)));
    int watch = peer_expect(&rig.peer, WATCH_FROM(10));
    peer_open(watch, "200 OK");
    peer_send(watch, EVENT("ADDED", THING("b", 29)) EVENT("ADDED", THING("c", 31)));
    finish(&rig, "[a[a]10 +b +c!");
}
END_TEST

START_TEST(a_quiet_cache_is_confirmed_by_a_census)
{
    struct rig rig;
    start_quickly(&rig, FIRST_OF(1));
    ANSWER(CACHED, "200 OK", PAGE(10, "", THING("a", 3) "," THING("b", 4)));
    peer_expect(&rig.peer, WATCH_FROM(10));
    int census = peer_expect(&rig.peer, LIST);
    ck_assert_str_eq(rig.heard.data, "[a[ab]10");
    peer_answer(census, "200 OK", PAGE(35, "", THING("a", 3) "," THING("b", 4)));
    finish(&rig, "[a[ab]10!");
}
END_TEST

START_TEST(a_later_list_never_comes_from_the_cache)
{
    struct rig rig;
    start_quickly(&rig, FIRST_OF(1));
    ANSWER(CACHED, "200 OK", PAGE(30, "", THING("a", 3)));
    ANSWER(WATCH_FROM(30), "200 OK", EVENT("ERROR", "{'code': 410}"));
    ANSWER(LIST, "200 OK", FIRST_OF(1));
    ANSWER("GET /things?limit=500&continue=t&", "200 OK", PAGE(30, "", THING("b", 4)));
    finish(&rig, "[a[a]30![ab]30");
}
END_TEST

START_TEST(a_cache_that_fails_is_not_asked_again)
{
    struct rig rig;
    start_quickly(&rig, FIRST_OF(1));
    ANSWER(CACHED, "500 Oops", "");
    ANSWER(LIST, "200 OK", PAGE(31, "", THING("b", 4)));
    finish(&rig, "[a[[b]31!");
}
END_TEST

START_TEST(a_huge_collection_is_listed_in_pages)
{
    struct rig rig;
    start_quickly(&rig, FIRST_OF(100001));
    ANSWER("GET /things?limit=500&continue=t&", "200 OK", FIRST_OF(5));
    ANSWER("GET /things?limit=500&continue=t&", "200 OK", PAGE(30, "", THING("b", 4)));
    finish(&rig, "[aab]30!");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reflector");
    TCase *tcase = unit_case(suite, "following");
    tcase_add_test(tcase, an_expired_continue_token_starts_the_list_over);
    tcase_add_test(tcase, a_watch_resumes_from_its_last_whole_event_or_bookmark);
    tcase_add_test(tcase, a_410_inside_the_stream_leads_to_a_new_list);
    tcase_add_test(tcase, watches_that_never_last_are_told_of);
    tcase_add_test(tcase, retry_after_is_honoured);
    UNIT_ADD_TABLE(tcase, a_fault_is_said_once_and_retried, fault_cases);
    UNIT_ADD_TABLE(tcase, catching_up_waits_for_exactly_the_changes_that_were_stored, census_cases);
    tcase_add_test(tcase, the_server_is_to_end_a_quiet_watch_before_it_counts_as_silent);
    tcase_add_test(tcase, a_large_collection_catches_up_by_an_early_bookmark);
    tcase_add_test(tcase, a_list_that_began_earlier_does_not_count_as_catching_up);
    tcase_add_test(tcase, a_cache_that_is_current_needs_no_census);
    tcase_add_test(tcase, a_cache_that_is_behind_has_caught_up_only_at_a_later_change);
    tcase_add_test(tcase, a_quiet_cache_is_confirmed_by_a_census);
    tcase_add_test(tcase, a_later_list_never_comes_from_the_cache);
    tcase_add_test(tcase, a_cache_that_fails_is_not_asked_again);
    tcase_add_test(tcase, a_huge_collection_is_listed_in_pages);
    return suite;
}
