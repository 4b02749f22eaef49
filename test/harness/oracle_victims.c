/* The promises of a preemption: each victim is allowed, and none is needless. */
#include "oracle.h"
#include "tree.h"

#define OVERDUE (90 * SECOND) /* the default grace period and a minute */

struct preemption {
    struct model model; /* with the victims still charged */
    const struct json *preemptor;
    const struct json *newcomer; /* the Workload whose arrival caused it, if that is known */
    int queue;
    struct vector victims;
};

static int64_t priority_of(const struct json *workload)
{
    return json_int(json_at(workload, "spec.priority"), 0);
}

static bool is_over_nominal(const struct model_node *node)
{
    for (size_t f = 0; f < MODEL_FLAVORS; f++)
        for (size_t r = 0; r < MODEL_RESOURCES; r++)
            if (node->used.of[f][r] > node->quotas[f][r].nominal)
                return true;
    return false;
}

struct borrower {
    const struct model *model; /* without the newcomer */
    int queue;
};

static bool fits_by_borrowing(void *context, const struct amounts *amounts)
{
    const struct borrower *borrower = context;
    return model_fits(borrower->model, borrower->queue, amounts, FIT_AT_BEST) &&
           !model_fits(borrower->model, borrower->queue, amounts, FIT_IN_NOMINAL);
}

/* An admission that is preempted before it is sent leaves no trace of what it borrowed. */
static bool newcomer_may_have_borrowed(const struct preemption *preemption, int queue)
{
    const struct json *newcomer = preemption->newcomer;
    struct model model = preemption->model;
    if (newcomer == NULL || model_queue(&model, tree_text(newcomer, "spec.queueName")) != queue)
        return false;
    if (model_holds_quota(newcomer))
        model_charge(&model, newcomer, -1);
    return model_any_assignment(&model, queue, newcomer, fits_by_borrowing,
                                &(struct borrower){&model, queue});
}

static bool policy_allows(const struct preemption *preemption, const struct json *victim)
{
    const struct model *model = &preemption->model;
    int queue = model_queue(model, tree_text(victim, "status.admission.clusterQueue"));
    bool at_home = queue == preemption->queue;
    const char *policy =
        tree_text(json_at(model->nodes[preemption->queue].object, "spec.preemption"),
                  at_home ? "withinClusterQueue" : "reclaimWithinCohort");
    int order = COMPARE(priority_of(victim), priority_of(preemption->preemptor));
    if (!at_home &&
        (queue == MODEL_NONE || model_root(model, queue) != model_root(model, preemption->queue)))
        return false;
    if (!at_home && !is_over_nominal(&model->nodes[queue]) &&
        !newcomer_may_have_borrowed(preemption, queue))
        return false;
    return text_equal(policy, "Any") || (text_equal(policy, "LowerPriority") && order < 0) ||
           (text_equal(policy, "LowerOrNewerEqualPriority") && order <= 0);
}

/* Whether amounts fit once every victim but spared has gone. */
static bool fits_without(const struct preemption *preemption, const struct json *spared,
                         const struct amounts *amounts, bool may_borrow)
{
    struct model model = preemption->model;
    VECTOR_FOR_EACH (const struct json, victim, &preemption->victims)
        if (victim != spared)
            model_charge(&model, victim, -1);
    return model_fits(&model, preemption->queue, amounts,
                      spared == NULL ? FIT_AT_BEST : FIT_SURELY) &&
           (may_borrow || model_fits(&model, preemption->queue, amounts, FIT_IN_NOMINAL));
}

static bool needs_all(const struct preemption *preemption, const struct amounts *amounts,
                      bool may_borrow)
{
    VECTOR_FOR_EACH (const struct json, victim, &preemption->victims)
        if (fits_without(preemption, victim, amounts, may_borrow))
            return false;
    return fits_without(preemption, NULL, amounts, may_borrow);
}

/* A preemptor that reclaims may have to stay within its nominal quota. */
static bool is_minimal(void *preemption, const struct amounts *amounts)
{
    return needs_all(preemption, amounts, true) || needs_all(preemption, amounts, false);
}

static bool judge(struct preemption *preemption, struct error *error)
{
    const char *name = tree_text(preemption->preemptor, "metadata.name");
    preemption->queue =
        model_queue(&preemption->model, tree_text(preemption->preemptor, "spec.queueName"));
    VECTOR_FOR_EACH (const struct json, victim, &preemption->victims)
        if (preemption->queue == MODEL_NONE || !policy_allows(preemption, victim))
            return error_set(error, "no policy lets %s preempt %s", name,
                             tree_text(victim, "metadata.name"));
    return model_any_assignment(&preemption->model, preemption->queue, preemption->preemptor,
                                is_minimal, preemption) ||
           error_set(error, "the %zu victims of %s are too few, or one of them is needless",
                     preemption->victims.count, name);
}

static bool was_preempted_for(const struct json *victim, const struct json *preemptor)
{
    const char *message = tree_text(tree_condition(victim, "Preempted"), "message");
    return message != NULL && strstr(message, tree_text(preemptor, "metadata.uid")) != NULL;
}

/* Once a victim has left, the objects no longer show what it held. */
static bool some_victim_has_left(const struct store *store, const struct preemption *preemption)
{
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD]) {
        if (was_preempted_for(workload->object, preemption->preemptor) &&
            !vector_contains(&preemption->victims, workload->object))
            return true;
    }
    return false;
}

static int64_t time_of(const struct json *workload, const char *condition)
{
    int64_t time = 0;
    return time_parse(tree_text(tree_condition(workload, condition), "lastTransitionTime"), &time)
               ? time
               : 0;
}

static bool got_quota_once_overdue(const struct json *workload, const struct json *victim)
{
    return model_holds_quota(workload) &&
           time_of(workload, "QuotaReserved") >= time_of(victim, "Preempted") + OVERDUE;
}

/* Behind an overdue victim, others may take quota that the preemptor had counted on. */
static bool admitted_behind_overdue(const struct store *store, const struct json *victim)
{
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (got_quota_once_overdue(workload->object, victim))
            return true;
    return false;
}

/* Rather than wait on for an overdue victim, a preemptor takes any other quota that is idle. */
static bool preemptor_went_ahead(const struct store *store, const struct json *victim)
{
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (was_preempted_for(victim, workload->object) &&
            got_quota_once_overdue(workload->object, victim))
            return true;
    return false;
}

bool oracle_check_victims(const struct oracle *oracle, const struct json *newcomer,
                          struct error *error)
{
    struct preemption preemption = {.newcomer = newcomer};
    size_t preemptors = 0;
    model_read(&preemption.model, oracle->store);
    model_charge_all(&preemption.model, oracle->store);
    MAP_FOR_EACH (const struct version, workload, &oracle->store->current[TYPE_WORKLOAD]) {
        if (model_holds_quota(workload->object) && tree_is_true(workload->object, "Preempted"))
            vector_push(&preemption.victims, (void *)workload->object);
        if (tree_is_true(workload->object, "sluice.dev/Preempting")) {
            preemption.preemptor = workload->object;
            preemptors++;
        }
    }
    bool sound = true;
    VECTOR_FOR_EACH (const struct json, victim, &preemption.victims)
        if (preemptors == 0 && !preemptor_went_ahead(oracle->store, victim))
            sound = error_set(error, "Workloads were preempted for no preemptor");
    /* With several, the stored objects do not say which flavors each has claimed. */
    if (preemptors == 1 && preemption.victims.count > 0 &&
        !some_victim_has_left(oracle->store, &preemption) &&
        !admitted_behind_overdue(oracle->store, preemption.victims.items[0])) {
        oracle->tally->preemptions++;
        sound = judge(&preemption, error);
    }
    vector_release(&preemption.victims);
    return sound;
}
