/* One scrape: the samples taken at its start, and the registry, written some lines at a time. */
#include <sys/utsname.h>

#include "exposition.h"
#include "state.h"

#ifdef __clang__
#define COMPILER "clang"
#else
#define COMPILER "gcc"
#endif

/* Of one piece: a histogram's series is some twenty lines. */
#define PIECE_SERIES 128

/* Samples in a row mostly share their labels' values, so only a new value is copied. */
static const char *keep(struct metrics_scrape *scrape, int label, const char *value)
{
    const char **last = &scrape->last.of[label];
    if (value != NULL && !text_equal(*last, value))
        *last = arena_text(&scrape->arena, value);
    return value == NULL ? NULL : *last;
}

/* The text takes more room, so it is made as the client reads. */
void metrics_sample(struct metrics_scrape *scrape, enum metric_id metric,
                    const struct label_values *labels, double value)
{
    uint32_t wanted = metrics_families[metric].labels;
    struct sample *sample = arena_alloc(
        &scrape->arena, 1, sizeof(*sample) + (size_t)__builtin_popcount(wanted) * sizeof(char *));
    sample->value = value;
    for (size_t i = 0; wanted != 0; wanted &= wanted - 1) {
        int label = __builtin_ctz(wanted);
        sample->labels[i++] = keep(scrape, label, labels->of[label]);
    }
    struct samples *samples = &scrape->samples[metric];
    *(samples->first == NULL ? &samples->first : &samples->last->next) = sample;
    samples->last = sample;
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
    *scrape =
        (struct metrics_scrape){.metrics = metrics, .report = report, .source = source, .parts = 1};
    scrape->walk = walk_new(scrape);
    sample_manager(scrape, backlog);
    metrics_sample_process(scrape);
    return scrape;
}

bool metrics_scrape_gather(struct metrics_scrape *scrape)
{
    if (scrape->walk != NULL && walk_part(scrape->walk, scrape->next_part++, scrape->parts)) {
        walk_free(scrape->walk);
        scrape->walk = NULL;
    }
    return scrape->walk != NULL;
}

static void write_sample(struct metrics_scrape *scrape, const struct family *family,
                         const struct sample *sample, struct buffer *out)
{
    struct label_values labels = {0};
    size_t i = 0;
    for (uint32_t left = family->labels; left != 0; left &= left - 1)
        labels.of[__builtin_ctz(left)] = sample->labels[i++];
    buffer_clear(&scrape->labels);
    exposition_add_labels(&scrape->labels, family, &labels);
    exposition_add_sample(out, family, buffer_text(&scrape->labels), sample->value);
}

static bool has_series_left(const struct metrics_scrape *scrape)
{
    return scrape->unwritten != NULL || scrape->cursor.next != NULL;
}

/* Goes on to the next family that has any series. */
static bool open_family(struct metrics_scrape *scrape, struct buffer *out)
{
    while (scrape->next_metric < METRIC_COUNT) {
        enum metric_id metric = (enum metric_id)scrape->next_metric++;
        scrape->unwritten = scrape->samples[metric].first;
        registry_seek(&scrape->metrics->registry, &scrape->cursor, metric);
        if (has_series_left(scrape)) {
            exposition_add_header(out, &metrics_families[metric]);
            return true;
        }
    }
    return false;
}

bool metrics_scrape_next(struct metrics_scrape *scrape, struct buffer *out)
{
    while (metrics_scrape_gather(scrape)) {
    }
    if (!has_series_left(scrape) && !open_family(scrape, out))
        return false;
    const struct family *family = &metrics_families[scrape->next_metric - 1];
    for (size_t i = 0; i < PIECE_SERIES && has_series_left(scrape); i++) {
        if (scrape->unwritten != NULL) {
            write_sample(scrape, family, scrape->unwritten, out);
            scrape->unwritten = scrape->unwritten->next;
        } else {
            registry_write_next(&scrape->cursor, family, out);
        }
    }
    return true;
}

void metrics_scrape_free(struct metrics_scrape *scrape)
{
    if (scrape == NULL)
        return;
    walk_free(scrape->walk);
    list_remove(&scrape->cursor.link);
    arena_release(&scrape->arena);
    buffer_release(&scrape->labels);
    free(scrape);
}
