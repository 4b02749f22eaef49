/* What users and other controllers do to a cluster, written as shorthands. */
#ifndef HARNESS_ACTION_H
#define HARNESS_ACTION_H
#include "api.h"
#include "shorthand.h"

struct actor {
    struct api api;
    struct arena *arena;        /* holds every result */
    int refusal;                /* the status of the last request that was refused */
    const struct json *created; /* the last new object, as it was stored */
};

bool action_is_known(const char *verb);
/* verb is create, patch, delete, finish, fail, answer, run or resize. */
bool action_perform(struct actor *actor, const char *verb, const struct json *shorthand,
                    struct error *error);
/* What every scenario starts with: the flavor "default", and the priorities low, mid and high. */
bool action_create_basics(struct actor *actor, struct error *error);

/* The reply's body, or NULL if the request failed. */
const struct json *action_send(struct actor *actor, enum method method, const char *path,
                               const struct json *body, struct error *error);
/* Sets *object to NULL if it does not exist. Fails if a Job has two Workloads. */
bool action_find(struct actor *actor, const struct subject *subject, const struct json **object,
                 struct error *error);
#endif
