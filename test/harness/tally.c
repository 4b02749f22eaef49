/* Sums and names the counts of a tally. */
#include "tally.h"

#define COUNT(member, name)                                                                        \
    {                                                                                              \
        offsetof(struct simulation_tally, member), name                                            \
    }

static const struct count {
    size_t offset;
    const char *name;
} counts[] = {
    COUNT(steps, "steps"),
    COUNT(writes, "writes"),
    COUNT(fail_overs, "fail-overs"),
    COUNT(quota.admissions, "admissions"),
    COUNT(quota.releases, "releases"),
    COUNT(quota.checks, "admission checks"),
    COUNT(quota.waiters, "waits"),
    COUNT(quota.preemptions, "sets of victims"),
    COUNT(quota.job_starts, "starts of jobs"),
    COUNT(quota.pod_starts, "starts of pods"),
    COUNT(quota.runner_pods, "runner pods"),
    COUNT(runner_jobs, "runner jobs"),
    COUNT(groups.starts, "slots"),
    COUNT(groups.starts_in_order, "turns in line"),
    COUNT(groups.cancellations, "cancellations"),
    COUNT(groups.requeues, "requeues"),
    COUNT(groups.yields, "yields"),
};

static size_t value_of(const struct simulation_tally *tally, const struct count *count)
{
    return *(const size_t *)((const char *)tally + count->offset);
}

void simulation_tally_add(struct simulation_tally *sum, const struct simulation_tally *more)
{
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        *(size_t *)((char *)sum + counts[i].offset) += value_of(more, &counts[i]);
}

bool simulation_tally_describe(const struct simulation_tally *tally, struct buffer *out)
{
    bool all = true;
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        buffer_format(out, "%s %zu %s", i == 0 ? "judged" : ",", value_of(tally, &counts[i]),
                      counts[i].name);
        all &= value_of(tally, &counts[i]) > 0;
    }
    return all;
}
