/* What keeps a Workload out of line, for those who explain. */
#include "sluice/workload/hold.h"

#include "life.h"

const char *workload_hold(struct workload *workload, struct arena *arena)
{
    struct view view = view_of(workload);
    view_judge_pending(&view);
    const char *hold = arena_text(arena, view.hold);
    arena_reset(&view.core->scratch);
    return hold;
}
