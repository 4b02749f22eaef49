/* Plays a range of the simulation's seeds on every core. */
#include "harness/soak.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: soak [--seed FIRST] [--seeds COUNT] [--jobs COUNT] [--out FOLDER] [--shrink COUNT]\n"
    "  --out FOLDER    where each failure that is shrunk goes, as SEED.yaml\n"
    "  --shrink COUNT  how many failures of each sort are shrunk\n";

static bool parse_flags(struct soak_plan *plan, int argc, char **argv)
{
    static const struct option flags[] = {
        {"seed", required_argument, NULL, 0},  {"seeds", required_argument, NULL, 1},
        {"jobs", required_argument, NULL, 2},  {"shrink", required_argument, NULL, 3},
        {"out", required_argument, NULL, 'o'}, {0},
    };
    int64_t *numbers[] = {&plan->first, &plan->count, &plan->jobs, &plan->shrinks};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'o')
            plan->folder = optarg;
        else if (flag == '?' || !text_to_int64(optarg, numbers[flag]))
            return false;
    }
    return optind == argc && plan->count > 0 && plan->jobs > 0;
}

int main(int argc, char **argv)
{
    struct soak_plan plan = {
        .first = 1, .count = 1, .jobs = sysconf(_SC_NPROCESSORS_ONLN), .shrinks = 1, .folder = "."};
    if (!parse_flags(&plan, argc, argv)) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    return soak_play(&plan, &(struct simulation_tally){0}) ? EXIT_SUCCESS : EXIT_FAILURE;
}
