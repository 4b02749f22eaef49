/* Whose turn it is: ranks, lanes within a rank, and the minimum share of the lower ranks. */
#include "exchange.h"

/* One turn in this many goes to the lower ranks, however much is more urgent. */
#define SHARED_TURN 10

/* It only makes the caller come back when the pause is over. */
static void await_resumption(struct task *task)
{
    struct writer *writer = CONTAINER_OF(task, struct writer, resume);
    if (writer->paused_until > writer->core->agenda.now)
        agenda_wake_at(&writer->core->agenda, task, writer->paused_until);
}

struct writer *writer_new(struct core *core)
{
    struct writer *writer = ALLOC(struct writer);
    writer->core = core;
    writer->resume = (struct task){.run = await_resumption, .stage = STAGE_STATUS};
    return writer;
}

void writer_free(struct writer *writer)
{
    struct list *lists[] = {&writer->events, &writer->due_again, &writer->resting,
                            &writer->in_flight};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        LIST_FOR_EACH (struct exchange, exchange, lists[i], link)
            exchange_free(exchange);
    }
    assert(writer->lanes.count == 0);
    map_release(&writer->lanes);
    agenda_cancel(&writer->core->agenda, &writer->resume);
    free(writer);
}

static void leave_lane(struct writer *writer, struct write_slot *slot)
{
    struct lane *lane = slot->lane;
    if (lane == NULL)
        return;
    list_remove(&slot->link);
    slot->lane = NULL;
    writer->waiting--;
    if (lane->ranks[slot->rank].slots.count == 0)
        list_remove(&lane->ranks[slot->rank].turn);
    if (--lane->waiting == 0) {
        map_remove(&writer->lanes, lane->name);
        free(lane->name);
        free(lane);
    }
}

static void join_lane(struct writer *writer, struct write_slot *slot, enum rank rank,
                      const char *name)
{
    struct lane *lane = map_get(&writer->lanes, name);
    if (lane == NULL) {
        lane = ALLOC(struct lane);
        lane->name = text_copy(name);
        map_put(&writer->lanes, lane->name, lane);
    }
    slot->lane = lane;
    slot->rank = (uint8_t)rank;
    lane->waiting++;
    writer->waiting++;
    list_append(&lane->ranks[rank].slots, &slot->link);
    list_append(&writer->turns[rank], &lane->ranks[rank].turn);
}

void writer_want(struct writer *writer, struct write_slot *slot, enum rank rank, const char *lane)
{
    assert(rank < RANK_EVENT);
    struct agenda *agenda = &writer->core->agenda;
    lane = lane == NULL ? "" : lane;
    if (slot->lane != NULL && slot->rank == rank && strcmp(slot->lane->name, lane) == 0)
        return;
    leave_lane(writer, slot);
    if (rank == RANK_NONE || slot->exchange != NULL)
        return;
    /* A failed write does not hold up a more urgent one, which is a different request. */
    if (slot->not_before > agenda->now && rank >= slot->failed_rank)
        agenda_wake_at(agenda, slot->task, slot->not_before);
    else
        join_lane(writer, slot, rank, lane);
}

void writer_drop(struct writer *writer, struct write_slot *slot)
{
    leave_lane(writer, slot);
    struct exchange *exchange = slot->exchange;
    slot->exchange = NULL;
    if (exchange == NULL)
        return;
    exchange->slot = NULL;
    if (exchange->link.list != &writer->in_flight)
        exchange_free(exchange);
}

bool writer_is_busy(const struct write_slot *slot)
{
    return slot->exchange != NULL;
}

size_t writer_backlog(const struct writer *writer)
{
    return writer->waiting + writer->events.count + writer->due_again.count + writer->resting.count;
}

static bool has_work(const struct writer *writer, size_t rank)
{
    if (rank == RANK_STATUS && writer->core->terse)
        return false;
    return (rank == RANK_EVENT ? writer->events.count : writer->turns[rank].count) > 0;
}

static enum rank choose_rank(struct writer *writer)
{
    const size_t shared = RANK_COUNT - RANK_ADMIT;
    for (size_t i = 0; writer->sent % SHARED_TURN == SHARED_TURN - 1 && i < shared; i++) {
        size_t rank = RANK_ADMIT + writer->next_shared_rank;
        writer->next_shared_rank = (uint8_t)((writer->next_shared_rank + 1U) % shared);
        if (has_work(writer, rank))
            return (enum rank)rank;
    }
    for (size_t rank = RANK_FREE; rank < RANK_COUNT; rank++) {
        if (has_work(writer, rank))
            return (enum rank)rank;
    }
    return RANK_NONE;
}

static struct write_slot *head_of(const struct lane_rank *turn)
{
    return CONTAINER_OF(turn->slots.first, struct write_slot, link);
}

/* NULL if the slot has nothing to write after all. */
static struct exchange *plan(struct writer *writer, struct write_slot *slot)
{
    leave_lane(writer, slot);
    struct write write = {.writer = writer};
    slot->methods->plan(slot, &write);
    if (write.exchange != NULL) {
        if (write.body != NULL)
            json_write(&write.exchange->request.body, write.body);
        write.exchange->slot = slot;
        slot->exchange = write.exchange;
    } else {
        agenda_wake(&writer->core->agenda, slot->task);
    }
    arena_reset(&writer->core->scratch);
    return write.exchange;
}

static struct exchange *take_turn(struct writer *writer, enum rank rank)
{
    if (rank == RANK_EVENT)
        return LIST_POP(&writer->events, struct exchange, link);
    struct lane_rank *turn = LIST_POP(&writer->turns[rank], struct lane_rank, turn);
    list_append(&writer->turns[rank], &turn->turn);
    return plan(writer, head_of(turn));
}

static struct request *send_off(struct writer *writer, struct exchange *exchange)
{
    if (exchange == NULL)
        return NULL;
    writer->sent++;
    list_append(&writer->in_flight, &exchange->link);
    return &exchange->request;
}

static struct exchange *take_repeat(struct writer *writer)
{
    for (struct exchange *exchange;
         (exchange = LIST_POP(&writer->due_again, struct exchange, link)) != NULL;) {
        if (!exchange_is_overtaken(exchange))
            return exchange;
        exchange_finish(exchange, &(struct reply){.status = 409}, 0);
    }
    return NULL;
}

struct request *writer_next(struct writer *writer)
{
    struct agenda *agenda = &writer->core->agenda;
    if (agenda->now < writer->paused_until)
        return NULL;
    struct exchange *exchange = take_repeat(writer);
    for (enum rank rank; exchange == NULL && agenda_is_idle(agenda, STAGE_COUNT) &&
                         (rank = choose_rank(writer)) != RANK_NONE;)
        exchange = take_turn(writer, rank);
    return send_off(writer, exchange);
}

struct request *writer_next_early(struct writer *writer)
{
    const struct agenda *agenda = &writer->core->agenda;
    if (agenda->now < writer->paused_until || !agenda_is_idle(agenda, STAGE_COUNT))
        return NULL;
    LIST_FOR_EACH (struct lane_rank, turn, &writer->turns[RANK_CREATE], turn) {
        struct write_slot *slot = head_of(turn);
        if (slot->may_go_early)
            return send_off(writer, plan(writer, slot));
    }
    return NULL;
}

void core_notice(struct core *core, struct occurrence occurrence)
{
    const char **texts[] = {&occurrence.cluster_queue, &occurrence.namespace,
                            &occurrence.local_queue,   &occurrence.priority_class,
                            &occurrence.reason,        &occurrence.cause};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        if (*texts[i] == NULL)
            *texts[i] = "";
    }
    if (core->leading && core->observer.notice != NULL)
        core->observer.notice(core->observer.context, &occurrence);
}
