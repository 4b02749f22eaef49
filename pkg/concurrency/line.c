/*
 * Whose turn it is. A job stands in the lines of its narrowest groups first, and in a wider one's
 * only while those have room set aside for it. So it neither starves nor holds up a wide group for
 * a narrow one, and since equally narrow groups share one order, no two jobs wait for each other.
 */
#include "records.h"

int seat_compare(const struct seat *a, const struct seat *b)
{
    const struct entrant *x = a->entrant, *y = b->entrant;
    if (a->tier != b->tier)
        return COMPARE(a->tier, b->tier);
    if (a->group->terms.by_priority && x->facts.priority != y->facts.priority)
        return COMPARE(y->facts.priority, x->facts.priority);
    return entrant_compare_arrival(x, y);
}

int group_compare_width(const struct group *a, const struct group *b)
{
    return a->terms.limit != b->terms.limit ? COMPARE(a->terms.limit, b->terms.limit)
                                            : COMPARE(a->terms.by_priority, b->terms.by_priority);
}

static bool is_ahead(const struct heap_node *a, const struct heap_node *b)
{
    return seat_compare(CONTAINER_OF(a, const struct seat, contending),
                        CONTAINER_OF(b, const struct seat, contending)) < 0;
}

static bool is_behind(const struct heap_node *a, const struct heap_node *b)
{
    return seat_compare(CONTAINER_OF(a, const struct seat, cleared),
                        CONTAINER_OF(b, const struct seat, cleared)) > 0;
}

static struct seat *first_contending(const struct group *group)
{
    struct heap_node *top = heap_top(&group->contending);
    return top == NULL ? NULL : CONTAINER_OF(top, struct seat, contending);
}

static struct seat *last_cleared(const struct group *group)
{
    struct heap_node *top = heap_top(&group->cleared);
    return top == NULL ? NULL : CONTAINER_OF(top, struct seat, cleared);
}

void line_leave(struct seat *seat)
{
    if (seat->group == NULL)
        return;
    heap_remove(&seat->group->contending, &seat->contending, is_ahead);
    heap_remove(&seat->group->cleared, &seat->cleared, is_behind);
}

static bool must_queue(const struct seat *seat)
{
    return seat->place == PLACE_WAITING && seat_terms(seat)->policy != RUN_ALLOW;
}

void line_advance(struct entrant *entrant)
{
    const struct seat *obstacle = NULL, *narrowest = NULL;
    SEAT_FOR_EACH (seat, entrant) {
        if (!must_queue(seat))
            continue;
        if (narrowest == NULL || group_compare_width(seat->group, narrowest->group) < 0)
            narrowest = seat;
        if (seat->cleared.position == 0 &&
            (obstacle == NULL || group_compare_width(seat->group, obstacle->group) < 0))
            obstacle = seat;
    }
    SEAT_FOR_EACH (seat, entrant) {
        bool stands = must_queue(seat) &&
                      (obstacle == NULL || group_compare_width(seat->group, obstacle->group) <= 0);
        if (stands == (seat->contending.position != 0 || seat->cleared.position != 0))
            continue;
        if (stands)
            heap_place(&seat->group->contending, &seat->contending, is_ahead);
        else
            line_leave(seat);
        group_touch(seat->group, true);
    }
    obstacle = obstacle != NULL ? obstacle : narrowest;
    if (obstacle != NULL && entrant->obstacle != NULL && obstacle != entrant->obstacle)
        agenda_wake(&entrant->all->core->agenda, entrant->task);
    entrant->obstacle = obstacle;
}

static void set_cleared(struct seat *seat, bool cleared)
{
    line_leave(seat);
    if (cleared)
        heap_place(&seat->group->cleared, &seat->cleared, is_behind);
    else
        heap_place(&seat->group->contending, &seat->contending, is_ahead);
    line_advance(seat->entrant);
}

void line_balance(struct group *group)
{
    size_t limit = (size_t)group->terms.limit;
    size_t room = limit - MIN_OF(group->holding.count, limit);
    for (;;) {
        struct seat *first = first_contending(group), *last = last_cleared(group);
        size_t cleared = group->cleared.nodes.count;
        if (first != NULL && cleared < room)
            set_cleared(first, true);
        else if (last != NULL &&
                 (cleared > room || (first != NULL && seat_compare(first, last) < 0)))
            set_cleared(last, false);
        else
            return;
    }
}

/* If a restart lost its cancellation, that job would run after this one. */
static bool follows_parting_job(const struct seat *seat)
{
    LIST_FOR_EACH (const struct seat, other, &seat->group->parting, link) {
        if (entrant_compare_arrival(other->entrant, seat->entrant) < 0)
            return true;
    }
    return false;
}

bool line_can_grant(const struct entrant *entrant)
{
    SEAT_FOR_EACH (seat, entrant) {
        if (must_queue(seat) &&
            (seat->cleared.position == 0 || seat->group->stale || seat->fresh_link.list != NULL ||
             follows_parting_job(seat) || realm_defers(seat)))
            return false;
    }
    return true;
}

static int compare_in_line(const void *a, const void *b)
{
    return seat_compare(a, b);
}

static int compare_arrivals(const void *a, const void *b)
{
    return entrant_compare_arrival(((const struct seat *)a)->entrant,
                                   ((const struct seat *)b)->entrant);
}

void line_grant(struct group *group)
{
    struct vector seats = {0};
    VECTOR_FOR_EACH (struct heap_node, node, &group->cleared.nodes)
        vector_push(&seats, CONTAINER_OF(node, struct seat, cleared));
    vector_sort(&seats, compare_in_line);
    VECTOR_FOR_EACH (struct seat, seat, &seats) {
        if (line_can_grant(seat->entrant))
            entrant_grant(seat->entrant);
    }
    vector_release(&seats);
}

void line_peek(struct group *group, size_t count, struct vector *seats)
{
    for (struct seat *seat; seats->count < count && (seat = first_contending(group)) != NULL;) {
        vector_push(seats, seat);
        line_leave(seat);
    }
    VECTOR_FOR_EACH (struct seat, seat, seats)
        heap_place(&group->contending, &seat->contending, is_ahead);
}

void seats_sort(struct vector *seats, bool by_arrival)
{
    vector_sort(seats, by_arrival ? compare_arrivals : compare_in_line);
}

void seats_sorted(const struct list *list, bool by_arrival, struct vector *seats)
{
    LIST_FOR_EACH (struct seat, seat, list, link)
        vector_push(seats, seat);
    seats_sort(seats, by_arrival);
}

static bool audit_group(const struct group *group, struct error *error)
{
    size_t limit = (size_t)group->terms.limit;
    size_t room = limit - MIN_OF(group->holding.count, limit);
    size_t cleared = group->cleared.nodes.count;
    const struct seat *first = first_contending(group), *last = last_cleared(group);
    if (cleared > room || (first != NULL && cleared < room) ||
        (first != NULL && last != NULL && seat_compare(first, last) < 0))
        return error_set(error, "room is not set aside for the first in line");
    LIST_FOR_EACH (const struct seat, seat, &group->waiting, link) {
        const struct entrant *entrant = seat->entrant;
        const struct seat *obstacle = entrant->obstacle;
        if (obstacle == NULL || obstacle->contending.position + obstacle->cleared.position == 0)
            return error_set(error, "%s stands in no line", entrant->key);
        if (group->all->core->leading && line_can_grant(entrant))
            return error_set(error, "%s waits, though all its groups have room", entrant->key);
    }
    return true;
}

bool concurrency_audit(const struct concurrency *all, struct error *error)
{
    MAP_FOR_EACH (const struct group, group, &all->groups) {
        if (!audit_group(group, error))
            return error_prefix(error, "concurrency group %s: ", group->key);
    }
    return true;
}
