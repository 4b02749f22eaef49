/* Plays a range of the simulation's seeds on every core, and shrinks those that fail. */
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/shrink.h"
#include "harness/story.h"

enum { MAX_WORKERS = 256, MAX_SORTS = 64, PROGRESS_SEEDS = 1000, EXIT_USAGE = 2 };

static const char usage[] =
    "usage: soak [--seed FIRST] [--seeds COUNT] [--jobs COUNT] [--out FOLDER] [--shrink COUNT]\n"
    "  --out FOLDER    where each failure that is shrunk goes, as SEED.yaml\n"
    "  --shrink COUNT  how many failures of each sort are shrunk\n";

struct worker {
    pid_t process;
    int64_t seed; /* the one that it plays */
    struct simulation_tally tally;
    struct {
        struct error sort;
        int64_t count;
    } sorts[MAX_SORTS];
};

/* In memory that all the processes share. */
struct soak {
    int64_t first, count, jobs, shrinks;
    const char *folder;
    const struct schemas *schemas;
    _Atomic int64_t taken, played, failed;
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
    char *path = text_format("%s/%" PRId64 ".yaml", soak->folder, seed);
    (void)mkdir(soak->folder, ACCESSPERMS);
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
        printf("FAIL seed %" PRId64 ": %s\n", worker->seed, failure);
        if (count_sort(worker, failure) <= soak->shrinks)
            save_shrunk(soak, worker->seed);
    }
    int64_t played = ++soak->played;
    if (played % PROGRESS_SEEDS == 0)
        printf("%" PRId64 " of %" PRId64 " seeds, %" PRId64 " failed\n", played, soak->count,
               (int64_t)soak->failed);
}

static void start_worker(struct soak *soak, struct worker *worker)
{
    pid_t process = fork();
    if (process < 0)
        abort();
    if (process > 0) {
        worker->process = process;
        return;
    }
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    const struct simulation_setting setting = {soak->schemas, NULL, &worker->tally};
    for (int64_t index; (index = soak->taken++) < soak->count;) {
        struct error error;
        worker->seed = soak->first + index;
        shrink_watch_for_hang();
        bool passed = story_play(&setting, (uint64_t)worker->seed, NULL, &error);
        note_result(soak, worker, passed ? NULL : error.message);
    }
    _exit(EXIT_SUCCESS);
}

static void await_workers(struct soak *soak)
{
    int status;
    for (pid_t process; (process = wait(&status)) > 0;) {
        for (struct worker *worker = soak->workers; worker < soak->workers + soak->jobs; worker++) {
            if (worker->process != process || status == 0)
                continue;
            bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
            note_result(soak, worker, hung ? "the core does not return" : "the process crashed");
            start_worker(soak, worker);
        }
    }
}

static void print_summary(const struct soak *soak)
{
    struct simulation_tally tally = {0};
    struct buffer judged = {0};
    for (const struct worker *worker = soak->workers; worker < soak->workers + soak->jobs; worker++)
        simulation_tally_add(&tally, &worker->tally);
    simulation_tally_describe(&tally, &judged);
    struct rusage used;
    (void)getrusage(RUSAGE_CHILDREN, &used);
    printf("%s\nseeds %" PRId64 " to %" PRId64 ": %" PRId64 " passed, %" PRId64
           " failed, in %ld s of CPU time\n",
           judged.data, soak->first, soak->first + soak->count - 1, soak->played - soak->failed,
           (int64_t)soak->failed, used.ru_utime.tv_sec + used.ru_stime.tv_sec);
    buffer_release(&judged);
}

static bool parse_flags(struct soak *soak, int argc, char **argv)
{
    static const struct option flags[] = {
        {"seed", required_argument, NULL, 0},  {"seeds", required_argument, NULL, 1},
        {"jobs", required_argument, NULL, 2},  {"shrink", required_argument, NULL, 3},
        {"out", required_argument, NULL, 'o'}, {0},
    };
    int64_t *numbers[] = {&soak->first, &soak->count, &soak->jobs, &soak->shrinks};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'o')
            soak->folder = optarg;
        else if (flag == '?' || !text_to_int64(optarg, numbers[flag]))
            return false;
    }
    soak->jobs = MIN_OF(soak->jobs, MAX_WORKERS);
    return optind == argc && soak->count > 0 && soak->jobs > 0;
}

int main(int argc, char **argv)
{
    struct soak *soak =
        mmap(NULL, sizeof(*soak), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(soak != MAP_FAILED);
    soak->first = soak->count = soak->shrinks = 1;
    soak->jobs = sysconf(_SC_NPROCESSORS_ONLN);
    soak->folder = ".";
    if (!parse_flags(soak, argc, argv)) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    struct schemas *schemas = schemas_new();
    soak->schemas = schemas;
    for (int64_t i = 0; i < soak->jobs; i++)
        start_worker(soak, &soak->workers[i]);
    await_workers(soak);
    print_summary(soak);
    schemas_free(schemas);
    return soak->failed == 0 && soak->played == soak->count ? EXIT_SUCCESS : EXIT_FAILURE;
}
