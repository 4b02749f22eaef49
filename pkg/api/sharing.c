/* The labels and pod sets that a backlog of like jobs holds only once. */
#include "sluice/api/decode.h"

/* The strings are shared as one run, so that equal labels make equal arrays of pointers. */
struct labels labels_share(struct byte_pool *pool, const struct labels *labels)
{
    if (labels->count == 0)
        return (struct labels){0};
    struct buffer run = {0};
    for (size_t i = 0; i < labels->count; i++) {
        buffer_append(&run, labels->items[i].key, strlen(labels->items[i].key) + 1);
        buffer_append(&run, labels->items[i].value, strlen(labels->items[i].value) + 1);
    }
    const char *next = pool_share(pool, run.data, run.length);
    buffer_clear(&run);
    for (size_t i = 0; i < labels->count; i++) {
        struct label label = {next, next + strlen(next) + 1};
        buffer_append(&run, (const char *)&label, sizeof(label));
        next = label.value + strlen(label.value) + 1;
    }
    struct labels shared = {pool_share(pool, run.data, run.length), labels->count};
    buffer_release(&run);
    return shared;
}

void labels_unshare(const struct label *items)
{
    if (items != NULL)
        pool_unshare(items[0].key);
    pool_unshare(items);
}

void pod_sets_share(struct byte_pool *pool, struct workload_spec *spec)
{
    if (spec->pod_set_count == 0) {
        spec->pod_sets = NULL;
        return;
    }
    struct pod_set *sets = (struct pod_set *)spec->pod_sets;
    for (size_t i = 0; i < spec->pod_set_count; i++) {
        sets[i].name = pool_share_text(pool, sets[i].name);
        sets[i].labels = labels_share(pool, &sets[i].labels);
        sets[i].annotations = labels_share(pool, &sets[i].annotations);
    }
    spec->pod_sets = pool_share(pool, sets, spec->pod_set_count * sizeof(*sets));
}

void pod_sets_unshare(const struct workload_spec *spec)
{
    for (size_t i = 0; i < spec->pod_set_count; i++) {
        const struct pod_set *set = &spec->pod_sets[i];
        pool_unshare(set->name);
        pod_shape_release(set->shape);
        labels_unshare(set->labels.items);
        labels_unshare(set->annotations.items);
    }
    pool_unshare(spec->pod_sets);
}
