/* The counters and histograms that last from one scrape to the next. */
#include "registry.h"

#include "exposition.h"

struct series {
    struct link family_link, owner_link;
    char *labels;
    double sum;
    uint64_t counts[]; /* of a histogram */
};

struct owner {
    struct link link;
    struct list series;
    char *name;
    uint64_t round; /* in which it was last known to exist */
};

static struct owner *open_owner(struct registry *registry, const char *name)
{
    struct owner *owner = map_get(&registry->owners, name);
    if (owner == NULL) {
        owner = ALLOC(struct owner);
        owner->name = text_copy(name);
        owner->round = registry->round;
        map_put(&registry->owners, owner->name, owner);
        list_append(&registry->owner_list, &owner->link);
    }
    return owner;
}

void registry_record(struct registry *registry, enum metric_id metric,
                     const struct label_values *labels, const char *owner, double value)
{
    const struct family *family = &metrics_families[metric];
    struct family_series *all = &registry->families[metric];
    buffer_clear(&registry->labels);
    exposition_add_labels(&registry->labels, family, labels);
    struct series *series = map_get(&all->by_labels, buffer_text(&registry->labels));
    if (series == NULL) {
        series = alloc_zeroed(1, sizeof(*series) + (family->bound_count + 1) * sizeof(uint64_t));
        series->labels = text_copy(buffer_text(&registry->labels));
        map_put(&all->by_labels, series->labels, series);
        list_append(&all->in_order, &series->family_link);
        if (owner != NULL)
            list_append(&open_owner(registry, owner)->series, &series->owner_link);
    }
    size_t bucket = 0;
    while (bucket < family->bound_count && value > family->bounds[bucket])
        bucket++;
    series->counts[bucket]++;
    series->sum += value;
}

static void remove_series(struct registry *registry, struct series *series)
{
    LIST_FOR_EACH (struct registry_cursor, cursor, &registry->cursors, link) {
        if (cursor->next == &series->family_link)
            cursor->next = series->family_link.next;
    }
    struct family_series *all =
        CONTAINER_OF(series->family_link.list, struct family_series, in_order);
    map_remove(&all->by_labels, series->labels);
    list_remove(&series->family_link);
    list_remove(&series->owner_link);
    free(series->labels);
    free(series);
}

static void remove_owner(struct registry *registry, struct owner *owner)
{
    LIST_FOR_EACH (struct series, series, &owner->series, owner_link)
        remove_series(registry, series);
    map_remove(&registry->owners, owner->name);
    list_remove(&owner->link);
    free(owner->name);
    free(owner);
}

void registry_forget(struct registry *registry, const char *owner)
{
    struct owner *found = map_get(&registry->owners, owner);
    if (found != NULL)
        remove_owner(registry, found);
}

uint64_t registry_begin_round(struct registry *registry)
{
    return ++registry->round;
}

void registry_keep(struct registry *registry, const char *owner)
{
    struct owner *found = map_get(&registry->owners, owner);
    if (found != NULL)
        found->round = registry->round;
}

void registry_sweep(struct registry *registry, uint64_t round)
{
    LIST_FOR_EACH (struct owner, owner, &registry->owner_list, link) {
        if (owner->round < round)
            remove_owner(registry, owner);
    }
}

void registry_seek(struct registry *registry, struct registry_cursor *cursor, enum metric_id metric)
{
    list_append(&registry->cursors, &cursor->link);
    cursor->next = registry->families[metric].in_order.first;
}

void registry_write_next(struct registry_cursor *cursor, const struct family *family,
                         struct buffer *out)
{
    const struct series *series = CONTAINER_OF(cursor->next, struct series, family_link);
    cursor->next = cursor->next->next;
    if (family->type == FAMILY_HISTOGRAM)
        exposition_add_histogram(out, family, series->labels, series->counts, series->sum);
    else
        exposition_add_sample(out, family, series->labels, series->sum);
}

void registry_release(struct registry *registry)
{
    LIST_FOR_EACH (struct owner, owner, &registry->owner_list, link)
        remove_owner(registry, owner);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        LIST_FOR_EACH (struct series, series, &registry->families[i].in_order, family_link)
            remove_series(registry, series);
        map_release(&registry->families[i].by_labels);
    }
    map_release(&registry->owners);
    buffer_release(&registry->labels);
}
