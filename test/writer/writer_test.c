/* Whose request goes out next, and how each is seen through to a known outcome. */
#include "harness/tree.h"
#include "sluice/writer.h"
#include "support/unit.h"

#define WORKLOADS "/apis/" KUEUE_API_VERSION "/namespaces/team/workloads"

/* Wants to write the Workload of its name, until a write has succeeded. */
struct owner {
    struct office *office;
    struct task task;
    struct write_slot slot;
    const char *name, *lane;
    enum rank rank;
    enum method method;
    bool changed_its_mind;
    int plans, outcomes, last_status;
};

struct office {
    struct settings settings;
    struct core core;
    struct arena arena;
    struct vector owners;
};

static const struct object *object_of(const struct owner *owner)
{
    return cache_find(owner->office->core.cache, KIND_WORKLOAD, "team", owner->name);
}

static void state_wish(struct task *task)
{
    struct owner *owner = CONTAINER_OF(task, struct owner, task);
    owner->slot.may_go_early = owner->method == METHOD_POST;
    writer_want(owner->office->core.writer, &owner->slot, owner->rank, owner->lane);
}

static void plan(struct write_slot *slot, struct write *write)
{
    struct owner *owner = CONTAINER_OF(slot, struct owner, slot);
    owner->plans++;
    if (owner->changed_its_mind)
        owner->rank = RANK_NONE;
    else if (owner->method == METHOD_POST)
        write_create(write, KIND_WORKLOAD, "team", owner->name);
    else if (owner->method == METHOD_DELETE)
        write_delete(write, object_of(owner));
    else if (owner->method == METHOD_GET)
        write_probe(write, KIND_POD, "team", "a=b&c");
    else
        json_put_int(write_finalizer(write, object_of(owner), true), "plan", owner->plans);
}

static void note_outcome(struct write_slot *slot, const struct reply *reply)
{
    struct owner *owner = CONTAINER_OF(slot, struct owner, slot);
    owner->outcomes++;
    owner->last_status = reply->status;
    if (reply->status == 200)
        owner->rank = RANK_NONE;
}

static void ignore_change(void *context, const struct object *old, const struct object *new)
{
    (void)context;
    (void)old;
    (void)new;
}

static struct office *office_new(void)
{
    struct office *office = ALLOC(struct office);
    office->core = (struct core){.settings = &office->settings, .leading = true};
    office->core.cache = cache_new(&office->settings, ignore_change, NULL);
    office->core.writer = writer_new(&office->core);
    return office;
}

static void dismiss(struct owner *owner)
{
    writer_drop(owner->office->core.writer, &owner->slot);
    agenda_cancel(&owner->office->core.agenda, &owner->task);
}

static void office_free(struct office *office)
{
    VECTOR_FOR_EACH (struct owner, owner, &office->owners)
        dismiss(owner);
    writer_free(office->core.writer);
    cache_free(office->core.cache);
    agenda_release(&office->core.agenda);
    arena_release(&office->core.scratch);
    arena_release(&office->arena);
    vector_release(&office->owners);
    free(office);
}

static const struct json *version_of(struct office *office, const char *name, int version)
{
    return tree_yaml(&office->arena,
                     "{metadata: {namespace: team, name: '%s', uid: u, resourceVersion: '%d',"
                     " finalizers: [other]}}",
                     name, version);
}

static struct owner *hire(struct office *office, const char *name, enum rank rank, const char *lane)
{
    static const struct write_methods methods = {plan, note_outcome};
    struct owner *owner = ARENA_NEW(&office->arena, struct owner, 1);
    *owner = (struct owner){.office = office,
                            .task.run = state_wish,
                            .slot = {.methods = &methods, .task = &owner->task},
                            .name = name,
                            .lane = lane,
                            .rank = rank,
                            .method = METHOD_PATCH};
    vector_push(&office->owners, owner);
    cache_watch_event(office->core.cache, KIND_WORKLOAD, false, version_of(office, name, 1));
    agenda_wake(&office->core.agenda, &owner->task);
    return owner;
}

/* Without letting time pass. */
static struct request *next(struct office *office)
{
    struct request *request;
    do {
        while (agenda_step(&office->core.agenda, STAGE_COUNT))
            ;
        request = writer_next(office->core.writer);
    } while (request == NULL && !agenda_is_idle(&office->core.agenda, STAGE_COUNT));
    return request;
}

/* NULL if none will ever come. */
static struct request *await(struct office *office)
{
    struct agenda *agenda = &office->core.agenda;
    struct request *request;
    while ((request = next(office)) == NULL && agenda_next_alarm(agenda) != TIME_NEVER)
        agenda_advance(agenda, agenda_next_alarm(agenda));
    return request;
}

static void fail_with(struct request *request, int status)
{
    ck_assert_ptr_nonnull(request);
    writer_done(request, &(struct reply){.status = status});
}

static void succeed(struct request *request, struct owner *owner, int version)
{
    ck_assert_ptr_nonnull(request);
    writer_done(request, &(struct reply){.status = 200,
                                         .body = version_of(owner->office, owner->name, version)});
}

/* The first letters of the names in the requests that can go out now; ! for an Event. */
static const char *turns(struct office *office, size_t most)
{
    char *letters = arena_alloc(&office->arena, most + 1, 1);
    struct request *request;
    for (size_t i = 0; i < most && (request = next(office)) != NULL; i++) {
        bool is_event = text_equal(request->resource, "events");
        letters[i] = *(is_event ? "!" : strrchr(request->path.data, '/') + 1);
    }
    return letters;
}

START_TEST(the_most_urgent_goes_first)
{
    struct office *office = office_new();
    writer_event(office->core.writer, object_of(hire(office, "s", RANK_STATUS, NULL)), false, "R",
                 "m");
    hire(office, "c", RANK_CREATE, NULL);
    hire(office, "x", RANK_FREE, NULL)->changed_its_mind = true;
    hire(office, "a", RANK_ADMIT, NULL);
    hire(office, "f", RANK_FREE, NULL);
    hire(office, "z", RANK_NONE, NULL);
    ck_assert_str_eq(turns(office, 1), "f");
    ck_assert_uint_eq(writer_backlog(office->core.writer), 4);
    ck_assert_str_eq(turns(office, 9), "acs!");
    office_free(office);
}
END_TEST

START_TEST(only_new_workloads_are_written_ahead_of_catching_up)
{
    struct office *office = office_new();
    hire(office, "f", RANK_FREE, NULL);
    hire(office, "a", RANK_ADMIT, NULL)->method = METHOD_POST;
    hire(office, "d", RANK_CREATE, "one")->method = METHOD_DELETE;
    hire(office, "new", RANK_CREATE, "two")->method = METHOD_POST;
    while (agenda_step(&office->core.agenda, STAGE_COUNT))
        ;
    const struct request *request = writer_next_early(office->core.writer);
    ck_assert_ptr_nonnull(strstr(request->body.data, "\"name\":\"new\""));
    ck_assert_ptr_null(writer_next_early(office->core.writer));
    ck_assert_uint_eq(writer_backlog(office->core.writer), 3);
    office_free(office);
}
END_TEST

START_TEST(lanes_take_turns)
{
    struct office *office = office_new();
    const char *const names[] = {"a1", "a2", "a3", "a4", "b1", "b2", "c1"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        hire(office, names[i], RANK_ADMIT, arena_bytes(&office->arena, names[i], 1));
    ck_assert_str_eq(turns(office, 9), "abcabaa");
    office_free(office);
}
END_TEST

static size_t count_letter(const char *text, char letter)
{
    size_t count = 0;
    for (; *text != '\0'; text++)
        count += *text == letter;
    return count;
}

START_TEST(every_lower_rank_gets_a_share_under_pressure)
{
    struct office *office = office_new();
    const enum rank ranks[] = {RANK_FREE, RANK_ADMIT, RANK_CREATE, RANK_QUEUE_STATUS, RANK_STATUS};
    for (int i = 0; i < 500; i++) {
        const char *name = arena_format(&office->arena, "%c%d", "facqs"[i % 5], i);
        writer_event(office->core.writer, object_of(hire(office, name, ranks[i % 5], NULL)), false,
                     "R", "m");
    }
    const char *letters = turns(office, 100);
    ck_assert_uint_ge(count_letter(letters, 'f'), 90);
    for (const char *lower = "acqs!"; *lower != '\0'; lower++)
        ck_assert_msg(count_letter(letters, *lower) >= 2, "%c starves in %s", *lower, letters);
    office_free(office);
}
END_TEST

START_TEST(a_patch_is_made_at_its_turn_and_guarded)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_ADMIT, NULL);
    state_wish(&owner->task);
    cache_watch_event(office->core.cache, KIND_WORKLOAD, false, version_of(office, "w", 4));
    struct request *request = next(office);
    ck_assert(
        json_equal(tree_yaml(&office->arena, "%s", request->body.data),
                   tree_yaml(&office->arena, "{plan: 1, metadata: {uid: u, resourceVersion: '4',"
                                             " finalizers: [other, " FINALIZER_IN_USE "]}}")));
    state_wish(&owner->task);
    ck_assert(writer_is_busy(&owner->slot) && next(office) == NULL);
    succeed(request, owner, 5);
    ck_assert(!writer_is_busy(&owner->slot) && object_of(owner)->resource_version == 5);
    ck_assert_ptr_null(await(office));
    office_free(office);
}
END_TEST

START_TEST(a_doubt_whose_repeats_are_refused_is_settled_by_a_read)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_ADMIT, NULL);
    fail_with(next(office), 504);
    struct request *request;
    while ((request = await(office))->method == METHOD_PATCH) {
        ck_assert_int_lt(office->core.agenda.now, 130 * SECOND);
        fail_with(request, 403);
    }
    ck_assert(office->core.agenda.now >= 120 * SECOND && owner->outcomes == 0);
    succeed(request, owner, 1);
    fail_with(await(office), 403);
    ck_assert(owner->plans == 2 && owner->last_status == 403 && !writer_is_busy(&owner->slot));
    office_free(office);
}
END_TEST

/* A 200 is among them when its body is missing. */
static const int unknown_outcomes[] = {0, 200, 408, 500, 503, 504};

START_TEST(an_unknown_outcome_is_settled_by_sending_the_same_again)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_ADMIT, NULL);
    struct request *request = next(office);
    const char *body = arena_text(&office->arena, request->body.data);
    fail_with(request, unknown_outcomes[_i]);
    ck_assert_ptr_null(next(office));
    /* That the repeat is turned away says nothing of the first attempt. */
    fail_with(await(office), 429);
    request = await(office);
    ck_assert_str_eq(request->body.data, body);
    ck_assert(writer_is_busy(&owner->slot) && owner->outcomes == 0);
    succeed(request, owner, 2);
    ck_assert(owner->plans == 1 && owner->outcomes == 1 && owner->last_status == 200);
    office_free(office);
}
END_TEST

START_TEST(the_watch_settles_an_unknown_outcome_too)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_ADMIT, NULL);
    fail_with(next(office), 0);
    cache_watch_event(office->core.cache, KIND_WORKLOAD, false, version_of(office, "w", 2));
    owner->rank = RANK_NONE;
    ck_assert_ptr_null(await(office));
    ck_assert(!writer_is_busy(&owner->slot) && owner->outcomes == 1);
    office_free(office);
}
END_TEST

static const enum method conflicting_methods[] = {METHOD_PATCH, METHOD_POST};

START_TEST(a_conflict_is_followed_by_a_read)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_ADMIT, NULL);
    owner->method = conflicting_methods[_i];
    fail_with(next(office), 409);
    struct request *read = next(office);
    ck_assert(read->method == METHOD_GET && read->body.length == 0 && owner->outcomes == 0);
    ck_assert_str_eq(read->path.data, WORKLOADS "/w");
    succeed(read, owner, 3);
    ck_assert_int_eq(owner->last_status, 409);
    owner->method = METHOD_PATCH;
    ck_assert_ptr_nonnull(strstr(next(office)->body.data, "\"resourceVersion\":\"3\""));
    office_free(office);
}
END_TEST

START_TEST(no_read_is_needed_once_the_watch_has_shown_the_winner)
{
    struct office *office = office_new();
    hire(office, "w", RANK_ADMIT, NULL);
    struct request *request = next(office);
    cache_watch_event(office->core.cache, KIND_WORKLOAD, false, version_of(office, "w", 2));
    fail_with(request, 409);
    ck_assert_int_eq(next(office)->method, METHOD_PATCH);
    office_free(office);
}
END_TEST

static const struct backoff_case {
    const char *name;
    enum method method;
    int status;
} backoff_cases[] = {
    {"refused", METHOD_PATCH, 422},           {"throttled", METHOD_PATCH, 429},
    {"not found", METHOD_PATCH, 404},         {"the server is down", METHOD_PATCH, 0},
    {"creation forbidden", METHOD_POST, 403}, {"creation lost", METHOD_POST, 500},
    {"deletion outrun", METHOD_DELETE, 409},  {"a probe fails", METHOD_GET, 500},
};

START_TEST(waits_grow_up_to_a_bound)
{
    const struct backoff_case *c = &backoff_cases[_i];
    struct office *office = office_new();
    hire(office, "w", RANK_ADMIT, NULL)->method = c->method;
    struct request *request = next(office);
    int64_t previous = 1;
    for (int attempt = 0; attempt < 300; attempt++) {
        int64_t failed_at = office->core.agenda.now;
        fail_with(request, c->status);
        request = await(office);
        int64_t wait = office->core.agenda.now - failed_at;
        ck_assert_msg(wait >= previous && wait <= 60 * SECOND, "%s: attempt %d", c->name, attempt);
        previous = wait;
    }
    ck_assert_int_ge(previous, SECOND);
    office_free(office);
}
END_TEST

START_TEST(retry_after_is_obeyed_but_holds_up_nothing_more_urgent)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_STATUS, NULL);
    writer_done(next(office), &(struct reply){.status = 429, .retry_after = 9 * SECOND});
    struct request *request = await(office);
    ck_assert_int_eq(office->core.agenda.now, 9 * SECOND);
    fail_with(request, 422);
    ck_assert_ptr_null(next(office));
    owner->rank = RANK_FREE;
    state_wish(&owner->task);
    ck_assert_ptr_nonnull(next(office));
    office_free(office);
}
END_TEST

START_TEST(an_outage_slows_every_request)
{
    struct office *office = office_new();
    for (int i = 0; i < 100; i++)
        hire(office, arena_format(&office->arena, "w%d", i), RANK_ADMIT, NULL);
    int sent = 0;
    for (struct request *request; (request = next(office)) != NULL; sent++)
        fail_with(request, 0);
    ck_assert_int_lt(sent, 20);
    ck_assert_ptr_nonnull(await(office));
    office_free(office);
}
END_TEST

START_TEST(an_owner_may_go_at_any_time)
{
    struct office *office = office_new();
    struct owner *resting = hire(office, "a", RANK_ADMIT, NULL);
    struct owner *answered = hire(office, "b", RANK_ADMIT, NULL);
    hire(office, "c", RANK_ADMIT, NULL);
    hire(office, "d", RANK_ADMIT, NULL);
    fail_with(next(office), 0);
    struct request *to_succeed = next(office);
    struct request *to_fail = next(office);
    VECTOR_FOR_EACH (struct owner, owner, &office->owners)
        dismiss(owner);
    succeed(to_succeed, answered, 2);
    fail_with(to_fail, 0);
    ck_assert(resting->outcomes + answered->outcomes == 0 && await(office) == NULL);
    ck_assert_uint_eq(object_of(answered)->resource_version, 2);
    office_free(office);
}
END_TEST

START_TEST(a_probe_is_escaped_and_stays_out_of_the_cache)
{
    struct office *office = office_new();
    struct owner *owner = hire(office, "w", RANK_FREE, NULL);
    owner->method = METHOD_GET;
    struct request *request = next(office);
    ck_assert(text_has_prefix(request->path.data,
                              "/api/v1/namespaces/team/pods?limit=1&labelSelector=a%3Db%26c&"));
    succeed(request, owner, 2);
    ck_assert(owner->last_status == 200 && cache_objects(office->core.cache, KIND_POD)->count == 0);
    office_free(office);
}
END_TEST

START_TEST(the_oldest_events_are_shed_and_none_is_tried_for_ever)
{
    struct office *office = office_new();
    struct writer *writer = office->core.writer;
    const struct object *about = object_of(hire(office, "w", RANK_NONE, NULL));
    for (int i = 0; i < WRITER_EVENTS_MAX + 2; i++)
        writer_event(writer, about, false, "R", arena_format(&office->arena, "number %d.", i));
    ck_assert_uint_eq(writer_backlog(writer), WRITER_EVENTS_MAX);
    struct request *request = next(office);
    ck_assert_ptr_nonnull(strstr(request->body.data, "number 2."));
    for (struct request *other; (other = next(office)) != NULL;)
        writer_done(other, &(struct reply){.status = 201});

    const char *body = arena_text(&office->arena, request->body.data);
    int attempts = 0;
    for (; request != NULL && attempts < 10; request = await(office), attempts++) {
        ck_assert_str_eq(request->body.data, body);
        fail_with(request, 500);
    }
    ck_assert(attempts > 1 && attempts < 10);
    office->core.leading = false;
    writer_event(writer, about, false, "R", "from a follower");
    ck_assert_uint_eq(writer_backlog(writer), 0);
    office_free(office);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("writer");
    TCase *tcase = unit_case(suite, "writer");
    tcase_add_test(tcase, the_most_urgent_goes_first);
    tcase_add_test(tcase, only_new_workloads_are_written_ahead_of_catching_up);
    tcase_add_test(tcase, lanes_take_turns);
    tcase_add_test(tcase, every_lower_rank_gets_a_share_under_pressure);
    tcase_add_test(tcase, a_patch_is_made_at_its_turn_and_guarded);
    tcase_add_test(tcase, a_doubt_whose_repeats_are_refused_is_settled_by_a_read);
    UNIT_ADD_TABLE(tcase, an_unknown_outcome_is_settled_by_sending_the_same_again,
                   unknown_outcomes);
    tcase_add_test(tcase, the_watch_settles_an_unknown_outcome_too);
    UNIT_ADD_TABLE(tcase, a_conflict_is_followed_by_a_read, conflicting_methods);
    tcase_add_test(tcase, no_read_is_needed_once_the_watch_has_shown_the_winner);
    UNIT_ADD_TABLE(tcase, waits_grow_up_to_a_bound, backoff_cases);
    tcase_add_test(tcase, retry_after_is_obeyed_but_holds_up_nothing_more_urgent);
    tcase_add_test(tcase, an_outage_slows_every_request);
    tcase_add_test(tcase, an_owner_may_go_at_any_time);
    tcase_add_test(tcase, a_probe_is_escaped_and_stays_out_of_the_cache);
    tcase_add_test(tcase, the_oldest_events_are_shed_and_none_is_tried_for_ever);
    return suite;
}
