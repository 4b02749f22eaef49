/* Waiting tasks by stage, and alarms by time. */
#include "sluice/agenda.h"

static bool rings_before(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, const struct task, alarm)->due <
           CONTAINER_OF(b, const struct task, alarm)->due;
}

void agenda_wake(struct agenda *agenda, struct task *task)
{
    list_append(&agenda->waiting[task->stage], &task->link);
}

void agenda_wake_at(struct agenda *agenda, struct task *task, int64_t time)
{
    if (time <= agenda->now) {
        agenda_wake(agenda, task);
    } else if (time != TIME_NEVER && (task->alarm.position == 0 || time < task->due)) {
        task->due = time;
        heap_place(&agenda->alarms, &task->alarm, rings_before);
    }
}

int64_t agenda_pause_end(const struct agenda *agenda, int64_t start, int64_t length)
{
    return start > agenda->now ? agenda->now : start + length;
}

void agenda_cancel(struct agenda *agenda, struct task *task)
{
    list_remove(&task->link);
    heap_remove(&agenda->alarms, &task->alarm, rings_before);
}

void agenda_advance(struct agenda *agenda, int64_t now)
{
    agenda->now = now;
    while (agenda->alarms.nodes.count > 0 && agenda_next_alarm(agenda) <= agenda->now) {
        struct task *task = CONTAINER_OF(heap_top(&agenda->alarms), struct task, alarm);
        heap_remove(&agenda->alarms, &task->alarm, rings_before);
        agenda_wake(agenda, task);
    }
}

static size_t first_busy_stage(const struct agenda *agenda)
{
    size_t stage = 0;
    while (stage < STAGE_COUNT && agenda->waiting[stage].count == 0)
        stage++;
    return stage;
}

bool agenda_step(struct agenda *agenda, enum stage end)
{
    size_t stage = first_busy_stage(agenda);
    if (stage >= end)
        return false;
    struct task *task = CONTAINER_OF(agenda->waiting[stage].first, struct task, link);
    agenda_cancel(agenda, task);
    task->run(task);
    return true;
}

bool agenda_is_idle(const struct agenda *agenda, enum stage end)
{
    return first_busy_stage(agenda) >= end;
}

int64_t agenda_next_alarm(const struct agenda *agenda)
{
    const struct heap_node *top = heap_top(&agenda->alarms);
    return top == NULL ? TIME_NEVER : CONTAINER_OF(top, const struct task, alarm)->due;
}

void agenda_release(struct agenda *agenda)
{
    heap_release(&agenda->alarms);
}
