/* What is said about a job and its groups. */
#include "records.h"

#define GROUPS_NAMED_MAX 5

const char *words_quote(struct arena *arena, const char *name)
{
    struct buffer text = {0};
    buffer_add_printable(&text, name);
    const char *quoted = arena_format(arena, "\"%s\"", buffer_text(&text));
    buffer_release(&text);
    return quoted;
}

const char *words_for_job(struct arena *arena, const struct entrant *job,
                          const struct entrant *reader)
{
    return job->namespace == reader->namespace ? arena_format(arena, "%s %s", job->kind, job->name)
                                               : "a job of another namespace";
}

/* It gives no place in line, or each slot handed on would cost a write for every job that waits. */
const char *entrant_describe_wait(struct arena *arena, const struct entrant *entrant)
{
    const struct seat *seat = entrant->obstacle;
    if (seat == NULL || seat->group == NULL)
        return NULL;
    return arena_format(arena, "Waiting for a slot in concurrency group %s%s",
                        words_quote(arena, seat->name),
                        seat->group->terms.limit == 0 ? ", which is paused by limit 0" : "");
}

const char *entrant_describe_groups(struct arena *arena, const struct entrant *entrant)
{
    const char *list = "";
    size_t count = 0;
    SEAT_FOR_EACH (seat, entrant) {
        if (!seat->shadowed && ++count <= GROUPS_NAMED_MAX)
            list = arena_format(arena, "%s%s%s", list, count == 1 ? "" : ", ",
                                words_quote(arena, seat->name));
    }
    return count == 0 ? NULL
                      : arena_format(arena, "concurrency group%s %s%s", count == 1 ? "" : "s", list,
                                     count > GROUPS_NAMED_MAX ? " and others" : "");
}

void entrant_notice(const struct entrant *entrant, struct occurrence occurrence)
{
    SEAT_FOR_EACH (seat, entrant) {
        if (occurrence.reason != NULL && entrant->cause != NULL ? seat != entrant->cause
                                                                : seat->shadowed)
            continue;
        occurrence.namespace = seat->source->realm->namespace;
        occurrence.policy = seat->source->name == NULL ? "" : seat->source->name;
        core_notice(entrant->all->core, occurrence);
    }
}

const char *entrant_state(const struct entrant *entrant)
{
    const struct entrant_facts *facts = &entrant->facts;
    if (facts->stuck)
        return "Stuck";
    if (facts->phase == ENTRANT_ASIDE || (facts->phase == ENTRANT_WAITING && !entrant->granted))
        return "Waiting";
    if (entrant_is_stopping(entrant))
        return "Stopping";
    return facts->running || !facts->needs_quota ? "Running" : "WaitingForQuota";
}

static void name_first(const struct vector *seats, size_t count, const struct entrant **names)
{
    for (size_t i = 0; i < MIN_OF(count, STANDING_NAMED_MAX); i++)
        names[i] = ((const struct seat *)seats->items[i])->entrant;
}

static struct group_standing standing_of(struct arena *arena, const struct seat *seat)
{
    const struct group *group = seat->group;
    struct group_standing standing = {.group = seat->name,
                                      .object = group->key,
                                      .source = source_describe(arena, group->governor),
                                      .terms = *seat_terms(seat),
                                      .active = group->holding.count,
                                      .queued = group->waiting.count,
                                      .blocks = seat->contending.position != 0 ||
                                                seat == seat->entrant->obstacle};
    standing.terms.limit = group->terms.limit;
    struct vector seats = {0};
    seats_sorted(&group->holding, true, &seats);
    name_first(&seats, seats.count, standing.holders);
    seats.count = 0;
    LIST_FOR_EACH (struct seat, other, &group->waiting, link) {
        if (seat->place == PLACE_WAITING && seat_compare(other, seat) < 0)
            vector_push(&seats, other);
    }
    seats_sort(&seats, false);
    standing.ahead = seats.count;
    name_first(&seats, seats.count, standing.waiters_ahead);
    vector_release(&seats);
    return standing;
}

struct group_standing *entrant_standings(struct arena *arena, const struct entrant *entrant,
                                         size_t *count)
{
    struct group_standing *standings = ARENA_NEW(arena, struct group_standing, entrant->seat_count);
    *count = 0;
    SEAT_FOR_EACH (seat, entrant) {
        if (seat->group != NULL)
            standings[(*count)++] = standing_of(arena, seat);
    }
    return standings;
}
