/* Adding up the Workloads of a queue. */
#include "records.h"

static size_t line_index(const struct tally *tally, const struct cell *cell)
{
    size_t i = 0;
    while (i < tally->line_count && tally->lines[i].cell != cell)
        i++;
    return i;
}

void tally_add(struct tally *tally, const struct charges *charges, bool admitted, int sign)
{
    tally->reserving += (size_t)sign;
    tally->admitted += admitted ? (size_t)sign : 0;
    for (size_t c = 0; c < charges->count; c++) {
        const struct charge *charge = &charges->items[c];
        size_t i = line_index(tally, charge->cell);
        if (i == tally->line_count) {
            tally->lines = alloc_resize(tally->lines, ++tally->line_count, sizeof(*tally->lines));
            tally->lines[i] = (struct tally_line){.cell = charge->cell};
        }
        tally->lines[i].reserved += sign * charge->amount;
        tally->lines[i].admitted += admitted ? sign * charge->amount : 0;
        /* An unused cell may be freed with its queue. */
        if (tally->lines[i].reserved == 0)
            tally->lines[i] = tally->lines[--tally->line_count];
    }
}

struct tally_line tally_line_of(const struct tally *tally, const struct cell *cell)
{
    size_t i = line_index(tally, cell);
    return i < tally->line_count ? tally->lines[i] : (struct tally_line){.cell = cell};
}

struct workload_counts cluster_queue_counts(const struct cluster_queue *queue)
{
    struct workload_counts counts = {.reserving = queue->tally.reserving,
                                     .admitted = queue->tally.admitted};
    size_t pending = 0;
    LIST_FOR_EACH (struct local_queue, local, &queue->local_queues, sibling) {
        pending += local->tally.pending;
        counts.finished += local->tally.finished;
    }
    size_t active = queue_active_count(&queue->line);
    counts.pending_active = MIN_OF(active, pending);
    counts.pending_inadmissible = pending - counts.pending_active;
    return counts;
}
