/*
 * The core alone, with 2,000 ClusterQueues in 100 cohorts and a backlog of Jobs with their
 * Workloads. docs/performance.md says what each figure covers.
 *
 * Arguments are sizes of the backlog, and may name one mode: plain, fair, or intake, which stops
 * after decoding and memory. queues=N and finishes=N make a smaller run, for a profiler.
 */
#include <inttypes.h>
#include <stdio.h>

#include "support/rig.h"

#define QUEUES 2000
#define RUNNING_PER_QUEUE 6
#define SINGLE_FINISHES 2000
#define LONG_LINE 200
/* Virtual time between two events, which decides how many share a write of a queue's status. */
#define PACE MILLISECOND

struct trial {
    size_t queues, finishes, pending;
    bool fair, intake_only;
};

static void show(const char *what, double figure, const char *unit)
{
    printf("  %-58s %10.*f %s\n", what, figure < 1000 ? 1 : 0, figure, unit);
}

static double micros(int64_t time, size_t count)
{
    return (double)time / 1000 / (double)count;
}

/* The cluster is full before the backlog comes, so that only waiting Jobs are weighed. */
static void measure_intake(struct rig *rig, const struct trial *trial)
{
    rig_add_waiting(rig, RUNNING_PER_QUEUE * trial->queues);
    rig_play_busy(rig, 0);
    rig_play_busy(rig, 10 * SECOND);
    rig_take_costs(rig);
    size_t heap = rig_core_heap(rig), jobs = rig->jobs_made;
    rig_fill(rig, MAX_OF(trial->pending, rig->pending + 1));
    struct costs costs = rig_take_costs(rig);
    jobs = rig->jobs_made - jobs;
    show("memory per pending Job with its Workload",
         (double)(rig_core_heap(rig) - heap) / (double)jobs, "bytes");
    show("decoding, from bytes to the cache", (double)costs.bytes / micros(costs.decoding, 1),
         "MB/s");
    show("taking in a pending Job with its Workload", micros(costs_total(&costs), jobs), "us");
    show("  requests for each", (double)costs.requests / (double)jobs, "");
}

static void measure_futile_finishes(struct rig *rig)
{
    for (size_t i = 0; i < rig->queues; i++) {
        /* A prime stride visits each queue once, and not in the order of their memory. */
        rig_finish_tiny(rig, i * 7919 % rig->queues);
        rig_play(rig, PACE);
    }
    rig_play(rig, 10 * SECOND);
    struct costs costs = rig_take_costs(rig);
    measure_require(costs.finished == rig->queues, "a tiny Job did not finish");
    show("a finish that lets nothing fit: scheduler", micros(costs.scheduling, costs.finished),
         "us");
    show("  whole path", micros(costs_total(&costs), costs.finished), "us");
    show("  requests for each", (double)costs.requests / (double)costs.finished, "");
    show("  plans for each", (double)costs.plans / (double)costs.finished, "");
    if (costs.admitted > 0)
        show("  admitted all the same", (double)costs.admitted, "");
}

static void show_admissions(const char *what, const struct costs *costs)
{
    double admitted = (double)costs->admitted;
    measure_require(costs->admitted > 0, "nothing was admitted");
    printf("  %s: %zu admissions, %zu preemptions\n", what, costs->admitted, costs->preempted);
    show("  scheduler", 1e6 / micros(costs->scheduling, costs->admitted), "admissions/s");
    show("  whole path", 1e6 / micros(costs_total(costs), costs->admitted), "admissions/s");
    show("  of which decoding", 100 * (double)costs->decoding / (double)costs_total(costs), "%");
    show("  requests for each", (double)costs->requests / admitted, "");
    show("  replies and events for each", (double)costs->bytes / admitted / 1000, "kB");
    show("  heads tried for each", (double)costs->heads / admitted, "");
    show("  of which planned", (double)costs->plans / admitted, "");
    show("  longest run of the scheduler", micros(costs->longest_slice, 1000), "ms");
}

/* A new Job comes for each that ends, so the backlog keeps its size. */
static void measure_turnover(struct rig *rig, const char *what, size_t batch, size_t batches)
{
    for (size_t i = 0; i < batches; i++) {
        for (size_t j = 0; j < batch; j++) {
            rig_finish_any(rig);
            rig_submit(rig);
        }
        (batch == 1 ? rig_play : rig_play_busy)(rig, PACE);
    }
    rig_play_busy(rig, 10 * SECOND);
    struct costs costs = rig_take_costs(rig);
    show_admissions(what, &costs);
}

static void measure_more_quota(struct rig *rig, const char *what, const char *cpus)
{
    for (size_t queue = 0; queue < rig->queues; queue++)
        rig_set_quota(rig, queue, cpus);
    rig_play_busy(rig, PACE);
    rig_play_busy(rig, 10 * SECOND);
    struct costs costs = rig_take_costs(rig);
    show_admissions(what, &costs);
}

static bool run_trial(const void *argument)
{
    const struct trial *trial = argument;
    printf("%zu pending in %zu queues%s\n", trial->pending, trial->queues,
           trial->fair ? ", with preemption and fair sharing" : "");
    struct rig *rig = rig_new(trial->queues, trial->fair);
    measure_intake(rig, trial);
    if (trial->intake_only)
        return true;
    measure_futile_finishes(rig);
    measure_turnover(rig, "Jobs end one at a time", 1, trial->finishes);
    measure_turnover(rig, "Jobs end all at once", 2 * trial->queues, 1);
    measure_more_quota(rig, "Every queue gets 40 more cpus", "48");
    /* Nearly every head fits, which leaves what an admission itself costs. */
    if (rig->pending >= LONG_LINE * rig->queues)
        measure_more_quota(rig, "Every queue gets 200 more cpus", "248");
    printf("  digest of the decisions: %016" PRIx64 "\n", rig->digest);
    return true;
}

/* Whether the word is the prefix and then a positive number. */
static bool read_number(const char *word, const char *prefix, size_t *number)
{
    int64_t value;
    if (!text_has_prefix(word, prefix) || !text_to_int64(word + strlen(prefix), &value) ||
        value <= 0)
        return false;
    *number = (size_t)value;
    return true;
}

int main(int count, char **arguments)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    size_t sizes[8] = {10000, 100000, 1000000}, size_count = 0;
    struct trial trial = {.queues = QUEUES, .finishes = SINGLE_FINISHES};
    const char *mode = NULL;
    for (int i = 1; i < count; i++) {
        const char *word = arguments[i];
        if (size_count < ARRAY_LENGTH(sizes) && read_number(word, "", &sizes[size_count]))
            size_count++;
        else if (!read_number(word, "queues=", &trial.queues) &&
                 !read_number(word, "finishes=", &trial.finishes))
            mode = word;
    }
    trial.intake_only = text_equal(mode, "intake");
    bool plain = mode == NULL || text_equal(mode, "plain") || trial.intake_only;
    bool fair = mode == NULL || text_equal(mode, "fair");
    measure_require(plain || fair,
                    "usage: core [PENDING...] [plain|fair|intake] [queues=N] [finishes=N]");
    bool ran = true;
    for (size_t i = 0; i < (size_count > 0 ? size_count : 3); i++) {
        trial.pending = sizes[i];
        trial.fair = false;
        ran &= !plain || measure_apart(run_trial, &trial);
        trial.fair = true;
        ran &= !fair || measure_apart(run_trial, &trial);
    }
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
