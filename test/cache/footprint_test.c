/* What a waiting Job and its Workload keep allocated, by AddressSanitizer's counts. */
#include "support/rig.h"
#include "support/unit.h"

#define QUEUES 2
#define JOBS 768 /* with as many before them, so that the maps double once */
/* Two objects and two records. `make bench` gives the bytes that the C library's heap takes. */
#define BLOCKS_PER_JOB 4
#define BYTES_PER_JOB 2000

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): GCC has no header for
// them.
size_t __sanitizer_get_current_allocated_bytes(void);
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* The hooks take no context. */
static size_t *live_blocks(void)
{
    static size_t count;
    return &count;
}

static void on_malloc(const volatile void *memory, size_t size)
{
    (void)memory, (void)size;
    ++*live_blocks();
}

static void on_free(const volatile void *memory)
{
    *live_blocks() -= memory != NULL;
}

START_TEST(a_waiting_job_takes_four_blocks_and_two_kilobytes)
{
    struct rig *rig = rig_new(QUEUES, false);
    rig_fill(rig, JOBS);
    ck_assert_int_ne(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free), 0);
    size_t bytes = __sanitizer_get_current_allocated_bytes(), jobs = rig->jobs_made;
    rig_fill(rig, rig->pending + JOBS);
    size_t blocks = *live_blocks();
    bytes = __sanitizer_get_current_allocated_bytes() - bytes;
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
