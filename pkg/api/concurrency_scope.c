/* Whether a job belongs to any concurrency group. */
#include "sluice/api.h"

enum concurrency_scope concurrency_scope_of(const struct lookup *lookup,
                                            const struct object *object,
                                            const struct job_traits *traits)
{
    (void)lookup, (void)object;
    if (traits->group == NULL && traits->policy == NULL && traits->limit == NULL)
        return CONCURRENCY_NONE;
    return text_equal(traits->policy, "Allow") ? CONCURRENCY_COUNTED : CONCURRENCY_GATED;
}
