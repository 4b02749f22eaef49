/* Concurrency groups: whether one blocks a job, who holds its slots, and who is ahead. */
#include "situation.h"
#include "sluice/concurrency.h"

/* Each look costs as much as a group is long, so a list takes only so many. */
#define MOST_LOOKS 200

static const struct group_standing *find_full(struct inquiry *inquiry,
                                              const struct entrant *entrant)
{
    size_t count;
    const struct group_standing *standings = entrant_standings(inquiry->arena, entrant, &count);
    for (size_t i = 0; i < count; i++)
        if (standings[i].blocks)
            return &standings[i];
    return NULL;
}

/* Only a core that leads has tried its groups, so another must look at them. */
void situation_from_groups(struct inquiry *inquiry, const struct workload *workload,
                           struct situation *situation)
{
    const struct entrant *entrant = workload->entrant;
    const char *wait = entrant_describe_wait(inquiry->arena, entrant);
    if (wait == NULL && inquiry->group_looks++ < MOST_LOOKS) {
        const struct group_standing *full = find_full(inquiry, entrant);
        if (full == NULL) {
            *situation = (struct situation){
                .state = situation->state,
                .since = situation->since,
                .brief = "its groups have room",
                .reason = "Its groups have room, and it gets its slots at the manager's next turn"};
            return;
        }
        wait = arena_format(inquiry->arena, "Waiting for a slot in concurrency group \"%s\"",
                            full->group);
    }
    situation->blocker = "Group";
    situation->brief = "waits for a slot";
    situation->reason = wait != NULL ? wait : "Waiting for a slot in its concurrency groups";
}

static void put_entrants(const struct inquiry *inquiry, const struct entrant *const *entrants,
                         struct json *array)
{
    for (size_t i = 0; i < STANDING_NAMED_MAX && entrants[i] != NULL; i++) {
        if (!inquiry_may_name(inquiry, entrants[i]->namespace))
            continue;
        struct json *item = json_open_object(array, NULL);
        json_put_text(item, "kind", entrants[i]->kind);
        json_put_text(item, "namespace", entrants[i]->namespace);
        json_put_text(item, "name", entrants[i]->name);
        json_put_text(item, "state", entrant_state(entrants[i]));
    }
}

void groups_put(const struct inquiry *inquiry, const struct workload *workload, struct json *answer)
{
    size_t count;
    const struct group_standing *standings =
        entrant_standings(inquiry->arena, workload->entrant, &count);
    for (const struct group_standing *group = standings; group < standings + count; group++) {
        struct json *item = json_open_object(json_open_array(answer, "groups"), NULL);
        json_put_text(item, "name", group->group);
        json_put_text(item, "source", group->source);
        json_put_int(item, "limit", group->terms.limit);
        json_put_int(item, "active", (int64_t)group->active);
        json_put_int(item, "queued", (int64_t)group->queued);
        json_put_int(item, "ahead", (int64_t)group->ahead);
        json_put_bool(item, "blocks", group->blocks);
        put_entrants(inquiry, group->holders, json_open_array(item, "holders"));
        put_entrants(inquiry, group->waiters_ahead, json_open_array(item, "waitersAhead"));
    }
}
