/* What a waiting Job and its Workload keep allocated, by AddressSanitizer's counts. */
#include "support/allocations.h"
#include "support/rig.h"
#include "support/unit.h"

#define QUEUES 2
#define JOBS 768 /* with as many before them, so that the maps double once */
/* Two objects and two records. `make bench` gives the bytes that the C library's heap takes. */
#define BLOCKS_PER_JOB 4
#define BYTES_PER_JOB 2000

START_TEST(a_waiting_job_takes_four_blocks_and_two_kilobytes)
{
    struct rig *rig = rig_new(QUEUES, false);
    rig_fill(rig, JOBS);
    const struct allocations *allocations = allocations_watch();
    size_t blocks = allocations->made - allocations->freed;
    size_t bytes = allocations_live_bytes(), jobs = rig->jobs_made;
    rig_fill(rig, rig->pending + JOBS);
    blocks = allocations->made - allocations->freed - blocks;
    bytes = allocations_live_bytes() - bytes;
    jobs = rig->jobs_made - jobs;
    ck_assert_uint_eq(blocks / jobs, BLOCKS_PER_JOB);
    ck_assert_uint_le(bytes / jobs, BYTES_PER_JOB);
    rig_free(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("footprint");
    tcase_add_test(unit_case(suite, "footprint"),
                   a_waiting_job_takes_four_blocks_and_two_kilobytes);
    return suite;
}
