/* Keeping each queue's holdings in the order of preemption, so that a search reads only its
 * victims. */
#include "life.h"

int seniority_compare(const struct seniority *a, const struct seniority *b)
{
    if (a->priority != b->priority)
        return COMPARE(a->priority, b->priority);
    if (a->idle != b->idle)
        return a->idle ? -1 : 1;
    if (a->reserved_second != b->reserved_second)
        return COMPARE(b->reserved_second, a->reserved_second);
    if (a->since != b->since)
        return COMPARE(b->since, a->since);
    return a->sequence != b->sequence ? COMPARE(b->sequence, a->sequence) : strcmp(b->key, a->key);
}

static size_t position_of(const struct holding *holding)
{
    const struct vector *ranking = &holding->queue->ranking;
    size_t low = 0;
    for (size_t high = ranking->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (seniority_compare(&((const struct holding *)ranking->items[middle])->seniority,
                              &holding->seniority) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ranking_remove(struct holding *holding)
{
    if (holding->seniority.key != NULL)
        vector_remove_at(&holding->queue->ranking, position_of(holding));
    holding->seniority.key = NULL;
}

bool ranking_place(struct holding *holding)
{
    const struct queue_item *place = &holding->workload->place;
    const struct workload_owner *owner = holding->workload->owner;
    const struct seniority seniority = {place->priority, holding->reserved_at / SECOND,
                                        place->since,    place->sequence,
                                        place->key,      owner != NULL && owner->idle};
    if (holding->seniority.key != NULL && seniority_compare(&holding->seniority, &seniority) == 0)
        return false;
    ranking_remove(holding);
    holding->seniority = seniority;
    vector_insert(&holding->queue->ranking, position_of(holding), holding);
    return true;
}
