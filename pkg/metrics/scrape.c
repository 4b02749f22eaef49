/* One scrape: the samples taken at its start, and the registry, written a family at a time. */
#include <sys/utsname.h>

#include "exposition.h"
#include "state.h"

#ifdef __clang__
#define COMPILER "clang"
#else
#define COMPILER "gcc"
#endif

void metrics_sample(struct metrics_scrape *scrape, enum metric_id metric,
                    const struct label_values *labels, double value)
{
    const struct family *family = &metrics_families[metric];
    buffer_clear(&scrape->labels);
    exposition_add_labels(&scrape->labels, family, labels);
    exposition_add_sample(&scrape->samples[metric], family, buffer_text(&scrape->labels), value);
}

/* In Go's words, as Kueue gives it. The caller frees the result. */
static char *platform_name(void)
{
    struct utsname system = {0};
    (void)uname(&system);
    if (strcmp(system.machine, "x86_64") == 0)
        return text_copy("linux/amd64");
    return text_format("linux/%s",
                       strcmp(system.machine, "aarch64") == 0 ? "arm64" : system.machine);
}

static void sample_manager(struct metrics_scrape *scrape, size_t backlog)
{
    const struct metrics *metrics = scrape->metrics;
    char *platform = platform_name();
    struct label_values labels = {{[LABEL_COMPILER] = COMPILER,
                                   [LABEL_GIT_VERSION] = metrics->version,
                                   [LABEL_PLATFORM] = platform,
                                   [LABEL_NAME] = metrics->lease_name}};
    metrics_sample(scrape, METRIC_BUILD_INFO, &labels, 1);
    metrics_sample(scrape, METRIC_LEADER, &labels, metrics->leading);
    if (metrics->lease_name != NULL)
        metrics_sample(scrape, METRIC_LEADER_ELECTION_MASTER_STATUS, &labels, metrics->leading);
    metrics_sample(scrape, METRIC_WRITE_BACKLOG, &labels, (double)backlog);
    free(platform);
}

struct metrics_scrape *metrics_scrape_new(struct metrics *metrics,
                                          void (*report)(const void *source,
                                                         const struct report_visitor *visitor),
                                          const void *source, size_t backlog)
{
    struct metrics_scrape *scrape = ALLOC(struct metrics_scrape);
    scrape->metrics = metrics;
    metrics_sample_queues(scrape, report, source);
    sample_manager(scrape, backlog);
    metrics_sample_process(scrape);
    return scrape;
}

bool metrics_scrape_next(struct metrics_scrape *scrape, struct buffer *out)
{
    size_t start = out->length;
    while (scrape->next_metric < METRIC_COUNT) {
        enum metric_id metric = (enum metric_id)scrape->next_metric++;
        struct buffer *samples = &scrape->samples[metric];
        exposition_add_header(out, &metrics_families[metric]);
        size_t header_end = out->length;
        buffer_append(out, samples->data, samples->length);
        buffer_release(samples);
        registry_write(&scrape->metrics->registry, metric, out);
        if (out->length > header_end)
            return true;
        buffer_truncate(out, start);
    }
    return false;
}

void metrics_scrape_free(struct metrics_scrape *scrape)
{
    if (scrape == NULL)
        return;
    for (size_t i = 0; i < METRIC_COUNT; i++)
        buffer_release(&scrape->samples[i]);
    buffer_release(&scrape->labels);
    free(scrape);
}
