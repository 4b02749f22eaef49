/* Lines of stand-ins, which a rehearsal may reorder and empty as it likes. */
#include "rehearsal.h"

static const struct workload *workload_at(const struct queue_item *place)
{
    return place == NULL ? NULL : CONTAINER_OF(place, const struct workload, place);
}

static const struct workload *next_member(struct troupe *troupe)
{
    const struct variation *variation = &troupe->cast->rehearsal->variation;
    if (troupe->class == NULL)
        return troupe->next++ == 0 ? variation->subject : NULL;
    for (;;) {
        if (troupe->next == 1 && troupe->members.count == 0)
            queue_class_list(troupe->class, &troupe->members);
        const struct workload *member = workload_at(
            troupe->next == 0 ? troupe->class->head : vector_at(&troupe->members, troupe->next));
        troupe->next++;
        if (member != variation->subject || variation->demand == NULL)
            return member;
    }
}

void troupe_call_next(struct troupe *troupe)
{
    struct stand_in *leaving = troupe->waiting;
    const struct workload *real = next_member(troupe);
    troupe->waiting = real == NULL ? NULL : &troupe->pair[leaving == troupe->pair];
    if (real != NULL) {
        struct workload *workload = &troupe->waiting->workload;
        troupe->waiting->real = real;
        troupe->waiting->troupe = troupe;
        workload->stored = real->stored;
        workload->preemptions = real->preemptions;
        workload->preemption_era =
            troupe->cast->rehearsal->variation.queues_edited ? UINT64_MAX : real->preemption_era;
        workload->place = (struct queue_item){.priority = troupe->demand->priority,
                                              .since = real->place.since,
                                              .sequence = real->place.sequence,
                                              .key = real->key,
                                              .waits_since = real->place.waits_since,
                                              .task = &workload->task};
        queue_push(&troupe->cast->queue->line, &workload->place, troupe->demand, troupe->key);
    }
    if (leaving != NULL)
        queue_remove(&leaving->workload.place);
}

size_t rehearsal_set_the_stage(struct rehearsal *rehearsal)
{
    const struct variation *variation = &rehearsal->variation;
    size_t work = 0;
    rehearsal->anyone_preempts = false;
    MAP_FOR_EACH (struct cast, cast, &rehearsal->casts) {
        struct cluster_queue *queue = cast->queue;
        cast->decided = queue->decided_in_cycle;
        cast->contested = cohort_root(queue->node)->contested;
        cast->line = queue->line;
        queue->line = (struct queue){.commons = &rehearsal->lines};
        rehearsal->anyone_preempts |= cast->troupes.count > 0 && queue_can_preempt(queue);
        MAP_FOR_EACH (struct troupe, troupe, &cast->troupes) {
            troupe->next = 0;
            troupe->waiting = NULL;
            troupe->forecast = (struct forecast){0};
            troupe_call_next(troupe);
        }
        work += 1 + 2 * cast->troupes.count;
    }
    if (variation->demand != NULL) {
        struct troupe *varied = &rehearsal->varied;
        buffer_clear(&rehearsal->scheduler.text);
        demand_key(&rehearsal->scheduler.text, variation->demand);
        varied->cast =
            map_get(&rehearsal->casts, variation->subject->local_queue->cluster_queue->node->name);
        varied->demand = variation->demand;
        varied->key = arena_text(&rehearsal->run, buffer_text(&rehearsal->scheduler.text));
        varied->next = 0;
        troupe_call_next(varied);
    }
    return work;
}

void rehearsal_clear_the_stage(struct rehearsal *rehearsal)
{
    if (rehearsal->varied.waiting != NULL)
        queue_remove(&rehearsal->varied.waiting->workload.place);
    rehearsal->varied.waiting = NULL;
    MAP_FOR_EACH (struct cast, cast, &rehearsal->casts) {
        struct cluster_queue *queue = cast->queue;
        MAP_FOR_EACH (struct troupe, troupe, &cast->troupes)
            if (troupe->waiting != NULL)
                queue_remove(&troupe->waiting->workload.place);
        queue_release(&queue->line);
        queue->line = cast->line;
        queue->decided_in_cycle = cast->decided;
        cohort_root(queue->node)->contested = cast->contested;
        if (cast->ranking_swapped) {
            vector_release(&queue->ranking);
            queue->ranking = cast->ranking;
        }
        cast->ranking_swapped = false;
    }
    for (; rehearsal->grants != NULL; rehearsal->grants = rehearsal->grants->next)
        charges_apply(&rehearsal->grants->charges, -rehearsal->grants->sign,
                      rehearsal->grants->layers);
}
