/* What a new leader may write while its Workloads are still behind the store. */
#include "sluice/api.h"
#include "sluice/config.h"
#include "sluice/manager.h"
#include "support/crowd.h"
#include "support/unit.h"

static struct config *config;
static struct manager *manager;
static struct arena arena;

static struct json *parse(const char *text)
{
    struct error error = {0};
    struct json *json = json_parse(&arena, text, strlen(text), &error);
    ck_assert_msg(json != NULL, "%s", error.message);
    return json;
}

static void list_fixture(void *context, enum kind_id kind, const char *text)
{
    (void)context;
    manager_list_item(manager, kind, parse(text));
}

/* A Job or its Workload. */
static struct json *object_of(enum kind_id kind, size_t number, size_t queue)
{
    struct buffer text = {0};
    (kind == KIND_JOB ? crowd_write_job : crowd_write_workload)(
        &text, (struct crowd_job){.number = number, .queue = queue});
    struct json *json = parse(buffer_text(&text));
    buffer_release(&text);
    return json;
}

static struct request *next_request(void)
{
    while (manager_run(manager, CROWD_EPOCH) <= CROWD_EPOCH) {
    }
    return manager_next_request(manager, CROWD_EPOCH);
}

/* Job 0, in queue 0, has a Workload from an earlier leader that the list did not show. */
static void start(void)
{
    config = config_default(NULL);
    config->settings.batch_jobs = true;
    manager = manager_new(&config->settings, NULL);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_begin(manager, kind);
    crowd_each_fixture(2, false, list_fixture, NULL);
    manager_list_item(manager, KIND_JOB, object_of(KIND_JOB, 0, 0));
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        manager_list_end(manager, kind, 1);
}

static void stop(void)
{
    manager_free(manager);
    config_free(config);
    arena_release(&arena);
}

START_TEST(a_job_that_another_leader_may_have_seen_waits)
{
    manager_watch_event(manager, KIND_JOB, false, object_of(KIND_JOB, 1, 1));
    ck_assert_ptr_null(next_request());
    manager_await_workloads(manager);
    ck_assert_ptr_null(next_request());

    struct json *edited = object_of(KIND_JOB, 1, 1);
    json_put_text(json_open_object(edited, "metadata"), "resourceVersion", "100");
    manager_watch_event(manager, KIND_JOB, false, edited);
    ck_assert_ptr_null(next_request());

    manager_watch_event(manager, KIND_WORKLOAD, false, object_of(KIND_WORKLOAD, 0, 0));
    manager_watch_event(manager, KIND_WORKLOAD, false, object_of(KIND_WORKLOAD, 1, 1));
    manager_lead(manager);
    size_t count = 0;
    for (const struct request *request; (request = next_request()) != NULL; count++)
        ck_assert(request->method != METHOD_POST || !text_equal(request->resource, "workloads"));
    ck_assert_uint_gt(count, 0);
}
END_TEST

START_TEST(a_newer_job_gets_its_workload_but_no_admission)
{
    manager_await_workloads(manager);
    manager_watch_event(manager, KIND_JOB, false, object_of(KIND_JOB, 1, 1));
    struct request *request = next_request();
    ck_assert(request != NULL && request->method == METHOD_POST);
    ck_assert_ptr_nonnull(strstr(buffer_text(&request->path), "/team-1/workloads"));
    ck_assert_ptr_null(json_get(parse(buffer_text(&request->body)), "status"));
    ck_assert_ptr_null(next_request());

    manager_request_done(manager, request,
                         &(struct reply){.status = 201, .body = object_of(KIND_WORKLOAD, 1, 1)},
                         CROWD_EPOCH);
    ck_assert_ptr_null(next_request());
}
END_TEST

START_TEST(a_newer_job_whose_owner_may_have_a_workload_waits)
{
    manager_await_workloads(manager);
    struct json *job = object_of(KIND_JOB, 1, 1);
    json_put(json_open_object(job, "metadata"), "ownerReferences",
             parse("[{\"apiVersion\": \"example.com/v1\", \"kind\": \"Training\", \"name\": \"t\","
                   " \"uid\": \"t\", \"controller\": true}]"));
    manager_watch_event(manager, KIND_JOB, false, job);
    ck_assert_ptr_null(next_request());
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("handover");
    TCase *tcase = unit_case(suite, "handover");
    tcase_add_checked_fixture(tcase, start, stop);
    tcase_add_test(tcase, a_job_that_another_leader_may_have_seen_waits);
    tcase_add_test(tcase, a_newer_job_gets_its_workload_but_no_admission);
    tcase_add_test(tcase, a_newer_job_whose_owner_may_have_a_workload_waits);
    return suite;
}
