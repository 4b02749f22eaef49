/* A group's members and terms, and the order in which groups are settled. */
#include "records.h"

/* Wide groups see a job only once the narrow ones have room for it, so those go first. */
static bool settles_before(const struct heap_node *a, const struct heap_node *b)
{
    const struct group *x = CONTAINER_OF(a, const struct group, turn);
    const struct group *y = CONTAINER_OF(b, const struct group, turn);
    int order = group_compare_width(x, y);
    return order != 0 ? order < 0 : x->turn_number < y->turn_number;
}

struct group *group_open(struct concurrency *all, const char *key)
{
    struct group *group = map_get(&all->groups, key);
    if (group == NULL) {
        group = ALLOC(struct group);
        group->all = all;
        group->key = text_copy(key);
        group->task = (struct task){.run = listing_sync, .stage = STAGE_STATUS};
        group->slot = (struct write_slot){.methods = &listing_methods, .task = &group->task};
        group->listing_is_current = true;
        map_put(&all->groups, group->key, group);
    }
    return group;
}

void group_free(struct group *group)
{
    struct concurrency *all = group->all;
    heap_remove(&all->turns, &group->turn, settles_before);
    list_remove(&group->deferred_link);
    writer_drop(all->core->writer, &group->slot);
    agenda_cancel(&all->core->agenda, &group->task);
    heap_release(&group->cleared);
    heap_release(&group->contending);
    vector_release(&group->votes);
    free(group->name);
    free(group->key);
    free(group);
}

void group_touch(struct group *group, bool stale)
{
    struct concurrency *all = group->all;
    group->stale |= stale;
    listing_outdate(group);
    if (group->turn.position == 0)
        group->turn_number = all->turns_taken++;
    heap_place(&all->turns, &group->turn, settles_before);
    agenda_wake(&all->core->agenda, &all->task);
}

void groups_settle_next(struct task *task)
{
    struct concurrency *all = CONTAINER_OF(task, struct concurrency, task);
    if (heap_top(&all->turns) == NULL)
        return;
    struct group *group = CONTAINER_OF(heap_top(&all->turns), struct group, turn);
    heap_remove(&all->turns, &group->turn, settles_before);
    agenda_wake(&all->core->agenda, task);
    if (all->core->leading)
        verdicts_on_arrivals(group);
    line_balance(group);
    group->stale = false;
    if (!all->core->leading)
        return;
    line_grant(group);
    verdicts_to_make_room(group);
}

const struct group_terms *seat_terms(const struct seat *seat)
{
    const struct group *group = seat->group;
    bool overruled = seat->source->name == NULL && group != NULL && group->governor != NULL &&
                     group->governor->name != NULL;
    return overruled ? &group->terms : &seat->terms;
}

bool vote_outweighs(const struct vote *a, const struct vote *b)
{
    const char *x = a->source->name, *y = b->source->name;
    if ((x == NULL) != (y == NULL))
        return y == NULL;
    if ((a->terms.policy == RUN_ALLOW) != (b->terms.policy == RUN_ALLOW))
        return b->terms.policy == RUN_ALLOW;
    if (a->terms.limit != b->terms.limit)
        return a->terms.limit < b->terms.limit;
    return x != NULL && y != NULL && a->source != b->source ? strcmp(x, y) < 0
                                                            : a->terms.policy < b->terms.policy;
}

static void file_waiter(struct seat *seat)
{
    struct group *group = seat->group;
    enum run_policy policy = seat_terms(seat)->policy;
    if (policy == RUN_REPLACE || policy == RUN_KEEP_LATEST)
        list_append(&group->assertive, &seat->assertive_link);
    else
        list_remove(&seat->assertive_link);
}

static void place_again(const struct seat *seat)
{
    seat->entrant->unplaced = true;
    agenda_wake(&seat->entrant->all->core->agenda, seat->entrant->task);
}

static void follow_votes(struct group *group)
{
    const struct vote *best = NULL;
    VECTOR_FOR_EACH (const struct vote, vote, &group->votes)
        best = best == NULL || vote_outweighs(vote, best) ? vote : best;
    if (best == NULL) {
        group->governor = NULL;
        group->realm = NULL;
        list_remove(&group->deferred_link);
        text_replace(&group->name, NULL);
        return;
    }
    if (best->source == group->governor && group_terms_equal(&best->terms, &group->terms))
        return;
    LIST_FOR_EACH (struct seat, seat, &group->waiting, link)
        line_leave(seat);
    group->governor = best->source;
    group->terms = best->terms;
    group_touch(group, true);
    /* Their messages, their deadlines and whether they need wait at all may have changed. */
    const struct list *lists[] = {&group->waiting, &group->holding};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        LIST_FOR_EACH (struct seat, seat, lists[i], link)
            place_again(seat);
    }
}

static void count_vote(struct group *group, const struct seat *seat, bool joins)
{
    struct vote *vote = NULL;
    VECTOR_FOR_EACH (struct vote, other, &group->votes) {
        if (other->source == seat->source && group_terms_equal(&other->terms, &seat->terms))
            vote = other;
    }
    if (vote == NULL) {
        vote = ALLOC(struct vote);
        *vote = (struct vote){.source = seat->source, .terms = seat->terms};
        vector_push(&group->votes, vote);
    }
    vote->count = joins ? vote->count + 1 : vote->count - 1;
    if (vote->count == 0) {
        vector_remove(&group->votes, vote);
        free(vote);
    }
    follow_votes(group);
}

static void tally(struct seat *seat, bool counts)
{
    struct source *source = seat->source;
    size_t step = counts ? 1 : (size_t)-1;
    if (counts)
        seat->counted_stuck = seat->place == PLACE_HOLDING && seat->entrant->facts.stuck;
    source->active += seat->place == PLACE_HOLDING ? step : 0;
    source->queued += seat->place == PLACE_WAITING ? step : 0;
    source->stuck += seat->counted_stuck ? step : 0;
}

static bool is_entangled(const struct entrant *entrant)
{
    size_t seats = 0;
    SEAT_FOR_EACH (seat, entrant)
        seats += !seat->shadowed;
    return entrant->facts.needs_quota || seats > 1;
}

/* Where every member needs only this group, none can deadlock, and children wait their turn. */
static void follow_kinship(struct seat *seat, struct group *group)
{
    bool seated = seat->place != PLACE_NONE, was_entangled = group->entangled > 0;
    group->entangled -= seat->counted_entangled;
    seat->counted_entangled = seated && is_entangled(seat->entrant);
    group->entangled += seat->counted_entangled;
    if (was_entangled != (group->entangled > 0)) {
        LIST_FOR_EACH (struct seat, child, &group->children, child_link)
            place_again(child);
    }
    if (seated && seat->entrant->tier != TIER_ORDINARY)
        list_append(&group->children, &seat->child_link);
    else
        list_remove(&seat->child_link);
    enum tier tier = group->entangled > 0 ? (enum tier)seat->entrant->tier : TIER_ORDINARY;
    if (tier != seat->tier)
        line_leave(seat);
    seat->tier = tier;
}

static void move(struct seat *seat, enum place place)
{
    struct entrant *entrant = seat->entrant;
    if (seat->group == NULL) {
        seat->group = group_open(entrant->all, seat->key);
        seat->group->realm = seat->source->realm;
        if (seat->group->name == NULL)
            seat->group->name = text_copy(seat->name);
        count_vote(seat->group, seat, true);
    }
    struct group *group = seat->group;
    /* A grant turns room that was set aside into a slot, which changes nothing for the others. */
    group_touch(group, place != PLACE_HOLDING || seat->cleared.position == 0);
    line_leave(seat);
    list_remove(&seat->link);
    list_remove(&seat->fresh_link);
    list_remove(&seat->assertive_link);
    seat->place = place;
    if (place == PLACE_NONE) {
        seat->group = NULL;
        count_vote(group, seat, false);
        return;
    }
    list_append(place == PLACE_WAITING   ? &group->waiting
                : place == PLACE_HOLDING ? &group->holding
                                         : &group->parting,
                &seat->link);
    seat->judged |= place == PLACE_HOLDING && entrant->facts.phase != ENTRANT_INTRUDING;
}

void seat_place(struct seat *seat, enum place place)
{
    struct group *left = seat->group;
    tally(seat, false);
    if (seat->place != place)
        move(seat, place);
    tally(seat, true);
    if (seat->group != NULL || left != NULL)
        follow_kinship(seat, seat->group != NULL ? seat->group : left);
    if (place != PLACE_WAITING)
        return;
    file_waiter(seat);
    if (seat->judged || seat->entrant->facts.accepted)
        list_remove(&seat->fresh_link);
    else
        list_append(&seat->group->fresh, &seat->fresh_link);
}
