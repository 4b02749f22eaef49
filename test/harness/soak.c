/* Workers take seeds from a shared counter; one that crashes or hangs is replaced. */
#include "soak.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shrink.h"
#include "story.h"

enum { MAX_WORKERS = 256, MAX_SORTS = 64, PROGRESS_SEEDS = 1000 };

struct worker {
    pid_t process;
    int64_t seed; /* the one that it plays */
    bool done;
    struct simulation_tally tally;
    struct {
        struct error sort;
        int64_t count;
    } sorts[MAX_SORTS];
};

/* In memory that all the processes share. */
struct soak {
    struct soak_plan plan;
    const struct schemas *schemas;
    _Atomic int64_t taken, played, failed;
    bool leaked;
    struct worker workers[MAX_WORKERS];
};

/* Returns how many of this sort the worker has now seen. */
static int64_t count_sort(struct worker *worker, const char *message)
{
    struct error sort;
    shrink_sort_of(message, &sort);
    size_t i = 0;
    while (i + 1 < MAX_SORTS && worker->sorts[i].count > 0 &&
           !text_equal(worker->sorts[i].sort.message, sort.message))
        i++;
    worker->sorts[i].sort = sort;
    return ++worker->sorts[i].count;
}

static void save_shrunk(const struct soak *soak, int64_t seed)
{
    struct simulation_tally tally = {0};
    struct buffer scenario = {0};
    struct error error;
    char *path = text_format("%s/%" PRId64 ".yaml", soak->plan.folder, seed);
    (void)mkdir(soak->plan.folder, ACCESSPERMS);
    FILE *file = NULL;
    if (!shrink_seed(&(struct simulation_setting){soak->schemas, NULL, &tally}, (uint64_t)seed,
                     &scenario, &error))
        printf("  seed %" PRId64 " passes when it is played alone\n", seed);
    else if ((file = fopen(path, "we")) == NULL || fputs(scenario.data, file) < 0)
        perror(path);
    else
        printf("  shrunk to %s: %s\n", path, error.message);
    if (file != NULL)
        (void)fclose(file);
    buffer_release(&scenario);
    free(path);
}

static void note_result(struct soak *soak, struct worker *worker, const char *failure)
{
    if (failure != NULL) {
        soak->failed++;
        if (soak->plan.stops_at_failure)
            soak->taken = soak->plan.count;
        printf("FAIL seed %" PRId64 ": %s\n", worker->seed, failure);
        if (count_sort(worker, failure) <= soak->plan.shrinks)
            save_shrunk(soak, worker->seed);
    }
    int64_t played = ++soak->played;
    if (played % PROGRESS_SEEDS == 0)
        printf("%" PRId64 " of %" PRId64 " seeds, %" PRId64 " failed\n", played, soak->plan.count,
               (int64_t)soak->failed);
}

static void start_worker(struct soak *soak, struct worker *worker)
{
    (void)fflush(NULL);
    pid_t process = fork();
    if (process < 0)
        abort();
    if (process > 0) {
        worker->process = process;
        return;
    }
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    const struct simulation_setting setting = {soak->schemas, NULL, &worker->tally};
    for (int64_t index; (index = soak->taken++) < soak->plan.count;) {
        struct error error;
        worker->seed = soak->plan.first + index;
        shrink_watch_for_hang();
        bool passed = story_play(&setting, (uint64_t)worker->seed, NULL, &error);
        note_result(soak, worker, passed ? NULL : error.message);
    }
    worker->done = true;
    exit(EXIT_SUCCESS); /* Not _exit: LeakSanitizer and gcov report here. */
}

static void await_workers(struct soak *soak)
{
    int status;
    for (pid_t process; (process = wait(&status)) > 0;) {
        for (struct worker *worker = soak->workers; worker < soak->workers + soak->plan.jobs;
             worker++) {
            if (worker->process != process || status == 0)
                continue;
            if (worker->done) {
                printf("FAIL: some seed leaked memory\n");
                soak->leaked = true;
                continue;
            }
            bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
            note_result(soak, worker, hung ? "the core does not return" : "the process crashed");
            start_worker(soak, worker);
        }
    }
}

static void print_summary(const struct soak *soak, const struct simulation_tally *tally)
{
    struct buffer judged = {0};
    simulation_tally_describe(tally, &judged);
    struct rusage used;
    (void)getrusage(RUSAGE_CHILDREN, &used);
    printf("%s\nseeds %" PRId64 " to %" PRId64 ": %" PRId64 " passed, %" PRId64
           " failed, in %ld s of CPU time\n",
           judged.data, soak->plan.first, soak->plan.first + soak->plan.count - 1,
           soak->played - soak->failed, (int64_t)soak->failed,
           used.ru_utime.tv_sec + used.ru_stime.tv_sec);
    buffer_release(&judged);
}

bool soak_play(const struct soak_plan *plan, struct simulation_tally *tally)
{
    struct soak *soak =
        mmap(NULL, sizeof(*soak), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(soak != MAP_FAILED);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    struct schemas *schemas = schemas_new();
    soak->schemas = schemas;
    soak->plan = *plan;
    soak->plan.jobs = MIN_OF(plan->jobs, MAX_WORKERS);
    for (int64_t i = 0; i < soak->plan.jobs; i++)
        start_worker(soak, &soak->workers[i]);
    await_workers(soak);
    for (int64_t i = 0; i < soak->plan.jobs; i++)
        simulation_tally_add(tally, &soak->workers[i].tally);
    print_summary(soak, tally);
    bool passed = soak->failed == 0 && soak->played == plan->count && !soak->leaked;
    schemas_free(schemas);
    (void)munmap(soak, sizeof(*soak));
    return passed;
}
