/* Following Cohort objects into the ledger. */
#include "records.h"

void cohort_free(struct cohort *cohort)
{
    let_go_of_all(&cohort->references, NULL);
    status_drop(cohort->all->core, &cohort->status);
    free(cohort);
}

static void hold_flavors(struct cohort *cohort)
{
    const struct quota_spec *quota = &cohort->object->quota;
    let_go_of_all(&cohort->references, NULL);
    for (size_t g = 0; g < quota->group_count; g++) {
        for (size_t f = 0; f < quota->groups[g].flavor_count; f++)
            vector_push(
                &cohort->references,
                referent_hold(&cohort->all->flavors, quota->groups[g].flavors[f].flavor, NULL));
    }
}

void cohort_changed(struct cluster_queues *all, const struct object *old, const struct object *new)
{
    assert(old != NULL || new != NULL);
    const struct cohort_object *object = (const struct cohort_object *)new;
    struct cohort *cohort =
        old == NULL ? ALLOC(struct cohort) : map_remove(&all->cohorts, old->name);
    if (old == NULL) {
        cohort->all = all;
        cohort_status_init(cohort);
    }
    if (new == NULL) {
        cohort_free(cohort);
    } else {
        cohort->object = object;
        map_put(&all->cohorts, new->name, cohort);
        agenda_wake(&all->core->agenda, &cohort->status.task);
        if (old != NULL && old->generation == new->generation)
            return;
        hold_flavors(cohort);
        if (new->problems != NULL)
            log_warning(all->core->logger, "Cohort %s: %s", new->name, new->problems->message);
    }
    ledger_set_cohort(&all->ledger, (new != NULL ? new : old)->name,
                      new == NULL ? NULL : &object->quota);
    agenda_wake(&all->core->agenda, &all->reshape);
}
