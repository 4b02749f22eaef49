/* Who is refused, cancelled or sent back in line. All of it follows from the state as it is. */
#include "records.h"

/* Of a job that is being created, which is later than all, the entrant is NULL. */
static size_t count_active(const struct group *group, const struct entrant *newcomer)
{
    size_t count = 0;
    LIST_FOR_EACH (const struct seat, seat, &group->holding, link) {
        const struct entrant *holder = seat->entrant;
        count += !holder->facts.over &&
                 (holder->facts.phase != ENTRANT_INTRUDING ||
                  (!holder->facts.ended &&
                   (newcomer == NULL || entrant_compare_arrival(holder, newcomer) < 0)));
    }
    return count;
}

static const char *words_forbid(struct arena *arena, const char *kind, const char *group,
                                size_t active, int32_t limit)
{
    return arena_format(arena,
                        "Cannot start new %s, concurrency group %s %s concurrency policy is Forbid",
                        kind, words_quote(arena, group),
                        limit == 0 ? "is paused by limit 0 and"
                                   : arena_format(arena, "has %zu active Jobs but", active));
}

bool concurrency_forbids(struct concurrency *all, const struct group_subject *subject,
                         struct error *error)
{
    struct arena arena = {0};
    const struct entrant_job job = {.namespace = subject->object->namespace,
                                    .object = subject->object,
                                    .traits = subject->traits};
    struct memberships found = memberships_of(&arena, all, &job, subject->document, NULL, false);
    bool forbids = false;
    for (size_t i = 0; i < found.count && !forbids; i++) {
        struct seat *seat = &found.seats[i];
        struct group *group = map_get(&all->groups, seat->key);
        seat->group = group = group == NULL || group->governor == NULL ? NULL : group;
        const struct group_terms *terms = seat_terms(seat);
        int32_t limit = terms->limit;
        if (group != NULL && group->terms.policy != RUN_ALLOW &&
            (seat->source->name == NULL || group->governor->name != NULL))
            limit = MIN_OF(limit, group->terms.limit);
        size_t active = group == NULL ? 0 : count_active(group, NULL) + group->waiting.count;
        forbids = !seat->shadowed && terms->policy == RUN_FORBID && active >= (size_t)limit;
        if (forbids)
            error_set(error, "%s",
                      words_forbid(&arena, subject->object->type->name, seat->name, active, limit));
    }
    arena_release(&arena);
    return forbids;
}

static void judge_arrival(struct seat *seat)
{
    struct group *group = seat->group;
    struct arena *scratch = &group->all->core->scratch;
    const struct group_terms *terms = seat_terms(seat);
    size_t limit = (size_t)group->terms.limit;
    /* Those that a newer job is about to cancel do not count against it. */
    size_t waiting =
        seat->assertive_link.list != NULL ? 0 : group->waiting.count - group->fresh.count;
    bool refusable =
        terms->policy == RUN_FORBID || (terms->max_queued >= 0 && terms->policy != RUN_ALLOW);
    size_t active = refusable ? count_active(group, seat->entrant) : 0;
    if (terms->policy == RUN_FORBID && active + waiting >= limit) {
        entrant_sentence(seat, VERDICT_CANCEL, CANCELLED_FORBIDDEN, "%s",
                         words_forbid(scratch, seat->entrant->kind, seat->name, active + waiting,
                                      group->terms.limit));
    } else if (refusable && terms->max_queued >= 0 &&
               MIN_OF(active, limit) + waiting >= limit + (size_t)terms->max_queued) {
        entrant_sentence(seat, VERDICT_CANCEL, CANCELLED_QUEUE_FULL,
                         "Cannot queue new %s, concurrency group %s is full and its maxQueued, "
                         "%d, has been reached",
                         seat->entrant->kind, words_quote(scratch, seat->name), terms->max_queued);
    } else {
        seat->judged = true;
        list_remove(&seat->fresh_link);
        agenda_wake(&group->all->core->agenda, seat->entrant->task);
        /* In its other groups it may make room only now. */
        SEAT_FOR_EACH (other, seat->entrant) {
            if (other->group != NULL && other != seat)
                group_touch(other->group, false);
        }
    }
}

void verdicts_on_arrivals(struct group *group)
{
    struct vector seats = {0};
    LIST_FOR_EACH (struct seat, seat, &group->fresh, fresh_link)
        vector_push(&seats, seat);
    seats_sort(&seats, true);
    VECTOR_FOR_EACH (struct seat, seat, &seats) {
        if (realm_defers(seat))
            break;
        judge_arrival(seat);
    }
    vector_release(&seats);
}

static void cancel_for(struct seat *victim, const struct seat *successor, bool replaces)
{
    struct arena *scratch = &victim->entrant->all->core->scratch;
    const char *reason = replaces ? CANCELLED_REPLACED : CANCELLED_SUPERSEDED;
    entrant_sentence(victim, VERDICT_CANCEL, reason, "%s by %s in concurrency group %s", reason,
                     words_for_job(scratch, successor->entrant, victim->entrant),
                     words_quote(scratch, victim->name));
}

/* A job that needs no quota has nothing left to wait for once it has its slots. */
static bool has_started(const struct seat *seat)
{
    const struct entrant_facts *facts = &seat->entrant->facts;
    return facts->started || (seat->place == PLACE_HOLDING && !facts->needs_quota);
}

static size_t count_staying(const struct group *group)
{
    size_t count = 0;
    LIST_FOR_EACH (const struct seat, seat, &group->holding, link)
        count += !entrant_is_stopping(seat->entrant);
    return count;
}

/* Replace and KeepLatest: the newest job that waits has the last word. */
static void supersede(struct group *group)
{
    const struct seat *newest = NULL;
    LIST_FOR_EACH (const struct seat, seat, &group->assertive, assertive_link) {
        if (entrant_is_accepted(seat->entrant) &&
            (newest == NULL || entrant_compare_arrival(seat->entrant, newest->entrant) > 0))
            newest = seat;
    }
    size_t limit = (size_t)group->terms.limit;
    if (newest == NULL || group->holding.count + group->waiting.count <= limit)
        return;
    bool replaces = seat_terms(newest)->policy == RUN_REPLACE;
    struct vector older = {0};
    const struct list *lists[] = {&group->waiting, &group->holding};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        LIST_FOR_EACH (struct seat, seat, lists[i], link) {
            if (!entrant_is_stopping(seat->entrant) &&
                entrant_compare_arrival(seat->entrant, newest->entrant) < 0)
                vector_push(&older, seat);
        }
    }
    seats_sort(&older, true);
    VECTOR_FOR_EACH (struct seat, seat, &older) {
        bool waits = seat->place == PLACE_WAITING ||
                     (!seat->entrant->facts.running && seat->entrant->facts.needs_quota);
        if (replaces ? waits : !has_started(seat))
            cancel_for(seat, newest, replaces);
    }
    size_t staying = count_staying(group);
    VECTOR_FOR_EACH (struct seat, seat, &older) {
        if (replaces && limit > 0 && staying >= limit && seat->place == PLACE_HOLDING &&
            !entrant_is_stopping(seat->entrant)) {
            cancel_for(seat, newest, replaces);
            staying--;
        }
    }
    vector_release(&older);
}

/* The lowest priority first, then those that have not started, then the newest. */
static int compare_victims(const void *a, const void *b)
{
    const struct entrant *x = ((const struct seat *)a)->entrant;
    const struct entrant *y = ((const struct seat *)b)->entrant;
    if (x->facts.priority != y->facts.priority)
        return COMPARE(x->facts.priority, y->facts.priority);
    return x->facts.running != y->facts.running ? COMPARE(x->facts.running, y->facts.running)
                                                : entrant_compare_arrival(y, x);
}

/* Only one that would stand behind the claimant in line, or it would take its slot back. */
static bool must_make_way(const struct seat *holder, const struct seat *claimant)
{
    const struct entrant *victim = holder->entrant;
    if (holder->place != PLACE_HOLDING || entrant_is_stopping(victim) ||
        seat_terms(holder)->policy == RUN_ALLOW || seat_compare(claimant, holder) > 0)
        return false;
    if (!victim->facts.running && claimant->tier < holder->tier)
        return true;
    return claimant->group->terms.preempts &&
           victim->facts.priority < claimant->entrant->facts.priority &&
           (!victim->facts.adopted || victim->facts.single_use);
}

static void displace(struct seat *victim, const struct seat *claimant)
{
    struct arena *scratch = &victim->group->all->core->scratch;
    const struct entrant_facts *facts = &victim->entrant->facts;
    entrant_sentence(
        victim, facts->running && facts->single_use ? VERDICT_CANCEL : VERDICT_GIVE_BACK,
        CANCELLED_PREEMPTED, "Preempted by %s, of higher priority, in concurrency group %s",
        words_for_job(scratch, claimant->entrant, victim->entrant),
        words_quote(scratch, victim->name));
}

/* Takes exactly that many victims, or none. */
static bool displace_for(const struct seat *claimant, const struct vector *holders, size_t needed)
{
    size_t found = 0;
    VECTOR_FOR_EACH (const struct seat, holder, holders)
        found += must_make_way(holder, claimant);
    if (found < needed)
        return false;
    VECTOR_FOR_EACH (struct seat, holder, holders) {
        if (needed > 0 && must_make_way(holder, claimant)) {
            displace(holder, claimant);
            needed--;
        }
    }
    return true;
}

/* LowerPriority, and holders that have not started yielding to children of running jobs. */
static void preempt(struct group *group)
{
    const struct heap_node *top = heap_top(&group->contending);
    if (top == NULL || group->stale || group->terms.limit == 0 ||
        (!group->terms.preempts &&
         CONTAINER_OF(top, const struct seat, contending)->tier == TIER_ORDINARY))
        return;
    struct vector claimants = {0}, holders = {0};
    line_peek(group, group->holding.count, &claimants);
    LIST_FOR_EACH (struct seat, seat, &group->holding, link)
        vector_push(&holders, seat);
    vector_sort(&holders, compare_victims);
    int64_t spare =
        group->terms.limit - (int64_t)(count_staying(group) + group->cleared.nodes.count);
    VECTOR_FOR_EACH (const struct seat, claimant, &claimants) {
        if (spare <= 0 && (!entrant_is_accepted(claimant->entrant) ||
                           !displace_for(claimant, &holders, (size_t)(1 - spare))))
            break;
        spare = MAX_OF(spare - 1, 0);
    }
    vector_release(&claimants);
    vector_release(&holders);
}

/* A holder that waits for quota would otherwise start in the middle of a pause. */
static void pause_holders(struct group *group)
{
    if (group->terms.limit > 0)
        return;
    LIST_FOR_EACH (struct seat, seat, &group->holding, link) {
        if (!has_started(seat) && !entrant_is_stopping(seat->entrant) &&
            seat_terms(seat)->policy != RUN_ALLOW)
            entrant_sentence(seat, VERDICT_GIVE_BACK, NULL, "Concurrency group %s is paused",
                             words_quote(&group->all->core->scratch, seat->name));
    }
}

void verdicts_to_make_room(struct group *group)
{
    pause_holders(group);
    supersede(group);
    preempt(group);
}
