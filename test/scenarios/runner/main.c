/* Plays scenario files, in memory or against a manager on a real API server. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "harness/tree.h"
#include "play.h"
#include "real.h"

enum { DEFAULT_SEEDS = 6, EXIT_USAGE = 2 };

static const char usage[] =
    "usage: scenario-runner [--seed FIRST] [--seeds COUNT] [OPTION...] FILE...\n"
    "       scenario-runner --kubeconfig FILE --manager BINARY [OPTION...] FILE...\n"
    "  --only TEXT  play the scenarios whose name contains TEXT\n"
    "  --verbose    name each scenario, and show the manager's log\n"
    "The second form empties the cluster after each scenario: use a throwaway control plane.\n";

struct run {
    const char *kubeconfig, *manager, *only;
    int64_t first_seed, seeds;
    bool verbose;
    struct stage stage;
    size_t passed, failed;
};

static bool parse_flags(struct run *run, int argc, char **argv)
{
    static const struct option flags[] = {
        {"kubeconfig", required_argument, NULL, 'k'},
        {"manager", required_argument, NULL, 'm'},
        {"only", required_argument, NULL, 'o'},
        {"seed", required_argument, NULL, 'f'},
        {"seeds", required_argument, NULL, 's'},
        {"verbose", no_argument, NULL, 'v'},
        {0},
    };
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'k')
            run->kubeconfig = optarg;
        else if (flag == 'm')
            run->manager = optarg;
        else if (flag == 'o')
            run->only = optarg;
        else if (flag == 'v')
            run->verbose = true;
        else if (flag == '?' ||
                 !text_to_int64(optarg, flag == 'f' ? &run->first_seed : &run->seeds))
            return false;
    }
    return optind < argc && run->seeds > 0 && (run->kubeconfig == NULL) == (run->manager == NULL);
}

static void report(const char *path, const struct json *scenario, int64_t seed,
                   const struct failure *failure)
{
    struct arena arena = {0};
    const char *name = tree_text(scenario, "name");
    printf("FAIL %s:%" PRIu32 ": %s\n", path,
           (failure->step != NULL ? failure->step : scenario)->line, name == NULL ? "" : name);
    if (seed != 0)
        printf("  seed: %" PRId64 "\n", seed);
    if (failure->step != NULL)
        printf("  step: %s\n", tree_show(&arena, failure->step));
    printf("  %s\n", failure->error.message);
    arena_release(&arena);
}

/* The key "webhooks" sets up the stage, and only the real one has them. */
static bool prepare_stage(struct run *run, struct json *scenario, struct error *error)
{
    const struct json *webhooks = json_get(scenario, "webhooks");
    if (webhooks != NULL && !json_is(webhooks, JSON_BOOL))
        return error_set(error, "webhooks: wanted true or false");
    bool wanted = json_bool(webhooks, false);
    if (wanted && text_equal(tree_text(scenario, "only"), "memory"))
        return error_set(error, "webhooks: there are none in memory");
    if (wanted)
        json_put_text(scenario, "only", "real");
    json_remove(scenario, "webhooks");
    if (run->kubeconfig != NULL)
        real_use_webhooks(&run->stage, wanted);
    return true;
}

static bool play(struct run *run, const struct json *scenario, uint64_t seed,
                 struct failure *failure)
{
    if (json_get(scenario, "simulation") == NULL)
        return play_scenario(&run->stage, scenario, seed, failure);
    return stage_simulate(&run->stage, scenario, seed, &failure->step, &failure->error);
}

static void run_scenario(struct run *run, const char *path, struct json *scenario)
{
    struct failure failure = {0};
    int64_t seed = run->first_seed;
    bool passed =
        prepare_stage(run, scenario, &failure.error) && play_validate(scenario, &failure.error);
    if (passed) {
        const char *name = tree_text(scenario, "name");
        const char *only = tree_text(scenario, "only");
        if (strstr(name, run->only) == NULL || (only != NULL && !text_equal(only, run->stage.name)))
            return;
        if (run->verbose)
            printf("PLAY %s\n", name);
        while ((passed = play(run, scenario, (uint64_t)seed, &failure)) &&
               seed + 1 < run->first_seed + run->seeds)
            seed++;
    }
    if (!passed)
        report(path, scenario, seed, &failure);
    *(passed ? &run->passed : &run->failed) += 1;
}

static void run_file(struct run *run, const char *path)
{
    struct arena arena = {0};
    struct error error = {0};
    const struct json *scenarios = tree_read_yaml(&arena, path, &error);
    if (scenarios == NULL) {
        printf("FAIL %s\n", error.message);
        run->failed++;
    }
    JSON_FOR_EACH (scenario, scenarios)
        run_scenario(run, path, (struct json *)scenario);
    arena_release(&arena);
}

int main(int argc, char **argv)
{
    struct run run = {.only = "", .seeds = DEFAULT_SEEDS};
    struct error error = {0};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (!parse_flags(&run, argc, argv)) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    bool real = run.kubeconfig != NULL;
    if (real)
        run.seeds = 1;
    else
        stage_in_memory(&run.stage, run.verbose);
    if (real && !stage_real(&run.stage, run.kubeconfig, run.manager, run.verbose, &error)) {
        (void)fprintf(stderr, "scenario-runner: %s\n", error.message);
        return EXIT_FAILURE;
    }
    for (int i = optind; i < argc; i++)
        run_file(&run, argv[i]);
    run.stage.free(run.stage.api.context);
    printf("%zu passed, %zu failed\n", run.passed, run.failed);
    return run.failed == 0 && run.passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
