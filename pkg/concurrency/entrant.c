/* Keeping a job's seats true to its groups, to the facts and to what has been decided. */
#include "records.h"

struct entrant *entrant_new(struct concurrency *all, const char *key, struct task *task)
{
    struct entrant *entrant = ALLOC(struct entrant);
    entrant->all = all;
    entrant->key = key;
    entrant->task = task;
    entrant->tier = TIER_ORDINARY;
    entrant->leaving_since = TIME_NEVER;
    return entrant;
}

static void wake(const struct entrant *entrant)
{
    agenda_wake(&entrant->all->core->agenda, entrant->task);
}

void entrant_outdate(struct entrant *entrant)
{
    entrant->inputs = 0;
    wake(entrant);
}

static void drop_seats(struct entrant *entrant)
{
    entrant->obstacle = entrant->cause = NULL;
    SEAT_FOR_EACH (seat, entrant)
        line_leave(seat);
    SEAT_FOR_EACH (seat, entrant) {
        seat_place(seat, PLACE_NONE);
        source_let_go(seat->source);
    }
    entrant->seat_count = 0;
    entrant->obstacle = NULL;
}

void entrant_free(struct entrant *entrant)
{
    if (entrant == NULL)
        return;
    namings_end(entrant);
    drop_seats(entrant);
    family_leave(entrant);
    struct list *neighbours = entrant->link.list;
    list_remove(&entrant->link);
    if (neighbours != NULL && neighbours->count == 0)
        realm_touch(CONTAINER_OF(neighbours, struct realm, entrants));
    arena_release(&entrant->arena);
    free(entrant->record);
    free(entrant->problem);
    free(entrant->message);
    free(entrant);
}

int entrant_compare_arrival(const struct entrant *a, const struct entrant *b)
{
    const struct entrant_facts *x = &a->facts, *y = &b->facts;
    if (x->created_at != y->created_at)
        return COMPARE(x->created_at, y->created_at);
    /* One without a stamp came before the webhook for its policy was registered. */
    if (x->stamp != y->stamp)
        return COMPARE(x->stamp, y->stamp);
    return x->sequence != y->sequence ? COMPARE(x->sequence, y->sequence) : strcmp(a->key, b->key);
}

bool entrant_is_stopping(const struct entrant *entrant)
{
    return entrant->verdict != VERDICT_NONE || entrant->facts.stopping ||
           entrant->facts.phase == ENTRANT_INTRUDING;
}

static enum place place_of(const struct entrant *entrant)
{
    if (entrant->facts.phase == ENTRANT_ASIDE)
        return PLACE_NONE;
    if (entrant->facts.phase != ENTRANT_WAITING || entrant->granted)
        return PLACE_HOLDING;
    return entrant->verdict == VERDICT_NONE ? PLACE_WAITING : PLACE_PARTING;
}

static bool is_limited(const struct entrant *entrant)
{
    SEAT_FOR_EACH (seat, entrant) {
        if (seat->group != NULL && seat_terms(seat)->policy != RUN_ALLOW)
            return true;
    }
    return false;
}

static void place_seats(struct entrant *entrant)
{
    enum place place = place_of(entrant);
    bool held = false;
    SEAT_FOR_EACH (seat, entrant) {
        held |= seat->place == PLACE_HOLDING;
        seat_place(seat, seat->shadowed ? PLACE_NONE : place);
    }
    if (held != (place == PLACE_HOLDING) && entrant->seat_count > 0)
        family_wake_children(entrant->family);
    if (place == PLACE_WAITING && !is_limited(entrant))
        entrant_grant(entrant);
    else
        line_advance(entrant);
}

void entrant_grant(struct entrant *entrant)
{
    entrant->granted = true;
    place_seats(entrant);
    wake(entrant);
}

static void set_verdict(struct entrant *entrant, enum entrant_verdict verdict, const char *reason,
                        const char *message)
{
    entrant->verdict = verdict;
    entrant->reason = reason;
    text_replace(&entrant->message, message);
}

void entrant_sentence(struct seat *cause, enum entrant_verdict verdict, const char *reason,
                      const char *format, ...)
{
    struct entrant *entrant = cause->entrant;
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    /* A grant that has not been sent is simply taken back. */
    if (verdict == VERDICT_CANCEL || entrant->facts.phase != ENTRANT_WAITING)
        set_verdict(entrant, verdict, reason, buffer_text(&text));
    buffer_release(&text);
    entrant->granted = false;
    entrant->cause = cause;
    place_seats(entrant);
    SEAT_FOR_EACH (seat, entrant) {
        if (seat->group != NULL)
            group_touch(seat->group, true);
    }
    wake(entrant);
}

static bool has_same_seats(const struct entrant *entrant, const struct memberships *found)
{
    if (entrant->seat_count != found->count || entrant->namespace == NULL)
        return false;
    for (size_t i = 0; i < found->count; i++) {
        const struct seat *a = &entrant->seats[i], *b = &found->seats[i];
        if (a->source != b->source || a->shadowed != b->shadowed || strcmp(a->key, b->key) != 0 ||
            !group_terms_equal(&a->terms, &b->terms))
            return false;
    }
    return true;
}

static void take_seats(struct entrant *entrant, const struct entrant_job *job,
                       const struct memberships *found)
{
    for (size_t i = 0; i < found->count; i++)
        found->seats[i].source->references++;
    drop_seats(entrant);
    struct arena old = entrant->arena;
    struct arena *arena = &entrant->arena;
    *arena = (struct arena){0};
    entrant->seats = ARENA_NEW(arena, struct seat, found->count);
    entrant->seat_count = (uint32_t)found->count;
    for (size_t i = 0; i < found->count; i++) {
        struct seat *seat = &entrant->seats[i];
        *seat = found->seats[i];
        seat->entrant = entrant;
        seat->source->realm->annotated |= seat->source->name == NULL;
        seat->key = arena_text(arena, seat->key);
        seat->name = arena_text(arena, seat->name);
    }
    const struct job_parent *parent = job->traits == NULL ? NULL : &job->traits->parent;
    entrant->namespace = realm_open(entrant->all, job->namespace)->namespace;
    entrant->kind = job->kind;
    entrant->name = arena_text(arena, job->name);
    entrant->parent_kind = arena_text(arena, parent == NULL ? NULL : parent->kind);
    entrant->parent_name = arena_text(arena, parent == NULL ? NULL : parent->name);
    arena_release(&old);
    /* Whatever it was granted, it was under other terms. */
    entrant->granted = false;
    entrant->unplaced = true;
    family_wake_children(entrant->family);
}

static uint64_t digest_inputs(const struct entrant_job *job, bool running)
{
    const uint64_t inputs[] = {job->object == NULL ? 0 : job->object->resource_version,
                               job->record == NULL ? 0
                                                   : text_hash(job->record, strlen(job->record)),
                               job->traits != NULL, running};
    return text_hash((const char *)inputs, sizeof(inputs)) | 1U;
}

void entrant_join(struct entrant *entrant, const struct entrant_job *job, bool running)
{
    struct concurrency *all = entrant->all;
    uint64_t inputs = digest_inputs(job, running);
    /* What is still written to a job that has ended cannot change its groups. */
    if (job->ended && job->traits != NULL && entrant->inputs != 0 && !entrant->unnamed)
        return;
    if (inputs == entrant->inputs && (!entrant->unnamed || job->document == NULL))
        return;
    entrant->inputs = inputs;
    struct memberships found =
        memberships_of(&all->core->scratch, all, job, NULL, entrant->record, running);
    list_append(&realm_open(all, job->namespace)->entrants, &entrant->link);
    struct family *family = entrant->family ? NULL : family_open(all, job->namespace, job->uid);
    if (family != NULL && family->self == NULL) {
        entrant->family = family;
        family->self = entrant;
    }
    /* A group of pods goes by the name of its first, which changes. */
    if (!has_same_seats(entrant, &found) || !text_equal(entrant->name, job->name) ||
        !text_equal(entrant->parent_name, job->traits == NULL ? NULL : job->traits->parent.name))
        take_seats(entrant, job, &found);
    family_descend(entrant, &found.lineage);
    entrant->has_running_ancestor = found.lineage.running;
    entrant->gained |= found.gained;

    struct buffer record = {0};
    json_write(&record, found.record);
    text_replace(&entrant->record, buffer_text(&record));
    buffer_release(&record);
    entrant->unnamed = found.unnamed_here || found.unnamed_in_cluster;
    entrant->unnamed_here = found.unnamed_here;
    entrant->unnamed_in_cluster = found.unnamed_in_cluster;
    if (!entrant->unnamed)
        text_replace(&entrant->problem, found.problem);
}

static bool has_same_order(const struct entrant_facts *a, const struct entrant_facts *b)
{
    return a->priority == b->priority && a->created_at == b->created_at && a->stamp == b->stamp &&
           a->sequence == b->sequence;
}

static bool has_same_progress(const struct entrant_facts *a, const struct entrant_facts *b)
{
    return a->phase == b->phase && a->accepted == b->accepted && a->needs_quota == b->needs_quota &&
           a->started == b->started && a->running == b->running && a->stopping == b->stopping &&
           a->stuck == b->stuck && a->ended == b->ended && a->over == b->over &&
           a->adopted == b->adopted && a->single_use == b->single_use;
}

static void review_decisions(struct entrant *entrant)
{
    const struct entrant_facts *facts = &entrant->facts;
    bool holds = facts->phase == ENTRANT_HOLDING;
    if (facts->phase != ENTRANT_WAITING)
        entrant->granted = false;
    if (facts->ended || (entrant->verdict == VERDICT_GIVE_BACK && !holds))
        set_verdict(entrant, VERDICT_NONE, NULL, NULL);
    /* Its slots were granted without regard to the new group. */
    if (entrant->gained && holds && !facts->running && entrant->verdict == VERDICT_NONE)
        set_verdict(entrant, VERDICT_GIVE_BACK, NULL, "It has joined another concurrency group");
    entrant->gained = false;
}

void entrant_tell(struct entrant *entrant, const struct entrant_facts *facts)
{
    enum tier tier = !entrant->has_running_ancestor ? TIER_ORDINARY
                     : facts->needs_quota           ? TIER_CHILD_NEEDING_QUOTA
                                                    : TIER_CHILD;
    bool reordered = tier != entrant->tier || !has_same_order(&entrant->facts, facts);
    bool changed = reordered || entrant->unplaced || !has_same_progress(&entrant->facts, facts);
    namings_end(entrant);
    if (reordered) {
        SEAT_FOR_EACH (seat, entrant)
            line_leave(seat);
    }
    entrant->facts = *facts;
    entrant->tier = (uint8_t)tier;
    entrant->unplaced = false;
    if (entrant->unnamed_here)
        naming_begin(entrant, realm_open(entrant->all, entrant->namespace));
    if (entrant->unnamed_in_cluster)
        naming_begin(entrant, entrant->all->cluster);
    enum entrant_verdict verdict = entrant->verdict;
    review_decisions(entrant);
    if (!changed && verdict == entrant->verdict)
        return;
    place_seats(entrant);
    SEAT_FOR_EACH (seat, entrant) {
        if (seat->group != NULL)
            group_touch(seat->group, true);
    }
}

bool entrant_is_accepted(const struct entrant *entrant)
{
    SEAT_FOR_EACH (seat, entrant) {
        if (seat->fresh_link.list != NULL)
            return false;
    }
    return true;
}

int64_t entrant_watch_clock(struct entrant *entrant, int64_t since)
{
    struct core *core = entrant->all->core;
    bool waits = place_of(entrant) == PLACE_WAITING;
    if (!core->leading || entrant->verdict == VERDICT_CANCEL || entrant->facts.stopping ||
        (!waits && entrant->facts.phase != ENTRANT_HOLDING))
        return TIME_NEVER;
    int64_t next = TIME_NEVER;
    SEAT_FOR_EACH (seat, entrant) {
        const struct group_terms *terms = seat_terms(seat);
        int64_t allowed = waits ? terms->max_wait : terms->max_run_time;
        /* Stored times are cut to whole seconds, so one more keeps the promise whole. */
        int64_t deadline = allowed == 0 ? TIME_NEVER : time_add(since + SECOND, allowed);
        if (deadline <= core->agenda.now) {
            entrant_sentence(
                seat, VERDICT_CANCEL, waits ? CANCELLED_WAITED_TOO_LONG : CANCELLED_RAN_TOO_LONG,
                waits ? "It waited for a slot in concurrency group %s for longer "
                        "than maxWait, %s"
                      : "It held a slot in concurrency group %s for longer than "
                        "maxRunTime, %s",
                words_quote(&core->scratch, seat->name), duration_format(allowed).text);
            return TIME_NEVER;
        }
        next = MIN_OF(next, deadline);
    }
    return next;
}
