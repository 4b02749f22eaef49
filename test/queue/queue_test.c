/* The order of pending Workloads, and parking them class by class. */
#include "sluice/queue.h"
#include "support/unit.h"

#define START (1000 * SECOND)

struct waiter {
    struct queue_item item;
    struct task task;
    int told;
};

struct line {
    struct agenda agenda;
    struct queue_commons commons;
    struct queue queue;
    struct waiter waiters[600];
    struct arena arena;
};

static void tell(struct task *task)
{
    CONTAINER_OF(task, struct waiter, task)->told++;
}

static struct line *line_new(void)
{
    struct line *line = ALLOC(struct line);
    line->commons.agenda = &line->agenda;
    line->queue.commons = &line->commons;
    agenda_advance(&line->agenda, START);
    for (size_t i = 0; i < ARRAY_LENGTH(line->waiters); i++) {
        struct waiter *waiter = &line->waiters[i];
        waiter->task.run = tell;
        waiter->item = (struct queue_item){.key = arena_format(&line->arena, "w%03zu", i),
                                           .task = &waiter->task};
    }
    return line;
}

static void line_free(struct line *line)
{
    for (size_t i = 0; i < ARRAY_LENGTH(line->waiters); i++) {
        if (line->waiters[i].item.class != NULL)
            queue_remove(&line->waiters[i].item);
    }
    ck_assert_int_eq(agenda_next_alarm(&line->agenda), TIME_NEVER);
    queue_release(&line->queue);
    agenda_release(&line->agenda);
    arena_release(&line->arena);
    free(line);
}

static struct queue_item *item_of(struct line *line, size_t index)
{
    return &line->waiters[index].item;
}

static struct queue_item *head_of(struct line *line)
{
    const struct queue_class *first = queue_first(&line->queue);
    return first == NULL ? NULL : first->head;
}

static bool push(struct line *line, size_t index, const char *class)
{
    return queue_push(&line->queue, item_of(line, index), &(struct demand){0}, class);
}

static void run_at(struct line *line, int64_t now)
{
    agenda_advance(&line->agenda, now);
    while (agenda_step(&line->agenda, STAGE_COUNT))
        ;
}

#define PLACE(rank, time, number, name)                                                            \
    {                                                                                              \
        .priority = (rank), .since = (time), .sequence = (number), .key = (name)                   \
    }

static const struct order_case {
    const char *name;
    struct queue_item first, second;
} order_cases[] = {
    {"priority", PLACE(1, 9, 9, "z"), PLACE(0, 1, 1, "a")},
    {"extreme priorities", PLACE(INT32_MAX, 9, 9, "z"), PLACE(INT32_MIN, 1, 1, "a")},
    {"then age", PLACE(0, 1, 9, "z"), PLACE(0, 9, 1, "a")},
    {"then arrival within the second", PLACE(0, 1, 1, "z"), PLACE(0, 1, 9, "a")},
    {"then name", PLACE(0, 1, 1, "a"), PLACE(0, 1, 1, "z")},
};

START_TEST(items_are_ordered)
{
    const struct order_case *c = &order_cases[_i];
    ck_assert_msg(queue_item_before(&c->first, &c->second) &&
                      !queue_item_before(&c->second, &c->first) &&
                      !queue_item_before(&c->first, &c->first),
                  "%s", c->name);
}
END_TEST

enum { ITEMS = 24, CLASSES = 6 };

/* The first of the waiting items whose classes are in the set, and how many there are. */
static struct queue_item *first_of(struct line *line, unsigned classes, size_t *count)
{
    struct queue_item *first = NULL;
    *count = 0;
    for (size_t i = 0; i < ITEMS; i++) {
        struct queue_item *item = item_of(line, i);
        if (item->class == NULL || (classes & 1U << i % CLASSES) == 0)
            continue;
        ++*count;
        first = first == NULL || queue_item_before(item, first) ? item : first;
    }
    return first;
}

START_TEST(the_head_is_the_first_item_outside_the_parked_classes)
{
    struct line *line = line_new();
    uint64_t seed = 1;
    unsigned parked = 0;
    for (int step = 0; step < 5000; step++) {
        size_t index = unit_random(&seed, ITEMS);
        unsigned class = 1U << index % CLASSES;
        struct queue_item *item = item_of(line, index);
        size_t count;
        size_t action = unit_random(&seed, 20);
        if (action == 0) {
            queue_unpark(&line->queue);
            parked = 0;
        } else if (action < 4 && head_of(line) != NULL) {
            struct waiter *head = CONTAINER_OF(head_of(line), struct waiter, item);
            queue_park(head->item.class, "Pending", "no room");
            parked |= 1U << (head - line->waiters) % CLASSES;
        } else if (item->class != NULL) {
            bool led = first_of(line, class, &count) == item;
            ck_assert(queue_remove(item) == led);
        } else {
            item->priority = (int32_t)(index % CLASSES / 3);
            item->since = (int64_t)unit_random(&seed, 8);
            bool leads = push(line, index, arena_format(&line->arena, "%u", class));
            ck_assert(leads == (first_of(line, class, &count) == item));
            parked &= leads ? ~class : ~0U;
        }
        ck_assert_ptr_eq(head_of(line), first_of(line, ~parked, &count));
        ck_assert_uint_eq(queue_active_count(&line->queue), count);
    }
    line_free(line);
}
END_TEST

START_TEST(a_class_is_told_only_of_a_new_reason)
{
    struct line *line = line_new();
    push(line, 0, "large");
    push(line, 1, "large");
    push(line, 2, "small");
    const char *const messages[] = {"no cpu", "no cpu", "no memory"};
    const int want_told[] = {1, 1, 2};
    for (size_t i = 0; i < ARRAY_LENGTH(messages); i++) {
        queue_unpark(&line->queue);
        queue_park(item_of(line, 0)->class, "Pending", messages[i]);
        run_at(line, START);
        ck_assert_str_eq(item_of(line, 1)->class->message, messages[i]);
        ck_assert_int_eq(line->waiters[1].told, want_told[i]);
    }
    ck_assert_int_eq(line->waiters[2].told, 0);
    line_free(line);
}
END_TEST

START_TEST(a_large_class_is_told_less_often)
{
    struct line *line = line_new();
    for (size_t i = 0; i < ARRAY_LENGTH(line->waiters); i++)
        push(line, i, "same");
    for (int i = 0; i < 5; i++) {
        queue_unpark(&line->queue);
        queue_park(item_of(line, 0)->class, "Pending", arena_format(&line->arena, "reason %d", i));
        run_at(line, START + i * MILLISECOND);
    }
    ck_assert_int_eq(line->waiters[7].told, 1);
    run_at(line, START + 60 * SECOND);
    ck_assert_int_eq(line->waiters[7].told, 2);
    line_free(line);
}
END_TEST

START_TEST(a_blocker_stays_at_the_head_and_is_told_when_it_is_relieved)
{
    struct line *line = line_new();
    push(line, 1, "large");
    push(line, 2, "large");
    for (int i = 0; i < 2; i++) {
        queue_block(item_of(line, 1)->class, "Pending", "no cpu");
        run_at(line, START);
    }
    ck_assert_ptr_eq(head_of(line), item_of(line, 1));
    ck_assert(line->waiters[1].told == 1 && line->waiters[2].told == 0);

    push(line, 0, "small");
    queue_block(item_of(line, 0)->class, "Pending", "no cpu");
    run_at(line, START);
    ck_assert(line->waiters[0].told == 1 && line->waiters[1].told == 2);
    queue_remove(item_of(line, 0));
    ck_assert_ptr_null(line->queue.blocker);

    queue_block(item_of(line, 1)->class, "Pending", "no cpu");
    run_at(line, START);
    push(line, 0, "small");
    queue_park(item_of(line, 0)->class, "Pending", "no cpu");
    run_at(line, START);
    ck_assert_ptr_null(line->queue.blocker);
    ck_assert_int_eq(line->waiters[1].told, 4);
    line_free(line);
}
END_TEST

START_TEST(only_equal_demands_have_equal_keys)
{
    struct pod_shape shapes[2] = {{.id = 1}, {.id = 2}};
    struct resource_amount amounts[] = {{1, "cpu"}, {1 + ((quantity)1 << 64), "cpu"}, {1, "gpu"}};
    struct demand_set sets[] = {
        {"main", &shapes[0], {&amounts[0], 1}, 1, 0}, {"main", &shapes[1], {&amounts[0], 1}, 1, 0},
        {"side", &shapes[0], {&amounts[0], 1}, 1, 0}, {"main", &shapes[0], {&amounts[1], 1}, 1, 0},
        {"main", &shapes[0], {&amounts[2], 1}, 1, 0}, {"main", &shapes[0], {&amounts[0], 1}, 2, 0},
        {"main", &shapes[0], {&amounts[0], 1}, 1, 1},
    };
    struct demand demands[ARRAY_LENGTH(sets) + 2] = {{sets, 1, 5, NULL}, {sets, 2, 0, NULL}};
    for (size_t i = 0; i < ARRAY_LENGTH(sets); i++)
        demands[i + 2] = (struct demand){&sets[i], 1, 0, NULL};
    for (size_t i = 0; i < ARRAY_LENGTH(demands); i++) {
        for (size_t j = 0; j <= i; j++) {
            struct buffer a = {0};
            struct buffer b = {0};
            demand_key(&a, &demands[i]);
            demand_key(&b, &demands[j]);
            ck_assert_msg(text_equal(a.data, b.data) == (i == j), "%zu and %zu", i, j);
            buffer_release(&a);
            buffer_release(&b);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("queue");
    TCase *tcase = unit_case(suite, "queue");
    UNIT_ADD_TABLE(tcase, items_are_ordered, order_cases);
    tcase_add_test(tcase, the_head_is_the_first_item_outside_the_parked_classes);
    tcase_add_test(tcase, a_class_is_told_only_of_a_new_reason);
    tcase_add_test(tcase, a_large_class_is_told_less_often);
    tcase_add_test(tcase, a_blocker_stays_at_the_head_and_is_told_when_it_is_relieved);
    tcase_add_test(tcase, only_equal_demands_have_equal_keys);
    return suite;
}
