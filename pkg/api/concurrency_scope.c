/* Which policies and annotations apply to a job. */
#include "sluice/api/concurrency.h"
#include "sluice/api/queued_pod.h"

static bool has_annotations(const struct job_traits *traits)
{
    return traits->group != NULL || traits->policy != NULL || traits->limit != NULL;
}

static enum kind_id kind_of_parent(const struct lookup *lookup, const struct job_parent *parent)
{
    if (parent->uid == NULL)
        return KIND_COUNT;
    enum kind_id id = kind_of_job(lookup->settings, parent->api_version, parent->kind);
    const struct kind *kind = kind_followed(lookup->settings, id);
    return kind == NULL || kind->adapter == NULL ? KIND_COUNT : id;
}

struct lineage concurrency_lineage_of(const struct group_subject *subject)
{
    const struct lookup *lookup = subject->lookup;
    const struct job_traits *own = subject->traits;
    struct lineage lineage = {.annotated = has_annotations(own)};
    const struct job_parent *parent = &own->parent;
    for (enum kind_id id; lineage.count < LINEAGE_MAX &&
                          (id = kind_of_parent(lookup, parent)) != KIND_COUNT &&
                          !text_equal(parent->uid, subject->object->uid);) {
        lineage.uids[lineage.count++] = parent->uid;
        const struct job_object *job = (const struct job_object *)lookup->find(
            lookup->cache, id, subject->object->namespace, parent->name);
        if (job == NULL || !text_equal(job->meta.uid, parent->uid))
            break;
        lineage.running |= !job->suspended && job->outcome == JOB_UNFINISHED;
        if (text_equal(job->traits.group, own->group) &&
            text_equal(job->traits.policy, own->policy) &&
            text_equal(job->traits.limit, own->limit))
            lineage.annotated = false;
        parent = &job->traits.parent;
    }
    return lineage;
}

bool concurrency_policy_covers_kind(const struct concurrency_policy_object *policy,
                                    const char *kind)
{
    for (size_t i = 0; i < policy->kind_count; i++) {
        if (strcmp(policy->kinds[i], kind) == 0)
            return true;
    }
    return policy->kind_count == 0 && strcmp(kind, "TaskRun") != 0;
}

/* The pods of a job are limited as that job, unless a policy asks for pods. */
static bool is_part_of_a_job(const struct group_subject *subject)
{
    return subject->object->kind == KIND_QUEUED_POD &&
           kind_of_parent(subject->lookup, &subject->traits->parent) != KIND_COUNT;
}

/* A Deployment and its like take their slots through their pods. */
static bool covers(const struct concurrency_policy_object *policy, const struct object *job)
{
    const char *maker =
        job->kind == KIND_QUEUED_POD ? ((const struct queued_pod *)job)->maker : NULL;
    return concurrency_policy_covers_kind(policy, job->type->name) ||
           (maker != NULL && concurrency_policy_covers_kind(policy, maker));
}

bool concurrency_policy_selects(const struct concurrency_policy_object *policy,
                                const struct group_subject *subject)
{
    const struct object *job = subject->object;
    if (policy->meta.deleting ||
        (policy->meta.namespace != NULL && !text_equal(policy->meta.namespace, job->namespace)) ||
        !covers(policy, job) || !selector_matches(&policy->selector, &subject->traits->labels) ||
        (policy->kind_count == 0 && is_part_of_a_job(subject)))
        return false;
    if (policy->meta.namespace != NULL)
        return true;
    const struct namespace_object *namespace =
        (const struct namespace_object *)subject->lookup->find(
            subject->lookup->cache, KIND_NAMESPACE, NULL, job->namespace);
    return selector_matches(&policy->namespaces,
                            namespace == NULL ? &(struct labels){0} : &namespace->labels);
}

/* A job that is only being created has no version yet. */
static bool is_newer(const struct object *job, const struct object *policy)
{
    if (job->resource_version == 0)
        return true;
    return job->created_at != policy->created_at ? job->created_at > policy->created_at
                                                 : job->first_version > policy->first_version;
}

struct survey {
    struct group_subject subject;
    enum concurrency_scope scope;
    bool joins_freely; /* by an annotation that says Allow */
};

static void consider(void *context, const struct object *object)
{
    struct survey *survey = context;
    const struct concurrency_policy_object *policy =
        (const struct concurrency_policy_object *)object;
    const struct object *job = survey->subject.object;
    /* The group that it names may turn out to be this policy's, whose terms then hold. */
    bool may_join = survey->joins_freely && text_equal(object->namespace, job->namespace);
    if (survey->scope != CONCURRENCY_GATED &&
        (may_join || concurrency_policy_selects(policy, &survey->subject)))
        survey->scope = policy->terms.policy != RUN_ALLOW && is_newer(job, object)
                            ? CONCURRENCY_GATED
                            : CONCURRENCY_COUNTED;
}

enum concurrency_scope concurrency_scope_of(const struct lookup *lookup,
                                            const struct object *object,
                                            const struct job_traits *traits)
{
    struct survey survey = {.subject = {.lookup = lookup, .object = object, .traits = traits}};
    if (has_annotations(traits) && concurrency_lineage_of(&survey.subject).annotated) {
        if (!text_equal(traits->policy, run_policy_name(RUN_ALLOW)))
            return CONCURRENCY_GATED;
        survey.scope = CONCURRENCY_COUNTED;
        survey.joins_freely = true;
    }
    lookup->each(lookup->cache, KIND_CONCURRENCY_POLICY, consider, &survey);
    lookup->each(lookup->cache, KIND_CLUSTER_CONCURRENCY_POLICY, consider, &survey);
    return survey.scope;
}
