/* Looks once at whether an expectation holds. docs/testing.md lists their keys. */
#ifndef RUNNER_EXPECT_H
#define RUNNER_EXPECT_H
#include "harness/action.h"
#include "stage.h"

struct inspector {
    struct actor actor;
    const struct stage *stage;
    const struct json *templates; /* of the Jobs as they were created, by UID */
};

/* Fails on an unknown key, without looking at the cluster. */
bool expect_validate(const struct json *expectation, struct error *error);
bool expect_holds(struct inspector *inspector, const struct json *expectation, struct error *error);
#endif
