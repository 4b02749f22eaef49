/*
 * The whole core in a world of users, admins, controllers and faults, under the oracles' eyes. A
 * simulation takes steps, each of which carries all the chance that it needs, so any list of them
 * can be played again, whole or in part. docs/testing.md lists the steps.
 */
#ifndef HARNESS_SIMULATION_H
#define HARNESS_SIMULATION_H
#include "driver.h"
#include "sluice/config.h"
#include "tally.h"
#include "world.h"

/* What simulations share. logger may be NULL. */
struct simulation_setting {
    const struct schemas *schemas;
    const struct logger *logger;
    struct simulation_tally *tally;
};

struct simulation {
    struct world world;
    struct oracle oracle;
    struct group_oracle groups;
    struct simulation_tally *tally;
    struct driver *driver;
    struct config *config;
    struct faults faults;
    uint64_t variation;
    int64_t set_back; /* how far the core's clock has gone back since it last caught up */
    bool edit_unseen; /* the core may not have caught up with the last edit of the queues */
    bool has_standby;
};

/* Of a scenario's keys it reads "simulation" and "config". A variation changes every die. */
struct simulation *simulation_new(const struct simulation_setting *setting,
                                  const struct json *scenario, uint64_t variation,
                                  struct error *error);
void simulation_free(struct simulation *simulation);
bool simulation_step(struct simulation *simulation, const struct json *step, struct error *error);
/* Plays a whole scenario. On a failure *step is the one at fault, or NULL. */
bool simulation_replay(const struct simulation_setting *setting, const struct json *scenario,
                       uint64_t variation, const struct json **step, struct error *error);

/* For the steps in simulation_checks.c. */
bool simulation_is_sound(const struct simulation *simulation, struct error *error);
void simulation_restart(struct simulation *simulation);
/* Ends all faults, and waits until the core has seen and written everything. */
bool simulation_catch_up(struct simulation *simulation, struct error *error);
bool simulation_catch_up_for(struct simulation *simulation, int64_t duration, struct error *error);
bool simulation_check(struct simulation *simulation, const struct json *argument,
                      struct error *error);
bool simulation_probe(struct simulation *simulation, const struct json *job, struct error *error);
#endif
